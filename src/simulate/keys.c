#include "simulate/keys.h"

gsel_status gsel_check_per_group(const gsel_value *list, int q, gsel_error *err)
{
    if (!list->text || list->count == 1 || list->count == q)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%s has %d values; give one, or one for each of %d groups",
                     list->setting->name, list->count, q);
}

gsel_status gsel_check_range(const gsel_value *range, gsel_error *err)
{
    if (range->count <= 2 && range->number <= range->numbers[range->count - 1])
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%s must be one number, or the lower and upper end of a range, not '%s'",
                     range->setting->name, range->text);
}

double gsel_draw_in_range(const gsel_value *range, gsel_rng *rng)
{
    double low = range->numbers[0], high = range->numbers[range->count - 1];
    return low + (high - low) * gsel_rng_uniform(rng);
}
