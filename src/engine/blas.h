/* OpenBLAS, made to give the same bits wherever it runs. */
#ifndef GSEL_ENGINE_BLAS_H
#define GSEL_ENGINE_BLAS_H

#include "base/simd.h"

/* Threaded BLAS would change the bits of a result, and its idle workers spin. */
void gsel_blas_use_one_thread(void);

/* Each thread that we start calls this too: OpenMP builds ask the calling thread for its count. */
void gsel_blas_join(void);

/* Takes the kernels of an instruction set instead of the processor's own. No other thread may be
 * in BLAS. An OpenBLAS that was built for one processor has no others to take. */
void gsel_blas_use_level(gsel_simd level);

#endif
