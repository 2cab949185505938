#include "tcl/fabric.h"

#include "fabric/lookup.h"
#include "fabric/planes.h"
#include "fabric/rates.h"
#include "fabric/routes.h"

#include <string.h>

/*
 * Keys and common values are made once for each call and shared by its rows, and so is what all
 * ports of a node have in common. A fabric has tens of thousands of ports.
 */
struct maker {
    const struct ibis_fabric *fabric;
    Tcl_HashTable shared;
};

enum sharing { LITERAL, NUMBER, WIDTHS, SPEEDS, GBPS, NODE_ID, NODE_NAME, NODE_ROUTE, GUID };

struct shared_key {
    uint64_t sharing, value;
};

enum { MOST_MEMBERS = 21 };

struct member {
    const char *key;
    Tcl_Obj *value;
};

#define DICT(maker, ...)                                                                           \
    dict_of(maker, (const struct member[]){__VA_ARGS__},                                           \
            sizeof(const struct member[]){__VA_ARGS__} / sizeof(struct member))

static void begin(struct maker *maker, const struct ibis_fabric *fabric)
{
    maker->fabric = fabric;
    Tcl_InitHashTable(&maker->shared, sizeof(struct shared_key) / sizeof(int));
}

static ibis_code finish(Tcl_Interp *interp, struct maker *maker, Tcl_Obj *result)
{
    Tcl_HashSearch search;
    ibis_return(interp, result);
    for (Tcl_HashEntry *entry = Tcl_FirstHashEntry(&maker->shared, &search); entry != NULL;
         entry = Tcl_NextHashEntry(&search))
        Tcl_DecrRefCount((Tcl_Obj *)Tcl_GetHashValue(entry));
    Tcl_DeleteHashTable(&maker->shared);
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

static Tcl_Obj *make(const struct maker *maker, enum sharing sharing, uint64_t value)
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
        ibis_node_id(maker->fabric->nodes[value], id);
        return Tcl_NewStringObj(id, -1);
    case NODE_NAME:
        return ibis_new_string(ibis_node_name(maker->fabric->nodes[value]));
    case NODE_ROUTE:
        return ibis_new_route(&maker->fabric->nodes[value]->route);
    case GUID:
        return ibis_new_guid(value);
    default:
        return ibis_new_number(value);
    }
}

/* A LITERAL is known by its address. */
static Tcl_Obj *share_as(struct maker *maker, enum sharing sharing, uint64_t value,
                         const char *text)
{
    const struct shared_key key = {sharing, value};
    int is_new;
    Tcl_HashEntry *entry = Tcl_CreateHashEntry(&maker->shared, (const char *)&key, &is_new);
    if (is_new) {
        Tcl_Obj *object = text != NULL ? Tcl_NewStringObj(text, -1) : make(maker, sharing, value);
        Tcl_IncrRefCount(object);
        Tcl_SetHashValue(entry, object);
    }
    return Tcl_GetHashValue(entry);
}

static Tcl_Obj *share(struct maker *maker, enum sharing sharing, uint64_t value)
{
    return share_as(maker, sharing, value, NULL);
}

static Tcl_Obj *literal(struct maker *maker, const char *text)
{
    return share_as(maker, LITERAL, (uintptr_t)text, text);
}

static Tcl_Obj *unknown(struct maker *maker)
{
    return literal(maker, "");
}

static Tcl_Obj *number(struct maker *maker, uint64_t value)
{
    return share(maker, NUMBER, value);
}

/* A list of keys and values takes a fifth of a dict's memory, until it is used as one. */
static Tcl_Obj *dict_of(struct maker *maker, const struct member *members, size_t count)
{
    Tcl_Obj *words[2 * MOST_MEMBERS];
    for (size_t i = 0; i < count; i++) {
        words[2 * i] = literal(maker, members[i].key);
        words[2 * i + 1] = members[i].value;
    }
    return Tcl_NewListObj((int)(2 * count), words);
}

/* Code 0 is unknown, unless the table names it. */
static Tcl_Obj *term(struct maker *maker, const struct ibis_term *terms, uint16_t code)
{
    const char *name = ibis_term_name(terms, code);
    if (name != NULL)
        return literal(maker, name);
    return code != 0 ? number(maker, code & UINT8_MAX) : unknown(maker);
}

