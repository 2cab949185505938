/* Lets Ctrl-C end a script's wait for standard input. */
#ifndef IBIS_SHELL_INPUT_H
#define IBIS_SHELL_INPUT_H

#include <tcl.h>

void input_init(Tcl_Interp *interp);

#endif
