/* profile-bayes: the Gaussian profile graph under the learned prior across groups. */
#include "gaussian/sampler.h"
#include "mcmc/sampler.h"
#include "prior/settings.h"
#include "prior/table.h"
#include "profile/adjustment.h"
#include "profile/bayes_factors.h"
#include "profile/likelihood.h"
#include "profile/margins.h"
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

/* What follows from the selected graph. Rank 0 only. */
static gsel_status describe_graph(const gsel_sample *sample, const gsel_redundancy *found,
                                  gsel_estimate *estimate, gsel_error *err)
{
    if (gsel_profile_bayes_factors(sample, estimate, err))
        return err->code;
    if (sample->q > 1 && gsel_vertices_select(sample, estimate, err))
        return err->code;
    if (gsel_job_reading(sample->job) == GSEL_UNDIRECTED)
        join_copies(found, estimate);
    return GSEL_OK;
}

static gsel_status select_graph(const gsel_job *job, gsel_estimate *estimate, gsel_arena *arena,
                                gsel_error *err)
{
    gsel_candidates candidates;
    gsel_data adjusted_data, bare_data = *job->data;
    gsel_job adjusted = *job, bare = *job;
    adjusted.data = &adjusted_data;
    bare.data = &bare_data;
    bare_data.shape.covariates = 0;
    if (gsel_adjustment_choose(job, &candidates, &adjusted_data, estimate, arena, err))
        return err->code;

    gsel_sample sample;
    gsel_redundancy *found = GSEL_NEW(arena, gsel_redundancy, job->data->shape.p);
    gsel_status ready = gsel_margins_sample(&sample, &adjusted, found, estimate, arena, err);
    if (ready == GSEL_OK && !candidates.adjusted)
        gsel_sample_forget_covariates(&sample, &bare);
    if (ready == GSEL_OK && gsel_job_reading(job) == GSEL_UNDIRECTED)
        gsel_degenerate_make_latent(&sample);
    if (ready == GSEL_OK)
        sample.inflation *= gsel_job_design_effect(job);
    if (gsel_gaussian_sample(job, &sample, &candidates, ready, estimate, err))
        return err->code;
    if (job->team.rank > 0)
        return GSEL_OK;
    gsel_degenerate_silence_latent(&sample);
    if (describe_graph(&sample, found, estimate, err))
        return err->code;
    return gsel_likelihood_of_selection(&adjusted, estimate, err);
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_status status = select_graph(job, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

static gsel_status check(const gsel_shape *shape, const gsel_settings *settings, gsel_error *err)
{
    if (gsel_prior_check_choice(shape, settings, err))
        return err->code;
    return gsel_adjustment_check(shape, settings, err);
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *given)
{
    double p = shape->p, n = (double)shape->n;
    gsel_cost search = gsel_adjustment_cost(shape), chains = gsel_gaussian_cost(shape, given);
    return (gsel_cost){search.seconds + chains.seconds + 3e-10 * n * p * (p + 100),
                       search.bytes + chains.bytes + 40 * n * p + 50 * shape->q * p * p};
}

const gsel_method gsel_profile_bayes = {
    .name = "profile-bayes",
    .summary =
        "a Gaussian profile graph that learns what groups share; the default for continuous data",
    .revision = 4,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_subjects = true,
    .takes_groups = true,
    .takes_covariates = true,
    .takes_missing = true,
    .compares_groups = true,
    .spans_ranks = true,
    .settings = {gsel_reading_settings, gsel_margin_settings, gsel_prior_choice_settings,
                 gsel_chain_settings},
    .check = check,
    .cost = cost,
    .fit = fit,
};
