/* The few attribute fields that the walk itself needs. Scripts decode the rest from the bytes. */
#ifndef IBIS_FABRIC_FIELDS_H
#define IBIS_FABRIC_FIELDS_H

#include "mad/bits.h"

enum {
    IBIS_NODE_DESCRIPTION = 0x0010,
    IBIS_NODE_INFO = 0x0011,
    IBIS_SWITCH_INFO = 0x0012,
    IBIS_PORT_INFO = 0x0015,
    IBIS_VENDOR_PORT_INFO = 0xff90,
};

enum { IBIS_NODE_INFO_SIZE = 40, IBIS_M_KEY_SIZE = 8 };
enum { IBIS_STATE_INIT = 2, IBIS_PHYSICAL_LINK_UP = 5, IBIS_PHYSICAL_RECOVERING = 6 };

#define IBIS_AT_BITS(offset, width) ((offset) << 8 | (width))

enum ibis_smp_field {
    NODE_TYPE = IBIS_AT_BITS(16, 8),
    NODE_PORT_COUNT = IBIS_AT_BITS(24, 8),
    NODE_SYSTEM_GUID = IBIS_AT_BITS(32, 64),
    NODE_GUID = IBIS_AT_BITS(96, 64),
    NODE_PORT_GUID = IBIS_AT_BITS(160, 64),
    NODE_DEVICE = IBIS_AT_BITS(240, 16),
    NODE_ENTRY_PORT = IBIS_AT_BITS(288, 8),
    NODE_VENDOR = IBIS_AT_BITS(296, 24),

    SWITCH_ENHANCED_PORT_0 = IBIS_AT_BITS(132, 1),

    PORT_LID = IBIS_AT_BITS(128, 16),
    PORT_HAS_MASK_2 = IBIS_AT_BITS(176, 1),
    PORT_HAS_EXT_SPEEDS = IBIS_AT_BITS(177, 1),
    PORT_ENTRY_PORT = IBIS_AT_BITS(224, 8),
    PORT_WIDTH_ENABLED = IBIS_AT_BITS(232, 8),
    PORT_WIDTH_SUPPORTED = IBIS_AT_BITS(240, 8),
    PORT_WIDTH_ACTIVE = IBIS_AT_BITS(248, 8),
    PORT_SPEED_SUPPORTED = IBIS_AT_BITS(256, 4),
    PORT_STATE = IBIS_AT_BITS(260, 4),
    PORT_PHYSICAL_STATE = IBIS_AT_BITS(264, 4),
    PORT_LMC = IBIS_AT_BITS(277, 3),
    PORT_SPEED_ACTIVE = IBIS_AT_BITS(280, 4),
    PORT_SPEED_ENABLED = IBIS_AT_BITS(284, 4),
    PORT_EXT_2_ACTIVE = IBIS_AT_BITS(449, 2),
    PORT_EXT_2_SUPPORTED = IBIS_AT_BITS(451, 2),
    PORT_EXT_2_ENABLED = IBIS_AT_BITS(453, 3),
    PORT_HAS_EXT_SPEEDS_2 = IBIS_AT_BITS(484, 1),
    PORT_EXT_ACTIVE = IBIS_AT_BITS(496, 4),
    PORT_EXT_SUPPORTED = IBIS_AT_BITS(500, 4),
    PORT_EXT_ENABLED = IBIS_AT_BITS(507, 5),

    VENDOR_FDR10_SUPPORTED = IBIS_AT_BITS(63, 1),
    VENDOR_FDR10_ENABLED = IBIS_AT_BITS(95, 1),
    VENDOR_FDR10_ACTIVE = IBIS_AT_BITS(127, 1),
};

static inline uint64_t ibis_smp_field(const uint8_t *data, enum ibis_smp_field field)
{
    return ibis_bits_get(data, (uint32_t)field >> 8, (uint32_t)field & 0xff);
}

/* For fields of at most 8 bits. */
static inline uint8_t ibis_smp_byte(const uint8_t *data, enum ibis_smp_field field)
{
    return (uint8_t)ibis_smp_field(data, field);
}

#endif
