/*
 * A kernel module for throwaway guests: InfiniBand adapters that have only QP0 and QP1, and whose
 * firmware and cable are a program. qp0.h has the protocol.
 */
#ifndef QP0_ADAPTER_H
#define QP0_ADAPTER_H

#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#include "qp0.h"

enum { PKEYS = 32 };

struct adapter {
    struct ib_device ib;
    struct mutex changing; /* one QP0_STATE at a time */
    bool registered;
    spinlock_t lock; /* everything below, and the queues of QPs and CQs */
    bool answering;  /* the program is free to take questions */
    struct qp0_state state;
    u32 capabilities, serial, unread_count;
    struct queue_pair *qps[2];
    struct list_head unread, questions;
    wait_queue_head_t readable;
};

#define OUTER(pointer, type) container_of(pointer, struct type, ib)

static inline u64 number_at(const u8 *bytes, int offset, int length)
{
    u64 number = 0;

    while (length--)
        number = number << 8 | bytes[offset++];
    return number;
}

static inline u16 lid_of(const struct qp0_state *state)
{
    return number_at(state->port_info, 16, 2);
}
static inline u8 lmc_of(const struct qp0_state *state)
{
    return state->port_info[34] & 7;
}
static inline u8 state_of(const struct qp0_state *state)
{
    return state->port_info[32] & 15;
}
static inline u16 sm_lid_of(const struct qp0_state *state)
{
    return number_at(state->port_info, 18, 2);
}
static inline u8 sm_sl_of(const struct qp0_state *state)
{
    return state->port_info[36] & 15;
}

static inline u16 pkey_at(const struct qp0_state *state, u16 index)
{
    return index < PKEYS ? number_at(state->pkeys, 2 * index, 2) : 0;
}

/* device.c: the program's side. */
bool qp0_tell(struct adapter *adapter, const struct qp0_record *record);
bool qp0_ask(struct adapter *adapter, struct qp0_record *record);

/* port.c: what the kernel knows of the port. */
int qp0_take_state(struct adapter *adapter, const struct qp0_state *now);

/* queues.c: the MADs' way in and out. */
extern const struct ib_device_ops qp0_queue_verbs;
int qp0_take_mad(struct adapter *adapter, const struct qp0_record *record);

#endif
