/* The order of each column of words: from the options, or else from their meaning. */
#include <strings.h>

#include "dataset/raw_table.h"
#include "dataset/word_scale.h"

static const gsel_problem UNUSED_ORDER = {
    "Lists in --order that fit no column",
    "List every word of the scale, from least to most, and name any others in --missing."};

int gsel_order_rank(const gsel_words *order, const char *text)
{
    for (int rank = 0; rank < order->count; rank++)
        if (strcasecmp(order->items[rank], text) == 0)
            return rank;
    return gsel_words_find(order, text);
}

static bool covers(const gsel_words *order, const gsel_raw_column *column)
{
    if (!column->values || column->value_count > order->count)
        return false;
    for (int i = 0; i < column->value_count; i++)
        if (gsel_order_rank(order, column->values[i].text) < 0)
            return false;
    return true;
}

static bool lacks_order(const gsel_raw_column *column)
{
    return column->order.count == 0 && column->words > 0 && column->value_count >= 2 &&
           !column->is_tick_box && !gsel_column_is_declared(column, GSEL_TYPE_NOMINAL);
}

/* An item that nobody gave some answer to takes its ranks from one that has them all. */
static int share_order(gsel_raw_table *raw, const gsel_words *order)
{
    int shared = 0;
    for (int i = 0; i < raw->used_count; i++) {
        gsel_raw_column *column = raw->used[i];
        if (column->words == 0 || !covers(order, column))
            continue;
        shared++;
        if (lacks_order(column))
            column->order = *order;
    }
    return shared;
}

static void order_by_meaning(gsel_raw_table *raw, const gsel_raw_column *column)
{
    gsel_words order = {GSEL_NEW(&raw->arena, const char *, column->value_count),
                        column->value_count};
    for (int i = 0; order.items && i < order.count; i++)
        order.items[i] = column->values[i].text;
    if (order.items && gsel_word_scale_sort(order.items, order.count))
        share_order(raw, &order);
}

void gsel_raw_order_words(gsel_raw_table *raw)
{
    for (int i = 0; i < raw->used_count; i++)
        if (raw->used[i]->value_count > 2 && covers(&raw->used[i]->categories, raw->used[i]))
            raw->used[i]->order = raw->used[i]->categories;
    for (int i = 0; i < raw->options->order_lists; i++) {
        const gsel_words *order = &raw->options->orders[i];
        if (share_order(raw, order) == 0)
            gsel_problem_add(&raw->problems, &UNUSED_ORDER, "the list that starts with %s",
                             GSEL_QUOTED(order->items[0]));
    }
    for (int count = GSEL_MAX_LEVELS; count > 2; count--)
        for (int i = 0; i < raw->used_count; i++)
            if (raw->used[i]->value_count == count && lacks_order(raw->used[i]))
                order_by_meaning(raw, raw->used[i]);
    for (int i = 0; i < raw->used_count; i++)
        if (raw->used[i]->is_labelled && lacks_order(raw->used[i]))
            gsel_raw_order_by_codes(raw, raw->used[i]);
}
