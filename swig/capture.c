#include "swig/capture.h"

#include "capture/capture.h"
#include "capture/keys.h"
#include "swig/state.h"

#include <stdlib.h>
#include <string.h>

struct ibis_capture_file {
    struct ibis_capture *capture;
    Tcl_Interp *interp;
    Tcl_Obj *path, *on_failure;
    /* Not an event: a script that only makes blocking calls never runs the event loop. */
    Tcl_AsyncHandler alarm;
};

static void release(void *object)
{
    struct ibis_capture_file *file = object;
    if (file->capture != NULL)
        ibis_capture_close(file->capture);
    Tcl_AsyncDelete(file->alarm);
    ibis_replace(&file->path, NULL);
    ibis_replace(&file->on_failure, NULL);
    free(file);
}

const struct ibis_handle_kind ibis_capture_kind = {"capture", release};

static int report(ClientData context, Tcl_Interp *interrupted, int code)
{
    (void)interrupted;
    const struct ibis_capture_file *file = context;
    Tcl_Interp *interp = file->interp;
    Tcl_Preserve(interp);
    Tcl_InterpState state = Tcl_SaveInterpState(interp, code);
    Tcl_EvalObjEx(interp, file->on_failure, TCL_EVAL_GLOBAL);
    code = Tcl_RestoreInterpState(interp, state);
    Tcl_Release(interp);
    return code;
}

static void raise_alarm(void *context)
{
    Tcl_AsyncMark(((const struct ibis_capture_file *)context)->alarm);
}

static ibis_code throw_loss(Tcl_Interp *interp, const struct ibis_capture_file *file, int errnum)
{
    struct ibis_error error;
    ibis_fail_posix(&error, errnum, "the capture %s is incomplete: %s", Tcl_GetString(file->path),
                    strerror(errnum));
    return ibis_throw(interp, &error);
}

ibis_code ibis_cmd_capture_open(Tcl_Interp *interp, Tcl_Obj *path, Tcl_Obj *on_failure)
{
    const char *native = Tcl_FSGetNativePath(path);
    if (native == NULL)
        return ibis_throw_argument(interp, "\"%.60s\" is no file name", Tcl_GetString(path));
    struct ibis_capture_file *file = calloc(1, sizeof *file);
    if (file == NULL)
        return ibis_throw_memory(interp);
    struct ibis_error error;
    file->capture = ibis_capture_open(native, raise_alarm, file, &error);
    if (file->capture == NULL) {
        free(file);
        return ibis_throw(interp, &error);
    }
    file->interp = interp;
    file->alarm = Tcl_AsyncCreate(report, file);
    ibis_replace(&file->path, path);
    ibis_replace(&file->on_failure, on_failure);
    return ibis_return(interp, ibis_handle_create(interp, &ibis_capture_kind, file));
}

ibis_code ibis_cmd_capture_close(Tcl_Interp *interp, Tcl_Obj *handle)
{
    struct ibis_capture_file *file = ibis_handle_find(interp, &ibis_capture_kind, handle);
    if (file == NULL)
        return TCL_ERROR;
    const int errnum = ibis_capture_close(file->capture);
    file->capture = NULL;
    const ibis_code code = errnum != 0 ? throw_loss(interp, file, errnum) : TCL_OK;
    IBIS_TRY(ibis_handle_destroy(interp, &ibis_capture_kind, handle));
    return code;
}

ibis_code ibis_cmd_capture_check(Tcl_Interp *interp, struct ibis_capture_file *file)
{
    const int errnum = ibis_capture_failure(file->capture);
    return errnum != 0 ? throw_loss(interp, file, errnum) : TCL_OK;
}

ibis_code ibis_cmd_capture_attach(Tcl_Interp *interp, struct ibis_capture_file *file,
                                  struct ibis_port *port, bool show_keys)
{
    struct ibis_error error;
    const struct ibis_registry *registry = show_keys ? NULL : &ibis_state_of(interp)->registry;
    return ibis_capture_attach(file->capture, ibis_port_engine(port), registry, &error)
               ? TCL_OK
               : ibis_throw(interp, &error);
}

void ibis_cmd_capture_detach(struct ibis_capture_file *file, struct ibis_port *port)
{
    ibis_capture_detach(file->capture, ibis_port_engine(port));
}

ibis_code ibis_cmd_mask_keys(Tcl_Interp *interp, Tcl_Obj *mad)
{
    const uint8_t *bytes = NULL;
    size_t length = 0;
    IBIS_TRY(ibis_get_bytes(interp, mad, "a MAD", &bytes, &length));
    Tcl_Obj *copies[2];
    for (size_t fill = 0; fill < 2; fill++) {
        copies[fill] = Tcl_NewObj();
        ibis_keys_mask(&ibis_state_of(interp)->registry, bytes, length,
                       Tcl_SetByteArrayLength(copies[fill], (int)length), fill != 0);
    }
    return ibis_return(interp, Tcl_NewListObj(2, copies));
}
