#include "compare/comparisons.h"

#include "base/numeric.h"
#include "compare/gap_bias.h"
#include "compare/latent.h"
#include "compare/odds.h"
#include "compare/permutation.h"
#include "compare/thinning.h"
#include "graph/graph.h"

/* Past these, the tests would take longer than the fit. */
enum { MOST_COLUMNS = 500, MOST_GROUPS = 16, MOST_ROWS_IN_GROUP = 10000 };

enum { FEWEST_SUBJECTS = 5 }; /* in each of two groups */

/* More cells measure the variances better, and cost time in proportion to all the influences. */
enum { FEWEST_CELLS = 40, MOST_CELLS = 200, INFLUENCES_WANTED = 30000 };

/* (16). The influences are exact only to first order, which can lift a level of 5% to 6% or so. */
static double with_allowance(double p_value)
{
    const double allowance = 1.25;
    return 1 - pow(1 - p_value, allowance);
}

static int cells_wanted(int width, int q)
{
    size_t affordable = INFLUENCES_WANTED / (gsel_pairs(width) * (q - 1));
    return (int)GSEL_MAX(FEWEST_CELLS, GSEL_MIN(affordable, MOST_CELLS));
}

static bool has_short_scales(const gsel_compared_rows *rows)
{
    for (int a = 0; a < rows->width; a++)
        if (rows->columns[a].levels > 0)
            return true;
    return false;
}

/* So that one step's copies of the rows are freed before the next step makes its own. */
static void release(gsel_arena *scratch, gsel_arena *arena)
{
    arena->failed |= scratch->failed;
    gsel_arena_free(scratch);
}

/* Fills complete influences on the partial correlations, and signs[pairs] of (12). */
static void find_latent(const gsel_cells *cells, const double *const *gap_biases,
                        const gsel_influences *influences, double *signs, gsel_arena *arena)
{
    gsel_arena scratch = {.failed = arena->failed};
    gsel_latent_influences(cells, 1, gap_biases, influences, signs, &scratch);
    release(&scratch, arena);
    double ratio = arena->failed ? 1 : gsel_influences_ratio(cells, influences);
    if (ratio != 1)
        gsel_latent_influences(cells, ratio, gap_biases, influences, signs, &scratch);
    release(&scratch, arena);
    if (arena->failed)
        return;
    gsel_influences_balance(cells, influences);
    gsel_influences_find_signs(cells, influences, signs);
    gsel_influences_complete(cells, influences, signs);
}

/* Fills complete influences on the odds ratios. */
static void find_odds(const gsel_cells *cells, const gsel_influences *influences,
                      const double *signs, gsel_arena *arena)
{
    gsel_arena scratch = {0};
    gsel_odds_influences(cells, influences, &scratch);
    release(&scratch, arena);
    if (arena->failed)
        return;
    gsel_influences_balance(cells, influences);
    gsel_influences_complete(cells, influences, signs);
}

/* (16). Tests further influences, and keeps the more cautious of those results and the earlier. */
static gsel_status test_again(const gsel_cells *cells, const gsel_influences *influences,
                              gsel_stream stream, gsel_test_result *results, gsel_arena *arena,
                              gsel_error *err)
{
    gsel_test_result own[GSEL_TESTS];
    if (gsel_permutation_tests(cells, influences, stream, results, own, arena, err))
        return err->code;
    bool disagree = own[GSEL_STRENGTH_TEST].statistic * results[GSEL_STRENGTH_TEST].statistic < 0;
    for (int test = 0; test < GSEL_TESTS; test++)
        if (own[test].p_value > results[test].p_value)
            results[test] = own[test];
    if (disagree)
        results[GSEL_STRENGTH_TEST] = (gsel_test_result){0, 1};
    return GSEL_OK;
}

static gsel_status test_cells(const gsel_cells *cells, const double *const gap_biases[2],
                              gsel_stream stream, gsel_test_result *results, gsel_arena *arena,
                              gsel_error *err)
{
    gsel_influences influences = gsel_influences_new(cells, arena);
    double *signs = GSEL_NEW(arena, double, influences.pairs);
    find_latent(cells, NULL, &influences, signs, arena);
    if (gsel_permutation_tests(cells, &influences, stream, NULL, results, arena, err))
        return err->code;
    if (has_short_scales(cells->rows)) {
        find_odds(cells, &influences, signs, arena);
        if (test_again(cells, &influences, stream, results, arena, err))
            return err->code;
    }
    if (!gap_biases[0] && !gap_biases[1])
        return GSEL_OK;
    find_latent(cells, gap_biases, &influences, signs, arena);
    return test_again(cells, &influences, stream, results, arena, err);
}

