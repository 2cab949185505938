/*
 * The engine's state, and what its files offer each other. Each file calls only those listed above
 * it, and the scheduler.
 */
#ifndef IBIS_ENGINE_STATE_H
#define IBIS_ENGINE_STATE_H

#include "engine/engine.h"
#include "engine/keyring.h"

enum { IBIS_CHANGE_BUCKETS = 1024 };

struct ibis_port {
    struct ibis_transport *transport;
    struct ibis_settings settings;
    struct ibis_counters counters;
    size_t pending;
    uint64_t completions;
    uint64_t dice;
    uint32_t write_holds;
    bool failed;
    bool local_port_stale; /* a subnet manager may have changed its LID or its SM LID */
    struct ibis_error failure;

    struct ibis_keyring *keyring; /* or NULL */
    int64_t keys_read_us;
    bool seen_protection; /* some port ignores Gets that lack its M_Key */

    LIST_HEAD(, ibis_batch) batches;
    LIST_HEAD(, ibis_handler) handlers;
    LIST_HEAD(, ibis_tap) taps;
    LIST_HEAD(, ibis_port_reference) references;
    struct ibis_change *changes[IBIS_CHANGE_BUCKETS];
    struct ibis_scheduler scheduler;
};

static inline int64_t ibis_now(const struct ibis_port *port)
{
    return port->transport->ops->now_us(port->transport);
}

/* wire.c: the one way out and in. A device that is gone marks the engine as failed. */
bool ibis_writes(const struct ibis_port *port, const uint8_t *mad);
bool ibis_may_send(const struct ibis_port *port, const uint8_t *mad, bool acts,
                   struct ibis_error *error);
bool ibis_transmit(struct ibis_port *port, const struct ibis_packet *packet,
                   struct ibis_error *error);
bool ibis_receive(struct ibis_port *port, int64_t wait_us, struct ibis_packet *packet);

/* requests.c: a request's way in and out. */
uint32_t ibis_retries_of(const struct ibis_port *port, const struct ibis_transaction *request);
bool ibis_transaction_writes(const struct ibis_port *port, const struct ibis_transaction *request);
void ibis_complete(struct ibis_port *port, struct ibis_transaction *request,
                   struct ibis_result result);

/* port_keys.c. Only a port with a keyring chooses. */
void ibis_choose_key(struct ibis_port *port, const struct ibis_transaction *request, uint8_t *mad);
/* A trap comes without a key, but its sender takes no TrapRepress that lacks one. */
void ibis_key_repress(struct ibis_port *port, const struct ibis_address *address, uint8_t *mad);
void ibis_note_protection(struct ibis_port *port, const uint8_t *reply);

/* sender.c */
void ibis_send_queued(struct ibis_port *port);

/* deadlines.c: what time and silence mean. */
void ibis_resize_windows(struct ibis_port *port);
/* Returns the round trip, in microseconds. */
int64_t ibis_note_reply(struct ibis_port *port, struct ibis_flight *flight);
void ibis_note_undelivered(struct ibis_port *port, struct ibis_flight *flight);
void ibis_expire(struct ibis_port *port);

/* replies.c */
void ibis_match_reply(struct ibis_port *port, const struct ibis_packet *packet);
void ibis_match_unclaimed(struct ibis_port *port, const struct ibis_packet *packet);

/* handlers.c */
void ibis_dispatch(struct ibis_port *port, const struct ibis_packet *packet);

/* change.c, then batch.c */
void ibis_feed_batches(struct ibis_port *port);

#endif
