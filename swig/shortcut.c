#include "swig/shortcut.h"

#include "swig/calls.h"
#include "swig/request.h"

/* NULL if the words are no request, or the scripts have yet to load layouts or open the port. */
static struct ibis_port *port_for(Tcl_Interp *interp, int count, Tcl_Obj *const words[])
{
    const struct ibis_state *state = ibis_state_of(interp);
    if (count < 3 || !state->sealed || !ibis_is_request_verb(words[2]))
        return NULL;
    Tcl_Obj *handle = Tcl_GetString(words[1])[0] != '\0' ? words[1] : state->default_port;
    return handle != NULL ? ibis_handle_find(interp, &ibis_port_kind, handle) : NULL;
}

static int dispatch(ClientData data, Tcl_Interp *interp, int count, Tcl_Obj *const words[])
{
    (void)data;
    struct ibis_port *port = port_for(interp, count, words);
    if (port != NULL) {
        Tcl_Obj *request = NULL;
        ibis_replace(&request, Tcl_NewListObj(count - 2, words + 2));
        const ibis_code code = ibis_cmd_call(interp, port, request);
        ibis_replace(&request, NULL);
        if (code == TCL_OK || !ibis_failed_with(interp, "IBIS LOCATE"))
            return code;
    }
    Tcl_ResetResult(interp);
    Tcl_Obj *script = Tcl_NewListObj(count, words);
    Tcl_Obj *const name = Tcl_NewStringObj("::ibis::Dispatch", -1);
    Tcl_ListObjReplace(NULL, script, 0, 1, 1, &name);
    return Tcl_NREvalObj(interp, script, TCL_EVAL_NOERR);
}

static int dispatch_from_c(ClientData data, Tcl_Interp *interp, int count, Tcl_Obj *const words[])
{
    return Tcl_NRCallObjProc(interp, dispatch, data, count, words);
}

void ibis_install_dispatch(Tcl_Interp *interp)
{
    Tcl_NRCreateCommand(interp, "::ibis::c::dispatch", dispatch_from_c, dispatch, NULL, NULL);
}

void ibis_cmd_set_default_port(Tcl_Interp *interp, Tcl_Obj *handle)
{
    ibis_replace(&ibis_state_of(interp)->default_port, handle);
}
