#include "score/roc.h"

#include <math.h>
#include <stdlib.h>

/* A score that some true item has. Only these are sorted, since true edges are few. */
typedef struct threshold {
    double score;
    size_t true_here, false_here, false_just_above;
} threshold;

static double rank_of(double score)
{
    return isnan(score) ? -INFINITY : score;
}

static int higher_first(const void *left, const void *right)
{
    double a = ((const threshold *)left)->score, b = ((const threshold *)right)->score;
    return (a < b) - (a > b);
}

/* Returns how many distinct thresholds there are. One more, at minus infinity, ends every search.
 */
static size_t find_thresholds(const uint8_t *truth, const double *scores, size_t count,
                              threshold *thresholds)
{
    size_t found = 0, distinct = 1;
    for (size_t i = 0; i < count; i++)
        if (truth[i])
            thresholds[found++] = (threshold){.score = rank_of(scores[i]), .true_here = 1};
    thresholds[found++] = (threshold){.score = -INFINITY};
    qsort(thresholds, found, sizeof *thresholds, higher_first);
    for (size_t i = 1; i < found; i++) {
        if (thresholds[i].score == thresholds[distinct - 1].score)
            thresholds[distinct - 1].true_here += thresholds[i].true_here;
        else
            thresholds[distinct++] = thresholds[i];
    }
    return distinct;
}

static void place_false_item(threshold *thresholds, size_t count, double score)
{
    for (; count > 1; count -= count / 2)
        thresholds += thresholds[count / 2 - 1].score > score ? count / 2 : 0;
    thresholds->false_here += thresholds->score == score;
    thresholds->false_just_above += thresholds->score != score;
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
    *roc = (gsel_roc){.average_precision = 1, .sensitivity[GSEL_ROC_POINTS - 1] = 1};
    if (present == 0 || present == count) {
        draw_segment(&(pen){.roc = roc, .all_false = 1, .all_true = 1}, 1, 1);
        return GSEL_OK;
    }

    gsel_arena arena = {0};
    threshold *thresholds = GSEL_NEW(&arena, threshold, present + 1);
    if (!thresholds)
        return gsel_arena_check(&arena, err);
    size_t distinct = find_thresholds(truth, scores, count, thresholds);
    for (size_t i = 0; i < count; i++)
        if (!truth[i])
            place_false_item(thresholds, distinct, rank_of(scores[i]));

    pen at = {.roc = roc, .all_false = count - present, .all_true = present};
    double precisions = 0;
    for (size_t i = 0; i < distinct; i++) {
        draw_segment(&at, thresholds[i].false_just_above, 0);
        draw_segment(&at, thresholds[i].false_here, thresholds[i].true_here);
        precisions += thresholds[i].true_here * at.true_seen / (at.true_seen + at.false_seen);
    }
    roc->average_precision = precisions / at.all_true;
    roc->area /= at.all_false * at.all_true;
    gsel_arena_free(&arena);
    return GSEL_OK;
}
