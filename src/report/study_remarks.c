/* What a reader must know before trusting a study's tables. */
#include "methods/table.h"
#include "report/moments.h"
#include "report/page.h"
#include "report/summary.h"
#include "simulate/table.h"

/* The advice is about the command, so it stays out of a paper. */
static void write_remark(gsel_page *to, const char *fact, const char *advice)
{
    bool advises = *advice && to->table.format == GSEL_FORMAT_TEXT;
    gsel_page_say(to, "%s%s%s.", fact, advises ? "; " : "", advises ? advice : "");
}

/* `counts` has one for each method. */
static void remark_on_tasks(gsel_page *to, const gsel_outline *outline, const size_t *counts,
                            size_t among, const char *what, const char *advice)
{
    size_t total = 0;
    const char *list = "";
    for (int method = 0; method < outline->method_count; method++) {
        total += counts[method];
        if (counts[method] > 0)
            list = gsel_page_text(to, "%s%s%s: %zu", list, *list ? ", " : "",
                                  outline->labels[method], counts[method]);
    }
    if (total > 0)
        write_remark(to, gsel_page_text(to, "%zu of %zu %s (%s)", total, among, what, list),
                     advice);
}

static gsel_status remark_on_outcomes(gsel_page *to, gsel_study_results *results, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    size_t *failed = GSEL_NEW(&to->arena, size_t, outline->method_count);
    size_t *unconverged = GSEL_NEW(&to->arena, size_t, outline->method_count);
    int metric = gsel_outline_metric(outline, "converged");
    gsel_tally tally = {0};
    gsel_status status = gsel_arena_check(&to->arena, err);
    for (size_t arm = 0; status == GSEL_OK && arm < outline->arms; arm++) {
        status = gsel_study_results_read(results, arm, GSEL_STORE_METRICS, &tally, err);
        if (status != GSEL_OK)
            break;
        int method = gsel_outline_method(outline, arm);
        failed[method] += gsel_tasks_with_status(&tally, GSEL_TASK_FAILED);
        for (int place = 0; metric >= 0 && place < tally.replicates; place++)
            unconverged[method] += tally.metrics[(size_t)metric * tally.replicates + place] == 0;
    }
    gsel_tally_free(&tally);
    if (status != GSEL_OK)
        return status;
    remark_on_tasks(to, outline, failed, gsel_outline_tasks(outline), "tasks failed",
                    "`graphsel report --table failures` gives the reasons");
    remark_on_tasks(to, outline, unconverged, results->ledger.done - results->ledger.failed,
                    "fits did not converge, and are included", "see the metric `converged`");
    return GSEL_OK;
}

static const char *add_revision(const char *list, const char *name, int stored, int present,
                                gsel_page *to)
{
    if (stored == present)
        return list;
    return gsel_page_text(to, "%s%s%s %d (now %d)", list, *list ? ", " : "", name, stored, present);
}

static void remark_on_revisions(gsel_page *to, const gsel_outline *outline)
{
    const char *list = "";
    gsel_error unknown;
    const gsel_simulator *simulator;
    if (gsel_simulator_find(outline->model, &simulator, &unknown) == GSEL_OK)
        list =
            add_revision(list, simulator->name, outline->model_revision, simulator->revision, to);
    for (int i = 0; i < outline->method_count; i++) {
        const gsel_method *method;
        if (gsel_method_find(outline->method_names[i], &method, &unknown) == GSEL_OK)
            list = add_revision(list, outline->labels[i], outline->method_revisions[i],
                                method->revision, to);
    }
    if (*list)
        write_remark(
            to,
            gsel_page_text(
                to, "These results come from other revisions of the model or methods: %s", list),
            "a new run would give other numbers");
}

gsel_status gsel_study_remarks(FILE *out, gsel_format format, gsel_study_results *results,
                               gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    size_t tasks = gsel_outline_tasks(outline);
    gsel_page to = {.table = {.out = out, .format = format}};
    if (format != GSEL_FORMAT_TEXT)
        putc('\n', out);
    if (outline->shards > 1)
        write_remark(&to,
                     gsel_page_text(&to, "This is shard %d of %d", outline->shard, outline->shards),
                     "`graphsel merge` joins them");
    if (results->ledger.done < tasks)
        write_remark(&to,
                     gsel_page_text(&to, "The study is unfinished: %zu of %zu tasks are done",
                                    results->ledger.done, tasks),
                     "");
    gsel_status status = remark_on_outcomes(&to, results, err);
    remark_on_revisions(&to, outline);
    return gsel_page_finish(&to, err) ? err->code : status;
}
