#include "tcl/cells.h"

#include "fabric/planes.h"
#include "fabric/rates.h"
#include "fabric/routes.h"

#include <stdlib.h>

enum sharing { LITERAL, NUMBER, WIDTHS, SPEEDS, GBPS, NODE_ID, NODE_NAME, NODE_ROUTE, GUID };

struct shared_key {
    uint64_t sharing, value;
};

const char *const ibis_cell_keys[] = {
    "node", "name", "type", "port", "guid", "lid", "lmc", "route", "state", "physical", "width",
    "speed", "gbps", "widths", "speeds", "enabledwidths", "enabledspeeds", "peer", "peerport",
    "unreadspeeds", "planes",
    /* A node's, in the order of its dict. */
    "node.id", "node.guid", "node.type", "node.name", "node.description", "node.ports", "node.lid",
    "node.route", "node.systemguid", "node.vendor", "node.device", "node.enhanced", "node.role",
    /* A link's. */
    "link.state", "link.width", "link.speed", "link.gbps", "link.bestwidth", "link.bestspeed",
    /* In no dict. */
    "ref", "node.ref", "stale", NULL};

void cells_begin(struct cells *cells, const struct ibis_fabric *fabric)
{
    cells->fabric = fabric;
    Tcl_InitHashTable(&cells->shared, sizeof(struct shared_key) / sizeof(int));
}

ibis_code cells_finish(Tcl_Interp *interp, struct cells *cells, Tcl_Obj *result)
{
    Tcl_HashSearch search;
    ibis_return(interp, result);
    for (Tcl_HashEntry *entry = Tcl_FirstHashEntry(&cells->shared, &search); entry != NULL;
         entry = Tcl_NextHashEntry(&search))
        Tcl_DecrRefCount((Tcl_Obj *)Tcl_GetHashValue(entry));
    Tcl_DeleteHashTable(&cells->shared);
    return TCL_OK;
}

static Tcl_Obj *new_rate_set(const struct ibis_term *terms, uint64_t set)
{
    Tcl_Obj *list = Tcl_NewObj();
    for (; terms->name != NULL; terms++)
        if (set & terms->code)
            Tcl_ListObjAppendElement(NULL, list, Tcl_NewStringObj(terms->name, -1));
    return list;
}

static Tcl_Obj *make(const struct cells *cells, enum sharing sharing, uint64_t value)
{
    char id[IBIS_NODE_ID_SIZE];
    switch (sharing) {
    case WIDTHS:
        return new_rate_set(ibis_widths, value);
    case SPEEDS:
        return new_rate_set(ibis_speeds, value);
    case GBPS:
        return value % 1000 ? Tcl_NewDoubleObj((double)value / 1000)
                            : ibis_new_number(value / 1000);
    case NODE_ID:
        ibis_node_id(cells->fabric->nodes[value], id);
        return Tcl_NewStringObj(id, -1);
    case NODE_NAME:
        return ibis_new_string(ibis_node_name(cells->fabric->nodes[value]));
    case NODE_ROUTE:
        return ibis_new_route(&cells->fabric->nodes[value]->route);
    case GUID:
        return ibis_new_guid(value);
    default:
        return ibis_new_number(value);
    }
}

/* A LITERAL is known by its address. */
static Tcl_Obj *share_as(struct cells *cells, enum sharing sharing, uint64_t value,
                         const char *text)
{
    const struct shared_key key = {sharing, value};
    int is_new;
    Tcl_HashEntry *entry = Tcl_CreateHashEntry(&cells->shared, (const char *)&key, &is_new);
    if (is_new) {
        Tcl_Obj *object = text != NULL ? Tcl_NewStringObj(text, -1) : make(cells, sharing, value);
        Tcl_IncrRefCount(object);
        Tcl_SetHashValue(entry, object);
    }
    return Tcl_GetHashValue(entry);
}

static Tcl_Obj *share(struct cells *cells, enum sharing sharing, uint64_t value)
{
    return share_as(cells, sharing, value, NULL);
}

Tcl_Obj *cell_literal(struct cells *cells, const char *text)
{
    return share_as(cells, LITERAL, (uintptr_t)text, text);
}

static Tcl_Obj *unknown(struct cells *cells)
{
    return cell_literal(cells, "");
}

Tcl_Obj *cell_number(struct cells *cells, uint64_t value)
{
    return share(cells, NUMBER, value);
}

/* Code 0 is unknown, unless the table names it. */
Tcl_Obj *cell_term(struct cells *cells, const struct ibis_term *terms, uint16_t code)
{
    const char *name = ibis_term_name(terms, code);
    if (name != NULL)
        return cell_literal(cells, name);
    return code != 0 ? cell_number(cells, code & UINT8_MAX) : unknown(cells);
}

