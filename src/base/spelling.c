#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/numeric.h"

enum { COMPARED_BYTES = 64 };

static int edit_distance(const char *a, const char *b)
{
    int length = (int)strnlen(b, COMPARED_BYTES), row[COMPARED_BYTES + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < COMPARED_BYTES && a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < length; j++) {
            int replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = GSEL_MIN(replaced, GSEL_MIN(diagonal, row[j]) + 1);
        }
    }
    return row[length];
}

void gsel_spelling_offer(gsel_spelling *spelling, const char *valid)
{
    int distance = edit_distance(spelling->typed, valid);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = valid;
        spelling->distance = distance;
    }
}

int gsel_spelling_find(gsel_spelling *spelling, const char *const *valid, int count)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(valid[i], spelling->typed) == 0)
            return i;
        gsel_spelling_offer(spelling, valid[i]);
    }
    return -1;
}
