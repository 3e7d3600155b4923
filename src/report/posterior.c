#include "report/posterior.h"

#include <math.h>

#include "base/numeric.h"
#include "evidence/verdict.h"
#include "report/view.h"

enum { CHECKS_SHOWN = 5, MOVES_SHOWN = 10 };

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

static const char *const check_names[GSEL_CHECKS] = {
    [GSEL_CURVE] = "curve", [GSEL_INTERACTION] = "interaction", [GSEL_SPREAD] = "spread"};

/* "" unless the field holds a variable's place there. */
static const char *variable_named(const gsel_view *view, gsel_field field, size_t at)
{
    double place = gsel_view_value(view, field, at);
    return place >= 0 && place < view->shape.p ? view->names[(int)place] : "";
}

/* All but the last column. */
static void write_check(gsel_table *table, const gsel_view *view, size_t at)
{
    gsel_table_text(table, view->group_names[at / GSEL_CHECKS / view->shape.p]);
    gsel_table_text(table, view->names[at / GSEL_CHECKS % view->shape.p]);
    gsel_table_text(table, check_names[at % GSEL_CHECKS]);
    gsel_table_text(table, variable_named(view, GSEL_CHECK_OTHER, at));
    gsel_table_text(table, variable_named(view, GSEL_CHECK_MODERATOR, at));
    gsel_table_number(table, gsel_view_value(view, GSEL_CHECK_SIZE, at), 3);
}

void gsel_checks_table(gsel_table *table, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    gsel_table_header(table, "group,name,check,other,moderator,size,p_value,flagged");
    for (size_t at = 0; at < gsel_estimate_field_length(&fit->estimate, GSEL_CHECK_SIZE); at++) {
        if (isnan(gsel_view_value(&view, GSEL_CHECK_SIZE, at)))
            continue;
        write_check(table, &view, at);
        gsel_table_number(table, gsel_view_value(&view, GSEL_CHECK_P_VALUE, at), GSEL_SIGNIFICANT);
        gsel_table_number(table, gsel_view_value(&view, GSEL_CHECK_FLAGGED, at), 0);
        gsel_table_end_row(table);
    }
}

static double flagged_size(const gsel_view *view, size_t at)
{
    return gsel_view_flag(view, GSEL_CHECK_FLAGGED, at)
               ? fabs(gsel_view_value(view, GSEL_CHECK_SIZE, at))
               : 0;
}

void gsel_describe_checks(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    size_t length = gsel_estimate_field_length(&fit->estimate, GSEL_CHECK_SIZE), count = 0;
    size_t largest[CHECKS_SHOWN + 1];
    for (size_t at = 0; at < length; at++) {
        if (!(flagged_size(&view, at) > 0))
            continue;
        size_t place = GSEL_MIN(count, (size_t)CHECKS_SHOWN);
        for (; place > 0 && flagged_size(&view, largest[place - 1]) < flagged_size(&view, at);
             place--)
            largest[place] = largest[place - 1];
        largest[place] = at;
        count++;
    }
    if (count == 0)
        return;
    gsel_page_heading(page, "Where the model fits badly");
    gsel_page_say(page,
                  "The rows have %zu pattern%s that the fitted model would not reproduce, so the "
                  "weights of these variables do not tell all.%s",
                  count, count == 1 ? "" : "s",
                  count > CHECKS_SHOWN ? " These are the largest in the checks table." : "");
    gsel_table_header(&page->table, "group,name,check,other,moderator,size");
    for (size_t i = 0; i < GSEL_MIN(count, (size_t)CHECKS_SHOWN); i++) {
        write_check(&page->table, &view, largest[i]);
        gsel_table_end_row(&page->table);
    }
    gsel_page_end_table(page);
}

static gsel_verdict rerun_verdict(const gsel_view *view, gsel_field field, size_t edge)
{
    double verdict = gsel_view_value(view, field, edge);
    return verdict >= 0 && verdict < GSEL_NO_VERDICT ? (gsel_verdict)verdict : GSEL_NO_VERDICT;
}

static bool moves(const gsel_view *view, size_t edge)
{
    gsel_verdict own = gsel_verdict_of(view->estimate, edge);
    return rerun_verdict(view, GSEL_SPARSER_VERDICT, edge) != own ||
           rerun_verdict(view, GSEL_DENSER_VERDICT, edge) != own;
}

static void write_moves(gsel_table *table, const gsel_view *view, size_t most)
{
    size_t pairs = gsel_pairs(view->shape.p);
    gsel_table_header(table, "group,from,to,verdict,sparser,denser,probability,"
                             "sparser_probability,denser_probability");
    for (size_t edge = 0, rows = 0; edge < view->shape.q * pairs && rows < most; edge++) {
        if (!moves(view, edge))
            continue;
        gsel_view_name(view, GSEL_AXIS_GROUP, edge / pairs, table);
        gsel_view_name(view, GSEL_AXIS_PAIR, edge % pairs, table);
        gsel_table_text(table, gsel_verdict_name(gsel_verdict_of(view->estimate, edge)));
        gsel_table_text(table, gsel_verdict_name(rerun_verdict(view, GSEL_SPARSER_VERDICT, edge)));
        gsel_table_text(table, gsel_verdict_name(rerun_verdict(view, GSEL_DENSER_VERDICT, edge)));
        gsel_table_number(table, gsel_view_value(view, GSEL_EDGE_PROBABILITY, edge), 3);
        gsel_table_number(table, gsel_view_value(view, GSEL_SPARSER_PROBABILITY, edge), 3);
        gsel_table_number(table, gsel_view_value(view, GSEL_DENSER_PROBABILITY, edge), 3);
        gsel_table_end_row(table);
        rows++;
    }
}

gsel_status gsel_sensitivity_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err)
{
    gsel_view view = gsel_view_of_fit(fit);
    if (!gsel_view_has(&view, GSEL_SPARSER_VERDICT))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "this fit was not rerun under other priors; fit with --sensitivity");
    write_moves(table, &view, SIZE_MAX);
    return GSEL_OK;
}

void gsel_describe_sensitivity(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    if (!gsel_view_has(&view, GSEL_SPARSER_VERDICT))
        return;
    size_t edges = view.shape.q * gsel_pairs(view.shape.p), count = 0;
    for (size_t edge = 0; edge < edges; edge++)
        count += moves(&view, edge);
    gsel_page_heading(page, "Other priors");
    gsel_page_say(page,
                  "%zu of %zu verdicts move if each edge has the fixed prior probability %g "
                  "(sparser) or %g (denser).%s",
                  count, edges, gsel_estimate_scalar(&fit->estimate, "sparser_edge_prior"),
                  gsel_estimate_scalar(&fit->estimate, "denser_edge_prior"),
                  count > MOVES_SHOWN ? " These are the first in the sensitivity table." : "");
    if (count == 0)
        return;
    write_moves(&page->table, &view, MOVES_SHOWN);
    gsel_page_end_table(page);
}
