#include "categorical/log_mean_linear.h"

#include <cblas.h>
#include <float.h>
#include <string.h>

#include "base/numeric.h"
#include "categorical/newton.h"
#include "numeric/cholesky.h"

enum {
    MAX_STEPS_AT_ONE_BARRIER = 60,
    MAX_STEPS_RESUMED = 12,
    MAX_CORRECTIONS = 3,
    FINAL_STEPS = 3
};

static const double BARRIER_FALL = 0.1, FINAL_FALL = 0.03;
static const double ROUGH_BARRIER = 1e-3, LAST_BARRIER = 1e-7, LAST_BARRIER_PER_ROW = 1e-10;
static const double RIDGE = 3e-13;
static const double ROUNDING = 1e-13;       /* of the log likelihood of a row */
static const double LEAST_REMAINDER = 0.01; /* of a probability or a multiplier, after one step */

/* A cell's support falls into connected sets, and its moment is the product of theirs. */
typedef struct factors {
    int first; /* the parameter of one connected set */
    int rest;  /* the cell of the others; 0 if there are none */
} factors;

struct gsel_log_mean_linear {
    const gsel_grid *grid;
    factors *factors;                                                   /* [cells] */
    double *parameters, *trial, *correction;                            /* [parameters] */
    double *moments, *weights, *multipliers, *before, *moves, *scratch; /* [cells] */
    double *roots;       /* [cells]: of each multiplier over its probability */
    double *derivatives; /* [cells][parameters], of the probabilities, times the roots */
    gsel_newton newton;
};

static void find_factors(gsel_log_mean_linear *self, const gsel_pieces *graph, const int *cells)
{
    for (int s = 0; s < self->newton.size; s++)
        self->factors[cells[s]].first = s;
    for (int cell = 1; cell < self->grid->cells; cell++) {
        gsel_variable_set support = gsel_grid_support(self->grid, cell);
        int part = gsel_grid_part(self->grid, cell,
                                  gsel_pieces_component(graph, support, gsel_set_first(support)));
        self->factors[cell] = (factors){self->factors[part].first, cell - part};
    }
}

gsel_log_mean_linear *gsel_log_mean_linear_new(const gsel_pieces *graph, const gsel_piece *piece,
                                               gsel_arena *arena)
{
    size_t size = piece->parameters, cells = piece->grid.cells;
    gsel_log_mean_linear *self = GSEL_NEW(arena, gsel_log_mean_linear, 1);
    int *parameter_cells = GSEL_NEW(arena, int, size);
    gsel_log_mean_linear made = {.grid = &piece->grid,
                                 .factors = GSEL_NEW(arena, factors, cells),
                                 .parameters = GSEL_NEW(arena, double, size),
                                 .trial = GSEL_NEW(arena, double, size),
                                 .correction = GSEL_NEW(arena, double, size),
                                 .moves = GSEL_NEW(arena, double, cells),
                                 .roots = GSEL_NEW(arena, double, cells),
                                 .moments = GSEL_NEW(arena, double, cells),
                                 .weights = GSEL_NEW(arena, double, cells),
                                 .multipliers = GSEL_NEW(arena, double, cells),
                                 .before = GSEL_NEW(arena, double, cells),
                                 .scratch = GSEL_NEW(arena, double, cells),
                                 .derivatives = GSEL_NEW(arena, double, (cells * size)),
                                 .newton = gsel_newton_new(piece->parameters, 0, arena)};
    if (arena->failed)
        return NULL;
    *self = made;
    gsel_pieces_list_parameters(graph, piece, parameter_cells);
    find_factors(self, graph, parameter_cells);
    return self;
}

/* (4), and then the probabilities, some of which may be negative. Each is raised by more than its
 * rounding error, since a product of two vanishing margins would otherwise be lost in that. */
static void evaluate(gsel_log_mean_linear *self, const double *parameters, double *probabilities)
{
    double *moments = self->moments;
    moments[0] = 1;
    for (int cell = 1; cell < self->grid->cells; cell++)
        moments[cell] = parameters[self->factors[cell].first] * moments[self->factors[cell].rest];
    memcpy(probabilities, moments, self->grid->cells * sizeof *moments);
    gsel_grid_sum_above(self->grid, probabilities, 1, -1);
    double floor = 10 * DBL_EPSILON * sqrt(self->grid->cells);
    for (int cell = 0; cell < self->grid->cells; cell++)
        probabilities[cell] += floor;
}

/* The gradient of (7), and the first term of (8). Derivatives are in relative changes of the
 * parameters, so that a moment's derivative in each of its factors is the moment itself. */
