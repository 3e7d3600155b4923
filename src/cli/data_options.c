#include "cli/data_options.h"

#include <string.h>

#include "fit/levels.h"

static gsel_words list_of(const gsel_arguments *arguments, const char *name, gsel_arena *arena)
{
    gsel_words words = {0};
    for (int use = 0; gsel_option_use(arguments, name, use); use++)
        gsel_words_add(&words, gsel_option_use(arguments, name, use), arena);
    return words;
}

/* One list for each use of the option. */
static const gsel_words *lists_of(const gsel_arguments *arguments, const char *name, int *count,
                                  gsel_arena *arena)
{
    gsel_words *lists = GSEL_NEW(arena, gsel_words, arguments->given_count);
    for (*count = 0; lists && gsel_option_use(arguments, name, *count); ++*count)
        gsel_words_add(&lists[*count], gsel_option_use(arguments, name, *count), arena);
    return lists;
}

static void take_declarations(const gsel_arguments *arguments, gsel_data_options *options,
                              gsel_arena *arena)
{
    gsel_declaration *next = GSEL_NEW(arena, gsel_declaration, arguments->given_count);
    options->declarations = next;
    for (int i = 0; next && i < arguments->given_count; i++)
        for (gsel_variable_type type = GSEL_TYPE_ORDINAL; type <= GSEL_TYPE_CONTINUOUS; type++)
            if (strcmp(arguments->given[i].option->name, gsel_type_name(type)) == 0) {
                next->type = type;
                gsel_words_add(&next->columns, arguments->given[i].text, arena);
                next++;
                options->declaration_count++;
            }
}

static gsel_status check_group_is_given(const gsel_arguments *arguments, gsel_error *err)
{
    static const char *const dependants[] = {"levels", "unlabelled", "drop-groups-under",
                                             "pool-groups-under", NULL};
    for (const char *const *name = dependants; *name; name++)
        if (gsel_option_given(arguments, *name) && !gsel_option_given(arguments, "group"))
            return gsel_fail(err, GSEL_BAD_INPUT, "--%s needs --group COLUMN", *name);
    return GSEL_OK;
}

gsel_status gsel_data_options_parse(const gsel_arguments *arguments, gsel_data_options *options,
                                    gsel_arena *arena, gsel_error *err)
{
    *options = (gsel_data_options){
        .group = gsel_option_text(arguments, "group"),
        .row_weights = gsel_option_text(arguments, "row-weights"),
        .subject = gsel_option_text(arguments, "subject"),
        .encoding = gsel_option_text(arguments, "encoding"),
        .columns = list_of(arguments, "columns", arena),
        .exclude = list_of(arguments, "exclude", arena),
        .covariates = list_of(arguments, "covariates", arena),
        .as_is = list_of(arguments, "as-is", arena),
        .missing = list_of(arguments, "missing", arena),
        .levels = list_of(arguments, "levels", arena),
        .ones = list_of(arguments, "ones", arena),
        .alphabetical = list_of(arguments, "alphabetical", arena),
        .tick_boxes = list_of(arguments, "tick-boxes", arena),
        .complete_rows = gsel_option_given(arguments, "complete-rows"),
        .decimal_comma = gsel_option_given(arguments, "decimal-comma"),
    };
    options->categories = lists_of(arguments, "categories", &options->category_lists, arena);
    options->orders = lists_of(arguments, "order", &options->order_lists, arena);
    take_declarations(arguments, options, arena);
    int kind = -1, unlabelled = -1, most = GSEL_MAX_ROWS;
    if (gsel_arena_check(arena, err) || check_group_is_given(arguments, err) ||
        gsel_option_choice(arguments, "type", "binary, continuous", &kind, err) ||
        gsel_option_choice(arguments, "unlabelled", "drop, keep", &unlabelled, err) ||
        gsel_option_integer(arguments, "header-line", 1, most, &options->header_line, err) ||
        gsel_option_integer(arguments, "header-rows", 1, most, &options->header_rows, err) ||
        gsel_option_integer(arguments, "drop-groups-under", 1, most, &options->drop_groups_under,
                            err) ||
        gsel_option_integer(arguments, "pool-groups-under", 1, most, &options->pool_groups_under,
                            err))
        return err->code;
    options->kind_is_given = kind >= 0;
    options->kind = kind == 0 ? GSEL_BINARY : GSEL_CONTINUOUS;
    options->drops_unlabelled = unlabelled == 0;
    options->keeps_unlabelled = unlabelled == 1;
    return GSEL_OK;
}
