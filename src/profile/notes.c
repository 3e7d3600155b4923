#include "profile/notes.h"

enum { NAMES_LISTED = 12 };

void gsel_note_names(const char *const *names, const bool *marked, int count, const char *lead,
                     gsel_estimate *estimate)
{
    gsel_arena *arena = &estimate->arena;
    int listed = 0;
    for (int i = 0; i < count && lead; i++)
        if (marked[i] && listed++ < NAMES_LISTED)
            lead = gsel_arena_printf(arena, "%s%s %s", lead, listed > 1 ? "," : ":", names[i]);
    if (lead && listed > NAMES_LISTED)
        lead = gsel_arena_printf(arena, "%s and %d more", lead, listed - NAMES_LISTED);
    if (lead && listed > 0)
        gsel_estimate_note(estimate, gsel_arena_printf(arena, "%s.", lead));
}
