#include "base/numeric.h"
#include "external/program.h"
#include "report/paper_table.h"
#include "report/summary.h"

/* A larger sweep would bury the end of a job's log. */
enum { MAX_ARMS_SHOWN = 256 };

/* An outside method may only rank pairs, and would then have no row. */
static const char *headline_metrics(const gsel_outline *outline)
{
    for (int method = 0; method < outline->method_count; method++)
        if (gsel_is_program_name(outline->method_names[method]))
            return "mcc,f1,auc";
    return "mcc,f1";
}

static gsel_status write_headline(FILE *out, gsel_study_results *results, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    size_t designs = GSEL_MIN(outline->designs, MAX_ARMS_SHOWN / outline->variants);
    fprintf(out, "Mean (sd) over %d replicate%s, seed %d\n\n", outline->replicates,
            outline->replicates == 1 ? "" : "s", outline->seed);
    gsel_study_table study = {.table = {.out = out}, .results = results};
    gsel_status status = gsel_study_table_choose(&study, headline_metrics(outline), err);
    if (status == GSEL_OK)
        status = gsel_paper_table(&study, designs, err);
    if (gsel_study_table_finish(&study, status, err))
        return err->code;
    putc('\n', out);
    if (gsel_study_remarks(out, GSEL_FORMAT_TEXT, results, err))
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
