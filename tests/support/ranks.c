#include "support/ranks.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#include "support/check.h"

/* A sender waits until its bytes have been taken, as MPI's may. */
typedef struct channel {
    sem_t offered, taken;
    const void *bytes;
    size_t size;
} channel;

typedef struct member {
    gsel_team team;
    channel (*channels)[TEST_MAX_RANKS]; /* [from][to] */
    void (*body)(void *context, gsel_team team);
    void *context;
} member;

static void exchange(void *context, bool sends, int peer, void *bytes, size_t size)
{
    const member *self = context;
    int rank = self->team.rank;
    channel *way = sends ? &self->channels[rank][peer] : &self->channels[peer][rank];
    if (sends) {
        way->bytes = bytes;
        way->size = size;
        sem_post(&way->offered);
        sem_wait(&way->taken);
    } else {
        sem_wait(&way->offered);
        assert_int_equal(way->size, size);
        memcpy(bytes, way->bytes, size);
        sem_post(&way->taken);
    }
}

static void sum(void *context, int64_t *values, size_t count)
{
    const gsel_team *team = &((const member *)context)->team;
    gsel_arena arena = {0};
    int64_t *theirs = GSEL_NEW(&arena, int64_t, count);
    for (int rank = 1; rank < team->ranks; rank++) {
        gsel_team_pass(team, rank, 0, team->rank == 0 ? theirs : values, count * sizeof *values);
        for (size_t i = 0; team->rank == 0 && i < count; i++)
            values[i] += theirs[i];
    }
    for (int rank = 1; rank < team->ranks; rank++)
        gsel_team_pass(team, 0, rank, values, count * sizeof *values);
    gsel_arena_free(&arena);
}

static void gather(const gsel_team *team, void *items, size_t item_size, size_t count)
{
    for (int from = 0; from < team->ranks; from++) {
        size_t first = gsel_team_first(team, count, from);
        size_t size = (gsel_team_first(team, count, from + 1) - first) * item_size;
        for (int to = 0; to < team->ranks; to++)
            gsel_team_pass(team, from, to, (char *)items + first * item_size, size);
    }
}

static void *run_member(void *context)
{
    const member *self = context;
    self->body(self->context, self->team);
    return NULL;
}

void test_on_ranks(int ranks, int threads, void (*body)(void *context, gsel_team team),
                   void *context)
{
    channel channels[TEST_MAX_RANKS][TEST_MAX_RANKS];
    member members[TEST_MAX_RANKS];
    pthread_t running[TEST_MAX_RANKS];
    for (int from = 0; from < ranks; from++)
        for (int to = 0; to < ranks; to++) {
            sem_init(&channels[from][to].offered, 0, 0);
            sem_init(&channels[from][to].taken, 0, 0);
        }
    for (int rank = 0; rank < ranks; rank++) {
        gsel_team team = {threads, rank, ranks, &members[rank], sum, gather, exchange};
        members[rank] = (member){team, channels, body, context};
        assert_int_equal(pthread_create(&running[rank], NULL, run_member, &members[rank]), 0);
    }
    for (int rank = 0; rank < ranks; rank++)
        pthread_join(running[rank], NULL);
}
