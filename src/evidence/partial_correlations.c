#include "evidence/partial_correlations.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"
#include "numeric/projection.h"

static const double LARGEST_CORRELATION = 1 - 1e-10;

/* One thread's. A pair with many gaps gets cross-products of its own, from its observed rows. */
typedef struct scratch {
    gsel_held all, observed;
    uint64_t *rows;
    double *cross, *sums, *values;
} scratch;

typedef struct work {
    gsel_residuals residuals;
    const gsel_weighed_group *group;
    scratch *threads;
} work;

static void hold_neighbours(gsel_held *set, const gsel_neighbours *neighbours, int variable,
                            int except)
{
    for (int i = 0; i < neighbours->counts[variable]; i++)
        if (neighbours->of[variable][i] != except)
            gsel_held_add(set, neighbours->of[variable][i]);
}

static gsel_weight_likelihood likelihood_given(const gsel_held *set, double df, int a, int b)
{
    gsel_residual_products left = gsel_held_residuals(set, a, b);
    float information = (float)(df - set->count - 2);
    if (left.first * left.second == 0 || information <= 0)
        return (gsel_weight_likelihood){0};
    double correlation = left.product / sqrt(left.first * left.second);
    correlation = fmax(fmin(correlation, LARGEST_CORRELATION), -LARGEST_CORRELATION);
    return (gsel_weight_likelihood){(float)atanh(correlation), information, information,
                                    (float)GSEL_SMALL_CORRELATION};
}

/* The centred cross-products of the first `size` members, in own->rows. Returns their number. */
static int multiply_observed(const work *job, scratch *own, int size)
{
    const gsel_answers *answers = &job->group->answers;
    int first = gsel_bitset_next(own->rows, answers->words, 0), count = 0, room = own->all.room;
    memset(own->cross, 0, (size_t)size * room * sizeof *own->cross);
    memset(own->sums, 0, size * sizeof *own->sums);
    GSEL_FOR_MEMBERS (row, own->rows, answers->words) {
        count++;
        for (int i = 0; i < size; i++) {
            /* Subtracting one of the values keeps a constant exactly so. */
            const double *column = job->residuals.columns + own->all.members[i] * answers->rows;
            own->sums[i] += own->values[i] = column[row] - column[first];
            for (int j = 0; j <= i; j++)
                own->cross[i * room + j] += own->values[i] * own->values[j];
        }
    }
    for (int i = 0; i < size && count > 0; i++)
        for (int j = 0; j <= i; j++)
            own->cross[i * room + j] -= own->sums[i] * own->sums[j] / count;
    return count;
}

static gsel_weight_likelihood likelihood_of_pair(const work *job, scratch *own, int a, int b)
{
    if (!gsel_answers_restrict(&job->group->answers, a, b, own->rows))
        return likelihood_given(&own->all, job->residuals.df, a, b);
    int count = own->all.count;
    own->all.members[count] = a;
    own->all.members[count + 1] = b;
    int rows = multiply_observed(job, own, count + 2);
    double df = job->residuals.df - (double)(job->group->answers.rows - rows);
    own->observed.count = 0;
    for (int i = 0; i < count; i++)
        gsel_held_add(&own->observed, i);
    return likelihood_given(&own->observed, df, count, count + 1);
}

/* Takes the pairs whose other end has fewer neighbours, so that the longer list is factored once
 * for all the pairs that are not edges. */
static void weigh_pairs_of(void *context, size_t index, int thread)
{
    const work *job = context;
    const gsel_neighbours *neighbours = &job->group->neighbours;
    const int *counts = neighbours->counts;
    scratch *own = &job->threads[thread];
    int a = (int)index;
    own->all.count = 0;
    hold_neighbours(&own->all, neighbours, a, -1);
    int around_a = own->all.count;
    for (int adjacent = 0; adjacent < 2; adjacent++)
        for (int b = 0; b < neighbours->p; b++) {
            bool taken = counts[b] < counts[a] || (counts[b] == counts[a] && b > a);
            if (!taken || gsel_neighbours_has(neighbours, a, b) != adjacent)
                continue;
            own->all.count = adjacent ? 0 : around_a;
            if (adjacent)
                hold_neighbours(&own->all, neighbours, a, b);
            hold_neighbours(&own->all, neighbours, b, a);
            job->group->likelihoods[gsel_pair_index(neighbours->p, a, b)] =
                likelihood_of_pair(job, own, a, b);
        }
}

gsel_status gsel_partial_likelihoods(gsel_residuals residuals, const gsel_weighed_group *group,
                                     gsel_error *err)
{
    gsel_arena arena = {0};
    int p = group->neighbours.p, room = GSEL_MIN(2 * group->neighbours.most, p) + 2;
    work job = {residuals, group, GSEL_NEW(&arena, scratch, group->team->threads)};
    for (int thread = 0; thread < group->team->threads && !arena.failed; thread++) {
        double *cross = GSEL_NEW(&arena, double, (size_t)room *room);
        job.threads[thread] = (scratch){.all = gsel_held_new(residuals.cross, p, room - 2, &arena),
                                        .observed = gsel_held_new(cross, room, room - 2, &arena),
                                        .rows = GSEL_NEW(&arena, uint64_t, group->answers.words),
                                        .cross = cross,
                                        .sums = GSEL_NEW(&arena, double, room),
                                        .values = GSEL_NEW(&arena, double, room)};
    }
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        gsel_team_for(group->team, p, weigh_pairs_of, &job);
    gsel_arena_free(&arena);
    return status;
}
