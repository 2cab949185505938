/*
 * What the parts of the walk share.
 *
 *   walk.c      turns jobs into requests, at the pace that the engine takes them
 *   answers.c   records each answer, and queues the jobs that follow from it
 *   identity.c  decides whether the node behind a port is new, known or a duplicate
 *   review.c    once all is quiet, decides what to ask again, and what is a gap
 */
#ifndef IBIS_FABRIC_WALKER_H
#define IBIS_FABRIC_WALKER_H

#include "fabric/walk.h"

enum job_kind {
    JOB_START,       /* NodeInfo of the first node */
    JOB_PROBE,       /* NodeInfo of whatever is behind the port */
    JOB_DESCRIPTION, /* from here on, the port's own node is asked */
    JOB_SWITCH_INFO,
    JOB_PORT_INFO,
    JOB_VENDOR_INFO,
    JOB_RECHECK,     /* PortInfo after a silent probe: is the link, and our route, still there? */
    JOB_SECOND_PORT, /* PortInfo by an adapter's other port: is this link really its own? */
};

/* One question. It is always on exactly one list, but while it is being handled. */
struct job {
    TAILQ_ENTRY(job) link;
    struct ibis_node_port *port;
    struct flight *flight; /* while the engine has it */
    struct sighting *sighting;
    const struct ibis_node_port *witness; /* the probe goes one hop further, by this port */
    uint32_t tries;                       /* that went unanswered */
    uint16_t status;
    uint8_t kind, cause, rounds;
    bool round_trip; /* sent out through the port's link and back */
    bool skipped;    /* failed unsent, with its node silent */
};

TAILQ_HEAD(jobs, job);

/* A NodeInfo that cannot be placed yet. */
struct sighting {
    struct ibis_node_port *from;
    uint8_t info[IBIS_NODE_INFO_SIZE];
};

/* Who is behind a switch's port that shows the switch's own GUID. */
enum mirror { MIRROR_UNTESTED, MIRROR_ITSELF, MIRROR_NAMESAKE };

/* The walk's knowledge of one port's link. */
struct crossing {
    struct job *probe;
    uint8_t mirror;
    bool probed;
    bool certain;   /* no duplicate GUID can have faked the link */
    bool held;      /* too far away to probe, so far */
    bool rechecked; /* or about to be */
    bool rerouted;  /* the probe went by a route that has since failed */
};

struct loss {
    uint64_t tries, lost; /* of requests that were answered in the end */
};

/* The walk's knowledge of one node. */
struct visit {
    struct ibis_node *node;
    struct jobs jobs;
    TAILQ_ENTRY(visit) link;
    struct loss loss;
    uint32_t distance; /* from the start */
    uint32_t doubted;  /* in which review */
    uint8_t in_flight, silences;
    bool ready;
    struct crossing crossings[];
};

struct ibis_walk {
    struct ibis_engine *engine;
    struct ibis_walk_options options;
    uint64_t local_guid;
    uint64_t mads;
    struct loss loss;
    struct ibis_index conflicts; /* by pass and GUID */
    struct ibis_fabric *earlier; /* the first pass's, during later ones */
    uint32_t passes;
    bool done, failed;
    struct ibis_error error;

    /* The rest belongs to one pass. */
    struct ibis_fabric *fabric;
    struct visit **visits; /* by the nodes' positions */
    size_t visit_count, visit_room;
    struct ibis_index guids;
    TAILQ_HEAD(, visit) ready;
    struct jobs probes, flying, setbacks, parked;
    size_t in_flight;
    uint32_t reviews;
    uint8_t origin_exit; /* after a step back from an adapter: the port that leads to it */
    bool holding, conflicted, full;
};

static inline struct visit *walk_visit(const struct ibis_walk *walk, const struct ibis_node *node)
{
    return walk->visits[node->position];
}

static inline struct crossing *walk_crossing(const struct ibis_walk *walk,
                                             const struct ibis_node_port *port)
{
    return &walk_visit(walk, port->node)->crossings[port->number];
}

/* walk.c. A failure sets walk->failed, and needs no other handling. */
bool walk_check(struct ibis_walk *walk, bool succeeded);
void walk_out_of_memory(struct ibis_walk *walk);
struct visit *walk_add_visit(struct ibis_walk *walk, struct ibis_node *node);
struct job *walk_ask(struct ibis_walk *walk, enum job_kind kind, struct ibis_node_port *port);
void walk_queue(struct ibis_walk *walk, struct job *job, bool first);
void walk_drop(struct ibis_walk *walk, struct job *job);
void walk_recall(struct ibis_walk *walk, struct job *job);
void walk_add_gap(struct ibis_walk *walk, enum job_kind kind, struct ibis_node_port *port,
                  enum ibis_cause cause, uint16_t status);

/* answers.c. The first two take the job over. */
void walk_answered(struct ibis_walk *walk, struct job *job, const uint8_t *reply);
void walk_unanswered(struct ibis_walk *walk, struct job *job);
void walk_survey(struct ibis_walk *walk, struct ibis_node_port *entry, bool is_new);
void walk_probe(struct ibis_walk *walk, struct ibis_node_port *port);

/* identity.c. Those that are given a job take it over. */
void walk_place_start(struct ibis_walk *walk, struct job *job, const uint8_t *info);
void walk_place(struct ibis_walk *walk, struct job *job, const uint8_t *info);
void walk_place_second_port(struct ibis_walk *walk, struct job *job, bool belongs);
/* `info` is NULL if nothing answered. */
void walk_place_witnessed(struct ibis_walk *walk, struct job *job, const uint8_t *info);
void walk_place_parked(struct ibis_walk *walk);
/* What the port itself shows is not the link that it was given. */
void walk_contradicted(struct ibis_walk *walk, struct ibis_node_port *port);

/* review.c */
void walk_review(struct ibis_walk *walk);
void walk_list_gaps(struct ibis_walk *walk);

#endif
