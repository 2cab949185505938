/* The registry of layouts, as scripts declare and read it. */
#ifndef IBIS_SWIG_ATTRIBUTES_H
#define IBIS_SWIG_ATTRIBUTES_H

#include "swig/state.h"

extern const char *const ibis_type_names[];

ibis_code ibis_get_layout(Tcl_Interp *interp, Tcl_Obj *name, const struct ibis_layout **layout);
/* Adds `name` to the error's message if what was typed is a part of it. */
void ibis_offer_name(Tcl_Interp *interp, const char *typed, const char *name, unsigned *offered);

ibis_code ibis_cmd_define(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *options);
/* What has been declared so far is built in. */
void ibis_cmd_seal(Tcl_Interp *interp);
ibis_code ibis_cmd_layout_names(Tcl_Interp *interp);
ibis_code ibis_cmd_layout(Tcl_Interp *interp, Tcl_Obj *name);
ibis_code ibis_cmd_find_layout(Tcl_Interp *interp, Tcl_Obj *mgmt_class, uint16_t id, uint32_t oui);

#endif
