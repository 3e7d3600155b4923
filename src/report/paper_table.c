#include "report/paper_table.h"

#include <limits.h>
#include <string.h>

#include "base/numeric.h"
#include "report/arm_columns.h"
#include "report/moments.h"

/* A key with more values than this continues in further tables. */
enum { MAX_ACROSS = 8, FIGURE_SIZE = 128 };

typedef struct entry {
    gsel_moments moments;
    int failed, unfinished;
} entry;

/* Designs that stand side by side. */
typedef struct band {
    gsel_study_table *study;
    const gsel_outline *outline;
    int across; /* the key, or -1 */
    size_t designs[MAX_ACROSS], width;
    entry *entries; /* [width][variants][chosen metrics] */
} band;

static size_t arm_at(const band *shown, size_t column, size_t variant)
{
    return shown->designs[column] * shown->outline->variants + variant;
}

static entry *entry_at(const band *shown, size_t column, size_t variant, int metric)
{
    size_t arm = column * shown->outline->variants + variant;
    return &shown->entries[arm * shown->study->metric_count + metric];
}

static gsel_status read_band(const band *shown, gsel_error *err)
{
    gsel_study_table *study = shown->study;
    for (size_t column = 0; column < shown->width; column++)
        for (size_t variant = 0; variant < shown->outline->variants; variant++) {
            memset(entry_at(shown, column, variant, 0), 0, study->metric_count * sizeof(entry));
            if (!gsel_where_has(&study->where, arm_at(shown, column, variant)))
                continue;
            if (gsel_study_results_read(study->results, arm_at(shown, column, variant),
                                        GSEL_STORE_METRICS, &study->tally, err))
                return err->code;
            int failed = gsel_tasks_with_status(&study->tally, GSEL_TASK_FAILED);
            int unfinished = gsel_shard_tasks(shown->outline, study->tally.arm).count - failed -
                             gsel_tasks_with_status(&study->tally, GSEL_TASK_OK);
            for (int i = 0; i < study->metric_count; i++) {
                gsel_moments moments = gsel_metric_moments(&study->tally, NULL, study->metrics[i]);
                *entry_at(shown, column, variant, i) = (entry){moments, failed, unfinished};
            }
        }
    return GSEL_OK;
}

static bool leads_rows(const band *shown, int key)
{
    return shown->outline->keys[key].method == GSEL_DATA_KEY && key != shown->across;
}

static const char *short_name(const gsel_swept_key *key)
{
    const char *dot = strrchr(key->name, '.');
    return dot ? dot + 1 : key->name;
}

static void write_header(const band *shown)
{
    const gsel_outline *outline = shown->outline;
    gsel_table *table = &shown->study->table;
    for (int key = 0; key < outline->key_count; key++)
        if (leads_rows(shown, key))
            gsel_table_text(table, short_name(&outline->keys[key]));
    gsel_table_text(table, "metric");
    gsel_table_text(table, "method");
    if (shown->across < 0)
        gsel_table_text(table, shown->study->shows_mcse ? "mean (mcse)" : "mean (sd)");
    for (size_t column = 0; shown->across >= 0 && column < shown->width; column++) {
        const char *title =
            gsel_arena_printf(&table->arena, "%s %s", short_name(&outline->keys[shown->across]),
                              gsel_key_value(outline, arm_at(shown, column, 0), shown->across));
        gsel_table_text(table, title ? title : "");
    }
    if (!shown->study->shows_mcse)
        gsel_table_text(table, shown->width > 1 ? "max mcse" : "mcse");
    gsel_table_text(table, "n");
    gsel_table_end_row(table);
}

/* The label, and the method's own swept settings. */
static void write_method(gsel_table *table, const gsel_outline *outline, size_t arm)
{
    gsel_arena arena = {0};
    const char *text = gsel_arm_label(outline, arm);
    for (int key = 0; text && key < outline->key_count; key++)
        if (outline->keys[key].method == gsel_outline_method(outline, arm))
            text = gsel_arena_printf(&arena, "%s, %s=%s", text, short_name(&outline->keys[key]),
                                     gsel_key_value(outline, arm, key));
    gsel_table_text(table, text ? text : "");
    table->arena.failed |= arena.failed;
    gsel_arena_free(&arena);
}

static int decimals_for(const gsel_table *table, double value)
{
    return table->digits ? table->digits : fabs(value) >= 100 ? 0 : 3;
}

