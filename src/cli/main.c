#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "cli/help.h"
#include "engine/blas.h"
#include "external/supervisor.h"
#include "report/table.h"

extern const gsel_command gsel_run_command, gsel_merge_command, gsel_simulate_command,
    gsel_fit_command, gsel_power_command, gsel_report_command, gsel_export_command,
    gsel_score_command, gsel_graph_command, gsel_methods_command;

/* In the order that users see. Each is defined in its own file. */
static const gsel_command *const commands[] = {&gsel_run_command,
                                               &gsel_merge_command,
                                               &gsel_simulate_command,
                                               &gsel_fit_command,
                                               &gsel_power_command,
                                               &gsel_report_command,
                                               &gsel_export_command,
                                               &gsel_score_command,
                                               &gsel_graph_command,
                                               &gsel_methods_command,
                                               NULL};

static bool binds_threads(const char *variable)
{
    static const char *const names[] = {
        "OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY=", "KMP_AFFINITY="};
    for (size_t i = 0; i < GSEL_COUNT(names); i++)
        if (strncmp(variable, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

/* Two libraries act on the environment as they load, so where they would do harm, start again with
 * another before either is set up. OpenMP may bind this thread to one core, which every later
 * thread inherits. OpenBLAS maps 128 MB for each core, and under ulimit -v waits for ever. */
static void restart_in_safe_environment(int argc, char **argv, char **environment)
{
    (void)argc;
    static char one_thread[] = "OPENBLAS_NUM_THREADS=1", one_openmp_thread[] = "OMP_NUM_THREADS=1";
    struct rlimit limit;
    bool harmful = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                   !(environment[0] && strcmp(environment[0], one_thread) == 0);
    size_t count = 0;
    for (; environment[count]; count++)
        harmful |= binds_threads(environment[count]);
    char **safe = harmful ? calloc(count + 3, sizeof *safe) : NULL, **next = safe;
    if (!safe)
        return;
    *next++ = one_thread;
    *next++ = one_openmp_thread;
    for (size_t i = 0; i < count; i++)
        if (!binds_threads(environment[i]))
            *next++ = environment[i];
    execve((const char *)getauxval(AT_EXECFN), argv, safe); /* NOLINT: it is a pointer */
    free(safe);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(
    int, char **, char **) = restart_in_safe_environment;

static gsel_status run_command(int argc, char **argv, gsel_error *err)
{
    gsel_spelling spelling = {.typed = argv[0]};
    gsel_spelling_offer(&spelling, "--help");
    gsel_spelling_offer(&spelling, "--version");
    const gsel_command *const *entry = commands;
    for (; *entry && strcmp((*entry)->name, argv[0]) != 0; entry++)
        gsel_spelling_offer(&spelling, (*entry)->name);
    const gsel_command *command = *entry;
    if (!command)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "unknown command '%s'; did you mean '%s'? `graphsel --help` lists them",
                         argv[0], spelling.nearest);
    gsel_arena arena = {0};
    gsel_arguments arguments;
    gsel_status status = gsel_arguments_parse(command, argc, argv, &arguments, &arena, err);
    if (status != GSEL_OK)
        gsel_fail_also(err, status, "See `graphsel %s --help`.", command->name);
    else if (arguments.wants_help)
        gsel_help_command(stdout, command);
    else
        status = command->run(&arguments, err);
    gsel_arena_free(&arena);
    return status;
}

static int exit_status(gsel_status status, const gsel_error *err)
{
    if (status == GSEL_OK)
        return 0;
    if (err->message[0])
        fprintf(stderr, "graphsel: %s\n", err->message);
    return status == GSEL_BAD_INPUT ? 2 : status == GSEL_STOPPED ? EX_TEMPFAIL : 1;
}

int main(int argc, char **argv)
{
    if (argc > GSEL_SUPERVISOR_WORDS && strcmp(argv[0], GSEL_SUPERVISOR_NAME) == 0)
        return gsel_supervise(argv);
    gsel_blas_use_one_thread();
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size fails a write, as a full disk does */
    gsel_error err = {0};
    gsel_status status = GSEL_OK;
    if (argc < 2) {
        gsel_help_overview(stderr, commands);
        status = GSEL_BAD_INPUT;
    } else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        gsel_help_overview(stdout, commands);
    } else if (!strcmp(argv[1], "--version")) {
        puts("graphsel " GSEL_VERSION);
    } else {
        status = run_command(argc - 1, argv + 1, &err);
    }
    fflush(stdout);
    return exit_status(status == GSEL_OK ? gsel_output_check(stdout, &err) : status, &err);
}
