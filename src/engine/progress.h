/* Progress and time left, on standard error: a bar on a terminal, an occasional line in a log. */
#ifndef GSEL_ENGINE_PROGRESS_H
#define GSEL_ENGINE_PROGRESS_H

#include <stdbool.h>

typedef struct gsel_progress {
    double started, next_showing;
    double first_fraction; /* what was done before this run; negative until known */
    bool on_terminal, bar_drawn;
} gsel_progress;

gsel_progress gsel_progress_start(void);

/* Cheap when nothing is due. `detail` may be empty. */
void gsel_progress_show(gsel_progress *progress, double fraction, const char *detail);

void gsel_progress_end(gsel_progress *progress);

typedef struct gsel_duration_text {
    char text[32];
} gsel_duration_text;

/* Such as "42 s" or "3 h 05 min". */
gsel_duration_text gsel_duration(double seconds);

#endif