static void write_entry(gsel_study_table *study, const entry *own)
{
    gsel_table *table = &study->table;
    char text[FIGURE_SIZE] = "", *end = text;
    double mean = own->moments.mean,
           spread = study->shows_mcse ? own->moments.mcse : own->moments.sd;
    bool large = fabs(mean) >= 1e9 || spread >= 1e9;
    int decimals = decimals_for(table, mean);
    if (own->moments.n > 0)
        end += sprintf(end, large ? "%.*e" : "%.*f", decimals, mean);
    if (own->moments.n > 1)
        end += sprintf(end, large ? " (%.*e)" : " (%.*f)", decimals, spread);
    if (own->failed > 0)
        end += sprintf(end, "%s%d failed", *text ? ", " : "", own->failed);
    if (own->unfinished > 0)
        sprintf(end, "%s%d unfinished", *text ? ", " : "", own->unfinished);
    gsel_table_figure(table, text);
}

/* How far a row can be trusted: its largest Monte Carlo standard error, and its replicates. */
static void write_precision(const band *shown, size_t variant, int metric)
{
    gsel_table *table = &shown->study->table;
    double mcse = NAN;
    int fewest = INT_MAX, most = 0;
    for (size_t column = 0; column < shown->width; column++) {
        gsel_moments moments = entry_at(shown, column, variant, metric)->moments;
        mcse = fmax(mcse, moments.mcse);
        fewest = GSEL_MIN(fewest, moments.n);
        most = GSEL_MAX(most, moments.n);
    }
    if (!shown->study->shows_mcse)
        gsel_table_number(table, mcse, 4);
    char text[FIGURE_SIZE];
    if (fewest == most)
        snprintf(text, sizeof text, "%d", most);
    else
        snprintf(text, sizeof text, "%d to %d", fewest, most);
    gsel_table_figure(table, text);
}

/* Whether the metric applies to the method, or may do if any of its tasks had succeeded. */
static bool has_row(const band *shown, size_t variant, int metric)
{
    for (size_t column = 0; column < shown->width; column++) {
        const entry *own = entry_at(shown, column, variant, metric);
        if (own->moments.n > 0 || (own->failed + own->unfinished > 0 && metric == 0))
            return true;
    }
    return false;
}

static void write_band(const band *shown)
{
    const gsel_outline *outline = shown->outline;
    gsel_study_table *study = shown->study;
    for (int metric = 0; metric < study->metric_count; metric++)
        for (size_t variant = 0; variant < outline->variants; variant++) {
            if (!has_row(shown, variant, metric))
                continue;
            size_t arm = arm_at(shown, 0, variant);
            for (int key = 0; key < outline->key_count; key++)
                if (leads_rows(shown, key))
                    gsel_table_text(&study->table, gsel_key_value(outline, arm, key));
            gsel_table_text(&study->table, outline->metric_names[study->metrics[metric]]);
            write_method(&study->table, outline, arm);
            for (size_t column = 0; column < shown->width; column++)
                write_entry(study, entry_at(shown, column, variant, metric));
            write_precision(shown, variant, metric);
            gsel_table_end_row(&study->table);
        }
}

static bool is_chosen(const gsel_study_table *study, size_t design)
{
    size_t variants = study->results->outline.variants;
    for (size_t variant = 0; variant < variants; variant++)
        if (gsel_where_has(&study->where, design * variants + variant))
            return true;
    return false;
}

/* A band under other headings than the last starts a new table. */
static gsel_status add_band(const band *shown, bool has_new_headings, gsel_error *err)
{
    gsel_table *table = &shown->study->table;
    if (read_band(shown, err))
        return err->code;
    if (has_new_headings && table->rows > 0) {
        if (gsel_table_finish(table, err))
            return err->code;
        putc('\n', table->out);
    }
    if (table->rows == 0)
        write_header(shown);
    write_band(shown);
    return GSEL_OK;
}

gsel_status gsel_paper_table(gsel_study_table *study, size_t designs, gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    band shown = {.study = study, .outline = outline, .across = -1};
    for (int key = 0; key < outline->key_count; key++)
        if (outline->keys[key].method == GSEL_DATA_KEY && !outline->keys[key].listed)
            shown.across = key;
    size_t values = shown.across < 0 ? 1 : outline->keys[shown.across].count;
    shown.entries =
        GSEL_NEW(&study->arena, entry,
                 GSEL_MIN(values, MAX_ACROSS) * outline->variants * study->metric_count);
    if (gsel_arena_check(&study->arena, err))
        return err->code;

    size_t headings = 0; /* the value at which the last band began */
    for (size_t design = 0; design < designs || shown.width > 0; design++) {
        if (is_chosen(study, design))
            shown.designs[shown.width++] = design;
        if (shown.width == 0 || (shown.width < MAX_ACROSS && (design + 1) % values > 0))
            continue;
        if (add_band(&shown, shown.designs[0] % values != headings, err))
            return err->code;
        headings = shown.designs[0] % values;
        shown.width = 0;
    }
    return GSEL_OK;
}
