/* The chain driver on every arrangement of ranks and threads, with a toy sampler that has a state
 * of each kind. */
#include "mcmc/chains.h"
#include "support/caller.h"
#include "support/check.h"
#include "support/ranks.h"

enum { P = 12, PAIRS = P * (P - 1) / 2, CHAINS = 4, MOST_BLOCKS = 5, STICKING_BLOCKS = 3 };

typedef struct hidden {
    gsel_rng rng;
    double sums[PAIRS];
    int sweeps;
} hidden;

typedef struct common {
    double rate, link_sum;
} common;

/* Each block tosses its own pairs at the chain's rate, which follows the blocks' last tosses. */
typedef struct toy {
    gsel_sampler sampler;
    gsel_state hidden, last_draws, heads, common;
    size_t link;
    bool sticks; /* until the run escalates, the last pair is present in odd chains alone */
} toy;

static void update_block(void *model, const gsel_step *step, int64_t *counts)
{
    const toy *self = model;
    hidden *own = gsel_state_item(&self->hidden, step->chain_block);
    const common *shared = gsel_state_item(&self->common, step->chain);
    if (step->age == 0)
        own->rng = test_rng((int)step->chain_block);
    own->sweeps++;
    for (int pair = step->block; pair < PAIRS; pair += self->sampler.blocks) {
        /* Some probabilities are too small to be followed, and some begin to be so late. */
        bool heads = gsel_rng_uniform(&own->rng) < shared->rate * pow(0.85, pair);
        if (self->sticks && !step->escalated && pair == PAIRS - 1)
            heads = step->chain % 2;
        own->sums[pair] += step->phase == GSEL_KEPT && heads;
        counts[0] += heads;
    }
    *(double *)gsel_state_item(&self->last_draws, step->chain_block) = gsel_rng_uniform(&own->rng);
    *(double *)gsel_state_item(&self->heads, step->chain_block) += gsel_rng_uniform(&own->rng);
}

static void update_shared(void *model, const gsel_step *step, const int64_t *counts)
{
    const toy *self = model;
    common *shared = gsel_state_item(&self->common, step->chain);
    double total = shared->rate + (double)counts[0] / PAIRS;
    for (size_t item = step->chain; item < self->last_draws.items; item += CHAINS)
        total += *(double *)gsel_state_item(&self->last_draws, item);
    shared->rate = total / (self->sampler.blocks + 2);
    shared->link_sum += step->phase == GSEL_KEPT ? shared->rate : 0;
}

static void collect(void *model, const gsel_step *step, int64_t *sums)
{
    const toy *self = model;
    gsel_move_sums(((hidden *)gsel_state_item(&self->hidden, step->chain_block))->sums, PAIRS,
                   sums);
    if (step->block == 0)
        gsel_move_sums(&((common *)gsel_state_item(&self->common, step->chain))->link_sum, 1,
                       sums + self->link);
}

typedef struct trial {
    int blocks;
    test_caller *caller; /* or NULL */
    gsel_status statuses[TEST_MAX_RANKS];
    int held[TEST_MAX_RANKS]; /* private items that each rank has written to */
    gsel_estimate estimate;
    double reported; /* a digest of the states that rank 0 is left with */
} trial;

static void run_on_rank(void *context, gsel_team team)
{
    trial *work = context;
    gsel_data data = {.shape = {.p = P, .q = 2}};
    gsel_estimate estimate = {.shape = data.shape};
    gsel_arena arena = {0};
    gsel_settings settings =
        test_settings((const gsel_setting *[]){gsel_chain_settings, NULL}, "", &arena);
    gsel_job job = {.data = &data, .settings = &settings, .team = team};
    if (work->caller && team.rank == 0)
        job.monitor = test_monitor(work->caller);

    toy self = {.sampler = gsel_sampler_new(&job, work->blocks),
                .sticks = work->blocks == STICKING_BLOCKS};
    gsel_sampler *sampler = &self.sampler;
    self.hidden = gsel_sampler_add_state(sampler, sizeof(hidden), GSEL_PER_BLOCK_PRIVATE, &arena);
    self.last_draws =
        gsel_sampler_add_state(sampler, sizeof(double), GSEL_PER_BLOCK_GATHERED, &arena);
    self.heads = gsel_sampler_add_state(sampler, sizeof(double), GSEL_PER_BLOCK, &arena);
    self.common = gsel_sampler_add_state(sampler, sizeof(common), GSEL_PER_CHAIN, &arena);
    self.link = gsel_sampler_track(sampler, GSEL_LINK_PROBABILITY);
    sampler->counts = 1;
    sampler->burn_in = 20;
    sampler->max_sweeps = 5000;
    sampler->escalation = (gsel_escalation){.watched = PAIRS, .max_sweeps = 5000};
    sampler->sweep_seconds = 2e-3; /* so that it is asked to stop within batches too */
    sampler->model = &self;
    sampler->update_block = update_block;
    sampler->update_shared = update_shared;
    sampler->collect = collect;
    work->statuses[team.rank] = gsel_chains_run(sampler, GSEL_OK, &estimate, &(gsel_error){0});

    for (size_t item = 0; item < self.hidden.items; item++) {
        work->held[team.rank] += ((hidden *)gsel_state_item(&self.hidden, item))->sweeps > 0;
        if (team.rank == 0)
            work->reported += *(double *)gsel_state_item(&self.heads, item) +
                              ((common *)gsel_state_item(&self.common, item % CHAINS))->rate;
    }
    if (team.rank == 0)
        work->estimate = estimate;
    else
        gsel_estimate_free(&estimate);
    gsel_arena_free(&arena);
}

