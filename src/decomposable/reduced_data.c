#include "decomposable/reduced_data.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"

enum { CHUNK_ROWS = 512, PANEL = 16, MOST_CACHED_PREDICTORS = 2048 };

static const double *raw_column(const gsel_data *data, int column)
{
    int response = column - data->shape.covariates;
    return response < 0 ? data->covariates + column * data->shape.n
                        : data->values + response * data->shape.n;
}

static const char *column_name(const gsel_data *data, int column)
{
    int response = column - data->shape.covariates;
    const char *name = response < 0 ? data->covariate_names[column] : data->names[response];
    return name ? name : "(unnamed)";
}

static gsel_status measure_all(gsel_reduced_data *columns, const gsel_data *data,
                               gsel_scaling *scalings, gsel_error *err)
{
    for (int column = 0; column < columns->width; column++) {
        gsel_scaling found = scalings[column] =
            gsel_scaling_measure(raw_column(data, column), columns->n, (double)columns->n - 1);
        if (isnan(found.deviation))
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "column '%s' has missing or infinite values, and this method needs "
                             "complete rows; leave out those rows or the column",
                             column_name(data, column));
        columns->constant[column] = found.deviation == 0;
        if (columns->constant[column])
            continue;
        if (column < columns->predictors) {
            columns->varying_predictors++;
        } else {
            columns->varying_responses++;
            columns->mean_log_variance += 2 * (log(found.size) + log(found.deviation));
        }
    }
    columns->mean_log_variance /= GSEL_MAX(columns->varying_responses, 1);
    return GSEL_OK;
}

/* Writes [width][count] scaled values, from row `first` on. */
static void scale_rows(const gsel_data *data, const gsel_scaling *scalings, int width, size_t first,
                       int count, double *scaled)
{
    for (int column = 0; column < width; column++, scaled += count)
        gsel_scaling_apply(scalings[column], raw_column(data, column) + first, count, scaled);
}

/* Replaces the rows by the triangle of their QR decomposition, a chunk at a time. */
static void compress_rows(gsel_reduced_data *columns, const gsel_data *data,
                          const gsel_scaling *scalings, gsel_arena *arena)
{
    int width = columns->width, panel = GSEL_MIN(PANEL, width);
    double *chunk = GSEL_NEW(arena, double, ((size_t)width * CHUNK_ROWS));
    double *reflectors = GSEL_NEW(arena, double, ((size_t)width * panel));
    double *work = GSEL_NEW(arena, double, ((size_t)width * panel));
    for (size_t first = 0; first < columns->n && !arena->failed; first += CHUNK_ROWS) {
        int count = (int)GSEL_MIN(CHUNK_ROWS, columns->n - first);
        scale_rows(data, scalings, width, first, count, chunk);
        LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, count, width, 0, panel, columns->values, width, chunk,
                            count, reflectors, panel, work);
    }
}

/* The products of `count` columns from `first` on with the first `others` columns. */
static void multiply(const gsel_reduced_data *columns, int first, int count, int others,
                     double *products)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, others, columns->rows, 1,
                gsel_reduced_column(columns, first), columns->rows, columns->values, columns->rows,
                0, products, others);
}

/* Such a response has no residual, so no likelihood can weigh its edges. Combinations of several
 * columns can be told from chance only when rows outnumber columns. */
static gsel_status check_determined(const gsel_reduced_data *columns, const gsel_data *data,
                                    int column, gsel_error *err)
{
    const double *products =
        columns->response_products + (size_t)(column - columns->predictors) * columns->width;
    double total = products[column];
    for (int other = 0; other < column; other++)
        if (total - products[other] * products[other] / total < columns->negligible)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "columns '%s' and '%s' hold the same values, up to their units; leave "
                             "one of them out",
                             column_name(data, other), column_name(data, column));
    if (columns->n <= (size_t)columns->width + 2)
        return GSEL_OK;
    double residual = gsel_reduced_column(columns, column)[column];
    if (residual * residual >= columns->negligible)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "column '%s' is an exact linear combination of other columns, as a total or "
                     "a last share would be; leave it out",
                     column_name(data, column));
}

