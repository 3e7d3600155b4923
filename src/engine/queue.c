#include "engine/queue.h"

#include <stdlib.h>

enum { MOST_IN_A_BATCH = 8192 };

typedef struct gsel_costed_arm {
    double cost;
    size_t arm;
    bool is_outside; /* its cost is a guess, so each task is a batch */
} costed_arm;

static int costly_first(const void *first, const void *second)
{
    const costed_arm *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->arm > b->arm) - (a->arm < b->arm);
}

static bool is_done(const gsel_queue *queue, const gsel_tasks *tasks, int place)
{
    return queue->ledger &&
           gsel_ledger_has(queue->ledger, tasks->arm, tasks->first + place * tasks->step);
}

gsel_status gsel_queue_init(gsel_queue *queue, const gsel_study *study, const gsel_ledger *ledger,
                            gsel_arena *arena, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    *queue = (gsel_queue){outline, ledger, .by_data_set = study->generator,
                          .order = GSEL_NEW(arena, costed_arm, outline->arms)};
    if (!queue->order)
        return gsel_arena_check(arena, err);
    for (size_t arm = 0; arm < outline->arms; arm++) {
        gsel_tasks tasks = gsel_shard_tasks(outline, arm);
        double cost = gsel_study_cost(study, arm).seconds;
        int left = 0;
        for (int place = 0; place < tasks.count; place++)
            left += !is_done(queue, &tasks, place);
        queue->order[arm] = (costed_arm){
            cost, arm, study->methods[gsel_outline_method(outline, arm)].program != NULL};
        queue->tasks += tasks.count;
        queue->tasks_left += left;
        queue->cost += tasks.count * cost;
        queue->cost_left += left * cost;
    }
    if (!queue->by_data_set)
        qsort(queue->order, outline->arms, sizeof(costed_arm), costly_first);
    return GSEL_OK;
}

static void hand_out(gsel_queue *queue, gsel_assignment run, gsel_bytes *batch)
{
    queue->tasks_left -= run.tasks.count;
    queue->cost_left -= run.tasks.count * run.cost;
    gsel_bytes_put(batch, &run, sizeof run);
}

static void next_data_set(gsel_queue *queue, gsel_bytes *batch)
{
    const gsel_outline *outline = queue->outline;
    for (size_t before = queue->tasks_left; before > 0 && queue->tasks_left == before;) {
        for (size_t variant = 0; variant < outline->variants; variant++) {
            size_t arm = queue->position * outline->variants + variant;
            gsel_tasks task = {arm, queue->place, outline->shards, 1};
            if (gsel_shard_tasks(outline, arm).first == task.first % task.step &&
                !is_done(queue, &task, 0))
                hand_out(queue, (gsel_assignment){task, queue->order[arm].cost}, batch);
        }
        queue->place = (queue->place + 1) % outline->replicates;
        queue->position += queue->place == 0;
    }
}

static void next_within_budget(gsel_queue *queue, double budget, gsel_bytes *batch)
{
    for (int taken = 0; queue->tasks_left > 0;) {
        costed_arm next = queue->order[queue->position];
        gsel_tasks own = gsel_shard_tasks(queue->outline, next.arm);
        while (queue->place < own.count && is_done(queue, &own, queue->place))
            queue->place++;
        if (queue->place == own.count) {
            queue->position++;
            queue->place = 0;
            continue;
        }
        gsel_assignment run = {{own.arm, own.first + queue->place * own.step, own.step, 0},
                               next.cost};
        while (
            queue->place < own.count && !is_done(queue, &own, queue->place) &&
            (taken == 0 || (!next.is_outside && next.cost <= budget && taken < MOST_IN_A_BATCH))) {
            queue->place++;
            run.tasks.count++;
            taken++;
            budget -= next.cost;
        }
        if (run.tasks.count == 0)
            return;
        hand_out(queue, run, batch);
        if (next.is_outside)
            return;
    }
}

void gsel_queue_next(gsel_queue *queue, double budget, gsel_bytes *batch)
{
    if (queue->by_data_set)
        next_data_set(queue, batch);
    else
        next_within_budget(queue, budget, batch);
}
