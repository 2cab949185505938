/* The MAD header, and what differs from one management class to the next. */
#ifndef IBIS_MAD_MAD_H
#define IBIS_MAD_MAD_H

#include "mad/address.h"
#include "mad/bits.h"

#include <ibis/attribute.h>

enum { IBIS_MAD_SIZE = 256, IBIS_HEADER_SIZE = 24, IBIS_SMP_DATA_SIZE = 64 };
enum { IBIS_MAX_OUI = 0xffffff, IBIS_MAX_MESSAGE = 64 << 20 };

/* Byte offsets. */
enum {
    IBIS_AT_BASE_VERSION = 0,
    IBIS_AT_CLASS = 1,
    IBIS_AT_CLASS_VERSION = 2,
    IBIS_AT_METHOD = 3,
    IBIS_AT_STATUS = 4,
    IBIS_AT_HOP_POINTER = 6,
    IBIS_AT_HOP_COUNT = 7,
    IBIS_AT_TID = 8,
    IBIS_AT_TID_LOW = 12,
    IBIS_AT_ATTRIBUTE = 16,
    IBIS_AT_MODIFIER = 20,
    IBIS_AT_RMPP_VERSION = 24,
    IBIS_AT_RMPP_TYPE = 25,
    IBIS_AT_RMPP_FLAGS = 26,
    IBIS_AT_RMPP_STATUS = 27,
    IBIS_AT_RMPP_SEGMENT = 28,
    IBIS_AT_RMPP_LENGTH = 32,
    IBIS_AT_DR_SLID = 32,
    IBIS_AT_DR_DLID = 34,
    IBIS_AT_OUI = 37,
    IBIS_AT_SA_RECORD_SIZE = 44,
    IBIS_AT_SA_COMPONENTS = 48,
    IBIS_AT_SMP_DATA = 64,
    IBIS_AT_INITIAL_PATH = 128,
    IBIS_AT_RETURN_PATH = 192,
};

enum {
    IBIS_CLASS_SMP = 0x01,
    IBIS_CLASS_SA = 0x03,
    IBIS_CLASS_PERF = 0x04,
    IBIS_CLASS_DIRECTED = 0x81,
};

enum {
    IBIS_METHOD_GET = 0x01,
    IBIS_METHOD_SET = 0x02,
    IBIS_METHOD_SEND = 0x03,
    IBIS_METHOD_TRAP = 0x05,
    IBIS_METHOD_REPORT = 0x06,
    IBIS_METHOD_TRAP_REPRESS = 0x07,
    IBIS_METHOD_GET_TABLE = 0x12,
    IBIS_METHOD_GET_TRACE_TABLE = 0x13,
    IBIS_METHOD_GET_MULTI = 0x14,
    IBIS_METHOD_DELETE = 0x15,
    IBIS_METHOD_RESPONSE = 0x80,
};

enum {
    IBIS_STATUS_BUSY = 0x0001,
    IBIS_STATUS_REDIRECT = 0x0002,
    IBIS_STATUS_UNSUPPORTED = 0x000c,
    IBIS_STATUS_BAD_VALUE = 0x001c,
    IBIS_STATUS_CODE = 0x001c, /* the bits that every class shares */
    IBIS_STATUS_DIRECTION = 0x8000,
};

enum { IBIS_RMPP_HEADER_SIZE = 12, IBIS_RMPP_END = IBIS_HEADER_SIZE + IBIS_RMPP_HEADER_SIZE };
enum { IBIS_RMPP_DATA = 1, IBIS_RMPP_ACTIVE = 1, IBIS_RMPP_FIRST = 2, IBIS_RMPP_LAST = 4 };

enum ibis_key {
    IBIS_KEY_NONE,
    IBIS_KEY_M,
    IBIS_KEY_SM,
    IBIS_KEY_B,
    IBIS_KEY_CC,
    IBIS_KEY_VENDOR,
    IBIS_KEY_COUNT,
};

