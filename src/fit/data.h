/* A data set as methods see it: columns, with the rows sorted by group. */
#ifndef GSEL_FIT_DATA_H
#define GSEL_FIT_DATA_H

#include <math.h>
#include <stdint.h>

#include "base/arena.h"

/* How the values are stored: as bytes if every variable is binary, and otherwise as numbers. */
typedef enum gsel_data_kind { GSEL_BINARY, GSEL_CONTINUOUS } gsel_data_kind;

typedef enum gsel_variable_type {
    GSEL_TYPE_BINARY,  /* 0 or 1 */
    GSEL_TYPE_ORDINAL, /* its own number or, for words, its rank from 0 */
    GSEL_TYPE_NOMINAL, /* 0 to levels - 1 */
    GSEL_TYPE_CONTINUOUS,
} gsel_variable_type;

enum {
    GSEL_MISSING = 2, /* in a binary column; a missing number is NaN */
    GSEL_MAX_VARIABLES = 5000,
    GSEL_MAX_GROUPS = 64, /* a set of groups fits one word */
    GSEL_MAX_FACTORS = 6,
    GSEL_MAX_LEVELS = 32, /* of a nominal variable, or a scale in words */
    GSEL_MAX_COVARIATES = 50000,
    GSEL_MAX_ROWS = 20000000,
};

typedef struct gsel_shape {
    gsel_data_kind kind;
    int p, q, covariates; /* variables, groups, candidate predictors */
    size_t n;             /* rows in all groups */
} gsel_shape;

typedef struct gsel_variable {
    gsel_variable_type type;
    int levels;               /* 2 if binary, 0 if continuous, and otherwise the distinct values */
    const char **level_names; /* [levels], by rising value; NULL past GSEL_MAX_LEVELS */
} gsel_variable;

/* As a predictor, a nominal variable is an indicator for each level. */
static inline int gsel_variable_columns(const gsel_variable *variable)
{
    return variable->type == GSEL_TYPE_NOMINAL ? variable->levels : 1;
}

/* The groups as the cells of crossed factors. A plain grouping is one factor. */
typedef struct gsel_grouping {
    int factors;
    const char *names[GSEL_MAX_FACTORS];
    int levels[GSEL_MAX_FACTORS][GSEL_MAX_GROUPS]; /* each group's level of each factor, from 0 */
} gsel_grouping;

typedef struct gsel_data {
    gsel_shape shape;
    size_t group_start[GSEL_MAX_GROUPS + 1]; /* group x has rows [start[x], start[x + 1]) */
    uint8_t *binary;                         /* [p][n] if GSEL_BINARY */
    double *values;                          /* [p][n] if GSEL_CONTINUOUS */
    double *covariates;                      /* [covariates][n] */
    gsel_variable *variables;                /* [p] */
    /* [covariates]. A nominal covariate is a set of adjacent 0/1 indicators, one for each level and
     * all NaN where it is missing. Each has the index of the set's first; any other has its own. */
    int *covariate_sets;
    const char **covariate_set_names; /* [covariates]: at the first of a set, and otherwise NULL */
    double *row_weights;              /* [n], or NULL if all rows count alike */
    int *subjects;                    /* [n], each below n; NULL if the rows are independent */
    gsel_grouping grouping;
    const char **names, **group_names, **covariate_names;
    gsel_arena arena;
} gsel_data;

/* Zeroed columns of the shape's kind, plain covariates, one factor, and NULL names. shape.n is
 * taken from group_sizes. Refuses a shape past the limits. */
gsel_status gsel_data_init(gsel_data *data, gsel_shape shape, const size_t *group_sizes,
                           gsel_error *err);

/* Fills the names still NULL: variables v1.., groups g0.., covariates x1.. */
gsel_status gsel_data_name_rest(gsel_data *data, gsel_error *err);

void gsel_data_free(gsel_data *data);

static inline size_t gsel_data_rows(const gsel_data *data, int group)
{
    return data->group_start[group + 1] - data->group_start[group];
}

/* NaN if missing. */
static inline double gsel_data_value(const gsel_data *data, size_t variable, size_t row)
{
    size_t at = variable * data->shape.n + row;
    if (!data->binary)
        return data->values[at];
    return data->binary[at] == GSEL_MISSING ? NAN : (double)data->binary[at];
}

/* The same for a variable or, numbered after those, a covariate. */
static inline double gsel_column_value(const gsel_data *data, int column, size_t row)
{
    int p = data->shape.p;
    return column < p ? gsel_data_value(data, column, row)
                      : data->covariates[(column - p) * data->shape.n + row];
}

static inline bool gsel_data_observed(const gsel_data *data, size_t variable, size_t row)
{
    size_t at = variable * data->shape.n + row;
    return data->binary ? data->binary[at] != GSEL_MISSING : !isnan(data->values[at]);
}

/* The first variable of this type, or -1. */
int gsel_data_find_type(const gsel_data *data, gsel_variable_type type);

/* Missing values among the variables and covariates. */
size_t gsel_data_missing(const gsel_data *data);

/* Refuses a group in which every row has the weight 0. */
gsel_status gsel_data_check_row_weights(const gsel_data *data, gsel_error *err);

/* Refuses a missing covariate, naming it; for methods that take missing variables. */
gsel_status gsel_data_check_covariates(const gsel_data *data, gsel_error *err);

#endif
