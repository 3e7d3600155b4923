#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "dataset/raw_table.h"

static const gsel_problem NO_HEADER = {
    "The header looks like data",
    "Add a row of names. If these are the names, give --header-line N."};
static const gsel_problem REPEATED_NAME = {
    "Duplicate names", "Rename them, or leave one out by position with --exclude N. If the "
                       "header is elsewhere, give --header-line N."};

/* The first column with this name or else this position, counted from 0; -1 if there is none. */
static int find_column(const gsel_csv *csv, const char *word)
{
    for (int column = 0; *word && column < csv->columns; column++)
        if (strcmp(word, csv->names[column]) == 0)
            return column;
    for (int column = 0; *word && column < csv->columns; column++)
        if (strcasecmp(word, csv->names[column]) == 0)
            return column;
    char *end;
    long position = strtol(word, &end, 10);
    return !*end && position >= 1 && position <= csv->columns ? (int)position - 1 : -1;
}

static bool mark_wildcard(const gsel_csv *csv, const char *word, int flags, bool *marks)
{
    bool found = false;
    for (int column = 0; column < csv->columns; column++)
        if (*csv->names[column] && fnmatch(word, csv->names[column], flags) == 0)
            found = marks[column] = true;
    return found;
}

/* FIRST:LAST, FIRST..LAST or FIRST-LAST. Names may hold these signs, so each place is tried. */
static bool mark_range(const gsel_csv *csv, const char *word, bool *marks, gsel_arena *arena)
{
    for (const char *sign = word; *sign; sign++) {
        int width = *sign == ':' || *sign == '-' ? 1 : strncmp(sign, "..", 2) == 0 ? 2 : 0;
        const char *start =
            width ? gsel_arena_printf(arena, "%.*s", (int)(sign - word), word) : NULL;
        int first = start ? find_column(csv, start) : -1;
        int last = first >= 0 ? find_column(csv, sign + width) : -1;
        if (last < 0)
            continue;
        for (int column = GSEL_MIN(first, last); column <= GSEL_MAX(first, last); column++)
            marks[column] = true;
        return true;
    }
    return false;
}

static bool mark_word(const gsel_csv *csv, const char *word, bool *marks, gsel_arena *arena)
{
    int first = find_column(csv, word);
    if (first < 0)
        return mark_range(csv, word, marks, arena) || mark_wildcard(csv, word, 0, marks) ||
               mark_wildcard(csv, word, FNM_CASEFOLD, marks);
    for (int column = first; column < csv->columns; column++)
        marks[column] |= column == first || (*word && strcmp(word, csv->names[column]) == 0);
    return true;
}

static void refuse_word(const gsel_csv *csv, const char *option, const char *word, gsel_error *err)
{
    gsel_spelling spelling = {.typed = word};
    for (int column = 0; column < csv->columns; column++)
        gsel_spelling_offer(&spelling, csv->names[column]);
    gsel_fail_also(err, GSEL_BAD_INPUT,
                   "--%s %s matches no column of the header on line %ld; did you mean %s?", option,
                   GSEL_QUOTED(word), csv->header_line, GSEL_QUOTED(spelling.nearest));
}

/* The columns that an option names. */
static bool *mark(gsel_raw_table *raw, const char *option, const gsel_words *words, gsel_error *err)
{
    bool *marks = GSEL_NEW(&raw->arena, bool, raw->csv.columns);
    for (int i = 0; marks && i < words->count; i++)
        if (!mark_word(&raw->csv, words->items[i], marks, &raw->arena))
            refuse_word(&raw->csv, option, words->items[i], err);
    return marks;
}

