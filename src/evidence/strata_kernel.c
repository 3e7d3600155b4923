#include "evidence/strata.h"

#include "base/bitset.h"

void GSEL_KERNEL(gsel_strata_count)(const gsel_strata *strata, const uint64_t *column, double *ones)
{
    const gsel_strata_part *part = strata->parts;
    for (size_t stratum = 0; stratum < strata->count; stratum++) {
        int count = 0;
        for (; part < strata->parts + strata->starts[stratum + 1]; part++)
            count += __builtin_popcountll(column ? part->rows & column[part->word] : part->rows);
        ones[stratum] = count;
    }
}

int GSEL_KERNEL(gsel_rows_overlap)(const uint64_t *a, const uint64_t *b, size_t words)
{
    return gsel_bitset_overlap(a, b, words);
}
