/*
 * `ibis::c::dispatch HANDLE ?WORD...?` is what every port command is an alias of; an empty handle
 * is the default port. It runs a single request itself, since the procedures in between would cost
 * more than the request, and leaves all else to `ibis::Dispatch` with the same words.
 */
#ifndef IBIS_SWIG_SHORTCUT_H
#define IBIS_SWIG_SHORTCUT_H

#include "swig/binding.h"

/* Not a SWIG wrapper, because a coroutine cannot yield through one. */
void ibis_install_dispatch(Tcl_Interp *interp);

void ibis_cmd_set_default_port(Tcl_Interp *interp, Tcl_Obj *handle);

#endif
