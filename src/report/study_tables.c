#include "report/study_tables.h"

#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "report/arm_columns.h"
#include "report/moments.h"
#include "report/power_tables.h"

static gsel_status find_metric(const gsel_outline *outline, const char *name, int *metric,
                               gsel_error *err)
{
    gsel_spelling spelling = {.typed = name};
    *metric = gsel_spelling_find(&spelling, outline->metric_names, outline->metric_count);
    if (*metric >= 0)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT, "the study has no metric '%s'; did you mean '%s'?", name,
                     spelling.nearest);
}

gsel_status gsel_study_table_choose(gsel_study_table *study, const char *names, gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    study->where = (gsel_where){.outline = outline};
    char *rest = names ? gsel_arena_printf(&study->arena, "%s", names) : NULL;
    study->metrics =
        GSEL_NEW(&study->arena, int, names ? strlen(names) + 1 : (size_t)outline->metric_count);
    gsel_status status = gsel_arena_check(&study->arena, err);
    for (int metric = 0; status == GSEL_OK && !names && metric < outline->metric_count; metric++)
        study->metrics[study->metric_count++] = metric;
    while (status == GSEL_OK && rest)
        status =
            find_metric(outline, strsep(&rest, ","), &study->metrics[study->metric_count++], err);
    return status;
}

gsel_status gsel_study_table_finish(gsel_study_table *study, gsel_status status, gsel_error *err)
{
    gsel_error later;
    gsel_status written = gsel_table_finish(&study->table, status == GSEL_OK ? err : &later);
    gsel_tally_free(&study->tally);
    gsel_arena_free(&study->arena);
    return status == GSEL_OK ? written : status;
}

static void write_arm_summary(gsel_study_table *study)
{
    const gsel_outline *outline = &study->results->outline;
    gsel_table *table = &study->table;
    int failed = gsel_tasks_with_status(&study->tally, GSEL_TASK_FAILED);
    bool all_failed = failed > 0 && gsel_tasks_with_status(&study->tally, GSEL_TASK_OK) == 0;
    for (int i = 0; i < study->metric_count; i++) {
        gsel_moments moments = gsel_metric_moments(&study->tally, NULL, study->metrics[i]);
        if (moments.n == 0 && !all_failed)
            continue;
        gsel_arm_values(table, outline, study->tally.arm);
        gsel_table_text(table, outline->metric_names[study->metrics[i]]);
        gsel_table_number(table, moments.mean, 3);
        gsel_table_number(table, moments.sd, 3);
        gsel_table_number(table, moments.mcse, 4);
        gsel_table_number(table, moments.n, 0);
        gsel_table_number(table, failed, 0);
        gsel_table_end_row(table);
    }
}

static void start_task_row(gsel_study_table *study, int place)
{
    const gsel_outline *outline = &study->results->outline;
    gsel_key_values(&study->table, outline, study->tally.arm);
    gsel_table_number(&study->table, study->tally.first + place * study->tally.step, 0);
    gsel_table_text(&study->table, gsel_arm_label(outline, study->tally.arm));
}

static void write_arm_replicates(gsel_study_table *study)
{
    const gsel_tally *tally = &study->tally;
    for (int place = 0; place < tally->replicates; place++)
        for (int i = 0; i < study->metric_count; i++) {
            bool failed = tally->status[place] == GSEL_TASK_FAILED;
            double value = tally->metrics[(size_t)study->metrics[i] * tally->replicates + place];
            if (isnan(value) && !failed)
                continue;
            start_task_row(study, place);
            gsel_table_text(&study->table, failed ? "failed" : "ok");
            gsel_table_text(&study->table, study->results->outline.metric_names[study->metrics[i]]);
            gsel_table_number(&study->table, value, 3);
            gsel_table_end_row(&study->table);
        }
}

static void write_arm_failures(gsel_study_table *study)
{
    for (int place = 0; place < study->tally.replicates; place++)
        if (study->tally.status[place] == GSEL_TASK_FAILED) {
            start_task_row(study, place);
            gsel_table_text(&study->table, study->tally.reasons[place]);
            gsel_table_end_row(&study->table);
        }
}

static void write_diagnostic(gsel_study_table *study, const char *name, double value)
{
    if (isnan(value))
        return;
    gsel_arm_values(&study->table, &study->results->outline, study->tally.arm);
    gsel_table_text(&study->table, name);
    gsel_table_number(&study->table, value, GSEL_SIGNIFICANT);
    gsel_table_end_row(&study->table);
}

static void write_arm_diagnostics(gsel_study_table *study)
{
    const gsel_outline *outline = &study->results->outline;
    const gsel_tally *tally = &study->tally;
    write_diagnostic(study, "succeeded", gsel_tasks_with_status(tally, GSEL_TASK_OK));
    write_diagnostic(study, "failed", gsel_tasks_with_status(tally, GSEL_TASK_FAILED));
    write_diagnostic(study, "rows_used",
                     outline->shapes[gsel_outline_design(outline, tally->arm)].n);
    int metric = gsel_outline_metric(outline, "converged");
    if (metric >= 0)
        write_diagnostic(study, "converged", gsel_metric_moments(tally, NULL, metric).mean);
}

