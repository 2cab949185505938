#include "swig/calls.h"

#include "swig/events.h"
#include "swig/request.h"

#include <stdlib.h>

enum { MAX_BATCH = 16 << 20 };

struct run {
    struct ibis_batch batch;
    Tcl_Interp *interp;
    const struct ibis_state *state;
    Tcl_Obj *requests; /* our own copy of the list, which no script can change */
    Tcl_Obj **words;   /* its elements */
    Tcl_Obj **results;
    Tcl_Obj *never_sent; /* one result for all that a cancellation spared */
    Tcl_Obj *command, *token;
    size_t cancelled;
    bool single;
    bool kept;             /* `call` holds the one request as `check` parsed it */
    struct ibis_call call; /* in a batch, only room for `check` */
};

static bool prepare(struct ibis_batch *batch, struct ibis_job *job, struct ibis_error *error)
{
    struct run *run = (struct run *)batch;
    struct ibis_call *call = (struct ibis_call *)job;
    if (run->kept) {
        *call = run->call;
        job->index = 0;
        run->kept = false;
    } else if (ibis_parse_call(run->interp, batch->engine, run->words[job->index], call) !=
               TCL_OK) {
        /* It parsed before; since then only a new declaration or read-only can have spoilt it. */
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s", Tcl_GetStringResult(run->interp));
        Tcl_ResetResult(run->interp);
        return false;
    }
    /* A script may give the request another type meanwhile, which would free its words. */
    if (call->layout != NULL && call->selection != NULL)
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
        ibis_replace(&run->never_sent, ibis_new_result(run->state, batch->engine, NULL, result));
    run->cancelled += result->outcome == IBIS_CANCELLED ? 1 : 0;
    ibis_replace(
        &run->results[index],
        spared ? run->never_sent
               : ibis_new_result(run->state, batch->engine, (const struct ibis_call *)job, result));
    if (run->token != NULL && ibis_batch_done(batch))
        announce(run);
}

static void release(void *object)
{
    struct run *run = object;
    ibis_replace(&run->token, NULL);
    ibis_batch_cancel(&run->batch);
    if (run->kept)
        ibis_job_clear(&run->call.job);
    for (size_t i = 0; i < run->batch.count; i++)
        ibis_replace(&run->results[i], NULL);
    ibis_replace(&run->requests, NULL);
    ibis_replace(&run->never_sent, NULL);
    ibis_replace(&run->command, NULL);
    free(run);
}

static const struct ibis_handle_kind run_kind = {"request", release};

static void note_place(Tcl_Obj *places, size_t index, const struct ibis_call *call)
{
    Tcl_Obj *const words[] = {
        ibis_new_number(index), Tcl_NewIntObj(call->place_word),
        Tcl_NewIntObj(ibis_class_is_smp(call->job.request.mad[IBIS_AT_CLASS]))};
    Tcl_ListObjAppendElement(NULL, places, Tcl_NewListObj(3, words));
}

/* Parses every request, and throws away those of a batch: bad input must fail before anything is
 * sent. */
static ibis_code check(struct run *run, const struct ibis_engine *engine)
{
    Tcl_Obj *places = NULL;
    ibis_code code = TCL_OK;
    for (size_t i = 0; i < run->batch.count && code == TCL_OK; i++) {
        struct ibis_call *call = &run->call;
        code = ibis_parse_call(run->interp, engine, run->words[i], call);
        run->kept = run->single;
        if (!run->kept)
            ibis_job_clear(&call->job);
        if (code == TCL_OK && call->command != NULL && !run->single)
            code = ibis_throw_argument(run->interp, "-command belongs to the whole batch");
        if (code != TCL_OK && !run->single)
            Tcl_SetObjResult(run->interp, Tcl_ObjPrintf("request %ld of the batch: %s", (long)i,
                                                        Tcl_GetStringResult(run->interp)));
        if (code == TCL_OK && call->command != NULL)
            ibis_replace(&run->command, call->command);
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
    if (words[1] == run->state->ok_word && count > 4) {
        Tcl_Obj *const warn[] = {Tcl_NewStringObj("::ibis::warn", -1), words[5]};
        IBIS_TRY(Tcl_EvalObjEx(run->interp, Tcl_NewListObj(2, warn), TCL_EVAL_GLOBAL));
    }
    if (words[1] == run->state->ok_word)
        return ibis_return(run->interp, words[3]);
    /* In the order that result.c writes: status, cause, errorcode. */
    Tcl_Obj *options = Tcl_NewDictObj();
    ibis_dict_put(options, "-code", Tcl_NewIntObj(TCL_ERROR));
    ibis_dict_put(options, "-level", Tcl_NewIntObj(0));
    ibis_dict_put(options, "-errorcode", words[5]);
    ibis_dict_put(options, "-result", run->results[0]);
    Tcl_SetObjResult(run->interp, words[3]);
    return Tcl_SetReturnOptions(run->interp, options);
}

static ibis_code block(struct run *run, struct ibis_port *port)
{
    if (ibis_port_run(port, is_done, run) == TCL_OK)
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

static ibis_code start(Tcl_Interp *interp, struct ibis_port *port, int count,
                       Tcl_Obj *const requests[], Tcl_Obj *command)
{
    struct run *run = calloc(1, sizeof *run + (size_t)count * sizeof(Tcl_Obj *));
    if (run == NULL)
        return ibis_throw_memory(interp);
    run->batch =
        (struct ibis_batch){(size_t)count, sizeof(struct ibis_call), prepare, .deliver = deliver};
    run->interp = interp;
    run->state = ibis_state_of(interp);
    run->results = (Tcl_Obj **)(run + 1);
    run->single = command == NULL;
    ibis_replace(&run->command, command);
    ibis_replace(&run->requests, Tcl_NewListObj(count, requests));
    Tcl_ListObjGetElements(NULL, run->requests, &count, &run->words);

    struct ibis_engine *engine = ibis_port_engine(port);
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
    ibis_engine_process(engine, 0);
    ibis_port_watch(port);
    return ibis_return(interp, run->token);
}

ibis_code ibis_cmd_call(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *words)
{
    return start(interp, port, 1, &words, NULL);
}

ibis_code ibis_cmd_batch(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *requests,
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

ibis_code ibis_cmd_cancel(Tcl_Interp *interp, Tcl_Obj *token)
{
    struct run *run = ibis_handle_find(interp, &run_kind, token);
    if (run == NULL)
        return TCL_ERROR;
    ibis_batch_cancel(&run->batch);
    return TCL_OK;
}

ibis_code ibis_cmd_forget(Tcl_Interp *interp, Tcl_Obj *token)
{
    return ibis_handle_destroy(interp, &run_kind, token);
}
