#include "api/fit.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/data_options.h"
#include "csv/source.h"
#include "dataset/graph_file.h"
#include "engine/memory.h"
#include "engine/usage.h"
#include "engine/watch.h"
#include "methods/table.h"
#include "report/summary.h"
#include "store/fit_output.h"
#include "store/output.h"

static const gsel_option options[] = {
    {"output", "OUT.h5", "The results file", .letter = 'o', .required = true},
    {"group", "COLUMN",
     .help = "The column that says which group each row is in; A,B crosses two or more"},
    {"row-weights", "COLUMN", .help = "The column of survey weights"},
    {"subject", "COLUMN",
     .help = "The column that says which rows are one person's, in one group or in several"},
    {"covariates", "COLUMNS", "Candidate predictors to adjust for", .repeats = true},
    {"method", "NAME", .help = "One of `graphsel methods`; by default the data decide"},
    {"set", "KEY=VALUE", "Change a setting of the method", .repeats = true},
    {"seed", "N", .help = "The seed of the random streams (default 1)"},
    {"draws", "N", .help = "Save up to N posterior draws of the weights, for the table draws"},
    {"sensitivity",
     .help = "Rerun under a sparser and a denser prior, and list the verdicts that move"},
    {"threads", "N",
     .help = "Threads for each rank (default: its share of the cores, or fewer for a short fit)"},
    {"memory", "MB",
     .help = "The memory that the fit may take on a node (default: all it is allowed)"},
    {"force", .help = "Fit again, and replace whatever the output holds"},
    {"columns", "COLUMNS", "The variables (default: every other column)", .repeats = true},
    {"exclude", "COLUMNS", "Columns to leave out", .repeats = true},
    {"as-is", "COLUMNS",
     "Accept these, though they look like identifiers, copies, scores, parts of a whole or design "
     "columns, or seem to hold missing-value codes or wild values",
     .repeats = true},
    {"ordinal", "COLUMNS", "Take these as ordered scales", .repeats = true},
    {"nominal", "COLUMNS", "Take these as categories with no order", .repeats = true},
    {"continuous", "COLUMNS", "Take these as measurements", .repeats = true},
    {"order", "WORDS", "The words of a scale, from least to most", .repeats = true},
    {"type", "TYPE",
     .help = "binary or continuous, for every variable (default: each one's values decide)"},
    {"missing", "CODES", "Values that mean missing, besides NA and empty cells", .repeats = true},
    {"ones", "VALUES", "Which value of a two-value coding is 1", .repeats = true},
    {"categories", "COLUMN,VALUES", "The order of one column's groups or levels", .repeats = true},
    {"alphabetical", "COLUMNS",
     "Of two words with no known order, take the later in the alphabet as 1", .repeats = true},
    {"tick-boxes", "COLUMNS", "Columns in which a blank is 0, where the file leaves that open",
     .repeats = true},
    {"complete-rows", .help = "Leave out rows with a missing value"},
    {"levels", "LABELS", "Use only these groups, in this order", .repeats = true},
    {"unlabelled", "ACTION", .help = "drop or keep the rows whose group label is blank"},
    {"drop-groups-under", "N", .help = "Leave out groups with fewer than N rows"},
    {"pool-groups-under", "N", .help = "Join groups with fewer than N rows into one"},
    {"header-line", "N", .help = "The line that holds the names (default: found)"},
    {"header-rows", "N",
     .help = "The rows of the header: names, then any units or wordings (default: found)"},
    {GSEL_ENCODING_OPTION},
    {"decimal-comma", .help = "Read 1,234 as a decimal where the file leaves that open"},
    {0},
};

typedef struct fitting {
    const gsel_arguments *arguments;
    const char *source, *output, *description;
    bool force;
    int megabytes; /* 0 unless --memory is given */
    gsel_session session;
    gsel_watch watch;
    gsel_fit_output existing;
    gsel_data data;
    gsel_fit *fit;
    gsel_arena arena;
} fitting;

typedef gsel_status graph_setter(gsel_fit *fit, const unsigned char *edges, gsel_error *err);

static gsel_status load_graph(fitting *work, const char *setting, graph_setter *set,
                              gsel_error *err)
{
    const char *path = gsel_settings_file(&work->fit->settings, setting);
    gsel_graph graph;
    if (path && (gsel_output_spares(work->output, path, err) ||
                 gsel_graph_file_load(path, gsel_option_text(work->arguments, "encoding"),
                                      &work->data, &graph, &work->arena, err) ||
                 set(work->fit, graph.edges, err)))
        return err->code;
    return GSEL_OK;
}

