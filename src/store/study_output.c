#include "store/study_output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numeric.h"
#include "external/program.h"
#include "store/study_gather.h"

static bool redoes_tasks(const gsel_study_output *output)
{
    return output->edited_labels || (output->reruns.failed && output->results.ledger.failed > 0);
}

static bool holds_every_task(const gsel_study_output *output)
{
    const gsel_outline *stored = &output->results.outline, *own = &output->outline;
    return output->results.ledger.done == gsel_outline_tasks(stored) && stored->arms == own->arms &&
           stored->replicates >= own->replicates && !redoes_tasks(output);
}

/* The stored outline as it will be once the edited methods' results have been set aside. */
static gsel_outline note_edits(gsel_study_output *output)
{
    gsel_outline stored = output->results.outline;
    const gsel_outline *own = &output->outline;
    int32_t *revisions = GSEL_NEW(&output->arena, int32_t, stored.method_count);
    output->edited = GSEL_NEW(&output->arena, bool, stored.method_count);
    if (!output->reruns.edited || output->arena.failed)
        return stored;
    for (int old = 0; old < stored.method_count; old++) {
        const char *name = stored.method_names[old], *listed = output->edited_labels;
        revisions[old] = stored.method_revisions[old];
        for (int method = 0; gsel_is_program_name(name) && method < own->method_count; method++)
            if (strcmp(own->method_names[method], name) == 0)
                revisions[old] = own->method_revisions[method];
        output->edited[old] = revisions[old] != stored.method_revisions[old];
        if (output->edited[old])
            output->edited_labels =
                gsel_arena_printf(&output->arena, "%s%s%s", listed ? listed : "",
                                  listed ? ", " : "", stored.labels[old]);
    }
    stored.method_revisions = revisions;
    return stored;
}

static gsel_status check_same_work(gsel_study_output *output, gsel_error *err)
{
    const gsel_outline unedited = note_edits(output), *stored = &unedited, *own = &output->outline;
    gsel_match *match = &output->match;
    if (gsel_study_match(stored, own, "this one", match, &output->arena, err) != GSEL_OK)
        return err->code;
    if (match->revision && (match->difference || output->force || !holds_every_task(output)))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the study in %s used %s, so their results would not be comparable.\n"
                         "`graphsel report` reads its %zu finished tasks, and the graphsel that "
                         "began it can add to them.",
                         output->path, match->revision, output->results.ledger.done);
    if (match->difference)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s holds a different study: it has %s", output->path,
                         match->difference);
    if (stored->shard != own->shard || stored->shards != own->shards)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds a different part of this study: shard %d/%d, not %d/%d",
                         output->path, stored->shard, stored->shards, own->shard, own->shards);
    if (match->arms && own->shards > 1)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s is a shard of a study with fewer methods or swept values, or with "
                         "them in another order, which divides the tasks differently.\nFinish and "
                         "merge the shards as they were begun; the merged file takes this study.",
                         output->path);
    return GSEL_OK;
}

gsel_status gsel_study_output_claim(gsel_study_output *output, const char *path,
                                    const gsel_outline *outline, bool force, gsel_reruns reruns,
                                    gsel_error *err)
{
    *output = (gsel_study_output){
        .path = path, .asked = outline, .outline = *outline, .force = force, .reruns = reruns};
    output->journal_path = gsel_journal_path(path, &output->arena);
    struct stat about;
    if (gsel_arena_check(&output->arena, err) || gsel_lock_take(&output->lock, path, err))
        return err->code;
    if (stat(path, &about) == 0 ? about.st_size == 0 : errno == ENOENT)
        return GSEL_OK;

    gsel_status status = gsel_study_results_open(&output->results, path, err);
    if (status == GSEL_OK)
        status = check_same_work(output, err);
    output->resumes = status == GSEL_OK;
    if (status != GSEL_BAD_INPUT)
        return status;
    return force ? GSEL_OK
                 : gsel_fail_also(err, status,
                                  "It was left as it is. Choose another output, or replace it with "
                                  "--force.");
}

static gsel_status remove_journal(const gsel_study_output *output, gsel_error *err)
{
    if (unlink(output->journal_path) == 0 || errno == ENOENT)
        return GSEL_OK;
    return gsel_fail(err, GSEL_IO_FAILED, "cannot remove %s: %s", output->journal_path,
                     strerror(errno));
}

static gsel_status clear_foreign_journal(const gsel_study_output *output, gsel_stream identity,
                                         gsel_error *err)
{
    gsel_journal_reader reader;
    gsel_status status = gsel_journal_reader_open(&reader, output->journal_path, err);
    bool foreign = gsel_journal_is_foreign(&reader, identity);
    gsel_journal_reader_close(&reader);
    if (foreign && !output->force)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds unfinished work of a different study; choose another output, or "
                         "discard it with --force",
                         output->journal_path);
    return foreign ? remove_journal(output, err) : status;
}

gsel_status gsel_study_output_replace(gsel_study_output *output,
                                      const gsel_study_contents *contents, gsel_error *err)
{
    gsel_stream identity = gsel_journal_identity(contents->outline, contents->simd);
    if (clear_foreign_journal(output, identity, err) ||
        gsel_study_file_write(output->path, contents, err))
        return err->code;
    return remove_journal(output, err);
}

static gsel_status fill_from_results(void *results, gsel_tally *tally, gsel_error *err)
{
    return gsel_study_results_add(results, GSEL_STORE_ESTIMATES, tally, err);
}

static gsel_status reopen(gsel_study_output *output, gsel_error *err)
{
    gsel_study_results_close(&output->results);
    return gsel_study_results_open(&output->results, output->path, err);
}

