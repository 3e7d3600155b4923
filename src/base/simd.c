#include "base/simd.h"

#include <strings.h>

static const char *const names[] = {"generic", "avx2", "avx512"};

gsel_simd gsel_simd_best(void)
{
#if defined(GSEL_EMULATE_SIMD)
    return GSEL_SIMD_AVX512;
#elif defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return GSEL_SIMD_GENERIC;
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return GSEL_SIMD_AVX512;
    return GSEL_SIMD_AVX2;
#else
    return GSEL_SIMD_GENERIC;
#endif
}

gsel_status gsel_simd_choose(const char *name, gsel_simd *simd, gsel_error *err)
{
    gsel_simd best = *simd = gsel_simd_best();
    if (!name || !*name)
        return GSEL_OK;
    for (*simd = GSEL_SIMD_GENERIC; *simd <= GSEL_SIMD_AVX512; ++*simd) {
        if (strcasecmp(name, names[*simd]) != 0)
            continue;
        if (*simd <= best)
            return GSEL_OK;
        return gsel_fail(err, GSEL_BAD_INPUT, "this processor cannot run %s; its best is %s", name,
                         names[best]);
    }
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "unknown instruction set '%s'; use generic, avx2 or avx512", name);
}

const char *gsel_simd_name(gsel_simd simd)
{
    return names[simd];
}
