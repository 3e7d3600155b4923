#include <string.h>

#include "graph/components.h"
#include "simulate/fitted_kinds.h"

/* Averaging over models leaves every weight a little different in each group. Groups whose weights
 * the fit holds more likely equal than not are given their mean, so that the truth differs only
 * where the fit does. */
static void pool_equal_weights(gsel_fitted_model *fitted, const double *differs, size_t pair)
{
    int q = fitted->shape.q, leaders[GSEL_MAX_GROUPS];
    size_t pairs = gsel_pairs(fitted->shape.p);
    const uint8_t *edges = fitted->graph.edges + pair;
    double *weights = fitted->weights + pair, sums[GSEL_MAX_GROUPS] = {0},
           counts[GSEL_MAX_GROUPS] = {0};
    gsel_components_reset(leaders, q);
    for (int a = 0; a < q; a++)
        for (int b = a + 1; edges[a * pairs] && b < q; b++)
            if (edges[b * pairs] && differs[gsel_pair_index(q, a, b) * pairs + pair] <= 0.5)
                gsel_components_join(leaders, a, b);
    for (int group = 0; group < q; group++) {
        sums[gsel_components_find(leaders, group)] += weights[group * pairs];
        counts[gsel_components_find(leaders, group)]++;
    }
    for (int group = 0; group < q; group++) {
        int leader = gsel_components_find(leaders, group);
        weights[group * pairs] = sums[leader] / counts[leader];
    }
}

static void take_truth(gsel_fitted_model *fitted, double *const *fields)
{
    size_t pairs = gsel_pairs(fitted->shape.p);
    for (size_t i = 0; i < fitted->shape.q * pairs; i++) {
        double weight = fields[GSEL_EDGE_SELECTED][i] > 0 ? fields[GSEL_EDGE_ESTIMATE][i] : 0;
        fitted->graph.edges[i] = isfinite(weight) && weight != 0;
        fitted->weights[i] = fitted->graph.edges[i] ? weight : 0;
    }
    for (size_t pair = 0; fields[GSEL_DIFFERENCE_PROBABILITY] && pair < pairs; pair++)
        pool_equal_weights(fitted, fields[GSEL_DIFFERENCE_PROBABILITY], pair);
    for (int i = 0; fitted->predictors && i < fitted->margins.acting_count; i++)
        fitted->predictors[fitted->margins.acting[i]] = 1;
}

static gsel_stream add_numbers(gsel_stream digest, const double *numbers, size_t count)
{
    for (size_t i = 0; numbers && i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        digest = gsel_stream_numbered(digest, bits);
    }
    return digest;
}

static gsel_stream digest_of(const gsel_fitted_model *fitted)
{
    const gsel_margins *margins = &fitted->margins;
    size_t count = (size_t)fitted->shape.q * margins->columns;
    gsel_stream digest = gsel_stream_numbered((gsel_stream){{0}}, fitted->is_bidirected);
    for (int group = 0; group < fitted->shape.q; group++)
        digest = gsel_stream_numbered(digest, fitted->rows[group]);
    for (int j = 0; j < fitted->shape.covariates; j++)
        digest = gsel_stream_named(digest, fitted->covariate_names[j]);
    digest = add_numbers(add_numbers(digest, margins->means, count), margins->sds, count);
    digest = add_numbers(digest, margins->values, count * margins->bins);
    digest = add_numbers(digest, margins->shares, count * margins->bins);
    for (int a = 0; margins->types && a < fitted->shape.p; a++)
        digest = gsel_stream_numbered(digest, margins->types[a]);
    digest = add_numbers(digest, margins->level_scores,
                         (size_t)margins->scored_count * 2 * margins->bins);
    return add_numbers(digest, fitted->slopes, (size_t)fitted->shape.p * margins->acting_count);
}

gsel_status gsel_fitted_build(gsel_fitted_model *fitted, const gsel_estimate *estimate,
                              gsel_arena *arena, gsel_error *err)
{
    double *const *fields = estimate->fields;
    if (!fields[GSEL_EDGE_ESTIMATE] || fields[GSEL_DIRECTION_FORWARD] ||
        (fitted->margins.types && !fields[GSEL_SCORE_SPREAD]))
        return gsel_fail(
            err, GSEL_BAD_INPUT,
            "this fit %s, so no data can be drawn from it; fit the data with the default method",
            fields[GSEL_DIRECTION_FORWARD] ? "is a directed graph"
            : fields[GSEL_EDGE_ESTIMATE] ? "is of a whole table, which its weights do not determine"
                                         : "has no weights");
    const gsel_shape *shape = &fitted->shape;
    fitted->graph = gsel_graph_new(shape->p, shape->q, arena);
    fitted->weights = GSEL_NEW(arena, double, (shape->q * gsel_pairs(shape->p)));
    if (fields[GSEL_PREDICTOR_SELECTED])
        fitted->predictors = GSEL_NEW(arena, uint8_t, shape->covariates);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    take_truth(fitted, fields);
    if (shape->kind == GSEL_BINARY && !fitted->margins.types) {
        gsel_fitted_prepare_binary(fitted, arena);
    } else {
        gsel_fitted_prepare_columns(fitted, fields[GSEL_EFFECT_PROBABILITY], arena);
        if (!arena->failed && fitted->margins.types)
            gsel_fitted_prepare_mixed(fitted, estimate, arena);
        else if (!arena->failed)
            gsel_fitted_prepare_gaussian(fitted, arena);
    }
    fitted->digest = add_numbers(digest_of(fitted), fields[GSEL_SCORE_SPREAD], shape->p);
    return gsel_arena_check(arena, err);
}
