/* What every part of the Tcl binding shares: errors, numbers, bytes and checked handles. */
#ifndef IBIS_SWIG_BINDING_H
#define IBIS_SWIG_BINDING_H

#include "mad/address.h"

#include <tcl.h>

/* TCL_OK or TCL_ERROR, with the result already in the interpreter. */
typedef int ibis_code;

/* These set the result and -errorcode, and return TCL_ERROR. */
ibis_code ibis_throw(Tcl_Interp *interp, const struct ibis_error *error);
ibis_code ibis_throw_argument(Tcl_Interp *interp, const char *format, ...) IBIS_PRINTF(2);
Tcl_Obj *ibis_error_code(const struct ibis_error *error);

/* Sets the result and returns TCL_OK. */
ibis_code ibis_return(Tcl_Interp *interp, Tcl_Obj *result);

/* Decimal or 0x, 0b, 0o. "010" is ten. `what` names the value in the error. */
ibis_code ibis_get_number(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t min,
                          uint64_t max, uint64_t *value);
/* Refuses characters above \xff, which Tcl would cut silently. */
ibis_code ibis_get_bytes(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                         const uint8_t **bytes, size_t *length);
ibis_code ibis_get_list(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                        Tcl_Obj ***elements);
ibis_code ibis_get_route(Tcl_Interp *interp, Tcl_Obj *object, struct ibis_route *route);
ibis_code ibis_get_gid(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                       uint8_t gid[IBIS_GID_SIZE]);

Tcl_Obj *ibis_new_number(uint64_t value);
Tcl_Obj *ibis_new_guid(uint64_t value);
Tcl_Obj *ibis_new_gid(const uint8_t gid[IBIS_GID_SIZE]);
Tcl_Obj *ibis_new_route(const struct ibis_route *route);
/* UTF-8 up to the first NUL. */
Tcl_Obj *ibis_new_text(const uint8_t *bytes, size_t size);
void ibis_dict_put(Tcl_Obj *dict, const char *key, Tcl_Obj *value);

/* Scripts hold names, never pointers. A name is not used twice in one interpreter. */
struct ibis_handle_kind {
    const char *name;
    void (*release)(void *object); /* on ibis_handle_destroy, or when the interpreter goes */
};

Tcl_Obj *ibis_handle_create(Tcl_Interp *interp, const struct ibis_handle_kind *kind, void *object);
/* NULL, with an error in the interpreter, for a stale, invented or mistyped name. */
void *ibis_handle_find(Tcl_Interp *interp, const struct ibis_handle_kind *kind, Tcl_Obj *name);
ibis_code ibis_handle_destroy(Tcl_Interp *interp, const struct ibis_handle_kind *kind,
                              Tcl_Obj *name);

#endif
