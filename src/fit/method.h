/* What a method is, and all that it is given. It never sees MPI, files or the true graph. */
#ifndef GSEL_FIT_METHOD_H
#define GSEL_FIT_METHOD_H

#include "base/settings.h"
#include "base/simd.h"
#include "base/team.h"
#include "fit/estimate.h"
#include "graph/graph.h"

/* The caller's view of a running fit. Any function may be NULL. All are called from the thread that
 * called the method: `stop` on every rank, the others on rank 0. None can change the result. */
typedef struct gsel_monitor {
    void *context;
    bool (*stop)(void *context);
    void (*progress)(void *context, double fraction_done);

    /* A checkpoint is saved when due and before stopping. It is a run of `size` bytes, which are
     * transferred in order between `open` and `close`; the last reports any failure. `open` returns
     * false if there is none to load. */
    bool (*checkpoint_due)(void *context);
    bool (*open)(void *context, bool saving, size_t size);
    void (*transfer)(void *context, void *bytes, size_t size);
    gsel_status (*close)(void *context, gsel_error *err);
} gsel_monitor;

/* Borrows every pointer. */
typedef struct gsel_job {
    const gsel_data *data;
    const gsel_settings *settings;
    /* The files in the GSEL_GRAPH settings of these names, in the data's order; or NULL. */
    const gsel_graph *structure, *against;
    gsel_stream stream;
    gsel_team team;
    gsel_simd simd;
    bool wants_weights;   /* weights, intervals and differences; never changes the probabilities */
    bool wants_posterior; /* with those, what src/posterior needs */
    int draws_saved;      /* the most draws of the graphs to keep among the results */
    bool wants_sensitivity; /* reruns under other priors */
    gsel_monitor monitor;
    /* By what share a subject's repeated rows raise the variance of a sum of products, and of a
     * group's mean. gsel_method_run sets them. */
    double excess_of_products, excess_of_means;
} gsel_job;

/* A method that takes subjects divides its log likelihood by this. */
static inline double gsel_job_design_effect(const gsel_job *job)
{
    return 1 + job->excess_of_products;
}

/* Rough needs at the given settings, to order tasks and to plan a job. */
typedef struct gsel_cost {
    double seconds, bytes;
} gsel_cost;

#define GSEL_LOG_ODDS_RATIO "a log odds ratio, given all other variables"
#define GSEL_PARTIAL_CORRELATION "a partial correlation"
#define GSEL_CORRELATION "a correlation" /* of any method under `graph: bidirected` */

typedef struct gsel_method {
    const char *name, *summary;
    /* Raised whenever the same data, settings and stream would give another estimate, so that a
     * stored study never mixes the two. */
    int revision;
    /* A method for continuous data takes ordinal and binary columns among them as numbers. */
    gsel_data_kind kind;
    const char *weight_scale; /* what its weights are, to end the sentence "A weight is .." */
    bool takes_any_type;      /* either kind, with nominal variables too */
    bool takes_row_weights, takes_subjects;
    bool takes_groups; /* if not, it is run on each group apart */
    bool takes_covariates, takes_missing;
    bool compares_groups; /* a fit, unlike a study, then adds the overall tests */
    bool spans_ranks;     /* if not, it is given a team of one rank */
    const gsel_setting *settings[GSEL_MAX_SETTING_LISTS];
    /* What runs in its place on categorical data, with the same name and settings; or NULL. */
    const struct gsel_method *for_categories;
    /* That of a node-conditional sampler, which the conformance tests then check; or NULL. */
    const struct gsel_likelihood *likelihood;

    /* Refuses a shape or a mix of settings before any work; may be NULL. */
    gsel_status (*check)(const gsel_shape *shape, const gsel_settings *settings, gsel_error *err);
    gsel_cost (*cost)(const gsel_shape *shape, const gsel_settings *settings);
    /* Every rank returns the same status, and rank 0 the estimate. GSEL_NO_FIT is a finding about
     * these data, which a study records before going on. */
    gsel_status (*fit)(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);
} gsel_method;

/* GSEL_STOPPED if the caller has asked. For methods that do not span ranks. */
static inline gsel_status gsel_job_poll(const gsel_job *job, gsel_error *err)
{
    if (job->monitor.stop && job->monitor.stop(job->monitor.context))
        return gsel_fail(err, GSEL_STOPPED, "stopped on request");
    return GSEL_OK;
}

#endif
