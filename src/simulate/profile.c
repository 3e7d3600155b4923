/* Gaussian data at each level of a factor, after Lazzerini (2021, chapter 2). Level 0 has a base
 * matrix, a concentration or a covariance; other levels drop some of its edges and shift some of
 * its vertices. */
#include <string.h>

#include "base/numeric.h"
#include "graph/profile.h"
#include "graph/recovery.h"
#include "numeric/cholesky.h"
#include "simulate/families.h"
#include "simulate/simulator.h"

typedef enum base_kind { BANDED, RANDOM, HUB, EMPTY } base_kind;

enum { USUAL_GROUPS = 5, USUAL_SHIFTED = 4, NODES_PER_HUB = 10, MAX_REDRAWS = 20000 };
static const double LEAST_EIGENVALUE = 0.01, MAX_REDRAW_WORK = 1e10;

static const gsel_setting keys[] = {
    {"nodes", GSEL_INTEGER, "20", 2, GSEL_MAX_VARIABLES, .help = "variables"},
    {"groups", GSEL_INTEGER, NULL, 1, GSEL_MAX_GROUPS,
     .help = "levels of the factor; 5, or as many as the list of samples has"},
    {"samples", GSEL_INTEGERS, "100", 1, GSEL_MAX_ROWS, .help = "rows in each group"},
    {"reading", GSEL_CHOICE, "undirected", .choices = GSEL_READINGS,
     .help = "whether the graph gives the zeros of the concentration or of the covariance"},
    {"graph", GSEL_CHOICE, "banded", .choices = "banded, random, hub, empty",
     .help = "entries of 0.5 and 0.4 beside the diagonal; of 0.2 to 0.5 in size at random pairs; "
             "of 0.3 in stars of ten; or none"},
    {"edges", GSEL_INTEGER, NULL, 0, 200000, .help = "for random: their number; nodes - 1"},
    {"strength", GSEL_REAL, "1", 0, 2, true, .help = "multiplies the entries off the diagonal"},
    {"shifted", GSEL_INTEGER, NULL, 0, GSEL_MAX_VARIABLES,
     .help = "how many of the first nodes depend on the group; 4. With 0 the groups are alike"},
    {"eligible", GSEL_CHOICE, "both", .choices = "both, either",
     .help = "which ends of an edge must be shifted for groups to drop it"},
    {"drop", GSEL_REAL, "0.5", 0, 1, .help = "the chance that a group drops an eligible edge"},
    {"skew", GSEL_REAL, "0", 0, 5, .help = "if above 0, each value y is recorded as exp(skew y)"},
    {"missing", GSEL_REAL, "0", 0, 0.6,
     .help = "the share missing in every node but the first; three times as high in rows where "
             "that node is above its mean as in the others"},
    {"redraw_graph", GSEL_FLAG, "false", .help = "whether each replicate has its own truth"},
    {0},
};

typedef struct recipe {
    const gsel_settings *keys;
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS], edges;
    base_kind kind;
    int shifted;
    bool undirected;
} recipe;

static gsel_status read_recipe(const gsel_settings *given, recipe *plan, gsel_error *err)
{
    const gsel_value *samples = gsel_settings_find(given, "samples");
    int p = (int)gsel_settings_number(given, "nodes");
    int q = (int)gsel_settings_number_or(given, "groups",
                                         samples->count > 1 ? samples->count : USUAL_GROUPS);
    *plan = (recipe){.keys = given,
                     .shape = {.kind = GSEL_CONTINUOUS, .p = p, .q = q},
                     .edges = (size_t)gsel_settings_number_or(given, "edges", p - 1),
                     .kind = (base_kind)gsel_settings_number(given, "graph"),
                     .shifted =
                         (int)gsel_settings_number_or(given, "shifted", GSEL_MIN(USUAL_SHIFTED, p)),
                     .undirected = gsel_settings_is(given, "reading", "undirected")};
    if (q > GSEL_MAX_GROUPS || (samples->count != 1 && samples->count != q))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "samples has %d values; give one, or one for each of %d groups",
                         samples->count, GSEL_MIN(q, GSEL_MAX_GROUPS));
    for (int level = 0; level < q; level++)
        plan->shape.n += plan->rows[level] = (size_t)samples->numbers[level % samples->count];
    if (plan->shape.n > GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples give %zu rows in all; the limit is %d",
                         plan->shape.n, GSEL_MAX_ROWS);
    if (plan->shifted > p)
        return gsel_fail(err, GSEL_BAD_INPUT, "shifted is %d, but there are only %d nodes",
                         plan->shifted, p);
    if (gsel_settings_find(given, "edges")->text && plan->kind != RANDOM)
        return gsel_fail(err, GSEL_BAD_INPUT, "edges applies only to `graph: random`");
    if (plan->edges > gsel_pairs(p))
        return gsel_fail(err, GSEL_BAD_INPUT, "edges is %zu, but %d nodes have only %zu pairs",
                         plan->edges, p, gsel_pairs(p));
    return GSEL_OK;
}

