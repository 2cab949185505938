/* Matches a reply with its request, and judges its status. */
#include "engine/state.h"
#include "mad/carriers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_BUSY_REPLIES = 6, FIRST_BACK_OFF_US = 4000, MAX_REDIRECTS = 4, GRH_HOP_LIMIT = 255 };

static void back_off(struct ibis_port *port, struct ibis_transaction *request)
{
    const int64_t wait_us = (int64_t)FIRST_BACK_OFF_US << request->progress.busy_replies++;
    port->counters.busy++;
    ibis_schedule_later(&port->scheduler, request, ibis_now(port) + wait_us);
}

static void redirect(struct ibis_port *port, struct ibis_transaction *request, const uint8_t *reply)
{
    static const uint8_t no_gid[IBIS_GID_SIZE];
    const uint8_t *info = reply + ibis_class_of(reply[IBIS_AT_CLASS])->data_offset;
    const uint8_t *gid = info + ibis_byte_of(IBIS_ClassPortInfo_RedirectGID);
    struct ibis_address *address = &request->address;
    const uint16_t lid = (uint16_t)ibis_get(info, IBIS_ClassPortInfo_RedirectLID);
    address->to_sm = false;
    address->lid = lid != 0 ? lid : address->lid;
    address->sl = ibis_get_byte(info, IBIS_ClassPortInfo_RedirectSL);
    address->pkey = (uint16_t)ibis_get(info, IBIS_ClassPortInfo_RedirectP_Key);
    address->qp = (uint32_t)ibis_get(info, IBIS_ClassPortInfo_RedirectQP);
    address->qkey = (uint32_t)ibis_get(info, IBIS_ClassPortInfo_RedirectQ_Key);
    if (memcmp(gid, no_gid, IBIS_GID_SIZE) != 0) {
        address->grh.present = true;
        address->grh.hop_limit = GRH_HOP_LIMIT;
        address->grh.traffic_class = ibis_get_byte(info, IBIS_ClassPortInfo_RedirectTC);
        address->grh.flow_label = (uint32_t)ibis_get(info, IBIS_ClassPortInfo_RedirectFL);
        memcpy(address->grh.gid, gid, IBIS_GID_SIZE);
    }
    request->progress.redirects++;
    port->counters.redirected++;
    ibis_schedule_again(&port->scheduler, request);
}

/* A node whose subnet manager has stopped does not fall silent: its kernel refuses SA requests. */
static bool sm_has_moved(struct ibis_port *port, const struct ibis_transaction *request,
                         uint16_t status)
{
    if (!request->address.to_sm || (status & IBIS_STATUS_CODE) == 0)
        return false;
    port->transport->ops->refresh(port->transport);
    return port->transport->local.sm_lid != request->address.lid;
}

static void judge(struct ibis_port *port, struct ibis_transaction *request,
                  const struct ibis_packet *packet, int64_t latency_us)
{
    struct ibis_progress *progress = &request->progress;
    const uint16_t status = request->access.layout != NULL ? ibis_carrier_status(packet->mad)
                                                           : ibis_mad_status(packet->mad);
    const bool may_move = progress->redirects < MAX_REDIRECTS;
    ibis_disown_flights(&port->scheduler, request);
    if ((status & IBIS_STATUS_BUSY) != 0 && progress->busy_replies < MAX_BUSY_REPLIES) {
        back_off(port, request);
    } else if ((status & IBIS_STATUS_REDIRECT) != 0 && may_move &&
               !ibis_class_is_smp(packet->mad[IBIS_AT_CLASS])) {
        redirect(port, request, packet->mad);
    } else if (may_move && sm_has_moved(port, request, status)) {
        progress->redirects++;
        ibis_schedule_again(&port->scheduler, request);
    } else {
        if (status == 0)
            ibis_note_protection(port, packet->mad);
        port->counters.recovered += progress->losses > 0 ? 1 : 0;
        ibis_complete(port, request,
                      (struct ibis_result){status == 0 ? IBIS_OK : IBIS_REFUSED, status,
                                           .reply = packet->mad, .reply_length = packet->length,
                                           .latency_us = latency_us});
    }
}

/* Keeps a reply that is not what the request asked for, to report if no right one comes. */
static bool set_aside_if_wrong(const struct ibis_port *port, struct ibis_flight *flight,
                               const struct ibis_packet *packet)
{
    struct ibis_transaction *request = flight->request;
    const bool same_class = flight->mgmt_class == packet->mad[IBIS_AT_CLASS];
    struct ibis_error error;
    if (request == NULL)
        return !same_class;
    if ((request->shortest_reply == 0 && same_class && ibis_mad_is_response(packet->mad)) ||
        ibis_mad_answers(ibis_transaction_mad(request), packet->mad, packet->length,
                         request->shortest_reply, &error))
        return false;
    struct ibis_wrong_reply **wrong = &request->progress.wrong_reply;
    if (*wrong == NULL)
        *wrong = malloc(sizeof **wrong);
    if (*wrong != NULL) {
        (*wrong)->error = error;
        (*wrong)->latency_us = ibis_now(port) - flight->sent_us;
        (*wrong)->length = MIN(packet->length, IBIS_MAD_SIZE);
        memcpy((*wrong)->mad, packet->mad, IBIS_MAD_SIZE);
    }
    flight->accounted = true;
    return true;
}

void ibis_match_reply(struct ibis_port *port, const struct ibis_packet *packet)
{
    struct ibis_flight *flight = ibis_flight_of(&port->scheduler, ibis_mad_tid(packet->mad));
    if (packet->undelivered) {
        /* A response of ours that bounces has its requester's id, which may equal one of ours. */
        if (flight != NULL && flight->mgmt_class == packet->mad[IBIS_AT_CLASS] &&
            !ibis_mad_is_response(packet->mad))
            ibis_note_undelivered(port, flight);
    } else if (flight == NULL) {
        port->counters.stray++;
    } else if (set_aside_if_wrong(port, flight, packet)) {
        port->counters.stray++;
        flight->deadline_us = flight->sent_us; /* the kernel passes on no second reply */
    } else if (!flight->drop_reply) {
        struct ibis_transaction *request = flight->request;
        const int64_t latency_us = ibis_note_reply(port, flight);
        ibis_flight_end(&port->scheduler, flight);
        if (request != NULL)
            judge(port, request, packet, latency_us);
    }
}

/* A reply that lacks the response bit looks like a request, but for its transaction id. */
void ibis_match_unclaimed(struct ibis_port *port, const struct ibis_packet *packet)
{
    struct ibis_flight *flight = ibis_flight_of(&port->scheduler, ibis_mad_tid(packet->mad));
    /* The loop transport brings our own requests back unchanged. */
    if (flight != NULL && flight->request != NULL &&
        memcmp(ibis_transaction_mad(flight->request), packet->mad, IBIS_MAD_SIZE) != 0)
        set_aside_if_wrong(port, flight, packet);
}
