/* Discovery for scripts, in slices, so that they can show progress between them. */
#ifndef IBIS_SWIG_WALK_H
#define IBIS_SWIG_WALK_H

#include "swig/binding.h"

struct ibis_port;

/* Returns a handle. Empty `key`, `timeout` and `retries` are the port's. */
ibis_code ibis_cmd_walk_start(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *route,
                              uint32_t max_hops, uint32_t max_nodes, Tcl_Obj *key, Tcl_Obj *timeout,
                              Tcl_Obj *retries);
/* Returns the nodes and links so far, or nothing once it is done. */
ibis_code ibis_cmd_walk_run(Tcl_Interp *interp, Tcl_Obj *handle, uint32_t milliseconds);
/* Destroys the handle, and returns a fabric's. */
ibis_code ibis_cmd_walk_finish(Tcl_Interp *interp, Tcl_Obj *handle);

#endif
