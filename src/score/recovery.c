#include "score/recovery.h"

#include <math.h>

gsel_recovery gsel_recovery_count(const uint8_t *truth, const double *selected, size_t count)
{
    size_t present = 0, chosen = 0, both = 0;
    for (size_t i = 0; i < count; i++) {
        size_t is_chosen = selected[i] > 0;
        present += truth[i];
        chosen += is_chosen;
        both += truth[i] & is_chosen;
    }
    return (gsel_recovery){.true_positives = both,
                           .false_positives = chosen - both,
                           .true_negatives = count + both - present - chosen,
                           .false_negatives = present - both};
}

double gsel_recovery_sensitivity(gsel_recovery counts)
{
    return gsel_share(counts.true_positives, counts.true_positives + counts.false_negatives);
}

double gsel_recovery_specificity(gsel_recovery counts)
{
    return gsel_share(counts.true_negatives, counts.true_negatives + counts.false_positives);
}

double gsel_recovery_f1(gsel_recovery counts)
{
    double hits = 2 * counts.true_positives;
    return gsel_share(hits, hits + counts.false_positives + counts.false_negatives);
}

double gsel_recovery_mcc(gsel_recovery counts)
{
    double tp = counts.true_positives, fp = counts.false_positives;
    double tn = counts.true_negatives, fn = counts.false_negatives;
    double margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn);
    return margins > 0 ? (tp * tn - fp * fn) / sqrt(margins) : 0;
}

double gsel_recovery_fdr(gsel_recovery counts)
{
    return counts.false_positives / fmax(counts.true_positives + counts.false_positives, 1);
}

double gsel_recovery_precision(gsel_recovery counts)
{
    double chosen = counts.true_positives + counts.false_positives;
    return chosen > 0 ? counts.true_positives / chosen : counts.false_negatives == 0;
}
