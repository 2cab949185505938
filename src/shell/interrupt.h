/* Turns Ctrl-C into the cancellation of whatever the interpreter is evaluating. */
#ifndef IBIS_SHELL_INTERRUPT_H
#define IBIS_SHELL_INTERRUPT_H

#include <stdbool.h>
#include <tcl.h>

/* Creates the commands catchSignals, passOnSignal and dieOfSignal in ::ibis::shell::c. */
void interrupt_init(Tcl_Interp *interp);

/* A signal cancels only between these two. The second returns the last one's number, or 0. */
void interrupt_arm(void);
int interrupt_disarm(Tcl_Interp *interp);

/* Whether a signal has cancelled the present evaluation. */
bool interrupt_seen(void);

/* For code that waits in C: whether a signal has come, and how to leave its error in INTERP. */
bool interrupt_pending(void);
void interrupt_throw(Tcl_Interp *interp);

#endif
