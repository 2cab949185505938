/*
 * What passes between a simulator and a program on it. Both ends are one build on one host, so
 * these structures travel as they are. A program writes messages to its connection, and reads the
 * replies there. MADs arrive on a second socket, the inbox, which it may therefore poll.
 */
#ifndef IBIS_SIMULATOR_PROTOCOL_H
#define IBIS_SIMULATOR_PROTOCOL_H

#include "mad/packet.h"

#include <sys/socket.h>
#include <sys/un.h>

enum { IBIS_SIM_AGENTS = 32, IBIS_SIM_PKEYS = 512, IBIS_SIM_NAME_SIZE = 64 };
enum { IBIS_SIM_ANY_PORT = -1, IBIS_SIM_BY_VALUE = -1 };

#define IBIS_SIM_DEVICE "model0"

enum ibis_sim_type {
    IBIS_SIM_LOCATE,     /* replies with the simulator's address, within its own process */
    IBIS_SIM_ATTACH,     /* a node's name, and its port in `number`; the inbox comes back */
    IBIS_SIM_DESCRIBE,   /* replies with an ibis_sim_device */
    IBIS_SIM_REGISTER,   /* an ibis_sim_agent; the reply's `agent` is the new one */
    IBIS_SIM_UNREGISTER, /* of `agent` */
    IBIS_SIM_CLAIM, /* an ibis_sim_agent, whose methods `agent` takes or, if not `number`, drops */
    IBIS_SIM_ISSM,  /* on or off, in `number` */
    IBIS_SIM_SEND,  /* a MAD, whose fate is the reply */
    IBIS_SIM_POST,  /* a MAD, with no reply */
    IBIS_SIM_ARRIVAL, /* in the inbox: a MAD, or with `number` ETIMEDOUT a request's header */
    IBIS_SIM_DONE,
    IBIS_SIM_FAILED, /* an ibis_error */
};

/* `length` bytes follow it. */
struct ibis_sim_message {
    uint32_t type, length;
    uint32_t agent;
    int32_t number;
    uint32_t timeout_ms, retries;
    int32_t pkey_index; /* or IBIS_SIM_BY_VALUE, for the P_Key of the address */
    struct ibis_address address;
};

struct ibis_sim_agent {
    uint64_t methods[2];
    uint32_t oui;
    uint8_t mgmt_class, version;
    bool rmpp; /* it sends and receives whole messages */
    bool raw;  /* it keeps its own timers, and gets every response */
};

/* What a kernel would show in sysfs. */
struct ibis_sim_device {
    struct ibis_local_port port;
    uint64_t node_guid, system_guid;
    uint32_t capabilities, revision, gbps;
    uint16_t device_id, pkey_count;
    uint8_t node_type, port_count;
    uint16_t pkeys[IBIS_SIM_PKEYS];
    uint8_t node_info[IBIS_SMP_DATA_SIZE], description[IBIS_SMP_DATA_SIZE];
    uint8_t port_info[IBIS_SMP_DATA_SIZE];
};

/* The name is abstract, so there is no file to clear up after a kill. */
socklen_t ibis_sim_address(const char *name, struct sockaddr_un *address);

#endif
