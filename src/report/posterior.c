#include "report/posterior.h"

#include <math.h>

#include "report/view.h"

/* Whether a field of a file holds only places below `length`. */
static bool holds_places(const gsel_estimate *estimate, gsel_field field, size_t length)
{
    const double *places = estimate->fields[field];
    for (size_t i = 0; places && i < gsel_estimate_field_length(estimate, field); i++)
        if (!(places[i] >= 0 && places[i] < (double)length))
            return false;
    return places != NULL;
}

gsel_status gsel_draws_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err)
{
    const gsel_estimate *estimate = &fit->estimate;
    double *const *fields = estimate->fields;
    if (isnan(gsel_estimate_scalar(estimate, "draws_saved")))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "this fit holds no draws; fit a Bayesian method with --draws N");
    if (!fields[GSEL_DRAW_NUMBER] || !holds_places(estimate, GSEL_DRAW_GROUP, estimate->shape.q) ||
        !holds_places(estimate, GSEL_DRAW_PAIR, gsel_pairs(estimate->shape.p)))
        return gsel_fail(err, GSEL_BAD_INPUT, "the draws in this file are damaged");
    gsel_view view = gsel_view_of_fit(fit);
    gsel_table_header(table, "draw,group,from,to,weight");
    for (size_t i = 0; i < estimate->drawn_weights; i++) {
        gsel_table_number(table, fields[GSEL_DRAW_NUMBER][i] + 1, 0);
        gsel_view_name(&view, GSEL_AXIS_GROUP, (size_t)fields[GSEL_DRAW_GROUP][i], table);
        gsel_view_name(&view, GSEL_AXIS_PAIR, (size_t)fields[GSEL_DRAW_PAIR][i], table);
        gsel_table_number(table, fields[GSEL_DRAW_WEIGHT][i], 3);
        gsel_table_end_row(table);
    }
    return GSEL_OK;
}
