/* Learns the shape and the names of an outside generator's data, by running it. */
#include <string.h>

#include "study/loading.h"

/* A generator may fail on some replicates, as a method may. */
enum { MOST_TRIES = 5 };

typedef struct sample {
    gsel_truth truth;
    gsel_data data;
} sample;

static void free_sample(sample *drawn)
{
    gsel_truth_free(&drawn->truth);
    gsel_data_free(&drawn->data);
}

static bool have_same_values(const gsel_data *first, const gsel_data *second)
{
    if (first->shape.n != second->shape.n)
        return false;
    for (int variable = 0; variable < first->shape.p; variable++)
        for (size_t row = 0; row < first->shape.n; row++) {
            double a = gsel_data_value(first, variable, row);
            double b = gsel_data_value(second, variable, row);
            if (a != b && !(isnan(a) && isnan(b)))
                return false;
        }
    return true;
}

/* Whether the request gives those data; false if it fails. */
static bool gives(gsel_program *program, gsel_draw_request request, const gsel_data *data)
{
    sample again;
    gsel_error ignored;
    request.like = data;
    bool same =
        gsel_program_draw(program, &request, &again.truth, &again.data, &ignored) == GSEL_OK &&
        have_same_values(data, &again.data);
    free_sample(&again);
    return same;
}

/* Shards, restarts and added methods draw a data set anew, and must get the same one. */
static gsel_status check_seeding(gsel_study *study, gsel_draw_request request,
                                 const gsel_data *data, gsel_error *err)
{
    gsel_program *program = study->generator->program;
    if (!gives(program, request, data))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "command gave other data when it was run again with the same seed; take "
                         "all of its random numbers from %s",
                         gsel_program_serves(program) ? "the argument `seed`" : "{seed}");
    request.replicate++;
    study->repeats_data = study->outline.replicates > 1 && gives(program, request, data);
    return GSEL_OK;
}

gsel_status gsel_loading_probe(gsel_loading *loading, size_t design, bool *missing, gsel_error *err)
{
    gsel_study *study = loading->study;
    gsel_settings keys = gsel_study_keys(study, design);
    gsel_draw_request request = {.keys = &keys,
                                 .seed = study->outline.seed,
                                 .replicate = -1,
                                 .monitor = &loading->options->monitor};
    sample first = {0};
    gsel_status status = GSEL_NO_FIT;
    while (status == GSEL_NO_FIT && request.replicate + 1 < MOST_TRIES) {
        request.replicate++;
        free_sample(&first);
        status =
            gsel_program_draw(study->generator->program, &request, &first.truth, &first.data, err);
    }
    if (status == GSEL_OK && design == 0)
        status = check_seeding(study, request, &first.data, err);
    if (status == GSEL_OK) {
        *missing = gsel_data_missing(&first.data) > 0;
        study->outline.shapes[design] = first.data.shape;
        status = gsel_loading_add_names(loading, &first.data, &study->outline.design_graphs[design],
                                        err);
    }
    free_sample(&first);
    return status;
}
