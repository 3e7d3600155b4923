/* Gaussian data at each level of a factor, after Lazzerini (2021, chapter 2). Level 0 has a base
 * matrix, a concentration or a covariance; other levels drop some of its edges and shift some of
 * its vertices. */
#include <string.h>

#include "base/numeric.h"
#include "graph/profile.h"
#include "numeric/cholesky.h"
#include "score/recovery.h"
#include "simulate/families.h"
#include "simulate/gaussian_rows.h"
#include "simulate/simulator.h"

typedef enum base_kind {
    FROM_FILE = -1,
    BANDED,
    RANDOM,
    HUB,
    EMPTY,
    PATH,
    GRID,
    SCALE_FREE
} base_kind;

enum {
    USUAL_NODES = 20,
    USUAL_GROUPS = 5,
    USUAL_SHIFTED = 4,
    NODES_PER_HUB = 10,
    MAX_REDRAWS = 20000
};
static const double MAX_REDRAW_WORK = 1e10;

/* An edge without a weight of its own has the first, or the second over the geometric mean of its
 * ends' degrees if that is less. No eigenvalue of the matrix is then below 0.1. */
static const double USUAL_WEIGHT = 0.3, WEIGHT_PER_VERTEX = 0.9;

static const gsel_setting keys[] = {
    {"nodes", GSEL_INTEGER, NULL, 2, GSEL_MAX_VARIABLES,
     .help = "variables; 20, or those of the graph file"},
    {"groups", GSEL_INTEGER, NULL, 1, GSEL_MAX_GROUPS,
     .help = "levels of the factor; 5, or as many as the graph file or the list of samples has"},
    {"samples", GSEL_INTEGERS, "100", 1, GSEL_MAX_ROWS, .help = "rows in each group"},
    {"reading", GSEL_CHOICE, "undirected", .choices = GSEL_READINGS,
     .help = "whether the graph gives the zeros of the concentration or of the covariance"},
    {"graph", GSEL_GRAPH, "banded", .choices = "banded, random, hub, empty, path, grid, scale-free",
     .help = "entries of 0.5 and 0.4 beside the diagonal; of 0.2 to 0.5 in size at random pairs; "
             "of 0.3 in stars of ten; none; or weights of up to 0.3 on that graph"},
    {"edges", GSEL_INTEGER, NULL, 0, 200000, .help = "for random: their number; nodes - 1"},
    {"strength", GSEL_REAL, "1", 0, 2, true, .help = "multiplies the entries off the diagonal"},
    {"shifted", GSEL_INTEGER, NULL, 0, GSEL_MAX_VARIABLES,
     .help = "how many of the first nodes depend on the group; 4, or 0 for a graph file. With 0 "
             "the groups are alike"},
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

typedef struct model_recipe {
    const gsel_settings *keys;
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS], edges;
    base_kind kind;
    const gsel_graph *file;
    const double *weights; /* those of the file, or NULL */
    int shifted;
    bool undirected;
} model_recipe;

static gsel_status read_recipe(const gsel_design *design, model_recipe *recipe, gsel_error *err)
{
    const gsel_settings *given = design->keys;
    const gsel_graph *file = design->graph;
    const gsel_value *samples = gsel_settings_find(given, "samples");
    int p = (int)gsel_settings_number_or(given, "nodes", file ? file->p : USUAL_NODES);
    int listed = file && file->q > 1 ? file->q : samples->count;
    int q = (int)gsel_settings_number_or(given, "groups", listed > 1 ? listed : USUAL_GROUPS);
    *recipe = (model_recipe){.keys = given,
                             .shape = {.kind = GSEL_CONTINUOUS, .p = p, .q = q},
                             .edges = (size_t)gsel_settings_number_or(given, "edges", p - 1),
                             .kind = (base_kind)gsel_settings_number(given, "graph"),
                             .shifted = (int)gsel_settings_number_or(
                                 given, "shifted", file ? 0 : GSEL_MIN(USUAL_SHIFTED, p)),
                             .file = file,
                             .weights = design->weights,
                             .undirected = gsel_settings_is(given, "reading", "undirected")};
    if (gsel_family_check_file(file, p, q, err) != GSEL_OK)
        return err->code;
    if (q > GSEL_MAX_GROUPS || (samples->count != 1 && samples->count != q))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "samples has %d values; give one, or one for each of %d groups",
                         samples->count, GSEL_MIN(q, GSEL_MAX_GROUPS));
    for (int group = 0; group < q; group++)
        recipe->shape.n += recipe->rows[group] = (size_t)samples->numbers[group % samples->count];
    if (recipe->shape.n > GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples give %zu rows in all; the limit is %d",
                         recipe->shape.n, GSEL_MAX_ROWS);
    if (recipe->shifted > p)
        return gsel_fail(err, GSEL_BAD_INPUT, "shifted is %d, but there are only %d nodes",
                         recipe->shifted, p);
    if (gsel_settings_find(given, "edges")->text && recipe->kind != RANDOM)
        return gsel_fail(err, GSEL_BAD_INPUT, "edges applies only to `graph: random`");
    if (recipe->edges > gsel_pairs(p))
        return gsel_fail(err, GSEL_BAD_INPUT, "edges is %zu, but %d nodes have only %zu pairs",
                         recipe->edges, p, gsel_pairs(p));
    return GSEL_OK;
}

