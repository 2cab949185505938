#include "tcl/commands.h"

#include <string.h>
#include <sys/param.h>
#include <sys/select.h>

enum {
    /* A signal does not end libumad2sim's wait, so Ctrl-C is looked for this often. */
    BLOCKING_SLICE_US = 100000,
    /* For transports with no descriptor to watch. */
    BUSY_POLL_MS = 1,
    IDLE_POLL_MS = 10,
    /* Incoming requests beyond this are dropped, as a full receive queue drops them. */
    MAX_PATIENT_NOTES = 65536,
};

struct ibis_note {
    STAILQ_ENTRY(ibis_note) link;
    Tcl_Obj *script;
};

void ibis_tcl_port_note(struct ibis_tcl_port *port, bool prompt, Tcl_Obj *script)
{
    Tcl_IncrRefCount(script);
    if (!prompt && port->patient_count == MAX_PATIENT_NOTES) {
        Tcl_DecrRefCount(script);
        return;
    }
    struct ibis_note *note = (struct ibis_note *)ckalloc(sizeof *note);
    note->script = script;
    STAILQ_INSERT_TAIL(prompt ? &port->prompt : &port->patient, note, link);
    port->patient_count += prompt ? 0 : 1;
}

/* The caller gets the script's reference. */
static Tcl_Obj *take_note(struct ibis_tcl_port *port, bool patient_too)
{
    struct ibis_notes *notes =
        patient_too && STAILQ_EMPTY(&port->prompt) ? &port->patient : &port->prompt;
    struct ibis_note *note = STAILQ_FIRST(notes);
    if (note == NULL)
        return NULL;
    Tcl_Obj *script = note->script;
    STAILQ_REMOVE_HEAD(notes, link);
    port->patient_count -= notes == &port->patient ? 1 : 0;
    ckfree(note);
    return script;
}

uint32_t ibis_cmd_interrupt_count(Tcl_Interp *interp)
{
    const unsigned *count = Tcl_GetAssocData(interp, "ibis::interrupts", NULL);
    return count != NULL ? *count : 0;
}

/* Tcl would keep it for the event loop, and a script that waits in requests may never run that. */
static void report_at_once(Tcl_Interp *interp, ibis_code code)
{
    Tcl_Obj *const words[] = {
        Tcl_NewStringObj("::apply", -1),
        Tcl_NewStringObj("args {uplevel #0 [list {*}[interp bgerror {}] {*}$args]}", -1),
        Tcl_GetObjResult(interp), Tcl_GetReturnOptions(interp, code)};
    code = Tcl_EvalObjEx(interp, Tcl_NewListObj(4, words), TCL_EVAL_GLOBAL);
    if (code == TCL_ERROR)
        Tcl_BackgroundException(interp, code);
}

enum occasion { IN_EVENT_LOOP, IN_CALL, IN_CALL_FOR_MODEL };

/* Takes the script's reference. Fails only for Ctrl-C in a blocking call. */
static ibis_code evaluate(Tcl_Interp *interp, Tcl_Obj *script, enum occasion occasion)
{
    Tcl_Preserve(interp);
    const uint32_t before = ibis_cmd_interrupt_count(interp);
    ibis_code code =
        Tcl_InterpDeleted(interp) ? TCL_OK : Tcl_EvalObjEx(interp, script, TCL_EVAL_GLOBAL);
    /* The error alone does not tell: any `catch` in the script, or in Tcl's own, may swallow it. */
    const bool interrupted =
        ibis_cmd_interrupt_count(interp) != before ||
        (code == TCL_ERROR && ibis_failed_with(interp, "-errorcode", "TCL CANCEL*"));
    if (code == TCL_ERROR && !interrupted && occasion == IN_CALL_FOR_MODEL)
        report_at_once(interp, code);
    else if (code != TCL_OK && !interrupted)
        Tcl_BackgroundException(interp, code);
    code = TCL_OK;
    /* It was meant for the call or the vwait around us. An unwinding goes on by itself. */
    if (interrupted && Tcl_Canceled(interp, TCL_CANCEL_UNWIND) == TCL_OK)
        Tcl_CancelEval(interp, Tcl_NewStringObj("interrupted", -1), NULL, 0);
    if (interrupted && occasion != IN_EVENT_LOOP) {
        Tcl_AsyncInvoke(interp, TCL_OK);
        Tcl_ResetResult(interp);
        code = Tcl_Canceled(interp, TCL_LEAVE_ERR_MSG);
    }
    Tcl_DecrRefCount(script);
    Tcl_Release(interp);
    return code;
}

