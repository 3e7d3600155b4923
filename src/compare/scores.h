/* The rows as the comparisons see them: every column as normal scores within each group, less what
 * the covariates explain. Equations are those of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_SCORES_H
#define GSEL_COMPARE_SCORES_H

#include "fit/method.h"
#include "profile/sample.h"

enum { GSEL_HERMITE_TERMS = 16, GSEL_MARGIN_TERMS = 4, GSEL_NO_RANK = UINT8_MAX };

/* A variable, or the indicator of one level of a nominal variable. */
typedef struct gsel_compared_column {
    int variable;
    int level;  /* -1 unless the variable is nominal */
    int levels; /* 0 if there are too many for a short scale */
} gsel_compared_column;

/* Borrows the job. */
typedef struct gsel_compared_rows {
    const gsel_job *job;
    size_t n;
    int width;
    bool has_gaps;
    gsel_compared_column *columns; /* [width] */
    gsel_basis bases[GSEL_MAX_GROUPS];
    double *weights; /* [n], with mean 1 in each group */
    double *scores;  /* [width][n], of variance 1; 0 in a gap, and where a column is constant */
    double *hermite; /* [q][width][GSEL_HERMITE_TERMS]: a of (2); 0 where a column is constant */
    float *margins;  /* [width][n][GSEL_MARGIN_TERMS]: G of (4) */
    float *extremes; /* [width][n]: y of (22); 0 in a gap */
    uint8_t *ranks;  /* [width][n]: a short scale's among all the rows, or GSEL_NO_RANK in a gap */
    double *fourths; /* [n]: the sums of the scores' fourth powers */
} gsel_compared_rows;

/* Takes up to `most_variables`, evenly spaced, and adjusts them for the covariates that are flagged
 * in adjusted[covariates]. Check the arena before use. */
gsel_compared_rows gsel_compared_rows_of(const gsel_job *job, int most_variables,
                                         const bool *adjusted, gsel_arena *arena);

/* NaN if missing. */
static inline double gsel_compared_value(const gsel_compared_rows *rows, int column, size_t row)
{
    const gsel_compared_column *own = &rows->columns[column];
    double value = gsel_data_value(rows->job->data, own->variable, row);
    return own->level < 0 || isnan(value) ? value : (double)(value == own->level);
}

/* Whether the smallest group has the rows to adjust for so many covariates. */
bool gsel_affords_covariates(const gsel_data *data, int count);

/* (5): the inverse of the correlations, with a ridge that suits so many independent units. It
 * overwrites products[width][width], which are summed over so many rows. */
void gsel_steady_inverse(double *products, int width, double rows, size_t units, double *precision);

#endif
