#include "graph/roc.h"

#include <math.h>
#include <stdlib.h>

/* A score that some true item has. Only these are sorted, since true edges are few. */
typedef struct level {
    double score;
    size_t true_here, false_here, false_just_above;
} level;

static double rank_of(double score)
{
    return isnan(score) ? -INFINITY : score;
}

static int higher_first(const void *left, const void *right)
{
    double a = ((const level *)left)->score, b = ((const level *)right)->score;
    return (a < b) - (a > b);
}

/* Returns how many distinct levels there are. One more, at minus infinity, ends every search. */
static size_t find_levels(const uint8_t *truth, const double *scores, size_t count, level *levels)
{
    size_t found = 0, distinct = 1;
    for (size_t i = 0; i < count; i++)
        if (truth[i])
            levels[found++] = (level){.score = rank_of(scores[i]), .true_here = 1};
    levels[found++] = (level){.score = -INFINITY};
    qsort(levels, found, sizeof *levels, higher_first);
    for (size_t i = 1; i < found; i++) {
        if (levels[i].score == levels[distinct - 1].score)
            levels[distinct - 1].true_here += levels[i].true_here;
        else
            levels[distinct++] = levels[i];
    }
    return distinct;
}

static void place_false_item(level *levels, size_t count, double score)
{
    for (; count > 1; count -= count / 2)
        levels += levels[count / 2 - 1].score > score ? count / 2 : 0;
    levels->false_here += levels->score == score;
    levels->false_just_above += levels->score != score;
}

typedef struct pen {
    gsel_roc *roc;
    double all_false, all_true, false_seen, true_seen;
    int point;
} pen;

static void draw_segment(pen *at, double false_items, double true_items)
{
    double end = at->false_seen + false_items;
    for (double x; (x = gsel_roc_rate(at->point) * at->all_false) < end; at->point++)
        at->roc->sensitivity[at->point] =
            (at->true_seen + true_items * (x - at->false_seen) / false_items) / at->all_true;
    at->roc->area += false_items * (at->true_seen + true_items / 2);
    at->false_seen = end;
    at->true_seen += true_items;
}

gsel_status gsel_roc_find(const uint8_t *truth, const double *scores, size_t count, gsel_roc *roc,
                          gsel_error *err)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        present += truth[i];
    *roc = (gsel_roc){.sensitivity[GSEL_ROC_POINTS - 1] = 1};
    if (present == 0 || present == count) {
        draw_segment(&(pen){.roc = roc, .all_false = 1, .all_true = 1}, 1, 1);
        return GSEL_OK;
    }

    gsel_arena arena = {0};
    level *levels = GSEL_NEW(&arena, level, present + 1);
    if (!levels)
        return gsel_arena_check(&arena, err);
    size_t distinct = find_levels(truth, scores, count, levels);
    for (size_t i = 0; i < count; i++)
        if (!truth[i])
            place_false_item(levels, distinct, rank_of(scores[i]));

    pen at = {.roc = roc, .all_false = count - present, .all_true = present};
    for (size_t i = 0; i < distinct; i++) {
        draw_segment(&at, levels[i].false_just_above, 0);
        draw_segment(&at, levels[i].false_here, levels[i].true_here);
    }
    roc->area /= at.all_false * at.all_true;
    gsel_arena_free(&arena);
    return GSEL_OK;
}
