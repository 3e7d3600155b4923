#include "select/selection.h"

/* Tuning. The wandering of a prior that learns is much of the error, and quick sweeps serve that
 * better than thorough ones. It also follows the ties of sure edges, which therefore need visits.
 */
static const gsel_schedule_tuning LEARNED_TUNING = {2, 0.5}, FIXED_TUNING = {2, 1};
enum { LEARNED_PAUSE_PERIOD = 4 };
enum { BURN_IN = 32, LEARNED_BURN_IN = 64, MAX_SWEEPS = 20000 };
/* Closing a batch looks at every term, which a large graph can afford less often. */
enum { SMALL_GRAPH = 100, SMALL_BATCH = 16, LARGE_BATCH = 64 };

static gsel_block_state place_state(const gsel_selection *selection, gsel_layout *terms,
                                    gsel_layout *rest)
{
    size_t count = selection->block_terms, sites = count * selection->sites_per_term;
    gsel_block_state state;
    state.terms.pattern = GSEL_PLACE(terms, uint64_t, count);
    state.terms.weights = GSEL_PLACE(terms, float, count * selection->q);
    state.terms.labels = GSEL_PLACE(terms, uint8_t, count * selection->q);
    state.rng = GSEL_PLACE(rest, gsel_rng, 1);
    state.clock = GSEL_PLACE(rest, gsel_batch_clock, 1);
    state.schedules = GSEL_PLACE(rest, gsel_site_schedule, sites);
    state.histories = GSEL_PLACE(rest, gsel_site_history, sites);
    state.uniforms = GSEL_PLACE(rest, float, (sites * GSEL_CARRIED));
    state.sums = GSEL_PLACE(rest, float, count * selection->q);
    return state;
}

static void add_states(gsel_selection *selection, gsel_state_kind terms_kind, gsel_sampler *sampler,
                       gsel_arena *arena)
{
    gsel_layout terms = {0}, rest = {0};
    place_state(selection, &terms, &rest);
    gsel_state all_terms = gsel_sampler_add_state(sampler, terms.size, terms_kind, arena);
    gsel_state all_rest = gsel_sampler_add_state(sampler, rest.size, GSEL_PER_BLOCK_PRIVATE, arena);
    selection->states = GSEL_NEW(arena, gsel_block_state, all_terms.items);
    for (size_t item = 0; item < all_terms.items && !arena->failed; item++) {
        terms = gsel_state_layout(&all_terms, item);
        rest = gsel_state_layout(&all_rest, item);
        selection->states[item] = place_state(selection, &terms, &rest);
        gsel_stream chain = gsel_stream_numbered(sampler->job->stream, item % sampler->chains);
        *selection->states[item].rng =
            gsel_rng_start(gsel_stream_numbered(chain, item / sampler->chains));
    }
}

static void list_columns(gsel_selection *selection, const gsel_data *data, bool splits_nominal,
                         gsel_arena *arena)
{
    int *first = selection->first_columns = GSEL_NEW(arena, int, selection->p + 1);
    for (int a = 0; first && a < selection->p; a++)
        selection->columns = first[a + 1] =
            first[a] + (splits_nominal ? gsel_variable_columns(&data->variables[a]) : 1);
    selection->variables = GSEL_NEW(arena, int, selection->columns);
    for (int a = 0; a < selection->p && !arena->failed; a++)
        for (int column = first[a]; column < first[a + 1]; column++)
            selection->variables[column] = a;
}

static void list_terms(gsel_selection *selection, int blocks, gsel_arena *arena)
{
    int columns = selection->columns, responses = 0;
    for (int block = 0; block < blocks; block++)
        responses = GSEL_MAX(responses, gsel_block_column(selection, block + 1) -
                                            gsel_block_column(selection, block));
    selection->block_terms = gsel_round_up((size_t)responses * columns, GSEL_MAX_LANES);
    gsel_term *next = selection->terms = GSEL_NEW(arena, gsel_term, selection->block_terms);
    for (int response = 0; next && response < responses; response++)
        for (int source = 0; source < columns; source++)
            *next++ = (gsel_term){(uint16_t)response, (uint16_t)source};
    while (next && next < selection->terms + selection->block_terms)
        *next++ = (gsel_term){(uint16_t)columns, 0};
}

static void count_siblings(gsel_selection *selection, int blocks, gsel_arena *arena)
{
    size_t count = selection->block_terms;
    selection->siblings = GSEL_NEW(arena, uint16_t, blocks * count);
    for (size_t i = 0; i < blocks * count && !arena->failed; i++) {
        gsel_term ends = gsel_selection_variables(selection, (int)(i / count), i % count);
        if (ends.response != ends.source)
            selection->siblings[i] = (uint16_t)(gsel_columns_of(selection, ends.response) *
                                                    gsel_columns_of(selection, ends.source) -
                                                1);
    }
}

static void add_scratch(gsel_selection *selection, int threads, gsel_arena *arena)
{
    size_t count = selection->block_terms;
    selection->scratch = GSEL_NEW(arena, gsel_sweep_scratch, threads);
    for (int thread = 0; thread < threads && !arena->failed; thread++)
        selection->scratch[thread] =
            (gsel_sweep_scratch){GSEL_NEW(arena, int, count), GSEL_NEW(arena, int, count),
                                 GSEL_NEW(arena, gsel_visit_range, selection->p)};
}

