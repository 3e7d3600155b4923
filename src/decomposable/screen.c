#include "decomposable/screen.h"

#include "mcmc/chains.h"

static const char SWEEPS[] = "512";

static gsel_status make_settings(gsel_settings *settings, gsel_arena *arena, gsel_error *err)
{
    const gsel_setting *lists[GSEL_MAX_SETTING_LISTS] = {gsel_covariate_settings,
                                                         gsel_chain_settings};
    if (gsel_settings_init(settings, lists, arena, err))
        return err->code;
    return gsel_settings_set(settings, "sweeps", SWEEPS, arena, err);
}

gsel_status gsel_screen_check(const gsel_shape *shape, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_settings settings;
    gsel_status status = make_settings(&settings, &arena, err);
    if (status == GSEL_OK)
        status = gsel_covariate_check(shape, &settings, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_cost gsel_screen_cost(const gsel_shape *shape)
{
    gsel_arena arena = {0};
    gsel_settings settings;
    gsel_error ignored = {0};
    gsel_cost cost = {0};
    if (make_settings(&settings, &arena, &ignored) == GSEL_OK)
        cost = gsel_covariate_cost(shape, &settings);
    gsel_arena_free(&arena);
    return cost;
}

/* Gives every rank the field, if rank 0 has it. */
static gsel_status share(const gsel_team *team, gsel_estimate *estimate, gsel_field field,
                         gsel_error *err)
{
    bool given = estimate->fields[field];
    gsel_team_broadcast(team, 0, &given, sizeof given);
    double *values = given ? gsel_estimate_add(estimate, field) : NULL;
    if (gsel_team_agree(team, gsel_arena_check(&estimate->arena, err), err))
        return err->code;
    if (given)
        gsel_team_broadcast(team, 0, values,
                            gsel_estimate_field_length(estimate, field) * sizeof *values);
    return GSEL_OK;
}

gsel_status gsel_screen_predictors(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_settings settings;
    gsel_stream stream = gsel_stream_named((gsel_stream){0}, "screen");
    gsel_job own = {.data = job->data,
                    .settings = &settings,
                    .stream = stream,
                    .team = job->team,
                    .simd = job->simd,
                    .monitor = {.context = job->monitor.context, .stop = job->monitor.stop}};
    *estimate = (gsel_estimate){.shape = job->data->shape};
    gsel_status status = gsel_team_agree(&job->team, make_settings(&settings, &arena, err), err);
    if (status == GSEL_OK)
        status =
            gsel_covariate_fit(&own, &(gsel_covariate_request){.screens = true}, estimate, err);
    status = gsel_team_agree(&job->team, status, err);
    if (status == GSEL_OK)
        status = share(&job->team, estimate, GSEL_PREDICTOR_PROBABILITY, err);
    if (status == GSEL_OK)
        status = share(&job->team, estimate, GSEL_EFFECT_PROBABILITY, err);
    gsel_arena_free(&arena);
    return status;
}