static trial run_toy(int blocks, int ranks, int threads, test_caller *caller)
{
    trial work = {.blocks = blocks, .caller = caller};
    test_on_ranks(ranks, threads, run_on_rank, &work);
    int held = 0;
    for (int rank = 0; rank < ranks; rank++) {
        assert_int_equal(work.statuses[rank], work.statuses[0]);
        assert_true(work.held[rank] <= (blocks * CHAINS + ranks - 1) / ranks);
        held += work.held[rank];
    }
    assert_int_equal(held, blocks * CHAINS);
    return work;
}

static void assert_same_and_free(const trial *expected, trial *actual)
{
    const gsel_estimate *a = &expected->estimate, *b = &actual->estimate;
    assert_int_equal(actual->statuses[0], GSEL_OK);
    assert_near(actual->reported, expected->reported, 0);
    for (int i = 0; i < a->scalar_count; i++)
        assert_near(b->scalars[i].value, a->scalars[i].value, 0);
    for (gsel_field field = 0; field < GSEL_FIELDS; field++)
        if (a->fields[field])
            assert_memory_equal(a->fields[field], b->fields[field],
                                gsel_estimate_field_length(a, field) * sizeof(double));
    gsel_estimate_free(&actual->estimate);
}

static void every_team_gives_the_same_bits_and_each_rank_holds_its_own(void **state)
{
    (void)state;
    for (int blocks = 1; blocks <= MOST_BLOCKS; blocks += 2) {
        trial alone = run_toy(blocks, 1, 1, NULL);
        assert_near(gsel_estimate_scalar(&alone.estimate, "converged"), 1, 0);
        for (int ranks = 1; ranks <= 5; ranks++) {
            trial together = run_toy(blocks, ranks, ranks <= 2 ? 4 - ranks : 1, NULL);
            assert_same_and_free(&alone, &together);
        }
        gsel_estimate_free(&alone.estimate);
    }
}

static void a_checkpoint_resumes_on_any_other_team(void **state)
{
    (void)state;
    for (int blocks = 1; blocks <= MOST_BLOCKS; blocks += 2) {
        trial alone = run_toy(blocks, 1, 1, NULL), part;
        test_caller caller = {.stop_period = 3};
        int stops = 0;
        while ((part = run_toy(blocks, 1 + stops % 5, 1, &caller)).statuses[0] == GSEL_STOPPED)
            stops++;
        assert_true(stops > 5);
        assert_same_and_free(&alone, &part);
        gsel_estimate_free(&alone.estimate);
        gsel_arena_free(&caller.arena);
    }
}

static void only_a_slow_run_escalates_and_it_forgets_what_it_had_kept(void **state)
{
    (void)state;
    trial quick = run_toy(1, 1, 1, NULL), slow = run_toy(STICKING_BLOCKS, 1, 1, NULL);
    assert_near(gsel_estimate_scalar(&quick.estimate, "burn_in"), 20, 0);
    assert_true(gsel_estimate_scalar(&slow.estimate, "burn_in") > 1000);
    assert_near(slow.estimate.fields[GSEL_EDGE_PROBABILITY][PAIRS - 1], 0, 0.001);
    gsel_estimate_free(&quick.estimate);
    gsel_estimate_free(&slow.estimate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_team_gives_the_same_bits_and_each_rank_holds_its_own),
        cmocka_unit_test(a_checkpoint_resumes_on_any_other_team),
        cmocka_unit_test(only_a_slow_run_escalates_and_it_forgets_what_it_had_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
