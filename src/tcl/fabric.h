/* Nodes and ports for scripts: {FABRIC POSITION} and {FABRIC POSITION NUMBER}. */
#ifndef IBIS_TCL_FABRIC_H
#define IBIS_TCL_FABRIC_H

#include "fabric/fabric.h"
#include "tcl/commands.h"

/* These return NULL, with an error in the interpreter, if there is no such port. */
struct ibis_node_port *ibis_get_node_port(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                          uint32_t position, uint8_t number);
/* A node stands as its port 0. */
struct ibis_node_port *ibis_get_reference(Tcl_Interp *interp, Tcl_Obj *reference, bool to_port);

/* `origin` is the fabric's handle, or a reference into it. `port` is NULL for the node itself. */
Tcl_Obj *ibis_new_reference(Tcl_Obj *origin, const struct ibis_node *node,
                            const struct ibis_node_port *port);

#endif
