/* A request's way into the engine, and out of it. */
#include "engine/access.h"
#include "engine/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The SA searches its database before it answers, and a table takes many segments. */
enum { SA_TIMEOUT_FACTOR = 5, TABLE_TIMEOUT_FACTOR = 10 };

void ibis_transaction_init(struct ibis_transaction *request, const struct ibis_header *header,
                           const struct ibis_address *address)
{
    const struct ibis_address target = *address; /* it may be the request's own */
    *request = (struct ibis_transaction){
        .address = target, .retries = IBIS_DEFAULT_RETRIES, .takes_key = true};
    ibis_mad_build(request->mad, header, &target);
}

void ibis_transaction_override(struct ibis_transaction *request,
                               const struct ibis_override *override)
{
    uint8_t *mad = request->mad;
    for (size_t i = 0; i < sizeof override->mask; i++)
        mad[i] =
            (uint8_t)((mad[i] & ~override->mask[i]) | (override->value[i] & override->mask[i]));
    if (request->long_mad != NULL)
        memcpy(request->long_mad, mad, sizeof override->mask);
    request->exact_dr_slid = override->mask[IBIS_AT_DR_SLID] != 0;
    request->no_reply |= !ibis_mad_gets_reply(mad);
}

uint32_t ibis_port_timeout_ms(const struct ibis_port *port, const struct ibis_transaction *request)
{
    if (request->timeout_ms != 0)
        return request->timeout_ms;
    const uint8_t *mad = ibis_transaction_mad(request);
    const bool sa = mad[IBIS_AT_CLASS] == IBIS_CLASS_SA;
    if (request->long_mad != NULL || (sa && mad[IBIS_AT_METHOD] == IBIS_METHOD_GET_TABLE))
        return port->settings.timeout_ms * TABLE_TIMEOUT_FACTOR;
    return port->settings.timeout_ms * (sa ? SA_TIMEOUT_FACTOR : 1);
}

uint32_t ibis_retries_of(const struct ibis_port *port, const struct ibis_transaction *request)
{
    return request->retries >= 0 ? (uint32_t)request->retries : port->settings.retries;
}

bool ibis_transaction_writes(const struct ibis_port *port, const struct ibis_transaction *request)
{
    return request->acts || ibis_writes(port, ibis_transaction_mad(request));
}

bool ibis_port_admits(const struct ibis_port *port, const struct ibis_transaction *request,
                      struct ibis_error *error)
{
    const struct ibis_address *address = &request->address;
    const uint8_t own = port->transport->local.smi_number;
    /* The kernel refuses this too, but gives no reason. A switch may start on any port. */
    if (address->directed && address->lid == 0 && address->route.hops > 0 && own != 0 &&
        address->route.ports[0] != own)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "a route from this adapter must start with its own port %" PRIu8
                         ", not %" PRIu8,
                         own, address->route.ports[0]);
    return ibis_may_send(port, ibis_transaction_mad(request), request->acts, error);
}

bool ibis_port_submit(struct ibis_port *port, struct ibis_transaction *request,
                      struct ibis_error *error)
{
    if (!ibis_port_admits(port, request, error))
        return false;
    if (!ibis_schedule(&port->scheduler, request))
        return ibis_fail_memory(error);
    port->pending++;
    return true;
}

/* A register may take several MADs, which its caller sees as one request. */
static void complete_access(struct ibis_port *port, struct ibis_transaction *request,
                            struct ibis_result result)
{
    uint8_t reply[IBIS_AT_REGISTER + IBIS_MAX_REGISTER];
    struct ibis_error error;
    while (ibis_access_continues(request, &result, reply, &error)) {
        if (ibis_port_submit(port, request, &error))
            return;
        result = (struct ibis_result){IBIS_ERROR, .error = &error};
    }
    request->complete(request, &result);
}

void ibis_complete(struct ibis_port *port, struct ibis_transaction *request,
                   struct ibis_result result)
{
    const struct ibis_progress *progress = &request->progress;
    struct ibis_wrong_reply *wrong_reply = progress->wrong_reply;
    const bool unanswered = progress->losses > 0 || progress->latest != NULL;
    result.tries = progress->tries;
    result.uncertain =
        result.outcome != IBIS_OK && unanswered && ibis_transaction_writes(port, request);
    ibis_unschedule(&port->scheduler, request);
    port->pending--;
    port->completions++;
    if (request->access.layout != NULL)
        complete_access(port, request, result);
    else
        request->complete(request, &result);
    free(wrong_reply);
}

void ibis_port_cancel(struct ibis_port *port, struct ibis_transaction *request)
{
    if (request->progress.stage != IBIS_IDLE)
        ibis_complete(port, request, (struct ibis_result){.outcome = IBIS_CANCELLED});
}

bool ibis_port_starved(const struct ibis_port *port, uint8_t mgmt_class)
{
    const struct ibis_scheduler *scheduler = &port->scheduler;
    const struct ibis_lane *lane =
        ibis_class_is_smp(mgmt_class) ? &scheduler->smp : &scheduler->gsi;
    return lane->ready_count < ibis_lane_room(lane);
}
