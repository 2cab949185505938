/* Every argument is checked, and no pointer ever becomes a string. */

%typemap(in, numinputs=0) Tcl_Interp * "$1 = interp;"
%typemap(in) Tcl_Obj * "$1 = $input;"

%typemap(out) ibis_code {
    if ($1 != TCL_OK) SWIG_fail;
}

%define IBIS_NUMBER(TYPE, MAX)
%typemap(in) TYPE (uint64_t number) {
    if (ibis_get_number(interp, $input, "$1_name", 0, MAX, &number) != TCL_OK) SWIG_fail;
    $1 = (TYPE)number;
}
%enddef
IBIS_NUMBER(uint8_t, UINT8_MAX)
IBIS_NUMBER(uint16_t, UINT16_MAX)
IBIS_NUMBER(uint32_t, UINT32_MAX)
IBIS_NUMBER(uint64_t, UINT64_MAX)

%typemap(in) bool (int flag) {
    if (Tcl_GetBooleanFromObj(NULL, $input, &flag) != TCL_OK) {
        ibis_throw_argument(interp, "$1_name must be a boolean, not \"%.60s\"",
                            Tcl_GetString($input));
        SWIG_fail;
    }
    $1 = flag != 0;
}

%typemap(in) const char * "$1 = Tcl_GetString($input);"
%typemap(freearg) const char * "";

%define IBIS_HANDLE(TYPE, KIND)
%typemap(in) TYPE * {
    $1 = ibis_handle_find(interp, &KIND, $input);
    if ($1 == NULL) SWIG_fail;
}
%enddef

/* Of a header, only the functions named ibis_cmd_NAME are wrapped, as ibis::c::NAME. */
%rename("$ignore", notregexmatch$name="^ibis_cmd_") "";
%rename("%(strip:[ibis_cmd_])s", regexmatch$name="^ibis_cmd_") "";
