#include "evidence/log_odds_ratios.h"

#include "base/numeric.h"

/* Between rare items a small correlation is a huge odds ratio, which few would call small. */
static const double LARGEST_SMALL_WEIGHT = 1;

/* Over a longer step the curvature changes, and the log likelihoods themselves are compared. For a
 * pair that is not an edge, that is done only if its score is this many standard errors. */
static const double LONGEST_QUADRATIC_STEP = 1, NOTABLE_SCORE = 1.5;

static const double LEAST_INFORMATION = 1e-9;

/* One thread's. */
typedef struct scratch {
    gsel_logistic_fit fit;
    int *predictors;
    uint64_t *rows; /* in which a pair with many gaps was observed */
} scratch;

typedef struct work {
    gsel_binary_rows data;
    const gsel_weighed_group *group;
    bool *varies; /* [p] */
    scratch *threads;
    gsel_weight_likelihood *ends; /* [response][predictor] */
} work;

static gsel_weight_likelihood likelihood_of(gsel_score_test test, double rows)
{
    if (test.information < LEAST_INFORMATION)
        return (gsel_weight_likelihood){0};
    double small = GSEL_SMALL_CORRELATION * sqrt(rows / test.information);
    return (gsel_weight_likelihood){(float)(test.score / test.information), (float)test.information,
                                    (float)test.information,
                                    (float)fmin(small, LARGEST_SMALL_WEIGHT)};
}

/* Fits a on its neighbours and b, and for a large weight without b too. */
static gsel_weight_likelihood fit_pair(const work *job, scratch *own, const uint64_t *rows, int a,
                                       int b)
{
    const gsel_neighbours *neighbours = &job->group->neighbours;
    gsel_logistic_fit *fit = &own->fit;
    int count = 0;
    for (int i = 0; i < neighbours->counts[a]; i++)
        if (neighbours->of[a][i] != b)
            own->predictors[count++] = neighbours->of[a][i];
    own->predictors[count] = b;
    gsel_logistic_fit_run(fit, rows, a, own->predictors, count + 1);
    gsel_weight_likelihood end =
        likelihood_of(gsel_logistic_fit_test_within(fit, count), fit->total_rows);
    if (fabsf(end.estimate) > LONGEST_QUADRATIC_STEP) {
        double with = fit->log_likelihood;
        gsel_logistic_fit_run(fit, rows, a, own->predictors, count);
        end.information =
            (float)(2 * fmax(with - fit->log_likelihood, 0) / end.estimate / end.estimate);
    }
    return end;
}

static size_t overlap(gsel_binary_rows data, const uint64_t *a, const uint64_t *b)
{
    return GSEL_DISPATCH(data.simd, gsel_rows_overlap)(a, b, data.words);
}

/* In a set of rows, or in all if that is NULL. */
static bool varies_in(gsel_binary_rows data, const uint64_t *rows, int variable)
{
    const uint64_t *column = data.ones + variable * data.words;
    size_t ones = overlap(data, column, rows ? rows : column);
    return ones > 0 && ones < (rows ? overlap(data, rows, rows) : data.rows);
}

static bool needs_fit(gsel_weight_likelihood end, bool edge)
{
    return fabsf(end.estimate) > LONGEST_QUADRATIC_STEP &&
           (edge || fabsf(end.estimate) * sqrtf(end.information) > NOTABLE_SCORE);
}

static void regress(void *context, size_t index, int thread)
{
    const work *job = context;
    const gsel_neighbours *neighbours = &job->group->neighbours;
    int a = (int)index, p = neighbours->p, count = neighbours->counts[a];
    scratch *own = &job->threads[thread];
    gsel_weight_likelihood *ends = job->ends + index * p;
    if (!job->varies[a])
        return;
    gsel_logistic_fit_run(&own->fit, NULL, a, neighbours->of[a], count);
    for (int b = 0, place = 0; b < p; b++) {
        bool edge = place < count && neighbours->of[a][place] == b;
        if (b != a && job->varies[b])
            ends[b] = likelihood_of(edge ? gsel_logistic_fit_test_within(&own->fit, place)
                                         : gsel_logistic_fit_test_added(&own->fit, a, b),
                                    own->fit.total_rows);
        place += edge;
    }
    for (int b = 0; b < p; b++) {
        if (b != a && gsel_answers_restrict(&job->group->answers, a, b, own->rows))
            ends[b] = varies_in(job->data, own->rows, a) && varies_in(job->data, own->rows, b)
                          ? fit_pair(job, own, own->rows, a, b)
                          : (gsel_weight_likelihood){0};
        else if (needs_fit(ends[b], gsel_neighbours_has(neighbours, a, b)))
            ends[b] = fit_pair(job, own, NULL, a, b);
    }
}

/* Both ends estimate one weight from the same rows, so their information does not add up. */
static gsel_weight_likelihood join_ends(gsel_weight_likelihood first, gsel_weight_likelihood second)
{
    gsel_weight_likelihood joined = first.information > second.information ? first : second;
    float total = first.information + second.information;
    if (total > 0)
        joined.estimate =
            (first.estimate * first.information + second.estimate * second.information) / total;
    return joined;
}

gsel_status gsel_log_odds_likelihoods(gsel_binary_rows data, const gsel_weighed_group *group,
                                      gsel_error *err)
{
    gsel_arena arena = {0};
    int p = group->neighbours.p, most = group->neighbours.most + 1;
    work job = {.data = data,
                .group = group,
                .varies = GSEL_NEW(&arena, bool, p),
                .threads = GSEL_NEW(&arena, scratch, group->team->threads),
                .ends = GSEL_NEW(&arena, gsel_weight_likelihood, (size_t)p * p)};
    for (int thread = 0; thread < group->team->threads && !arena.failed; thread++)
        job.threads[thread] =
            (scratch){gsel_logistic_fit_new(data, most, &arena), GSEL_NEW(&arena, int, most),
                      GSEL_NEW(&arena, uint64_t, data.words)};
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK) {
        for (int a = 0; a < p; a++)
            job.varies[a] = varies_in(data, NULL, a);
        gsel_team_for(group->team, p, regress, &job);
        gsel_weight_likelihood *next = group->likelihoods;
        for (int a = 0; a < p; a++)
            for (int b = a + 1; b < p; b++)
                *next++ = join_ends(job.ends[a * p + b], job.ends[b * p + a]);
    }
    gsel_arena_free(&arena);
    return status;
}
