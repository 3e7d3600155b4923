#include "gaussian/units.h"

#include <string.h>

#include "base/numeric.h"
#include "gaussian/pilot.h"
#include "numeric/cholesky.h"
#include "numeric/minimise.h"

/* The model. A variable's log units scatter over the groups as a multivariate t. So they are pooled
 * where a few rows cannot tell them apart, and free where they clearly differ. */
static const double SPREAD = 0.1, TAIL_DF = 2;

static const double TOLERANCE = 1e-4, RIDGE = 1e-12;

/* A distinct weight of a node's regression. */
typedef struct column {
    int source;
    uint64_t groups;
} column;

typedef struct node {
    int size;        /* with the response */
    column *columns; /* the response comes last */
    double rows;     /* the sum of its `free_df` */
    double squares;  /* of the residuals, at the last evaluation */
} node;

typedef struct problem {
    const gsel_scatter *scatter;
    node *nodes;
    double *free_df; /* [q][p]: less a group's share of the weights; 0 for a constant */
    double *units;   /* [q][p] */
    double *system, *weights;
} problem;

static double product_of(const problem *self, int x, int a, int b)
{
    const double *units = self->units + x * self->scatter->p;
    return gsel_scatter_row(self->scatter, x, a)[b] * units[a] * units[b];
}

/* Leaves the combination of the columns that is the residual in `weights`, and returns its sum of
 * squares. */
static double regress(const problem *self, const node *fit)
{
    int size = fit->size, last = size - 1;
    for (int i = 0; i < size; i++) {
        double *row = self->system + (size_t)i * size;
        for (int j = 0; j <= i; j++) {
            row[j] = 0;
            GSEL_FOR_GROUPS (x, fit->columns[i].groups & fit->columns[j].groups)
                row[j] += product_of(self, (int)x, fit->columns[i].source, fit->columns[j].source);
        }
        row[i] = row[i] > 0 ? row[i] * (1 + RIDGE) : 1;
    }
    if (!gsel_cholesky(self->system, size, size))
        return NAN;
    const double *response = self->system + (size_t)last * size;
    for (int i = 0; i < last; i++)
        self->weights[i] = -response[i];
    gsel_cholesky_backward(self->system, last, size, self->weights);
    self->weights[last] = 1;
    return response[last] * response[last];
}

/* The weights are at their optimum, so only the units' direct effect counts in the gradient. */
static double add_misfit(const problem *self, node *fit, double *gradient)
{
    fit->squares = regress(self, fit);
    for (int i = 0; i < fit->size; i++)
        for (int j = 0; j < fit->size; j++) {
            int a = fit->columns[i].source, b = fit->columns[j].source;
            double scale = self->weights[i] * self->weights[j] * fit->rows / fit->squares;
            GSEL_FOR_GROUPS (x, fit->columns[i].groups & fit->columns[j].groups)
                gradient[x * self->scatter->p + a] += scale * product_of(self, (int)x, a, b);
        }
    return fit->rows / 2 * log(fit->squares);
}

static double add_penalty(const problem *self, uint64_t groups, const double *log_units,
                          double *gradient)
{
    size_t p = self->scatter->p;
    double count = __builtin_popcountll(groups), mean = 0, spread = TAIL_DF * SPREAD * SPREAD;
    GSEL_FOR_GROUPS (x, groups)
        mean += log_units[x * p] / count;
    GSEL_FOR_GROUPS (x, groups)
        spread += (log_units[x * p] - mean) * (log_units[x * p] - mean);
    double shape = TAIL_DF + count - 1;
    GSEL_FOR_GROUPS (x, groups)
        gradient[x * p] += shape * (log_units[x * p] - mean) / spread;
    return shape / 2 * log(spread);
}

