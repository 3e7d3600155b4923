/* Gaussian responses with a block-diagonal precision matrix, shifted by a few of many predictors.
 * `sparse` and `magnified` are the designs of Consonni, La Rocca and Peluso (2017). */
#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"
#include "numeric/cholesky.h"
#include "score/recovery.h"
#include "simulate/simulator.h"

typedef enum design_kind { SPARSE, MAGNIFIED, BANDED, PUBLISHED } design_kind;

enum { CLIQUE = 5, BAND_BLOCK = 10, WISHART_DF = 10, COPIES = 3 };

static const gsel_setting keys[] = {
    {"design", GSEL_CHOICE, "sparse", .choices = "sparse, magnified, banded, published",
     .help = "one clique of five; three rescaled copies of that; bands in blocks of ten; or, as in "
             "the published table, magnified at 150 nodes and otherwise sparse"},
    {"nodes", GSEL_INTEGER, NULL, 2, GSEL_MAX_VARIABLES,
     .help = "responses; 150 for magnified, otherwise 30"},
    {"samples", GSEL_INTEGER, NULL, 2, GSEL_MAX_ROWS, .help = "rows; 100 for banded, otherwise 50"},
    {"covariates", GSEL_INTEGER, "100", 0, GSEL_MAX_COVARIATES, .help = "candidate predictors"},
    {"active", GSEL_INTEGER, NULL, 0, GSEL_MAX_COVARIATES,
     .help = "predictors that act; 2 for sparse, 5 for banded, a random 5% for magnified"},
    {"effect", GSEL_REAL, NULL, 0, 1000, true,
     .help = "scale of the coefficients; 0.5 for banded, otherwise 0.3"},
    {"edges", GSEL_FLAG, "true", .help = "false makes the responses independent given predictors"},
    {"redraw_graph", GSEL_FLAG, "true", .help = "whether each replicate has its own parameters"},
    {0},
};

typedef struct model_recipe {
    design_kind kind;
    gsel_shape shape;
    int active; /* -1 if random */
    double effect;
    bool edges;
} model_recipe;

/* Consecutive responses, independent of all others. */
typedef struct block {
    int first, size;
    double precision[BAND_BLOCK][BAND_BLOCK], factor[BAND_BLOCK][BAND_BLOCK];
} block;

static model_recipe read_recipe(const gsel_settings *given)
{
    static const struct {
        int nodes, samples, active;
        double effect;
    } usual[] = {[SPARSE] = {30, 50, 2, 0.3},
                 [MAGNIFIED] = {150, 50, -1, 0.3},
                 [BANDED] = {30, 100, 5, 0.5}};
    design_kind kind = (design_kind)gsel_settings_number(given, "design");
    if (kind == PUBLISHED)
        kind = gsel_settings_number(given, "nodes") == usual[MAGNIFIED].nodes ? MAGNIFIED : SPARSE;
    int covariates = (int)gsel_settings_number(given, "covariates");
    return (model_recipe){
        .kind = kind,
        .shape = {.kind = GSEL_CONTINUOUS,
                  .p = (int)gsel_settings_number_or(given, "nodes", usual[kind].nodes),
                  .q = 1,
                  .covariates = covariates,
                  .n = (size_t)gsel_settings_number_or(given, "samples", usual[kind].samples)},
        .active =
            (int)gsel_settings_number_or(given, "active", GSEL_MIN(usual[kind].active, covariates)),
        .effect = gsel_settings_number_or(given, "effect", usual[kind].effect),
        .edges = gsel_settings_number(given, "edges") != 0,
    };
}

static gsel_status shape_of(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    model_recipe recipe = read_recipe(design->keys);
    *shape = recipe.shape;
    if (recipe.active > shape->covariates)
        return gsel_fail(err, GSEL_BAD_INPUT, "active is %d, but there are only %d covariates",
                         recipe.active, shape->covariates);
    if (recipe.kind == SPARSE && shape->p < CLIQUE)
        return gsel_fail(err, GSEL_BAD_INPUT, "nodes must be at least %d for the sparse design",
                         CLIQUE);
    if (recipe.kind == MAGNIFIED && (shape->p < COPIES * CLIQUE || shape->p % COPIES))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "nodes must be a multiple of %d, from %d, for the magnified design",
                         COPIES, COPIES * CLIQUE);
    return GSEL_OK;
}

