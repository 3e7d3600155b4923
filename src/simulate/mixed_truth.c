#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"
#include "simulate/keys.h"
#include "simulate/mixed_design.h"
#include "simulate/normal.h"

/* Cuts on the standard normal scale: the distance from an item's first to its last, without and
 * with a floor, and how far its own difficulty may move them all. */
static const double EVEN_SPAN = 2.6, FLOOR_SPAN = 1.3, MOST_DIFFICULTY = 0.25;
static const double COUNT_DECAY = 0.8; /* a count above 0 is geometric, with mean 5 */
static const double LEAST_EFFECT = 0.3, MOST_EFFECT = 1.7; /* multiples of `confounding` */

/* A small graph is redrawn a number of times before its weights begin to shrink. */
static const double LEAST_EIGENVALUE = 0.1, SHRINKAGE = 0.95;
enum { SMALL_GRAPH = 100, REDRAWS = 100 };

static void draw_partials(const gsel_mixed_design *design, double scale, gsel_rng *rng,
                          gsel_edge *edges, int *order, double *partials)
{
    int p = design->shape.p, q = design->shape.q;
    size_t pairs = gsel_pairs(p), lost = (design->differences + 1) / 2;
    size_t count = design->edges + design->differences / 2;
    gsel_family_draw(&(gsel_family){.kind = GSEL_FAMILY_RANDOM, .p = p, .sizes = &count}, rng,
                     edges);
    for (size_t i = 0; i < count; i++)
        order[i] = (int)i;
    gsel_rng_shuffle(rng, order, count);
    memset(partials, 0, q * pairs * sizeof *partials);
    for (size_t i = 0; i < count; i++) {
        double weight = scale * gsel_draw_in_range(gsel_settings_find(design->keys, "weight"), rng);
        if (gsel_rng_uniform(rng) < gsel_settings_number(design->keys, "negative_share"))
            weight = -weight;
        size_t pair = gsel_pair_index(p, edges[order[i]].a, edges[order[i]].b);
        for (int group = 0; group < q; group++)
            if (group == q - 1 ? i >= lost : i < design->edges)
                partials[group * pairs + pair] = weight;
    }
}

/* Of each group's concentration, less `shift` on the diagonal. */
static bool factorise(const gsel_mixed_design *design, double shift)
{
    size_t p = design->shape.p;
    const double *partial = design->partials;
    for (int group = 0; group < design->shape.q; group++) {
        double *matrix = design->factors + group * p * p;
        for (size_t a = 0; a < p; a++) {
            matrix[a * p + a] = 1 - shift;
            for (size_t b = a + 1; b < p; b++)
                matrix[b * p + a] = -*partial++;
        }
        if (!gsel_cholesky(matrix, (int)p, (int)p))
            return false;
    }
    return true;
}

static void draw_graphs(gsel_mixed_design *design, gsel_stream stream, gsel_truth *truth)
{
    size_t p = design->shape.p, most = design->edges + design->differences;
    gsel_edge *edges = GSEL_NEW(&truth->arena, gsel_edge, most);
    int *order = GSEL_NEW(&truth->arena, int, most);
    double *inverse = GSEL_NEW(&truth->arena, double, p *p), scale = 1;
    if (truth->arena.failed)
        return;
    gsel_rng rng = gsel_rng_start(stream);
    for (int attempt = 0;; attempt++) {
        draw_partials(design, scale, &rng, edges, order, truth->weights);
        if (factorise(design, LEAST_EIGENVALUE) && factorise(design, 0))
            break;
        if (p > SMALL_GRAPH || attempt >= REDRAWS)
            scale *= SHRINKAGE;
    }
    for (size_t slot = 0; slot < design->shape.q * gsel_pairs((int)p); slot++)
        truth->graph.edges[slot] = truth->weights[slot] != 0;
    for (int group = 0; group < design->shape.q; group++) {
        gsel_cholesky_invert(design->factors + group * p * p, (int)p, (int)p, inverse);
        for (size_t a = 0; a < p; a++)
            design->deviations[group * p + a] = sqrt(inverse[a * p + a]);
    }
}

