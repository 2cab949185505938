/* The dicts of docs/fabric.md. */
#include "tcl/cells.h"

#include "fabric/lookup.h"

#include <string.h>

enum { MOST_MEMBERS = 21 };

struct member {
    const char *key;
    Tcl_Obj *value;
};

#define DICT(cells, ...)                                                                           \
    dict_of(cells, (const struct member[]){__VA_ARGS__},                                           \
            sizeof(const struct member[]){__VA_ARGS__} / sizeof(struct member))

/* A list of keys and values takes a fifth of a dict's memory, until it is used as one. */
static Tcl_Obj *dict_of(struct cells *cells, const struct member *members, size_t count)
{
    Tcl_Obj *words[2 * MOST_MEMBERS];
    for (size_t i = 0; i < count; i++) {
        words[2 * i] = cell_literal(cells, members[i].key);
        words[2 * i + 1] = members[i].value;
    }
    return Tcl_NewListObj((int)(2 * count), words);
}

/* Adds these cells to the members, under their keys without any "node." or "link.". */
static Tcl_Obj *dict_of_cells(struct cells *cells, struct member *members, size_t count,
                              const struct ibis_node_port *port, enum cell_key first,
                              enum cell_key last)
{
    const char *dot = strchr(ibis_cell_keys[first], '.');
    const ptrdiff_t prefix = dot != NULL ? dot + 1 - ibis_cell_keys[first] : 0;
    for (enum cell_key key = first; key <= last; key++)
        members[count++] = (struct member){ibis_cell_keys[key] + prefix, cell_of(cells, key, port)};
    return dict_of(cells, members, count);
}

static Tcl_Obj *node_dict(struct cells *cells, const struct ibis_node *node)
{
    struct member members[MOST_MEMBERS];
    return dict_of_cells(cells, members, 0, node->ports, CELL_NODE_ID, CELL_NODE_ROLE);
}

static Tcl_Obj *port_dict(struct cells *cells, const struct ibis_node_port *port)
{
    struct member members[MOST_MEMBERS];
    return dict_of_cells(cells, members, 0, port, CELL_NODE, CELL_PLANES);
}

static Tcl_Obj *link_dict(struct cells *cells, const struct ibis_node_port *a)
{
    struct member members[MOST_MEMBERS] = {{"a", port_dict(cells, a)},
                                           {"b", port_dict(cells, a->peer)}};
    return dict_of_cells(cells, members, 2, a, CELL_LINK_STATE, CELL_LINK_BEST_SPEED);
}

static Tcl_Obj *gap_dict(struct cells *cells, const struct ibis_gap *gap)
{
    const struct ibis_node_port *port = gap->port;
    return DICT(
        cells, {"cause", cell_term(cells, ibis_causes, (uint16_t)gap->cause)},
        {"attribute", cell_term(cells, ibis_walked_attributes, gap->attribute)},
        {"route", ibis_new_route(&gap->route)},
        {"status", gap->status != 0 ? cell_number(cells, gap->status) : cell_literal(cells, "")},
        {"node", cell_of(cells, CELL_NODE, port)}, {"name", cell_of(cells, CELL_NAME, port)},
        {"port", cell_of(cells, CELL_PORT, port)});
}

static Tcl_Obj *duplicate_dict(struct cells *cells, const struct ibis_duplicate *duplicate)
{
    Tcl_Obj *nodes = Tcl_NewObj(), *routes = Tcl_NewObj();
    for (const struct ibis_index_item *item = duplicate->ports; item != NULL; item = item->older) {
        Tcl_ListObjAppendElement(NULL, nodes, cell_of(cells, CELL_NODE, item->object));
        Tcl_ListObjAppendElement(NULL, routes, cell_of(cells, CELL_ROUTE, item->object));
    }
    return DICT(cells, {"kind", cell_term(cells, ibis_address_kinds, (uint16_t)duplicate->kind)},
                {"value", (duplicate->kind == IBIS_BY_LID ? ibis_new_number
                                                          : ibis_new_guid)(duplicate->value)},
                {"nodes", nodes}, {"routes", routes});
}