/* (11) */
static double evaluate(void *context, const double *log_units, double *gradient)
{
    const problem *self = context;
    double value = 0;
    for (int cell = 0; cell < self->scatter->q * self->scatter->p; cell++) {
        self->units[cell] = self->free_df[cell] > 0 ? exp(log_units[cell]) : 0;
        gradient[cell] = -self->free_df[cell];
        value -= self->free_df[cell] * log_units[cell];
    }
    for (int a = 0; a < self->scatter->p; a++) {
        node *fit = &self->nodes[a];
        value += add_misfit(self, fit, gradient);
        value += add_penalty(self, fit->columns[fit->size - 1].groups, log_units + a, gradient + a);
    }
    return value;
}

/* Each weight costs one degree of freedom, which its groups share by their sizes. */
static void count_free_df(const problem *self, int a)
{
    const gsel_scatter *scatter = self->scatter;
    node *fit = &self->nodes[a];
    double used[GSEL_MAX_GROUPS] = {0};
    for (const column *next = fit->columns; next < fit->columns + fit->size - 1; next++) {
        double df = 0;
        GSEL_FOR_GROUPS (x, next->groups)
            df += scatter->df[x];
        GSEL_FOR_GROUPS (x, next->groups)
            used[x] += scatter->df[x] / df;
    }
    GSEL_FOR_GROUPS (x, fit->columns[fit->size - 1].groups)
        fit->rows += self->free_df[x * scatter->p + a] = fmax(scatter->df[x] - used[x], 1);
}

static void list_columns(const problem *self, const gsel_pilot_node *pilot, int a)
{
    int q = self->scatter->q;
    node *fit = &self->nodes[a];
    uint64_t varies = 0;
    for (int x = 0; x < q; x++)
        varies |= (uint64_t)(pilot->variances[x] > 0) << x;
    for (int i = 0; i < pilot->neighbours; i++)
        for (uint64_t left = varies; left;) {
            uint64_t groups = pilot->sharers[i * q + __builtin_ctzll(left)] & varies;
            fit->columns[fit->size++] = (column){pilot->sources[i], groups};
            left &= ~groups;
        }
    fit->columns[fit->size++] = (column){a, varies};
}

static void fit_units(const gsel_scatter *scatter, double *units, gsel_arena *arena)
{
    int p = scatter->p, q = scatter->q, cells = q * p, largest = 0;
    const gsel_pilot_node *pilot = gsel_pilot_graph_fit(scatter, arena);
    problem self = {scatter, GSEL_NEW(arena, node, p), GSEL_NEW(arena, double, cells),
                    .units = units};
    double *log_units = GSEL_NEW(arena, double, cells), *gradient = GSEL_NEW(arena, double, cells);
    double *curvatures = GSEL_NEW(arena, double, cells);
    for (int a = 0; a < p && !arena->failed; a++) {
        self.nodes[a].columns = GSEL_NEW(arena, column, (q * pilot[a].neighbours + 1));
        if (arena->failed)
            return;
        list_columns(&self, &pilot[a], a);
        count_free_df(&self, a);
        largest = GSEL_MAX(largest, self.nodes[a].size);
        for (int x = 0; x < q; x++) {
            double variance = pilot[a].variances[x], squares = gsel_scatter_row(scatter, x, a)[a];
            log_units[x * p + a] = variance > 0 ? -log(variance) / 2 : 0;
            curvatures[x * p + a] = variance > 0 ? squares / variance + scatter->df[x] : 1;
        }
    }
    self.system = GSEL_NEW(arena, double, ((size_t)largest * largest));
    self.weights = GSEL_NEW(arena, double, largest);
    if (q > 1)
        gsel_minimise(&(gsel_objective){cells, curvatures, &self, evaluate}, log_units, TOLERANCE,
                      arena);
    if (arena->failed)
        return;

    /* (12). The fit leaves free a factor for each variable, which now gives its residuals
     * variance 1. */
    evaluate(&self, log_units, gradient);
    for (int cell = 0; cell < cells; cell++) {
        const node *fit = &self.nodes[cell % p];
        if (fit->squares > 0)
            units[cell] *= sqrt(fit->rows / fit->squares);
    }
}

gsel_status gsel_units_fit(const gsel_scatter *scatter, double *units, gsel_error *err)
{
    gsel_arena arena = {0};
    fit_units(scatter, units, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return status;
}
