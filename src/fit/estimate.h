/* What a method returns: arrays of doubles from one list, so that storing and tabulating them is
 * written once. A field that a method does not give is NULL; NaN marks a single absent value. */
#ifndef GSEL_FIT_ESTIMATE_H
#define GSEL_FIT_ESTIMATE_H

#include "fit/data.h"

typedef enum gsel_axis {
    GSEL_NO_AXIS, /* length 1 */
    GSEL_AXIS_GROUP,
    GSEL_AXIS_GROUP_PAIR,
    GSEL_AXIS_VARIABLE,
    GSEL_AXIS_PAIR,
    GSEL_AXIS_COVARIATE,
    GSEL_AXIS_FACTOR,
    GSEL_AXIS_TEST,
    GSEL_AXIS_CHAIN,
    GSEL_AXIS_TRACE_POINT,
    GSEL_AXIS_MEASURE,      /* each variable's gsel_measures in turn */
    GSEL_AXIS_CHECK,        /* each variable's gsel_checks in turn */
    GSEL_AXIS_DRAWN_WEIGHT, /* the nonzero weights of the saved draws */
    GSEL_AXIS_TABLE_CELL,   /* of the table of all variables, with the first changing fastest */
} gsel_axis;

/* As results files label them; NULL for GSEL_NO_AXIS. */
extern const char *const gsel_axis_names[];

typedef enum gsel_measure {
    GSEL_STRENGTH,
    GSEL_EXPECTED_INFLUENCE,
    GSEL_PREDICTABILITY,
    GSEL_MEASURES
} gsel_measure;

typedef enum gsel_check { GSEL_CURVE, GSEL_INTERACTION, GSEL_SPREAD, GSEL_CHECKS } gsel_check;

/* The overall tests between two groups. */
enum { GSEL_STRUCTURE_TEST, GSEL_STRENGTH_TEST, GSEL_TESTS };
extern const char *const gsel_test_names[GSEL_TESTS];

typedef enum gsel_field {
    /* [group][pair]. Only an outside program may lack GSEL_EDGE_SELECTED. */
    GSEL_EDGE_SELECTED,
    GSEL_EDGE_PROBABILITY,
    GSEL_EDGE_MCSE,
    GSEL_EDGE_SCORE, /* ranks pairs for a ROC curve where there is no probability */
    GSEL_EDGE_ESTIMATE,
    GSEL_EDGE_LOWER,
    GSEL_EDGE_UPPER,
    GSEL_EDGE_BAYES_FACTOR,
    GSEL_EDGE_BEST, /* the best state visited */
    /* [group pair][pair]; the first group's weight minus the second's. */
    GSEL_DIFFERENCE_SELECTED,
    GSEL_DIFFERENCE_PROBABILITY,
    GSEL_DIFFERENCE_ESTIMATE,
    GSEL_DIFFERENCE_LOWER,
    GSEL_DIFFERENCE_UPPER,
    GSEL_DIFFERENCE_BAYES_FACTOR,
    /* The same given that the weights differ; NaN if too few draws have them differ. */
    GSEL_CONDITIONAL_ESTIMATE,
    GSEL_CONDITIONAL_LOWER,
    GSEL_CONDITIONAL_UPPER,
    /* [factor][pair], with crossed factors: that the pair's weight depends on the factor. */
    GSEL_FACTOR_SELECTED,
    GSEL_FACTOR_PROBABILITY,
    /* [group pair][test] */
    GSEL_COMPARISON_STATISTIC,
    GSEL_COMPARISON_P_VALUE,
    /* [group pair] */
    GSEL_LINK_PROBABILITY,
    GSEL_LINK_PRIOR,
    /* [variable]: whether it depends on the group, which makes it a circle. */
    GSEL_VERTEX_SELECTED,
    GSEL_VERTEX_PROBABILITY,
    /* [variable]: the standard deviation of the scores that its weights multiply. */
    GSEL_SCORE_SPREAD,
    /* [covariate] */
    GSEL_PREDICTOR_SELECTED,
    GSEL_PREDICTOR_PROBABILITY,
    GSEL_PREDICTOR_BEST,
    /* [covariate][variable] */
    GSEL_EFFECT_PROBABILITY, /* where responses have their own predictors */
    GSEL_EFFECT_ESTIMATE,    /* averaged over the groups */
    GSEL_EFFECT_LOWER,
    GSEL_EFFECT_UPPER,
    /* [pair]: first to second, second to first, and that the data identify the direction. */
    GSEL_DIRECTION_FORWARD,
    GSEL_DIRECTION_BACKWARD,
    GSEL_DIRECTION_IDENTIFIED,
    /* The mean number of edges per group along each chain, and the kept sweeps at each point. */
    GSEL_TRACE_EDGES,
    GSEL_TRACE_SWEEP,
    /* [group][measure], and [group pair][measure]. */
    GSEL_CENTRALITY_ESTIMATE,
    GSEL_CENTRALITY_LOWER,
    GSEL_CENTRALITY_UPPER,
    GSEL_CENTRALITY_DIFFERENCE,
    GSEL_CENTRALITY_DIFFERENCE_LOWER,
    GSEL_CENTRALITY_DIFFERENCE_UPPER,
    /* [group][check]: the worst pattern of each kind, and the places of its variables. */
    GSEL_CHECK_OTHER,
    GSEL_CHECK_MODERATOR,
    GSEL_CHECK_SIZE,
    GSEL_CHECK_P_VALUE,
    GSEL_CHECK_FLAGGED,
    /* [group][pair], from reruns under other priors. */
    GSEL_SPARSER_PROBABILITY,
    GSEL_SPARSER_VERDICT,
    GSEL_DENSER_PROBABILITY,
    GSEL_DENSER_VERDICT,
    /* [drawn weight]; all but the last count from 0. */
    GSEL_DRAW_NUMBER,
    GSEL_DRAW_GROUP,
    GSEL_DRAW_PAIR,
    GSEL_DRAW_WEIGHT,
    /* [group][table cell], of categorical data. */
    GSEL_COUNT_OBSERVED,
    GSEL_COUNT_FITTED,
    GSEL_FIELDS
} gsel_field;

