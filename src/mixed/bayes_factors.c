#include "mixed/bayes_factors.h"

#include "evidence/bayes_factor.h"
#include "numeric/projection.h"

/* The ridge on the weights, and the largest weight that can count as small. */
static const double RIDGE = 0.1, LARGEST_SMALL_WEIGHT = 0.2;
enum { MOST_CYCLES = 30 };

/* One end's estimate of a weight, with the regression's other coefficients free. */
typedef struct end_estimate {
    float weight, information;
} end_estimate;

typedef struct thread_scratch {
    gsel_workspace work;
    gsel_coefficients coefficients;
    float *cells;
    gsel_weight_index *places;
    gsel_held held;
} thread_scratch;

typedef struct weighing {
    const gsel_pilot *pilot;
    const gsel_score_column *sources;
    end_estimate *ends; /* [q][responses][responses] */
    int group;
    gsel_neighbours neighbours;
    thread_scratch *threads;
} weighing;

static end_estimate *end_of(const weighing *self, int group, int response, int source)
{
    size_t responses = self->pilot->scores.ranked->responses;
    return &self->ends[(group * responses + response) * responses + source];
}

/* Holds the covariates and the node's neighbours, all but one. Returns how many weights those
 * neighbours have, which it lists. */
static int hold_neighbours(const weighing *self, thread_scratch *own, int node, int except)
{
    const gsel_ranked_data *ranked = self->pilot->scores.ranked;
    int count = own->held.count = 0;
    for (int column = ranked->responses; column < ranked->columns; column++)
        gsel_held_add(&own->held, column);
    for (int i = 0; i < self->neighbours.counts[node]; i++) {
        const gsel_ranked_node *other = &ranked->nodes[self->neighbours.of[node][i]];
        for (int k = 0; k < other->columns && self->neighbours.of[node][i] != except; k++) {
            gsel_held_add(&own->held, other->first_column + k);
            for (int part = 0; part < ranked->nodes[node].columns; part++)
                own->places[count++] = (gsel_weight_index){part, other->first_column + k};
        }
    }
    return count;
}

static gsel_mixed_regression fit_without(const weighing *self, thread_scratch *own, int node,
                                         int except)
{
    const gsel_scored_data *scores = &self->pilot->scores;
    gsel_mixed_regression regression =
        gsel_pilot_regression(self->pilot, node, self->group, &own->work);
    regression.sources = self->sources + self->group * scores->columns;
    regression.coefficients = own->coefficients;
    regression.cells = own->cells;
    gsel_pilot_start(&regression, scores->ranked->responses);
    int count = hold_neighbours(self, own, node, except);
    gsel_regressions_climb(&regression, 1, own->places, count, scores->ranked->responses, RIDGE,
                           MOST_CYCLES);
    return regression;
}

/* One Newton step for each weight between the regression and a variable. The information is cut by
 * the share of the source that the held columns explain. */
static void estimate_ends(const weighing *self, const gsel_held *held,
                          gsel_mixed_regression *regression, const gsel_ranked_node *other)
{
    const gsel_outcome *outcome = regression->outcome;
    for (int source = other->first_column; source < other->first_column + other->columns;
         source++) {
        double squares = held->cross[(size_t)source * (held->width + 1)];
        double left = squares > 0 ? gsel_held_squares(held, source) / squares : 0;
        for (int part = 0; part < outcome->columns && left > 1e-4; part++) {
            gsel_line line = gsel_line_of_weight(regression, part, source);
            gsel_line_slopes slopes = gsel_line_slopes_at(&line, 0);
            float information = slopes.curvature * (float)left;
            if (information > 0)
                *end_of(self, self->group, outcome->first_column + part, source) =
                    (end_estimate){*line.weight + slopes.gradient / information, information};
        }
    }
}

static void weigh_node(void *context, size_t index, int thread)
{
    const weighing *self = context;
    const gsel_ranked_node *nodes = self->pilot->scores.ranked->nodes;
    thread_scratch *own = &self->threads[thread];
    int node = (int)index;
    gsel_mixed_regression regression = fit_without(self, own, node, -1);
    for (int other = 0; other < self->neighbours.p; other++)
        if (other != node && !gsel_neighbours_has(&self->neighbours, node, other))
            estimate_ends(self, &own->held, &regression, &nodes[other]);
    /* Sibling weights stand in for each other, so they are weighed from the fit that has none.
     * Those pairs come last, since that fit replaces the full one. */
    for (int nominal = 0; nominal < 2; nominal++)
        for (int i = 0; i < self->neighbours.counts[node]; i++) {
            int other = self->neighbours.of[node][i];
            if ((nodes[node].nominal || nodes[other].nominal) != nominal)
                continue;
            if (nominal)
                regression = fit_without(self, own, node, other);
            else
                hold_neighbours(self, own, node, other);
            estimate_ends(self, &own->held, &regression, &nodes[other]);
        }
}

