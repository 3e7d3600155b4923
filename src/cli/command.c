#include "cli/command.h"

#include <string.h>

#include "base/spelling.h"

#define GSEL_COMMAND(command) extern const gsel_command command;
#include "cli/list.h"
#undef GSEL_COMMAND

#define GSEL_COMMAND(command) &command,
const gsel_command *const gsel_commands[] = {
#include "cli/list.h"
    NULL};

gsel_status gsel_command_find(const char *name, const gsel_command **command, gsel_error *err)
{
    gsel_spelling spelling = {.typed = name};
    gsel_spelling_offer(&spelling, "--help");
    gsel_spelling_offer(&spelling, "--version");
    for (const gsel_command *const *entry = gsel_commands; *entry; entry++) {
        if (strcmp((*entry)->name, name) == 0) {
            *command = *entry;
            return GSEL_OK;
        }
        gsel_spelling_offer(&spelling, (*entry)->name);
    }
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "unknown command '%s'; did you mean '%s'? `graphsel --help` lists them", name,
                     spelling.nearest);
}
