/* A program's end of the connection to a simulator. A lost one fails with IBIS_FAULT_CLOSED. */
#ifndef IBIS_SIMULATOR_LINK_H
#define IBIS_SIMULATOR_LINK_H

#include "simulator/protocol.h"

struct ibis_link {
    int connection, inbox; /* -1 until they are open */
    bool in_process;
};

bool ibis_link_connect(struct ibis_link *link, const char *socket_name, struct ibis_error *error);
/* Connects, and attaches at a port. An empty node is the fabric's origin. */
bool ibis_link_open(struct ibis_link *link, const char *socket_name, const char *node, int port,
                    struct ibis_error *error);
void ibis_link_close(struct ibis_link *link);

/* The reply replaces `message`, and fills the `size` bytes of `result`. */
bool ibis_link_call(struct ibis_link *link, struct ibis_sim_message *message, const void *payload,
                    void *result, size_t size, struct ibis_error *error);
/* Waits for the simulator's verdict only on a MAD that a kernel might refuse. */
bool ibis_link_send(struct ibis_link *link, struct ibis_sim_message *message, const uint8_t *mad,
                    uint8_t local_port, struct ibis_error *error);

/* Shows the next arrival's header without waiting. Returns 1, 0 if there is none, or -1. */
int ibis_link_peek(const struct ibis_link *link, struct ibis_sim_message *message,
                   struct ibis_error *error);
/* Takes the arrival that was shown. */
bool ibis_link_take(const struct ibis_link *link, struct ibis_sim_message *message, uint8_t *mad,
                    struct ibis_error *error);

#endif
