/* Capture files, and the masking of keys that dumps share with them. */
#ifndef IBIS_SWIG_CAPTURE_H
#define IBIS_SWIG_CAPTURE_H

#include "swig/port.h"

struct ibis_capture_file;

extern const struct ibis_handle_kind ibis_capture_kind;

/* Once a write has failed, `on_failure` runs at the next moment that a script safely can. */
ibis_code ibis_cmd_capture_open(Tcl_Interp *interp, Tcl_Obj *path, Tcl_Obj *on_failure);
ibis_code ibis_cmd_capture_close(Tcl_Interp *interp, Tcl_Obj *handle);
/* Throws if a write has failed. */
ibis_code ibis_cmd_capture_check(Tcl_Interp *interp, struct ibis_capture_file *file);
ibis_code ibis_cmd_capture_attach(Tcl_Interp *interp, struct ibis_capture_file *file,
                                  struct ibis_port *port, bool show_keys);
void ibis_cmd_capture_detach(struct ibis_capture_file *file, struct ibis_port *port);

/* Returns the MAD twice: with its keys as zeros, and as ones. */
ibis_code ibis_cmd_mask_keys(Tcl_Interp *interp, Tcl_Obj *mad);

#endif
