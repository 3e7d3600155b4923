/* The data as the mixed model sees them: columns of scores, and each node's observed outcomes,
 * group by group. Equation numbers are those of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_SCORES_H
#define GSEL_MIXED_SCORES_H

#include "base/simd.h"
#include "mixed/levels.h"

/* In the order of the setting `scores`, after its `auto`. */
typedef enum gsel_score_kind {
    GSEL_STEPS,
    GSEL_POOLED,
    GSEL_WITHIN,
    GSEL_SCORINGS
} gsel_score_kind;

/* One column in one group, as a predictor. Arrays over rows are padded with zeros to whole vectors.
 */
typedef struct gsel_score_column {
    float *values;       /* 0 in a gap that is not imputed */
    float largest;       /* size that a value can have */
    const int32_t *gaps; /* the rows that have no observed value */
    size_t gap_count;
    /* If it has few values and all are known, each is table[code]. Otherwise `codes` is NULL. */
    int32_t *codes;
    int table_length;
    float table[GSEL_MAX_LANES];
} gsel_score_column;

/* One node in one group, as a response. */
typedef struct gsel_outcome {
    int first_column, columns;
    bool discrete, weighted;
    size_t rows, height; /* without and with the padding */
    float *row_weights;  /* 0 in a gap */
    double total;        /* of those */
    uint64_t *gap_set;
    int32_t *gaps; /* the same rows, listed */
    size_t gap_count;
    /* [columns][height]: a row's weight times its step, or if continuous times its score. */
    float *responses;

    int levels; /* that the group uses, or that any does if it has no answers; 0 if continuous */
    int *ranks; /* [levels] */
    double *counts; /* [levels], of row weights */
    float *steps;   /* [columns][levels]: each level's score less the first's */
} gsel_outcome;

typedef struct gsel_scored_data {
    const gsel_ranked_data *ranked; /* borrowed */
    gsel_score_kind scoring;
    int q, columns;             /* those of `ranked`, and then a column of ones */
    gsel_score_column *sources; /* [q][columns] */
    gsel_outcome *outcomes;     /* [nodes][q] */
    float power;                /* of the likelihood; it starts at 1 */
} gsel_scored_data;

/* `spreads` gives each variable's columns their pooled standard deviations (4). If it is NULL they
 * keep their own. Check the arena before use. */
gsel_scored_data gsel_scored_new(const gsel_ranked_data *ranked, gsel_score_kind scoring,
                                 const double *spreads, gsel_arena *arena);

static inline gsel_score_column *gsel_scored_sources(const gsel_scored_data *scores, int group)
{
    return scores->sources + (size_t)group * scores->columns;
}

static inline const gsel_outcome *gsel_scored_outcome(const gsel_scored_data *scores, int node,
                                                      int group)
{
    return &scores->outcomes[(size_t)node * scores->q + group];
}

/* The code of one of a discrete outcome's columns, at one of its levels. */
static inline int gsel_outcome_code(const gsel_outcome *outcome, int part, int level)
{
    return outcome->columns > 1 ? outcome->ranks[level] == part : level;
}

#endif
