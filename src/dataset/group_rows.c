/* Which rows are used, and the order of their groups. */
#include <stdlib.h>

#include "base/numeric.h"
#include "dataset/raw_table.h"

static void count_rows(const gsel_raw_table *raw, size_t sizes[GSEL_MAX_LABELS])
{
    for (size_t row = 0; row < raw->row_count; row++)
        if (raw->rows[row].group != GSEL_ROW_LEFT_OUT)
            sizes[raw->rows[row].group]++;
}

static void leave_out_gaps(gsel_raw_table *raw, const gsel_raw_column *column)
{
    for (size_t row = 0; row < raw->row_count && column->missing > 0; row++)
        if (isnan(gsel_column_number(column, row))) {
            raw->incomplete_rows += raw->rows[row].group != GSEL_ROW_LEFT_OUT;
            raw->rows[row].group = GSEL_ROW_LEFT_OUT;
        }
}

bool gsel_raw_drops_label(const gsel_raw_table *raw, int label)
{
    return raw->label_sizes[label] < (size_t)GSEL_MAX(raw->options->drop_groups_under, 1);
}

bool gsel_raw_pools_label(const gsel_raw_table *raw, int label)
{
    return raw->label_sizes[label] < (size_t)raw->options->pool_groups_under &&
           !gsel_raw_drops_label(raw, label);
}

static uint16_t add_group(gsel_raw_table *raw, const char *name, int label)
{
    raw->group_labels[raw->shape.q] = label;
    raw->group_names[raw->shape.q] = name;
    return (uint16_t)raw->shape.q++;
}

/* A label, with its place along each factor. */
typedef struct placed_label {
    int label;
    double places[GSEL_MAX_FACTORS];
} placed_label;

static int by_places(const void *first, const void *second)
{
    const placed_label *a = first, *b = second;
    for (int i = 0; i < GSEL_MAX_FACTORS; i++)
        if (a->places[i] != b->places[i])
            return a->places[i] < b->places[i] ? -1 : 1;
    return a->label - b->label;
}

static bool has_numeric_levels(const gsel_raw_factor *factor)
{
    for (int level = 0; level < factor->levels.count; level++)
        if (gsel_datum_parse(factor->levels.names[level]).type != GSEL_DATUM_NUMBER &&
            strcmp(factor->levels.names[level], "(unlabelled)") != 0)
            return false;
    return true;
}

/* Levels follow --categories, or else their numbers. Words keep the order of their first rows, so
 * that renaming them changes no result. */
static void place_labels(const gsel_raw_table *raw, int index, placed_label *labels)
{
    const gsel_raw_factor *factor = &raw->factors[index];
    const gsel_words *categories = &factor->column->categories;
    bool by_number = categories->count == 0 && has_numeric_levels(factor);
    for (int label = 0; label < raw->labels.count; label++) {
        int level = factor->level_of[label];
        const char *name = factor->levels.names[level];
        int listed = gsel_order_rank(categories, name);
        labels[label].places[index] = by_number     ? fmin(gsel_datum_parse(name).number, INFINITY)
                                      : listed >= 0 ? listed
                                                    : categories->count + level;
    }
}

static void map_labels(gsel_raw_table *raw, uint16_t group_of[GSEL_MAX_LABELS])
{
    count_rows(raw, raw->label_sizes);
    uint16_t pool = GSEL_ROW_LEFT_OUT;
    placed_label order[GSEL_MAX_LABELS] = {0};
    for (int label = 0; label < raw->labels.count; label++)
        order[label].label = label;
    for (int i = 0; i < raw->factor_count && raw->options->levels.count == 0; i++)
        place_labels(raw, i, order);
    qsort(order, raw->labels.count, sizeof *order, by_places);
    for (int i = 0; i < raw->labels.count; i++) {
        int label = order[i].label;
        if (gsel_raw_drops_label(raw, label))
            group_of[label] = GSEL_ROW_LEFT_OUT;
        else if (!gsel_raw_pools_label(raw, label))
            group_of[label] = add_group(raw, raw->labels.names[label], label);
        else if (pool == GSEL_ROW_LEFT_OUT)
            group_of[label] = pool = add_group(raw, "(pooled)", label);
        else
            group_of[label] = pool;
    }
}

gsel_status gsel_raw_group(gsel_raw_table *raw, gsel_error *err)
{
    for (int i = 0; i < raw->used_count && raw->options->complete_rows; i++)
        leave_out_gaps(raw, raw->used[i]);
    if (raw->weights && raw->options->complete_rows)
        leave_out_gaps(raw, raw->weights);
    uint16_t group_of[GSEL_MAX_LABELS] = {0};
    if (raw->factor_count > 0)
        map_labels(raw, group_of);
    else
        add_group(raw, "all", 0);
    for (gsel_row *row = raw->rows; row < raw->rows + raw->row_count; row++)
        if (row->group != GSEL_ROW_LEFT_OUT)
            row->group = group_of[row->group];
    count_rows(raw, raw->group_sizes);

    if (raw->group_sizes[0] == 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "none of its %zu rows is left by --complete-rows or --drop-groups-under",
                         raw->row_count);
    if (raw->shape.q > GSEL_MAX_GROUPS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s makes %d groups, and the limit is %d; give --levels, "
                         "--drop-groups-under N or --pool-groups-under N",
                         GSEL_QUOTED(raw->options->group), raw->shape.q, GSEL_MAX_GROUPS);
    return GSEL_OK;
}
