#include <math.h>
#include <strings.h>

#include "base/spelling.h"
#include "dataset/polarity.h"
#include "dataset/raw_table.h"

static const gsel_problem ABSENT_ONE = {"Values in --ones that no binary column has",
                                        "Correct the option."};
static const gsel_problem UNKNOWN_ORDER = {
    "Two words of which either could be 1, which decides the signs of edges",
    "Name the word that is 1 with --ones VALUES, or give one column's order with --categories "
    "COLUMN,ZERO,ONE. If the words name groups, give --group COLUMN."};

/* Positive if `a` is 1 and `b` is 0, negative if `b` is 1, and 0 if nothing says. */
static int compare(const gsel_raw_table *raw, const gsel_raw_column *column, const gsel_sighting *a,
                   const gsel_sighting *b)
{
    const gsel_words *ones = &raw->options->ones;
    if (gsel_words_have(ones, a->text) != gsel_words_have(ones, b->text))
        return gsel_words_have(ones, a->text) ? 1 : -1;
    int place_a = gsel_words_find(&column->categories, a->text);
    int place_b = gsel_words_find(&column->categories, b->text);
    if (place_a >= 0 && place_b >= 0)
        return place_a - place_b;
    if (column->order.count > 0)
        return gsel_order_rank(&column->order, a->text) - gsel_order_rank(&column->order, b->text);
    if (!isnan(a->cell.number) && !isnan(b->cell.number))
        return a->cell.number > b->cell.number ? 1 : -1;
    return gsel_pair_polarity(a->text, b->text);
}

/* A constant 1 is the lower value among items coded 1 and 2, so the other columns decide. */
static bool constant_is_one(const gsel_raw_table *raw, const gsel_sighting *value)
{
    int lead = 0;
    for (int i = 0; i < raw->shape.p; i++) {
        const char *const *coding = raw->used[i]->coding;
        if (coding[0] && coding[1])
            lead +=
                gsel_datum_same(coding[1], value->text) - gsel_datum_same(coding[0], value->text);
    }
    return lead != 0 ? lead > 0
                     : value->cell.number > 0 || gsel_words_have(&raw->options->ones, value->text);
}

/* Gives every spelling of the value i the number numbers[i]. */
static void recode(gsel_raw_column *column, const double *numbers)
{
    for (int i = 0; i < column->spelling_count; i++) {
        gsel_sighting *spelling = &column->spellings[i];
        if (spelling->cell.type != GSEL_DATUM_MISSING)
            spelling->cell.number = numbers[gsel_column_find_value(column, spelling)];
    }
}

/* Ranks follow the column's order, or else the alphabet. */
static void code_levels(gsel_raw_column *column)
{
    double ranks[GSEL_MAX_SPELLINGS] = {0};
    for (int i = 0; i < column->value_count; i++) {
        const char *text = column->values[i].text;
        for (int j = 0; j < column->value_count; j++)
            ranks[i] += strcasecmp(column->values[j].text, text) < 0;
        if (column->order.count > 0)
            ranks[i] = gsel_order_rank(&column->order, text);
    }
    recode(column, ranks);
}

/* Swapping 0 and 1 in every variable at once changes the sign of no edge. */
static bool variables_share_one_pair(const gsel_raw_table *raw)
{

    const char *pair[2] = {0};
    gsel_words words = {pair, 0};
    for (int i = 0; i < raw->shape.p; i++) {
        if (raw->used[i]->is_tick_box)
            return false;
        const gsel_sighting *values = raw->used[i]->values;
        if (raw->used[i]->value_count != 2)
            continue;
        for (; words.count < 2; words.count++)
            pair[words.count] = values[words.count].text;
        if (!gsel_words_have(&words, values[0].text) || !gsel_words_have(&words, values[1].text))
            return false;
    }
    return raw->shape.kind == GSEL_BINARY;
}

/* A covariate's coding changes no edge. In a table of mixed types, pairs such as f and m are usual,
 * and the description says which is 1. */
static bool decides_signs(const gsel_raw_table *raw, const gsel_raw_column *column)
{
    return column->role == GSEL_VARIABLE &&
           (raw->shape.kind == GSEL_BINARY || raw->options->kind_is_given);
}

static void code_pair(gsel_raw_table *raw, gsel_raw_column *column, bool any_order_will_do)
{
    const gsel_sighting *values = column->values;
    const gsel_words *ones = &raw->options->ones;
    int order = compare(raw, column, &values[1], &values[0]);
    bool both_named =
        gsel_words_have(ones, values[0].text) && gsel_words_have(ones, values[1].text);
    bool is_doubtful = order == 0 && !any_order_will_do && !column->alphabetical &&
                       !gsel_column_is_declared(column, GSEL_TYPE_NOMINAL) && !column->as_is;
    if (is_doubtful || (both_named && order == 0))
        gsel_problem_add(&raw->problems, &UNKNOWN_ORDER, "%s has %s and %s%s",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(values[0].text),
                         GSEL_QUOTED(values[1].text), both_named ? ", both in --ones" : "");
    int one = (order ? order : strcasecmp(values[1].text, values[0].text)) > 0;
    column->coding[1] = values[one].text;
    column->coding[0] = values[!one].text;
    recode(column, (double[]){!one, one});
}

static bool occurs(const gsel_raw_table *raw, const char *text, gsel_spelling *nearest)
{
    for (int i = 0; i < raw->used_count; i++) {
        const gsel_raw_column *column = raw->used[i];
        for (int k = 0; column->codes && k < column->spelling_count; k++) {
            if (gsel_datum_same(column->spellings[k].text, text))
                return true;
            if (column->spellings[k].cell.type != GSEL_DATUM_MISSING)
                gsel_spelling_offer(nearest, column->spellings[k].text);
        }
    }
    return false;
}

static void check_ones(gsel_raw_table *raw)
{
    const gsel_words *ones = &raw->options->ones;
    for (int i = 0; i < ones->count; i++) {
        gsel_spelling spelling = {.typed = ones->items[i]};
        if (!occurs(raw, ones->items[i], &spelling))
            gsel_problem_add(&raw->problems, &ABSENT_ONE, "%s%s%s", GSEL_QUOTED(ones->items[i]),
                             spelling.nearest ? ", nearest to " : "",
                             spelling.nearest ? GSEL_QUOTED(spelling.nearest) : "");
    }
}

void gsel_raw_code(gsel_raw_table *raw)
{
    check_ones(raw);

    int binary_count = raw->shape.kind == GSEL_BINARY ? raw->shape.p : 0;
    bool one_pair = variables_share_one_pair(raw);
    for (int i = 0; i < raw->used_count; i++) {
        gsel_raw_column *column = raw->used[i];
        if (column->is_refused || column->is_tick_box)
            continue;
        bool is_named_one = column->value_count == 2 && column->type == GSEL_TYPE_BINARY &&
                            i < raw->shape.p &&
                            (column->categories.count > 0 || raw->options->ones.count > 0);
        if (column->value_count == 2 && (i < binary_count || column->words > 0 || is_named_one))
            code_pair(raw, column, one_pair || !decides_signs(raw, column));
        else if (column->value_count > 2 && (column->words > 0 || column->order.count > 0))
            code_levels(column);
    }
    for (int i = 0; i < binary_count; i++) {
        gsel_raw_column *column = raw->used[i];
        if (!column->is_tick_box && column->value_count == 1) {
            bool one = constant_is_one(raw, column->values);
            column->coding[one] = column->values[0].text;
            recode(column, (double[]){one});
        }
    }
}
