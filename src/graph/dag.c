#include "graph/dag.h"

#include <string.h>

gsel_dag gsel_dag_place(int nodes, gsel_layout *layout)
{
    gsel_dag dag = {.parents = gsel_adjacency_place(nodes, layout)};
    dag.children = gsel_adjacency_place(nodes, layout);
    dag.queue = GSEL_PLACE(layout, int, nodes);
    dag.waiting = GSEL_PLACE(layout, int, nodes);
    return dag;
}

void gsel_dag_find_children(gsel_dag *dag)
{
    int nodes = dag->parents.nodes;
    memset(dag->children.sets, 0, nodes * dag->children.words * sizeof(uint64_t));
    for (int child = 0; child < nodes; child++)
        for (int i = gsel_adjacency_list(&dag->parents, child, dag->queue); i-- > 0;)
            gsel_adjacency_toggle(&dag->children, dag->queue[i], child);
}

/* Chickering (1995): all arrows into a node are compelled if its last parent lacks one of its other
 * parents, or has a compelled parent that the node lacks. If not, it inherits the compelled ones.
 */
static void compel(const gsel_dag *dag, int node, int last_parent, gsel_adjacency *compelled)
{
    const uint64_t *own = gsel_adjacent(&dag->parents, node);
    const uint64_t *above = gsel_adjacent(&dag->parents, last_parent);
    const uint64_t *inherited = gsel_adjacent(compelled, last_parent);
    int unshielded = 0;
    for (size_t word = 0; word < compelled->words; word++)
        unshielded +=
            __builtin_popcountll((own[word] & ~above[word]) | (inherited[word] & ~own[word]));
    /* The last parent itself always counts once. */
    memcpy(gsel_adjacent(compelled, node), unshielded > 1 ? own : inherited,
           compelled->words * sizeof *own);
}

void gsel_dag_compelled(gsel_dag *dag, gsel_adjacency *compelled)
{
    size_t words = compelled->words;
    int length = 0;
    memset(compelled->sets, 0, compelled->nodes * words * sizeof(uint64_t));
    for (int node = 0; node < compelled->nodes; node++) {
        dag->waiting[node] = gsel_bitset_count(gsel_adjacent(&dag->parents, node), words);
        if (dag->waiting[node] == 0)
            dag->queue[length++] = node;
    }
    for (int next = 0; next < length; next++) {
        GSEL_FOR_MEMBERS (child, gsel_adjacent(&dag->children, dag->queue[next]), words)
            if (--dag->waiting[child] == 0) {
                compel(dag, child, dag->queue[next], compelled);
                dag->queue[length++] = child;
            }
    }
}
