/* A run's sum in a row is the difference of two cumulative sums, so most runs are dismissed by two
 * or three rows, whatever their length. */
#include "base/numeric.h"
#include "dataset/relation.h"

/* Longer runs are tried only if they start or end among the outer columns. Those are also where
 * scores stand when they are not next to their items. */
enum { PROBE_ROWS = 24, LONGEST_INNER_RUN = 64, FIRST_COLUMNS = 8, LAST_COLUMNS = 16 };

/* Columns that are nearly all 0 match any run in most rows, and must not make the search cubic. */
enum { FEWEST_TELLING = 3, BUDGET_PER_COLUMN = 20, LEAST_BUDGET = 5000 };

/* These only screen runs for gsel_relation_try, so they are generous. A constant sum may jump
 * between rows by so many roundings, and a score may miss by such a share of its spread. */
enum { PROBES_PER_MISS = 12, ROUNDINGS_PER_JUMP = 5 };
static const double WIDEST_MISS = 0.1;

typedef struct cumulative {
    struct {
        double sum, answered;
    } rows[PROBE_ROWS];
    double variance, rounding_squares;
} cumulative;

typedef struct runs {
    gsel_relation_search *search;
    int *columns, count;
    int probes[PROBE_ROWS], probe_count;
    cumulative *before; /* [count + 1]: of the columns before each */
    int *items;
    long budget; /* the items that may still be added up in full */
} runs;

/* The rows with fewest gaps. */
static void choose_probes(runs *work)
{
    const gsel_relation_search *search = work->search;
    int gaps[GSEL_RELATION_ROWS] = {0};
    for (int i = 0; i < work->count; i++) {
        const gsel_sampled_column *column = &search->columns[work->columns[i]];
        for (int row = 0; column->gaps > 0 && row < search->rows; row++)
            gaps[row] += !!isnan(column->values[row]);
    }
    work->probe_count = GSEL_MIN(search->rows, PROBE_ROWS);
    for (int probe = 0; probe < work->probe_count; probe++) {
        int best = 0;
        for (int row = 1; row < search->rows; row++)
            best = gaps[row] < gaps[best] ? row : best;
        work->probes[probe] = best;
        gaps[best] = work->count + 1;
    }
}

static void accumulate(runs *work)
{
    for (int i = 0; i < work->count; i++) {
        const gsel_sampled_column *column = &work->search->columns[work->columns[i]];
        cumulative *next = &work->before[i + 1];
        *next = work->before[i];
        for (int probe = 0; probe < work->probe_count; probe++) {
            double value = column->values[work->probes[probe]];
            next->rows[probe].sum += isnan(value) ? 0 : value;
            next->rows[probe].answered += !isnan(value);
        }
        next->variance += column->spread * column->spread;
        next->rounding_squares += column->rounding * column->rounding;
    }
}

/* Tries the columns from `first` up to `end`, without the score if it is among them. */
static bool try_run(runs *work, int score, int first, int end)
{
    int count = 0;
    work->budget -= end - first;
    for (int i = first; i < end; i++) {
        if (work->search->columns[work->columns[i]].is_explained)
            return false;
        if (work->columns[i] != score)
            work->items[count++] = work->columns[i];
    }
    return count > 1 &&
           gsel_relation_try(work->search,
                             (gsel_relation){.score = score, .count = count, .items = work->items});
}

static bool may_be_constant(const runs *work, int first, int end)
{
    const cumulative *low = &work->before[first], *high = &work->before[end];
    double limit = GSEL_MIN(ROUNDINGS_PER_JUMP * ROUNDINGS_PER_JUMP *
                                (high->rounding_squares - low->rounding_squares),
                            0.5 * (high->variance - low->variance));
    double last = high->rows[0].sum - low->rows[0].sum;
    int jumps = 0; /* one row added up wrongly makes two */
    for (int probe = 1; probe < work->probe_count && jumps <= 2; probe++) {
        double sum = high->rows[probe].sum - low->rows[probe].sum;
        jumps += (sum - last) * (sum - last) > limit;
        last = sum;
    }
    return jumps <= work->probe_count / PROBES_PER_MISS && last != 0 && work->budget > 0;
}

