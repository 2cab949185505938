/* What a walk knows, beside the fabric that it fills. walk.c describes the parts that share it. */
#ifndef IBIS_DISCOVER_STATE_H
#define IBIS_DISCOVER_STATE_H

#include "engine/engine.h"
#include "fabric/fabric.h"

#include <ibis/discover.h>

struct ibis_walk_options {
    struct ibis_route start;
    uint32_t max_hops;  /* from the start */
    uint32_t max_nodes; /* at most IBIS_MAX_NODES */
    uint64_t m_key;
    bool own_key;        /* it was given for this walk, so it wins over a key file */
    uint32_t timeout_ms; /* as in a request */
    int32_t retries;
};

enum query_kind {
    QUERY_START,       /* NodeInfo of the first node */
    QUERY_PROBE,       /* NodeInfo of whatever is behind the port */
    QUERY_DESCRIPTION, /* from here on, the port's own node is asked */
    QUERY_SWITCH_INFO,
    QUERY_PORT_INFO,
    QUERY_VENDOR_INFO,
    QUERY_STILL_UP,    /* PortInfo after a silent probe: are the link and our route still there? */
    QUERY_SECOND_PORT, /* PortInfo through an adapter's other port: is this link really its own? */
    QUERY_PLANE,       /* likewise, of a port that was not reached: is it a plane that is up? */
};

/* One Get. It is on exactly one list, except while its answer is being handled. */
struct query {
    TAILQ_ENTRY(query) link;
    struct ibis_node_port *port;
    struct ibis_transaction *request; /* while the engine has it */
    struct ibis_node_port *from;      /* where `node_info` was seen from; NULL if there is none */
    uint32_t lost_tries;
    uint16_t status;
    uint8_t kind, cause, rounds;
    uint8_t onward;      /* a loopback test: the probe goes on by this port; else 0 */
    bool round_trip;     /* sent out through the port's link and back */
    bool skipped;        /* not sent, because its node was silent */
    uint8_t node_info[]; /* a probe's answer, until it is known whose it is */
};

TAILQ_HEAD(queries, query);

enum loopback { LOOPBACK_UNTESTED, LOOPBACK_YES, LOOPBACK_NO };

struct port_notes {
    struct query *probe; /* until it has been dealt with */
    uint8_t loopback;
    bool probed, too_far;
    bool confirmed; /* no duplicate GUID can have faked the link */
    bool rechecked; /* by a QUERY_STILL_UP */
    bool rerouted;  /* the probe went by a route that has since failed */
};

struct loss {
    uint64_t tries, lost; /* of queries that were answered in the end */
};

struct node_notes {
    struct queries waiting;
    TAILQ_ENTRY(node_notes) turn;
    struct loss loss;
    uint32_t distance;   /* from the start, in links */
    uint32_t doubted_in; /* the latest round in which its route failed */
    uint8_t in_flight, timeouts_in_a_row;
    bool has_turn;
    struct port_notes ports[];
};

struct ibis_walk {
    struct ibis_port_reference sender;
    struct ibis_walk_options options;
    struct ibis_local_port local;
    uint64_t mads;
    struct loss loss;
    struct ibis_index conflicts;    /* GUIDs that contradicted themselves, by pass */
    struct ibis_fabric *first_pass; /* during later ones */
    uint32_t pass;
    bool done, failed;
    struct ibis_error error;

    /* The rest belongs to one pass. */
    struct ibis_fabric *fabric;
    struct ibis_index guids;
    TAILQ_HEAD(, node_notes) turns;
    struct queries probes, sent, unanswered, deferred;
    size_t in_flight, notes_count, nodes_asked_for_planes;
    uint32_t round;
    uint8_t port_to_origin; /* after a step back from an adapter: the port that leads to it */
    bool any_too_far, any_conflict, full;
    struct node_notes *notes[]; /* by the nodes' positions; room for options.max_nodes */
};

static inline struct node_notes *node_notes(const struct ibis_walk *walk,
                                            const struct ibis_node *node)
{
    return walk->notes[node->position];
}

static inline struct port_notes *port_notes(const struct ibis_walk *walk,
                                            const struct ibis_node_port *port)
{
    return &node_notes(walk, port->node)->ports[port->number];
}

static inline bool asks_own_node(const struct query *query)
{
    return query->kind > QUERY_PROBE;
}

static inline bool is_seen_down(const struct ibis_node_port *port)
{
    return port->has_info && !ibis_port_info_is_up(port->info);
}

/* A step that fails has filled walk->error and ends the walk; it needs no other handling. */
static inline bool walk_check(struct ibis_walk *walk, bool succeeded)
{
    walk->failed |= !succeeded;
    return succeeded;
}

static inline bool walk_check_memory(struct ibis_walk *walk, bool allocated)
{
    if (!walk_check(walk, allocated))
        ibis_fail_memory(&walk->error);
    return allocated;
}

#endif
