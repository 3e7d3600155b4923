#include "base/numeric.h"
#include "report/paper_table.h"
#include "report/summary.h"

/* A larger sweep would bury the end of a job's log. */
enum { MAX_ARMS_SHOWN = 256 };

static gsel_status count_unconverged(gsel_study_results *results, size_t *count, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    int metric = gsel_outline_metric(outline, "converged");
    gsel_tally tally = {0};
    gsel_status status = GSEL_OK;
    for (size_t arm = 0; status == GSEL_OK && metric >= 0 && arm < outline->arms; arm++) {
        status = gsel_study_results_read(results, arm, GSEL_STORE_METRICS, &tally, err);
        for (int place = 0; status == GSEL_OK && place < tally.replicates; place++)
            *count += tally.metrics[(size_t)metric * tally.replicates + place] == 0;
    }
    gsel_tally_free(&tally);
    return status;
}

gsel_status gsel_study_remarks(FILE *out, gsel_study_results *results, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    size_t tasks = gsel_outline_tasks(outline);
    if (outline->shards > 1)
        fprintf(out, "This is shard %d of %d; `graphsel merge` joins them.\n", outline->shard,
                outline->shards);
    if (results->done < tasks)
        fprintf(out, "The study is unfinished: %zu of %zu tasks are done.\n", results->done, tasks);
    if (results->failed > 0)
        fprintf(out,
                "%zu of %zu tasks failed; `graphsel report --table failures` gives the reasons.\n",
                results->failed, tasks);
    size_t unconverged = 0;
    gsel_status status = count_unconverged(results, &unconverged, err);
    if (status == GSEL_OK && unconverged > 0)
        fprintf(out,
                "%zu of %zu fits did not converge, and are included; see the metric `converged`.\n",
                unconverged, results->done - results->failed);
    return status;
}

static gsel_status write_headline(FILE *out, gsel_study_results *results, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    size_t designs = GSEL_MIN(outline->designs, MAX_ARMS_SHOWN / outline->variants);
    fprintf(out, "Mean (sd) over %d replicate%s, seed %d\n\n", outline->replicates,
            outline->replicates == 1 ? "" : "s", outline->seed);
    gsel_study_table study = {.table = {.out = out}, .results = results};
    gsel_status status = gsel_study_table_choose(&study, "mcc,f1", err);
    if (status == GSEL_OK)
        status = gsel_paper_table(&study, designs, err);
    if (gsel_study_table_finish(&study, status, err))
        return err->code;
    putc('\n', out);
    if (gsel_study_remarks(out, results, err))
        return err->code;
    fprintf(out, "`graphsel report` gives %s.\n",
            designs < outline->designs ? "the rest of the sweep, and every metric"
                                       : "every metric and the other tables");
    return gsel_output_check(out, err);
}

gsel_status gsel_study_summary(FILE *out, const char *path, gsel_error *err)
{
    gsel_study_results results = {0};
    gsel_status status = gsel_study_results_open(&results, path, err);
    if (status == GSEL_OK)
        status = write_headline(out, &results, err);
    gsel_study_results_close(&results);
    return status;
}
