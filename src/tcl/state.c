#include "tcl/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATE_KEY "ibis"

static void release_handles(struct ibis_state *state)
{
    Tcl_HashSearch search;
    /* A release ends no other handle, so the search stays valid. */
    for (Tcl_HashEntry *entry = Tcl_FirstHashEntry(&state->handles, &search); entry != NULL;
         entry = Tcl_NextHashEntry(&search)) {
        struct ibis_handle *handle = Tcl_GetHashValue(entry);
        Tcl_DeleteHashEntry(entry);
        handle->kind->release(handle->object);
        ckfree(handle);
    }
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
    (void)interp;
    struct ibis_state *state = data;
    Tcl_DeleteThreadExitHandler(on_exit_command, state);
    release_handles(state);
    Tcl_DeleteHashTable(&state->handles);
    ibis_registry_clear(&state->registry);
    for (size_t i = 0; i < IBIS_WORD_COUNT; i++)
        ibis_replace(&state->words[i], NULL);
    ibis_replace(&state->default_port, NULL);
    for (size_t i = 0; i < state->label_room; i++)
        ibis_replace(&state->labels[i], NULL);
    for (size_t i = 0; i < IBIS_SHARED_VALUES; i++) {
        ibis_replace(&state->numbers[i].object, NULL);
        ibis_replace(&state->guids[i].object, NULL);
        ibis_replace(&state->latencies[i].object, NULL);
    }
    for (size_t i = 0; i < IBIS_SHARED_ATTRIBUTES; i++) {
        if (state->attributes[i] != NULL)
            ibis_replace(&state->attributes[i]->fields, NULL);
        free(state->attributes[i]);
    }
    ckfree(state->labels);
    ckfree(state);
}

struct ibis_state *ibis_state_of(Tcl_Interp *interp)
{
    struct ibis_state *state = Tcl_GetAssocData(interp, STATE_KEY, NULL);
    if (state != NULL)
        return state;
    state = memset(ckalloc(sizeof *state), 0, sizeof *state);
    state->registry = ibis_built_in;
    Tcl_InitHashTable(&state->handles, TCL_STRING_KEYS);
    static const char *const words[IBIS_WORD_COUNT] = {"status", "ok", "value",  "latency",
                                                       "tries",  "1",  "warning"};
    for (size_t i = 0; i < IBIS_WORD_COUNT; i++)
        ibis_replace(&state->words[i], Tcl_NewStringObj(words[i], -1));
    Tcl_SetAssocData(interp, STATE_KEY, delete_state, state);
    Tcl_CreateThreadExitHandler(on_exit_command, state);
    return state;
}

Tcl_Obj *ibis_make_label(struct ibis_state *state, struct ibis_name name)
{
    if (name.serial >= state->label_room) {
        const uint32_t room = 2 * name.serial + 1;
        state->labels = (Tcl_Obj **)ckrealloc(state->labels, room * sizeof(Tcl_Obj *));
        while (state->label_room < room)
            state->labels[state->label_room++] = NULL;
    }
    ibis_replace(&state->labels[name.serial], ibis_new_string(name.text));
    return state->labels[name.serial];
}

Tcl_Obj *ibis_handle_create(Tcl_Interp *interp, const struct ibis_handle_kind *kind, void *object)
{
    struct ibis_state *state = ibis_state_of(interp);
    struct ibis_handle *handle = (struct ibis_handle *)ckalloc(sizeof *handle);
    *handle = (struct ibis_handle){kind, object};
    char name[64];
    snprintf(name, sizeof name, "%s%" PRIu64, kind->name, ++state->handles_made);
    int is_new = 0;
    Tcl_SetHashValue(Tcl_CreateHashEntry(&state->handles, name, &is_new), handle);
    return Tcl_NewStringObj(name, -1);
}

const struct ibis_handle *ibis_handle_named(struct ibis_state *state, Tcl_Obj *name)
{
    const Tcl_HashEntry *entry = Tcl_FindHashEntry(&state->handles, Tcl_GetString(name));
    return entry != NULL ? Tcl_GetHashValue(entry) : NULL;
}

void *ibis_handle_find(Tcl_Interp *interp, const char *kind, Tcl_Obj *name)
{
    const struct ibis_handle *handle = ibis_handle_named(ibis_state_of(interp), name);
    if (handle != NULL && strcmp(handle->kind->name, kind) == 0)
        return handle->object;
    ibis_throw_argument(interp, "there is no %s \"%.60s\": it has ended, or never was", kind,
                        Tcl_GetString(name));
    return NULL;
}

void ibis_handle_end(Tcl_Interp *interp, Tcl_Obj *name)
{
    Tcl_HashEntry *entry = Tcl_FindHashEntry(&ibis_state_of(interp)->handles, Tcl_GetString(name));
    ckfree(Tcl_GetHashValue(entry));
    Tcl_DeleteHashEntry(entry);
}