/* Both ends' estimates of the weight between two columns. */
static end_estimate join_ends(const weighing *self, int group, int a, int b)
{
    end_estimate first = *end_of(self, group, a, b), second = *end_of(self, group, b, a);
    float total = first.information + second.information;
    if (total == 0)
        return first;
    return (end_estimate){(first.information * first.weight + second.information * second.weight) /
                              total,
                          total / (float)((first.information > 0) + (second.information > 0))};
}

/* The pair of columns that the groups' rows together speak for most, which stands for the edge. Its
 * estimate is shrunk by what the choice among B pairs would gain by chance. */
static end_estimate estimate_of_pair(const weighing *self, int group, const gsel_ranked_node *first,
                                     const gsel_ranked_node *second)
{
    end_estimate best = {0};
    double most = 0;
    for (int a = first->first_column; a < first->first_column + first->columns; a++)
        for (int b = second->first_column; b < second->first_column + second->columns; b++) {
            double squares = 0;
            for (int x = 0; x < self->pilot->scores.q; x++) {
                end_estimate own = join_ends(self, x, a, b);
                squares += own.information * own.weight * own.weight + (own.information > 0) * 1e-9;
            }
            best = squares > most ? join_ends(self, group, a, b) : best;
            most = fmax(most, squares);
        }
    if (most > 0)
        best.weight *= (float)sqrt(fmax(1 - 2 * log(first->columns * second->columns) / most, 0));
    return best;
}

static gsel_status find_likelihoods(const void *model, const gsel_weighed_group *group,
                                    gsel_error *err)
{
    (void)err;
    const weighing *self = model;
    const gsel_ranked_node *nodes = self->pilot->scores.ranked->nodes;
    const gsel_answers *answers = &group->answers;
    gsel_weight_likelihood *next = group->likelihoods;
    for (int a = 0; a < group->neighbours.p; a++)
        for (int b = a + 1; b < group->neighbours.p; b++, next++) {
            end_estimate own = estimate_of_pair(self, group->group, &nodes[a], &nodes[b]);
            if (own.information == 0)
                continue;
            double rows = (gsel_scored_outcome(&self->pilot->scores, a, group->group)->total +
                           gsel_scored_outcome(&self->pilot->scores, b, group->group)->total) /
                          2;
            double small = GSEL_SMALL_CORRELATION * sqrt(rows / own.information);
            /* Each end has its response's rows, but only those that have the source are evidence.
             */
            if (answers->observed)
                own.information *= (float)(2 * gsel_answers_share(answers, a, b) /
                                           (gsel_answers_share(answers, a, a) +
                                            gsel_answers_share(answers, b, b)));
            *next = (gsel_weight_likelihood){own.weight, own.information, own.information,
                                             (float)fmin(small, LARGEST_SMALL_WEIGHT)};
        }
    return GSEL_OK;
}

static void add_scratch(weighing *self, const gsel_job *job, const double *cross, gsel_arena *arena)
{
    const gsel_scored_data *scores = &self->pilot->scores;
    int columns = scores->ranked->columns;
    self->threads = GSEL_NEW(arena, thread_scratch, job->team.threads);
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++) {
        gsel_workspace spare = gsel_workspace_new(scores, job->simd, arena);
        self->threads[thread] = (thread_scratch){
            gsel_workspace_new(scores, job->simd, arena), spare.coefficients, spare.cells,
            GSEL_NEW(arena, gsel_weight_index, (size_t)GSEL_MOST_LEVELS * columns),
            gsel_held_new(cross, columns, columns, arena)};
    }
}

gsel_status gsel_mixed_bayes_factors(const gsel_job *job, const gsel_pilot *pilot,
                                     const gsel_score_column *sources, gsel_estimate *estimate,
                                     gsel_error *err)
{
    if (!job->wants_weights)
        return GSEL_OK;
    const gsel_scored_data *scores = &pilot->scores;
    size_t responses = scores->ranked->responses, columns = scores->ranked->columns;
    gsel_arena arena = {0};
    weighing self = {pilot, sources,
                     .ends = GSEL_NEW(&arena, end_estimate, scores->q * responses * responses)};
    double *cross = GSEL_NEW(&arena, double, columns *columns);
    add_scratch(&self, job, cross, &arena);
    for (; self.group < scores->q && !arena.failed; self.group++) {
        gsel_sources_multiply(scores, sources + self.group * scores->columns, self.group, job->simd,
                              cross);
        self.neighbours =
            gsel_neighbours_selected(estimate, self.group, GSEL_GIVEN_NEIGHBOURS, &arena);
        if (!arena.failed)
            gsel_team_for(&job->team, estimate->shape.p, weigh_node, &self);
    }
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = gsel_bayes_factors_report(job, GSEL_GIVEN_NEIGHBOURS, find_likelihoods, &self,
                                           estimate, err);
    gsel_arena_free(&arena);
    return status;
}
