/* Matches a reply with its request, and judges its status. */
#include "engine/internal.h"

#include <string.h>

enum { MAX_BUSY_REPLIES = 6, FIRST_REST_US = 4000, MAX_REDIRECTS = 4, GRH_HOP_LIMIT = 255 };

/* In ClassPortInfo. */
enum { AT_GID = 8, AT_TC_SL_FL = 24, AT_LID = 28, AT_PKEY = 30, AT_QP = 33, AT_QKEY = 36 };

static void rest(struct ibis_engine *engine, struct ibis_request *request)
{
    struct ibis_progress *progress = &request->progress;
    progress->resume_us = ibis_now(engine) + ((int64_t)FIRST_REST_US << progress->busy_replies++);
    progress->state = IBIS_RESTING;
    TAILQ_INSERT_TAIL(&engine->resting, request, progress.link);
    engine->counters.busy++;
}

static void redirect(struct ibis_engine *engine, struct ibis_request *request, const uint8_t *reply)
{
    static const uint8_t no_gid[IBIS_GID_SIZE];
    const uint8_t *info = reply + ibis_class_of(reply[IBIS_AT_CLASS])->data_offset;
    struct ibis_address *address = &request->address;
    const uint16_t lid = (uint16_t)ibis_bytes_get(info, AT_LID, 2);
    address->to_sm = false;
    address->lid = lid != 0 ? lid : address->lid;
    address->sl = info[AT_TC_SL_FL + 1] >> 4;
    address->pkey = (uint16_t)ibis_bytes_get(info, AT_PKEY, 2);
    address->qp = (uint32_t)ibis_bytes_get(info, AT_QP, 3);
    address->qkey = (uint32_t)ibis_bytes_get(info, AT_QKEY, 4);
    if (memcmp(info + AT_GID, no_gid, IBIS_GID_SIZE) != 0) {
        address->grh.present = true;
        address->grh.hop_limit = GRH_HOP_LIMIT;
        address->grh.traffic_class = info[AT_TC_SL_FL];
        address->grh.flow_label = (uint32_t)ibis_bits_get(info + AT_TC_SL_FL, 12, 20);
        memcpy(address->grh.gid, info + AT_GID, IBIS_GID_SIZE);
    }
    request->progress.redirects++;
    engine->counters.redirected++;
    ibis_schedule_again(engine, request);
}

static bool is_damaged(struct ibis_request *request, const struct ibis_packet *packet)
{
    return request != NULL && request->shortest_reply != 0 && ibis_mad_status(packet->mad) == 0 &&
           (packet->length < request->shortest_reply ||
            ibis_mad_attribute(packet->mad) != ibis_mad_attribute(ibis_request_bytes(request)));
}

static void judge(struct ibis_engine *engine, struct ibis_request *request,
                  const struct ibis_packet *packet)
{
    const struct ibis_progress *progress = &request->progress;
    const uint16_t status = ibis_mad_status(packet->mad);
    if ((status & IBIS_STATUS_BUSY) != 0 && progress->busy_replies < MAX_BUSY_REPLIES) {
        rest(engine, request);
    } else if ((status & IBIS_STATUS_REDIRECT) != 0 && progress->redirects < MAX_REDIRECTS &&
               !ibis_class_is_smp(packet->mad[IBIS_AT_CLASS])) {
        redirect(engine, request, packet->mad);
    } else {
        engine->counters.recovered += progress->losses > 0 ? 1 : 0;
        ibis_complete(engine, request,
                      (struct ibis_result){status == 0 ? IBIS_OK : IBIS_REFUSED, status,
                                           .reply = packet->mad, .reply_length = packet->length});
    }
}

void ibis_match_reply(struct ibis_engine *engine, const struct ibis_packet *packet)
{
    const uint32_t tid = ibis_mad_tid(packet->mad);
    struct ibis_flight *flight = &engine->slots[tid % IBIS_FLIGHT_SLOTS];
    const bool ours = flight->destination != NULL && flight->tid == tid &&
                      flight->mgmt_class == packet->mad[IBIS_AT_CLASS];
    if (packet->undelivered) {
        /* A response of ours that bounces has its requester's id, which may equal one of ours. */
        if (ours && !ibis_mad_is_response(packet->mad))
            ibis_lose(engine, flight);
    } else if (!ours || is_damaged(flight->request, packet)) {
        engine->counters.stray++;
    } else if (!flight->drop_reply) {
        struct ibis_request *request = flight->request;
        ibis_note_reply(engine, flight);
        ibis_land(engine, flight);
        if (request != NULL) {
            ibis_detach(engine, request); /* from its early repeat, if it has one */
            judge(engine, request, packet);
        }
    }
}
