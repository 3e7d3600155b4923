#include "store/data_set_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "csv/field.h"
#include "dataset/data_write.h"
#include "dataset/graph_file.h"
#include "store/output.h"

typedef struct data_set {
    gsel_truth truth;
    gsel_data data;
    const char *suffix;
} data_set;

gsel_status gsel_folder_create_file(const gsel_folder *target, const char *kind, const char *suffix,
                                    FILE **out, gsel_error *err)
{
    gsel_arena arena = {0};
    const char *folder = gsel_output_path(target->path, "", &arena);
    const char *path = gsel_arena_printf(&arena, "%s/%s%s", target->path, kind, suffix);
    path = gsel_output_path(path, "", &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK && mkdir(folder, 0777) != 0 && errno != EEXIST)
        status = gsel_fail(err, GSEL_BAD_INPUT, "cannot make the folder %s: %s", target->path,
                           strerror(errno));
    if (status == GSEL_OK && target->force)
        status = gsel_output_spares_all(path, target->study->inputs, err);
    *out = status == GSEL_OK ? fopen(path, target->force ? "w" : "wx") : NULL;
    if (status == GSEL_OK && !*out)
        status = gsel_fail(err, GSEL_BAD_INPUT, "cannot write %s: %s%s", path, strerror(errno),
                           errno == EEXIST ? "; choose another folder, or give --force" : "");
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_folder_close_file(const gsel_folder *target, FILE *out, gsel_error *err)
{
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot write in %s: %s", target->path,
                         strerror(errno));
    return GSEL_OK;
}

static void write_data(FILE *out, const data_set *set)
{
    gsel_data_write(out, &set->data, set->data.shape.q > 1);
}

static void write_truth(FILE *out, const data_set *set)
{
    gsel_graph graph = gsel_data_order(&set->data);
    graph.edges = set->truth.graph.edges;
    gsel_graph_file_write(out, &graph, set->truth.weights);
}

static void write_flags(FILE *out, const char *const *names, const uint8_t *flags, int count)
{
    fputs("name,selected\n", out);
    for (int i = 0; i < count; i++) {
        gsel_csv_write_field(out, names[i]);
        fprintf(out, ",%d\n", flags[i]);
    }
}

static void write_vertices(FILE *out, const data_set *set)
{
    write_flags(out, set->data.names, set->truth.vertices, set->data.shape.p);
}

static void write_predictors(FILE *out, const data_set *set)
{
    write_flags(out, set->data.covariate_names, set->truth.predictors, set->data.shape.covariates);
}

static gsel_status write_file(const gsel_folder *target, const data_set *set, const char *kind,
                              void (*write)(FILE *, const data_set *), gsel_error *err)
{
    FILE *out;
    if (gsel_folder_create_file(target, kind, set->suffix, &out, err) != GSEL_OK)
        return err->code;
    write(out, set);
    return gsel_folder_close_file(target, out, err);
}

gsel_status gsel_folder_write_data_set(const gsel_folder *target, size_t design, int replicate,
                                       const char *suffix, gsel_error *err)
{
    data_set set = {.suffix = suffix};
    bool failed =
        gsel_study_draw(target->study, design, replicate, &set.truth, &set.data, NULL, err) ||
        write_file(target, &set, "data", write_data, err) ||
        write_file(target, &set, "truth", write_truth, err) ||
        (set.truth.vertices && write_file(target, &set, "vertices", write_vertices, err)) ||
        (set.truth.predictors && write_file(target, &set, "predictors", write_predictors, err));
    gsel_truth_free(&set.truth);
    gsel_data_free(&set.data);
    return failed ? err->code : GSEL_OK;
}
