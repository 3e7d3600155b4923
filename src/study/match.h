/* Compares studies by what they compute. An arm is known by its model, its method and the keys and
 * settings that differ from this build's presets; not by its label, its position or the YAML. */
#ifndef GSEL_STUDY_MATCH_H
#define GSEL_STUDY_MATCH_H

#include "study/study.h"

typedef struct gsel_match {
    /* What the stored study has and the other lacks, as "`seed: 1` where NAME has `seed: 2`"; NULL
     * if the other has every stored arm. */
    const char *difference;
    bool only_arms_differ; /* and the model, seed, store and weights are the same */
    /* Likewise, a model or method that the two have at different revisions. */
    const char *revision;
    /* [stored arms]: each one's position in the other. NULL if the two have the same arms in the
     * same order. */
    const size_t *arms;
} gsel_match;

/* Fails only for lack of memory. Replicates, shards and metrics are not compared. */
gsel_status gsel_study_match(const gsel_outline *stored, const gsel_outline *other,
                             const char *other_name, gsel_match *match, gsel_arena *arena,
                             gsel_error *err);

/* Equal for two designs that draw the same data, in studies of one model and seed. */
gsel_stream gsel_study_design_key(const gsel_study *study, size_t design);

#endif
