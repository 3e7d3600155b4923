/* `graphsel run --only`: one task, named as a row of the `replicates` table names it. */
#include <math.h>
#include <string.h>

#include "base/spelling.h"
#include "cli/run.h"
#include "engine/signals.h"
#include "report/table.h"
#include "simulate/table.h"
#include "store/data_set_files.h"
#include "study/task.h"

/* -1 for whatever has not been named. */
typedef struct choice {
    int replicate, method, *values;
} choice;

static gsel_status choose_among(const char *name, const char *text, const char *const *values,
                                int count, int *position, gsel_error *err)
{
    gsel_spelling spelling = {.typed = text};
    for (*position = 0; *position < count; ++*position) {
        if (strcmp(values[*position], text) == 0)
            return GSEL_OK;
        gsel_spelling_offer(&spelling, values[*position]);
    }
    return gsel_fail(err, GSEL_BAD_INPUT, "--only: the study has no %s '%s'; did you mean '%s'?",
                     name, text, spelling.nearest);
}

static gsel_status choose_replicate(const gsel_outline *outline, const char *text, choice *chosen,
                                    gsel_error *err)
{
    int length = 0;
    if (sscanf(text, "%9d%n", &chosen->replicate, &length) == 1 && !text[length] &&
        chosen->replicate >= 0 && chosen->replicate < outline->replicates)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "--only: replicate must be from 0 to %d, not '%s'; --replicates gives more",
                     outline->replicates - 1, text);
}

/* What follows "NAME="; NULL if the pair has another name. */
static const char *value_of(const char *pair, const char *name)
{
    size_t length = strlen(name);
    return strncmp(pair, name, length) == 0 && pair[length] == '=' ? pair + length + 1 : NULL;
}

static gsel_status read_pair(const gsel_outline *outline, const char *pair, choice *chosen,
                             gsel_error *err)
{
    const char *text;
    if ((text = value_of(pair, "replicate")))
        return choose_replicate(outline, text, chosen, err);
    if ((text = value_of(pair, "method")))
        return choose_among("method", text, outline->labels, outline->method_count, &chosen->method,
                            err);
    for (int key = 0; key < outline->key_count; key++) {
        const gsel_swept_key *swept = &outline->keys[key];
        if ((text = value_of(pair, swept->name)))
            return choose_among(swept->name, text, swept->values, swept->count,
                                &chosen->values[key], err);
    }
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "--only takes replicate=N, method=LABEL or a swept KEY=VALUE, not '%s'", pair);
}

/* What has one possible value need not be named. */
static void complete(int *position, int count, const char *name, const char *example,
                     gsel_error *err)
{
    if (*position < 0 && count > 1)
        gsel_fail_also(err, GSEL_BAD_INPUT, "--only must name one task: add, say, --only %s=%s",
                       name, example);
    if (*position < 0)
        *position = 0;
}

static bool is_chosen(const gsel_outline *outline, const choice *chosen, size_t arm)
{
    bool same = gsel_outline_method(outline, arm) == chosen->method;
    for (int key = 0; same && key < outline->key_count; key++) {
        int value = gsel_outline_value(outline, arm, key);
        same = value < 0 || value == chosen->values[key];
    }
    return same;
}

static gsel_status find_task(const gsel_arguments *arguments, const gsel_outline *outline,
                             gsel_tasks *task, gsel_arena *arena, gsel_error *err)
{
    choice chosen = {-1, -1, GSEL_NEW(arena, int, outline->key_count)};
    if (!chosen.values)
        return gsel_arena_check(arena, err);
    for (int key = 0; key < outline->key_count; key++)
        chosen.values[key] = -1;
    const char *pair;
    for (int use = 0; (pair = gsel_option_use(arguments, "only", use)); use++)
        if (read_pair(outline, pair, &chosen, err) != GSEL_OK)
            return err->code;

    complete(&chosen.replicate, outline->replicates, "replicate", "0", err);
    complete(&chosen.method, outline->method_count, "method", outline->labels[0], err);
    for (int key = 0; key < outline->key_count; key++) {
        const gsel_swept_key *swept = &outline->keys[key];
        if (swept->method == GSEL_DATA_KEY || swept->method == chosen.method)
            complete(&chosen.values[key], swept->count, swept->name, swept->values[0], err);
    }
    *task = (gsel_tasks){.first = chosen.replicate, .step = 1, .count = 1};
    while (!is_chosen(outline, &chosen, task->arm))
        task->arm++;
    return err->code;
}

static gsel_status write_data(const gsel_folder *folder, const gsel_study *study, gsel_tasks task,
                              gsel_error *err)
{
    gsel_data_set set = {.suffix = ".csv"};
    bool failed = gsel_study_draw(study, gsel_outline_design(&study->outline, task.arm), task.first,
                                  &set.truth, &set.data, NULL, err) ||
                  gsel_folder_make(folder, err) || gsel_folder_write_data_set(folder, &set, err);
    gsel_truth_free(&set.truth);
    gsel_data_free(&set.data);
    return failed ? err->code : GSEL_OK;
}

static gsel_status print_task(const gsel_outline *outline, const gsel_tally *tally, gsel_error *err)
{
    if (tally->status[0] == GSEL_TASK_FAILED)
        return gsel_fail(err, GSEL_NO_FIT, "the task failed: %s", tally->reasons[0]);
    gsel_table table = {.out = stdout, .format = GSEL_FORMAT_CSV};
    gsel_table_header(&table, "metric,value");
    for (int metric = 0; metric < outline->metric_count; metric++) {
        if (isnan(tally->metrics[metric]))
            continue;
        gsel_table_text(&table, outline->metric_names[metric]);
        gsel_table_number(&table, tally->metrics[metric], GSEL_SIGNIFICANT);
        gsel_table_end_row(&table);
    }
    return gsel_table_finish(&table, err);
}

gsel_status gsel_run_only(const gsel_arguments *arguments, const gsel_session *session,
                          const gsel_study *study, gsel_error *err)
{
    const gsel_team *team = &session->team;
    gsel_folder folder = {gsel_option_text(arguments, "write-data"),
                          gsel_option_given(arguments, "force"), study->inputs};
    gsel_arena arena = {0};
    gsel_tasks task = {0};
    gsel_tally tally = {0};
    gsel_status status = find_task(arguments, &study->outline, &task, &arena, err);
    if (status == GSEL_OK && folder.path && team->rank == 0)
        status = write_data(&folder, study, task, err);
    if (status == GSEL_OK)
        status = gsel_tally_reset(&tally, &study->outline, task, err);
    status = gsel_team_agree(team, status, err);

    gsel_job resources = {
        .team = *team, .simd = session->simd, .monitor.stop = gsel_signals_stop_hook};
    if (status == GSEL_OK)
        status = gsel_task_run(study, &resources, &tally, 0, err);
    if (status == GSEL_OK && team->rank == 0)
        status = print_task(&study->outline, &tally, err);
    gsel_tally_free(&tally);
    gsel_arena_free(&arena);
    return status;
}
