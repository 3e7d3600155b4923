#include "mcmc/selection.h"

#include "base/numeric.h"
#include "mcmc/linking_visit.h"
#include "mcmc/schedule.h"
#include "mcmc/sharing.h"

/* A learned link is counted, not averaged, and is read only roughly; at full precision it alone
 * would set the length of a run. */
static const double LINK_LEEWAY = 4;

enum { WARMING_SWEEPS = 8, BURN_IN = 32, LEARNED_BURN_IN = 64, MAX_SWEEPS = 20000 };

/* A seat is what has a pace of its own: one group's place in a slot if the groups are independent,
 * and otherwise the whole slot. */
typedef struct tally {
    gsel_rng rng;
    int64_t sweeps; /* in this batch */
    uint64_t phase; /* of the periods in this batch */
    gsel_pace paces[];
    /* then gsel_record [seats], and the sums of conditional probabilities as float [slots][q] */
} tally;

typedef struct learned_state {
    gsel_sharing sharing;
    gsel_rng rng;
    double link_sums[];
} learned_state;

struct gsel_selection {
    gsel_selection_plan plan;
    int p, q, least_batch, hot_period;
    int seats_per_slot, groups_per_seat;
    size_t slots, all_slots; /* places in a piece, and slots in a chain */
    gsel_state slot_state, tally_state, prior_state;
    size_t learned_size;
    gsel_linking *linking;
};

static gsel_record *records_of(const gsel_selection *selection, tally *counted)
{
    return (gsel_record *)(counted->paces + selection->slots * selection->seats_per_slot);
}

static float *sums_of(const gsel_selection *selection, tally *counted)
{
    return (float *)(records_of(selection, counted) + selection->slots * selection->seats_per_slot);
}

static learned_state *learned_of(const gsel_selection *selection, int chain)
{
    return (learned_state *)((char *)selection->prior_state.bytes +
                             chain * selection->learned_size);
}

gsel_slot gsel_selection_slot(const gsel_selection *selection, size_t piece, size_t index)
{
    uint64_t *patterns = gsel_state_item(&selection->slot_state, piece);
    float *weights = (float *)(patterns + selection->slots);
    uint8_t *atoms = (uint8_t *)(weights + selection->slots * selection->q);
    return (gsel_slot){patterns + index, weights + index * selection->q,
                       atoms + index * selection->q};
}

gsel_rng *gsel_selection_rng(const gsel_selection *selection, size_t piece)
{
    return &((tally *)gsel_state_item(&selection->tally_state, piece))->rng;
}

double gsel_selection_heat(const gsel_selection *selection, size_t piece, size_t index, int group)
{
    const gsel_record *records =
        records_of(selection, gsel_state_item(&selection->tally_state, piece));
    return records[index * selection->seats_per_slot + group % selection->seats_per_slot].heat;
}

