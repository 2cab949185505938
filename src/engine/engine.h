/*
 * Sends requests through one transport and completes each exactly once.
 *
 * The engine lives in its caller's loop: nothing is sent, received or completed by a timer
 * outside ibis_port_process. A callback may submit and cancel; it may not process or close.
 */
#ifndef IBIS_ENGINE_ENGINE_H
#define IBIS_ENGINE_ENGINE_H

#include "engine/scheduler.h"
#include "mad/layout.h"
#include "transport/transport.h"

#include <ibis/handler.h>

enum { IBIS_MAX_TIMEOUT_MS = 3600000, IBIS_MAX_RETRIES = 1000 };

struct ibis_settings {
    uint32_t timeout_ms, retries;
    uint32_t window;     /* SMPs in flight; 0 adapts */
    uint32_t max_window; /* the most that it adapts to */
    uint32_t gsi_window; /* other classes */
    uint32_t pkey;       /* of all but SMPs, where the address has none; 0: the default partition */
    const struct ibis_registry *registry;
    uint64_t keys[IBIS_KEY_COUNT];
    uint32_t drop_ppm; /* tries in a million that are lost on purpose */
    uint64_t drop_seed;
    uint32_t read_only; /* cannot be turned off again */
};

extern const struct ibis_settings ibis_default_settings;

struct ibis_counters {
    uint64_t sent, received;
    uint64_t smp_replies;
    uint64_t retried;   /* sends after a loss */
    uint64_t recovered; /* requests that a retry saved */
    uint64_t timed_out; /* requests that ran out of tries */
    uint64_t stray;     /* late, repeated, damaged or unclaimed MADs */
    uint64_t busy, redirected;
    uint64_t dropped;    /* by drop_ppm */
    uint64_t dispatched; /* to handlers */
};

/* Sees every MAD as it leaves or arrives. */
struct ibis_tap {
    void (*observe)(struct ibis_tap *tap, const struct ibis_packet *packet, bool outgoing);
    void (*release)(struct ibis_tap *tap); /* on removal, or when the engine closes */
    LIST_ENTRY(ibis_tap) link;
};

/* Receives the requests, traps and reports of one class, method and attribute. */
struct ibis_handler {
    struct ibis_service service;
    uint32_t attribute;
    void (*receive)(struct ibis_handler *handler, const struct ibis_packet *packet);
    void (*release)(struct ibis_handler *handler); /* on unbinding, or when the engine closes */
    LIST_ENTRY(ibis_handler) link;
};

/* For what may outlive a port: `port` becomes NULL when it closes. */
struct ibis_port_reference {
    struct ibis_port *port;
    LIST_ENTRY(ibis_port_reference) link;
};

void ibis_port_refer(struct ibis_port *port, struct ibis_port_reference *reference);
void ibis_port_forget(struct ibis_port_reference *reference);
bool ibis_port_is_open(const struct ibis_port_reference *reference, struct ibis_error *error);

/* Takes the transport over, even on failure. */
struct ibis_port *ibis_port_adopt(struct ibis_transport *transport, struct ibis_error *error);

const struct ibis_settings *ibis_port_settings(const struct ibis_port *port);
void ibis_port_apply(struct ibis_port *port, const struct ibis_settings *settings);
const struct ibis_counters *ibis_port_counters(const struct ibis_port *port);
struct ibis_transport *ibis_port_transport(const struct ibis_port *port);
uint32_t ibis_port_smp_window(const struct ibis_port *port);
bool ibis_port_listens(const struct ibis_port *port);
size_t ibis_port_pending(const struct ibis_port *port);
/* How long each try of the request waits. */
uint32_t ibis_port_timeout_ms(const struct ibis_port *port, const struct ibis_transaction *request);

/* Clears the request and builds its MAD. The key is the header's: take it from the settings. For
 * a key that the user gave with the request, clear `takes_key`. */
void ibis_transaction_init(struct ibis_transaction *request, const struct ibis_header *header,
                           const struct ibis_address *address);

/* Whether submit would take the request: read-only, the first hop, a closed port. */
bool ibis_port_admits(const struct ibis_port *port, const struct ibis_transaction *request,
                      struct ibis_error *error);
/* Queues the request. If this fails, the completion is not called. */
bool ibis_port_submit(struct ibis_port *port, struct ibis_transaction *request,
                      struct ibis_error *error);
/* Completes the request as cancelled before returning. Does nothing if it is not pending. */
void ibis_port_cancel(struct ibis_port *port, struct ibis_transaction *request);

/* Takes the keys of ports from a file such as guid2mkey, and from those beside it; "" for none. */
bool ibis_port_use_key_file(struct ibis_port *port, const char *path, struct ibis_error *error);
/*
 * Adds to a timeout's message, if a key may be its cause, and returns whether it did. `was_read`
 * says that the request is a Set whose Get was answered.
 */
bool ibis_port_blame_key(const struct ibis_port *port, const struct ibis_transaction *request,
                         bool was_read, struct ibis_error *error);

/* Whether a window has room that no queued request can use. */
bool ibis_port_starved(const struct ibis_port *port, uint8_t mgmt_class);
/* Why the engine no longer works, such as a removed device, or NULL. */
const struct ibis_error *ibis_port_failure(const struct ibis_port *port);

bool ibis_port_bind(struct ibis_port *port, struct ibis_handler *handler, struct ibis_error *error);
void ibis_port_unbind(struct ibis_port *port, struct ibis_handler *handler);
/* Sends a response at once, with the transaction id that it has. */
bool ibis_port_send_response(struct ibis_port *port, const struct ibis_packet *packet,
                             struct ibis_error *error);

/* The port is read-only until each hold has been lifted. */
void ibis_port_hold_writes(struct ibis_port *port, bool hold);
void ibis_port_add_tap(struct ibis_port *port, struct ibis_tap *tap);
void ibis_port_remove_tap(struct ibis_tap *tap);

#endif
