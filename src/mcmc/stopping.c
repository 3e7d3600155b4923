#include "mcmc/stopping.h"

#include "base/numeric.h"

/* Tuning. None of it changes a posterior. */
static const double LIMIT_ERRORS = 3; /* z in (9) */
static const double MOST_ERROR = 1.3; /* in tolerances */
static const double MOST_REACH = 6;   /* in tolerances */
static const double FEWEST_STAYS = 3; /* expected in a state whose probability is the most reach */
enum { NEAR_PER_OVER = 20 };

gsel_limits gsel_probability_limits(double mean, double mcse)
{
    double variance = mean * (1 - mean), margin = LIMIT_ERRORS * mcse;
    double a = mcse > 0 ? margin * margin / GSEL_MAX(variance, mcse) : 0;
    double centre = (mean + a / 2) / (1 + a), half = sqrt(a * variance + a * a / 4) / (1 + a);
    return (gsel_limits){centre - half, centre + half};
}

static double reach_of(double mean, double mcse)
{
    gsel_limits limits = gsel_probability_limits(mean, mcse);
    return GSEL_MAX(limits.upper - mean, mean - limits.lower);
}

bool gsel_probability_is_unsettled(double mean, double mcse, double tolerance)
{
    return mcse >= tolerance || reach_of(mean, mcse) > MOST_REACH * tolerance;
}

static void join(gsel_standing *total, gsel_standing part)
{
    total->max_mcse = GSEL_MAX(total->max_mcse, part.max_mcse);
    total->max_spread_ratio = GSEL_MAX(total->max_spread_ratio, part.max_spread_ratio);
    total->max_reach = GSEL_MAX(total->max_reach, part.max_reach);
    total->near += part.near;
    total->over += part.over;
}

gsel_standing gsel_standing_of(const gsel_averages *averages, size_t first, size_t end,
                               double tolerance, const gsel_team *team, gsel_standing *room)
{
    gsel_standing own = {0}, total = {.tolerance = tolerance};
    for (size_t i = GSEL_MAX(first, averages->first); i < GSEL_MIN(end, averages->end); i++) {
        gsel_accuracy one = gsel_averages_accuracy(averages, i);
        bool near = one.mcse >= tolerance / 2;
        /* A reach is under 10 errors, so the others cannot fail (11). */
        double reach = near ? reach_of(one.mean, one.mcse) : 0;
        join(&own, (gsel_standing){.max_mcse = one.mcse,
                                   .max_spread_ratio = one.spread_ratio,
                                   .max_reach = reach,
                                   .near = near,
                                   .over = one.mcse >= tolerance});
    }
    room[team->rank] = own;
    gsel_team_gather(team, room, sizeof *room, team->ranks);
    for (int rank = 0; rank < team->ranks; rank++)
        join(&total, room[rank]);
    return total;
}

bool gsel_standing_is_settled(const gsel_standing *standing)
{
    return standing->over * NEAR_PER_OVER <= standing->near &&
           standing->max_mcse < MOST_ERROR * standing->tolerance &&
           standing->max_reach <= MOST_REACH * standing->tolerance &&
           standing->max_spread_ratio <= GSEL_STUCK_APART;
}

/* An error falls as the root of the length. The reach of a rare event falls as the length. */
double gsel_standing_shortfall(const gsel_standing *standing)
{
    double allowed = standing->tolerance * (standing->near >= NEAR_PER_OVER ? MOST_ERROR : 1);
    double ratio = standing->max_mcse / allowed;
    return GSEL_MAX(ratio * ratio, standing->max_reach / (MOST_REACH * standing->tolerance));
}

double gsel_stopping_least_sweeps(double longest_stay, int chains, double tolerance)
{
    return round(FEWEST_STAYS * longest_stay / (MOST_REACH * tolerance * chains));
}