ibis_code ibis_cmd_fabric_summary(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct cells storage, *cells = &storage;
    size_t counts[IBIS_ROUTER + 1] = {0};
    for (size_t i = 0; i < fabric->node_count; i++)
        counts[fabric->nodes[i]->type]++;
    cells_begin(cells, fabric);
    return cells_finish(interp, cells,
                        DICT(cells,
                             {"source", cell_term(cells, ibis_sources, (uint16_t)fabric->source)},
                             {"time", fabric->time > 0 ? cell_number(cells, (uint64_t)fabric->time)
                                                       : cell_literal(cells, "")},
                             {"origin", cell_of(cells, CELL_NODE, fabric->origin)},
                             {"originport", cell_of(cells, CELL_PORT, fabric->origin)},
                             {"nodes", cell_number(cells, fabric->node_count)},
                             {"switches", cell_number(cells, counts[IBIS_SWITCH])},
                             {"cas", cell_number(cells, counts[IBIS_CA])},
                             {"routers", cell_number(cells, counts[IBIS_ROUTER])},
                             {"links", cell_number(cells, fabric->link_count)},
                             {"gaps", cell_number(cells, fabric->gap_count)},
                             {"duplicates", cell_number(cells, fabric->duplicate_count)},
                             {"complete", cell_number(cells, fabric->gap_count == 0)},
                             {"mads", fabric->mads > 0 ? cell_number(cells, fabric->mads)
                                                       : cell_literal(cells, "")},
                             {"depth", fabric->origin != NULL ? cell_number(cells, fabric->depth)
                                                              : cell_literal(cells, "")}));
}

ibis_code ibis_cmd_fabric_node_dict(Tcl_Interp *interp, struct ibis_fabric *fabric,
                                    uint32_t position)
{
    struct cells cells;
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, 0);
    if (port == NULL)
        return TCL_ERROR;
    cells_begin(&cells, fabric);
    return cells_finish(interp, &cells, node_dict(&cells, port->node));
}

ibis_code ibis_cmd_fabric_port(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                               uint8_t number)
{
    struct cells cells;
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (port == NULL)
        return TCL_ERROR;
    cells_begin(&cells, fabric);
    return cells_finish(interp, &cells, port_dict(&cells, port));
}

ibis_code ibis_cmd_fabric_nodes(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *type)
{
    const struct ibis_term *wanted = ibis_term_find(ibis_node_types, type);
    if (wanted == NULL && *type != '\0')
        return ibis_throw_argument(interp, "a node's type is Switch, CA or Router");
    struct cells cells;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(&cells, fabric);
    for (size_t i = 0; i < fabric->node_count; i++)
        if (wanted == NULL || fabric->nodes[i]->type == wanted->code)
            Tcl_ListObjAppendElement(NULL, list, node_dict(&cells, fabric->nodes[i]));
    return cells_finish(interp, &cells, list);
}

static ibis_code list_ports(Tcl_Interp *interp, const struct ibis_fabric *fabric, size_t first,
                            size_t last, bool as_links)
{
    struct cells cells;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(&cells, fabric);
    for (size_t i = first; i <= last && i < fabric->node_count; i++)
        for (unsigned n = 0; n <= fabric->nodes[i]->port_count; n++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[n];
            if (as_links ? ibis_is_first_end(port) : port->present)
                Tcl_ListObjAppendElement(NULL, list,
                                         (as_links ? link_dict : port_dict)(&cells, port));
        }
    return cells_finish(interp, &cells, list);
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

ibis_code ibis_cmd_fabric_gaps(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct cells cells;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(&cells, fabric);
    for (size_t i = 0; i < fabric->gap_count; i++)
        Tcl_ListObjAppendElement(NULL, list, gap_dict(&cells, &fabric->gaps[i]));
    return cells_finish(interp, &cells, list);
}

ibis_code ibis_cmd_fabric_duplicates(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    struct cells cells;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(&cells, fabric);
    for (size_t i = 0; i < fabric->duplicate_count; i++)
        Tcl_ListObjAppendElement(NULL, list, duplicate_dict(&cells, &fabric->duplicates[i]));
    return cells_finish(interp, &cells, list);
}
