#include "fabric/seal.h"

#include "fabric/lookup.h"
#include "fabric/rates.h"
#include "fabric/routes.h"
#include "fabric/store.h"

#include <stdlib.h>
#include <string.h>

static void decode_ports(struct ibis_node *node)
{
    for (unsigned number = 0; number <= node->port_count; number++) {
        struct ibis_node_port *port = &node->ports[number];
        port->doubts = 0;
        if (node->type == IBIS_SWITCH && number > 0) {
            port->guid = node->ports[0].guid;
            port->lid = node->ports[0].lid;
            port->lmc = node->ports[0].lmc;
        } else if (port->has_info) {
            port->lid = (int32_t)ibis_get(port->info, IBIS_PortInfo_LID);
            port->lmc = ibis_get_byte(port->info, IBIS_PortInfo_LMC);
        }
        if (port->has_info)
            ibis_decode_rate(port);
    }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_routes(const struct ibis_route *a, const struct ibis_route *b)
{
    return a->hops != b->hops ? COMPARE(a->hops, b->hops) : memcmp(a->ports, b->ports, a->hops);
}

/* Switches first, as ibnetdiscover lists them. */
static int type_rank(const struct ibis_node *node)
{
    return node->type == IBIS_SWITCH ? 0 : node->type;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct ibis_node *a = *(struct ibis_node *const *)left;
    const struct ibis_node *b = *(struct ibis_node *const *)right;
    int order = type_rank(a) - type_rank(b);
    order = order != 0 ? order : COMPARE(a->guid, b->guid);
    order = order != 0 ? order : COMPARE(a->instance, b->instance);
    order = order != 0 ? order : compare_routes(&a->route, &b->route);
    return order != 0 ? order : COMPARE(a->position, b->position);
}

static int compare_gaps(const void *left, const void *right)
{
    const struct ibis_gap *a = left, *b = right;
    int order = compare_routes(&a->route, &b->route);
    order = order != 0 ? order : COMPARE(a->attribute, b->attribute);
    if (order == 0 && a->port != NULL && b->port != NULL)
        order = COMPARE(a->port->number, b->port->number);
    return order != 0 ? order : COMPARE(a->cause, b->cause);
}

static uint32_t depth_from_origin(struct ibis_fabric *fabric)
{
    uint32_t depth = 0;
    ibis_routes_from(fabric, fabric->origin, &(struct ibis_route){0});
    for (size_t i = 0; i < fabric->node_count; i++)
        if (fabric->nodes[i]->routed && fabric->nodes[i]->route.hops > depth)
            depth = fabric->nodes[i]->route.hops;
    return depth;
}

bool ibis_fabric_seal(struct ibis_fabric *fabric, struct ibis_error *error)
{
    for (size_t i = 0; i < fabric->node_count; i++)
        decode_ports(fabric->nodes[i]);
    fabric->depth = depth_from_origin(fabric);
    ibis_routes_from(fabric, fabric->root, &fabric->root_route);

    if (fabric->node_count > 0)
        qsort(fabric->nodes, fabric->node_count, sizeof(struct ibis_node *), compare_nodes);
    for (size_t i = 0; i < fabric->node_count; i++)
        fabric->nodes[i]->position = (uint32_t)i;
    if (fabric->gap_count > 0)
        qsort(fabric->gaps, fabric->gap_count, sizeof fabric->gaps[0], compare_gaps);
    return ibis_store_note_gaps(fabric, error) && ibis_lookup_prepare(fabric, error);
}
