/* The Gaussian sampler against its target, summed over every graph. The equations are those of
 * docs/maths/gaussian.md, evaluated directly. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "gaussian/units.h"
#include "numeric/cholesky.h"
#include "prior/learned.h"
#include "support/check.h"

enum { MOST_P = 5, MOST_Q = 5, MOST_PAIRS = 10, MOST_COLUMNS = 10, MOST_PATTERNS = 1024 };
static const double SLAB = 0.2, NOTCH = 0.01, TOLERANCE = 0.005;

/* A pattern gives each group a digit: 0 for no edge, 1 for its own weight, or 2 and up for a shared
 * one. A graph gives each pair a pattern. */
static struct {
    int p, q, pairs, digits, patterns, graphs;
    bool undirected;
    double edge_prior; /* 0 for the learned prior */
    double df, cross[MOST_Q * MOST_P * MOST_P], units[MOST_Q * MOST_P];
} model;

static gsel_data data;
static gsel_estimate estimate;

static int release(void **state)
{
    (void)state;
    gsel_data_free(&data);
    gsel_estimate_free(&estimate);
    return 0;
}

static int power_of(int base, int exponent)
{
    return (int)lround(pow(base, exponent));
}

static int digit(int number, int base, int place)
{
    for (; place > 0; place--)
        number /= base;
    return number % base;
}

/* The groups that share x's weight, if x is the first of them; otherwise none. */
static unsigned weight_led_by(int pattern, int x)
{
    int own = digit(pattern, model.digits, x);
    unsigned groups = 0;
    for (int h = 0; h < model.q && own > 0; h++)
        if (h == x || (own > 1 && digit(pattern, model.digits, h) == own))
            groups |= 1u << h;
    return groups & ((1u << x) - 1) ? 0 : groups;
}

static double cross(int x, int a, int b)
{
    return model.cross[(x * model.p + a) * model.p + b];
}

static double product(unsigned groups, int a, int b)
{
    double sum = 0;
    for (int x = 0; x < model.q; x++)
        if (groups >> x & 1)
            sum += cross(x, a, b) * model.units[x * model.p + a] * model.units[x * model.p + b];
    return sum;
}

static double log_notch(double mean, double variance)
{
    double moment = mean * mean + variance;
    return model.edge_prior > 0 ? 0 : log(moment / (moment + NOTCH) * (SLAB + NOTCH) / SLAB);
}

/* (2) and (3) */
static double log_regression(int graph, int a)
{
    int sources[MOST_COLUMNS], size = 0;
    unsigned groups[MOST_COLUMNS];
    for (int b = 0; b < model.p; b++)
        for (int x = 0; x < model.q && b != a; x++) {
            int pattern = digit(graph, model.patterns, (int)gsel_pair_index(model.p, a, b));
            if (weight_led_by(pattern, x)) {
                groups[size] = weight_led_by(pattern, x);
                sources[size++] = b;
            }
        }
    double system[MOST_COLUMNS * MOST_COLUMNS], inverse[MOST_COLUMNS * MOST_COLUMNS];
    double means[MOST_COLUMNS], squares = product(~0u, a, a), sum = 0;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++)
            system[i * size + j] =
                product(groups[i] & groups[j], sources[i], sources[j]) + (i == j) / SLAB;
        means[i] = product(groups[i], sources[i], a);
    }
    assert_true(gsel_cholesky(system, size, size));
    gsel_cholesky_solve(system, size, size, means);
    gsel_cholesky_invert(system, size, size, inverse);
    for (int i = 0; i < size; i++) {
        squares -= means[i] * product(groups[i], sources[i], a);
        sum += log_notch(means[i], inverse[i * size + i]);
    }
    double log_determinant = gsel_cholesky_log_det(system, size, size) + size * log(SLAB);
    return sum - log_determinant / 2 - model.q * model.df / 2 * log(squares / (model.q * model.df));
}

/* (8) */
static double log_correlation(int pattern, int a, int b)
{
    double sum = 0;
    for (int first = 0; first < model.q; first++) {
        double score = 0, precision = 1 / SLAB;
        for (int x = 0; x < model.q; x++)
            if (weight_led_by(pattern, first) >> x & 1) {
                score +=
                    (model.df - 2) * atanh(cross(x, a, b) / sqrt(cross(x, a, a) * cross(x, b, b)));
                precision += model.df - 2;
            }
        sum += (score * score / precision - log(SLAB * precision)) / 2 +
               log_notch(score / precision, 1 / precision);
    }
    return sum;
}

