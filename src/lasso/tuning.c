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

gsel_penalties gsel_penalties_start(gsel_tuning tuning, double largest, double last_share,
                                    int steps, double parameter_cost)
{
    return (gsel_penalties){.tuning = tuning,
                            .ratio = pow(last_share, 1.0 / (steps - 1)),
                            .margin = MARGIN_IN_PARAMETERS * parameter_cost,
                            .steps = steps,
                            .lambda = largest,
                            .deviance = INFINITY,
                            .best = INFINITY};
}

bool gsel_penalties_next(gsel_penalties *penalties)
{
    if (penalties->over)
        return false;
    if (penalties->step++ > 0)
        penalties->lambda *= penalties->ratio;
    if (isnan(penalties->tuning.lambda)) {
        penalties->over = penalties->step == penalties->steps;
    } else if (penalties->lambda <= penalties->tuning.lambda) {
        penalties->lambda = penalties->tuning.lambda;
        penalties->over = true;
    }
    return true;
}

bool gsel_penalties_contends(const gsel_penalties *penalties, double criterion)
{
    return isnan(penalties->tuning.lambda) ? criterion <= penalties->best + penalties->margin
                                           : penalties->over;
}

bool gsel_penalties_offer(gsel_penalties *penalties, double deviance, double complexity)
{
    penalties->gain = penalties->deviance - deviance;
    penalties->deviance = deviance;
    if (!isnan(penalties->tuning.lambda))
        return penalties->over;

    double criterion = deviance + complexity;
    /* What less shrinkage could still take off the deviance, if it went on falling in proportion
     * to lambda. With a fixed set of parameters it falls as lambda squared, which is half that. */
    double relief = penalties->gain / (1 / penalties->ratio - 1);
    if (!penalties->tuning.full_path && criterion - relief > penalties->best + penalties->margin)
        penalties->over = true;
    if (!(criterion < penalties->best))
        return false;
    penalties->best = criterion;
    return true;
}
