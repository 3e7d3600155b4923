/* `sl` and `dssl`: a logistic lasso for each node, in each group apart (Ravikumar, Wainwright and
 * Lafferty 2010) or data-shared over all groups (Ballout and Viallon 2019). `shared-lasso` is
 * the latter for continuous data (Ollier and Viallon 2017). */
#include "lasso/nodewise.h"
#include "lasso/tuning.h"

static const gsel_setting rule_settings[] = {
    {.name = "rule",
     .type = GSEL_CHOICE,
     .preset = "and",
     .choices = "and, or",
     .help = "whether an edge needs both of its regressions to select it, or either"},
    {0},
};

static const gsel_setting sharing_settings[] = {
    {.name = "sharing",
     .type = GSEL_REAL,
     .min = 1e-3,
     .max = 1e3,
     .help = "the penalty on a group's own coefficients, relative to that on the shared ones; "
             "by default 1 / sqrt(groups)"},
    {0},
};

const gsel_method gsel_sl = {
    .name = "sl",
    .summary = "a logistic lasso for each node, in each group apart",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = gsel_nodewise_lasso_fit,
};

const gsel_method gsel_dssl = {
    .name = "dssl",
    .summary = "a logistic lasso for each node, with coefficients shared between groups",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings, sharing_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = gsel_nodewise_lasso_fit,
};

const gsel_method gsel_shared_lasso = {
    .name = "shared-lasso",
    .summary = "a linear lasso for each node, with coefficients shared between groups",
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings, sharing_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = gsel_nodewise_lasso_fit,
};
