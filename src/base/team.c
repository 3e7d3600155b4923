#include "base/team.h"

#include <omp.h>
#include <string.h>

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

gsel_status gsel_team_agree(const gsel_team *team, gsel_status status, gsel_error *err)
{
    int64_t failures = status != GSEL_OK;
    gsel_team_sum(team, &failures, 1);
    if (failures == 0 || team->ranks == 1)
        return status;

    /* A sum in which one rank alone is not zero is a broadcast. */
    for (int rank = 0;; rank++) {
        union {
            gsel_error error;
            int64_t words[sizeof(gsel_error) / sizeof(int64_t) + 1];
        } sent = {.words = {0}};
        if (rank == team->rank && status != GSEL_OK) {
            sent.error.code = status;
            memcpy(sent.error.message, err->message, strlen(err->message));
        }
        gsel_team_sum(team, sent.words, sizeof sent.words / sizeof(int64_t));
        if (sent.error.code != GSEL_OK)
            return (*err = sent.error).code;
    }
}
