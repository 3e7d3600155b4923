#include "fit/data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "fit/levels.h"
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
            if (isinf(source->covariate_values[row * shape->covariates + i]))
                return gsel_fail(err, GSEL_BAD_INPUT, "covariate %d is infinite in row %zu", i,
                                 row);
    }
    return GSEL_OK;
}

static gsel_treatment treatment_of(const gsel_treatment *treatments, int column)
{
    return treatments ? treatments[column] : GSEL_AS_FOUND;
}

static gsel_status check_treatments(const gsel_treatment *treatments, int count, const char *what,
                                    gsel_error *err)
{
    for (int i = 0; i < count; i++)
        if ((unsigned)treatment_of(treatments, i) > GSEL_AS_CONTINUOUS)
            return gsel_fail(err, GSEL_BAD_INPUT, "%s %d has an unknown treatment", what, i);
    return GSEL_OK;
}

/* No levels, unless the covariate is nominal and has more than two. */
static gsel_levels covariate_levels(const gsel_observations *source, const gsel_annotations *notes,
                                    int covariate)
{
    gsel_levels levels = {0};
    if (treatment_of(notes->covariates, covariate) == GSEL_AS_NOMINAL)
        levels =
            gsel_levels_of(source->covariate_values + covariate, source->rows, source->covariates);
    return levels.count > 2 ? levels : (gsel_levels){0};
}

/* Makes room in the shape for what the treatments ask. */
static gsel_status apply_treatments(const gsel_observations *source, const gsel_annotations *notes,
                                    gsel_shape *shape, gsel_error *err)
{
    if (check_treatments(notes->variables, source->variables, "variable", err) ||
        check_treatments(notes->covariates, source->covariates, "covariate", err))
        return err->code;
    for (int i = 0; i < source->variables; i++)
        if (treatment_of(notes->variables, i) == GSEL_AS_ORDINAL ||
            treatment_of(notes->variables, i) == GSEL_AS_CONTINUOUS)
            shape->kind = GSEL_CONTINUOUS;
    for (int j = 0; j < source->covariates; j++) {
        int levels = covariate_levels(source, notes, j).count;
        if (levels > GSEL_MAX_COVARIATE_LEVELS)
            return gsel_fail(err, GSEL_BAD_INPUT, "the nominal covariate %d has over %d levels", j,
                             GSEL_MAX_COVARIATE_LEVELS);
        shape->covariates += GSEL_MAX(levels - 1, 0);
    }
    return GSEL_OK;
}

/* Copies one column of a table with this width, sorted by group, into `binary` or else `numbers`.
 */
static void copy_column(const gsel_observations *source, const double *column, size_t width,
                        const gsel_data *data, uint8_t *binary, double *numbers)
{
    size_t next[GSEL_MAX_GROUPS];
    memcpy(next, data->group_start, sizeof next);
    for (size_t row = 0; row < source->rows; row++) {
        size_t place = next[group_of(source, row)]++;
        double value = column[row * width];
        if (binary)
            binary[place] = isnan(value) ? GSEL_MISSING : (uint8_t)value;
        else
            numbers[place] = value;
    }
}

static gsel_variable_type type_of(gsel_treatment treatment, const double *values, size_t n)
{
    if (treatment == GSEL_AS_ORDINAL || treatment == GSEL_AS_CONTINUOUS)
        return treatment == GSEL_AS_ORDINAL ? GSEL_TYPE_ORDINAL : GSEL_TYPE_CONTINUOUS;
    gsel_levels levels = gsel_levels_of(values, n, 1);
    return treatment == GSEL_AS_NOMINAL && levels.count > 2 ? GSEL_TYPE_NOMINAL
                                                            : gsel_levels_type(&levels);
}

static gsel_status add_variables(const gsel_observations *source, const gsel_annotations *notes,
                                 gsel_data *data, gsel_error *err)
{
    size_t n = data->shape.n;
    for (int i = 0; i < source->variables; i++) {
        double *values = data->values ? data->values + i * n : NULL;
        copy_column(source, source->values + i, source->variables, data,
                    values ? NULL : data->binary + i * n, values);
        if (values &&
            gsel_data_set_type(data, i, type_of(treatment_of(notes->variables, i), values, n), err))
            return err->code;
    }
    return GSEL_OK;
}

static void add_covariates(const gsel_observations *source, const gsel_annotations *notes,
                           gsel_data *data)
{
    for (int j = 0, first = 0; j < source->covariates; j++) {
        gsel_levels levels = covariate_levels(source, notes, j);
        const char *name = gsel_arena_printf(&data->arena, "x%d", j + 1);
        copy_column(source, source->covariate_values + j, source->covariates, data, NULL,
                    data->covariates + first * data->shape.n);
        gsel_data_set_indicators(data, first, &levels);
        data->covariate_names[first] = name;
        data->covariate_set_names[first] = levels.count > 0 ? name : NULL;
        for (int level = 0; level < levels.count; level++)
            data->covariate_names[first + level] =
                gsel_arena_printf(&data->arena, "x%d=%.15g", j + 1, levels.values[level]);
        first += GSEL_MAX(levels.count, 1);
    }
}

