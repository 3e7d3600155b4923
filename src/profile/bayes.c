/* profile-bayes: the Gaussian profile graph under the learned prior across groups. */
#include "mcmc/chains.h"
#include "profile/adjustment.h"
#include "profile/bayes_factors.h"
#include "profile/likelihood.h"
#include "profile/margins.h"
#include "profile/sampler.h"
#include "profile/vertices.h"

/* A copy is independent of everything else given its original, the factor included. */
static void join_copies(const gsel_redundancy *found, gsel_estimate *estimate)
{
    static const gsel_field weights[] = {GSEL_EDGE_ESTIMATE, GSEL_EDGE_LOWER, GSEL_EDGE_UPPER};
    int p = estimate->shape.p;
    double **fields = estimate->fields;
    for (int a = 0; a < p; a++)
        for (int x = 0; found[a].original >= 0 && x < estimate->shape.q; x++) {
            size_t edge = x * gsel_pairs(p) + gsel_pair_index(p, a, found[a].original);
            fields[GSEL_EDGE_PROBABILITY][edge] = fields[GSEL_EDGE_SELECTED][edge] = 1;
            for (int i = 0; i < 3 && fields[weights[i]]; i++)
                fields[weights[i]][edge] = found[a].sign;
            if (fields[GSEL_VERTEX_SELECTED])
                fields[GSEL_VERTEX_SELECTED][a] = fields[GSEL_VERTEX_PROBABILITY][a] = 0;
        }
}

static gsel_status select_graph(const gsel_job *job, gsel_estimate *estimate, gsel_arena *arena,
                                gsel_error *err)
{
    gsel_sample sample;
    bool undirected = gsel_job_reading(job) == GSEL_UNDIRECTED;
    gsel_redundancy *found = GSEL_NEW(arena, gsel_redundancy, job->data->shape.p);
    gsel_status ready = gsel_margins_sample(&sample, job, found, estimate, arena, err);
    if (ready == GSEL_OK && undirected)
        gsel_degenerate_make_latent(&sample);
    if (gsel_profile_sample(job, &sample, ready, estimate, err))
        return err->code;
    gsel_degenerate_silence_latent(&sample);
    if (job->team.rank > 0)
        return GSEL_OK;
    if (gsel_profile_bayes_factors(&sample, estimate, err))
        return err->code;
    if (sample.q > 1 && gsel_vertices_select(&sample, estimate, err))
        return err->code;
    if (undirected)
        join_copies(found, estimate);
    return gsel_likelihood_of_selection(job, estimate, err);
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_data data;
    gsel_job adjusted = *job;
    adjusted.data = &data;
    gsel_status status = gsel_adjustment_choose(job, &data, estimate, &arena, err);
    if (status == GSEL_OK)
        status = select_graph(&adjusted, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *given)
{
    double p = shape->p, n = (double)shape->n, chains = gsel_chains_count(given);
    double sweeps = gsel_chains_expected_sweeps(given, 128, 500);
    gsel_cost total = gsel_adjustment_cost(shape);
    total.seconds += 3e-10 * n * p * (p + 100) + gsel_profile_sweep_seconds(shape) * sweeps;
    total.bytes += 32 * n * p + shape->q * p * p * (60 + 12 * chains);
    return total;
}

const gsel_method gsel_profile_bayes = {
    .name = "profile-bayes",
    .summary =
        "a Gaussian profile graph that learns what groups share; the default for continuous data",
    .revision = 2,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .takes_covariates = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_reading_settings, gsel_margin_settings, gsel_chain_settings},
    .check = gsel_adjustment_check,
    .cost = cost,
    .fit = fit,
};
