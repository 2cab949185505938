/* Numbers, text, bytes and errors. Every argument is checked, and no pointer becomes a string. */

/* A type without a typemap stops the build, where SWIG would pass a raw pointer. */
%typemap(in) SWIGTYPE, SWIGTYPE *, SWIGTYPE [] "#error \"$symname: no typemap takes $1_type\""
%typemap(out) SWIGTYPE, SWIGTYPE * "#error \"$symname: no typemap returns $1_type\""

%typemap(in, numinputs=0) Tcl_Interp * "$1 = interp;"
%typemap(in) Tcl_Obj * "$1 = $input;"
%typemap(out) Tcl_Obj * "ibis_return(interp, $1);"
%typemap(out) ibis_code "if ($1 != TCL_OK) SWIG_fail;"

/* A function that takes an error has failed if it returns false or NULL. Success says nothing. */
%typemap(in, numinputs=0) struct ibis_error * (struct ibis_error error) "$1 = &error;"
%typemap(argout) struct ibis_error * {
    if (!result) {
        ibis_throw(interp, $1);
        SWIG_fail;
    }
    if (_Generic(result, bool: true, default: false))
        Tcl_ResetResult(interp);
}

%define IBIS_NUMBER(TYPE, MAX)
%typemap(in) TYPE (uint64_t number) {
    if (ibis_get_number(interp, $input, "$1_name", 0, MAX, &number) != TCL_OK) SWIG_fail;
    $1 = ($1_ltype)number;
}
%typemap(out) TYPE "ibis_return(interp, ibis_new_number($1));"
%enddef
IBIS_NUMBER(uint8_t, UINT8_MAX)
IBIS_NUMBER(uint16_t, UINT16_MAX)
IBIS_NUMBER(uint32_t, UINT32_MAX)
IBIS_NUMBER(uint64_t, UINT64_MAX)
IBIS_NUMBER(size_t, SIZE_MAX)
IBIS_NUMBER(int32_t, INT32_MAX)
IBIS_NUMBER(int64_t, INT64_MAX)
%typemap(out) int32_t, int64_t "ibis_return(interp, Tcl_NewWideIntObj($1));"

%typemap(in) bool (int flag) {
    if (Tcl_GetBooleanFromObj(NULL, $input, &flag) != TCL_OK) {
        ibis_throw_argument(interp, "$1_name must be a boolean, not \"%.60s\"", Tcl_GetString($input));
        SWIG_fail;
    }
    $1 = flag != 0;
}

/* Text is UTF-8, a `path` is a file's name, and an array of strings is a list. */
%typemap(arginit) const char *, const char *const [] "struct ibis_arena scratch$argnum = {0};"
%typemap(freearg) const char *, const char *const [] "ibis_arena_clear(&scratch$argnum);"
%typemap(in) const char * "$1 = ($1_ltype)ibis_get_text($input, &scratch$argnum);"
%typemap(in) const char *path {
    if (ibis_get_path(interp, $input, &scratch$argnum, (const char **)&$1) != TCL_OK) SWIG_fail;
}
%typemap(freearg) const char *path "ibis_arena_clear(&scratch$argnum);"
%typemap(in) const char *const [] {
    if (ibis_get_words(interp, $input, "$1_name", &scratch$argnum, (const char ***)&$1) != TCL_OK)
        SWIG_fail;
}
%typemap(out) const char * "ibis_return(interp, ibis_new_string($1));"
%typemap(out) char * "if (ibis_return_text(interp, $1) != TCL_OK) SWIG_fail;"

/* Bytes are taken last, as reading the same value as another type would free them. */
%typemap(in) (const uint8_t *bytes, size_t size) (Tcl_Obj *object) "object = $input;"
%typemap(check) (const uint8_t *bytes, size_t size) {
    if (ibis_get_bytes(interp, object$argnum, "$1_name", (const uint8_t **)&$1, &$2) != TCL_OK)
        SWIG_fail;
}
%apply (const uint8_t *bytes, size_t size) { (const uint8_t *mad, size_t mad_size) };
%typemap(in, numinputs=0) size_t *size (size_t _global_size) "$1 = &_global_size;"
%typemap(out) const uint8_t * {
    if ($1 != NULL)
        ibis_return(interp, Tcl_NewByteArrayObj($1, (int)_global_size));
}

%typemap(in) const struct ibis_address * (struct ibis_address address) {
    if (ibis_get_address(interp, $input, &address) != TCL_OK) SWIG_fail;
    $1 = &address;
}
