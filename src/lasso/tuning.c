#include "lasso/tuning.h"

#include <math.h>

enum { MARGIN_IN_PARAMETERS = 4 };

const gsel_setting gsel_tuning_settings[] = {
    {.name = "criterion",
     .type = GSEL_CHOICE,
     .preset = "bic",
     .choices = "bic, ebic",
     .help = "what chooses the penalty; ebic gives sparser graphs"},
    {.name = "lambda",
     .type = GSEL_REAL,
     .min = 1e-5,
     .max = 1e6,
     .help = "the penalty, on standardised columns; by default the criterion chooses it"},
    {.name = "path",
     .type = GSEL_CHOICE,
     .preset = "short",
     .choices = "short, full",
     .help = "stop once the criterion is well past its minimum, or try every penalty"},
    {0},
};

gsel_tuning gsel_tuning_read(const gsel_settings *settings)
{
    return (gsel_tuning){.lambda = gsel_settings_number_or(settings, "lambda", NAN),
                         .extended = gsel_settings_is(settings, "criterion", "ebic"),
                         .full_path = gsel_settings_is(settings, "path", "full")};
}

gsel_walk gsel_walk_start(gsel_tuning tuning, double largest, double last_share, int steps,
                          double parameter_cost)
{
    return (gsel_walk){.tuning = tuning,
                       .ratio = pow(last_share, 1.0 / (steps - 1)),
                       .margin = MARGIN_IN_PARAMETERS * parameter_cost,
                       .steps = steps,
                       .lambda = largest,
                       .deviance = INFINITY,
                       .best = INFINITY};
}

bool gsel_walk_next(gsel_walk *walk)
{
    if (walk->over)
        return false;
    if (walk->step++ > 0)
        walk->lambda *= walk->ratio;
    if (isnan(walk->tuning.lambda)) {
        walk->over = walk->step == walk->steps;
    } else if (walk->lambda <= walk->tuning.lambda) {
        walk->lambda = walk->tuning.lambda;
        walk->over = true;
    }
    return true;
}

bool gsel_walk_contends(const gsel_walk *walk, double criterion)
{
    return isnan(walk->tuning.lambda) ? criterion <= walk->best + walk->margin : walk->over;
}

bool gsel_walk_offer(gsel_walk *walk, double deviance, double complexity)
{
    walk->gain = walk->deviance - deviance;
    walk->deviance = deviance;
    if (!isnan(walk->tuning.lambda))
        return walk->over;

    double criterion = deviance + complexity;
    /* What less shrinkage could still take off the deviance, if it went on falling in proportion
     * to lambda. With a fixed set of parameters it falls as lambda squared, which is half that. */
    double relief = walk->gain / (1 / walk->ratio - 1);
    if (!walk->tuning.full_path && criterion - relief > walk->best + walk->margin)
        walk->over = true;
    if (!(criterion < walk->best))
        return false;
    walk->best = criterion;
    return true;
}
