/* How to read a data file, and the limits on one. */
#ifndef GSEL_DATASET_OPTIONS_H
#define GSEL_DATASET_OPTIONS_H

#include "dataset/words.h"
#include "fit/data.h"

enum { GSEL_MAX_LABELS = 1000 }; /* in the group column, before any are dropped or pooled */
#define GSEL_MAX_CELLS 2000000000

/* One use of --ordinal, --nominal or --continuous. */
typedef struct gsel_declaration {
    gsel_variable_type type;
    gsel_words columns;
} gsel_declaration;

/* The options of `graphsel fit` that have these names; zero for their defaults. */
typedef struct gsel_data_options {
    const char *group, *row_weights, *subject, *encoding;
    gsel_words columns, exclude, covariates, as_is, missing, levels, ones;
    gsel_words alphabetical, tick_boxes;
    const gsel_words *categories; /* each list has a column, and then its values in order */
    const gsel_words *orders;
    const gsel_declaration *declarations; /* a later one overrules an earlier */
    int category_lists, order_lists, declaration_count;
    int header_line, header_rows, drop_groups_under, pool_groups_under;
    bool drops_unlabelled, keeps_unlabelled, complete_rows, decimal_comma;
    bool kind_is_given;
    gsel_data_kind kind;
} gsel_data_options;

#endif
