#include "mcmc/selection.h"

#include "base/bitset.h"
#include "base/numeric.h"
#include "mcmc/membership.h"
#include "mcmc/selection_state.h"

/* A learned link is counted, not averaged, and is read only roughly; at full precision it alone
 * would set the length of a run. */
static const double LINK_LEEWAY = 4;

/* A learned prior leaves few slots in doubt, so sure ones would be most of the work. Its own
 * wandering is then most of the error, and quick sweeps serve that better than thorough ones. */
static const gsel_habits LEARNED_HABITS = {8, 0.5}, FIXED_HABITS = {2, 1};

enum { TRIAL_PERIOD = 2 };
enum { WARMING_SWEEPS = 8, BURN_IN = 32, LEARNED_BURN_IN = 64, MAX_SWEEPS = 20000 };

gsel_slot gsel_selection_slot(const gsel_selection *selection, size_t piece, size_t index)
{
    uint64_t *patterns = gsel_changes_of(selection, piece) + gsel_bitset_words(selection->slots);
    float *weights = (float *)(patterns + selection->slots);
    uint8_t *atoms = (uint8_t *)(weights + selection->slots * selection->q);
    return gsel_slot_at((gsel_slot){patterns, weights, atoms}, selection->q, index);
}

gsel_rng *gsel_selection_rng(const gsel_selection *selection, size_t piece)
{
    return &gsel_tally_of(selection, piece)->rng;
}

double gsel_selection_heat(const gsel_selection *selection, size_t piece, size_t index, int group)
{
    const gsel_record *records = gsel_records_of(selection, gsel_tally_of(selection, piece));
    return records[(selection->places > 1 ? group * selection->slots : 0) + index].heat;
}

bool gsel_selection_warming(const gsel_step *step)
{
    return step->age < WARMING_SWEEPS && step->sweep < 0;
}

bool gsel_selection_pauses(const gsel_selection *selection, const gsel_step *step)
{
    return gsel_selection_warming(step) ||
           2 * step->age % selection->habits.longest_hot_period == 0;
}

static void start_learned(gsel_selection *selection, const gsel_job *job, gsel_sampler *sampler,
                          gsel_arena *arena)
{
    int chains = gsel_chains_count(job->settings);
    size_t links = gsel_pairs(selection->q);
    selection->learned_size = gsel_round_up(sizeof(gsel_learned) + links * sizeof(double), 64);
    selection->prior_state = (gsel_state){gsel_arena_alloc(arena, chains, selection->learned_size),
                                          chains * selection->learned_size, GSEL_SHARED};
    for (int chain = 0; chain < chains && !arena->failed; chain++) {
        gsel_learned *state = gsel_learned_of(selection, chain);
        state->rng =
            gsel_rng_start(gsel_stream_numbered(gsel_stream_named(job->stream, "prior"), chain));
        state->sharing = gsel_sharing_draw(selection->p, selection->q,
                                           selection->plan.slab_variance, &state->rng);
        state->sharing.no_edges_extra = selection->plan.no_edges_extra;
        state->sharing.slab_limit = selection->plan.slab_limit;
        gsel_sharing_start(&state->sharing, &state->rng);
        sampler->counts = gsel_sharing_counts(&state->sharing);
    }
    sampler->probabilities += links;
    sampler->rest_leeway = LINK_LEEWAY;
}

static void list_ends(gsel_selection *selection)
{
    int nodes = selection->plan.nodes_per_unit;
    gsel_ends *ends = selection->ends;
    for (int a = 0; ends && a < (nodes ? nodes : selection->p); a++)
        for (int b = nodes ? 0 : a + 1; b < selection->p; b++)
            *ends++ = (gsel_ends){(uint16_t)a, (uint16_t)b};
    while (ends && ends < selection->ends + selection->slots)
        *ends++ = (gsel_ends){(uint16_t)selection->p, 0};
}

