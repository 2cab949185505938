/* Bounded reading, atomic saving and JSON parsing, for tcl/fabric/files.tcl. */
#ifndef IBIS_SWIG_FILES_H
#define IBIS_SWIG_FILES_H

#include "swig/binding.h"

ibis_code ibis_cmd_file_read(Tcl_Interp *interp, const char *path);
ibis_code ibis_cmd_file_save(Tcl_Interp *interp, const char *path, Tcl_Obj *bytes);
ibis_code ibis_cmd_json_parse(Tcl_Interp *interp, Tcl_Obj *bytes);

#endif
