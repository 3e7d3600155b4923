/* What each group's own rows say about an edge, whatever the prior on graphs made of it. The
 * equations are those of docs/maths/bayes-factors.md. */
#ifndef GSEL_EVIDENCE_BAYES_FACTOR_H
#define GSEL_EVIDENCE_BAYES_FACTOR_H

#include "evidence/answers.h"
#include "evidence/neighbours.h"
#include "fit/method.h"

/* The smallest partial correlation that counts as an edge. */
#define GSEL_SMALL_CORRELATION 0.1

/* The likelihood of one weight in one group, given the selected neighbours, as a normal curve (1).
 * All zeros means that the rows say nothing. */
typedef struct gsel_weight_likelihood {
    float estimate;
    float information; /* makes the curve right at the estimate and at zero */
    float curvature;   /* makes it right near the estimate */
    float small;       /* the weight that is a small edge */
} gsel_weight_likelihood;

/* One group's pairs, to be weighed. */
typedef struct gsel_weighed_group {
    int group;
    const gsel_team *team;
    gsel_neighbours neighbours;
    gsel_answers answers;
    gsel_weight_likelihood *likelihoods; /* [pairs]; they start as zeros */
} gsel_weighed_group;

/* Fills the likelihoods from a model's data, whose gaps hold imputations. */
typedef gsel_status gsel_weight_likelihoods(const void *model, const gsel_weighed_group *group,
                                            gsel_error *err);

/* Adds the Bayes factors of edges and differences to an estimate whose edges are selected, and
 * notes where rows carry no evidence. Does nothing unless the job wants weights. Rank 0 only. */
gsel_status gsel_bayes_factors_report(const gsel_job *job, gsel_conditioning conditioning,
                                      gsel_weight_likelihoods *find, const void *model,
                                      gsel_estimate *estimate, gsel_error *err);

/* For a weight near +-small or +-4 small, against none (2). */
double gsel_bayes_factor(double estimate, double information, double small);

#endif