static gsel_status compare_pair(const gsel_compared_rows *rows, const double *const *gap_biases,
                                size_t group_pair, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_job *job = rows->job;
    int q = estimate->shape.q, groups[2];
    gsel_pair_ends(q, group_pair, groups);
    const double *own_biases[2] = {gap_biases[groups[0]], gap_biases[groups[1]]};
    int wanted = cells_wanted(rows->width, q);
    gsel_stream stream =
        gsel_stream_numbered(gsel_stream_named(job->stream, "comparisons"), group_pair);

    gsel_arena arena = {0};
    gsel_cells cells = gsel_cells_deal(rows, groups[0], groups[1], wanted, &arena);
    gsel_test_result results[GSEL_TESTS] = {{NAN, NAN}, {NAN, NAN}};
    gsel_status status = gsel_team_agree(
        &job->team, arena.failed ? gsel_arena_check(&arena, err) : gsel_job_poll(job, err), err);
    if (status == GSEL_OK && gsel_cells_fewer_subjects(&cells) >= FEWEST_SUBJECTS)
        status = test_cells(&cells, own_biases, stream, results, &arena, err);
    for (int test = 0; status == GSEL_OK && test < GSEL_TESTS; test++) {
        size_t index = group_pair * GSEL_TESTS + test;
        estimate->fields[GSEL_COMPARISON_STATISTIC][index] = results[test].statistic;
        estimate->fields[GSEL_COMPARISON_P_VALUE][index] = with_allowance(results[test].p_value);
    }
    gsel_arena_free(&arena);
    return status;
}

/* Collective. Flags every covariate if the rows allow, or else those that the fit selected. False
 * if they are still too many. */
static bool choose_covariates(const gsel_job *job, const gsel_estimate *estimate, bool *adjusted)
{
    int covariates = job->data->shape.covariates, count = 0;
    const double *selected = estimate->fields[GSEL_PREDICTOR_SELECTED];
    bool takes_all = gsel_affords_covariates(job->data, covariates);
    for (int j = 0; j < covariates; j++)
        adjusted[j] = takes_all || !selected || selected[j] > 0;
    if (covariates > 0)
        gsel_team_broadcast(&job->team, 0, adjusted, covariates * sizeof *adjusted);
    for (int j = 0; j < covariates; j++)
        count += adjusted[j];
    return gsel_affords_covariates(job->data, count);
}

static gsel_status compare_all(const gsel_job *job, gsel_estimate *estimate, gsel_arena *arena,
                               gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    bool *adjusted = GSEL_NEW(arena, bool, shape->covariates);
    if (gsel_team_agree(&job->team, gsel_arena_check(arena, err), err) != GSEL_OK)
        return err->code;
    if (!choose_covariates(job, estimate, adjusted)) {
        gsel_estimate_note(estimate, "There are no overall tests, since a group has too few rows "
                                     "for the covariates.");
        return GSEL_OK;
    }
    gsel_compared_rows rows = gsel_compared_rows_of(job, shape->p, adjusted, arena);
    const double *gap_biases[MOST_GROUPS] = {0};
    for (int x = 0; x < shape->q && !arena->failed; x++)
        gap_biases[x] = gsel_gap_bias(&rows, x, arena);
    gsel_estimate_add(estimate, GSEL_COMPARISON_STATISTIC);
    gsel_estimate_add(estimate, GSEL_COMPARISON_P_VALUE);
    gsel_status status = gsel_team_agree(
        &job->team, gsel_arena_check(arena->failed ? arena : &estimate->arena, err), err);
    for (size_t pair = 0; status == GSEL_OK && pair < gsel_pairs(shape->q); pair++)
        status = compare_pair(&rows, gap_biases, pair, estimate, err);
    return status;
}

static int count_columns(const gsel_data *data)
{
    int columns = 0;
    for (int a = 0; a < data->shape.p; a++)
        columns += gsel_variable_columns(&data->variables[a]);
    return columns;
}

static bool is_too_large(const gsel_data *data)
{
    return count_columns(data) > MOST_COLUMNS || data->shape.q > MOST_GROUPS;
}

double gsel_compare_bytes(const gsel_data *data)
{
    if (data->shape.q < 2 || is_too_large(data))
        return 0;
    /* Bytes for each value: a copy, its score and what goes with that; and two groups' working
     * arrays. */
    const double scored = 2 * sizeof(double) + (GSEL_MARGIN_TERMS + 1) * sizeof(float);
    const double working = 6 * sizeof(double);
    double rows = 0, most = 0;
    for (int x = 0; x < data->shape.q; x++) {
        double kept = fmin((double)gsel_data_rows(data, x), MOST_ROWS_IN_GROUP);
        rows += kept;
        most = fmax(most, kept);
    }
    int width = count_columns(data);
    double cells = 2 * fmin(most, cells_wanted(width, data->shape.q));
    return width * (scored * rows + working * fmin(2 * most, rows)) +
           cells * (double)(gsel_pairs(width) * sizeof(float));
}

gsel_status gsel_compare_groups(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_data *data = job->data;
    if (data->shape.q < 2)
        return GSEL_OK;
    if (is_too_large(data)) {
        gsel_estimate_note(estimate, gsel_arena_printf(&estimate->arena,
                                                       "There are no overall tests, which take at "
                                                       "most %d columns and %d groups.",
                                                       MOST_COLUMNS, MOST_GROUPS));
        return GSEL_OK;
    }
    gsel_arena arena = {0};
    gsel_data thinned = gsel_thinned(data, MOST_ROWS_IN_GROUP, &arena);
    gsel_job own = *job;
    own.data = &thinned;
    if (thinned.shape.n < data->shape.n)
        gsel_estimate_note(estimate,
                           gsel_arena_printf(&estimate->arena,
                                             "The overall tests use a random sample of about %d "
                                             "rows from each group that has more.",
                                             MOST_ROWS_IN_GROUP));
    gsel_status status = compare_all(&own, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}
