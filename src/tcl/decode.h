/* From an attribute's bytes to its dict of fields. */
#ifndef IBIS_TCL_DECODE_H
#define IBIS_TCL_DECODE_H

#include "tcl/state.h"

struct ibis_decoding {
    struct ibis_state *state;
    bool numeric;
};

/* Checks a list of field names, as -fields takes it. */
bool ibis_check_selection(const struct ibis_layout *layout, Tcl_Obj *selection,
                          struct ibis_error *error);
/*
 * `data` holds layout->size bytes. `selection` is a checked list of names, or NULL for all.
 * The result may be shared, and lasts only until the next decoding unless the caller holds it.
 */
Tcl_Obj *ibis_decode(const struct ibis_layout *layout, const uint8_t *data, Tcl_Obj *selection,
                     struct ibis_decoding how);
/* One field that needs no condition. */
Tcl_Obj *ibis_decode_field(const struct ibis_field *field, const uint8_t *data,
                           struct ibis_decoding how);

#endif