struct ibis_class {
    uint8_t first, last; /* the class numbers that this row covers */
    uint8_t version;
    uint8_t data_offset, data_size;
    uint8_t key; /* an enum ibis_key */
    uint8_t key_offset;
    bool rmpp, has_oui;
};

struct ibis_header {
    uint8_t mgmt_class;
    uint8_t version; /* 0: the class's usual one */
    uint8_t method;
    uint16_t attribute;
    uint32_t modifier;
    uint32_t oui;
    uint64_t key;
};

/* Never NULL: an unknown class has its data straight after the header. */
const struct ibis_class *ibis_class_of(uint8_t mgmt_class);

/* The first byte that data may take: a key may be written over, routing and RMPP may not. */
uint32_t ibis_class_lowest_offset(uint8_t mgmt_class);

/* Whether the class can send `size` bytes in segments. `room` is what one MAD has. */
bool ibis_class_carries(uint8_t mgmt_class, size_t room, size_t size, struct ibis_error *error);

/* Fills 256 bytes. An SMP's class follows the address: directed if that has a route. */
void ibis_mad_build(uint8_t *mad, const struct ibis_header *header,
                    const struct ibis_address *address);

/* Turns a request into its response, keeping the rest as it came. */
void ibis_mad_make_response(uint8_t *mad, uint16_t status);

/* Whether the reply's header fits the request, and it is long enough. If not, says what is wrong.
 */
bool ibis_mad_answers(const uint8_t *request, const uint8_t *reply, size_t length, size_t shortest,
                      struct ibis_error *error);

/* Marks a message of any length for the kernel to send in segments. */
void ibis_mad_start_rmpp(uint8_t *mad);

/* The records of an SA table, and the bytes from one to the next. False if it was cut short. */
bool ibis_table_count(const uint8_t *reply, size_t length, size_t *count, size_t *stride);

/* Gets and SA queries: what a read-only port may send. */
bool ibis_mad_only_reads(const uint8_t *mad);

static inline bool ibis_class_is_smp(uint8_t mgmt_class)
{
    return mgmt_class == IBIS_CLASS_SMP || mgmt_class == IBIS_CLASS_DIRECTED;
}

static inline bool ibis_mad_is_response(const uint8_t *mad)
{
    return (mad[IBIS_AT_METHOD] & IBIS_METHOD_RESPONSE) != 0 ||
           mad[IBIS_AT_METHOD] == IBIS_METHOD_TRAP_REPRESS;
}

static inline bool ibis_mad_gets_reply(const uint8_t *mad)
{
    return !ibis_mad_is_response(mad) && mad[IBIS_AT_METHOD] != IBIS_METHOD_SEND;
}

/* For fields of at most 8 bits. */
static inline uint8_t ibis_get_byte(const uint8_t *data, ibis_field_id field)
{
    return (uint8_t)ibis_get(data, field);
}

/* Without a directed SMP's direction bit. */
static inline uint16_t ibis_mad_status(const uint8_t *mad)
{
    const uint16_t status = (uint16_t)ibis_bytes_get(mad, IBIS_AT_STATUS, 2);
    return mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED ? status & 0x7fff : status;
}

static inline uint16_t ibis_mad_attribute(const uint8_t *mad)
{
    return (uint16_t)ibis_bytes_get(mad, IBIS_AT_ATTRIBUTE, 2);
}

/* The kernel and ibsim both replace the high half. */
static inline uint32_t ibis_mad_tid(const uint8_t *mad)
{
    return (uint32_t)ibis_bytes_get(mad, IBIS_AT_TID_LOW, 4);
}

/* 0 in a class that has none. */
static inline uint32_t ibis_mad_oui(const uint8_t *mad)
{
    return ibis_class_of(mad[IBIS_AT_CLASS])->has_oui
               ? (uint32_t)ibis_bytes_get(mad, IBIS_AT_OUI, 3)
               : 0;
}

#endif
