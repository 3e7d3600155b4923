#include "engine/plan.h"

#include "base/clock.h"
#include "base/numeric.h"
#include "engine/queue.h"
#include "engine/signals.h"
#include "study/task.h"

enum { TRIALS = 4, MOST_TRIAL_TASKS = 200 };

/* A trial repeats its task for at least the first of these, and is cut short at the second. */
static const double least_trial_seconds = 0.03, most_trial_seconds = 0.7;
static const gsel_cost largest_trial = {.seconds = 60, .bytes = 1e9};

/* Compressed bytes for each value, as measured on Ising studies. */
static const double per_metric = 4, per_mean = 3, per_estimate = 1.5, empty_file = 4e4;

typedef struct sample {
    double triable, passed; /* predicted seconds: of all arms small enough to try; of those seen */
    int trials;
    double ratios; /* summed over the trials: measured seconds over predicted */
    int metrics;   /* what the method gives, once a trial has finished */
    bool gives[GSEL_SERIES];
} sample;

typedef struct stopwatch {
    clockid_t clock;
    double limit, started, fraction_done;
} stopwatch;

/* An outside program works on no thread of ours, and does not say how far it has come. */
static stopwatch start_stopwatch(const gsel_study *study, size_t arm)
{
    if (study->generator || study->methods[gsel_outline_method(&study->outline, arm)].program)
        return (stopwatch){CLOCK_MONOTONIC, largest_trial.seconds, .started = gsel_clock()};
    return (stopwatch){CLOCK_THREAD_CPUTIME_ID, most_trial_seconds, .started = gsel_thread_clock()};
}

static double seconds_on(const stopwatch *watch)
{
    return gsel_read_clock(watch->clock) - watch->started;
}

static bool time_is_up(void *watch)
{
    return seconds_on(watch) > ((stopwatch *)watch)->limit || gsel_signals_want_stop(NULL);
}

static void note_progress(void *watch, double fraction_done)
{
    ((stopwatch *)watch)->fraction_done = fraction_done;
}

static void note_outputs(sample *own, const gsel_outline *outline, const gsel_tally *tally)
{
    int metrics = 0;
    for (int metric = 0; metric < outline->metric_count; metric++)
        metrics += gsel_tally_metric(tally, metric) != NULL;
    own->metrics = GSEL_MAX(own->metrics, metrics);
    for (int series = 0; series < GSEL_SERIES; series++)
        own->gives[series] |= tally->series[series].count > 0;
}

/* `ratio` is how many times its prediction one task of the arm takes. */
static gsel_status try_arm(const gsel_study *study, gsel_simd simd, size_t arm, sample *own,
                           double *ratio, gsel_error *err)
{
    stopwatch watch = start_stopwatch(study, arm);
    gsel_job resources = {.team = GSEL_TEAM_OF(1),
                          .simd = simd,
                          .monitor = {&watch, .stop = time_is_up, .progress = note_progress}};
    gsel_tasks tasks = {arm, 0, 1, GSEL_MIN(study->outline.replicates, MOST_TRIAL_TASKS)};
    gsel_tally tally = {0};
    gsel_status status = gsel_tally_reset(&tally, &study->outline, tasks, err);
    int done = 0;
    while (status == GSEL_OK && done < tasks.count &&
           (done == 0 || seconds_on(&watch) < least_trial_seconds)) {
        watch.fraction_done = 0;
        status = gsel_task_run(study, &resources, &tally, done, err);
        done += status == GSEL_OK;
    }
    *ratio = seconds_on(&watch) / gsel_study_cost(study, arm).seconds;
    double tasks_done = done + (status == GSEL_STOPPED ? watch.fraction_done : 0);
    *ratio = tasks_done > 0 ? *ratio / tasks_done : fmax(*ratio, 1);
    if (done > 0)
        note_outputs(own, &study->outline, &tally);
    gsel_tally_free(&tally);
    return status == GSEL_STOPPED && !gsel_signals_want_stop(NULL) ? GSEL_OK : status;
}

