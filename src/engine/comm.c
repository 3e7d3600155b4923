#include "engine/comm.h"

#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/numeric.h"

/* Every call that overlaps another thread's is non-blocking and made under this lock, which needs
 * only MPI_THREAD_SERIALIZED. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static bool cores_are_oversubscribed;

#define IN_TURN(call)                                                                              \
    do {                                                                                           \
        pthread_mutex_lock(&turn);                                                                 \
        call;                                                                                      \
        pthread_mutex_unlock(&turn);                                                               \
    } while (0)

/* Between two polls. A collective spins at first, since its peers are usually microseconds away,
 * unless they need this core. Naps are a fraction of the wait so far, which bounds both the delay
 * and the polling. It never yields: that gives any busy program a whole time slice. */
static void pause_after(double waited, bool expected_soon)
{
    if (expected_soon && waited < (cores_are_oversubscribed ? 5e-6 : 6e-5))
        return;
    double nap = fmin(waited / 8, waited < 1 ? 1e-3 : 5e-3);
    nanosleep(&(struct timespec){.tv_nsec = 1 + (long)(1e9 * nap)}, NULL);
}

static void await(MPI_Request *request)
{
    double started = gsel_clock();
    for (int done = 0;; pause_after(gsel_clock() - started, true)) {
        IN_TURN(MPI_Test(request, &done, MPI_STATUS_IGNORE));
        if (done)
            return;
    }
}

void gsel_comm_abort(const char *message)
{
    fprintf(stderr, "graphsel: %s\n", message);
    _Exit(1);
}

static void *or_abort(void *memory)
{
    if (!memory)
        gsel_comm_abort("out of memory");
    return memory;
}

static void team_sum(void *context, int64_t *values, size_t count)
{
    const size_t most = 1 << 24;
    for (size_t first = 0; first < count; first += most) {
        MPI_Request request;
        IN_TURN(MPI_Iallreduce(MPI_IN_PLACE, values + first, (int)GSEL_MIN(most, count - first),
                               MPI_INT64_T, MPI_SUM, *(MPI_Comm *)context, &request));
        await(&request);
    }
}

static void team_gather(const gsel_team *team, void *items, size_t item_size, size_t count)
{
    if (item_size > INT_MAX || count > INT_MAX)
        gsel_comm_abort("this fit is too large to share among ranks; use threads on one rank");
    int *firsts = or_abort(calloc(2 * (size_t)team->ranks, sizeof(int)));
    int *counts = firsts + team->ranks;
    for (int rank = 0; rank < team->ranks; rank++) {
        firsts[rank] = (int)gsel_team_first(team, count, rank);
        counts[rank] = (int)gsel_team_first(team, count, rank + 1) - firsts[rank];
    }
    MPI_Datatype item;
    MPI_Request request;
    IN_TURN(MPI_Type_contiguous((int)item_size, MPI_BYTE, &item));
    IN_TURN(MPI_Type_commit(&item));
    IN_TURN(MPI_Iallgatherv(MPI_IN_PLACE, 0, item, items, counts, firsts, item,
                            *(MPI_Comm *)team->context, &request));
    await(&request);
    IN_TURN(MPI_Type_free(&item));
    free(firsts);
}

static void team_exchange(void *context, bool sends, int peer, void *bytes, size_t size)
{
    const size_t most = 1 << 27;
    MPI_Comm comm = *(MPI_Comm *)context;
    for (size_t done = 0; done < size; done += most) {
        char *part = (char *)bytes + done;
        int count = (int)GSEL_MIN(most, size - done);
        MPI_Request request;
        IN_TURN(sends ? MPI_Isend(part, count, MPI_BYTE, peer, 0, comm, &request)
                      : MPI_Irecv(part, count, MPI_BYTE, peer, 0, comm, &request));
        await(&request);
    }
}

static gsel_team team_of(MPI_Comm comm, int threads)
{
    MPI_Comm *kept = or_abort(malloc(sizeof(MPI_Comm)));
    *kept = comm;
    gsel_team team = {.threads = threads,
                      .context = kept,
                      .sum = team_sum,
                      .gather = team_gather,
                      .exchange = team_exchange};
    MPI_Comm_rank(comm, &team.rank);
    MPI_Comm_size(comm, &team.ranks);
    return team;
}

/* Each core is divided among the ranks that may run on it. */
static void look_at_node(gsel_node_share *place)
{
    cpu_set_t mine = gsel_cores_allowed();
    int users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &mine) != 0;
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place->rank);
    MPI_Comm_size(node, &place->ranks);
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);

    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &mine))
            share += 1.0 / users[core];
    const double rounding = 1e-9; /* so that three thirds make one */
    place->own_cores = fmin(share, gsel_cores_quota() / place->ranks) + rounding;
    cores_are_oversubscribed = place->own_cores < 1;
}

gsel_status gsel_comm_start(gsel_team *world, gsel_node_share *node, gsel_error *err)
{
    int support;
    MPI_Comm all;
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", false);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &support);
    MPI_Comm_dup(MPI_COMM_WORLD, &all);
    look_at_node(node);
    *world = team_of(all, GSEL_MAX((int)node->own_cores, 1));
    if (support < MPI_THREAD_SERIALIZED)
        return gsel_fail(err, GSEL_IO_FAILED, "this MPI library was built without threads");
    return GSEL_OK;
}

static void meet(const gsel_team *team)
{
    team_sum(team->context, &(int64_t){0}, 1);
}

void gsel_comm_end(gsel_team *world)
{
    meet(world);
    gsel_comm_free(world);
    MPI_Finalize();
}

gsel_team gsel_comm_split(const gsel_team *world, int colour)
{
    MPI_Comm part;
    meet(world);
    MPI_Comm_split(*(MPI_Comm *)world->context, colour, world->rank, &part);
    return team_of(part, world->threads);
}

void gsel_comm_free(gsel_team *team)
{
    if (team->context)
        MPI_Comm_free(team->context);
    free(team->context);
    team->context = NULL;
}

void gsel_comm_send(gsel_envelope to, const gsel_bytes *message)
{
    MPI_Request request;
    IN_TURN(MPI_Isend(message->data, (int)message->size, MPI_BYTE, to.rank, to.tag, MPI_COMM_WORLD,
                      &request));
    await(&request);
}

gsel_envelope gsel_comm_receive(gsel_envelope from, gsel_bytes *message)
{
    MPI_Message match;
    MPI_Status status;
    double started = gsel_clock();
    for (int found = 0;; pause_after(gsel_clock() - started, false)) {
        /* A probe that fails also takes in what has arrived, which a second probe then finds. */
        for (int probe = 0; probe < 2 && !found; probe++)
            IN_TURN(MPI_Improbe(from.rank == GSEL_ANY ? MPI_ANY_SOURCE : from.rank,
                                from.tag == GSEL_ANY ? MPI_ANY_TAG : from.tag, MPI_COMM_WORLD,
                                &found, &match, &status));
        if (found)
            break;
    }
    int size;
    MPI_Request request;
    IN_TURN(MPI_Get_count(&status, MPI_BYTE, &size));
    message->size = 0;
    void *room = or_abort(gsel_bytes_extend(message, (size_t)size));
    IN_TURN(MPI_Imrecv(room, size, MPI_BYTE, &match, &request));
    await(&request);
    return (gsel_envelope){status.MPI_SOURCE, status.MPI_TAG};
}