/* Matrices are [p][p] with a unit diagonal, of which only the lower triangle is used. */
typedef struct matrices {
    double *base, *own, *factor;
    gsel_edge *edges;
    double *mean, *row, *degrees;
} matrices;

static matrices matrices_for(const model_recipe *recipe, gsel_arena *arena)
{
    size_t p = recipe->shape.p,
           edges = recipe->file ? gsel_pairs((int)p) : GSEL_MAX(recipe->edges, 2 * p);
    return (matrices){.base = GSEL_NEW(arena, double, (p * p)),
                      .own = GSEL_NEW(arena, double, (p * p)),
                      .factor = GSEL_NEW(arena, double, (p * p)),
                      .edges = GSEL_NEW(arena, gsel_edge, edges),
                      .mean = GSEL_NEW(arena, double, p),
                      .row = GSEL_NEW(arena, double, p),
                      .degrees = GSEL_NEW(arena, double, p)};
}

static bool has_own_graphs(const model_recipe *recipe)
{
    return recipe->file && recipe->file->q > 1;
}

/* In a file, the most in any group, so that an edge has one weight in all that have it. */
static void count_degrees(const model_recipe *recipe, size_t edges, matrices *m)
{
    int p = recipe->shape.p;
    memset(m->degrees, 0, p * sizeof *m->degrees);
    for (size_t i = 0; i < edges; i++) {
        m->degrees[m->edges[i].a]++;
        m->degrees[m->edges[i].b]++;
    }
    for (int group = 1; recipe->file && group < recipe->file->q; group++)
        for (int a = 0; a < p; a++) {
            double degree = 0;
            for (int b = 0; b < p; b++)
                degree += a != b && *gsel_graph_edge(recipe->file, group, a, b);
            m->degrees[a] = fmax(m->degrees[a], degree);
        }
}

/* Weights for a graph from a file, or from the families that the Ising model has too. */
static void draw_weights(const model_recipe *recipe, int group, gsel_rng *rng, matrices *m)
{
    static const gsel_family_kind kinds[] = {[PATH] = GSEL_FAMILY_PATH,
                                             [GRID] = GSEL_FAMILY_GRID,
                                             [SCALE_FREE] = GSEL_FAMILY_SCALE_FREE};
    int p = recipe->shape.p;
    size_t count;
    if (recipe->file) {
        count = gsel_graph_list(recipe->file, group, m->edges);
    } else {
        gsel_family family = {.kind = kinds[recipe->kind], .p = p};
        count = gsel_family_size(&family, 0);
        gsel_family_draw(&family, rng, m->edges);
    }
    if (group == 0)
        count_degrees(recipe, count, m);
    double strength = gsel_settings_number(recipe->keys, "strength");
    for (const gsel_edge *edge = m->edges; edge < m->edges + count; edge++) {
        double degrees = m->degrees[edge->a] * m->degrees[edge->b];
        double weight =
            recipe->weights
                ? recipe->weights[group * gsel_pairs(p) + gsel_pair_index(p, edge->a, edge->b)]
                : fmin(USUAL_WEIGHT, WEIGHT_PER_VERTEX / sqrt(degrees));
        m->base[GSEL_MAX(edge->a, edge->b) * p + GSEL_MIN(edge->a, edge->b)] =
            strength * (recipe->undirected ? -weight : weight);
    }
}