static bool may_be_score(const runs *work, int place, int first, int end)
{
    const gsel_sampled_column *score = &work->search->columns[work->columns[place]];
    const cumulative *low = &work->before[first], *high = &work->before[end];
    int inside = place >= first && place < end, k = end - first - inside;
    double items_rounding =
        GSEL_ROUNDING_REACH * sqrt(high->rounding_squares - low->rounding_squares);
    double tolerance =
        1.001 * score->rounding + GSEL_MIN(items_rounding, WIDEST_MISS * score->spread);
    int matches = 0, misses = 0, telling = 0;
    for (int probe = 0; probe < work->probe_count && misses <= matches / 4; probe++) {
        double value = score->values[work->probes[probe]];
        if (isnan(value))
            continue;
        double sum = high->rows[probe].sum - low->rows[probe].sum - inside * value;
        double answered = high->rows[probe].answered - low->rows[probe].answered - inside;
        bool is_match = fabs(value - sum) <= tolerance ||
                        fabs(value * answered - sum) <= tolerance * answered ||
                        fabs(value * answered - sum * k) <= tolerance * answered;
        matches += is_match;
        misses += !is_match;
        telling += is_match && value != score->median;
    }
    return misses <= matches / PROBES_PER_MISS && telling >= FEWEST_TELLING && work->budget > 0;
}

/* The end of the next shorter run from `first` that is tried. */
static int shorter_end(const runs *work, int first, int end)
{
    bool is_outer = first < FIRST_COLUMNS || end > work->count - LAST_COLUMNS;
    return is_outer ? end - 1 : GSEL_MIN(end - 1, first + LONGEST_INNER_RUN);
}

static void find_constant_sums(runs *work)
{
    for (int first = 0; first < work->count; first++)
        for (int end = work->count; end > first + 1; end = shorter_end(work, first, end))
            if (may_be_constant(work, first, end) && try_run(work, GSEL_NO_SCORE, first, end))
                first = end - 1;
}

static bool try_score(runs *work, int place, int first, int end)
{
    return first >= 0 && end <= work->count && may_be_score(work, place, first, end) &&
           try_run(work, work->columns[place], first, end);
}

static void find_items_of(runs *work, int place)
{
    if (try_score(work, place, 0, work->count))
        return;
    for (int length = 2; length <= LONGEST_INNER_RUN; length++)
        if (try_score(work, place, place - length, place) ||
            try_score(work, place, place + 1, place + 1 + length))
            return;
    if (place >= FIRST_COLUMNS && place < work->count - LAST_COLUMNS)
        return;
    for (int first = 0; first < work->count; first++)
        for (int end = work->count; end > first + 1; end = shorter_end(work, first, end))
            if (try_score(work, place, first, end))
                return;
}

void gsel_relation_search_runs(gsel_relation_search *search, gsel_arena *arena)
{
    runs work = {.search = search,
                 .columns = GSEL_NEW(arena, int, search->count),
                 .before = GSEL_NEW(arena, cumulative, search->count + 1),
                 .items = GSEL_NEW(arena, int, search->count)};
    if (arena->failed)
        return;
    work.count = gsel_relation_open_columns(search, work.columns);
    choose_probes(&work);
    accumulate(&work);
    long budget = LEAST_BUDGET + BUDGET_PER_COLUMN * search->count;
    work.budget = budget;
    find_constant_sums(&work);
    work.budget = budget;
    for (int place = 0; place < work.count; place++) {
        const gsel_sampled_column *column = &search->columns[work.columns[place]];
        if (!column->is_explained && !gsel_sampled_column_is_binary(column))
            find_items_of(&work, place);
    }
}

/* Adds a column's ones to `taken`, unless it is not binary or one of them is taken already. */
static bool take_ones(const gsel_sampled_column *column, int rows, bool *taken)
{
    if (!gsel_sampled_column_is_binary(column))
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
        gsel_relation run = {.score = GSEL_NO_SCORE, .items = open + first, .is_exclusive = true};
        while (first + run.count < count &&
               take_ones(&search->columns[run.items[run.count]], search->rows, taken))
            run.count++;
        if (run.count >= FEWEST_DUMMIES && gsel_relation_try(search, run))
            first += run.count - 1;
    }
}
