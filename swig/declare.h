/* Reading a declaration into a layout. Private to declare.c and declare_fields.c. */
#ifndef IBIS_SWIG_DECLARE_H
#define IBIS_SWIG_DECLARE_H

#include "swig/attributes.h"

struct ibis_declaration {
    Tcl_Interp *interp;
    struct ibis_layout *layout;
    Tcl_Obj *labels;
};

/* Zeroed memory of the layout's, or NULL with an error in the interpreter. */
void *ibis_declare_allocate(const struct ibis_declaration *declaration, size_t count, size_t size);
ibis_code ibis_declare_name(const struct ibis_declaration *declaration, Tcl_Obj *word,
                            struct ibis_name *name);
/* Of an enumeration's value. A number too large for the field is a name, like the MTU 2048. */
ibis_code ibis_declare_value_name(const struct ibis_declaration *declaration, Tcl_Obj *word,
                                  uint32_t width, struct ibis_name *name);
/* Leaves `value` alone if the word is NULL. */
ibis_code ibis_declare_number(const struct ibis_declaration *declaration, Tcl_Obj *word,
                              const char *what, uint32_t max, uint32_t *value);
/* One of the integer fields declared so far. */
ibis_code ibis_declare_reference(const struct ibis_declaration *declaration, Tcl_Obj *word,
                                 const struct ibis_field **field);
ibis_code ibis_declare_fields(const struct ibis_declaration *declaration, Tcl_Obj *list);

#endif