/* `outline` has the stored arms and metrics. */
static gsel_status fold_journal(gsel_study_output *output, const gsel_outline *outline,
                                gsel_error *err)
{
    gsel_study_results *results = &output->results;
    gsel_study_contents contents = {outline,           results->simd, results->ledger.failed,
                                    fill_from_results, results,       NULL};
    return gsel_study_output_replace(output, &contents, err);
}

static gsel_status find_edited_success(gsel_study_output *output, bool *found, gsel_error *err)
{
    gsel_study_results *results = &output->results;
    gsel_tally tally = {0};
    gsel_status status = GSEL_OK;
    for (size_t arm = 0; arm < results->outline.arms && !*found && status == GSEL_OK; arm++) {
        if (!output->edited[gsel_outline_method(&results->outline, arm)])
            continue;
        status = gsel_study_results_read(results, arm, GSEL_STORE_METRICS, &tally, err);
        *found = status == GSEL_OK && memchr(tally.status, GSEL_TASK_OK, tally.replicates);
    }
    gsel_tally_free(&tally);
    return status;
}

/* Nobody asked for an edited method's results to be discarded, so the study is first copied. */
static gsel_status keep_old_copy(gsel_study_output *output, gsel_error *err)
{
    bool has_results = false;
    if (find_edited_success(output, &has_results, err) != GSEL_OK)
        return err->code;
    if (!has_results)
        return GSEL_OK;
    int number = 1;
    do
        output->old_copy = gsel_arena_printf(&output->arena, "%s.old-%d", output->path, number++);
    while (output->old_copy && access(output->old_copy, F_OK) == 0);
    gsel_study_results *results = &output->results;
    gsel_study_contents contents = {&results->outline, results->simd, results->ledger.failed,
                                    fill_from_results, results,       NULL};
    return gsel_arena_check(&output->arena, err)
               ? err->code
               : gsel_study_file_write(output->old_copy, &contents, err);
}

/* Rewrites the stored tasks under the new outline. The journal belongs to the old one, so it is
 * folded in first. */
static gsel_status rearrange(gsel_study_output *output, gsel_error *err)
{
    gsel_study_results *results = &output->results;
    if (results->journal.file &&
        (fold_journal(output, &results->outline, err) || reopen(output, err)))
        return err->code;
    gsel_gathering gathering;
    gsel_study_contents contents;
    bool failed = gsel_gathering_open(&gathering, &output->outline, output->path, err);
    gathering.drops_failed = output->reruns.failed;
    gathering.dropped_methods = output->edited;
    failed = failed || (output->edited_labels && keep_old_copy(output, err)) ||
             gsel_gathering_add(&gathering, results, output->match.arms, err) ||
             gsel_gathering_contents(&gathering, results->simd, &contents, err) ||
             gsel_study_output_replace(output, &contents, err);
    gsel_gathering_close(&gathering);
    return failed ? err->code : reopen(output, err);
}

static gsel_status resume(gsel_study_output *output, gsel_error *err)
{
    gsel_outline *outline = &output->outline;
    const gsel_study_results *results = &output->results;
    const gsel_outline *stored = &results->outline;
    gsel_stream stored_identity = gsel_journal_identity(stored, results->simd);
    outline->replicates = GSEL_MAX(outline->replicates, stored->replicates);
    if (clear_foreign_journal(output, stored_identity, err) ||
        gsel_outline_join_metrics(outline, stored, &output->arena, err))
        return err->code;

    gsel_stream identity = gsel_journal_identity(outline, results->simd);
    if (memcmp(&identity, &stored_identity, sizeof identity) != 0 || redoes_tasks(output))
        return rearrange(output, err);
    if (stored->replicates == outline->replicates &&
        gsel_journal_accepts(&results->journal, output->asked))
        return GSEL_OK;
    return fold_journal(output, outline, err) ? err->code : reopen(output, err);
}

gsel_status gsel_study_output_begin(gsel_study_output *output, const char *simd, gsel_error *err)
{
    const gsel_outline *outline = &output->outline;
    const gsel_study_results *results = &output->results;
    if (output->resumes && output->match.revision)
        return GSEL_OK;
    if (!output->resumes) {
        gsel_study_contents nothing_yet = {.outline = outline, .simd = simd};
        if (clear_foreign_journal(output, gsel_journal_identity(outline, simd), err) ||
            gsel_study_file_write(output->path, &nothing_yet, err) || reopen(output, err))
            return err->code;
        output->match = (gsel_match){0};
        output->edited_labels = NULL;
        output->edited = NULL;
    }
    if (resume(output, err) != GSEL_OK)
        return err->code;
    if (results->ledger.done == gsel_outline_tasks(outline) &&
        access(output->journal_path, F_OK) != 0)
        return GSEL_OK;
    return gsel_journal_open(&output->journal, output->journal_path,
                             gsel_journal_identity(outline, simd), output->asked,
                             results->journal.sound_size, err);
}

gsel_status gsel_study_output_finish(gsel_study_output *output, gsel_error *err)
{
    if (!output->journal.path)
        return GSEL_OK;
    gsel_journal_close(&output->journal);
    return reopen(output, err) == GSEL_OK ? fold_journal(output, &output->outline, err) : err->code;
}

gsel_status gsel_study_output_add_power(gsel_study_output *output, const gsel_power *power,
                                        gsel_error *err)
{
    gsel_study_results *results = &output->results;
    gsel_study_contents contents = {&results->outline, results->simd, results->ledger.failed,
                                    fill_from_results, results,       power};
    return gsel_study_output_replace(output, &contents, err);
}

void gsel_study_output_close(gsel_study_output *output)
{
    gsel_journal_close(&output->journal);
    gsel_study_results_close(&output->results);
    gsel_lock_release(&output->lock);
    gsel_arena_free(&output->arena);
    *output = (gsel_study_output){0};
}
