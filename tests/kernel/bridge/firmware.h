/*
 * What an adapter's firmware does for /dev/qp0, whatever fabric is behind it. A bridge adds the
 * fabric: it carries the MADs that leave and arrive, and has the node's agents answer questions.
 * A failure ends the program.
 */
#ifndef QP0_FIRMWARE_H
#define QP0_FIRMWARE_H

#include "tests/kernel/module/qp0.h"

#include <stdbool.h>
#include <stdint.h>

/* The bridge stands for equipment, so it shares no definition with the code under test. */
enum {
    AT_BASE_VERSION = 0,
    AT_CLASS = 1,
    AT_CLASS_VERSION = 2,
    AT_METHOD = 3,
    AT_STATUS = 4,
    AT_HOP_POINTER = 6,
    AT_HOP_COUNT = 7,
    AT_TID = 8,
    AT_ATTRIBUTE = 16,
    AT_MODIFIER = 20,
    AT_DR_SLID = 32,
    AT_DATA = 64,
};
enum { MAD_SIZE = 256, SMP_DATA_SIZE = 64, PERMISSIVE_LID = 0xffff };
enum { CLASS_SMP = 0x01, CLASS_PERF = 0x04, CLASS_DIRECTED = 0x81 };
enum { METHOD_GET = 1, METHOD_SET = 2, METHOD_RESPONSE = 0x80 };
enum { NODE_DESCRIPTION = 0x10, NODE_INFO = 0x11, PORT_INFO = 0x15, P_KEY_TABLE = 0x16 };
enum { STATUS_UNSUPPORTED = 0x0c, CAPABILITY_IS_SM = 2 };

struct firmware {
    int device;
    struct qp0_state state;
    unsigned known; /* a bit for each part of state */
    bool plugged, verbose;
};

/* Big-endian numbers. */
uint64_t number_at(const uint8_t *bytes, int offset, int length);
void put_number(uint8_t *bytes, int offset, int length, uint64_t number);
/* Without the direction bit. */
uint16_t mad_status(const uint8_t *mad);

/* With verbose, every record is logged on stderr. */
struct firmware firmware_open(bool verbose);
/* False if the kernel has nothing to say. */
bool firmware_read(const struct firmware *firmware, struct qp0_record *record);
void firmware_write(const struct firmware *firmware, const struct qp0_record *record);

uint16_t firmware_lid(const struct firmware *firmware);
bool firmware_is_sm(const struct firmware *firmware);
void firmware_set_is_sm(struct firmware *firmware, bool on);

/*
 * Takes a reply of the node's own agent, and keeps the kernel's picture of the port up to date.
 * Once it has seen the four attributes above, it creates the adapter and prints "ready".
 */
void firmware_learn(struct firmware *firmware, const uint8_t *reply);

/* For QP0_WIRE: whether the MAD goes onto the cable. If not, it was looped back or dropped. */
bool firmware_transmits(const struct firmware *firmware, const struct qp0_record *record);

/* For QP0_LOCAL: whether the node's agent must answer. If not, the kernel has its verdict. */
bool firmware_needs_agent(const struct firmware *firmware, struct qp0_record *question);
/* Turns a question into its reply, but for the data. */
void firmware_make_reply(struct qp0_record *question, uint16_t status);

#endif
