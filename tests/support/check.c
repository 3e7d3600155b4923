#include "support/check.h"

#include <stdlib.h>
#include <string.h>

gsel_rng test_rng(int seed)
{
    return gsel_rng_start(gsel_stream_root(seed, 0));
}

gsel_settings test_settings(const gsel_setting *const *lists, const char *words, gsel_arena *arena)
{
    gsel_settings settings;
    assert_ok(gsel_settings_init(&settings, lists, arena, &err));
    char *rest = gsel_arena_printf(arena, "%s", words);
    for (char *word; (word = strtok_r(rest, " ", &rest));) {
        const char *name = strsep(&word, "=");
        assert_ok(gsel_settings_set(&settings, name, word, arena, &err));
    }
    return settings;
}

gsel_job test_job(const gsel_data *data, int seed)
{
    gsel_job job = {.data = data,
                    .stream = gsel_stream_root(seed, 0),
                    .team = GSEL_TEAM_OF(1),
                    .wants_weights = true};
    assert_ok(gsel_simd_choose(getenv("GRAPHSEL_SIMD"), &job.simd, &err));
    return job;
}

gsel_status test_run(const char *method, const char *words, gsel_job job, gsel_estimate *estimate,
                     gsel_error *err)
{
    const gsel_method *entry;
    if (gsel_method_find(method, &entry, err) != GSEL_OK)
        fail_msg("%s", err->message);
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(entry->settings, words, &arena);
    job.settings = &settings;
    gsel_status status = gsel_method_run(entry, &job, estimate, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_estimate test_fit(const char *method, const char *words, const gsel_data *data, int seed)
{
    gsel_estimate estimate;
    assert_ok(test_run(method, words, test_job(data, seed), &estimate, &err));
    return estimate;
}

void test_simulate(const char *model, const char *words, int seed, gsel_truth *truth,
                   gsel_data *data)
{
    const gsel_simulator *simulator;
    assert_ok(gsel_simulator_find(model, &simulator, &err));
    gsel_arena arena = {0};
    gsel_settings keys = test_settings(simulator->keys, words, &arena);
    gsel_stream root = gsel_stream_root(seed, 0);
    assert_ok(gsel_simulator_draw(simulator, &(gsel_design){.keys = &keys}, root, root, truth, data,
                                  &err));
    gsel_arena_free(&arena);
}

gsel_data test_ring(int nodes)
{
    enum { DRAWS = 30, MOST_NODES = 16 };
    assert_true(nodes <= MOST_NODES);
    gsel_data data;
    size_t n = (size_t)nodes * DRAWS;
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_CONTINUOUS, .p = nodes, .q = 1}, &n, &err));
    gsel_rng rng = test_rng(5);
    for (int draw = 0; draw < DRAWS; draw++) {
        double row[MOST_NODES] = {0};
        for (int v = 0; v < nodes; v++) {
            double signal = gsel_rng_normal(&rng);
            for (int step = 0; step < nodes; step++)
                row[(v + step) % nodes] += signal * pow(0.5, step);
        }
        for (int turn = 0; turn < nodes; turn++)
            for (int v = 0; v < nodes; v++)
                data.values[v * n + (size_t)draw * nodes + turn] = row[(v + turn) % nodes];
    }
    return data;
}
