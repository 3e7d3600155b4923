#include "mixed/likelihood.h"
#include "prior/settings.h"
#include "prior/table.h"
#include "select/nodewise.h"

/* The model. The slab's modes lie at sqrt(2 variance), so this expects weights near 0.25 until the
 * data say otherwise. The limit and the extra mass have the same reasons as in adaptive.c. */
static const double SLAB_CENTRE = 0.03, SLAB_LIMIT = 0.25, EMPTY_EXTRA_PER_VARIABLE = 0.25;

/* Every covariate is in every regression, and each pair of columns has a pivot for every level. */
enum { MOST_COVARIATES = 500, ROWS_PER_COVARIATE = 2, MOST_COLUMNS = 2000 };

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    int columns = 0;
    for (int a = 0; a < job->data->shape.p; a++)
        columns += gsel_variable_columns(&job->data->variables[a]);
    if (columns > MOST_COLUMNS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "mixed takes at most %d columns, counting one for each level of a nominal "
                         "variable, and there are %d",
                         MOST_COLUMNS, columns);
    gsel_nodewise_model model = {
        &gsel_mixed_likelihood,
        .prior_plan = {.slab_variance = SLAB_CENTRE,
                       .slab_limit = SLAB_LIMIT,
                       .empty_extra = EMPTY_EXTRA_PER_VARIABLE * job->data->shape.p}};
    model.prior = gsel_prior_chosen(job, &model.prior_plan);
    return gsel_nodewise_fit(job, model, estimate, err);
}

static gsel_status check(const gsel_shape *shape, const gsel_settings *settings, gsel_error *err)
{
    size_t most = GSEL_MIN(MOST_COVARIATES, shape->n / shape->q / ROWS_PER_COVARIATE);
    if ((size_t)shape->covariates > most)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "it adjusts for every covariate, and these rows can carry %zu, counting "
                         "one for each level of a nominal one; there are %d. Name fewer, or give "
                         "--method profile-bayes, which selects among them",
                         most, shape->covariates);
    return gsel_prior_check_choice(shape, settings, err);
}

/* For columns of about five levels. */
static gsel_cost cost(const gsel_shape *shape, const gsel_settings *settings)
{
    gsel_cost total = gsel_nodewise_cost(shape, settings);
    double columns = shape->p + shape->covariates, chains = gsel_chains_count(settings);
    total.seconds *= 1 + (double)shape->n / shape->q / 100;
    total.bytes += columns * (24 * (double)shape->n + shape->q * shape->p * (36 + 4 * chains));
    return total;
}

const gsel_method gsel_mixed = {
    .name = "mixed",
    .summary = "the learned prior on a field of scores, with covariates; the default for ordinal, "
               "nominal and mixed data",
    .revision = 2,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = "about the partial correlation of the variables behind the answers; with a "
                    "nominal variable it has no sign",
    .takes_any_type = true,
    .takes_row_weights = true,
    .takes_subjects = true,
    .takes_groups = true,
    .takes_covariates = true,
    .takes_missing = true,
    .compares_groups = true,
    .spans_ranks = true,
    .settings = {gsel_scoring_settings, gsel_prior_choice_settings, gsel_chain_settings},
    .likelihood = &gsel_mixed_likelihood,
    .check = check,
    .cost = cost,
    .fit = fit,
};