static void draw_base(const model_recipe *recipe, int group, gsel_rng *rng, matrices *m)
{
    size_t p = recipe->shape.p;
    double strength = gsel_settings_number(recipe->keys, "strength");
    memset(m->base, 0, p * p * sizeof *m->base);
    for (size_t a = 0; a < p; a++) {
        m->base[a * p + a] = 1;
        for (size_t gap = 1; recipe->kind == BANDED && gap <= GSEL_MIN(a, 2); gap++)
            m->base[a * p + a - gap] = strength * (gap == 1 ? 0.5 : 0.4);
        if (recipe->kind == HUB && a % NODES_PER_HUB)
            m->base[a * p + a - a % NODES_PER_HUB] = strength * 0.3;
    }
    if (recipe->kind == FROM_FILE || recipe->kind >= PATH)
        draw_weights(recipe, group, rng, m);
    if (recipe->kind != RANDOM)
        return;
    gsel_family family = {.kind = GSEL_FAMILY_RANDOM, .p = (int)p, .sizes = &recipe->edges};
    gsel_family_draw(&family, rng, m->edges);
    for (const gsel_edge *edge = m->edges; edge < m->edges + recipe->edges; edge++) {
        double size = strength * (0.2 + 0.3 * gsel_rng_uniform(rng));
        m->base[GSEL_MAX(edge->a, edge->b) * p + GSEL_MIN(edge->a, edge->b)] =
            gsel_rng_below(rng, 2) ? size : -size;
    }
}

static void drop_edges(const model_recipe *recipe, gsel_rng *rng, matrices *m)
{
    int p = recipe->shape.p,
        last = gsel_settings_is(recipe->keys, "eligible", "both") ? recipe->shifted : p;
    double chance = gsel_settings_number(recipe->keys, "drop");
    for (int a = 0; a < last; a++)
        for (int b = 0; b < GSEL_MIN(a, recipe->shifted); b++)
            if (m->own[a * p + b] != 0 && gsel_rng_uniform(rng) < chance)
                m->own[a * p + b] = 0;
}

/* Redraws a group's matrix until it is safely positive definite, and factorises it. */
static gsel_status draw_matrix(const model_recipe *recipe, int group, gsel_rng *rng, matrices *m,
                               gsel_error *err)
{
    int p = recipe->shape.p;
    for (int attempt = 0; attempt < fmin(MAX_REDRAWS, 20 + MAX_REDRAW_WORK / p / p / p);
         attempt++) {
        if (group == 0 || has_own_graphs(recipe))
            draw_base(recipe, group, rng, m);
        memcpy(m->own, m->base, (size_t)p * p * sizeof *m->own);
        if (group > 0 && !has_own_graphs(recipe))
            drop_edges(recipe, rng, m);
        if (gsel_gaussian_factorise(m->own, p, m->factor))
            return GSEL_OK;
    }
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "strength is too high for this graph: no positive definite matrix was drawn");
}