static void choose_predictors(const model_recipe *recipe, gsel_rng *rng, uint8_t *acts)
{
    int covariates = recipe->shape.covariates;
    for (int j = 0; recipe->active < 0 && j < covariates; j++)
        acts[j] = gsel_rng_uniform(rng) < 0.05;
    int span = recipe->kind == SPARSE ? GSEL_MIN(2 * recipe->active, covariates) : covariates;
    for (int k = 0; k < recipe->active; k++)
        acts[(size_t)k * span / recipe->active] = 1;
}

static void draw_covariates(const model_recipe *recipe, gsel_stream stream, double *x)
{
    size_t n = recipe->shape.n;
    for (int column = 0; column < recipe->shape.covariates; column++) {
        gsel_rng rng = gsel_rng_start(gsel_stream_numbered(stream, column));
        for (size_t cell = column * n; cell < (column + 1) * n; cell++) {
            double z = gsel_rng_normal(&rng);
            if (recipe->kind != BANDED)
                x[cell] = 10 + z;
            else
                x[cell] = column == 0 ? z : 0.5 * x[cell - n] + sqrt(0.75) * z;
        }
    }
}

static block band_block(const model_recipe *recipe, int first)
{
    static const double band[BAND_BLOCK] = {1, 0.5, 0.25};
    block b = {
        first, recipe->edges ? GSEL_MIN(BAND_BLOCK, recipe->shape.p - first) : 1, {{0}}, {{0}}};
    for (int i = 0; i < b.size; i++)
        for (int j = 0; j <= i; j++)
            b.precision[i][j] = band[i - j];
    return b;
}

/* A block of a G-Wishart matrix is a Wishart matrix: a sum of outer products. Every copy in the
 * magnified design draws from the same stream. */
static block wishart_block(const model_recipe *recipe, int first, gsel_stream stream)
{
    static const double magnification[COPIES] = {1, 5, 10};
    int period = recipe->shape.p / (recipe->kind == MAGNIFIED ? COPIES : 1);
    block b = {
        first, recipe->edges && first % period == period - CLIQUE ? CLIQUE : 1, {{0}}, {{0}}};
    gsel_rng rng = gsel_rng_start(gsel_stream_numbered(stream, first % period));
    for (int term = 0; term < WISHART_DF + b.size - 1; term++) {
        double z[CLIQUE];
        for (int i = 0; i < b.size; i++) {
            z[i] = gsel_rng_normal(&rng);
            for (int j = 0; j <= i; j++)
                b.precision[i][j] += magnification[first / period] * z[i] * z[j];
        }
    }
    return b;
}

static void record_edges(const block *b, gsel_truth *truth)
{
    for (int i = 0; i < b->size; i++)
        for (int j = 0; j < i; j++) {
            size_t pair = gsel_pair_index(truth->graph.p, b->first + i, b->first + j);
            truth->graph.edges[pair] = b->precision[i][j] != 0;
            if (truth->graph.edges[pair])
                truth->weights[pair] =
                    -b->precision[i][j] / sqrt(b->precision[i][i] * b->precision[j][j]);
        }
}

static void draw_noise(const block *b, gsel_rng *rng, double *noise)
{
    for (int i = 0; i < b->size; i++)
        noise[i] = gsel_rng_normal(rng);
    gsel_cholesky_backward(b->factor[0], b->size, BAND_BLOCK, noise);
}

/* Adds one predictor's effect to the block; NULL stands for the intercept. */
static void add_effect(const model_recipe *recipe, const block *b, const double *x, gsel_rng *rng,
                       double *y)
{
    static const double band_signs[] = {0, 0, 1, -1};
    double coefficient[BAND_BLOCK];
    if (recipe->kind == BANDED)
        for (int i = 0; i < b->size; i++)
            coefficient[i] = band_signs[gsel_rng_below(rng, GSEL_COUNT(band_signs))];
    else
        draw_noise(b, rng, coefficient);
    for (int i = 0; i < b->size; i++)
        for (size_t row = 0; row < recipe->shape.n; row++)
            y[i * recipe->shape.n + row] += recipe->effect * coefficient[i] * (x ? x[row] : 1);
}

static void draw_responses(const model_recipe *recipe, const block *b, const uint8_t *acts,
                           gsel_rng *truth_rng, gsel_stream data_stream, gsel_data *data)
{
    gsel_rng data_rng = gsel_rng_start(gsel_stream_numbered(data_stream, b->first));
    size_t n = recipe->shape.n;
    double *y = data->values + b->first * n, noise[BAND_BLOCK];
    for (size_t row = 0; row < n; row++) {
        draw_noise(b, &data_rng, noise);
        for (int i = 0; i < b->size; i++)
            y[i * n + row] = noise[i];
    }
    if (recipe->kind != BANDED)
        add_effect(recipe, b, NULL, truth_rng, y);
    for (int j = 0; j < recipe->shape.covariates; j++)
        if (acts[j])
            add_effect(recipe, b, data->covariates + j * n, truth_rng, y);
}

