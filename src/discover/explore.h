/* Adds nodes and links, and asks what there is to ask about them. */
#ifndef IBIS_DISCOVER_EXPLORE_H
#define IBIS_DISCOVER_EXPLORE_H

#include "discover/state.h"

enum { MOST_SWITCHES_WITH_ONE_GUID = 256 };

/* Returns the port by which it was entered, or NULL. `from` is NULL for the first node. */
struct ibis_node_port *walk_add_node(struct ibis_walk *walk, struct ibis_node_port *from,
                                     const uint8_t *info);
/* Records the port that gave this NodeInfo, and asks for its PortInfo. */
void walk_enter(struct ibis_walk *walk, struct ibis_node_port *from, struct ibis_node_port *entry,
                const uint8_t *info);
void walk_add_confirmed_link(struct ibis_walk *walk, struct ibis_node_port *a,
                             struct ibis_node_port *b);
/* Asks who is behind the port, unless that is known, asked already or too far away. */
void walk_probe(struct ibis_walk *walk, struct ibis_node_port *port);
void walk_probe_far_ports(struct ibis_walk *walk);
void walk_ask_for_planes(struct ibis_walk *walk);

#endif
