#include "fit/data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "graphsel/graphsel.h"

static int group_of(const gsel_observations *source, size_t row)
{
    return source->groups ? source->groups[row] : 0;
}

static gsel_status count_groups(const gsel_observations *source, gsel_shape *shape, size_t *sizes,
                                gsel_error *err)
{
    for (size_t row = 0; row < source->rows; row++) {
        int group = group_of(source, row);
        if (group < 0 || group >= GSEL_MAX_GROUPS)
            return gsel_fail(err, GSEL_BAD_INPUT, "row %zu is in group %d; groups run from 0 to %d",
                             row, group, GSEL_MAX_GROUPS - 1);
        sizes[group]++;
        shape->q = GSEL_MAX(shape->q, group + 1);
    }
    for (int group = 0; group < shape->q; group++)
        if (sizes[group] == 0)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "group %d has no rows; number the groups from 0 with no gaps", group);
    return GSEL_OK;
}

static gsel_status check_values(const gsel_observations *source, gsel_shape *shape, gsel_error *err)
{
    if (!source->values || (shape->covariates > 0 && !source->covariate_values))
        return gsel_fail(err, GSEL_BAD_INPUT, "the values or the covariates' values are NULL");
    for (size_t row = 0; row < source->rows; row++) {
        for (int i = 0; i < shape->p; i++) {
            double value = source->values[row * shape->p + i];
            if (isinf(value))
                return gsel_fail(err, GSEL_BAD_INPUT, "variable %d is infinite in row %zu", i, row);
            if (value != 0 && value != 1 && !isnan(value))
                shape->kind = GSEL_CONTINUOUS;
        }
        for (int i = 0; i < shape->covariates; i++)
            if (!isfinite(source->covariate_values[row * shape->covariates + i]))
                return gsel_fail(err, GSEL_BAD_INPUT,
                                 "covariate %d is missing or infinite in row %zu", i, row);
    }
    return GSEL_OK;
}

static void copy_rows(const gsel_observations *source, gsel_data *data)
{
    size_t next[GSEL_MAX_GROUPS], n = data->shape.n;
    memcpy(next, data->group_start, sizeof next);
    for (size_t row = 0; row < n; row++) {
        size_t place = next[group_of(source, row)]++;
        for (int i = 0; i < source->variables; i++) {
            double value = source->values[row * source->variables + i];
            if (data->binary)
                data->binary[i * n + place] = isnan(value) ? GSEL_MISSING : (uint8_t)value;
            else
                data->values[i * n + place] = value;
        }
        for (int i = 0; i < source->covariates; i++)
            data->covariates[i * n + place] =
                source->covariate_values[row * source->covariates + i];
    }
}

gsel_status gsel_data_create(const gsel_observations *observations, gsel_data **data,
                             gsel_error *err)
{
    gsel_shape shape = {GSEL_BINARY, observations->variables, 1, observations->covariates, 0};
    size_t sizes[GSEL_MAX_GROUPS] = {0};
    *data = calloc(1, sizeof **data);
    if (!*data)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    if (count_groups(observations, &shape, sizes, err) || check_values(observations, &shape, err) ||
        gsel_data_init(*data, shape, sizes, err) || gsel_data_name_rest(*data, err)) {
        gsel_data_destroy(*data);
        *data = NULL;
        return err->code;
    }
    copy_rows(observations, *data);
    return GSEL_OK;
}

void gsel_data_destroy(gsel_data *data)
{
    if (data)
        gsel_data_free(data);
    free(data);
}
