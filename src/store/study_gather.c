#include "store/study_gather.h"

#include <math.h>
#include <unistd.h>

#include "store/output.h"

gsel_status gsel_gathering_open(gsel_gathering *gathering, const gsel_outline *outline,
                                const char *output, gsel_error *err)
{
    *gathering = (gsel_gathering){.outline = outline};
    gathering->ledger = gsel_ledger_new(outline, &gathering->arena);
    const char *path = gsel_output_path(output, ".merging", &gathering->arena);
    if (gsel_arena_check(&gathering->arena, err) != GSEL_OK)
        return err->code;
    bool failed =
        gsel_journal_open(&gathering->scratch, path, (gsel_stream){{0}}, outline, 0, err) ||
        gsel_journal_reader_open(&gathering->reader, path, err);
    /* Both ends are open, so the file can go now, and no kill leaves it behind. */
    unlink(path);
    return failed ? err->code : GSEL_OK;
}

static gsel_status move_metrics(gsel_tally *tally, const gsel_outline *from, const gsel_outline *to,
                                gsel_error *err)
{
    size_t count = (size_t)tally->replicates;
    double *moved = GSEL_NEW(&tally->arena, double, count * to->metric_count);
    if (!moved)
        return gsel_arena_check(&tally->arena, err);
    for (int metric = 0; metric < to->metric_count; metric++) {
        int old = gsel_outline_metric(from, to->metric_names[metric]);
        for (size_t place = 0; place < count; place++)
            moved[metric * count + place] = old < 0 ? NAN : tally->metrics[old * count + place];
    }
    tally->metrics = moved;
    return GSEL_OK;
}

static gsel_status keep(gsel_gathering *gathering, const gsel_tally *tally, gsel_error *err)
{
    gsel_tasks tasks = {tally->arm, tally->first, tally->step, tally->replicates};
    if (!gsel_ledger_enter(&gathering->ledger, tasks, tally->status)) {
        for (int place = 0; place < tasks.count; place++)
            gathering->repeated +=
                tally->status[place] != GSEL_TASK_PENDING &&
                gsel_ledger_has(&gathering->ledger, tasks.arm, tasks.first + place * tasks.step);
        return GSEL_OK;
    }
    gsel_bytes frames = {0};
    gsel_journal_frame(&frames, gathering->outline, tally);
    gsel_status status =
        frames.failed ? gsel_fail(err, GSEL_NO_MEMORY, "out of memory")
                      : gsel_journal_append(&gathering->scratch, frames.data, frames.size, err);
    gsel_bytes_free(&frames);
    return status;
}

gsel_status gsel_gathering_add(gsel_gathering *gathering, gsel_study_results *source,
                               const size_t *arms, gsel_error *err)
{
    const gsel_outline *from = &source->outline;
    gsel_tally tally = {0};
    bool failed = false;
    for (size_t arm = 0; arm < from->arms && !failed; arm++) {
        gsel_tasks tasks = gsel_shard_tasks(from, arm);
        if (tasks.count == 0 || (gathering->dropped_methods &&
                                 gathering->dropped_methods[gsel_outline_method(from, arm)]))
            continue;
        failed = gsel_tally_reset(&tally, from, tasks, err) ||
                 gsel_study_results_add(source, GSEL_STORE_ESTIMATES, &tally, err) ||
                 move_metrics(&tally, from, gathering->outline, err);
        for (int place = 0; !failed && gathering->drops_failed && place < tasks.count; place++)
            if (tally.status[place] == GSEL_TASK_FAILED)
                tally.status[place] = GSEL_TASK_PENDING;
        tally.arm = arms ? arms[arm] : arm;
        failed = failed || keep(gathering, &tally, err);
    }
    gsel_tally_free(&tally);
    return failed ? err->code : GSEL_OK;
}

static gsel_status fill_from_scratch(void *context, gsel_tally *tally, gsel_error *err)
{
    gsel_gathering *gathering = context;
    const gsel_outline *outline = gathering->outline;
    return gsel_journal_add_arm(&gathering->reader, outline, outline->store, tally, err);
}

gsel_status gsel_gathering_contents(gsel_gathering *gathering, const char *simd,
                                    gsel_study_contents *contents, gsel_error *err)
{
    gsel_ledger copied = gsel_ledger_new(gathering->outline, &gathering->arena);
    if (gsel_arena_check(&gathering->arena, err) ||
        gsel_journal_scan(&gathering->reader, gathering->outline, &copied, err))
        return err->code;
    if (copied.done != gathering->ledger.done)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot read back %s", gathering->scratch.path);
    *contents = (gsel_study_contents){gathering->outline, simd,      copied.failed,
                                      fill_from_scratch,  gathering, NULL};
    return GSEL_OK;
}

void gsel_gathering_close(gsel_gathering *gathering)
{
    gsel_journal_reader_close(&gathering->reader);
    gsel_journal_close(&gathering->scratch);
    gsel_arena_free(&gathering->arena);
    *gathering = (gsel_gathering){0};
}
