#include "compare/permutation.h"

#include "base/numeric.h"
#include "base/rng.h"
#include "compare/statistics.h"

/* h of (15). Division 0 is the one observed. */
enum { ENOUGH_EXCEEDANCES = 40, DIVISIONS = 1000, BATCH = 20 };

/* The team looks at the counts after so many batches. That changes no result. */
static const size_t LOOKS[] = {5, 10, 20, DIVISIONS / BATCH};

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
    batch *batches;     /* [DIVISIONS / BATCH] */
    size_t first_batch; /* of this rank's present share */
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
    for (int a = 0; a < rows->width; a++)
        for (size_t i = 0; i < cells->n; i++) {
            double score = rows->scores[a * rows->n + cells->order[i]];
            fourths += score * score * score * score;
        }
    double kurtosis = fourths / ((double)cells->n * rows->width);
    return 1 /
           sqrt(1 + MARGIN_DF * fmax(kurtosis - 3, 0) / (double)gsel_cells_fewer_subjects(cells));
}

static gsel_division division_of(const permuting *self, const int *chosen, bool observed)
{
    const gsel_cells *cells = self->cells;
    double share = 0;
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
    for (int i = 0; i < cells->partners; i++)
        chosen[i] = i + (int)gsel_rng_below(rng, 2) * cells->counts[0];
    int left = cells->count - 2 * cells->partners;
    for (int i = cells->partners; i < cells->counts[self->side]; i++) {
        size_t drawn = gsel_rng_below(rng, left--);
        chosen[i] = singles[drawn];
        singles[drawn] = singles[left];
        singles[left] = chosen[i];
    }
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
    GSEL_DISPATCH(cells->rows->job->simd, gsel_divisions_measure)
    (self->influences, divisions, BATCH);
    for (int i = 0; i < BATCH; i++) {
        double *statistics = self->batches[number].statistics[i];
        double mean = fmax(divisions[i].structure, 0) / (double)self->influences->pairs;
        statistics[GSEL_STRUCTURE_TEST] = acosh(1 + mean) / GSEL_SOFTNESS;
        statistics[GSEL_STRENGTH_TEST] =
            self->side ? -divisions[i].strength : divisions[i].strength;
    }
    if (number == 0)
        self->batches->statistics[0][GSEL_STRENGTH_TEST] *= allowance_for_rare_levels(cells);
}

/* (15), or NaN if the first `count` divisions do not settle it. */
static double p_value_of(const batch *batches, int test, size_t count)
{
    double observed = fabs(batches->statistics[0][test]);
    int exceedances = 0;
    for (size_t i = 1; i < count; i++) {
        exceedances += fabs(batches[i / BATCH].statistics[i % BATCH][test]) >= TIE * observed;
        if (exceedances == ENOUGH_EXCEEDANCES)
            return exceedances / (double)i;
    }
    return count == DIVISIONS ? (exceedances + 1.0) / DIVISIONS : NAN;
}

gsel_status gsel_permutation_tests(const gsel_cells *cells, const gsel_influences *influences,
                                   gsel_stream stream, gsel_test_result *results, gsel_arena *arena,
                                   gsel_error *err)
{
    const gsel_team *team = &cells->rows->job->team;
    permuting self = {.cells = cells,
                      .influences = influences,
                      .stream = stream,
                      .side = cells->counts[1] < cells->counts[0],
                      .lists =
                          GSEL_NEW(arena, int, (size_t)team->threads *(BATCH + 1) * cells->count),
                      .batches = GSEL_NEW(arena, batch, DIVISIONS / BATCH)};
    if (gsel_team_agree(team, gsel_arena_check(arena, err), err) != GSEL_OK)
        return err->code;

    bool settled = false;
    for (size_t look = 0, done = 0; !settled; done = LOOKS[look++]) {
        size_t count = LOOKS[look] - done, first = gsel_team_first(team, count, team->rank);
        self.first_batch = done + first;
        gsel_team_for(team, gsel_team_first(team, count, team->rank + 1) - first, measure_batch,
                      &self);
        gsel_team_gather(team, self.batches + done, sizeof(batch), count);
        settled = true;
        for (int test = 0; test < GSEL_TESTS; test++) {
            results[test] = (gsel_test_result){self.batches->statistics[0][test],
                                               p_value_of(self.batches, test, LOOKS[look] * BATCH)};
            settled &= !isnan(results[test].p_value);
        }
    }
    return GSEL_OK;
}
