#include "profile/likelihood.h"

#include <string.h>

#include "base/numeric.h"
#include "profile/constrained.h"
#include "profile/ratio_test.h"

/* The sweeps cost p^3 or more, and would outlast the selection itself. */
enum { MAX_REFITTED_VARIABLES = 200 };

typedef struct totals {
    double log_likelihood, ratio, parameters;
    size_t absent;
    gsel_ratio_null null;
    bool converged;
} totals;

/* Fills the level's sample correlations, and adds the logs of its variances to log_variances. */
static gsel_status correlate(const gsel_sample *sample, int level, double *correlations,
                             double *log_variances, gsel_error *err)
{
    int p = sample->p;
    const gsel_data *data = sample->job->data;
    const double *cross = gsel_sample_cross(sample, level);
    for (int a = 0; a < p; a++) {
        if (cross[a * p + a] == 0)
            return gsel_fail(err, GSEL_NO_FIT,
                             "there is no maximum likelihood fit, because %s does not vary in "
                             "group %s",
                             data->names[a], data->group_names[level]);
        *log_variances +=
            log(cross[a * p + a] / gsel_data_rows(data, level)) + 2 * log(sample->unit[a]);
        for (int b = 0; b < p; b++)
            correlations[a * p + b] = cross[a * p + b] / sqrt(cross[a * p + a] * cross[b * p + b]);
    }
    return GSEL_OK;
}

static void record_weights(const gsel_constrained *fit, gsel_reading reading, const uint8_t *edges,
                           double *weights)
{
    const double *matrix = reading == GSEL_UNDIRECTED ? fit->concentration : fit->covariance;
    double sign = reading == GSEL_UNDIRECTED ? -1 : 1;
    for (int a = 0, p = fit->p; a < p; a++)
        for (int b = a + 1; b < p; b++)
            *weights++ =
                *edges++ ? sign * matrix[a * p + b] / sqrt(matrix[a * p + a] * matrix[b * p + b])
                         : 0;
}

static gsel_status fit_level(const gsel_sample *sample, const gsel_graph *graph, int level,
                             gsel_constrained *fit, totals *sums, gsel_error *err)
{
    int p = sample->p;
    const gsel_basis *basis = &sample->levels[level];
    double log_variances = 0, trace = 0;
    if (correlate(sample, level, fit->observed, &log_variances, err))
        return err->code;
    gsel_status status =
        gsel_constrained_fit(fit, graph, level, gsel_job_reading(sample->job), err);
    if (status == GSEL_NO_FIT)
        return gsel_fail(err, status,
                         "there is no maximum likelihood fit in group %s, whose %zu rows are too "
                         "few or too collinear for its edges",
                         sample->job->data->group_names[level], basis->rows);
    if (status != GSEL_OK)
        return status;

    for (int cell = 0; cell < p * p; cell++)
        trace += fit->concentration[cell] * fit->observed[cell];
    size_t edges = 0, pairs = gsel_pairs(p);
    for (size_t pair = 0; pair < pairs; pair++)
        edges += graph->edges[level * pairs + pair];
    sums->log_likelihood -=
        basis->rows / 2.0 * (p * log(2 * M_PI) + log_variances + fit->log_det + trace);
    /* Each covariate takes one row's worth of evidence from the test. */
    double saturated = gsel_constrained_observed_log_det(fit);
    double weight = gsel_sample_df(sample, level) + 1;
    if (edges < pairs)
        sums->ratio += weight * (fit->log_det + trace - saturated - p);
    if (edges < pairs && !isnan(saturated) &&
        gsel_ratio_null_add(&sums->null, graph, level, gsel_job_reading(sample->job),
                            gsel_sample_df(sample, level), weight, err))
        return err->code;
    sums->parameters += p * (basis->rank + 1.0) + edges;
    sums->absent += pairs - edges;
    return GSEL_OK;
}

