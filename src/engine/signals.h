/* SIGUSR1, SIGTERM and SIGINT ask for an orderly stop. A second SIGINT ends the process. */
#ifndef GSEL_ENGINE_SIGNALS_H
#define GSEL_ENGINE_SIGNALS_H

#include <stdbool.h>

void gsel_signals_catch(void);
bool gsel_signals_want_stop(void);

/* Makes a limit on file size fail a write, as a full disk does. Catching includes this. */
void gsel_signals_survive_full_files(void);

#endif
