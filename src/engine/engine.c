/* The engine's life, and its turn: send, receive, and look at the clock. */
#include "engine/state.h"

#include <stdlib.h>
#include <sys/param.h>

/* More than can be outstanding, so a reply is never left unread while its deadline is judged. */
enum { PACKETS_PER_TURN = 2 * IBIS_MAX_WINDOW + 64 };
/* Replies that wait are read this many at a time, so that the far side is woken once for all. */
enum { BURST = 8 };

struct ibis_engine *ibis_engine_open(struct ibis_transport *transport, struct ibis_error *error)
{
    struct ibis_engine *engine = calloc(1, sizeof *engine);
    if (engine == NULL) {
        transport->ops->close(transport);
        ibis_fail_memory(error);
        return NULL;
    }
    engine->transport = transport;
    /* Not from 1: the kernel discards an RMPP reply under an id used in the last 10 s. */
    ibis_scheduler_init(&engine->scheduler, (uint32_t)ibis_now(engine));
    ibis_engine_configure(engine, &(struct ibis_settings){.timeout_ms = 200,
                                                          .retries = 3,
                                                          .max_window = 8,
                                                          .gsi_window = IBIS_MAX_WINDOW,
                                                          .drop_seed = 1});
    return engine;
}

static void fail_pending(struct ibis_engine *engine)
{
    for (struct ibis_request *request; (request = ibis_any_scheduled(&engine->scheduler)) != NULL;)
        ibis_complete(engine, request, (struct ibis_result){IBIS_ERROR, .error = &engine->failure});
    ibis_feed_batches(engine);
}

void ibis_engine_close(struct ibis_engine *engine)
{
    if (!engine->failed)
        ibis_fail(&engine->failure, IBIS_FAULT_CLOSED, "the port was closed");
    engine->failed = true;
    fail_pending(engine);
    while (!LIST_EMPTY(&engine->handlers))
        ibis_engine_unbind(engine, LIST_FIRST(&engine->handlers));
    while (!LIST_EMPTY(&engine->taps))
        ibis_engine_remove_tap(LIST_FIRST(&engine->taps));
    engine->transport->ops->close(engine->transport);
    free(engine);
}

const struct ibis_settings *ibis_engine_settings(const struct ibis_engine *engine)
{
    return &engine->settings;
}

void ibis_engine_configure(struct ibis_engine *engine, const struct ibis_settings *settings)
{
    const bool read_only = engine->settings.read_only || settings->read_only;
    if (settings->drop_seed != engine->settings.drop_seed)
        engine->dice = settings->drop_seed;
    engine->settings = *settings;
    engine->settings.read_only = read_only;
    engine->settings.timeout_ms = MAX(settings->timeout_ms, 1);
    engine->settings.window = MIN(settings->window, IBIS_MAX_WINDOW);
    engine->settings.max_window = MAX(MIN(settings->max_window, IBIS_MAX_WINDOW), 1);
    engine->settings.gsi_window = MAX(MIN(settings->gsi_window, IBIS_MAX_WINDOW), 1);
    ibis_resize_windows(engine);
}

const struct ibis_counters *ibis_engine_counters(const struct ibis_engine *engine)
{
    return &engine->counters;
}

struct ibis_transport *ibis_engine_transport(const struct ibis_engine *engine)
{
    return engine->transport;
}

uint32_t ibis_engine_smp_window(const struct ibis_engine *engine)
{
    return engine->scheduler.smp.size;
}

size_t ibis_engine_pending(const struct ibis_engine *engine)
{
    return engine->pending;
}

const struct ibis_error *ibis_engine_failure(const struct ibis_engine *engine)
{
    return engine->failed ? &engine->failure : NULL;
}

static void send_more(struct ibis_engine *engine)
{
    ibis_feed_batches(engine);
    ibis_send_queued(engine);
}

static void handle(struct ibis_engine *engine, const struct ibis_packet *packet)
{
    if (packet->length < IBIS_HEADER_SIZE)
        engine->counters.stray++;
    else if (packet->undelivered || ibis_mad_is_response(packet->mad))
        ibis_match_reply(engine, packet);
    else
        ibis_dispatch(engine, packet);
}

void ibis_engine_process(struct ibis_engine *engine, int64_t wait_us)
{
    const uint64_t completions = engine->completions;
    send_more(engine);
    const int64_t wake_us = engine->completions != completions ? 0 : ibis_engine_next_wake(engine);
    if (wake_us >= 0 && wake_us < wait_us)
        wait_us = wake_us;
    struct ibis_packet packet;
    for (uint32_t count = 1; count <= PACKETS_PER_TURN && ibis_receive(engine, wait_us, &packet);
         count++, wait_us = 0) {
        handle(engine, &packet);
        if (count % BURST == 0 || TAILQ_EMPTY(&engine->scheduler.flights))
            send_more(engine);
        if (TAILQ_EMPTY(&engine->scheduler.flights) && LIST_EMPTY(&engine->handlers))
            break; /* spares a lone request one system call */
    }
    send_more(engine);
    if (engine->failed)
        fail_pending(engine);
    else if (engine->pending > 0)
        ibis_expire(engine);
}
