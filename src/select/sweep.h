/* One sweep over a chain block's terms: which are visited, in which lanes, and what is measured. */
#ifndef GSEL_SELECT_SWEEP_H
#define GSEL_SELECT_SWEEP_H

#include "select/selection.h"

GSEL_DECLARE_KERNEL(void, gsel_sweep_terms,
                    (const gsel_selection *selection, const gsel_block *block));

/* Visits the terms that the schedule picks. */
static inline void gsel_selection_sweep(const gsel_selection *selection, const gsel_block *block)
{
    if (selection->prior.of->begin_block)
        selection->prior.of->begin_block(selection->prior.context, block);
    GSEL_DISPATCH(selection->simd, gsel_sweep_terms)(selection, block);
}

#endif
