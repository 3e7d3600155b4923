#include "mcmc/selection.h"

#include "base/numeric.h"
#include "mcmc/linking_visit.h"
#include "mcmc/sharing.h"

enum { WARMING_SWEEPS = 8, BURN_IN = 64, MAX_SWEEPS = 20000 };

/* Nearly all Monte Carlo error comes from the few slots that often have an edge. So a slot is
 * measured at a fixed period that is longer the colder it is. Between measurements it is visited if
 * it has an edge, or with a small chance, which the visit corrects for. The rates are learned in
 * burn-in and then revised only between batches, ever more rarely. */
typedef struct schedule {
    float heat;
    uint32_t measurements; /* in this batch */
    uint16_t empty_rate;   /* of a visit while empty, in 65536ths */
    uint16_t period_mask;
} schedule;

static const double MEASUREMENTS_PER_HEAT = 4, VISITS_PER_HEAT = 1.5;

typedef struct tally {
    gsel_rng rng;
    int64_t sweeps; /* in this batch */
    schedule schedules[];
    /* then the sums of conditional probabilities, as float [slots][q] */
} tally;

typedef struct learned_state {
    gsel_sharing sharing;
    gsel_rng rng;
    double link_sums[];
} learned_state;

struct gsel_selection {
    gsel_selection_plan plan;
    int p, q, longest_period;
    size_t slots, all_slots; /* places in a piece, and slots in a chain */
    gsel_state slot_state, tally_state, prior_state;
    size_t learned_size;
    gsel_linking *linking;
};

static void *item_of(const gsel_state *state, size_t piece)
{
    return (char *)state->bytes + piece * state->item_size;
}

static float *sums_of(const gsel_selection *selection, tally *counted)
{
    return (float *)(counted->schedules + selection->slots);
}

static learned_state *learned_of(const gsel_selection *selection, int chain)
{
    return (learned_state *)((char *)selection->prior_state.bytes +
                             chain * selection->learned_size);
}

gsel_slot gsel_selection_slot(const gsel_selection *selection, size_t piece, size_t index)
{
    uint64_t *patterns = item_of(&selection->slot_state, piece);
    float *weights = (float *)(patterns + selection->slots);
    uint8_t *atoms = (uint8_t *)(weights + selection->slots * selection->q);
    return (gsel_slot){patterns + index, weights + index * selection->q,
                       atoms + index * selection->q};
}

gsel_rng *gsel_selection_rng(const gsel_selection *selection, size_t piece)
{
    return &((tally *)item_of(&selection->tally_state, piece))->rng;
}

double gsel_selection_heat(const gsel_selection *selection, size_t piece, size_t index)
{
    return ((tally *)item_of(&selection->tally_state, piece))->schedules[index].heat;
}

bool gsel_selection_warming(const gsel_step *step)
{
    return step->age < WARMING_SWEEPS && step->sweep < 0;
}

static gsel_state new_piece_state(size_t pieces, size_t size, gsel_arena *arena)
{
    size = gsel_round_up(size, 64);
    return (gsel_state){gsel_arena_alloc(arena, pieces, size), size, GSEL_PER_PIECE};
}

static void start_learned(gsel_selection *selection, const gsel_job *job, gsel_sampler *sampler,
                          gsel_arena *arena)
{
    int chains = gsel_chains_count(job->settings);
    size_t links = gsel_pairs(selection->q);
    selection->learned_size = gsel_round_up(sizeof(learned_state) + links * sizeof(double), 64);
    selection->prior_state = (gsel_state){gsel_arena_alloc(arena, chains, selection->learned_size),
                                          chains * selection->learned_size, GSEL_SHARED};
    for (int chain = 0; chain < chains && !arena->failed; chain++) {
        learned_state *state = learned_of(selection, chain);
        state->rng =
            gsel_rng_start(gsel_stream_numbered(gsel_stream_named(job->stream, "prior"), chain));
        state->sharing =
            gsel_sharing_draw(selection->q, selection->plan.slab_variance, &state->rng);
        gsel_sharing_start(&state->sharing, selection->p, &state->rng);
        sampler->counts = gsel_sharing_counts(&state->sharing);
    }
    sampler->probabilities += links;
}