static Tcl_Obj *gbps(struct maker *maker, uint16_t width, uint16_t speed)
{
    const uint32_t mbps = ibis_rate_mbps(width, speed);
    return mbps != 0 ? share(maker, GBPS, mbps) : unknown(maker);
}

static Tcl_Obj *id_of(struct maker *maker, const struct ibis_node_port *port)
{
    return port != NULL ? share(maker, NODE_ID, port->node->position) : unknown(maker);
}

static Tcl_Obj *number_of(struct maker *maker, const struct ibis_node_port *port)
{
    return port != NULL ? number(maker, port->number) : unknown(maker);
}

static Tcl_Obj *if_addressed(struct maker *maker, const struct ibis_node_port *port, int32_t value)
{
    return port->lid != IBIS_UNKNOWN_LID ? number(maker, (uint64_t)value) : unknown(maker);
}

static Tcl_Obj *route_of(struct maker *maker, const struct ibis_node_port *port)
{
    struct ibis_route route;
    if (!ibis_route_to_port(maker->fabric, port, &route))
        return literal(maker, "none");
    return port->node->type == IBIS_SWITCH ? share(maker, NODE_ROUTE, port->node->position)
                                           : ibis_new_route(&route);
}

static Tcl_Obj *planes_of(struct maker *maker, const struct ibis_node_port *port)
{
    const struct ibis_node *node = port->node;
    Tcl_Obj *numbers[UINT8_MAX];
    int count = 0;
    for (unsigned n = 1; node->type != IBIS_SWITCH && n <= node->port_count; n++)
        if (ibis_are_planes(port, &node->ports[n]))
            numbers[count++] = number(maker, n);
    return count > 1 ? Tcl_NewListObj(count, numbers) : unknown(maker);
}

static Tcl_Obj *node_dict(struct maker *maker, struct ibis_node *node)
{
    const struct ibis_node_port *port = ibis_node_main_port(node);
    return DICT(
        maker, {"id", id_of(maker, port)}, {"guid", share(maker, GUID, node->guid)},
        {"type", term(maker, ibis_node_types, node->type)},
        {"name", share(maker, NODE_NAME, node->position)},
        {"description", node->description ? ibis_new_string(node->description) : unknown(maker)},
        {"ports", number(maker, node->port_count)}, {"lid", if_addressed(maker, port, port->lid)},
        {"route", route_of(maker, node->ports)},
        {"systemguid", share(maker, GUID, node->system_guid)},
        {"vendor", number(maker, node->vendor)}, {"device", number(maker, node->device)},
        {"enhanced", number(maker, node->enhanced_port_0)},
        {"role", term(maker, ibis_roles, (uint16_t)ibis_node_role(node))});
}

/* tcl/tools/routes.tcl takes the first members of a port and of a link by position. */
static Tcl_Obj *port_dict(struct maker *maker, const struct ibis_node_port *port)
{
    return DICT(maker, {"node", id_of(maker, port)},
                {"name", share(maker, NODE_NAME, port->node->position)},
                {"type", term(maker, ibis_node_types, port->node->type)},
                {"port", number_of(maker, port)}, {"guid", share(maker, GUID, port->guid)},
                {"lid", if_addressed(maker, port, port->lid)},
                {"lmc", if_addressed(maker, port, port->lmc)}, {"route", route_of(maker, port)},
                {"state",
                 term(maker, ibis_port_states, ibis_get_byte(port->info, IBIS_PortInfo_PortState))},
                {"physical", term(maker, ibis_physical_states,
                                  ibis_get_byte(port->info, IBIS_PortInfo_PortPhysicalState))},
                {"width", term(maker, ibis_widths, port->width)},
                {"speed", term(maker, ibis_speeds, port->speed)},
                {"gbps", gbps(maker, port->width, port->speed)},
                {"widths", share(maker, WIDTHS, ibis_width_set(port, IBIS_RATES_SUPPORTED))},
                {"speeds", share(maker, SPEEDS, ibis_speed_set(port, IBIS_RATES_SUPPORTED))},
                {"enabledwidths", share(maker, WIDTHS, ibis_width_set(port, IBIS_RATES_ENABLED))},
                {"enabledspeeds", share(maker, SPEEDS, ibis_speed_set(port, IBIS_RATES_ENABLED))},
                {"peer", id_of(maker, port->peer)}, {"peerport", number_of(maker, port->peer)},
                {"unreadspeeds", share(maker, SPEEDS, ibis_unread_speeds(port))},
                {"planes", planes_of(maker, port)});
}

