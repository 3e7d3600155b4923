#include "store/fit_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <zlib.h>

#include "base/numeric.h"
#include "store/h5.h"
#include "store/margins_file.h"

static const struct {
    const char *axis, *names, *values;
} scalar_paths[] = {
    [GSEL_DIAGNOSTICS] = {"diagnostic", "diagnostics/name", "diagnostics/value"},
    [GSEL_LIKELIHOOD] = {"statistic", "likelihood/name", "likelihood/value"},
};

static const char *const data_kinds[] = {
    [GSEL_BINARY] = "binary", [GSEL_CONTINUOUS] = "continuous"};

static gsel_stream hash_bytes(gsel_stream hash, const void *bytes, size_t size)
{
    return gsel_stream_numbered(hash, crc32_z(0, bytes, size));
}

static gsel_stream hash_data(gsel_stream hash, const gsel_data *data)
{
    size_t n = data->shape.n;
    for (int j = 0; j < data->shape.p; j++) {
        hash = gsel_stream_named(hash, data->names[j]);
        hash = data->shape.kind == GSEL_BINARY
                   ? hash_bytes(hash, data->binary + j * n, n)
                   : hash_bytes(hash, data->values + j * n, n * sizeof(double));
    }
    for (int x = 0; x < data->shape.q; x++)
        hash = gsel_stream_numbered(gsel_stream_named(hash, data->group_names[x]),
                                    gsel_data_rows(data, x));
    for (int j = 0; j < data->shape.covariates; j++)
        hash = hash_bytes(gsel_stream_named(hash, data->covariate_names[j]),
                          data->covariates + j * n, n * sizeof(double));
    return hash;
}

/* Adds nothing where these cannot change the results, so that such fits keep their fingerprints. */
static gsel_stream hash_design(gsel_stream hash, const gsel_method *method, const gsel_data *data)
{
    const gsel_grouping *grouping = &data->grouping;
    for (int j = 0; method->takes_any_type && j < data->shape.p; j++)
        hash = gsel_stream_numbered(hash, data->variables[j].type);
    for (int i = 0; grouping->factors > 1 && i < grouping->factors; i++)
        hash = hash_bytes(gsel_stream_named(hash, grouping->names[i]), grouping->levels[i],
                          data->shape.q * sizeof(int));
    if (data->subjects)
        hash = hash_bytes(hash, data->subjects, data->shape.n * sizeof *data->subjects);
    return data->row_weights ? hash_bytes(hash, data->row_weights, data->shape.n * sizeof(double))
                             : hash;
}

void gsel_fit_fingerprint(const gsel_fit_record *record, int revision,
                          char fingerprint[GSEL_FINGERPRINT_SIZE])
{
    /* Revision 0 adds nothing, as in the files that record none. */
    gsel_stream hash = revision ? gsel_stream_numbered(record->request, revision) : record->request;
    snprintf(fingerprint, GSEL_FINGERPRINT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.key[0],
             hash.key[1]);
}

static const char *weight_scale(const gsel_fit_record *record, const char *usual)
{
    for (size_t i = 0; i < record->setting_count; i++)
        if (strcmp(record->setting_values[i], "bidirected") == 0)
            return GSEL_CORRELATION;
    return usual ? usual : "on the method's own scale";
}

gsel_fit_record gsel_fit_record_of(const gsel_method *method, const gsel_job *job, int seed)
{
    const gsel_data *data = job->data;
    gsel_fit_record record = {.estimate.shape = data->shape,
                              .data = data,
                              .takes_any_type = method->takes_any_type,
                              .names = data->names,
                              .group_names = data->group_names,
                              .covariate_names = data->covariate_names,
                              .factor_names = data->grouping.names,
                              .method = method->name,
                              .revision = method->revision,
                              .simd = gsel_simd_name(job->simd),
                              .seed = seed,
                              .setting_count = job->settings->count,
                              .source = "",
                              .reading = ""};
    for (int x = 0; x < data->shape.q; x++)
        record.group_rows[x] = (int64_t)gsel_data_rows(data, x);
    for (size_t i = 0; i < record.setting_count; i++) {
        const gsel_value *value = &job->settings->values[i];
        record.setting_names[i] = value->setting->name;
        record.setting_values[i] = value->text ? value->text : "";
    }
    record.weight_scale = weight_scale(&record, method->weight_scale);

    gsel_stream hash =
        gsel_stream_named(gsel_stream_numbered((gsel_stream){0}, seed), method->name);
    hash = hash_data(gsel_settings_stream(job->settings, hash), data);
    hash = hash_design(hash, method, data);
    if (job->structure)
        hash = hash_bytes(hash, job->structure->edges,
                          job->structure->q * gsel_pairs(job->structure->p));
    if (job->against)
        hash = hash_bytes(hash, job->against->edges, job->against->q * gsel_pairs(job->against->p));
    record.request = hash;
    gsel_fit_fingerprint(&record, record.revision, record.fingerprint);
    return record;
}

