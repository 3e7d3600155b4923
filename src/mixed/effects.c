#include "mixed/effects.h"

static const double NORMAL_975 = 1.959964;

/* A nominal covariate's level is set against the mean over the rows. Without rows at that level,
 * the group does not count. */
static double group_weight(const gsel_outcome *covariate, int part)
{
    if (covariate->columns == 1)
        return gsel_outcome_varies(covariate) ? covariate->total : 0;
    for (int k = 0; k < covariate->levels; k++)
        if (covariate->ranks[k] == part && covariate->levels > 1)
            return covariate->counts[k];
    return 0;
}

static double contrast(const gsel_outcome *covariate, const float *weights, int part)
{
    const float *own = weights + covariate->first_column;
    double mean = 0;
    for (int k = 0; covariate->columns > 1 && k < covariate->levels; k++)
        mean += covariate->counts[k] / covariate->total * own[covariate->ranks[k]];
    return own[part] - mean;
}

/* On one column of the node. NaN if no group's rows say anything. */
static double mean_effect(const gsel_scored_data *scores, const gsel_mixed_regression *regressions,
                          int column, int covariate, int part)
{
    double sum = 0, total = 0;
    for (int x = 0; x < scores->q; x++) {
        const gsel_outcome *source = gsel_scored_outcome(scores, covariate, x);
        if (!gsel_outcome_varies(regressions[x].outcome) || source->total == 0)
            continue;
        const float *weights = regressions[x].coefficients.weights + column * scores->columns;
        sum += group_weight(source, part) * contrast(source, weights, part);
        total += group_weight(source, part);
    }
    return total > 0 ? sum / total : NAN;
}

/* A nominal variable has the spread of the effects on its levels' log odds. */
static double effect_on_node(const gsel_scored_data *scores,
                             const gsel_mixed_regression *regressions, int covariate, int part)
{
    const gsel_outcome *outcome = regressions->outcome;
    if (outcome->columns == 1)
        return mean_effect(scores, regressions, 0, covariate, part);
    double log_odds[GSEL_MOST_LEVELS] = {0}, mean = 0, squares = 0;
    for (int column = 0; column < outcome->columns; column++) {
        double effect = mean_effect(scores, regressions, column, covariate, part);
        for (int k = 0; k < outcome->levels; k++)
            log_odds[k] += effect * outcome->steps[column * outcome->levels + k];
    }
    for (int k = 0; k < outcome->levels; k++) {
        mean += outcome->counts[k] / outcome->total * log_odds[k];
        squares += outcome->counts[k] / outcome->total * log_odds[k] * log_odds[k];
    }
    return sqrt(fabs(squares - mean * mean));
}

void gsel_effects_add(const gsel_scored_data *scores, const gsel_mixed_regression *regressions,
                      gsel_effect_sums *sums)
{
    const gsel_ranked_data *ranked = scores->ranked;
    const gsel_effect_sums *end = sums + ranked->data->shape.covariates;
    for (int covariate = ranked->data->shape.p; sums < end; covariate++)
        for (int part = 0; part < ranked->nodes[covariate].columns; part++, sums++) {
            double effect = effect_on_node(scores, regressions, covariate, part);
            *sums = (gsel_effect_sums){sums->draws + 1, sums->sum + effect,
                                       sums->squares + effect * effect};
        }
}

void gsel_effects_report(gsel_effect_sums sums, int covariate, int node, gsel_estimate *estimate)
{
    size_t at = (size_t)covariate * estimate->shape.p + node;
    double mean = sums.sum / sums.draws;
    double reach = NORMAL_975 * sqrt(fabs(sums.squares / sums.draws - mean * mean));
    estimate->fields[GSEL_EFFECT_ESTIMATE][at] = mean;
    estimate->fields[GSEL_EFFECT_LOWER][at] = mean - reach;
    estimate->fields[GSEL_EFFECT_UPPER][at] = mean + reach;
}
