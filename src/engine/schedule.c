#include "engine/schedule.h"

#include <stdlib.h>

enum { MOST_IN_A_BATCH = 8192 };

typedef struct gsel_costed_arm {
    double cost;
    size_t arm;
} costed_arm;

static int costly_first(const void *first, const void *second)
{
    const costed_arm *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->arm > b->arm) - (a->arm < b->arm);
}

static bool is_done(const gsel_schedule *schedule, const gsel_tasks *tasks, int place)
{
    return schedule->ledger &&
           gsel_ledger_has(schedule->ledger, tasks->arm, tasks->first + place * tasks->step);
}

gsel_status gsel_schedule_init(gsel_schedule *schedule, const gsel_study *study,
                               const gsel_ledger *ledger, gsel_arena *arena, gsel_error *err)
{
    const gsel_outline *outline = &study->outline;
    *schedule =
        (gsel_schedule){outline, ledger, .order = GSEL_NEW(arena, costed_arm, outline->arms)};
    if (!schedule->order)
        return gsel_arena_check(arena, err);
    for (size_t arm = 0; arm < outline->arms; arm++) {
        gsel_tasks tasks = gsel_shard_tasks(outline, arm);
        double cost = gsel_study_cost(study, arm).seconds;
        int left = 0;
        for (int place = 0; place < tasks.count; place++)
            left += !is_done(schedule, &tasks, place);
        schedule->order[arm] = (costed_arm){cost, arm};
        schedule->tasks += tasks.count;
        schedule->tasks_left += left;
        schedule->cost += tasks.count * cost;
        schedule->cost_left += left * cost;
    }
    qsort(schedule->order, outline->arms, sizeof(costed_arm), costly_first);
    return GSEL_OK;
}

void gsel_schedule_next(gsel_schedule *schedule, double budget, gsel_bytes *batch)
{
    for (int taken = 0; schedule->tasks_left > 0;) {
        costed_arm next = schedule->order[schedule->position];
        gsel_tasks own = gsel_shard_tasks(schedule->outline, next.arm);
        while (schedule->place < own.count && is_done(schedule, &own, schedule->place))
            schedule->place++;
        if (schedule->place == own.count) {
            schedule->position++;
            schedule->place = 0;
            continue;
        }
        gsel_assignment run = {{own.arm, own.first + schedule->place * own.step, own.step, 0},
                               next.cost};
        while (schedule->place < own.count && !is_done(schedule, &own, schedule->place) &&
               (taken == 0 || (next.cost <= budget && taken < MOST_IN_A_BATCH))) {
            schedule->place++;
            run.tasks.count++;
            taken++;
            budget -= next.cost;
        }
        if (run.tasks.count == 0)
            return;
        schedule->tasks_left -= run.tasks.count;
        schedule->cost_left -= run.tasks.count * run.cost;
        gsel_bytes_put(batch, &run, sizeof run);
    }
}
