/* The text of --help, from the table of commands. */
#ifndef GSEL_CLI_HELP_H
#define GSEL_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

void gsel_help_overview(FILE *out);
void gsel_help_command(FILE *out, const gsel_command *command);

/* "graphsel NAME OPERANDS", the required options, and "[OPTIONS]" if there are others. */
void gsel_help_usage(FILE *out, const gsel_command *command);

/* Goes on from `column`, breaks lines between words and indents them; ends the last line. */
void gsel_help_wrap(FILE *out, int column, int indent, const char *text);

#endif
