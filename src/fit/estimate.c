#include "fit/estimate.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "graph/graph.h"

const char *const gsel_axis_names[] = {
    [GSEL_AXIS_GROUP] = "group",
    [GSEL_AXIS_GROUP_PAIR] = "group_pair",
    [GSEL_AXIS_VARIABLE] = "variable",
    [GSEL_AXIS_PAIR] = "pair",
    [GSEL_AXIS_COVARIATE] = "covariate",
    [GSEL_AXIS_FACTOR] = "factor",
    [GSEL_AXIS_TEST] = "test",
    [GSEL_AXIS_CHAIN] = "chain",
    [GSEL_AXIS_TRACE_POINT] = "trace_point",
    [GSEL_AXIS_MEASURE] = "variable_measure",
    [GSEL_AXIS_CHECK] = "variable_check",
    [GSEL_AXIS_DRAWN_WEIGHT] = "drawn_weight",
    [GSEL_AXIS_TABLE_CELL] = "table_cell",
};

const char *const gsel_test_names[GSEL_TESTS] = {"structure", "strength"};

const gsel_field_layout gsel_field_layouts[GSEL_FIELDS] = {
    [GSEL_EDGE_SELECTED] = {"edges/selected", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_PROBABILITY] = {"edges/probability", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_MCSE] = {"edges/mcse", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_SCORE] = {"edges/score", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_ESTIMATE] = {"edges/estimate", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_LOWER] = {"edges/lower", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_UPPER] = {"edges/upper", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_BAYES_FACTOR] = {"edges/bayes_factor", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_EDGE_BEST] = {"edges/best", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_SELECTED] = {"differences/selected", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_PROBABILITY] = {"differences/probability",
                                     {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_ESTIMATE] = {"differences/difference", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_LOWER] = {"differences/lower", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_UPPER] = {"differences/upper", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_DIFFERENCE_BAYES_FACTOR] = {"differences/bayes_factor",
                                      {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_CONDITIONAL_ESTIMATE] = {"differences/conditional_difference",
                                   {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_CONDITIONAL_LOWER] = {"differences/conditional_lower",
                                {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_CONDITIONAL_UPPER] = {"differences/conditional_upper",
                                {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_PAIR}},
    [GSEL_FACTOR_SELECTED] = {"factors/selected", {GSEL_AXIS_FACTOR, GSEL_AXIS_PAIR}},
    [GSEL_FACTOR_PROBABILITY] = {"factors/probability", {GSEL_AXIS_FACTOR, GSEL_AXIS_PAIR}},
    [GSEL_COMPARISON_STATISTIC] = {"comparisons/statistic", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_TEST}},
    [GSEL_COMPARISON_P_VALUE] = {"comparisons/p_value", {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_TEST}},
    [GSEL_LINK_PROBABILITY] = {"links/probability", {GSEL_AXIS_GROUP_PAIR}},
    [GSEL_LINK_PRIOR] = {"links/prior", {GSEL_AXIS_GROUP_PAIR}},
    [GSEL_VERTEX_SELECTED] = {"vertices/selected", {GSEL_AXIS_VARIABLE}},
    [GSEL_VERTEX_PROBABILITY] = {"vertices/probability", {GSEL_AXIS_VARIABLE}},
    [GSEL_SCORE_SPREAD] = {"scores/spread", {GSEL_AXIS_VARIABLE}},
    [GSEL_PREDICTOR_SELECTED] = {"predictors/selected", {GSEL_AXIS_COVARIATE}},
    [GSEL_PREDICTOR_PROBABILITY] = {"predictors/probability", {GSEL_AXIS_COVARIATE}},
    [GSEL_PREDICTOR_BEST] = {"predictors/best", {GSEL_AXIS_COVARIATE}},
    [GSEL_EFFECT_PROBABILITY] = {"effects/probability", {GSEL_AXIS_COVARIATE, GSEL_AXIS_VARIABLE}},
    [GSEL_EFFECT_ESTIMATE] = {"effects/estimate", {GSEL_AXIS_COVARIATE, GSEL_AXIS_VARIABLE}},
    [GSEL_EFFECT_LOWER] = {"effects/lower", {GSEL_AXIS_COVARIATE, GSEL_AXIS_VARIABLE}},
    [GSEL_EFFECT_UPPER] = {"effects/upper", {GSEL_AXIS_COVARIATE, GSEL_AXIS_VARIABLE}},
    [GSEL_DIRECTION_FORWARD] = {"directions/forward", {GSEL_AXIS_PAIR}},
    [GSEL_DIRECTION_BACKWARD] = {"directions/backward", {GSEL_AXIS_PAIR}},
    [GSEL_DIRECTION_IDENTIFIED] = {"directions/identified", {GSEL_AXIS_PAIR}},
    [GSEL_CENTRALITY_ESTIMATE] = {"centrality/estimate", {GSEL_AXIS_GROUP, GSEL_AXIS_MEASURE}},
    [GSEL_CENTRALITY_LOWER] = {"centrality/lower", {GSEL_AXIS_GROUP, GSEL_AXIS_MEASURE}},
    [GSEL_CENTRALITY_UPPER] = {"centrality/upper", {GSEL_AXIS_GROUP, GSEL_AXIS_MEASURE}},
    [GSEL_CENTRALITY_DIFFERENCE] = {"centrality_differences/difference",
                                    {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_MEASURE}},
    [GSEL_CENTRALITY_DIFFERENCE_LOWER] = {"centrality_differences/lower",
                                          {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_MEASURE}},
    [GSEL_CENTRALITY_DIFFERENCE_UPPER] = {"centrality_differences/upper",
                                          {GSEL_AXIS_GROUP_PAIR, GSEL_AXIS_MEASURE}},
    [GSEL_CHECK_OTHER] = {"checks/other", {GSEL_AXIS_GROUP, GSEL_AXIS_CHECK}},
    [GSEL_CHECK_MODERATOR] = {"checks/moderator", {GSEL_AXIS_GROUP, GSEL_AXIS_CHECK}},
    [GSEL_CHECK_SIZE] = {"checks/size", {GSEL_AXIS_GROUP, GSEL_AXIS_CHECK}},
    [GSEL_CHECK_P_VALUE] = {"checks/p_value", {GSEL_AXIS_GROUP, GSEL_AXIS_CHECK}},
    [GSEL_CHECK_FLAGGED] = {"checks/flagged", {GSEL_AXIS_GROUP, GSEL_AXIS_CHECK}},
    [GSEL_SPARSER_PROBABILITY] = {"sparser/probability", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_SPARSER_VERDICT] = {"sparser/verdict", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_DENSER_PROBABILITY] = {"denser/probability", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_DENSER_VERDICT] = {"denser/verdict", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    [GSEL_DRAW_NUMBER] = {"draws/draw", {GSEL_AXIS_DRAWN_WEIGHT}},
    [GSEL_DRAW_GROUP] = {"draws/group", {GSEL_AXIS_DRAWN_WEIGHT}},
    [GSEL_DRAW_PAIR] = {"draws/pair", {GSEL_AXIS_DRAWN_WEIGHT}},
    [GSEL_DRAW_WEIGHT] = {"draws/weight", {GSEL_AXIS_DRAWN_WEIGHT}},
    [GSEL_COUNT_OBSERVED] = {"counts/observed", {GSEL_AXIS_GROUP, GSEL_AXIS_TABLE_CELL}},
    [GSEL_COUNT_FITTED] = {"counts/fitted", {GSEL_AXIS_GROUP, GSEL_AXIS_TABLE_CELL}},
    [GSEL_TRACE_EDGES] = {"trace/edges", {GSEL_AXIS_CHAIN, GSEL_AXIS_TRACE_POINT}},
    [GSEL_TRACE_SWEEP] = {"trace/sweep", {GSEL_AXIS_TRACE_POINT}},
};

size_t gsel_estimate_axis_length(const gsel_estimate *estimate, gsel_axis axis)
{
    const gsel_shape *shape = &estimate->shape;
    const size_t lengths[] = {
        [GSEL_NO_AXIS] = 1,
        [GSEL_AXIS_GROUP] = shape->q,
        [GSEL_AXIS_GROUP_PAIR] = gsel_pairs(shape->q),
        [GSEL_AXIS_VARIABLE] = shape->p,
        [GSEL_AXIS_PAIR] = gsel_pairs(shape->p),
        [GSEL_AXIS_COVARIATE] = shape->covariates,
        [GSEL_AXIS_FACTOR] = estimate->factors,
        [GSEL_AXIS_TEST] = GSEL_TESTS,
        [GSEL_AXIS_CHAIN] = estimate->chains,
        [GSEL_AXIS_TRACE_POINT] = estimate->trace_points,
        [GSEL_AXIS_MEASURE] = (size_t)shape->p * GSEL_MEASURES,
        [GSEL_AXIS_CHECK] = (size_t)shape->p * GSEL_CHECKS,
        [GSEL_AXIS_DRAWN_WEIGHT] = estimate->drawn_weights,
        [GSEL_AXIS_TABLE_CELL] = estimate->table_cells,
    };
    return lengths[axis];
}

size_t gsel_estimate_field_length(const gsel_estimate *estimate, gsel_field field)
{
    const gsel_axis *axes = gsel_field_layouts[field].axes;
    return gsel_estimate_axis_length(estimate, axes[0]) *
           gsel_estimate_axis_length(estimate, axes[1]);
}

double *gsel_estimate_add(gsel_estimate *estimate, gsel_field field)
{
    if (!estimate->fields[field])
        estimate->fields[field] =
            GSEL_NEW(&estimate->arena, double, gsel_estimate_field_length(estimate, field));
    return estimate->fields[field];
}

double *gsel_estimate_add_absent(gsel_estimate *estimate, gsel_field field)
{
    double *values = gsel_estimate_add(estimate, field);
    for (size_t i = 0, count = gsel_estimate_field_length(estimate, field); values && i < count;
         i++)
        values[i] = NAN;
    return values;
}

void gsel_estimate_select(gsel_estimate *estimate, gsel_field probability, gsel_field selected)
{
    double *chosen = gsel_estimate_add(estimate, selected);
    if (estimate->arena.failed)
        return;
    for (size_t i = 0, count = gsel_estimate_field_length(estimate, selected); i < count; i++)
        chosen[i] = estimate->fields[probability][i] > 0.5;
}

static int scalar_position(const gsel_estimate *estimate, const char *name)
{
    int position = 0;
    while (position < estimate->scalar_count && strcmp(estimate->scalars[position].name, name) != 0)
        position++;
    return position;
}

void gsel_estimate_set_scalar(gsel_estimate *estimate, gsel_scalar_table table, const char *name,
                              double value)
{
    int position = scalar_position(estimate, name);
    assert(position < GSEL_MAX_SCALARS);
    estimate->scalar_count += position == estimate->scalar_count;
    estimate->scalars[position] = (gsel_scalar){table, name, value};
}

double gsel_estimate_scalar(const gsel_estimate *estimate, const char *name)
{
    int position = scalar_position(estimate, name);
    return position < estimate->scalar_count ? estimate->scalars[position].value : NAN;
}

void gsel_estimate_note(gsel_estimate *estimate, const char *sentence)
{
    if (sentence)
        estimate->notes = gsel_arena_printf(&estimate->arena, "%s%s\n",
                                            estimate->notes ? estimate->notes : "", sentence);
}

void gsel_estimate_free(gsel_estimate *estimate)
{
    gsel_arena_free(&estimate->arena);
    *estimate = (gsel_estimate){0};
}
