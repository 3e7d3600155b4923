#include "posterior/sensitivity.h"

#include <stdio.h>

#include "base/numeric.h"
#include "evidence/verdict.h"
#include "methods/table.h"

static const double ODDS_FACTOR = 4, MOST_EDGE_PRIOR = 0.999;

typedef struct rerun {
    double odds_factor;
    gsel_field probability, verdict;
    const char *name, *scalar;
} rerun;

gsel_status gsel_sensitivity_check(const gsel_method *method, const gsel_settings *settings,
                                   gsel_error *err)
{
    if (gsel_settings_find(settings, "edge_prior"))
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "a sensitivity analysis changes the setting edge_prior, which %s does not "
                     "have; the default methods have it",
                     method->name);
}

static bool learns_density(const gsel_settings *settings)
{
    return gsel_settings_find(settings, "prior") && gsel_settings_is(settings, "prior", "learned");
}

/* The prior odds of an edge. If the fit learned them, those of its posterior mean density. */
static double odds_of(const gsel_job *job, const gsel_estimate *estimate)
{
    double density = gsel_settings_number(job->settings, "edge_prior");
    if (learns_density(job->settings) && job->team.rank == 0) {
        size_t pairs = gsel_estimate_field_length(estimate, GSEL_EDGE_PROBABILITY);
        double edges = 1;
        for (size_t i = 0; i < pairs; i++)
            edges += estimate->fields[GSEL_EDGE_PROBABILITY][i];
        density = edges / (double)(pairs + 2);
    }
    gsel_team_broadcast(&job->team, 0, &density, sizeof density);
    return density / (1 - density);
}

static void record(rerun which, const gsel_estimate *other, gsel_estimate *estimate)
{
    double *probabilities = gsel_estimate_add(estimate, which.probability);
    double *verdicts = gsel_estimate_add(estimate, which.verdict);
    size_t pairs = gsel_estimate_field_length(estimate, GSEL_EDGE_PROBABILITY);
    for (size_t i = 0; i < pairs && !estimate->arena.failed; i++) {
        probabilities[i] = other->fields[GSEL_EDGE_PROBABILITY][i];
        verdicts[i] = gsel_verdict_of(other, i);
    }
    if (gsel_estimate_scalar(other, "converged") == 0)
        gsel_estimate_note(estimate, gsel_arena_printf(&estimate->arena,
                                                       "The rerun under the %s prior did not "
                                                       "converge, so its verdicts are provisional.",
                                                       which.name));
}

static gsel_status run_again(const gsel_method *method, const gsel_job *job, rerun which,
                             double odds, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_estimate other = {0};
    gsel_settings settings = *job->settings;
    gsel_job again = *job;
    again.settings = &settings;
    again.wants_posterior = false;
    /* The checkpoint is the first fit's. */
    again.monitor = (gsel_monitor){.context = job->monitor.context, .stop = job->monitor.stop};

    char edge_prior[32]; /* short enough to be typed again */
    odds *= which.odds_factor;
    snprintf(edge_prior, sizeof edge_prior, "%.3g", fmin(odds / (1 + odds), MOST_EDGE_PRIOR));
    gsel_status status = gsel_settings_set(&settings, "edge_prior", edge_prior, &arena, err);
    if (status == GSEL_OK && learns_density(&settings))
        status = gsel_settings_set(&settings, "prior", "independent", &arena, err);
    status = gsel_team_agree(&job->team, status, err);
    if (status == GSEL_OK)
        status = gsel_method_run(method, &again, &other, err);
    if (status == GSEL_OK && job->team.rank == 0) {
        gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, which.scalar,
                                 gsel_settings_number(&settings, "edge_prior"));
        record(which, &other, estimate);
        status = gsel_arena_check(&estimate->arena, err);
    }
    gsel_estimate_free(&other);
    gsel_arena_free(&arena);
    return gsel_team_agree(&job->team, status, err);
}

gsel_status gsel_sensitivity_run(const gsel_method *method, const gsel_job *job,
                                 gsel_estimate *estimate, gsel_error *err)
{
    const rerun reruns[] = {
        {1 / ODDS_FACTOR, GSEL_SPARSER_PROBABILITY, GSEL_SPARSER_VERDICT, "sparser",
         "sparser_edge_prior"},
        {ODDS_FACTOR, GSEL_DENSER_PROBABILITY, GSEL_DENSER_VERDICT, "denser", "denser_edge_prior"}};
    double odds = odds_of(job, estimate);
    for (size_t i = 0; i < GSEL_COUNT(reruns); i++)
        if (run_again(method, job, reruns[i], odds, estimate, err))
            return err->code;
    return GSEL_OK;
}