static void write_pair(gsel_study_table *study, const gsel_tally *a, const gsel_tally *b)
{
    const gsel_outline *outline = &study->results->outline;
    gsel_table *table = &study->table;
    if (!gsel_where_has(&study->where, a->arm) || !gsel_where_has(&study->where, b->arm))
        return;
    for (int i = 0; i < study->metric_count; i++) {
        gsel_moments moments = gsel_metric_moments(a, b, study->metrics[i]);
        if (moments.n == 0)
            continue;
        for (int key = 0; key < outline->key_count; key++) {
            const char *value = gsel_key_value(outline, a->arm, key);
            gsel_table_text(table, value[0] ? value : gsel_key_value(outline, b->arm, key));
        }
        gsel_table_text(table, gsel_arm_label(outline, a->arm));
        gsel_table_text(table, gsel_arm_label(outline, b->arm));
        gsel_table_text(table, outline->metric_names[study->metrics[i]]);
        gsel_table_number(table, moments.mean, 3);
        gsel_table_number(table, moments.mcse, 4);
        gsel_table_number(table, moments.n, 0);
        gsel_table_end_row(table);
    }
}

static gsel_status write_design_pairs(gsel_study_table *study, size_t design, gsel_tally *tallies,
                                      gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    size_t variants = outline->variants, first = design * variants;
    for (size_t a = 0; a < variants; a++)
        if (gsel_study_results_read(study->results, first + a, GSEL_STORE_METRICS, &tallies[a],
                                    err))
            return err->code;
    /* A method's variants are adjacent, and are not compared with each other. */
    for (size_t a = 0, next_method = 0; a < variants; a++) {
        while (next_method < variants && gsel_outline_method(outline, first + next_method) ==
                                             gsel_outline_method(outline, first + a))
            next_method++;
        for (size_t b = next_method; b < variants; b++)
            write_pair(study, &tallies[a], &tallies[b]);
    }
    return GSEL_OK;
}

static gsel_status write_paired(gsel_study_table *study, gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    gsel_tally *tallies = GSEL_NEW(&study->arena, gsel_tally, outline->variants);
    gsel_status status = gsel_arena_check(&study->arena, err);
    gsel_key_names(&study->table, outline);
    gsel_table_header(&study->table, "method_a,method_b,metric,difference,mcse,n");
    for (size_t design = 0; status == GSEL_OK && design < outline->designs; design++)
        status = write_design_pairs(study, design, tallies, err);
    for (size_t i = 0; tallies && i < outline->variants; i++)
        gsel_tally_free(&tallies[i]);
    return status;
}

static const struct {
    const char *name, *columns;
    void (*write_arm)(gsel_study_table *); /* from study->tally */
} arm_tables[] = {
    {"summary", "method,metric,mean,sd,mcse,n,failed", write_arm_summary},
    {"replicates", "replicate,method,status,metric,value", write_arm_replicates},
    {"failures", "replicate,method,reason", write_arm_failures},
    {"diagnostics", "method,name,value", write_arm_diagnostics},
};

static gsel_status write_arms(gsel_study_table *study, size_t which, gsel_error *err)
{
    gsel_key_names(&study->table, &study->results->outline);
    gsel_table_header(&study->table, arm_tables[which].columns);
    for (size_t arm = 0; arm < study->results->outline.arms; arm++) {
        if (!gsel_where_has(&study->where, arm))
            continue;
        if (gsel_study_results_read(study->results, arm, GSEL_STORE_METRICS, &study->tally, err))
            return err->code;
        arm_tables[which].write_arm(study);
    }
    return GSEL_OK;
}

static gsel_status list_design(gsel_study_table *study, const gsel_listing *listing, size_t design,
                               gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    gsel_data names = {0};
    gsel_status status = gsel_outline_names(outline, design, &names, err);
    gsel_view view = gsel_view_of_arm(outline, &study->tally, &names);
    for (size_t variant = 0; status == GSEL_OK && variant < outline->variants; variant++) {
        size_t arm = design * outline->variants + variant;
        if (!gsel_where_has(&study->where, arm))
            continue;
        status = gsel_study_results_read(study->results, arm, GSEL_STORE_MEANS, &study->tally, err);
        if (status == GSEL_OK)
            gsel_listing_rows(listing, &view, &study->table);
    }
    gsel_data_free(&names);
    return status;
}

static gsel_status write_listing(gsel_study_table *study, const gsel_listing *listing,
                                 gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    if (outline->store == GSEL_STORE_METRICS)
        return gsel_fail(
            err, GSEL_BAD_INPUT,
            "this study kept only its metrics; run it with `store: means` for this table");
    gsel_key_names(&study->table, outline);
    gsel_table_text(&study->table, "method");
    gsel_listing_header(listing, true, &study->table);
    gsel_status status = GSEL_OK;
    for (size_t design = 0; status == GSEL_OK && design < outline->designs; design++)
        status = list_design(study, listing, design, err);
    return status;
}

gsel_status gsel_study_table_write(gsel_study_table *study, const char *name, gsel_error *err)
{
    for (size_t which = 0; which < GSEL_COUNT(arm_tables); which++)
        if (strcmp(arm_tables[which].name, name) == 0)
            return write_arms(study, which, err);
    if (strcmp(name, "paired") == 0)
        return write_paired(study, err);
    const gsel_power *power = &study->results->power;
    bool is_curve = strcmp(name, "power-curve") == 0;
    if (is_curve || strcmp(name, "power") == 0) {
        if (!power->target)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "only a finished file from `graphsel power` has this table");
        (is_curve ? gsel_power_curve_table : gsel_power_table)(&study->table, power);
        return GSEL_OK;
    }
    const gsel_listing *listing = gsel_listing_find(
        name, true, "summary, replicates, paired, failures, diagnostics, power, power-curve", err);
    return listing ? write_listing(study, listing, err) : err->code;
}
