/* The table of functions through which the engine does all its I/O. */
#ifndef IBIS_TRANSPORT_TRANSPORT_H
#define IBIS_TRANSPORT_TRANSPORT_H

#include "mad/mad.h"

enum { IBIS_MAX_DESCRIPTORS = 2, IBIS_CA_NAME_SIZE = 64 };
enum { IBIS_PORT_DOWN = 1, IBIS_PORT_INIT = 2, IBIS_PORT_ACTIVE = 4 };

struct ibis_packet {
    struct ibis_address address;
    const uint8_t *mad;
    size_t length;
    uint32_t timeout_ms; /* sending: 0 if no reply is awaited */
    bool undelivered;    /* receiving: our own request, reported lost; only its header is valid */
};

struct ibis_local_port {
    char ca[IBIS_CA_NAME_SIZE];
    uint8_t number;     /* 0 on a switch */
    uint8_t smi_number; /* the port that SMPs leave by: another device's, if that is separate */
    uint8_t state, physical_state;
    uint8_t lmc, sm_sl;
    uint16_t lid, sm_lid;
    uint64_t guid, gid_prefix;
    bool infiniband; /* false for RoCE */
    bool has_smi, has_gsi;
    int errnum; /* why the device could not be read, or 0 */
};

/* Incoming requests are claimed by class, version, OUI and method. */
struct ibis_service {
    uint8_t mgmt_class, version, method;
    uint32_t oui;
};

static inline bool ibis_service_equal(const struct ibis_service *a, const struct ibis_service *b)
{
    return a->mgmt_class == b->mgmt_class && a->version == b->version && a->method == b->method &&
           a->oui == b->oui;
}

struct ibis_transport;

struct ibis_transport_ops {
    /* Fails with IBIS_FAULT_CLOSED once the device is gone. */
    bool (*send)(struct ibis_transport *transport, const struct ibis_packet *packet,
                 struct ibis_error *error);
    /*
     * Waits up to wait_us for one packet, whose bytes, padded to 256, last until the next call.
     * Returns 1, 0 for nothing yet (a signal too), or -1 once the device is gone.
     */
    int (*receive)(struct ibis_transport *transport, int64_t wait_us, struct ibis_packet *packet,
                   struct ibis_error *error);
    bool (*claim)(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error);
    bool (*set_issm)(struct ibis_transport *transport, bool on, struct ibis_error *error);
    /* Reads `local` again: a subnet manager may have changed it. */
    void (*refresh)(struct ibis_transport *transport);
    int64_t (*now_us)(const struct ibis_transport *transport);
    void (*close)(struct ibis_transport *transport);
};

struct ibis_transport {
    const struct ibis_transport_ops *ops;
    struct ibis_local_port local;
    /* What an event loop may watch. With none, it has to poll. */
    int descriptors[IBIS_MAX_DESCRIPTORS];
    size_t descriptor_count;
    /* How long after a timeout the transport's own report of it may come. */
    uint32_t grace_ms;
    /* Set before closing if the process is about to end, so that the close need not wait. */
    bool exiting;
};

/* Shared by the transports. */
int64_t ibis_monotonic_us(const struct ibis_transport *transport);
/* poll(2) for input. Returns the index of a ready descriptor, or -1. */
int ibis_await_input(const int *descriptors, size_t count, int64_t wait_us);
uint16_t ibis_packet_lid(const struct ibis_packet *packet);
uint32_t ibis_packet_qp(const struct ibis_packet *packet);

#endif
