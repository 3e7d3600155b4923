/* SIGUSR1, SIGTERM and SIGINT ask for an orderly stop. A second SIGINT ends the process. */
#ifndef GSEL_ENGINE_SIGNALS_H
#define GSEL_ENGINE_SIGNALS_H

#include <stdbool.h>

void gsel_signals_catch(void);

/* Can serve as a gsel_monitor's `stop`. */
bool gsel_signals_want_stop(void *unused);

#endif
