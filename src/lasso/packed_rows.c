#include "lasso/packed_rows.h"

#include "base/numeric.h"

enum { MAX_MERGED_COLUMNS = 22 };

static const uint8_t *column_of(const gsel_data *data, int group, int column)
{
    return data->binary + column * data->shape.n + data->group_start[group];
}

static void describe_columns(gsel_packed_rows *packed, const gsel_data *data, int group)
{
    for (int j = 0; j < packed->p; j++) {
        const uint8_t *values = column_of(data, group, j);
        size_t ones = 0;
#pragma omp simd reduction(+ : ones)
        for (size_t i = 0; i < packed->n; i++)
            ones += values[i];
        /* A tie goes by the first row, so that the packing is the same under either coding. */
        packed->flipped[j] = 2 * ones > packed->n || (2 * ones == packed->n && ones && values[0]);
        size_t rarer = GSEL_MIN(ones, packed->n - ones);
        double mean = packed->mean[j] = rarer ? (double)rarer / packed->n : 0;
        packed->scale[j] = rarer ? 1 / sqrt(mean * (1 - mean)) : 0;
    }
}

static bool reserve_rows(gsel_packed_rows *packed, size_t rows, gsel_arena *arena)
{
    size_t tiles = gsel_round_up(rows, GSEL_TILE_ROWS) / GSEL_TILE_ROWS;
    packed->rows = gsel_round_up(rows, GSEL_MAX_LANES);
    packed->weights = GSEL_NEW(arena, float, packed->rows);
    packed->bits = GSEL_NEW(arena, uint32_t, tiles * packed->p * GSEL_MAX_LANES);
    return !arena->failed;
}

static uint32_t *word_of(gsel_packed_rows *packed, size_t row, int column)
{
    return packed->bits + (row / GSEL_TILE_ROWS * packed->p + column) * GSEL_MAX_LANES +
           row % GSEL_MAX_LANES;
}

static int bit_of(size_t row)
{
    return (int)(row / GSEL_MAX_LANES % 32);
}

static void pack_rows(gsel_packed_rows *packed, const gsel_data *data, int group, gsel_arena *arena)
{
    if (!reserve_rows(packed, packed->n, arena))
        return;
    for (size_t i = 0; i < packed->n; i++)
        packed->weights[i] = 1;
    for (int j = 0; j < packed->p; j++) {
        const uint8_t *values = column_of(data, group, j);
        uint32_t flip = packed->flipped[j];
        for (size_t first = 0; first < packed->n; first += GSEL_MAX_LANES) {
            uint32_t *words = word_of(packed, first, j);
            size_t lanes = GSEL_MIN(packed->n - first, (size_t)GSEL_MAX_LANES);
#pragma omp simd
            for (size_t lane = 0; lane < lanes; lane++)
                words[lane] |= (values[first + lane] ^ flip) << bit_of(first);
        }
    }
}

/* Stores each distinct row once, with its count as weight. */
static void pack_cells(gsel_packed_rows *packed, const gsel_data *data, int group,
                       gsel_arena *arena)
{
    gsel_arena scratch = {0};
    size_t cells = (size_t)1 << packed->p, distinct = 0;
    uint32_t *codes = GSEL_NEW(&scratch, uint32_t, packed->n);
    uint32_t *counts = GSEL_NEW(&scratch, uint32_t, cells);
    arena->failed |= scratch.failed;
    if (scratch.failed)
        goto out;
    for (int j = 0; j < packed->p; j++) {
        const uint8_t *values = column_of(data, group, j);
        uint32_t flip = packed->flipped[j];
#pragma omp simd
        for (size_t i = 0; i < packed->n; i++)
            codes[i] |= (values[i] ^ flip) << j;
    }
    for (size_t i = 0; i < packed->n; i++)
        distinct += counts[codes[i]]++ == 0;
    if (!reserve_rows(packed, distinct, arena))
        goto out;
    for (size_t cell = 0, row = 0; cell < cells; cell++) {
        if (counts[cell] == 0)
            continue;
        for (int j = 0; j < packed->p; j++)
            *word_of(packed, row, j) |= (uint32_t)(cell >> j & 1) << bit_of(row);
        packed->weights[row++] = (float)counts[cell];
    }
out:
    gsel_arena_free(&scratch);
}

gsel_packed_rows gsel_pack_rows(const gsel_data *data, int group, gsel_arena *arena)
{
    int p = data->shape.p;
    gsel_packed_rows packed = {.p = p,
                               .n = gsel_data_rows(data, group),
                               .flipped = GSEL_NEW(arena, bool, p),
                               .mean = GSEL_NEW(arena, double, p),
                               .scale = GSEL_NEW(arena, double, p)};
    if (arena->failed)
        return packed;
    describe_columns(&packed, data, group);
    if (p <= MAX_MERGED_COLUMNS && (size_t)1 << p <= 64 * packed.n)
        pack_cells(&packed, data, group, arena);
    else
        pack_rows(&packed, data, group, arena);
    return packed;
}
