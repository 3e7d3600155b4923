#include "base/numeric.h"
#include "simulate/ising_design.h"
#include "simulate/keys.h"

enum {
    DEFAULT_NODES = 10,
    SCENARIO_GROUPS = 4,
    NODES_PER_HUB = 10,
    MAX_EDGES = 200000,
    MAX_WEIGHT = 50
};

const gsel_setting gsel_ising_keys[] = {
    {"nodes", GSEL_INTEGER, NULL, 2, GSEL_MAX_VARIABLES,
     .help = "variables; 10, or those of the graph file"},
    {"groups", GSEL_INTEGER, NULL, 1, GSEL_MAX_GROUPS,
     .help = "4, or as many as the graph file or the list of samples has"},
    {"samples", GSEL_INTEGERS, "100", 1, GSEL_MAX_ROWS, .help = "rows in each group"},
    {"graph", GSEL_GRAPH, "path", .choices = GSEL_FAMILY_NAMES, .help = "the true graphs' family"},
    {"scenario", GSEL_CHOICE, .choices = "A, B, C, D",
     .help = "four groups: all equal, all different, two equal pairs, or three equal"},
    {"overlap", GSEL_REAL, NULL, 0, 1,
     .help = "the share of edges common to all groups; 1 if there is no scenario"},
    {"density", GSEL_REALS, NULL, 0, 1,
     .help = "for random: the share of pairs that are edges, in each group; 2 / nodes"},
    {"hubs", GSEL_INTEGER, NULL, 1, GSEL_MAX_VARIABLES,
     .help = "for hub: the number of stars; one for every 10 nodes"},
    {"main_effect", GSEL_REALS, "-1", -50, 50, .help = "one value, or the ends of a range"},
    {"centred", GSEL_FLAG, "false",
     .help = "whether a main effect is the log odds with neighbours at 1/2, not at 0"},
    {"weight", GSEL_REALS, "1.5", 0, MAX_WEIGHT, true,
     .help = "the size of an interaction: one value, or the ends of a range"},
    {"negative_share", GSEL_REAL, "0", 0, 1, .help = "the share of weights that are negative"},
    {"flip_share", GSEL_REAL, "0", 0, 1,
     .help = "the share of shared edges with the opposite sign in the last group that has them"},
    {"resize_share", GSEL_REAL, "0", 0, 1,
     .help = "the share of shared edges with another size in the last group that has them"},
    {"resize_factor", GSEL_REAL, "0.5", 0, 100, true, .help = "what multiplies a resized weight"},
    {"missing", GSEL_REAL, "0", 0, 0.99, .help = "the chance that a value is missing"},
    {"sampler", GSEL_CHOICE, "ising", .choices = "ising, sequential",
     .help = "the joint model, or a walk along a forest"},
    {"thinning", GSEL_INTEGER, "25", 1, 1000000,
     .help = "Gibbs sweeps between rows, where exact draws are out of reach"},
    {"redraw_graph", GSEL_FLAG, "false", .help = "whether each replicate has its own truth"},
    {0},
};

static bool has(const gsel_ising_design *ising, const char *key)
{
    return gsel_settings_find(ising->keys, key)->text;
}

static gsel_status read_shape(gsel_ising_design *ising, const gsel_graph *file, gsel_error *err)
{
    const gsel_value *samples = gsel_settings_find(ising->keys, "samples");
    int listed = file && file->q > 1 ? file->q : samples->count;
    int p = (int)gsel_settings_number_or(ising->keys, "nodes", file ? file->p : DEFAULT_NODES);
    int q =
        (int)gsel_settings_number_or(ising->keys, "groups", listed > 1 ? listed : SCENARIO_GROUPS);
    if (gsel_family_check_file(file, p, q, err) != GSEL_OK)
        return err->code;
    if (q > GSEL_MAX_GROUPS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples lists %d groups; the limit is %d", q,
                         GSEL_MAX_GROUPS);
    if (gsel_check_per_group(samples, q, err))
        return err->code;

    ising->shape = (gsel_shape){.kind = GSEL_BINARY, .p = p, .q = q};
    for (int group = 0; group < q; group++)
        ising->shape.n += ising->rows[group] = (size_t)gsel_of_group(samples, group);
    if (ising->shape.n > GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples add up to %zu rows; the limit is %d",
                         ising->shape.n, GSEL_MAX_ROWS);
    return GSEL_OK;
}

static gsel_status read_family(gsel_ising_design *ising, const gsel_graph *file, gsel_error *err)
{
    int p = ising->shape.p, usual_hubs = (p + NODES_PER_HUB - 1) / NODES_PER_HUB;
    gsel_family *family = &ising->family;
    *family = (gsel_family){.kind = (gsel_family_kind)gsel_settings_number(ising->keys, "graph"),
                            .p = p,
                            .hubs = (int)gsel_settings_number_or(ising->keys, "hubs", usual_hubs),
                            .sizes = ising->edges,
                            .given = file};
    if (family->hubs > p)
        return gsel_fail(err, GSEL_BAD_INPUT, "hubs is %d, but there are only %d nodes",
                         family->hubs, p);
    if (has(ising, "hubs") && family->kind != GSEL_FAMILY_HUB)
        return gsel_fail(err, GSEL_BAD_INPUT, "hubs applies only to `graph: hub`");
    if (has(ising, "density") && family->kind != GSEL_FAMILY_RANDOM)
        return gsel_fail(err, GSEL_BAD_INPUT, "density applies only to `graph: random`");

    const gsel_value *density = gsel_settings_find(ising->keys, "density");
    if (density->text && gsel_check_per_group(density, ising->shape.q, err))
        return err->code;
    for (int group = 0; group < ising->shape.q; group++) {
        ising->edges[group] =
            (size_t)(density->text ? round(gsel_of_group(density, group) * gsel_pairs(p)) : p - 1);
        if (ising->edges[group] > MAX_EDGES)
            return gsel_fail(err, GSEL_BAD_INPUT, "density gives %zu edges; the limit is %d",
                             ising->edges[group], MAX_EDGES);
    }
    return GSEL_OK;
}

