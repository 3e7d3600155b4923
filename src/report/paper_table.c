#include "report/paper_table.h"

#include <string.h>

#include "base/numeric.h"
#include "report/arm_columns.h"
#include "report/moments.h"

/* A key with more values than this continues in further tables. */
enum { MAX_ACROSS = 8, FIGURE_SIZE = 128 };

typedef struct entry {
    double mean, sd;
    int n, failed, unfinished;
} entry;

/* Consecutive designs that stand side by side. */
typedef struct band {
    gsel_study_table *study;
    const gsel_outline *outline;
    int across; /* the key, or -1 */
    size_t first_design, width;
    entry *entries; /* [width][variants][chosen metrics] */
} band;

static size_t arm_at(const band *shown, size_t column, size_t variant)
{
    return (shown->first_design + column) * shown->outline->variants + variant;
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
            if (gsel_study_results_read(study->results, arm_at(shown, column, variant),
                                        GSEL_STORE_METRICS, &study->tally, err))
                return err->code;
            int failed = gsel_tasks_with_status(&study->tally, GSEL_TASK_FAILED);
            int unfinished = gsel_shard_tasks(shown->outline, study->tally.arm).count - failed -
                             gsel_tasks_with_status(&study->tally, GSEL_TASK_OK);
            for (int i = 0; i < study->metric_count; i++) {
                gsel_moments moments = gsel_metric_moments(&study->tally, NULL, study->metrics[i]);
                *entry_at(shown, column, variant, i) =
                    (entry){moments.mean, moments.sd, moments.n, failed, unfinished};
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
        gsel_table_text(table, "mean (sd)");
    for (size_t column = 0; shown->across >= 0 && column < shown->width; column++) {
        const char *title =
            gsel_arena_printf(&table->arena, "%s %s", short_name(&outline->keys[shown->across]),
                              gsel_key_value(outline, arm_at(shown, column, 0), shown->across));
        gsel_table_text(table, title ? title : "");
    }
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

static void write_entry(gsel_table *table, const entry *own)
{
    char text[FIGURE_SIZE] = "", *end = text;
    bool large = fabs(own->mean) >= 1e9 || own->sd >= 1e9;
    int decimals = fabs(own->mean) >= 100 ? 0 : 3;
    if (own->n > 0)
        end += sprintf(end, large ? "%.*e" : "%.*f", decimals, own->mean);
    if (own->n > 1)
        end += sprintf(end, large ? " (%.*e)" : " (%.*f)", decimals, own->sd);
    if (own->failed > 0)
        end += sprintf(end, "%s%d failed", *text ? ", " : "", own->failed);
    if (own->unfinished > 0)
        sprintf(end, "%s%d unfinished", *text ? ", " : "", own->unfinished);
    gsel_table_figure(table, text);
}

/* Whether the metric applies to the method, or may do if any of its tasks had succeeded. */
static bool has_row(const band *shown, size_t variant, int metric)
{
    for (size_t column = 0; column < shown->width; column++) {
        const entry *own = entry_at(shown, column, variant, metric);
        if (own->n > 0 || (own->failed + own->unfinished > 0 && metric == 0))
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
                write_entry(&study->table, entry_at(shown, column, variant, metric));
            gsel_table_end_row(&study->table);
        }
}

gsel_status gsel_paper_table(gsel_study_table *study, size_t designs, gsel_error *err)
{
    const gsel_outline *outline = &study->results->outline;
    band shown = {.study = study, .outline = outline, .across = -1};
    for (int key = 0; key < outline->key_count; key++)
        if (outline->keys[key].method == GSEL_DATA_KEY)
            shown.across = key;
    size_t values = shown.across < 0 ? 1 : outline->keys[shown.across].count;
    shown.entries =
        GSEL_NEW(&study->arena, entry,
                 GSEL_MIN(values, MAX_ACROSS) * outline->variants * study->metric_count);
    if (gsel_arena_check(&study->arena, err))
        return err->code;

    for (; shown.first_design < designs; shown.first_design += shown.width) {
        shown.width = GSEL_MIN(values - shown.first_design % values, MAX_ACROSS);
        if (read_band(&shown, err))
            return err->code;
        if (shown.first_design > 0 && values > MAX_ACROSS) {
            if (gsel_table_finish(&study->table, err))
                return err->code;
            putc('\n', study->table.out);
        }
        if (study->table.rows == 0)
            write_header(&shown);
        write_band(&shown);
    }
    return GSEL_OK;
}
