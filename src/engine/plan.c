#include "engine/plan.h"

#include "base/clock.h"
#include "base/numeric.h"
#include "engine/queue.h"
#include "engine/signals.h"
#include "study/task.h"

/* A method's tasks are tried until their mean time is known this well, from at least so many. */
enum { LEAST_TRIALS = 16, MOST_TRIALS = 2000 };
static const double relative_error = 0.08, least_seconds = 0.1;

/* Failing that, its trials end after this share of its estimated time, within these bounds. */
static const double share_for_trials = 0.02, least_budget = 3, most_budget = 30;

/* No task is tried that is predicted to need more than this; any is cut short at that time. */
static const gsel_cost largest_trial = {.seconds = 60, .bytes = 1e9};

/* Bytes after compression, which leaves almost nothing of a zero but must give the place of a rare
 * value. A mean is kept twice. */
static const double per_metric = 3, per_mean = 7, per_fraction = 3.5, per_place = 4;
static const double empty_file = 2.5e4, per_series = 1.5e3, per_journal_sum = 3;

typedef struct sample {
    int trials;
    double ratios, squares; /* summed over the trials: measured seconds over predicted */
    double longest;         /* of the trials, in seconds */
    int metrics;            /* what the method gives, once a trial has finished */
    /* Of each series, over the trials: its values, those that are 1, and the others that are not 0.
     */
    double values[GSEL_SERIES], flags[GSEL_SERIES], fractions[GSEL_SERIES];
} sample;

typedef struct stopwatch {
    clockid_t clock;
    double started, fraction_done;
} stopwatch;

/* An outside program works on no thread of ours, and does not say how far it has come. */
static stopwatch start_stopwatch(const gsel_study *study, size_t arm)
{
    if (study->generator || study->methods[gsel_outline_method(&study->outline, arm)].program)
        return (stopwatch){CLOCK_MONOTONIC, .started = gsel_clock()};
    return (stopwatch){CLOCK_THREAD_CPUTIME_ID, .started = gsel_thread_clock()};
}

static double seconds_on(const stopwatch *watch)
{
    return gsel_read_clock(watch->clock) - watch->started;
}

static bool time_is_up(void *watch)
{
    return seconds_on(watch) > largest_trial.seconds || gsel_signals_want_stop(NULL);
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
        for (size_t i = 0; tally->series[series].count > 0 && i < tally->series[series].length;
             i++) {
            double value = gsel_series_mean(&tally->series[series], i);
            own->values[series]++;
            own->flags[series] += value == 1;
            own->fractions[series] += value != 0 && value != 1;
        }
}

/* The time of one task, which for one that is cut short comes from how far it got. */
static gsel_status try_task(const gsel_study *study, gsel_simd simd, gsel_tasks task, sample *own,
                            double *seconds, gsel_error *err)
{
    stopwatch watch = start_stopwatch(study, task.arm);
    gsel_job resources = {.team = GSEL_TEAM_OF(1),
                          .simd = simd,
                          .monitor = {&watch, .stop = time_is_up, .progress = note_progress}};
    gsel_tally tally = {0};
    gsel_status status = gsel_tally_reset(&tally, &study->outline, task, err);
    if (status == GSEL_OK)
        status = gsel_task_run(study, &resources, &tally, 0, err);
    *seconds = seconds_on(&watch);
    if (status == GSEL_OK)
        note_outputs(own, &study->outline, &tally);
    else if (watch.fraction_done > 0)
        *seconds /= watch.fraction_done;
    gsel_tally_free(&tally);
    return status == GSEL_STOPPED && !gsel_signals_want_stop(NULL) ? GSEL_OK : status;
}

/* One method's arms that are small enough to try. */
typedef struct candidates {
    size_t count, tasks;
    size_t *arms;
    double *cumulative; /* their predicted seconds */
} candidates;

static void list_candidates(const gsel_study *study, int method, candidates *list)
{
    const gsel_outline *outline = &study->outline;
    double seconds = 0;
    list->count = list->tasks = 0;
    for (size_t arm = 0; arm < outline->arms; arm++) {
        int tasks =
            gsel_outline_method(outline, arm) == method ? gsel_shard_tasks(outline, arm).count : 0;
        gsel_cost cost = tasks > 0 ? gsel_study_cost(study, arm) : (gsel_cost){0};
        if (tasks == 0 || cost.seconds > largest_trial.seconds || cost.bytes > largest_trial.bytes)
            continue;
        list->arms[list->count] = arm;
        list->cumulative[list->count++] = seconds += tasks * cost.seconds;
        list->tasks += tasks;
    }
}

/* Multiples of the golden ratio spread any number of trials evenly over the predicted time, so
 * costly arms count the most, and the mean ratio to the prediction is that of the whole. */
static size_t arm_of_trial(const candidates *list, int trial)
{
    double point = fmod(0.5 + trial * (sqrt(5) - 1) / 2, 1) * list->cumulative[list->count - 1];
    size_t low = 0, high = list->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->cumulative[middle] < point)
            low = middle + 1;
        else
            high = middle;
    }
    return list->arms[low];
}

