/* How switches pass a multicast packet on: to every port of its group but the one it came in by. */
#ifndef IBIS_ANALYSIS_COPIES_H
#define IBIS_ANALYSIS_COPIES_H

#include "analysis/graph.h"
#include "analysis/routing.h"

typedef void ibis_turn_visitor(void *context, uint32_t from, uint32_t to);

/* Visits each pair of channels between switches that a packet of the group takes one after the
 * other. */
void ibis_each_copy(const struct ibis_routing *routing, uint32_t group, ibis_turn_visitor *visit,
                    void *context);

/* A graph with a vertex for each channel. The function is a visitor, with this as its context. */
struct ibis_turns {
    const struct ibis_routing *routing;
    struct ibis_graph graph;
};

void ibis_turns_add(void *context, uint32_t from, uint32_t to);

#endif
