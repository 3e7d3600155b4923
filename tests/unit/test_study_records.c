/* Sums, records, the journal and the queue, on random tallies and ledgers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine/queue.h"
#include "store/journal.h"
#include "study/record.h"
#include "support/check.h"

enum { REPLICATES = 23 };

typedef struct fixture {
    char path[32];
    gsel_study study;
    gsel_record_layout layout;
    gsel_arena arena;
} fixture;

static int set_up(void **state)
{
    fixture *own = *state = calloc(1, sizeof(fixture));
    strcpy(own->path, "/tmp/graphsel-XXXXXX");
    FILE *file = fdopen(mkstemp(own->path), "w");
    fprintf(file,
            "replicates: %d\nstore: estimates\ndata: {model: ising, groups: 2}\n"
            "methods: [sl, ba]\nsweep: {data.nodes: [3, 9, 5], ba.chains: [2, 4]}\n",
            REPLICATES);
    fclose(file);
    assert_ok(gsel_study_load(&own->study, own->path, &(gsel_study_options){0}, &err));
    gsel_bytes names = {0};
    gsel_record_put_names(&names, &own->study.outline);
    assert_ok(gsel_record_layout_read(&own->layout, gsel_cursor_of(&names), &own->study.outline,
                                      &own->arena, &err));
    gsel_bytes_free(&names);
    return 0;
}

static int tear_down(void **state)
{
    fixture *own = *state;
    unlink(own->path);
    gsel_study_free(&own->study);
    gsel_arena_free(&own->arena);
    free(own);
    return 0;
}

static double value_of(int replicate, size_t index)
{
    return sin(1 + replicate * 7.0 + (double)index);
}

/* Every fifth replicate fails; the rest get values that depend on the replicate alone. */
static void invent(gsel_tally *tally, const gsel_outline *outline, gsel_tasks tasks)
{
    assert_ok(gsel_tally_reset(tally, outline, tasks, &err));
    for (int place = 0; place < tasks.count; place++) {
        int replicate = tasks.first + place * tasks.step;
        tally->status[place] = replicate % 5 == 4 ? GSEL_TASK_FAILED : GSEL_TASK_OK;
        tally->reasons[place] = "singular";
        if (tally->status[place] == GSEL_TASK_FAILED)
            continue;
        tally->metrics[place] = value_of(replicate, 99);
        gsel_series *series = gsel_tally_series(tally, outline, GSEL_EDGE_ESTIMATE, true);
        series->count++;
        for (size_t i = 0; i < series->length; i++) {
            double value = i == 1 && replicate == 2 ? NAN : value_of(replicate, i);
            series->sums[i] = gsel_sum_add(series->sums[i], gsel_sum_of(value));
            series->estimates[place * series->length + i] = (float)value;
        }
    }
}

static void check_whole_arm(const gsel_tally *tally)
{
    const gsel_series *series = &tally->series[GSEL_EDGE_ESTIMATE];
    double sum = 0;
    for (int replicate = 0; replicate < REPLICATES; replicate++) {
        if (replicate % 5 == 4) {
            assert_string_equal(tally->reasons[replicate], "singular");
            assert_true(isnan(tally->metrics[replicate]));
            continue;
        }
        sum += value_of(replicate, 0);
        assert_true(tally->metrics[replicate] == value_of(replicate, 99));
        assert_true(series->estimates[replicate * series->length] == (float)value_of(replicate, 0));
    }
    assert_int_equal(series->count, 19);
    assert_near(gsel_series_mean(series, 0), sum / 19, 1e-9);
    assert_true(isnan(gsel_series_mean(series, 1)));
}

static void test_numbers_read_back(void **state)
{
    (void)state;
    const int64_t numbers[] = {0, -1, 63, 64, -65, 1000000000, INT64_MAX, INT64_MIN};
    gsel_bytes bytes = {0};
    for (int i = 0; i < 8; i++)
        gsel_bytes_put_number(&bytes, numbers[i]);
    gsel_cursor cursor = gsel_cursor_of(&bytes);
    for (int i = 0; i < 8; i++)
        assert_true(gsel_cursor_number(&cursor) == numbers[i] && !cursor.failed);
    gsel_cursor_number(&cursor);
    assert_true(cursor.failed);
    gsel_bytes_free(&bytes);
}

static void test_any_division_adds_up_to_the_same_sums(void **state)
{
    const gsel_outline *outline = &((fixture *)*state)->study.outline;
    gsel_tasks all = {4, 0, 1, REPLICATES};
    gsel_tally whole = {0}, part = {0}, added = {0};
    gsel_bytes bytes = {0};
    invent(&whole, outline, all);
    for (int step = 1; step <= REPLICATES; step++) {
        assert_ok(gsel_tally_reset(&added, outline, all, &err));
        for (int first = step - 1; first >= 0; first--) {
            invent(&part, outline,
                   (gsel_tasks){4, first, step, (REPLICATES - 1 - first) / step + 1});
            bytes.size = 0;
            gsel_record_put(&bytes, outline, &part);
            gsel_record record;
            assert_true(gsel_record_open(&record, outline, gsel_cursor_of(&bytes)));
            assert_true(gsel_record_add(record, &((fixture *)*state)->layout, outline,
                                        GSEL_STORE_ESTIMATES, &added));
        }
        check_whole_arm(&added);
        const gsel_series *series = &whole.series[GSEL_EDGE_ESTIMATE];
        assert_memory_equal(added.series[GSEL_EDGE_ESTIMATE].sums, series->sums,
                            8 * series->length);
    }
    gsel_bytes_free(&bytes);
    gsel_tally_free(&whole);
    gsel_tally_free(&part);
    gsel_tally_free(&added);
}

