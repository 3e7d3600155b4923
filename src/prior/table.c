#include "prior/table.h"

#include <assert.h>
#include <string.h>

#define GSEL_PRIOR(name)                                                                           \
    extern const gsel_prior gsel_##name##_prior_generic, gsel_##name##_prior_avx2,                 \
        gsel_##name##_prior_avx512;
#include "prior/list.h"
#undef GSEL_PRIOR

const gsel_prior *gsel_prior_at(int row, gsel_simd simd)
{
#define GSEL_PRIOR(name) GSEL_DISPATCH(simd, &gsel_##name##_prior),
    const gsel_prior *const priors[] = {
#include "prior/list.h"
        NULL};
    return priors[row];
}

const gsel_prior *gsel_prior_named(const char *name, gsel_simd simd)
{
    for (int row = 0;; row++) {
        const gsel_prior *prior = gsel_prior_at(row, simd);
        assert(prior);
        if (strcmp(prior->name, name) == 0)
            return prior;
    }
}

const char *gsel_prior_listed(const gsel_settings *settings)
{
    return gsel_settings_find(settings, "link_prior") ? "linking" : "independent";
}

gsel_status gsel_prior_check(const char *name, const gsel_shape *shape, gsel_error *err)
{
    int most = gsel_prior_named(name, GSEL_SIMD_GENERIC)->max_groups;
    if (shape->q <= most)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "the %s prior takes at most %d groups, and there are %d; use adaptive", name,
                     most, shape->q);
}

const gsel_prior *gsel_prior_chosen(const gsel_job *job, gsel_prior_plan *plan)
{
    const gsel_prior *prior =
        gsel_prior_named(gsel_settings_find(job->settings, "prior")->text, job->simd);
    /* A moment slab's variance is three times that of its normal factor. */
    if (!prior->learns)
        plan->slab_variance =
            gsel_settings_number_or(job->settings, "slab_variance", 3 * plan->slab_variance);
    return prior;
}

gsel_status gsel_prior_check_choice(const gsel_shape *shape, const gsel_settings *settings,
                                    gsel_error *err)
{
    (void)shape;
    const char *const names[] = {"edge_prior", "slab_variance"};
    for (size_t i = 0; i < GSEL_COUNT(names); i++) {
        const gsel_value *value = gsel_settings_find(settings, names[i]);
        const char *preset = value->setting->preset;
        if (value->text && (!preset || strcmp(value->text, preset) != 0) &&
            gsel_settings_is(settings, "prior", "learned"))
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "%s would be ignored, since the prior is learned; set "
                             "prior=independent to fix it",
                             names[i]);
    }
    return GSEL_OK;
}
