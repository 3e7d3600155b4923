/* What a command is. Parsing, --help, the manual page and completion all come from this entry. */
#ifndef GSEL_CLI_COMMAND_H
#define GSEL_CLI_COMMAND_H

#include <stdbool.h>

#include "base/arena.h"

/* A list of options ends with a zeroed entry. */
typedef struct gsel_option {
    const char *name;  /* without the dashes */
    const char *value; /* how --help shows the value, such as "N"; NULL for a switch */
    const char *help;
    char letter; /* the short form, if any */
    bool required, repeats;
} gsel_option;

/* The fields of the option that every reader of CSV files takes. */
#define GSEL_ENCODING_OPTION                                                                       \
    "encoding", "NAME",                                                                            \
        .help = "The encoding of the CSV files, such as windows-1252 or utf-16 (default UTF-8)"

typedef struct gsel_given_option {
    const gsel_option *option;
    const char *text; /* "" for a switch */
} gsel_given_option;

/* Borrows argv. */
typedef struct gsel_arguments {
    const struct gsel_command *command;
    char **operands;
    int operand_count;
    gsel_given_option *given; /* in the order typed */
    int given_count;
    bool wants_help;
} gsel_arguments;

typedef struct gsel_command {
    const char *name;
    const char *operands; /* as --help shows them, such as "STUDY.yaml" */
    int min_operands, max_operands;
    const char *summary;        /* one line, with no full stop */
    const char *details;        /* further sentences for --help; may be NULL */
    const gsel_option *options; /* may be NULL */

    /* `err` starts zeroed. Its message is printed unless empty, as it should be on ranks past 0. */
    gsel_status (*run)(const gsel_arguments *arguments, gsel_error *err);
} gsel_command;

/* argv[0] is the command's name. */
gsel_status gsel_arguments_parse(const gsel_command *command, int argc, char **argv,
                                 gsel_arguments *arguments, gsel_arena *arena, gsel_error *err);

/* For these, a name that the command does not declare is a bug. */

/* The text of the option's use number `use`, counted from 0; NULL if there is none. */
const char *gsel_option_use(const gsel_arguments *arguments, const char *name, int use);

/* NULL if the option was not given. */
static inline const char *gsel_option_text(const gsel_arguments *arguments, const char *name)
{
    return gsel_option_use(arguments, name, 0);
}

static inline bool gsel_option_given(const gsel_arguments *arguments, const char *name)
{
    return gsel_option_text(arguments, name) != NULL;
}

/* Leaves `value` alone if the option was not given. */
gsel_status gsel_option_integer(const gsel_arguments *arguments, const char *name, int min, int max,
                                int *value, gsel_error *err);

/* Above 0 and below 1; likewise. */
gsel_status gsel_option_share(const gsel_arguments *arguments, const char *name, double *value,
                              gsel_error *err);

/* The position among `choices`, which are separated by ", ". Leaves it alone if not given. */
gsel_status gsel_option_choice(const gsel_arguments *arguments, const char *name,
                               const char *choices, int *position, gsel_error *err);

#endif
