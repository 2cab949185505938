/* A directed graph in which each vertex leads only to a short run of others, such as one switch's
 * ports. */
#ifndef IBIS_ANALYSIS_GRAPH_H
#define IBIS_ANALYSIS_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ibis_graph_row {
    uint32_t first, words;
    uint64_t bits[];
};

struct ibis_graph {
    uint32_t size;
    struct ibis_graph_row **rows;
    bool failed; /* for lack of memory, at any step */

    /* From ibis_graph_analyse. A knot is a set of vertices that all lead to each other. */
    uint32_t *knots; /* for each vertex: its knot, from 1, or 0 if it is on no circle */
    uint32_t knot_count;
    uint32_t *circle; /* the shortest of one circle from each knot, from its lowest vertex */
    uint32_t circle_length;
};

void ibis_graph_init(struct ibis_graph *graph, uint32_t size);
/* All edges of one vertex must give the same run, of `count` vertices from `first`. */
void ibis_graph_join(struct ibis_graph *graph, uint32_t from, uint32_t to, uint32_t first,
                     uint32_t count);
bool ibis_graph_analyse(struct ibis_graph *graph);
void ibis_graph_clear(struct ibis_graph *graph);

#endif
