/* Relations among adjacent columns. A run's sum in a row is the difference of two cumulative sums,
 * so most runs are dismissed by two or three rows, whatever their length. */
#include "base/numeric.h"
#include "dataset/relation.h"

/* A score stands next to its items, or among the outer columns. Long runs start or end there. */
enum { OUTER_COLUMNS = 16, LONGEST_INNER_RUN = 64 };

/* These only screen runs for gsel_relation_try, so they are generous. Columns that are nearly all 0
 * match any run in most rows, and must not make the search cubic. */
enum { PROBE_ROWS = 48, PROBES_PER_MISS = 12, FEWEST_TELLING = 3 };
enum { BUDGET_PER_COLUMN = 20, LEAST_BUDGET = 5000 };
static const double WIDEST_MISS = 0.1; /* of a score's spread */

typedef struct runs {
    gsel_relation_search *search;
    int *columns, count, probes;
    double (*sums)[PROBE_ROWS], (*answered)[PROBE_ROWS]; /* of the columns before each */
    long budget; /* the items that may still be added up in full */
} runs;

static bool may_be_score(const runs *work, const gsel_sampled_column *score, int first, int end)
{
    double tolerance = score->rounding + WIDEST_MISS * score->spread;
    int matches = 0, misses = 0, telling = 0;
    for (int row = 0; row < work->probes && misses <= matches / 4; row++) {
        double value = score->values[row], sum = work->sums[end][row] - work->sums[first][row];
        double mean = sum / (work->answered[end][row] - work->answered[first][row]);
        bool is_match = fabs(value - sum) <= tolerance || fabs(value - mean) <= tolerance ||
                        fabs(value - mean * (end - first)) <= tolerance;
        matches += is_match;
        misses += !is_match && !isnan(value);
        telling += is_match && value != score->median;
    }
    return misses <= matches / PROBES_PER_MISS && telling >= FEWEST_TELLING;
}

static bool try_score(runs *work, int place, int first, int end)
{
    gsel_relation run = {
        .score = work->columns[place], .count = end - first, .items = work->columns + first};
    if (first < 0 || end > work->count || (place >= first && place < end) ||
        !may_be_score(work, &work->search->columns[run.score], first, end))
        return false;
    work->budget -= run.count;
    return work->budget > 0 && gsel_relation_try(work->search, run);
}

static void find_items_of(runs *work, int place)
{
    for (int length = 2; length <= LONGEST_INNER_RUN; length++)
        if (try_score(work, place, place - length, place) ||
            try_score(work, place, place + 1, place + 1 + length))
            return;
    int last_inner = work->count - OUTER_COLUMNS;
    for (int first = 0; first < work->count && (place < OUTER_COLUMNS || place >= last_inner);
         first++)
        for (int end = work->count; end > first + 1; end--) {
            if (first >= OUTER_COLUMNS && end < last_inner)
                end = GSEL_MIN(end, first + LONGEST_INNER_RUN);
            if (try_score(work, place, first, end))
                return;
        }
}

/* Parts of a whole that fill the table, but for some outer columns. */
static void find_constant_sum(const runs *work)
{
    gsel_relation_search probes = *work->search;
    probes.rows = work->probes;
    for (int outside = 0; outside <= OUTER_COLUMNS && outside + 2 <= work->count; outside++)
        for (int first = 0; first <= outside; first++) {
            gsel_relation run = {.score = GSEL_NO_SCORE,
                                 .count = work->count - outside,
                                 .items = work->columns + first};
            if (gsel_relation_holds(&probes, &run) && gsel_relation_try(work->search, run))
                return;
        }
}

void gsel_relation_search_runs(gsel_relation_search *search, gsel_arena *arena)
{
    runs work = {.search = search,
                 .columns = GSEL_NEW(arena, int, search->count),
                 .probes = GSEL_MIN(search->rows, PROBE_ROWS),
                 .sums = gsel_arena_alloc(arena, search->count + 1, sizeof *work.sums),
                 .answered = gsel_arena_alloc(arena, search->count + 1, sizeof *work.answered),
                 .budget = LEAST_BUDGET + BUDGET_PER_COLUMN * search->count};
    if (arena->failed)
        return;
    work.count = gsel_relation_open_columns(search, work.columns);
    for (int i = 0; i < work.count; i++)
        for (int row = 0; row < work.probes; row++) {
            double value = search->columns[work.columns[i]].values[row];
            work.sums[i + 1][row] = work.sums[i][row] + (isnan(value) ? 0 : value);
            work.answered[i + 1][row] = work.answered[i][row] + !isnan(value);
        }
    find_constant_sum(&work);
    for (int place = 0; place < work.count; place++) {
        const gsel_sampled_column *column = &search->columns[work.columns[place]];
        if (!column->is_explained && !gsel_sampled_column_is_binary(column))
            find_items_of(&work, place);
    }
}

/* Adds a column's ones to `taken`, unless it is not binary or one of them is taken already. */
static bool take_ones(const gsel_sampled_column *column, int rows, bool *taken)
{
    if (!gsel_sampled_column_is_binary(column) || column->low != 0)
        return false;
    for (int row = 0; row < rows; row++) {
        if (column->values[row] > 0 && taken[row])
            return false;
        taken[row] |= column->values[row] > 0;
    }
    return true;
}

void gsel_relation_search_dummies(gsel_relation_search *search, gsel_arena *arena)
{
    enum { FEWEST_DUMMIES = 3 }; /* two items may well exclude each other */
    int *open = GSEL_NEW(arena, int, search->count);
    int count = open ? gsel_relation_open_columns(search, open) : 0;
    for (int first = 0; first < count; first++) {
        bool taken[GSEL_RELATION_ROWS] = {0};
        gsel_relation run = {.score = GSEL_NO_SCORE, .items = open + first};
        double none = 1, one = 0,
               rows = search->rows; /* chances of so many ones in independent items */
        for (; first + run.count < count; run.count++) {
            const gsel_sampled_column *item = &search->columns[run.items[run.count]];
            if (!take_ones(item, search->rows, taken))
                break;
            one = one * (1 - item->mean) + none * item->mean;
            none *= 1 - item->mean;
            rows = fmin(rows, search->rows - item->gaps);
        }
        run.log_chance = rows * log(none + one);
        if (run.count >= FEWEST_DUMMIES && gsel_relation_try(search, run))
            first += run.count - 1;
    }
}
