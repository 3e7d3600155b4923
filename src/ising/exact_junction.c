#include "ising/exact_junction.h"

#include "base/numeric.h"

static size_t padded(size_t length)
{
    return gsel_round_up(length, GSEL_EXACT_PADDING) + GSEL_EXACT_PADDING;
}

void gsel_junction_init(gsel_junction *junction, int p, gsel_arena *arena)
{
    int width = GSEL_MIN(p - 1, GSEL_EXACT_MAX_WIDTH);
    size_t patterns = (size_t)1 << width, stride = padded((size_t)p * (width + 1));
    junction->index_pool = GSEL_NEW(arena, uint16_t, 2 * patterns * p);
    junction->pool = GSEL_NEW(arena, double, (stride + 3) * patterns * p);
    junction->contrasts = GSEL_NEW(arena, double, stride *patterns);
    junction->covariance = GSEL_NEW(arena, double, stride *stride);
}

static bool eliminate(gsel_junction *junction, const gsel_exact_graph *graph, uint32_t vertices)
{
    uint64_t neighbours[GSEL_EXACT_MAX_P], wanted = vertices;
    int scratch[GSEL_EXACT_MAX_P], end = 32 - __builtin_clz(vertices);
    for (int vertex = 0; vertex < end; vertex++)
        neighbours[vertex] = graph->neighbours[vertex] & vertices;
    junction->count = gsel_eliminate(neighbours, end, &wanted, junction->buckets, scratch);
    for (int i = 0; i < junction->count; i++)
        if (junction->buckets[i].width > GSEL_EXACT_MAX_WIDTH)
            return false;
    return junction->count == __builtin_popcount(vertices);
}

static void number_features(gsel_junction *junction, const gsel_exact_graph *graph, int index)
{
    const gsel_bucket *bucket = &junction->buckets[index];
    gsel_junction_node *node = &junction->nodes[index];
    node->first_feature = junction->feature_count;
    for (int child = node->first_child; child >= 0; child = junction->nodes[child].next_sibling)
        number_features(junction, graph, child);

    int vertex = bucket->vertex;
    node->own_feature = junction->feature_count;
    junction->features[junction->feature_count++] = (gsel_feature){vertex, vertex};
    for (int i = 0; i < bucket->width; i++) {
        if (graph->neighbours[vertex] >> bucket->parents[i] & 1) {
            node->adjacent |= 1U << i;
            junction->features[junction->feature_count++] =
                (gsel_feature){vertex, bucket->parents[i]};
        }
    }
    node->end_feature = junction->feature_count;
}

static void list_patterns(uint16_t *pattern_at, uint32_t within, int target_width)
{
    pattern_at[0] = 0;
    for (int bit = 0, next = 1; bit <= target_width; bit++) {
        int step = within >> bit & 1 ? next : 0;
        for (int cell = 0; cell < 1 << bit; cell++)
            pattern_at[cell + (1 << bit)] = pattern_at[cell] + step;
        next += step;
    }
}

static void share_out_memory(gsel_junction *junction)
{
    double *pool = junction->pool;
    uint16_t *indices = junction->index_pool;
    for (int i = 0; i < junction->count; i++) {
        const gsel_bucket *bucket = &junction->buckets[i];
        gsel_junction_node *node = &junction->nodes[i];
        size_t patterns = (size_t)1 << bucket->width;
        node->stride = padded(node->end_feature - node->first_feature);
        node->cells = pool;
        node->patterns = pool + 2 * patterns;
        node->means = pool + 3 * patterns;
        pool += (3 + node->stride) * patterns;
        if (bucket->target >= 0) {
            int target_width = junction->buckets[bucket->target].width;
            list_patterns(node->pattern_at = indices, bucket->within, target_width);
            indices += 2 << target_width;
        }
    }
    junction->stride = (int)padded(junction->feature_count);
}

bool gsel_junction_plan(gsel_junction *junction, const gsel_exact_graph *graph, uint32_t vertices)
{
    if (!eliminate(junction, graph, vertices))
        return false;
    junction->feature_count = 0;
    for (int i = 0; i < junction->count; i++)
        junction->nodes[i] = (gsel_junction_node){.first_child = -1};
    for (int i = 0; i < junction->count; i++) {
        int target = junction->buckets[i].target;
        if (target < 0) {
            number_features(junction, graph, i);
        } else {
            junction->nodes[i].next_sibling = junction->nodes[target].first_child;
            junction->nodes[target].first_child = i;
        }
    }
    share_out_memory(junction);
    return true;
}
