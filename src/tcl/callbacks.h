/* Command prefixes as the library's callbacks. The context is one from ibis_script_create. */
#ifndef IBIS_TCL_CALLBACKS_H
#define IBIS_TCL_CALLBACKS_H

#include "tcl/events.h"

#include <ibis/capture.h>

void *ibis_script_create(Tcl_Interp *interp, Tcl_Obj *prefix);
ibis_release ibis_script_release;

/* These add "in" or "out", the MAD and its address. A handler waits for the event loop. */
ibis_receiver ibis_script_receive, ibis_script_observe;
/* Runs the prefix at the next moment that a script safely can. */
ibis_alarm ibis_script_alarm;

#endif