static gsel_status assign_roles(gsel_raw_table *raw, gsel_error *err)
{
    const gsel_data_options *options = raw->options;
    const gsel_csv *csv = &raw->csv;
    const bool *chosen = mark(raw, "columns", &options->columns, err);
    const bool *excluded = mark(raw, "exclude", &options->exclude, err);
    const bool *covariates = mark(raw, "covariates", &options->covariates, err);
    const bool *as_is = mark(raw, "as-is", &options->as_is, err);
    const bool *alphabetical = mark(raw, "alphabetical", &options->alphabetical, err);
    const bool *tick_boxes = mark(raw, "tick-boxes", &options->tick_boxes, err);
    if (gsel_arena_check(&raw->arena, err) || err->code)
        return err->code;

    for (int i = 0; i < csv->columns; i++) {
        gsel_raw_column *column = &raw->columns[i];
        *column = (gsel_raw_column){.name = csv->names[i],
                                    .position = i + 1,
                                    .as_is = as_is[i],
                                    .alphabetical = alphabetical[i],
                                    .is_tick_box = tick_boxes[i]};
        bool row_names = i == 0 && !*column->name;
        if (!excluded[i] && !row_names && covariates[i]) {
            column->role = GSEL_COVARIATE;
        } else if (!excluded[i] && !row_names && (chosen[i] || options->columns.count == 0)) {
            column->role = GSEL_VARIABLE;
        }
    }
    return GSEL_OK;
}

/* NULL after a failure. */
static gsel_raw_column *claim(gsel_raw_table *raw, const char *option, const char *word,
                              gsel_column_role role, gsel_error *err)
{
    int position = find_column(&raw->csv, word);
    if (position < 0) {
        refuse_word(&raw->csv, option, word, err);
        return NULL;
    }
    gsel_raw_column *column = &raw->columns[position];
    if (column->role == GSEL_GROUP || column->role == GSEL_ROW_WEIGHT) {
        gsel_fail(err, GSEL_BAD_INPUT, "--%s names %s, which is already in --%s", option,
                  GSEL_QUOTED(column->name), column->role == GSEL_GROUP ? "group" : "row-weights");
        return NULL;
    }
    column->role = role;
    return column;
}

static gsel_status assign_factors(gsel_raw_table *raw, gsel_error *err)
{
    const char *list = raw->options->group;
    gsel_words names = {0};
    if (list && find_column(&raw->csv, list) >= 0) /* one name, though it may hold a comma */
        names = (gsel_words){&list, 1};
    else if (list)
        gsel_words_add(&names, list, &raw->arena);
    if (names.count > GSEL_MAX_FACTORS)
        return gsel_fail(err, GSEL_BAD_INPUT, "--group names %d columns, and the limit is %d",
                         names.count, GSEL_MAX_FACTORS);
    if (names.count > 1 && raw->options->pool_groups_under)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "a pooled group would have no level of the factors in --group; give "
                         "--drop-groups-under N instead");
    for (int i = 0; i < names.count; i++)
        raw->factors[raw->factor_count++] =
            (gsel_raw_factor){.column = claim(raw, "group", names.items[i], GSEL_GROUP, err),
                              .levels = gsel_name_index_new(GSEL_MAX_LABELS, &raw->arena)};
    return err->code ? err->code : gsel_arena_check(&raw->arena, err);
}

static gsel_status assign_types(gsel_raw_table *raw, gsel_error *err)
{
    const gsel_data_options *options = raw->options;
    if (options->row_weights)
        raw->weights = claim(raw, "row-weights", options->row_weights, GSEL_ROW_WEIGHT, err);
    if (options->subject && !err->code)
        raw->subject = claim(raw, "subject", options->subject, GSEL_SUBJECT, err);
    for (int use = 0; use < options->declaration_count; use++) {
        const gsel_declaration *given = &options->declarations[use];
        const bool *named = mark(raw, gsel_type_name(given->type), &given->columns, err);
        for (int i = 0; named && i < raw->csv.columns; i++)
            if (named[i]) {
                raw->columns[i].is_declared = true;
                raw->columns[i].declared = given->type;
            }
    }
    return err->code;
}

static gsel_status assign_categories(gsel_raw_table *raw, gsel_error *err)
{
    for (int i = 0; i < raw->options->category_lists; i++) {
        const gsel_words *list = &raw->options->categories[i];
        int column = find_column(&raw->csv, list->items[0]);
        if (column < 0)
            refuse_word(&raw->csv, "categories", list->items[0], err);
        else
            raw->columns[column].categories = (gsel_words){list->items + 1, list->count - 1};
    }
    return err->code;
}

