/* One part is open at a time, however many there are: each is copied to a scratch journal, from
 * which the whole is then written. */
#include "io/study_merge.h"

#include <string.h>
#include <unistd.h>

#include "io/study_output.h"

enum { MOST_NAMED = 10 };

typedef struct merger {
    char *const *parts;
    int count;
    gsel_study_results first;
    gsel_outline whole;
    gsel_ledger ledger;
    const char **holders; /* [first.outline.shards]: the part that is each of those shards */
    gsel_journal scratch;
    gsel_journal_reader reader;
    gsel_arena arena;
} merger;

static gsel_status check_part(merger *merge, const gsel_study_results *part, const char *path,
                              gsel_error *err)
{
    const gsel_outline *own = &part->outline, *first = &merge->first.outline;
    const char *first_path = merge->parts[0];
    const char *difference = gsel_study_difference(own, first, first_path, &merge->arena);
    size_t tasks = gsel_outline_tasks(own);
    if (difference)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s is part of a different study: it has %s", path,
                         difference);
    if (strcmp(part->simd, merge->first.simd) != 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s was run with the instruction set %s and %s with %s; set GRAPHSEL_SIMD "
                         "to the lower one, and run the other parts again with --force",
                         path, part->simd, first_path, merge->first.simd);
    if (own->replicates != first->replicates)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "there is a gap: %s has %d replicates and %s has %d; extend the shorter "
                         "with --replicates",
                         path, own->replicates, first_path, first->replicates);
    if (part->done < tasks)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "there is a gap: %s is unfinished, with %zu of its %zu tasks missing; run "
                         "--shard %d/%d again",
                         path, tasks - part->done, tasks, own->shard, own->shards);
    if (own->shards != first->shards)
        return GSEL_OK;
    if (merge->holders[own->shard])
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s and %s overlap: both are shard %d/%d; give it once",
                         merge->holders[own->shard], path, own->shard, own->shards);
    merge->holders[own->shard] = path;
    return GSEL_OK;
}

static gsel_status copy_part(merger *merge, gsel_study_results *part, const char *path,
                             gsel_error *err)
{
    gsel_tally tally = {0};
    gsel_bytes frames = {0};
    gsel_status status = GSEL_OK;
    for (size_t arm = 0; arm < merge->whole.arms && status == GSEL_OK; arm++) {
        gsel_tasks tasks = gsel_shard_tasks(&part->outline, arm);
        if (tasks.count == 0)
            continue;
        if (gsel_tally_reset(&tally, &part->outline, tasks, err) ||
            gsel_study_results_add(part, GSEL_STORE_ESTIMATES, &tally, err)) {
            status = err->code;
        } else if (!gsel_ledger_enter(&merge->ledger, tasks, tally.status)) {
            status = gsel_fail(err, GSEL_BAD_INPUT,
                               "%s, shard %d/%d, overlaps an earlier part; give the shards of one "
                               "division",
                               path, part->outline.shard, part->outline.shards);
        } else {
            frames.size = 0;
            gsel_journal_frame(&frames, &merge->whole, &tally);
            status = frames.failed
                         ? gsel_fail(err, GSEL_NO_MEMORY, "out of memory")
                         : gsel_journal_append(&merge->scratch, frames.data, frames.size, err);
        }
    }
    gsel_bytes_free(&frames);
    gsel_tally_free(&tally);
    return status;
}

static gsel_status check_whole(merger *merge, gsel_error *err)
{
    size_t tasks = gsel_outline_tasks(&merge->whole);
    if (merge->ledger.done == tasks)
        return GSEL_OK;
    int shards = merge->first.outline.shards, missing = 0;
    const char *list = "";
    for (int shard = 0; shard < shards && list; shard++)
        if (!merge->holders[shard] && missing++ < MOST_NAMED)
            list = gsel_arena_printf(&merge->arena, "%s%s%d/%d", list, *list ? ", " : "", shard,
                                     shards);
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "there is a gap: %zu of %zu tasks are missing; add shard%s %s%s",
                     tasks - merge->ledger.done, tasks, missing == 1 ? "" : "s", list ? list : "",
                     missing > MOST_NAMED ? " and more" : "");
}

static gsel_status copy_parts(merger *merge, gsel_error *err)
{
    gsel_status status = GSEL_OK;
    for (int i = 0; i < merge->count && status == GSEL_OK; i++) {
        const char *path = merge->parts[i];
        gsel_study_results part;
        if (gsel_study_results_open(&part, path, err) || check_part(merge, &part, path, err) ||
            copy_part(merge, &part, path, err))
            status = err->code;
        gsel_study_results_close(&part);
    }
    return status == GSEL_OK ? check_whole(merge, err) : status;
}

static gsel_status fill_from_scratch(void *context, gsel_tally *tally, gsel_error *err)
{
    merger *merge = context;
    return gsel_journal_add_arm(&merge->reader, &merge->whole, merge->whole.store, tally, err);
}

static gsel_status write_whole(merger *merge, gsel_study_output *output, gsel_error *err)
{
    const char *simd = merge->first.simd;
    const char *scratch = gsel_arena_printf(&merge->arena, "%s.merging", output->path);
    merge->holders = GSEL_NEW(&merge->arena, const char *, merge->first.outline.shards);
    merge->ledger = gsel_ledger_new(&merge->whole, &merge->arena);
    gsel_ledger copied = gsel_ledger_new(&merge->whole, &merge->arena);
    gsel_stream identity = gsel_journal_identity(&merge->whole, simd);
    if (gsel_arena_check(&merge->arena, err) != GSEL_OK)
        return err->code;
    bool failed = gsel_journal_open(&merge->scratch, scratch, identity, 0, err) ||
                  gsel_journal_reader_open(&merge->reader, scratch, err);
    /* Both ends are open, so the file can go now, and no kill leaves it behind. */
    unlink(scratch);
    if (failed || copy_parts(merge, err) ||
        gsel_journal_scan(&merge->reader, &merge->whole, &copied, err))
        return err->code;
    if (copied.done != merge->ledger.done)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot read back %s", scratch);
    gsel_study_contents contents = {&merge->whole, simd, copied.failed, fill_from_scratch, merge};
    return gsel_study_output_replace(output, &contents, err);
}

gsel_status gsel_study_merge(char *const *parts, int count, const char *path, bool force,
                             gsel_error *err)
{
    merger merge = {.parts = parts, .count = count};
    gsel_study_output output = {0};
    gsel_status status = gsel_study_results_open(&merge.first, parts[0], err);
    merge.whole = merge.first.outline;
    merge.whole.shard = 0;
    merge.whole.shards = 1;
    if (status == GSEL_OK)
        status = gsel_study_output_claim(&output, path, &merge.whole, force, err);
    if (status == GSEL_OK && !force && output.results.outline.replicates > merge.whole.replicates)
        status = gsel_fail(err, GSEL_BAD_INPUT,
                           "%s has %d replicates of this study, and the parts only %d; choose "
                           "another output, or replace it with --force",
                           path, output.results.outline.replicates, merge.whole.replicates);
    if (status == GSEL_OK)
        status = write_whole(&merge, &output, err);
    gsel_journal_reader_close(&merge.reader);
    gsel_journal_close(&merge.scratch);
    gsel_study_output_close(&output);
    gsel_study_results_close(&merge.first);
    gsel_arena_free(&merge.arena);
    return status;
}
