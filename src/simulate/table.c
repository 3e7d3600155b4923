#include "simulate/table.h"

#include <strings.h>

#include "base/spelling.h"
#include "simulate/fitted_model.h"

extern const gsel_simulator gsel_ising_simulator, gsel_profile_simulator, gsel_covariate_simulator,
    gsel_mixed_simulator, gsel_fitted_simulator;

const gsel_simulator *const gsel_simulators[] = {&gsel_ising_simulator,     &gsel_profile_simulator,
                                                 &gsel_covariate_simulator, &gsel_mixed_simulator,
                                                 &gsel_fitted_simulator,    NULL};

gsel_status gsel_simulator_find(const char *name, const gsel_simulator **simulator, gsel_error *err)
{
    gsel_spelling spelling = {.typed = name};
    for (const gsel_simulator *const *entry = gsel_simulators; *entry; entry++) {
        if (strcasecmp((*entry)->name, name) == 0) {
            *simulator = *entry;
            return GSEL_OK;
        }
        gsel_spelling_offer(&spelling, (*entry)->name);
    }
    return gsel_fail(err, GSEL_BAD_INPUT, "unknown model '%s'; did you mean '%s'?", name,
                     spelling.nearest);
}

static void copy_names(const char **to, const char *const *from, int count, gsel_arena *arena)
{
    for (int i = 0; from && i < count; i++)
        to[i] = *from[i] ? gsel_arena_printf(arena, "%s", from[i]) : NULL;
}

static gsel_status name_data(const gsel_design *design, gsel_data *data, gsel_error *err)
{
    const gsel_graph *file = design->graph;
    if (file)
        copy_names(data->names, file->names, file->p, &data->arena);
    if (file && file->q > 1)
        copy_names(data->group_names, file->group_names, file->q, &data->arena);
    if (design->fitted)
        copy_names(data->covariate_names, design->fitted->covariate_names, data->shape.covariates,
                   &data->arena);
    return gsel_data_name_rest(data, err);
}

gsel_status gsel_simulator_draw(const gsel_simulator *simulator, const gsel_design *design,
                                gsel_stream first_root, gsel_stream root, gsel_truth *truth,
                                gsel_data *data, gsel_error *err)
{
    *truth = (gsel_truth){0};
    *data = (gsel_data){0};
    const gsel_value *redraws = gsel_settings_find(design->keys, "redraw_graph");
    bool redraw = redraws && redraws->number != 0;
    gsel_stream of_truth = gsel_stream_named(redraw ? root : first_root, simulator->name);
    gsel_stream of_data = gsel_stream_named(root, simulator->name);
    gsel_status status = simulator->draw(design, gsel_stream_named(of_truth, "truth"),
                                         gsel_stream_named(of_data, "data"), truth, data, err);
    return status == GSEL_OK ? name_data(design, data, err) : status;
}
