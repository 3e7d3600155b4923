#include "engine/trial.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "engine/signals.h"
#include "study/task.h"

/* A package that is found missing later still stops the study, and fails no task. */
static const double trial_seconds = 3;

static bool time_is_up(void *deadline)
{
    return gsel_clock() > *(double *)deadline || gsel_signals_want_stop(NULL);
}

static bool has_run(const gsel_outline *stored, const gsel_method *method)
{
    for (int i = 0; stored && i < stored->method_count; i++)
        if (strcmp(stored->method_names[i], method->name) == 0 &&
            stored->method_revisions[i] == method->revision)
            return true;
    return false;
}

static gsel_status try_arm(const gsel_study *study, size_t arm, const char *label, gsel_error *err)
{
    double deadline = gsel_clock() + trial_seconds;
    gsel_job resources = {.team = GSEL_TEAM_OF(1), .monitor = {&deadline, .stop = time_is_up}};
    gsel_tally tally = {0};
    gsel_status status = gsel_tally_reset(&tally, &study->outline, (gsel_tasks){arm, 0, 1, 1}, err);
    if (status == GSEL_OK)
        status = gsel_task_run(study, &resources, &tally, 0, err);
    if (status == GSEL_OK && tally.status[0] == GSEL_TASK_FAILED)
        fprintf(stderr, "A trial of %s failed, and the study goes on: %s\n", label,
                tally.reasons[0]);
    gsel_tally_free(&tally);
    return status == GSEL_STOPPED && !gsel_signals_want_stop(NULL) ? GSEL_OK : status;
}

gsel_status gsel_trial_of_programs(const gsel_study *study, const gsel_outline *stored,
                                   gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    *err = (gsel_error){0};
    int previous = -1;
    for (size_t arm = 0; arm < outline->variants; arm++) {
        int method = gsel_outline_method(outline, arm);
        const gsel_study_method *own = &study->methods[method];
        if (method == previous || !own->program || has_run(stored, own->method))
            continue;
        previous = method;
        gsel_error problem;
        gsel_status status = try_arm(study, arm, outline->labels[method], &problem);
        if (status == GSEL_IO_FAILED)
            gsel_fail_also(err, GSEL_BAD_INPUT, "%s: %s", outline->labels[method], problem.message);
        else if (status != GSEL_OK)
            return gsel_fail(err, status, "%s", problem.message);
    }
    return err->code;
}
