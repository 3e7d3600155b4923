/* How many rows reach a target with a given probability, from the outcomes of replicates at a few
 * numbers of rows. A replicate's smaller data sets are parts of its larger ones, so its outcomes
 * are resampled together. */
#ifndef GSEL_STUDY_POWER_H
#define GSEL_STUDY_POWER_H

#include "base/stream.h"
#include "study/tally.h"

typedef struct gsel_target {
    const char *metric;       /* its name */
    bool is_least, is_strict; /* the metric must be at least the bound; and not equal to it */
    double bound;
} gsel_target;

/* Reads text such as "sensitivity>=0.8". */
gsel_status gsel_target_read(const char *text, gsel_target *target, gsel_arena *arena,
                             gsel_error *err);

/* Whether the task at one place met every target. A failed task meets none. Bad input if a task
 * that succeeded lacks one of the metrics, all of which the outline must have. */
gsel_status gsel_targets_met(const gsel_target *targets, int count, const gsel_outline *outline,
                             const gsel_tally *tally, int place, bool *met, gsel_error *err);

/* The numbers of rows in each group that may be tried: 10, 12, 15, 18, 22, .., 100000. */
enum { GSEL_SIZES = 49 };
int gsel_size_rows(int size);

/* ESTIMATE is where the chance of meeting the targets last rises through PROBABILITY, and LOWER and
 * UPPER are its 95% Monte Carlo interval. Each is 0 if below every size tried, and infinite if
 * above. ROWS is the number to plan for: the least size tried that is not below UPPER, since the
 * chance need not rise evenly between sizes. */
typedef enum gsel_power_value {
    GSEL_POWER_ROWS,
    GSEL_POWER_ESTIMATE,
    GSEL_POWER_LOWER,
    GSEL_POWER_UPPER,
    GSEL_POWER_PROBABILITY,
    GSEL_POWER_VALUES
} gsel_power_value;

extern const char *const gsel_power_names[GSEL_POWER_VALUES];

/* Of a point of the curve: the share that met the targets, with Wilson's 95% interval. */
enum { GSEL_POINT_ROWS, GSEL_POINT_SHARE, GSEL_POINT_LOWER, GSEL_POINT_UPPER, GSEL_POINT_PARTS };

typedef struct gsel_power {
    const char *target; /* as typed; NULL for a study that is no power analysis */
    double values[GSEL_POWER_VALUES];
    int points;
    double curve[GSEL_SIZES][GSEL_POINT_PARTS];
} gsel_power;

/* The caller has set the probability and each point's rows, which rise. `met` is
 * [points][replicates]. */
void gsel_power_estimate(gsel_power *power, const bool *met, int replicates, gsel_stream stream);

#endif
