#include "engine/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numeric.h"

enum { BAR_WIDTH = 20 };

gsel_progress gsel_progress_start(void)
{
    bool on_terminal = isatty(STDERR_FILENO);
    double now = gsel_clock();
    return (gsel_progress){.started = now,
                           .next_showing = now + (on_terminal ? 0.3 : 2),
                           .first_fraction = -1,
                           .on_terminal = on_terminal};
}

gsel_duration_text gsel_duration(double seconds)
{
    gsel_duration_text out;
    long whole = lround(GSEL_MIN(seconds, 1e15));
    if (seconds < 9.5)
        snprintf(out.text, sizeof out.text, "%.2g s", seconds);
    else if (whole < 120)
        snprintf(out.text, sizeof out.text, "%ld s", whole);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        snprintf(out.text, sizeof out.text, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return out;
}

void gsel_progress_show(gsel_progress *progress, double fraction, const char *detail)
{
    fraction = fmin(fmax(fraction, 0), 1);
    if (progress->first_fraction < 0)
        progress->first_fraction = fraction;
    double now = gsel_clock(), elapsed = now - progress->started;
    if (now < progress->next_showing)
        return;
    /* A log's lines thin out, so that a week's run leaves a readable file. */
    progress->next_showing = now + (progress->on_terminal ? 0.2 : fmin(fmax(elapsed / 2, 5), 600));

    char left[64] = "time left not yet known";
    double gained = fraction - progress->first_fraction;
    if (gained > 0)
        snprintf(left, sizeof left, "about %s left",
                 gsel_duration(ceil(elapsed * (1 - fraction) / gained)).text);
    const char *comma = *detail ? ", " : "";
    if (progress->on_terminal) {
        fprintf(stderr, "\r[%-*.*s] %3d%%, %s%s%s\033[K", BAR_WIDTH, (int)(fraction * BAR_WIDTH),
                "####################", (int)(100 * fraction), detail, comma, left);
        progress->bar_drawn = true;
    } else {
        fprintf(stderr, "%d%% done, %s%s%s\n", (int)(100 * fraction), detail, comma, left);
    }
}

void gsel_progress_end(gsel_progress *progress)
{
    if (progress->bar_drawn)
        fputs("\r\033[K", stderr);
    progress->bar_drawn = false;
}
