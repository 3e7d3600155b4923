#include "engine/power_search.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "engine/signals.h"
#include "engine/study_run.h"
#include "study/task.h"

/* The bracketing steps through the sizes by a factor of about two. */
enum { BRACKET_REPLICATES = 20, BRACKET_STEP = 4 };

/* All ranks hold the same. */
typedef struct study_extent {
    bool has_size[GSEL_SIZES];
    int replicates;
} study_extent;

/* The largest size with at most so many rows, or else the first. */
static int size_within(double rows)
{
    int size = 0;
    while (size + 1 < GSEL_SIZES && gsel_size_rows(size + 1) <= rows)
        size++;
    return size;
}

static gsel_status check_targets(const gsel_power_request *request, const gsel_outline *outline,
                                 gsel_error *err)
{
    for (int i = 0; i < request->target_count; i++) {
        gsel_spelling spelling = {.typed = request->targets[i].metric};
        if (gsel_spelling_find(&spelling, outline->metric_names, outline->metric_count) < 0)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "--target: there is no metric '%s'; did you mean '%s'?",
                             spelling.typed, spelling.nearest);
    }
    return GSEL_OK;
}

/* Collective. Free the study in any case. */
static gsel_status load(const gsel_team *world, const gsel_power_request *request,
                        const study_extent *extent, gsel_study *study, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_study_options options = request->options;
    options.replicates = gsel_arena_printf(&arena, "%d", extent->replicates);
    gsel_node *samples = request->samples;
    samples->first = samples->last = NULL;
    samples->count = 0;
    for (int size = 0; size < GSEL_SIZES; size++)
        if (extent->has_size[size])
            gsel_node_add(
                samples, NULL,
                gsel_node_text(gsel_arena_printf(&arena, "%d", gsel_size_rows(size)), &arena),
                &arena);
    bool failed = gsel_arena_check(&arena, err) ||
                  gsel_study_load(study, request->pilot, &options, err) ||
                  check_targets(request, &study->outline, err);
    gsel_arena_free(&arena);
    return gsel_team_agree(world, failed ? err->code : GSEL_OK, err);
}

/* A few replicates at one size, which are not kept. */
typedef struct sample {
    const gsel_power_request *request;
    const gsel_study *study;
    gsel_job resources;
    size_t size, first; /* this rank's first replicate */
    bool met[BRACKET_REPLICATES];
    gsel_error *errors; /* [BRACKET_REPLICATES] */
} sample;

static void try_replicate(void *context, size_t index, int thread)
{
    (void)thread;
    sample *own = context;
    const gsel_outline *outline = &own->study->outline;
    gsel_error *err = &own->errors[index];
    gsel_tally tally = {0};
    bool failed = gsel_tally_reset(&tally, outline,
                                   (gsel_tasks){own->size, (int)(own->first + index), 1, 1}, err) ||
                  gsel_task_run(own->study, &own->resources, &tally, 0, err) ||
                  gsel_targets_met(own->request->targets, own->request->target_count, outline,
                                   &tally, 0, &own->met[index], err);
    if (!failed)
        err->code = GSEL_OK;
    gsel_tally_free(&tally);
}

static gsel_status try_size(const gsel_team *world, sample *own, bool *is_enough, gsel_error *err)
{
    own->first = gsel_team_first(world, BRACKET_REPLICATES, world->rank);
    size_t count = gsel_team_first(world, BRACKET_REPLICATES, world->rank + 1) - own->first;
    gsel_team_for(world, count, try_replicate, own);
    int64_t met = 0;
    for (size_t i = 0; i < count; i++) {
        met += own->met[i];
        if (own->errors[i].code != GSEL_OK)
            *err = own->errors[i];
    }
    gsel_team_sum(world, &met, 1);
    *is_enough = (double)met >= own->request->probability * BRACKET_REPLICATES;
    return gsel_team_agree(world, err->code, err);
}

/* Marks two neighbouring sizes, of which the smaller seemed too small and the larger enough. */
static gsel_status bracket(const gsel_session *session, const gsel_power_request *request,
                           study_extent *extent, gsel_error *err)
{
    int last = size_within(request->most_rows), too_small = -1, enough = last + 1;
    study_extent all = {.replicates = BRACKET_REPLICATES};
    memset(all.has_size, true, last + 1);
    gsel_study study = {0};
    gsel_status status = load(&session->team, request, &all, &study, err);
    sample own = {
        request,
        &study,
        {.team = GSEL_TEAM_OF(1), .simd = session->simd, .monitor.stop = gsel_signals_want_stop},
        .errors = GSEL_NEW(&study.arena, gsel_error, BRACKET_REPLICATES)};
    if (status == GSEL_OK)
        status = gsel_team_agree(&session->team, gsel_arena_check(&study.arena, err), err);
    for (int size = GSEL_MIN(size_within(request->first_rows), last);
         status == GSEL_OK && enough - too_small > 1;) {
        bool is_enough;
        own.size = (size_t)size;
        status = try_size(&session->team, &own, &is_enough, err);
        *(is_enough ? &enough : &too_small) = size;
        size = too_small < 0   ? GSEL_MAX(size - BRACKET_STEP, 0)
               : enough > last ? GSEL_MIN(size + BRACKET_STEP, last)
                               : (too_small + enough) / 2;
    }
    extent->has_size[GSEL_MAX(too_small, 0)] = extent->has_size[GSEL_MIN(enough, last)] = true;
    gsel_study_free(&study);
    return status;
}

