#include "study/task.h"

#include "base/clock.h"
#include "external/fit.h"
#include "methods/table.h"
#include "score/metrics.h"
#include "simulate/table.h"

enum { CONVERGED, SECONDS, OWN_METRICS };
static const char *const own_names[OWN_METRICS] = {"converged", "seconds"};

const char **gsel_task_metric_names(const gsel_scoring *scoring, int *count, gsel_arena *arena)
{
    int scored = gsel_metrics_count(scoring);
    *count = scored + OWN_METRICS;
    const char **names = GSEL_NEW(arena, const char *, *count);
    for (int metric = 0; names && metric < *count; metric++)
        names[metric] =
            metric < scored ? gsel_metrics_name(scoring, metric) : own_names[metric - scored];
    return names;
}

/* A lone thread's processor time is its running time, less what other programs took from it. */
static double read_timer(const gsel_team *team)
{
    return team->ranks * team->threads == 1 ? gsel_thread_clock() : gsel_clock();
}

static gsel_status fit(const gsel_study_method *arm, const gsel_job *job, gsel_estimate *estimate,
                       double *seconds, gsel_error *err)
{
    if (arm->program)
        return gsel_program_fit(arm->program, job, estimate, seconds, err);
    double started = read_timer(&job->team);
    gsel_status status = gsel_method_run(arm->method, job, estimate, err);
    *seconds = read_timer(&job->team) - started;
    return status;
}

typedef struct recorder {
    const gsel_outline *outline;
    gsel_tally *tally;
    int place;
} recorder;

/* Takes whichever of `values` and `flags` is not NULL. */
static void add_series(const recorder *to, int which, const double *values, const uint8_t *flags)
{
    if ((!values && !flags) || !gsel_series_layout_of(which, to->outline->shapes).path)
        return;
    gsel_series *series = gsel_tally_series(to->tally, to->outline, which,
                                            to->outline->store == GSEL_STORE_ESTIMATES);
    if (!series || series->length == 0)
        return;
    series->count++;
    for (size_t i = 0; i < series->length; i++) {
        double value = values ? values[i] : flags[i];
        series->sums[i] = gsel_sum_add(series->sums[i], gsel_sum_of(value));
        if (series->estimates)
            series->estimates[to->place * series->length + i] = (float)value;
    }
}

static gsel_status record_success(const recorder *to, const gsel_simulator *simulator,
                                  const gsel_truth *truth, const gsel_estimate *estimate,
                                  double seconds, gsel_error *err)
{
    double values[GSEL_MAX_METRICS + OWN_METRICS];
    gsel_curves curves;
    if (gsel_metrics_score(&simulator->scoring, truth, estimate, values, &curves, err) != GSEL_OK)
        return err->code;
    double *own = values + gsel_metrics_count(&simulator->scoring);
    own[CONVERGED] = gsel_estimate_scalar(estimate, "converged");
    own[SECONDS] = seconds;

    gsel_tally *tally = to->tally;
    for (int metric = 0; metric < to->outline->metric_count; metric++)
        tally->metrics[(size_t)metric * tally->replicates + to->place] = values[metric];
    if (to->outline->store >= GSEL_STORE_MEANS) {
        for (int field = 0; field < GSEL_FIELDS; field++)
            add_series(to, field, estimate->fields[field], NULL);
        add_series(to, GSEL_TRUE_EDGE, NULL, truth->graph.edges);
        add_series(to, GSEL_TRUE_WEIGHT, truth->weights, NULL);
        add_series(to, GSEL_TRUE_VERTEX, NULL, truth->vertices);
        add_series(to, GSEL_TRUE_PREDICTOR, NULL, truth->predictors);
        add_series(to, GSEL_ROC_CURVE, curves.has_roc ? curves.roc_sensitivity : NULL, NULL);
        add_series(to, GSEL_CALIBRATION, curves.has_calibration ? curves.calibration : NULL, NULL);
    }
    tally->status[to->place] = GSEL_TASK_OK;
    return gsel_arena_check(&tally->arena, err);
}

static gsel_status record_failure(gsel_tally *tally, int place, gsel_error *err)
{
    tally->status[place] = GSEL_TASK_FAILED;
    tally->reasons[place] = gsel_arena_printf(&tally->arena, "%.1000s", err->message);
    return gsel_arena_check(&tally->arena, err);
}

gsel_status gsel_task_run_and_keep(const gsel_study *study, const gsel_job *resources,
                                   gsel_tally *tally, int place, gsel_task *task, gsel_error *err)
{
    task->arm = gsel_study_arm(study, tally->arm);
    gsel_job *job = &task->job;
    *job = *resources;
    job->data = &task->data;
    job->settings = &task->arm.settings;
    job->structure =
        gsel_study_structure(study, tally->arm, gsel_settings_file(job->settings, "structure"));
    job->against =
        gsel_study_structure(study, tally->arm, gsel_settings_file(job->settings, "against"));
    job->wants_weights |= study->wants_weights;

    gsel_status status = gsel_job_poll(job, err);
    if (status == GSEL_OK)
        status = gsel_study_draw(study, gsel_outline_design(&study->outline, tally->arm),
                                 tally->first + place * tally->step, &task->truth, &task->data, job,
                                 err);
    status = gsel_team_agree(&job->team, status, err);
    double seconds = NAN;
    if (status == GSEL_OK)
        status = fit(&task->arm, job, &task->estimate, &seconds, err);

    if (status == GSEL_NO_FIT || status == GSEL_BAD_INPUT)
        status = record_failure(tally, place, err);
    else if (status == GSEL_OK && job->team.rank == 0)
        status = record_success(&(recorder){&study->outline, tally, place}, study->simulator,
                                &task->truth, &task->estimate, seconds, err);
    return gsel_team_agree(&job->team, status, err);
}

void gsel_task_free(gsel_task *task)
{
    gsel_estimate_free(&task->estimate);
    gsel_data_free(&task->data);
    gsel_truth_free(&task->truth);
}

gsel_status gsel_task_run(const gsel_study *study, const gsel_job *resources, gsel_tally *tally,
                          int place, gsel_error *err)
{
    gsel_task task = {0};
    gsel_status status = gsel_task_run_and_keep(study, resources, tally, place, &task, err);
    gsel_task_free(&task);
    return status;
}
