#include "base/team.h"

#include <omp.h>
#include <string.h>

#include "base/numeric.h"

void gsel_team_for(const gsel_team *team, size_t count, gsel_team_body *body, void *context)
{
    if (team->threads == 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            body(context, index, 0);
        return;
    }
    size_t chunk = 1 + count / (32 * (size_t)team->threads);
#pragma omp parallel for num_threads(team->threads) schedule(dynamic, chunk)
    for (size_t index = 0; index < count; index++)
        body(context, index, omp_get_thread_num());
}

void gsel_team_sum(const gsel_team *team, int64_t *values, size_t count)
{
    if (team->ranks > 1 && count > 0)
        team->sum(team->context, values, count);
}

void gsel_team_gather(const gsel_team *team, void *items, size_t item_size, size_t count)
{
    if (team->ranks > 1 && item_size > 0)
        team->gather(team, items, item_size, count);
}

void gsel_team_pass(const gsel_team *team, int from, int to, void *bytes, size_t size)
{
    if (from != to && size > 0 && (team->rank == from || team->rank == to))
        team->exchange(team->context, team->rank == from, team->rank == from ? to : from, bytes,
                       size);
}

/* A sum in which one rank alone is not zero. */
void gsel_team_broadcast(const gsel_team *team, int root, void *bytes, size_t size)
{
    int64_t words[4096];
    for (size_t done = 0; team->ranks > 1 && done < size; done += sizeof words) {
        size_t part = GSEL_MIN(size - done, sizeof words), count = (part + 7) / 8;
        memset(words, 0, count * sizeof *words);
        if (team->rank == root)
            memcpy(words, (char *)bytes + done, part);
        gsel_team_sum(team, words, count);
        memcpy((char *)bytes + done, words, part);
    }
}

gsel_status gsel_team_agree(const gsel_team *team, gsel_status status, gsel_error *err)
{
    int64_t failures = status != GSEL_OK;
    gsel_team_sum(team, &failures, 1);
    if (failures == 0 || team->ranks == 1)
        return status;

    for (int rank = 0;; rank++) {
        gsel_status theirs = status;
        gsel_team_broadcast(team, rank, &theirs, sizeof theirs);
        if (theirs != GSEL_OK) {
            gsel_team_broadcast(team, rank, err, sizeof *err);
            return theirs;
        }
    }
}