bool gsel_selection_warming(const gsel_step *step)
{
    return step->age < WARMING_SWEEPS && step->sweep < 0;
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

gsel_selection *gsel_selection_new(const gsel_job *job, gsel_selection_plan plan,
                                   gsel_sampler *sampler, gsel_arena *arena)
{
    gsel_selection *selection = GSEL_NEW(arena, gsel_selection, 1);
    if (!selection)
        return NULL;
    int p = job->data->shape.p, q = job->data->shape.q, chains = gsel_chains_count(job->settings);
    int units = plan.whole_graph ? 1 : p;
    size_t slots = plan.whole_graph ? gsel_pairs(p) : (size_t)p, pieces = (size_t)units * chains;
    int seats_per_slot = plan.learned || gsel_linking_links_groups(job->settings) ? 1 : q;
    size_t per_slot =
        seats_per_slot * (sizeof(gsel_pace) + sizeof(gsel_record)) + q * sizeof(float);
    *selection = (gsel_selection){
        .plan = plan,
        .p = p,
        .q = q,
        .least_batch = p <= 100 ? 16 : 64,
        /* A learned prior leaves few slots in doubt, so sure ones would be most of the work. */
        .hot_period = plan.learned ? 8 : 2,
        .seats_per_slot = seats_per_slot,
        .groups_per_seat = q / seats_per_slot,
        .slots = slots,
        .all_slots = gsel_pairs(p) * (plan.whole_graph ? 1 : 2),
        .slot_state = gsel_piece_state_new(pieces, slots * (8 + q * (sizeof(float) + 1)), arena),
        .tally_state = gsel_piece_state_new(pieces, sizeof(tally) + slots * per_slot, arena),
    };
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

/* A cold seat counts every sweep in which it has an edge, and a due one without for its whole
 * period. The rare states in which its probability leaps all have an edge, and so never weigh much.
 */
static void measure(const gsel_selection *selection, const gsel_step *step, tally *counted,
                    size_t seat, bool due, bool had_edge, const double *probabilities)
{
    gsel_record *record = records_of(selection, counted) + seat;
    gsel_pace *pace = &counted->paces[seat];
    int count = selection->groups_per_seat;
    if (step->sweep < 0 && due) {
        gsel_record_learn(record, probabilities, count);
        *pace = gsel_pace_of(record, 0, selection->least_batch, selection->hot_period);
    } else if (step->sweep >= 0 && (due || had_edge)) {
        float *sums = sums_of(selection, counted) + seat * count;
        double weight = had_edge || pace->empty_rate == 0 ? 1 : pace->period_mask + 1;
        for (int x = 0; x < count; x++)
            sums[x] += (float)(weight * probabilities[x]);
        record->measurements += due;
    }
}

static void visit_seat(gsel_selection *selection, const gsel_step *step, gsel_visit *visit,
                       size_t seat, bool due)
{
    tally *counted = gsel_state_item(&selection->tally_state, step->piece);
    visit->slot = gsel_selection_slot(selection, step->piece, visit->index);
    visit->first = (int)(seat - (size_t)visit->index * selection->seats_per_slot);
    visit->end = visit->first + selection->groups_per_seat;
    visit->empty_rate = due ? 1 : counted->paces[seat].empty_rate * 0x1p-16;
    bool had_edge = *visit->slot.pattern & gsel_group_range(visit->first, visit->end);
    if (selection->plan.learned)
        gsel_sharing_visit(&learned_of(selection, step->chain)->sharing, visit);
    else
        gsel_linking_visit(selection->linking, gsel_selection_slab(selection, step->chain), visit);
    measure(selection, step, counted, seat, due, had_edge, visit->probability + visit->first);
}

bool gsel_selection_sweep(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions)
{
    tally *counted = gsel_state_item(&selection->tally_state, step->piece);
    const uint64_t *patterns = gsel_state_item(&selection->slot_state, step->piece);
    size_t slots = selection->slots,
           itself = selection->plan.whole_graph ? slots : (size_t)step->unit;
    gsel_visit visit; /* large, and filled as it is used */
    visit.regressions = regressions;
    visit.rng = &counted->rng;
    visit.q = selection->q;
    visit.chain = step->chain;
    visit.warming = gsel_selection_warming(step);

    /* The slots seen first take the credit, so a random start sends chains to different modes. */
    size_t index = visit.warming ? gsel_rng_below(visit.rng, slots) : 0;
    uint64_t clock = counted->phase + (uint64_t)step->age, lots = 0, drawn = 0;
    uint64_t seat_groups = gsel_group_range(0, selection->groups_per_seat);
    bool warm_slot_due = step->age % selection->hot_period == 0;
    for (size_t left = slots; left > 0; left--, index = index + 1 < slots ? index + 1 : 0) {
        for (int place = 0; place < selection->seats_per_slot && index != itself; place++) {
            size_t seat = index * selection->seats_per_slot + place;
            gsel_pace pace = counted->paces[seat];
            lots = drawn++ % 4 == 0 ? gsel_rng_bits(visit.rng) : lots >> 16;
            bool due = ((clock + index) & pace.period_mask) == 0;
            uint16_t lot = patterns[index] >> place & seat_groups ? 0 : (uint16_t)lots;
            if (due | (lot < pace.empty_rate)) {
                warm_slot_due |= due && pace.period_mask < selection->hot_period;
                visit.index = (int)index;
                visit_seat(selection, step, &visit, seat, due);
            }
        }
    }
    counted->sweeps += step->sweep >= 0;
    return warm_slot_due;
}

gsel_slab gsel_selection_slab(const gsel_selection *selection, int chain)
{
    return selection->plan.learned ? learned_of(selection, chain)->sharing.slab
                                   : (gsel_slab){.variance = selection->plan.slab_variance};
}

double gsel_selection_log_prior(const gsel_selection *selection, int chain, gsel_slot slot)
{
    if (selection->plan.learned)
        return gsel_sharing_log_prior(&learned_of(selection, chain)->sharing, slot);
    double sum = gsel_linking_log_prior(selection->linking, chain, *slot.pattern);
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1)
        sum += gsel_slab_log_density(gsel_selection_slab(selection, chain),
                                     slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

void gsel_selection_count(gsel_selection *selection, const gsel_step *step, int64_t *counts)
{
    const uint64_t *patterns = gsel_state_item(&selection->slot_state, step->piece);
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
    bool searching = step->sweep < -step->age / 2;
    gsel_sharing_update(&state->sharing, selection->all_slots, counts, searching, &state->rng);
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

/* Gives a seat's mean probabilities over the batch, and sets its pace for the next. */
static void close_seat(const gsel_selection *selection, const gsel_step *step, tally *counted,
                       size_t seat, double *means)
{
    gsel_record *record = records_of(selection, counted) + seat;
    int count = selection->groups_per_seat;
    float *sums = sums_of(selection, counted) + seat * count;
    gsel_pace pace = counted->paces[seat];
    double per_sweep =
        1.0 / (pace.empty_rate ? (double)counted->sweeps : GSEL_MAX(record->measurements, 1));
    /* If the period is longer than the batch, the phase decided whether it was measured. */
    double chance = GSEL_MIN((double)counted->sweeps / (pace.period_mask + 1), 1),
           seen[GSEL_MAX_GROUPS];
    for (int x = 0; x < count; x++) {
        means[x] = sums[x] * per_sweep;
        seen[x] = GSEL_MIN(means[x] * chance, 1);
        sums[x] = 0;
    }
    if (record->measurements > 0)
        gsel_record_learn(record, seen, count);
    record->measurements = 0;
    counted->paces[seat] =
        gsel_pace_of(record, step->sweep, gsel_chains_batch(selection->least_batch, step->sweep),
                     selection->hot_period);
}

void gsel_selection_collect(gsel_selection *selection, const gsel_step *step, int64_t *sums)
{
    tally *counted = gsel_state_item(&selection->tally_state, step->piece);
    bool whole = selection->plan.whole_graph;
    double sweeps = (double)counted->sweeps * (whole ? 1 : 0.5), means[GSEL_MAX_GROUPS];
    for (size_t index = 0; index < selection->slots && counted->sweeps > 0; index++) {
        if (!whole && index == (size_t)step->unit)
            continue;
        size_t pair = whole ? index : gsel_pair_index(selection->p, step->unit, (int)index);
        for (int place = 0; place < selection->seats_per_slot; place++)
            close_seat(selection, step, counted, index * selection->seats_per_slot + place,
                       means + place);
        for (int x = 0; x < selection->q; x++)
            sums[x * gsel_pairs(selection->p) + pair] += gsel_fixed(means[x] * sweeps);
    }
    counted->sweeps = 0;
    counted->phase = gsel_rng_bits(&counted->rng);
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
