#include "store/study_output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numeric.h"
#include "store/study_gather.h"

static bool holds_every_task(const gsel_study_output *output)
{
    const gsel_outline *stored = &output->results.outline, *own = &output->outline;
    return output->results.ledger.done == gsel_outline_tasks(stored) && stored->arms == own->arms &&
           stored->replicates >= own->replicates;
}

static gsel_status check_same_work(gsel_study_output *output, gsel_error *err)
{
    const gsel_outline *stored = &output->results.outline, *own = &output->outline;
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
                                    const gsel_outline *outline, bool force, gsel_error *err)
{
    *output =
        (gsel_study_output){.path = path, .asked = outline, .outline = *outline, .force = force};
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
    gsel_study_contents contents = {outline, results->simd, results->ledger.failed,
                                    fill_from_results, results};
    return gsel_study_output_replace(output, &contents, err);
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
    bool failed = gsel_gathering_open(&gathering, &output->outline, output->path, err) ||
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
    if (memcmp(&identity, &stored_identity, sizeof identity) != 0)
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

void gsel_study_output_close(gsel_study_output *output)
{
    gsel_journal_close(&output->journal);
    gsel_study_results_close(&output->results);
    gsel_lock_release(&output->lock);
    gsel_arena_free(&output->arena);
    *output = (gsel_study_output){0};
}