struct deferred {
    Tcl_Event event;
    Tcl_Interp *interp;
    Tcl_Obj *script;
};

/* From the start of the list each time, as a script may close any port. */
static Tcl_Obj *take_prompt_note(Tcl_Interp *interp)
{
    struct ibis_tcl_port *port = NULL;
    if (Tcl_InterpDeleted(interp))
        return NULL;
    LIST_FOREACH (port, &ibis_state_of(interp)->ports, link)
        if (!STAILQ_EMPTY(&port->prompt))
            return take_note(port, false);
    return NULL;
}

static int run_deferred(Tcl_Event *event, int flags)
{
    const struct deferred *deferred = (const struct deferred *)event;
    if ((flags & TCL_FILE_EVENTS) == 0)
        return 0;
    Tcl_Preserve(deferred->interp);
    /* Queued events go before timers, so a run of them would keep a tap waiting without end. */
    for (Tcl_Obj *script; (script = take_prompt_note(deferred->interp)) != NULL;)
        evaluate(deferred->interp, script, IN_EVENT_LOOP);
    evaluate(deferred->interp, deferred->script, IN_EVENT_LOOP);
    Tcl_Release(deferred->interp);
    return 1;
}

static int drop_deferred(Tcl_Event *event, ClientData interp)
{
    struct deferred *deferred = (struct deferred *)event;
    if (event->proc != run_deferred || deferred->interp != interp)
        return 0;
    Tcl_DecrRefCount(deferred->script);
    return 1;
}

static void on_deletion(ClientData data, Tcl_Interp *interp)
{
    (void)data;
    Tcl_DeleteEvents(drop_deferred, interp);
}

void ibis_defer(Tcl_Interp *interp, Tcl_Obj *script)
{
    Tcl_IncrRefCount(script);
    if (Tcl_InterpDeleted(interp)) {
        Tcl_DecrRefCount(script);
        return;
    }
    Tcl_SetAssocData(interp, "ibis::deferred", on_deletion, NULL);
    struct deferred *deferred = (struct deferred *)ckalloc(sizeof *deferred);
    *deferred = (struct deferred){{run_deferred, NULL}, interp, script};
    Tcl_QueueEvent(&deferred->event, TCL_QUEUE_TAIL);
}

static void serve(struct ibis_tcl_port *port)
{
    Tcl_Interp *interp = port->interp;
    Tcl_Preserve(port);
    Tcl_Preserve(interp);
    ibis_port_process(port->engine, 0);
    const struct ibis_error *failure = ibis_port_failure(port->engine);
    if (failure != NULL && ibis_port_listens(port->engine) && !port->failure_told) {
        port->failure_told = true;
        Tcl_BackgroundException(interp, ibis_throw(interp, failure));
    }
    /* Only those that wait now, so that a flood cannot starve other events. */
    for (size_t turns = port->patient_count + IBIS_MAX_WINDOW; turns > 0; turns--) {
        Tcl_Obj *script = take_note(port, true);
        ibis_tcl_port_watch(port); /* first, as the script may enter the event loop again */
        if (script == NULL)
            break;
        evaluate(interp, script, IN_EVENT_LOOP);
    }
    ibis_tcl_port_watch(port);
    Tcl_Release(interp);
    Tcl_Release(port);
}

static void on_timer(ClientData data)
{
    struct ibis_tcl_port *port = data;
    port->timer = NULL;
    serve(port);
}

