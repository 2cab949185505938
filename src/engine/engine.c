/* The engine's life, and its turn: send, receive, and look at the clock. */
#include "engine/state.h"

#include <stdlib.h>

/* More than can be outstanding, so a reply is never left unread while its deadline is judged. */
enum { PACKETS_PER_TURN = 2 * IBIS_MAX_WINDOW + 64 };
/* Replies that wait are read this many at a time, so that the far side is woken once for all. */
enum { BURST = 8 };

const struct ibis_settings ibis_default_settings = {.timeout_ms = 200,
                                                    .retries = 3,
                                                    .max_window = 8,
                                                    .gsi_window = IBIS_MAX_WINDOW,
                                                    .registry = &ibis_built_in,
                                                    .drop_seed = 1};

struct ibis_port *ibis_port_adopt(struct ibis_transport *transport, struct ibis_error *error)
{
    struct ibis_port *port = calloc(1, sizeof *port);
    if (port == NULL) {
        transport->ops->close(transport);
        ibis_fail_memory(error);
        return NULL;
    }
    port->transport = transport;
    /* Not from 1: the kernel discards an RMPP reply under an id used in the last 10 s. */
    ibis_scheduler_init(&port->scheduler, (uint32_t)ibis_now(port));
    ibis_port_apply(port, &ibis_default_settings);
    return port;
}

static void fail_pending(struct ibis_port *port)
{
    for (struct ibis_transaction *request;
         (request = ibis_any_scheduled(&port->scheduler)) != NULL;)
        ibis_complete(port, request, (struct ibis_result){IBIS_ERROR, .error = &port->failure});
    ibis_feed_batches(port);
}

void ibis_port_close(struct ibis_port *spent)
{
    struct ibis_port *port = spent;
    if (port == NULL)
        return;
    if (!port->failed)
        ibis_fail(&port->failure, IBIS_FAULT_CLOSED, "the port was closed");
    port->failed = true;
    fail_pending(port);
    while (!LIST_EMPTY(&port->handlers))
        ibis_port_unbind(port, LIST_FIRST(&port->handlers));
    while (!LIST_EMPTY(&port->taps))
        ibis_port_remove_tap(LIST_FIRST(&port->taps));
    while (!LIST_EMPTY(&port->references))
        ibis_port_forget(LIST_FIRST(&port->references));
    port->transport->ops->close(port->transport);
    ibis_keyring_close(port->keyring);
    free(port);
}

const struct ibis_settings *ibis_port_settings(const struct ibis_port *port)
{
    return &port->settings;
}

void ibis_port_apply(struct ibis_port *port, const struct ibis_settings *settings)
{
    if (settings->drop_seed != port->settings.drop_seed)
        port->dice = settings->drop_seed;
    port->settings = *settings;
    port->transport->registry = settings->registry;
    ibis_resize_windows(port);
}

const struct ibis_counters *ibis_port_counters(const struct ibis_port *port)
{
    return &port->counters;
}

struct ibis_transport *ibis_port_transport(const struct ibis_port *port)
{
    return port->transport;
}

uint32_t ibis_port_smp_window(const struct ibis_port *port)
{
    return port->scheduler.smp.size;
}

size_t ibis_port_pending(const struct ibis_port *port)
{
    return port->pending;
}

const struct ibis_error *ibis_port_failure(const struct ibis_port *port)
{
    return port->failed ? &port->failure : NULL;
}

bool ibis_port_listens(const struct ibis_port *port)
{
    return !LIST_EMPTY(&port->handlers);
}

void ibis_port_refer(struct ibis_port *port, struct ibis_port_reference *reference)
{
    reference->port = port;
    LIST_INSERT_HEAD(&port->references, reference, link);
}

void ibis_port_forget(struct ibis_port_reference *reference)
{
    if (reference->port != NULL)
        LIST_REMOVE(reference, link);
    reference->port = NULL;
}

bool ibis_port_is_open(const struct ibis_port_reference *reference, struct ibis_error *error)
{
    return reference->port != NULL || ibis_fail(error, IBIS_FAULT_CLOSED, "the port was closed");
}

bool ibis_port_refresh(struct ibis_port *port, struct ibis_error *error)
{
    if (port->failed)
        *error = port->failure;
    else
        port->transport->ops->refresh(port->transport);
    return !port->failed;
}

uint64_t ibis_port_guid(const struct ibis_port *port)
{
    return port->transport->local.guid;
}

uint16_t ibis_port_lid(const struct ibis_port *port)
{
    return port->transport->local.lid;
}

uint16_t ibis_port_sm_lid(const struct ibis_port *port)
{
    return port->transport->local.sm_lid;
}

int ibis_port_descriptor(const struct ibis_port *port, size_t index)
{
    return index < port->transport->descriptor_count ? port->transport->descriptors[index] : -1;
}

static void send_more(struct ibis_port *port)
{
    ibis_feed_batches(port);
    ibis_send_queued(port);
}

static void handle(struct ibis_port *port, const struct ibis_packet *packet)
{
    if (packet->length < IBIS_HEADER_SIZE)
        port->counters.stray++;
    else if (packet->undelivered || ibis_mad_is_response(packet->mad))
        ibis_match_reply(port, packet);
    else
        ibis_dispatch(port, packet);
}

void ibis_port_process(struct ibis_port *port, int64_t wait_us)
{
    const uint64_t completions = port->completions;
    send_more(port);
    const int64_t wake_us = port->completions != completions ? 0 : ibis_port_next_wake(port);
    if (wake_us >= 0 && wake_us < wait_us)
        wait_us = wake_us;
    struct ibis_packet packet;
    for (uint32_t count = 1; count <= PACKETS_PER_TURN && ibis_receive(port, wait_us, &packet);
         count++, wait_us = 0) {
        handle(port, &packet);
        if (count % BURST == 0 || TAILQ_EMPTY(&port->scheduler.flights))
            send_more(port);
        if (TAILQ_EMPTY(&port->scheduler.flights) && LIST_EMPTY(&port->handlers))
            break; /* spares a lone request one system call */
    }
    send_more(port);
    if (port->failed)
        fail_pending(port);
    else if (port->pending > 0 || !TAILQ_EMPTY(&port->scheduler.flights))
        ibis_expire(port);
}
