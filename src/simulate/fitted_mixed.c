/* A Markov field with the weights of a fit of mixed types, on the scores that it chose. A
 * continuous variable enters through the slice of its distribution that it lies in, so the selected
 * graph is exactly the graph of the data. Equation numbers are those of docs/maths/mixed.md. */
#include <stdlib.h>

#include "base/numeric.h"
#include "fit/levels.h"
#include "simulate/fitted_kinds.h"
#include "simulate/intercepts.h"
#include "simulate/normal.h"
#include "simulate/score_field.h"

enum { SLICES = 24, TRIAL_ROWS = 16000, FIRST_THINNING = 2, MOST_THINNING = 64 };

/* Between successive trial rows. Chance alone gives about 0.008. The rows of a study lie twice as
 * far apart, so theirs is about the square of this. */
static const double MOST_AUTOCORRELATION = 0.2;

/* The variance of the normal scores of an indicator, which stands for v at a nominal variable. */
static const double INDICATOR_VARIANCE = 0.6;

/* The values of the fit's diagnostic `scoring`. */
enum { STEPS, POOLED, WITHIN };

typedef double level_shares[GSEL_MOST_BINS];

/* The fields while they are made. */
typedef struct builder {
    gsel_fitted_model *fitted;
    gsel_score_field *fields;
    level_shares *shares;  /* [q][p] */
    double *variances;     /* [p]: v of (4), pooled over the groups */
    const double *spreads; /* [p]: the standard deviations (4) */
    int scoring;
    gsel_arena *arena;
} builder;

static double group_share(const gsel_fitted_model *fitted, int group)
{
    return (double)fitted->rows[group] / (double)fitted->shape.n;
}

static bool is_nominal(const gsel_fitted_model *fitted, int variable)
{
    return fitted->margins.types[variable] == GSEL_TYPE_NOMINAL;
}

/* Bins of equal value are joined. A nominal variable keeps every level in its place, and one that
 * the group lacks is made very rare. */
static void list_levels(const gsel_fitted_model *fitted, int group, int variable,
                        gsel_field_variable *own, double *shares)
{
    const gsel_margins *margins = &fitted->margins;
    size_t first = gsel_margin_at(margins, group, variable) * margins->bins;
    int bins = 0;
    for (size_t at = first; at < first + margins->bins; at++) {
        bool is_kept = is_nominal(fitted, variable) && at < first + margins->levels[variable];
        if (margins->shares[at] <= 0 && !is_kept)
            continue;
        bins++;
        if (own->levels == 0 || margins->values[at] != own->values[own->levels - 1])
            own->values[own->levels++] = margins->values[at];
        shares[own->levels - 1] += fmax(margins->shares[at], 1e-9);
    }
    bool has_ties = own->levels < bins || margins->levels[variable] > 0;
    own->is_continuous =
        bins == 0 || (margins->types[variable] == GSEL_TYPE_CONTINUOUS && !has_ties);
    if (own->is_continuous)
        for (own->levels = 0; own->levels < SLICES; own->levels++)
            shares[own->levels] = 1.0 / SLICES;
    gsel_score_bins(shares, own->levels, own->scores, own->is_continuous ? own->values : NULL);
}

static void score_levels(builder *work)
{
    const gsel_fitted_model *fitted = work->fitted;
    int p = fitted->shape.p;
    for (int group = 0; group < fitted->shape.q; group++)
        for (int a = 0; a < p; a++) {
            gsel_field_variable *own = &work->fields[group].variables[a];
            double *shares = work->shares[group * p + a], variance = 0;
            list_levels(fitted, group, a, own, shares);
            for (int level = 0; level < own->levels; level++) {
                variance += shares[level] * own->scores[level] * own->scores[level];
                work->fields[group].intercepts[a][level] = gsel_portable_log(shares[level]);
            }
            work->variances[a] += (is_nominal(fitted, a) ? INDICATOR_VARIANCE : variance) *
                                  group_share(fitted, group);
        }
}

