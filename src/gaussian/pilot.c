#include "gaussian/pilot.h"

#include <string.h>

#include "base/numeric.h"

enum { LEAST_DF = 3 }; /* for a group's own regression */
enum { MOST_AROUND_PAIR = 2 * GSEL_MOST_PILOT_NEIGHBOURS + 2 };

/* Others determine a variable if they leave less than this share of its sum of squares. */
static const double NEGLIGIBLE = 1e-11;
/* The chance that any tie of equal groups is broken. */
static const double FALSE_ALARM = 0.05;
/* What splitting equal groups at their median explains of the chi-square, for each group. */
static const double SPLIT_BY_CHANCE = 2 / M_PI;

/* Forward selection, by a partial Cholesky factor in each group. */
typedef struct selection {
    const gsel_scatter *scatter;
    int steps;
    double *squares, *products; /* [q][p]: what the chosen variables leave of them */
    double *factor;             /* [steps][q][p] */
    double *gains;              /* [p] */
} selection;

/* The most neighbours that a variable may have. */
static int most_neighbours(const gsel_scatter *scatter)
{
    double df = 0;
    for (int x = 0; x < scatter->q; x++)
        df += scatter->df[x];
    return (int)fmin(df / 2, GSEL_MIN(scatter->p - 1, GSEL_MOST_PILOT_NEIGHBOURS));
}

static double df_left(const selection *self, int x)
{
    return GSEL_MAX(self->scatter->df[x] - self->steps - 1, 0);
}

static bool is_free(const selection *self, int x, int b)
{
    return self->squares[x * self->scatter->p + b] >
           NEGLIGIBLE * gsel_scatter_row(self->scatter, x, b)[b];
}

static double squared_correlation(const selection *self, int x, int a, int b)
{
    const double *squares = self->squares + x * self->scatter->p;
    double product = self->products[x * self->scatter->p + b];
    return is_free(self, x, b) ? product * product / (squares[a] * squares[b]) : 0;
}

/* The best source if it passes (9), or else -1. */
static int next_source(const selection *self, int a)
{
    int p = self->scatter->p, q = self->scatter->q, best = 0;
    memset(self->gains, 0, p * sizeof *self->gains);
    for (int x = 0; x < q; x++)
        for (int b = 0, end = is_free(self, x, a) ? p : 0; b < end; b++)
            self->gains[b] += df_left(self, x) * squared_correlation(self, x, a, b);
    self->gains[a] = -1;
    for (int b = 1; b < p; b++)
        best = self->gains[b] > self->gains[best] ? b : best;
    double deviance = 0;
    for (int x = 0; x < q; x++)
        if (is_free(self, x, a))
            deviance -=
                df_left(self, x) * log(fmax(1 - squared_correlation(self, x, a, best), NEGLIGIBLE));
    return deviance > q + 2 * sqrt((q - 1) * log(p)) + 2 * log(p) ? best : -1;
}

static void hold_fixed(selection *self, int source)
{
    size_t p = self->scatter->p, q = self->scatter->q;
    for (size_t x = 0; x < q; x++) {
        double *squares = self->squares + x * p, *products = self->products + x * p;
        double *row = self->factor + (self->steps * q + x) * p;
        double scale = is_free(self, (int)x, source) ? 1 / sqrt(squares[source]) : 0;
        double slope = products[source] * scale;
        memcpy(row, gsel_scatter_row(self->scatter, (int)x, source), p * sizeof *row);
        for (const double *earlier = self->factor + x * p; earlier < row; earlier += q * p) {
            double loading = earlier[source];
#pragma omp simd
            for (size_t b = 0; b < p; b++)
                row[b] -= loading * earlier[b];
        }
        for (size_t b = 0; b < p; b++) {
            row[b] *= scale;
            squares[b] -= row[b] * row[b];
            products[b] -= slope * row[b];
        }
    }
    self->steps++;
}

/* The source's place among the node's neighbours, or -1. */
static int place_of(const gsel_pilot_node *node, int source)
{
    for (int i = 0; i < node->neighbours; i++)
        if (node->sources[i] == source)
            return i;
    return -1;
}

