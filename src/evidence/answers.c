#include "evidence/answers.h"

#include "base/bitset.h"
#include "base/numeric.h"

static const double NEARLY_COMPLETE = 0.9;

gsel_answers gsel_answers_of(const gsel_data *data, int group, gsel_arena *arena)
{
    size_t p = data->shape.p, rows = gsel_data_rows(data, group), words = gsel_bitset_words(rows);
    gsel_answers answers = {rows, words, GSEL_NEW(arena, uint64_t, p * words),
                            data->binary ? GSEL_NEW(arena, uint64_t, p * words) : NULL};
    for (size_t a = 0; a < p && !arena->failed; a++)
        for (size_t row = 0; row < rows; row++) {
            size_t at = data->group_start[group] + row;
            if (gsel_data_observed(data, a, at))
                gsel_bitset_add(answers.observed + a * words, row);
            if (answers.ones && data->binary[a * data->shape.n + at] == 1)
                gsel_bitset_add(answers.ones + a * words, row);
        }
    return answers;
}

static double count_in_common(const gsel_answers *answers, const uint64_t *sets, int a, int b)
{
    return gsel_bitset_overlap(sets + a * answers->words, answers->observed + b * answers->words,
                               answers->words);
}

static double variance_where_observed(const gsel_answers *answers, int item, int other)
{
    double rows = count_in_common(answers, answers->observed, item, other);
    double ones = count_in_common(answers, answers->ones, item, other);
    return ones > 0 ? ones * (rows - ones) / (rows * rows) : 0;
}

/* An item that is asked only after a yes to another shows nothing of its link to that one. */
static double share_of_variance(const gsel_answers *answers, int item, int other)
{
    if (!answers->ones)
        return 1;
    double all = variance_where_observed(answers, item, item);
    return all > 0 ? fmin(variance_where_observed(answers, item, other) / all, 1) : 1;
}

double gsel_answers_share(const gsel_answers *answers, int a, int b)
{
    return count_in_common(answers, answers->observed, a, b) / (double)answers->rows *
           share_of_variance(answers, a, b) * share_of_variance(answers, b, a);
}

bool gsel_answers_restrict(const gsel_answers *answers, int a, int b, uint64_t *rows)
{
    if (!answers->observed || gsel_answers_share(answers, a, b) >= NEARLY_COMPLETE)
        return false;
    for (size_t word = 0, words = answers->words; word < words; word++)
        rows[word] = answers->observed[a * words + word] & answers->observed[b * words + word];
    return true;
}