/* Lists the named columns of a role; the others must prove empty. */
static int list_used(gsel_raw_table *raw, gsel_column_role role)
{
    int before = raw->used_count;
    for (int i = 0; i < raw->csv.columns; i++)
        if (raw->columns[i].role == role && *raw->columns[i].name)
            raw->used[raw->used_count++] = &raw->columns[i];
    return raw->used_count - before;
}

static gsel_status check_counts(const gsel_raw_table *raw, gsel_error *err)
{
    const gsel_shape *shape = &raw->shape;
    if (shape->p < 2)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "a graph needs at least 2 variables, and the header on line %ld gives %d",
                         raw->csv.header_line, shape->p);
    if (shape->p > GSEL_MAX_VARIABLES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "has %d variables, and the limit is %d; choose some with --columns",
                         shape->p, GSEL_MAX_VARIABLES);
    if (shape->covariates > GSEL_MAX_COVARIATES)
        return gsel_fail(err, GSEL_BAD_INPUT, "has %d covariates, and the limit is %d",
                         shape->covariates, GSEL_MAX_COVARIATES);
    if (shape->covariates == 0 && raw->options->covariates.count > 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "every column in --covariates is the group or is excluded");
    return GSEL_OK;
}

static gsel_status check_names_differ(gsel_raw_table *raw, gsel_error *err)
{
    gsel_name_index names = gsel_name_index_new(raw->csv.columns, &raw->arena);
    int *positions = GSEL_NEW(&raw->arena, int, raw->csv.columns);
    for (int i = 0; i < raw->csv.columns && !raw->arena.failed; i++) {
        const gsel_raw_column *column = &raw->columns[i];
        bool counts = column->role != GSEL_UNUSED && *column->name;
        int name = counts ? gsel_name_index_add(&names, column->name) : -1;
        if (name >= 0 && positions[name])
            gsel_problem_add(&raw->problems, &REPEATED_NAME,
                             "%s names columns %d and %d, on line %ld", GSEL_QUOTED(column->name),
                             positions[name], column->position, raw->csv.header_line);
        else if (name >= 0)
            positions[name] = column->position;
    }
    return gsel_arena_check(&raw->arena, err);
}

/* Rising whole numbers, such as years or the 0, 1, 2 of pandas, pass for names. */
static void check_names_are_not_values(gsel_raw_table *raw, bool names_repeat)
{
    int values = 0, rising = 0, p = raw->shape.p;
    double last = -1;
    for (int i = 0; i < p; i++) {
        gsel_datum cell = gsel_datum_parse(raw->used[i]->name);
        values += cell.type == GSEL_DATUM_NUMBER || cell.type == GSEL_DATUM_MISSING ||
                  (cell.type == GSEL_DATUM_ANSWER && names_repeat);
        rising += cell.type == GSEL_DATUM_NUMBER && !cell.mark && cell.number > last;
        last = cell.number;
    }
    if (values == p && (rising < p || p < 3) && !raw->options->header_line)
        gsel_problem_add(&raw->problems, &NO_HEADER, "line %ld has %s, %s", raw->csv.header_line,
                         GSEL_QUOTED(raw->used[0]->name), GSEL_QUOTED(raw->used[1]->name));
}

gsel_status gsel_raw_choose(gsel_raw_table *raw, gsel_error *err)
{
    raw->columns = GSEL_NEW(&raw->arena, gsel_raw_column, raw->csv.columns);
    raw->used = GSEL_NEW(&raw->arena, gsel_raw_column *, raw->csv.columns);
    if (gsel_arena_check(&raw->arena, err) || assign_roles(raw, err) || assign_factors(raw, err) ||
        assign_types(raw, err) || assign_categories(raw, err))
        return err->code;
    raw->shape.p = list_used(raw, GSEL_VARIABLE);
    raw->shape.covariates = list_used(raw, GSEL_COVARIATE);
    if (check_counts(raw, err) || check_names_differ(raw, err))
        return err->code;
    check_names_are_not_values(raw, raw->problems.kinds > 0);
    return GSEL_OK;
}
