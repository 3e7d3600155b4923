/* One sweep over a piece's slots: which are visited, in what batches, and what is measured. */
#include "mcmc/selection_state.h"
#include "mcmc/visit.h"

/* The most sweeps with an edge that one measurement may stand for. */
static const float MOST_WORTH = 4;

typedef struct sweep {
    gsel_selection *selection;
    const gsel_step *step;
    gsel_tally *tally;
    gsel_slot slots;
    size_t first_seat; /* of the place in hand */
    vbits entries,
        paces; /* of the batch; an entry is twice the slot's index, plus 1 if it is due */
    gsel_visit visit;
} sweep;

/* Lists the slots that are due, and the cold ones that have an edge or win their lot. */
static size_t list_visits(sweep *self, uint32_t *list)
{
    const gsel_selection *selection = self->selection;
    const gsel_pace *paces = self->tally->paces + self->first_seat;
    const uint64_t *patterns = self->slots.pattern;
    uint64_t groups = gsel_group_range(self->visit.first, self->visit.end);
    uint32_t clock = (uint32_t)(self->tally->phase + (uint64_t)self->step->age);
    vrng rng = self->visit.lane_rng;
    size_t count = 0;
    for (uint32_t at = 0; at < selection->slots; at += GSEL_LANES) {
        vbits pace, empty;
        memcpy(&pace, paces + at, sizeof pace);
#pragma omp simd
        for (size_t lane = 0; lane < GSEL_LANES; lane++) {
            uint64_t edges = (patterns + at)[lane] & groups;
            empty[lane] = (uint32_t)(edges | edges >> 32);
        }
        empty = (vbits)(empty == 0);
        vint due = (((vbits)vlane_numbers() + (clock + at)) & GSEL_PERIOD_MASK(pace)) == 0;
        vint wins = (vint)(empty & vrandom(&rng) >> 16) < (vint)GSEL_EMPTY_RATE(pace);
        GSEL_FOR_LANES (lane, vlanes_of(due | wins)) {
            gsel_ends ends = gsel_variables_of(selection, self->step->unit, at + lane);
            list[count] = 2 * (at + lane) - due[lane];
            count += ends.a != ends.b;
        }
    }
    self->visit.lane_rng = rng;
    return count;
}

/* The regressions that a slot is part of, as places in an array of p. */
GSEL_INLINE gsel_ends regressions_of(const gsel_selection *selection, uint32_t entry)
{
    gsel_ends ends = selection->ends[entry / 2];
    return (gsel_ends){ends.a, selection->plan.nodes_per_unit ? ends.a : ends.b};
}

static size_t count_regressions(const gsel_selection *selection)
{
    return selection->plan.nodes_per_unit ? selection->plan.nodes_per_unit : selection->p;
}

/* Sorts the visits into waves, in which none shares a regression with another. Those that share one
 * keep their order, so the sweep is the same in law as one that follows the list. */
static void sort_into_waves(const gsel_selection *selection, const uint32_t *list, size_t count,
                            uint32_t *sorted, uint32_t *scratch)
{
    uint32_t *wave_of = scratch, *starts = wave_of + count, *next_wave = starts + count + 1;
    memset(starts, 0, (count + 1 + count_regressions(selection)) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        gsel_ends own = regressions_of(selection, list[i]);
        wave_of[i] = GSEL_MAX(next_wave[own.a], next_wave[own.b]);
        next_wave[own.a] = next_wave[own.b] = wave_of[i] + 1;
        starts[wave_of[i] + 1]++;
    }
    for (size_t wave = 1; wave < count && starts[wave] > 0; wave++)
        starts[wave] += starts[wave - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[wave_of[i]]++] = list[i];
}

/* A hot seat is measured only when due. A cold one counts every sweep in which it has an edge, and
 * a due one without for its whole period. If its probability has leapt, that would be a huge figure
 * on a rare chance, so only a share is taken, and the sweeps with an edge make up the rest. */
static vfloat weights_of_measurements(const sweep *self, vint had_edge)
{
    vfloat period = vfloat_of((vint)GSEL_PERIOD_MASK(self->paces) + 1);
    vfloat occupancy = vmax(self->visit.occupancy, vsplat(1e-20f));
    vfloat share = vmin(MOST_WORTH / (period * occupancy), vsplat(1));
    vfloat cold = vselect(had_edge, share + (1 - share) / occupancy,
                          vmasked((self->entries & 1) != 0, share * period));
    return vselect(GSEL_EMPTY_RATE(self->paces) == 0, vsplat(1), cold);
}

static void measure(sweep *self, vint had_edge)
{
    const gsel_selection *selection = self->selection;
    const gsel_visit_group *groups = self->visit.groups + self->visit.first;
    gsel_record *records = gsel_records_of(selection, self->tally) + self->first_seat;
    int count = selection->groups_per_seat;
    float *sums = gsel_sums_of(selection, self->tally) + self->first_seat * count;
    vfloat weights = weights_of_measurements(self, had_edge);
    for (int lane = 0; lane < self->visit.batch.count; lane++) {
        size_t index = self->entries[lane] / 2;
        for (int x = 0; x < count; x++)
            sums[index * count + x] += weights[lane] * groups[x].probability[lane];
        records[index].measurements += self->entries[lane] % 2;
    }
}

