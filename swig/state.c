/* The interpreter's state, and the handles that live in it. */
#include "swig/state.h"

#include "swig/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define STATE_KEY "ibis"

struct handle {
    const struct ibis_handle_kind *kind;
    void *object;
};

static void destroy(Tcl_HashEntry *entry)
{
    struct handle *handle = Tcl_GetHashValue(entry);
    Tcl_DeleteHashEntry(entry);
    handle->kind->release(handle->object);
    ckfree(handle);
}

static void release_handles(struct ibis_state *state)
{
    Tcl_HashSearch search;
    /* Each release destroys only its own entry, so the search stays valid. */
    for (Tcl_HashEntry *entry = Tcl_FirstHashEntry(&state->handles, &search); entry != NULL;
         entry = Tcl_NextHashEntry(&search))
        destroy(entry);
}

/* `exit` deletes no interpreter, and ibsim keeps the slot of a client that vanishes. */
static void on_exit_command(ClientData data)
{
    struct ibis_state *state = data;
    state->exiting = true;
    release_handles(state);
}

static void delete_state(ClientData data, Tcl_Interp *interp)
{
    ibis_drop_deferred(interp);
    struct ibis_state *state = data;
    Tcl_DeleteThreadExitHandler(on_exit_command, state);
    release_handles(state);
    Tcl_DeleteHashTable(&state->handles);
    ibis_registry_clear(&state->registry);
    ibis_replace(&state->labels, NULL);
    ibis_replace(&state->status_word, NULL);
    ibis_replace(&state->ok_word, NULL);
    ibis_replace(&state->value_word, NULL);
    ibis_replace(&state->default_port, NULL);
    for (size_t i = 0; i < IBIS_SHARED_VALUES; i++) {
        ibis_replace(&state->shared->numbers[i].object, NULL);
        ibis_replace(&state->shared->guids[i].object, NULL);
    }
    ckfree(state->shared);
    ckfree(state);
}

struct ibis_state *ibis_state_of(Tcl_Interp *interp)
{
    struct ibis_state *state = Tcl_GetAssocData(interp, STATE_KEY, NULL);
    if (state != NULL)
        return state;
    state = (struct ibis_state *)ckalloc(sizeof *state);
    memset(state, 0, sizeof *state);
    state->shared = memset(ckalloc(sizeof *state->shared), 0, sizeof *state->shared);
    Tcl_InitHashTable(&state->handles, TCL_STRING_KEYS);
    ibis_replace(&state->labels, Tcl_NewObj());
    ibis_replace(&state->status_word, Tcl_NewStringObj("status", -1));
    ibis_replace(&state->ok_word, Tcl_NewStringObj("ok", -1));
    ibis_replace(&state->value_word, Tcl_NewStringObj("value", -1));
    Tcl_SetAssocData(interp, STATE_KEY, delete_state, state);
    Tcl_CreateThreadExitHandler(on_exit_command, state);
    return state;
}

Tcl_Obj *ibis_handle_create(Tcl_Interp *interp, const struct ibis_handle_kind *kind, void *object)
{
    struct ibis_state *state = ibis_state_of(interp);
    struct handle *handle = (struct handle *)ckalloc(sizeof *handle);
    *handle = (struct handle){kind, object};
    char name[64];
    snprintf(name, sizeof name, "%s%" PRIu64, kind->name, ++state->handles_made);
    int is_new = 0;
    Tcl_SetHashValue(Tcl_CreateHashEntry(&state->handles, name, &is_new), handle);
    return Tcl_NewStringObj(name, -1);
}

static Tcl_HashEntry *find(Tcl_Interp *interp, const struct ibis_handle_kind *kind, Tcl_Obj *name)
{
    Tcl_HashEntry *entry = Tcl_FindHashEntry(&ibis_state_of(interp)->handles, Tcl_GetString(name));
    if (entry != NULL && ((const struct handle *)Tcl_GetHashValue(entry))->kind == kind)
        return entry;
    ibis_throw_argument(interp, "there is no %s \"%.60s\": it has ended, or never was", kind->name,
                        Tcl_GetString(name));
    return NULL;
}

void *ibis_handle_find(Tcl_Interp *interp, const struct ibis_handle_kind *kind, Tcl_Obj *name)
{
    const Tcl_HashEntry *entry = find(interp, kind, name);
    return entry != NULL ? ((const struct handle *)Tcl_GetHashValue(entry))->object : NULL;
}

ibis_code ibis_handle_destroy(Tcl_Interp *interp, const struct ibis_handle_kind *kind,
                              Tcl_Obj *name)
{
    Tcl_HashEntry *entry = find(interp, kind, name);
    if (entry == NULL)
        return TCL_ERROR;
    destroy(entry);
    return TCL_OK;
}
