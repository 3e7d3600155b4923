#include "study/ledger.h"

#include "base/bitset.h"

gsel_ledger gsel_ledger_new(const gsel_outline *outline, gsel_arena *arena)
{
    size_t replicates = (size_t)outline->replicates;
    return (gsel_ledger){
        .replicates = replicates,
        .bits = GSEL_NEW(arena, uint64_t, gsel_bitset_words(outline->arms * replicates))};
}

bool gsel_ledger_has(const gsel_ledger *ledger, size_t arm, int replicate)
{
    return gsel_bitset_has(ledger->bits, arm * ledger->replicates + replicate);
}

bool gsel_ledger_enter(gsel_ledger *ledger, gsel_tasks tasks, const uint8_t *status)
{
    for (int task = 0; task < tasks.count; task++)
        if (status[task] != GSEL_TASK_PENDING &&
            gsel_ledger_has(ledger, tasks.arm, tasks.first + task * tasks.step))
            return false;
    for (int task = 0; task < tasks.count; task++) {
        if (status[task] == GSEL_TASK_PENDING)
            continue;
        gsel_bitset_add(ledger->bits,
                        tasks.arm * ledger->replicates + tasks.first + task * tasks.step);
        ledger->done++;
        ledger->failed += status[task] == GSEL_TASK_FAILED;
    }
    return true;
}
