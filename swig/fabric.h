/* Fabrics for scripts. A node is named by its position, and a port by that and its number. */
#ifndef IBIS_SWIG_FABRIC_H
#define IBIS_SWIG_FABRIC_H

#include "swig/binding.h"

struct ibis_fabric;

extern const struct ibis_handle_kind ibis_fabric_kind;

/* Returns a handle, or throws the error if the fabric is NULL. */
ibis_code ibis_return_fabric(Tcl_Interp *interp, struct ibis_fabric *fabric,
                             const struct ibis_error *error);

ibis_code ibis_cmd_fabric_parse(Tcl_Interp *interp, Tcl_Obj *bytes);
ibis_code ibis_cmd_fabric_load(Tcl_Interp *interp, const char *path);
/* How many notes its reader made, and the first of them. */
ibis_code ibis_cmd_fabric_notes(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_free(Tcl_Interp *interp, Tcl_Obj *handle);
ibis_code ibis_cmd_fabric_write(Tcl_Interp *interp, struct ibis_fabric *fabric, bool json);
/* `names` is a dict from GUIDs, as ibis spells them, to aliases. */
ibis_code ibis_cmd_fabric_rename(Tcl_Interp *interp, struct ibis_fabric *fabric, Tcl_Obj *names);
ibis_code ibis_cmd_fabric_reroute(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                                  uint8_t number);
/* KIND is node, port, lid, id, name or route. Returns {position number} pairs, then "more". */
ibis_code ibis_cmd_fabric_find(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                               Tcl_Obj *value);
/* Empty if the attribute was not read. */
ibis_code ibis_cmd_fabric_raw(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                              uint8_t number, const char *attribute);

/* NULL, with an error in the interpreter, if there is no such port. */
struct ibis_node_port *ibis_get_node_port(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                          uint32_t position, uint8_t number);

/* fabric_dicts.c: the dicts of docs/fabric.md. */
ibis_code ibis_cmd_fabric_summary(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_node(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position);
ibis_code ibis_cmd_fabric_port(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                               uint8_t number);
/* An empty type is any. */
ibis_code ibis_cmd_fabric_nodes(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *type);
/* Of the nodes from `first` to `last`. */
ibis_code ibis_cmd_fabric_ports(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t first,
                                uint32_t last);
ibis_code ibis_cmd_fabric_links(Tcl_Interp *interp, struct ibis_fabric *fabric);
/*
 * The nodes that `other` lacks or has otherwise, their ports that have addresses, and the links
 * among them. Any link that has changed is among those, since both of its nodes have.
 */
ibis_code ibis_cmd_fabric_unlike(Tcl_Interp *interp, struct ibis_fabric *fabric,
                                 struct ibis_fabric *other);
ibis_code ibis_cmd_fabric_gaps(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_duplicates(Tcl_Interp *interp, struct ibis_fabric *fabric);

#endif
