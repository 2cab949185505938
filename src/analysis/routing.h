/* The forwarding tables that a fabric holds, laid out for following packets through them. */
#ifndef IBIS_ANALYSIS_ROUTING_H
#define IBIS_ANALYSIS_ROUTING_H

#include "fabric/fabric.h"

enum { IBIS_NO_ROUTE = 255, IBIS_FIRST_MLID = IBIS_MAX_UNICAST_LID + 1, IBIS_LID_COUNT = 1 << 16 };

struct ibis_switch {
    const struct ibis_node *node;
    uint8_t *unicast; /* NULL unless every block was read */
    uint32_t unicast_size;
    bool has_multicast;
    uint16_t *masks; /* for each group, a mask for every 16 ports */
    uint32_t group_count;
    uint32_t first_channel; /* a channel is a switch's port, as packets leave by it */
    uint32_t host_count;    /* of hosts' and routers' ports with an Active link to it */
};

struct ibis_routing {
    const struct ibis_fabric *fabric;
    struct ibis_switch *switches; /* by position: a sealed fabric has its switches first */
    uint32_t switch_count, channel_count, group_count;
    const struct ibis_node_port **channels;
    uint32_t *onward; /* for each channel, the switch that its Active link leads to, or none */
    uint32_t top_lid;
    const struct ibis_node_port *owners[IBIS_FIRST_MLID];
    bool loops[IBIS_LID_COUNT]; /* the LIDs in which ibis_find_loops found one */
};

enum ibis_route_fault {
    IBIS_ROUTE_NONE,     /* the table has no entry */
    IBIS_ROUTE_TO_SELF,  /* port 0, for a LID that is not the switch's */
    IBIS_ROUTE_NO_PORT,  /* a port above the switch's last */
    IBIS_ROUTE_NO_LINK,  /* a port that is down */
    IBIS_ROUTE_INACTIVE, /* a link that is not Active */
    IBIS_ROUTE_STRAY,    /* an adapter that has another LID */
    IBIS_ROUTE_NO_GROUP, /* a switch that has no entry for the multicast LID */
    IBIS_ROUTE_LOOP,
    IBIS_ROUTE_SOUND,
};

/* An exit is a switch's position times 256, plus the number of a port that it may lack. */
struct ibis_route_finding {
    enum ibis_route_fault fault;
    const uint32_t *exits; /* one, or those of a loop in order */
    size_t exit_count;
    const uint16_t *lids;
    size_t lid_count;
};

struct ibis_route_observer {
    void (*found)(void *context, const struct ibis_route_finding *finding);
    void *context;
};

/* It points into the fabric, which must not change while it lasts. */
struct ibis_routing *ibis_routing_create(const struct ibis_fabric *fabric,
                                         const struct ibis_registry *registry, bool multicast,
                                         struct ibis_error *error);
void ibis_routing_free(struct ibis_routing *routing);

/* Each is reported where it is, and not at the switches that only send packets there. */
bool ibis_find_dead_ends(const struct ibis_routing *routing, struct ibis_route_observer observer,
                         struct ibis_error *error);
bool ibis_find_loops(struct ibis_routing *routing, struct ibis_route_observer observer,
                     struct ibis_error *error);

/* The paths from every host's port to each LID of every other. */
struct ibis_balance {
    uint64_t *paths;        /* for each channel */
    uint32_t *destinations; /* for each channel, the LIDs that those paths lead to */
    uint64_t *lengths;      /* by the number of switches on the way, up to `switch_count` */
    uint64_t lost;          /* those that do not arrive */
    uint64_t unknown;       /* those that meet a table that was not read */
};

bool ibis_balance_count(const struct ibis_routing *routing, struct ibis_balance *balance,
                        struct ibis_error *error);
void ibis_balance_clear(struct ibis_balance *balance);

/* A link whose state is unknown, as in a text file, counts as Active. */
bool ibis_link_is_active(const struct ibis_node_port *port);
bool ibis_port_has_lid(const struct ibis_node_port *port, uint32_t lid);
/* Whether jobs send from it: it is neither a switch's nor an aggregation node's. */
bool ibis_is_host_port(const struct ibis_node_port *port);

static inline uint32_t ibis_exit_of(const struct ibis_node_port *port)
{
    return port->node->position << 8 | port->number;
}

static inline uint8_t ibis_unicast_entry(const struct ibis_switch *at, uint32_t lid)
{
    return lid < at->unicast_size ? at->unicast[lid] : IBIS_NO_ROUTE;
}

/* The channel by which a switch sends a LID on. Without a way on, that of its port 0. */
static inline uint32_t ibis_channel_toward(const struct ibis_routing *routing, uint32_t position,
                                           uint32_t lid)
{
    const struct ibis_switch *at = &routing->switches[position];
    const uint8_t number = ibis_unicast_entry(at, lid);
    return at->first_channel +
           (number != IBIS_NO_ROUTE && number <= at->node->port_count ? number : 0);
}

static inline bool ibis_leads_on(const struct ibis_routing *routing, uint32_t channel)
{
    return routing->onward[channel] < routing->switch_count;
}

static inline uint32_t ibis_mask_count(const struct ibis_switch *at)
{
    return at->node->port_count / 16U + 1;
}

/* The first port from `number` on that the group is copied to, or -1. */
int ibis_next_member(const struct ibis_switch *at, uint32_t group, int number);

#endif
