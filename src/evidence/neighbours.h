/* The variables that are held fixed while one edge of a selected graph is weighed. */
#ifndef GSEL_EVIDENCE_NEIGHBOURS_H
#define GSEL_EVIDENCE_NEIGHBOURS_H

#include "fit/estimate.h"

typedef enum gsel_conditioning {
    /* The selected neighbours. In a DAG, known children are left out: they would link parents. */
    GSEL_GIVEN_NEIGHBOURS,
    GSEL_GIVEN_NOTHING, /* for a graph of correlations */
} gsel_conditioning;

typedef struct gsel_neighbours {
    int p, most; /* the largest count */
    int *counts; /* [p] */
    int **of;    /* [p][count], rising */
} gsel_neighbours;

/* Check the arena before use. */
gsel_neighbours gsel_neighbours_selected(const gsel_estimate *estimate, int group,
                                         gsel_conditioning conditioning, gsel_arena *arena);

bool gsel_neighbours_has(const gsel_neighbours *neighbours, int variable, int other);

#endif
