/* Usage: mpirun -n 2 master_rate STUDY.yaml JOURNAL TASKS_PER_MESSAGE
 *
 * Loads the real master as thousands of workers would. Rank 1 runs one batch, then sends that
 * message again and again, with many requests in flight. Prints the tasks, the messages, the bytes
 * of each, and the master's processor seconds. */
#include <stdlib.h>

#include "base/clock.h"
#include "engine/comm.h"
#include "engine/master.h"
#include "engine/session.h"
#include "study/task.h"

enum { WORKERS = 64 };

static void require(gsel_status status, const gsel_error *err)
{
    if (status != GSEL_OK) {
        fprintf(stderr, "%s\n", err->message);
        exit(1);
    }
}

static gsel_bytes real_message(const gsel_study *study, int tasks)
{
    gsel_error err = {0};
    gsel_tally tally = {0};
    gsel_job resources = {.team = GSEL_TEAM_OF(1), .simd = gsel_simd_best()};
    require(gsel_tally_reset(&tally, &study->outline, (gsel_tasks){0, 0, 1, tasks}, &err), &err);
    for (int place = 0; place < tasks; place++)
        require(gsel_task_run(study, &resources, &tally, place, &err), &err);
    gsel_delivery delivery = {.tasks = tasks,
                              .budget = (tasks + 0.5) * gsel_study_cost(study, 0).seconds,
                              .wants_batch = true};
    gsel_bytes message = {0};
    gsel_bytes_put(&message, &delivery, sizeof delivery);
    gsel_journal_frame(&message, &study->outline, &tally);
    gsel_tally_free(&tally);
    return message;
}

static void pose_as_workers(const gsel_bytes *message)
{
    gsel_bytes batch = {0};
    for (int worker = 0; worker < WORKERS; worker++)
        gsel_comm_send((gsel_envelope){0, worker}, message);
    for (int left = WORKERS; left > 0;) {
        gsel_envelope worker = gsel_comm_receive((gsel_envelope){0, GSEL_ANY}, &batch);
        if (batch.size > 0)
            gsel_comm_send(worker, message);
        else
            left--;
    }
    gsel_bytes_free(&batch);
}

static void time_master(const gsel_study *study, const char *path, int tasks, size_t bytes)
{
    gsel_error err = {0};
    gsel_arena arena = {0};
    gsel_queue queue;
    gsel_journal journal;
    gsel_master master;
    require(gsel_queue_init(&queue, study, NULL, &arena, &err), &err);
    require(gsel_journal_open(&journal, path, (gsel_stream){{0}}, &study->outline, 0, &err), &err);
    gsel_master_init(&master, &queue, &journal, WORKERS);
    double started = gsel_thread_clock();
    gsel_master_serve_ranks(&master, WORKERS);
    require(gsel_journal_sync(&journal, &err), &err);
    require(master.error.code, &master.error);
    printf("%zu %zu %zu %g\n", master.tasks_done, master.tasks_done / tasks, bytes,
           gsel_thread_clock() - started);
    gsel_journal_close(&journal);
    gsel_arena_free(&arena);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    gsel_error err = {0};
    gsel_session session;
    gsel_study study;
    int tasks = atoi(argv[3]);
    require(gsel_session_start(&session, 1, &err), &err);
    require(gsel_study_load(&study, argv[1], &(gsel_study_options){0}, &err), &err);
    gsel_bytes message = real_message(&study, tasks);
    gsel_team_sum(&session.team, &(int64_t){0}, 1);
    if (session.team.rank == 0)
        time_master(&study, argv[2], tasks, message.size);
    else
        pose_as_workers(&message);
    gsel_bytes_free(&message);
    gsel_study_free(&study);
    return gsel_session_end(&session, GSEL_OK);
}
