#include "simulate/table.h"

#include <strings.h>

#include "base/spelling.h"

extern const gsel_simulator gsel_ising_simulator, gsel_profile_simulator, gsel_covariate_simulator,
    gsel_mixed_simulator;

const gsel_simulator *const gsel_simulators[] = {&gsel_ising_simulator, &gsel_profile_simulator,
                                                 &gsel_covariate_simulator, &gsel_mixed_simulator,
                                                 NULL};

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

gsel_status gsel_simulator_draw(const gsel_simulator *simulator, const gsel_design *design,
                                gsel_stream first_root, gsel_stream root, gsel_truth *truth,
                                gsel_data *data, gsel_error *err)
{
    *truth = (gsel_truth){0};
    *data = (gsel_data){0};
    bool redraw = gsel_settings_number(design->keys, "redraw_graph") != 0;
    gsel_stream of_truth = gsel_stream_named(redraw ? root : first_root, simulator->name);
    gsel_stream of_data = gsel_stream_named(root, simulator->name);
    gsel_status status = simulator->draw(design, gsel_stream_named(of_truth, "truth"),
                                         gsel_stream_named(of_data, "data"), truth, data, err);
    return status == GSEL_OK ? gsel_data_name_rest(data, err) : status;
}
