/* Bounded reading, atomic saving and JSON parsing, for tcl/fabric/files.tcl. */
#ifndef IBIS_SWIG_FILES_H
#define IBIS_SWIG_FILES_H

#include "swig/binding.h"

/* The caller frees the result. NULL, with an error in the interpreter, if it cannot be read. */
char *ibis_get_file(Tcl_Interp *interp, const char *path, size_t *size);

ibis_code ibis_cmd_file_read(Tcl_Interp *interp, const char *path);
/* Tcl aborts when memory runs out, so this refuses beforehand. */
ibis_code ibis_cmd_memory_need(Tcl_Interp *interp, uint64_t size);
ibis_code ibis_cmd_file_text(Tcl_Interp *interp, Tcl_Obj *bytes);
ibis_code ibis_cmd_file_save(Tcl_Interp *interp, const char *path, Tcl_Obj *bytes);
ibis_code ibis_cmd_json_parse(Tcl_Interp *interp, Tcl_Obj *bytes);

#endif