static void on_readable(ClientData data, int mask)
{
    (void)mask;
    serve(data);
}

static void watch_descriptors(struct ibis_tcl_port *port, const int *descriptors, size_t count)
{
    if (count == port->watched_count &&
        (count == 0 || memcmp(descriptors, port->watched, count * sizeof *descriptors) == 0))
        return;
    while (port->watched_count > 0)
        Tcl_DeleteFileHandler(port->watched[--port->watched_count]);
    for (; port->watched_count < count; port->watched_count++) {
        port->watched[port->watched_count] = descriptors[port->watched_count];
        Tcl_CreateFileHandler(descriptors[port->watched_count], TCL_READABLE, on_readable, port);
    }
}

/* Tcl's notifier aborts the process on a descriptor that select cannot take. */
static size_t watchable_count(const struct ibis_transport *transport)
{
    for (size_t i = 0; i < transport->descriptor_count; i++)
        if (transport->descriptors[i] >= FD_SETSIZE)
            return 0;
    return transport->descriptor_count;
}

static void set_timer(struct ibis_tcl_port *port, int64_t delay_ms)
{
    if (port->timer != NULL)
        Tcl_DeleteTimerHandler(port->timer);
    port->timer = delay_ms >= 0 ? Tcl_CreateTimerHandler((int)delay_ms, on_timer, port) : NULL;
}

void ibis_tcl_port_watch(struct ibis_tcl_port *port)
{
    if (port->engine == NULL)
        return;
    const struct ibis_transport *transport = ibis_port_transport(port->engine);
    const int64_t wake_us = ibis_port_next_wake(port->engine);
    const bool failed = ibis_port_failure(port->engine) != NULL;
    const bool listening = ibis_port_listens(port->engine);
    const bool wanted = !failed && (wake_us >= 0 || listening);
    const size_t count = wanted ? watchable_count(transport) : 0;
    watch_descriptors(port, transport->descriptors, count);

    int64_t delay_ms = wake_us < 0 ? -1 : (wake_us + 999) / 1000;
    if (wanted && count == 0)
        delay_ms = wake_us < 0 ? IDLE_POLL_MS : MIN(delay_ms, BUSY_POLL_MS);
    if (!STAILQ_EMPTY(&port->prompt) || !STAILQ_EMPTY(&port->patient) ||
        (failed && listening && !port->failure_told))
        delay_ms = 0;
    set_timer(port, delay_ms);
}

void ibis_watch_ports(Tcl_Interp *interp)
{
    struct ibis_tcl_port *port = NULL;
    LIST_FOREACH (port, &ibis_state_of(interp)->ports, link)
        ibis_tcl_port_watch(port);
}

void ibis_tcl_port_retire(struct ibis_tcl_port *port)
{
    watch_descriptors(port, NULL, 0);
    set_timer(port, -1);
    for (Tcl_Obj *script; (script = take_note(port, true)) != NULL;)
        Tcl_DecrRefCount(script);
    ibis_port_transport(port->engine)->exiting = port->state->exiting;
    port->engine = NULL;
    LIST_REMOVE(port, link);
    Tcl_EventuallyFree(port, TCL_DYNAMIC);
}

static void release_port(void *object)
{
    struct ibis_port *engine = ((struct ibis_tcl_port *)object)->engine;
    ibis_tcl_port_retire(object);
    ibis_port_close(engine);
}

Tcl_Obj *ibis_tcl_port_adopt(Tcl_Interp *interp, struct ibis_port *engine)
{
    static const struct ibis_handle_kind kind = {"port", release_port, NULL};
    struct ibis_tcl_port *port = (struct ibis_tcl_port *)ckalloc(sizeof *port);
    *port = (struct ibis_tcl_port){interp, ibis_state_of(interp), .engine = engine};
    STAILQ_INIT(&port->prompt);
    STAILQ_INIT(&port->patient);
    LIST_INSERT_HEAD(&port->state->ports, port, link);
    return ibis_handle_create(interp, &kind, port);
}

