/* Between an attribute's bytes and its dict of fields. */
#ifndef IBIS_SWIG_CODEC_H
#define IBIS_SWIG_CODEC_H

#include "mad/patch.h"
#include "swig/state.h"

/* A number, or a name of the field's. */
ibis_code ibis_get_field_number(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *object,
                                uint64_t *value);
ibis_code ibis_get_field(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *name,
                         const struct ibis_field **field);
ibis_code ibis_get_entry(Tcl_Interp *interp, const struct ibis_field *field, const char *digits,
                         uint32_t *entry);
ibis_code ibis_check_selection(Tcl_Interp *interp, const struct ibis_layout *layout,
                               Tcl_Obj *selection);

struct ibis_decoding {
    struct ibis_shared_values *shared;
    bool numeric;
};

/* `data` holds layout->size bytes. `selection` is a checked list of names, or NULL for all. */
Tcl_Obj *ibis_decode(const struct ibis_layout *layout, const uint8_t *data, Tcl_Obj *selection,
                     struct ibis_decoding how);
/* Adds to the patch. Variants are chosen by what the patch's value holds. */
ibis_code ibis_encode(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *fields,
                      struct ibis_patch *patch);

/* An empty selection is all fields. */
ibis_code ibis_cmd_decode(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *bytes, Tcl_Obj *selection,
                          bool numeric);
ibis_code ibis_cmd_encode(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *fields, Tcl_Obj *bytes);

#endif
