/* A shared column is the sum of the groups' own, so plain coordinate descent would pass weight
 * between them a little at a time. Here all of a column's coefficients move at once. */
#include "lasso/shared.h"

#include "base/numeric.h"
#include "lasso/descent.h"
#include "numeric/dot.h"

/* A group keeps the shared value while that lies in [low, high], and else stays at the nearer end.
 */
typedef struct member {
    gsel_lasso *model;
    int place;
    double curvature, low, high;
} member;

/* The groups' total gradient at a shared value. It falls piecewise linearly. */
static double pull(const member *members, int count, double value)
{
    double sum = 0;
    for (const member *m = members; m < members + count; m++)
        sum += m->curvature * ((m->low + m->high) / 2 - GSEL_MIN(GSEL_MAX(value, m->low), m->high));
    return sum;
}

/* Moves from `value`, one linear piece at a time, to where the pull equals `goal`. */
static double find_pull(const member *members, int count, double value, double goal)
{
    double excess = pull(members, count, value) - goal, way = copysign(1, excess);
    double at = way * value, left = fabs(excess);
    while (left > 0) {
        double slope = 0, next = INFINITY;
        for (const member *m = members; m < members + count; m++) {
            double enter = way > 0 ? m->low : -m->high, leave = way > 0 ? m->high : -m->low;
            if (at >= leave)
                continue;
            slope += at >= enter ? m->curvature : 0;
            next = GSEL_MIN(next, at >= enter ? leave : enter);
        }
        if (next == INFINITY)
            break;
        if (slope * (next - at) >= left)
            return way * (at + left / slope);
        left -= slope * (next - at);
        at = next;
    }
    return way * at;
}

static bool move_column(double *value, member *members, int count, double lambda, double own_lambda,
                        double tolerance)
{
    double total = 0, violation = 0;
    for (member *m = members; m < members + count; m++) {
        double own = m->model->beta[m->place], gradient = m->model->gradient[m->place];
        total += gradient;
        violation =
            GSEL_MAX(violation,
                     gsel_lasso_violation(own, gradient, own_lambda * m->model->factor[m->place]));
    }
    if (violation <= tolerance && gsel_lasso_violation(*value, total, lambda) <= tolerance)
        return false;

    for (member *m = members; m < members + count; m++) {
        m->curvature = m->model->gram[m->place * (m->model->stride + 1)];
        double unit = 1 / m->curvature;
        double free = *value + m->model->beta[m->place] + m->model->gradient[m->place] * unit;
        double reach = own_lambda * m->model->factor[m->place] * unit;
        m->low = free - reach;
        m->high = free + reach;
    }
    /* Where the split between shared and own is tied, the nudge picks one with fewest nonzeros. */
    double goal = lambda * (1 + 1e-7), at_zero = pull(members, count, 0);
    double moved =
        fabs(at_zero) > goal ? find_pull(members, count, *value, copysign(goal, at_zero)) : 0;
    for (member *m = members; m < members + count; m++) {
        gsel_lasso *model = m->model;
        double whole = GSEL_MIN(GSEL_MAX(moved, m->low), m->high);
        GSEL_DISPATCH(model->simd, gsel_axpy)
        (*value + model->beta[m->place] - whole, model->gram + m->place * model->stride,
         model->gradient, model->size);
        model->beta[m->place] = whole - moved;
    }
    *value = moved;
    return true;
}

bool gsel_shared_solve(gsel_shared *shared, const gsel_shared_group *groups, int count,
                       double lambda, double own_lambda, double tolerance, int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++) {
        int moves = 0;
        for (int k = 0; k < shared->count; k++) {
            int column = shared->columns[k], present = 0;
            member members[GSEL_MAX_GROUPS];
            for (int x = 0; x < count; x++) {
                int place = groups[x].place[column];
                if (place < groups[x].model->size)
                    members[present++] = (member){.model = groups[x].model, .place = place};
            }
            moves += move_column(&shared->values[column], members, present, lambda, own_lambda,
                                 tolerance);
        }
        for (int x = 0; x < count; x++) {
            gsel_lasso *model = groups[x].model;
            moves +=
                GSEL_DISPATCH(model->simd, gsel_lasso_descend)(model, own_lambda, tolerance, 1);
        }
        if (moves == 0)
            return true;
    }
    return false;
}