static void differentiate(gsel_log_mean_linear *self, const double *probabilities)
{
    size_t size = self->newton.size, cells = self->grid->cells;
    memset(self->derivatives, 0, cells * size * sizeof(double));
    for (size_t cell = 1; cell < cells; cell++)
        for (size_t left = cell; left > 0; left = self->factors[left].rest)
            self->derivatives[cell * size + self->factors[left].first] = self->moments[cell];
    gsel_grid_sum_above(self->grid, self->derivatives, size, -1);

    double *gradient = self->newton.gradient;
    memset(gradient, 0, size * sizeof *gradient);
    for (size_t cell = 0; cell < cells; cell++) {
        double *row = self->derivatives + cell * size;
        double slope = self->weights[cell] / probabilities[cell];
        double root = self->roots[cell] = sqrt(self->multipliers[cell] / probabilities[cell]);
#pragma omp simd
        for (size_t s = 0; s < size; s++) {
            gradient[s] += slope * row[s];
            row[s] *= root;
        }
    }
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)size, (int)cells, 1, self->derivatives,
                (int)size, 0, self->newton.information, (int)size);
}

/* Adds `sign` times the second term of (8), which comes from the model's curvature. */
static void add_curvature(gsel_log_mean_linear *self, double sign)
{
    size_t size = self->newton.size, cells = self->grid->cells;
    memcpy(self->scratch, self->multipliers, cells * sizeof(double));
    gsel_grid_sum_below(self->grid, self->scratch, 1, -1);
    for (size_t cell = 1; cell < cells; cell++) {
        double term = sign * self->scratch[cell] * self->moments[cell];
        for (size_t a = cell; a > 0; a = self->factors[a].rest)
            for (size_t b = self->factors[a].rest; b > 0; b = self->factors[b].rest) {
                size_t s = self->factors[a].first, t = self->factors[b].first;
                self->newton.information[GSEL_MAX(s, t) * size + GSEL_MIN(s, t)] -= term;
            }
    }
}

/* Far from a maximum the whole of (8) may not be positive definite. Its first term always is. */
static bool find_step(gsel_log_mean_linear *self, const double *probabilities)
{
    differentiate(self, probabilities);
    add_curvature(self, 1);
    if (gsel_newton_try(&self->newton, RIDGE))
        return true;
    add_curvature(self, -1);
    return gsel_newton_solve(&self->newton, RIDGE);
}

/* The change in (7) since `before`; minus infinity if a cell has come too near 0. */
static double gain_of(const gsel_log_mean_linear *self, const double *probabilities)
{
    int cells = self->grid->cells;
    for (int cell = 0; cell < cells; cell++)
        if (!(probabilities[cell] > LEAST_REMAINDER * self->before[cell]))
            return -INFINITY;
    double gain = 0;
    for (int cell = 0; cell < cells; cell++)
        gain += self->weights[cell] * log(probabilities[cell] / self->before[cell]);
    return gain;
}

/* Newton's step for multiplier * probability = weight. */
static void update_multipliers(gsel_log_mean_linear *self, const double *probabilities,
                               double length)
{
    for (int cell = 0; cell < self->grid->cells; cell++) {
        double old = self->multipliers[cell], before = self->before[cell];
        double moved = old + length * (self->weights[cell] / before - old) -
                       old * (probabilities[cell] - before) / before;
        double central = self->weights[cell] / probabilities[cell];
        self->multipliers[cell] = GSEL_MAX(moved, LEAST_REMAINDER * central);
    }
}

/* Fills the moves that the step would make if the model were flat. Returns the longest share of it
 * that leaves enough of every probability. */
static double foresee_moves(gsel_log_mean_linear *self)
{
    size_t size = self->newton.size;
    double length = 1;
    for (int cell = 0; cell < self->grid->cells; cell++) {
        const double *row = self->derivatives + cell * size, *step = self->newton.step;
        double move = 0, room = (1 - 2 * LEAST_REMAINDER) * self->before[cell];
#pragma omp simd reduction(+ : move)
        for (size_t s = 0; s < size; s++)
            move += row[s] * step[s];
        self->moves[cell] = move /= self->roots[cell];
        length = length * move < -room ? -room / move : length;
    }
    return length;
}

/* The model is curved, so a step misses the moves that it foresaw, which a cell near 0 cannot
 * afford. This second-order correction steers the trial back to them. */