/* The score of one of a few values under `steps` or `pooled`, which is the same in all groups. */
static double common_score(const builder *work, int variable, double value)
{
    const gsel_margins *margins = &work->fitted->margins;
    level_shares shares = {0}, scores;
    int found = 0;
    for (int group = 0; group < work->fitted->shape.q; group++)
        for (int level = 0; level < margins->levels[variable]; level++) {
            size_t at = gsel_margin_at(margins, group, variable) * margins->bins + level;
            shares[level] += group_share(work->fitted, group) * margins->shares[at];
            found = margins->values[at] == value ? level : found;
        }
    gsel_score_bins(shares, margins->levels[variable], scores, NULL);
    return work->scoring == STEPS ? value : scores[found];
}

/* From normal scores within groups to the fit's own: centred in each group, with the spread (4). */
static void rescore(const builder *work, int variable)
{
    const gsel_fitted_model *fitted = work->fitted;
    int levels = fitted->margins.levels[variable];
    bool is_common = work->scoring != WITHIN && levels > 0 && levels <= GSEL_MOST_SCALE_POINTS;
    double variance = 0;
    for (int group = 0; group < fitted->shape.q; group++) {
        gsel_field_variable *own = &work->fields[group].variables[variable];
        const double *shares = work->shares[group * fitted->shape.p + variable];
        double mean = 0;
        for (int level = 0; level < own->levels; level++) {
            if (is_common)
                own->scores[level] = common_score(work, variable, own->values[level]);
            mean += shares[level] * own->scores[level];
        }
        for (int level = 0; level < own->levels; level++) {
            own->scores[level] -= mean;
            variance += group_share(fitted, group) * shares[level] * own->scores[level] *
                        own->scores[level];
        }
    }
    for (int group = 0; group < fitted->shape.q && variance > 0; group++)
        for (int level = 0; level < GSEL_MOST_BINS; level++)
            work->fields[group].variables[variable].scores[level] *=
                work->spreads[variable] / sqrt(variance);
}

/* The weight of an edge between ordered variables, as a partial correlation of their scores. */
static double partial_correlation(const builder *work, int group, int a, int b)
{
    const gsel_fitted_model *fitted = work->fitted;
    if (a == b || is_nominal(fitted, a) || is_nominal(fitted, b))
        return 0;
    return fitted->weights[group * gsel_pairs(fitted->shape.p) +
                           gsel_pair_index(fitted->shape.p, a, b)] *
           sqrt(work->variances[a] * work->variances[b]);
}

/* The slopes g that give each score the fit's regression on the covariates alone: in the Gaussian
 * case, the concentration matrix times those regressions. */
static void find_slopes(const builder *work, int group, int a, double *slopes)
{
    const gsel_fitted_model *fitted = work->fitted;
    int count = fitted->margins.acting_count;
    for (int b = 0; b < fitted->shape.p && !is_nominal(fitted, a); b++) {
        double entry = (a == b) - partial_correlation(work, group, a, b);
        for (int j = 0; entry != 0 && work->variances[a] * work->variances[b] > 0 && j < count; j++)
            slopes[j] += entry / sqrt(work->variances[a] * work->variances[b]) * work->spreads[b] *
                         fitted->slopes[b * count + j];
    }
}

static int by_pair(const void *first, const void *second)
{
    return *(const int32_t *)first - *(const int32_t *)second;
}

/* The scores of one end of an edge, and what they must be multiplied by. */
static const double *end_scores(const builder *work, int group, int end, int other, double *weight)
{
    const gsel_margins *margins = &work->fitted->margins;
    int32_t pair = (int32_t)gsel_pair_index(work->fitted->shape.p, end, other);
    const int32_t *found =
        is_nominal(work->fitted, end)
            ? bsearch(&pair, margins->scored_pairs, margins->scored_count, sizeof pair, by_pair)
            : NULL;
    if (!found)
        return work->fields[group].variables[end].scores;
    *weight *= work->spreads[end];
    return margins->level_scores +
           (2 * (found - margins->scored_pairs) + (end > other)) * margins->bins;
}