gsel_selection gsel_selection_new(gsel_selection_plan plan, gsel_sampler *sampler,
                                  gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    int p = job->data->shape.p, q = job->data->shape.q;
    gsel_selection selection = {
        .simd = job->simd,
        .tuning = plan.prior->learns ? LEARNED_TUNING : FIXED_TUNING,
        .p = p,
        .q = q,
        .least_batch = p <= SMALL_GRAPH ? SMALL_BATCH : LARGE_BATCH,
        .nodes_per_block = plan.nodes_per_block,
        .sites_per_term = plan.prior->joins_groups ? 1 : q,
        .groups_per_site = plan.prior->joins_groups ? q : 1,
    };
    list_columns(&selection, job->data, plan.splits_nominal, arena);
    if (arena->failed)
        return selection;
    list_terms(&selection, sampler->blocks, arena);
    if (selection.columns > p)
        count_siblings(&selection, sampler->blocks, arena);
    add_scratch(&selection, job->team.threads, arena);
    add_states(&selection, plan.gathered ? GSEL_PER_BLOCK_GATHERED : GSEL_PER_BLOCK_PRIVATE,
               sampler, arena);
    plan.prior_plan.terms = 2 * gsel_pairs(p);
    plan.prior_plan.block_terms = selection.block_terms;
    selection.prior =
        (gsel_bound_prior){plan.prior, plan.prior->create(plan.prior_plan, sampler, arena)};
    sampler->burn_in = plan.prior->learns ? LEARNED_BURN_IN : BURN_IN;
    sampler->max_sweeps = MAX_SWEEPS;
    sampler->least_batch = selection.least_batch;
    return selection;
}

gsel_block gsel_selection_block(const gsel_selection *selection, const gsel_step *step)
{
    const gsel_block_state *state = &selection->states[step->chain_block];
    gsel_block block = {step, selection->block_terms, selection->terms, state->terms,
                        .rng = state->rng};
    if (selection->siblings)
        block.siblings = selection->siblings + step->block * selection->block_terms;
    return block;
}

bool gsel_selection_pauses(const gsel_selection *selection, const gsel_step *step)
{
    return step->phase == GSEL_START || !selection->prior.of->learns ||
           step->age % LEARNED_PAUSE_PERIOD == 0;
}

void gsel_selection_count(const gsel_selection *selection, const gsel_block *block, int64_t *counts)
{
    if (selection->prior.of->count)
        selection->prior.of->count(selection->prior.context, block, counts);
}

void gsel_selection_update_prior(const gsel_selection *selection, const gsel_step *step,
                                 const int64_t *counts)
{
    if (selection->prior.of->update)
        selection->prior.of->update(selection->prior.context, step, counts);
}

/* Gives a site's mean probabilities over the batch (23), and schedules it for the next. */
static void close_site(const gsel_selection *selection, const gsel_step *step, size_t site,
                       int64_t next_batch, double *means)
{
    const gsel_block_state *state = &selection->states[step->chain_block];
    gsel_site_history *history = &state->histories[site];
    gsel_site_schedule schedule = state->schedules[site];
    int count = selection->groups_per_site;
    float *sums = state->sums + site * count, seen[GSEL_MAX_GROUPS];
    double sweeps = (double)state->clock->sweeps;
    double per_sum =
        1.0 / (GSEL_EMPTY_RATE(schedule) ? sweeps : GSEL_MAX(history->measurements, 1));
    /* If the period is longer than the batch, the offset decided whether it was measured. */
    double chance = GSEL_MIN(sweeps / (GSEL_PERIOD_MASK(schedule) + 1), 1);
    for (int x = 0; x < count; x++) {
        means[x] = sums[x] * per_sum;
        seen[x] = (float)GSEL_MIN(means[x] * chance, 1);
        sums[x] = 0;
    }
    if (history->measurements > 0)
        gsel_site_learn(history, seen, count);
    history->measurements = 0;
    state->schedules[site] = gsel_site_plan(history, step, next_batch, selection->tuning);
}

void gsel_selection_collect(const gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    const gsel_block_state *state = &selection->states[step->chain_block];
    int64_t next_batch = gsel_batch_length(selection->least_batch, step->sweep);
    /* (24): each of an edge's two ends brings half. */
    double sweeps = (double)state->clock->sweeps / 2;
    for (size_t index = 0; index < selection->block_terms && sweeps > 0; index++) {
        gsel_term ends = gsel_selection_variables(selection, step->block, index);
        if (ends.response == ends.source)
            continue;
        double means[GSEL_MAX_GROUPS];
        for (int site = 0; site < selection->sites_per_term; site++)
            close_site(selection, step, site * selection->block_terms + index, next_batch,
                       means + site);
        size_t pair = gsel_pair_index(selection->p, ends.response, ends.source);
        for (int x = 0; x < selection->q; x++)
            sums[x * gsel_pairs(selection->p) + pair] += gsel_fixed(means[x] * sweeps);
    }
    *state->clock = (gsel_batch_clock){.offset = gsel_rng_bits(state->rng)};
    if (step->block == 0 && selection->prior.of->collect)
        selection->prior.of->collect(selection->prior.context, step->chain, sums);
}
