/*
 * Sends requests through one transport and completes each exactly once.
 *
 * The engine lives in its caller's loop: nothing is sent, received or completed by a timer
 * outside ibis_engine_process. A callback may submit and cancel; it may not process or close.
 */
#ifndef IBIS_ENGINE_ENGINE_H
#define IBIS_ENGINE_ENGINE_H

#include "engine/scheduler.h"
#include "mad/layout.h"
#include "transport/transport.h"

enum { IBIS_ANY_ATTRIBUTE = -1 };

struct ibis_engine;

struct ibis_settings {
    uint32_t timeout_ms, retries;
    uint32_t window;     /* SMPs in flight; 0 adapts */
    uint32_t max_window; /* the most that it adapts to */
    uint32_t gsi_window; /* other classes */
    uint16_t pkey;       /* of all but SMPs, where the address has none; 0: the default partition */
    const struct ibis_registry *registry; /* tells which Gets act; may be NULL */
    uint64_t keys[IBIS_KEY_COUNT];
    double drop_rate; /* share of tries lost on purpose, 0 to 1 */
    uint64_t drop_seed;
    bool read_only; /* cannot be turned off again */
};

struct ibis_counters {
    uint64_t sent, received;
    uint64_t smp_replies;
    uint64_t retried;   /* sends after a loss */
    uint64_t recovered; /* requests that a retry saved */
    uint64_t timed_out; /* requests that ran out of tries */
    uint64_t stray;     /* late, repeated, damaged or unclaimed MADs */
    uint64_t busy, redirected;
    uint64_t dropped;    /* by drop_rate */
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
    int32_t attribute;
    void (*receive)(struct ibis_handler *handler, const struct ibis_packet *packet);
    void (*release)(struct ibis_handler *handler); /* on unbinding, or when the engine closes */
    LIST_ENTRY(ibis_handler) link;
};

/* Takes the transport over, even on failure. */
struct ibis_engine *ibis_engine_open(struct ibis_transport *transport, struct ibis_error *error);
/* Completes whatever is pending with IBIS_FAULT_CLOSED. */
void ibis_engine_close(struct ibis_engine *engine);

const struct ibis_settings *ibis_engine_settings(const struct ibis_engine *engine);
void ibis_engine_configure(struct ibis_engine *engine, const struct ibis_settings *settings);
const struct ibis_counters *ibis_engine_counters(const struct ibis_engine *engine);
struct ibis_transport *ibis_engine_transport(const struct ibis_engine *engine);
uint32_t ibis_engine_smp_window(const struct ibis_engine *engine);
size_t ibis_engine_pending(const struct ibis_engine *engine);
/* How long each try of the request waits. */
uint32_t ibis_engine_timeout_ms(const struct ibis_engine *engine,
                                const struct ibis_request *request);

/* Clears the request and builds its MAD. The key is the header's: take it from the settings. */
void ibis_request_init(struct ibis_request *request, const struct ibis_header *header,
                       const struct ibis_address *address);

/* Whether submit would take the request: read-only, the first hop, a closed port. */
bool ibis_engine_admits(const struct ibis_engine *engine, const struct ibis_request *request,
                        struct ibis_error *error);
/* Queues the request. If this fails, the completion is not called. */
bool ibis_engine_submit(struct ibis_engine *engine, struct ibis_request *request,
                        struct ibis_error *error);
/* Completes the request as cancelled before returning. Does nothing if it is not pending. */
void ibis_engine_cancel(struct ibis_engine *engine, struct ibis_request *request);

/* Sends what the windows allow, waits up to wait_us for traffic, and handles it. */
void ibis_engine_process(struct ibis_engine *engine, int64_t wait_us);
/* Microseconds until process has work even without traffic, or -1 for never. */
int64_t ibis_engine_next_wake(const struct ibis_engine *engine);
/* Whether a window has room that no queued request can use. */
bool ibis_engine_starved(const struct ibis_engine *engine, uint8_t mgmt_class);
/* Why the engine no longer works, such as a removed device, or NULL. */
const struct ibis_error *ibis_engine_failure(const struct ibis_engine *engine);

bool ibis_engine_bind(struct ibis_engine *engine, struct ibis_handler *handler,
                      struct ibis_error *error);
void ibis_engine_unbind(struct ibis_engine *engine, struct ibis_handler *handler);
/* Sends a response at once, with the transaction id that it has. */
bool ibis_engine_respond(struct ibis_engine *engine, const struct ibis_packet *packet,
                         struct ibis_error *error);
bool ibis_engine_set_issm(struct ibis_engine *engine, bool on, struct ibis_error *error);

void ibis_engine_add_tap(struct ibis_engine *engine, struct ibis_tap *tap);
void ibis_engine_remove_tap(struct ibis_tap *tap);

#endif
