/* The saved state of an unfinished fit, in OUTPUT.checkpoint. Each save replaces the last whole. */
#ifndef GSEL_STORE_CHECKPOINT_H
#define GSEL_STORE_CHECKPOINT_H

#include <stdio.h>

#include "fit/method.h"
#include "store/output.h"

typedef struct gsel_checkpoint {
    const char *output, *path;
    gsel_stream identity;
    bool found;              /* a whole checkpoint of this fit */
    const char *passed_over; /* or why the file there is not used, to follow its name; or NULL */
    gsel_simd simd;          /* that of the one found; the caller sets it before saving */
    gsel_arena arena;

    /* While it is being saved or loaded. */
    struct {
        bool saving, failed;
        int problem; /* errno at the first failure */
        FILE *file;
        uint32_t crc;
        gsel_draft draft;
        gsel_arena arena;
    } passage;
} gsel_checkpoint;

/* Looks for a checkpoint. A damaged one is passed over. Any other file that is not this fit's is
 * refused, or with `force` passed over. Borrows `output`. Close it whatever the status. */
gsel_status gsel_checkpoint_open(gsel_checkpoint *checkpoint, const char *output,
                                 const char *identity, bool force, gsel_error *err);

/* Saves `size` bytes, or loads them if a checkpoint was found, in any number of pieces. The end
 * reports any failure. */
void gsel_checkpoint_begin(gsel_checkpoint *checkpoint, bool saving, size_t size);
void gsel_checkpoint_transfer(gsel_checkpoint *checkpoint, void *bytes, size_t size);
gsel_status gsel_checkpoint_end(gsel_checkpoint *checkpoint, gsel_error *err);

void gsel_checkpoint_close(gsel_checkpoint *checkpoint, bool remove);

#endif
