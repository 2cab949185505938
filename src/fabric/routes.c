#include "fabric/routes.h"

#include <string.h>

/* More than any detour. */
enum { DOUBT_COST = IBIS_MAX_HOPS + 1 };

bool ibis_route_extend(struct ibis_route *route, uint8_t port)
{
    if (route->hops == IBIS_MAX_HOPS)
        return false;
    route->ports[route->hops++] = port;
    return true;
}

bool ibis_route_can_leave(const struct ibis_node_port *port, const struct ibis_node_port *start,
                          const struct ibis_route *prefix)
{
    return port->number > 0 && port->number <= IBIS_MAX_PORT &&
           (port->node->type == IBIS_SWITCH || (port == start && prefix->hops == 0));
}

static bool is_exit(const struct ibis_node_port *port, const struct ibis_node_port *start,
                    const struct ibis_route *prefix)
{
    return port->peer != NULL && ibis_route_can_leave(port, start, prefix);
}

void ibis_routes_from(struct ibis_fabric *fabric, struct ibis_node_port *start,
                      const struct ibis_route *prefix)
{
    for (size_t i = 0; i < fabric->node_count; i++)
        fabric->nodes[i]->routed = false;
    if (start == NULL)
        return;

    /* Breadth first; a node that is later reached more cheaply joins the queue again. */
    struct ibis_node *node = start->node, *last = node;
    node->route = *prefix;
    node->routed = true;
    node->search.cost = 0;
    node->search.next = NULL;
    for (; node != NULL; node = node->search.next) {
        for (unsigned number = 1; number <= node->port_count; number++) {
            const struct ibis_node_port *port = &node->ports[number];
            if (!is_exit(port, start, prefix) || node->route.hops == IBIS_MAX_HOPS)
                continue;
            struct ibis_node *next = port->peer->node;
            const uint32_t cost = node->search.cost + 1 + (uint32_t)port->doubts * DOUBT_COST;
            if (next->routed && next->search.cost <= cost)
                continue;
            next->route = node->route;
            ibis_route_extend(&next->route, port->number);
            next->routed = true;
            next->search.cost = cost;
            if (!next->search.queued) {
                next->search.queued = true;
                next->search.next = NULL;
                last = last->search.next = next;
            }
        }
        node->search.queued = false;
    }
}

void ibis_fabric_reroute(struct ibis_fabric *fabric, struct ibis_node_port *root)
{
    fabric->root = root;
    fabric->root_route = (struct ibis_route){0};
    ibis_routes_from(fabric, root, &fabric->root_route);
}

bool ibis_route_to_port(const struct ibis_fabric *fabric, const struct ibis_node_port *port,
                        struct ibis_route *route)
{
    *route = port->node->route;
    if (port->node->type == IBIS_SWITCH || port == fabric->root || port->number == 0)
        return port->node->routed;
    if (port->peer == NULL || !is_exit(port->peer, fabric->root, &fabric->root_route))
        return false;
    *route = port->peer->node->route;
    return ibis_route_extend(route, port->peer->number) && port->peer->node->routed;
}

struct ibis_node_port *ibis_route_follow(const struct ibis_fabric *fabric,
                                         const struct ibis_route *route, bool doubt)
{
    const struct ibis_route *prefix = &fabric->root_route;
    struct ibis_node_port *entry = fabric->root;
    if (entry == NULL || route->hops < prefix->hops ||
        memcmp(route->ports, prefix->ports, prefix->hops) != 0)
        return NULL;
    for (unsigned hop = prefix->hops; hop < route->hops; hop++) {
        if (route->ports[hop] > entry->node->port_count)
            return NULL;
        struct ibis_node_port *exit = &entry->node->ports[route->ports[hop]];
        if (!is_exit(exit, hop == 0 ? fabric->root : NULL, prefix))
            return NULL;
        entry = exit->peer;
        if (doubt && exit->doubts < UINT8_MAX)
            entry->doubts = ++exit->doubts;
    }
    return entry;
}