gsel_selection *gsel_selection_new(const gsel_job *job, gsel_selection_plan plan,
                                   gsel_sampler *sampler, gsel_arena *arena)
{
    gsel_selection *selection = GSEL_NEW(arena, gsel_selection, 1);
    if (!selection)
        return NULL;
    int p = job->data->shape.p, q = job->data->shape.q, chains = gsel_chains_count(job->settings);
    int units = plan.whole_graph ? 1 : p;
    size_t slots = plan.whole_graph ? gsel_pairs(p) : (size_t)p, pieces = (size_t)units * chains;
    *selection = (gsel_selection){
        .plan = plan,
        .p = p,
        .q = q,
        .longest_period = p <= 100 ? 16 : 64,
        .slots = slots,
        .all_slots = gsel_pairs(p) * (plan.whole_graph ? 1 : 2),
        .slot_state = new_piece_state(pieces, slots * (8 + q * (sizeof(float) + 1)), arena),
        .tally_state = new_piece_state(
            pieces, sizeof(tally) + slots * (sizeof(schedule) + q * sizeof(float)), arena),
    };
    sampler->units = units;
    sampler->probabilities = q * gsel_pairs(p);
    sampler->burn_in = BURN_IN;
    sampler->max_sweeps = MAX_SWEEPS;
    sampler->least_batch = selection->longest_period;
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

static void set_heat(const gsel_selection *selection, schedule *plan, double heat)
{
    int period = 1;
    while (period < selection->longest_period && 2 * period * MEASUREMENTS_PER_HEAT * heat < 1)
        period *= 2;
    plan->heat = (float)heat;
    plan->period_mask = (uint16_t)(period - 1);
    plan->empty_rate = (uint16_t)(1 + 65534 * GSEL_MIN(VISITS_PER_HEAT * heat, 1));
}

static void measure(const gsel_selection *selection, const gsel_step *step, tally *counted,
                    const gsel_visit *visit)
{
    schedule *plan = &counted->schedules[visit->index];
    if (step->sweep < 0) {
        /* Quick to warm and slow to cool: a slot wrongly taken for cold costs the most. */
        double memory = step->age == 0 ? 0 : visit->occupied > plan->heat ? 0.5 : 0.75;
        set_heat(selection, plan, memory * plan->heat + (1 - memory) * visit->occupied);
        return;
    }
    float *sums = sums_of(selection, counted) + (size_t)visit->index * selection->q;
    for (int x = 0; x < selection->q; x++)
        sums[x] += (float)visit->probability[x];
    plan->measurements++;
}

void gsel_selection_sweep(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions)
{
    tally *counted = item_of(&selection->tally_state, step->piece);
    const uint64_t *patterns = item_of(&selection->slot_state, step->piece);
    size_t itself = selection->plan.whole_graph ? selection->slots : (size_t)step->unit;
    gsel_visit visit; /* large, and filled as it is used */
    visit.regressions = regressions;
    visit.rng = &counted->rng;
    visit.q = selection->q;
    visit.chain = step->chain;
    visit.warming = gsel_selection_warming(step);

    uint64_t lots = 0;
    /* The slots seen first take the credit, so a random start sends chains to different modes. */
    size_t start = visit.warming ? gsel_rng_below(visit.rng, selection->slots) : 0;
    for (size_t turn = 0; turn < selection->slots; turn++) {
        size_t index = start + turn - (start + turn < selection->slots ? 0 : selection->slots);
        const schedule *plan = &counted->schedules[index];
        lots = turn % 4 == 0 ? gsel_rng_bits(visit.rng) : lots >> 16;
        bool due = (((size_t)step->age + index) & plan->period_mask) == 0;
        if (!(due | (patterns[index] != 0) | ((uint16_t)lots < plan->empty_rate)) ||
            index == itself)
            continue;
        visit.index = (int)index;
        visit.slot = gsel_selection_slot(selection, step->piece, index);
        visit.empty_rate = due ? 1 : plan->empty_rate * 0x1p-16;
        if (selection->plan.learned)
            gsel_sharing_visit(&learned_of(selection, step->chain)->sharing, &visit);
        else
            gsel_linking_visit(selection->linking,
                               (gsel_slab){.variance = selection->plan.slab_variance}, &visit);
        if (due)
            measure(selection, step, counted, &visit);
    }
    counted->sweeps += step->sweep >= 0;
}

double gsel_selection_log_prior(const gsel_selection *selection, int chain, gsel_slot slot)
{
    if (selection->plan.learned)
        return gsel_sharing_log_prior(&learned_of(selection, chain)->sharing, slot);
    double sum = gsel_linking_log_prior(selection->linking, chain, *slot.pattern);
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1)
        sum += gsel_slab_log_density((gsel_slab){.variance = selection->plan.slab_variance},
                                     slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

void gsel_selection_count(gsel_selection *selection, const gsel_step *step, int64_t *counts)
{
    const uint64_t *patterns = item_of(&selection->slot_state, step->piece);
    for (size_t index = 0; index < selection->slots; index++) {
        if (!patterns[index])
            continue;
        if (selection->plan.learned)
            gsel_sharing_count(&learned_of(selection, step->chain)->sharing,
                               gsel_selection_slot(selection, step->piece, index),
                               gsel_selection_rng(selection, step->piece), counts);
        else
            gsel_linking_count(selection->linking, patterns[index], counts);
    }
}

void gsel_selection_update_prior(gsel_selection *selection, const gsel_step *step,
                                 const int64_t *counts)
{
    if (!selection->plan.learned) {
        gsel_linking_update(selection->linking, step, counts);
        return;
    }
    learned_state *state = learned_of(selection, step->chain);
    gsel_sharing_update(&state->sharing, selection->all_slots, counts, &state->rng);
    if (step->sweep >= 0)
        gsel_sharing_add_links(&state->sharing, state->link_sums);
}

static void collect_links(gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    if (!selection->plan.learned) {
        gsel_linking_collect(selection->linking, step, sums);
        return;
    }
    double *link_sums = learned_of(selection, step->chain)->link_sums;
    for (size_t link = 0; step->unit == 0 && link < gsel_pairs(selection->q); link++) {
        sums[selection->q * gsel_pairs(selection->p) + link] += gsel_fixed(link_sums[link]);
        link_sums[link] = 0;
    }
}

void gsel_selection_collect(gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    tally *counted = item_of(&selection->tally_state, step->piece);
    const uint64_t *patterns = item_of(&selection->slot_state, step->piece);
    bool whole = selection->plan.whole_graph;
    double sweeps = (double)counted->sweeps * (whole ? 1 : 0.5);
    for (size_t index = 0, pairs = gsel_pairs(selection->p); index < selection->slots; index++) {
        if (!whole && index == (size_t)step->unit)
            continue;
        size_t pair = whole ? index : gsel_pair_index(selection->p, step->unit, (int)index);
        schedule *plan = &counted->schedules[index];
        float *measured = sums_of(selection, counted) + index * selection->q;
        double heat = 0, scale = 1.0 / GSEL_MAX(plan->measurements, 1);
        for (int x = 0; x < selection->q; x++) {
            double mean =
                plan->measurements ? measured[x] * scale : (double)(patterns[index] >> x & 1);
            sums[x * pairs + pair] += gsel_fixed(mean * sweeps);
            heat += (1 - heat) * mean;
            measured[x] = 0;
        }
        plan->measurements = 0;
        set_heat(selection, plan, 0.75 * plan->heat + 0.25 * heat);
    }
    counted->sweeps = 0;
    collect_links(selection, step, sums);
}

double *gsel_selection_links(const gsel_selection *selection, gsel_estimate *estimate)
{
    if (!selection || selection->q == 1)
        return NULL;
    if (!selection->plan.learned)
        return gsel_linking_report(selection->linking, estimate);
    double *prior = gsel_estimate_add(estimate, GSEL_LINK_PRIOR);
    double probability = gsel_sharing_link_prior(selection->q);
    for (size_t link = 0; prior && link < gsel_pairs(selection->q); link++)
        prior[link] = probability;
    return gsel_estimate_add(estimate, GSEL_LINK_PROBABILITY);
}