static gsel_status add_weights(const gsel_observations *source, const double *weights,
                               gsel_data *data, gsel_error *err)
{
    for (size_t row = 0; row < source->rows; row++)
        if (!(weights[row] >= 0) || isinf(weights[row]))
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the weight of row %zu is negative, missing or infinite", row);
    data->row_weights = GSEL_NEW(&data->arena, double, source->rows);
    if (gsel_arena_check(&data->arena, err) != GSEL_OK)
        return err->code;
    copy_column(source, weights, 1, data, NULL, data->row_weights);
    return gsel_data_check_row_weights(data, err);
}

static gsel_status add_subjects(const gsel_observations *source, const int *subjects,
                                gsel_data *data, gsel_error *err)
{
    data->subjects = GSEL_NEW(&data->arena, int, source->rows);
    if (gsel_arena_check(&data->arena, err) != GSEL_OK)
        return err->code;
    size_t next[GSEL_MAX_GROUPS];
    memcpy(next, data->group_start, sizeof next);
    for (size_t row = 0; row < source->rows; row++) {
        if (subjects[row] < 0 || (size_t)subjects[row] >= source->rows)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "row %zu has the subject %d; subjects run from 0 to %zu", row,
                             subjects[row], source->rows - 1);
        data->subjects[next[group_of(source, row)]++] = subjects[row];
    }
    return GSEL_OK;
}

static gsel_status add_factors(const gsel_annotations *notes, gsel_data *data, gsel_error *err)
{
    int factors = notes->factors;
    if (factors < 0 || factors > GSEL_MAX_FACTORS || !notes->group_levels)
        return gsel_fail(err, GSEL_BAD_INPUT, "give up to %d factors, with each group's levels",
                         GSEL_MAX_FACTORS);
    for (int x = 0; x < data->shape.q; x++)
        for (int h = 0; h < x; h++)
            if (memcmp(notes->group_levels + x * factors, notes->group_levels + h * factors,
                       factors * sizeof(int)) == 0)
                return gsel_fail(err, GSEL_BAD_INPUT,
                                 "groups %d and %d have the same level of every factor", h, x);
    data->grouping.factors = factors;
    for (int i = 0; i < factors; i++) {
        data->grouping.names[i] = gsel_arena_printf(&data->arena, "f%d", i + 1);
        for (int x = 0; x < data->shape.q; x++) {
            data->grouping.levels[i][x] = notes->group_levels[x * factors + i];
            if (data->grouping.levels[i][x] < 0 || data->grouping.levels[i][x] >= GSEL_MAX_GROUPS)
                return gsel_fail(err, GSEL_BAD_INPUT,
                                 "the levels of factor %d must be from 0 to %d", i,
                                 GSEL_MAX_GROUPS - 1);
        }
    }
    return GSEL_OK;
}

static gsel_status fill(const gsel_observations *source, const gsel_annotations *notes,
                        gsel_data *data, gsel_error *err)
{
    gsel_shape shape = {GSEL_BINARY, source->variables, 1, source->covariates, 0};
    size_t sizes[GSEL_MAX_GROUPS] = {0};
    if (count_groups(source, &shape, sizes, err) || check_values(source, &shape, err) ||
        apply_treatments(source, notes, &shape, err) || gsel_data_init(data, shape, sizes, err) ||
        gsel_data_name_rest(data, err) || add_variables(source, notes, data, err) ||
        (notes->row_weights && add_weights(source, notes->row_weights, data, err)) ||
        (notes->subjects && add_subjects(source, notes->subjects, data, err)) ||
        (notes->factors && add_factors(notes, data, err)))
        return err->code;
    add_covariates(source, notes, data);
    return gsel_arena_check(&data->arena, err);
}

gsel_status gsel_data_create_annotated(const gsel_observations *observations,
                                       const gsel_annotations *annotations, gsel_data **data,
                                       gsel_error *err)
{
    *data = calloc(1, sizeof **data);
    if (!*data)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    gsel_status status =
        fill(observations, annotations ? annotations : &(gsel_annotations){0}, *data, err);
    if (status != GSEL_OK) {
        gsel_data_destroy(*data);
        *data = NULL;
    }
    return status;
}

gsel_status gsel_data_create(const gsel_observations *observations, gsel_data **data,
                             gsel_error *err)
{
    return gsel_data_create_annotated(observations, NULL, data, err);
}

const char *gsel_data_type(const gsel_data *data, int variable)
{
    return variable >= 0 && variable < data->shape.p
               ? gsel_type_name(data->variables[variable].type)
               : NULL;
}

void gsel_data_destroy(gsel_data *data)
{
    if (data)
        gsel_data_free(data);
    free(data);
}