static gsel_h5_axis axis_of(const gsel_estimate *estimate, gsel_axis axis)
{
    return (gsel_h5_axis){gsel_axis_names[axis], gsel_estimate_axis_length(estimate, axis)};
}

static gsel_h5_layout field_layout(const gsel_estimate *estimate, gsel_field field)
{
    const gsel_field_layout *layout = &gsel_field_layouts[field];
    return (gsel_h5_layout){
        .path = layout->path,
        .axes = {axis_of(estimate, layout->axes[0]), axis_of(estimate, layout->axes[1])}};
}

static gsel_h5_layout rows_layout(const gsel_estimate *estimate)
{
    return (gsel_h5_layout){"data/rows", GSEL_H5_INT64, {axis_of(estimate, GSEL_AXIS_GROUP)}, 0};
}

static void write_scalars(gsel_h5 *file, const gsel_estimate *estimate, gsel_scalar_table table)
{
    const char *names[GSEL_MAX_SCALARS];
    double values[GSEL_MAX_SCALARS];
    gsel_h5_axis axis = {scalar_paths[table].axis, 0};
    for (int i = 0; i < estimate->scalar_count; i++)
        if (estimate->scalars[i].table == table) {
            names[axis.length] = estimate->scalars[i].name;
            values[axis.length++] = estimate->scalars[i].value;
        }
    if (axis.length == 0)
        return;
    gsel_h5_write_strings(file, scalar_paths[table].names, axis, names);
    gsel_h5_write(file, (gsel_h5_layout){.path = scalar_paths[table].values, .axes = {axis}},
                  values);
}

static void write_description(gsel_h5 *file, const gsel_fit_record *record)
{
    const gsel_estimate *estimate = &record->estimate;
    gsel_h5_set_text(file, "method", record->method);
    gsel_h5_set_integer(file, "method_revision", record->revision);
    gsel_h5_set_integer(file, "seed", record->seed);
    gsel_h5_set_text(file, "simd", record->simd);
    gsel_h5_set_text(file, "source", record->source);
    gsel_h5_set_text(file, "data_kind", data_kinds[estimate->shape.kind]);
    gsel_h5_set_text(file, "weight_scale", record->weight_scale);
    gsel_h5_set_text(file, "reading", record->reading);
    gsel_h5_set_text(file, "notes", estimate->notes ? estimate->notes : "");
    gsel_h5_set_text(file, "fingerprint", record->fingerprint);

    gsel_h5_write_strings(file, "names/variables", axis_of(estimate, GSEL_AXIS_VARIABLE),
                          record->names);
    gsel_h5_write_strings(file, "names/groups", axis_of(estimate, GSEL_AXIS_GROUP),
                          record->group_names);
    gsel_h5_write_strings(file, "names/covariates", axis_of(estimate, GSEL_AXIS_COVARIATE),
                          record->covariate_names);
    if (estimate->factors > 0)
        gsel_h5_write_strings(file, "names/factors", axis_of(estimate, GSEL_AXIS_FACTOR),
                              record->factor_names);
    if (estimate->fields[GSEL_COMPARISON_P_VALUE])
        gsel_h5_write_strings(file, "names/tests", axis_of(estimate, GSEL_AXIS_TEST),
                              gsel_test_names);
    gsel_fit_columns_write(file, &record->columns);
    gsel_h5_write(file, rows_layout(estimate), record->group_rows);
    gsel_h5_axis settings = {"setting", record->setting_count};
    gsel_h5_write_strings(file, "settings/name", settings, record->setting_names);
    gsel_h5_write_strings(file, "settings/value", settings, record->setting_values);
}

gsel_status gsel_fit_file_write(const char *path, const gsel_fit_record *record, gsel_error *err)
{
    const gsel_estimate *estimate = &record->estimate;
    gsel_h5 file;
    gsel_h5_create(&file, path, GSEL_H5_FIT, err);
    write_description(&file, record);
    if (record->data)
        gsel_margins_write(&file, record->data, estimate, record->takes_any_type);
    if (record->data && estimate->fields[GSEL_COUNT_FITTED])
        gsel_fit_levels_write(&file, record->data);
    write_scalars(&file, estimate, GSEL_DIAGNOSTICS);
    write_scalars(&file, estimate, GSEL_LIKELIHOOD);
    for (gsel_field field = 0; field < GSEL_FIELDS; field++)
        if (estimate->fields[field])
            gsel_h5_write(&file, field_layout(estimate, field), estimate->fields[field]);
    return gsel_h5_close(&file);
}

static void read_scalars(gsel_h5 *file, gsel_estimate *estimate, gsel_scalar_table table)
{
    if (!gsel_h5_has(file, scalar_paths[table].names))
        return;
    int count;
    const char **names =
        gsel_h5_read_strings(file, scalar_paths[table].names, 0,
                             GSEL_MAX_SCALARS - estimate->scalar_count, &count, &estimate->arena);
    gsel_h5_layout layout = {.path = scalar_paths[table].values, .axes = {{"", count}}};
    const double *values = gsel_h5_read(file, layout, &estimate->arena);
    for (int i = 0; values && i < count; i++)
        gsel_estimate_set_scalar(estimate, table, names[i], values[i]);
}

