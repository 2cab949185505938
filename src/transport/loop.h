/* A transport in memory, whose far end a script or a test plays. */
#ifndef IBIS_TRANSPORT_LOOP_H
#define IBIS_TRANSPORT_LOOP_H

#include "transport/transport.h"

struct ibis_loop_options {
    /* Gets each packet sent, and may fail the send. If NULL, the packet comes straight back. */
    bool (*far_end)(void *context, const struct ibis_packet *packet, struct ibis_error *error);
    void *context;
    bool virtual_time; /* waiting moves the clock instead of sleeping */
    struct ibis_local_port local;
};

struct ibis_transport *ibis_loop_open(const struct ibis_loop_options *options,
                                      struct ibis_error *error);

bool ibis_is_loop(const struct ibis_transport *transport);

/* Whether what is sent comes straight back, or goes nowhere. */
void ibis_loop_mirror(struct ibis_transport *transport, bool on);

/* Makes a copy of the packet arrive after the delay. */
bool ibis_loop_inject(struct ibis_transport *transport, const struct ibis_packet *packet,
                      int64_t delay_us, struct ibis_error *error);

#endif
