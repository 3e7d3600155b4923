#include <math.h>
#include <strings.h>

#include "dataset/raw_table.h"

enum { NAMES_LISTED = 12, MOST_SCALE_POINTS = 11 };

typedef bool column_test(const gsel_raw_column *column, const gsel_raw_column *model);

static int count_columns(const gsel_raw_table *raw, column_test *test, const gsel_raw_column *model)
{
    int count = 0;
    for (int i = 0; i < raw->csv.columns; i++)
        count += test(&raw->columns[i], model);
    return count;
}

/* Ends the line with the columns that pass the test. */
static void list_columns(const gsel_raw_table *raw, column_test *test, const gsel_raw_column *model,
                         FILE *out)
{
    int count = count_columns(raw, test, model);
    bool only_variables = true;
    for (int i = 0; i < raw->csv.columns; i++)
        only_variables &= raw->columns[i].role == GSEL_VARIABLE || !test(&raw->columns[i], model);
    if (only_variables && count == raw->shape.p) {
        fputs("every variable.\n", out);
        return;
    }
    for (int i = 0, listed = 0; i < raw->csv.columns && listed < NAMES_LISTED; i++)
        if (test(&raw->columns[i], model))
            fprintf(out, "%s%s", listed++ ? ", " : "", GSEL_QUOTED(raw->columns[i].name));
    if (count > NAMES_LISTED)
        fprintf(out, " and %d more", count - NAMES_LISTED);
    fputs(".\n", out);
}

static void list_any(const gsel_raw_table *raw, const char *lead, column_test *test, FILE *out)
{
    if (count_columns(raw, test, NULL) == 0)
        return;
    fprintf(out, "%s: ", lead);
    list_columns(raw, test, NULL, out);
}

static bool is_left_out(const gsel_raw_column *column, const gsel_raw_column *model)
{
    (void)model;
    return column->role == GSEL_UNUSED && *column->name;
}

static bool is_covariate_with_gaps(const gsel_raw_column *column, const gsel_raw_column *model)
{
    (void)model;
    return column->role == GSEL_COVARIATE && column->missing > 0 && *column->name;
}

static bool is_tick_box(const gsel_raw_column *column, const gsel_raw_column *model)
{
    (void)model;
    return column->is_tick_box && column->role != GSEL_UNUSED;
}

static bool is_scale(const gsel_raw_column *column, const gsel_raw_column *model)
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

static bool is_coded_alike(const gsel_raw_column *column, const gsel_raw_column *model)
{
    for (int value = 0; value < 2; value++) {
        const char *a = column->coding[value], *b = model->coding[value];
        if (a && b ? !gsel_datum_same(a, b) : a != b)
            return false;
    }
    return true;
}

static void describe_codings(const gsel_raw_table *raw, FILE *out)
{
    for (int i = 0; i < raw->used_count; i++) {
        const gsel_raw_column *column = raw->used[i];
        const char *zero = column->coding[0], *one = column->coding[1];
        bool is_new = zero || one;
        for (int earlier = 0; earlier < i && is_new; earlier++)
            is_new = !is_coded_alike(raw->used[earlier], column);
        if (!is_new)
            continue;
        if (zero && one)
            fprintf(out, "%s is 1 and %s is 0 in ", GSEL_QUOTED(one), GSEL_QUOTED(zero));
        else
            fprintf(out, "Constant at %s, which is %d: ", GSEL_QUOTED(one ? one : zero), !zero);
        list_columns(raw, is_coded_alike, column, out);
    }
}

static void count_if_any(const char *what, size_t count, FILE *out)
{
    if (count > 0)
        fprintf(out, "%s: %zu.\n", what, count);
}

static void list_labels(const gsel_raw_table *raw, const char *lead,
                        bool (*test)(const gsel_raw_table *, int), FILE *out)
{
    int listed = 0;
    for (int label = 0; label < raw->labels.count; label++)
        if (test(raw, label))
            fprintf(out, "%s %s %zu", listed++ ? "," : lead, GSEL_QUOTED(raw->labels.names[label]),
                    raw->label_sizes[label]);
    if (listed > 0)
        fputs(".\n", out);
}

static void describe_omissions(const gsel_raw_table *raw, FILE *out)
{
    if (raw->csv.rows_above_header > 0)
        fprintf(out, "The header is line %ld; the text above it was skipped.\n",
                raw->csv.header_line);
    if (raw->csv.captions > 0)
        fprintf(out, "Rows under the names skipped as part of the header: %d, up to line %ld.\n",
                raw->csv.captions, raw->csv.last_caption_line);
    if (!*raw->columns[0].name && raw->columns[0].role == GSEL_UNUSED)
        fputs("The first column has no name, and was left out as row names.\n", out);
    list_any(raw, "Columns left out", is_left_out, out);
    count_if_any("Rows left out for holding only missing values", raw->blank_rows, out);
    count_if_any("Rows left out for having no group", raw->unlabelled_rows, out);
    count_if_any("Rows left out for a group not in --levels", raw->unlisted_rows, out);
    count_if_any("Rows left out by --complete-rows", raw->incomplete_rows, out);
    list_labels(raw, "Small groups left out, with their rows:", gsel_raw_drops_label, out);
    list_labels(raw, "Small groups pooled, with their rows:", gsel_raw_pools_label, out);
}

/* Two groups coded 0 and 1 pass for a binary item, so a forgotten --group would go unseen. */
static void point_to_group_column(const gsel_raw_table *raw, FILE *out)
{
    for (int i = 0; i < raw->shape.p; i++)
        if (strcasecmp(raw->used[i]->name, "group") == 0)
            fprintf(
                out,
                "The column %s was taken as a variable; to compare its groups, give --group %s.\n",
                GSEL_QUOTED(raw->used[i]->name), raw->used[i]->name);
}

void gsel_raw_describe(const gsel_raw_table *raw, const gsel_data *data, FILE *out)
{
    if (raw->group)
        fprintf(out, "The groups come from the column %s.\n", GSEL_QUOTED(raw->group->name));
    else
        point_to_group_column(raw, out);
    describe_codings(raw, out);
    list_any(raw, "Tick boxes, where the label is 1 and a blank is 0", is_tick_box, out);
    count_if_any("Blank rows kept, as having no tick", raw->unticked_rows, out);
    if (data->shape.kind == GSEL_CONTINUOUS)
        list_any(raw, "Ordered scales, treated as continuous", is_scale, out);
    size_t missing = gsel_data_missing(data), cells = data->shape.n * data->shape.p;
    if (missing > 0)
        fprintf(out, "Missing values: %zu (%.2g%%); their rows are kept.\n", missing,
                100.0 * (double)missing / (double)cells);
    if (!raw->options->complete_rows)
        list_any(raw, "Covariates with missing values", is_covariate_with_gaps, out);
    for (int i = 0; i < raw->used_count; i++)
        if (raw->used[i]->comma.first.text) {
            fputs("Commas in numbers were read as decimal marks.\n", out);
            break;
        }
    describe_omissions(raw, out);
}
