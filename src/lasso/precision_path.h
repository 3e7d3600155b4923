/* What glasso, condit and lowrank share: a tuned path of sparse precision matrices. */
#ifndef GSEL_LASSO_PRECISION_PATH_H
#define GSEL_LASSO_PRECISION_PATH_H

#include "fit/method.h"
#include "lasso/graphical.h"
#include "lasso/tuning.h"

#define GSEL_PRECISION_TOLERANCE 2e-5

typedef struct gsel_precision_path {
    const gsel_job *job;
    gsel_estimate *estimate;
    gsel_tuning tuning;
    int given, size;
    double *sample; /* correlations of the `given` covariates, then the responses */
    double *scores; /* by pair, along the present path */
    double best;    /* the least criterion of all paths */
    bool leads, converged;
    gsel_arena arena;
} gsel_precision_path;

gsel_status gsel_precision_path_init(gsel_precision_path *path, const gsel_job *job,
                                     bool with_covariates, gsel_estimate *estimate,
                                     gsel_error *err);

/* Starts a path down from `largest`. Parameters can arrive `lump` at a time. */
gsel_penalties gsel_precision_path_begin(gsel_precision_path *path, double largest, int lump);

/* Takes a solution with `others` parameters beside its edges. True if it is the new estimate. */
bool gsel_precision_path_offer(gsel_precision_path *path, gsel_penalties *penalties,
                               const gsel_graphical *model, double loss, double others);

/* After a path's last solution. */
void gsel_precision_path_end(gsel_precision_path *path, const gsel_penalties *penalties,
                             const gsel_graphical *model);

/* Frees the path, and returns `status` unless no penalty gave an estimate. */
gsel_status gsel_precision_path_finish(gsel_precision_path *path, gsel_status status,
                                       gsel_error *err);

/* All of glasso, or with covariates, of condit. */
gsel_status gsel_precision_path_fit(const gsel_job *job, bool with_covariates,
                                    gsel_estimate *estimate, gsel_error *err);

/* All of lowrank. Reads the setting `rank_penalty`. */
gsel_status gsel_lowrank_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

#endif
