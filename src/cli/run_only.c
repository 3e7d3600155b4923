/* `graphsel run --only`: one task, named as a row of the `replicates` table names it. */
#include <string.h>

#include "cli/run_modes.h"
#include "engine/signals.h"
#include "report/arm_columns.h"
#include "report/report.h"
#include "store/data_set_files.h"
#include "store/fit_output.h"
#include "store/lock.h"
#include "study/task.h"
#include "study/where.h"

static gsel_status choose_replicate(const gsel_outline *outline, const char *text, int *replicate,
                                    gsel_error *err)
{
    int length = 0;
    if (sscanf(text, "%9d%n", replicate, &length) == 1 && !text[length] && *replicate >= 0 &&
        *replicate < outline->replicates)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "replicate must be from 0 to %d, not '%s'; --replicates gives more",
                     outline->replicates - 1, text);
}

static gsel_status find_task(const gsel_arguments *arguments, const gsel_outline *outline,
                             gsel_tasks *task, gsel_arena *arena, gsel_error *err)
{
    static const char replicate[] = "replicate=";
    gsel_where where = {.outline = outline};
    *task = (gsel_tasks){.first = outline->replicates > 1 ? -1 : 0, .step = 1, .count = 1};
    const char *condition;
    for (int use = 0; (condition = gsel_option_use(arguments, "only", use)); use++)
        if (strncmp(condition, replicate, strlen(replicate)) == 0
                ? choose_replicate(outline, condition + strlen(replicate), &task->first, err)
                : gsel_where_add(&where, condition, arena, err))
            return gsel_fail_at(err, "--only");
    size_t arms = 0;
    for (size_t arm = 0; arm < outline->arms; arm++)
        if (gsel_where_has(&where, arm) && arms++ == 0)
            task->arm = arm;
    if (arms == 1 && task->first >= 0)
        return GSEL_OK;
    if (arms == 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "--only: no listed cell has all of these values");
    const char *keys = gsel_outline_describe(outline, task->arm, false, arena);
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "--only must name one task: give it once for each of, say, replicate=%d, "
                     "method=%s%s%s",
                     task->first < 0 ? 0 : task->first, gsel_arm_label(outline, task->arm),
                     *keys ? ", " : "", keys);
}

static gsel_status save_fit(const char *path, bool force, const gsel_outline *outline,
                            const gsel_task *task, gsel_tasks which, gsel_arena *arena,
                            gsel_error *err)
{
    if (!task->estimate.fields[GSEL_EDGE_SELECTED])
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "this method selects no graph, so it has no fit to save");
    gsel_fit_record record = gsel_fit_record_of(task->arm.method, &task->job, outline->seed);
    /* `graphsel fit` on the same data and seed would use other streams. */
    record.request = gsel_stream_numbered(record.request, task->job.stream.key[0]);
    gsel_fit_fingerprint(&record, record.revision, record.fingerprint);
    record.estimate = task->estimate;
    record.columns = gsel_fit_columns_of(&task->data, arena);
    const char *cell = gsel_outline_describe(outline, which.arm, true, arena);
    record.source = gsel_arena_printf(arena, "replicate %d of a study%s%s", which.first,
                                      *cell ? " with " : "", cell);
    gsel_lock lock = {0};
    gsel_fit_output existing = {0};
    bool failed = gsel_arena_check(arena, err) || gsel_lock_take(&lock, path, err) ||
                  (!force && gsel_fit_output_claim(&existing, path, &record, err)) ||
                  gsel_fit_file_write(path, &record, err);
    gsel_estimate_free(&existing.stored.estimate);
    gsel_lock_release(&lock);
    return failed ? err->code : GSEL_OK;
}

gsel_status gsel_run_only(const gsel_arguments *arguments, const gsel_session *session,
                          const gsel_study *study, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    const gsel_team *team = &session->team;
    gsel_folder folder = {gsel_option_text(arguments, "write-data"),
                          gsel_option_given(arguments, "force"), study};
    gsel_arena arena = {0};
    gsel_tasks task = {0};
    gsel_tally tally = {0};
    gsel_task kept = {0};
    const char *output = gsel_option_text(arguments, "output");
    gsel_status status = find_task(arguments, outline, &task, &arena, err);
    if (status == GSEL_OK && folder.path && team->rank == 0)
        status = gsel_folder_write_data_set(&folder, gsel_outline_design(outline, task.arm),
                                            task.first, ".csv", err);
    if (status == GSEL_OK)
        status = gsel_tally_reset(&tally, outline, task, err);
    status = gsel_team_agree(team, status, err);

    gsel_job resources = {.team = *team,
                          .simd = session->simd,
                          .wants_weights = output,
                          .monitor.stop = gsel_signals_want_stop};
    if (status == GSEL_OK)
        status = gsel_task_run_and_keep(study, &resources, &tally, 0, &kept, err);
    if (status == GSEL_OK && tally.status[0] == GSEL_TASK_FAILED)
        status = gsel_fail(err, GSEL_NO_FIT, "the task failed: %s", tally.reasons[0]);
    if (status == GSEL_OK && team->rank == 0)
        status = gsel_report_metrics(GSEL_FORMAT_CSV, outline->metric_names, tally.metrics,
                                     outline->metric_count, err);
    if (status == GSEL_OK && output && team->rank == 0)
        status = save_fit(output, folder.force, outline, &kept, task, &arena, err);
    gsel_task_free(&kept);
    gsel_tally_free(&tally);
    gsel_arena_free(&arena);
    return status;
}
