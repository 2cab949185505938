/*
 * The collector visits agents, a fixed number at a time, so its requests take constant memory and
 * no node waits for another. A visit goes through the attributes, their ports and their blocks. It
 * halts wherever it first needs something else: a check of the agent's address, or a premise.
 */
#ifndef IBIS_DISCOVER_COLLECT_H
#define IBIS_DISCOVER_COLLECT_H

#include "fabric/subject.h"
#include "request/call.h"

#include <ibis/collect.h>

enum {
    COLLECT_MOST_WANTS = 64,
    COLLECT_VISITS = IBIS_MAX_WINDOW + 32, /* so that silent nodes leave the window no room */
    COLLECT_DEPTH = 4,                     /* requests that a visit leaves with the engine */
};

struct want {
    struct ibis_subject subject;
    uint8_t *chosen; /* a bit for each port, by slot_of */
    bool cable;      /* it is the NodeInfo behind the port, to check the cable */
    bool again;
    bool answered; /* by any agent */
    bool lacking;  /* the saved fabric has none of it, which has been said */
};

enum purpose { READ, READ_PREMISE, CHECK_ROUTE, CHECK_LID, CHECK_LID_BY_ROUTE, CHECK_LID_BY_SA };

struct errand {
    struct ibis_call call;
    struct visit *visit;
    struct want *want; /* on whose behalf */
    const struct ibis_subject *subject;
    struct ibis_node_port *port;
    uint32_t modifier;
    enum purpose purpose;
    bool pending, repeated;
};

/* What a visit has learnt of one of its agent's addresses. */
struct verdict {
    bool failed, reported;
    enum ibis_cause cause;
    char why[IBIS_NOTE_SIZE + IBIS_ROUTE_TEXT_SIZE];
};

struct visit {
    struct ibis_collection *collection;
    struct ibis_node_port *agent; /* NULL: none is left */
    size_t want;
    unsigned number;
    bool measured;
    struct ibis_extent extent;
    uint32_t block;

    unsigned pending;
    bool halted;  /* until its one pending errand is done */
    bool doubted; /* the fabric's premises may be out of date */
    bool begun, has_gap;
    uint8_t renewed; /* a bit for each premise that was read anew */
    struct verdict route, lid;
    enum purpose next_lid_check;
    struct tally {
        uint32_t causes;  /* a bit for each that has been reported */
        uint8_t silences; /* since the latest answer */
        bool sent, answered;
    } tallies[COLLECT_MOST_WANTS];
    struct errand errands[COLLECT_DEPTH];
};

struct ibis_shortfall {
    const struct ibis_node_port *port; /* NULL for the whole fabric */
    const char *attribute;
    char *message;
    size_t order;
    enum ibis_cause cause;
    uint16_t status;
};

struct ibis_collection {
    struct ibis_fabric *fabric;
    const struct ibis_registry *registry;
    struct ibis_port_reference sender;
    bool live, recheck, again, keep;
    uint32_t *modifiers;
    size_t modifier_count;

    uint32_t *first_slots; /* of each node */
    struct want wants[COLLECT_MOST_WANTS];
    size_t want_count;
    struct ibis_subject premises[IBIS_PREMISES], node_record;

    struct visit *visits; /* NULL until it starts */
    size_t visit_count, visiting;
    void (*resume)(struct visit *visit); /* after each answer */
    size_t next_node;
    unsigned next_number;
    int64_t start_us;
    size_t answers;
    bool no_lids, said_no_lids;
    bool only_sa_answers; /* the port may not use QP0 */

    struct ibis_shortfall *gaps;
    size_t gap_count, gap_room;
    bool stopped;
    struct ibis_error error; /* why, unless it is being freed */
};

static inline size_t slot_of(const struct ibis_collection *collection,
                             const struct ibis_node_port *port)
{
    return collection->first_slots[port->node->position] + (size_t)port->number;
}

static inline struct want *want_of(const struct visit *visit)
{
    return &visit->collection->wants[visit->want];
}

/* collect_record.c */
int64_t collect_now(const struct ibis_collection *collection);
/* Stops the collection unless `succeeded`; its error says why. */
bool collect_check(struct ibis_collection *collection, bool succeeded);
/* The message is the node's name, and then the text. */
void collect_gap(struct ibis_collection *collection, const struct ibis_shortfall *gap,
                 bool names_port, const char *format, ...) IBIS_PRINTF(4);
/* Holds the cause in place of the reading. With `why`, it is also a gap, once for the visit. */
void collect_miss(const struct errand *errand, enum ibis_cause cause, uint16_t status,
                  const char *why);

/* collect_visit.c */
/* Sends what it can, and goes on to further agents. */
void collect_proceed(struct visit *visit);

/* collect_errand.c */
/* Sends the errand that is described, on behalf of the visit's present want. */
void collect_send(struct visit *visit, enum purpose purpose, const struct ibis_subject *subject,
                  struct ibis_node_port *port, uint32_t modifier);

/* collect_address.c */
/* Whether the agent's address for that class is confirmed. If not, it is being checked, or the
 * verdict says why it failed. */
bool collect_may_address(struct visit *visit, uint8_t mgmt_class, struct verdict **failure);

/* collect_check.c */
/* Notes why the agent's route or LID cannot be used. */
void collect_condemn(struct visit *visit, enum ibis_fact fact, enum ibis_cause cause,
                     const char *format, ...) IBIS_PRINTF(4);
/* `data` is NULL after a failure, which `cause` and `why` then explain. */
void collect_judge_address(const struct errand *errand, const uint8_t *data, enum ibis_cause cause,
                           const char *why);
/* After any PortInfo. */
void collect_judge_lid(const struct errand *errand);
/* Whether the port's PortInfo leaves its cable to be probed. */
bool collect_needs_probe(const struct errand *errand);
void collect_judge_cable(const struct errand *errand, const uint8_t *node_info);

#endif
