/* A run as a checkpoint: the same bytes from any team, so that any team can resume it. They pass
 * through rank 0 a piece at a time, and no rank ever holds another's state. */
#ifndef GSEL_MCMC_SAVING_H
#define GSEL_MCMC_SAVING_H

#include "mcmc/averages.h"
#include "mcmc/sweeps.h"

/* Borrows everything. */
typedef struct gsel_saved_run {
    const gsel_sweeper *sweeper;
    gsel_averages *averages;
    void *history; /* the rest, which is the same on every rank */
    size_t history_size;
} gsel_saved_run;

/* Both are collective, and use the monitor of the sampler's job. If there is no checkpoint,
 * loading changes nothing. */
gsel_status gsel_run_save(const gsel_saved_run *run, gsel_error *err);
gsel_status gsel_run_load(const gsel_saved_run *run, gsel_error *err);

#endif
