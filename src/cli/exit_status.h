#ifndef GSEL_CLI_EXIT_STATUS_H
#define GSEL_CLI_EXIT_STATUS_H

#include "base/error.h"

/* Prints the error, if any, and gives the command's exit status. */
int gsel_exit_status(gsel_status status, const gsel_error *err);

#endif
