#include "cli/command.h"
#include "csv/field.h"
#include "store/data_set_files.h"
#include "store/fitted_file.h"
#include "study/study.h"

static const gsel_option options[] = {
    {"output", "DIR", "The folder to write to", .letter = 'o', .required = true},
    {"replicates", "N", .help = "Override the study's number of replicates"},
    {"seed", "N", .help = "Override the study's seed"},
    {"force", .help = "Replace files that are already there"},
    {GSEL_ENCODING_OPTION},
    {0},
};

/* With a NULL `suffix`, the header. */
static void write_index_row(FILE *index, const gsel_outline *outline, size_t design, int replicate,
                            const char *suffix)
{
    for (int i = 0; i < outline->key_count; i++) {
        const gsel_swept_key *key = &outline->keys[i];
        if (key->method != GSEL_DATA_KEY)
            continue;
        int value = gsel_outline_design_value(outline, design, i);
        gsel_csv_write_field(index, suffix ? key->values[value] : key->name);
        fputc(',', index);
    }
    if (suffix)
        fprintf(index, "%d,data%s,truth%s\n", replicate, suffix, suffix);
    else
        fputs("replicate,data,truth\n", index);
}

static gsel_status write_study(const gsel_folder *target, const gsel_study *study, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    FILE *index;
    gsel_status status = gsel_folder_create_file(target, "index", ".csv", &index, err);
    if (status != GSEL_OK)
        return status;
    write_index_row(index, outline, 0, 0, NULL);
    for (size_t design = 0; design < outline->designs; design++)
        for (int replicate = 0; replicate < outline->replicates && status == GSEL_OK; replicate++) {
            char suffix[64];
            snprintf(suffix, sizeof suffix, "-%zu-%d.csv", design, replicate);
            status = gsel_folder_write_data_set(target, design, replicate, suffix, err);
            if (status == GSEL_OK)
                write_index_row(index, outline, design, replicate, suffix);
        }
    if (gsel_folder_close_file(target, index, err) || status)
        return err->code;
    printf("Wrote the data sets and true graphs that %s/index.csv lists (%zu).\n", target->path,
           outline->designs * outline->replicates);
    return GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_study_options overrides = {.seed = gsel_option_text(arguments, "seed"),
                                    .replicates = gsel_option_text(arguments, "replicates"),
                                    .encoding = gsel_option_text(arguments, "encoding"),
                                    .read_fit = gsel_fitted_file_read};
    gsel_study study;
    gsel_status status = gsel_study_load(&study, arguments->operands[0], &overrides, err);
    gsel_folder target = {gsel_option_text(arguments, "output"),
                          gsel_option_given(arguments, "force"), &study};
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
        "rest of the truth. To fit a data set, give --group group if the design has several "
        "groups, --covariates 'x*' if it has covariates, and --set graph=bidirected if that is its "
        "reading.",
    .options = options,
    .run = run,
};