static Tcl_Obj *link_dict(struct maker *maker, const struct ibis_node_port *a)
{
    const struct ibis_node_port *b = a->peer;
    const uint16_t width = ibis_rate_lesser(a->width, b->width);
    const uint16_t speed = ibis_rate_lesser(a->speed, b->speed);
    const uint16_t state = ibis_rate_lesser(ibis_get_byte(a->info, IBIS_PortInfo_PortState),
                                            ibis_get_byte(b->info, IBIS_PortInfo_PortState));
    const uint16_t widths =
        ibis_width_set(a, IBIS_RATES_SUPPORTED) & ibis_width_set(b, IBIS_RATES_SUPPORTED);
    const uint16_t speeds =
        ibis_speed_set(a, IBIS_RATES_SUPPORTED) & ibis_speed_set(b, IBIS_RATES_SUPPORTED);
    return DICT(maker, {"a", port_dict(maker, a)}, {"b", port_dict(maker, b)},
                {"state", term(maker, ibis_port_states, state)},
                {"width", term(maker, ibis_widths, width)},
                {"speed", term(maker, ibis_speeds, speed)}, {"gbps", gbps(maker, width, speed)},
                {"bestwidth", term(maker, ibis_widths, ibis_rate_best(widths))},
                {"bestspeed", term(maker, ibis_speeds, ibis_rate_best(speeds))});
}

static Tcl_Obj *gap_dict(struct maker *maker, const struct ibis_gap *gap)
{
    const struct ibis_node_port *port = gap->port;
    return DICT(maker, {"cause", term(maker, ibis_causes, (uint16_t)gap->cause)},
                {"attribute", term(maker, ibis_walked_attributes, gap->attribute)},
                {"route", ibis_new_route(&gap->route)},
                {"status", gap->status != 0 ? number(maker, gap->status) : unknown(maker)},
                {"node", id_of(maker, port)},
                {"name", port ? share(maker, NODE_NAME, port->node->position) : unknown(maker)},
                {"port", number_of(maker, port)});
}

static Tcl_Obj *duplicate_dict(struct maker *maker, const struct ibis_duplicate *duplicate)
{
    Tcl_Obj *nodes = Tcl_NewObj(), *routes = Tcl_NewObj();
    for (const struct ibis_index_item *item = duplicate->ports; item != NULL; item = item->older) {
        Tcl_ListObjAppendElement(NULL, nodes, id_of(maker, item->object));
        Tcl_ListObjAppendElement(NULL, routes, route_of(maker, item->object));
    }
    return DICT(
        maker, {"kind", term(maker, ibis_address_kinds, (uint16_t)duplicate->kind)},
        {"value", share(maker, duplicate->kind == IBIS_BY_LID ? NUMBER : GUID, duplicate->value)},
        {"nodes", nodes}, {"routes", routes});
}

ibis_code ibis_cmd_fabric_summary(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct maker storage, *maker = &storage;
    size_t counts[IBIS_ROUTER + 1] = {0};
    for (size_t i = 0; i < fabric->node_count; i++)
        counts[fabric->nodes[i]->type]++;
    begin(maker, fabric);
    return finish(
        interp, maker,
        DICT(maker, {"source", term(maker, ibis_sources, (uint16_t)fabric->source)},
             {"time", fabric->time > 0 ? number(maker, (uint64_t)fabric->time) : unknown(maker)},
             {"origin", id_of(maker, fabric->origin)},
             {"originport", number_of(maker, fabric->origin)},
             {"nodes", number(maker, fabric->node_count)},
             {"switches", number(maker, counts[IBIS_SWITCH])},
             {"cas", number(maker, counts[IBIS_CA])},
             {"routers", number(maker, counts[IBIS_ROUTER])},
             {"links", number(maker, fabric->link_count)},
             {"gaps", number(maker, fabric->gap_count)},
             {"duplicates", number(maker, fabric->duplicate_count)},
             {"complete", number(maker, fabric->gap_count == 0)},
             {"mads", fabric->mads > 0 ? number(maker, fabric->mads) : unknown(maker)},
             {"depth", fabric->origin != NULL ? number(maker, fabric->depth) : unknown(maker)}));
}

