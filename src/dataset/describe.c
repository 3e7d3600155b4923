#include <math.h>
#include <strings.h>

#include "dataset/raw_table.h"

enum { NAMES_LISTED = 12 };

/* The start of a line about a column, or NULL if there is nothing to say. */
typedef const char *column_fact(gsel_raw_table *raw, const gsel_raw_column *column);

/* Ends the line with the columns of this fact, and strikes it from `facts`. */
static void list_columns(const gsel_raw_table *raw, const char *fact, const char **facts, FILE *out)
{
    const char *names[NAMES_LISTED];
    int count = 0, variables = 0;
    for (int i = 0; i < raw->csv.columns; i++)
        if (facts[i] && strcasecmp(facts[i], fact) == 0) {
            facts[i] = NULL;
            variables += raw->columns[i].role == GSEL_VARIABLE;
            if (count++ < NAMES_LISTED)
                names[count - 1] = raw->columns[i].name;
        }
    if (variables == count && count == raw->shape.p) {
        fprintf(out, "%s every variable.\n", fact);
        return;
    }
    for (int i = 0; i < count && i < NAMES_LISTED; i++)
        fprintf(out, "%s %s", i ? "," : fact, GSEL_QUOTED(names[i]));
    if (count > NAMES_LISTED)
        fprintf(out, " and %d more", count - NAMES_LISTED);
    fputs(".\n", out);
}

/* Writes one line for each distinct fact. */
static void list_facts(gsel_raw_table *raw, column_fact *fact_of, FILE *out)
{
    const char **facts = GSEL_NEW(&raw->arena, const char *, raw->csv.columns);
    for (int i = 0; facts && i < raw->csv.columns; i++)
        facts[i] = *raw->columns[i].name ? fact_of(raw, &raw->columns[i]) : NULL;
    for (int i = 0; facts && i < raw->csv.columns; i++)
        if (facts[i])
            list_columns(raw, facts[i], facts, out);
}

static const char *coding_of(gsel_raw_table *raw, const gsel_raw_column *column)
{
    const char *zero = column->coding[0], *one = column->coding[1];
    if (column->role == GSEL_ROW_WEIGHT)
        return "The rows are weighted by";
    if (column->role == GSEL_SUBJECT)
        return "The subjects come from the column";
    if (column->role == GSEL_UNUSED)
        return "Columns left out:";
    if (column->is_tick_box)
        return "Tick boxes, where the label is 1 and a blank is 0:";
    if (zero && one)
        return gsel_arena_printf(&raw->arena, "%s is 1 and %s is 0 in", GSEL_QUOTED(one),
                                 GSEL_QUOTED(zero));
    if (zero || one)
        return gsel_arena_printf(
            &raw->arena, "Constant at %s, which is %d:", GSEL_QUOTED(one ? one : zero), !zero);
    if (column->order.count == 0 || column->type == GSEL_TYPE_NOMINAL)
        return NULL;
    const char *line = "Ordered";
    for (int i = 0; line && i < column->order.count; i++)
        line = gsel_arena_printf(&raw->arena, "%s %s%s%s", line, i ? "< " : "",
                                 GSEL_QUOTED(column->order.items[i]),
                                 i == column->order.count - 1 ? " in" : "");
    return line;
}

static const char *type_of(gsel_raw_table *raw, const gsel_raw_column *column)
{
    bool is_nominal = column->type == GSEL_TYPE_NOMINAL;
    if (column->role == GSEL_COVARIATE && column->may_be_codes)
        return is_nominal ? "Covariates whose numbers look like codes, taken as --nominal; if they "
                            "are amounts, give --continuous:"
                          : "Covariates of a few whole numbers, taken as amounts; if they are "
                            "codes, give --nominal:";
    if (column->role == GSEL_COVARIATE)
        return is_nominal ? "Nominal covariates:" : NULL;
    if (column->role != GSEL_VARIABLE || raw->shape.kind == GSEL_BINARY)
        return NULL;
    if (is_nominal && column->is_labelled && !column->is_declared)
        return "Nominal, unless --ordinal orders their labels by their codes:";
    if (is_nominal)
        return column->is_declared ? "Nominal:"
                                   : "Nominal, unless --order gives their words an order:";
    if (column->type != GSEL_TYPE_CONTINUOUS)
        return column->type == GSEL_TYPE_BINARY ? "Binary:" : "Ordinal:";
    return NULL;
}

static const char *gaps_of(gsel_raw_table *raw, const gsel_raw_column *column)
{
    bool has_gaps =
        column->role == GSEL_COVARIATE && column->missing > 0 && !raw->options->complete_rows;
    return has_gaps ? "Covariates with missing values:" : NULL;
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

static const char *labels_of(gsel_raw_table *raw, const gsel_raw_column *column)
{
    (void)raw;
    return column->is_labelled ? "Value labels stand for the codes in" : NULL;
}

static void describe_codebook(gsel_raw_table *raw, FILE *out)
{
    const gsel_codebook *codebook = &raw->csv.row.source.codebook;
    if (codebook->catalog)
        fprintf(out, "The value labels come from %s.\n", GSEL_QUOTED(codebook->catalog));
    list_facts(raw, labels_of, out);
    count_if_any("Cells with a code that the file declares missing", codebook->declared_missing,
                 out);
    if (codebook->weight && !raw->weights)
        fprintf(out, "SPSS weights the cases by %s, but this fit does not; see --row-weights.\n",
                GSEL_QUOTED(codebook->weight));
}

void gsel_raw_describe(gsel_raw_table *raw, const gsel_data *data, FILE *out)
{
    describe_codebook(raw, out);
    if (raw->factor_count == 0)
        point_to_group_column(raw, out);
    for (int i = 0; i < raw->factor_count; i++)
        fprintf(out, "%s %s%s", i ? ", crossed with" : "The groups come from the column",
                GSEL_QUOTED(raw->factors[i].column->name), i == raw->factor_count - 1 ? ".\n" : "");
    list_facts(raw, type_of, out);
    list_facts(raw, coding_of, out);
    list_facts(raw, gaps_of, out);
    if (raw->midpoints)
        fputs(raw->midpoints, out);
    count_if_any("Blank rows kept, as having no tick", raw->unticked_rows, out);
    size_t missing = gsel_data_missing(data), cells = data->shape.n * data->shape.p;
    if (missing > 0)
        fprintf(out, "Missing values: %zu (%.2g%%); their rows are kept.\n", missing,
                100.0 * (double)missing / (double)cells);
    for (int i = 0; i < raw->used_count; i++)
        if (raw->used[i]->comma.first.text) {
            fputs("Commas in numbers were read as decimal marks.\n", out);
            break;
        }
    describe_omissions(raw, out);
}
