#include "select/sweep.h"

#include "select/visit.h"

/* Tuning: the most sweeps with an edge that one measurement may stand for; 4 in (22). */
static const float MOST_WORTH = 4;

/* A visit is listed as twice the term's index, plus 1 if it is due for measurement. */
enum { DUE = 1, PER_TERM = 2 };

typedef struct sweep {
    const gsel_selection *selection;
    const gsel_step *step;
    gsel_block_state state;
    gsel_sweep_scratch scratch;
    int count;         /* of the visits listed */
    size_t first_site; /* of the groups in hand */
    gsel_term_prior prior;
    const uint16_t *siblings;
    const int *nodes;         /* of the block's responses */
    vbits entries, schedules; /* of the terms in the lanes */
    gsel_visit visit;
} sweep;

/* Lists the terms that are due, and of those with a rate the ones that have an edge or are drawn.
 */
static void list_visits(sweep *self)
{
    const gsel_selection *selection = self->selection;
    const gsel_site_schedule *schedules = self->state.schedules + self->first_site;
    const uint64_t *patterns = self->state.terms.pattern;
    uint64_t groups = gsel_group_range(self->visit.first, self->visit.end);
    uint32_t clock = (uint32_t)(self->state.clock->offset + (uint64_t)self->step->age);
    vrng rng = self->visit.lane_rng;
    int *listed = self->scratch.listed, count = 0;
    for (uint32_t at = 0; at < selection->block_terms; at += GSEL_LANES) {
        vbits schedule, edges;
        memcpy(&schedule, schedules + at, sizeof schedule);
#pragma omp simd
        for (size_t lane = 0; lane < GSEL_LANES; lane++) {
            uint64_t pattern = (patterns + at)[lane] & groups;
            edges[lane] = (uint32_t)(pattern | pattern >> 32);
        }
        vint due = (((vbits)vlane_numbers() + (clock + at)) & GSEL_PERIOD_MASK(schedule)) == 0;
        vint draw = (edges == 0) & (vint)(vrandom(&rng) >> 16); /* 0 if there is an edge */
        vint picked = due | (draw < (vint)GSEL_EMPTY_RATE(schedule));
        GSEL_FOR_LANES (lane, vlanes_of(picked)) {
            gsel_term ends = gsel_selection_variables(selection, self->step->block, at + lane);
            listed[count] = (int)(PER_TERM * (at + lane)) + (due[lane] & DUE);
            count += ends.response != ends.source;
        }
    }
    self->visit.lane_rng = rng;
    self->count = count;
}

/* The regression that a listed term is part of. */
GSEL_INLINE int regression_of(const sweep *self, unsigned entry)
{
    return self->nodes[self->selection->terms[entry / PER_TERM].response] - self->nodes[0];
}

static int *forget_uses(const sweep *self)
{
    return memset(self->scratch.last_use, 0, gsel_block_start(self->selection, 1) * sizeof(int));
}

/* Sorts the visits into rounds, in which none shares a regression with another. Those that share
 * one keep their order, so the sweep is the same in law as one that follows the list. */
static void sort_into_rounds(const sweep *self)
{
    const int *listed = self->scratch.listed, count = self->count;
    int *rounds = self->scratch.rounds, *starts = self->scratch.round_starts;
    int *next_round = forget_uses(self);
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (int i = 0; i < count; i++) {
        rounds[i] = next_round[regression_of(self, listed[i])]++;
        starts[rounds[i] + 1]++;
    }
    for (int round = 1; round < count && starts[round] > 0; round++)
        starts[round] += starts[round - 1];
    for (int i = 0; i < count; i++)
        self->scratch.sorted[starts[rounds[i]]++] = listed[i];
}

/* (22). A site with a rate counts every sweep in which it has an edge, and a due one without for
 * its whole period. If its probability has leapt, that would be a huge figure on a rare chance, so
 * only a share is taken, and the sweeps with an edge make up the rest. */
static vfloat weights_of_measurements(const sweep *self, vint had_edge)
{
    vfloat period = vfloat_of((vint)GSEL_PERIOD_MASK(self->schedules) + 1);
    vfloat occupancy = vmax(self->visit.occupancy, vsplat(1e-20f));
    vfloat share = vmin(MOST_WORTH / (period * occupancy), vsplat(1));
    vfloat with_rate = vselect(had_edge, share + (1 - share) / occupancy,
                               vmasked((self->entries & DUE) != 0, share * period));
    return vselect(GSEL_EMPTY_RATE(self->schedules) == 0, vsplat(1), with_rate);
}

static void measure(sweep *self, vint had_edge)
{
    const gsel_visit_group *groups = self->visit.groups + self->visit.first;
    gsel_site_history *histories = self->state.histories + self->first_site;
    int count = self->selection->groups_per_site;
    float *sums = self->state.sums + self->first_site * count;
    vfloat weights = weights_of_measurements(self, had_edge);
    for (int lane = 0; lane < self->visit.lanes.count; lane++) {
        size_t index = self->entries[lane] / PER_TERM;
        for (int x = 0; x < count; x++)
            sums[index * count + x] += weights[lane] * groups[x].probability[lane];
        histories[index].measurements += self->entries[lane] & DUE;
    }
}

