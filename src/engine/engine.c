/* The engine's life, and a request's way in and out. */
#include "engine/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* More than can be outstanding, so a reply is never left unread while its deadline is judged. */
enum { PACKETS_PER_TURN = 2 * IBIS_MAX_WINDOW + 64, FIRST_ROUND_TRIP_US = 5000 };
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
    engine->settings = (struct ibis_settings){
        .timeout_ms = 200, .retries = 3, .gsi_window = IBIS_MAX_WINDOW, .drop_seed = 1};
    engine->dice = engine->settings.drop_seed;
    /* Not from 1: the kernel discards an RMPP reply under an id used in the last 10 s. */
    engine->next_tid = (uint32_t)ibis_now(engine);
    engine->smp.slowest_us = engine->gsi.slowest_us = FIRST_ROUND_TRIP_US;
    ibis_window_init(&engine->window);
    TAILQ_INIT(&engine->smp.ready);
    TAILQ_INIT(&engine->gsi.ready);
    TAILQ_INIT(&engine->flights);
    TAILQ_INIT(&engine->resting);
    return engine;
}

void ibis_complete(struct ibis_engine *engine, struct ibis_request *request,
                   struct ibis_result result)
{
    const struct ibis_progress *progress = &request->progress;
    const bool unanswered = progress->losses > 0 || progress->state == IBIS_FLYING;
    result.tries = progress->tries;
    result.uncertain = result.outcome != IBIS_OK && unanswered &&
                       !ibis_mad_only_reads(ibis_request_bytes(request));
    ibis_unschedule(engine, request);
    engine->pending--;
    engine->completions++;
    request->complete(request, &result);
}

static struct ibis_request *any_pending(struct ibis_engine *engine)
{
    while (!TAILQ_EMPTY(&engine->flights)) {
        struct ibis_flight *flight = TAILQ_FIRST(&engine->flights);
        if (flight->request != NULL)
            return flight->request;
        ibis_land(engine, flight);
    }
    /* With no flight left, every destination that has a queue is ready. */
    const struct ibis_lane *lane = engine->smp.ready_count > 0 ? &engine->smp : &engine->gsi;
    return lane->ready_count > 0 ? TAILQ_FIRST(&TAILQ_FIRST(&lane->ready)->queue)
                                 : TAILQ_FIRST(&engine->resting);
}

void ibis_break_down(struct ibis_engine *engine, const struct ibis_error *cause)
{
    if (!engine->failed)
        engine->failure = *cause;
    engine->failed = true;
    for (struct ibis_request *request; (request = any_pending(engine)) != NULL;)
        ibis_complete(engine, request, (struct ibis_result){IBIS_ERROR, .error = &engine->failure});
    ibis_feed_batches(engine);
}

void ibis_engine_close(struct ibis_engine *engine)
{
    ibis_break_down(engine, &(struct ibis_error){IBIS_FAULT_CLOSED, 0, "the port was closed"});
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
    engine->settings.gsi_window = MAX(MIN(settings->gsi_window, IBIS_MAX_WINDOW), 1);
}

const struct ibis_counters *ibis_engine_counters(const struct ibis_engine *engine)
{
    return &engine->counters;
}

struct ibis_transport *ibis_engine_transport(const struct ibis_engine *engine)
{
    return engine->transport;
}

size_t ibis_engine_pending(const struct ibis_engine *engine)
{
    return engine->pending;
}

const struct ibis_error *ibis_engine_failure(const struct ibis_engine *engine)
{
    return engine->failed ? &engine->failure : NULL;
}

void ibis_request_init(struct ibis_request *request, const struct ibis_header *header,
                       const struct ibis_address *address)
{
    const struct ibis_address target = *address; /* it may be the request's own */
    *request = (struct ibis_request){.address = target, .retries = IBIS_DEFAULT_RETRIES};
    ibis_mad_build(request->mad, header, &target);
}

bool ibis_may_send(const struct ibis_engine *engine, const uint8_t *mad, struct ibis_error *error)
{
    if (engine->failed) {
        *error = engine->failure;
        return false;
    }
    return !engine->settings.read_only || ibis_mad_only_reads(mad) ||
           ibis_fail(error, IBIS_FAULT_READONLY,
                     "the port is read-only: it sends only Gets and queries");
}

bool ibis_engine_admits(const struct ibis_engine *engine, const struct ibis_request *request,
                        struct ibis_error *error)
{
    const struct ibis_address *address = &request->address;
    const uint8_t own = engine->transport->local.smi_number;
    /* The kernel refuses this too, but gives no reason. A switch may start on any port. */
    if (address->directed && address->lid == 0 && address->route.hops > 0 && own != 0 &&
        address->route.ports[0] != own)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "a route from this adapter must start with its own port %" PRIu8
                         ", not %" PRIu8,
                         own, address->route.ports[0]);
    return ibis_may_send(engine, request->long_mad ? request->long_mad : request->mad, error);
}

bool ibis_engine_submit(struct ibis_engine *engine, struct ibis_request *request,
                        struct ibis_error *error)
{
    if (!ibis_engine_admits(engine, request, error))
        return false;
    request->progress = (struct ibis_progress){0};
    if (!ibis_schedule(engine, request))
        return ibis_fail_memory(error);
    engine->pending++;
    return true;
}

void ibis_engine_cancel(struct ibis_engine *engine, struct ibis_request *request)
{
    if (request->progress.state != IBIS_IDLE)
        ibis_complete(engine, request, (struct ibis_result){.outcome = IBIS_CANCELLED});
}

/* Returns whether there was a packet. */
static bool take_packet(struct ibis_engine *engine, int64_t wait_us)
{
    struct ibis_packet packet;
    struct ibis_error error;
    const int got = engine->transport->ops->receive(engine->transport, wait_us, &packet, &error);
    if (got < 0)
        ibis_break_down(engine, &error);
    if (got <= 0)
        return false;
    if (!packet.undelivered) {
        engine->counters.received++;
        ibis_show_taps(engine, &packet, false);
    }
    if (packet.length < IBIS_HEADER_SIZE)
        engine->counters.stray++;
    else if (packet.undelivered || ibis_mad_is_response(packet.mad))
        ibis_match_reply(engine, &packet);
    else
        ibis_dispatch(engine, &packet);
    return true;
}

void ibis_engine_process(struct ibis_engine *engine, int64_t wait_us)
{
    const uint64_t completions = engine->completions;
    ibis_send_queued(engine);
    const int64_t wake_us = engine->completions != completions ? 0 : ibis_engine_next_wake(engine);
    if (wake_us >= 0 && wake_us < wait_us)
        wait_us = wake_us;
    for (uint32_t count = 0; count < PACKETS_PER_TURN && !engine->failed; count++) {
        if (!take_packet(engine, count == 0 ? wait_us : 0))
            break;
        if ((count + 1) % BURST == 0 || TAILQ_EMPTY(&engine->flights))
            ibis_send_queued(engine);
        if (TAILQ_EMPTY(&engine->flights) && LIST_EMPTY(&engine->handlers))
            return; /* spares a lone request one system call */
    }
    ibis_send_queued(engine);
    ibis_expire(engine);
}
