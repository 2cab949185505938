/* What every part of the Tcl binding shares: errors, numbers, bytes and checked handles. */
#ifndef IBIS_SWIG_BINDING_H
#define IBIS_SWIG_BINDING_H

#include "mad/address.h"

#include <tcl.h>

/* TCL_OK or TCL_ERROR, with the result already in the interpreter. */
typedef int ibis_code;

/* Passes an error on to the caller. */
#define IBIS_TRY(call)                                                                             \
    do {                                                                                           \
        if ((call) != TCL_OK)                                                                      \
            return TCL_ERROR;                                                                      \
    } while (0)

/* These set the result and -errorcode, and return TCL_ERROR. */
ibis_code ibis_throw(Tcl_Interp *interp, const struct ibis_error *error);
ibis_code ibis_throw_argument(Tcl_Interp *interp, const char *format, ...) IBIS_PRINTF(2);
ibis_code ibis_throw_memory(Tcl_Interp *interp);
Tcl_Obj *ibis_error_code(const struct ibis_error *error);
/* Whether the present error's -errorcode matches the glob pattern. */
bool ibis_failed_with(Tcl_Interp *interp, const char *pattern);

/* Sets the result and returns TCL_OK. */
ibis_code ibis_return(Tcl_Interp *interp, Tcl_Obj *result);

/* Decimal or 0x, 0b, 0o. "010" is ten. `what` names the value in the error. */
bool ibis_parse_number(Tcl_Obj *object, uint64_t *value);
ibis_code ibis_get_number(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t min,
                          uint64_t max, uint64_t *value);
/* Refuses characters above \xff, which Tcl would cut silently. */
ibis_code ibis_get_bytes(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                         const uint8_t **bytes, size_t *length);
ibis_code ibis_get_list(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                        Tcl_Obj ***elements);
ibis_code ibis_get_pairs(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                         Tcl_Obj ***elements);
ibis_code ibis_get_route(Tcl_Interp *interp, Tcl_Obj *object, struct ibis_route *route);
ibis_code ibis_get_gid(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                       uint8_t gid[IBIS_GID_SIZE]);

/* In any letter case. Each row of the table starts with its name, and the last has NULL. */
int ibis_find_word(Tcl_Obj *object, const void *table, size_t row_size);
ibis_code ibis_get_word(Tcl_Interp *interp, Tcl_Obj *object, const char *what, const void *table,
                        size_t row_size, int *index);

struct ibis_option {
    const char *name;
    bool takes_value;
};

/* Sets given[i] to the value of table[i], or to the word itself for a flag. */
ibis_code ibis_get_options(Tcl_Interp *interp, int count, Tcl_Obj *const words[],
                           const struct ibis_option *table, Tcl_Obj *given[]);

Tcl_Obj *ibis_new_number(uint64_t value);
Tcl_Obj *ibis_new_guid(uint64_t value);
Tcl_Obj *ibis_new_gid(const uint8_t gid[IBIS_GID_SIZE]);
Tcl_Obj *ibis_new_route(const struct ibis_route *route);
/* UTF-8 up to the first NUL. A byte that is no part of a character reads as Latin-1. */
Tcl_Obj *ibis_new_text(const uint8_t *bytes, size_t size);
void ibis_dict_put(Tcl_Obj *dict, const char *key, Tcl_Obj *value);

/* Moves a reference: either object may be NULL. */
void ibis_replace(Tcl_Obj **slot, Tcl_Obj *object);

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

ibis_code ibis_cmd_number(Tcl_Interp *interp, const char *what, Tcl_Obj *value, uint64_t min,
                          uint64_t max);
/* Returns the route in its usual spelling. */
ibis_code ibis_cmd_route(Tcl_Interp *interp, Tcl_Obj *text);

#endif