static double triable_seconds(const gsel_study *study, size_t arm)
{
    gsel_cost cost = gsel_study_cost(study, arm);
    bool small = cost.seconds <= largest_trial.seconds && cost.bytes <= largest_trial.bytes;
    return small ? cost.seconds * gsel_shard_tasks(&study->outline, arm).count : 0;
}

/* Trials are spread evenly over a method's predicted time, so costly arms count the most. */
static gsel_status run_trials(const gsel_study *study, gsel_simd simd, sample *samples,
                              gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    for (size_t arm = 0; arm < outline->arms; arm++)
        samples[gsel_outline_method(outline, arm)].triable += triable_seconds(study, arm);
    for (size_t arm = 0; arm < outline->arms; arm++) {
        sample *own = &samples[gsel_outline_method(outline, arm)];
        own->passed += triable_seconds(study, arm);
        int due = own->triable > 0 ? (int)lround(TRIALS * own->passed / own->triable) : 0;
        if (due == own->trials)
            continue;
        double ratio;
        if (try_arm(study, simd, arm, own, &ratio, err) != GSEL_OK)
            return err->code;
        own->ratios += ratio * (due - own->trials);
        own->trials = due;
    }
    return GSEL_OK;
}

static void assume_usual_outputs(sample *own)
{
    static const int usual[] = {GSEL_EDGE_SELECTED, GSEL_EDGE_PROBABILITY, GSEL_EDGE_MCSE,
                                GSEL_TRUE_EDGE,     GSEL_TRUE_WEIGHT,      GSEL_ROC_CURVE};
    own->metrics = 10;
    for (size_t i = 0; i < GSEL_COUNT(usual); i++)
        own->gives[usual[i]] = true;
}

static void add_storage(gsel_plan *plan, const gsel_outline *outline, size_t arm, const sample *own,
                        double tasks, double seconds)
{
    double values = 0;
    for (int series = 0; series < GSEL_SERIES && outline->store >= GSEL_STORE_MEANS; series++) {
        if (!own->gives[series])
            continue;
        gsel_series_layout layout =
            gsel_series_layout_of(series, &outline->shapes[gsel_outline_design(outline, arm)]);
        values += (double)(layout.lengths[0] * layout.lengths[1]);
    }
    double estimates = outline->store == GSEL_STORE_ESTIMATES ? tasks * values : 0;
    double records = fmin(tasks, ceil(tasks * seconds / GSEL_BATCH_SECONDS));
    plan->file_bytes += per_metric * tasks * own->metrics + per_estimate * estimates +
                        (tasks > 0 ? per_mean * values : 0);
    plan->journal_bytes += sizeof(double) * tasks * own->metrics + sizeof(float) * estimates +
                           per_mean * records * values;
}

static void add_tasks(gsel_method_plan *plan, size_t tasks, gsel_cost each)
{
    plan->tasks += tasks;
    plan->seconds += (double)tasks * each.seconds;
    plan->longest = fmax(plan->longest, each.seconds);
    plan->bytes = fmax(plan->bytes, each.bytes);
}

gsel_status gsel_plan_make(gsel_plan *plan, const gsel_study *study, gsel_simd simd,
                           gsel_arena *arena, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    *plan = (gsel_plan){.methods = GSEL_NEW(arena, gsel_method_plan, outline->method_count),
                        .file_bytes = empty_file};
    sample *samples = GSEL_NEW(arena, sample, outline->method_count);
    if (gsel_arena_check(arena, err) || run_trials(study, simd, samples, err))
        return err->code;
    for (size_t arm = 0; arm < outline->arms; arm++) {
        int method = gsel_outline_method(outline, arm),
            tasks = gsel_shard_tasks(outline, arm).count;
        sample *own = &samples[method];
        if (own->metrics == 0)
            assume_usual_outputs(own);
        gsel_cost each = gsel_study_cost(study, arm);
        plan->methods[method].timed = own->trials > 0;
        each.seconds *= own->trials > 0 ? own->ratios / own->trials : 1;
        add_tasks(&plan->methods[method], tasks, each);
        add_tasks(&plan->all, tasks, each);
        add_storage(plan, outline, arm, own, tasks, each.seconds);
    }
    return GSEL_OK;
}
