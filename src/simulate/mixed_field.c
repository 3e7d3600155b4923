/* Rows of a pairwise Markov field on the answers themselves (Lee and Hastie, 2015):
 *
 *     P(y) ∝ Π_a odds_a(y_a) exp(Σ_(a<b) w_ab u_a(y_a) u_b(y_b) + Σ_a u_a(y_a) c_a / σ_a)
 *
 * The weights w are the design's partial correlations, and c_a is the confounders' effect. A
 * continuous variable is its own score, with standard normal odds. The other scores u are the same
 * in every group but for a constant, so equal weights mean equal odds ratios. They are equal steps,
 * or for a count the normal scores of a few classes; each end of a nominal variable's edge singles
 * out one level. Their standard deviation is σ_a, that of the design's Gaussian, times that of
 * their normal scores, so that an edge is about as strong as under the latent truth.
 *
 * The odds are tuned to the margins on trial rows, and then held. Every row is the end of its own
 * Gibbs chain. */
#include "base/numeric.h"
#include "simulate/mixed_design.h"
#include "simulate/normal.h"

enum { TRIAL_ROWS = 400, TRIAL_SWEEPS = 20, SWEEPS = 25, MOST_CLASSES = GSEL_MOST_DRAWN_LEVELS };

/* A count depends on the others only through its class. These are the classes' first values. */
static const int COUNT_CLASSES[] = {0, 1, 3, 6, 11, GSEL_MOST_DRAWN_VALUES};

typedef struct node {
    int classes; /* 0 if continuous */
    double shares[MOST_CLASSES], odds[MOST_CLASSES];
    double scores[MOST_CLASSES]; /* a nominal variable's single out its class 0 */
    int first_end, past_end;
} node;

/* An edge, seen from one of its nodes. The scores of a nominal node are turned to another class. */
typedef struct end {
    int other, own_turn, other_turn;
    double weight;
} end;

typedef struct field {
    const gsel_mixed_design *design;
    node *nodes;
    end *ends;
} field;

static int shares_of_classes(const gsel_mixed_design *design, int group, int column, double *shares)
{
    const gsel_drawn_margin *margin = &design->margins[group * design->shape.p + column];
    bool count = design->types[column] == GSEL_DRAWN_COUNT;
    int classes = 0;
    for (int value = 0; value < margin->values; value++) {
        classes += !count || value == COUNT_CLASSES[classes];
        shares[classes - 1] += margin->shares[value];
    }
    return classes;
}

static double mean_of(const double *shares, int classes, const double *scores)
{
    double mean = 0;
    for (int k = 0; k < classes; k++)
        mean += shares[k] * scores[k];
    return mean;
}

static double variance_of(const double *shares, int classes, const double *scores)
{
    double mean = mean_of(shares, classes, scores), variance = 0;
    for (int k = 0; k < classes; k++)
        variance += shares[k] * (scores[k] - mean) * (scores[k] - mean);
    return variance;
}

static node node_of(const gsel_mixed_design *design, int group, int column)
{
    node self = {0};
    int classes = self.classes = shares_of_classes(design, group, column, self.shares);
    if (classes == 0)
        return self;
    double pooled[MOST_CLASSES] = {0}, normal[MOST_CLASSES];
    for (int other = 0; other < design->shape.q; other++)
        shares_of_classes(design, other, column, pooled);
    for (int k = 0; k < classes; k++)
        pooled[k] /= design->shape.q;
    gsel_score_bins(pooled, classes, normal, NULL);

    gsel_drawn_type type = design->types[column];
    for (int k = 0; k < classes; k++)
        self.scores[k] = type == GSEL_DRAWN_COUNT     ? normal[k]
                         : type == GSEL_DRAWN_NOMINAL ? k == 0
                                                      : k;
    if (type == GSEL_DRAWN_NOMINAL) { /* an indicator's normal scores */
        double density = gsel_portable_density(gsel_portable_quantile(pooled[0]));
        for (int k = 0; k < classes; k++)
            normal[k] = density / (k == 0 ? pooled[0] : pooled[0] - 1);
    }
    double mean = mean_of(self.shares, classes, self.scores);
    double unit = design->deviations[column] * sqrt(variance_of(pooled, classes, normal) /
                                                    variance_of(pooled, classes, self.scores));
    for (int k = 0; k < classes; k++) {
        self.scores[k] = (self.scores[k] - mean) * unit;
        self.odds[k] = self.shares[k];
    }
    return self;
}

/* The class of `own` that its edge with `other` singles out, the same in every group. */
static int turn_of(const field *self, gsel_stream stream, int own, int other)
{
    if (self->design->types[own] != GSEL_DRAWN_NOMINAL)
        return 0;
    gsel_rng rng = gsel_rng_start(gsel_stream_numbered(gsel_stream_numbered(stream, own), other));
    return (int)gsel_rng_below(&rng, self->nodes[own].classes);
}

static void list_ends(const field *self, int group, gsel_stream stream)
{
    int p = self->design->shape.p, count = 0;
    const double *partials = self->design->partials + group * gsel_pairs(p);
    for (int a = 0; a < p; a++) {
        self->nodes[a].first_end = count;
        for (int b = 0; b < p; b++)
            if (b != a && partials[gsel_pair_index(p, a, b)] != 0)
                self->ends[count++] =
                    (end){b, turn_of(self, stream, a, b), turn_of(self, stream, b, a),
                          partials[gsel_pair_index(p, a, b)]};
        self->nodes[a].past_end = count;
    }
}

