/* Gibbs steps on one response's effects at a time, with their slopes integrated out. */
#include "gaussian/effects.h"
#include "gaussian/moves.h"

/* The model. Given that a covariate acts on a response, these are the odds of a curve, and of
 * a further slope in any one of the groups, against those of its common line. */
static const double CURVE_ODDS = 0.5, GROUP_ODDS = 0.1;
/* The inverse gamma prior (25) on the slab's variance; the scale is a share of the response's. */
static const double SLAB_SHAPE = 1, SLAB_SCALE = 0.05;

/* Tuning. Among many covariates, one that acts on nothing is tried with this chance, which the step
 * corrects for as in (18). */
static const double IDLE_RATE = 0.125;
enum { MANY_COVARIATES = 20 };

typedef struct response {
    const gsel_effects_update *update;
    const gsel_design_matrix *design;
    gsel_effects_workspace *work;
    int a, responses;                   /* the latter leaves out constants */
    double precisions[GSEL_MAX_GROUPS]; /* with their powers */
    double idle_rate;
    double first_effect_share; /* 1 / (p H) of (24) */
} response;

/* Each candidate's product with the target of (23) in one group, times the precision. The
 * neighbours' residuals are their values less their effects. */
static void find_scores(const response *self, int x)
{
    const gsel_effects_update *update = self->update;
    const gsel_design_matrix *design = self->design;
    const gsel_collapsed *graph = &update->conditionals->regressions[self->a];
    const double *products = gsel_design_row(design, update->products, x, 0);
    double *scores = self->work->scores + (size_t)x * design->candidates,
           *pulls = self->work->pulls;
    size_t p = design->p, candidates = design->candidates;
    for (size_t j = 0; j < candidates; j++)
        scores[j] = self->precisions[x] * products[j * p + self->a];
    for (int k = GSEL_FIRST_COLUMN; k < graph->size; k++) {
        int b = graph->sources[k];
        double pull = update->powers[x * p + self->a] *
                      gsel_conditional_pull(update->conditionals, x, self->a, k);
        for (size_t j = 0; j < candidates && pull != 0; j++)
            scores[j] -= pull * products[j * p + b];
        const gsel_slope *slopes = gsel_slopes_of(update->effects, b);
        for (const gsel_slope *slope = slopes; slope < slopes + update->effects->counts[b]; slope++)
            pulls[slope->candidate] += slope->groups >> x & 1 ? pull * slope->value : 0;
    }
    for (int j = 0; j < design->candidates; j++)
        if (pulls[j] != 0) {
            gsel_design_add_grams(design, x, j, pulls[j], scores);
            pulls[j] = 0;
        }
}

static double score_of(const response *self, int candidate, uint64_t groups)
{
    double score = 0;
    GSEL_FOR_GROUPS (x, groups)
        score += self->work->scores[x * self->design->candidates + candidate];
    return score;
}

GSEL_INLINE double information_of(const response *self, int first, int second, uint64_t groups)
{
    double sum = 0;
    GSEL_FOR_GROUPS (x, groups)
        sum += self->precisions[x] * gsel_design_gram(self->design, (int)x, first, second);
    return sum;
}

/* Begins to add the slope, or to remove it if it has a column. False if memory has run out. */
static bool begin(const response *self, int candidate, uint64_t groups)
{
    gsel_collapsed *regression = &self->work->regression;
    gsel_move *move = &self->work->move;
    if (!gsel_collapsed_reserve(regression, self->update->arena))
        return false;
    int from = GSEL_ABSENT_COLUMN;
    bool acts = self->work->columns_of[self->design->owners[candidate]] > 0;
    for (int k = GSEL_FIRST_COLUMN; acts && k < regression->size; k++)
        from = regression->sources[k] == candidate && regression->groups[k] == groups ? k : from;
    gsel_move_open(move, regression, candidate, groups, false);
    if (gsel_move_begin(move, from))
        return true;
    for (int k = GSEL_FIRST_COLUMN; k < regression->size; k++)
        move->products[k] =
            information_of(self, candidate, regression->sources[k], groups & regression->groups[k]);
    gsel_move_project(move, move->products, information_of(self, candidate, candidate, groups),
                      score_of(self, candidate, groups));
    return true;
}

/* (24): the odds that a covariate acts on this response, when it acts on `others`. */
static double odds_of_acting(const response *self, int covariate, int others)
{
    const gsel_effects *effects = self->update->effects;
    if (others > 0)
        return others / (double)(self->design->p - others);
    int active = *effects->active - (effects->responses[covariate] > 0);
    return self->first_effect_share * (active + 1) / (self->design->covariates - active);
}

static void count_column(const response *self, int covariate, int change)
{
    const gsel_effects *effects = self->update->effects;
    int *columns = &self->work->columns_of[covariate], *responses = &effects->responses[covariate];
    *effects->active -= *responses > 0;
    *responses -= *columns > 0;
    *columns += change;
    *responses += *columns > 0;
    *effects->active += *responses > 0;
}

