#include "swig/walk.h"

#include "discover/walk.h"
#include "swig/fabric.h"
#include "swig/port.h"

struct scripted_walk {
    struct ibis_walk *walk;
    struct ibis_port *port;
    int64_t until_us;
    bool turned, done;
};

static void free_walk(char *object)
{
    struct scripted_walk *scripted = (struct scripted_walk *)object;
    ibis_walk_free(scripted->walk);
    Tcl_Release(scripted->port);
    ckfree(scripted);
}

static void release_walk(void *scripted)
{
    Tcl_EventuallyFree(scripted, free_walk);
}

static const struct ibis_handle_kind walk_kind = {"walk", release_walk};

static ibis_code throw_closed(Tcl_Interp *interp)
{
    struct ibis_error error;
    ibis_fail(&error, IBIS_FAULT_CLOSED, "the port was closed");
    return ibis_throw(interp, &error);
}

static bool get_optional(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t max,
                         uint64_t *value)
{
    return *Tcl_GetString(object) == '\0' ||
           ibis_get_number(interp, object, what, 0, max, value) == TCL_OK;
}

ibis_code ibis_cmd_walk_start(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *route,
                              uint32_t max_hops, uint32_t max_nodes, Tcl_Obj *key, Tcl_Obj *timeout,
                              Tcl_Obj *retries)
{
    struct ibis_engine *engine = ibis_port_engine(port);
    if (engine == NULL)
        return throw_closed(interp);
    const struct ibis_settings *settings = ibis_engine_settings(engine);
    struct ibis_walk_options options = {
        .max_hops = max_hops,
        .max_nodes = max_nodes < IBIS_MAX_NODES ? max_nodes : IBIS_MAX_NODES,
        .m_key = settings->keys[IBIS_KEY_M],
    };
    uint64_t timeout_ms = 0, retry_count = settings->retries;
    if (ibis_get_route(interp, route, &options.start) != TCL_OK ||
        !get_optional(interp, key, "-mkey", UINT64_MAX, &options.m_key) ||
        !get_optional(interp, timeout, "-timeout", INT32_MAX, &timeout_ms) ||
        !get_optional(interp, retries, "-retries", INT16_MAX, &retry_count))
        return TCL_ERROR;
    options.timeout_ms = (uint32_t)timeout_ms;
    options.retries = (int32_t)retry_count;

    struct ibis_error error;
    struct ibis_walk *walk = ibis_walk_create(engine, &options, &error);
    if (walk == NULL)
        return ibis_throw(interp, &error);
    struct scripted_walk *scripted = (struct scripted_walk *)ckalloc(sizeof *scripted);
    *scripted = (struct scripted_walk){.walk = walk, .port = port};
    Tcl_Preserve(port);
    return ibis_return(interp, ibis_handle_create(interp, &walk_kind, scripted));
}

static bool slice_is_over(void *context)
{
    struct scripted_walk *scripted = context;
    if (ibis_port_engine(scripted->port) == NULL)
        return true;
    scripted->done = ibis_walk_advance(scripted->walk);
    const bool late = scripted->turned && ibis_monotonic_us(NULL) >= scripted->until_us;
    scripted->turned = true;
    return scripted->done || late;
}

ibis_code ibis_cmd_walk_run(Tcl_Interp *interp, Tcl_Obj *handle, uint32_t milliseconds)
{
    struct scripted_walk *scripted = ibis_handle_find(interp, &walk_kind, handle);
    if (scripted == NULL)
        return TCL_ERROR;
    scripted->until_us = ibis_monotonic_us(NULL) + (int64_t)milliseconds * 1000;
    scripted->turned = false;
    Tcl_Preserve(scripted);
    ibis_code code = TCL_OK;
    if (ibis_port_engine(scripted->port) != NULL)
        code = ibis_port_run(scripted->port, slice_is_over, scripted);
    if (code == TCL_OK && ibis_port_engine(scripted->port) == NULL)
        code = throw_closed(interp);
    if (code == TCL_OK && scripted->done) {
        Tcl_ResetResult(interp);
    } else if (code == TCL_OK) {
        const struct ibis_fabric *fabric = ibis_walk_so_far(scripted->walk);
        Tcl_Obj *counts[] = {ibis_new_number(fabric->node_count),
                             ibis_new_number(fabric->link_count)};
        ibis_return(interp, Tcl_NewListObj(2, counts));
    }
    Tcl_Release(scripted);
    return code;
}

ibis_code ibis_cmd_walk_finish(Tcl_Interp *interp, Tcl_Obj *handle)
{
    struct scripted_walk *scripted = ibis_handle_find(interp, &walk_kind, handle);
    if (scripted == NULL)
        return TCL_ERROR;
    struct ibis_error error;
    struct ibis_fabric *fabric = ibis_walk_finish(scripted->walk, &error);
    ibis_handle_destroy(interp, &walk_kind, handle);
    return ibis_return_fabric(interp, fabric, &error);
}
