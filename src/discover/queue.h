/* The queries that wait to be sent, and their order. */
#ifndef IBIS_DISCOVER_QUEUE_H
#define IBIS_DISCOVER_QUEUE_H

#include "discover/state.h"

/* Makes a query and queues it. NULL if memory ran out. */
struct query *walk_ask(struct ibis_walk *walk, enum query_kind kind, struct ibis_node_port *port);
void walk_queue(struct ibis_walk *walk, struct query *query, bool first);
/* Takes the next query off its list. It counts as in flight until walk_landed. */
struct query *walk_next(struct ibis_walk *walk);
void walk_landed(struct ibis_walk *walk, struct query *query);
void walk_drop(struct ibis_walk *walk, struct query *query);

#endif