static gsel_status shape_of(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    recipe plan;
    gsel_status status = read_recipe(design->keys, &plan, err);
    *shape = plan.shape;
    return status;
}

/* Matrices are [p][p] with a unit diagonal, of which only the lower triangle is used. */
typedef struct matrices {
    double *base, *level, *factor;
    gsel_edge *edges;
    double *mean, *row;
} matrices;

static void draw_base(const recipe *plan, gsel_rng *rng, matrices *m)
{
    size_t p = plan->shape.p;
    double strength = gsel_settings_number(plan->keys, "strength");
    memset(m->base, 0, p * p * sizeof *m->base);
    for (size_t a = 0; a < p; a++) {
        m->base[a * p + a] = 1;
        for (size_t gap = 1; plan->kind == BANDED && gap <= GSEL_MIN(a, 2); gap++)
            m->base[a * p + a - gap] = strength * (gap == 1 ? 0.5 : 0.4);
        if (plan->kind == HUB && a % NODES_PER_HUB)
            m->base[a * p + a - a % NODES_PER_HUB] = strength * 0.3;
    }
    if (plan->kind != RANDOM)
        return;
    gsel_family family = {.kind = GSEL_FAMILY_RANDOM, .p = (int)p, .sizes = &plan->edges};
    gsel_family_draw(&family, rng, m->edges);
    for (const gsel_edge *edge = m->edges; edge < m->edges + plan->edges; edge++) {
        double size = strength * (0.2 + 0.3 * gsel_rng_uniform(rng));
        m->base[GSEL_MAX(edge->a, edge->b) * p + GSEL_MIN(edge->a, edge->b)] =
            gsel_rng_below(rng, 2) ? size : -size;
    }
}

static void drop_edges(const recipe *plan, gsel_rng *rng, matrices *m)
{
    int p = plan->shape.p,
        last = gsel_settings_is(plan->keys, "eligible", "both") ? plan->shifted : p;
    double chance = gsel_settings_number(plan->keys, "drop");
    for (int a = 0; a < last; a++)
        for (int b = 0; b < GSEL_MIN(a, plan->shifted); b++)
            if (m->level[a * p + b] != 0 && gsel_rng_uniform(rng) < chance)
                m->level[a * p + b] = 0;
}

static bool factorise(matrices *m, int p, double shift)
{
    memcpy(m->factor, m->level, (size_t)p * p * sizeof *m->factor);
    for (int a = 0; a < p; a++)
        m->factor[a * p + a] -= shift;
    return gsel_cholesky(m->factor, p, p);
}

/* Redraws a level's matrix until it is safely positive definite, and factorises it. */
static gsel_status draw_matrix(const recipe *plan, int level, gsel_rng *rng, matrices *m,
                               gsel_error *err)
{
    int p = plan->shape.p;
    for (int draw = 0; draw < fmin(MAX_REDRAWS, 20 + MAX_REDRAW_WORK / p / p / p); draw++) {
        if (level == 0)
            draw_base(plan, rng, m);
        memcpy(m->level, m->base, (size_t)p * p * sizeof *m->level);
        if (level > 0)
            drop_edges(plan, rng, m);
        if (factorise(m, p, LEAST_EIGENVALUE) && factorise(m, p, 0))
            return GSEL_OK;
    }
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "strength is too high for this graph: no positive definite matrix was drawn");
}

static void record_truth(const recipe *plan, int level, const matrices *m, gsel_truth *truth)
{
    int p = plan->shape.p;
    size_t slot = level * gsel_pairs(p);
    for (int a = 0; a < p; a++) {
        truth->vertices[a] = level > 0 && a < plan->shifted;
        for (int b = a + 1; b < p; b++, slot++) {
            double entry = m->level[b * p + a];
            truth->graph.edges[slot] = entry != 0;
            truth->weights[slot] = plan->undirected ? 0 - entry : entry;
        }
    }
}

static void draw_noise(const recipe *plan, gsel_rng *rng, matrices *m)
{
    int p = plan->shape.p;
    for (int a = 0; a < p; a++)
        m->row[a] = gsel_rng_normal(rng);
    if (plan->undirected)
        gsel_cholesky_backward(m->factor, p, p, m->row);
    for (int a = p - 1; !plan->undirected && a >= 0; a--) {
        m->row[a] *= m->factor[a * p + a];
        for (int b = 0; b < a; b++)
            m->row[a] += m->factor[a * p + b] * m->row[b];
    }
}

