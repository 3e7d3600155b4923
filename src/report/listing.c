#include "report/listing.h"

#include <string.h>

#include "base/numeric.h"
#include "evidence/verdict.h"
#include "report/arm_columns.h"
#include "score/metrics.h"

enum { MAX_COLUMNS = 9 };

typedef enum column_kind {
    NUMBER,
    FINE_NUMBER,
    FLAG,       /* 0 or 1 in a fit; a share of replicates in a study */
    STUDY_FLAG, /* the same, only in a study */
    FIT_VERDICT,
    FIT_FACTOR, /* of any size, so a study has no mean of it */
} column_kind;

typedef struct column {
    const char *name;
    int series;
    column_kind kind;
} column;

/* A listing being written. */
typedef struct cursor {
    const gsel_listing *listing;
    const gsel_view *view;
    gsel_table *table;
    size_t index; /* of the next row, in each of the listing's series */
} cursor;

struct gsel_listing {
    const char *name, *keys;
    void (*walk)(cursor *at);
    column columns[MAX_COLUMNS + 1];
    bool study_only;
};

static bool is_shown(const column *entry, bool study)
{
    return study ? entry->kind != FIT_VERDICT && entry->kind != FIT_FACTOR
                 : entry->kind != STUDY_FLAG;
}

static void start_row(const cursor *at)
{
    if (at->view->tally)
        gsel_arm_values(at->table, at->view->outline, at->view->tally->arm);
}

static void end_row(cursor *at)
{
    bool study = at->view->tally;
    for (const column *entry = at->listing->columns; entry->name; entry++) {
        if (!is_shown(entry, study))
            continue;
        double value = gsel_view_value(at->view, entry->series, at->index);
        int decimals = entry->kind == FINE_NUMBER ? 4 : entry->kind == FLAG && !study ? 0 : 3;
        if (entry->kind == FIT_VERDICT)
            gsel_table_text(at->table,
                            gsel_verdict_name(gsel_verdict_of(at->view->estimate, at->index)));
        else if (entry->kind == FIT_FACTOR)
            gsel_table_number(at->table, value, GSEL_SIGNIFICANT);
        else
            gsel_table_number(at->table, value, decimals);
    }
    gsel_table_end_row(at->table);
    at->index++;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void write_row(cursor *at, const char *const *keys)
{
    start_row(at);
    for (; *keys; keys++)
        gsel_table_text(at->table, *keys);
    end_row(at);
}

static void walk_edges(cursor *at)
{
    const gsel_view *view = at->view;
    for (int x = 0; x < view->shape.q; x++)
        for (int a = 0; a < view->shape.p; a++)
            for (int b = a + 1; b < view->shape.p; b++)
                write_row(at, KEYS(view->group_names[x], view->names[a], view->names[b]));
}

static void walk_differences(cursor *at)
{
    const gsel_view *view = at->view;
    int p = view->shape.p, q = view->shape.q;
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++)
            for (int x = 0; x < q; x++)
                for (int y = x + 1; y < q; y++) {
                    at->index = gsel_pair_index(q, x, y) * gsel_pairs(p) + gsel_pair_index(p, a, b);
                    write_row(at, KEYS(view->names[a], view->names[b], view->group_names[x],
                                       view->group_names[y]));
                }
}

static void walk_pairs_of(cursor *at, const char *const *names, int count)
{
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            write_row(at, KEYS(names[a], names[b]));
}

static void walk_links(cursor *at)
{
    walk_pairs_of(at, at->view->group_names, at->view->shape.q);
}

static void walk_directions(cursor *at)
{
    walk_pairs_of(at, at->view->names, at->view->shape.p);
}

static void walk_vertices(cursor *at)
{
    for (int a = 0; a < at->view->shape.p; a++)
        write_row(at, KEYS(at->view->names[a]));
}

static void walk_predictors(cursor *at)
{
    for (int j = 0; j < at->view->shape.covariates; j++)
        write_row(at, KEYS(at->view->covariate_names[j]));
}

static void walk_effects(cursor *at)
{
    for (int j = 0; j < at->view->shape.covariates; j++)
        for (int a = 0; a < at->view->shape.p; a++)
            write_row(at, KEYS(at->view->covariate_names[j], at->view->names[a]));
}

static void walk_roc(cursor *at)
{
    for (int point = 0; point < GSEL_ROC_POINTS; point++) {
        start_row(at);
        gsel_table_number(at->table, gsel_roc_rate(point), 4);
        end_row(at);
    }
}

static void walk_calibration(cursor *at)
{
    for (size_t bin = 0; bin < GSEL_CALIBRATION_BINS; bin++) {
        double parts[3]; /* pairs, true edges, total probability */
        for (size_t part = 0; part < GSEL_COUNT(parts); part++)
            parts[part] =
                gsel_view_value(at->view, GSEL_CALIBRATION, part * GSEL_CALIBRATION_BINS + bin);
        start_row(at);
        gsel_table_number(at->table, bin + 1, 0);
        gsel_table_number(at->table, parts[2] / parts[0], 3);
        gsel_table_number(at->table, parts[1] / parts[0], 3);
        end_row(at);
    }
}

