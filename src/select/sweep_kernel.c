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

/* Deals the visits into as few rounds as can be, in which none shares a regression with another.
 * Each regression takes a place in consecutive rounds, going on from the last to the first. Its
 * visits keep their order, so the sweep is the same in law as one that follows the list. Visit l of
 * round r is left at l * rounds + r. Returns the number of rounds. */
static int deal_into_rounds(const sweep *self)
{
    const int *listed = self->scratch.listed, count = self->count;
    int nodes = gsel_block_start(self->selection, 1),
        rounds = (count + GSEL_LANES - 1) / GSEL_LANES;
    gsel_visit_range *ranges = memset(self->scratch.ranges, 0, nodes * sizeof *ranges);
    for (int i = 0; i < count; i++)
        ranges[regression_of(self, listed[i])].end++;
    for (int node = 0; node < nodes; node++)
        rounds = GSEL_MAX(rounds, ranges[node].end);
    for (int node = 0, first = 0, lane_end = rounds; node < nodes; node++) {
        int end = first + ranges[node].end;
        bool wraps = end > lane_end;
        ranges[node] = (gsel_visit_range){first, end, wraps ? lane_end : first};
        lane_end += end >= lane_end ? rounds : 0;
        first = end;
    }
    for (int i = 0; i < count; i++) {
        gsel_visit_range *range = &ranges[regression_of(self, listed[i])];
        self->scratch.dealt[range->next++] = listed[i];
        range->next = range->next == range->end ? range->first : range->next;
    }
    return rounds;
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

static void visit_round(sweep *self, int round, int rounds)
{
    const gsel_selection *selection = self->selection;
    gsel_visit *visit = &self->visit;
    uint32_t entries[GSEL_LANES] = {0}, schedules[GSEL_LANES] = {0};
    float uniforms[GSEL_CARRIED][GSEL_LANES] = {{0}};
    float *all_uniforms = self->state.uniforms + self->first_site * GSEL_CARRIED;
    int lane = 0;
    for (int next = round; next < self->count; lane++, next += rounds) {
        unsigned index = (entries[lane] = self->scratch.dealt[next]) / PER_TERM;
        schedules[lane] = self->state.schedules[self->first_site + index];
        __builtin_prefetch(self->state.histories + self->first_site + index);
        __builtin_prefetch(self->state.sums +
                           (self->first_site + index) * selection->groups_per_site);
        for (int i = 0; i < GSEL_CARRIED; i++)
            uniforms[i][lane] = all_uniforms[index * GSEL_CARRIED + i];
        visit->lanes.terms[lane] = selection->terms[index];
        visit->states[lane] = gsel_term_at(self->state.terms, selection->q, index);
    }
    for (int i = 0; i < GSEL_CARRIED; i++)
        visit->uniforms[i] = self->step->age == 0 ? vuniform(&visit->lane_rng) : vload(uniforms[i]);
    memcpy(&self->entries, entries, sizeof entries);
    memcpy(&self->schedules, schedules, sizeof schedules);
    visit->lanes.count = lane;
    visit_lanes(self);
    for (lane = 0; lane < visit->lanes.count; lane++)
        for (int i = 0; i < GSEL_CARRIED; i++)
            all_uniforms[entries[lane] / PER_TERM * GSEL_CARRIED + i] = visit->uniforms[i][lane];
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
        int rounds = deal_into_rounds(&self);
        for (int round = 0; round < rounds; round++)
            visit_round(&self, round, rounds);
    }
    self.state.clock->sweeps += step->phase == GSEL_KEPT;
}