/* The run of fields that studies do without: the counts, and those that src/posterior fills. */
enum {
    GSEL_FIRST_FIT_ONLY_FIELD = GSEL_CENTRALITY_ESTIMATE,
    GSEL_LAST_FIT_ONLY_FIELD = GSEL_COUNT_FITTED
};

typedef struct gsel_field_layout {
    const char *path; /* such as "edges/probability" */
    gsel_axis axes[2];
} gsel_field_layout;

extern const gsel_field_layout gsel_field_layouts[GSEL_FIELDS];

typedef enum gsel_scalar_table { GSEL_DIAGNOSTICS, GSEL_LIKELIHOOD } gsel_scalar_table;

typedef struct gsel_scalar {
    gsel_scalar_table table;
    const char *name; /* borrowed, usually a literal */
    double value;
} gsel_scalar;

enum { GSEL_MAX_SCALARS = 48 };

typedef struct gsel_drawn_weight {
    uint32_t pair, group;
    float weight;
} gsel_drawn_weight;

/* Posterior draws of all groups' graphs. Draw i has the nonzero weights from starts[i] up to
 * starts[i + 1]. */
typedef struct gsel_graph_draws {
    size_t count, *starts;
    gsel_drawn_weight *weights;
} gsel_graph_draws;

/* The caller sets `shape` and zeroes the rest. Functions that allocate leave any failure in the
 * arena. */
typedef struct gsel_estimate {
    gsel_shape shape;
    int factors, chains, trace_points;
    size_t drawn_weights, table_cells;
    double *fields[GSEL_FIELDS];
    gsel_scalar scalars[GSEL_MAX_SCALARS];
    int scalar_count;
    const char *notes; /* sentences for the summary, one per line; NULL if none */

    /* What a sampler leaves for src/posterior if the job wants that. Files do not hold them. */
    gsel_graph_draws draws;
    const struct gsel_weight_likelihood *likelihoods; /* [group][pair] */
    bool is_marginal;                                 /* those hold no other variable fixed */

    gsel_arena arena;
} gsel_estimate;

size_t gsel_estimate_axis_length(const gsel_estimate *estimate, gsel_axis axis);
size_t gsel_estimate_field_length(const gsel_estimate *estimate, gsel_field field);

/* The field, made of zeros if it was absent. */
double *gsel_estimate_add(gsel_estimate *estimate, gsel_field field);

/* The field, filled with NaN. */
double *gsel_estimate_add_absent(gsel_estimate *estimate, gsel_field field);

/* Fills `selected` with whether `probability` exceeds one half. */
void gsel_estimate_select(gsel_estimate *estimate, gsel_field probability, gsel_field selected);

void gsel_estimate_set_scalar(gsel_estimate *estimate, gsel_scalar_table table, const char *name,
                              double value);
double gsel_estimate_scalar(const gsel_estimate *estimate, const char *name); /* NaN if absent */

void gsel_estimate_note(gsel_estimate *estimate, const char *sentence);

void gsel_estimate_free(gsel_estimate *estimate);

#endif
