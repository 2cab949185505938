/*
 * Each function ibis_NAME of these headers becomes the private command ibis::c::NAME. The verbs in
 * tcl/core, tcl/fabric and tcl/sim are built on them.
 */
%module ibis_c

%{
#include "tcl/callbacks.h"
#include "tcl/fabric.h"

#include <ibis/ibis.h>
%}

%init %{
    ibis_install_dispatch(interp);
%}

%include "values.i"
%include "handles.i"

%rename("$ignore", %$not %$isfunction) "";
%rename("%(regex:/^ibis_(cmd_)?(.*)/\\2/)s", %$isfunction) "";

/* A type, the name of its handles, what frees `object`, and what advances it. */
IBIS_HANDLE(ibis_fabric, fabric, ibis_fabric_free(object), NULL)
IBIS_HANDLE(ibis_capture, capture, ibis_capture_close(object, &error), NULL)
IBIS_HANDLE(ibis_dump, dump, ibis_dump_free(object), NULL)
IBIS_HANDLE(ibis_request, prepared, ibis_request_free(object), NULL)
IBIS_WORK(ibis_collection, collection, ibis_collection_free(object))
IBIS_HANDLE(ibis_simulator, simulator, ibis_simulator_stop(object), NULL)
IBIS_WORK(ibis_walk, walk, ibis_fabric_free(ibis_walk_finish(object, &error)))

/* An interpreter has one registry. */
%ignore ibis_registry_create;
%ignore ibis_registry_free;
/* These trust a bare pointer or a format. Scripts have `decode`, `encode`, `call` and `batch`. */
%ignore ibis_get;
%ignore ibis_put;
%ignore ibis_request_format;
%ignore ibis_request_start;
%ignore ibis_batch_run;

%import <ibis/error.h>
%include <ibis/attribute.h>
%include <ibis/port.h>
%include <ibis/request.h>
%include <ibis/handler.h>
%include <ibis/capture.h>
%include <ibis/dump.h>
%include <ibis/fabric.h>
%include <ibis/discover.h>
%include <ibis/collect.h>
%include <ibis/simulator.h>
%include "tcl/commands.h"