static void join(gsel_pilot_node *node, int source, int most)
{
    if (node->neighbours < most && place_of(node, source) < 0)
        node->sources[node->neighbours++] = source;
}

static void select_neighbours(const gsel_scatter *scatter, gsel_pilot_node *nodes,
                              gsel_arena *arena)
{
    size_t p = scatter->p, cells = scatter->q * p;
    int most = most_neighbours(scatter);
    double *diagonal = GSEL_NEW(arena, double, cells);
    selection self = {.scatter = scatter,
                      .squares = GSEL_NEW(arena, double, cells),
                      .products = GSEL_NEW(arena, double, cells),
                      .factor = GSEL_NEW(arena, double, (most * cells)),
                      .gains = GSEL_NEW(arena, double, p)};
    for (size_t cell = 0; cell < cells && !arena->failed; cell++)
        diagonal[cell] = scatter->cross[cell * p + cell % p];
    for (int a = 0; a < scatter->p && !arena->failed; a++) {
        memcpy(self.squares, diagonal, cells * sizeof *diagonal);
        for (int x = 0; x < scatter->q; x++)
            memcpy(self.products + x * p, gsel_scatter_row(scatter, x, a), p * sizeof(double));
        self.steps = 0;
        for (int source; self.steps < most && (source = next_source(&self, a)) >= 0;) {
            join(&nodes[a], source, most);
            hold_fixed(&self, source);
        }
    }
}

/* One group whose correlations are the mean of all. It shows shared edges that no small group
 * shows alone. */
static gsel_scatter pool(const gsel_scatter *scatter, gsel_arena *arena)
{
    size_t p = scatter->p;
    double *cross = GSEL_NEW(arena, double, (p * p)), *scales = GSEL_NEW(arena, double, p);
    gsel_scatter pooled = {.p = scatter->p, .q = 1, .cross = cross};
    for (int x = 0; x < scatter->q && !arena->failed; x++) {
        const double *own = gsel_scatter_row(scatter, x, 0);
        pooled.df[0] += scatter->df[x];
        for (size_t a = 0; a < p; a++)
            scales[a] = own[a * p + a] > 0 ? sqrt(scatter->df[x] / own[a * p + a]) : 0;
        for (size_t a = 0; a < p; a++)
            for (size_t b = 0; b < p; b++)
                cross[a * p + b] += own[a * p + b] * scales[a] * scales[b];
    }
    return pooled;
}

/* Fills system[size][size] with the Cholesky factor of these variables' cross-products in a group.
 * One that earlier ones determine has an infinite pivot. */
static void factorise(const gsel_scatter *scatter, int x, const int *variables, int size,
                      double *system)
{
    for (int i = 0; i < size; i++) {
        const double *row = gsel_scatter_row(scatter, x, variables[i]);
        for (int j = 0; j <= i; j++)
            system[i * size + j] = row[variables[j]];
        gsel_pivot_out(system, size, i, NEGLIGIBLE * row[variables[i]]);
    }
}

static double residual_variance(const gsel_scatter *scatter, int x, int a,
                                const gsel_pilot_node *node, double *system)
{
    int count = node->neighbours, variables[GSEL_MOST_PILOT_NEIGHBOURS + 1];
    double squares = gsel_scatter_row(scatter, x, a)[a], df = scatter->df[x];
    if (!(squares > 0) || df - count < LEAST_DF)
        return squares > 0 ? squares / df : 0;
    memcpy(variables, node->sources, count * sizeof *variables);
    variables[count] = a;
    factorise(scatter, x, variables, count + 1, system);
    double root = system[count * (count + 2)];
    return (isinf(root) ? NEGLIGIBLE * squares : root * root) / (df - count);
}

/* Groups with one weight, as Fisher's z. */
typedef struct cluster {
    uint64_t groups;
    double mean, information;
} cluster;

/* Merges the closest neighbours in the sorted list until all are further apart than `limit`, as
 * chi-squares. Returns how many are left. */
