/* Only the parts that add cells or methods stay open, however many shards there are.*/
#include "store/study_merge.h"

#include <string.h>

#include "store/study_gather.h"
#include "store/study_output.h"
#include "study/join.h"

enum { MOST_NAMED = 10 };

/* A part that added to the whole, and the study that then had all of it. */
typedef struct addition {
    gsel_study_results part;
    gsel_study joined;
    struct addition *earlier;
} addition;

typedef struct merger {
    char *const *parts;
    int count;
    gsel_merge_options options;
    gsel_study_results first;
    gsel_outline whole;
    addition *latest;
    bool *given; /* [first.outline.shards] */
    gsel_gathering gathering;
    gsel_arena arena;
} merger;

static gsel_status add_to_whole(merger *merge, const char *path, gsel_error *err)
{
    addition *added = GSEL_NEW(&merge->arena, addition, 1);
    if (!added)
        return gsel_arena_check(&merge->arena, err);
    added->earlier = merge->latest;
    merge->latest = added;
    if (gsel_study_results_open(&added->part, path, err) != GSEL_OK)
        return err->code;
    if (gsel_study_join(&added->joined, &merge->whole, &added->part.outline, err) != GSEL_OK)
        return gsel_fail_at(err, "%s cannot be joined to the parts before it", path);
    merge->whole = added->joined.outline;
    return GSEL_OK;
}

/* Gives the whole any cells and methods of the part's that it lacks. */
static gsel_status admit_study(merger *merge, const gsel_outline *own, const char *path,
                               gsel_error *err)
{
    gsel_match match;
    if (gsel_study_match(own, &merge->whole, merge->latest ? "an earlier part" : merge->parts[0],
                         &match, &merge->arena, err))
        return err->code;
    if (match.revision)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s used %s, so their results would not be comparable; run the older "
                         "parts again with --force",
                         path, match.revision);
    if (match.difference && !match.only_arms_differ)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s is part of a different study: it has %s", path,
                         match.difference);
    return match.difference ? add_to_whole(merge, path, err) : GSEL_OK;
}

/* Also gives the whole every metric that the part has. */
static gsel_status admit_part(merger *merge, gsel_study_results *part, const char *path,
                              gsel_error *err)
{
    const gsel_outline *own = &part->outline, *first = &merge->first.outline;
    const char *first_path = merge->parts[0];
    size_t tasks = gsel_outline_tasks(own);
    if (admit_study(merge, own, path, err) ||
        gsel_outline_join_metrics(&merge->whole, own, &merge->arena, err))
        return err->code;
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
    if (part->ledger.done < tasks && !merge->options.allows_gaps)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "there is a gap: %s is unfinished, with %zu of its %zu tasks missing; run "
                         "--shard %d/%d again",
                         path, tasks - part->ledger.done, tasks, own->shard, own->shards);
    if (own->shards == first->shards)
        merge->given[own->shard] = true;
    return GSEL_OK;
}

static gsel_status copy_part(merger *merge, gsel_study_results *part, const char *path,
                             gsel_error *err)
{
    gsel_gathering *gathering = &merge->gathering;
    gsel_match match;
    if (gsel_study_match(&part->outline, &merge->whole, "another part", &match, &merge->arena, err))
        return err->code;
    if (match.difference)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s has %s. If two parts use one label for different methods or settings, "
                         "change it in one study and run that again, which keeps its results",
                         path, match.difference);
    size_t before = gathering->ledger.done;
    gathering->repeated = 0;
    if (gsel_gathering_add(gathering, part, match.arms, err) != GSEL_OK)
        return err->code;
    /* Studies may have methods and cells in common, but a shard that repeats tasks is a slip. */
    size_t repeated = part->outline.shards == 1 || merge->latest ? gathering->repeated : 0;
    if (gathering->ledger.done - before + repeated == part->ledger.done)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%s, shard %d/%d, overlaps an earlier part; give the shards of one division. "
                     "Another order of methods or swept values divides the tasks differently",
                     path, part->outline.shard, part->outline.shards);
}

static gsel_status name_missing_arm(merger *merge, size_t missing, gsel_error *err)
{
    const gsel_outline *whole = &merge->whole;
    size_t task = 0, replicates = (size_t)whole->replicates;
    while (gsel_ledger_has(&merge->gathering.ledger, task / replicates, (int)(task % replicates)))
        task++;
    const char *cell = gsel_outline_describe(whole, task / replicates, false, &merge->arena);
    return gsel_fail(
        err, GSEL_BAD_INPUT,
        "there is a gap: %zu of %zu tasks are missing, first those of %s%s%s. Add a part that has "
        "them; or give --unfinished, and then run the whole study on the output",
        missing, gsel_outline_tasks(whole),
        whole->labels[gsel_outline_method(whole, task / replicates)], *cell ? " with " : "", cell);
}

