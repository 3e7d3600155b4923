#include "cli/help.h"

#include <string.h>

enum { WIDTH = 100, COMMAND_INDENT = 14, OPTION_INDENT = 30 };

void gsel_help_wrap(FILE *out, int column, int indent, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > WIDTH)
            column = fprintf(out, "\n") - 1;
        int gap = column < indent ? indent - column : column > 0;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length;
        if (*text && *text++ == '\n')
            column = fprintf(out, "\n") - 1;
    }
    fputc('\n', out);
}

void gsel_help_overview(FILE *out, const gsel_command *const *commands)
{
    fputs("Usage: graphsel COMMAND [ARGUMENTS]\n\n"
          "Selects graphical models across groups, on your data or in simulation studies.\n\n"
          "Commands:\n",
          out);
    for (const gsel_command *const *entry = commands; *entry; entry++)
        gsel_help_wrap(out, fprintf(out, "  %s", (*entry)->name), COMMAND_INDENT,
                       (*entry)->summary);
    fputs("\n`graphsel COMMAND --help` describes one command; `graphsel --version` gives the "
          "version.\n",
          out);
}

static void print_usage(FILE *out, const gsel_command *command)
{
    fprintf(out, "Usage: graphsel %s %s", command->name, command->operands);
    bool others = false;
    for (const gsel_option *option = command->options; option && option->name; option++) {
        if (!option->required)
            others = true;
        else if (option->letter)
            fprintf(out, " -%c %s", option->letter, option->value);
        else
            fprintf(out, " --%s %s", option->name, option->value);
    }
    fputs(others ? " [OPTIONS]\n" : "\n", out);
}

static void print_option(FILE *out, const gsel_option *option)
{
    int column = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    column += fprintf(out, "--%s %s", option->name, option->value ? option->value : "");
    gsel_help_wrap(out, column, OPTION_INDENT, option->help);
}

void gsel_help_command(FILE *out, const gsel_command *command)
{
    print_usage(out, command);
    fprintf(out, "\n%s.\n", command->summary);
    if (command->details) {
        fputc('\n', out);
        gsel_help_wrap(out, 0, 0, command->details);
    }
    fputs("\nOptions:\n", out);
    for (const gsel_option *option = command->options; option && option->name; option++)
        print_option(out, option);
    print_option(out, &(gsel_option){.name = "help", .help = "Show this help", .letter = 'h'});
}
