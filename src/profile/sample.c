#include "profile/sample.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

const gsel_setting gsel_reading_settings[] = {
    {"graph", GSEL_CHOICE, "undirected", .choices = GSEL_READINGS,
     .help = "whether edges are partial correlations (undirected) or correlations (bidirected)"},
    {0},
};

void gsel_basis_remove(const gsel_basis *basis, gsel_simd simd, double *y)
{
    size_t rows = basis->rows;
    /* Subtracting one of the values is exact for a constant, and loses nothing to a large mean. */
    for (size_t row = rows; row-- > 0;)
        y[row] -= y[0];
    double before = GSEL_DISPATCH(simd, gsel_dot)(y, y, rows);
    for (int k = 0; k < basis->rank; k++) {
        const double *column = basis->columns + k * rows;
        double slope = GSEL_DISPATCH(simd, gsel_dot)(column, y, rows);
        GSEL_DISPATCH(simd, gsel_axpy)(-slope, column, y, rows);
    }
    if (GSEL_DISPATCH(simd, gsel_dot)(y, y, rows) <= 1e-18 * before)
        memset(y, 0, rows * sizeof *y);
}

double gsel_copy_bounded(const double *from, size_t rows, double *to)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < rows; row++) {
        low = from[row] < low ? from[row] : low;
        high = from[row] > high ? from[row] : high;
    }
    double middle = low / 2 + high / 2, scale = high > low ? high / 2 - low / 2 : 1;
    for (size_t row = 0; row < rows; row++)
        to[row] = (from[row] - middle) / scale;
    return scale;
}

static void divide(double *column, size_t rows, double divisor)
{
    for (size_t row = 0; row < rows; row++)
        column[row] /= divisor;
}

bool gsel_basis_extend(gsel_basis *basis, gsel_simd simd, const double *from)
{
    double *column = basis->columns + basis->rank * basis->rows;
    gsel_copy_bounded(from, basis->rows, column);
    /* The second pass restores the orthogonality that cancellation costs the first. */
    gsel_basis_remove(basis, simd, column);
    gsel_basis_remove(basis, simd, column);
    double norm = sqrt(GSEL_DISPATCH(simd, gsel_dot)(column, column, basis->rows));
    if (!(norm > 0))
        return false;
    divide(column, basis->rows, norm);
    basis->rank++;
    return true;
}

gsel_basis gsel_basis_copy(const gsel_basis *basis, double *columns)
{
    memcpy(columns, basis->columns, basis->rank * basis->rows * sizeof *columns);
    return (gsel_basis){basis->first, basis->rows, basis->rank, columns};
}

gsel_basis gsel_basis_new(const gsel_job *job, size_t first, size_t rows, gsel_arena *arena)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_basis basis = {first, rows, 1, GSEL_NEW(arena, double, (shape->covariates + 1) * rows)};
    for (size_t row = 0; basis.columns && row < rows; row++)
        basis.columns[row] = 1 / sqrt((double)rows);
    for (int k = 0; basis.columns && k < shape->covariates; k++)
        gsel_basis_extend(&basis, job->simd, job->data->covariates + k * shape->n + first);
    return basis;
}

void gsel_cross_products(const double *columns, int count, size_t rows, size_t stride,
                         double *cross)
{
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, count, (int)rows, 1, columns, (int)stride,
                1, cross, count);
    gsel_mirror_lower(cross, count);
}

bool gsel_pivot_out(double *matrix, int size, int i, double least)
{
    double *row = matrix + (size_t)i * size, pivot = row[i];
    gsel_cholesky_forward(matrix, i, size, row);
    for (int j = 0; j < i; j++)
        pivot -= row[j] * row[j];
    row[i] = pivot > least ? sqrt(pivot) : INFINITY;
    return pivot > least;
}

static gsel_status check_rows(size_t rows, int covariates, const char *group, gsel_error *err)
{
    if (covariates == 0 || rows >= (size_t)covariates + GSEL_SPARE_ROWS)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "adjusting for %d covariates needs %d rows in every group, and %s has %zu; "
                     "name fewer covariates, or let profile-bayes choose among them",
                     covariates, covariates + GSEL_SPARE_ROWS, group, rows);
}

gsel_status gsel_sample_check(const gsel_shape *shape, const gsel_settings *settings,
                              gsel_error *err)
{
    (void)settings;
    return check_rows(shape->n / shape->q, shape->covariates, "the average group", err);
}

gsel_status gsel_sample_check_groups(const gsel_data *data, gsel_error *err)
{
    for (int level = 0; level < data->shape.q; level++)
        if (check_rows(gsel_data_rows(data, level), data->shape.covariates,
                       data->group_names[level], err))
            return err->code;
    return GSEL_OK;
}

/* The products of the basis over the rows where y is observed are the identity, less the gaps'. */
static void factor_observed(const gsel_basis *basis, const double *y, double *system)
{
    int rank = basis->rank;
    for (int i = 0; i < rank; i++)
        for (int j = 0; j <= i; j++)
            system[i * rank + j] = i == j;
    for (size_t row = 0, rows = basis->rows; row < rows; row++)
        for (int i = 0; isnan(y[row]) && i < rank; i++)
            for (int j = 0; j <= i; j++)
                system[i * rank + j] -=
                    basis->columns[i * rows + row] * basis->columns[j * rows + row];
    for (int i = 0; i < rank; i++)
        gsel_pivot_out(system, rank, i, 1e-9);
}

