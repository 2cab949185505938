/* A subnet as a graph. The walk or a reader builds it and seals it; then it is queried. */
#ifndef IBIS_FABRIC_FABRIC_H
#define IBIS_FABRIC_FABRIC_H

#include "fabric/index.h"
#include "mad/mad.h"

#include <ibis/fabric.h>
#include <ibis/fields.h>

enum { IBIS_MAX_NODES = 65536, IBIS_MAX_FABRIC_PORTS = 524288, IBIS_MAX_GAPS = 1 << 21 };
enum { IBIS_MAX_NOTES = 20, IBIS_NOTE_SIZE = 200 };
enum { IBIS_UNKNOWN_LID = -1, IBIS_NODE_ID_SIZE = 32 };

/* Where the facts first came from. Only a walk has raw attributes. */
enum ibis_source {
    IBIS_FROM_WALK,
    IBIS_FROM_TEXT,
    IBIS_FROM_PORTS,
    IBIS_FROM_LST,
    IBIS_FROM_TABLES
};

enum ibis_cause {
    IBIS_GAP_TIMEOUT,
    IBIS_GAP_REFUSED,
    IBIS_GAP_ERROR,
    IBIS_GAP_INVALID,
    IBIS_GAP_CHANGED,
    IBIS_GAP_AMBIGUOUS,
    IBIS_GAP_HOPS,
    IBIS_GAP_LIMIT,
    IBIS_GAP_INTERRUPTED,
    IBIS_GAP_MALFORMED,
    IBIS_GAP_PLANE,
    IBIS_GAP_WARNING,
    IBIS_GAP_UNREAD,      /* nobody asked, or the file does not hold it */
    IBIS_GAP_UNSUPPORTED, /* the node has no such attribute, so nothing is missing */
    IBIS_GAP_UNREACHABLE, /* it has no LID of its own, or no route */
    IBIS_GAP_STALE,       /* the saved node is no longer where it was */
    IBIS_GAP_CABLES,      /* the file holds forwarding tables alone */
    IBIS_GAP_UNSAVED,     /* it was asked of a snapshot, which lacks it */
};

/* What a fabric says of a port, and the live subnet may have changed since. */
enum ibis_fact { IBIS_FACT_ROUTE = 1, IBIS_FACT_LID = 2, IBIS_FACT_CABLE = 4 };

struct ibis_node_port {
    struct ibis_node *node;
    struct ibis_node_port *peer;
    uint8_t *vendor_info;       /* or NULL */
    struct ibis_shelf *shelves; /* store.c's own */
    uint64_t guid;
    int32_t lid;
    uint16_t width, speed; /* see rates.h */
    uint8_t number, lmc;
    uint8_t doubts;             /* routes avoid a link for each request that was lost on it */
    bool present;               /* of an adapter's ports, only those that were reached */
    bool listed;                /* reader.c's own */
    uint8_t confirmed, refuted; /* facts; one that could not be checked is refuted */
    bool has_info;
    uint8_t info[IBIS_SMP_DATA_SIZE];
};

struct ibis_node {
    uint64_t guid, system_guid;
    uint32_t vendor;
    uint16_t device;
    uint8_t type, port_count;
    uint32_t position; /* in the fabric's nodes */
    uint32_t instance; /* from 1 where the GUID is 0 or shared, else 0 */
    char *description; /* NULL if unread */
    char *alias;       /* from a node name map, or NULL */
    bool enhanced_port_0;
    bool has_info, has_raw_description, has_switch_info;
    uint8_t info[IBIS_NodeInfo_SIZE];
    uint8_t raw_description[IBIS_SMP_DATA_SIZE], switch_info[IBIS_SMP_DATA_SIZE];

    struct ibis_route route;
    bool routed;
    struct { /* routes.c's own */
        struct ibis_node *next;
        uint32_t cost;
        bool queued;
    } search;

    struct ibis_node_port ports[]; /* by number, from 0 */
};

/* Something that could not be read. For NodeInfo, it lies behind `port`. */
struct ibis_gap {
    struct ibis_node_port *port; /* slot 0 for a node's own attribute; NULL for the whole walk */
    struct ibis_route route;
    enum ibis_cause cause;
    uint16_t attribute, status;
};

enum ibis_address_kind { IBIS_BY_NODE_GUID, IBIS_BY_PORT_GUID, IBIS_BY_LID, IBIS_ADDRESS_KINDS };

/* An address that several nodes claim. */
struct ibis_duplicate {
    enum ibis_address_kind kind;
    uint64_t value;
    const struct ibis_index_item *ports;
};