static gsel_status check_whole(merger *merge, gsel_error *err)
{
    size_t tasks = gsel_outline_tasks(&merge->whole);
    size_t done = merge->gathering.ledger.done;
    if (done == tasks || merge->options.allows_gaps)
        return GSEL_OK;
    int shards = merge->first.outline.shards, missing = 0;
    const char *list = "";
    for (int shard = 0; shard < shards && list; shard++)
        if (!merge->given[shard] && missing++ < MOST_NAMED)
            list = gsel_arena_printf(&merge->arena, "%s%s%d/%d", list, *list ? ", " : "", shard,
                                     shards);
    if (missing == 0 || merge->latest)
        return name_missing_arm(merge, tasks - done, err);
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "there is a gap: %zu of %zu tasks are missing; add shard%s %s%s", tasks - done,
                     tasks, missing == 1 ? "" : "s", list ? list : "",
                     missing > MOST_NAMED ? " and more" : "");
}

typedef gsel_status part_visitor(merger *merge, gsel_study_results *part, const char *path,
                                 gsel_error *err);

static gsel_status visit_parts(merger *merge, part_visitor *visit, gsel_error *err)
{
    gsel_status status = GSEL_OK;
    for (int i = 0; i < merge->count && status == GSEL_OK; i++) {
        gsel_study_results part;
        if (gsel_study_results_open(&part, merge->parts[i], err) ||
            visit(merge, &part, merge->parts[i], err))
            status = err->code;
        gsel_study_results_close(&part);
    }
    return status;
}

static gsel_status admit_parts(merger *merge, gsel_error *err)
{
    if (gsel_study_results_open(&merge->first, merge->parts[0], err) != GSEL_OK)
        return err->code;
    merge->whole = merge->first.outline;
    merge->whole.shard = 0;
    merge->whole.shards = 1;
    merge->given = GSEL_NEW(&merge->arena, bool, merge->first.outline.shards);
    if (gsel_arena_check(&merge->arena, err) != GSEL_OK)
        return err->code;
    return visit_parts(merge, admit_part, err);
}

/* The output may hold the same study, but nothing that the parts would not restore. */
static gsel_status check_nothing_lost(const merger *merge, const gsel_study_output *output,
                                      gsel_error *err)
{
    static const char remedy[] = "choose another output, or replace it with --force";
    const gsel_study_results *held = &output->results;
    if (merge->options.force || !output->resumes)
        return GSEL_OK;
    if (output->match.revision)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s used %s; %s", output->path,
                         output->match.revision, remedy);
    if (held->outline.replicates > merge->whole.replicates)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s has %d replicates of this study, and the parts only %d; %s",
                         output->path, held->outline.replicates, merge->whole.replicates, remedy);
    if (held->ledger.done > 0 && merge->gathering.ledger.done < gsel_outline_tasks(&merge->whole))
        return gsel_fail(err, GSEL_BAD_INPUT, "%s may hold tasks that the parts lack; %s",
                         output->path, remedy);
    return GSEL_OK;
}

gsel_status gsel_study_merge(char *const *parts, int count, const char *path,
                             gsel_merge_options options, gsel_error *err)
{
    merger merge = {.parts = parts, .count = count, .options = options};
    gsel_study_output output = {0};
    gsel_study_contents contents;
    bool failed = admit_parts(&merge, err) ||
                  gsel_study_output_claim(&output, path, &merge.whole, options.force,
                                          (gsel_reruns){0}, err) ||
                  gsel_gathering_open(&merge.gathering, &merge.whole, path, err) ||
                  visit_parts(&merge, copy_part, err) || check_whole(&merge, err) ||
                  check_nothing_lost(&merge, &output, err) ||
                  gsel_gathering_contents(&merge.gathering, merge.first.simd, &contents, err) ||
                  gsel_study_output_replace(&output, &contents, err);
    gsel_gathering_close(&merge.gathering);
    gsel_study_output_close(&output);
    for (addition *added = merge.latest; added; added = added->earlier) {
        gsel_study_free(&added->joined);
        gsel_study_results_close(&added->part);
    }
    gsel_study_results_close(&merge.first);
    gsel_arena_free(&merge.arena);
    return failed ? err->code : GSEL_OK;
}