static const gsel_listing listings[] = {
    {.name = "edges",
     .keys = "group,from,to",
     .walk = walk_edges,
     .columns = {{"probability", GSEL_EDGE_PROBABILITY, NUMBER},
                 {"selected", GSEL_EDGE_SELECTED, FLAG},
                 {"estimate", GSEL_EDGE_ESTIMATE, NUMBER},
                 {"lower", GSEL_EDGE_LOWER, NUMBER},
                 {"upper", GSEL_EDGE_UPPER, NUMBER},
                 {"mcse", GSEL_EDGE_MCSE, FINE_NUMBER},
                 {"verdict", GSEL_EDGE_PROBABILITY, FIT_VERDICT},
                 {"bayes_factor", GSEL_EDGE_BAYES_FACTOR, FIT_FACTOR},
                 {"truth", GSEL_TRUE_EDGE, STUDY_FLAG}}},
    {.name = "differences",
     .keys = "from,to,group_a,group_b",
     .walk = walk_differences,
     .columns = {{"probability", GSEL_DIFFERENCE_PROBABILITY, NUMBER},
                 {"difference", GSEL_DIFFERENCE_ESTIMATE, NUMBER},
                 {"lower", GSEL_DIFFERENCE_LOWER, NUMBER},
                 {"upper", GSEL_DIFFERENCE_UPPER, NUMBER},
                 {"selected", GSEL_DIFFERENCE_SELECTED, FLAG},
                 {"bayes_factor", GSEL_DIFFERENCE_BAYES_FACTOR, FIT_FACTOR}}},
    {.name = "links",
     .keys = "group_a,group_b",
     .walk = walk_links,
     .columns = {{"probability", GSEL_LINK_PROBABILITY, NUMBER},
                 {"prior", GSEL_LINK_PRIOR, NUMBER}}},
    {.name = "vertices",
     .keys = "name",
     .walk = walk_vertices,
     .columns = {{"probability", GSEL_VERTEX_PROBABILITY, NUMBER},
                 {"selected", GSEL_VERTEX_SELECTED, FLAG},
                 {"truth", GSEL_TRUE_VERTEX, STUDY_FLAG}}},
    {.name = "predictors",
     .keys = "name",
     .walk = walk_predictors,
     .columns = {{"probability", GSEL_PREDICTOR_PROBABILITY, NUMBER},
                 {"selected", GSEL_PREDICTOR_SELECTED, FLAG},
                 {"truth", GSEL_TRUE_PREDICTOR, STUDY_FLAG}}},
    {.name = "effects",
     .keys = "predictor,response",
     .walk = walk_effects,
     .columns = {{"probability", GSEL_EFFECT_PROBABILITY, NUMBER}}},
    {.name = "directions",
     .keys = "from,to",
     .walk = walk_directions,
     .columns = {{"forward", GSEL_DIRECTION_FORWARD, NUMBER},
                 {"backward", GSEL_DIRECTION_BACKWARD, NUMBER},
                 {"identified", GSEL_DIRECTION_IDENTIFIED, NUMBER}}},
    {.name = "best-edges",
     .keys = "group,from,to",
     .walk = walk_edges,
     .columns = {{"selected", GSEL_EDGE_BEST, FLAG}}},
    {.name = "best-predictors",
     .keys = "name",
     .walk = walk_predictors,
     .columns = {{"selected", GSEL_PREDICTOR_BEST, FLAG}}},
    {.name = "roc",
     .keys = "false_positive_rate",
     .walk = walk_roc,
     .study_only = true,
     .columns = {{"sensitivity", GSEL_ROC_CURVE, NUMBER}}},
    {.name = "calibration",
     .keys = "decile,probability,truth",
     .walk = walk_calibration,
     .study_only = true,
     .columns = {{"share", GSEL_CALIBRATION, FINE_NUMBER}}},
};

const char *gsel_listing_name(size_t index, bool study)
{
    for (size_t i = 0; i < GSEL_COUNT(listings); i++)
        if ((study || !listings[i].study_only) && index-- == 0)
            return listings[i].name;
    return NULL;
}

const gsel_listing *gsel_listing_find(const char *name, bool study)
{
    for (size_t i = 0; i < GSEL_COUNT(listings); i++)
        if ((study || !listings[i].study_only) && strcmp(listings[i].name, name) == 0)
            return &listings[i];
    return NULL;
}

void gsel_listing_header(const gsel_listing *listing, bool study, gsel_table *table)
{
    char names[256], *end = stpcpy(names, listing->keys);
    for (const column *entry = listing->columns; entry->name; entry++)
        if (is_shown(entry, study))
            end = stpcpy(stpcpy(end, ","), entry->name);
    gsel_table_header(table, names);
}

void gsel_listing_rows(const gsel_listing *listing, const gsel_view *view, gsel_table *table)
{
    bool given = false;
    for (const column *entry = listing->columns; entry->name; entry++)
        given |= entry->kind != STUDY_FLAG && gsel_view_has(view, entry->series);
    if (given)
        listing->walk(&(cursor){listing, view, table, 0});
}
