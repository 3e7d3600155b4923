#include "evidence/bayes_factor.h"

#include "base/numeric.h"
#include "evidence/notes.h"

/* Most of the prior is on small weights, so that rows must exclude those to exclude an edge. The
 * rest lets a few rows show a large one. */
static const double LARGE_SHARE = 0.25, LARGE_OVER_SMALL = 4;
static const double LARGEST_FACTOR = 1e300;

/* Under the moment prior whose modes are at +-mode (3). */
static double moment_factor(double estimate, double information, double mode)
{
    double shrinkage = 1 / (1 + information * mode * mode / 2);
    double signal = (1 - shrinkage) * information * estimate * estimate;
    return shrinkage * sqrt(shrinkage) * (1 + signal) * exp(signal / 2);
}

double gsel_bayes_factor(double estimate, double information, double small)
{
    double factor = (1 - LARGE_SHARE) * moment_factor(estimate, information, small) +
                    LARGE_SHARE * moment_factor(estimate, information, LARGE_OVER_SMALL * small);
    return fmin(factor, LARGEST_FACTOR);
}

static double edge_factor(gsel_weight_likelihood likelihood)
{
    return gsel_bayes_factor(likelihood.estimate, likelihood.information, likelihood.small);
}

/* The least observed share among the paths a - c - b that could stand in for the edge: c is a
 * neighbour of a, and no group's rows speak against its edge to b. */
static double least_share_of_paths(const gsel_weighed_group *group, const bool *disfavoured, int a,
                                   int b)
{
    const gsel_neighbours *neighbours = &group->neighbours;
    double least = 1;
    for (int i = 0; i < neighbours->counts[a]; i++) {
        int c = neighbours->of[a][i];
        if (c != b && (gsel_neighbours_has(neighbours, b, c) ||
                       !disfavoured[gsel_pair_index(neighbours->p, c, b)]))
            least = fmin(least, fmin(gsel_answers_share(&group->answers, c, a),
                                     gsel_answers_share(&group->answers, c, b)));
    }
    return least;
}

/* An edge is told from a path only in the rows where that path was observed (6). */
static void discount_imputed_paths(const gsel_weighed_group *group, const bool *disfavoured)
{
    gsel_weight_likelihood *likelihood = group->likelihoods;
    for (int a = 0; a < group->neighbours.p; a++)
        for (int b = a + 1; b < group->neighbours.p; b++, likelihood++) {
            double own = gsel_answers_share(&group->answers, a, b);
            double path = fmin(least_share_of_paths(group, disfavoured, a, b),
                               least_share_of_paths(group, disfavoured, b, a));
            float share = path < own ? (float)(path / own) : 1;
            likelihood->information *= share;
            likelihood->curvature *= share;
        }
}

/* (7) */
static double difference_factor(gsel_weight_likelihood first, gsel_weight_likelihood second)
{
    if (first.curvature == 0 || second.curvature == 0)
        return 1;
    return gsel_bayes_factor((double)first.estimate - second.estimate,
                             1 / (1.0 / first.curvature + 1.0 / second.curvature),
                             ((double)first.small + second.small) / 2);
}

static void fill_factors(const gsel_weight_likelihood *likelihoods, gsel_estimate *estimate)
{
    size_t q = estimate->shape.q, pairs = gsel_pairs(estimate->shape.p);
    double *edges = gsel_estimate_add(estimate, GSEL_EDGE_BAYES_FACTOR);
    double *differences = q > 1 ? gsel_estimate_add(estimate, GSEL_DIFFERENCE_BAYES_FACTOR) : NULL;
    if (estimate->arena.failed)
        return;
    for (size_t i = 0; i < q * pairs; i++)
        edges[i] = edge_factor(likelihoods[i]);
    for (size_t x = 0; x < q; x++)
        for (size_t h = x + 1; h < q; h++)
            for (size_t pair = 0; pair < pairs; pair++)
                *differences++ =
                    difference_factor(likelihoods[x * pairs + pair], likelihoods[h * pairs + pair]);
}

gsel_status gsel_bayes_factors_report(const gsel_job *job, gsel_conditioning conditioning,
                                      gsel_weight_likelihoods *find, const void *model,
                                      gsel_estimate *estimate, gsel_error *err)
{
    if (!job->wants_weights)
        return GSEL_OK;
    gsel_arena arena = {0};
    size_t q = estimate->shape.q, pairs = gsel_pairs(estimate->shape.p);
    gsel_weight_likelihood *likelihoods = GSEL_NEW(job->wants_posterior ? &estimate->arena : &arena,
                                                   gsel_weight_likelihood, q * pairs);
    arena.failed = estimate->arena.failed;
    estimate->likelihoods = job->wants_posterior ? likelihoods : NULL;
    estimate->is_marginal = conditioning == GSEL_GIVEN_NOTHING;
    bool has_gaps = gsel_data_missing(job->data) > 0, *disfavoured = GSEL_NEW(&arena, bool, pairs);
    gsel_weighed_group groups[GSEL_MAX_GROUPS];
    for (int x = 0; x < (int)q && !arena.failed; x++)
        groups[x] = (gsel_weighed_group){
            .group = x,
            .team = &job->team,
            .neighbours = gsel_neighbours_selected(estimate, x, conditioning, &arena),
            .answers = has_gaps ? gsel_answers_of(job->data, x, &arena) : (gsel_answers){0},
            .likelihoods = likelihoods + x * pairs};
    gsel_status status = gsel_arena_check(&arena, err);
    for (size_t x = 0; x < q && status == GSEL_OK; x++)
        status = find(model, &groups[x], err);
    for (size_t i = 0; status == GSEL_OK && i < q * pairs; i++) {
        likelihoods[i].information /= (float)gsel_job_design_effect(job);
        likelihoods[i].curvature /= (float)gsel_job_design_effect(job);
    }
    if (status == GSEL_OK && has_gaps) {
        for (size_t i = 0; i < q * pairs; i++)
            disfavoured[i % pairs] |= edge_factor(likelihoods[i]) < 1;
        for (size_t x = 0; x < q; x++)
            discount_imputed_paths(&groups[x], disfavoured);
    }
    if (status == GSEL_OK) {
        fill_factors(likelihoods, estimate);
        status = gsel_arena_check(&estimate->arena, err);
    }
    if (status == GSEL_OK)
        gsel_evidence_notes(job->data, estimate);
    gsel_arena_free(&arena);
    return status;
}
