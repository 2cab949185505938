#include "discover/smp.h"

#include "fabric/routes.h"

static const uint16_t attribute_of[] = {
    [QUERY_START] = IBIS_NodeInfo_ID,
    [QUERY_PROBE] = IBIS_NodeInfo_ID,
    [QUERY_DESCRIPTION] = IBIS_NodeDescription_ID,
    [QUERY_SWITCH_INFO] = IBIS_SwitchInfo_ID,
    [QUERY_PORT_INFO] = IBIS_PortInfo_ID,
    [QUERY_VENDOR_INFO] = IBIS_MlnxExtPortInfo_ID,
    [QUERY_STILL_UP] = IBIS_PortInfo_ID,
    [QUERY_SECOND_PORT] = IBIS_PortInfo_ID,
    [QUERY_PLANE] = IBIS_PortInfo_ID,
};

static struct ibis_route route_of(const struct ibis_walk *walk, enum query_kind kind,
                                  const struct ibis_node_port *port)
{
    struct ibis_route route = port != NULL ? port->node->route : walk->fabric->root_route;
    if (port != NULL && kind == QUERY_PROBE)
        ibis_route_extend(&route, port->number);
    else if (port != NULL && kind != QUERY_SECOND_PORT)
        ibis_route_to_port(walk->fabric, port, &route);
    return route;
}

/*
 * A link between two known switches is probed from one end only, and that end cannot tell this
 * switch from another with its GUID. So the port's PortInfo is asked for by way of the link and
 * back. It is needed anyway, and arrives only if the link is what it seems.
 */
static bool wants_round_trip(const struct ibis_walk *walk, const struct query *query)
{
    const struct ibis_node_port *port = query->port;
    return query->kind == QUERY_PORT_INFO && port->peer != NULL && !query->round_trip &&
           query->rounds == 0 && !port_notes(walk, port)->confirmed &&
           port->peer->node->type == IBIS_SWITCH && port->node->route.hops + 2 <= IBIS_MAX_HOPS;
}

void walk_build_smp(const struct ibis_walk *walk, struct query *query,
                    struct ibis_transaction *request)
{
    const struct ibis_node_port *port = query->port;
    struct ibis_address address = {.directed = true, .route = route_of(walk, query->kind, port)};
    /* The port whose agent answers; any port stands for a switch. NULL for a node not yet known. */
    const struct ibis_node_port *target = ibis_route_follow(walk->fabric, &address.route, false);
    query->round_trip = wants_round_trip(walk, query);
    if (query->round_trip) {
        ibis_route_extend(&address.route, port->number);
        ibis_route_extend(&address.route, port->peer->number);
    } else if (query->onward != 0) {
        ibis_route_extend(&address.route, query->onward);
        target = port->node->ports[query->onward].peer;
    }
    const struct ibis_header header = {
        .mgmt_class = IBIS_CLASS_DIRECTED,
        .method = IBIS_METHOD_GET,
        .attribute = attribute_of[query->kind],
        .modifier = asks_own_node(query) ? port->number : 0,
        .key = walk->options.m_key,
    };
    ibis_transaction_init(request, &header, &address);
    request->destination = target != NULL ? target->node->guid : 0;
    request->takes_key = !walk->options.own_key;
    request->timeout_ms = walk->options.timeout_ms;
    request->retries = walk->options.retries;
    request->shortest_reply = IBIS_AT_SMP_DATA + IBIS_SMP_DATA_SIZE;
}

/* The return path lists the port by which the request entered each node. */
bool walk_came_back(const struct query *query, const uint8_t *reply)
{
    const uint8_t hops = reply[IBIS_AT_HOP_COUNT];
    return hops >= 2 && hops <= IBIS_MAX_HOPS &&
           reply[IBIS_AT_RETURN_PATH + hops - 1] == query->port->peer->number &&
           ibis_get_byte(reply + IBIS_AT_SMP_DATA, IBIS_PortInfo_LocalPortNum) ==
               query->port->number;
}

void walk_add_gap(struct ibis_walk *walk, enum query_kind kind, struct ibis_node_port *port,
                  enum ibis_cause cause, uint16_t status)
{
    const struct ibis_gap gap = {.port = port,
                                 .route = route_of(walk, kind, port),
                                 .cause = cause,
                                 .attribute = attribute_of[kind],
                                 .status = status};
    walk_check(walk, ibis_fabric_add_gap(walk->fabric, &gap, &walk->error));
}
