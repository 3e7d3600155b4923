#include <ctype.h>

#include "cli/command.h"
#include "cli/help.h"
#include "methods/table.h"
#include "report/table.h"
#include "simulate/table.h"

static const gsel_option options[] = {
    {"all", .help = "Give the settings of every method and the keys of every model"},
    {"format", "FORMAT", .help = "text (the default), csv, markdown or latex"},
    {0},
};

enum { SETTING_INDENT = 6 };

static const char *yes_or_no(bool answer)
{
    return answer ? "yes" : "no";
}

static gsel_status list_methods(gsel_format format, gsel_error *err)
{
    gsel_table table = {.out = stdout, .format = format};
    gsel_table_header(&table, "method,data,groups,covariates,missing,summary");
    for (const gsel_method *const *entry = gsel_methods; *entry; entry++) {
        const gsel_method *method = *entry;
        gsel_table_text(&table, method->name);
        const char *kind = method->kind == GSEL_BINARY ? "binary" : "continuous";
        gsel_table_text(&table, method->takes_any_type || method->for_categories ? "any" : kind);
        gsel_table_text(&table, method->takes_groups ? "yes" : "apart");
        gsel_table_text(&table, yes_or_no(method->takes_covariates));
        bool only_categories = method->for_categories && method->for_categories->takes_missing;
        gsel_table_text(&table, only_categories ? "categories" : yes_or_no(method->takes_missing));
        gsel_table_text(&table, method->summary);
        gsel_table_end_row(&table);
    }
    return gsel_table_finish(&table, err);
}

/* A table would be too wide for a terminal. */
static void print_setting(const gsel_setting *setting, const char *range)
{
    printf("\n  %s%s%s\n", setting->name, setting->preset ? " = " : "",
           setting->preset ? setting->preset : "");
    gsel_help_wrap(stdout, 0, SETTING_INDENT, setting->help);
    gsel_help_wrap(stdout, printf("%*sTakes", SETTING_INDENT, ""), SETTING_INDENT, range);
}

static void tabulate_setting(gsel_table *table, const gsel_setting *setting, const char *range)
{
    gsel_table_text(table, setting->name);
    gsel_table_text(table, setting->preset ? setting->preset : "");
    gsel_table_text(table, range);
    gsel_table_text(table, setting->help);
    gsel_table_end_row(table);
}

static gsel_status describe(const char *kind, const char *name, const char *summary,
                            const gsel_setting *const *lists, gsel_format format, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_table table = {.out = stdout, .format = format};
    if (format == GSEL_FORMAT_TEXT)
        gsel_help_wrap(stdout, printf("%s %s:", kind, name), 0, summary);
    else if (format == GSEL_FORMAT_MARKDOWN)
        printf("## %s `%s`\n\n%c%s.\n\n", kind, name, toupper(*summary), summary + 1);
    if (format != GSEL_FORMAT_TEXT)
        gsel_table_header(&table, "name,default,values,meaning");

    gsel_settings settings;
    gsel_status status = gsel_settings_init(&settings, lists, &arena, err);
    for (int i = 0; i < settings.count && status == GSEL_OK; i++) {
        const gsel_setting *setting = settings.values[i].setting;
        const char *range = gsel_setting_range(setting, &arena);
        status = gsel_arena_check(&arena, err);
        if (range && format == GSEL_FORMAT_TEXT)
            print_setting(setting, range);
        else if (range)
            tabulate_setting(&table, setting, range);
    }
    gsel_arena_free(&arena);
    return gsel_table_finish(&table, err) ? err->code : status;
}

static gsel_status describe_method(const gsel_method *method, gsel_format format, gsel_error *err)
{
    return describe("Method", method->name, method->summary, method->settings, format, err);
}

static gsel_status describe_model(const gsel_simulator *model, gsel_format format, gsel_error *err)
{
    return describe("Model", model->name, model->summary, model->keys, format, err);
}

static gsel_status describe_all(gsel_format format, gsel_error *err)
{
    if (format == GSEL_FORMAT_MARKDOWN)
        puts("# Settings\n\nThe settings of each method, and the keys under `data` for each model "
             "of "
             "a study.\nThis page is the output of `graphsel methods --all --format markdown`.\n");
    gsel_status status = list_methods(format, err);
    for (const gsel_method *const *method = gsel_methods; *method && !status; method++) {
        putchar('\n');
        status = describe_method(*method, format, err);
    }
    for (const gsel_simulator *const *model = gsel_simulators; *model && !status; model++) {
        putchar('\n');
        status = describe_model(*model, format, err);
    }
    return status;
}

static gsel_status describe_named(const char *name, gsel_format format, gsel_error *err)
{
    const gsel_method *method;
    const gsel_simulator *model;
    gsel_error unknown;
    bool is_model = gsel_simulator_find(name, &model, &unknown) == GSEL_OK;
    if (gsel_method_find(name, &method, is_model ? &unknown : err) != GSEL_OK)
        return is_model ? describe_model(model, format, err) : err->code;
    gsel_status status = describe_method(method, format, err);
    if (status != GSEL_OK || !is_model)
        return status;
    putchar('\n');
    return describe_model(model, format, err);
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_format format;
    if (gsel_format_find(gsel_option_text(arguments, "format"), &format, err) != GSEL_OK)
        return err->code;
    if (arguments->operand_count > 0)
        return describe_named(arguments->operands[0], format, err);
    if (gsel_option_given(arguments, "all"))
        return describe_all(format, err);
    gsel_status status = list_methods(format, err);
    if (format == GSEL_FORMAT_TEXT) {
        fputs("\n`graphsel methods NAME` gives a method's settings, or the keys of a model:",
              stdout);
        for (const gsel_simulator *const *model = gsel_simulators; *model; model++)
            printf(" %s%s", (*model)->name, model[1] ? "," : ".\n");
    }
    return status;
}

const gsel_command gsel_methods_command = {
    .name = "methods",
    .operands = "[NAME]",
    .max_operands = 1,
    .summary = "List the methods, or the settings of one method or simulation model",
    .options = options,
    .run = run,
};
