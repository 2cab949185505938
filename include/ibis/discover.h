/* Discovers a subnet by directed route. */
#ifndef IBIS_DISCOVER_H
#define IBIS_DISCOVER_H

#include <ibis/fabric.h>
#include <ibis/port.h>

IBIS_BEGIN_PUBLIC

struct ibis_walk;

/*
 * Walks the subnet and waits. `options` are names and values that end with NULL, or NULL: -dr,
 * -hops, -maxnodes, -mkey, -timeout and -retries. What did not answer is a gap, not a failure.
 */
struct ibis_fabric *ibis_discover(struct ibis_port *port, const char *const options[],
                                  struct ibis_error *error);

/* The same in steps, for an event loop. */
struct ibis_walk *ibis_walk_start(struct ibis_port *port, const char *const options[],
                                  struct ibis_error *error);
/* Call it before each ibis_port_process, until it returns true. */
bool ibis_walk_advance(struct ibis_walk *walk);
size_t ibis_walk_node_count(const struct ibis_walk *walk);
size_t ibis_walk_link_count(const struct ibis_walk *walk);
/*
 * Ends the walk, early if need be, and hands its fabric over. That has a gap and no nodes if the
 * start did not answer. The walk is gone even if this fails. It may outlive its port.
 */
struct ibis_fabric *ibis_walk_finish(struct ibis_walk *spent, struct ibis_error *error);

IBIS_END_PUBLIC

#endif
