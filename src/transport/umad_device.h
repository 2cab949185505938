/* One open umad device and its agents. Private to the umad transport. */
#ifndef IBIS_TRANSPORT_UMAD_DEVICE_H
#define IBIS_TRANSPORT_UMAD_DEVICE_H

#include "transport/umad.h"

#include <infiniband/umad.h>

struct ibis_agent {
    struct ibis_service service; /* method 0: the class's requester */
    uint32_t id;
    bool stale;
};

struct ibis_umad_device {
    struct ibis_local_port port;
    int descriptor;
    bool simulated; /* libumad2sim stands in for the kernel */
    struct ibis_agent agents[UMAD_CA_MAX_AGENTS];
    size_t agent_count;
};

void ibis_umad_describe(const umad_port_t *source, struct ibis_local_port *port);

bool ibis_umad_device_open(struct ibis_umad_device *device, const struct ibis_local_port *port,
                           struct ibis_error *error);
void ibis_umad_device_close(struct ibis_umad_device *device);

/* The agent that is to send this MAD, registered if need be. */
const struct ibis_agent *ibis_umad_agent_for(struct ibis_umad_device *device, const uint8_t *mad,
                                             bool segmented, struct ibis_error *error);
bool ibis_umad_device_claim(struct ibis_umad_device *device, const struct ibis_service *service,
                            bool wanted, struct ibis_error *error);
/* libumad2sim gives replies to whichever port registered last, so ours must register again. */
void ibis_umad_device_expire_agents(struct ibis_umad_device *device);

#endif
