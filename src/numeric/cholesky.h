/* Symmetric positive definite matrices. The plain loops beat LAPACK on small ones, and give the
 * same bits on every processor. Matrices are row-major, `stride` apart; only the lower
 * triangle is read or written. */
#ifndef GSEL_NUMERIC_CHOLESKY_H
#define GSEL_NUMERIC_CHOLESKY_H

#include <stdbool.h>

/* Overwrites A with L, where A = L L'. False if A is not positive definite to working precision. */
bool gsel_cholesky(double *matrix, int size, int stride);

/* The same, but a large matrix goes to LAPACK, whose bits depend on the processor. */
bool gsel_cholesky_fast(double *matrix, int size, int stride);

void gsel_cholesky_forward(const double *factor, int size, int stride, double *x);  /* L^-1 x */
void gsel_cholesky_backward(const double *factor, int size, int stride, double *x); /* L'^-1 x */
void gsel_cholesky_solve(const double *factor, int size, int stride, double *x);    /* A^-1 x */

/* Writes all of A^-1, with the same stride. */
void gsel_cholesky_invert(const double *factor, int size, int stride, double *inverse);

double gsel_cholesky_log_det(const double *factor, int size, int stride); /* log det A */

#endif
