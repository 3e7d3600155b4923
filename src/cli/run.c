#include <stdio.h>

#include "cli/run_modes.h"
#include "engine/memory.h"
#include "engine/signals.h"
#include "engine/study_run.h"
#include "report/summary.h"
#include "store/fitted_file.h"

static const gsel_option options[] = {
    {"output", "OUT.h5",
     "The results file; the same command again resumes it. With --only, that task's fit",
     .letter = 'o'},
    {"replicates", "N", .help = "Override the study's number of replicates; more extend the file"},
    {"seed", "N", .help = "Override the study's seed"},
    {"shard", "I/N", .help = "Run part I of N, counted from 0, for `graphsel merge` to join"},
    {"threads", "N", .help = "Threads for each rank; the default is its share of the cores"},
    {"force", .help = "Replace an output that holds another study, or other revisions"},
    {"retry-failed", .help = "Run the output's failed tasks again"},
    {"plan", .help = "Run nothing but a few trial tasks, and estimate time, memory and file size"},
    {"only", "KEY=VALUE",
     "Run one task and print its metrics: name its replicate, method and swept keys",
     .repeats = true},
    {"write-data", "DIR", .help = "With --only, also write the task's data set and truth as CSV"},
    {GSEL_ENCODING_OPTION},
    {0},
};

static gsel_status read_shard(const char *text, gsel_outline *outline, gsel_error *err)
{
    int length = 0;
    if (!text || (sscanf(text, "%7d/%7d%n", &outline->shard, &outline->shards, &length) == 2 &&
                  !text[length] && outline->shard >= 0 && outline->shard < outline->shards &&
                  outline->shards <= GSEL_MAX_SHARDS))
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "--shard must be I/N, with I from 0 to N - 1 and N up to %d, not '%s'",
                     GSEL_MAX_SHARDS, text);
}

/* Each rank reads the file for itself, so an edit during the start could part them. */
static gsel_status check_ranks_agree(const gsel_team *world, const gsel_study *study,
                                     const char *path, gsel_error *err)
{
    gsel_stream identity = gsel_stream_numbered(
        gsel_journal_identity(&study->outline, GSEL_VERSION), (uint64_t)study->outline.replicates);
    gsel_stream first = identity;
    gsel_team_broadcast(world, 0, &first, sizeof first);
    gsel_status status = GSEL_OK;
    if (first.key[3] != identity.key[3])
        status = gsel_fail(err, GSEL_BAD_INPUT,
                           "%s is not the same study on rank %d as on rank 0; give every node the "
                           "same files and the same graphsel",
                           path, world->rank);
    return gsel_team_agree(world, status, err);
}

static gsel_status load(const gsel_arguments *arguments, const gsel_team *world, gsel_study *study,
                        gsel_error *err)
{
    const char *path = arguments->operands[0];
    gsel_study_options overrides = {.seed = gsel_option_text(arguments, "seed"),
                                    .replicates = gsel_option_text(arguments, "replicates"),
                                    .needs_methods = true,
                                    .shows_output = gsel_option_given(arguments, "only"),
                                    .monitor.stop = gsel_signals_want_stop,
                                    .encoding = gsel_option_text(arguments, "encoding"),
                                    .read_fit = gsel_fitted_file_read};
    gsel_status status = gsel_study_load(study, path, &overrides, err);
    if (status == GSEL_OK)
        status = read_shard(gsel_option_text(arguments, "shard"), &study->outline, err);
    status = gsel_team_agree(world, status, err);
    return status == GSEL_OK ? check_ranks_agree(world, study, path, err) : status;
}

static gsel_status conclude(gsel_study_output *output, gsel_error *err)
{
    if (gsel_study_summary(stdout, output->path, err) != GSEL_OK)
        return err->code;
    if (output->results.ledger.failed == 0)
        return GSEL_OK;
    return gsel_fail(err, GSEL_NO_FIT,
                     "%zu of %zu tasks failed; `graphsel report %s --table failures` gives the "
                     "reasons, and --retry-failed runs them again",
                     output->results.ledger.failed, output->results.ledger.done, output->path);
}

static gsel_status run_study(const gsel_arguments *arguments, gsel_session *session,
                             const gsel_study *study, gsel_error *err)
{
    gsel_study_output output = {0};
    gsel_run_request request = {
        .path = gsel_option_text(arguments, "output"),
        .force = gsel_option_given(arguments, "force"),
        .reruns = {.failed = gsel_option_given(arguments, "retry-failed"), .edited = true}};
    gsel_status status = gsel_study_run(session, study, request, &output, err);
    if (status == GSEL_OK && session->team.rank == 0)
        status = conclude(&output, err);
    gsel_study_output_close(&output);
    return status;
}

static gsel_status check_options(const gsel_arguments *arguments, const gsel_study *study,
                                 gsel_error *err)
{
    bool only = gsel_option_given(arguments, "only"), plan = gsel_option_given(arguments, "plan");
    const char *output = gsel_option_text(arguments, "output");
    if (only && (plan || gsel_option_given(arguments, "shard")))
        return gsel_fail(err, GSEL_BAD_INPUT, "--only runs one task; leave out --plan and --shard");
    if (!only && gsel_option_given(arguments, "write-data"))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "--write-data needs --only; `graphsel simulate` writes every data set");
    if (!only && !plan && !output)
        return gsel_fail(err, GSEL_BAD_INPUT, "run needs a results file: add -o OUT.h5");
    return output ? gsel_output_spares_all(output, study->inputs, err) : GSEL_OK;
}

static gsel_status dispatch(const gsel_arguments *arguments, gsel_session *session,
                            const gsel_study *study, gsel_error *err)
{
    bool plans = gsel_option_given(arguments, "plan");
    gsel_status status = gsel_memory_check_study(study, plans ? 1 : session->team.threads, err);
    if (gsel_team_agree(&session->team, status, err) != GSEL_OK)
        return err->code;
    if (gsel_option_given(arguments, "only"))
        return gsel_run_only(arguments, session, study, err);
    if (plans)
        return gsel_run_plan(session, study, err);
    return run_study(arguments, session, study, err);
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    int threads = 0;
    if (gsel_option_integer(arguments, "threads", 1, GSEL_MAX_THREADS, &threads, err) != GSEL_OK)
        return err->code;
    gsel_session session;
    gsel_study study = {0};
    gsel_status status = gsel_session_start(&session, threads, err);
    if (status == GSEL_OK)
        status = load(arguments, &session.team, &study, err);
    if (status == GSEL_OK)
        status = check_options(arguments, &study, err);
    if (status == GSEL_OK)
        status = dispatch(arguments, &session, &study, err);
    gsel_study_free(&study);
    return gsel_session_end(&session, status);
}

const gsel_command gsel_run_command = {
    .name = "run",
    .operands = "STUDY.yaml",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Run a simulation study",
    .details =
        "It uses every core that it is allowed, and under mpirun or srun every rank; the "
        "results do not depend on how many. SIGUSR1 stops it with status 75, and without mpirun so "
        "do SIGTERM and Ctrl-C. Finished tasks are kept in OUT.h5.journal until the study is "
        "complete.",
    .options = options,
    .run = run,
};
