#include "categorical/rows.h"

#include <string.h>

#include "fit/levels.h"

gsel_coded_rows gsel_coded_rows_new(const gsel_coded_rows *like, size_t count, gsel_arena *arena)
{
    return (gsel_coded_rows){like->p, like->levels, count,
                             .codes = GSEL_NEW(arena, uint8_t, (like->p * count))};
}

gsel_coded_rows gsel_coded_rows_pick(const gsel_coded_rows *rows, const int *picked, size_t count,
                                     gsel_arena *arena)
{
    gsel_coded_rows chosen = gsel_coded_rows_new(rows, count, arena);
    for (int v = 0; chosen.codes && v < rows->p; v++) {
        const uint8_t *from = gsel_coded_column(rows, v);
        uint8_t *to = gsel_coded_column(&chosen, v);
        for (size_t i = 0; i < count; i++) {
            to[i] = from[picked[i]];
            chosen.has_gaps |= to[i] == rows->levels[v];
        }
    }
    return chosen;
}

/* Binary and nominal values are codes already, and a scale's are not. */
static void code_column(const gsel_data *data, int group, int variable, uint8_t *codes)
{
    size_t n = data->shape.n, first = data->group_start[group], count = gsel_data_rows(data, group);
    const gsel_variable *about = &data->variables[variable];
    gsel_levels scale = {0};
    if (about->type == GSEL_TYPE_ORDINAL)
        scale = gsel_levels_of(data->values + variable * n, n, 1);
    for (size_t i = 0; i < count; i++) {
        double value = gsel_data_value(data, variable, first + i);
        int below = 0;
        while (below < scale.count && scale.values[below] < value)
            below++;
        codes[i] = (uint8_t)(isnan(value) ? about->levels : scale.count ? below : (int)value);
    }
}

gsel_coded_rows gsel_coded_rows_of(const gsel_data *data, int group, const int *levels,
                                   gsel_arena *arena)
{
    gsel_arena scratch = {0};
    gsel_coded_rows rows = {.p = data->shape.p, .levels = levels};
    rows = gsel_coded_rows_new(&rows, gsel_data_rows(data, group), &scratch);
    int *kept = GSEL_NEW(&scratch, int, rows.count);
    arena->failed |= scratch.failed;
    size_t count = 0;
    for (int v = 0; !arena->failed && v < rows.p; v++)
        code_column(data, group, v, gsel_coded_column(&rows, v));
    for (size_t i = 0; !arena->failed && i < rows.count; i++) {
        int v = 0;
        while (v < rows.p && gsel_coded_column(&rows, v)[i] == levels[v])
            v++;
        if (v < rows.p)
            kept[count++] = (int)i;
    }
    rows = gsel_coded_rows_pick(&rows, kept, count, arena);
    gsel_arena_free(&scratch);
    return rows;
}

gsel_row_strata gsel_row_strata_new(size_t rows, gsel_arena *arena)
{
    int bits = 1;
    while ((size_t)1 << bits < 4 * rows)
        bits++;
    return (gsel_row_strata){.labels = GSEL_NEW(arena, int, rows),
                             .firsts = GSEL_NEW(arena, int, rows),
                             .totals = GSEL_NEW(arena, double, rows),
                             .keys = GSEL_NEW(arena, uint64_t, rows),
                             .slots = GSEL_NEW(arena, int, (size_t)1 << bits),
                             .slot_bits = bits};
}

/* Numbers the distinct keys, which are below `range`, through a hash table. A slot holds one more
 * than its stratum's number. Keys that fit the table are their own slots. */
static void label_keys(gsel_row_strata *strata, size_t rows, uint64_t range)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t size = (size_t)1 << strata->slot_bits;
    memset(strata->slots, 0, (range <= size ? range : size) * sizeof *strata->slots);
    const uint64_t *keys = strata->keys;
    int *slots = strata->slots, count = 0;
    for (size_t i = 0; i < rows; i++) {
        size_t slot = range <= size ? keys[i] : keys[i] * golden_ratio >> (64 - strata->slot_bits);
        while (slots[slot] && keys[strata->firsts[slots[slot] - 1]] != keys[i])
            slot = (slot + 1) & (size - 1);
        if (!slots[slot]) {
            strata->firsts[count] = (int)i;
            slots[slot] = ++count;
        }
        strata->labels[i] = slots[slot] - 1;
    }
    strata->count = count;
}

void gsel_row_strata_find(gsel_row_strata *strata, const gsel_coded_rows *rows,
                          const double *weights, gsel_variable_set variables)
{
    size_t count = rows->count;
    uint64_t *keys = strata->keys, range = 1;
    memset(keys, 0, count * sizeof *keys);
    for (; variables; variables &= variables - 1) {
        int v = gsel_set_first(variables);
        uint64_t radix = rows->levels[v] + rows->has_gaps;
        if (range > UINT64_MAX / radix) {
            label_keys(strata, count, range);
            for (size_t i = 0; i < count; i++)
                keys[i] = strata->labels[i];
            range = strata->count;
        }
        const uint8_t *codes = gsel_coded_column(rows, v);
        for (size_t i = 0; i < count; i++)
            keys[i] = keys[i] * radix + codes[i];
        range *= radix;
    }
    label_keys(strata, count, range);
    memset(strata->totals, 0, strata->count * sizeof *strata->totals);
    for (size_t i = 0; i < count; i++)
        strata->totals[strata->labels[i]] += weights ? weights[i] : 1;
}
