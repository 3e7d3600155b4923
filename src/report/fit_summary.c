#include <math.h>
#include <string.h>

#include "fit/levels.h"
#include "mcmc/stopping.h"
#include "report/fit_graphs.h"
#include "report/posterior.h"
#include "report/summary.h"
#include "report/view.h"

enum { NAMES_SHOWN = 30 };
static const double NEARLY_THERE = 4; /* times as many sweeps would do */

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "9 ordinal variables", or "9 variables (2 binary, 7 continuous)". */
static const char *count_variables(gsel_page *page, const gsel_fit_record *fit)
{
    int p = fit->estimate.shape.p;
    const char *list = "";
    for (gsel_variable_type type = 0; type <= GSEL_TYPE_CONTINUOUS; type++) {
        int count = 0;
        for (int i = 0; i < p; i++)
            count += strcmp(fit->columns.types[i], gsel_type_name(type)) == 0;
        if (count == p)
            return gsel_page_text(page, "%d %s variable%s", p, gsel_type_name(type), plural(p));
        if (count > 0)
            list = gsel_page_text(page, "%s%s%d %s", list, *list ? ", " : "", count,
                                  gsel_type_name(type));
    }
    return gsel_page_text(page, "%d variables (%s)", p, list);
}

static void describe_input(gsel_page *page, const gsel_fit_record *fit)
{
    const gsel_shape *shape = &fit->estimate.shape;
    int count = fit->columns.count - shape->p;
    const char *covariates =
        count == 0 ? "" : gsel_page_text(page, ", %d covariate%s", count, plural(count));
    gsel_page_say(page, "Fitted %s to %s: %zu rows, %s, %d group%s%s; seed %d.", fit->method,
                  fit->source, shape->n, count_variables(page, fit), shape->q, plural(shape->q),
                  covariates, fit->seed);
    gsel_page_say_lines(page, fit->reading);
    gsel_page_say_lines(page, fit->estimate.notes);
}

/* Says how many of `names` are selected, and lists the first of them with any probabilities. */
static void list_selected(gsel_page *page, const gsel_view *view, const char *const *names,
                          int count, gsel_field selected, gsel_field probability, const char *what)
{
    const char *list = "";
    int found = 0;
    for (int i = 0; i < count; i++) {
        if (!gsel_view_flag(view, selected, i) || found++ >= NAMES_SHOWN)
            continue;
        list = gsel_page_text(page, "%s%s%s", list, found == 1 ? ": " : ", ", names[i]);
        if (gsel_view_has(view, probability))
            list = gsel_page_text(page, "%s (%.2f)", list, gsel_view_value(view, probability, i));
    }
    gsel_page_say(page, "%d of %d %s%s%s", found, count, what, list,
                  found > NAMES_SHOWN ? ", ..." : ".");
}

static void describe_factors(gsel_page *page, const gsel_view *view)
{
    if (!gsel_view_has(view, GSEL_FACTOR_SELECTED))
        return;
    gsel_page_heading(page, "Factors");
    size_t pairs = gsel_pairs(view->shape.p);
    for (int factor = 0; factor < view->estimate->factors; factor++) {
        const char *name = view->factor_names[factor];
        size_t found = 0;
        for (size_t pair = 0; pair < pairs; pair++)
            found += gsel_view_flag(view, GSEL_FACTOR_SELECTED, factor * pairs + pair);
        if (isnan(gsel_view_value(view, GSEL_FACTOR_PROBABILITY, factor * pairs)))
            gsel_page_say(page, "No two groups differ in %s alone, so its part cannot be told.",
                          name);
        else
            gsel_page_say(page, "%zu of %zu weights depend on %s.", found, pairs, name);
    }
    gsel_page_say(page, "The factors table names them, at a false discovery rate of 5%%.");
}

static void describe_profile(gsel_page *page, const gsel_view *view)
{
    if (view->shape.q < 2 || !gsel_view_has(view, GSEL_VERTEX_SELECTED))
        return;
    size_t pairs = gsel_pairs(view->shape.p), full = 0, dotted = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        int groups = 0;
        for (int x = 0; x < view->shape.q; x++)
            groups += gsel_view_flag(view, GSEL_EDGE_SELECTED, x * pairs + pair);
        full += groups == view->shape.q;
        dotted += groups > 0 && groups < view->shape.q;
    }
    gsel_page_heading(page, "Profile graph");
    gsel_page_say(page, "%zu full edge%s (in every group) and %zu dotted (in some).", full,
                  plural(full), dotted);
    list_selected(page, view, view->names, view->shape.p, GSEL_VERTEX_SELECTED,
                  GSEL_VERTEX_PROBABILITY, "variables depend on the group and are circles");
}

