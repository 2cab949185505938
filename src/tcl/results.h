/* From a request's words to a call, and from its result to a dict. */
#ifndef IBIS_TCL_RESULTS_H
#define IBIS_TCL_RESULTS_H

#include "request/call.h"
#include "tcl/state.h"

/* Where the key `warning` is in a result that is ok, if it has one. */
enum { IBIS_RESULT_WARNING_AT = 8 };

/* The Tcl values are borrowed from the request's words, and may be NULL. */
struct ibis_script_call {
    struct ibis_call call;
    Tcl_Obj *selection, *command;
};

/* On failure too, the job may hold memory: clear it. */
bool ibis_parse_script_call(struct ibis_script_call *script, const struct ibis_port *engine,
                            Tcl_Obj *request, struct ibis_error *error);
/* `script` is NULL for a request that was never made. */
Tcl_Obj *ibis_new_result(struct ibis_state *state, const struct ibis_port *engine,
                         const struct ibis_script_call *script, const struct ibis_result *result);

#endif
