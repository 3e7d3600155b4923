#include <math.h>
#include <strings.h>

#include "io/sheet.h"

enum { NAMES_LISTED = 12, MOST_SCALE_POINTS = 11 };

typedef bool column_test(const gsel_column *column, const gsel_column *model);

static int count_columns(const gsel_sheet *sheet, column_test *test, const gsel_column *model)
{
    int count = 0;
    for (int i = 0; i < sheet->csv.columns; i++)
        count += test(&sheet->columns[i], model);
    return count;
}

/* Ends the line with the columns that pass the test. */
static void list_columns(const gsel_sheet *sheet, column_test *test, const gsel_column *model,
                         FILE *out)
{
    int count = count_columns(sheet, test, model);
    bool only_variables = true;
    for (int i = 0; i < sheet->csv.columns; i++)
        only_variables &=
            sheet->columns[i].role == GSEL_VARIABLE || !test(&sheet->columns[i], model);
    if (only_variables && count == sheet->shape.p) {
        fputs("every variable.\n", out);
        return;
    }
    for (int i = 0, listed = 0; i < sheet->csv.columns && listed < NAMES_LISTED; i++)
        if (test(&sheet->columns[i], model))
            fprintf(out, "%s%s", listed++ ? ", " : "", GSEL_QUOTED(sheet->columns[i].name));
    if (count > NAMES_LISTED)
        fprintf(out, " and %d more", count - NAMES_LISTED);
    fputs(".\n", out);
}

static void list_any(const gsel_sheet *sheet, const char *lead, column_test *test, FILE *out)
{
    if (count_columns(sheet, test, NULL) == 0)
        return;
    fprintf(out, "%s: ", lead);
    list_columns(sheet, test, NULL, out);
}

static bool is_left_out(const gsel_column *column, const gsel_column *model)
{
    (void)model;
    return column->role == GSEL_UNUSED && *column->name;
}

static bool is_covariate_with_gaps(const gsel_column *column, const gsel_column *model)
{
    (void)model;
    return column->role == GSEL_COVARIATE && column->missing > 0 && *column->name;
}

static bool is_tick_box(const gsel_column *column, const gsel_column *model)
{
    (void)model;
    return column->is_tick_box && column->role != GSEL_UNUSED;
}

static bool is_scale(const gsel_column *column, const gsel_column *model)
{
    (void)model;
    int points = 0;
    for (int i = 0; i < column->spelling_count; i++) {
        double value = column->spellings[i].cell.number;
        if (value != floor(value) && !isnan(value))
            return false;
        points += !isnan(value);
    }
    return column->role == GSEL_VARIABLE && points > 0 && points <= MOST_SCALE_POINTS;
}

static bool is_coded_alike(const gsel_column *column, const gsel_column *model)
{
    for (int value = 0; value < 2; value++) {
        const char *a = column->coding[value], *b = model->coding[value];
        if (a && b ? !gsel_cell_same(a, b) : a != b)
            return false;
    }
    return true;
}

static void describe_codings(const gsel_sheet *sheet, FILE *out)
{
    for (int i = 0; i < sheet->used_count; i++) {
        const gsel_column *column = sheet->used[i];
        const char *zero = column->coding[0], *one = column->coding[1];
        bool is_new = zero || one;
        for (int earlier = 0; earlier < i && is_new; earlier++)
            is_new = !is_coded_alike(sheet->used[earlier], column);
        if (!is_new)
            continue;
        if (zero && one)
            fprintf(out, "%s is 1 and %s is 0 in ", GSEL_QUOTED(one), GSEL_QUOTED(zero));
        else
            fprintf(out, "Constant at %s, which is %d: ", GSEL_QUOTED(one ? one : zero), !zero);
        list_columns(sheet, is_coded_alike, column, out);
    }
}

static void count_if_any(const char *what, size_t count, FILE *out)
{
    if (count > 0)
        fprintf(out, "%s: %zu.\n", what, count);
}

static void list_labels(const gsel_sheet *sheet, const char *lead,
                        bool (*test)(const gsel_sheet *, int), FILE *out)
{
    int listed = 0;
    for (int label = 0; label < sheet->labels.count; label++)
        if (test(sheet, label))
            fprintf(out, "%s %s %zu", listed++ ? "," : lead,
                    GSEL_QUOTED(sheet->labels.names[label]), sheet->label_sizes[label]);
    if (listed > 0)
        fputs(".\n", out);
}

static void describe_omissions(const gsel_sheet *sheet, FILE *out)
{
    if (sheet->csv.rows_above_header > 0)
        fprintf(out, "The header is line %ld; the text above it was skipped.\n",
                sheet->csv.header_line);
    if (sheet->csv.captions > 0)
        fprintf(out, "Rows under the names skipped as part of the header: %d, up to line %ld.\n",
                sheet->csv.captions, sheet->csv.last_caption_line);
    if (!*sheet->columns[0].name && sheet->columns[0].role == GSEL_UNUSED)
        fputs("The first column has no name, and was left out as row names.\n", out);
    list_any(sheet, "Columns left out", is_left_out, out);
    count_if_any("Rows left out for holding only missing values", sheet->blank_rows, out);
    count_if_any("Rows left out for having no group", sheet->unlabelled_rows, out);
    count_if_any("Rows left out for a group not in --levels", sheet->unlisted_rows, out);
    count_if_any("Rows left out by --complete-rows", sheet->incomplete_rows, out);
    list_labels(sheet, "Small groups left out, with their rows:", gsel_sheet_drops_label, out);
    list_labels(sheet, "Small groups pooled, with their rows:", gsel_sheet_pools_label, out);
}

/* Two groups coded 0 and 1 pass for a binary item, so a forgotten --group would go unseen. */
static void point_to_group_column(const gsel_sheet *sheet, FILE *out)
{
    for (int i = 0; i < sheet->shape.p; i++)
        if (strcasecmp(sheet->used[i]->name, "group") == 0)
            fprintf(
                out,
                "The column %s was taken as a variable; to compare its groups, give --group %s.\n",
                GSEL_QUOTED(sheet->used[i]->name), sheet->used[i]->name);
}

void gsel_sheet_describe(const gsel_sheet *sheet, const gsel_data *data, FILE *out)
{
    if (sheet->group)
        fprintf(out, "The groups come from the column %s.\n", GSEL_QUOTED(sheet->group->name));
    else
        point_to_group_column(sheet, out);
    describe_codings(sheet, out);
    list_any(sheet, "Tick boxes, where the label is 1 and a blank is 0", is_tick_box, out);
    count_if_any("Blank rows kept, as having no tick", sheet->unticked_rows, out);
    if (data->shape.kind == GSEL_CONTINUOUS)
        list_any(sheet, "Ordered scales, treated as continuous", is_scale, out);
    size_t missing = gsel_data_missing(data), cells = data->shape.n * data->shape.p;
    if (missing > 0)
        fprintf(out, "Missing values: %zu (%.2g%%); their rows are kept.\n", missing,
                100.0 * (double)missing / (double)cells);
    if (!sheet->options->complete_rows)
        list_any(sheet, "Covariates with missing values", is_covariate_with_gaps, out);
    for (int i = 0; i < sheet->used_count; i++)
        if (sheet->used[i]->comma.first.text) {
            fputs("Commas in numbers were read as decimal marks.\n", out);
            break;
        }
    describe_omissions(sheet, out);
}
