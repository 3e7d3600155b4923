#include "likelihood/packed_evidence.h"

#include "evidence/log_odds_ratios.h"

typedef struct completed {
    const gsel_job *job;
    const gsel_packed *columns;
    const uint64_t *ones;
} completed;

static gsel_status find_likelihoods(const void *model, const gsel_weighed_group *group,
                                    gsel_error *err)
{
    const completed *data = model;
    gsel_packed_group layout = data->columns->groups[group->group];
    gsel_binary_rows rows = {layout.rows, layout.words, data->ones + layout.first, data->job->simd};
    return gsel_log_odds_likelihoods(rows, group, err);
}

gsel_status gsel_packed_bayes_factors(const gsel_job *job, const gsel_packed *columns,
                                      const uint64_t *ones, gsel_estimate *estimate,
                                      gsel_error *err)
{
    return gsel_bayes_factors_report(job, GSEL_GIVEN_NEIGHBOURS, find_likelihoods,
                                     &(completed){job, columns, ones}, estimate, err);
}