static Tcl_Obj *gbps(struct cells *cells, uint16_t width, uint16_t speed)
{
    const uint32_t mbps = ibis_rate_mbps(width, speed);
    return mbps != 0 ? share(cells, GBPS, mbps) : unknown(cells);
}

static Tcl_Obj *id_of(struct cells *cells, const struct ibis_node_port *port)
{
    return port != NULL ? share(cells, NODE_ID, port->node->position) : unknown(cells);
}

static Tcl_Obj *number_of(struct cells *cells, const struct ibis_node_port *port)
{
    return port != NULL ? cell_number(cells, port->number) : unknown(cells);
}

static Tcl_Obj *if_addressed(struct cells *cells, const struct ibis_node_port *port, int32_t value)
{
    return port->lid != IBIS_UNKNOWN_LID ? cell_number(cells, (uint64_t)value) : unknown(cells);
}

static Tcl_Obj *route_of(struct cells *cells, const struct ibis_node_port *port)
{
    struct ibis_route route;
    if (!ibis_route_to_port(cells->fabric, port, &route))
        return cell_literal(cells, "none");
    return port->node->type == IBIS_SWITCH ? share(cells, NODE_ROUTE, port->node->position)
                                           : ibis_new_route(&route);
}

static Tcl_Obj *planes_of(struct cells *cells, const struct ibis_node_port *port)
{
    const struct ibis_node *node = port->node;
    Tcl_Obj *numbers[UINT8_MAX];
    int count = 0;
    for (unsigned n = 1; node->type != IBIS_SWITCH && n <= node->port_count; n++)
        if (ibis_are_planes(port, &node->ports[n]))
            numbers[count++] = cell_number(cells, n);
    return count > 1 ? Tcl_NewListObj(count, numbers) : unknown(cells);
}

static uint16_t state_of(const struct ibis_node_port *port)
{
    return ibis_get_byte(port->info, IBIS_PortInfo_PortState);
}

static Tcl_Obj *link_cell(struct cells *cells, enum cell_key key, const struct ibis_node_port *a)
{
    const struct ibis_node_port *b = a->peer;
    if (b == NULL)
        return unknown(cells);
    const uint16_t width = ibis_rate_lesser(a->width, b->width);
    const uint16_t speed = ibis_rate_lesser(a->speed, b->speed);
    switch (key) {
    case CELL_LINK_STATE:
        return cell_term(cells, ibis_port_states, ibis_rate_lesser(state_of(a), state_of(b)));
    case CELL_LINK_WIDTH:
        return cell_term(cells, ibis_widths, width);
    case CELL_LINK_SPEED:
        return cell_term(cells, ibis_speeds, speed);
    case CELL_LINK_GBPS:
        return gbps(cells, width, speed);
    case CELL_LINK_BEST_WIDTH:
        return cell_term(cells, ibis_widths,
                         ibis_rate_best(ibis_width_set(a, IBIS_RATES_SUPPORTED) &
                                        ibis_width_set(b, IBIS_RATES_SUPPORTED)));
    default:
        return cell_term(cells, ibis_speeds,
                         ibis_rate_best(ibis_speed_set(a, IBIS_RATES_SUPPORTED) &
                                        ibis_speed_set(b, IBIS_RATES_SUPPORTED)));
    }
}

Tcl_Obj *ibis_new_ref(const struct ibis_node_port *port)
{
    return Tcl_NewLongObj((long)port->node->position * IBIS_REFS_OF_A_NODE + port->number);
}

static Tcl_Obj *node_cell(struct cells *cells, enum cell_key key, struct ibis_node *node)
{
    const struct ibis_node_port *port = ibis_node_main_port(node);
    switch (key) {
    case CELL_NODE_GUID:
        return share(cells, GUID, node->guid);
    case CELL_NODE_DESCRIPTION:
        return node->description != NULL ? ibis_new_string(node->description) : unknown(cells);
    case CELL_NODE_PORTS:
        return cell_number(cells, node->port_count);
    case CELL_NODE_LID:
        return if_addressed(cells, port, port->lid);
    case CELL_NODE_ROUTE:
        return route_of(cells, node->ports);
    case CELL_NODE_SYSTEM_GUID:
        return share(cells, GUID, node->system_guid);
    case CELL_NODE_VENDOR:
        return cell_number(cells, node->vendor);
    case CELL_NODE_DEVICE:
        return cell_number(cells, node->device);
    case CELL_NODE_ENHANCED:
        return cell_number(cells, node->enhanced_port_0);
    case CELL_NODE_ROLE:
        return cell_term(cells, ibis_roles, (uint16_t)ibis_node_role(node));
    default:
        return ibis_new_ref(port);
    }
}

