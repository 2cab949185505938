/* An attribute as a fabric holds it: which ports have it, and in how many blocks. */
#ifndef IBIS_FABRIC_SUBJECT_H
#define IBIS_FABRIC_SUBJECT_H

#include "fabric/store.h"

/* The attributes that tell whether a port has another, and how large that is. */
enum ibis_premise {
    IBIS_NO_PREMISE,
    IBIS_PREMISE_NODE_INFO,
    IBIS_PREMISE_SWITCH_INFO,
    IBIS_PREMISE_AGENT_INFO, /* the PortInfo of a switch's port 0, or of the adapter's port */
    IBIS_PREMISE_PORT_INFO,
    IBIS_PREMISE_PERF_CLASS,
    IBIS_PREMISES,
};

extern const char *const ibis_premise_names[IBIS_PREMISES];

struct ibis_subject {
    const struct ibis_layout *layout;
    const struct ibis_modifier *selector; /* of the port; NULL if the agent has only one reading */
    const struct ibis_rule *rule;
    uint32_t preset; /* the modifier where none is given */
    uint8_t mgmt_class;
    bool sums;    /* "AllPorts:NAME", a switch's sum over its ports */
    bool earlier; /* "Earlier:NAME", the reading before the latest */
    char name[IBIS_STORED_NAME_SIZE];
};

/* The modifiers of one port's readings, in rising order. */
struct ibis_extent {
    enum ibis_premise missing; /* if set, nothing else is known */
    bool unsupported;
    uint32_t count, first, step;
    uint32_t run, run_step; /* after every `run` modifiers, the next run starts `run_step` higher */
    uint32_t skipped;       /* bits of the first indexes, for blocks that the port lacks */
    const struct ibis_layout
        *ranges; /* if set, its modifiers' ranges take the place of the steps */
};

/* How many readings a port has of a declared attribute: one for each value of the modifiers that
 * have a range. 0 if a modifier is required, and a fabric cannot go through its values. */
uint32_t ibis_layout_instances(const struct ibis_layout *layout);

/* The name is a layout's, perhaps after "CLASS:", "AllPorts:" or "Earlier:". */
bool ibis_subject_named(const struct ibis_registry *registry, const char *name,
                        struct ibis_subject *subject, struct ibis_error *error);

/* For a name that has no layout, such as a register's: each port holds its own, of unknown size. */
void ibis_subject_bare(const char *name, struct ibis_subject *subject);

/* The port that holds the subject for this one. */
struct ibis_node_port *ibis_subject_holder(const struct ibis_fabric *fabric,
                                           const struct ibis_subject *subject,
                                           const struct ibis_node_port *port);
struct ibis_extent ibis_subject_extent(const struct ibis_fabric *fabric,
                                       const struct ibis_subject *subject,
                                       const struct ibis_node_port *holder);
/* False for a block that is skipped. */
bool ibis_extent_at(const struct ibis_extent *extent, uint32_t index, uint32_t *modifier);

/* As ibis_store_get at the holder, but what a port cannot have is unsupported and not unread. */
struct ibis_reading ibis_subject_get(const struct ibis_fabric *fabric,
                                     const struct ibis_subject *subject,
                                     const struct ibis_node_port *port, uint32_t modifier);
/* Whether the holder has every block. */
bool ibis_subject_is_whole(const struct ibis_fabric *fabric, const struct ibis_subject *subject,
                           const struct ibis_node_port *holder);

/* Whether a sweep of the whole fabric takes in this port. It spares the tables of empty ports. */
bool ibis_subject_sweeps(const struct ibis_subject *subject, const struct ibis_node_port *port);
/* The premise that the subnet manager may change, so that an old one is of no use. */
enum ibis_premise ibis_subject_moving_premise(const struct ibis_subject *subject);
/* The port's number as a request carries it. */
uint8_t ibis_subject_port_number(const struct ibis_subject *subject,
                                 const struct ibis_node_port *holder);
/* Whether a refusal with this status means only that the port has no such attribute. */
bool ibis_subject_excuses(const struct ibis_subject *subject, const struct ibis_node_port *holder,
                          uint16_t status);

#endif
