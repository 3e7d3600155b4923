#include "engine/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool stop_wanted;

static void want_stop(int signal_number)
{
    (void)signal_number;
    stop_wanted = true;
}

void gsel_signals_catch(void)
{
    struct sigaction action = {.sa_handler = want_stop, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

bool gsel_signals_want_stop(void *unused)
{
    (void)unused;
    return stop_wanted;
}
