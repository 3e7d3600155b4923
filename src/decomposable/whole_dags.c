#include "decomposable/whole_dags.h"

#include <pthread.h>
#include <string.h>

#include "decomposable/order_sums.h"
#include "decomposable/sweep.h"
#include "numeric/elementary.h"

/* Tuning. Offers begin when the chains escalate; or at once, if the sums are cheap and two pilot
 * chains disagree. */
enum { PILOT_BURN_IN = 32, PILOT_SWEEPS = 48, OFFERS_PER_SWEEP = 3, MOST_CHEAP_NODES = 14 };
static const double DISAGREEMENT = 0.3; /* between the pilots' probabilities of one arrow */

/* A term of (26). */
typedef struct term {
    unsigned set;
    int sign;
} term;

struct gsel_whole_dags {
    pthread_mutex_t lock; /* over all that follows, until the sums are filled */
    bool piloted, looks_slow, filled;
    gsel_order_sums sums;
    gsel_covariate_chain pilots[2];
    gsel_set_scores scores;
    term *terms; /* [threads][2^nodes], of which few are ever touched */
};

bool gsel_whole_dags_suit(const gsel_covariate_model *model)
{
    return model->directed && !model->own_predictors && model->columns->varying_predictors == 0 &&
           model->columns->responses <= GSEL_MOST_SUMMED_NODES;
}

double gsel_whole_dags_bytes(int nodes)
{
    return nodes <= GSEL_MOST_SUMMED_NODES ? gsel_order_sums_bytes(nodes) : 0;
}

static void place_pilots(gsel_whole_dags *self, const gsel_covariate_model *model,
                         gsel_layout *layout)
{
    for (int i = 0; i < 2; i++)
        self->pilots[i] = gsel_covariate_chain_place(model, layout);
    self->scores = gsel_set_scores_place(&model->score, layout);
}

gsel_whole_dags *gsel_whole_dags_new(const gsel_covariate_model *model, int threads,
                                     gsel_arena *arena)
{
    int nodes = model->columns->responses;
    gsel_whole_dags *self = GSEL_NEW(arena, gsel_whole_dags, 1);
    if (!self)
        return NULL;
    *self = (gsel_whole_dags){PTHREAD_MUTEX_INITIALIZER, .sums = gsel_order_sums_new(nodes, arena),
                              .terms = GSEL_NEW(arena, term, ((size_t)threads << nodes))};
    gsel_layout layout = {0};
    place_pilots(self, model, &layout);
    layout = (gsel_layout){.base = GSEL_NEW(arena, char, layout.size)};
    place_pilots(self, model, &layout);
    return self;
}

/* Their streams are always the same, so that every rank comes to the same sums. */
static void run_pilots(gsel_whole_dags *self)
{
    gsel_covariate_chain *pilots = self->pilots;
    gsel_stream stream = gsel_stream_named((gsel_stream){0}, "pilot");
    for (int i = 0; i < 2; i++) {
        gsel_covariate_chain_start(&pilots[i], gsel_stream_numbered(stream, i), i > 0);
        for (int age = 0; age < PILOT_BURN_IN + PILOT_SWEEPS; age++) {
            gsel_step step = gsel_step_at(age, PILOT_BURN_IN);
            gsel_covariate_chain_sweep(&pilots[i], &step);
        }
    }
    for (size_t i = 0; i < pilots->at.identified; i++)
        self->looks_slow |=
            fabs(pilots[0].sums[i] - pilots[1].sums[i]) > DISAGREEMENT * PILOT_SWEEPS;
    self->piloted = true;
}

/* A pilot in a poor order has too many arrows, so the sparser one sets the prior odds. Only the
 * speed depends on them. */
static void fill_sums(gsel_whole_dags *self)
{
    const gsel_covariate_chain *pilots = self->pilots;
    int arrows = GSEL_MIN(pilots[0].state->counts.joining, pilots[1].state->counts.joining);
    gsel_edge_counts others = {GSEL_MAX(arrows - 1, 0), 0};
    double odds = gsel_graph_prior_odds(&pilots->model->graph_prior, others, false);
    gsel_set_scores_start(&self->scores, &pilots->scorer);
    gsel_order_sums_fill(&self->sums, &self->scores, log(odds));
    self->filled = true;
}

/* Whether this step has offers. If so, the sums are ready. */
static bool prepare(gsel_whole_dags *self, const gsel_step *step)
{
    if (!step->escalated && self->sums.nodes > MOST_CHEAP_NODES)
        return false;
    pthread_mutex_lock(&self->lock);
    if (!self->piloted)
        run_pilots(self);
    bool wanted = self->looks_slow || step->escalated;
    if (wanted && !self->filled)
        fill_sums(self);
    pthread_mutex_unlock(&self->lock);
    return wanted;
}

/* Decides each candidate in turn, by (26). A sure parent adds no terms, so there are seldom many.
 */
