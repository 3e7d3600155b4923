/* Rows of a Gaussian whose variables are cut into the columns' values. */
#include <math.h>

#include "numeric/cholesky.h"
#include "simulate/mixed_design.h"
#include "simulate/normal.h"

typedef struct cutter {
    double cuts[GSEL_MOST_DRAWN_VALUES];
    int labels[GSEL_MOST_DRAWN_VALUES]; /* of the pieces, from the lowest */
    double deviation;                   /* with the confounders, of a standardised variable */
} cutter;

static cutter cutter_of(const gsel_mixed_design *design, const gsel_drawn_margin *margin,
                        int column, gsel_rng *rng)
{
    cutter self = {.deviation = 0};
    double below = 0, variance = 1;
    for (int k = 0; k < margin->values; k++) {
        below += margin->shares[k];
        self.cuts[k] = k + 1 < margin->values ? gsel_portable_quantile(below) : INFINITY;
        self.labels[k] = k;
    }
    if (design->types[column] == GSEL_DRAWN_NOMINAL)
        gsel_rng_shuffle(rng, self.labels, margin->values);
    const double *effects = design->effects + (size_t)column * design->confounders;
    variance += gsel_mixed_confounding(design, column, effects); /* their squares */
    self.deviation = sqrt(variance);
    return self;
}

static int cut(const cutter *self, double z)
{
    int piece = 0;
    while (z > self->cuts[piece])
        piece++;
    return self->labels[piece];
}

void gsel_mixed_draw_latent(const gsel_mixed_design *design, gsel_mixed_rows rows,
                            gsel_arena *arena)
{
    size_t p = design->shape.p, first = rows.group * p;
    cutter *cutters = GSEL_NEW(arena, cutter, p);
    double *latent = GSEL_NEW(arena, double, p);
    if (arena->failed)
        return;
    gsel_rng rng = gsel_rng_start(gsel_stream_named(rows.truth_stream, "labels"));
    for (size_t a = 0; a < p; a++)
        cutters[a] = cutter_of(design, &design->margins[first + a], (int)a, &rng);

    double df = gsel_settings_number(design->keys, "tail_df");
    gsel_rng tail_rng = gsel_rng_start(gsel_stream_named(rows.stream, "tails"));
    rng = gsel_rng_start(rows.stream);
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t a = 0; a < p; a++)
            latent[a] = gsel_rng_normal(&rng);
        gsel_cholesky_backward(design->factors + first * p, (int)p, (int)p, latent);
        double spread = isnan(df) ? 1 : sqrt(df / gsel_rng_chi_square(&tail_rng, df));
        const double *confounders = rows.confounders + row * design->confounders;
        for (size_t a = 0; a < p; a++) {
            double z = spread * latent[a] / design->deviations[first + a] +
                       gsel_mixed_confounding(design, (int)a, confounders);
            z /= cutters[a].deviation;
            rows.values[a * rows.stride + row] =
                design->types[a] == GSEL_DRAWN_CONTINUOUS ? z : cut(&cutters[a], z);
        }
    }
}