static gsel_status apply_settings(fitting *work, gsel_error *err)
{
    int seed = GSEL_DEFAULT_SEED, draws = 0;
    if (gsel_option_integer(work->arguments, "seed", 0, GSEL_MAX_SEED, &seed, err) ||
        gsel_fit_set_seed(work->fit, seed, err) ||
        gsel_option_integer(work->arguments, "draws", 1, INT_MAX, &draws, err) ||
        gsel_fit_set_draws(work->fit, draws, err) ||
        gsel_fit_set_sensitivity(work->fit, gsel_option_given(work->arguments, "sensitivity"), err))
        return err->code;
    const char *pair;
    for (int use = 0; (pair = gsel_option_use(work->arguments, "set", use)); use++) {
        int length = (int)strcspn(pair, "=");
        const char *key = gsel_arena_printf(&work->arena, "%.*s", length, pair);
        if (!pair[length])
            return gsel_fail(err, GSEL_BAD_INPUT, "--set takes KEY=VALUE, not '%s'", pair);
        if (gsel_arena_check(&work->arena, err) != GSEL_OK)
            return err->code;
        if (gsel_fit_set(work->fit, key, pair + length + 1, err) != GSEL_OK)
            return gsel_fail_also(err, err->code, "`graphsel methods %s` lists its settings.",
                                  work->fit->method->name);
    }
    if (load_graph(work, "structure", gsel_fit_set_structure, err) ||
        load_graph(work, "against", gsel_fit_set_against, err))
        return err->code;
    return GSEL_OK;
}

static gsel_status check_method_suits(const fitting *work, gsel_error *err)
{
    const gsel_fit *fit = work->fit;
    if (!fit->method->takes_missing && gsel_data_missing(&work->data) > 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s needs complete rows, and %s has missing values (%zu); give "
                         "--complete-rows to leave those rows out, or see `graphsel methods`",
                         fit->method->name, gsel_input_name(work->source),
                         gsel_data_missing(&work->data));
    return gsel_method_check_data(fit->method, &work->data, &fit->settings, err);
}

static gsel_status check_ranks_can_read(const fitting *work, gsel_error *err)
{
    struct stat file;
    bool is_stream = gsel_is_standard_input(work->source) ||
                     (stat(work->source, &file) == 0 && !S_ISREG(file.st_mode));
    if (is_stream && work->session.team.ranks > 1)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "each rank reads the data for itself, which it cannot do from %s; save "
                         "them as a file, or run without mpirun, which uses every core of one node",
                         gsel_input_name(work->source));
    return GSEL_OK;
}

static gsel_status prepare(fitting *work, gsel_error *err)
{
    const char *name = gsel_option_text(work->arguments, "method");
    const gsel_method *method; /* a mistyped name should not wait for a large file */
    gsel_data_options reading;
    if ((name && gsel_method_find(name, &method, err)) || check_ranks_can_read(work, err) ||
        gsel_memory_reserve_blas(err) ||
        gsel_data_options_parse(work->arguments, &reading, &work->arena, err) ||
        gsel_data_file_read(work->source, &reading, &work->data, &work->description, err) ||
        gsel_fit_create(&work->data, name, &work->fit, err) || apply_settings(work, err))
        return err->code;
    return check_method_suits(work, err);
}

/* Whether the same fit's stored results lack draws or reruns that the job wants. If so, the job
 * takes on those that they have, so that replacing them loses nothing. */
static bool asks_for_more(gsel_job *job, const gsel_estimate *stored)
{
    double available = gsel_estimate_scalar(stored, "draws_available");
    double saved = fmax(gsel_estimate_scalar(stored, "draws_saved"), 0);
    bool was_rerun = stored->fields[GSEL_SPARSER_VERDICT];
    bool more = fmin(job->draws_saved, available) > saved || job->wants_sensitivity > was_rerun;
    job->draws_saved = (int)fmin(fmax(job->draws_saved, saved), INT_MAX);
    job->wants_sensitivity |= was_rerun;
    return more;
}

