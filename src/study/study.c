#include "study/study.h"

#include <string.h>

#include "graph/profile.h"
#include "methods/table.h"
#include "simulate/table.h"

gsel_settings gsel_study_keys(const gsel_study *study, size_t design)
{
    gsel_settings keys = study->data;
    for (int key = 0; key < study->outline.key_count; key++) {
        int value = gsel_outline_design_value(&study->outline, design, key);
        if (value >= 0)
            keys.values[study->swept[key].setting] = study->swept[key].values[value];
    }
    return keys;
}

gsel_design gsel_study_design(const gsel_study *study, size_t design, const gsel_settings *keys)
{
    int graph = study->outline.design_graphs[design];
    if (graph < 0)
        return (gsel_design){.keys = keys};
    const gsel_named_graph *file = &study->outline.graphs[graph];
    return (gsel_design){keys, &file->graph, file->weights, file->fitted};
}

int gsel_settings_reading(const gsel_settings *settings)
{
    for (int i = 0; i < settings->count; i++) {
        const char *choices = settings->values[i].setting->choices;
        if (choices && strcmp(choices, GSEL_READINGS) == 0)
            return i;
    }
    return -1;
}

void gsel_settings_follow_reading(gsel_settings *settings, const gsel_settings *data_keys)
{
    int own = gsel_settings_reading(settings), of_data = gsel_settings_reading(data_keys);
    if (own < 0 || of_data < 0 || settings->values[own].given)
        return;
    settings->values[own].text = data_keys->values[of_data].text;
    settings->values[own].number = data_keys->values[of_data].number;
}

gsel_study_method gsel_study_arm(const gsel_study *study, size_t arm)
{
    const gsel_outline *outline = &study->outline;
    int method = gsel_outline_method(outline, arm);
    gsel_study_method own = study->methods[method];
    for (int key = 0; key < outline->key_count; key++)
        if (outline->keys[key].method == method)
            own.settings.values[study->swept[key].setting] =
                study->swept[key].values[gsel_outline_value(outline, arm, key)];
    gsel_settings keys = gsel_study_keys(study, gsel_outline_design(outline, arm));
    gsel_settings_follow_reading(&own.settings, &keys);
    return own;
}

gsel_cost gsel_study_cost(const gsel_study *study, size_t arm)
{
    const gsel_shape *shape = &study->outline.shapes[gsel_outline_design(&study->outline, arm)];
    gsel_study_method own = gsel_study_arm(study, arm);
    gsel_cost cost = gsel_method_cost(own.method, shape, &own.settings);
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

static gsel_status draw_outside(const gsel_study *study, gsel_draw_request request,
                                gsel_truth *truth, gsel_data *data, gsel_error *err)
{
    gsel_data names;
    request.like = &names;
    gsel_status status = gsel_outline_names(&study->outline, request.design, &names, err);
    if (status == GSEL_OK)
        status = gsel_generator_draw(study->generator, &request, truth, data, err);
    gsel_data_free(&names);
    return status;
}

gsel_status gsel_study_draw(const gsel_study *study, size_t design, int replicate,
                            gsel_truth *truth, gsel_data *data, gsel_job *job, gsel_error *err)
{
    gsel_settings keys = gsel_study_keys(study, design);
    gsel_design own = gsel_study_design(study, design, &keys);
    gsel_stream root = root_of(study, replicate);
    if (job)
        job->stream = gsel_stream_named(root, "fit");
    if (study->generator) {
        gsel_draw_request request = {&keys, design, study->outline.seed, replicate,
                                     .monitor = job ? &job->monitor : &(gsel_monitor){0}};
        return draw_outside(study, request, truth, data, err);
    }
    return gsel_simulator_draw(study->simulator, &own, root_of(study, 0), root, truth, data, err);
}

void gsel_study_free(gsel_study *study)
{
    if (study->generator)
        gsel_generator_close(study->generator);
    for (int method = 0; method < study->outline.method_count; method++)
        if (study->methods[method].program)
            gsel_program_close(study->methods[method].program);
    gsel_arena_free(&study->arena);
    *study = (gsel_study){0};
}
