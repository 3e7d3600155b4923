#include "io/study_output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numeric.h"

static const char *quote_line(const char *line, gsel_arena *arena)
{
    line += strspn(line, " -");
    return *line ? gsel_arena_printf(arena, "`%.*s`", (int)GSEL_MIN(strcspn(line, "\n"), 200), line)
                 : "nothing more";
}

static bool have_same_metrics(const gsel_outline *a, const gsel_outline *b)
{
    bool same = a->metric_count == b->metric_count;
    for (int metric = 0; same && metric < a->metric_count; metric++)
        same = strcmp(a->metric_names[metric], b->metric_names[metric]) == 0;
    return same;
}

const char *gsel_study_difference(const gsel_outline *stored, const gsel_outline *other,
                                  const char *other_name, gsel_arena *arena)
{
    const char *a = stored->resolved, *b = other->resolved;
    size_t line = 0, at = 0;
    for (; a[at] && a[at] == b[at]; at++)
        if (a[at] == '\n')
            line = at + 1;
    if (a[at] == b[at])
        return have_same_metrics(stored, other) ? NULL : "the metrics of another version";
    const char *text = gsel_arena_printf(arena, "%s where %s has %s", quote_line(a + line, arena),
                                         other_name, quote_line(b + line, arena));
    return text ? text : "other settings";
}

static gsel_status check_same_work(gsel_study_output *output, gsel_error *err)
{
    const gsel_outline *stored = &output->results.outline, *own = &output->outline;
    const char *difference = gsel_study_difference(stored, own, "this one", &output->arena);
    if (difference)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s holds a different study: it has %s", output->path,
                         difference);
    if (stored->shard != own->shard || stored->shards != own->shards)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds a different part of this study: shard %d/%d, not %d/%d",
                         output->path, stored->shard, stored->shards, own->shard, own->shards);
    return GSEL_OK;
}

gsel_status gsel_study_output_claim(gsel_study_output *output, const char *path,
                                    const gsel_outline *outline, bool force, gsel_error *err)
{
    *output = (gsel_study_output){.path = path, .outline = *outline, .force = force};
    output->journal_path = gsel_journal_path(path, &output->arena);
    struct stat about;
    if (!*path || (stat(path, &about) == 0 && !S_ISREG(about.st_mode)))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "'%s' is not an ordinary file; name one, such as "
                         "results.h5",
                         path);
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

static gsel_status fold_journal(gsel_study_output *output, gsel_error *err)
{
    gsel_study_results *results = &output->results;
    gsel_study_contents contents = {&output->outline, results->simd, results->failed,
                                    fill_from_results, results};
    return gsel_study_output_replace(output, &contents, err);
}

gsel_status gsel_study_output_begin(gsel_study_output *output, const char *simd, gsel_error *err)
{
    gsel_outline *outline = &output->outline;
    gsel_study_results *results = &output->results;
    gsel_stream identity = gsel_journal_identity(outline, simd);
    if (clear_foreign_journal(output, identity, err) != GSEL_OK)
        return err->code;
    if (!output->resumes) {
        gsel_study_contents nothing_yet = {.outline = outline, .simd = simd};
        if (gsel_study_file_write(output->path, &nothing_yet, err) || reopen(output, err))
            return err->code;
    } else if (results->outline.replicates < outline->replicates) {
        if (fold_journal(output, err) || reopen(output, err))
            return err->code;
    }
    outline->replicates = results->outline.replicates;
    if (results->done == gsel_outline_tasks(outline) && access(output->journal_path, F_OK) != 0)
        return GSEL_OK;
    return gsel_journal_open(&output->journal, output->journal_path, identity,
                             results->journal.sound_size, err);
}

gsel_status gsel_study_output_finish(gsel_study_output *output, gsel_error *err)
{
    if (!output->journal.path)
        return GSEL_OK;
    gsel_journal_close(&output->journal);
    return reopen(output, err) == GSEL_OK ? fold_journal(output, err) : err->code;
}

void gsel_study_output_close(gsel_study_output *output)
{
    gsel_journal_close(&output->journal);
    gsel_study_results_close(&output->results);
    gsel_lock_release(&output->lock);
    gsel_arena_free(&output->arena);
    *output = (gsel_study_output){0};
}