static unsigned draw_parents(const gsel_order_sums *sums, int node, unsigned candidates,
                             term *terms, gsel_rng *rng)
{
    double all = *gsel_family_sum(sums, node, candidates);
    double point = gsel_rng_uniform(rng);
    unsigned parents = 0;
    int count = 1;
    terms[0] = (term){candidates, 1};
    for (unsigned left = candidates; left; left &= left - 1) {
        unsigned bit = left & -left;
        double without = 0;
        int end = count;
        for (int i = 0; i < count; i++) {
            double gap = *gsel_family_sum(sums, node, terms[i].set ^ bit) - all;
            if (gap > GSEL_LOST_LOG) {
                terms[end++] = (term){terms[i].set ^ bit, -terms[i].sign};
                without += terms[i].sign * gsel_quick_exp(gap);
            }
        }
        if (point >= without) {
            parents |= bit;
            point -= without;
            count = end;
        } else {
            for (int i = count; i < end; i++)
                terms[i - count] = (term){terms[i].set, -terms[i].sign};
            count = end - count;
        }
    }
    return parents;
}

static int draw_sink(const gsel_order_sums *sums, unsigned set, gsel_rng *rng)
{
    double left = gsel_rng_uniform(rng) * sums->sinks[set];
    int chosen = 0;
    for (unsigned members = set; members && left >= 0; members &= members - 1) {
        double gap = gsel_sink_sum(sums, __builtin_ctz(members), set) - sums->graphs[set];
        if (gap > 2 * GSEL_LOST_LOG) {
            chosen = __builtin_ctz(members);
            left -= gsel_quick_exp(gap);
        }
    }
    return chosen;
}

typedef struct ordered_dag {
    uint64_t parents[GSEL_MOST_SUMMED_NODES];
    int order[GSEL_MOST_SUMMED_NODES]; /* parents come first */
    int arrows;
} ordered_dag;

static ordered_dag propose(const gsel_order_sums *sums, term *terms, gsel_rng *rng)
{
    ordered_dag dag = {0};
    unsigned set = (1u << sums->nodes) - 1;
    for (int place = sums->nodes - 1; place >= 0; place--) {
        int sink = dag.order[place] = draw_sink(sums, set, rng);
        set ^= 1u << sink;
        dag.parents[sink] = draw_parents(sums, sink, set, terms, rng);
        dag.arrows += __builtin_popcountll(dag.parents[sink]);
    }
    return dag;
}

/* The chain's graph, ordered by taking away one sink after another at random. */
static ordered_dag order_present(gsel_covariate_chain *chain)
{
    int nodes = chain->dag.parents.nodes;
    ordered_dag dag = {.arrows = chain->state->counts.joining};
    memcpy(dag.parents, chain->dag.parents.sets, nodes * sizeof(uint64_t));
    uint64_t set = (1u << nodes) - 1;
    for (int place = nodes - 1; place >= 0; place--) {
        uint64_t sinks = set;
        for (uint64_t left = set; left; left &= left - 1)
            sinks &= ~dag.parents[__builtin_ctzll(left)];
        int list[GSEL_MOST_SUMMED_NODES], count = gsel_append_members(sinks, 0, list, 0);
        dag.order[place] = list[gsel_rng_below(&chain->state->rng, count)];
        set ^= UINT64_C(1) << dag.order[place];
    }
    return dag;
}

/* The logarithm of r in (27). It is NaN if the sums lack the graph, which only rounding can bring
 * about; no move then leads to that graph or from it. */
static double log_importance(const gsel_order_sums *sums, const gsel_graph_prior *prior,
                             const ordered_dag *dag)
{
    double product = 1;
    uint64_t set = 0, sinks = 0;
    for (int place = 0; place < sums->nodes; place++) {
        int node = dag->order[place];
        if (!gsel_family_is_summed(sums, node, (unsigned)dag->parents[node]))
            return NAN;
        set |= UINT64_C(1) << node;
        sinks = (sinks & ~dag->parents[node]) | UINT64_C(1) << node;
        product *= sums->sinks[set] / __builtin_popcountll(sinks);
    }
    return log(product) - dag->arrows * sums->log_odds +
           gsel_graph_prior_log(prior, (gsel_edge_counts){dag->arrows, 0});
}

void gsel_whole_dags_offer(gsel_whole_dags *self, gsel_covariate_chain *chain,
                           const gsel_step *step)
{
    if (!prepare(self, step))
        return;
    const gsel_order_sums *sums = &self->sums;
    const gsel_graph_prior *prior = &chain->model->graph_prior;
    gsel_rng *rng = &chain->state->rng;
    ordered_dag present = order_present(chain);
    double importance = log_importance(sums, prior, &present);
    for (int offer = 0; offer < OFFERS_PER_SWEEP; offer++) {
        ordered_dag proposed =
            propose(sums, self->terms + ((size_t)step->thread << sums->nodes), rng);
        double other = log_importance(sums, prior, &proposed);
        if (other - importance > log(gsel_rng_uniform(rng))) {
            present = proposed;
            importance = other;
            chain->state->whole_dags++;
        }
    }
    memcpy(chain->dag.parents.sets, present.parents, chain->dag.parents.nodes * sizeof(uint64_t));
    chain->state->counts.joining = present.arrows;
}
