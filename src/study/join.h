/* The least study that has the cells and the methods of two stored ones. */
#ifndef GSEL_STUDY_JOIN_H
#define GSEL_STUDY_JOIN_H

#include "study/study.h"

/* The two must differ only in their arms. `joined` has the first's replicates and metrics, borrows
 * from both, and cannot be run. Free it in any case. */
gsel_status gsel_study_join(gsel_study *joined, const gsel_outline *first,
                            const gsel_outline *second, gsel_error *err);

#endif
