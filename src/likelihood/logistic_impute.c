#include "likelihood/logistic_impute.h"

#include "base/bitset.h"
#include "likelihood/inflation.h"

void gsel_impute_add_inflations(const gsel_packed *columns, int group, int node,
                                const gsel_neighbour *neighbours, int count, float *inflations)
{
    const gsel_packed_group *layout = &columns->groups[group];
    const float *means = columns->means + group * columns->p;
    int answers =
        gsel_bitset_count(columns->observed + gsel_packed_at(columns, group, node), layout->words);
    for (int i = 0; i < count && (size_t)answers < layout->rows; i++) {
        int a = neighbours[i].source;
        float squared_correlation = neighbours[i].weight * neighbours[i].weight * means[node] *
                                    (1 - means[node]) * means[a] * (1 - means[a]);
        float inflation = gsel_inflation(squared_correlation, layout->rows - answers, answers);
        for (int j = 0; j < count; j++)
            gsel_inflate(inflations, columns->p, a, neighbours[j].source, inflation);
    }
}