static void draw_rows(const recipe *plan, int level, gsel_stream stream, matrices *m,
                      gsel_data *data)
{
    gsel_rng noise_rng = gsel_rng_start(stream);
    gsel_rng gap_rng = gsel_rng_start(gsel_stream_named(stream, "missing"));
    int p = plan->shape.p;
    double skew = gsel_settings_number(plan->keys, "skew");
    double missing = gsel_settings_number(plan->keys, "missing");
    for (int a = 0; a < p; a++)
        m->mean[a] = level > 0 && a < plan->shifted;
    if (plan->undirected)
        gsel_cholesky_solve(m->factor, p, p, m->mean);
    for (size_t row = data->group_start[level]; row < data->group_start[level + 1]; row++) {
        draw_noise(plan, &noise_rng, m);
        double chance = missing * (m->row[0] > 0 ? 1.5 : 0.5);
        for (int a = 0; a < p; a++) {
            double value = m->mean[a] + m->row[a];
            if (skew > 0)
                value = gsel_portable_exp(skew * value);
            bool hidden = a > 0 && missing > 0 && gsel_rng_uniform(&gap_rng) < chance;
            data->values[a * plan->shape.n + row] = hidden ? NAN : value;
        }
    }
}

static gsel_status draw(const gsel_design *design, gsel_stream truth_stream,
                        gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                        gsel_error *err)
{
    recipe plan;
    if (read_recipe(design->keys, &plan, err) || gsel_data_init(data, plan.shape, plan.rows, err))
        return err->code;
    size_t p = plan.shape.p;
    truth->graph = gsel_graph_new(plan.shape.p, plan.shape.q, &truth->arena);
    truth->weights = GSEL_NEW(&truth->arena, double, plan.shape.q *gsel_pairs(plan.shape.p));
    truth->vertices = GSEL_NEW(&truth->arena, uint8_t, p);
    gsel_arena arena = {0};
    matrices m = {GSEL_NEW(&arena, double, p *p), GSEL_NEW(&arena, double, p *p),
                  GSEL_NEW(&arena, double, p *p), GSEL_NEW(&arena, gsel_edge, plan.edges),
                  GSEL_NEW(&arena, double, p),    GSEL_NEW(&arena, double, p)};
    gsel_status status = gsel_arena_check(arena.failed ? &arena : &truth->arena, err);

    gsel_rng truth_rng = gsel_rng_start(truth_stream);
    for (int level = 0; status == GSEL_OK && level < plan.shape.q; level++)
        if ((status = draw_matrix(&plan, level, &truth_rng, &m, err)) == GSEL_OK) {
            record_truth(&plan, level, &m, truth);
            draw_rows(&plan, level, gsel_stream_numbered(data_stream, level), &m, data);
        }
    gsel_arena_free(&arena);
    return status;
}

/* The first three follow gsel_edge_class: the share of each class's pairs that are put in it. */
static const char *const metrics[] = {"full_right",         "dotted_right",       "missing_right",
                                      "circle_sensitivity", "circle_specificity", NULL};
enum { CLASSES = 3 };

static void score(const gsel_truth *truth, const gsel_estimate *estimate, double *values)
{
    int q = truth->graph.q;
    size_t pairs = gsel_pairs(truth->graph.p), members[CLASSES] = {0}, right[CLASSES] = {0};
    for (size_t pair = 0; pair < pairs; pair++) {
        uint64_t label = 0;
        for (int level = 0; level < q; level++)
            label |= (uint64_t)!estimate->fields[GSEL_EDGE_SELECTED][level * pairs + pair] << level;
        gsel_edge_class actual = gsel_profile_class(gsel_profile_label(&truth->graph, pair), q);
        members[actual]++;
        right[actual] += gsel_profile_class(label, q) == actual;
    }
    for (int kind = 0; kind < CLASSES; kind++)
        values[kind] = gsel_share(right[kind], members[kind]);
    const double *circles = estimate->fields[GSEL_VERTEX_SELECTED];
    if (!circles)
        return;
    gsel_recovery counts = gsel_recovery_count(truth->vertices, circles, truth->graph.p);
    values[CLASSES] = gsel_recovery_sensitivity(counts);
    values[CLASSES + 1] = gsel_recovery_specificity(counts);
}

const gsel_simulator gsel_profile_simulator = {
    .name = "profile",
    .summary = "Gaussian data whose means and graph change with the levels of a factor",
    .revision = 1,
    .keys = {keys},
    .shape = shape_of,
    .draw = draw,
    .pools_groups = true,
    .metrics = metrics,
    .score = score,
};
