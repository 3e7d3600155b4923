/* Tries a study's outside methods before any work, so that a missing package is reported once. */
#ifndef GSEL_ENGINE_TRIAL_H
#define GSEL_ENGINE_TRIAL_H

#include "study/study.h"

/* Gives each the first seconds of one task, whose result is not kept. It passes over those that
 * `stored`, which may be NULL, has run before. A method that no task could use is bad input; a
 * mere failure of that task is only remarked on. */
gsel_status gsel_trial_of_programs(const gsel_study *study, const gsel_outline *stored,
                                   gsel_error *err);

#endif
