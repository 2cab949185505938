/* Decides whose NodeInfo has come: a new node's, a known one's, or a duplicate's. */
#ifndef IBIS_DISCOVER_IDENTITY_H
#define IBIS_DISCOVER_IDENTITY_H

#include "discover/state.h"

/* These take the query over, or queue it again. */
void walk_identify_start(struct ibis_walk *walk, struct query *query, const uint8_t *info);
void walk_identify(struct ibis_walk *walk, struct query *probe, const uint8_t *info);
void walk_identify_second_port(struct ibis_walk *walk, struct query *query, bool is_up);
/* `info` is NULL if nothing answered. */
void walk_end_loopback_test(struct ibis_walk *walk, struct query *probe, const uint8_t *info);

/* Call it when no query is left. */
void walk_identify_deferred(struct ibis_walk *walk);
/* What was seen at the port contradicts what is known of the node with that GUID. */
void walk_conflict(struct ibis_walk *walk, uint64_t guid, struct ibis_node_port *port);

#endif
