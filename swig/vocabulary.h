/* Classes, methods and addresses, as scripts write them. */
#ifndef IBIS_SWIG_VOCABULARY_H
#define IBIS_SWIG_VOCABULARY_H

#include "mad/mad.h"
#include "swig/binding.h"

enum ibis_address_part {
    IBIS_PART_LID,
    IBIS_PART_DR,
    IBIS_PART_QP,
    IBIS_PART_QKEY,
    IBIS_PART_PKEY,
    IBIS_PART_SL,
    IBIS_PART_PATH_BITS,
    IBIS_PART_GID,
    IBIS_PART_GID_INDEX,
    IBIS_PART_HOP_LIMIT,
    IBIS_PART_TRAFFIC_CLASS,
    IBIS_PART_FLOW_LABEL,
    IBIS_PART_COUNT,
};

ibis_code ibis_get_class(Tcl_Interp *interp, Tcl_Obj *object, uint8_t *mgmt_class);
ibis_code ibis_get_method(Tcl_Interp *interp, Tcl_Obj *object, uint8_t *method);
/* The name, or else the number. */
Tcl_Obj *ibis_new_class(uint8_t mgmt_class);
Tcl_Obj *ibis_new_method(uint8_t method);

/* Parts that are NULL keep their defaults. A MAD may come from any LID, but goes to a unicast one.
 */
ibis_code ibis_get_address_parts(Tcl_Interp *interp, Tcl_Obj *const parts[], bool any_lid,
                                 struct ibis_address *address);
/* A dict whose keys are the address options without their dashes. */
ibis_code ibis_get_address(Tcl_Interp *interp, Tcl_Obj *dict, struct ibis_address *address);
Tcl_Obj *ibis_new_address(const struct ibis_address *address);

ibis_code ibis_cmd_class(Tcl_Interp *interp, Tcl_Obj *word);
/* Returns the method's number and name. */
ibis_code ibis_cmd_method(Tcl_Interp *interp, Tcl_Obj *word);
ibis_code ibis_cmd_status_text(Tcl_Interp *interp, uint8_t mgmt_class, uint16_t status);

#endif
