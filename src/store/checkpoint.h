/* The saved state of an unfinished fit, in OUTPUT.checkpoint. Each save replaces the last whole. */
#ifndef GSEL_STORE_CHECKPOINT_H
#define GSEL_STORE_CHECKPOINT_H

#include "fit/method.h"

typedef struct gsel_checkpoint {
    const char *output, *path;
    gsel_stream identity;
    bool found;              /* a whole checkpoint of this fit */
    const char *passed_over; /* or why the file there is not used, to follow its name; or NULL */
    gsel_simd simd;          /* that of the one found; the caller sets it before saving */
    gsel_arena arena;
} gsel_checkpoint;

/* Looks for a checkpoint. A damaged one is passed over. Any other file that is not this fit's is
 * refused, or with `force` passed over. Borrows `output`. Close it whatever the status. */
gsel_status gsel_checkpoint_open(gsel_checkpoint *checkpoint, const char *output,
                                 const char *identity, bool force, gsel_error *err);

gsel_status gsel_checkpoint_save(const gsel_checkpoint *checkpoint, const gsel_span *spans,
                                 int count, gsel_error *err);

/* Only if one was found. */
gsel_status gsel_checkpoint_load(const gsel_checkpoint *checkpoint, const gsel_span *spans,
                                 int count, gsel_error *err);

void gsel_checkpoint_close(gsel_checkpoint *checkpoint, bool remove);

#endif
