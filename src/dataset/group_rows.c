#include "base/numeric.h"
#include "dataset/raw_table.h"
#include "dataset/resemblance.h"

static const gsel_problem UNLABELLED_ROWS = {
    "Rows with a blank or missing group label",
    "Give --unlabelled drop to leave them out, or --unlabelled keep to "
    "make them a group."};
static const gsel_problem SIMILAR_LABELS = {
    "Group labels that may be one group, spelled in two ways",
    "Spell them alike. If they differ, list the groups with --levels, or "
    "give --as-is COLUMN."};
static const gsel_problem ABSENT_LEVEL = {"Groups in --levels that no row has",
                                          "Correct the option."};

static void count_rows(const gsel_raw_table *raw, size_t sizes[GSEL_MAX_LABELS])
{
    for (size_t row = 0; row < raw->row_count; row++)
        if (raw->rows[row].group != GSEL_ROW_LEFT_OUT)
            sizes[raw->rows[row].group]++;
}

static long first_line_of(const gsel_raw_table *raw, int label)
{
    size_t row = 0;
    while (raw->rows[row].group != label)
        row++;
    return raw->rows[row].line;
}

void gsel_raw_check_labels(gsel_raw_table *raw)
{
    const char **labels = raw->labels.names;
    if (raw->unlabelled_rows > 0 && !raw->options->drops_unlabelled)
        gsel_problem_add(&raw->problems, &UNLABELLED_ROWS, "%s has %zu, from line %ld",
                         GSEL_QUOTED(raw->group->name), raw->unlabelled_rows,
                         raw->first_unlabelled_line);
    size_t sizes[GSEL_MAX_LABELS] = {0};
    count_rows(raw, sizes);
    for (int label = 0; label < raw->labels.count; label++) {
        if (sizes[label] == 0)
            gsel_problem_add(&raw->problems, &ABSENT_LEVEL, "%s", GSEL_QUOTED(labels[label]));
        bool is_trusted = raw->options->levels.count > 0 || raw->group->as_is;
        for (int other = 0; other < label && !is_trusted; other++)
            if (gsel_labels_resemble(labels[label], sizes[label], labels[other], sizes[other])) {
                gsel_problem_add(&raw->problems, &SIMILAR_LABELS, "%s, and %s from line %ld",
                                 GSEL_QUOTED(labels[other]), GSEL_QUOTED(labels[label]),
                                 first_line_of(raw, label));
                break;
            }
    }
}

static void leave_out_incomplete(gsel_raw_table *raw)
{
    for (int i = 0; i < raw->used_count; i++)
        for (size_t row = 0; row < raw->row_count && raw->used[i]->missing > 0; row++)
            if (isnan(gsel_column_number(raw->used[i], row))) {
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

static uint16_t add_group(gsel_raw_table *raw, const char *name)
{
    raw->group_names[raw->shape.q] = name;
    return (uint16_t)raw->shape.q++;
}

/* Labels in --categories come first. The others keep the order of their first rows, so that
 * renaming them changes no result. */
static void order_labels(const gsel_raw_table *raw, int order[GSEL_MAX_LABELS])
{
    const gsel_words *categories = &raw->group->categories;
    bool is_placed[GSEL_MAX_LABELS] = {0};
    int count = 0;
    for (int i = 0; i < categories->count && raw->options->levels.count == 0; i++) {
        int label = gsel_name_index_find(&raw->labels, categories->items[i]);
        if (label >= 0 && !is_placed[label]) {
            is_placed[label] = true;
            order[count++] = label;
        }
    }
    for (int label = 0; label < raw->labels.count; label++)
        if (!is_placed[label])
            order[count++] = label;
}

static void map_labels(gsel_raw_table *raw, uint16_t group_of[GSEL_MAX_LABELS])
{
    count_rows(raw, raw->label_sizes);
    uint16_t pool = GSEL_ROW_LEFT_OUT;
    int order[GSEL_MAX_LABELS] = {0};
    order_labels(raw, order);
    for (int i = 0; i < raw->labels.count; i++) {
        int label = order[i];
        if (gsel_raw_drops_label(raw, label))
            group_of[label] = GSEL_ROW_LEFT_OUT;
        else if (!gsel_raw_pools_label(raw, label))
            group_of[label] = add_group(raw, raw->labels.names[label]);
        else if (pool == GSEL_ROW_LEFT_OUT)
            group_of[label] = pool = add_group(raw, "(pooled)");
        else
            group_of[label] = pool;
    }
}

gsel_status gsel_raw_group(gsel_raw_table *raw, gsel_error *err)
{
    if (raw->options->complete_rows)
        leave_out_incomplete(raw);
    uint16_t group_of[GSEL_MAX_LABELS] = {0};
    if (raw->group)
        map_labels(raw, group_of);
    else
        add_group(raw, "all");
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
                         GSEL_QUOTED(raw->group->name), raw->shape.q, GSEL_MAX_GROUPS);
    return GSEL_OK;
}
