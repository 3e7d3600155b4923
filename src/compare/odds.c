#include "compare/odds.h"

#include <cblas.h>

#include "base/numeric.h"
#include "compare/odds_fit.h"

/* Information under this for each row, or under this share of the squares that it is taken from, is
 * rounding error: a column is constant in the group, or in the rows that have the response. */
static const double LEAST_INFORMATION = 1e-9;
static const float LEAST_SHARE = 1e-4f;

/* Each group's information is padded by this many rows of the mean, as one with very rare levels
 * would otherwise outweigh the other. */
static const double PADDING_ROWS = 10;

/* One thread's. */
typedef struct workspace {
    float *scores, *slopes; /* [width][width] */
} workspace;

/* Matrices are [response][source]. */
typedef struct odds {
    const gsel_cells *cells;
    const gsel_influences *influences;
    int width;
    gsel_odds_fit fit;
    float *means[2];                  /* of the sources, weighted by the response's variances */
    float *scales[2];                 /* s of (9); 0 if either group cannot show the slope */
    float *precision, *inverse_roots; /* the columns' part, and [width] for its diagonal */
    workspace *workspaces;
} odds;

/* Fills the means, and the scales with the information for each row. Adds the responses' mean
 * variances to variances[width]. */
static void find_information(const odds *self, int side, const float *squares, double *variances)
{
    const gsel_cells *cells = self->cells;
    size_t first = gsel_side_start(cells, side), end = gsel_side_start(cells, side + 1);
    double rows = (double)cells->rows->bases[cells->groups[side]].rows;
    float *means = self->means[side], *information = self->scales[side];
    gsel_cells_multiply(cells, self->fit.variances, self->fit.sources, first, end, means);
    gsel_cells_multiply(cells, self->fit.variances, squares, first, end, information);
    for (int a = 0; a < self->width; a++) {
        float total = gsel_float_sum(self->fit.variances + a * cells->n + first, end - first);
        variances[a] += total / rows / 2;
        for (int at = a * self->width; at < (a + 1) * self->width; at++) {
            means[at] = total > 0 ? means[at] / total : 0;
            float centred = information[at] - total * means[at] * means[at];
            information[at] = centred > LEAST_SHARE * information[at] ? centred / (float)rows : 0;
        }
    }
}

static void find_scales(const odds *self, float *squares, double *variances)
{
    const gsel_cells *cells = self->cells;
    const gsel_compared_column *columns = cells->rows->columns;
#pragma omp simd
    for (size_t i = 0; i < self->width * cells->n; i++)
        squares[i] = self->fit.sources[i] * self->fit.sources[i];
    for (int side = 0; side < 2; side++)
        find_information(self, side, squares, variances);
    for (int a = 0, at = 0; a < self->width; a++)
        for (int b = 0; b < self->width; b++, at++) {
            double mean = (self->scales[0][at] + self->scales[1][at]) / 2;
            bool is_shown = columns[a].variable != columns[b].variable &&
                            fminf(self->scales[0][at], self->scales[1][at]) > LEAST_INFORMATION;
            for (int side = 0; side < 2; side++) {
                double padding =
                    PADDING_ROWS / (double)cells->rows->bases[cells->groups[side]].rows;
                double information = (self->scales[side][at] + padding * mean) / (1 + padding);
                self->scales[side][at] =
                    is_shown ? (float)(mean / information / sqrt(variances[a])) : 0;
            }
        }
}

/* (9) */
static void find_scores(const odds *self, size_t cell, const workspace *work)
{
    const gsel_cells *cells = self->cells;
    size_t first = cells->starts[cell], end = cells->starts[cell + 1];
    int side = gsel_cell_side(cells, cell);
    gsel_cells_multiply(cells, self->fit.residuals, self->fit.sources, first, end, work->scores);
    const float *scales = self->scales[side], *means = self->means[side];
    for (int a = 0; a < self->width; a++) {
        float excess = gsel_float_sum(self->fit.residuals + a * cells->n + first, end - first);
#pragma omp simd
        for (int at = a * self->width; at < (a + 1) * self->width; at++)
            work->scores[at] = scales[at] * (work->scores[at] - excess * means[at]);
    }
}

/* Turns one response's row of U times Omega into T of (10). */
static void hold_response(const odds *self, int response, float *slopes)
{
    const float *precision = self->precision + response * self->width;
    float own = slopes[response] * self->inverse_roots[response] * self->inverse_roots[response];
#pragma omp simd
    for (int source = 0; source < self->width; source++)
        slopes[source] = (slopes[source] - own * precision[source]) * self->inverse_roots[source];
}

static void change_slopes(void *context, size_t cell, int thread)
{
    const odds *self = context;
    const workspace *work = &self->workspaces[thread];
    int width = self->width;
    find_scores(self, cell, work);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, width, width, 1, work->scores,
                width, self->precision, width, 0, work->slopes, width);
    float *out = self->influences->values + cell * self->influences->stride;
    for (int a = 0; a < width; a++)
        hold_response(self, a, work->slopes + a * width);
    for (int a = 0; a < width; a++)
        for (int b = a + 1; b < width; b++)
            *out++ = work->slopes[a * width + b] + work->slopes[b * width + a];
}

void gsel_odds_influences(const gsel_cells *cells, const gsel_influences *influences,
                          gsel_arena *arena)
{
    const gsel_team *team = &cells->rows->job->team;
    int width = cells->rows->width;
    size_t square = (size_t)width * width;
    odds self = {.cells = cells,
                 .influences = influences,
                 .width = width,
                 .fit = gsel_odds_fit_of(cells, arena),
                 .means = {GSEL_NEW(arena, float, square), GSEL_NEW(arena, float, square)},
                 .scales = {GSEL_NEW(arena, float, square), GSEL_NEW(arena, float, square)},
                 .precision = GSEL_NEW(arena, float, square),
                 .inverse_roots = GSEL_NEW(arena, float, width),
                 .workspaces = GSEL_NEW(arena, workspace, team->threads)};
    float *squares = GSEL_NEW(arena, float, (width * cells->n));
    double *variances = GSEL_NEW(arena, double, width);
    for (int i = 0; i < team->threads && !arena->failed; i++)
        self.workspaces[i] =
            (workspace){GSEL_NEW(arena, float, square), GSEL_NEW(arena, float, square)};
    if (arena->failed)
        return;
    for (int a = 0; a < width; a++) {
        for (int b = 0; b < width; b++)
            self.precision[a * width + b] = self.fit.precision[a * self.fit.predictors + b];
        self.inverse_roots[a] = 1 / sqrtf(self.precision[a * width + a]);
    }
    find_scales(&self, squares, variances);
    gsel_team_for(team, cells->count, change_slopes, &self);
}
