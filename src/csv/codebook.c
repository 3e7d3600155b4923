#include "csv/codebook.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int by_label(const void *first, const void *second)
{
    const gsel_value_label *a = first, *b = second;
    return strcasecmp(a->label, b->label);
}

static int by_code(const void *first, const void *second)
{
    const gsel_value_label *a = first, *b = second;
    if (isnan(a->number) != isnan(b->number))
        return isnan(a->number) ? 1 : -1;
    if (isnan(a->number))
        return strcmp(a->code, b->code);
    return (a->number > b->number) - (a->number < b->number);
}

gsel_label_set gsel_label_set_new(const gsel_value_label *list, gsel_arena *arena)
{
    int count = 0;
    for (const gsel_value_label *item = list; item; item = item->next)
        count++;
    gsel_value_label *all = GSEL_NEW(arena, gsel_value_label, count);
    gsel_value_label *kept = GSEL_NEW(arena, gsel_value_label, count);
    gsel_label_set set = {gsel_name_index_new(count, arena), GSEL_NEW(arena, const char *, count)};
    if (arena->failed)
        return set;
    for (int i = 0; list; list = list->next)
        all[i++] = *list;

    qsort(all, count, sizeof *all, by_label);
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        bool is_shared = (i > 0 && by_label(&all[i - 1], &all[i]) == 0) ||
                         (i + 1 < count && by_label(&all[i], &all[i + 1]) == 0);
        if (*all[i].label && !is_shared)
            kept[kept_count++] = all[i];
    }

    qsort(kept, kept_count, sizeof *kept, by_code);
    for (int i = 0; i < kept_count; i++) {
        int position = gsel_name_index_add(&set.codes, kept[i].code);
        if (position >= 0)
            set.labels[position] = kept[i].label;
    }
    return set;
}

const char *gsel_label_of(const gsel_label_set *set, const char *code)
{
    int position = gsel_name_index_find(&set->codes, code);
    return position < 0 ? NULL : set->labels[position];
}