double gsel_reduced_bytes(const gsel_shape *shape)
{
    double predictors = shape->covariates, width = predictors + shape->p, n = (double)shape->n;
    double cached = predictors <= MOST_CACHED_PREDICTORS ? predictors * predictors : 0;
    double chunk = n > width ? CHUNK_ROWS : 0;
    return sizeof(double) * (width * (fmin(n, width) + shape->p + chunk) + cached);
}

gsel_status gsel_reduced_init(gsel_reduced_data *columns, const gsel_data *data, gsel_simd simd,
                              gsel_arena *arena, gsel_error *err)
{
    int predictors = data->shape.covariates, responses = data->shape.p;
    size_t n = data->shape.n, width = predictors + responses, rows = GSEL_MIN(n, width);
    *columns = (gsel_reduced_data){.predictors = predictors,
                                   .responses = responses,
                                   .width = (int)width,
                                   .n = n,
                                   .rows = (int)rows,
                                   .negligible = 1e-11 * (double)n,
                                   .simd = simd};
    columns->values = GSEL_NEW(arena, double, (width * rows));
    columns->response_products = GSEL_NEW(arena, double, (width * responses));
    if (predictors > 0 && predictors <= MOST_CACHED_PREDICTORS)
        columns->predictor_products = GSEL_NEW(arena, double, ((size_t)predictors * predictors));
    columns->constant = GSEL_NEW(arena, bool, width);
    gsel_scaling *scalings = GSEL_NEW(arena, gsel_scaling, width);
    if (gsel_arena_check(arena, err) || measure_all(columns, data, scalings, err))
        return err->code;

    if (n > width)
        compress_rows(columns, data, scalings, arena);
    else
        scale_rows(data, scalings, columns->width, 0, columns->rows, columns->values);
    if (gsel_arena_check(arena, err))
        return err->code;
    multiply(columns, predictors, responses, columns->width, columns->response_products);
    if (columns->predictor_products)
        multiply(columns, 0, predictors, predictors, columns->predictor_products);
    for (int column = predictors; column < columns->width; column++)
        if (!columns->constant[column] && check_determined(columns, data, column, err))
            return err->code;
    return GSEL_OK;
}

void gsel_reduced_project(const gsel_reduced_data *columns, const double *vector, double *products)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, columns->predictors, columns->rows, 1, columns->values,
                columns->rows, vector, 1, 0, products, 1);
}

/* What [rank][rows] orthonormal vectors leave of a column. */
static void find_residual(const gsel_reduced_data *columns, const double *basis, int rank,
                          int column, double *residual)
{
    memcpy(residual, gsel_reduced_column(columns, column), columns->rows * sizeof *residual);
    for (int i = 0; i < rank; i++, basis += columns->rows)
        gsel_reduced_add(columns, -gsel_reduced_dot(columns, basis, residual), basis, residual);
}

/* Spans the predictors j whose probability[j * stride] is over a half, and returns the rank. */
static int span_likely(const gsel_reduced_data *columns, const double *probability, size_t stride,
                       int most, double *basis)
{
    int rank = 0;
    for (int j = 0; j < columns->predictors && rank < most; j++) {
        if (probability[j * stride] <= 0.5)
            continue;
        double *vector = basis + (size_t)rank * columns->rows;
        find_residual(columns, basis, rank, j, vector);
        double squares = gsel_reduced_dot(columns, vector, vector);
        if (squares <= columns->negligible)
            continue;
        cblas_dscal(columns->rows, 1 / sqrt(squares), vector, 1);
        rank++;
    }
    return rank;
}

double *gsel_reduced_residuals(const gsel_reduced_data *columns, const double *probability,
                               bool own, int most, int *rank, gsel_arena *arena)
{
    size_t rows = columns->rows;
    double *basis = GSEL_NEW(arena, double, (GSEL_MIN(columns->predictors, most) * rows));
    double *residuals = GSEL_NEW(arena, double, (columns->responses * rows));
    if (arena->failed)
        return NULL;
    int used = own ? 0 : span_likely(columns, probability, 1, most, basis);
    for (int v = 0; v < columns->responses; v++) {
        if (own)
            used = span_likely(columns, probability + v, columns->responses, most, basis);
        *rank = GSEL_MAX(*rank, used);
        find_residual(columns, basis, used, columns->predictors + v, residuals + v * rows);
    }
    return residuals;
}