static gsel_status read_sharing(gsel_ising_design *ising, const gsel_graph *file, gsel_error *err)
{
    static const int SCENARIOS[][SCENARIO_GROUPS] = {
        {0, 0, 0, 0}, {0, 1, 2, 3}, {0, 0, 2, 2}, {0, 0, 0, 3}};
    int scenario = (int)gsel_settings_number_or(ising->keys, "scenario", -1), q = ising->shape.q;
    if (file && file->q > 1 && (scenario >= 0 || has(ising, "overlap")))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s does not apply: the graph file gives each group its graph",
                         scenario >= 0 ? "scenario" : "overlap");
    if (scenario >= 0 && has(ising, "overlap"))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "overlap and scenario both say what groups share; keep one");
    if (scenario >= 0 && q != SCENARIO_GROUPS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "scenario needs four groups, not %d; use `overlap` for other numbers", q);

    ising->overlap = gsel_settings_number_or(ising->keys, "overlap", scenario < 0);
    for (int group = 0; group < q; group++) {
        ising->same_as[group] = scenario < 0 ? group : SCENARIOS[scenario][group];
        if (ising->edges[group] != ising->edges[ising->same_as[group]])
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "density differs between groups that the scenario makes equal; use "
                             "`overlap`");
    }
    return GSEL_OK;
}

static gsel_status check_forest(const gsel_family *family, gsel_error *err)
{
    bool forest = family->kind != GSEL_FAMILY_GRID && family->kind != GSEL_FAMILY_RANDOM;
    gsel_arena arena = {0};
    const gsel_graph *file = family->given;
    for (int group = 0; file && group < file->q && forest; group++) {
        gsel_edge *edges = GSEL_NEW(&arena, gsel_edge, gsel_graph_list(file, group, NULL));
        int *leaders = GSEL_NEW(&arena, int, file->p);
        forest = arena.failed || gsel_edges_are_forest(edges, gsel_graph_list(file, group, edges),
                                                       file->p, leaders);
    }
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return forest ? status
                  : gsel_fail(err, GSEL_BAD_INPUT,
                              "sampler sequential needs a forest, and this graph may have cycles; "
                              "use `sampler: ising`");
}

/* The key that would replace the graph file's weights, or leave them no place; NULL if none. */
static const char *key_against_weights(const gsel_ising_design *ising, const gsel_graph *file)
{
    if (gsel_settings_find(ising->keys, "weight")->given)
        return "weight";
    if (gsel_settings_number(ising->keys, "negative_share") > 0)
        return "negative_share";
    if (file->q > 1 && gsel_settings_number(ising->keys, "flip_share") > 0)
        return "flip_share";
    if (file->q > 1 && gsel_settings_number(ising->keys, "resize_share") > 0)
        return "resize_share";
    if (has(ising, "scenario"))
        return gsel_settings_is(ising->keys, "scenario", "A") ? NULL : "scenario";
    return ising->overlap < 1 ? "overlap" : NULL;
}

static gsel_status check_weights(const gsel_ising_design *ising, const gsel_graph *file,
                                 gsel_error *err)
{
    const char *key = key_against_weights(ising, file);
    if (key)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s conflicts with the weights in the graph file; leave out the key, or "
                         "the file's column of weights",
                         key);
    size_t slot = 0;
    for (int group = 0; group < file->q; group++)
        for (int a = 0; a < file->p; a++)
            for (int b = a + 1; b < file->p; b++, slot++) {
                double weight = ising->weights[slot];
                if (file->edges[slot] && (weight == 0 || fabs(weight) >= MAX_WEIGHT))
                    return gsel_fail(err, GSEL_BAD_INPUT,
                                     "graph gives the edge %s - %s the weight %g; a log odds ratio "
                                     "must be above 0 and below %d in size",
                                     file->names[a], file->names[b], weight, MAX_WEIGHT);
            }
    return GSEL_OK;
}

gsel_status gsel_ising_design_read(const gsel_design *design, gsel_ising_design *ising,
                                   gsel_error *err)
{
    *ising = (gsel_ising_design){.keys = design->keys, .weights = design->weights};
    if (read_shape(ising, design->graph, err) || read_family(ising, design->graph, err) ||
        read_sharing(ising, design->graph, err) ||
        gsel_check_range(gsel_settings_find(design->keys, "main_effect"), err) ||
        gsel_check_range(gsel_settings_find(design->keys, "weight"), err) ||
        (design->weights && check_weights(ising, design->graph, err)))
        return err->code;
    bool sequential = gsel_settings_is(design->keys, "sampler", "sequential");
    return sequential ? check_forest(&ising->family, err) : GSEL_OK;
}
