/* Puts one try of a request on the wire. */
#include "engine/state.h"

#include <errno.h>
#include <sys/param.h>

/* Fills in what depends on the local port, which a sweep may have changed. */
static bool finish_address(struct ibis_port *port, struct ibis_transaction *request, uint8_t *mad,
                           struct ibis_error *error)
{
    struct ibis_address *address = &request->address;
    if (address->pkey == 0 && !ibis_class_is_smp(mad[IBIS_AT_CLASS]))
        address->pkey = (uint16_t)port->settings.pkey;
    const bool combined = address->directed && address->lid != 0;
    if (!address->to_sm && !combined)
        return true;
    const struct ibis_local_port *local = &port->transport->local;
    const uint16_t *lid = combined ? &local->lid : &local->sm_lid;
    if (port->local_port_stale || *lid == 0 || *lid > IBIS_MAX_UNICAST_LID)
        port->transport->ops->refresh(port->transport);
    port->local_port_stale = false;
    if (*lid == 0 || *lid > IBIS_MAX_UNICAST_LID)
        return ibis_fail_posix(error, EHOSTUNREACH,
                               "the local port has no %s: no subnet manager has configured it",
                               combined ? "LID" : "SM LID");
    if (combined) {
        if (!request->exact_dr_slid)
            ibis_bytes_set(mad, IBIS_AT_DR_SLID, 2, *lid);
    } else {
        address->lid = *lid;
        address->sl = local->sm_sl;
    }
    return true;
}

/* From 0 to 1, by splitmix64. */
static double roll(struct ibis_port *port)
{
    uint64_t bits = port->dice += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) / (double)(UINT64_C(1) << 53);
}

/*
 * The kernel drops a reply that comes after the timeout that it was given. So that a slow agent's
 * late answer counts, it keeps a try of any class but SMPs open while the later ones may run.
 */
static uint32_t tries_kept_open(const struct ibis_port *port,
                                const struct ibis_transaction *request)
{
    enum { MOST = 4 };
    const uint32_t retries = ibis_retries_of(port, request), losses = request->progress.losses;
    if (request->progress.destination->lane == &port->scheduler.smp || losses >= retries)
        return 1;
    return MIN(retries - losses + 1, MOST);
}

static bool send_try(struct ibis_port *port, struct ibis_transaction *request,
                     struct ibis_flight *flight, struct ibis_error *error)
{
    uint8_t *mad = request->long_mad != NULL ? request->long_mad : request->mad;
    if (!ibis_may_send(port, mad, request->acts, error) ||
        !finish_address(port, request, mad, error))
        return false;
    if (port->keyring != NULL)
        ibis_choose_key(port, request, mad);
    if (!ibis_mad_is_response(mad))
        ibis_bytes_set(mad, IBIS_AT_TID_LOW, 4, flight->tid);
    flight->timeout_ms = ibis_port_timeout_ms(port, request);
    const uint32_t wait_ms =
        MAX(flight->timeout_ms, (uint32_t)(flight->destination->pace.wait_us / 1000));
    const uint32_t open_tries = tries_kept_open(port, request);
    const struct ibis_packet packet = {
        .address = request->address,
        .mad = mad,
        .length = request->long_mad != NULL ? request->long_length : IBIS_MAD_SIZE,
        .timeout_ms = request->no_reply ? 0 : wait_ms * open_tries,
    };
    /* Half of the losses on purpose take the request, and half its reply. */
    const double rate = port->settings.drop_ppm / 1e6, draw = rate > 0 ? roll(port) : 1;
    const bool drop = draw < rate;
    flight->drop_reply = draw < rate / 2 && !request->no_reply;
    port->counters.dropped += drop ? 1 : 0;
    const uint32_t grace_ms = drop || open_tries > 1 ? 0 : port->transport->grace_ms;
    flight->sent_us = ibis_now(port);
    flight->deadline_us = flight->sent_us + 1000 * ((int64_t)wait_ms + grace_ms);
    return (drop && !flight->drop_reply) || ibis_transmit(port, &packet, error);
}

static void send_one(struct ibis_port *port, struct ibis_transaction *request)
{
    struct ibis_error error;
    struct ibis_flight *flight = ibis_flight_start(&port->scheduler, request);
    const bool sent = send_try(port, request, flight, &error);
    struct ibis_progress *progress = &request->progress;
    progress->tries += sent ? 1 : 0;
    if (sent && progress->repeats < progress->losses) {
        progress->repeats++;
        port->counters.retried++;
    }
    if (sent && !request->no_reply)
        return;
    ibis_flight_end(&port->scheduler, flight);
    ibis_complete(port, request,
                  (struct ibis_result){sent ? IBIS_OK : IBIS_ERROR, .error = sent ? NULL : &error});
}

void ibis_send_queued(struct ibis_port *port)
{
    struct ibis_scheduler *scheduler = &port->scheduler;
    /* Bounded, since completions may submit more that fail or need no reply. */
    for (uint32_t count = 0; count < 2 * IBIS_MAX_WINDOW && !port->failed; count++) {
        struct ibis_transaction *request = ibis_next_in_turn(scheduler, &scheduler->smp);
        if (request == NULL)
            request = ibis_next_in_turn(scheduler, &scheduler->gsi);
        if (request == NULL)
            break;
        send_one(port, request);
    }
}
