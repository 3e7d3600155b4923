#include "lasso/block.h"

#include <string.h>

#include "base/numeric.h"

enum { FIRST_STRIDE = 32 };

gsel_lasso_block gsel_lasso_block_new(int p, size_t rows, gsel_simd simd, gsel_arena *arena)
{
    return (gsel_lasso_block){
        .arena = arena,
        .logit = {.columns = GSEL_NEW(arena, int, p),
                  .slopes = GSEL_NEW(arena, float, p),
                  .residuals = GSEL_NEW(arena, float, rows),
                  .curvatures = GSEL_NEW(arena, float, rows)},
        .gradient = GSEL_NEW(arena, double, p),
        .scale = GSEL_NEW(arena, double, p),
        .order = GSEL_NEW(arena, int, p),
        .place = GSEL_NEW(arena, int, p),
        .model = gsel_lasso_new(p, simd, arena),
        .hessian = GSEL_NEW(arena, double, FIRST_STRIDE *FIRST_STRIDE),
        .centre = GSEL_NEW(arena, double, p),
        .target = GSEL_NEW(arena, double, p),
        .before = GSEL_NEW(arena, double, p),
        .stride = FIRST_STRIDE,
        .model_curvatures = GSEL_NEW(arena, float, rows),
        .masked = GSEL_NEW(arena, float, rows),
        .earlier = GSEL_NEW(arena, double, p),
        .sums = GSEL_NEW(arena, double, p),
    };
}

static void move_to(gsel_lasso_block *block, int column, int place)
{
    int displaced = block->order[place];
    block->order[block->place[column]] = displaced;
    block->place[displaced] = block->place[column];
    block->order[place] = column;
    block->place[column] = place;
}

static void sum_columns(gsel_lasso_block *block, const float *values, int from, int to)
{
    GSEL_DISPATCH(block->model.simd, gsel_packed_rows_sum)
    (block->packed, values, block->order + from, to - from, block->sums + from);
}

static void update_gradient(gsel_lasso_block *block, int from, int to)
{
    const gsel_packed_rows *packed = block->packed;
    sum_columns(block, block->logit.residuals, from, to);
    for (int k = from; k < to; k++) {
        int j = block->order[k];
        block->gradient[j] = (block->sums[k] - packed->mean[j] * block->logit.residual) *
                             block->scale[j] * block->per_row;
    }
}

void gsel_lasso_block_start(gsel_lasso_block *block, const gsel_packed_rows *packed, int response,
                            double per_row)
{
    block->packed = packed;
    block->per_row = per_row;
    block->admitted = block->watched = block->usable = 0;
    for (int j = 0, unusable = packed->p; j < packed->p; j++) {
        block->place[j] = j != response && packed->scale[j] > 0 ? block->usable++ : --unusable;
        block->order[block->place[j]] = j;
        block->gradient[j] = block->earlier[j] = 0;
        block->scale[j] =
            packed->flipped[j] == packed->flipped[response] ? packed->scale[j] : -packed->scale[j];
    }
    block->logit.response = response;
    block->logit.intercept = log(packed->mean[response] / (1 - packed->mean[response]));
    block->earlier_intercept = block->logit.intercept;
    gsel_lasso_block_evaluate(block, NULL);
    gsel_lasso_block_look_around(block);
    gsel_lasso_block_renew(block, NULL);
}

void gsel_lasso_block_evaluate(gsel_lasso_block *block, const double *shared)
{
    gsel_logit *logit = &block->logit;
    logit->count = 0;
    for (int k = 0; k < block->admitted; k++) {
        int j = block->order[k];
        double slope = (block->model.beta[k] + shared[j]) * block->scale[j];
        logit->columns[logit->count] = j;
        logit->slopes[logit->count] = (float)slope;
        logit->count += slope != 0;
    }
    GSEL_DISPATCH(block->model.simd, gsel_packed_rows_evaluate)(block->packed, logit);
    update_gradient(block, 0, block->watched);
}

void gsel_lasso_block_look_around(gsel_lasso_block *block)
{
    update_gradient(block, block->watched, block->usable);
}

void gsel_lasso_block_watch(gsel_lasso_block *block, int column)
{
    if (block->place[column] >= block->watched && block->place[column] < block->usable)
        move_to(block, column, block->watched++);
}

