/* Errors, numbers, bytes and text as Tcl values. */
#ifndef IBIS_TCL_VALUES_H
#define IBIS_TCL_VALUES_H

#include "mad/address.h"
#include "mad/words.h"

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
ibis_code ibis_throw_memory(Tcl_Interp *interp);
#define ibis_throw_argument(interp, ...)                                                           \
    __extension__({                                                                                \
        struct ibis_error bad_argument;                                                            \
        ibis_fail(&bad_argument, IBIS_FAULT_ARGUMENT, __VA_ARGS__);                                \
        ibis_throw(interp, &bad_argument);                                                         \
        TCL_ERROR;                                                                                 \
    })
Tcl_Obj *ibis_error_code(const struct ibis_error *error);
/* Whether that return option of the present error is there, and matches the glob pattern. */
bool ibis_failed_with(Tcl_Interp *interp, const char *option, const char *pattern);

/* Sets the result and returns TCL_OK. */
ibis_code ibis_return(Tcl_Interp *interp, Tcl_Obj *result);
/* Frees the text, which may be NULL. Refuses one that Tcl has no memory for. */
ibis_code ibis_return_text(Tcl_Interp *interp, char *text);

/* `what` names the value in the error. */
ibis_code ibis_get_number(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t min,
                          uint64_t max, uint64_t *value);
/* Refuses characters above \xff, which Tcl would cut silently. */
bool ibis_read_bytes(Tcl_Obj *object, const char *what, const uint8_t **bytes, size_t *length,
                     struct ibis_error *error);
ibis_code ibis_get_bytes(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                         const uint8_t **bytes, size_t *length);
ibis_code ibis_get_list(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                        Tcl_Obj ***elements);
/* A dict whose keys are the address options without their dashes. */
ibis_code ibis_get_address(Tcl_Interp *interp, Tcl_Obj *dict, struct ibis_address *address);
/* These results last as long as both the object and the arena. */
const char *ibis_get_text(Tcl_Obj *object, struct ibis_arena *arena);
ibis_code ibis_get_words(Tcl_Interp *interp, Tcl_Obj *list, const char *what,
                         struct ibis_arena *arena, const char ***words);
/* A file's name as `open` would take it. */
ibis_code ibis_get_path(Tcl_Interp *interp, Tcl_Obj *object, struct ibis_arena *arena,
                        const char **path);

Tcl_Obj *ibis_new_number(uint64_t value);
Tcl_Obj *ibis_new_guid(uint64_t value);
Tcl_Obj *ibis_new_gid(const uint8_t gid[IBIS_GID_SIZE]);
Tcl_Obj *ibis_new_route(const struct ibis_route *route);
Tcl_Obj *ibis_new_address(const struct ibis_address *address);
/* UTF-8 up to the first NUL. A byte that is no part of a character reads as Latin-1. */
Tcl_Obj *ibis_new_text(const uint8_t *bytes, size_t size);
/* The same, with NULL as the empty string. */
Tcl_Obj *ibis_new_string(const char *text);

void ibis_append(Tcl_Obj *list, Tcl_Obj *element);
void ibis_dict_put(Tcl_Obj *dict, const char *key, Tcl_Obj *value);
/* Moves a reference: either object may be NULL. */
void ibis_replace(Tcl_Obj **slot, Tcl_Obj *object);

#endif
