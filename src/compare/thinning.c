#include "compare/thinning.h"

#include <string.h>

#include "base/stream.h"

/* Fills the thinned groups' starts. A subject that a large group keeps is kept in a smaller one. */
static void choose_rows(const gsel_data *data, size_t most, size_t *kept, gsel_data *thinned)
{
    size_t count = 0;
    for (int x = 0; x < data->shape.q; x++) {
        double share = (double)most / (double)gsel_data_rows(data, x);
        bool has_weight = false; /* every group must keep a row that counts */
        for (size_t row = data->group_start[x]; row < data->group_start[x + 1]; row++) {
            uint64_t bits = gsel_splitmix64(data->subjects ? (size_t)data->subjects[row] : row);
            if ((double)bits * 0x1p-64 < share || !has_weight) {
                kept[count++] = row;
                has_weight |= !data->row_weights || data->row_weights[row] > 0;
            }
        }
        thinned->group_start[x + 1] = thinned->shape.n = count;
    }
}

typedef struct copier {
    const size_t *kept;
    size_t from_rows, to_rows;
    gsel_arena *arena;
} copier;

/* NULL for NULL. */
static void *copy_kept(const copier *self, const void *from, size_t columns, size_t size)
{
    char *to = from ? gsel_arena_alloc(self->arena, columns * self->to_rows, size) : NULL;
    for (size_t column = 0; to && column < columns; column++)
        for (size_t i = 0; i < self->to_rows; i++)
            memcpy(to + (column * self->to_rows + i) * size,
                   (const char *)from + (column * self->from_rows + self->kept[i]) * size, size);
    return to;
}

/* Subjects must be numbered below the number of rows. */
static void renumber(gsel_data *thinned, size_t all_rows, gsel_arena *arena)
{
    int *numbers = GSEL_NEW(arena, int, all_rows), count = 0; /* from 1 */
    for (size_t row = 0; !arena->failed && row < thinned->shape.n; row++) {
        int *number = &numbers[thinned->subjects[row]];
        *number = *number ? *number : ++count;
        thinned->subjects[row] = *number - 1;
    }
}

gsel_data gsel_thinned(const gsel_data *data, size_t most, gsel_arena *arena)
{
    gsel_data thinned = *data;
    size_t *kept = GSEL_NEW(arena, size_t, data->shape.n);
    if (!kept)
        return thinned;
    choose_rows(data, most, kept, &thinned);
    if (thinned.shape.n == data->shape.n)
        return thinned;
    copier rows = {kept, data->shape.n, thinned.shape.n, arena};
    thinned.binary = copy_kept(&rows, data->binary, data->shape.p, sizeof(uint8_t));
    thinned.values = copy_kept(&rows, data->values, data->shape.p, sizeof(double));
    thinned.covariates = copy_kept(&rows, data->covariates, data->shape.covariates, sizeof(double));
    thinned.row_weights = copy_kept(&rows, data->row_weights, 1, sizeof(double));
    thinned.subjects = copy_kept(&rows, data->subjects, 1, sizeof(int));
    if (thinned.subjects)
        renumber(&thinned, data->shape.n, arena);
    return thinned;
}