static void correct_trial(gsel_log_mean_linear *self, const double *probabilities, double length)
{
    size_t size = self->newton.size;
    double *correction = self->correction;
    memset(correction, 0, size * sizeof *correction);
    for (int cell = 0; cell < self->grid->cells; cell++) {
        const double *row = self->derivatives + cell * size;
        double miss = self->before[cell] + length * self->moves[cell] - probabilities[cell];
        miss *= self->roots[cell];
#pragma omp simd
        for (size_t s = 0; s < size; s++)
            correction[s] += miss * row[s];
    }
    gsel_cholesky_solve(self->newton.factor, (int)size, (int)size, correction);
    for (size_t s = 0; s < size; s++)
        self->trial[s] += self->parameters[s] * correction[s];
}

static bool try_length(gsel_log_mean_linear *self, double length, double total,
                       double *probabilities)
{
    for (int s = 0; s < self->newton.size; s++)
        self->trial[s] = self->parameters[s] * (1 + length * self->newton.step[s]);
    for (int corrections = 0; corrections <= MAX_CORRECTIONS; corrections++) {
        if (corrections > 0)
            correct_trial(self, probabilities, length);
        evaluate(self, self->trial, probabilities);
        if (gsel_newton_gained(&self->newton, length, gain_of(self, probabilities),
                               ROUNDING * total))
            return true;
    }
    return false;
}

static bool search_line(gsel_log_mean_linear *self, double total, double *probabilities)
{
    memcpy(self->before, probabilities, self->grid->cells * sizeof(double));
    double longest = foresee_moves(self);
    for (int halvings = 0; halvings < GSEL_MAX_STEP_HALVINGS; halvings++) {
        double length = ldexp(longest, -halvings);
        if (try_length(self, length, total, probabilities)) {
            memcpy(self->parameters, self->trial, self->newton.size * sizeof(double));
            update_multipliers(self, probabilities, length);
            return true;
        }
    }
    evaluate(self, self->parameters, probabilities);
    return false;
}

/* Maximises (7) until a step promises less than the barrier. */
static bool climb(gsel_log_mean_linear *self, const double *counts, double total, double barrier,
                  int steps, double *probabilities)
{
    for (int cell = 0; cell < self->grid->cells; cell++)
        self->weights[cell] = GSEL_MAX(counts[cell], barrier);
    for (int step = 0; step < steps; step++) {
        if (!find_step(self, probabilities) || !search_line(self, total, probabilities))
            return false;
        if (self->newton.decrement < barrier)
            return true;
    }
    return false;
}

/* Equal cells satisfy every graph. */
static void start_evenly(gsel_log_mean_linear *self, double total, double *probabilities)
{
    int cells = self->grid->cells;
    for (int cell = 0; cell < cells; cell++) {
        self->moments[cell] = 1.0 / cells;
        self->multipliers[cell] = total;
    }
    gsel_grid_sum_above(self->grid, self->moments, 1, 1);
    for (int cell = 1; cell < cells; cell++)
        if (self->factors[cell].rest == 0)
            self->parameters[self->factors[cell].first] = self->moments[cell];
    evaluate(self, self->parameters, probabilities);
}

static bool follow_barriers(gsel_log_mean_linear *self, const double *counts, double total,
                            double last, double *probabilities)
{
    double least = INFINITY, barrier = total / self->grid->cells;
    for (int cell = 0; cell < self->grid->cells; cell++)
        least = GSEL_MIN(least, counts[cell]);
    start_evenly(self, total, probabilities);
    while (barrier > fmax(last, least)) {
        climb(self, counts, total, barrier, MAX_STEPS_AT_ONE_BARRIER, probabilities);
        barrier *= BARRIER_FALL;
    }
    return climb(self, counts, total, last, MAX_STEPS_AT_ONE_BARRIER, probabilities);
}

bool gsel_log_mean_linear_fit(gsel_log_mean_linear *self, const double *counts, double total,
                              gsel_search search, double *probabilities)
{
    bool resumes = search == GSEL_RESUMED_SEARCH;
    double barrier = fmax(search == GSEL_ROUGH_SEARCH ? ROUGH_BARRIER : LAST_BARRIER,
                          LAST_BARRIER_PER_ROW * total);
    if (resumes)
        evaluate(self, self->parameters, probabilities);
    bool converged =
        (resumes && climb(self, counts, total, barrier, MAX_STEPS_RESUMED, probabilities)) ||
        follow_barriers(self, counts, total, barrier, probabilities);
    /* Below the last barrier rounding may keep the steps from converging, but they still gain. */
    for (int step = 0; step < FINAL_STEPS; step++) {
        barrier *= FINAL_FALL;
        if (climb(self, counts, total, barrier, 1, probabilities))
            break;
    }
    return converged;
}
