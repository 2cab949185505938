#include "tcl/callbacks.h"

#include "transport/loop.h"

struct script {
    Tcl_Interp *interp;
    struct ibis_state *state;
    Tcl_Obj *prefix;
    /* Not an event: a script that only makes blocking calls never runs the event loop. */
    Tcl_AsyncHandler alarm;
};

void *ibis_script_create(Tcl_Interp *interp, Tcl_Obj *prefix)
{
    struct script *script = (struct script *)ckalloc(sizeof *script);
    *script = (struct script){interp, ibis_state_of(interp), prefix, NULL};
    Tcl_IncrRefCount(prefix);
    return script;
}

void ibis_script_release(void *context)
{
    struct script *script = context;
    if (script->alarm != NULL)
        Tcl_AsyncDelete(script->alarm);
    Tcl_DecrRefCount(script->prefix);
    ckfree(script);
}

static void note(const struct script *script, const struct ibis_port *engine, bool prompt,
                 const struct ibis_packet *packet, bool outgoing)
{
    struct ibis_tcl_port *port = LIST_FIRST(&script->state->ports);
    while (port != NULL && port->engine != engine)
        port = LIST_NEXT(port, link);
    if (port == NULL)
        return;
    Tcl_Obj *command = Tcl_DuplicateObj(script->prefix);
    ibis_append(command, Tcl_NewStringObj(outgoing ? "out" : "in", -1));
    ibis_append(command, Tcl_NewByteArrayObj(packet->mad, (int)packet->length));
    ibis_append(command, ibis_new_address(&packet->address));
    ibis_tcl_port_note(port, prompt, command);
}

void ibis_script_observe(struct ibis_port *port, const uint8_t *mad, size_t size,
                         const struct ibis_address *address, bool outgoing, void *context)
{
    note(context, port, true, &(struct ibis_packet){*address, mad, .length = size}, outgoing);
}

void ibis_script_receive(struct ibis_port *port, const uint8_t *mad, size_t size,
                         const struct ibis_address *address, bool outgoing, void *context)
{
    /* On a loop the handler is the far end, and a blocking call would wait for it for ever. */
    note(context, port, ibis_is_loop(ibis_port_transport(port)),
         &(struct ibis_packet){*address, mad, .length = size}, outgoing);
}

static int sound_alarm(ClientData context, Tcl_Interp *interrupted, int code)
{
    (void)interrupted;
    const struct script *script = context;
    Tcl_Interp *interp = script->interp;
    Tcl_Preserve(interp);
    Tcl_InterpState state = Tcl_SaveInterpState(interp, code);
    Tcl_EvalObjEx(interp, script->prefix, TCL_EVAL_GLOBAL);
    code = Tcl_RestoreInterpState(interp, state);
    Tcl_Release(interp);
    return code;
}

void ibis_script_alarm(void *context)
{
    struct script *script = context;
    if (script->alarm == NULL)
        script->alarm = Tcl_AsyncCreate(sound_alarm, script);
    Tcl_AsyncMark(script->alarm);
}