static double likelihood(int graph)
{
    double sum = 0;
    for (int a = 0, pair = 0; a < model.p; a++) {
        sum += model.undirected ? log_regression(graph, a) / 2 : 0;
        for (int b = a + 1; b < model.p && !model.undirected; b++)
            sum += log_correlation(digit(graph, model.patterns, pair++), a, b);
    }
    return exp(sum);
}

/* The data call for shares of the sets of all groups that their Dirichlet prior seldom gives. So
 * most draws are biased by the size of one of them. Returns the weight that undoes this. */
static double favour_sharing(gsel_learned *prior, gsel_rng *rng)
{
    int kinds = GSEL_MIN(prior->sets, GSEL_FIRST_SUBSET), set = (int)gsel_rng_below(rng, kinds);
    double count = 0.15, total = 2 * model.p + (kinds - 1) * count + (model.q > 2 ? 0.05 : 0);
    double added = set > GSEL_NO_GROUPS ? gsel_rng_beta(rng, 1, total) : 0, bias = 1;
    for (int k = 0; k < prior->sets; k++)
        prior->set_shares[k] += added * ((k == set) - prior->set_shares[k]);
    for (int k = GSEL_ALL_GROUPS; k < kinds; k++)
        bias += prior->set_shares[k] * total / count;
    return kinds / bias;
}

/* (5), at parameters drawn from their prior. Returns the draw's weight. */
static double draw_pattern_chances(gsel_rng *rng, double *chances)
{
    gsel_learned prior = gsel_learned_draw(model.p, model.q, SLAB, rng);
    double weight = favour_sharing(&prior, rng);
    memset(chances, 0, model.patterns * sizeof *chances);
    for (int k = 0; k < (model.edge_prior > 0 ? 1 : prior.sets); k++) {
        double products[MOST_PATTERNS] = {model.edge_prior > 0 ? 1 : prior.set_shares[k]};
        for (int x = 0, count = 1; x < model.q; x++, count *= model.digits)
            for (int mark = model.digits - 1; mark >= 0; mark--) {
                gsel_set_role role = gsel_learned_role(&prior, k, x);
                double chance = mark ? gsel_learned_edge_chance(&prior, role, x, mark - 1)
                                     : gsel_learned_absent_chance(&prior, role, x);
                if (model.edge_prior > 0)
                    chance = mark ? model.edge_prior : 1 - model.edge_prior;
                for (int i = 0; i < count; i++)
                    products[mark * count + i] = products[i] * chance;
            }
        for (int pattern = 0; pattern < model.patterns; pattern++)
            chances[pattern] += products[pattern];
    }
    return weight;
}

/* Fills masses[graphs] with the posterior. */
static void enumerate(int draws, double *masses, double *scratch)
{
    gsel_rng rng = test_rng(7);
    double chances[MOST_PATTERNS], total = 0;
    for (int draw = 0; draw < draws; draw++) {
        scratch[0] = draw_pattern_chances(&rng, chances);
        for (int pair = 0, count = 1; pair < model.pairs; pair++, count *= model.patterns)
            for (int pattern = model.patterns - 1; pattern >= 0; pattern--)
                for (int i = 0; i < count; i++)
                    scratch[pattern * count + i] = scratch[i] * chances[pattern];
        for (int graph = 0; graph < model.graphs; graph++)
            masses[graph] += scratch[graph];
    }
    for (int graph = 0; graph < model.graphs; graph++)
        total += masses[graph] *= likelihood(graph);
    for (int graph = 0; graph < model.graphs; graph++)
        masses[graph] /= total;
}

