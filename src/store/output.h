/* Where an output and its side files lie, and how a file is replaced whole. */
#ifndef GSEL_STORE_OUTPUT_H
#define GSEL_STORE_OUTPUT_H

#include "base/arena.h"

/* The file that `output` stands for, which need not exist, and then `ending`. Symbolic links are
 * followed, so that every name of a file has the same side files. NULL if memory runs out. */
const char *gsel_output_path(const char *output, const char *ending, gsel_arena *arena);

/* Whether two names reach one file that exists. An `input` of "-" is standard input. */
bool gsel_is_same_file(const char *input, const char *path);

/* Bad input if writing `output`, or a side file such as its lock, would replace `input`, which may
 * be NULL. */
gsel_status gsel_output_spares(const char *output, const char *input, gsel_error *err);

/* The same for a list that ends with NULL. */
gsel_status gsel_output_spares_all(const char *output, const char *const *inputs, gsel_error *err);

/* A file that is written beside its place, and takes that place only when it is whole. Starts
 * zeroed, and borrows the arena's memory. */
typedef struct gsel_draft {
    const char *path; /* to write to; NULL unless it is begun */
    const char *target;
    int file;
    unsigned mode;
} gsel_draft;

/* Makes an empty draft of gsel_output_path(output, ending), with the owner and permissions of
 * `output` if that exists. The caller keeps other writers away. These set errno if they fail. */
bool gsel_draft_begin(gsel_draft *draft, const char *output, const char *ending, gsel_arena *arena);

/* Syncs the draft and renames it if it `is_whole`; otherwise, or if that fails, removes it. Returns
 * whether it took its place. Safe on a draft that was not begun. */
bool gsel_draft_end(gsel_draft *draft, bool is_whole);

#endif
