/* Runs requests: one or a batch, blocking or with a callback. */
#include "tcl/commands.h"
#include "tcl/results.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BATCH = 16 << 20 };

struct run {
    struct ibis_batch batch;
    Tcl_Interp *interp;
    struct ibis_state *state;
    Tcl_Obj *requests; /* our own copy of the list, which no script can change */
    Tcl_Obj **words;   /* its elements */
    Tcl_Obj **results;
    Tcl_Obj *never_sent; /* one result for all that a cancellation spared */
    Tcl_Obj *command, *token;
    size_t cancelled;
    bool single;
    bool kept;                    /* `call` holds the one request as `check` parsed it */
    struct ibis_script_call call; /* in a batch, only room for `check` */
};

static bool prepare(struct ibis_batch *batch, struct ibis_job *job, struct ibis_error *error)
{
    struct run *run = (struct run *)batch;
    struct ibis_script_call *call = (struct ibis_script_call *)job;
    if (run->kept) {
        *call = run->call;
        job->index = 0;
        run->kept = false;
    } else if (!ibis_parse_script_call(call, batch->port, run->words[job->index], error)) {
        /* It parsed before; since then only a new declaration or read-only can have spoilt it. */
        return false;
    }
    /* A script may give the request another type meanwhile, which would free its words. */
    if (call->selection != NULL)
        ibis_replace(&run->results[job->index], call->selection);
    return true;
}

static Tcl_Obj *outcome_of(const struct run *run)
{
    return run->single ? run->results[0] : Tcl_NewListObj((int)run->batch.count, run->results);
}

static void announce(const struct run *run)
{
    Tcl_Obj *const words[] = {Tcl_NewStringObj("::ibis::Completed", -1), run->token, run->command,
                              outcome_of(run)};
    ibis_defer(run->interp, Tcl_NewListObj(4, words));
}

static void deliver(struct ibis_batch *batch, size_t index, const struct ibis_job *job,
                    const struct ibis_result *result)
{
    struct run *run = (struct run *)batch;
    const bool spared = job == NULL && result->outcome == IBIS_CANCELLED;
    if (spared && run->never_sent == NULL)
        ibis_replace(&run->never_sent, ibis_new_result(run->state, batch->port, NULL, result));
    run->cancelled += result->outcome == IBIS_CANCELLED ? 1 : 0;
    ibis_replace(&run->results[index],
                 spared ? run->never_sent
                        : ibis_new_result(run->state, batch->port,
                                          (const struct ibis_script_call *)job, result));
    if (run->token != NULL && ibis_batch_done(batch))
        announce(run);
}

static void release(void *object)
{
    struct run *run = object;
    ibis_replace(&run->token, NULL);
    ibis_batch_cancel(&run->batch);
    if (run->kept)
        ibis_job_clear(&run->call.call.job);
    for (size_t i = 0; i < run->batch.count; i++)
        ibis_replace(&run->results[i], NULL);
    ibis_replace(&run->requests, NULL);
    ibis_replace(&run->never_sent, NULL);
    ibis_replace(&run->command, NULL);
    free(run);
}

static const struct ibis_handle_kind run_kind = {"request", release, NULL};

static void note_place(Tcl_Obj *places, size_t index, const struct ibis_call *call)
{
    Tcl_Obj *const words[] = {
        ibis_new_number(index), ibis_new_number(call->place_word),
        Tcl_NewIntObj(ibis_class_is_smp(call->job.request.mad[IBIS_AT_CLASS]))};
    Tcl_ListObjAppendElement(NULL, places, Tcl_NewListObj(3, words));
}

/* Parses every request, and throws away those of a batch: bad input must fail before anything is
 * sent. */