Tcl_Obj *cell_of(struct cells *cells, enum cell_key key, const struct ibis_node_port *port)
{
    if (port == NULL)
        return unknown(cells);
    switch (key) {
    case CELL_NODE:
    case CELL_NODE_ID:
        return id_of(cells, port);
    case CELL_NAME:
    case CELL_NODE_NAME:
        return share(cells, NODE_NAME, port->node->position);
    case CELL_TYPE:
    case CELL_NODE_TYPE:
        return cell_term(cells, ibis_node_types, port->node->type);
    case CELL_PORT:
        return number_of(cells, port);
    case CELL_GUID:
        return share(cells, GUID, port->guid);
    case CELL_LID:
        return if_addressed(cells, port, port->lid);
    case CELL_LMC:
        return if_addressed(cells, port, port->lmc);
    case CELL_ROUTE:
        return route_of(cells, port);
    case CELL_STATE:
        return cell_term(cells, ibis_port_states, state_of(port));
    case CELL_PHYSICAL:
        return cell_term(cells, ibis_physical_states,
                         ibis_get_byte(port->info, IBIS_PortInfo_PortPhysicalState));
    case CELL_WIDTH:
        return cell_term(cells, ibis_widths, port->width);
    case CELL_SPEED:
        return cell_term(cells, ibis_speeds, port->speed);
    case CELL_GBPS:
        return gbps(cells, port->width, port->speed);
    case CELL_WIDTHS:
        return share(cells, WIDTHS, ibis_width_set(port, IBIS_RATES_SUPPORTED));
    case CELL_SPEEDS:
        return share(cells, SPEEDS, ibis_speed_set(port, IBIS_RATES_SUPPORTED));
    case CELL_ENABLED_WIDTHS:
        return share(cells, WIDTHS, ibis_width_set(port, IBIS_RATES_ENABLED));
    case CELL_ENABLED_SPEEDS:
        return share(cells, SPEEDS, ibis_speed_set(port, IBIS_RATES_ENABLED));
    case CELL_PEER:
        return id_of(cells, port->peer);
    case CELL_PEER_PORT:
        return number_of(cells, port->peer);
    case CELL_UNREAD_SPEEDS:
        return share(cells, SPEEDS, ibis_unread_speeds(port));
    case CELL_PLANES:
        return planes_of(cells, port);
    case CELL_REF:
        return ibis_new_ref(port);
    case CELL_STALE:
        return cell_number(cells, port->refuted != 0 ||
                                      (ibis_agent_of(port)->refuted & ~IBIS_FACT_CABLE) != 0);
    default:
        return key >= CELL_LINK_STATE && key <= CELL_LINK_BEST_SPEED
                   ? link_cell(cells, key, port)
                   : node_cell(cells, key, port->node);
    }
}

static struct ibis_node_port *port_of_ref(const struct ibis_fabric *fabric, Tcl_Obj *ref)
{
    long value = 0;
    if (Tcl_GetLongFromObj(NULL, ref, &value) != TCL_OK || value < 0 ||
        (size_t)value / IBIS_REFS_OF_A_NODE >= fabric->node_count)
        return NULL;
    struct ibis_node *node = fabric->nodes[value / IBIS_REFS_OF_A_NODE];
    const long number = value % IBIS_REFS_OF_A_NODE;
    return number <= node->port_count && (node->ports[number].present || number == 0)
               ? &node->ports[number]
               : NULL;
}

ibis_code ibis_get_refs(Tcl_Interp *interp, const struct ibis_fabric *fabric, Tcl_Obj *list,
                        struct ibis_refs *refs)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    *refs = (struct ibis_refs){0};
    IBIS_TRY(ibis_get_list(interp, list, "the refs", &count, &words));
    struct ibis_node_port **ports = calloc((size_t)count + 1, sizeof(struct ibis_node_port *));
    if (ports == NULL)
        return ibis_throw_memory(interp);
    for (int i = 0; i < count; i++)
        if ((ports[i] = port_of_ref(fabric, words[i])) == NULL &&
            *Tcl_GetString(words[i]) != '\0') {
            free(ports);
            return ibis_throw_argument(
                interp, "\"%.60s\" is no ref of this fabric: `select` and `ref` give them",
                Tcl_GetString(words[i]));
        }
    *refs = (struct ibis_refs){ports, (size_t)count};
    return TCL_OK;
}
