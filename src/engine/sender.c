/* Puts one try of a request on the wire. */
#include "engine/internal.h"

#include <errno.h>

/* The SA searches its database before it answers, and a table takes many segments. */
enum { SA_TIMEOUT_FACTOR = 5, TABLE_TIMEOUT_FACTOR = 10 };

uint32_t ibis_engine_timeout_ms(const struct ibis_engine *engine,
                                const struct ibis_request *request)
{
    if (request->timeout_ms != 0)
        return request->timeout_ms;
    const uint8_t *mad = request->long_mad != NULL ? request->long_mad : request->mad;
    const bool sa = mad[IBIS_AT_CLASS] == IBIS_CLASS_SA;
    if (request->long_mad != NULL || (sa && mad[IBIS_AT_METHOD] == IBIS_METHOD_GET_TABLE))
        return engine->settings.timeout_ms * TABLE_TIMEOUT_FACTOR;
    return engine->settings.timeout_ms * (sa ? SA_TIMEOUT_FACTOR : 1);
}

bool ibis_transmit(struct ibis_engine *engine, const struct ibis_packet *packet,
                   struct ibis_error *error)
{
    if (!ibis_may_send(engine, packet->mad, error) ||
        !engine->transport->ops->send(engine->transport, packet, error))
        return false;
    engine->counters.sent++;
    ibis_show_taps(engine, packet, true);
    return true;
}

/* Fills in what depends on the local port, which a sweep may have changed. */
static bool resolve(struct ibis_engine *engine, struct ibis_request *request,
                    struct ibis_error *error)
{
    struct ibis_address *address = &request->address;
    const bool combined = address->directed && address->lid != 0;
    if (!address->to_sm && !combined)
        return true;
    const struct ibis_local_port *local = &engine->transport->local;
    const uint16_t *lid = combined ? &local->lid : &local->sm_lid;
    if (engine->address_suspect || *lid == 0 || *lid > IBIS_MAX_UNICAST_LID)
        engine->transport->ops->refresh(engine->transport);
    engine->address_suspect = false;
    if (*lid == 0 || *lid > IBIS_MAX_UNICAST_LID)
        return ibis_fail_posix(error, EHOSTUNREACH,
                               "the local port has no %s: no subnet manager has configured it",
                               combined ? "LID" : "SM LID");
    if (combined) {
        ibis_bytes_set(ibis_request_bytes(request), IBIS_AT_DR_SLID, 2, *lid);
    } else {
        address->lid = *lid;
        address->sl = local->sm_sl;
    }
    return true;
}

/* From 0 to 1, by splitmix64. */
static double roll(struct ibis_engine *engine)
{
    uint64_t bits = engine->dice += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) / (double)(UINT64_C(1) << 53);
}

static bool launch(struct ibis_engine *engine, struct ibis_request *request,
                   struct ibis_flight *flight, struct ibis_error *error)
{
    if (!resolve(engine, request, error))
        return false;
    uint8_t *mad = ibis_request_bytes(request);
    if (!ibis_mad_is_response(mad))
        ibis_bytes_set(mad, IBIS_AT_TID_LOW, 4, flight->tid);
    const struct ibis_packet packet = {
        .address = request->address,
        .mad = mad,
        .length = request->long_mad != NULL ? request->long_length : IBIS_MAD_SIZE,
        .timeout_ms = request->no_reply ? 0 : ibis_engine_timeout_ms(engine, request),
    };
    /* Half of the losses on purpose take the request, and half its reply. */
    const double rate = engine->settings.drop_rate, draw = rate > 0 ? roll(engine) : 1;
    const bool drop = draw < rate;
    flight->drop_reply = draw < rate / 2 && !request->no_reply;
    engine->counters.dropped += drop ? 1 : 0;
    flight->sent_us = ibis_now(engine);
    flight->deadline_us = flight->sent_us + 1000 * ((int64_t)packet.timeout_ms +
                                                    (drop ? 0 : engine->transport->grace_ms));
    return (drop && !flight->drop_reply) || ibis_transmit(engine, &packet, error);
}

static void send_one(struct ibis_engine *engine, struct ibis_request *request)
{
    struct ibis_error error;
    struct ibis_flight *flight = ibis_take_off(engine, request);
    const bool sent = launch(engine, request, flight, &error);
    struct ibis_progress *progress = &request->progress;
    progress->tries += sent ? 1 : 0;
    if (sent && progress->repeats < progress->losses) {
        progress->repeats++;
        engine->counters.retried++;
    }
    if (sent && !request->no_reply)
        return;
    ibis_land(engine, flight);
    ibis_complete(engine, request,
                  (struct ibis_result){sent ? IBIS_OK : IBIS_ERROR, .error = sent ? NULL : &error});
    if (!sent && error.fault == IBIS_FAULT_CLOSED)
        ibis_break_down(engine, &error);
}

void ibis_send_queued(struct ibis_engine *engine)
{
    ibis_feed_batches(engine);
    /* Bounded, since completions may submit more that fail or need no reply. */
    for (uint32_t count = 0; count < 2 * IBIS_MAX_WINDOW; count++) {
        struct ibis_request *request = ibis_next_in_turn(engine, &engine->smp);
        if (request == NULL)
            request = ibis_next_in_turn(engine, &engine->gsi);
        if (request == NULL)
            break;
        send_one(engine, request);
    }
}
