/* The columns that start every table of a study: one per swept key, then the method. */
#ifndef GSEL_REPORT_ARM_COLUMNS_H
#define GSEL_REPORT_ARM_COLUMNS_H

#include "report/table.h"
#include "study/outline.h"

static inline void gsel_key_names(gsel_table *table, const gsel_outline *outline)
{
    for (int key = 0; key < outline->key_count; key++)
        gsel_table_text(table, outline->keys[key].name);
}

/* Empty for another method's key. */
static inline const char *gsel_key_value(const gsel_outline *outline, size_t arm, int key)
{
    int position = gsel_outline_value(outline, arm, key);
    return position < 0 ? "" : outline->keys[key].values[position];
}

static inline const char *gsel_arm_label(const gsel_outline *outline, size_t arm)
{
    return outline->labels[gsel_outline_method(outline, arm)];
}

static inline void gsel_key_values(gsel_table *table, const gsel_outline *outline, size_t arm)
{
    for (int key = 0; key < outline->key_count; key++)
        gsel_table_text(table, gsel_key_value(outline, arm, key));
}

static inline void gsel_arm_values(gsel_table *table, const gsel_outline *outline, size_t arm)
{
    gsel_key_values(table, outline, arm);
    gsel_table_text(table, gsel_arm_label(outline, arm));
}

#endif
