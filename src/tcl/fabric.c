#include "tcl/fabric.h"

#include "fabric/lookup.h"
#include "fabric/routes.h"
#include "formats/scanner.h"

#include <string.h>

/* The bytes that each part of a fabric takes in a Tcl list. The fabric object asks for more. */
enum { NODE_WEIGHT = 800, PORT_WEIGHT = 500, LINK_WEIGHT = 1200, GAP_WEIGHT = 600 };
enum { NAME_COPIES = 40 };

uint64_t ibis_cmd_fabric_weight(const struct ibis_fabric *fabric)
{
    /* A table's column is as wide as its longest name. The weights allow for a description. */
    uint64_t longest = 0;
    for (size_t i = 0; i < fabric->node_count; i++) {
        const size_t length = strlen(ibis_node_name(fabric->nodes[i]));
        longest = length > longest && length > IBIS_SMP_DATA_SIZE ? length : longest;
    }
    return (uint64_t)fabric->node_count * NODE_WEIGHT + (uint64_t)fabric->port_count * PORT_WEIGHT +
           (uint64_t)fabric->link_count * LINK_WEIGHT + (uint64_t)fabric->gap_count * GAP_WEIGHT +
           (fabric->node_count + fabric->port_count + fabric->gap_count) * longest * NAME_COPIES;
}

ibis_code ibis_cmd_fabric_write(Tcl_Interp *interp, const struct ibis_fabric *fabric, bool json)
{
    struct ibis_error error;
    char *text = ibis_fabric_text(fabric, json, &error);
    if (text == NULL)
        return ibis_throw(interp, &error);
    text[strlen(text) - 1] = '\0'; /* the last line end, which `puts` adds */
    return ibis_return_text(interp, text);
}

static Tcl_Obj *name_of_guid(Tcl_Obj *names, uint64_t value)
{
    Tcl_Obj *guid = ibis_new_guid(value), *name = NULL;
    Tcl_IncrRefCount(guid);
    Tcl_DictObjGet(NULL, names, guid, &name);
    Tcl_DecrRefCount(guid);
    return name;
}

/* The --ports form only guesses an adapter's GUID, which may be its port's, and is no other's. */
static Tcl_Obj *name_of_node(struct ibis_fabric *fabric, Tcl_Obj *names,
                             const struct ibis_node *node)
{
    struct ibis_matches owners = {0};
    if (fabric->source == IBIS_FROM_PORTS && node->type != IBIS_SWITCH) {
        for (unsigned number = 1; number <= node->port_count; number++) {
            const struct ibis_node_port *port = &node->ports[number];
            Tcl_Obj *name = port->present ? name_of_guid(names, port->guid) : NULL;
            if (name != NULL)
                return name;
        }
        ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, node->guid, &owners);
    }
    return owners.count == 0 ? name_of_guid(names, node->guid) : NULL;
}

ibis_code ibis_cmd_fabric_rename(Tcl_Interp *interp, struct ibis_fabric *fabric, Tcl_Obj *names)
{
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        struct ibis_error error;
        struct ibis_arena scratch = {0};
        Tcl_Obj *name = name_of_node(fabric, names, node);
        const bool renamed = ibis_fabric_set_alias(
            fabric, node, name ? ibis_get_text(name, &scratch) : NULL, &error);
        ibis_arena_clear(&scratch);
        if (!renamed)
            return ibis_throw(interp, &error);
    }
    return TCL_OK;
}

struct ibis_node_port *ibis_get_node_port(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                          uint32_t position, uint8_t number)
{
    if (position < fabric->node_count && number <= fabric->nodes[position]->port_count)
        return &fabric->nodes[position]->ports[number];
    ibis_throw_argument(interp, "that node has no port %u", number);
    return NULL;
}

struct ibis_node_port *ibis_get_reference(Tcl_Interp *interp, Tcl_Obj *reference, bool to_port)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    uint64_t position = 0, number = 0;
    if (Tcl_ListObjGetElements(NULL, reference, &count, &words) != TCL_OK ||
        count != (to_port ? 3 : 2)) {
        ibis_throw_argument(interp, "there is no %s \"%.60s\"", to_port ? "port" : "node",
                            Tcl_GetString(reference));
        return NULL;
    }
    const struct ibis_fabric *fabric = ibis_handle_find(interp, "fabric", words[0]);
    if (fabric == NULL ||
        ibis_get_number(interp, words[1], "a position", 0, UINT32_MAX, &position) != TCL_OK ||
        (to_port && ibis_get_number(interp, words[2], "a port", 0, UINT8_MAX, &number) != TCL_OK))
        return NULL;
    return ibis_get_node_port(interp, fabric, (uint32_t)position, (uint8_t)number);
}

Tcl_Obj *ibis_new_reference(Tcl_Obj *origin, const struct ibis_node *node,
                            const struct ibis_node_port *port)
{
    Tcl_Obj *reference = Tcl_NewObj(), *fabric = NULL;
    if (node == NULL)
        return reference;
    Tcl_ListObjIndex(NULL, origin, 0, &fabric);
    ibis_append(reference, fabric);
    ibis_append(reference, ibis_new_number(node->position));
    if (port != NULL)
        ibis_append(reference, ibis_new_number(port->number));
    return reference;
}

ibis_code ibis_cmd_fabric_reroute(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                                  uint8_t number)
{
    struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (port == NULL)
        return TCL_ERROR;
    ibis_fabric_reroute(fabric, port);
    return TCL_OK;
}

static void match_one(struct ibis_matches *matches, struct ibis_node_port *port)
{
    if (port != NULL)
        matches->ports[matches->count++] =
            port->node->type == IBIS_SWITCH ? port->node->ports : port;
}

static bool find(struct ibis_fabric *fabric, const char *kind, const char *value,
                 struct ibis_matches *matches, struct ibis_error *error)
{
    const struct ibis_term *address = ibis_term_find(ibis_address_kinds, kind);
    uint64_t number = 0;
    uint32_t instance = 0;
    if (address != NULL) {
        const bool by_lid = address->code == IBIS_BY_LID;
        if (!ibis_read_number(value, by_lid ? "a LID" : "a GUID", 0,
                              by_lid ? UINT16_MAX : UINT64_MAX, &number, error))
            return false;
        ibis_lookup_address(fabric, address->code, number, matches);
    } else if (strcmp(kind, "route") == 0) {
        struct ibis_route route;
        if (!ibis_route_parse(value, &route, error))
            return false;
        match_one(matches, ibis_route_follow(fabric, &route, false));
    } else if (strcmp(kind, "name") == 0) {
        return ibis_lookup_name(fabric, value, matches, error);
    } else if (ibis_scan_node_id(value, &number, &instance)) {
        struct ibis_node *node = ibis_lookup_id(fabric, number, instance);
        match_one(matches, node != NULL ? ibis_node_main_port(node) : NULL);
    }
    return true;
}

ibis_code ibis_cmd_fabric_find(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                               const char *value)
{
    struct ibis_matches matches = {0};
    struct ibis_error error;
    if (!find(fabric, kind, value, &matches, &error))
        return ibis_throw(interp, &error);
    Tcl_Obj *list = Tcl_NewObj();
    for (size_t i = 0; i < matches.count; i++) {
        Tcl_Obj *pair[] = {ibis_new_number(matches.ports[i]->node->position),
                           ibis_new_number(matches.ports[i]->number)};
        Tcl_ListObjAppendElement(NULL, list, Tcl_NewListObj(2, pair));
    }
    if (matches.more)
        Tcl_ListObjAppendElement(NULL, list, Tcl_NewStringObj("more", -1));
    return ibis_return(interp, list);
}