/* Collective. Afterwards every rank knows whether there is anything to do. */
static gsel_status claim_output(fitting *work, const gsel_fit_record *record, gsel_error *err)
{
    const gsel_team *team = &work->session.team;
    gsel_fit_output *existing = &work->existing;
    gsel_status status = gsel_watch_open(&work->watch, &work->session, work->output,
                                         record->fingerprint, work->force, err);
    if (status == GSEL_OK && team->rank == 0 && !work->force)
        status = gsel_fit_output_claim(existing, work->output, record, err);
    if (existing->is_finished && asks_for_more(&work->fit->job, &existing->stored.estimate))
        existing->is_finished = false;
    if (existing->is_finished)
        fprintf(stderr, "%s already holds this fit, and is left as it is; --force fits it again.\n",
                work->output);
    if (existing->kept_as)
        fprintf(stderr,
                "%s holds this fit by revision %d of %s, and revision %d may give other results. "
                "Fitting again; the earlier results are kept as %s.\n",
                work->output, existing->stored.revision, record->method, record->revision,
                existing->kept_as);
    gsel_team_broadcast(team, 0, &work->fit->job.wants_sensitivity, sizeof(bool));
    gsel_team_broadcast(team, 0, &existing->is_finished, sizeof existing->is_finished);
    return gsel_team_agree(team, status, err);
}

static gsel_status conclude(fitting *work, const gsel_fit_record *record, gsel_error *err)
{
    gsel_watch_close(&work->watch, true); /* a pager or a closed pipe may never let printing end */
    return gsel_fit_summary(stdout, GSEL_FORMAT_TEXT, record, err);
}

/* Threads that start, and spin while they wait, cost a short fit more than they save. */
static int threads_worth_starting(const gsel_fit *fit, int available)
{
    const double seconds_per_thread = 0.05;
    double seconds = gsel_method_cost(fit->method, &fit->job.data->shape, &fit->settings).seconds;
    return (int)fmin(available, 1 + seconds / seconds_per_thread);
}

static gsel_status fit_and_write(fitting *work, gsel_error *err)
{
    gsel_fit *fit = work->fit;
    const gsel_team *team = &work->session.team;
    gsel_fit_record record = gsel_fit_record_of(fit->method, &fit->job, fit->seed);
    if (claim_output(work, &record, err) != GSEL_OK)
        return err->code;
    if (work->existing.is_finished)
        return team->rank == 0 ? conclude(work, &work->existing.stored, err) : GSEL_OK;

    fit->job.team = *team;
    if (!gsel_option_given(work->arguments, "threads"))
        fit->job.team.threads = threads_worth_starting(fit, team->threads);
    fit->job.simd = work->session.simd;
    fit->job.monitor = work->watch.monitor;
    if (gsel_memory_check(&work->session, fit->method, &fit->job, 1e6 * work->megabytes, err))
        return err->code;
    bool computes = team->rank == 0 || fit->method->spans_ranks;
    gsel_usage_announce(&work->session, computes ? fit->job.team.threads : 0);
    gsel_status status = gsel_fit_run(fit, err);
    if (status == GSEL_STOPPED)
        gsel_fail(err, status, "stopped; run the same command to go on");
    if (status != GSEL_OK || team->rank > 0)
        return status;

    record.estimate = fit->estimate;
    record.simd = gsel_simd_name(fit->job.simd);
    record.source = gsel_input_name(work->source);
    record.reading = work->description;
    record.columns = gsel_fit_columns_of(&work->data, &work->arena);
    if (gsel_arena_check(&work->arena, err) || gsel_fit_file_write(work->output, &record, err))
        return err->code;
    return conclude(work, &record, err);
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    fitting work = {.arguments = arguments,
                    .source = arguments->operands[0],
                    .output = gsel_option_text(arguments, "output"),
                    .force = gsel_option_given(arguments, "force")};
    int threads = 0;
    if (gsel_option_integer(arguments, "threads", 1, GSEL_MAX_THREADS, &threads, err) ||
        gsel_option_integer(arguments, "memory", 1, INT_MAX, &work.megabytes, err))
        return err->code;
    gsel_status status = gsel_session_start(&work.session, threads, err);
    if (status == GSEL_OK) {
        status =
            gsel_output_spares(work.output, work.source, err) ? err->code : prepare(&work, err);
        status = gsel_team_agree(&work.session.team, status, err);
    }
    if (status == GSEL_OK)
        status = fit_and_write(&work, err);

    gsel_watch_close(&work.watch, status == GSEL_OK);
    gsel_estimate_free(&work.existing.stored.estimate);
    gsel_fit_destroy(work.fit);
    gsel_data_free(&work.data);
    gsel_arena_free(&work.arena);
    return gsel_session_end(&work.session, status);
}

const gsel_command gsel_fit_command = {
    .name = "fit",
    .operands = "DATA.csv",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Select the graphs behind your data, and where groups differ",
    .details = "DATA.csv has a header and one row for each observation; - is standard input. "
               "It may also be a file of SPSS, Stata or SAS. COLUMNS is a list, "
               "separated by commas, of names, positions counted from 1, ranges such as q1:q9 or "
               "3-12, and wildcards such as 'SNP*'.",
    .options = options,
    .run = run,
};
