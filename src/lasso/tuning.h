/* The choice of a penalty along a falling path, by BIC or extended BIC. */
#ifndef GSEL_LASSO_TUNING_H
#define GSEL_LASSO_TUNING_H

#include "base/settings.h"

/* criterion, lambda and path */
extern const gsel_setting gsel_tuning_settings[];

typedef struct gsel_tuning {
    double lambda; /* NaN unless the user fixed it */
    bool extended, full_path;
} gsel_tuning;

gsel_tuning gsel_tuning_read(const gsel_settings *settings);

typedef struct gsel_penalties {
    gsel_tuning tuning;
    double ratio; /* of one lambda to the one before */
    double margin;
    int steps, step;
    double lambda;
    double deviance, gain; /* at the last lambda, and its fall from the one before */
    double best;           /* the least criterion so far */
    bool over;
} gsel_penalties;

/* `steps` log-spaced penalties from `largest` to `last_share` of it. If lambda is fixed, the same
 * spacing leads down to it. `parameter_cost` is what one parameter adds to the criterion. */
gsel_penalties gsel_penalties_start(gsel_tuning tuning, double largest, double last_share,
                                    int steps, double parameter_cost);

/* Moves to the next lambda; false at the end. */
bool gsel_penalties_next(gsel_penalties *penalties);

/* Whether a fit with about this criterion might be kept, so that it needs full accuracy. */
bool gsel_penalties_contends(const gsel_penalties *penalties, double criterion);

/* Takes the fit at this lambda, whose criterion is deviance + complexity. True if it is the one to
 * keep so far. A short path ends once the criterion has clearly left its minimum behind. */
bool gsel_penalties_offer(gsel_penalties *penalties, double deviance, double complexity);

#endif
