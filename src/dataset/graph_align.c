#include "csv/excerpt.h"
#include "csv/name_index.h"
#include "dataset/graph_file.h"

typedef struct name_list {
    const char *const *names;
    int count;
} name_list;

/* The position of each of the file's names among the owner's; NULL on failure. */
static int *find_positions(name_list own, name_list known, const char *what, const char *owner,
                           gsel_arena *arena, gsel_error *err)
{
    gsel_name_index index = gsel_name_index_new(known.count, arena);
    int *positions = GSEL_NEW(arena, int, own.count);
    for (int i = 0; i < known.count && !arena->failed; i++)
        gsel_name_index_add(&index, known.names[i]);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return NULL;
    for (int i = 0; i < own.count; i++) {
        positions[i] = gsel_name_index_find(&index, own.names[i]);
        if (positions[i] < 0) {
            gsel_fail(err, GSEL_BAD_INPUT, "the %s %s is not in %s; did you mean %s?", what,
                      GSEL_QUOTED(own.names[i]), owner,
                      GSEL_QUOTED(gsel_name_index_nearest(&index, own.names[i])));
            return NULL;
        }
    }
    return positions;
}

static void copy_group(const gsel_graph_table *from, int from_group, gsel_graph_table *to,
                       int to_group, const int *vertices)
{
    int p = from->graph.p;
    size_t source = from_group * gsel_pairs(p), first_target = to_group * gsel_pairs(to->graph.p);
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++, source++) {
            size_t target = first_target + gsel_pair_index(to->graph.p, vertices[a], vertices[b]);
            to->graph.edges[target] = from->graph.edges[source];
            for (int column = 0; column < GSEL_GRAPH_NUMBERS; column++)
                if (from->numbers[column])
                    to->numbers[column][target] = from->numbers[column][source];
        }
}

gsel_status gsel_graph_file_align(gsel_graph_table *file, const gsel_graph *order,
                                  const char *owner, gsel_arena *arena, gsel_error *err)
{
    const gsel_graph_table old = *file;
    bool is_common = !*old.graph.group_names[0] || (old.graph.q == 1 && order->q == 1);
    const int *vertices =
        find_positions((name_list){old.graph.names, old.graph.p},
                       (name_list){order->names, order->p}, "vertex", owner, arena, err);
    const int *groups =
        !vertices
            ? NULL
            : find_positions((name_list){old.graph.group_names, is_common ? 0 : old.graph.q},
                             (name_list){order->group_names, order->q}, "group", owner, arena, err);
    if (!groups)
        return gsel_fail_at(err, "%s", file->path);

    file->graph = gsel_graph_new(order->p, order->q, arena);
    file->graph.names = order->names;
    file->graph.group_names = order->group_names;
    for (int column = 0; column < GSEL_GRAPH_NUMBERS; column++)
        if (old.numbers[column])
            file->numbers[column] =
                gsel_graph_numbers_new(column, order->q * gsel_pairs(order->p), arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    for (int group = 0; group < (is_common ? order->q : old.graph.q); group++)
        copy_group(&old, is_common ? 0 : group, file, is_common ? group : groups[group], vertices);
    return GSEL_OK;
}

gsel_status gsel_graph_file_load_weighted(const char *path, const char *encoding,
                                          const gsel_data *names, gsel_named_graph *loaded,
                                          gsel_arena *arena, gsel_error *err)
{
    *loaded = (gsel_named_graph){0};
    gsel_graph_table file;
    gsel_graph order = names ? gsel_data_order(names) : (gsel_graph){0};
    if (gsel_graph_file_read(path, encoding, &file, arena, err) ||
        gsel_graph_file_check_selects(&file, err) ||
        (names && gsel_graph_file_align(&file, &order, "the data", arena, err)))
        return err->code;
    double *weights = file.numbers[GSEL_GRAPH_WEIGHT];
    for (size_t slot = 0; weights && slot < file.graph.q * gsel_pairs(file.graph.p); slot++)
        if (!file.graph.edges[slot])
            weights[slot] = 0;
    *loaded = (gsel_named_graph){.graph = file.graph, .weights = weights};
    return GSEL_OK;
}

gsel_status gsel_graph_file_load(const char *path, const char *encoding, const gsel_data *names,
                                 gsel_graph *graph, gsel_arena *arena, gsel_error *err)
{
    gsel_named_graph loaded;
    gsel_status status = gsel_graph_file_load_weighted(path, encoding, names, &loaded, arena, err);
    *graph = loaded.graph;
    return status;
}
