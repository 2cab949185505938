/* What the package keeps for each interpreter. */
#ifndef IBIS_SWIG_STATE_H
#define IBIS_SWIG_STATE_H

#include "mad/layout.h"
#include "swig/binding.h"

enum { IBIS_SHARED_VALUES = 256 };

/* Most fields repeat from one reply to the next, so results share the values lately decoded. */
struct ibis_shared_values {
    struct ibis_shared_value {
        uint64_t value;
        Tcl_Obj *object;
    } numbers[IBIS_SHARED_VALUES], guids[IBIS_SHARED_VALUES];
};

struct ibis_state {
    Tcl_HashTable handles;
    uint64_t handles_made;
    struct ibis_registry registry;
    const struct ibis_layout *latest_layout; /* batches name the same one again and again */
    Tcl_Obj *labels;                         /* keeps the names in layouts alive */
    Tcl_Obj *status_word, *ok_word, *value_word;
    Tcl_Obj *default_port;
    struct ibis_shared_values *shared;
    bool exiting;
    bool sealed; /* the built-in layouts are all declared */
};

struct ibis_state *ibis_state_of(Tcl_Interp *interp);

#endif
