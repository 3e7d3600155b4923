#include "mixed/nuisance.h"

/* The model: the gamma prior of (2) on a precision. */
static const double KAPPA_SHAPE = 1, KAPPA_RATE = 0.1;

/* Tuning. A walk's steps are never small, which would waste a pass over the rows: they lie near
 * +-WALK_LENGTH standard errors. */
static const double WALK_LENGTH = 2.2, WALK_SCATTER = 0.7;
enum { KAPPA_STEPS = 4, MOST_HALVINGS = 8 };

double gsel_lines_climb(gsel_line *lines, int count, double precision)
{
    float weight = lines->weight ? *lines->weight : 0;
    double gradient = -precision * weight, curvature = precision;
    for (int i = 0; i < count; i++) {
        gsel_line_expand(&lines[i]);
        gsel_line_slopes slopes = gsel_line_slopes_at(&lines[i], 0);
        gradient += slopes.gradient;
        curvature += slopes.curvature;
    }
    float t = curvature > 0 ? (float)(gradient / curvature) : 0;
    for (int halvings = 0; halvings < MOST_HALVINGS && t * gradient > 1e-3; halvings++, t /= 2) {
        double gain = 0;
        for (int i = 0; i < count; i++)
            gain += gsel_line_log_ratio(&lines[i], t);
        if (gain < precision * t * (weight + t / 2))
            continue;
        for (int i = 0; i < count; i++)
            gsel_line_move(&lines[i], t, weight + t);
        return gain;
    }
    return 0;
}

static double walk_step(gsel_rng *rng)
{
    double size = WALK_LENGTH + WALK_SCATTER * gsel_rng_normal(rng);
    return gsel_rng_bits(rng) & 1 ? size : -size;
}

/* (12) */
static void walk(gsel_line line, double spread, double precision, gsel_rng *rng)
{
    float weight = line.weight ? *line.weight : 0, t = (float)(spread * walk_step(rng));
    double log_ratio = gsel_line_log_ratio(&line, t) - precision * t * (weight + t / 2);
    if (gsel_rng_uniform(rng) < exp(log_ratio))
        gsel_line_move(&line, t, weight + t);
}

/* Weighted sums over a continuous regression's rows, of its scores u and predictors m. */
typedef struct continuous_sums {
    double rows, u, uu, m, mm;
} continuous_sums;

static continuous_sums sum_rows(gsel_mixed_regression *regression)
{
    const gsel_outcome *outcome = regression->outcome;
    const gsel_workspace *work = regression->work;
    const float *ones = regression->sources[work->columns - 1].values, *cells = regression->cells;
    const float *scores = regression->sources[outcome->first_column].values;
    gsel_mixed_load(regression);
    return (continuous_sums){
        outcome->total, work->kernels->product(outcome->responses, ones, ones, outcome->height),
        work->kernels->product(outcome->responses, scores, ones, outcome->height),
        work->kernels->product(outcome->row_weights, cells, ones, outcome->height),
        work->kernels->product(outcome->row_weights, cells, cells, outcome->height)};
}

/* (13), of log kappa. */
static double kappa_log_density(continuous_sums sums, double kappa)
{
    return (sums.rows / 2 + KAPPA_SHAPE) * log(kappa) - (sums.uu / 2 + KAPPA_RATE) * kappa -
           sums.mm / (2 * kappa);
}

static double kappa_mode(continuous_sums sums)
{
    double shape = sums.rows / 2 + KAPPA_SHAPE, rate = sums.uu / 2 + KAPPA_RATE;
    return (shape + sqrt(shape * shape + 2 * rate * sums.mm)) / (2 * rate);
}

/* (13). Without a generator it goes to the modes. Returns the gain in log density. */
static double update_continuous(gsel_mixed_regression *regression, gsel_rng *rng)
{
    continuous_sums sums = sum_rows(regression);
    float *own = regression->coefficients.intercepts;
    double power = regression->work->power;
    double kappa = own[GSEL_KAPPA], curvature = sums.rows / kappa + GSEL_INTERCEPT_PRECISION;
    double gradient = sums.u - sums.m / kappa - GSEL_INTERCEPT_PRECISION * own[GSEL_ALPHA];
    double shift =
        gradient / curvature + (rng ? gsel_rng_normal(rng) / sqrt(power * curvature) : 0);
    own[GSEL_ALPHA] += (float)shift;
    regression->work->kernels->add((float)shift,
                                   regression->sources[regression->work->columns - 1].values,
                                   regression->cells, regression->outcome->height);
    sums.mm += shift * (2 * sums.m + shift * sums.rows);

    double before = kappa_log_density(sums, kappa), present = before, mode = kappa_mode(sums);
    double spread = 1 / sqrt((sums.uu / 2 + KAPPA_RATE) * mode + sums.mm / (2 * mode));
    for (int step = 0; step < (rng ? KAPPA_STEPS : 1); step++) {
        double proposal = rng ? kappa * exp(spread * walk_step(rng)) : mode;
        double proposed = kappa_log_density(sums, proposal);
        if (!rng || log(gsel_rng_uniform(rng)) < power * (proposed - present)) {
            kappa = proposal;
            present = proposed;
        }
    }
    own[GSEL_KAPPA] = (float)kappa;
    return shift * (gradient - shift * curvature / 2) + present - before;
}

static gsel_line intercept_line(gsel_mixed_regression *regression, int move)
{
    return gsel_line_of_intercepts(regression, regression->guide->intercept_moves +
                                                   move * regression->outcome->levels);
}

double gsel_nuisance_climb(gsel_mixed_regression *regression, int first_covariate)
{
    const gsel_outcome *outcome = regression->outcome;
    if (!gsel_outcome_varies(outcome))
        return 0;
    double gain = outcome->discrete ? 0 : update_continuous(regression, NULL);
    for (int move = 0; move < outcome->levels - 1; move++) {
        gsel_line line = intercept_line(regression, move);
        gain += gsel_lines_climb(&line, 1, 0);
    }
    for (int part = 0; part < outcome->columns; part++)
        GSEL_FOR_COVARIATES (column, regression, first_covariate) {
            gsel_line line = gsel_line_of_weight(regression, part, column);
            gain += gsel_lines_climb(&line, 1, GSEL_EFFECT_PRECISION);
        }
    return gain;
}

void gsel_nuisance_draw(gsel_mixed_regression *regression, int first_covariate, gsel_rng *rng)
{
    const gsel_outcome *outcome = regression->outcome;
    if (!gsel_outcome_varies(outcome))
        return;
    if (!outcome->discrete)
        update_continuous(regression, rng);
    for (int move = 0; move < outcome->levels - 1; move++)
        walk(intercept_line(regression, move), 1, 0, rng);
    for (int part = 0; part < outcome->columns; part++)
        GSEL_FOR_COVARIATES (column, regression, first_covariate)
            walk(gsel_line_of_weight(regression, part, column),
                 regression->guide->spreads[part * regression->work->columns + column],
                 GSEL_EFFECT_PRECISION, rng);
}
