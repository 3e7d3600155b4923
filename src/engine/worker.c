#include "engine/worker.h"

#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "base/numeric.h"
#include "engine/comm.h"
#include "study/task.h"

typedef struct worker_state {
    const gsel_worker *worker;
    gsel_delivery delivery;
    gsel_bytes message, batch;
    gsel_tally tally;
    double delivered_at;
    gsel_error err;
} worker_state;

static bool leads(const worker_state *work)
{
    return work->worker->resources.team.rank == 0;
}

static void start_message(worker_state *work)
{
    work->delivery = (gsel_delivery){0};
    work->message.size = 0;
    gsel_bytes_extend(&work->message, sizeof(gsel_delivery));
    work->delivered_at = gsel_clock();
}

static void send_message(worker_state *work, const gsel_bytes *message, bool wants_batch)
{
    const gsel_worker *worker = work->worker;
    gsel_envelope master = {0, worker->tag};
    if (worker->master) {
        gsel_master_serve(worker->master, message, &work->batch);
        return;
    }
    gsel_comm_send(master, message);
    if (wants_batch)
        gsel_comm_receive(master, &work->batch);
}

static gsel_status deliver(worker_state *work, bool wants_batch)
{
    if (!leads(work))
        return GSEL_OK;
    if (work->message.failed)
        return gsel_fail(&work->err, GSEL_NO_MEMORY, "out of memory");
    if (work->message.size > INT_MAX)
        return gsel_fail(&work->err, GSEL_NO_MEMORY,
                         "one task's estimates pass 2 GB; set `store: metrics`");
    work->delivery.wants_batch = wants_batch;
    memcpy(work->message.data, &work->delivery, sizeof work->delivery);
    send_message(work, &work->message, wants_batch);
    start_message(work);
    return GSEL_OK;
}

/* Needs no memory, since that may be what ran out. */
static void resign(worker_state *work, gsel_status status)
{
    struct {
        gsel_delivery delivery;
        char text[sizeof work->err.message];
    } last = {.delivery.status = status};
    memcpy(last.text, work->err.message, sizeof last.text);
    send_message(work, &(gsel_bytes){.data = (uint8_t *)&last, .size = sizeof last}, false);
}

static gsel_status share_batch(worker_state *work)
{
    const gsel_team *team = &work->worker->resources.team;
    size_t size = work->batch.size;
    gsel_team_broadcast(team, 0, &size, sizeof size);
    gsel_status status = GSEL_OK;
    if (!leads(work)) {
        work->batch.size = 0;
        if (!gsel_bytes_extend(&work->batch, size))
            status = gsel_fail(&work->err, GSEL_NO_MEMORY, "out of memory");
    }
    if (gsel_team_agree(team, status, &work->err) != GSEL_OK)
        return work->err.code;
    gsel_team_broadcast(team, 0, work->batch.data, size);
    return GSEL_OK;
}

/* A batch that takes longer than predicted is delivered in parts, so that a kill costs little. */
static bool is_overdue(const worker_state *work)
{
    return work->worker->resources.team.ranks == 1 &&
           gsel_clock() - work->delivered_at > 3 * work->worker->batch_seconds;
}

/* Runs tasks from the front of the assignment, and takes them off it. */
static gsel_status run_some(worker_state *work, gsel_assignment *own)
{
    const gsel_worker *worker = work->worker;
    const gsel_outline *outline = &worker->study->outline;
    gsel_status status = gsel_tally_reset(&work->tally, outline, own->tasks, &work->err);
    status = gsel_team_agree(&worker->resources.team, status, &work->err);
    int done = 0;
    while (status == GSEL_OK && done < own->tasks.count && (done == 0 || !is_overdue(work))) {
        status = gsel_task_run(worker->study, &worker->resources, &work->tally, done, &work->err);
        done += status == GSEL_OK;
    }
    if (done == 0 || work->tally.arena.failed)
        return status;
    if (leads(work))
        gsel_journal_frame(&work->message, outline, &work->tally);
    work->delivery.tasks += done;
    work->delivery.cost += done * own->cost;
    own->tasks.first += done * own->tasks.step;
    own->tasks.count -= done;
    return status;
}

static gsel_status run_batch(worker_state *work)
{
    double started = gsel_clock(), predicted = 0;
    gsel_status status = GSEL_OK;
    gsel_assignment *own = (gsel_assignment *)work->batch.data;
    for (const void *end = work->batch.data + work->batch.size; own != end && !status; own++) {
        predicted += own->tasks.count * own->cost;
        while (own->tasks.count > 0 && status == GSEL_OK) {
            status = is_overdue(work) && work->delivery.tasks > 0 ? deliver(work, false) : GSEL_OK;
            if (status == GSEL_OK)
                status = run_some(work, own);
        }
    }
    /* Predictions can be far out, so the next batch is sized from this one's real time. */
    work->delivery.budget =
        predicted * fmin(8, work->worker->batch_seconds / (gsel_clock() - started));
    return status;
}

void gsel_worker_run(const gsel_worker *worker)
{
    worker_state work = {.worker = worker};
    start_message(&work);
    gsel_status status;
    do {
        status = gsel_team_agree(&worker->resources.team, deliver(&work, true), &work.err);
        if (status == GSEL_OK)
            status = share_batch(&work);
        if (status == GSEL_OK && work.batch.size > 0)
            status = run_batch(&work);
    } while (status == GSEL_OK && work.batch.size > 0);
    if (status != GSEL_OK && leads(&work)) {
        deliver(&work, false);
        resign(&work, work.err.code);
    }
    gsel_tally_free(&work.tally);
    gsel_bytes_free(&work.message);
    gsel_bytes_free(&work.batch);
}
