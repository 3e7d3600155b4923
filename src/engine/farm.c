/* Every rank runs its workers on threads of their own. Rank 0 also has a thread that serves the
 * other ranks, and its first thread shows progress; both sleep most of the time. */
#include "engine/farm.h"

#include <stdatomic.h>

#include "base/numeric.h"
#include "engine/blas.h"
#include "engine/comm.h"
#include "engine/signals.h"
#include "engine/usage.h"
#include "engine/worker.h"

enum { STOP_TAG = GSEL_MAX_THREADS };

/* With many workers, batches lengthen to keep the master's load below this. */
static const double most_messages_per_second = 5000;

typedef struct farm {
    const gsel_team *world;
    gsel_master master;
    int remote_workers;
    atomic_bool stopping;
} farm;

typedef struct thread {
    pthread_t id;
    gsel_worker worker;
} thread;

static bool should_stop(void *context)
{
    return ((farm *)context)->stopping || gsel_signals_want_stop(NULL);
}

static void *work(void *worker)
{
    gsel_blas_join();
    gsel_worker_run(worker);
    return NULL;
}

static void *serve_other_ranks(void *context)
{
    farm *all = context;
    gsel_master_serve_ranks(&all->master, all->remote_workers);
    return NULL;
}

static void start(pthread_t *id, void *(*job)(void *), void *context)
{
    if (pthread_create(id, NULL, job, context) != 0)
        gsel_comm_abort("cannot start a thread; ask for fewer with --threads");
}

/* Returns when rank 0 says that the work has ended or must. */
static void await_the_end(farm *all)
{
    gsel_bytes nothing = {0};
    if (all->world->rank == 0) {
        gsel_master_oversee(&all->master);
        for (int rank = 1; rank < all->world->ranks; rank++)
            gsel_comm_send((gsel_envelope){rank, STOP_TAG}, &nothing);
    } else {
        gsel_comm_receive((gsel_envelope){0, STOP_TAG}, &nothing);
    }
    gsel_bytes_free(&nothing);
    all->stopping = true;
}

/* With fewer tasks than ranks, neighbouring ranks form one worker for each task. */
static gsel_team team_for(const gsel_team *world, size_t tasks)
{
    if (tasks >= (size_t)world->ranks)
        return GSEL_TEAM_OF(world->threads);
    return gsel_comm_split(world, (int)(world->rank * tasks / world->ranks));
}

/* Otherwise a rank has a worker for each thread, or for each task of its share if those are fewer.
 */
static int workers_for(const gsel_team *world, size_t tasks)
{
    size_t share =
        gsel_team_first(world, tasks, world->rank + 1) - gsel_team_first(world, tasks, world->rank);
    return (int)GSEL_MAX(1, GSEL_MIN(share, (size_t)world->threads));
}

static void run_threads(farm *all, gsel_worker pattern, thread *threads, int count)
{
    bool serves = all->world->rank == 0 && all->remote_workers > 0;
    if (serves)
        start(&threads[count].id, serve_other_ranks, all);
    int cores = pattern.resources.team.threads;
    for (int i = 0; i < count; i++) {
        gsel_worker *worker = &threads[i].worker;
        *worker = pattern;
        worker->tag = i;
        worker->resources.team.threads = cores * (i + 1) / count - cores * i / count;
        start(&threads[i].id, work, worker);
    }
    await_the_end(all);
    for (int i = 0; i < count + serves; i++)
        pthread_join(threads[i].id, NULL);
}

/* Only samplers give work to every rank of a team, and an outside program uses one core. */
static int busy_threads(const gsel_study *study, const gsel_team *team, int workers)
{
    bool spans_ranks = false, uses_threads = false;
    for (int i = 0; i < study->outline.method_count; i++) {
        spans_ranks |= study->methods[i].method->spans_ranks;
        uses_threads |= !study->methods[i].program;
    }
    if (team->rank > 0 && !spans_ranks)
        return 0;
    return uses_threads ? team->threads : workers;
}

static gsel_status run_tasks(const gsel_session *session, const gsel_study *study,
                             gsel_queue *queue, const gsel_journal *journal, size_t tasks,
                             thread *threads, gsel_error *err)
{
    const gsel_team *world = &session->team;
    gsel_team team = team_for(world, tasks);
    int own = workers_for(world, tasks);
    int64_t workers = team.rank == 0 ? own : 0;
    gsel_team_sum(world, &workers, 1);
    gsel_usage_announce(session, busy_threads(study, &team, own));

    farm all = {.world = world, .remote_workers = (int)workers - own};
    gsel_master_init(&all.master, queue, journal, (int)workers);
    gsel_worker pattern = {
        .study = study,
        .resources = {.team = team, .simd = session->simd, .monitor = {&all, .stop = should_stop}},
        .master = world->rank == 0 ? &all.master : NULL,
        .batch_seconds = fmax(GSEL_BATCH_SECONDS, (double)workers / most_messages_per_second)};
    run_threads(&all, pattern, threads, own);
    gsel_comm_free(&team);
    return world->rank == 0 ? gsel_master_finish(&all.master, err) : GSEL_OK;
}

gsel_status gsel_farm_run(const gsel_session *session, const gsel_study *study,
                          const gsel_ledger *ledger, const gsel_journal *journal, gsel_error *err)
{
    const gsel_team *world = &session->team;
    gsel_arena arena = {0};
    gsel_queue queue = {0};
    thread *threads = GSEL_NEW(&arena, thread, world->threads + 1);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK && world->rank == 0)
        status = gsel_queue_init(&queue, study, ledger, &arena, err);
    status = gsel_team_agree(world, status, err);
    int64_t tasks = (int64_t)queue.tasks_left;
    gsel_team_sum(world, &tasks, 1);
    if (status == GSEL_OK && tasks > 0)
        status = run_tasks(session, study, &queue, journal, (size_t)tasks, threads, err);
    gsel_arena_free(&arena);
    return status;
}