static void describe_predictors(gsel_page *page, const gsel_view *view)
{
    if (!gsel_view_has(view, GSEL_PREDICTOR_SELECTED) &&
        gsel_view_has(view, GSEL_EFFECT_ESTIMATE)) {
        gsel_page_heading(page, "Covariates");
        gsel_page_say(page, "Every variable is adjusted for every covariate. The effects table has "
                            "the estimates.");
    }
    if (view->shape.covariates == 0 || !gsel_view_has(view, GSEL_PREDICTOR_SELECTED))
        return;
    gsel_page_heading(page, "Predictors");
    list_selected(page, view, view->covariate_names, view->shape.covariates,
                  GSEL_PREDICTOR_SELECTED, GSEL_PREDICTOR_PROBABILITY, "covariates are selected");
    if (gsel_view_has(view, GSEL_EFFECT_PROBABILITY))
        gsel_page_say(page, "The effects table says which responses each one acts on.");
}

static void describe_likelihood(gsel_page *page, const gsel_estimate *estimate)
{
    if (isnan(gsel_estimate_scalar(estimate, "loglik")))
        return;
    gsel_page_heading(page, "Likelihood");
    for (int i = 0; i < estimate->scalar_count; i++)
        if (estimate->scalars[i].table == GSEL_LIKELIHOOD)
            gsel_table_text(&page->table, estimate->scalars[i].name);
    gsel_table_end_row(&page->table);
    for (int i = 0; i < estimate->scalar_count; i++)
        if (estimate->scalars[i].table == GSEL_LIKELIHOOD)
            gsel_table_number(&page->table, estimate->scalars[i].value, GSEL_SIGNIFICANT);
    gsel_table_end_row(&page->table);
    gsel_page_end_table(page);
}

/* To two significant digits. */
static double round_up_roughly(double number)
{
    double unit = pow(10, fmax(floor(log10(number)) - 1, 0));
    return ceil(number / unit) * unit;
}

static void advise_on_length(gsel_page *page, const gsel_estimate *estimate)
{
    double needed = gsel_estimate_scalar(estimate, "sweeps_needed");
    gsel_page_say(page, gsel_estimate_scalar(estimate, "hit_cap") > 0
                            ? "The chains reached their cap on sweeps."
                            : "The chains were too short.");
    if (gsel_estimate_scalar(estimate, "rhat") > GSEL_STUCK_APART)
        gsel_page_say(page, "They are stuck apart: they give different answers, and so may another "
                            "seed. Only a much longer run can tell which is right, with "
                            "--set sweeps=N.");
    else if (isnan(needed))
        gsel_page_say(page, "Run longer with --set sweeps=N.");
    else
        gsel_page_say(page, "They are %s: --set sweeps=%.0f should be enough.",
                      needed <= NEARLY_THERE * gsel_estimate_scalar(estimate, "sweeps")
                          ? "nearly there"
                          : "moving, but have far to go",
                      round_up_roughly(needed));
}

static void describe_convergence(gsel_page *page, const gsel_fit_record *fit)
{
    const gsel_estimate *estimate = &fit->estimate;
    double converged = gsel_estimate_scalar(estimate, "converged");
    double mcse = gsel_estimate_scalar(estimate, "max_mcse"),
           ratio = gsel_estimate_scalar(estimate, "rhat"); /* the name that every file has */
    if (isnan(converged))
        return;
    gsel_page_heading(page, "Convergence");
    if (isnan(mcse)) {
        gsel_page_say(page, converged ? "Converged."
                                      : "NOT converged: treat these results as provisional.");
        return;
    }
    gsel_page_say(
        page,
        "%s after %.0f sweeps per chain: the largest Monte Carlo error of a probability is %.4f%s.",
        converged ? "Converged" : "NOT converged", gsel_estimate_scalar(estimate, "sweeps"), mcse,
        isnan(ratio) ? "" : gsel_page_text(page, ", and the chains' spread ratio is %.3f", ratio));
    if (converged)
        return;
    advise_on_length(page, estimate);
    gsel_describe_unsettled(page, fit);
}

gsel_status gsel_fit_summary(FILE *out, gsel_format format, const gsel_fit_record *fit,
                             gsel_error *err)
{
    if (format == GSEL_FORMAT_CSV)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "a fit's summary has sentences, so it cannot be CSV; "
                         "use text, markdown or latex, or --table edges");
    gsel_page page = {.table = {.out = out, .format = format}};
    gsel_view view = gsel_view_of_fit(fit);
    describe_input(&page, fit);
    gsel_describe_edges(&page, fit);
    gsel_describe_comparisons(&page, fit);
    gsel_describe_differences(&page, fit);
    describe_factors(&page, &view);
    gsel_describe_links(&page, fit);
    describe_profile(&page, &view);
    describe_predictors(&page, &view);
    describe_likelihood(&page, &fit->estimate);
    gsel_describe_checks(&page, fit);
    gsel_describe_sensitivity(&page, fit);
    describe_convergence(&page, fit);
    return gsel_page_finish(&page, err);
}
