#include "gaussian/design.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"

static const size_t MOST_GRAM_CELLS = 1 << 25;

/* Below one half, since leaving out is the costlier error. */
static const double LIKELY = 0.25;

/* Returns the mean square that is left. */
static double centre(const gsel_sample *sample, double *column)
{
    gsel_simd simd = sample->job->simd;
    for (int x = 0; x < sample->q; x++) {
        gsel_basis intercept = sample->levels[x];
        intercept.rank = 1;
        gsel_basis_remove(&intercept, simd, column + intercept.first);
    }
    return GSEL_DISPATCH(simd, gsel_dot)(column, column, sample->n) / (double)sample->n;
}

static void scale_candidate(gsel_design_matrix *design, int candidate, const double *values)
{
    double *column = design->columns + candidate * design->n;
    gsel_copy_bounded(values, design->n, column);
    const gsel_sample *sample = design->sample;
    double *offsets = design->offsets + (size_t)candidate * design->q, mean = 0;
    for (int x = 0; x < design->q; x++) {
        const gsel_basis *level = &sample->levels[x];
        for (size_t row = level->first; row < level->first + level->rows; row++)
            offsets[x] += column[row] / (double)level->rows;
        mean += offsets[x] * (double)level->rows / (double)design->n;
    }
    double spread = sqrt(centre(sample, column));
    design->varies[candidate] = spread > 0;
    for (size_t row = 0; row < design->n && spread > 0; row++)
        column[row] /= spread;
    for (int x = 0; x < design->q && spread > 0; x++)
        offsets[x] = (offsets[x] - mean) / spread;
}

/* The sample's residuals, which may have been silenced or made latent, plus what was taken out of
 * them. `left` is scratch for a column. */
static void rebuild_response(gsel_design_matrix *design, int a, double *left)
{
    const gsel_sample *sample = design->sample;
    const double *values = sample->values + a * sample->n;
    double *response = design->responses + a * sample->n;
    bool varies = false;
    memcpy(left, values, sample->n * sizeof *left);
    for (int x = 0; x < sample->q; x++) {
        gsel_basis_remove(&sample->levels[x], sample->job->simd, left + sample->levels[x].first);
        varies |= gsel_sample_varies(sample, x, a);
    }
    for (size_t row = 0; row < sample->n; row++)
        response[row] = values[row] - left[row] + sample->residuals[a * sample->n + row];
    design->variances[a] = varies ? centre(sample, response) : 0;
}

gsel_design_matrix gsel_design_new(const gsel_sample *sample, const gsel_candidates *candidates,
                                   gsel_arena *arena)
{
    size_t count = candidates->count, n = sample->n, cells = sample->q * count * count;
    gsel_design_matrix design = {.sample = sample,
                                 .p = sample->p,
                                 .q = sample->q,
                                 .covariates = candidates->covariates,
                                 .candidates = candidates->count,
                                 .n = n,
                                 .owners = candidates->owners,
                                 .varies = GSEL_NEW(arena, bool, count),
                                 .columns = GSEL_NEW(arena, double, (count * n)),
                                 .offsets = GSEL_NEW(arena, double, (count * sample->q)),
                                 .gram = cells <= MOST_GRAM_CELLS ? GSEL_NEW(arena, double, cells)
                                                                  : NULL,
                                 .responses = GSEL_NEW(arena, double, (sample->p * n)),
                                 .variances = GSEL_NEW(arena, double, sample->p)};
    double *scratch = GSEL_NEW(arena, double, n);
    if (arena->failed)
        return design;
    for (int candidate = 0; candidate < design.candidates; candidate++)
        scale_candidate(&design, candidate, candidates->columns + candidate * n);
    for (int a = 0; a < design.p; a++)
        rebuild_response(&design, a, scratch);
    for (int x = 0; design.gram && x < design.q; x++)
        gsel_cross_products(design.columns + sample->levels[x].first, design.candidates,
                            sample->levels[x].rows, n, design.gram + x * count * count);
    return design;
}

void gsel_design_multiply(const gsel_design_matrix *design, const double *responses,
                          double *products)
{
    for (int x = 0, n = (int)design->n; x < design->q; x++) {
        const gsel_basis *level = &design->sample->levels[x];
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, design->candidates, design->p,
                    (int)level->rows, 1, design->columns + level->first, n,
                    responses + level->first, n, 0,
                    products + (size_t)x * design->candidates * design->p, design->p);
    }
}

void gsel_design_add_grams(const gsel_design_matrix *design, int group, int candidate, double scale,
                           double *sums)
{
    const gsel_basis *level = &design->sample->levels[group];
    const double *columns = design->columns + level->first;
    size_t count = design->candidates;
    if (design->gram)
        GSEL_DISPATCH(design->sample->job->simd, gsel_axpy)
    (scale, design->gram + (group * count + candidate) * count, sums, count);
    else cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)count, (int)level->rows, scale, columns,
                     (int)design->n, columns + candidate * design->n, 1, 1, sums, 1);
}

/* `system` has room for one row more than the square of the number chosen. */
static void remove_in_group(const gsel_design_matrix *design, const int *chosen, int count, int x,
                            double *values, double *system)
{
    const gsel_basis *level = &design->sample->levels[x];
    gsel_simd simd = design->sample->job->simd;
    double *slopes = system + (size_t)count * count;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j <= i; j++)
            system[i * count + j] = gsel_design_gram(design, x, chosen[i], chosen[j]);
        gsel_pivot_out(system, count, i, 1e-9 * system[i * count + i]);
        slopes[i] =
            GSEL_DISPATCH(simd, gsel_dot)(design->columns + chosen[i] * design->n + level->first,
                                          values + level->first, level->rows);
    }
    gsel_cholesky_solve(system, count, count, slopes);
    for (int i = 0; i < count; i++)
        for (size_t row = level->first; row < level->first + level->rows; row++)
            values[row] -= slopes[i] * (design->columns[chosen[i] * design->n + row] +
                                        design->offsets[(size_t)chosen[i] * design->q + x]);
}

gsel_status gsel_design_remove_effects(const gsel_design_matrix *design,
                                       const double *probabilities, gsel_sample *sample,
                                       gsel_error *err)
{
    double rows = (double)design->n / design->q, spent = 0;
    for (int a = 0; a < design->p; a++) {
        gsel_arena arena = {0};
        int *chosen = GSEL_NEW(&arena, int, design->candidates), count = 0;
        for (int candidate = 0; chosen && candidate < design->candidates; candidate++)
            if (probabilities[(size_t)design->owners[candidate] * design->p + a] > LIKELY)
                chosen[count++] = candidate;
        double *system = GSEL_NEW(&arena, double, ((size_t)count * (count + 1)));
        gsel_status status = gsel_arena_check(&arena, err);
        for (int x = 0; status == GSEL_OK && x < design->q; x++)
            remove_in_group(design, chosen, count, x, sample->values + a * design->n, system);
        gsel_arena_free(&arena);
        if (status != GSEL_OK)
            return status;
        spent += (double)count / design->p;
    }
    gsel_sample_forget_covariates(sample, sample->job);
    sample->inflation *= rows / fmax(rows - spent, 1);
    return GSEL_OK;
}
