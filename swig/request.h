/* From the words of a request to a job, and from its result back to a dict. */
#ifndef IBIS_SWIG_REQUEST_H
#define IBIS_SWIG_REQUEST_H

#include "engine/batch.h"
#include "swig/state.h"

enum { IBIS_MAX_MESSAGE = 64 << 20, IBIS_MAX_TIMEOUT_MS = 3600000, IBIS_MAX_RETRIES = 1000 };

/* The Tcl values are borrowed from the request's words. */
struct ibis_call {
    struct ibis_job job;
    const struct ibis_layout *layout; /* NULL for `send` */
    Tcl_Obj *selection;
    Tcl_Obj *command;
    int place_word; /* the index of -guid or -name, which a script must look up first; or 0 */
    bool numeric, raw, table;
};

/* On failure too, the job may hold memory: clear it. */
ibis_code ibis_parse_call(Tcl_Interp *interp, const struct ibis_engine *engine, Tcl_Obj *list,
                          struct ibis_call *call);

/* Without its dash. */
bool ibis_is_request_option(const char *name);
bool ibis_is_request_verb(Tcl_Obj *word);

/* `call` is NULL for a request that was never made. */
Tcl_Obj *ibis_new_result(const struct ibis_state *state, const struct ibis_engine *engine,
                         const struct ibis_call *call, const struct ibis_result *result);

#endif
