/* Continuous data as every profile method starts from them: free of units, and with each level's
 * own mean and covariate slopes removed. */
#ifndef GSEL_PROFILE_SAMPLE_H
#define GSEL_PROFILE_SAMPLE_H

#include "fit/method.h"
#include "graph/profile.h"

/* `graph`: the reading. */
extern const gsel_setting gsel_reading_settings[];

static inline gsel_reading gsel_job_reading(const gsel_job *job)
{
    return (gsel_reading)gsel_settings_number(job->settings, "graph");
}

enum { GSEL_SPARE_ROWS = 3 }; /* a mean, and two degrees of freedom for a correlation */

/* Copies a column, shifted and scaled into [-1, 1] so that no square overflows. Returns the scale.
 */
double gsel_copy_bounded(const double *from, size_t rows, double *to);

/* Orthonormal columns that span the intercept and the covariates over a run of rows. */
typedef struct gsel_basis {
    size_t first, rows;
    int rank;
    double *columns; /* [rank][rows] */
} gsel_basis;

/* Check the arena before use. */
gsel_basis gsel_basis_new(const gsel_job *job, size_t first, size_t rows, gsel_arena *arena);

/* The same basis in the caller's `columns`, which may have room for more. */
gsel_basis gsel_basis_copy(const gsel_basis *basis, double *columns);

/* Adds from[rows] to a basis that has room. False if the basis spans it already. */
bool gsel_basis_extend(gsel_basis *basis, gsel_simd simd, const double *from);

/* Replaces each NaN of y[rows] by its least squares prediction from the other rows. */
void gsel_basis_fill(const gsel_basis *basis, double *y, double *scratch);

/* The doubles of scratch that this needs. */
static inline size_t gsel_basis_fill_scratch(size_t rank)
{
    return rank * (rank + 1);
}

/* Leaves the residual of y[rows], which is exactly 0 if the basis explains y to rounding error. */
void gsel_basis_remove(const gsel_basis *basis, gsel_simd simd, double *y);

/* Borrows the job. */
typedef struct gsel_sample {
    const gsel_job *job;
    int p, q;
    size_t n;
    gsel_basis levels[GSEL_MAX_GROUPS];
    double *values;    /* [p][n]: centred, in units of `unit`; a gap has residual 0 */
    double *residuals; /* [p][n], with pooled mean square 1 */
    double *unit;      /* [p] */
    double *cross; /* [q][p][p]: the residuals' cross-products; 0 where a variable is constant */
    uint64_t *unknown; /* [p]: the levels where a variable was hardly observed, or set aside */
    double inflation;  /* of the variance of a correlation, by heavy tails and repeated rows */
    double *scratch;
} gsel_sample;

/* A method's `check`: refuses more covariates than the average level can carry. */
gsel_status gsel_sample_check(const gsel_shape *shape, const gsel_settings *settings,
                              gsel_error *err);

/* The same for each level. */
gsel_status gsel_sample_check_groups(const gsel_data *data, gsel_error *err);

/* A level with no more rows than covariates has only constant variables. */
gsel_status gsel_sample_init(gsel_sample *sample, const gsel_job *job, gsel_arena *arena,
                             gsel_error *err);

/* Replaces a variable by column[n], which is NaN where missing. Then gsel_sample_multiply brings
 * the cross-products up to date. */
void gsel_sample_set_column(gsel_sample *sample, int variable, const double *column);
void gsel_sample_multiply(gsel_sample *sample);

/* Leaves only each level's mean removed from the values. `without` is the job less its covariates.
 * Silent variables stay so. */
void gsel_sample_forget_covariates(gsel_sample *sample, const gsel_job *without);

/* Makes the variable constant at this level, so that the likelihood ignores it there. */
void gsel_sample_silence(gsel_sample *sample, int level, int a);

static inline double gsel_sample_df(const gsel_sample *sample, int level)
{
    return (double)sample->levels[level].rows - sample->levels[level].rank;
}

static inline double *gsel_sample_cross(const gsel_sample *sample, int level)
{
    return sample->cross + (size_t)level * sample->p * sample->p;
}

static inline bool gsel_sample_varies(const gsel_sample *sample, int level, int a)
{
    return gsel_sample_cross(sample, level)[(size_t)a * (sample->p + 1)] > 0;
}

/* If it varies too, it is latent: all of its values there are to be imputed. */
static inline bool gsel_sample_is_unknown(const gsel_sample *sample, int level, int a)
{
    return sample->unknown[a] >> level & 1;
}

/* Adds A A' to all of cross[count][count]; A is `count` columns, `stride` apart. */
void gsel_cross_products(const double *columns, int count, size_t rows, size_t stride,
                         double *cross);

/* Turns row i of matrix[size][size] into that of its Cholesky factor, once the earlier rows are.
 * False if they leave no more than `least` of its sum of squares; an infinite pivot then gives it
 * no part in later rows. */
bool gsel_pivot_out(double *matrix, int size, int i, double least);

#endif
