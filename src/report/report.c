#include "report/report.h"

#include <string.h>

#include "report/counts.h"
#include "report/listing.h"
#include "report/paper_table.h"
#include "report/posterior.h"
#include "report/summary.h"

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

static void write_columns(gsel_table *table, const gsel_fit_columns *columns)
{
    gsel_table_header(table, "name,type,levels,missing");
    for (int i = 0; i < columns->count; i++) {
        gsel_table_text(table, columns->names[i]);
        gsel_table_text(table, columns->types[i]);
        gsel_table_number(table, columns->levels[i], 0);
        gsel_table_number(table, columns->missing[i], 0);
        gsel_table_end_row(table);
    }
}

gsel_status gsel_report_fit(gsel_report *report, const gsel_fit_record *fit, gsel_error *err)
{
    const char *name = report->table ? report->table : "edges";
    if (report->metrics || *report->conditions || report->shows_mcse)
        return gsel_fail(err, GSEL_BAD_INPUT, "--%s applies to a study; this is a fit",
                         report->metrics      ? "metrics"
                         : report->shows_mcse ? "spread"
                                              : "where");
    if (strcmp(name, "summary") == 0 && report->digits)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "--digits does not apply to a fit's summary; choose a --table");
    if (strcmp(name, "summary") == 0)
        return gsel_fit_summary(report->out, report->format, fit, err);

    gsel_table table = {.out = report->out, .format = report->format, .digits = report->digits};
    if (strcmp(name, "columns") == 0) {
        write_columns(&table, &fit->columns);
    } else if (strcmp(name, "diagnostics") == 0) {
        write_scalars(&table, &fit->estimate, GSEL_DIAGNOSTICS);
    } else if (strcmp(name, "checks") == 0) {
        gsel_checks_table(&table, fit);
    } else if (strcmp(name, "sensitivity") == 0) {
        if (gsel_sensitivity_table(&table, fit, err))
            return err->code;
    } else if (strcmp(name, "draws") == 0) {
        if (gsel_draws_table(&table, fit, err))
            return err->code;
    } else if (strcmp(name, "counts") == 0) {
        if (gsel_counts_table(&table, fit, err))
            return err->code;
    } else if (strcmp(name, "likelihood") == 0) {
        write_scalars(&table, &fit->estimate, GSEL_LIKELIHOOD);
    } else {
        const gsel_listing *listing = gsel_listing_find(
            name, false,
            "summary, columns, diagnostics, likelihood, counts, checks, sensitivity, draws", err);
        if (!listing)
            return err->code;
        gsel_view view = gsel_view_of_fit(fit);
        gsel_listing_header(listing, false, &table);
        gsel_listing_rows(listing, &view, &table);
    }
    /* In these two, having no rows is a finding. */
    report->empty =
        table.rows <= 1 && strcmp(name, "sensitivity") != 0 && strcmp(name, "draws") != 0;
    return gsel_table_finish(&table, err);
}

gsel_status gsel_report_study(gsel_report *report, gsel_study_results *results, gsel_error *err)
{
    const char *name = report->table ? report->table : "summary";
    gsel_study_table study = {
        .table = {.out = report->out, .format = report->format, .digits = report->digits},
        .results = results,
        .shows_mcse = report->shows_mcse};
    gsel_status status = gsel_study_table_choose(&study, report->metrics, err);
    for (const char *const *condition = report->conditions; *condition && status == GSEL_OK;
         condition++)
        if (gsel_where_add(&study.where, *condition, &study.arena, err) != GSEL_OK)
            status = gsel_fail_at(err, "--where");
    if (status == GSEL_OK && strcmp(name, "summary") == 0 && report->format != GSEL_FORMAT_CSV)
        status = gsel_paper_table(&study, results->outline.designs, err);
    else if (status == GSEL_OK)
        status = gsel_study_table_write(&study, name, err);
    report->empty = study.table.rows <= 1;
    return gsel_study_table_finish(&study, status, err);
}

gsel_status gsel_report_metrics(gsel_format format, const char *const *names, const double *values,
                                int count, gsel_error *err)
{
    gsel_table table = {.out = stdout, .format = format};
    gsel_table_header(&table, "metric,value");
    for (int metric = 0; metric < count; metric++) {
        if (isnan(values[metric]))
            continue;
        gsel_table_text(&table, names[metric]);
        gsel_table_number(&table, values[metric], 4);
        gsel_table_end_row(&table);
    }
    return gsel_table_finish(&table, err);
}
