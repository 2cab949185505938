/* What the model holds. Attributes are kept as their bytes, so that any field can be staged. */
#ifndef IBIS_MODEL_STATE_H
#define IBIS_MODEL_STATE_H

#include "mad/layout.h"
#include "model/model.h"

#include <ibis/fields.h>

enum { MODEL_CLASS_VENDOR = 0x0a, MODEL_MELLANOX = 0x0002c9, MODEL_MICROSECONDS = 1000000 };

/* Sets of widths and of speeds, with the bits of fabric/rates.h: a higher bit is a higher rate. */
struct model_rates {
    uint16_t widths, speeds;
};

/* An attribute, or a block of one, that takes memory only once it is written. */
struct model_kept {
    struct model_kept *next;
    uint8_t mgmt_class;
    bool lasting; /* it outlives a reboot */
    uint16_t id;
    uint32_t modifier;
    uint8_t data[];
};

/* A large table, as far as it has been written. */
struct model_table {
    uint8_t *bytes;
    size_t size;
};

struct model_port {
    struct model_node *node;
    struct model_port *peer; /* the far end of its cable, even while that is pulled */
    uint8_t number;
    bool pulled;
    bool up; /* the link carries packets, whatever a staged PortInfo says */
    uint8_t info[IBIS_SMP_DATA_SIZE];
    struct {
        bool supported, enabled, active;
    } fdr10;
    struct model_rates preset; /* what is enabled at power-on */
    struct model_rates cable;  /* the most that its cable carries; 0 is no limit */
    uint64_t guid;
    uint64_t sent, received;  /* MADs that the counters do not show yet */
    int64_t lease_end;        /* 0 while the M_Key's lease is not running */
    struct model_table lanes; /* SL to VL, by the port of entry */
    struct model_kept *kept;
    struct model_growth *growths;
    struct model_flight *traps; /* those not yet repressed */
};

struct model_node {
    struct ibis_model *model;
    char *name; /* as the fabric called it */
    bool is_switch;
    uint8_t port_count;
    uint8_t info[IBIS_NodeInfo_SIZE];
    uint8_t description[IBIS_SMP_DATA_SIZE], switch_info[IBIS_SMP_DATA_SIZE];
    struct model_table unicast, multicast;
    int64_t booted, sampled;
    struct ibis_model_client *clients;
    struct model_loss *losses;
    struct model_fault *faults;
    struct model_defect *defects;
    struct {
        uint32_t depth, pace_us; /* a depth of 0 is no limit */
        int64_t idle_at;
    } vl15;
    struct model_port ports[]; /* by number; an adapter's slot 0 holds what its ports share */
};

struct ibis_model {
    struct model_node **nodes;
    size_t node_count, node_room;
    struct model_port *origin; /* or NULL */
    int64_t now;
    uint64_t random, trap_count;
    uint16_t last_client;

    /* flights.c's own: those due at once, in order, and a heap of later ones. */
    struct model_flight *first, *last, **later;
    size_t later_count, later_room;
    uint64_t serial;
};

static inline uint64_t model_field(const struct model_port *port, ibis_field_id field)
{
    return ibis_get(port->info, field);
}

/* The port that has the LID and the keys: a switch's port 0, or an adapter's own. */
static inline struct model_port *model_end(const struct model_port *port)
{
    return &port->node->ports[port->node->is_switch ? 0 : port->number];
}

static inline uint16_t model_lid(const struct model_port *port)
{
    return (uint16_t)model_field(model_end(port), IBIS_PortInfo_LID);
}

/* `capability` is a bit of PortInfo's masks. */
static inline bool model_claims(const struct model_port *port, ibis_field_id capability)
{
    return model_field(model_end(port), capability) != 0;
}

/* Whether two ports are one to the subnet: the same, or planes of one adapter. */
static inline bool model_same_end(const struct model_port *a, const struct model_port *b)
{
    return a == b || (a->node == b->node && a->guid == b->guid);
}

/* nodes.c */

/* Its attributes are all zero. Fails past the limit of a fabric. */
struct model_node *ibis_model_add_node(struct ibis_model *model, const char *name, bool is_switch,
                                       uint8_t port_count, struct ibis_error *error);
/* By the names of ibis_model_attach. */
struct model_node *ibis_model_find_node(const struct ibis_model *model, const char *name,
                                        struct ibis_error *error);
struct model_port *ibis_model_find_port(struct model_node *node, int number,
                                        struct ibis_error *error);

/* NULL if it was never written. */
uint8_t *ibis_model_kept(const struct model_port *port, uint8_t mgmt_class, uint16_t id,
                         uint32_t modifier);
/* The same, but made of `size` zeros if need be. NULL if memory ran out. */
uint8_t *ibis_model_keep(struct model_port *port, uint8_t mgmt_class, uint16_t id,
                         uint32_t modifier, size_t size, bool lasting);
/* Frees the node's tables, and what its ports keep that is not lasting. */
void ibis_model_forget(struct model_node *node);

/* equipment.c */

/* Fills an empty model with the fabric's nodes and cables. */
bool ibis_model_build(struct ibis_model *model, const struct ibis_fabric *fabric,
                      enum ibis_model_start start, struct ibis_error *error);
/* Gives a node the attributes of a device of that speed, but for the GUIDs of its ports. */
void ibis_model_equip(struct model_node *node, uint64_t guid, uint16_t speed);
/* Puts back what a subnet manager can set. It leaves the links to the caller. */
void ibis_model_power_on(struct model_node *node);
/* Writes the MlnxGeneralInfo that such a device starts with. */
void ibis_model_usual_firmware(const struct model_node *node, uint8_t *data);

/* recorded.c: takes over what the fabric's store holds. */
bool ibis_model_take_readings(struct ibis_model *model, const struct ibis_fabric *fabric,
                              enum ibis_model_start start, struct ibis_error *error);

#endif
