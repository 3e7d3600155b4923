#include "compare/permutation.h"

#include "base/numeric.h"
#include "base/rng.h"
#include "compare/statistics.h"

/* h of (15). Division 0 is the one observed. */
enum { ENOUGH_EXCEEDANCES = 40, DIVISIONS = 1000, BATCH = GSEL_MOST_DIVISIONS };

enum { BATCHES = DIVISIONS / BATCH };

/* A team looks at the counts after so many batches, and then whenever they have doubled. One
 * thread looks after each. That changes no result. */
enum { FIRST_LOOK = 5 };

/* About the ratio of a bound to its statistic, for groups of equal size. It changes no result. */
static const double BOUND_LOOSENESS = 1.22;

/* Statistics in this ratio are tied, but for rounding. */
static const double TIE = 1 - 1e-4;

/* About what a correlation loses to its columns' means and spreads. */
static const double MARGIN_DF = 2;

/* Two rare answers may never meet in one group, whose own variance is then far too small. The
 * permutations mix the groups and cannot mimic that, so the observed variance is kept above this
 * share of the pooled one. */
static const double LEAST_SHARE = 0.8;

typedef struct batch {
    double statistics[BATCH][GSEL_TESTS];
} batch;

typedef struct permuting {
    const gsel_cells *cells;
    const gsel_influences *influences;
    gsel_stream stream;
    int side;           /* that whose cells are summed, which has fewer */
    int *lists;         /* [threads][BATCH + 1][cells] */
    batch *batches;     /* [BATCHES] */
    size_t first_batch; /* of this rank's present share */
    bool wants_structure, tries_bounds;
} permuting;

/* f of (13): fitting a group's margins and covariates to its own rows shrinks its squares. */
static double shrinkage(const gsel_cells *cells, int side)
{
    const gsel_basis *basis = &cells->rows->bases[cells->groups[side]];
    return 1 - MARGIN_DF / (double)cells->subjects[side] - (basis->rank - 1) / (double)basis->rows;
}

/* The factor on the observed strength. Margins with rare levels are fitted to the few rows that
 * have those, and the kurtosis of the scores says how few. */
static double allowance_for_rare_levels(const gsel_cells *cells)
{
    const gsel_compared_rows *rows = cells->rows;
    double fourths = 0;
    for (size_t i = 0; i < cells->n; i++)
        fourths += rows->fourths[cells->order[i]];
    double kurtosis = fourths / ((double)cells->n * rows->width);
    return 1 /
           sqrt(1 + MARGIN_DF * fmax(kurtosis - 3, 0) / (double)gsel_cells_fewer_subjects(cells));
}

static gsel_division division_of(const permuting *self, const int *chosen, bool observed)
{
    const gsel_cells *cells = self->cells;
    double share = 0;
#pragma omp simd reduction(+ : share)
    for (int i = 0; i < cells->counts[self->side]; i++)
        share += self->influences->shares[chosen[i]];
    double own = (1 - share) / sqrt(observed ? shrinkage(cells, self->side) : 1);
    double other = share / sqrt(observed ? shrinkage(cells, !self->side) : 1);
    return (gsel_division){.chosen = chosen,
                           .count = cells->counts[self->side],
                           .chosen_weight = (float)own,
                           .other_weight = (float)other,
                           .least_scale = observed ? (float)(LEAST_SHARE * own * other) : 0};
}

/* Partners trade places or not, and the cells without partners are shuffled. */
static void permute(const permuting *self, gsel_rng *rng, int *singles, int *chosen)
{
    const gsel_cells *cells = self->cells;
    int partners = cells->partners, count = cells->counts[self->side];
    for (int i = 0; i < partners; i++)
        chosen[i] = i + (int)gsel_rng_below(rng, 2) * cells->counts[0];
    size_t left = cells->count - 2 * partners;
    for (int i = partners; i < count; i++) {
        size_t drawn = gsel_rng_below(rng, left--);
        int cell = singles[drawn];
        singles[drawn] = singles[left];
        chosen[i] = singles[left] = cell;
    }
}

/* (14) */
static double structure_of(const permuting *self, const gsel_division *division)
{
    double mean = fmax(division->structure, 0) / (double)self->influences->pairs;
    return acosh(1 + mean) / GSEL_SOFTNESS;
}

/* A bound that falls short of the observed statistic counts just as the statistic under it. */
static void measure_divisions(const permuting *self, gsel_division *divisions)
{
    gsel_simd simd = self->cells->rows->job->simd;
    bool bounds = self->wants_structure && self->tries_bounds;
    GSEL_DISPATCH(simd, gsel_divisions_measure)
    (self->influences, divisions, BATCH, self->wants_structure && !bounds);
    if (!bounds)
        return;
    GSEL_DISPATCH(simd, gsel_divisions_bound)(self->influences, divisions, BATCH);
    double observed = self->batches->statistics[0][GSEL_STRUCTURE_TEST];
    for (int i = 0; i < BATCH; i++)
        if (!(structure_of(self, &divisions[i]) < TIE * observed))
            GSEL_DISPATCH(simd, gsel_divisions_measure)(self->influences, &divisions[i], 1, true);
}

