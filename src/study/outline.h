/* What a study consists of, as plain data. It is stored with the results, so that reading them
 * needs neither the study file nor this version's methods.
 *
 * A design is one listed cell, if there are any, at one combination of the swept data keys.
 * A variant is a method with one combination of
 * its own swept settings. An arm is a variant on a design, numbered design * variants + variant. A
 * task is one replicate of an arm. In every combination the last key changes fastest. */
#ifndef GSEL_STUDY_OUTLINE_H
#define GSEL_STUDY_OUTLINE_H

#include <stdbool.h>

#include "fit/data.h"
#include "graph/graph.h"

enum { GSEL_DATA_KEY = -1 };

typedef struct gsel_swept_key {
    const char *name; /* as in the file: data.KEY or LABEL.SETTING */
    int method;       /* or GSEL_DATA_KEY */
    int count;
    const char **values;   /* "" stands for a cell that leaves the key without a value */
    const int32_t *listed; /* [cells]: the value in each listed cell; NULL for a key of `sweep` */
} gsel_swept_key;

/* Each level keeps what those before it keep. */
typedef enum gsel_store { GSEL_STORE_METRICS, GSEL_STORE_MEANS, GSEL_STORE_ESTIMATES } gsel_store;

extern const char *const gsel_store_names[GSEL_STORE_ESTIMATES + 1];

typedef struct gsel_outline {
    int seed, replicates;
    int shard, shards; /* 0 of 1 for a whole study */
    gsel_store store;
    const char *model;
    int model_revision;
    /* The study as YAML with every default and revision, but for `replicates`. Equal text means
     * equal studies; study/match.h compares any others. */
    const char *resolved;

    int key_count, method_count, metric_count, graph_count;
    int cells; /* listed outright; their keys come first */
    gsel_swept_key *keys;
    const char **labels, **method_names, **metric_names;
    const int32_t *method_revisions; /* [method_count] */
    gsel_named_graph *graphs;

    size_t designs, variants, arms; /* set by gsel_outline_count */
    gsel_shape *shapes;             /* [designs] */
    int *design_graphs;             /* [designs]: the graph file behind the data, or -1 */
    const uint8_t *bidirected;      /* [arms]: 1 if edges are correlations; NULL if no arm's are */
} gsel_outline;

enum {
    GSEL_MAX_ARMS = 5000000,
    GSEL_MAX_REPLICATES = 10000000,
    GSEL_MAX_SHARDS = 100000,
    GSEL_MAX_TASKS = 2000000000
};

/* Works out designs, variants and arms from the keys; false if there are too many. */
bool gsel_outline_count(gsel_outline *outline);

static inline size_t gsel_outline_design(const gsel_outline *outline, size_t arm)
{
    return arm / outline->variants;
}

/* The metric's position, or -1. */
int gsel_outline_metric(const gsel_outline *outline, const char *name);

/* Appends the other's metrics that the outline lacks, in the arena's memory. */
gsel_status gsel_outline_join_metrics(gsel_outline *outline, const gsel_outline *other,
                                      gsel_arena *arena, gsel_error *err);

int gsel_outline_method(const gsel_outline *outline, size_t arm);

/* The position of the arm's value among the key's values; -1 for another method's key. */
int gsel_outline_value(const gsel_outline *outline, size_t arm, int key);
int gsel_outline_design_value(const gsel_outline *outline, size_t design, int key);

/* Such as "data.nodes=10, bal.edge_prior=0.1"; empty without a sweep. */
const char *gsel_outline_describe(const gsel_outline *outline, size_t arm, bool data_keys_only,
                                  gsel_arena *arena);

/* Replicates first, first + step, .. of one arm. */
typedef struct gsel_tasks {
    size_t arm;
    int first, step, count;
} gsel_tasks;

/* Those of the arm's tasks that belong to the outline's shard. A task's shard is (arm + replicate)
 * modulo shards, whatever the number of replicates, so shards can be extended. */
gsel_tasks gsel_shard_tasks(const gsel_outline *outline, size_t arm);

/* How many tasks belong to the shard. */
size_t gsel_outline_tasks(const gsel_outline *outline);

/* The greatest p, q, covariates and n of any design. */
gsel_shape gsel_outline_largest_shape(const gsel_outline *outline);

/* Gives `names` the design's shape and its three lists of names, and no rows. Free it as data. */
gsel_status gsel_outline_names(const gsel_outline *outline, size_t design, gsel_data *names,
                               gsel_error *err);

#endif
