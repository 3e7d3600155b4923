/* Named, typed and checked values: a method's settings, or a simulator's keys. */
#ifndef GSEL_BASE_SETTINGS_H
#define GSEL_BASE_SETTINGS_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/stream.h"

typedef enum gsel_setting_type {
    GSEL_INTEGER,
    GSEL_REAL,
    GSEL_FLAG,     /* true or false */
    GSEL_CHOICE,   /* one of `choices` */
    GSEL_INTEGERS, /* one or more, separated by commas */
    GSEL_REALS,
    GSEL_GRAPH, /* one of `choices`, if any, or the path of a graph file, which the caller loads */
    GSEL_TEXT,  /* anything, for an outside program to make sense of */
} gsel_setting_type;

/* A list of settings ends with a zeroed entry. */
typedef struct gsel_setting {
    const char *name;
    gsel_setting_type type;
    const char *preset; /* the default as a user would type it; NULL if absent or worked out */
    double min, max;
    bool exclusive;      /* whether min and max themselves are refused */
    const char *choices; /* separated by ", " */
    const char *help;    /* one line; says how a NULL preset is worked out */
} gsel_setting;

typedef struct gsel_value {
    const gsel_setting *setting;
    const char *text; /* one spelling for each value; NULL if there is none */
    double number;    /* the first number, the flag, the position among the choices, or else -1 */
    const double *numbers;
    int count;
    bool given; /* set by the user, and not merely the preset */
} gsel_value;

enum { GSEL_MAX_SETTINGS = 24, GSEL_MAX_SETTING_LISTS = 4 };

/* May be copied by assignment: its text and lists belong to the arena given when they were set. */
typedef struct gsel_settings {
    gsel_value values[GSEL_MAX_SETTINGS];
    int count;
} gsel_settings;

/* The presets of up to GSEL_MAX_SETTING_LISTS lists; unused places are NULL. */
gsel_status gsel_settings_init(gsel_settings *settings, const gsel_setting *const *lists,
                               gsel_arena *arena, gsel_error *err);

/* An unknown name, or a wrong type or range, is bad input; the message gives the remedy. */
gsel_status gsel_settings_set(gsel_settings *settings, const char *name, const char *text,
                              gsel_arena *arena, gsel_error *err);

/* NULL for an unknown name. */
const gsel_value *gsel_settings_find(const gsel_settings *settings, const char *name);

/* For these, an unknown name is a bug. Without a value, the number is `otherwise`. */
double gsel_settings_number(const gsel_settings *settings, const char *name);
double gsel_settings_number_or(const gsel_settings *settings, const char *name, double otherwise);
bool gsel_settings_is(const gsel_settings *settings, const char *name, const char *choice);

/* The path in a GSEL_GRAPH setting; NULL if it holds none, or if there is no such setting. */
const char *gsel_settings_file(const gsel_settings *settings, const char *name);

/* A stream named by the values that differ from their presets, so that a setting added later moves
 * no result. A graph file counts as "file", whatever its path and bytes. */
gsel_stream gsel_settings_stream(const gsel_settings *settings, gsel_stream parent);

/* What a setting accepts, such as "a whole number from 1 to 64". */
const char *gsel_setting_range(const gsel_setting *setting, gsel_arena *arena);

#endif
