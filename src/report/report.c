#include "report/report.h"

#include <string.h>

#include "report/listing.h"
#include "report/study_tables.h"
#include "report/summary.h"

static gsel_status refuse_table(const char *name, bool study, gsel_error *err)
{
    gsel_arena arena = {0};
    const char *names = study ? "summary, replicates, paired, failures, diagnostics"
                              : "summary, diagnostics, likelihood";
    for (size_t i = 0; names && gsel_listing_name(i, study); i++)
        names = gsel_arena_printf(&arena, "%s, %s", names, gsel_listing_name(i, study));
    if (gsel_arena_check(&arena, err) == GSEL_OK)
        gsel_fail(err, GSEL_BAD_INPUT, "a %s has no table '%s'; its tables are %s",
                  study ? "study" : "fit", name, names);
    gsel_arena_free(&arena);
    return err->code;
}

static void write_scalars(gsel_table *table, const gsel_estimate *estimate, gsel_scalar_table which)
{
    gsel_table_header(table, "name,value");
    for (int i = 0; i < estimate->scalar_count; i++)
        if (estimate->scalars[i].table == which) {
            gsel_table_text(table, estimate->scalars[i].name);
            gsel_table_number(table, estimate->scalars[i].value, GSEL_SIGNIFICANT);
            gsel_table_end_row(table);
        }
}

gsel_status gsel_report_fit(gsel_report *report, const gsel_fit_record *fit, gsel_error *err)
{
    const char *name = report->table ? report->table : "edges";
    if (report->metrics)
        return gsel_fail(err, GSEL_BAD_INPUT, "--metrics applies to a study; this is a fit");
    if (strcmp(name, "summary") == 0)
        return gsel_fit_summary(report->out, report->format, fit, err);

    gsel_table table = {.out = report->out, .format = report->format};
    const gsel_listing *listing = gsel_listing_find(name, false);
    if (listing) {
        gsel_view view = gsel_view_of_fit(fit);
        gsel_listing_header(listing, false, &table);
        gsel_listing_rows(listing, &view, &table);
    } else if (strcmp(name, "diagnostics") == 0) {
        write_scalars(&table, &fit->estimate, GSEL_DIAGNOSTICS);
    } else if (strcmp(name, "likelihood") == 0) {
        write_scalars(&table, &fit->estimate, GSEL_LIKELIHOOD);
    } else {
        return refuse_table(name, false, err);
    }
    report->empty = table.rows <= 1;
    return gsel_table_finish(&table, err);
}

gsel_status gsel_report_study(gsel_report *report, gsel_study_results *results, gsel_error *err)
{
    const char *name = report->table ? report->table : "summary";
    const gsel_listing *listing = gsel_listing_find(name, true);
    gsel_study_writer *writer = gsel_study_writer_find(name, report->format);
    if (!listing && !writer)
        return refuse_table(name, true, err);

    gsel_study_table study = {.table = {.out = report->out, .format = report->format},
                              .results = results};
    gsel_status status = gsel_study_table_choose(&study, report->metrics, err);
    if (status == GSEL_OK)
        status = listing ? gsel_study_listing(&study, listing, err) : writer(&study, err);
    report->empty = study.table.rows <= 1;
    return gsel_study_table_finish(&study, status, err);
}
