/* The text of --help, from the table of commands. */
#ifndef GSEL_CLI_HELP_H
#define GSEL_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

/* `commands` ends with NULL. */
void gsel_help_overview(FILE *out, const gsel_command *const *commands);
void gsel_help_command(FILE *out, const gsel_command *command);

/* Goes on from `column`, breaks lines between words and indents them; ends the last line. */
void gsel_help_wrap(FILE *out, int column, int indent, const char *text);

#endif
