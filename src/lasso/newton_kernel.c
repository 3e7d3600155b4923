/* Active-set steps (Osborne, Presnell and Turlach 2000). Coordinate descent crawls where columns
 * are nearly collinear; these steps do not. */
#include "lasso/descent.h"
#include "numeric/dot.h"
#include "numeric/vector.h"

static double *basis_row(const gsel_lasso_basis *basis, int row)
{
    return basis->rows + (size_t)row * (row + 1) / 2;
}

static void solve_forward(const gsel_lasso_basis *basis, double *x)
{
    for (int i = 0; i < basis->size; i++) {
        const double *row = basis_row(basis, i);
        x[i] = (x[i] - GSEL_KERNEL(gsel_dot)(row, x, i)) * (1 / row[i]);
    }
}

static void solve_backward(const gsel_lasso_basis *basis, double *x)
{
    for (int i = basis->size - 1; i >= 0; i--) {
        const double *row = basis_row(basis, i);
        x[i] *= 1 / row[i];
        GSEL_KERNEL(gsel_axpy)(-x[i], row, x, i);
    }
}

/* Removes a row, then rotates the later ones back to a triangle. */
static void drop(gsel_lasso_basis *basis, int place)
{
    basis->has[basis->columns[place]] = false;
    basis->size--;
    for (int i = place; i < basis->size; i++) {
        const double *pivot = basis_row(basis, i + 1) + i;
        double length = sqrt(pivot[0] * pivot[0] + pivot[1] * pivot[1]);
        double cosine = pivot[0] / length, sine = pivot[1] / length;
        for (int later = i + 1; later <= basis->size; later++) {
            double *pair = basis_row(basis, later) + i, first = pair[0];
            pair[0] = cosine * first + sine * pair[1];
            pair[1] = cosine * pair[1] - sine * first;
        }
        memcpy(basis_row(basis, i), basis_row(basis, i + 1), (i + 1) * sizeof(double));
        basis->columns[i] = basis->columns[i + 1];
        basis->slope[i] = basis->slope[i + 1];
    }
}

static void drop_zeros(gsel_lasso *lasso)
{
    for (int i = lasso->basis.size - 1; i >= 0; i--)
        if (lasso->beta[lasso->basis.columns[i]] == 0)
            drop(&lasso->basis, i);
}

/* Moves `count` coefficients along the step, by `length` or until a penalised one reaches 0.
 * Returns the length taken, or INFINITY, without moving, if there was no end. */
static double advance(gsel_lasso *lasso, int count, double length)
{
    const gsel_lasso_basis *basis = &lasso->basis;
    int blocker = -1;
    for (int i = 0; i < count; i++) {
        double beta = lasso->beta[basis->columns[i]], step = basis->step[i];
        if (fabs(beta) < length * fabs(step) && beta * step < 0 &&
            lasso->factor[basis->columns[i]] > 0) {
            length = -beta / step;
            blocker = i;
        }
    }
    for (int i = 0; i < count && length < INFINITY; i++) {
        double *beta = &lasso->beta[basis->columns[i]];
        *beta = i == blocker ? 0 : *beta + length * basis->step[i];
    }
    return length;
}

/* The last column is a combination of the basis, so weight can pass between them without changing
 * the fit. Passes it the way that lowers the penalty, until a coefficient vanishes. */
static bool exchange(gsel_lasso *lasso)
{
    gsel_lasso_basis *basis = &lasso->basis;
    int count = basis->size + 1;
    memcpy(basis->step, basis_row(basis, basis->size), basis->size * sizeof(double));
    solve_backward(basis, basis->step);
    basis->step[basis->size] = -1;
    double rise = 0;
    for (int i = 0; i < count; i++) {
        int j = basis->columns[i];
        basis->step[i] *= fabs(basis->step[i]) > 1e-9;
        rise += copysign(lasso->factor[j], lasso->beta[j]) * basis->step[i];
    }
    for (int i = 0; i < count && rise > 0; i++)
        basis->step[i] = -basis->step[i];
    bool moved = advance(lasso, count, INFINITY) < INFINITY;
    drop_zeros(lasso);
    return moved;
}

static bool append(gsel_lasso *lasso, int column)
{
    gsel_lasso_basis *basis = &lasso->basis;
    const double *gram = lasso->gram + column * lasso->stride;
    double *row = basis_row(basis, basis->size);
    basis->columns[basis->size] = column;
    for (int i = 0; i < basis->size; i++)
        row[i] = gram[basis->columns[i]];
    solve_forward(basis, row);
    double pivot = gram[column] - GSEL_KERNEL(gsel_dot)(row, row, basis->size);
    if (!(pivot > 1e-11 * gram[column]))
        return false;
    row[basis->size++] = sqrt(pivot);
    basis->has[column] = true;
    return true;
}

static void cover_support(gsel_lasso *lasso)
{
    gsel_lasso_basis *basis = &lasso->basis;
    bool exchanged = false;
    drop_zeros(lasso);
    for (int j = 0; j < lasso->size && basis->size < basis->capacity; j++)
        while (lasso->beta[j] != 0 && !basis->has[j] && !append(lasso, j) && exchange(lasso))
            exchanged = true;
    if (exchanged)
        GSEL_KERNEL(gsel_lasso_refresh)(lasso);
}

void GSEL_KERNEL(gsel_lasso_newton)(gsel_lasso *lasso, double lambda)
{
    gsel_lasso_basis *basis = &lasso->basis;
    cover_support(lasso);
    for (int i = 0; i < basis->size; i++) {
        int j = basis->columns[i];
        basis->slope[i] = lasso->gradient[j] - copysign(lambda * lasso->factor[j], lasso->beta[j]);
    }
    for (double length = 0; length < 1 && basis->size > 0;) {
        memcpy(basis->step, basis->slope, basis->size * sizeof(double));
        solve_forward(basis, basis->step);
        solve_backward(basis, basis->step);
        length = advance(lasso, basis->size, 1);
        for (int i = 0; i < basis->size; i++)
            basis->slope[i] *= 1 - length;
        drop_zeros(lasso);
    }
    GSEL_KERNEL(gsel_lasso_refresh)(lasso);
}
