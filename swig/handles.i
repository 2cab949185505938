/* The library's objects as checked names, and its callbacks as command prefixes. */

/* A parameter named `spent` ends the handle, once every other argument has passed. */
%define IBIS_HANDLE(TYPE, NAME, RELEASE, ADVANCE)
%{
static void release_##NAME(void *object)
{
    struct ibis_error error;
    (void)error;
    RELEASE;
}

static const struct ibis_handle_kind NAME##_kind = {#NAME, release_##NAME, ADVANCE};
%}
%typemap(in) struct TYPE * (Tcl_Obj *name) {
    $1 = ibis_handle_find(interp, #NAME, name = $input);
    if ($1 == NULL) SWIG_fail;
}
%typemap(check) struct TYPE *spent "ibis_handle_end(interp, name$argnum);"
%typemap(out) struct TYPE * {
    if ($1 != NULL)
        ibis_return(interp, ibis_handle_create(interp, &NAME##_kind, $1));
}
%enddef

/* Work that `ibis::c::run` drives, through TYPE_advance. */
%define IBIS_WORK(TYPE, NAME, RELEASE)
%{
static bool advance_##NAME(void *object)
{
    return TYPE##_advance(object);
}
%}
IBIS_HANDLE(TYPE, NAME, RELEASE, advance_##NAME)
%enddef

/* A port also lives in Tcl's event loop, which learns of any change after the call. */
%typemap(in) struct ibis_tcl_port * {
    $1 = ibis_handle_find(interp, "port", $input);
    if ($1 == NULL) SWIG_fail;
}
%typemap(in) struct ibis_port * (Tcl_Obj *name, struct ibis_tcl_port *held) {
    held = ibis_handle_find(interp, "port", name = $input);
    if (held == NULL) SWIG_fail;
    $1 = held->engine;
}
%typemap(freearg) struct ibis_port * "ibis_watch_ports(interp);"
%typemap(freearg) const struct ibis_port * ""
%typemap(check) struct ibis_port *spent {
    ibis_handle_end(interp, name$argnum);
    ibis_tcl_port_retire(held$argnum);
}
%typemap(out) struct ibis_port * {
    if ($1 != NULL)
        ibis_return(interp, ibis_tcl_port_adopt(interp, $1));
}

%typemap(in, numinputs=0) struct ibis_registry * "$1 = &ibis_state_of(interp)->registry;"

/* A layout goes by its name. */
%typemap(in) const struct ibis_layout * (struct ibis_error unknown) {
    $1 = ($1_ltype)ibis_layout_named(&ibis_state_of(interp)->registry, Tcl_GetString($input), &unknown);
    if ($1 == NULL) {
        ibis_throw(interp, &unknown);
        SWIG_fail;
    }
}
%typemap(out) const struct ibis_layout * {
    ibis_return(interp, ibis_new_string($1 != NULL ? ibis_layout_name($1) : NULL));
}

/* A node or a port that a function returns is in the fabric of its first argument. */
%typemap(in) const struct ibis_node_port * {
    $1 = ibis_get_reference(interp, $input, true);
    if ($1 == NULL) SWIG_fail;
}
%typemap(in) const struct ibis_node * (const struct ibis_node_port *first) {
    first = ibis_get_reference(interp, $input, false);
    if (first == NULL) SWIG_fail;
    $1 = first->node;
}
%typemap(out) const struct ibis_node_port * {
    ibis_return(interp, ibis_new_reference(objv[1], $1 != NULL ? $1->node : NULL, $1));
}
%typemap(out) const struct ibis_node * "ibis_return(interp, ibis_new_reference(objv[1], $1, NULL));"

/* An empty prefix is no callback. It is the last argument, so that no later one can fail. */
%define IBIS_CALLBACK(PARAMETER, FUNCTION)
%typemap(in) (PARAMETER, void *context, ibis_release *release) (Tcl_Obj *prefix, int count) {
    Tcl_Obj **words = NULL;
    if (ibis_get_list(interp, prefix = $input, "a callback", &count, &words) != TCL_OK) SWIG_fail;
}
%typemap(check) (PARAMETER, void *context, ibis_release *release) {
    if (count$argnum > 0) {
        $1 = FUNCTION;
        $2 = ibis_script_create(interp, prefix$argnum);
        $3 = ibis_script_release;
    }
}
%enddef
IBIS_CALLBACK(ibis_receiver *receive, ibis_script_receive)
IBIS_CALLBACK(ibis_receiver *observe, ibis_script_observe)
IBIS_CALLBACK(ibis_alarm *failed, ibis_script_alarm)
