/* What differs between two fabrics. What one of them did not read is never a difference. */
#ifndef IBIS_ANALYSIS_COMPARE_H
#define IBIS_ANALYSIS_COMPARE_H

#include "fabric/fabric.h"

enum { IBIS_SAMPLE_LIDS = 8 };

enum ibis_difference_kind {
    IBIS_NODE_LOST,
    IBIS_NODE_ADDED,
    IBIS_RENAMED,
    IBIS_LINK_LOST,
    IBIS_RECABLED,
    IBIS_LINK_ADDED,
    IBIS_OTHER_RATE,
    IBIS_OTHER_STATE,
    IBIS_OTHER_LID,
    IBIS_OTHER_READING,
    IBIS_UNREAD_BEFORE,
    IBIS_UNREAD_AFTER,
};

/* A node stands here as its main port, and a link as its first end. */
struct ibis_difference {
    enum ibis_difference_kind kind;
    const struct ibis_node_port *before, *after; /* either may be NULL */
    /* Of a forwarding table: how many destinations, and the present LIDs of the first few. */
    uint32_t moved, lost, gained;
    uint16_t lids[IBIS_SAMPLE_LIDS];
};

struct ibis_comparison {
    const struct ibis_fabric *before, *after;
    const struct ibis_registry *registry;
    void (*found)(void *context, const struct ibis_difference *difference);
    void *context;
    /* By position: the same node in the other fabric, or NULL. */
    struct ibis_node **successors, **predecessors;
};

/* Pairs the nodes, once the first five members are set. End it even after a failure. */
bool ibis_comparison_begin(struct ibis_comparison *comparison, struct ibis_error *error);
void ibis_comparison_end(struct ibis_comparison *comparison);
/* The same port in the other fabric, given its `successors` or `predecessors`. It may be NULL. */
struct ibis_node_port *ibis_partner(struct ibis_node *const *partners,
                                    const struct ibis_node_port *port);

/* Nodes, names, cables, rates, states and LIDs. */
bool ibis_compare_graphs(const struct ibis_comparison *comparison, struct ibis_error *error);
/* One attribute, with a difference for each port at most. Bits that are set in `mask` are ignored.
 */
void ibis_compare_readings(const struct ibis_comparison *comparison, const char *name,
                           const uint8_t *mask, size_t mask_size);
/* The unicast tables, by destination, so that new LIDs change no route. */
bool ibis_compare_routes(const struct ibis_comparison *comparison, struct ibis_error *error);

#endif
