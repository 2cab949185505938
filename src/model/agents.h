/* The built-in agents. Each file has a table of the attributes that it answers. */
#ifndef IBIS_MODEL_AGENTS_H
#define IBIS_MODEL_AGENTS_H

#include "model/flights.h"

enum {
    MODEL_OK = 0,
    MODEL_NO_MEMORY = IBIS_STATUS_BUSY,
    MODEL_BAD_VERSION = 0x0004,
    MODEL_BAD_METHOD = 0x0008,
    MODEL_BAD_ATTRIBUTE = IBIS_STATUS_UNSUPPORTED,
    MODEL_BAD_VALUE = 0x001c,
};

enum { MODEL_DATA_ROOM = IBIS_MAX_DATA };

struct model_request {
    struct model_node *node;
    struct model_port *entry; /* the port that it came in by */
    struct model_port
        *port;          /* whose attribute it is: the agent's own, until `get` says otherwise */
    uint8_t mgmt_class; /* IBIS_CLASS_SMP for either kind of SMP */
    uint16_t id;
    uint32_t modifier;
    const uint8_t *given; /* the request's data */
    uint8_t *data;        /* the answer's, all zero at first; both have MODEL_DATA_ROOM bytes */
    bool is_set;
    bool staged;     /* a Set from outside the fabric, which takes every field as it is */
    bool hides_key;  /* the sender may not see the M_Key */
    bool last_block; /* `get` found that a table ends here */
};

/* Returns the MAD's status. */
typedef uint16_t model_method(struct model_request *request);

enum { MODEL_SWITCH_ONLY = 1, MODEL_NO_MODIFIER = 2, MODEL_READ_ONLY = 4, MODEL_MELLANOX_ONLY = 8 };

/*
 * `get` checks the modifier and writes the answer. A Set runs `get`, then `set`, and then `get`
 * again, so `set` has a sound modifier and the present values in `data`. A `set` that refuses
 * changes nothing. Without one, `get` answers Sets too. A table ends with a NULL `get`.
 */
struct model_attribute {
    uint8_t mgmt_class;
    uint16_t id;
    unsigned traits;
    model_method *get, *set;
};

extern const struct model_attribute ibis_model_node_attributes[], ibis_model_port_attributes[],
    ibis_model_table_attributes[], ibis_model_perf_attributes[], ibis_model_mellanox_attributes[];

/* staged.c: for an attribute that no table has, but that was staged or recorded. */
extern const struct model_attribute ibis_model_staged_attribute;

static inline uint8_t model_class_of(uint8_t mgmt_class)
{
    return ibis_class_is_smp(mgmt_class) ? IBIS_CLASS_SMP : mgmt_class;
}

static inline uint64_t model_m_key_of(const uint8_t *smp)
{
    return ibis_bytes_get(smp, ibis_class_of(IBIS_CLASS_SMP)->key_offset, 8);
}

static inline void model_count_violation(struct model_port *end, ibis_field_id counter)
{
    if (model_field(end, counter) < UINT16_MAX)
        ibis_put(end->info, counter, model_field(end, counter) + 1);
}

/* A built-in layout, or NULL. */
static inline const struct ibis_layout *ibis_model_layout(uint8_t mgmt_class, uint16_t id)
{
    return ibis_layout_find(NULL, mgmt_class, id, 0);
}

/* receive.c: takes over a packet that has reached its node. */
void ibis_model_receive(struct model_flight *flight);

/* agents.c */

/* Answers a Get or a Set, with the node's defects. */
uint16_t ibis_model_answer(struct model_request *request);
/*
 * These read and write a port's attribute from outside the fabric, where no key, fault or defect
 * applies. The port's number is put into the modifier or the data, if the layout has a place for
 * it.
 */
uint16_t ibis_model_peek(struct model_port *port, const struct ibis_layout *layout,
                         uint8_t mgmt_class, uint32_t modifier, uint8_t data[MODEL_DATA_ROOM]);
uint16_t ibis_model_stage(struct model_port *port, const struct ibis_layout *layout,
                          uint8_t mgmt_class, uint32_t modifier, const uint8_t *data, size_t size);
/* For `get`: makes `port` the one of that number. 0 on an adapter is the port of entry. */
uint16_t ibis_model_select_port(struct model_request *request, uint32_t number);
/* For `get`: copies what `port` keeps under that modifier. False if it keeps nothing. */
bool ibis_model_recall(struct model_request *request, uint32_t modifier);
/* For `set`: has `port` keep these bytes. */
uint16_t ibis_model_remember(struct model_request *request, uint32_t modifier, const uint8_t *data,
                             bool lasting);

/* keys.c: whether an SMP's M_Key lets it through. Sets `hidden` if it may not see the key. */
bool ibis_model_check_key(const struct model_flight *flight, bool *hidden);
/* Ends the protection if the lease has run out. */
void ibis_model_check_lease(struct model_port *end);

/* portinfo.c: puts back the fields that a subnet manager sets. */
void ibis_model_reset_port_info(struct model_port *port);

/* tables.c: the virtual lane on which a packet leaves this port. */
uint8_t ibis_model_lane(const struct model_port *out, uint8_t in, uint8_t sl);

#endif