gsel_selection *gsel_selection_new(const gsel_job *job, gsel_selection_plan plan,
                                   gsel_sampler *sampler, gsel_arena *arena)
{
    gsel_selection *selection = GSEL_NEW(arena, gsel_selection, 1);
    if (!selection)
        return NULL;
    int p = job->data->shape.p, q = job->data->shape.q, chains = gsel_chains_count(job->settings);
    int nodes = plan.nodes_per_unit, units = nodes ? (p + nodes - 1) / nodes : 1;
    size_t slots = gsel_round_up(nodes ? (size_t)nodes * p : gsel_pairs(p), GSEL_MAX_LANES);
    size_t pieces = (size_t)units * chains, list_size = gsel_round_up(4 * slots + p + 1, 16);
    int places = plan.learned || gsel_linking_links_groups(job->settings) ? 1 : q;
    size_t per_slot = places * (sizeof(gsel_pace) + sizeof(gsel_record)) + q * sizeof(float);
    *selection = (gsel_selection){
        .plan = plan,
        .simd = job->simd,
        .p = p,
        .q = q,
        .least_batch = p <= 100 ? 16 : 64,
        .habits = plan.learned ? LEARNED_HABITS : FIXED_HABITS,
        .places = places,
        .groups_per_seat = q / places,
        .slots = slots,
        .all_slots = gsel_pairs(p) * (nodes ? 2 : 1),
        .ends = GSEL_NEW(arena, gsel_ends, slots),
        .lists = GSEL_NEW(arena, uint32_t, job->team.threads * list_size),
        .list_size = list_size,
        .slot_state = gsel_piece_state_new(
            pieces, 8 * gsel_bitset_words(slots) + slots * (8 + q * (sizeof(float) + 1)), arena),
        .tally_state = gsel_piece_state_new(pieces, sizeof(gsel_tally) + slots * per_slot, arena),
    };
    list_ends(selection);
    sampler->units = units;
    sampler->probabilities = q * gsel_pairs(p);
    sampler->burn_in = plan.learned ? LEARNED_BURN_IN : BURN_IN;
    sampler->max_sweeps = MAX_SWEEPS;
    sampler->least_batch = selection->least_batch;
    if (plan.learned)
        start_learned(selection, job, sampler, arena);
    else
        selection->linking =
            gsel_linking_new(job, selection->all_slots, sampler, &selection->prior_state, arena);
    sampler->states[0] = selection->slot_state;
    sampler->states[1] = selection->tally_state;
    sampler->states[2] = selection->prior_state;

    for (size_t piece = 0; piece < pieces && !arena->failed; piece++) {
        gsel_stream of_chain = gsel_stream_numbered(job->stream, piece % chains);
        *gsel_selection_rng(selection, piece) =
            gsel_rng_start(gsel_stream_numbered(of_chain, piece / chains));
    }
    return selection;
}

void gsel_selection_sweep(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions)
{
    if (selection->plan.learned)
        gsel_membership_settle(selection, step, regressions);
    GSEL_DISPATCH(selection->simd, gsel_sweep_slots)(selection, step, regressions);
}

gsel_slab gsel_selection_slab(const gsel_selection *selection, int chain)
{
    return selection->plan.learned ? gsel_learned_of(selection, chain)->sharing.slab
                                   : (gsel_slab){.variance = selection->plan.slab_variance};
}

