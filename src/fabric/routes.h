/* Directed routes over a fabric's links. */
#ifndef IBIS_FABRIC_ROUTES_H
#define IBIS_FABRIC_ROUTES_H

#include "fabric/fabric.h"

/*
 * Gives every node its shortest route from `start`, which `prefix` reaches and which may be NULL.
 * Links in doubt are avoided; of equal routes, the one by the lowest ports wins.
 */
void ibis_routes_from(struct ibis_fabric *fabric, struct ibis_node_port *start,
                      const struct ibis_route *prefix);

/* Only switches forward; an adapter sends, by the port that was opened. */
bool ibis_route_can_leave(const struct ibis_node_port *port, const struct ibis_node_port *start,
                          const struct ibis_route *prefix);

/* Makes that port the local one. */
void ibis_fabric_reroute(struct ibis_fabric *fabric, struct ibis_node_port *root);

/* False, leaving the route as it was, at 63 hops. */
bool ibis_route_extend(struct ibis_route *route, uint8_t port);

/* The route that enters an adapter by this port, or reaches this port's switch. */
bool ibis_route_to_port(const struct ibis_fabric *fabric, const struct ibis_node_port *port,
                        struct ibis_route *route);

/* The port by which a route enters its last node, or NULL. With `doubt`, marks its links. */
struct ibis_node_port *ibis_route_follow(const struct ibis_fabric *fabric,
                                         const struct ibis_route *route, bool doubt);

#endif
