#include "gaussian/effects.h"

enum { MOST_SLOPES = 1000 };

static int most_slopes(const gsel_design_matrix *design)
{
    size_t all = (size_t)design->candidates * gsel_site_count(design->q);
    return (int)GSEL_MIN(GSEL_MIN(all, design->n), MOST_SLOPES);
}

gsel_effects gsel_effects_place(const gsel_design_matrix *design, gsel_layout *layout)
{
    size_t p = design->p, covariates = design->covariates;
    gsel_effects effects = {design, .most = most_slopes(design)};
    effects.counts = GSEL_PLACE(layout, int, p);
    effects.slopes = GSEL_PLACE(layout, gsel_slope, (p * effects.most));
    effects.responses = GSEL_PLACE(layout, int, covariates);
    effects.active = GSEL_PLACE(layout, int, 1);
    effects.effect_sums = GSEL_PLACE(layout, double, (covariates * p));
    effects.predictor_sums = GSEL_PLACE(layout, double, covariates);
    return effects;
}

gsel_effects_workspace gsel_effects_workspace_new(const gsel_design_matrix *design,
                                                  gsel_arena *arena)
{
    size_t candidates = design->candidates;
    return (gsel_effects_workspace){.move = gsel_move_new(most_slopes(design), arena),
                                    .scores = GSEL_NEW(arena, double, (candidates * design->q)),
                                    .pulls = GSEL_NEW(arena, double, candidates),
                                    .columns_of = GSEL_NEW(arena, int, design->covariates)};
}

/* The product, in one group, of a's effects with b's values. */
static double with_values(const gsel_effects *effects, const double *products, int x, int a, int b)
{
    const gsel_slope *slopes = gsel_slopes_of(effects, a);
    double sum = 0;
    for (const gsel_slope *slope = slopes; slope < slopes + effects->counts[a]; slope++)
        if (slope->groups >> x & 1)
            sum +=
                slope->value * gsel_design_row(effects->design, products, x, slope->candidate)[b];
    return sum;
}

/* The same with b's effects. */
static double with_effects(const gsel_effects *effects, int x, int a, int b)
{
    const gsel_slope *of_a = gsel_slopes_of(effects, a), *of_b = gsel_slopes_of(effects, b);
    double sum = 0;
    for (const gsel_slope *first = of_a; first < of_a + effects->counts[a]; first++) {
        double inner = 0;
        for (const gsel_slope *second = of_b; second < of_b + effects->counts[b]; second++)
            if ((first->groups & second->groups) >> x & 1)
                inner += second->value *
                         gsel_design_gram(effects->design, x, first->candidate, second->candidate);
        sum += first->value * inner;
    }
    return sum;
}

void gsel_effects_subtract(const gsel_effects *effects, const double *products, double *cross)
{
    size_t p = effects->design->p;
    for (int x = 0; x < effects->design->q; x++, cross += p * p)
        for (int a = 0; a < (int)p; a++)
            for (int b = 0; b <= a; b++) {
                if (cross[a * p + a] == 0 || cross[b * p + b] == 0)
                    continue;
                cross[a * p + b] += with_effects(effects, x, a, b) -
                                    with_values(effects, products, x, a, b) -
                                    with_values(effects, products, x, b, a);
                cross[b * p + a] = cross[a * p + b];
            }
}

double gsel_effects_size(const gsel_effects *effects, int a, const gsel_slope *slope)
{
    const gsel_design_matrix *design = effects->design;
    double product = 0;
    GSEL_FOR_GROUPS (x, slope->groups)
        product +=
            gsel_design_gram(design, (int)x, slope->candidate, design->owners[slope->candidate]);
    return slope->value * product / ((double)design->n * sqrt(design->variances[a]));
}

double gsel_effects_in_row(const gsel_effects *effects, int a, int group, size_t row)
{
    const gsel_design_matrix *design = effects->design;
    const gsel_slope *slopes = gsel_slopes_of(effects, a);
    double sum = 0;
    for (const gsel_slope *slope = slopes; slope < slopes + effects->counts[a]; slope++)
        if (slope->groups >> group & 1)
            sum += slope->value * design->columns[slope->candidate * design->n + row];
    return sum;
}
