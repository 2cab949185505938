/* A saved fabric as a guide to the live subnet: its names, addresses and cables, and no more. */
#include "fabric/lookup.h"
#include "fabric/seal.h"

#include <string.h>

static struct ibis_node_port *twin_of(const struct ibis_fabric *map,
                                      const struct ibis_node_port *port)
{
    return port != NULL ? &map->nodes[port->node->position]->ports[port->number] : NULL;
}

static bool copy_node(struct ibis_fabric *map, const struct ibis_node *node,
                      struct ibis_error *error)
{
    struct ibis_node *copy =
        ibis_fabric_add_node(map, node->type, node->port_count, node->guid, error);
    if (copy == NULL)
        return false;
    copy->system_guid = node->system_guid;
    copy->vendor = node->vendor;
    copy->device = node->device;
    copy->instance = node->instance;
    copy->enhanced_port_0 = node->enhanced_port_0;
    for (unsigned number = 0; number <= node->port_count; number++) {
        const struct ibis_node_port *port = &node->ports[number];
        copy->ports[number].guid = port->guid;
        copy->ports[number].lid = port->lid;
        copy->ports[number].lmc = port->lmc;
        copy->ports[number].present = port->present;
    }
    return (node->description == NULL ||
            ibis_node_describe(copy, node->description, strlen(node->description), error)) &&
           ibis_fabric_set_alias(map, copy, node->alias, error);
}

static bool copy_graph(struct ibis_fabric *map, const struct ibis_fabric *fabric,
                       struct ibis_error *error)
{
    for (size_t i = 0; i < fabric->node_count; i++)
        if (!copy_node(map, fabric->nodes[i], error))
            return false;
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned number = 1; number <= fabric->nodes[i]->port_count; number++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[number];
            if (ibis_is_first_end(port))
                ibis_fabric_link(map, twin_of(map, port), twin_of(map, port->peer));
        }
    for (size_t i = 0; i < fabric->gap_count; i++) {
        struct ibis_gap gap = fabric->gaps[i];
        gap.port = twin_of(map, gap.port);
        if (!ibis_fabric_add_gap(map, &gap, error))
            return false;
    }
    map->origin = twin_of(map, fabric->origin);
    map->root = twin_of(map, fabric->root);
    map->root_route = fabric->root_route;
    map->time = fabric->time;
    return ibis_fabric_seal(map, error);
}

struct ibis_fabric *ibis_fabric_map(const struct ibis_fabric *fabric, struct ibis_error *error)
{
    struct ibis_fabric *map = ibis_fabric_create(fabric->source, error);
    if (map == NULL || copy_graph(map, fabric, error))
        return map;
    ibis_fabric_free(map);
    return NULL;
}

void ibis_fabric_trust(struct ibis_fabric *fabric)
{
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned number = 0; number <= fabric->nodes[i]->port_count; number++)
            fabric->nodes[i]->ports[number].confirmed =
                IBIS_FACT_ROUTE | IBIS_FACT_LID | IBIS_FACT_CABLE;
}