/* Whether the bounds of (16a) should mostly fall short, to judge by the first batch. */
static bool bounds_may_serve(const permuting *self)
{
    const gsel_cells *cells = self->cells;
    double share = 0, typical = 0;
    for (int cell = 0; cell < cells->counts[0]; cell++)
        share += self->influences->shares[cell];
    for (int i = 1; i < BATCH; i++)
        typical += self->batches->statistics[i][GSEL_STRUCTURE_TEST] / (BATCH - 1);
    double looseness = BOUND_LOOSENESS * sqrt(fmax(share, 1 - share) / fmin(share, 1 - share));
    return cells->partners == 0 &&
           looseness * typical < self->batches->statistics[0][GSEL_STRUCTURE_TEST];
}

static void measure_batch(void *context, size_t index, int thread)
{
    const permuting *self = context;
    const gsel_cells *cells = self->cells;
    size_t number = self->first_batch + index;
    gsel_rng rng = gsel_rng_start(gsel_stream_numbered(self->stream, number));
    int *singles = self->lists + (size_t)thread * (BATCH + 1) * cells->count;
    for (int cell = 0, count = 0; cell < cells->count; cell++)
        if (cell - gsel_cell_side(cells, cell) * cells->counts[0] >= cells->partners)
            singles[count++] = cell;

    gsel_division divisions[BATCH];
    for (int i = 0; i < BATCH; i++) {
        int *chosen = singles + (i + 1) * cells->count;
        bool observed = number == 0 && i == 0;
        for (int k = 0; observed && k < cells->counts[self->side]; k++)
            chosen[k] = self->side * cells->counts[0] + k;
        if (!observed)
            permute(self, &rng, singles, chosen);
        divisions[i] = division_of(self, chosen, observed);
    }
    measure_divisions(self, divisions);
    for (int i = 0; i < BATCH; i++) {
        double *statistics = self->batches[number].statistics[i];
        statistics[GSEL_STRUCTURE_TEST] = structure_of(self, &divisions[i]);
        statistics[GSEL_STRENGTH_TEST] =
            self->side ? -divisions[i].strength : divisions[i].strength;
    }
    if (number == 0)
        self->batches->statistics[0][GSEL_STRENGTH_TEST] *= allowance_for_rare_levels(cells);
}

/* One test's count of the permutations so far. */
typedef struct tally {
    size_t permutations;
    int exceedances;
    double earlier; /* a p-value that this one must pass to matter */
    bool is_settled;
} tally;

/* (15) once the test is settled, and until then a bound on it from above. */
static double p_value_of(const tally *count)
{
    int lacking = ENOUGH_EXCEEDANCES - count->exceedances;
    if (lacking > 0 && count->permutations == DIVISIONS - 1)
        return (count->exceedances + 1.0) / DIVISIONS;
    return ENOUGH_EXCEEDANCES / (double)(count->permutations + lacking);
}

static void count_exceedances(const batch *batches, int test, size_t divisions, tally *count)
{
    double observed = fabs(batches->statistics[0][test]);
    while (!count->is_settled && count->permutations + 1 < divisions) {
        size_t i = ++count->permutations;
        count->exceedances +=
            fabs(batches[i / BATCH].statistics[i % BATCH][test]) >= TIE * observed;
        count->is_settled = count->exceedances == ENOUGH_EXCEEDANCES || i == DIVISIONS - 1 ||
                            p_value_of(count) <= count->earlier;
    }
}

gsel_status gsel_permutation_tests(const gsel_cells *cells, const gsel_influences *influences,
                                   gsel_stream stream, const gsel_test_result *earlier,
                                   gsel_test_result *results, gsel_arena *arena, gsel_error *err)
{
    const gsel_team *team = &cells->rows->job->team;
    permuting self = {.cells = cells,
                      .influences = influences,
                      .stream = stream,
                      .side = cells->counts[1] < cells->counts[0],
                      .lists =
                          GSEL_NEW(arena, int, (size_t)team->threads *(BATCH + 1) * cells->count),
                      .batches = GSEL_NEW(arena, batch, BATCHES),
                      .wants_structure = true};
    if (gsel_team_agree(team, gsel_arena_check(arena, err), err) != GSEL_OK)
        return err->code;

    tally counts[GSEL_TESTS];
    for (int test = 0; test < GSEL_TESTS; test++)
        counts[test] = (tally){.earlier = earlier ? earlier[test].p_value : 0};
    bool is_alone = team->ranks == 1 && team->threads == 1;
    for (size_t done = 0; self.wants_structure || !counts[GSEL_STRENGTH_TEST].is_settled;) {
        size_t count = is_alone ? 1 : GSEL_MIN(GSEL_MAX(done, FIRST_LOOK), BATCHES - done);
        size_t first = gsel_team_first(team, count, team->rank);
        self.first_batch = done + first;
        gsel_team_for(team, gsel_team_first(team, count, team->rank + 1) - first, measure_batch,
                      &self);
        gsel_team_gather(team, self.batches + done, sizeof(batch), count);
        self.tries_bounds |= done == 0 && bounds_may_serve(&self);
        done += count;
        for (int test = 0; test < GSEL_TESTS; test++)
            count_exceedances(self.batches, test, done * BATCH, &counts[test]);
        self.wants_structure = !counts[GSEL_STRUCTURE_TEST].is_settled;
    }
    for (int test = 0; test < GSEL_TESTS; test++)
        results[test] =
            (gsel_test_result){self.batches->statistics[0][test], p_value_of(&counts[test])};
    return GSEL_OK;
}
