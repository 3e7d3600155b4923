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

gsel_status gsel_prior_check(const char *name, const gsel_shape *shape, gsel_error *err)
{
    int most = gsel_prior_named(name, GSEL_SIMD_GENERIC)->max_groups;
    if (shape->q <= most)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "the %s prior takes at most %d groups, and there are %d; use adaptive", name,
                     most, shape->q);
}
