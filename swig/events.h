/* A port inside Tcl's event loop. Scripts never run inside the engine: they wait here. */
#ifndef IBIS_SWIG_EVENTS_H
#define IBIS_SWIG_EVENTS_H

#include "swig/port.h"

struct ibis_note {
    STAILQ_ENTRY(ibis_note) link;
    Tcl_Obj *script;
};

STAILQ_HEAD(ibis_notes, ibis_note);

struct ibis_port {
    Tcl_Interp *interp;
    const struct ibis_state *state;
    struct ibis_engine *engine;
    Tcl_Obj *handle, *peer;
    struct ibis_script_tap *tap;
    LIST_HEAD(, ibis_script_handler) handlers;

    struct ibis_notes prompt; /* run during a blocking call too */
    struct ibis_notes patient;
    size_t patient_count;
    Tcl_TimerToken timer;
    int watched[IBIS_MAX_DESCRIPTORS];
    size_t watched_count;
    bool failure_told;
};

/* Queues PREFIX with the words added. */
void ibis_port_note(struct ibis_port *port, bool prompt, Tcl_Obj *prefix, int count,
                    Tcl_Obj *const words[]);
/* Asks the event loop for just what the port now needs. Call it after any change. */
void ibis_port_watch(struct ibis_port *port);
/* Leaves the event loop, and drops the scripts that wait. */
void ibis_port_retire(struct ibis_port *port);

/* Runs the script from the event loop, whether or not its port is still open. */
void ibis_defer(Tcl_Interp *interp, Tcl_Obj *script);
void ibis_drop_deferred(Tcl_Interp *interp);

#endif
