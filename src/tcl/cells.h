/*
 * What a fabric says of a port, as Tcl values. Common values are made once for each call and shared
 * by its rows, and so is what all ports of a node have in common.
 */
#ifndef IBIS_TCL_CELLS_H
#define IBIS_TCL_CELLS_H

#include "tcl/fabric.h"

struct cells {
    const struct ibis_fabric *fabric;
    Tcl_HashTable shared;
};

/* In the order of ibis_cell_keys. */
enum cell_key {
    CELL_NODE,
    CELL_NAME,
    CELL_TYPE,
    CELL_PORT,
    CELL_GUID,
    CELL_LID,
    CELL_LMC,
    CELL_ROUTE,
    CELL_STATE,
    CELL_PHYSICAL,
    CELL_WIDTH,
    CELL_SPEED,
    CELL_GBPS,
    CELL_WIDTHS,
    CELL_SPEEDS,
    CELL_ENABLED_WIDTHS,
    CELL_ENABLED_SPEEDS,
    CELL_PEER,
    CELL_PEER_PORT,
    CELL_UNREAD_SPEEDS,
    CELL_PLANES,
    CELL_NODE_ID,
    CELL_NODE_GUID,
    CELL_NODE_TYPE,
    CELL_NODE_NAME,
    CELL_NODE_DESCRIPTION,
    CELL_NODE_PORTS,
    CELL_NODE_LID,
    CELL_NODE_ROUTE,
    CELL_NODE_SYSTEM_GUID,
    CELL_NODE_VENDOR,
    CELL_NODE_DEVICE,
    CELL_NODE_ENHANCED,
    CELL_NODE_ROLE,
    CELL_LINK_STATE,
    CELL_LINK_WIDTH,
    CELL_LINK_SPEED,
    CELL_LINK_GBPS,
    CELL_LINK_BEST_WIDTH,
    CELL_LINK_BEST_SPEED,
    CELL_REF,
    CELL_NODE_REF,
    CELL_STALE,
};

extern const char *const ibis_cell_keys[];

void cells_begin(struct cells *cells, const struct ibis_fabric *fabric);
/* Sets the interpreter's result, and returns TCL_OK. */
ibis_code cells_finish(Tcl_Interp *interp, struct cells *cells, Tcl_Obj *result);

/* The text is known by its address. */
Tcl_Obj *cell_literal(struct cells *cells, const char *text);
Tcl_Obj *cell_number(struct cells *cells, uint64_t value);
Tcl_Obj *cell_term(struct cells *cells, const struct ibis_term *terms, uint16_t code);
/* Empty if the port is NULL. */
Tcl_Obj *cell_of(struct cells *cells, enum cell_key key, const struct ibis_node_port *port);

/* A ref is the number by which scripts name a port of a fabric. */
enum { IBIS_REFS_OF_A_NODE = 256 };

struct ibis_refs {
    struct ibis_node_port **ports; /* NULL for an empty ref; the caller frees the array */
    size_t count;
};

Tcl_Obj *ibis_new_ref(const struct ibis_node_port *port);
ibis_code ibis_get_refs(Tcl_Interp *interp, const struct ibis_fabric *fabric, Tcl_Obj *list,
                        struct ibis_refs *refs);

#endif
