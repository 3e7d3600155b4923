#include "report/view.h"

#include <math.h>

gsel_view gsel_view_of_fit(const gsel_fit_record *fit)
{
    return (gsel_view){.shape = fit->estimate.shape,
                       .names = fit->names,
                       .group_names = fit->group_names,
                       .covariate_names = fit->covariate_names,
                       .factor_names = fit->factor_names,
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

void gsel_view_name(const gsel_view *view, gsel_axis axis, size_t place, gsel_table *table)
{
    bool of_groups = axis == GSEL_AXIS_GROUP || axis == GSEL_AXIS_GROUP_PAIR;
    const char *const *names = of_groups ? view->group_names : view->names;
    if (axis == GSEL_AXIS_PAIR || axis == GSEL_AXIS_GROUP_PAIR) {
        int ends[2];
        gsel_pair_ends(of_groups ? view->shape.q : view->shape.p, place, ends);
        gsel_table_text(table, names[ends[0]]);
        gsel_table_text(table, names[ends[1]]);
    } else if (axis == GSEL_AXIS_MEASURE) {
        static const char *const measures[] = {"strength", "expected_influence", "predictability"};
        gsel_table_text(table, names[place / GSEL_MEASURES]);
        gsel_table_text(table, measures[place % GSEL_MEASURES]);
    } else if (axis == GSEL_AXIS_TEST) {
        gsel_table_text(table, gsel_test_names[place]);
    } else if (axis == GSEL_AXIS_FACTOR) {
        gsel_table_text(table, view->factor_names[place]);
    } else if (axis != GSEL_NO_AXIS) {
        gsel_table_text(table,
                        (axis == GSEL_AXIS_COVARIATE ? view->covariate_names : names)[place]);
    }
}

int gsel_view_direction(const gsel_view *view, size_t pair)
{
    if (!gsel_view_flag(view, GSEL_DIRECTION_IDENTIFIED, pair))
        return 0;
    return gsel_view_flag(view, GSEL_DIRECTION_FORWARD, pair) -
           gsel_view_flag(view, GSEL_DIRECTION_BACKWARD, pair);
}