/* In burn-in a due site's schedule follows its every measurement. */
static void learn(sweep *self, unsigned due)
{
    const gsel_selection *selection = self->selection;
    const gsel_visit_group *groups = self->visit.groups + self->visit.first;
    GSEL_FOR_LANES (lane, due) {
        size_t site = self->first_site + self->entries[lane] / PER_TERM;
        gsel_site_history *history = &self->state.histories[site];
        float probabilities[GSEL_MAX_GROUPS];
        for (int x = 0; x < selection->groups_per_site; x++)
            probabilities[x] = groups[x].probability[lane];
        gsel_site_learn(history, probabilities, selection->groups_per_site);
        self->state.schedules[site] =
            gsel_site_plan(history, self->step, selection->least_batch, selection->tuning);
    }
}

/* (7) of docs/maths/mixed.md: a term with B - 1 siblings is eligible for an edge with chance 1 / B.
 */
static vfloat ineligible_odds(const sweep *self)
{
    vfloat siblings = {0};
    for (int lane = 0; lane < self->visit.lanes.count; lane++) {
        size_t term = self->entries[lane] / PER_TERM;
        siblings[lane] = self->siblings[term];
    }
    return siblings / (float)self->prior.empty_chance;
}

/* (8) there: siblings that have an edge divide it between them. */
static void share_with_siblings(sweep *self)
{
    gsel_visit *visit = &self->visit;
    int block = self->step->block;
    for (int lane = 0; lane < visit->lanes.count; lane++) {
        size_t own = self->entries[lane] / PER_TERM;
        gsel_term ends = gsel_selection_variables(self->selection, block, own);
        gsel_edge_end edge = gsel_edge_end_of(self->selection, block, ends);
        int others[GSEL_MAX_GROUPS];
        memset(others, 0, self->selection->q * sizeof *others);
        GSEL_FOR_SIBLINGS (index, edge, self->selection)
            GSEL_FOR_GROUPS (x, index == own ? 0 : self->state.terms.pattern[index])
                others[x]++;
        for (int x = visit->first; x < visit->end; x++)
            visit->groups[x].probability[lane] *= visit->eligibility[lane] / (float)(1 + others[x]);
    }
}

static void visit_lanes(sweep *self)
{
    gsel_bound_prior prior = self->selection->prior;
    gsel_visit *visit = &self->visit;
    vint had_edge = {0}, due = (self->entries & DUE) != 0;
    visit->live = vlane_numbers() < visit->lanes.count;
    visit->empty_rate =
        vselect(due, vsplat(1), vfloat_of((vint)GSEL_EMPTY_RATE(self->schedules)) * 0x1p-16f);
    if (self->prior.all_empty) {
        for (int x = visit->first; x < visit->end; x++)
            visit->occupancy = visit->groups[x].probability = (vfloat){0};
    } else {
        visit->ineligible_odds = self->siblings ? ineligible_odds(self) : (vfloat){0};
        gsel_visit_begin(visit);
        had_edge = visit->occupied;
        prior.of->choose(prior.context, self->step->chain, visit);
        gsel_visit_finish(visit);
        if (self->siblings)
            share_with_siblings(self);
    }
    if (self->step->phase == GSEL_KEPT)
        measure(self, had_edge);
    else
        learn(self, vlanes_of(due));
}

/* Fills the lanes until the next term shares a regression with one that is in them. */
static void visit_all(sweep *self)
{
    const gsel_selection *selection = self->selection;
    gsel_visit *visit = &self->visit;
    int *last_visit = forget_uses(self);
    for (int next = 0, number = 1; next < self->count; number++) {
        int lane = 0;
        self->entries = self->schedules = (vbits){0};
        for (; lane < GSEL_LANES && next < self->count; lane++, next++) {
            unsigned entry = self->scratch.sorted[next], index = entry / PER_TERM;
            int own = regression_of(self, entry);
            if (last_visit[own] == number)
                break;
            last_visit[own] = number;
            self->entries[lane] = entry;
            self->schedules[lane] = self->state.schedules[self->first_site + index];
            visit->lanes.terms[lane] = selection->terms[index];
            visit->states[lane] = gsel_term_at(self->state.terms, selection->q, index);
        }
        visit->lanes.count = lane;
        visit_lanes(self);
    }
}

void GSEL_KERNEL(gsel_sweep_terms)(const gsel_selection *selection, const gsel_block *block)
{
    const gsel_step *step = block->step;
    gsel_term_prior prior = selection->prior.of->present(selection->prior.context, step->chain);
    sweep self; /* large, and filled as it is used */
    self.selection = selection;
    self.step = step;
    self.state = selection->states[step->chain_block];
    self.scratch = selection->scratch[step->thread];
    self.prior = prior;
    self.siblings = block->siblings;
    self.nodes = selection->variables + gsel_block_column(selection, step->block);
    gsel_visit *visit = &self.visit;
    visit->regressions = &block->regressions;
    visit->rng = block->rng;
    visit->lane_rng = vrng_start(block->rng);
    visit->slab = vslab_of(prior.slab);
    visit->shared_weights = prior.shared_weights;
    visit->starting = step->phase == GSEL_START;

    for (int site = 0; site < selection->sites_per_term; site++) {
        self.first_site = site * selection->block_terms;
        visit->first = site;
        visit->end = site + selection->groups_per_site;
        list_visits(&self);
        /* The terms seen first take the credit, so a random order starts chains apart. */
        if (visit->starting)
            gsel_rng_shuffle(block->rng, self.scratch.listed, self.count);
        sort_into_rounds(&self);
        visit_all(&self);
    }
    self.state.clock->sweeps += step->phase == GSEL_KEPT;
}