/* One factor, with loadings that differ between variables and groups. */
static void make_data(size_t rows, double loading)
{
    gsel_shape shape = {GSEL_CONTINUOUS, model.p, model.q, .covariates = 0};
    assert_ok(gsel_data_init(&data, shape, (size_t[]){rows, rows, rows, rows, rows}, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    gsel_rng rng = test_rng(3);
    size_t n = data.shape.n;
    for (size_t row = 0; row < n; row++) {
        double factor = loading * gsel_rng_normal(&rng);
        for (int a = 0; a < model.p; a++)
            data.values[a * n + row] =
                (a == 0 && row / rows % 2 ? 0.4 : 1) * factor + gsel_rng_normal(&rng);
    }
    model.df = (double)rows - 1;
    for (int cell = 0; cell < model.q * model.p * model.p; cell++) {
        const double *group = data.values + cell / model.p / model.p * rows;
        const double *y = group + cell / model.p % model.p * n, *z = group + cell % model.p * n;
        double sum_y = 0, sum_z = 0, sum = 0;
        for (size_t row = 0; row < rows; row++) {
            sum_y += y[row];
            sum_z += z[row];
            sum += y[row] * z[row];
        }
        model.cross[cell] = sum - sum_y * sum_z / (double)rows;
    }
    gsel_scatter scatter = {model.p, model.q, .cross = model.cross};
    for (int x = 0; x < model.q; x++)
        scatter.df[x] = model.df;
    assert_ok(gsel_units_fit(&scatter, model.units, &err));
}

/* The chance that group x has the edge or, if h is another group, that their weights differ. */
static double exact_probability(const double *masses, int pair, int x, int h)
{
    double sum = 0;
    for (int graph = 0; graph < model.graphs; graph++) {
        int pattern = digit(graph, model.patterns, pair);
        int first = digit(pattern, model.digits, x), second = digit(pattern, model.digits, h);
        sum += (x == h ? first > 0 : first != second || first == 1) ? masses[graph] : 0;
    }
    return sum;
}

typedef struct example {
    int p, q;
    size_t rows;
    double loading;
    const char *graph;
    double edge_prior;
    int draws;
} example;

static void assert_exact(example given)
{
    model.p = given.p;
    model.q = given.q;
    model.pairs = (int)gsel_pairs(given.p);
    model.undirected = strcmp(given.graph, "undirected") == 0;
    model.edge_prior = given.edge_prior;
    model.digits = given.edge_prior > 0 ? 2 : 2 + given.q / 2;
    model.patterns = power_of(model.digits, given.q);
    model.graphs = power_of(model.patterns, model.pairs);
    /* Runs at other levels and under the sanitizers do a quarter of the work, for twice the error.
     */
    int haste = getenv("GSEL_TEST_QUICKLY") && given.edge_prior == 0 ? 4 : 1;
    double tolerance = TOLERANCE * sqrt(haste);
    make_data(given.rows, given.loading);
    double *masses = GSEL_NEW(&data.arena, double, model.graphs);
    enumerate(given.draws / haste, masses, GSEL_NEW(&data.arena, double, model.graphs));

    const char *prior =
        gsel_arena_printf(&data.arena, "prior=independent edge_prior=%g", given.edge_prior);
    const char *words =
        gsel_arena_printf(&data.arena, "transform=none tails=normal sweeps=%d graph=%s %s",
                          given.edge_prior > 0 ? 3000 : 15000 * given.q / haste, given.graph,
                          given.edge_prior > 0 ? prior : "");
    estimate = test_fit("profile-bayes", words, &data, 1);
    const double *differences = estimate.fields[GSEL_DIFFERENCE_PROBABILITY];
    int in_doubt = 0;
    for (int x = 0; x < model.q; x++)
        for (int pair = 0; pair < model.pairs; pair++) {
            double exact = exact_probability(masses, pair, x, x);
            in_doubt += exact > 0.1 && exact < 0.9;
            assert_near(estimate.fields[GSEL_EDGE_PROBABILITY][x * model.pairs + pair], exact,
                        tolerance);
            for (int h = x + 1; given.edge_prior == 0 && h < model.q; h++)
                assert_near(differences[gsel_pair_index(model.q, x, h) * model.pairs + pair],
                            exact_probability(masses, pair, x, h), tolerance);
        }
    assert_true(in_doubt > 0);
    release(NULL);
}

static void independent_edges_are_exact(void **state)
{
    (void)state;
    assert_exact((example){5, 1, 25, 2, "undirected", 0.1, 1});
    assert_exact((example){3, 3, 20, 1, "undirected", 0.3, 1});
    assert_exact((example){3, 4, 20, 1, "undirected", 0.3, 1});
    assert_exact((example){3, 5, 20, 1, "undirected", 0.3, 1});
    assert_exact((example){3, 2, 20, 0.7, "bidirected", 0.2, 1});
}

static void learned_edges_and_ties_are_exact(void **state)
{
    (void)state;
    assert_exact((example){4, 1, 30, 2, "undirected", 0, 100000});
    assert_exact((example){3, 2, 25, 1.5, "undirected", 0, 200000});
    assert_exact((example){2, 2, 25, 1.2, "bidirected", 0, 200000});
}

static void learned_subsets_are_exact(void **state)
{
    (void)state;
    assert_exact((example){2, 3, 30, 1.3, "undirected", 0, 200000});
    assert_exact((example){2, 5, 40, 1.3, "undirected", 0, 100000});
    assert_exact((example){2, 4, 40, 1.3, "undirected", 0, 200000});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(independent_edges_are_exact, release),
        cmocka_unit_test_teardown(learned_edges_and_ties_are_exact, release),
        cmocka_unit_test_teardown(learned_subsets_are_exact, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
