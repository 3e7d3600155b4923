#include "evidence/neighbours.h"

#include "base/numeric.h"
#include "graph/graph.h"

static bool is_held(const gsel_estimate *estimate, int group, int variable, int other)
{
    int p = estimate->shape.p;
    if (other == variable)
        return false;
    size_t pair = gsel_pair_index(p, variable, other);
    double *const *fields = estimate->fields;
    gsel_field away = variable < other ? GSEL_DIRECTION_FORWARD : GSEL_DIRECTION_BACKWARD;
    bool child =
        fields[away] && fields[away][pair] > 0.5 && fields[GSEL_DIRECTION_IDENTIFIED][pair] > 0.5;
    return fields[GSEL_EDGE_SELECTED][group * gsel_pairs(p) + pair] != 0 && !child;
}

gsel_neighbours gsel_neighbours_selected(const gsel_estimate *estimate, int group,
                                         gsel_conditioning conditioning, gsel_arena *arena)
{
    int p = estimate->shape.p, others = conditioning == GSEL_GIVEN_NOTHING ? 0 : p;
    gsel_neighbours neighbours = {
        .p = p, .counts = GSEL_NEW(arena, int, p), .of = GSEL_NEW(arena, int *, p)};
    size_t total = 0;
    for (int a = 0; a < p && !arena->failed; a++) {
        for (int b = 0; b < others; b++)
            neighbours.counts[a] += is_held(estimate, group, a, b);
        neighbours.most = GSEL_MAX(neighbours.most, neighbours.counts[a]);
        total += neighbours.counts[a];
    }
    int *next = GSEL_NEW(arena, int, total + 1);
    for (int a = 0; a < p && !arena->failed; a++) {
        neighbours.of[a] = next;
        for (int b = 0; b < others; b++)
            if (is_held(estimate, group, a, b))
                *next++ = b;
    }
    return neighbours;
}

bool gsel_neighbours_has(const gsel_neighbours *neighbours, int variable, int other)
{
    for (int i = 0; i < neighbours->counts[variable]; i++)
        if (neighbours->of[variable][i] == other)
            return true;
    return false;
}
