/* `graphsel run --plan` */
#include "base/numeric.h"
#include "cli/run_modes.h"
#include "engine/memory.h"
#include "engine/plan.h"
#include "engine/progress.h"
#include "engine/trial.h"
#include "report/table.h"

/* The program with its libraries, MPI and buffers; and what SPRNG keeps for each replicate. */
static const double process_bytes = 6e7, bytes_per_replicate = 180;

static void print_counts(const gsel_outline *outline, const gsel_plan *plan)
{
    double cells = GSEL_MAX(outline->cells, 1);
    for (int key = 0; key < outline->key_count; key++)
        cells *= outline->keys[key].listed ? 1 : outline->keys[key].count;
    printf("cells       %.0f\nmethods     %d\nreplicates  %d\ntasks       %zu", cells,
           outline->method_count, outline->replicates, plan->all.tasks);
    if (outline->shards > 1)
        printf(" in shard %d/%d", outline->shard, outline->shards);
    printf("\n\n");
}

static gsel_status print_methods(const gsel_outline *outline, const gsel_plan *plan,
                                 gsel_error *err)
{
    gsel_table table = {.out = stdout, .format = GSEL_FORMAT_TEXT};
    gsel_table_header(&table, "method,tasks,core time,longest task,memory,from");
    for (int method = 0; method < outline->method_count; method++) {
        const gsel_method_plan *own = &plan->methods[method];
        gsel_table_text(&table, outline->labels[method]);
        gsel_table_number(&table, (double)own->tasks, 0);
        gsel_table_figure(&table, gsel_duration(own->seconds).text);
        gsel_table_figure(&table, gsel_duration(own->longest).text);
        gsel_table_figure(&table, gsel_size_of(own->bytes).text);
        gsel_table_text(&table, own->timed ? "trial tasks" : "a formula");
        gsel_table_end_row(&table);
    }
    return gsel_table_finish(&table, err);
}

static double wall_seconds(const gsel_plan *plan, double cores)
{
    return fmax(plan->all.seconds / cores, plan->all.longest);
}

/* Enough cores for about an hour, and twice the estimates, with five minutes for the stop signal.
 */
static void print_request(const gsel_plan *plan, double rank_bytes)
{
    double cores =
        fmax(1, fmin(ceil(plan->all.seconds / 3600), fmin((double)plan->all.tasks, 4096)));
    long minutes = lround(fmin(2 * wall_seconds(plan, cores) / 60, 1e12)) + 5;
    printf("request     sbatch --ntasks=%.0f --time=%ld:%02ld:00 --mem-per-cpu=%.0fM\n", cores,
           minutes / 60, minutes % 60, 100 * ceil(2 * rank_bytes / 1e8));
}

static void print_totals(const gsel_outline *outline, const gsel_plan *plan, int cores)
{
    /* Writing the file holds one arm's metrics twice. */
    double per_replicate = bytes_per_replicate + 2.0 * sizeof(double) * outline->metric_count;
    double process = process_bytes + per_replicate * outline->replicates + 64.0 * outline->arms;
    printf("\ntime        %s on one core", gsel_duration(plan->all.seconds).text);
    if (cores > 1)
        printf(", %s on these %d", gsel_duration(wall_seconds(plan, cores)).text, cores);
    printf("\nmemory      %s for each rank, and %s for each of its threads\n",
           gsel_size_of(process).text, gsel_size_of(plan->all.bytes).text);
    printf("file size   %s, and up to %s of journal while it runs\n",
           gsel_size_of(plan->file_bytes).text, gsel_size_of(plan->journal_bytes).text);
    print_request(plan, process + plan->all.bytes);
}

gsel_status gsel_run_plan(const gsel_session *session, const gsel_study *study, gsel_error *err)
{
    int64_t cores = session->team.threads;
    gsel_team_sum(&session->team, &cores, 1);
    if (session->team.rank > 0)
        return GSEL_OK;
    gsel_arena arena = {0};
    gsel_plan plan;
    gsel_status status = gsel_trial_of_programs(study, NULL, err); /* starts those that serve */
    if (status == GSEL_OK)
        status = gsel_plan_make(&plan, study, session->simd, &arena, err);
    if (status == GSEL_OK) {
        print_counts(&study->outline, &plan);
        status = print_methods(&study->outline, &plan, err);
        print_totals(&study->outline, &plan, (int)cores);
    }
    gsel_arena_free(&arena);
    return status;
}