/* `weights` is [q][pairs], or NULL. */
static gsel_status fit_levels(const gsel_sample *sample, const gsel_graph *graph, double *weights,
                              totals *sums, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_constrained fit = gsel_constrained_new(sample->job, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    *sums = (totals){.converged = true};
    for (int level = 0; status == GSEL_OK && level < sample->q; level++) {
        status = fit_level(sample, graph, level, &fit, sums, err);
        sums->converged &= fit.converged;
        size_t first = level * gsel_pairs(sample->p);
        if (status == GSEL_OK && weights)
            record_weights(&fit, gsel_job_reading(sample->job), graph->edges + first,
                           weights + first);
    }
    gsel_arena_free(&arena);
    return status;
}

void gsel_likelihood_report(const gsel_likelihood_summary *summary, bool converged,
                            gsel_estimate *estimate)
{
    double deviance = -2 * summary->log_likelihood;
    const gsel_scalar scalars[] = {
        {GSEL_LIKELIHOOD, "loglik", summary->log_likelihood},
        {GSEL_LIKELIHOOD, "parameters", summary->parameters},
        {GSEL_LIKELIHOOD, "df", summary->df},
        {GSEL_LIKELIHOOD, "lrt", summary->ratio},
        {GSEL_LIKELIHOOD, "p_value", summary->p_value},
        {GSEL_LIKELIHOOD, "aic", 2 * summary->parameters + deviance},
        {GSEL_LIKELIHOOD, "bic", log((double)estimate->shape.n) * summary->parameters + deviance},
    };
    for (size_t i = 0; i < GSEL_COUNT(scalars); i++)
        gsel_estimate_set_scalar(estimate, scalars[i].table, scalars[i].name, scalars[i].value);
    if (!converged)
        gsel_estimate_note(estimate, "A maximum likelihood fit was still moving when it stopped, "
                                     "so loglik and lrt are not final.");
}

static void report(const totals *sums, double p_value, gsel_estimate *estimate)
{
    gsel_likelihood_summary summary = {sums->log_likelihood, sums->parameters, (double)sums->absent,
                                       sums->ratio, p_value};
    if (isnan(sums->ratio))
        gsel_estimate_note(estimate,
                           "There is no likelihood ratio test, because there is no saturated fit: "
                           "a group has no more rows than variables, or collinear columns.");
    gsel_likelihood_report(&summary, sums->converged, estimate);
}

static gsel_status test(const gsel_job *job, const gsel_graph *graph, const gsel_graph *larger,
                        gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    gsel_sample sample;
    totals sums, above;
    double *weights = gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    if (gsel_arena_check(&estimate->arena, err) || gsel_sample_check_groups(job->data, err) ||
        gsel_sample_init(&sample, job, arena, err) ||
        fit_levels(&sample, graph, weights, &sums, err))
        return err->code;
    if (memchr(larger->edges, 0, larger->q * gsel_pairs(larger->p))) {
        gsel_status status = fit_levels(&sample, larger, NULL, &above, err);
        if (status != GSEL_OK)
            return status == GSEL_NO_FIT ? gsel_fail_at(err, "against") : status;
        sums.ratio -= GSEL_MIN(above.ratio, sums.ratio);
        sums.absent -= above.absent;
        sums.converged &= above.converged;
        gsel_ratio_null_subtract(&sums.null, &above.null);
    }
    double p_value = isnan(sums.ratio)  ? NAN
                     : sums.absent == 0 ? 1
                                        : gsel_ratio_p_value(&sums.null, sums.ratio);
    if (!isnan(sums.ratio) && isnan(p_value))
        gsel_estimate_note(estimate,
                           "There is no p-value, because the rows are too few to approximate the "
                           "likelihood ratio's distribution under a graph this dense.");
    report(&sums, p_value, estimate);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "converged", sums.converged);
    return GSEL_OK;
}

gsel_status gsel_likelihood_test(const gsel_job *job, const gsel_graph *graph,
                                 const gsel_graph *larger, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_status status = test(job, graph, larger, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_graph gsel_selected_graph(const gsel_estimate *estimate, gsel_arena *arena)
{
    gsel_graph graph = gsel_graph_new(estimate->shape.p, estimate->shape.q, arena);
    for (size_t i = 0; graph.edges && i < graph.q * gsel_pairs(graph.p); i++)
        graph.edges[i] = estimate->fields[GSEL_EDGE_SELECTED][i] > 0;
    return graph;
}

static gsel_status refit(const gsel_job *job, gsel_estimate *estimate, gsel_arena *arena,
                         gsel_error *err)
{
    if (gsel_data_missing(job->data) > 0)
        return gsel_fail(err, GSEL_NO_FIT, "it needs complete rows");
    if (job->data->shape.p > MAX_REFITTED_VARIABLES)
        return gsel_fail(err, GSEL_NO_FIT, "above %d variables it is left to profile-ml",
                         MAX_REFITTED_VARIABLES);
    gsel_sample sample;
    gsel_graph graph = gsel_selected_graph(estimate, arena);
    double *weights = NULL;
    if (!estimate->fields[GSEL_EDGE_ESTIMATE])
        weights = GSEL_NEW(&estimate->arena, double, graph.q *gsel_pairs(graph.p));
    totals sums;
    if (gsel_sample_init(&sample, job, arena, err) ||
        fit_levels(&sample, &graph, weights, &sums, err))
        return err->code;
    report(&sums, NAN, estimate); /* a graph selected to fit these rows would pass too easily */
    if (weights)
        estimate->fields[GSEL_EDGE_ESTIMATE] = weights;
    return GSEL_OK;
}

gsel_status gsel_likelihood_of_selection(const gsel_job *job, gsel_estimate *estimate,
                                         gsel_error *err)
{
    if (!job->wants_weights)
        return GSEL_OK;
    gsel_arena arena = {0};
    gsel_status status = refit(job, estimate, &arena, err);
    if (status == GSEL_NO_FIT) {
        gsel_estimate_note(estimate, gsel_arena_printf(&estimate->arena,
                                                       "The selected graph has no likelihood: %s.",
                                                       err->message));
        *err = (gsel_error){0};
        status = GSEL_OK;
    }
    gsel_arena_free(&arena);
    return status;
}
