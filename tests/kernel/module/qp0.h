/*
 * The protocol of /dev/qp0.
 *
 * Each open file is one InfiniBand adapter with one port. The program that
 * holds it plays the adapter's firmware and everything beyond its cable.
 * Closing the file removes the adapter. Every read and write moves exactly one
 * record. A read waits unless O_NONBLOCK is set; poll works. The header is in
 * host order; grh and data are as on the wire.
 */
#ifndef QP0_H
#define QP0_H

#include <linux/types.h>

enum qp0_type {
    /*
     * Write: data is a struct qp0_state. The first creates the adapter.
     * Later ones update its port, and raise the kernel's events for it.
     */
    QP0_STATE = 1,
    /*
     * Read: a MAD has left the port. Write: a MAD arrives at it.
     * Nothing is adjusted. A directed request leaves with hop pointer 1 and
     * its reply must arrive with 1; a directed request must arrive with
     * hop pointer = hop count, and its reply leaves so. A MAD for the
     * port's own LID leaves like any other. A write gives ENOBUFS if the QP
     * has no receive buffer, and EACCES if the port lacks the P_Key.
     */
    QP0_WIRE,
    /*
     * Read: the kernel offers the firmware a request (process_mad): one of
     * hop count 0, one that has arrived, or its own for sysfs counters.
     * Write the record back within 30 seconds, with a verdict in value.
     */
    QP0_LOCAL,
    /*
     * Read: value holds the CapabilityMask bits that the host now wants
     * set, such as IsSM. Write the record back within 30 seconds.
     */
    QP0_CAPABILITIES,
};

enum qp0_verdict {
    QP0_PASS,    /* not the firmware's: give it to the host's agents */
    QP0_REPLY,   /* data is the reply */
    QP0_CONSUME, /* no reply, as for a wrong M_Key */
    QP0_FAIL,    /* as on a virtual function */
};

struct qp0_record {
    __u8 type, sl, has_grh, reserved;
    __u16 slid, dlid;
    __u16 pkey, reserved2;
    __u32 source_qp, destination_qp;
    __u32 serial; /* pairs an answer with its question */
    __u32 value;
    __u32 reserved3;
    __u8 grh[40];
    __u8 data[256];
};

/* Four SMP attributes. */
struct qp0_state {
    __u8 node_info[64], node_description[64], port_info[64], pkeys[64];
};

#endif
