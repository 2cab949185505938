/* The prompt's line editor. Tcl's event loop runs while it waits for a key. */
#ifndef IBIS_SHELL_EDITOR_H
#define IBIS_SHELL_EDITOR_H

#include <tcl.h>

/* Creates the commands readLine, hideLine, remember and columns in ::ibis::shell::c. */
void editor_init(Tcl_Interp *interp);

#endif