/* In burn-in a due seat's pace follows its every measurement. */
static void learn(sweep *self, unsigned due)
{
    const gsel_selection *selection = self->selection;
    const gsel_visit_group *groups = self->visit.groups + self->visit.first;
    GSEL_FOR_LANES (lane, due) {
        size_t seat = self->first_seat + self->entries[lane] / 2;
        gsel_record *record = gsel_records_of(selection, self->tally) + seat;
        float probabilities[GSEL_MAX_GROUPS];
        for (int x = 0; x < selection->groups_per_seat; x++)
            probabilities[x] = groups[x].probability[lane];
        gsel_record_learn(record, probabilities, selection->groups_per_seat);
        self->tally->paces[seat] =
            gsel_pace_of(record, self->step, selection->least_batch, selection->habits);
    }
}

static void visit_batch(sweep *self)
{
    const gsel_selection *selection = self->selection;
    gsel_visit *visit = &self->visit;
    int chain = self->step->chain;
    const gsel_sharing *sharing =
        selection->plan.learned ? &gsel_learned_of(selection, chain)->sharing : NULL;
    vint had_edge = {0}, due = (self->entries & 1) != 0;
    visit->live = vlane_numbers() < visit->batch.count;
    visit->empty_rate =
        vselect(due, vsplat(1), vfloat_of((vint)GSEL_EMPTY_RATE(self->paces)) * 0x1p-16f);
    if (sharing && sharing->silent) {
        for (int x = 0; x < selection->q; x++)
            visit->occupancy = visit->groups[x].probability = (vfloat){0};
    } else {
        gsel_visit_begin(visit);
        had_edge = visit->occupied;
        if (sharing)
            gsel_sharing_choose(sharing, visit);
        else
            gsel_linking_choose(selection->linking, chain, visit);
        gsel_visit_finish(visit);
    }
    if (self->step->sweep >= 0)
        measure(self, had_edge);
    else
        learn(self, vlanes_of(due));
}

/* Fills each batch until the next slot shares a regression with one that is in it. */
static void visit_all(sweep *self, const uint32_t *sorted, size_t count, uint32_t *last_batch)
{
    const gsel_selection *selection = self->selection;
    gsel_visit *visit = &self->visit;
    memset(last_batch, 0, count_regressions(selection) * sizeof *last_batch);
    for (uint32_t next = 0, batch = 1; next < count; batch++) {
        int lane = 0;
        self->entries = self->paces = (vbits){0};
        for (; lane < GSEL_LANES && next < count; lane++, next++) {
            uint32_t entry = sorted[next], index = entry / 2;
            gsel_ends own = regressions_of(selection, entry);
            if (last_batch[own.a] == batch || last_batch[own.b] == batch)
                break;
            last_batch[own.a] = last_batch[own.b] = batch;
            self->entries[lane] = entry;
            visit->batch.ends[lane] = selection->ends[index];
            visit->slots[lane] = gsel_slot_at(self->slots, selection->q, index);
            self->paces[lane] = self->tally->paces[self->first_seat + index];
        }
        visit->batch.count = lane;
        visit_batch(self);
    }
}

void GSEL_KERNEL(gsel_sweep_slots)(gsel_selection *selection, const gsel_step *step,
                                   const gsel_regressions *regressions)
{
    sweep self; /* large, and filled as it is used */
    self.selection = selection;
    self.step = step;
    self.tally = gsel_tally_of(selection, step->piece);
    self.slots = gsel_selection_slot(selection, step->piece, 0);
    gsel_visit *visit = &self.visit;
    visit->regressions = regressions;
    visit->rng = &self.tally->rng;
    visit->lane_rng = vrng_start(visit->rng);
    visit->slab = vslab_of(gsel_selection_slab(selection, step->chain));
    visit->atoms =
        selection->plan.learned ? gsel_learned_of(selection, step->chain)->sharing.atoms : 0;
    visit->warming = gsel_selection_warming(step);

    uint32_t *list = selection->lists + step->thread * selection->list_size;
    for (int place = 0; place < selection->places; place++) {
        self.first_seat = place * selection->slots;
        visit->first = place;
        visit->end = place + selection->groups_per_seat;
        size_t count = list_visits(&self, list);
        /* The slots seen first take the credit, so a random order sends chains to different modes.
         */
        if (visit->warming)
            gsel_rng_shuffle(visit->rng, (int *)list, count);
        sort_into_waves(selection, list, count, list + count, list + 2 * count);
        visit_all(&self, list + count, count, list + 2 * count);
    }
    self.tally->sweeps += step->sweep >= 0;
}