static gsel_status draw(const gsel_design *design, gsel_stream truth_stream,
                        gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                        gsel_error *err)
{
    model_recipe recipe = read_recipe(design->keys);
    if (shape_of(design, &recipe.shape, err) ||
        gsel_data_init(data, recipe.shape, &recipe.shape.n, err))
        return err->code;
    truth->graph = gsel_graph_new(recipe.shape.p, 1, &truth->arena);
    truth->weights = GSEL_NEW(&truth->arena, double, gsel_pairs(recipe.shape.p));
    truth->predictors = GSEL_NEW(&truth->arena, uint8_t, recipe.shape.covariates);
    if (gsel_arena_check(&truth->arena, err))
        return err->code;

    gsel_rng truth_rng = gsel_rng_start(truth_stream);
    choose_predictors(&recipe, &truth_rng, truth->predictors);
    draw_covariates(&recipe, gsel_stream_named(data_stream, "covariates"), data->covariates);
    for (int first = 0; first < recipe.shape.p;) {
        block b = recipe.kind == BANDED ? band_block(&recipe, first)
                                        : wishart_block(&recipe, first, truth_stream);
        memcpy(b.factor, b.precision, sizeof b.factor);
        if (!gsel_cholesky(b.factor[0], b.size, BAND_BLOCK))
            return gsel_fail(err, GSEL_NO_FIT, "the precision matrix drawn is singular");
        record_edges(&b, truth);
        draw_responses(&recipe, &b, truth->predictors, &truth_rng, data_stream, data);
        first += b.size;
    }
    return GSEL_OK;
}

enum {
    WITH_DIAGONAL,
    MISR,
    DIAGONAL_SENSITIVITY,
    PREDICTOR_MCC,
    PREDICTOR_SENSITIVITY,
    PREDICTOR_SPECIFICITY,
    PREDICTORS_EXACT,
    METRICS
};

static const char *const metrics[METRICS + 1] = {
    [WITH_DIAGONAL] = "mcc_with_diagonal",
    [MISR] = "misr",
    [DIAGONAL_SENSITIVITY] = "sensitivity_with_diagonal",
    [PREDICTOR_MCC] = "predictor_mcc",
    [PREDICTOR_SENSITIVITY] = "predictor_sensitivity",
    [PREDICTOR_SPECIFICITY] = "predictor_specificity",
    [PREDICTORS_EXACT] = "predictors_exact",
};

static void score(const gsel_truth *truth, const gsel_estimate *estimate, double *values)
{
    size_t pairs = gsel_pairs(truth->graph.p);
    gsel_recovery edges =
        gsel_recovery_count(truth->graph.edges, estimate->fields[GSEL_EDGE_SELECTED], pairs);
    /* The published figures count every cell of the adjacency matrix. */
    gsel_recovery cells = {.true_positives = 2 * edges.true_positives + truth->graph.p,
                           .false_positives = 2 * edges.false_positives,
                           .true_negatives = 2 * edges.true_negatives,
                           .false_negatives = 2 * edges.false_negatives};
    values[WITH_DIAGONAL] = gsel_recovery_mcc(cells);
    values[DIAGONAL_SENSITIVITY] = gsel_recovery_sensitivity(cells);
    values[MISR] = (edges.false_positives + edges.false_negatives) / (double)pairs;

    const double *selected = estimate->fields[GSEL_PREDICTOR_SELECTED];
    if (!selected)
        return;
    gsel_recovery found =
        gsel_recovery_count(truth->predictors, selected, estimate->shape.covariates);
    values[PREDICTOR_MCC] = gsel_recovery_mcc(found);
    values[PREDICTOR_SENSITIVITY] = gsel_recovery_sensitivity(found);
    values[PREDICTOR_SPECIFICITY] = gsel_recovery_specificity(found);
    values[PREDICTORS_EXACT] = found.false_positives + found.false_negatives == 0;
}

const gsel_simulator gsel_covariate_simulator = {
    .name = "covariate",
    .summary = "Gaussian responses that share a few of many candidate predictors",
    .revision = 1,
    .keys = {keys},
    .shape = shape_of,
    .draw = draw,
    .scoring = {.metrics = metrics, .score = score},
};