static gsel_drawn_margin scale_margin(const gsel_value *floors, int group, int levels,
                                      double difficulty)
{
    double span =
        levels == 2 ? 0 : (floors->text ? FLOOR_SPAN : EVEN_SPAN) * fmin((levels - 1) / 3.0, 1);
    double first = floors->text ? gsel_portable_quantile(gsel_of_group(floors, group)) : -span / 2;
    gsel_drawn_margin margin = {.values = levels};
    double below = 0;
    for (int k = 0; k < levels; k++) {
        double cut = first + difficulty + span * k / GSEL_MAX(levels - 2, 1);
        margin.shares[k] = (k + 1 < levels ? gsel_portable_area(cut) : 1) - below;
        below += margin.shares[k];
    }
    return margin;
}

static gsel_drawn_margin count_margin(double zeros)
{
    gsel_drawn_margin margin = {.values = GSEL_MOST_DRAWN_VALUES, .shares = {zeros}};
    double left = 1 - zeros;
    for (int k = 1; k < margin.values; k++) {
        margin.shares[k] = k + 1 < margin.values ? left * (1 - COUNT_DECAY) : left;
        left -= margin.shares[k];
    }
    return margin;
}

static gsel_drawn_margin margin_of(const gsel_mixed_design *design, int group, int column,
                                   double difficulty)
{
    int levels = (int)gsel_settings_number(design->keys, "levels");
    const gsel_value *floors = gsel_settings_find(design->keys, "floor");
    gsel_drawn_margin margin = {0};
    switch (design->types[column]) {
    case GSEL_DRAWN_ORDINAL:
        return scale_margin(floors, group, levels, difficulty);
    case GSEL_DRAWN_BINARY:
        return scale_margin(floors, group, 2, difficulty);
    case GSEL_DRAWN_COUNT:
        return count_margin(gsel_of_group(gsel_settings_find(design->keys, "zeros"), group));
    case GSEL_DRAWN_NOMINAL:
        while (margin.values < levels)
            margin.shares[margin.values++] = 1.0 / levels;
        return margin;
    default:
        return margin;
    }
}

static void draw_columns(gsel_mixed_design *design, gsel_stream stream)
{
    int p = design->shape.p, column = 0;
    for (gsel_drawn_type type = 0; type < GSEL_DRAWN_TYPES; type++)
        for (int i = 0; i < design->of_type[type]; i++)
            design->types[column++] = type;
    gsel_rng rng = gsel_rng_start(stream);
    for (column = 0; column < p; column++) {
        double difficulty = MOST_DIFFICULTY * (2 * gsel_rng_uniform(&rng) - 1);
        for (int group = 0; group < design->shape.q; group++)
            design->margins[group * p + column] = margin_of(design, group, column, difficulty);
    }
    for (int i = 0; i < p * design->confounders; i++)
        design->effects[i] = gsel_settings_number(design->keys, "confounding") *
                             (LEAST_EFFECT + (MOST_EFFECT - LEAST_EFFECT) * gsel_rng_uniform(&rng));
}

gsel_status gsel_mixed_design_draw(gsel_mixed_design *design, gsel_stream stream, gsel_truth *truth,
                                   gsel_error *err)
{
    gsel_arena *arena = &truth->arena;
    size_t p = design->shape.p, q = design->shape.q;
    truth->graph = gsel_graph_new((int)p, (int)q, arena);
    design->partials = truth->weights = GSEL_NEW(arena, double, q *gsel_pairs((int)p));
    design->types = GSEL_NEW(arena, gsel_drawn_type, p);
    design->margins = GSEL_NEW(arena, gsel_drawn_margin, q * p);
    design->factors = GSEL_NEW(arena, double, q *p *p);
    design->deviations = GSEL_NEW(arena, double, q *p);
    design->effects = GSEL_NEW(arena, double, p * design->confounders);
    if (gsel_arena_check(arena, err))
        return err->code;
    draw_columns(design, gsel_stream_named(stream, "columns"));
    draw_graphs(design, stream, truth);
    return gsel_arena_check(arena, err);
}
