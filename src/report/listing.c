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
    FIT_NUMBER, /* often absent, so a study has no mean of it either */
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
    void (*walk_curve)(cursor *at); /* for the curves that only studies have */
    column columns[MAX_COLUMNS + 1];
    bool is_transposed; /* the rows of one pair stand together */
    bool is_for_fits;
};

static bool is_shown(const column *entry, bool study)
{
    return study ? entry->kind != FIT_VERDICT && entry->kind != FIT_FACTOR &&
                       entry->kind != FIT_NUMBER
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

/* A row for each element of the first column's array. */
static void walk_array(cursor *at)
{
    const gsel_axis *axes = gsel_field_layouts[at->listing->columns[0].series].axes;
    gsel_estimate sized = {.shape = at->view->shape,
                           .factors = at->view->estimate ? at->view->estimate->factors : 0};
    size_t lengths[] = {gsel_estimate_axis_length(&sized, axes[0]),
                        gsel_estimate_axis_length(&sized, axes[1])};
    int outer = at->listing->is_transposed, inner = !outer;
    size_t place[2];
    for (place[outer] = 0; place[outer] < lengths[outer]; place[outer]++)
        for (place[inner] = 0; place[inner] < lengths[inner]; place[inner]++) {
            start_row(at);
            gsel_view_name(at->view, axes[outer], place[outer], at->table);
            gsel_view_name(at->view, axes[inner], place[inner], at->table);
            at->index = place[0] * lengths[1] + place[1];
            end_row(at);
        }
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
        double parts[GSEL_CALIBRATION_PARTS]; /* pairs, true edges, total probability */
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
     .is_transposed = true,
     .columns = {{"probability", GSEL_DIFFERENCE_PROBABILITY, NUMBER},
                 {"difference", GSEL_DIFFERENCE_ESTIMATE, NUMBER},
                 {"lower", GSEL_DIFFERENCE_LOWER, NUMBER},
                 {"upper", GSEL_DIFFERENCE_UPPER, NUMBER},
                 {"selected", GSEL_DIFFERENCE_SELECTED, FLAG},
                 {"bayes_factor", GSEL_DIFFERENCE_BAYES_FACTOR, FIT_FACTOR},
                 {"conditional_difference", GSEL_CONDITIONAL_ESTIMATE, FIT_NUMBER},
                 {"conditional_lower", GSEL_CONDITIONAL_LOWER, FIT_NUMBER},
                 {"conditional_upper", GSEL_CONDITIONAL_UPPER, FIT_NUMBER}}},
    {.name = "comparisons",
     .keys = "group_a,group_b,test",
     .columns = {{"statistic", GSEL_COMPARISON_STATISTIC, NUMBER},
                 {"p_value", GSEL_COMPARISON_P_VALUE, NUMBER}}},
    {.name = "factors",
     .keys = "from,to,factor",
     .is_transposed = true,
     .columns = {{"probability", GSEL_FACTOR_PROBABILITY, NUMBER},
                 {"selected", GSEL_FACTOR_SELECTED, FLAG}}},
    {.name = "centrality",
     .keys = "group,name,measure",
     .is_for_fits = true,
     .columns = {{"estimate", GSEL_CENTRALITY_ESTIMATE, NUMBER},
                 {"lower", GSEL_CENTRALITY_LOWER, NUMBER},
                 {"upper", GSEL_CENTRALITY_UPPER, NUMBER}}},
    {.name = "centrality-differences",
     .keys = "name,measure,group_a,group_b",
     .is_transposed = true,
     .is_for_fits = true,
     .columns = {{"difference", GSEL_CENTRALITY_DIFFERENCE, NUMBER},
                 {"lower", GSEL_CENTRALITY_DIFFERENCE_LOWER, NUMBER},
                 {"upper", GSEL_CENTRALITY_DIFFERENCE_UPPER, NUMBER}}},
    {.name = "links",
     .keys = "group_a,group_b",
     .columns = {{"probability", GSEL_LINK_PROBABILITY, NUMBER},
                 {"prior", GSEL_LINK_PRIOR, NUMBER}}},
    {.name = "vertices",
     .keys = "name",
     .columns = {{"probability", GSEL_VERTEX_PROBABILITY, NUMBER},
                 {"selected", GSEL_VERTEX_SELECTED, FLAG},
                 {"truth", GSEL_TRUE_VERTEX, STUDY_FLAG}}},
    {.name = "predictors",
     .keys = "name",
     .columns = {{"probability", GSEL_PREDICTOR_PROBABILITY, NUMBER},
                 {"selected", GSEL_PREDICTOR_SELECTED, FLAG},
                 {"truth", GSEL_TRUE_PREDICTOR, STUDY_FLAG}}},
    {.name = "effects",
     .keys = "predictor,response",
     .columns = {{"probability", GSEL_EFFECT_PROBABILITY, NUMBER},
                 {"estimate", GSEL_EFFECT_ESTIMATE, NUMBER},
                 {"lower", GSEL_EFFECT_LOWER, NUMBER},
                 {"upper", GSEL_EFFECT_UPPER, NUMBER}}},
    {.name = "directions",
     .keys = "from,to",
     .columns = {{"forward", GSEL_DIRECTION_FORWARD, NUMBER},
                 {"backward", GSEL_DIRECTION_BACKWARD, NUMBER},
                 {"identified", GSEL_DIRECTION_IDENTIFIED, NUMBER}}},
    {.name = "best-edges",
     .keys = "group,from,to",
     .columns = {{"selected", GSEL_EDGE_BEST, FLAG}}},
    {.name = "best-predictors",
     .keys = "name",
     .columns = {{"selected", GSEL_PREDICTOR_BEST, FLAG}}},
    {.name = "roc",
     .keys = "false_positive_rate",
     .walk_curve = walk_roc,
     .columns = {{"sensitivity", GSEL_ROC_CURVE, NUMBER}}},
    {.name = "calibration",
     .keys = "decile,probability,truth",
     .walk_curve = walk_calibration,
     .columns = {{"share", GSEL_CALIBRATION, FINE_NUMBER}}},
};

const gsel_listing *gsel_listing_find(const char *name, bool study, const char *others,
                                      gsel_error *err)
{
    char names[512], *end = stpcpy(names, others);
    for (const gsel_listing *own = listings; own < listings + GSEL_COUNT(listings); own++) {
        if (study ? own->is_for_fits : own->walk_curve != NULL)
            continue;
        if (strcmp(own->name, name) == 0)
            return own;
        end = stpcpy(stpcpy(end, ", "), own->name);
    }
    gsel_fail(err, GSEL_BAD_INPUT, "a %s has no table '%s'; its tables are %s",
              study ? "study" : "fit", name, names);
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
        (listing->walk_curve ? listing->walk_curve
                             : walk_array)(&(cursor){listing, view, table, 0});
}