static double score_of(const node *own, int k, int turn)
{
    return own->scores[k >= turn ? k - turn : k - turn + own->classes];
}

/* Gives exp(energy) of each class, up to a factor; for a continuous node, returns its mean. A row
 * holds classes, and the values of continuous nodes. */
static double conditional(const field *self, int a, const double *row, const double *confounders,
                          double *masses)
{
    const node *own = &self->nodes[a];
    double pulls[MOST_CLASSES] = {0}; /* by turn */
    pulls[0] = gsel_mixed_confounding(self->design, a, confounders) / self->design->deviations[a];
    for (const end *edge = self->ends + own->first_end; edge < self->ends + own->past_end; edge++) {
        const node *other = &self->nodes[edge->other];
        double value = row[edge->other];
        pulls[edge->own_turn] +=
            edge->weight * (other->classes ? score_of(other, (int)value, edge->other_turn) : value);
    }
    bool nominal = self->design->types[a] == GSEL_DRAWN_NOMINAL;
    for (int k = 0; k < own->classes; k++)
        masses[k] = gsel_portable_exp(nominal ? pulls[k] * (own->scores[0] - own->scores[1])
                                              : pulls[0] * own->scores[k]);
    return pulls[0];
}

/* Redraws one node. `masses` is left holding its classes' probabilities. */
static void update(const field *self, int a, double *row, const double *confounders, gsel_rng *rng,
                   double *masses)
{
    const node *own = &self->nodes[a];
    double mean = conditional(self, a, row, confounders, masses), total = 0;
    for (int k = 0; k < own->classes; k++)
        total += masses[k] *= own->odds[k];
    for (int k = 0; k < own->classes; k++)
        masses[k] /= total;
    row[a] =
        own->classes ? gsel_rng_choice(rng, masses, own->classes) : mean + gsel_rng_normal(rng);
}

static void start_row(const field *self, double *row, gsel_rng *rng)
{
    for (int a = 0; a < self->design->shape.p; a++) {
        const node *own = &self->nodes[a];
        row[a] =
            own->classes ? gsel_rng_choice(rng, own->shares, own->classes) : gsel_rng_normal(rng);
    }
}

/* Iterative proportional fitting, one step for each node in each sweep. */
static void tune_odds(const field *self, gsel_stream stream, gsel_arena *arena)
{
    size_t p = self->design->shape.p, width = p + self->design->confounders;
    double *rows = GSEL_NEW(arena, double, TRIAL_ROWS *width), masses[MOST_CLASSES];
    if (!rows)
        return;
    double *rows_end = rows + TRIAL_ROWS * width;
    gsel_rng rng = gsel_rng_start(stream);
    for (double *row = rows; row < rows_end; row += width) {
        start_row(self, row, &rng);
        for (size_t j = p; j < width; j++)
            row[j] = gsel_rng_normal(&rng);
    }
    for (size_t step = 0; step < TRIAL_SWEEPS * p; step++) {
        node *own = &self->nodes[step % p];
        double found[MOST_CLASSES] = {0};
        for (double *row = rows; row < rows_end; row += width) {
            update(self, (int)(step % p), row, row + p, &rng, masses);
            for (int k = 0; k < own->classes; k++)
                found[k] += masses[k] / TRIAL_ROWS;
        }
        for (int k = 0; k < own->classes; k++)
            own->odds[k] *= own->shares[k] / found[k];
    }
}

static int draw_count(const gsel_drawn_margin *margin, int k, gsel_rng *rng)
{
    int first = COUNT_CLASSES[k];
    return first + gsel_rng_choice(rng, margin->shares + first, COUNT_CLASSES[k + 1] - first);
}

void gsel_mixed_draw_field(const gsel_mixed_design *design, gsel_mixed_rows rows, gsel_arena *arena)
{
    int p = design->shape.p;
    field self = {design, GSEL_NEW(arena, node, p),
                  GSEL_NEW(arena, end, 2 * (design->edges + design->differences))};
    double *row = GSEL_NEW(arena, double, p), masses[MOST_CLASSES];
    if (arena->failed)
        return;
    for (int a = 0; a < p; a++)
        self.nodes[a] = node_of(design, rows.group, a);
    list_ends(&self, rows.group, gsel_stream_named(rows.truth_stream, "levels"));
    tune_odds(&self, gsel_stream_named(rows.truth_stream, "odds"), arena);

    gsel_rng rng = gsel_rng_start(rows.stream);
    for (size_t i = 0; i < rows.count; i++) {
        start_row(&self, row, &rng);
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            for (int a = 0; a < p; a++)
                update(&self, a, row, rows.confounders + i * design->confounders, &rng, masses);
        for (int a = 0; a < p; a++)
            rows.values[a * rows.stride + i] =
                design->types[a] == GSEL_DRAWN_COUNT
                    ? draw_count(&design->margins[rows.group * p + a], (int)row[a], &rng)
                    : row[a];
    }
}