static bool has_tried_enough(const sample *own, const candidates *list, double spent)
{
    if (own->trials == 0)
        return false;
    double mean = own->ratios / own->trials, variance = own->squares / own->trials - mean * mean;
    double budget = share_for_trials * mean * list->cumulative[list->count - 1];
    return spent >= fmin(fmax(budget, least_budget), most_budget) ||
           (size_t)own->trials >= GSEL_MIN(list->tasks, MOST_TRIALS) ||
           (own->trials >= LEAST_TRIALS && spent >= least_seconds &&
            variance <= own->trials * pow(relative_error * mean, 2));
}

static gsel_status try_method(const gsel_study *study, gsel_simd simd, const candidates *list,
                              sample *own, gsel_error *err)
{
    double spent = 0;
    for (int trial = 0; list->count > 0 && !has_tried_enough(own, list, spent); trial++) {
        gsel_tasks task = {arm_of_trial(list, trial), trial % study->outline.replicates, 1, 1};
        double seconds;
        if (try_task(study, simd, task, own, &seconds, err) != GSEL_OK)
            return err->code;
        /* The first pays for starting up, which a quick task would multiply. */
        if (trial == 0 && seconds < least_budget)
            continue;
        double ratio = seconds / gsel_study_cost(study, task.arm).seconds;
        own->trials++;
        own->ratios += ratio;
        own->squares += ratio * ratio;
        own->longest = fmax(own->longest, seconds);
        spent += seconds;
    }
    return GSEL_OK;
}

static gsel_status run_trials(const gsel_study *study, gsel_simd simd, sample *samples,
                              gsel_arena *arena, gsel_error *err)
{
    size_t arms = study->outline.arms;
    candidates list = {.arms = GSEL_NEW(arena, size_t, arms), GSEL_NEW(arena, double, arms)};
    gsel_status status = gsel_arena_check(arena, err);
    for (int method = 0; method < study->outline.method_count && status == GSEL_OK; method++) {
        list_candidates(study, method, &list);
        status = try_method(study, simd, &list, &samples[method], err);
    }
    return status;
}

static void assume_usual_outputs(sample *own)
{
    static const int usual[] = {GSEL_EDGE_SELECTED, GSEL_EDGE_PROBABILITY, GSEL_EDGE_MCSE,
                                GSEL_TRUE_EDGE,     GSEL_TRUE_WEIGHT,      GSEL_ROC_CURVE};
    own->metrics = 10;
    for (size_t i = 0; i < GSEL_COUNT(usual); i++)
        own->fractions[usual[i]] = (own->values[usual[i]] = 1) / 2;
}

/* For each element of an array of which this share is not 0. */
static double compressed(double share, double per_value)
{
    share = fmin(share, 1);
    return share * (per_value + per_place * (1 - share));
}

static void add_storage(gsel_plan *plan, const gsel_outline *outline, size_t arm, const sample *own,
                        double tasks, double seconds)
{
    const gsel_shape *shape = &outline->shapes[gsel_outline_design(outline, arm)];
    double records = fmin(tasks, ceil(tasks * seconds / GSEL_BATCH_SECONDS));
    double kept = outline->store == GSEL_STORE_ESTIMATES ? tasks : 0;
    plan->file_bytes += per_metric * tasks * own->metrics;
    plan->journal_bytes += sizeof(double) * tasks * own->metrics;
    for (int series = 0; series < GSEL_SERIES && outline->store >= GSEL_STORE_MEANS && tasks > 0;
         series++) {
        if (own->values[series] == 0)
            continue;
        gsel_series_layout layout = gsel_series_layout_of(series, shape);
        double length = (double)(layout.lengths[0] * layout.lengths[1]);
        double flags = own->flags[series] / own->values[series],
               fractions = own->fractions[series] / own->values[series];
        /* Replicates mostly fill the same places, so a mean is only somewhat less sparse. */
        double of_mean =
            compressed(fractions * sqrt(tasks), per_mean) + compressed(flags * sqrt(tasks), 0);
        double of_estimate = compressed(fractions, per_fraction) + compressed(flags, 0);
        plan->file_bytes += length * (of_mean + kept * of_estimate) +
                            per_series / (double)outline->arms * outline->method_count;
        plan->journal_bytes += length * (sizeof(float) * kept + per_journal_sum * records);
    }
}

static void add_tasks(gsel_method_plan *plan, size_t tasks, gsel_cost each, double longest_tried)
{
    plan->tasks += tasks;
    plan->seconds += (double)tasks * each.seconds;
    plan->longest = fmax(plan->longest, fmax(each.seconds, longest_tried));
    plan->bytes = fmax(plan->bytes, each.bytes);
}

gsel_status gsel_plan_make(gsel_plan *plan, const gsel_study *study, gsel_simd simd,
                           gsel_arena *arena, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    *plan = (gsel_plan){.methods = GSEL_NEW(arena, gsel_method_plan, outline->method_count),
                        .file_bytes = empty_file};
    sample *samples = GSEL_NEW(arena, sample, outline->method_count);
    if (gsel_arena_check(arena, err) || run_trials(study, simd, samples, arena, err))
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
        add_tasks(&plan->methods[method], tasks, each, own->longest);
        add_tasks(&plan->all, tasks, each, own->longest);
        add_storage(plan, outline, arm, own, tasks, each.seconds);
    }
    return GSEL_OK;
}