static ibis_code check(struct run *run, const struct ibis_port *engine)
{
    Tcl_Obj *places = NULL;
    ibis_code code = TCL_OK;
    for (size_t i = 0; i < run->batch.count && code == TCL_OK; i++) {
        struct ibis_call *call = &run->call.call;
        struct ibis_error error;
        const bool parsed = ibis_parse_script_call(&run->call, engine, run->words[i], &error) &&
                            (run->call.command == NULL || run->single ||
                             ibis_refuse(&error, "-command belongs to the whole batch"));
        run->kept = run->single;
        if (!run->kept)
            ibis_job_clear(&call->job);
        if (!parsed && !run->single)
            ibis_fail_within(&error, "request %zu of the batch: ", i);
        if (!parsed)
            code = ibis_throw(run->interp, &error);
        else if (run->call.command != NULL)
            ibis_replace(&run->command, run->call.command);
        if (code == TCL_OK && call->place_word != 0) {
            if (places == NULL)
                ibis_replace(&places, Tcl_NewObj());
            note_place(places, i, call);
        }
    }
    if (code == TCL_OK && places != NULL) {
        Tcl_SetObjResult(run->interp, places);
        Tcl_SetErrorCode(run->interp, "IBIS", "LOCATE", NULL);
        code = TCL_ERROR;
    }
    ibis_replace(&places, NULL);
    Tcl_Obj **words = NULL;
    int count = 0;
    if (code == TCL_OK && run->command != NULL)
        code = ibis_get_list(run->interp, run->command, "-command", &count, &words);
    if (count == 0)
        ibis_replace(&run->command, NULL);
    return code;
}

static bool is_done(void *context)
{
    return ibis_batch_done(context);
}

/* A single call returns its value or throws its cause. */
static ibis_code conclude(const struct run *run)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    if (!run->single)
        return ibis_return(run->interp, outcome_of(run));
    Tcl_ListObjGetElements(NULL, run->results[0], &count, &words);
    const bool ok = words[1] == run->state->words[IBIS_WORD_OK];
    if (ok && count > IBIS_RESULT_WARNING_AT &&
        words[IBIS_RESULT_WARNING_AT] == run->state->words[IBIS_WORD_WARNING]) {
        Tcl_Obj *const warn[] = {Tcl_NewStringObj("::ibis::warn", -1),
                                 words[IBIS_RESULT_WARNING_AT + 1]};
        IBIS_TRY(Tcl_EvalObjEx(run->interp, Tcl_NewListObj(2, warn), TCL_EVAL_GLOBAL));
    }
    if (ok)
        return ibis_return(run->interp, words[3]);
    /* In the order that results.c writes: status, cause, errorcode. */
    Tcl_Obj *options = Tcl_NewDictObj();
    ibis_dict_put(options, "-code", Tcl_NewIntObj(TCL_ERROR));
    ibis_dict_put(options, "-level", Tcl_NewIntObj(0));
    ibis_dict_put(options, "-errorcode", words[5]);
    ibis_dict_put(options, "-result", run->results[0]);
    Tcl_SetObjResult(run->interp, words[3]);
    return Tcl_SetReturnOptions(run->interp, options);
}

static ibis_code block(struct run *run, struct ibis_tcl_port *port)
{
    if (ibis_tcl_port_run(port, is_done, run) == TCL_OK)
        return conclude(run);
    ibis_batch_cancel(&run->batch);
    Tcl_Obj *message = Tcl_GetObjResult(run->interp);
    if (run->single) {
        Tcl_Obj *cause = NULL;
        Tcl_ListObjIndex(NULL, run->results[0], 3, &cause);
        message = run->cancelled > 0 ? cause : message;
    } else {
        message = Tcl_ObjPrintf(
            "interrupted after %ld of %ld requests; $ibis::interrupted has the results",
            (long)(run->batch.count - run->cancelled), (long)run->batch.count);
        Tcl_SetVar2Ex(run->interp, "::ibis::interrupted", NULL, outcome_of(run), TCL_GLOBAL_ONLY);
    }
    Tcl_SetObjResult(run->interp, message);
    return TCL_ERROR;
}

static ibis_code start(Tcl_Interp *interp, struct ibis_tcl_port *port, int count,
                       Tcl_Obj *const requests[], Tcl_Obj *command)
{
    struct run *run = calloc(1, sizeof *run + (size_t)count * sizeof(Tcl_Obj *));
    if (run == NULL)
        return ibis_throw_memory(interp);
    run->batch = (struct ibis_batch){(size_t)count, sizeof(struct ibis_script_call), prepare,
                                     .deliver = deliver};
    run->interp = interp;
    run->state = port->state;
    run->results = (Tcl_Obj **)(run + 1);
    run->single = command == NULL;
    ibis_replace(&run->command, command);
    ibis_replace(&run->requests, Tcl_NewListObj(count, requests));
    Tcl_ListObjGetElements(NULL, run->requests, &count, &run->words);

    struct ibis_port *engine = port->engine;
    if (check(run, engine) != TCL_OK) {
        run->batch.count = 0;
        release(run);
        return TCL_ERROR;
    }
    if (run->command == NULL) {
        Tcl_Preserve(port);
        ibis_batch_start(engine, &run->batch);
        const ibis_code code = block(run, port);
        release(run);
        Tcl_Release(port);
        return code;
    }
    ibis_replace(&run->token, ibis_handle_create(interp, &run_kind, run));
    ibis_batch_start(engine, &run->batch);
    if (count == 0)
        announce(run);
    ibis_port_process(engine, 0);
    ibis_tcl_port_watch(port);
    return ibis_return(interp, run->token);
}

