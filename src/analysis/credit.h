/*
 * Credit loops: circles of virtual lanes, each of which may wait for the buffers of the next.
 *
 * A circle of lanes needs a circle of channels, so that is looked for first, in the forwarding
 * tables alone. Only where there is one do the pairs' SLs and the SL-to-VL tables matter. What the
 * fabric lacks of those is taken as SL 0 and as the lane of the SL's number, and the caller is told
 * what to read.
 */
#ifndef IBIS_ANALYSIS_CREDIT_H
#define IBIS_ANALYSIS_CREDIT_H

#include "analysis/routing.h"

/* A host's port holds the reading "PathSLs": for each LID, the SL of the path to it, or one of
 * these. */
enum { IBIS_SL_NO_PATH = 254, IBIS_SL_UNASKED = 255 };

/* A step of the circle, and a flow that goes from it to the next. */
struct ibis_credit_step {
    const struct ibis_node_port *port;
    const struct ibis_node_port *source; /* NULL for a multicast LID */
    uint16_t lid;
    uint8_t lane, sl;
    uint8_t entry; /* the port by which that flow enters this step's switch */
    bool is_sure;  /* its SL and both of its lanes were read */
};

struct ibis_credit_observer {
    void (*step)(void *context, const struct ibis_credit_step *step);
    /* These may be NULL. They get all that may matter and has not been asked for, each once. */
    void (*wants_sl)(void *context, const struct ibis_node_port *source, uint16_t lid);
    void (*wants_lanes)(void *context, const struct ibis_node_port *port, uint8_t entry);
    void *context;
};

struct ibis_credit_summary {
    uint32_t suspects, knots; /* the separate tangles of channels, and of lanes */
    uint64_t unknown_sls, unknown_lanes, pathless;
};

/* Call ibis_find_loops first: a LID that goes round for ever is another fault, and is left out. */
bool ibis_find_credit_loop(const struct ibis_routing *routing, struct ibis_credit_observer observer,
                           struct ibis_credit_summary *summary, struct ibis_error *error);

#endif