/* So that the study never lacks what an earlier run has put in the output. If that is some other
 * file, running the study will say so. */
static void include_stored(const char *path, study_extent *extent)
{
    gsel_study_results stored;
    if (gsel_study_results_open(&stored, path, &(gsel_error){0}) == GSEL_OK &&
        stored.outline.key_count == 1 && strcmp(stored.outline.model, "fitted") == 0) {
        for (int i = 0; i < stored.outline.keys->count; i++)
            extent->has_size[size_within(strtod(stored.outline.keys->values[i], NULL))] = true;
        extent->replicates = GSEL_MAX(extent->replicates, stored.outline.replicates);
    }
    gsel_study_results_close(&stored);
}

static gsel_status estimate(const gsel_power_request *request, gsel_study_results *results,
                            gsel_power *power, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    *power =
        (gsel_power){request->target_text, .values[GSEL_POWER_PROBABILITY] = request->probability,
                     .points = (int)outline->arms};
    bool *met = GSEL_NEW(&results->arena, bool, outline->arms * outline->replicates), *next = met;
    gsel_tally tally = {0};
    gsel_status status = gsel_arena_check(&results->arena, err);
    for (size_t arm = 0; arm < outline->arms && status == GSEL_OK; arm++) {
        power->curve[arm][GSEL_POINT_ROWS] =
            (double)outline->shapes[arm].n / outline->shapes[arm].q;
        status = gsel_study_results_read(results, arm, GSEL_STORE_METRICS, &tally, err);
        for (int place = 0; place < outline->replicates && status == GSEL_OK; place++)
            status = gsel_targets_met(request->targets, request->target_count, outline, &tally,
                                      place, next++, err);
    }
    gsel_tally_free(&tally);
    if (status == GSEL_OK)
        gsel_power_estimate(power, met, outline->replicates,
                            gsel_stream_named(gsel_stream_root(outline->seed, 0), "power"));
    return status;
}

/* Adds the sizes that the interval reaches into, and returns whether any is new. */
static bool extend(const gsel_power *power, int last, study_extent *extent)
{
    double lower = power->values[GSEL_POWER_LOWER], upper = power->values[GSEL_POWER_UPPER];
    int least = size_within(power->curve[0][GSEL_POINT_ROWS]),
        most = size_within(power->curve[power->points - 1][GSEL_POINT_ROWS]);
    int from = lower == 0 ? least - 1 : isinf(lower) ? most : size_within(lower);
    int to = upper == 0 ? least : isinf(upper) ? most + 1 : size_within(ceil(upper) - 1) + 1;
    bool grown = false;
    for (int size = GSEL_MAX(from, 0); size <= GSEL_MIN(to, last); size++) {
        grown |= !extent->has_size[size];
        extent->has_size[size] = true;
    }
    return grown;
}

/* Runs the study as it stands. If that settles the answer, stores it; otherwise extends the study.
 */
static gsel_status run_round(gsel_session *session, const gsel_power_request *request,
                             study_extent *extent, bool force, bool *grown, gsel_error *err)
{
    const gsel_team *world = &session->team;
    gsel_study study = {0};
    gsel_study_output output = {0};
    gsel_power power;
    gsel_status status = load(world, request, extent, &study, err);
    if (status == GSEL_OK)
        status = gsel_study_run(session, &study,
                                (gsel_run_request){request->output, force, .is_quiet = true},
                                &output, err);
    if (status == GSEL_OK && world->rank == 0)
        status = estimate(request, &output.results, &power, err);
    *grown = status == GSEL_OK && world->rank == 0 &&
             extend(&power, size_within(request->most_rows), extent);
    if (status == GSEL_OK && world->rank == 0 && !*grown)
        status = gsel_study_output_add_power(&output, &power, err);
    gsel_study_output_close(&output);
    gsel_study_free(&study);
    gsel_team_broadcast(world, 0, extent, sizeof *extent);
    gsel_team_broadcast(world, 0, grown, sizeof *grown);
    return gsel_team_agree(world, status, err);
}

gsel_status gsel_power_search(gsel_session *session, const gsel_power_request *request,
                              gsel_error *err)
{
    study_extent extent = {.replicates = request->replicates};
    gsel_status status = bracket(session, request, &extent, err);
    if (status == GSEL_STOPPED)
        return gsel_fail(err, status, "stopped by a signal; run the same command to go on");
    if (session->team.rank == 0 && !request->force)
        include_stored(request->output, &extent);
    gsel_team_broadcast(&session->team, 0, &extent, sizeof extent);
    bool grown = true;
    for (bool force = request->force; grown && status == GSEL_OK; force = false)
        status = run_round(session, request, &extent, force, &grown, err);
    return status;
}