/* As `a` sees its edge to `b`; NULL if memory ran out. */
static double *factors_of(const builder *work, int group, int a, int b)
{
    int p = work->fitted->shape.p;
    int own_levels = work->fields[group].variables[a].levels,
        other_levels = work->fields[group].variables[b].levels;
    double weight = work->fitted->weights[group * gsel_pairs(p) + gsel_pair_index(p, a, b)];
    const double *own = end_scores(work, group, a, b, &weight),
                 *other = end_scores(work, group, b, a, &weight);
    double *factors = GSEL_NEW(work->arena, double, (other_levels * own_levels));
    for (int at = 0; factors && at < other_levels * own_levels; at++)
        factors[at] = gsel_portable_exp(weight * own[at % own_levels] * other[at / own_levels]);
    return factors;
}

static void connect(const builder *work, int group, int a)
{
    const gsel_fitted_model *fitted = work->fitted;
    int p = fitted->shape.p, degree = 0;
    gsel_field_variable *own = &work->fields[group].variables[a];
    for (int b = 0; b < p; b++)
        degree += b != a && *gsel_graph_edge(&fitted->graph, group, a, b);
    own->neighbours = GSEL_NEW(work->arena, gsel_field_neighbour, degree);
    own->slopes = GSEL_NEW(work->arena, double, fitted->margins.acting_count);
    if (work->arena->failed)
        return;
    find_slopes(work, group, a, own->slopes);
    for (int b = 0; b < p; b++) {
        if (b == a || !*gsel_graph_edge(&fitted->graph, group, a, b))
            continue;
        own->neighbours[own->degree++] = (gsel_field_neighbour){b, factors_of(work, group, a, b)};
    }
}

/* Draws the group's covariates into the data, and returns the acting ones, standardised, by row. */
static double *draw_covariates(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                               gsel_data *data, gsel_arena *arena)
{
    size_t rows = gsel_data_rows(data, group), count = fitted->margins.acting_count;
    double *standard = GSEL_NEW(arena, double, (rows * count));
    gsel_fitted_draw_covariates(fitted, group, stream, data);
    for (size_t at = 0; standard && at < rows * count; at++)
        standard[at] = gsel_fitted_covariate(fitted, data, group, (int)(at % count),
                                             data->group_start[group] + at / count);
    return standard;
}

typedef struct trial {
    gsel_score_field *field;
    const double *covariates;
    gsel_stream stream;
} trial;

static double autocorrelation(const gsel_field_variable *own, const uint8_t *drawn)
{
    double sum = 0, squares = 0, products = 0;
    for (size_t row = 0; row < TRIAL_ROWS; row++) {
        double score = own->scores[drawn[row]];
        sum += score;
        squares += score * score;
        products += score * own->scores[drawn[(row + 1) % TRIAL_ROWS]];
    }
    double of_mean = sum * sum / TRIAL_ROWS;
    return squares > of_mean * (1 + 1e-9) ? (products - of_mean) / (squares - of_mean) : 0;
}

/* Also thins the chain more, until its rows are nearly independent. */
static bool draw_trial(void *context, uint8_t *drawn, gsel_arena *arena)
{
    const trial *own = context;
    gsel_score_field *field = own->field;
    gsel_score_field_draw(field, own->covariates, TRIAL_ROWS, own->stream, drawn, arena);
    for (int a = 0; a < field->p && field->thinning < MOST_THINNING; a++)
        if (autocorrelation(&field->variables[a], drawn + (size_t)a * TRIAL_ROWS) >
            MOST_AUTOCORRELATION) {
            field->thinning *= 2;
            return false;
        }
    return true;
}

