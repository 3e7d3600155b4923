#include "base/numeric.h"
#include "io/resemblance.h"
#include "io/sheet.h"

static void count_rows(const gsel_sheet *sheet, size_t sizes[GSEL_MAX_LABELS])
{
    for (size_t row = 0; row < sheet->row_count; row++)
        if (sheet->rows[row].group != GSEL_ROW_LEFT_OUT)
            sizes[sheet->rows[row].group]++;
}

static long first_line_of(const gsel_sheet *sheet, int label)
{
    size_t row = 0;
    while (sheet->rows[row].group != label)
        row++;
    return sheet->rows[row].line;
}

void gsel_sheet_check_labels(gsel_sheet *sheet)
{
    const char **labels = sheet->labels.names;
    if (sheet->unlabelled_rows > 0 && !sheet->options->drops_unlabelled)
        gsel_problem_add(&sheet->problems, GSEL_UNLABELLED_ROWS, "%s has %zu, from line %ld",
                         GSEL_QUOTED(sheet->group->name), sheet->unlabelled_rows,
                         sheet->first_unlabelled_line);
    size_t sizes[GSEL_MAX_LABELS] = {0};
    count_rows(sheet, sizes);
    for (int label = 0; label < sheet->labels.count; label++) {
        if (sizes[label] == 0)
            gsel_problem_add(&sheet->problems, GSEL_ABSENT_LEVEL, "%s", GSEL_QUOTED(labels[label]));
        bool is_trusted = sheet->options->levels.count > 0 || sheet->group->as_is;
        for (int other = 0; other < label && !is_trusted; other++)
            if (gsel_labels_resemble(labels[label], sizes[label], labels[other], sizes[other])) {
                gsel_problem_add(&sheet->problems, GSEL_SIMILAR_LABELS, "%s, and %s from line %ld",
                                 GSEL_QUOTED(labels[other]), GSEL_QUOTED(labels[label]),
                                 first_line_of(sheet, label));
                break;
            }
    }
}

static void leave_out_incomplete(gsel_sheet *sheet)
{
    for (int i = 0; i < sheet->used_count; i++)
        for (size_t row = 0; row < sheet->row_count && sheet->used[i]->missing > 0; row++)
            if (isnan(gsel_column_number(sheet->used[i], row))) {
                sheet->incomplete_rows += sheet->rows[row].group != GSEL_ROW_LEFT_OUT;
                sheet->rows[row].group = GSEL_ROW_LEFT_OUT;
            }
}

bool gsel_sheet_drops_label(const gsel_sheet *sheet, int label)
{
    return sheet->label_sizes[label] < (size_t)GSEL_MAX(sheet->options->drop_groups_under, 1);
}

bool gsel_sheet_pools_label(const gsel_sheet *sheet, int label)
{
    return sheet->label_sizes[label] < (size_t)sheet->options->pool_groups_under &&
           !gsel_sheet_drops_label(sheet, label);
}

static uint16_t add_group(gsel_sheet *sheet, const char *name)
{
    sheet->group_names[sheet->shape.q] = name;
    return (uint16_t)sheet->shape.q++;
}

/* Labels in --categories come first. The others keep the order of their first rows, so that
 * renaming them changes no result. */
static void order_labels(const gsel_sheet *sheet, int order[GSEL_MAX_LABELS])
{
    const gsel_words *categories = &sheet->group->categories;
    bool is_placed[GSEL_MAX_LABELS] = {0};
    int count = 0;
    for (int i = 0; i < categories->count && sheet->options->levels.count == 0; i++) {
        int label = gsel_name_index_find(&sheet->labels, categories->items[i]);
        if (label >= 0 && !is_placed[label]) {
            is_placed[label] = true;
            order[count++] = label;
        }
    }
    for (int label = 0; label < sheet->labels.count; label++)
        if (!is_placed[label])
            order[count++] = label;
}

static void map_labels(gsel_sheet *sheet, uint16_t group_of[GSEL_MAX_LABELS])
{
    count_rows(sheet, sheet->label_sizes);
    uint16_t pool = GSEL_ROW_LEFT_OUT;
    int order[GSEL_MAX_LABELS] = {0};
    order_labels(sheet, order);
    for (int i = 0; i < sheet->labels.count; i++) {
        int label = order[i];
        if (gsel_sheet_drops_label(sheet, label))
            group_of[label] = GSEL_ROW_LEFT_OUT;
        else if (!gsel_sheet_pools_label(sheet, label))
            group_of[label] = add_group(sheet, sheet->labels.names[label]);
        else if (pool == GSEL_ROW_LEFT_OUT)
            group_of[label] = pool = add_group(sheet, "(pooled)");
        else
            group_of[label] = pool;
    }
}

gsel_status gsel_sheet_group(gsel_sheet *sheet, gsel_error *err)
{
    if (sheet->options->complete_rows)
        leave_out_incomplete(sheet);
    uint16_t group_of[GSEL_MAX_LABELS] = {0};
    if (sheet->group)
        map_labels(sheet, group_of);
    else
        add_group(sheet, "all");
    for (gsel_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++)
        if (row->group != GSEL_ROW_LEFT_OUT)
            row->group = group_of[row->group];
    count_rows(sheet, sheet->group_sizes);

    if (sheet->group_sizes[0] == 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "none of its %zu rows is left by --complete-rows or --drop-groups-under",
                         sheet->row_count);
    if (sheet->shape.q > GSEL_MAX_GROUPS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s makes %d groups, and the limit is %d; give --levels, "
                         "--drop-groups-under N or --pool-groups-under N",
                         GSEL_QUOTED(sheet->group->name), sheet->shape.q, GSEL_MAX_GROUPS);
    return GSEL_OK;
}
