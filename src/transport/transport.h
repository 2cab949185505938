/* The table of functions through which the engine does all its I/O. */
#ifndef IBIS_TRANSPORT_TRANSPORT_H
#define IBIS_TRANSPORT_TRANSPORT_H

#include "mad/packet.h"
#include "mad/words.h"

#include <ibis/fields.h>

enum { IBIS_MAX_DESCRIPTORS = 2 };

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
    /* The port's layouts, which the engine fills in. */
    const struct ibis_registry *registry;
    /* If set, the port is read-only, and this says why. */
    const char *never_writes;
    /* Set before closing if the process is about to end, so that the close need not wait. */
    bool exiting;
};

/* src/transport/NAME.c defines one of these, as ibis_NAME_transport. */
struct ibis_transport_kind {
    const char *const *options; /* the names of those that it reads, up to a NULL */
    /* `options` are all that the port was opened with; see ibis_option_value. */
    struct ibis_transport *(*open)(const char *const options[], struct ibis_error *error);
};

/* Opens the one that -transport names. */
struct ibis_transport *ibis_transport_open(const char *const options[], struct ibis_error *error);
bool ibis_is_transport_option(const char *name);

/* Shared by the transports. */
int64_t ibis_monotonic_us(const struct ibis_transport *transport);
/* poll(2) for input. Returns the index of a ready descriptor, or -1. */
int ibis_await_input(const int *descriptors, size_t count, int64_t wait_us);
uint16_t ibis_packet_lid(const struct ibis_packet *packet);
uint32_t ibis_packet_qp(const struct ibis_packet *packet);

#endif
