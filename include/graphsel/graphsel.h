/* libgraphsel: selection of graphical models across groups.
 *
 * The library needs no MPI, never prints or exits, and shares no state between objects. Any number
 * of threads may fit at once, on one data set or many; each fit belongs to one thread at a time,
 * except for gsel_fit_cancel. A function that returns a status other than GSEL_OK fills `err`. */
#ifndef GRAPHSEL_GRAPHSEL_H
#define GRAPHSEL_GRAPHSEL_H

#include <stddef.h>

#include "graphsel/error.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Such as "1.2.3". */
const char *gsel_version(void);

/* The name of method 0, 1, ..; NULL past the last. */
const char *gsel_method_name(int index);

/* Where two different variables, or groups, of `count` stand along an axis of pairs. Pairs run
 * (0,1), (0,2), .., (1,2), .. */
size_t gsel_pair_position(int count, int first, int second);

/* Observations in the caller's memory. Zero whatever does not apply. */
typedef struct gsel_observations {
    size_t rows;
    int variables;
    const double *values; /* [rows][variables]; NaN is a missing value */
    const int *groups;    /* [rows], numbered from 0 with no gaps; NULL for one group */
    int covariates;
    const double *covariate_values; /* [rows][covariates]; NaN is a missing value */
} gsel_observations;

typedef struct gsel_data gsel_data;

/* Copies the observations. A variable with two values is binary, one with up to 12 is ordinal, and
 * any other is continuous. The methods for binary data need every value to be 0, 1 or missing, and
 * those for continuous data take any others as numbers. `data` is NULL after a failure. */
gsel_status gsel_data_create(const gsel_observations *observations, gsel_data **data,
                             gsel_error *err);

typedef enum gsel_treatment {
    GSEL_AS_FOUND, /* from a variable's values; a covariate is continuous */
    GSEL_AS_ORDINAL,
    GSEL_AS_NOMINAL, /* each distinct number is a category */
    GSEL_AS_CONTINUOUS,
} gsel_treatment;

/* What the numbers alone do not say. Zero whatever does not apply. */
typedef struct gsel_annotations {
    const gsel_treatment *variables;  /* [variables] */
    const gsel_treatment *covariates; /* [covariates] */
    const double *row_weights;        /* [rows], none negative or missing */
    int factors;                      /* if the groups are the cells of crossed factors */
    const int *group_levels;          /* [groups][factors] */
    const int *subjects; /* [rows], from 0 to rows - 1: rows of one person, in any groups */
} gsel_annotations;

/* As gsel_data_create. In the estimate's arrays, a nominal covariate takes one place for each of
 * its values, in rising order. */
gsel_status gsel_data_create_annotated(const gsel_observations *observations,
                                       const gsel_annotations *annotations, gsel_data **data,
                                       gsel_error *err);

/* "binary", "ordinal", "nominal" or "continuous"; NULL if there is no such variable. */
const char *gsel_data_type(const gsel_data *data, int variable);

/* Takes NULL too. Destroy the data's fits first. */
void gsel_data_destroy(gsel_data *data);

typedef struct gsel_fit gsel_fit;

/* Prepares a fit, which borrows the data. With a NULL `method`, the data decide as they do for
 * `graphsel fit`. `fit` is NULL after a failure. */
gsel_status gsel_fit_create(const gsel_data *data, const char *method, gsel_fit **fit,
                            gsel_error *err);

/* Takes NULL too. */
void gsel_fit_destroy(gsel_fit *fit);

/* The name of the fit's method. */
const char *gsel_fit_method(const gsel_fit *fit);

/* Changes one of the settings that `graphsel methods NAME` lists. */
gsel_status gsel_fit_set(gsel_fit *fit, const char *name, const char *value, gsel_error *err);

/* The seed, from 0 to 2^31 - 2, is 1 at first. */
gsel_status gsel_fit_set_seed(gsel_fit *fit, int seed, gsel_error *err);

/* One thread at first. Their number never changes a result. */
gsel_status gsel_fit_set_threads(gsel_fit *fit, int threads, gsel_error *err);

/* Keeps up to so many posterior draws of the weights, as the arrays "draws/..."; none at first. */
gsel_status gsel_fit_set_draws(gsel_fit *fit, int draws, gsel_error *err);

/* If `wanted` is not 0, a run fits twice more, for the arrays "sparser/..." and "denser/...". */
gsel_status gsel_fit_set_sensitivity(gsel_fit *fit, int wanted, gsel_error *err);

/* Copies the graphs for a method that fits a given structure: [groups][pairs], not 0 for an edge.
 */
gsel_status gsel_fit_set_structure(gsel_fit *fit, const unsigned char *edges, gsel_error *err);

/* The same for the larger graphs that the structure is tested against. */
gsel_status gsel_fit_set_against(gsel_fit *fit, const unsigned char *edges, gsel_error *err);

/* Fits, and replaces any earlier estimate. After a failure there is no estimate. */
gsel_status gsel_fit_run(gsel_fit *fit, gsel_error *err);

/* Makes the current run, or else the next one, return GSEL_STOPPED soon. Safe from any thread and
 * from a signal handler. */
void gsel_fit_cancel(gsel_fit *fit);

/* What follows lasts until the fit is run again or destroyed. */

/* An array of the estimate, by its path in a results file, such as "edges/probability", which is
 * [groups][pairs]. NULL, with a length of 0, if the method gives none. `length` may be NULL. */
const double *gsel_fit_array(const gsel_fit *fit, const char *name, size_t *length);

/* A row of the tables `diagnostics` and `likelihood`, such as "converged"; NaN if there is none. */
double gsel_fit_value(const gsel_fit *fit, const char *name);

/* The method's remarks, one sentence to a line; empty if it has none. */
const char *gsel_fit_notes(const gsel_fit *fit);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
