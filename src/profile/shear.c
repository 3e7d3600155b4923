#include "profile/shear.h"

#include <float.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"

/* Edges that do not touch the leader follow only where those that do are few. */
enum { ROOM = GSEL_MAX_FOLLOWERS + 1, ENOUGH_FOLLOWERS = 16 };

static bool has_end(gsel_weight_place place, int vertex)
{
    return place.a == vertex || place.b == vertex;
}

/* Lists the pair's weights that may follow, as long as there is room. */
static void add_followers(const gsel_partials *model, int a, int b, uint64_t levels, int room,
                          gsel_shear *shear)
{
    gsel_term_state term = gsel_partials_term(model, a, b);
    for (uint64_t rest = *term.pattern & levels; rest && shear->count < room;) {
        int level = __builtin_ctzll(rest);
        uint64_t sharers = gsel_term_sharers(term, level);
        shear->base[shear->count] = term.weights[level];
        shear->followers[shear->count++] = (gsel_weight_place){a, b, sharers};
        rest &= ~sharers;
    }
}

/* Breadth first from the leader's ends. */
static void list_followers(const gsel_partials *model, gsel_weight_place leader, gsel_shear *shear)
{
    int queue[ROOM + 2] = {leader.a, leader.b}, queued = 2;
    shear->count = 0;
    for (int next = 0; next < queued; next++) {
        int a = queue[next], room = next < 2 ? GSEL_MAX_FOLLOWERS : ENOUGH_FOLLOWERS;
        if (shear->count >= room)
            break;
        GSEL_FOR_NEIGHBOURS (b, model, a) {
            int place = 0, before = shear->count;
            while (place < queued && queue[place] != b)
                place++;
            if (place >= GSEL_MAX(next, 2))
                add_followers(model, a, b, leader.levels, room, shear);
            if (place == queued && shear->count > before)
                queue[queued++] = b;
        }
    }
}

static double coupling(const gsel_partials *model, gsel_weight_place first,
                       gsel_weight_place second)
{
    int hub = has_end(second, first.a) ? first.a : first.b;
    int a = first.a + first.b - hub, b = second.a + second.b - hub;
    double sum = 0;
    for (uint64_t rest = has_end(second, hub) ? first.levels & second.levels : 0; rest;
         rest &= rest - 1)
        sum += gsel_partials_coupling(model, hub, a, b, __builtin_ctzll(rest));
    return sum;
}

static gsel_quadratic pooled_evidence(const gsel_partials *model, gsel_weight_place place)
{
    gsel_quadratic each[GSEL_MAX_GROUPS], sum = {0};
    gsel_partials_evidence(model, place.a, place.b, __builtin_ctzll(place.levels),
                           64 - __builtin_clzll(place.levels), each);
    for (uint64_t rest = place.levels; rest; rest &= rest - 1) {
        sum.score += each[__builtin_ctzll(rest)].score;
        sum.information += each[__builtin_ctzll(rest)].information;
    }
    return sum;
}

void gsel_shear_find(const gsel_partials *model, gsel_weight_place leader, double current,
                     gsel_shear *shear)
{
    list_followers(model, leader, shear);
    int count = shear->count;
    shear->followers[count] = leader;
    double curvature[ROOM * ROOM], gradient[ROOM], precision = 1 / model->slab.variance;
    for (int i = 0; i <= count; i++) {
        double *row = curvature + i * count;
        for (int j = 0; j < i; j++)
            row[j] = coupling(model, shear->followers[i], shear->followers[j]);
        shear->evidence = pooled_evidence(model, shear->followers[i]);
        if (i < count) {
            row[i] = shear->evidence.information + precision;
            gradient[i] = shear->evidence.score - row[i] * shear->base[i];
        }
    }
    if (!gsel_cholesky(curvature, count, count))
        shear->count = 0;

    const double *to_leader = curvature + count * count;
    for (int i = 0; i < shear->count; i++)
        shear->slope[i] = to_leader[i];
    gsel_cholesky_solve(curvature, shear->count, count, shear->slope);
    for (int i = 0; i < shear->count; i++) {
        shear->evidence.score -= shear->slope[i] * (gradient[i] + to_leader[i] * current);
        shear->evidence.information -= shear->slope[i] * to_leader[i];
        shear->base[i] += shear->slope[i] * current;
    }
    shear->evidence.information = fmax(shear->evidence.information, 0);
}

double gsel_shear_remainder(const gsel_shear *shear, double weight)
{
    double product = 1;
    for (int i = 0; i < shear->count; i++)
        product *= 1 - shear->slope[i] * weight / shear->base[i];
    return product == 1 ? 0 : 2 * log(fabs(product));
}

void gsel_shear_apply(const gsel_partials *model, const gsel_shear *shear, double weight)
{
    for (int i = 0; i < shear->count; i++) {
        gsel_weight_place place = shear->followers[i];
        float *weights = gsel_partials_term(model, place.a, place.b).weights;
        float moved = (float)(shear->base[i] - shear->slope[i] * weight);
        for (uint64_t rest = place.levels; rest; rest &= rest - 1)
            weights[__builtin_ctzll(rest)] = moved != 0 ? moved : FLT_MIN; /* 0 means no edge */
    }
}
