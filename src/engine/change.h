/* Read, change, write: two requests that complete as one. */
#ifndef IBIS_ENGINE_CHANGE_H
#define IBIS_ENGINE_CHANGE_H

#include "engine/engine.h"
#include "mad/patch.h"

struct ibis_change {
    const struct ibis_layout *layout;
    struct ibis_patch patch;
    struct ibis_override override; /* of the Set alone */
    bool writing;                  /* the Get is done */

    /* The engine's own. */
    struct ibis_port *port;
    struct ibis_transaction *request;
    ibis_completion *complete;
    void *context;
    uint64_t target;
    struct ibis_change *prev, *next;
    bool started;
};

/*
 * The request holds the Set's header. Changes of one attribute at one address take turns, so that
 * none writes back what another has just replaced.
 */
bool ibis_change_submit(struct ibis_port *port, struct ibis_change *change,
                        struct ibis_transaction *request, struct ibis_error *error);
void ibis_change_cancel(struct ibis_change *change);

#endif