ibis_code ibis_cmd_fabric_node_dict(Tcl_Interp *interp, struct ibis_fabric *fabric,
                                    uint32_t position)
{
    struct maker maker;
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, 0);
    if (port == NULL)
        return TCL_ERROR;
    begin(&maker, fabric);
    return finish(interp, &maker, node_dict(&maker, port->node));
}

ibis_code ibis_cmd_fabric_port(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                               uint8_t number)
{
    struct maker maker;
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (port == NULL)
        return TCL_ERROR;
    begin(&maker, fabric);
    return finish(interp, &maker, port_dict(&maker, port));
}

ibis_code ibis_cmd_fabric_nodes(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *type)
{
    const struct ibis_term *wanted = ibis_term_find(ibis_node_types, type);
    if (wanted == NULL && *type != '\0')
        return ibis_throw_argument(interp, "a node's type is Switch, CA or Router");
    struct maker maker;
    Tcl_Obj *list = Tcl_NewObj();
    begin(&maker, fabric);
    for (size_t i = 0; i < fabric->node_count; i++)
        if (wanted == NULL || fabric->nodes[i]->type == wanted->code)
            Tcl_ListObjAppendElement(NULL, list, node_dict(&maker, fabric->nodes[i]));
    return finish(interp, &maker, list);
}

static ibis_code list_ports(Tcl_Interp *interp, const struct ibis_fabric *fabric, size_t first,
                            size_t last, bool as_links)
{
    struct maker maker;
    Tcl_Obj *list = Tcl_NewObj();
    begin(&maker, fabric);
    for (size_t i = first; i <= last && i < fabric->node_count; i++)
        for (unsigned n = 0; n <= fabric->nodes[i]->port_count; n++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[n];
            if (as_links ? ibis_is_first_end(port) : port->present)
                Tcl_ListObjAppendElement(NULL, list,
                                         (as_links ? link_dict : port_dict)(&maker, port));
        }
    return finish(interp, &maker, list);
}

ibis_code ibis_cmd_fabric_ports(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t first,
                                uint32_t last)
{
    return list_ports(interp, fabric, first, last, false);
}

ibis_code ibis_cmd_fabric_links(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    return list_ports(interp, fabric, 0, SIZE_MAX, true);
}

ibis_code ibis_cmd_fabric_unlike(Tcl_Interp *interp, struct ibis_fabric *fabric,
                                 struct ibis_fabric *other)
{
    struct maker maker;
    Tcl_Obj *nodes = Tcl_NewObj(), *ports = Tcl_NewObj(), *links = Tcl_NewObj();
    begin(&maker, fabric);
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        if (ibis_lookup_alike(other, node))
            continue;
        Tcl_ListObjAppendElement(NULL, nodes, node_dict(&maker, node));
        for (unsigned n = 0; n <= node->port_count; n++) {
            const struct ibis_node_port *port = &node->ports[n];
            if (port->present && (n == 0 || node->type != IBIS_SWITCH))
                Tcl_ListObjAppendElement(NULL, ports, port_dict(&maker, port));
            if (ibis_is_first_end(port) && !ibis_lookup_alike(other, port->peer->node))
                Tcl_ListObjAppendElement(NULL, links, link_dict(&maker, port));
        }
    }
    return finish(interp, &maker,
                  DICT(&maker, {"nodes", nodes}, {"ports", ports}, {"links", links}));
}

ibis_code ibis_cmd_fabric_gaps(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct maker maker;
    Tcl_Obj *list = Tcl_NewObj();
    begin(&maker, fabric);
    for (size_t i = 0; i < fabric->gap_count; i++)
        Tcl_ListObjAppendElement(NULL, list, gap_dict(&maker, &fabric->gaps[i]));
    return finish(interp, &maker, list);
}

ibis_code ibis_cmd_fabric_duplicates(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct maker maker;
    Tcl_Obj *list = Tcl_NewObj();
    begin(&maker, fabric);
    for (size_t i = 0; i < fabric->duplicate_count; i++)
        Tcl_ListObjAppendElement(NULL, list, duplicate_dict(&maker, &fabric->duplicates[i]));
    return finish(interp, &maker, list);
}
