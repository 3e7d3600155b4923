/* Scores beside their items, and columns with a constant row sum. Either links all its columns. */
#include "base/numeric.h"
#include "dataset/raw_table.h"
#include "dataset/relation.h"

static const gsel_problem SCORE = {
    "Totals, means or other scores beside the columns that they are made from",
    "They would link all those columns. Leave out the scores, or else their items, "
    "with --exclude COLUMNS. To keep a score, give --as-is COLUMNS."};
static const gsel_problem CONSTANT_SUM = {
    "Columns with a constant row sum, as proportions, ranks and dummy columns have",
    "The sum alone would link them. Use the amounts before division, or log ratios to one "
    "part; of dummy columns keep one, with --exclude COLUMNS. To fit them all the same, give "
    "--as-is COLUMNS."};

/* A few covariates are searched too, since adjusting for a total links its items just the same. */
enum { MOST_COVARIATES = 50, MOST_ROUNDS = 4, NAMES_LISTED = 3 };

/* Spread over the file, and out of step with any cycle in its rows. */
static size_t sampled_row(size_t index, size_t count, size_t rows)
{
    const double golden_ratio = 1.618033988749895;
    size_t first = index * rows / count, end = (index + 1) * rows / count;
    return first + (size_t)(fmod((double)index * golden_ratio, 1) * (double)(end - first));
}

static void take_sample(const gsel_raw_table *raw, gsel_relation_search *search, gsel_arena *arena)
{
    size_t rows[GSEL_RELATION_ROWS];
    for (int row = 0; row < search->rows; row++)
        rows[row] = sampled_row(row, search->rows, raw->row_count);
    search->columns = GSEL_NEW(arena, gsel_sampled_column, search->count);
    double *values = GSEL_NEW(arena, double, (size_t)search->count * search->rows);
    for (int i = 0; i < search->count && !arena->failed; i++) {
        gsel_sampled_column *column = &search->columns[i];
        column->values = values + (size_t)i * search->rows;
        for (int row = 0; row < search->rows; row++)
            column->values[row] = gsel_column_number(raw->used[i], rows[row]);
        gsel_sampled_column_describe(column, search->rows);
        column->is_explained |= raw->used[i]->is_refused || raw->used[i]->type == GSEL_TYPE_NOMINAL;
    }
}

static const char *list_items(gsel_raw_table *raw, const gsel_relation *relation)
{
    const char *list = "";
    int listed = GSEL_MIN(relation->count, NAMES_LISTED);
    for (int i = 0; i < listed && list; i++)
        list = gsel_arena_printf(&raw->arena, "%s%s%s", list,
                                 i == 0                     ? ""
                                 : i == relation->count - 1 ? " and "
                                                            : ", ",
                                 GSEL_QUOTED(raw->used[relation->items[i]]->name));
    if (list && listed < relation->count)
        list = gsel_arena_printf(&raw->arena, "%s and %d more", list, relation->count - listed);
    return list ? list : "";
}

static const char *name_form(const gsel_relation *relation)
{
    if (relation->count == 1)
        return "a rescaled copy";
    if (relation->is_weighted)
        return "a weighted sum";
    if (relation->scale == 1)
        return "the sum";
    return relation->scale == 1.0 / relation->count ? "the mean" : "a rescaled sum";
}

/* The middle of a range, given beside its ends. */
static bool is_midpoint(const gsel_raw_table *raw, const gsel_relation *relation)
{
    if (relation->count != 2 || relation->scale != 0.5 || relation->is_weighted)
        return false;
    bool rises = false, falls = false;
    for (size_t row = 0; row < raw->row_count; row++) {
        double step = gsel_column_number(raw->used[relation->items[1]], row) -
                      gsel_column_number(raw->used[relation->items[0]], row);
        rises |= step > 0;
        falls |= step < 0;
    }
    return rises != falls;
}

static void report(const gsel_relation *relation, void *context)
{
    gsel_raw_table *raw = context;
    const gsel_raw_column *score =
        relation->score == GSEL_NO_SCORE ? NULL : raw->used[relation->score];
    int variables = score && score->role == GSEL_VARIABLE, reversed = 0;
    bool as_is = score && score->as_is;
    for (int i = 0; i < relation->count; i++) {
        const gsel_raw_column *item = raw->used[relation->items[i]];
        variables += item->role == GSEL_VARIABLE;
        as_is |= item->as_is && (!score || relation->count == 1);
        reversed += relation->weights && relation->weights[i] < 0 && !relation->is_weighted;
    }
    if (variables < 2 || as_is)
        return;
    if (score && is_midpoint(raw, relation))
        raw->midpoints = gsel_arena_printf(&raw->arena,
                                           "%s%s is midway between %s, which links the three and "
                                           "can hide their other edges; --exclude keeps one.\n",
                                           raw->midpoints ? raw->midpoints : "",
                                           GSEL_QUOTED(score->name), list_items(raw, relation));
    else if (score)
        gsel_problem_add(&raw->problems, &SCORE, "%s is %s of %s%s", GSEL_QUOTED(score->name),
                         name_form(relation), list_items(raw, relation),
                         reversed ? ", with some reversed" : "");
    else
        gsel_problem_add(&raw->problems, &CONSTANT_SUM, "%s add up to %s%g (columns %d to %d)",
                         list_items(raw, relation), relation->log_chance < 0 ? "at most " : "",
                         relation->log_chance < 0 ? 1 : relation->offset,
                         raw->used[relation->items[0]]->position,
                         raw->used[relation->items[relation->count - 1]]->position);
}

gsel_status gsel_raw_check_sums(gsel_raw_table *raw, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_relation_search search = {
        .count = raw->shape.covariates <= MOST_COVARIATES ? raw->used_count : raw->shape.p,
        .rows = (int)GSEL_MIN(raw->row_count, GSEL_RELATION_ROWS),
        .report = report,
        .context = raw};
    take_sample(raw, &search, &arena);
    /* Setting one score aside can join the items of another into a run. */
    for (int round = 0, known = -1; round < MOST_ROUNDS && search.found > known && !arena.failed;
         round++) {
        known = search.found;
        gsel_relation_search_runs(&search, &arena);
        gsel_relation_search_regressions(&search, &arena);
    }
    if (!arena.failed)
        gsel_relation_search_dummies(&search, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return status;
}
