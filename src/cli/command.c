#include "cli/command.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>

#include "base/settings.h"
#include "base/spelling.h"

/* getopt_long's codes for an operand, and for the first option that has no letter. */
enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

static int option_count(const gsel_command *command)
{
    int count = 0;
    while (command->options && command->options[count].name)
        count++;
    return count;
}

static int code_of(const gsel_command *command, int index)
{
    char letter = command->options[index].letter;
    return letter ? letter : FIRST_LONG_CODE + index;
}

static const gsel_option *option_with_code(const gsel_command *command, int code)
{
    for (int i = 0; i < option_count(command); i++)
        if (code_of(command, i) == code)
            return &command->options[i];
    return NULL;
}

static void describe_to_getopt(const gsel_command *command, char *letters, struct option *names)
{
    letters = stpcpy(letters, "-:h");
    *names++ = (struct option){"help", no_argument, NULL, 'h'};
    for (int i = 0; i < option_count(command); i++) {
        const gsel_option *option = &command->options[i];
        *names++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, code_of(command, i)};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->value)
            *letters++ = ':';
    }
}

static gsel_status refuse_option(const gsel_command *command, const char *typed, gsel_error *err)
{
    const gsel_option *option = option_with_code(command, optopt);
    if (option && option->value)
        return gsel_fail(err, GSEL_BAD_INPUT, "--%s needs a value: --%s %s", option->name,
                         option->name, option->value);
    if (option)
        return gsel_fail(err, GSEL_BAD_INPUT, "--%s takes no value", option->name);
    if (optopt)
        return gsel_fail(err, GSEL_BAD_INPUT, "unknown option '-%c'", optopt);
    gsel_spelling spelling = {.typed = typed + strspn(typed, "-")};
    gsel_spelling_offer(&spelling, "help");
    for (int i = 0; i < option_count(command); i++)
        gsel_spelling_offer(&spelling, command->options[i].name);
    return gsel_fail(err, GSEL_BAD_INPUT, "unknown option '%s'; did you mean '--%s'?", typed,
                     spelling.nearest);
}

static gsel_status check_counts(const gsel_arguments *arguments, gsel_error *err)
{
    const gsel_command *command = arguments->command;
    if (arguments->operand_count < command->min_operands)
        gsel_fail_also(err, GSEL_BAD_INPUT, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->max_operands)
        gsel_fail_also(
            err, GSEL_BAD_INPUT,
            "unexpected argument '%s'; put quotes round a value with spaces or wildcards",
            arguments->operands[command->max_operands]);
    for (const gsel_option *option = command->options; option && option->name; option++) {
        if (option->required && !gsel_option_given(arguments, option->name))
            gsel_fail_also(err, GSEL_BAD_INPUT, "%s needs --%s %s", command->name, option->name,
                           option->value);
        if (option->value && !option->repeats && gsel_option_use(arguments, option->name, 1))
            gsel_fail_also(err, GSEL_BAD_INPUT, "--%s is given twice", option->name);
    }
    return err->code;
}

gsel_status gsel_arguments_parse(const gsel_command *command, int argc, char **argv,
                                 gsel_arguments *arguments, gsel_arena *arena, gsel_error *err)
{
    size_t characters = 0; /* one word may hold several letters */
    for (int i = 0; i < argc; i++)
        characters += strlen(argv[i]);
    *arguments = (gsel_arguments){.command = command,
                                  .operands = GSEL_NEW(arena, char *, argc),
                                  .given = GSEL_NEW(arena, gsel_given_option, characters)};
    char *letters = GSEL_NEW(arena, char, 2 * option_count(command) + 4);
    struct option *names = GSEL_NEW(arena, struct option, option_count(command) + 2);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    describe_to_getopt(command, letters, names);

    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        const gsel_option *option = option_with_code(command, code);
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (code == 'h')
            arguments->wants_help = true;
        else if (option)
            arguments->given[arguments->given_count++] =
                (gsel_given_option){option, option->value ? optarg : ""};
        else
            return refuse_option(command, argv[optind - 1], err);
    }
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    return arguments->wants_help ? GSEL_OK : check_counts(arguments, err);
}

const char *gsel_option_use(const gsel_arguments *arguments, const char *name, int use)
{
    const gsel_option *option = arguments->command->options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    assert(option->name);
    for (int i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].option == option && use-- == 0)
            return arguments->given[i].text;
    return NULL;
}

/* Options are checked as settings are, so that both accept and refuse in the same words. */
static gsel_status read_as_setting(const gsel_arguments *arguments, gsel_setting setting,
                                   double *value, gsel_error *err)
{
    const char *text = gsel_option_text(arguments, setting.name);
    if (!text)
        return GSEL_OK;
    gsel_arena arena = {0};
    setting.name = gsel_arena_printf(&arena, "--%s", setting.name);
    gsel_settings settings = {.values = {{.setting = &setting}}, .count = 1};
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = gsel_settings_set(&settings, setting.name, text, &arena, err);
    if (status == GSEL_OK)
        *value = settings.values[0].number;
    gsel_arena_free(&arena);
    return status;
}

static gsel_status read_whole(const gsel_arguments *arguments, gsel_setting setting, int *value,
                              gsel_error *err)
{
    double number = *value;
    gsel_status status = read_as_setting(arguments, setting, &number, err);
    *value = (int)number;
    return status;
}

gsel_status gsel_option_integer(const gsel_arguments *arguments, const char *name, int min, int max,
                                int *value, gsel_error *err)
{
    gsel_setting setting = {.name = name, .type = GSEL_INTEGER, .min = min, .max = max};
    return read_whole(arguments, setting, value, err);
}

gsel_status gsel_option_share(const gsel_arguments *arguments, const char *name, double *value,
                              gsel_error *err)
{
    gsel_setting setting = {.name = name, .type = GSEL_REAL, .max = 1, .exclusive = true};
    return read_as_setting(arguments, setting, value, err);
}

gsel_status gsel_option_choice(const gsel_arguments *arguments, const char *name,
                               const char *choices, int *position, gsel_error *err)
{
    gsel_setting setting = {.name = name, .type = GSEL_CHOICE, .choices = choices};
    return read_whole(arguments, setting, position, err);
}