void gsel_basis_fill(const gsel_basis *basis, double *y, double *scratch)
{
    size_t rows = basis->rows, gaps = 0;
    double origin = 0; /* one of the values, so that a constant stays exactly that */
    for (size_t row = 0; row < rows; row++) {
        gaps += !!isnan(y[row]);
        origin = isnan(y[row]) ? origin : y[row];
    }
    if (gaps == 0)
        return;
    double *slopes = scratch, *system = scratch + basis->rank;
    factor_observed(basis, y, system);
    for (int k = 0; k < basis->rank; k++) {
        slopes[k] = 0;
        for (size_t row = 0; row < rows; row++)
            slopes[k] += isnan(y[row]) ? 0 : basis->columns[k * rows + row] * (y[row] - origin);
    }
    gsel_cholesky_solve(system, basis->rank, basis->rank, slopes);
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(y[row]))
            continue;
        y[row] = origin;
        for (int k = 0; k < basis->rank; k++)
            y[row] += slopes[k] * basis->columns[k * rows + row];
    }
}

void gsel_sample_set_column(gsel_sample *sample, int variable, const double *column)
{
    size_t n = sample->n;
    double *values = sample->values + variable * n, *residuals = sample->residuals + variable * n;
    double scale = gsel_copy_bounded(column, n, values), mean = 0;
    for (const gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++) {
        gsel_basis_fill(level, values + level->first, sample->scratch);
        memcpy(residuals + level->first, values + level->first, level->rows * sizeof *values);
        gsel_basis_remove(level, sample->job->simd, residuals + level->first);
    }
    double spread = sqrt(GSEL_DISPATCH(sample->job->simd, gsel_dot)(residuals, residuals, n) / n);
    spread = spread > 0 ? spread : 1;
    for (size_t row = 0; row < n; row++)
        mean += values[row];
    for (size_t row = 0; row < n; row++)
        values[row] = (values[row] - mean / n) / spread;
    divide(residuals, n, spread);
    sample->unit[variable] = scale * spread;
}

void gsel_sample_silence(gsel_sample *sample, int level, int a)
{
    const gsel_basis *basis = &sample->levels[level];
    double *cross = gsel_sample_cross(sample, level);
    memset(sample->residuals + a * sample->n + basis->first, 0, basis->rows * sizeof(double));
    for (int b = 0, p = sample->p; b < p; b++)
        cross[a * p + b] = cross[b * p + a] = 0;
}

void gsel_sample_multiply(gsel_sample *sample)
{
    memset(sample->cross, 0, (size_t)sample->q * sample->p * sample->p * sizeof *sample->cross);
    for (int level = 0; level < sample->q; level++)
        gsel_cross_products(sample->residuals + sample->levels[level].first, sample->p,
                            sample->levels[level].rows, sample->n,
                            gsel_sample_cross(sample, level));
}

void gsel_sample_forget_covariates(gsel_sample *sample, const gsel_job *without)
{
    sample->job = without;
    for (int x = 0; x < sample->q; x++) {
        gsel_basis *level = &sample->levels[x];
        level->rank = 1;
        for (int a = 0; a < sample->p; a++) {
            size_t at = a * sample->n + level->first;
            if (!gsel_sample_varies(sample, x, a))
                continue;
            memcpy(sample->residuals + at, sample->values + at, level->rows * sizeof(double));
            gsel_basis_remove(level, without->simd, sample->residuals + at);
        }
    }
    gsel_sample_multiply(sample);
}

gsel_status gsel_sample_init(gsel_sample *sample, const gsel_job *job, gsel_arena *arena,
                             gsel_error *err)
{
    const gsel_data *data = job->data;
    int p = data->shape.p, q = data->shape.q;
    size_t n = data->shape.n;
    *sample = (gsel_sample){.job = job, .p = p, .q = q, .n = n, .inflation = 1};
    for (int level = 0; level < q; level++)
        sample->levels[level] =
            gsel_basis_new(job, data->group_start[level], gsel_data_rows(data, level), arena);
    sample->scratch = GSEL_NEW(arena, double, gsel_basis_fill_scratch(data->shape.covariates + 1));
    sample->values = GSEL_NEW(arena, double, p *n);
    sample->residuals = GSEL_NEW(arena, double, p *n);
    sample->unknown = GSEL_NEW(arena, uint64_t, p);
    sample->unit = GSEL_NEW(arena, double, p);
    sample->cross = GSEL_NEW(arena, double, (size_t)q *p *p);
    if (gsel_arena_check(arena, err))
        return err->code;

    for (int variable = 0; variable < p; variable++)
        gsel_sample_set_column(sample, variable, data->values + variable * n);
    gsel_sample_multiply(sample);
    return GSEL_OK;
}