ibis_code ibis_cmd_call(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *words)
{
    return start(interp, port, 1, &words, NULL);
}

ibis_code ibis_cmd_batch(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *requests,
                         Tcl_Obj *command)
{
    Tcl_Obj **elements = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, requests, "a batch", &count, &elements));
    if (count > MAX_BATCH)
        return ibis_throw_argument(
            interp, "a batch has at most %d requests: stream more with -from", MAX_BATCH);
    return start(interp, port, count, elements, command);
}

ibis_code ibis_cmd_cancel(Tcl_Interp *interp, Tcl_Obj *token, bool only_unsent)
{
    struct run *run = ibis_handle_find(interp, run_kind.name, token);
    if (run == NULL)
        return TCL_ERROR;
    (only_unsent ? ibis_batch_cancel_unsent : ibis_batch_cancel)(&run->batch);
    return TCL_OK;
}

ibis_code ibis_cmd_forget(Tcl_Interp *interp, Tcl_Obj *token)
{
    struct run *run = ibis_handle_find(interp, run_kind.name, token);
    if (run == NULL)
        return TCL_ERROR;
    ibis_handle_end(interp, token);
    release(run);
    return TCL_OK;
}

void ibis_cmd_set_default_port(Tcl_Interp *interp, Tcl_Obj *name)
{
    ibis_replace(&ibis_state_of(interp)->default_port, name);
}

/* NULL if the words are no request, or the scripts have yet to open the port. */
static struct ibis_tcl_port *port_for(struct ibis_state *state, int count, Tcl_Obj *const words[])
{
    if (count < 3 || !ibis_is_request_verb(Tcl_GetString(words[2])))
        return NULL;
    Tcl_Obj *name = Tcl_GetString(words[1])[0] != '\0' ? words[1] : state->default_port;
    const struct ibis_handle *handle = name != NULL ? ibis_handle_named(state, name) : NULL;
    return handle != NULL && strcmp(handle->kind->name, "port") == 0 ? handle->object : NULL;
}

/* The scripts look nodes up, and spell out places and short names. Only the parser's errors lack a
 * result. */
static bool needs_scripts(Tcl_Interp *interp)
{
    return ibis_failed_with(interp, "-errorcode", "IBIS LOCATE") ||
           (ibis_failed_with(interp, "-errorcode", "IBIS ARGUMENT") &&
            !ibis_failed_with(interp, "-result", "*"));
}

/*
 * Every port command is an alias of `ibis::c::dispatch HANDLE ?WORD...?`; an empty handle is the
 * default port. It runs a single request itself, since the procedures in between would cost more
 * than the request, and leaves all else to `ibis::Dispatch` with the same words.
 */
static int dispatch(ClientData state, Tcl_Interp *interp, int count, Tcl_Obj *const words[])
{
    struct ibis_tcl_port *port = port_for(state, count, words);
    if (port != NULL) {
        Tcl_Obj *request = NULL;
        ibis_replace(&request, Tcl_NewListObj(count - 2, words + 2));
        const ibis_code code = ibis_cmd_call(interp, port, request);
        ibis_replace(&request, NULL);
        if (code == TCL_OK || !needs_scripts(interp))
            return code;
    }
    Tcl_ResetResult(interp);
    Tcl_Obj *script = Tcl_NewListObj(count, words);
    Tcl_Obj *const name = Tcl_NewStringObj("::ibis::Dispatch", -1);
    Tcl_ListObjReplace(NULL, script, 0, 1, 1, &name);
    return Tcl_NREvalObj(interp, script, TCL_EVAL_NOERR);
}

static int dispatch_from_c(ClientData state, Tcl_Interp *interp, int count, Tcl_Obj *const words[])
{
    return Tcl_NRCallObjProc(interp, dispatch, state, count, words);
}

/* Not a SWIG wrapper, because a coroutine cannot yield through one. */
void ibis_install_dispatch(Tcl_Interp *interp)
{
    Tcl_NRCreateCommand(interp, "::ibis::c::dispatch", dispatch_from_c, dispatch,
                        ibis_state_of(interp), NULL);
}
