/* A port inside Tcl's event loop. Scripts never run inside the engine: they wait here. */
#ifndef IBIS_TCL_EVENTS_H
#define IBIS_TCL_EVENTS_H

#include "engine/engine.h"
#include "tcl/state.h"

STAILQ_HEAD(ibis_notes, ibis_note);

struct ibis_tcl_port {
    Tcl_Interp *interp;
    struct ibis_state *state;
    struct ibis_port *engine; /* NULL once closed, which only a holder of Tcl_Preserve can see */
    LIST_ENTRY(ibis_tcl_port) link;

    struct ibis_notes prompt; /* run during a blocking call too */
    struct ibis_notes patient;
    size_t patient_count;
    Tcl_TimerToken timer;
    int watched[IBIS_MAX_DESCRIPTORS];
    size_t watched_count;
    bool failure_told;
    bool attended; /* it plays equipment, so a blocking call on any port serves it too */
};

/* Returns the handle of a port that has just opened. */
Tcl_Obj *ibis_tcl_port_adopt(Tcl_Interp *interp, struct ibis_port *engine);
/* Leaves the event loop and drops the scripts that wait. The caller closes the engine. */
void ibis_tcl_port_retire(struct ibis_tcl_port *port);
/* Asks the event loop for just what the port now needs. Call it after any change. */
void ibis_tcl_port_watch(struct ibis_tcl_port *port);
/* The same for every port, after a call that may have changed any. */
void ibis_watch_ports(Tcl_Interp *interp);

/*
 * Turns the engine until `finished`, without running the event loop. Taps and a loop's far end run
 * between turns, and may close the port, so hold it with Tcl_Preserve. Fails on Ctrl-C, and if the
 * port closes or breaks with the work unfinished.
 */
ibis_code ibis_tcl_port_run(struct ibis_tcl_port *port, bool (*finished)(void *context),
                            void *context);

/* Queues the script. A prompt one runs during a blocking call too. */
void ibis_tcl_port_note(struct ibis_tcl_port *port, bool prompt, Tcl_Obj *script);
/* Runs the script from the event loop, whether or not its port is still open. */
void ibis_defer(Tcl_Interp *interp, Tcl_Obj *script);

#endif