struct ibis_fabric {
    struct ibis_node **nodes;
    size_t node_count, node_room;
    size_t port_count, link_count;
    struct ibis_gap *gaps;
    size_t gap_count, gap_room;
    struct ibis_duplicate *duplicates;
    size_t duplicate_count, duplicate_room;

    struct ibis_node_port *origin; /* where the walk started, or NULL */
    struct ibis_node_port *root;   /* all routes pass through it; NULL if there are none */
    struct ibis_route root_route;

    enum ibis_source source;
    int64_t time; /* of the walk, in Unix seconds; 0 if unknown */
    uint64_t mads;
    uint32_t depth;

    /* What a reader has to say of lines of its file. The first few notes are kept. */
    char notes[IBIS_MAX_NOTES][IBIS_NOTE_SIZE];
    size_t note_count;

    struct ibis_index addresses, names; /* lookup.c's own */
    char **stored;                      /* store.c's own */
    size_t stored_count, stored_room;
    size_t sharers; /* each frees it once, besides its owner */
};

/* The words for a code in files and scripts. Tables end with a NULL name. */
struct ibis_term {
    const char *name;
    uint16_t code;
};

extern const struct ibis_term ibis_node_types[], ibis_roles[], ibis_sources[], ibis_causes[],
    ibis_address_kinds[], ibis_walked_attributes[], ibis_port_states[], ibis_physical_states[];

/* NULL if the code has no name. */
const char *ibis_term_name(const struct ibis_term *terms, uint32_t code);
/* In any letter case. NULL if there is none. */
const struct ibis_term *ibis_term_find(const struct ibis_term *terms, const char *name);

struct ibis_fabric *ibis_fabric_create(enum ibis_source source, struct ibis_error *error);

/* Fails with IBIS_FAULT_ARGUMENT past the limits. */
struct ibis_node *ibis_fabric_add_node(struct ibis_fabric *fabric, uint8_t type, uint8_t port_count,
                                       uint64_t guid, struct ibis_error *error);
bool ibis_fabric_add_gap(struct ibis_fabric *fabric, const struct ibis_gap *gap,
                         struct ibis_error *error);
void ibis_fabric_link(struct ibis_fabric *fabric, struct ibis_node_port *a,
                      struct ibis_node_port *b);

void ibis_node_set_info(struct ibis_node *node, const uint8_t *info);
/* Takes `length` bytes, or those before a NUL. */
bool ibis_node_describe(struct ibis_node *node, const void *text, size_t length,
                        struct ibis_error *error);
bool ibis_node_set_raw_description(struct ibis_node *node, const uint8_t *data,
                                   struct ibis_error *error);
void ibis_node_set_switch_info(struct ibis_node *node, const uint8_t *data);
/* Leaves the M_Key out. */
void ibis_node_port_set_info(struct ibis_node_port *port, const uint8_t *data);
bool ibis_node_port_set_vendor_info(struct ibis_node_port *port, const uint8_t *data,
                                    struct ibis_error *error);

/* Whether a PortInfo shows a link that SMPs can cross. */
bool ibis_port_info_is_up(const uint8_t *info);

/* A switch's port 0, or an adapter's first port that is present; failing that, slot 0. */
struct ibis_node_port *ibis_node_main_port(struct ibis_node *node);
void ibis_node_id(const struct ibis_node *node, char id[IBIS_NODE_ID_SIZE]);

/* The port whose agents answer for this one: a switch's port 0, or an adapter's port itself. */
static inline struct ibis_node_port *ibis_agent_of(const struct ibis_node_port *port)
{
    struct ibis_node *node = port->node;
    if (node->type == IBIS_SWITCH)
        return node->ports;
    return port->number > 0 ? &node->ports[port->number] : ibis_node_main_port(node);
}

static inline void ibis_fact_judge(struct ibis_node_port *port, enum ibis_fact fact, bool holds)
{
    port->confirmed = (uint8_t)(holds ? port->confirmed | fact : port->confirmed & ~fact);
    port->refuted = (uint8_t)(holds ? port->refuted & ~fact : port->refuted | fact);
}

/* After a walk: every fact counts as confirmed. */
void ibis_fabric_trust(struct ibis_fabric *fabric);

/* Each link has exactly one first end. */
static inline bool ibis_is_first_end(const struct ibis_node_port *port)
{
    const struct ibis_node_port *peer = port->peer;
    return peer != NULL && (port->node == peer->node ? port->number <= peer->number
                                                     : port->node->position < peer->node->position);
}

static inline bool ibis_lid_is_assigned(int32_t lid)
{
    return lid > 0 && lid <= IBIS_MAX_UNICAST_LID;
}

/* Makes room for one more element. Returns the array, perhaps moved, or NULL. */
void *ibis_grow(void *array, size_t count, size_t *room, size_t size, struct ibis_error *error);

#endif
