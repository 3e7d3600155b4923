/* The ranks and threads that share one fit. Every rank runs the method on the same data; threads
 * join in through gsel_team_for. Sums are of integers, so no split of the work changes them. */
#ifndef GSEL_BASE_TEAM_H
#define GSEL_BASE_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { GSEL_MAX_THREADS = 4096 };

typedef struct gsel_team {
    int threads; /* on this rank */
    int rank, ranks;

    /* Collective calls, made only from the thread that called the method and only if ranks > 1. */
    void *context;
    void (*sum)(void *context, int64_t *values, size_t count);
    /* Rank r holds the items from gsel_team_first(team, count, r) on; afterwards all hold all. */
    void (*gather)(const struct gsel_team *team, void *items, size_t item_size, size_t count);
    /* Not collective: sends to `peer` or receives from it, which makes the opposite call. */
    void (*exchange)(void *context, bool sends, int peer, void *bytes, size_t size);
} gsel_team;

#define GSEL_TEAM_OF(count) ((gsel_team){.threads = (count), .ranks = 1})

/* Where a rank's share of `count` items starts; rank = ranks gives `count`. */
static inline size_t gsel_team_first(const gsel_team *team, size_t count, int rank)
{
    return count * (size_t)rank / (size_t)team->ranks;
}

/* `thread` is below team->threads and picks scratch space. It must not affect the result. */
typedef void gsel_team_body(void *context, size_t index, int thread);

/* Runs body on every index below `count`, over this rank's threads. */
void gsel_team_for(const gsel_team *team, size_t count, gsel_team_body *body, void *context);

void gsel_team_sum(const gsel_team *team, int64_t *values, size_t count);
void gsel_team_gather(const gsel_team *team, void *items, size_t item_size, size_t count);

/* Copies one rank's `bytes` to another's. Other ranks may make the call too, and do nothing. */
void gsel_team_pass(const gsel_team *team, int from, int to, void *bytes, size_t size);

void gsel_team_broadcast(const gsel_team *team, int root, void *bytes, size_t size);

/* Gives every rank the error of the lowest rank that has one, so that all leave together. */
gsel_status gsel_team_agree(const gsel_team *team, gsel_status status, gsel_error *err);

#endif
