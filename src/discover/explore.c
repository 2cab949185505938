#include "discover/explore.h"

#include "discover/queue.h"
#include "discover/smp.h"
#include "fabric/planes.h"
#include "fabric/routes.h"

#include <stdlib.h>

void walk_add_confirmed_link(struct ibis_walk *walk, struct ibis_node_port *a,
                             struct ibis_node_port *b)
{
    ibis_fabric_link(walk->fabric, a, b);
    port_notes(walk, a)->confirmed = port_notes(walk, b)->confirmed = true;
}

void walk_enter(struct ibis_walk *walk, struct ibis_node_port *from, struct ibis_node_port *entry,
                const uint8_t *info)
{
    struct ibis_node_port *addressed =
        entry->node->type == IBIS_SWITCH ? entry->node->ports : entry;
    addressed->present = true;
    addressed->guid = ibis_get(info, IBIS_NodeInfo_PortGUID);
    if (from != NULL)
        walk_add_confirmed_link(walk, from, entry);
    walk_ask(walk, QUERY_PORT_INFO, addressed);
}

static bool has_room(const struct ibis_walk *walk, const uint8_t *info)
{
    size_t count = 0;
    const struct ibis_index_item *item =
        ibis_index_find(&walk->guids, 0, ibis_get(info, IBIS_NodeInfo_NodeGUID));
    for (; item != NULL && ibis_get_byte(info, IBIS_NodeInfo_NodeType) == IBIS_SWITCH;
         item = item->older)
        count++;
    return count < MOST_SWITCHES_WITH_ONE_GUID &&
           walk->fabric->node_count < walk->options.max_nodes &&
           walk->fabric->port_count + ibis_get_byte(info, IBIS_NodeInfo_NumPorts) <=
               IBIS_MAX_FABRIC_PORTS;
}

static bool add_notes(struct ibis_walk *walk, const struct ibis_node *node)
{
    struct node_notes *notes =
        calloc(1, sizeof *notes + (node->port_count + 1U) * sizeof notes->ports[0]);
    if (notes == NULL)
        return false;
    TAILQ_INIT(&notes->waiting);
    walk->notes[walk->notes_count++] = notes;
    return true;
}

static void ask_switch(struct ibis_walk *walk, struct ibis_node *node)
{
    walk_ask(walk, QUERY_SWITCH_INFO, node->ports);
    /* Siblings are cabled alike: in step, they would all probe the same neighbour at once. */
    const uint32_t first = node->position * UINT32_C(2654435761) >> 16;
    for (uint32_t i = 0; i < node->port_count; i++)
        walk_ask(walk, QUERY_PORT_INFO, &node->ports[1 + (first + i) % node->port_count]);
}

struct ibis_node_port *walk_add_node(struct ibis_walk *walk, struct ibis_node_port *from,
                                     const uint8_t *info)
{
    if (!walk->full && !has_room(walk, info)) {
        walk->full = true;
        walk_add_gap(walk, QUERY_PROBE, from, IBIS_GAP_LIMIT, 0);
    }
    if (walk->full)
        return NULL;
    struct ibis_node *node =
        ibis_fabric_add_node(walk->fabric, ibis_get_byte(info, IBIS_NodeInfo_NodeType),
                             ibis_get_byte(info, IBIS_NodeInfo_NumPorts),
                             ibis_get(info, IBIS_NodeInfo_NodeGUID), &walk->error);
    if (!walk_check_memory(walk, node != NULL && add_notes(walk, node) &&
                                     ibis_index_add(&walk->guids, 0, node->guid, node)))
        return NULL;
    ibis_node_set_info(node, info);
    node->routed = true;
    node->route = from != NULL ? from->node->route : walk->fabric->root_route;
    if (from != NULL)
        ibis_route_extend(&node->route, from->number);
    node_notes(walk, node)->distance =
        from != NULL ? node_notes(walk, from->node)->distance + 1 : walk->port_to_origin != 0;

    struct ibis_node_port *entry = &node->ports[ibis_get_byte(info, IBIS_NodeInfo_LocalPortNum)];
    walk_enter(walk, from, entry, info);
    walk_ask(walk, QUERY_DESCRIPTION, node->ports);
    if (node->type == IBIS_SWITCH)
        ask_switch(walk, node);
    return entry;
}

void walk_probe(struct ibis_walk *walk, struct ibis_node_port *port)
{
    const struct ibis_fabric *fabric = walk->fabric;
    struct port_notes *notes = port_notes(walk, port);
    if (notes->probed || notes->confirmed || walk->full ||
        !ibis_route_can_leave(port, fabric->root, &fabric->root_route))
        return;
    const bool to_origin = port->node == fabric->root->node && port->number == walk->port_to_origin;
    notes->too_far =
        port->node->route.hops == IBIS_MAX_HOPS ||
        (node_notes(walk, port->node)->distance >= walk->options.max_hops && !to_origin);
    walk->any_too_far |= notes->too_far;
    notes->probed = !notes->too_far;
    if (notes->probed)
        notes->probe = walk_ask(walk, QUERY_PROBE, port);
}

/* Answers come in any order, so a node may be nearer than the way by which it was found. */
void walk_probe_far_ports(struct ibis_walk *walk)
{
    struct ibis_fabric *fabric = walk->fabric;
    if (!walk->any_too_far)
        return;
    walk->any_too_far = false;
    ibis_routes_from(fabric, fabric->root, &fabric->root_route);
    for (size_t i = 0; i < walk->notes_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        const uint32_t distance =
            (uint32_t)(node->route.hops - fabric->root_route.hops) + (walk->port_to_origin != 0);
        if (distance < walk->notes[i]->distance)
            walk->notes[i]->distance = distance;
        for (unsigned number = 1; number <= node->port_count; number++)
            if (walk->notes[i]->ports[number].too_far)
                walk_probe(walk, &node->ports[number]);
    }
}

/*
 * SMPs leave by one plane, and no cable need lead to the others. The first node is asked first: if
 * that shows the fabric to be incomplete, thousands of hosts need not say the same.
 */
void walk_ask_for_planes(struct ibis_walk *walk)
{
    const bool limited = walk->full || walk->any_too_far || walk->options.max_hops == 0;
    size_t *asked = &walk->nodes_asked_for_planes;
    while (!limited && *asked < walk->notes_count &&
           (*asked == 0 || walk->fabric->gap_count == 0)) {
        struct ibis_node *node = walk->fabric->nodes[(*asked)++];
        for (unsigned number = 1; number <= node->port_count; number++)
            if (!node->ports[number].present && ibis_may_have_planes(node))
                walk_ask(walk, QUERY_PLANE, &node->ports[number]);
        if (*asked == 1 && !TAILQ_EMPTY(&walk->turns))
            return;
    }
}
