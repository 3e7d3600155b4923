/* The label of each row: its level of the factor in --group, or those of several joined by ':'. */
#include <string.h>

#include "csv/field.h"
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

/* Notes which level of each factor a label has, on its first row. */
static gsel_status add_levels(gsel_raw_table *raw, int label, const char *const *levels,
                              gsel_error *err)
{
    raw->has_rows[label] = true;
    for (int i = 0; i < raw->factor_count; i++) {
        gsel_raw_factor *factor = &raw->factors[i];
        if (!gsel_is_utf8(levels[i]))
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the group %s on line %ld is not in UTF-8; " GSEL_ENCODING_REMEDY,
                             GSEL_QUOTED(levels[i]), raw->csv.row.line);
        int level = gsel_name_index_add(&factor->levels, levels[i]);
        if (level < 0)
            return gsel_arena_check(&raw->arena, err);
        factor->level_of[label] = (uint16_t)level;
        if (!factor->first_lines[level])
            factor->first_lines[level] = raw->csv.row.line;
    }
    return GSEL_OK;
}

static const char *join(const gsel_raw_table *raw, const char *const *levels)
{
    if (raw->factor_count == 1)
        return levels[0];
    char *end = stpcpy(raw->joined_label, levels[0]);
    for (int i = 1; i < raw->factor_count; i++)
        end = stpcpy(stpcpy(end, ":"), levels[i]);
    return raw->joined_label;
}

/* "a:b" with "c" has the label of "a" with "b:c". */
static gsel_status check_label_is_unique(const gsel_raw_table *raw, int label,
                                         const char *const *levels, gsel_error *err)
{
    for (int i = 0; i < raw->factor_count - 1; i++) {
        const gsel_raw_factor *factor = &raw->factors[i];
        if (strcmp(factor->levels.names[factor->level_of[label]], levels[i]) != 0)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the group on line %ld and another would both be called %s; take the "
                             "colons out of the labels",
                             raw->csv.row.line, GSEL_QUOTED(raw->labels.names[label]));
    }
    return GSEL_OK;
}

gsel_status gsel_raw_find_label(gsel_raw_table *raw, int *label, gsel_error *err)
{
    const gsel_data_options *options = raw->options;
    const char *levels[GSEL_MAX_FACTORS] = {""};
    bool is_unlabelled = false;
    for (int i = 0; i < raw->factor_count; i++) {
        const gsel_raw_column *column = raw->factors[i].column;
        const char *field = gsel_csv_unguard(raw->csv.row.fields[column->position - 1]);
        levels[i] = gsel_column_label(column, field);
        if (options->levels.count == 0 && gsel_datum_parse(levels[i]).type == GSEL_DATUM_MISSING) {
            levels[i] = "(unlabelled)";
            is_unlabelled = true;
        }
    }
    *label = -1;
    if (is_unlabelled && !options->keeps_unlabelled) {
        if (raw->unlabelled_rows++ == 0)
            raw->first_unlabelled_line = raw->csv.row.line;
        return GSEL_OK;
    }
    if (options->levels.count > 0) {
        *label = gsel_name_index_find(&raw->labels, join(raw, levels));
        raw->unlisted_rows += *label < 0;
    } else if ((*label = gsel_name_index_add(&raw->labels, join(raw, levels))) < 0 &&
               !raw->arena.failed) {
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s has over %d values by line %ld, and the limit is %d groups; give "
                         "--group a column with few values",
                         GSEL_QUOTED(options->group), GSEL_MAX_LABELS, raw->csv.row.line,
                         GSEL_MAX_GROUPS);
    }
    if (*label < 0)
        return gsel_arena_check(&raw->arena, err);
    return raw->has_rows[*label] ? check_label_is_unique(raw, *label, levels, err)
                                 : add_levels(raw, *label, levels, err);
}

static void check_spellings(gsel_raw_table *raw, const gsel_raw_factor *factor)
{
    const char **names = factor->levels.names;
    size_t sizes[GSEL_MAX_LABELS] = {0};
    for (size_t row = 0; row < raw->row_count; row++)
        sizes[factor->level_of[raw->rows[row].group]]++;
    for (int level = 0; level < factor->levels.count; level++)
        for (int other = 0; other < level; other++)
            if (gsel_labels_resemble(names[level], sizes[level], names[other], sizes[other])) {
                gsel_problem_add(&raw->problems, &SIMILAR_LABELS, "%s, and %s from line %ld",
                                 GSEL_QUOTED(names[other]), GSEL_QUOTED(names[level]),
                                 factor->first_lines[level]);
                break;
            }
}

void gsel_raw_check_labels(gsel_raw_table *raw)
{
    if (raw->unlabelled_rows > 0 && !raw->options->drops_unlabelled)
        gsel_problem_add(&raw->problems, &UNLABELLED_ROWS, "%s has %zu, from line %ld",
                         GSEL_QUOTED(raw->options->group), raw->unlabelled_rows,
                         raw->first_unlabelled_line);
    for (int label = 0; label < raw->labels.count; label++)
        if (!raw->has_rows[label])
            gsel_problem_add(&raw->problems, &ABSENT_LEVEL, "%s",
                             GSEL_QUOTED(raw->labels.names[label]));
    for (int i = 0; i < raw->factor_count; i++)
        if (raw->options->levels.count == 0 && !raw->factors[i].column->as_is)
            check_spellings(raw, &raw->factors[i]);
}
