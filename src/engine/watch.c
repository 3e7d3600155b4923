#include "engine/watch.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "engine/signals.h"

static void progress(void *context, double fraction_done)
{
    gsel_progress_show(&((gsel_watch *)context)->progress, fraction_done, "");
}

static bool checkpoint_due(void *context)
{
    return gsel_clock() >= ((gsel_watch *)context)->next_checkpoint;
}

static bool open_checkpoint(void *context, bool saving, size_t size)
{
    gsel_checkpoint *checkpoint = &((gsel_watch *)context)->checkpoint;
    if (!saving && !checkpoint->found)
        return false;
    if (!saving)
        fprintf(stderr, "Resuming from %s\n", checkpoint->path);
    gsel_checkpoint_begin(checkpoint, saving, size);
    return true;
}

static void transfer(void *context, void *bytes, size_t size)
{
    gsel_checkpoint_transfer(&((gsel_watch *)context)->checkpoint, bytes, size);
}

static gsel_status close_checkpoint(void *context, gsel_error *err)
{
    gsel_watch *watch = context;
    gsel_status status = gsel_checkpoint_end(&watch->checkpoint, err);
    watch->next_checkpoint = gsel_clock() + watch->interval;
    return status;
}

static gsel_status read_interval(double *interval, gsel_error *err)
{
    const char *text = getenv("GRAPHSEL_CHECKPOINT_SECONDS");
    char *end;
    *interval = strtod(text && *text ? text : "60", &end);
    if (*end || !(*interval >= 0))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "GRAPHSEL_CHECKPOINT_SECONDS must be a number of seconds, not '%s'", text);
    return GSEL_OK;
}

gsel_status gsel_watch_open(gsel_watch *watch, gsel_session *session, const char *output,
                            const char *identity, bool force, gsel_error *err)
{
    gsel_checkpoint *checkpoint = &watch->checkpoint;
    gsel_status status = read_interval(&watch->interval, err);
    if (status == GSEL_OK && session->team.rank == 0) {
        status = gsel_lock_take(&watch->lock, output, err);
        if (status == GSEL_OK)
            status = gsel_checkpoint_open(checkpoint, output, identity, force, err);
        if (checkpoint->passed_over)
            fprintf(stderr, "%s %s; it is not used.\n", checkpoint->path, checkpoint->passed_over);
    }
    status = gsel_team_agree(&session->team, status, err);
    if (status == GSEL_OK) {
        status = gsel_session_resume_simd(
            session, checkpoint->found ? gsel_simd_name(checkpoint->simd) : NULL, output, err);
        if (status != GSEL_OK && force) {
            if (checkpoint->found)
                fprintf(stderr, "%s needs another instruction set; it is not used.\n",
                        checkpoint->path);
            checkpoint->found = false;
            status = GSEL_OK;
        }
    }

    checkpoint->simd = session->simd;
    watch->progress = gsel_progress_start();
    watch->next_checkpoint = gsel_clock() + watch->interval;
    watch->monitor = (gsel_monitor){watch,
                                    .stop = gsel_signals_want_stop,
                                    .progress = progress,
                                    .checkpoint_due = checkpoint_due,
                                    .open = open_checkpoint,
                                    .transfer = transfer,
                                    .close = close_checkpoint};
    return status;
}

void gsel_watch_close(gsel_watch *watch, bool finished)
{
    gsel_progress_end(&watch->progress);
    gsel_checkpoint_close(&watch->checkpoint, finished);
    gsel_lock_release(&watch->lock);
}
