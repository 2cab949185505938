/* The three ways in which a MAD carries one of NVIDIA's access registers. */
#ifndef IBIS_MAD_CARRIERS_H
#define IBIS_MAD_CARRIERS_H

#include "mad/layout.h"

enum { IBIS_CLASS_REGISTERS = 0x0a, IBIS_REGISTER_BLOCK_SIZE = 220 };
enum { IBIS_STATUS_NO_SUCH_REGISTER = 0x0014, IBIS_STATUS_BAD_PARAMETER = 0x001c };

/* CableInfo's refusals, which are the high byte of a status. */
enum ibis_cable_refusal {
    IBIS_CABLE_BAD_PORT = 1,
    IBIS_CABLE_NO_CAGE,
    IBIS_CABLE_ABSENT,
    IBIS_CABLE_NO_MEMORY,
    IBIS_CABLE_PAGE_TOO_HIGH,
    IBIS_CABLE_BAD_RANGE,
    IBIS_CABLE_BAD_DEVICE,
};

/* In the order in which they are tried. Only the first asks with a Get; the last loads VL15. */
enum ibis_carrier { IBIS_CARRIER_BLOCKS, IBIS_CARRIER_TLV, IBIS_CARRIER_SMP, IBIS_CARRIERS };

struct ibis_carrier_facts {
    const char *name;
    uint8_t mgmt_class, method;
    uint16_t attribute;
    uint16_t largest; /* register, in bytes */
};

/* The row after the last has no name. */
extern const struct ibis_carrier_facts ibis_carriers[IBIS_CARRIERS + 1];

/* What a MAD carries. */
struct ibis_cargo {
    enum ibis_carrier carrier;
    uint16_t id, block;
    uint32_t start, room; /* the bytes of the MAD that the register may take */
    uint32_t size;        /* as many of those as the MAD claims */
    bool query;           /* it is well formed, and asks to read */
};

/* False if the MAD is no carrier. */
bool ibis_carrier_open(const uint8_t *mad, struct ibis_cargo *cargo);
/* Fills in a query, after the header. `index` is the register's start, padded to one block. */
void ibis_carrier_pack(uint8_t *mad, enum ibis_carrier carrier, const struct ibis_layout *layout,
                       const uint8_t *index, uint16_t block);
/* Puts the part of the register that the query asks for in its place, or else the refusal.
 * Returns the status for the MAD's header. */
uint16_t ibis_carrier_answer(uint8_t *mad, const uint8_t *bytes, size_t size, uint16_t refusal);

/* A reply's status. One from within a TLV is in the high byte, above its usual code. */
uint16_t ibis_carrier_status(const uint8_t *reply);
const char *ibis_carrier_status_text(uint16_t status);
/* As ibis_status_text, but it knows the refusals of CableInfo. */
const char *ibis_mad_status_text(const uint8_t *reply, uint16_t status);

/* The newest register with that id, or NULL. */
const struct ibis_layout *ibis_register_with_id(const struct ibis_registry *registry, uint16_t id);
/* The bytes up to the last field of the page that `index` asks for; later blocks need not be read.
 * `mask` has the bits of the index that are known, or is NULL if all are. */
uint16_t ibis_register_extent(const struct ibis_layout *layout, const uint8_t *index,
                              const uint8_t *mask);
/* Why a query that starts with these bytes would change the device, or NULL. */
const char *ibis_register_effect(const struct ibis_registry *registry, uint16_t id,
                                 const uint8_t index[IBIS_REGISTER_BLOCK_SIZE]);
/* Whether the attribute of the MAD decides this, and not its method. If so, `effect` says why the
 * MAD may change the device, or is NULL. */
bool ibis_carrier_judges(const struct ibis_registry *registry, const uint8_t *mad,
                         const char **effect);

#endif
