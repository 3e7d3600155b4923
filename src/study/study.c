#include "study/study.h"

#include "simulate/table.h"
#include "study/loading.h"

gsel_settings gsel_study_keys(const gsel_study *study, size_t design)
{
    gsel_settings keys = study->data;
    for (int key = 0; key < study->outline.key_count; key++) {
        int value = gsel_outline_design_value(&study->outline, design, key);
        if (value >= 0)
            keys.values[study->axes[key].setting] = study->axes[key].values[value];
    }
    return keys;
}

gsel_study_method gsel_study_arm(const gsel_study *study, size_t arm)
{
    const gsel_outline *outline = &study->outline;
    int method = gsel_outline_method(outline, arm);
    gsel_study_method own = study->methods[method];
    for (int key = 0; key < outline->key_count; key++)
        if (outline->keys[key].method == method)
            own.settings.values[study->axes[key].setting] =
                study->axes[key].values[gsel_outline_value(outline, arm, key)];
    return own;
}

gsel_cost gsel_study_cost(const gsel_study *study, size_t arm)
{
    const gsel_shape *shape = &study->outline.shapes[gsel_outline_design(&study->outline, arm)];
    gsel_study_method own = gsel_study_arm(study, arm);
    gsel_cost cost = own.method->cost(shape, &own.settings);
    double values = (double)shape->n * (shape->p + shape->covariates);
    double edges = (double)shape->q * (double)gsel_pairs(shape->p);
    cost.seconds += 1e-5 + 3e-8 * values + 1e-7 * edges;
    cost.bytes += (shape->kind == GSEL_BINARY ? 1 : 8) * values + 64 * edges;
    return cost;
}

static gsel_stream root_of(const gsel_study *study, int replicate)
{
    gsel_study_roots *roots = study->roots;
    pthread_mutex_lock(&roots->lock);
    if (!roots->made[replicate])
        roots->streams[replicate] = gsel_stream_root(study->outline.seed, replicate);
    roots->made[replicate] = true;
    pthread_mutex_unlock(&roots->lock);
    return roots->streams[replicate];
}

gsel_status gsel_study_draw(const gsel_study *study, size_t design, int replicate,
                            gsel_truth *truth, gsel_data *data, gsel_stream *stream,
                            gsel_error *err)
{
    gsel_settings keys = gsel_study_keys(study, design);
    int graph = study->outline.design_graphs[design];
    gsel_design own = {&keys, graph < 0 ? NULL : &study->outline.graphs[graph].graph};
    gsel_stream root = root_of(study, replicate);
    if (stream)
        *stream = gsel_simulator_stream(study->simulator, &own, root);
    return gsel_simulator_draw(study->simulator, &own, root_of(study, 0), root, truth, data, err);
}

void gsel_study_free(gsel_study *study)
{
    gsel_arena_free(&study->arena);
    *study = (gsel_study){0};
}