static void test_a_record_cut_short_is_refused(void **state)
{
    const gsel_outline *outline = &((fixture *)*state)->study.outline;
    gsel_tally tally = {0};
    gsel_bytes bytes = {0};
    invent(&tally, outline, (gsel_tasks){0, 2, 1, 4});
    gsel_record_put(&bytes, outline, &tally);
    for (size_t size = 0; size < bytes.size; size++) {
        gsel_record record;
        assert_ok(gsel_tally_reset(&tally, outline, (gsel_tasks){0, 0, 1, REPLICATES}, &err));
        assert_false(gsel_record_open(&record, outline, (gsel_cursor){bytes.data, size, false}) &&
                     gsel_record_add(record, &((fixture *)*state)->layout, outline,
                                     GSEL_STORE_ESTIMATES, &tally));
    }
    gsel_bytes_free(&bytes);
    gsel_tally_free(&tally);
}

static size_t tasks_in_journal(fixture *own)
{
    gsel_journal_reader reader;
    gsel_ledger ledger = gsel_ledger_new(&own->study.outline, &own->arena);
    assert_ok(gsel_journal_reader_open(&reader, own->path, &err));
    assert_ok(gsel_journal_scan(&reader, &own->study.outline, &ledger, &err));
    gsel_journal_reader_close(&reader);
    return ledger.done;
}

static void test_a_journal_cut_anywhere_keeps_its_whole_records(void **state)
{
    fixture *own = *state;
    const gsel_outline *outline = &own->study.outline;
    gsel_journal journal;
    gsel_tally tally = {0};
    gsel_bytes frames = {0};
    off_t ends[3];
    assert_ok(gsel_journal_open(&journal, own->path, gsel_journal_identity(outline, ""), outline, 0,
                                &err));
    for (int i = 0; i < 3; i++) {
        invent(&tally, outline, (gsel_tasks){0, 2 * i, 1, 2});
        frames.size = 0;
        gsel_journal_frame(&frames, outline, &tally);
        assert_ok(gsel_journal_append(&journal, frames.data, frames.size, &err));
        ends[i] = lseek(journal.file, 0, SEEK_END);
    }
    assert_ok(gsel_journal_append(&journal, frames.data, frames.size, &err)); /* a repeat */
    for (off_t size = lseek(journal.file, 0, SEEK_END); size >= 0; size--) {
        assert_int_equal(ftruncate(journal.file, size), 0);
        assert_int_equal(tasks_in_journal(own),
                         2 * ((size >= ends[0]) + (size >= ends[1]) + (size >= ends[2])));
    }
    gsel_journal_close(&journal);
    gsel_bytes_free(&frames);
    gsel_tally_free(&tally);
}

/* Hands out everything, entering it in `handed`. */
static void drain(gsel_queue *queue, gsel_ledger *handed, gsel_rng *rng)
{
    uint8_t done[REPLICATES];
    memset(done, GSEL_TASK_OK, sizeof done);
    gsel_bytes batch = {0};
    double last_cost = INFINITY;
    do {
        double budget = exp(-10 * gsel_rng_uniform(rng)), cost = 0;
        int tasks = 0;
        batch.size = 0;
        gsel_queue_next(queue, budget, &batch);
        for (size_t i = 0; i < batch.size / sizeof(gsel_assignment); i++) {
            gsel_assignment own = ((gsel_assignment *)batch.data)[i];
            assert_true(gsel_ledger_enter(handed, own.tasks, done));
            assert_true(own.cost <= last_cost);
            last_cost = own.cost;
            tasks += own.tasks.count;
            cost += own.tasks.count * own.cost;
        }
        assert_true(tasks == 1 || cost <= budget * (1 + 1e-9));
    } while (batch.size > 0);
    gsel_bytes_free(&batch);
}

static void test_shards_hand_out_each_missing_task_once_costly_first(void **state)
{
    fixture *own = *state;
    gsel_outline *outline = &own->study.outline;
    gsel_rng rng = test_rng(1);
    for (outline->shards = 1; outline->shards < 40; outline->shards += 3) {
        gsel_ledger before = gsel_ledger_new(outline, &own->arena);
        gsel_ledger handed = gsel_ledger_new(outline, &own->arena);
        for (int i = 0; i < 80; i++) {
            gsel_tasks task = {gsel_rng_below(&rng, outline->arms),
                               (int)gsel_rng_below(&rng, REPLICATES), 1, 1};
            gsel_ledger_enter(&before, task, &(uint8_t){GSEL_TASK_OK});
            gsel_ledger_enter(&handed, task, &(uint8_t){GSEL_TASK_OK});
        }
        for (outline->shard = 0; outline->shard < outline->shards; outline->shard++) {
            gsel_queue queue;
            assert_ok(gsel_queue_init(&queue, &own->study, &before, &own->arena, &err));
            drain(&queue, &handed, &rng);
        }
        assert_int_equal(handed.done, 9 * REPLICATES);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_read_back),
        TEST(test_any_division_adds_up_to_the_same_sums),
        TEST(test_a_record_cut_short_is_refused),
        TEST(test_a_journal_cut_anywhere_keeps_its_whole_records),
        TEST(test_shards_hand_out_each_missing_task_once_costly_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