/* Row and column `place` of the Hessian, with the intercept eliminated. */
static void fill_hessian(gsel_lasso_block *block, int place)
{
    const double *scale = block->scale;
    int column = block->order[place];
    GSEL_DISPATCH(block->model.simd, gsel_packed_rows_mask)
    (block->packed, block->model_curvatures, column, block->masked);
    sum_columns(block, block->masked, 0, place + 1);
    double total = block->sums[place], unit = scale[column] * block->per_row;
    block->centre[place] = total / block->model_curvature;
    /* Sums in floats could leave a singular Hessian indefinite. This ridge changes the steps, and
     * not where they lead. */
    block->sums[place] *= 1 + 1e-5;
    for (int k = 0; k <= place; k++)
        block->hessian[k * block->stride + place] = block->hessian[place * block->stride + k] =
            (block->sums[k] - total * block->centre[k]) * unit * scale[block->order[k]];
}

static bool widen_hessian(gsel_lasso_block *block)
{
    int stride = block->stride + gsel_round_up(block->stride / 2, 8) + 8;
    double *wider = GSEL_NEW(block->arena, double, (size_t)stride *stride);
    if (!wider)
        return false;
    for (int k = 0; k < block->admitted; k++)
        memcpy(wider + k * stride, block->hessian + k * block->stride,
               block->admitted * sizeof *wider);
    block->model.gram = block->hessian = wider;
    block->model.stride = block->stride = stride;
    return true;
}

void gsel_lasso_block_admit(gsel_lasso_block *block, int column)
{
    if (block->place[column] < block->admitted || block->place[column] >= block->usable)
        return;
    if (block->admitted == block->stride && !widen_hessian(block))
        return;
    gsel_lasso_block_watch(block, column);
    move_to(block, column, block->admitted);
    block->model.beta[block->admitted] = 0;
    fill_hessian(block, block->admitted);
    block->model.size = ++block->admitted;
}

void gsel_lasso_block_renew(gsel_lasso_block *block, const double *shared)
{
    memcpy(block->model_curvatures, block->logit.curvatures, block->packed->rows * sizeof(float));
    block->model_curvature = block->logit.curvature;
    int kept = 0;
    for (int k = 0; k < block->admitted; k++) {
        if (block->model.beta[k] == 0 && shared[block->order[k]] == 0)
            continue;
        block->model.beta[kept] = block->model.beta[k];
        move_to(block, block->order[k], kept);
        fill_hessian(block, kept++);
    }
    block->admitted = kept;
    gsel_lasso_start(&block->model, block->hessian, block->stride, kept, block->target);
}

void gsel_lasso_block_begin_step(gsel_lasso_block *block)
{
    const gsel_packed_rows *packed = block->packed;
    double drift = block->logit.residual * block->per_row;
    for (int k = 0; k < block->admitted; k++) {
        int j = block->order[k];
        block->target[k] =
            block->gradient[j] + (packed->mean[j] - block->centre[k]) * block->scale[j] * drift;
        block->before[k] = block->model.beta[k];
    }
    block->intercept_before = block->logit.intercept;
    gsel_lasso_set_gradient(&block->model, block->target);
}

void gsel_lasso_block_end_step(gsel_lasso_block *block, const double *shared,
                               const double *shared_before)
{
    block->logit.intercept += block->logit.residual / block->model_curvature;
    for (int k = 0; k < block->admitted; k++) {
        int j = block->order[k];
        double change = block->model.beta[k] - block->before[k] + shared[j] - shared_before[j];
        block->logit.intercept -= block->centre[k] * block->scale[j] * change;
    }
}

void gsel_lasso_block_halve_step(gsel_lasso_block *block)
{
    block->logit.intercept = (block->logit.intercept + block->intercept_before) / 2;
    for (int k = 0; k < block->admitted; k++)
        block->model.beta[k] = (block->model.beta[k] + block->before[k]) / 2;
}

void gsel_lasso_block_extrapolate(gsel_lasso_block *block, double reach)
{
    double intercept = block->logit.intercept, *beta = block->model.beta;
    block->logit.intercept += reach * (intercept - block->earlier_intercept);
    block->earlier_intercept = intercept;
    for (int k = 0; k < block->admitted; k++)
        beta[k] = gsel_extrapolated(beta[k], &block->earlier[block->order[k]], reach);
}