static void visit(const response *self, int candidate, uint64_t groups, double odds)
{
    const gsel_effects_update *update = self->update;
    const gsel_effects *effects = update->effects;
    gsel_move *move = &self->work->move;
    int covariate = self->design->owners[candidate], size = self->work->regression.size;
    bool idle = effects->responses[covariate] == 0;
    if ((idle && gsel_rng_uniform(update->rng) > self->idle_rate) ||
        !begin(self, candidate, groups))
        return;
    bool present = move->from != GSEL_ABSENT_COLUMN;
    int columns = self->work->columns_of[covariate];
    int others = effects->responses[covariate] - (columns > 0);
    bool acts_anyway = columns > present;
    if (!acts_anyway)
        odds *= odds_of_acting(self, covariate, others) / (others == 0 ? self->idle_rate : 1);
    if (!present && size - GSEL_FIRST_COLUMN == effects->most)
        odds = 0;

    int to = present ? GSEL_ABSENT_COLUMN : size;
    gsel_change change = gsel_move_change(move, to);
    double factor = exp((present ? -change.squares : change.squares) / 2) *
                    sqrt(present ? change.inverse : change.determinant); /* against the slope */
    double probability = odds > 0 ? odds / (odds + factor) : 0;
    if (update->step->phase == GSEL_KEPT && candidate == covariate &&
        groups == gsel_group_range(0, self->design->q)) {
        double acts = acts_anyway ? 1 : probability;
        effects->effect_sums[(size_t)covariate * self->design->p + self->a] += acts;
        effects->predictor_sums[covariate] += (others > 0 ? 1 : acts) / self->responses;
    }
    if ((gsel_rng_uniform(update->rng) < probability) != present) {
        gsel_move_make(*move, to);
        count_column(self, covariate, present ? -1 : 1);
    }
}

/* (25), given the slopes of the last sweep. */
static double draw_slab_variance(const response *self)
{
    const gsel_effects *effects = self->update->effects;
    const gsel_slope *slopes = gsel_slopes_of(effects, self->a);
    double scale = SLAB_SCALE * self->design->variances[self->a];
    for (int i = 0; i < effects->counts[self->a]; i++)
        scale += slopes[i].value * slopes[i].value / 2;
    return scale / gsel_rng_gamma(self->update->rng, SLAB_SHAPE + effects->counts[self->a] / 2.0);
}

static void redraw_response(response *self)
{
    const gsel_effects_update *update = self->update;
    const gsel_design_matrix *design = self->design;
    gsel_collapsed *regression = &self->work->regression;
    gsel_slope *slopes = gsel_slopes_of(update->effects, self->a);
    int *count = &update->effects->counts[self->a], q = design->q;
    for (int x = 0; x < q; x++)
        self->precisions[x] = update->powers[x * design->p + self->a] *
                              gsel_conditional_precision(update->conditionals, x, self->a);
    for (int x = 0; x < q; x++)
        find_scores(self, x);
    gsel_collapsed_clear(regression, 0, draw_slab_variance(self));
    memset(self->work->columns_of, 0, design->covariates * sizeof(int));
    for (int i = 0; i < *count && begin(self, slopes[i].candidate, slopes[i].groups); i++) {
        gsel_move_make(self->work->move, regression->size);
        self->work->columns_of[design->owners[slopes[i].candidate]]++;
    }

    /* The groups take turns to try slopes of their own. */
    uint64_t one_group = UINT64_C(1) << update->step->age % q;
    for (int candidate = 0; candidate < design->candidates; candidate++) {
        double odds = candidate < design->covariates ? 1 : CURVE_ODDS;
        if (!design->varies[candidate])
            continue;
        visit(self, candidate, gsel_group_range(0, q), odds);
        if (q > 1)
            visit(self, candidate, one_group, odds * GROUP_ODDS / q);
    }

    gsel_collapsed_draw(regression, 1, update->rng);
    *count = regression->size - GSEL_FIRST_COLUMN;
    for (int k = GSEL_FIRST_COLUMN; k < regression->size; k++)
        *slopes++ =
            (gsel_slope){regression->sources[k], regression->groups[k], regression->drawn[k]};
}

void GSEL_KERNEL(gsel_effects_redraw)(const gsel_effects_update *update)
{
    const gsel_design_matrix *design = update->effects->design;
    double harmonic = 0;
    for (int count = 1; count <= design->p; count++)
        harmonic += 1.0 / count;
    response self = {update, design, update->work,
                     .first_effect_share = 1 / (design->p * harmonic)};
    bool thins = design->covariates > MANY_COVARIATES && update->step->phase != GSEL_START;
    self.idle_rate = thins ? IDLE_RATE : 1;
    for (int a = 0; a < design->p; a++)
        self.responses += design->variances[a] > 0;
    for (self.a = 0; self.a < design->p; self.a++)
        if (design->variances[self.a] > 0)
            redraw_response(&self);
}
