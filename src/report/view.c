#include "report/view.h"

#include <math.h>

gsel_view gsel_view_of_fit(const gsel_fit_record *fit)
{
    return (gsel_view){.shape = fit->estimate.shape,
                       .names = fit->names,
                       .group_names = fit->group_names,
                       .covariate_names = fit->covariate_names,
                       .estimate = &fit->estimate};
}

gsel_view gsel_view_of_arm(const gsel_outline *outline, const gsel_tally *tally,
                           const gsel_data *names)
{
    return (gsel_view){.shape = names->shape,
                       .names = names->names,
                       .group_names = names->group_names,
                       .covariate_names = names->covariate_names,
                       .tally = tally,
                       .outline = outline};
}

bool gsel_view_has(const gsel_view *view, int series)
{
    if (view->tally)
        return view->tally->series[series].count > 0;
    return series < GSEL_FIELDS && view->estimate->fields[series];
}

double gsel_view_value(const gsel_view *view, int series, size_t index)
{
    if (!gsel_view_has(view, series))
        return NAN;
    return view->tally ? gsel_series_mean(&view->tally->series[series], index)
                       : view->estimate->fields[series][index];
}

int gsel_view_direction(const gsel_view *view, size_t pair)
{
    if (!gsel_view_flag(view, GSEL_DIRECTION_IDENTIFIED, pair))
        return 0;
    return gsel_view_flag(view, GSEL_DIRECTION_FORWARD, pair) -
           gsel_view_flag(view, GSEL_DIRECTION_BACKWARD, pair);
}