static int merge_clusters(cluster *clusters, int count, double limit)
{
    for (; count > 1; count--) {
        cluster *closest = NULL;
        double least = limit;
        for (cluster *left = clusters; left < clusters + count - 1; left++) {
            double gap = left[1].mean - left->mean;
            double distance = gap * gap / (1 / left->information + 1 / left[1].information);
            if (distance <= least) {
                least = distance;
                closest = left;
            }
        }
        if (!closest)
            break;
        closest->groups |= closest[1].groups;
        closest->information += closest[1].information;
        closest->mean +=
            (closest[1].mean - closest->mean) * closest[1].information / closest->information;
        memmove(closest + 1, closest + 2, (clusters + count - closest - 2) * sizeof *closest);
    }
    return count;
}

/* Fisher's z for the last two variables, given the others. */
static cluster measure_group(const gsel_scatter *scatter, int x, const int *variables, int size,
                             double *system)
{
    cluster own = {UINT64_C(1) << x, 0, NEGLIGIBLE};
    if (scatter->df[x] <= size)
        return own;
    factorise(scatter, x, variables, size, system);
    const double *last = system + (size_t)size * size - 1;
    if (isfinite(*last) && isfinite(last[-size - 1])) {
        own.mean = asinh(last[-1] / *last);
        own.information = scatter->df[x] - size;
    }
    return own;
}

/* (10) */
static void find_sharers(const gsel_scatter *scatter, const gsel_pilot_node *nodes, int a,
                         int place, double limit, double *system)
{
    const gsel_pilot_node *node = &nodes[a];
    int q = scatter->q, b = node->sources[place], variables[MOST_AROUND_PAIR], size = 0;
    for (int i = 0; i < node->neighbours; i++)
        if (i != place)
            variables[size++] = node->sources[i];
    for (int i = 0; i < nodes[b].neighbours; i++)
        if (nodes[b].sources[i] != a && place_of(node, nodes[b].sources[i]) < 0)
            variables[size++] = nodes[b].sources[i];
    variables[size++] = a;
    variables[size++] = b;
    cluster clusters[GSEL_MAX_GROUPS];
    for (int x = 0; x < q; x++) {
        cluster own =
            q > 1 ? measure_group(scatter, x, variables, size, system) : (cluster){1, 0, 1};
        int at = x;
        for (; at > 0 && clusters[at - 1].mean > own.mean; at--)
            clusters[at] = clusters[at - 1];
        clusters[at] = own;
    }
    for (int i = 0, count = merge_clusters(clusters, q, limit); i < count; i++)
        GSEL_FOR_GROUPS (x, clusters[i].groups)
            node->sharers[place * q + x] = clusters[i].groups;
}

gsel_pilot_node *gsel_pilot_graph_fit(const gsel_scatter *scatter, gsel_arena *arena)
{
    int p = scatter->p, q = scatter->q, most = most_neighbours(scatter);
    gsel_pilot_node *nodes = GSEL_NEW(arena, gsel_pilot_node, p);
    double *system = GSEL_NEW(arena, double, (MOST_AROUND_PAIR * MOST_AROUND_PAIR)), edges = 0;
    if (q > 1) {
        gsel_scatter pooled = pool(scatter, arena);
        select_neighbours(&pooled, nodes, arena);
    }
    select_neighbours(scatter, nodes, arena);
    for (int a = 0; a < p && !arena->failed; a++)
        for (int i = 0; i < nodes[a].neighbours; i++)
            join(&nodes[nodes[a].sources[i]], a, most);

    for (int a = 0; a < p && !arena->failed; a++) {
        gsel_pilot_node *node = &nodes[a];
        node->variances = GSEL_NEW(arena, double, q);
        node->sharers = GSEL_NEW(arena, uint64_t, (q * node->neighbours));
        for (int x = 0; x < q && !arena->failed; x++)
            node->variances[x] = residual_variance(scatter, x, a, node, system);
        edges += node->neighbours / 2.0;
    }
    double limit = 2 * log(fmax(edges * (q - 1), 1) / FALSE_ALARM) + SPLIT_BY_CHANCE * (q - 2);
    for (int a = 0; a < p && !arena->failed; a++)
        for (int place = 0; place < nodes[a].neighbours; place++)
            find_sharers(scatter, nodes, a, place, limit, system);
    return nodes;
}
