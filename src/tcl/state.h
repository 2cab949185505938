/* What the package keeps for each interpreter, and the handles that scripts hold. */
#ifndef IBIS_TCL_STATE_H
#define IBIS_TCL_STATE_H

#include "mad/layout.h"
#include "tcl/values.h"

#include <sys/queue.h>

enum { IBIS_SHARED_VALUES = 256, IBIS_SHARED_ATTRIBUTES = 2048 };

struct ibis_shared_attribute {
    const struct ibis_layout *layout;
    Tcl_Obj *fields;
    bool numeric;
    uint8_t data[IBIS_MAX_REGISTER];
};

/* The words that all results share. */
enum {
    IBIS_WORD_STATUS,
    IBIS_WORD_OK,
    IBIS_WORD_VALUE,
    IBIS_WORD_LATENCY,
    IBIS_WORD_TRIES,
    IBIS_WORD_ONE,
    IBIS_WORD_WARNING,
    IBIS_WORD_COUNT,
};

struct ibis_state {
    Tcl_HashTable handles;
    uint64_t handles_made;
    LIST_HEAD(, ibis_tcl_port) ports;
    Tcl_Obj *default_port;
    struct ibis_registry registry;
    Tcl_Obj **labels; /* the names in layouts, by their serial numbers, made on first use */
    uint32_t label_room;
    Tcl_Obj *words[IBIS_WORD_COUNT];
    /* Most fields repeat from one reply to the next, so results share the values lately decoded. */
    struct ibis_shared_value {
        uint64_t value;
        Tcl_Obj *object;
    } numbers[IBIS_SHARED_VALUES], guids[IBIS_SHARED_VALUES], latencies[IBIS_SHARED_VALUES];
    /* Whole attributes repeat too, such as empty blocks, and Tcl then builds one dict for all. */
    struct ibis_shared_attribute *attributes[IBIS_SHARED_ATTRIBUTES];
    bool exiting;
};

struct ibis_state *ibis_state_of(Tcl_Interp *interp);

Tcl_Obj *ibis_make_label(struct ibis_state *state, struct ibis_name name);

static inline Tcl_Obj *ibis_label(struct ibis_state *state, struct ibis_name name)
{
    return name.serial < state->label_room && state->labels[name.serial] != NULL
               ? state->labels[name.serial]
               : ibis_make_label(state, name);
}

/* Scripts hold names, never pointers. A name is not used twice in one interpreter. */
struct ibis_handle_kind {
    const char *name;
    void (*release)(void *object); /* if the handle outlives its interpreter */
    bool (*advance)(void *object); /* for work that `run` drives: returns whether it is done */
};

struct ibis_handle {
    const struct ibis_handle_kind *kind;
    void *object;
};

Tcl_Obj *ibis_handle_create(Tcl_Interp *interp, const struct ibis_handle_kind *kind, void *object);
/* NULL for a stale or invented name. */
const struct ibis_handle *ibis_handle_named(struct ibis_state *state, Tcl_Obj *name);
/* The object, or NULL with an error in the interpreter, also for a handle of another kind. */
void *ibis_handle_find(Tcl_Interp *interp, const char *kind, Tcl_Obj *name);
/* Ends a live handle, and leaves its object to the caller. */
void ibis_handle_end(Tcl_Interp *interp, Tcl_Obj *name);

#endif
