/* Packets on their way, and the order in which the model takes them up. */
#ifndef IBIS_MODEL_FLIGHTS_H
#define IBIS_MODEL_FLIGHTS_H

#include "model/state.h"

enum model_stage {
    MODEL_LEAVING,   /* `port` is to send it */
    MODEL_ARRIVED,   /* `client` is to get it */
    MODEL_REPEATING, /* a trap, of which `port` is to send a copy */
    MODEL_REPRESSED,
};

/* Bits to replace in a MAD's header. */
struct model_header_patch {
    uint8_t value[IBIS_HEADER_SIZE], mask[IBIS_HEADER_SIZE];
};

struct model_flight {
    struct model_flight *next, *next_trap;
    int64_t due;
    uint64_t serial;
    enum model_stage stage;
    struct model_port *port; /* where it is: the port that it leaves by, or entered by */
    uint16_t client;
    uint16_t slid, dlid, pkey;
    uint8_t sl;
    uint32_t source_qp, qp;
    struct ibis_grh grh;            /* with the GID of its destination */
    uint8_t sgid[IBIS_GID_SIZE];    /* if it has a GRH */
    struct model_header_patch lies; /* told on delivery, so that they cannot lead it astray */
    size_t length;
    uint8_t mad[];
};

/* Zeroed, with room for at least a whole MAD. NULL if memory ran out. */
struct model_flight *ibis_model_new_flight(struct model_port *port, size_t length);
/* Takes it over. If memory runs out the packet is lost, and the result is false. */
bool ibis_model_schedule(struct model_flight *flight, enum model_stage stage, int64_t wait_us);
void ibis_model_drop_flights(struct ibis_model *model);

/* forward.c: moves it to the port at which it enters its destination. False if it was dropped. */
bool ibis_model_travel(struct model_flight *flight);

/* partitions.c */

/* The entry of the port's table that can talk to this P_Key, a full member's first; or 0. */
uint16_t ibis_model_partner_key(const struct model_port *port, uint16_t pkey);
bool ibis_model_has_pkey(const struct model_port *port, uint16_t pkey);
/* For a switch's port that enforces partitions: whether the packet may pass. Counts it if not. */
bool ibis_model_lets_pass(struct model_port *port, uint16_t pkey, bool inbound);
/* Whether its destination takes its P_Key, which becomes the destination's own. */
bool ibis_model_admits(struct model_flight *flight);

/* traps.c */

enum {
    MODEL_TRAP_LINK_STATE = 128,
    MODEL_TRAP_LOCAL_CHANGE = 144,
    MODEL_TRAP_BAD_M_KEY = 256,
    MODEL_TRAP_BAD_P_KEY = 257,
};

void ibis_model_trap_link_state(struct model_node *node);
/* `changes` has bits of the notice's ChangeFlags; with none, the capability mask has changed. */
void ibis_model_trap_local_change(struct model_port *end, uint16_t changes);
void ibis_model_trap_bad_m_key(struct model_port *end, const struct model_flight *offender);
void ibis_model_trap_bad_p_key(struct model_port *end, const struct model_flight *offender);
void ibis_model_repeat_trap(struct model_flight *trap);
/* Sends now, out of turn, each trap that waits to be repressed. Returns their number. */
size_t ibis_model_hurry_traps(const struct model_node *node);
/* Ends the trap that this TrapRepress names or, with NULL, all of the port's. */
void ibis_model_repress(struct model_port *end, const uint8_t *mad);

#endif
