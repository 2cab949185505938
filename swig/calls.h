/* Runs requests: one or a batch, blocking or with a callback. */
#ifndef IBIS_SWIG_CALLS_H
#define IBIS_SWIG_CALLS_H

#include "swig/port.h"

/*
 * Where a request has -guid or -name, these send nothing and fail with IBIS LOCATE and a list of
 * {request word smp} for the script to fill in. A callback is run as
 * `::ibis::Completed token command result`.
 */
ibis_code ibis_cmd_call(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *words);
/* An empty command blocks. */
ibis_code ibis_cmd_batch(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *requests,
                         Tcl_Obj *command);
ibis_code ibis_cmd_cancel(Tcl_Interp *interp, Tcl_Obj *token);
ibis_code ibis_cmd_forget(Tcl_Interp *interp, Tcl_Obj *token);

#endif