void ibis_cmd_hold_writes(struct ibis_tcl_port *port, bool hold)
{
    ibis_port_hold_writes(port->engine, hold);
}

ibis_code ibis_cmd_attend(struct ibis_tcl_port *port)
{
    port->attended = true;
    return TCL_OK;
}

/* From the start of the list each time, as a script may close any port. */
static Tcl_Obj *take_attended_note(const struct ibis_state *state)
{
    struct ibis_tcl_port *port = NULL;
    LIST_FOREACH (port, &state->ports, link)
        if (port->attended && port->patient_count > 0)
            return take_note(port, true);
    return NULL;
}

ibis_code ibis_cmd_serve_attended(Tcl_Interp *interp)
{
    const struct ibis_state *state = ibis_state_of(interp);
    const struct ibis_tcl_port *port = NULL;
    LIST_FOREACH (port, &state->ports, link)
        if (port->attended)
            ibis_port_process(port->engine, 0);
    for (Tcl_Obj *script; (script = take_attended_note(state)) != NULL;) {
        IBIS_TRY(evaluate(interp, script, IN_CALL_FOR_MODEL));
        Tcl_ResetResult(interp);
    }
    return TCL_OK;
}

static ibis_code turn(struct ibis_tcl_port *port)
{
    static const struct ibis_error closed = {IBIS_FAULT_CLOSED, 0, "the port was closed"};
    /* A deleted interpreter closes its ports only once this call has returned. */
    const bool open = port->engine != NULL && !Tcl_InterpDeleted(port->interp);
    const struct ibis_error *failure = open ? ibis_port_failure(port->engine) : &closed;
    if (failure != NULL)
        return ibis_throw(port->interp, failure);
    IBIS_TRY(Tcl_Canceled(port->interp, TCL_LEAVE_ERR_MSG));
    ibis_port_process(port->engine, STAILQ_EMPTY(&port->prompt) ? BLOCKING_SLICE_US : 0);
    for (Tcl_Obj *script; (script = take_note(port, false)) != NULL;)
        IBIS_TRY(evaluate(port->interp, script, IN_CALL));
    IBIS_TRY(ibis_cmd_serve_attended(port->interp));
    /* Not just before the engine turns: a handler may run a script, which may close the port. */
    return Tcl_AsyncReady() ? Tcl_AsyncInvoke(port->interp, TCL_OK) : TCL_OK;
}

ibis_code ibis_tcl_port_run(struct ibis_tcl_port *port, bool (*finished)(void *context),
                            void *context)
{
    ibis_code code = TCL_OK;
    while (code == TCL_OK && !finished(context))
        code = turn(port);
    ibis_tcl_port_watch(port);
    return code;
}

struct slice {
    const struct ibis_tcl_port *port;
    Tcl_Obj *work;
    int64_t until_us;
    bool turned, done;
};

/* By its handle each time, since a tap may end the work. */
static bool slice_is_over(void *context)
{
    struct slice *slice = context;
    if (slice->port->engine == NULL)
        return false;
    const struct ibis_handle *work = ibis_handle_named(slice->port->state, slice->work);
    slice->done = work == NULL || work->kind->advance(work->object);
    const bool late = slice->turned && ibis_monotonic_us(NULL) >= slice->until_us;
    slice->turned = true;
    return slice->done || late;
}

ibis_code ibis_cmd_run(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *work,
                       uint32_t milliseconds)
{
    const struct ibis_handle *handle = ibis_handle_named(port->state, work);
    if (handle == NULL || handle->kind->advance == NULL)
        return ibis_throw_argument(interp, "there is no work \"%.60s\"", Tcl_GetString(work));
    struct slice slice = {port, work,
                          .until_us = ibis_monotonic_us(NULL) + (int64_t)milliseconds * 1000};
    Tcl_Preserve(port);
    const ibis_code code = ibis_tcl_port_run(port, slice_is_over, &slice);
    Tcl_Release(port);
    return code == TCL_OK ? ibis_return(interp, Tcl_NewBooleanObj(slice.done)) : code;
}
