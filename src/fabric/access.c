/* What <ibis/fabric.h> tells of a fabric, its nodes and their ports. */
#include "fabric/lookup.h"
#include "fabric/routes.h"

#include <inttypes.h>
#include <string.h>

size_t ibis_fabric_node_count(const struct ibis_fabric *fabric)
{
    return fabric->node_count;
}

size_t ibis_fabric_link_count(const struct ibis_fabric *fabric)
{
    return fabric->link_count;
}

size_t ibis_fabric_gap_count(const struct ibis_fabric *fabric)
{
    return fabric->gap_count;
}

size_t ibis_fabric_note_count(const struct ibis_fabric *fabric)
{
    return fabric->note_count;
}

const char *ibis_fabric_note(const struct ibis_fabric *fabric, size_t index)
{
    return index < fabric->note_count && index < IBIS_MAX_NOTES ? fabric->notes[index] : NULL;
}

const struct ibis_node *ibis_fabric_node(const struct ibis_fabric *fabric, size_t index)
{
    return index < fabric->node_count ? fabric->nodes[index] : NULL;
}

/* The error's message already says what was looked for. */
static const struct ibis_node_port *only(const struct ibis_matches *matches,
                                         struct ibis_error *error)
{
    if (matches->count == 1)
        return matches->ports[0];
    ibis_fail_within(error, matches->count == 0 ? "no node has " : "several nodes have ");
    return NULL;
}

const struct ibis_node_port *ibis_fabric_by_lid(const struct ibis_fabric *fabric, uint16_t lid,
                                                struct ibis_error *error)
{
    struct ibis_matches matches;
    ibis_lookup_address(fabric, IBIS_BY_LID, lid, &matches);
    if (matches.count != 1)
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "LID %" PRIu16, lid);
    return only(&matches, error);
}

const struct ibis_node_port *ibis_fabric_by_guid(const struct ibis_fabric *fabric, uint64_t guid,
                                                 struct ibis_error *error)
{
    struct ibis_matches matches;
    ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, guid, &matches);
    if (matches.count == 0)
        ibis_lookup_address(fabric, IBIS_BY_NODE_GUID, guid, &matches);
    if (matches.count != 1)
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "GUID 0x%016" PRIx64, guid);
    return only(&matches, error);
}

const struct ibis_node_port *ibis_fabric_by_name(struct ibis_fabric *fabric, const char *name,
                                                 struct ibis_error *error)
{
    struct ibis_matches matches;
    if (!ibis_lookup_name(fabric, name, &matches, error))
        return NULL;
    if (matches.count != 1)
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "the name \"%.64s\"", name);
    return only(&matches, error);
}

const struct ibis_node_port *ibis_fabric_by_route(const struct ibis_fabric *fabric,
                                                  const char *route, struct ibis_error *error)
{
    struct ibis_route parsed;
    if (!ibis_route_parse(route, &parsed, error))
        return NULL;
    const struct ibis_node_port *port = ibis_route_follow(fabric, &parsed, false);
    if (port != NULL)
        return port->node->type == IBIS_SWITCH ? port->node->ports : port;
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "no node is at route %.260s", route);
    return NULL;
}

char *ibis_fabric_route(const struct ibis_fabric *fabric, const struct ibis_node_port *node_port,
                        struct ibis_error *error)
{
    struct ibis_route route;
    char text[IBIS_ROUTE_TEXT_SIZE];
    if (ibis_fabric_node(fabric, node_port->node->position) != node_port->node ||
        !ibis_route_to_port(fabric, node_port, &route)) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "the fabric has no route to that port");
        return NULL;
    }
    ibis_route_format(&route, text);
    char *copy = strdup(text);
    if (copy == NULL)
        ibis_fail_memory(error);
    return copy;
}

uint64_t ibis_node_guid(const struct ibis_node *node)
{
    return node->guid;
}

enum ibis_node_type ibis_node_type(const struct ibis_node *node)
{
    return (enum ibis_node_type)node->type;
}

uint8_t ibis_node_port_count(const struct ibis_node *node)
{
    return node->port_count;
}

const struct ibis_node_port *ibis_node_port(const struct ibis_node *node, uint8_t number)
{
    return number <= node->port_count && node->ports[number].present ? &node->ports[number] : NULL;
}

const struct ibis_node *ibis_node_port_owner(const struct ibis_node_port *node_port)
{
    return node_port->node;
}

uint8_t ibis_node_port_number(const struct ibis_node_port *node_port)
{
    return node_port->number;
}

uint64_t ibis_node_port_guid(const struct ibis_node_port *node_port)
{
    return node_port->guid;
}

int32_t ibis_node_port_lid(const struct ibis_node_port *node_port)
{
    return node_port->lid;
}

const struct ibis_node_port *ibis_node_port_peer(const struct ibis_node_port *node_port)
{
    return node_port->peer;
}
