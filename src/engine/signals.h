/* SIGUSR1, SIGTERM and SIGINT ask for an orderly stop. A second SIGINT ends the process. */
#ifndef GSEL_ENGINE_SIGNALS_H
#define GSEL_ENGINE_SIGNALS_H

#include <stdbool.h>

void gsel_signals_catch(void);
bool gsel_signals_want_stop(void);

/* The same, as a gsel_monitor's `stop`. */
bool gsel_signals_stop_hook(void *context);

/* Makes a limit on file size fail a write, as a full disk does. Catching includes this. */
void gsel_signals_survive_full_files(void);

#endif
