#include "likelihood/logistic.h"
#include "prior/settings.h"
#include "prior/table.h"
#include "select/nodewise.h"

/* The model. The slab's modes lie at sqrt(2 variance), so this expects odds ratios near 3 until the
 * data say otherwise. Imputed values echo the weights that drew them, which could drive an
 * unlimited slab ever wider. */
static const double SLAB_CENTRE = 0.7, SLAB_LIMIT = 2;

/* Where the clear edges are all positive, the slab may lean that way, or unseen negative edges
 * between rare items would inflate the density. A stronger lean would hide a lone negative edge. */
static const double LEAN_LIMIT = 1;

/* Every pair is counted in two terms, so the strongest chance association would too often pass for
 * an edge; the more variables, the more often. Extra prior mass on having no edges offsets that. */
static const double EMPTY_EXTRA_PER_VARIABLE = 0.25;

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_nodewise_model model = {
        &gsel_centred_logistic,
        .prior_plan = {.slab_variance = SLAB_CENTRE,
                       .slab_limit = SLAB_LIMIT,
                       .lean_limit = LEAN_LIMIT,
                       .empty_extra = EMPTY_EXTRA_PER_VARIABLE * job->data->shape.p}};
    model.prior = gsel_prior_chosen(job, &model.prior_plan);
    return gsel_nodewise_fit(job, model, estimate, err);
}

const gsel_method gsel_adaptive = {
    .name = "adaptive",
    .summary = "learns the density, the size of weights and how far groups share them; the default "
               "for binary data",
    .revision = 4,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_subjects = true,
    .takes_groups = true,
    .takes_missing = true,
    .compares_groups = true,
    .spans_ranks = true,
    .settings = {gsel_prior_choice_settings, gsel_chain_settings},
    .likelihood = &gsel_centred_logistic,
    .check = gsel_prior_check_choice,
    .cost = gsel_nodewise_cost,
    .fit = fit,
};
