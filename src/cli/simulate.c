#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "io/csv_field.h"
#include "io/data_write.h"
#include "io/graph_file.h"
#include "simulate/table.h"
#include "study/study.h"

static const gsel_option options[] = {
    {"output", "DIR", "The folder to write to", .letter = 'o', .required = true},
    {"replicates", "N", .help = "Override the study's number of replicates"},
    {"seed", "N", .help = "Override the study's seed"},
    {"force", .help = "Replace files that are already there"},
    {0},
};

typedef struct folder {
    const char *path;
    bool force;
} folder;

/* One data set, and what its files' names share. */
typedef struct drawn {
    gsel_truth truth;
    gsel_data data;
    const char *suffix;
} drawn;

static gsel_status create_file(const folder *target, const char *kind, const char *suffix,
                               FILE **out, gsel_error *err)
{
    gsel_arena arena = {0};
    const char *path = gsel_arena_printf(&arena, "%s/%s%s", target->path, kind, suffix);
    gsel_status status = gsel_arena_check(&arena, err);
    *out = path ? fopen(path, target->force ? "w" : "wx") : NULL;
    if (path && !*out)
        status = gsel_fail(err, GSEL_BAD_INPUT, "cannot write %s: %s%s", path, strerror(errno),
                           errno == EEXIST ? "; choose another folder, or give --force" : "");
    gsel_arena_free(&arena);
    return status;
}

static gsel_status close_file(const folder *target, FILE *out, gsel_error *err)
{
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot write in %s: %s", target->path,
                         strerror(errno));
    return GSEL_OK;
}

static void write_data(FILE *out, const drawn *set)
{
    gsel_data_write(out, &set->data);
}

static void write_truth(FILE *out, const drawn *set)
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

static void write_vertices(FILE *out, const drawn *set)
{
    write_flags(out, set->data.names, set->truth.vertices, set->data.shape.p);
}

static void write_predictors(FILE *out, const drawn *set)
{
    write_flags(out, set->data.covariate_names, set->truth.predictors, set->data.shape.covariates);
}

static gsel_status write_file(const folder *target, const drawn *set, const char *kind,
                              void (*write)(FILE *, const drawn *), gsel_error *err)
{
    FILE *out;
    if (create_file(target, kind, set->suffix, &out, err) != GSEL_OK)
        return err->code;
    write(out, set);
    return close_file(target, out, err);
}

static gsel_status write_files(const folder *target, const drawn *set, gsel_error *err)
{
    bool failed =
        write_file(target, set, "data", write_data, err) ||
        write_file(target, set, "truth", write_truth, err) ||
        (set->truth.vertices && write_file(target, set, "vertices", write_vertices, err)) ||
        (set->truth.predictors && write_file(target, set, "predictors", write_predictors, err));
    return failed ? err->code : GSEL_OK;
}

/* With a NULL `set`, the header. */
static void write_index_row(FILE *index, const gsel_outline *outline, size_t design, int replicate,
                            const drawn *set)
{
    for (int i = 0; i < outline->key_count; i++) {
        const gsel_swept_key *key = &outline->keys[i];
        if (key->method != GSEL_DATA_KEY)
            continue;
        int value = gsel_outline_value(outline, design * outline->variants, i);
        gsel_csv_write_field(index, set ? key->values[value] : key->name);
        fputc(',', index);
    }
    if (set)
        fprintf(index, "%d,data%s,truth%s\n", replicate, set->suffix, set->suffix);
    else
        fputs("replicate,data,truth\n", index);
}

static gsel_status write_replicate(const folder *target, const gsel_study *study, size_t design,
                                   int replicate, FILE *index, gsel_error *err)
{
    char suffix[64];
    snprintf(suffix, sizeof suffix, "-%zu-%d.csv", design, replicate);
    drawn set = {.suffix = suffix};
    gsel_status status =
        gsel_study_draw(study, design, replicate, &set.truth, &set.data, NULL, err);
    if (status == GSEL_OK)
        status = write_files(target, &set, err);
    if (status == GSEL_OK)
        write_index_row(index, &study->outline, design, replicate, &set);
    gsel_truth_free(&set.truth);
    gsel_data_free(&set.data);
    return status;
}

static gsel_status write_study(const folder *target, const gsel_study *study, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    if (mkdir(target->path, 0777) != 0 && errno != EEXIST)
        return gsel_fail(err, GSEL_BAD_INPUT, "cannot make the folder %s: %s", target->path,
                         strerror(errno));
    FILE *index;
    gsel_status status = create_file(target, "index", ".csv", &index, err);
    if (status != GSEL_OK)
        return status;
    write_index_row(index, outline, 0, 0, NULL);
    for (size_t design = 0; design < outline->designs; design++)
        for (int replicate = 0; replicate < outline->replicates && status == GSEL_OK; replicate++)
            status = write_replicate(target, study, design, replicate, index, err);
    if (close_file(target, index, err) || status)
        return err->code;
    printf("Wrote the data sets and true graphs that %s/index.csv lists (%zu).\n", target->path,
           outline->designs * outline->replicates);
    return GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    folder target = {gsel_option_text(arguments, "output"), gsel_option_given(arguments, "force")};
    gsel_study_options overrides = {.seed = gsel_option_text(arguments, "seed"),
                                    .replicates = gsel_option_text(arguments, "replicates"),
                                    .read_graph = gsel_graph_file_load};
    gsel_study study;
    gsel_status status = gsel_study_load(&study, arguments->operands[0], &overrides, err);
    if (status == GSEL_OK)
        status = write_study(&target, &study, err);
    gsel_study_free(&study);
    return status;
}

const gsel_command gsel_simulate_command = {
    .name = "simulate",
    .operands = "STUDY.yaml",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a study's data sets and true graphs as CSV",
    .details =
        "These are the data sets that `graphsel run` fits. data-D-R.csv and truth-D-R.csv "
        "hold replicate R of design D, both counted from 0; index.csv gives the swept keys of "
        "each. Where the model has them, vertices-D-R.csv and predictors-D-R.csv hold the "
        "rest of the truth.",
    .options = options,
    .run = run,
};