static void read_settings(gsel_h5 *file, gsel_fit_record *record)
{
    gsel_arena *arena = &record->estimate.arena;
    int count;
    const char **names =
        gsel_h5_read_strings(file, "settings/name", 0, GSEL_MAX_SETTINGS, &count, arena);
    const char **values = gsel_h5_read_strings(file, "settings/value", count, count, &count, arena);
    record->setting_count = count;
    for (int i = 0; i < count; i++) {
        record->setting_names[i] = names[i];
        record->setting_values[i] = values[i];
    }
}

static void read_description(gsel_h5 *file, gsel_fit_record *record)
{
    gsel_estimate *estimate = &record->estimate;
    gsel_arena *arena = &estimate->arena;
    gsel_shape *shape = &estimate->shape;
    record->method = gsel_h5_text(file, "method", arena);
    if (gsel_h5_has_attribute(file, "method_revision"))
        record->revision = (int)gsel_h5_integer(file, "method_revision");
    record->seed = (int)gsel_h5_integer(file, "seed");
    record->simd = gsel_h5_text(file, "simd", arena);
    record->source = gsel_h5_text(file, "source", arena);
    bool binary = strcmp(gsel_h5_text(file, "data_kind", arena), data_kinds[GSEL_BINARY]) == 0;
    shape->kind = binary ? GSEL_BINARY : GSEL_CONTINUOUS;
    record->reading = gsel_h5_text(file, "reading", arena);
    const char *notes = gsel_h5_text(file, "notes", arena);
    estimate->notes = notes[0] ? notes : NULL;
    snprintf(record->fingerprint, sizeof record->fingerprint, "%s",
             gsel_h5_text(file, "fingerprint", arena));

    record->names =
        gsel_h5_read_strings(file, "names/variables", 1, GSEL_MAX_VARIABLES, &shape->p, arena);
    record->group_names =
        gsel_h5_read_strings(file, "names/groups", 1, GSEL_MAX_GROUPS, &shape->q, arena);
    record->covariate_names = gsel_h5_read_strings(file, "names/covariates", 0, GSEL_MAX_COVARIATES,
                                                   &shape->covariates, arena);
    if (gsel_h5_has(file, "names/factors"))
        record->factor_names = gsel_h5_read_strings(file, "names/factors", 1, GSEL_MAX_FACTORS,
                                                    &estimate->factors, arena);
    record->columns =
        gsel_fit_columns_read(file, shape, record->names, record->covariate_names, arena);
    const int64_t *rows = gsel_h5_read(file, rows_layout(estimate), arena);
    for (int x = 0; rows && x < shape->q; x++)
        shape->n += record->group_rows[x] = rows[x];
    read_settings(file, record);
    record->weight_scale =
        gsel_h5_has_attribute(file, "weight_scale") /* 0.1.0 did not write it */
            ? gsel_h5_text(file, "weight_scale", arena)
            : weight_scale(record, binary ? GSEL_LOG_ODDS_RATIO : GSEL_PARTIAL_CORRELATION);
}

static void read_fields(gsel_h5 *file, gsel_estimate *estimate)
{
    const char *trace = gsel_field_layouts[GSEL_TRACE_EDGES].path;
    if (gsel_h5_has(file, trace)) {
        estimate->chains = (int)gsel_h5_length(file, trace, 0);
        estimate->trace_points = (int)gsel_h5_length(file, trace, 1);
    }
    const char *drawn = gsel_field_layouts[GSEL_DRAW_WEIGHT].path;
    if (gsel_h5_has(file, drawn))
        estimate->drawn_weights = gsel_h5_length(file, drawn, 0);
    for (gsel_field field = 0; field < GSEL_FIELDS; field++) {
        gsel_h5_layout layout = field_layout(estimate, field);
        if (field == GSEL_EDGE_SELECTED || gsel_h5_has(file, layout.path))
            estimate->fields[field] = gsel_h5_read(file, layout, &estimate->arena);
    }
}

gsel_status gsel_fit_file_read(const char *path, gsel_fit_record *record, gsel_error *err)
{
    *record = (gsel_fit_record){0};
    gsel_h5 file;
    if (gsel_h5_open(&file, path, err) == GSEL_OK && file.kind != GSEL_H5_FIT)
        file.status = gsel_fail(err, GSEL_BAD_INPUT, "%s: holds a study, not a fit", path);
    read_description(&file, record);
    read_scalars(&file, &record->estimate, GSEL_DIAGNOSTICS);
    read_scalars(&file, &record->estimate, GSEL_LIKELIHOOD);
    if (gsel_h5_has(&file, gsel_field_layouts[GSEL_COUNT_FITTED].path))
        record->estimate.table_cells = gsel_fit_levels_read(
            &file, record->estimate.shape.p, &record->columns, &record->estimate.arena);
    read_fields(&file, &record->estimate);
    return gsel_h5_close(&file);
}