static void find_intercepts(const builder *work, int group, gsel_arena *scratch)
{
    const gsel_fitted_model *fitted = work->fitted;
    gsel_score_field *field = &work->fields[group];
    int p = field->p, *levels = GSEL_NEW(scratch, int, p);
    /* Only the covariates of these data are used. */
    gsel_data data = {
        .shape = fitted->shape,
        .covariates = GSEL_NEW(scratch, double, (size_t)TRIAL_ROWS * fitted->shape.covariates),
        .covariate_sets = GSEL_NEW(scratch, int, fitted->shape.covariates),
        .covariate_set_names = GSEL_NEW(scratch, const char *, fitted->shape.covariates)};
    data.shape.n = data.group_start[group + 1] = TRIAL_ROWS;
    if (scratch->failed)
        return;
    for (int a = 0; a < p; a++)
        levels[a] = field->variables[a].degree > 0 || field->covariates > 0
                        ? field->variables[a].levels
                        : 0;
    trial own = {field, .stream = gsel_stream_named((gsel_stream){{0}}, "intercepts")};
    own.covariates = draw_covariates(fitted, group, own.stream, &data, scratch);
    gsel_intercepts_find(&(gsel_intercept_search){p, GSEL_MOST_BINS, TRIAL_ROWS, levels,
                                                  work->shares[group * p], field->intercepts[0],
                                                  draw_trial, &own},
                         scratch);
    field->thinning *= 2;
}

void gsel_fitted_prepare_mixed(gsel_fitted_model *fitted, const gsel_estimate *estimate,
                               gsel_arena *arena)
{
    int p = fitted->shape.p, q = fitted->shape.q;
    gsel_arena scratch = {0};
    builder work = {fitted,
                    GSEL_NEW(arena, gsel_score_field, q),
                    GSEL_NEW(&scratch, level_shares, (q * p)),
                    GSEL_NEW(&scratch, double, p),
                    estimate->fields[GSEL_SCORE_SPREAD],
                    (int)fmin(gsel_estimate_scalar(estimate, "scoring"), WITHIN),
                    arena};
    for (int group = 0; group < q && !arena->failed; group++)
        work.fields[group] = (gsel_score_field){p, fitted->margins.acting_count, FIRST_THINNING,
                                                GSEL_NEW(arena, gsel_field_variable, p),
                                                GSEL_NEW(arena, level_shares, p)};
    if (!arena->failed && !scratch.failed) {
        score_levels(&work);
        for (int a = 0; a < p; a++)
            rescore(&work, a);
    }
    for (int group = 0; group < q && !arena->failed && !scratch.failed; group++) {
        gsel_arena of_group = {0};
        for (int a = 0; a < p; a++)
            connect(&work, group, a);
        if (!arena->failed)
            find_intercepts(&work, group, &of_group);
        scratch.failed |= of_group.failed;
        gsel_arena_free(&of_group);
    }
    fitted->fields = work.fields;
    arena->failed |= scratch.failed;
    gsel_arena_free(&scratch);
}

/* A normal score within one slice. */
static double draw_in_slice(const gsel_field_variable *own, int slice, gsel_rng *rng)
{
    for (;;) {
        double score = gsel_rng_normal(rng);
        if (score <= own->values[slice] && (slice == 0 || score > own->values[slice - 1]))
            return score;
    }
}

void gsel_fitted_draw_mixed(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                            gsel_data *data, gsel_arena *arena)
{
    const gsel_score_field *field = &fitted->fields[group];
    size_t rows = gsel_data_rows(data, group);
    uint8_t *drawn = GSEL_NEW(arena, uint8_t, (field->p * rows));
    gsel_score_field_draw(field, draw_covariates(fitted, group, stream, data, arena), rows, stream,
                          drawn, arena);
    for (int a = 0; a < field->p && !arena->failed; a++, drawn += rows) {
        const gsel_field_variable *own = &field->variables[a];
        size_t first = a * data->shape.n + data->group_start[group];
        gsel_rng rng = gsel_rng_start(gsel_stream_numbered(stream, a));
        for (size_t row = 0; row < rows; row++) {
            if (data->binary)
                data->binary[first + row] = own->values[drawn[row]] > 0;
            else
                data->values[first + row] = own->is_continuous
                                                ? draw_in_slice(own, drawn[row], &rng)
                                                : own->values[drawn[row]];
        }
        if (own->is_continuous && data->values)
            gsel_fitted_shape_column(fitted, group, a, data->values + first, rows);
    }
}
