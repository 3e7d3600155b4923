#include "engine/blas.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>

/* The first is exported by threaded builds only, and the others by builds for many processors. */
extern int blas_thread_shutdown_(void) __attribute__((weak));
extern void gotoblas_dynamic_quit(void) __attribute__((weak));
extern void gotoblas_dynamic_init(void) __attribute__((weak));

void gsel_blas_use_one_thread(void)
{
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

void gsel_blas_join(void)
{
    omp_set_num_threads(1);
}

void gsel_blas_use_level(gsel_simd level)
{
#if defined(__x86_64__) && !defined(GSEL_EMULATE_SIMD)
    static const char *const core_types[] = {[GSEL_SIMD_GENERIC] = "Prescott",
                                             [GSEL_SIMD_AVX2] = "Haswell",
                                             [GSEL_SIMD_AVX512] = "SkylakeX"};
    if (!gotoblas_dynamic_quit || !gotoblas_dynamic_init)
        return;
    setenv("OPENBLAS_CORETYPE", core_types[level], 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv("OPENBLAS_CORETYPE"); /* outside programs choose for themselves */
#else
    (void)level;
#endif
}
