#include "base/settings.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "base/spelling.h"

enum { NUMBER_WIDTH = 32 };

static bool is_list(const gsel_setting *setting)
{
    return setting->type == GSEL_INTEGERS || setting->type == GSEL_REALS;
}

static bool is_whole(const gsel_setting *setting)
{
    return setting->type == GSEL_INTEGER || setting->type == GSEL_INTEGERS;
}

const char *gsel_setting_range(const gsel_setting *setting, gsel_arena *arena)
{
    if (setting->type == GSEL_FLAG)
        return "true or false";
    if (setting->type == GSEL_GRAPH && !setting->choices)
        return "a graph file";
    if (setting->choices)
        return gsel_arena_printf(arena, "one of %s%s", setting->choices,
                                 setting->type == GSEL_GRAPH ? ", or a graph file" : "");
    return gsel_arena_printf(arena, "a %snumber %s %.10g %s %.10g%s",
                             is_whole(setting) ? "whole " : "",
                             setting->exclusive ? "above" : "from", setting->min,
                             setting->exclusive ? "and below" : "to", setting->max,
                             is_list(setting) ? ", or a list of them" : "");
}

static bool parse_choice(gsel_value *value, const char *choices, const char *text,
                         gsel_arena *arena)
{
    for (int position = 0; choices && *choices; position++) {
        size_t length = strcspn(choices, ",");
        if (strlen(text) == length && strncasecmp(text, choices, length) == 0) {
            value->number = position;
            value->text = gsel_arena_printf(arena, "%.*s", (int)length, choices);
            return true;
        }
        choices += length + strspn(choices + length, ", ");
    }
    return false;
}

static bool parse_numbers(gsel_value *value, const char *text, gsel_arena *arena)
{
    const gsel_setting *setting = value->setting;
    value->count = 1;
    for (const char *c = text; *c && is_list(setting); c++)
        value->count += *c == ',';
    double *numbers = GSEL_NEW(arena, double, value->count);
    char *spelling = GSEL_NEW(arena, char, (size_t)NUMBER_WIDTH * value->count);
    if (!numbers || !spelling)
        return false;
    value->numbers = numbers;
    value->text = spelling;

    for (int i = 0; i < value->count; i++) {
        char *end;
        double x = numbers[i] = strtod(text, &end) + 0.0; /* -0 is 0 */
        bool inside = setting->exclusive ? x > setting->min && x < setting->max
                                         : x >= setting->min && x <= setting->max;
        if (end == text || !inside || (is_whole(setting) && x != floor(x)))
            return false;
        text = end + strspn(end, " ");
        if (*text++ != (i + 1 < value->count ? ',' : '\0'))
            return false;
        if (i > 0)
            *spelling++ = ',';
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(spelling, NUMBER_WIDTH - 1, "%.*g", digits, x);
            if (strtod(spelling, NULL) == x)
                break;
        }
        spelling += strlen(spelling);
    }
    value->number = numbers[0];
    return true;
}

static bool parse(gsel_value *value, const char *text, gsel_arena *arena)
{
    const gsel_setting *setting = value->setting;
    switch (setting->type) {
    case GSEL_FLAG:
        if (!parse_choice(value, "false, true, no, yes, 0, 1", text, arena))
            return false;
        value->number = (int)value->number % 2;
        value->text = value->number ? "true" : "false";
        return true;
    case GSEL_CHOICE:
        return parse_choice(value, setting->choices, text, arena);
    case GSEL_GRAPH:
        if (!parse_choice(value, setting->choices, text, arena))
            value->text = gsel_arena_printf(arena, "%s", text);
        return *text != '\0';
    case GSEL_TEXT:
        value->text = gsel_arena_printf(arena, "%s", text);
        return true;
    default:
        return parse_numbers(value, text, arena);
    }
}

gsel_status gsel_settings_set(gsel_settings *settings, const char *name, const char *text,
                              gsel_arena *arena, gsel_error *err)
{
    const gsel_value *old = gsel_settings_find(settings, name);
    if (!old) {
        gsel_spelling spelling = {.typed = name};
        for (int i = 0; i < settings->count; i++)
            gsel_spelling_offer(&spelling, settings->values[i].setting->name);
        if (!spelling.nearest)
            return gsel_fail(err, GSEL_BAD_INPUT, "unknown key '%s'; there are no settings", name);
        return gsel_fail(err, GSEL_BAD_INPUT, "unknown key '%s'; did you mean '%s'?", name,
                         spelling.nearest);
    }
    gsel_value value = {.setting = old->setting, .number = -1, .given = true};
    const char *range = parse(&value, text, arena) ? NULL : gsel_setting_range(old->setting, arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    if (range)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s must be %s, not '%s'", name, range, text);
    settings->values[old - settings->values] = value;
    return GSEL_OK;
}

gsel_status gsel_settings_init(gsel_settings *settings, const gsel_setting *const *lists,
                               gsel_arena *arena, gsel_error *err)
{
    *settings = (gsel_settings){0};
    for (int list = 0; list < GSEL_MAX_SETTING_LISTS && lists[list]; list++) {
        for (const gsel_setting *setting = lists[list]; setting->name; setting++) {
            assert(settings->count < GSEL_MAX_SETTINGS);
            settings->values[settings->count++] = (gsel_value){.setting = setting, .number = -1};
            if (setting->preset &&
                gsel_settings_set(settings, setting->name, setting->preset, arena, err) != GSEL_OK)
                return err->code;
            settings->values[settings->count - 1].given = false;
        }
    }
    return GSEL_OK;
}

const gsel_value *gsel_settings_find(const gsel_settings *settings, const char *name)
{
    for (int i = 0; i < settings->count; i++)
        if (strcmp(settings->values[i].setting->name, name) == 0)
            return &settings->values[i];
    return NULL;
}

double gsel_settings_number_or(const gsel_settings *settings, const char *name, double otherwise)
{
    const gsel_value *value = gsel_settings_find(settings, name);
    assert(value);
    return value->text ? value->number : otherwise;
}

double gsel_settings_number(const gsel_settings *settings, const char *name)
{
    return gsel_settings_number_or(settings, name, NAN);
}

bool gsel_settings_is(const gsel_settings *settings, const char *name, const char *choice)
{
    const gsel_value *value = gsel_settings_find(settings, name);
    assert(value);
    return value->text && strcmp(value->text, choice) == 0;
}

const char *gsel_settings_file(const gsel_settings *settings, const char *name)
{
    const gsel_value *value = gsel_settings_find(settings, name);
    return value && value->setting->type == GSEL_GRAPH && value->number < 0 ? value->text : NULL;
}

gsel_stream gsel_settings_stream(const gsel_settings *settings, gsel_stream parent)
{
    /* Exclusive or, so that the order of the settings does not matter either. */
    gsel_stream stream = parent;
    for (int i = 0; i < settings->count; i++) {
        const gsel_value *value = &settings->values[i];
        const gsel_setting *setting = value->setting;
        if (!value->text || (setting->preset && strcmp(value->text, setting->preset) == 0))
            continue;
        bool file = setting->type == GSEL_GRAPH && value->number < 0;
        gsel_stream part = gsel_stream_named(gsel_stream_named(parent, setting->name),
                                             file ? "file" : value->text);
        for (size_t word = 0; word < GSEL_COUNT(stream.key); word++)
            stream.key[word] ^= part.key[word];
    }
    return gsel_stream_named(stream, "settings");
}
