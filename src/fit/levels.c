#include "fit/levels.h"

#include "base/numeric.h"

#include <stdlib.h>
#include <string.h>

/* The first level that is not below the value. */
static int position_of(const gsel_levels *levels, double value)
{
    int position = 0;
    while (position < levels->count && levels->values[position] < value)
        position++;
    return position;
}

void gsel_levels_add(gsel_levels *levels, double value)
{
    if (isnan(value))
        return;
    if (levels->observed++ == 0 || value < levels->lowest) {
        levels->lowest = value;
        levels->at_lowest = 0;
    }
    levels->at_lowest += value == levels->lowest;
    if (levels->count > GSEL_MAX_COVARIATE_LEVELS)
        return;
    int position = position_of(levels, value);
    double *place = &levels->values[position];
    if (position < levels->count && *place == value)
        return;
    memmove(place + 1, place, (levels->count++ - position) * sizeof *place);
    *place = value;
}

gsel_levels gsel_levels_of(const double *values, size_t count, size_t stride)
{
    gsel_levels levels = {0};
    for (size_t i = 0; i < count; i++)
        gsel_levels_add(&levels, values[i * stride]);
    return levels;
}

/* A few rows of measurements have few values too, but these are not repeated, nor as close together
 * as the points of a scale. A count that is mostly 0 is ordinal however many values it has, since
 * no transformation makes it normal. */
gsel_variable_type gsel_levels_type(const gsel_levels *levels)
{
    int count = levels->count;
    if (count < 2)
        return GSEL_TYPE_CONTINUOUS;
    if (count > GSEL_MOST_SCALE_POINTS)
        return 2 * levels->at_lowest > levels->observed ? GSEL_TYPE_ORDINAL : GSEL_TYPE_CONTINUOUS;
    bool is_scale = levels->values[count - 1] - levels->values[0] < GSEL_MOST_SCALE_POINTS;
    for (int i = 0; i < count; i++)
        is_scale &= levels->values[i] == floor(levels->values[i]);
    if (!is_scale && levels->observed < 2 * (size_t)count)
        return GSEL_TYPE_CONTINUOUS;
    return count == 2 ? GSEL_TYPE_BINARY : GSEL_TYPE_ORDINAL;
}

const char *gsel_type_name(gsel_variable_type type)
{
    static const char *const names[] = {[GSEL_TYPE_BINARY] = "binary",
                                        [GSEL_TYPE_ORDINAL] = "ordinal",
                                        [GSEL_TYPE_NOMINAL] = "nominal",
                                        [GSEL_TYPE_CONTINUOUS] = "continuous"};
    return names[type];
}

static gsel_status set_long_scale(gsel_variable *variable, const double *values, size_t n,
                                  gsel_error *err)
{
    double *sorted = malloc(n * sizeof *sorted);
    if (!sorted)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    size_t count = 0;
    for (size_t row = 0; row < n; row++)
        if (!isnan(values[row]))
            sorted[count++] = values[row];
    gsel_sort_rising(sorted, count);
    *variable = (gsel_variable){.type = GSEL_TYPE_ORDINAL};
    for (size_t i = 0; i < count; i++)
        variable->levels += i == 0 || sorted[i] != sorted[i - 1];
    free(sorted);
    return GSEL_OK;
}

gsel_status gsel_data_set_type(gsel_data *data, int variable, gsel_variable_type type,
                               gsel_error *err)
{
    if (type == GSEL_TYPE_CONTINUOUS)
        return GSEL_OK;
    size_t n = data->shape.n;
    double *values = data->values + variable * n;
    gsel_levels levels = gsel_levels_of(values, n, 1);
    if (levels.count > GSEL_MAX_LEVELS && type == GSEL_TYPE_ORDINAL)
        return set_long_scale(&data->variables[variable], values, n, err);
    if (levels.count > GSEL_MAX_LEVELS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the nominal variable '%s' has more levels than the limit of %d",
                         data->names[variable], GSEL_MAX_LEVELS);
    if (levels.count < 2)
        return gsel_fail(
            err, GSEL_BAD_INPUT,
            "the %s variable '%s' does not vary in the rows that are used; leave it out",
            gsel_type_name(type), data->names[variable]);
    const char **names = GSEL_NEW(&data->arena, const char *, levels.count);
    for (int level = 0; names && level < levels.count; level++)
        names[level] = gsel_arena_printf(&data->arena, "%.15g", levels.values[level]);
    data->variables[variable] = (gsel_variable){type, levels.count, names};
    for (size_t row = 0; row < n && type != GSEL_TYPE_ORDINAL; row++)
        if (!isnan(values[row]))
            values[row] = position_of(&levels, values[row]);
    return gsel_arena_check(&data->arena, err);
}

void gsel_data_set_indicators(gsel_data *data, int first, const gsel_levels *levels)
{
    size_t n = data->shape.n;
    double *codes = data->covariates + first * n;
    for (int level = levels->count - 1; level >= 0; level--) { /* the codes are replaced last */
        data->covariate_sets[first + level] = first;
        for (size_t row = 0; row < n; row++)
            codes[level * n + row] =
                isnan(codes[row]) ? NAN : (double)(codes[row] == levels->values[level]);
    }
}
