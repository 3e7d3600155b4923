#include "base/numeric.h"
#include "simulate/keys.h"
#include "simulate/mixed_design.h"

enum { MOST_NODES = 1000, MOST_CONFOUNDERS = 100, USUAL_GROUPS = 2 };

const gsel_setting gsel_mixed_keys[] = {
    {"nodes", GSEL_INTEGER, "20", 2, MOST_NODES,
     .help = "variables; those that the next four keys leave are ordinal"},
    {"nominal", GSEL_INTEGER, "0", 0, MOST_NODES, .help = "how many are nominal"},
    {"binary", GSEL_INTEGER, "0", 0, MOST_NODES, .help = "how many are binary"},
    {"counts", GSEL_INTEGER, "0", 0, MOST_NODES, .help = "how many are counts"},
    {"continuous", GSEL_INTEGER, "0", 0, MOST_NODES, .help = "how many are continuous"},
    {"levels", GSEL_INTEGER, "5", 3, GSEL_MOST_DRAWN_LEVELS,
     .help = "of an ordinal or nominal variable"},
    {"groups", GSEL_INTEGER, NULL, 1, GSEL_MAX_GROUPS,
     .help = "2, or as many as the list of samples has"},
    {"samples", GSEL_INTEGERS, "400", 1, GSEL_MAX_ROWS, .help = "rows in each group"},
    {"truth", GSEL_CHOICE, "field", .choices = "field, latent",
     .help = "a pairwise Markov field on the answers, or a Gaussian that is cut into them"},
    {"edges", GSEL_INTEGER, NULL, 0, 200000,
     .help = "their number, at random pairs; 1.5 nodes, but at most half of the pairs"},
    {"weight", GSEL_REALS, "0.12, 0.32", 0, 1, true,
     .help = "the size of a partial correlation: one value, or the ends of a range"},
    {"negative_share", GSEL_REAL, "0.2", 0, 1, .help = "the chance that a weight is negative"},
    {"differences", GSEL_INTEGER, "0", 0, 200000,
     .help = "pairs in which the last group differs: it loses and gains edges in turn"},
    {"floor", GSEL_REALS, NULL, 0.01, 0.95,
     .help = "the usual share at the lowest ordinal or binary level, in each group; by default "
             "the answers are symmetric"},
    {"zeros", GSEL_REALS, "0.4", 0.01, 0.99,
     .help = "the share of counts that are 0, in each group"},
    {"tail_df", GSEL_REAL, NULL, 1, 1000,
     .help = "for latent: rows are multivariate t with these degrees of freedom, not normal"},
    {"skew", GSEL_REAL, "0", 0, 5,
     .help = "if above 0, a continuous value y is recorded as exp(skew y)"},
    {"confounders", GSEL_INTEGER, "0", 0, MOST_CONFOUNDERS,
     .help = "standard normal covariates that move every variable"},
    {"confounding", GSEL_REAL, "0.5", 0, 2,
     .help = "the mean effect of a confounder, in standard deviations"},
    {"hide_confounders", GSEL_FLAG, "false", .help = "whether they are left out of the data"},
    {"missing", GSEL_REAL, "0", 0, 0.33,
     .help = "the share missing in every node but the first; three times as high in rows where "
             "that node is above its median as in the others"},
    {"redraw_graph", GSEL_FLAG, "false", .help = "whether each replicate has its own truth"},
    {0},
};

static gsel_status read_groups(gsel_mixed_design *design, gsel_error *err)
{
    static const char *const by_group[] = {"samples", "floor", "zeros"};
    const gsel_value *samples = gsel_settings_find(design->keys, "samples");
    int q = design->shape.q = (int)gsel_settings_number_or(
        design->keys, "groups", samples->count > 1 ? samples->count : USUAL_GROUPS);
    if (q > GSEL_MAX_GROUPS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples lists %d groups; the limit is %d", q,
                         GSEL_MAX_GROUPS);
    for (size_t i = 0; i < GSEL_COUNT(by_group); i++)
        if (gsel_check_per_group(gsel_settings_find(design->keys, by_group[i]), q, err))
            return err->code;
    for (int group = 0; group < q; group++)
        design->shape.n += design->rows[group] = (size_t)gsel_of_group(samples, group);
    if (design->shape.n > GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples add up to %zu rows; the limit is %d",
                         design->shape.n, GSEL_MAX_ROWS);
    return GSEL_OK;
}

static gsel_status read_types(gsel_mixed_design *design, gsel_error *err)
{
    static const char *const names[] = {[GSEL_DRAWN_NOMINAL] = "nominal",
                                        [GSEL_DRAWN_BINARY] = "binary",
                                        [GSEL_DRAWN_COUNT] = "counts",
                                        [GSEL_DRAWN_CONTINUOUS] = "continuous"};
    int named = 0;
    for (size_t type = 0; type < GSEL_COUNT(names); type++)
        named += design->of_type[type] = (int)gsel_settings_number(design->keys, names[type]);
    design->of_type[GSEL_DRAWN_ORDINAL] = design->shape.p - named;
    if (named > design->shape.p)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "nodes is %d, but nominal, binary, counts and continuous add up to %d",
                         design->shape.p, named);
    return GSEL_OK;
}

static gsel_status read_graph(gsel_mixed_design *design, gsel_error *err)
{
    int p = design->shape.p;
    size_t pairs = gsel_pairs(p), usual = GSEL_MIN((size_t)p * 3 / 2, (pairs + 1) / 2);
    size_t edges = design->edges = (size_t)gsel_settings_number_or(design->keys, "edges", usual);
    size_t differences = design->differences =
        (size_t)gsel_settings_number(design->keys, "differences");
    if (edges > pairs)
        return gsel_fail(err, GSEL_BAD_INPUT, "edges is %zu, but %d nodes have only %zu pairs",
                         edges, p, pairs);
    if (differences > 0 && design->shape.q == 1)
        return gsel_fail(err, GSEL_BAD_INPUT, "differences needs at least two groups");
    if ((differences + 1) / 2 > edges || differences / 2 > pairs - edges)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "differences is %zu, but there are %zu edges to lose and %zu to gain",
                         differences, edges, pairs - edges);
    return gsel_check_range(gsel_settings_find(design->keys, "weight"), err);
}

gsel_status gsel_mixed_design_read(const gsel_settings *keys, gsel_mixed_design *design,
                                   gsel_error *err)
{
    int confounders = (int)gsel_settings_number(keys, "confounders");
    *design = (gsel_mixed_design){
        .keys = keys,
        .shape = {.kind = GSEL_CONTINUOUS,
                  .p = (int)gsel_settings_number(keys, "nodes"),
                  .covariates = gsel_settings_number(keys, "hide_confounders") ? 0 : confounders},
        .confounders = confounders};
    if (gsel_settings_find(keys, "tail_df")->text && !gsel_settings_is(keys, "truth", "latent"))
        return gsel_fail(err, GSEL_BAD_INPUT, "tail_df applies only to `truth: latent`");
    return read_groups(design, err) || read_types(design, err) || read_graph(design, err)
               ? err->code
               : GSEL_OK;
}
