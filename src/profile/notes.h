/* Notes that list columns by name. */
#ifndef GSEL_PROFILE_NOTES_H
#define GSEL_PROFILE_NOTES_H

#include "fit/estimate.h"

/* Notes "LEAD: a, b, c." for the marked names, if there are any. A long list is cut short. */
void gsel_note_names(const char *const *names, const bool *marked, int count, const char *lead,
                     gsel_estimate *estimate);

#endif
