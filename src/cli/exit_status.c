#include "cli/exit_status.h"

#include <stdio.h>
#include <sysexits.h>

int gsel_exit_status(gsel_status status, const gsel_error *err)
{
    if (status == GSEL_OK)
        return 0;
    fprintf(stderr, "graphsel: %s\n", err->message);
    return status == GSEL_BAD_INPUT ? 2 : status == GSEL_STOPPED ? EX_TEMPFAIL : 1;
}