/* A file's weights are the same in every replicate, so they are checked before any work. */
static gsel_status check_weights(const model_recipe *recipe, gsel_error *err)
{
    gsel_arena arena = {0};
    matrices m = matrices_for(recipe, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    for (int group = 0; group < recipe->file->q && status == GSEL_OK; group++) {
        draw_base(recipe, group, NULL, &m);
        if (!gsel_gaussian_factorise(m.base, recipe->shape.p, m.factor))
            status = gsel_fail(err, GSEL_BAD_INPUT,
                               "graph has weights%s%s that are not the %s of any Gaussian "
                               "distribution, or nearly not; lower them, or `strength`",
                               recipe->file->q > 1 ? " in group " : "",
                               recipe->file->q > 1 ? recipe->file->group_names[group] : "",
                               recipe->undirected ? "partial correlations" : "correlations");
    }
    gsel_arena_free(&arena);
    return status;
}

static gsel_status shape_of(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    model_recipe recipe;
    gsel_status status = read_recipe(design, &recipe, err);
    *shape = recipe.shape;
    return status == GSEL_OK && recipe.file ? check_weights(&recipe, err) : status;
}

static void record_truth(const model_recipe *recipe, int group, const matrices *m,
                         gsel_truth *truth)
{
    int p = recipe->shape.p;
    size_t slot = group * gsel_pairs(p);
    for (int a = 0; a < p; a++) {
        truth->vertices[a] = group > 0 && a < recipe->shifted;
        for (int b = a + 1; b < p; b++, slot++) {
            double entry = m->own[b * p + a];
            truth->graph.edges[slot] = entry != 0;
            truth->weights[slot] = recipe->undirected ? 0 - entry : entry;
        }
    }
}

/* A file may make an edge differ between groups without shifting its ends. */
static void mark_ends_of_differences(gsel_truth *truth)
{
    size_t pairs = gsel_pairs(truth->graph.p);
    for (size_t slot = pairs; slot < truth->graph.q * pairs; slot++)
        if (truth->weights[slot] != truth->weights[slot % pairs]) {
            int ends[2];
            gsel_pair_ends(truth->graph.p, slot % pairs, ends);
            truth->vertices[ends[0]] = truth->vertices[ends[1]] = 1;
        }
}

static void draw_rows(const model_recipe *recipe, int group, gsel_stream stream, matrices *m,
                      gsel_data *data)
{
    gsel_rng noise_rng = gsel_rng_start(stream);
    gsel_rng gap_rng = gsel_rng_start(gsel_stream_named(stream, "missing"));
    int p = recipe->shape.p;
    double skew = gsel_settings_number(recipe->keys, "skew");
    double missing = gsel_settings_number(recipe->keys, "missing");
    for (int a = 0; a < p; a++)
        m->mean[a] = group > 0 && a < recipe->shifted;
    if (recipe->undirected)
        gsel_cholesky_solve(m->factor, p, p, m->mean);
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
        gsel_gaussian_draw(m->factor, p, recipe->undirected, &noise_rng, m->row);
        double chance = missing * (m->row[0] > 0 ? 1.5 : 0.5);
        for (int a = 0; a < p; a++) {
            double value = m->mean[a] + m->row[a];
            if (skew > 0)
                value = gsel_portable_exp(skew * value);
            bool hidden = a > 0 && missing > 0 && gsel_rng_uniform(&gap_rng) < chance;
            data->values[a * recipe->shape.n + row] = hidden ? NAN : value;
        }
    }
}

static gsel_status draw(const gsel_design *design, gsel_stream truth_stream,
                        gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                        gsel_error *err)
{
    model_recipe recipe;
    if (read_recipe(design, &recipe, err) || gsel_data_init(data, recipe.shape, recipe.rows, err))
        return err->code;
    size_t p = recipe.shape.p;
    truth->graph = gsel_graph_new(recipe.shape.p, recipe.shape.q, &truth->arena);
    truth->weights = GSEL_NEW(&truth->arena, double, recipe.shape.q *gsel_pairs(recipe.shape.p));
    truth->vertices = GSEL_NEW(&truth->arena, uint8_t, p);
    gsel_arena arena = {0};
    matrices m = matrices_for(&recipe, &arena);
    gsel_status status = gsel_arena_check(arena.failed ? &arena : &truth->arena, err);

    gsel_rng truth_rng = gsel_rng_start(truth_stream);
    for (int group = 0; status == GSEL_OK && group < recipe.shape.q; group++)
        if ((status = draw_matrix(&recipe, group, &truth_rng, &m, err)) == GSEL_OK) {
            record_truth(&recipe, group, &m, truth);
            draw_rows(&recipe, group, gsel_stream_numbered(data_stream, group), &m, data);
        }
    if (status == GSEL_OK && has_own_graphs(&recipe))
        mark_ends_of_differences(truth);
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
        for (int group = 0; group < q; group++)
            label |= (uint64_t)!estimate->fields[GSEL_EDGE_SELECTED][group * pairs + pair] << group;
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
    .scoring = {.pools_groups = true, .metrics = metrics, .score = score},
};
