/* Rows that the graph could as well have given: "Resampling" in docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_RESAMPLE_H
#define GSEL_CATEGORICAL_RESAMPLE_H

#include "base/rng.h"
#include "categorical/model.h"

typedef struct gsel_resampler {
    const gsel_pieces *graph; /* borrowed */
    /* The rest is scratch. */
    gsel_coded_rows shuffled;
    int *keys, *wanted, *sorted, *partners; /* [rows] */
    int *starts, *left;                     /* by key */
    double *cumulative;                     /* by cell */
    uint8_t *column;
} gsel_resampler;

/* Whether resamples keep the graph's sufficient statistics, so that its fit does not change. If
 * not, some of their variables are drawn from that fit. */
bool gsel_resampling_is_exact(const gsel_pieces *graph);

/* Roughly the CPU time of one resample. */
double gsel_resampling_seconds(const gsel_pieces *graph, size_t rows);

/* For rows like these. Check the arena before use. */
gsel_resampler gsel_resampler_new(const gsel_pieces *graph, const gsel_coded_rows *like,
                                  gsel_arena *arena);

/* `fit` is the graph's fit to `from`, and is read only if resampling is not exact. */
void gsel_resample(gsel_resampler *self, const gsel_coded_rows *from, const gsel_table_model *fit,
                   gsel_rng *rng, gsel_coded_rows *to);

#endif