double gsel_selection_log_prior(const gsel_selection *selection, int chain, gsel_slot slot)
{
    if (selection->plan.learned)
        return gsel_sharing_log_prior(&gsel_learned_of(selection, chain)->sharing, slot);
    double sum = gsel_linking_log_prior(selection->linking, chain, *slot.pattern);
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1)
        sum += gsel_slab_log_density(gsel_selection_slab(selection, chain),
                                     slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

static void count_learned(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions, int64_t *counts)
{
    const gsel_sharing *sharing = &gsel_learned_of(selection, step->chain)->sharing;
    gsel_slot slots = gsel_selection_slot(selection, step->piece, 0);
    uint32_t *on_trial = selection->lists + step->thread * selection->list_size;
    size_t count = 0;
    GSEL_FOR_OCCUPIED (index, slots, selection->slots) {
        on_trial[count] = (uint32_t)index;
        count += sharing->trial_family ==
                 gsel_sharing_count(sharing, gsel_slot_at(slots, selection->q, index),
                                    gsel_selection_rng(selection, step->piece), counts);
    }
    if (count > 0)
        gsel_membership_weigh(selection, step, regressions, on_trial, count, counts);
}

void gsel_selection_count(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions, int64_t *counts)
{
    gsel_slot slots = gsel_selection_slot(selection, step->piece, 0);
    if (selection->plan.learned)
        count_learned(selection, step, regressions, counts);
    else if (selection->places == 1)
        GSEL_FOR_OCCUPIED (index, slots, selection->slots)
            gsel_linking_count(selection->linking, slots.pattern[index], counts);
}

void gsel_selection_update_prior(gsel_selection *selection, const gsel_step *step,
                                 const int64_t *counts)
{
    if (!selection->plan.learned) {
        gsel_linking_update(selection->linking, step, counts);
        return;
    }
    gsel_learned *state = gsel_learned_of(selection, step->chain);
    bool searching = step->sweep < -step->age / 2;
    gsel_sharing_update(&state->sharing, selection->all_slots, counts, searching, &state->rng);
    if (!searching && (step->sweep < 0 || step->age % TRIAL_PERIOD == 0))
        gsel_sharing_announce_trial(&state->sharing, &state->rng);
    if (step->sweep >= 0)
        gsel_sharing_add_links(&state->sharing, state->link_sums);
}

static void collect_links(gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    if (!selection->plan.learned) {
        gsel_linking_collect(selection->linking, step, sums);
        return;
    }
    double *link_sums = gsel_learned_of(selection, step->chain)->link_sums;
    for (size_t link = 0; step->unit == 0 && link < gsel_pairs(selection->q); link++) {
        sums[selection->q * gsel_pairs(selection->p) + link] += gsel_fixed(link_sums[link]);
        link_sums[link] = 0;
    }
}

/* Gives a seat's mean probabilities over the batch, and sets its pace for the next. */
static void close_seat(const gsel_selection *selection, const gsel_step *step, gsel_tally *tally,
                       size_t seat, int64_t next_batch, double *means)
{
    gsel_record *record = gsel_records_of(selection, tally) + seat;
    int count = selection->groups_per_seat;
    float *sums = gsel_sums_of(selection, tally) + seat * count, seen[GSEL_MAX_GROUPS];
    gsel_pace pace = tally->paces[seat];
    double per_sweep =
        1.0 / (GSEL_EMPTY_RATE(pace) ? (double)tally->sweeps : GSEL_MAX(record->measurements, 1));
    /* If the period is longer than the batch, the phase decided whether it was measured. */
    double chance = GSEL_MIN((double)tally->sweeps / (GSEL_PERIOD_MASK(pace) + 1), 1);
    for (int x = 0; x < count; x++) {
        means[x] = sums[x] * per_sweep;
        seen[x] = (float)GSEL_MIN(means[x] * chance, 1);
        sums[x] = 0;
    }
    if (record->measurements > 0)
        gsel_record_learn(record, seen, count);
    record->measurements = 0;
    tally->paces[seat] = gsel_pace_of(record, step, next_batch, selection->habits);
}

void gsel_selection_collect(gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    gsel_tally *tally = gsel_tally_of(selection, step->piece);
    int64_t next_batch = gsel_chains_batch(selection->least_batch, step->sweep);
    double sweeps = (double)tally->sweeps * (selection->plan.nodes_per_unit ? 0.5 : 1);
    for (size_t index = 0; index < selection->slots && tally->sweeps > 0; index++) {
        gsel_ends ends = gsel_variables_of(selection, step->unit, index);
        if (ends.a == ends.b)
            continue;
        double means[GSEL_MAX_GROUPS];
        for (int place = 0; place < selection->places; place++)
            close_seat(selection, step, tally, place * selection->slots + index, next_batch,
                       means + place);
        size_t pair = gsel_pair_index(selection->p, ends.a, ends.b);
        for (int x = 0; x < selection->q; x++)
            sums[x * gsel_pairs(selection->p) + pair] += gsel_fixed(means[x] * sweeps);
    }
    tally->sweeps = 0;
    tally->phase = gsel_rng_bits(&tally->rng);
    collect_links(selection, step, sums);
}

double *gsel_selection_links(const gsel_selection *selection, gsel_estimate *estimate)
{
    if (!selection || selection->q == 1)
        return NULL;
    if (!selection->plan.learned)
        return gsel_linking_report(selection->linking, estimate);
    double *prior = gsel_estimate_add(estimate, GSEL_LINK_PRIOR);
    double probability = gsel_sharing_link_prior(selection->p, selection->q, selection->all_slots,
                                                 selection->plan.no_edges_extra);
    for (size_t link = 0; prior && link < gsel_pairs(selection->q); link++)
        prior[link] = probability;
    return gsel_estimate_add(estimate, GSEL_LINK_PROBABILITY);
}
