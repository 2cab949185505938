#include "simulator/session.h"

#include "simulator/device.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The kernel's limits. */
enum { MAX_UNREAD = 200000, SHORTEST_MAD = 36, METHODS = 128 };
enum { AT_RMPP_SEGMENT = 28, AT_RMPP_LENGTH = 32, RMPP_LAST = 4, RMPP_NO_TIME = 0xf8 };

static struct ibis_mail *new_mail(const struct ibis_sim_message *message, const uint8_t *mad)
{
    const size_t room = message->length > IBIS_MAD_SIZE ? message->length : IBIS_MAD_SIZE;
    struct ibis_mail *mail = malloc(sizeof *mail + room);
    if (mail == NULL)
        return NULL;
    mail->message = *message;
    memcpy(mail->mad, mad, message->length);
    memset(mail->mad + message->length, 0, room - message->length);
    return mail;
}

static void arrive(struct ibis_session *session, struct ibis_mail *mail)
{
    mail->message.type = IBIS_SIM_ARRIVAL;
    TAILQ_INSERT_TAIL(&session->arrived, mail, link);
    if (session->arrived_count++ == 0)
        session->ring(session);
}

struct ibis_mail *ibis_session_take(struct ibis_session *session)
{
    struct ibis_mail *mail = TAILQ_FIRST(&session->arrived);
    if (mail != NULL) {
        TAILQ_REMOVE(&session->arrived, mail, link);
        session->arrived_count--;
    }
    return mail;
}

static struct ibis_mail *find_request(const struct ibis_session *session, uint32_t agent,
                                      const uint8_t *mad)
{
    struct ibis_mail *request = NULL;
    TAILQ_FOREACH (request, &session->awaited, link)
        if (request->message.agent == agent && ibis_mad_tid(request->mad) == ibis_mad_tid(mad) &&
            request->mad[IBIS_AT_CLASS] == mad[IBIS_AT_CLASS])
            break;
    return request;
}

/* A response that nobody awaits, such as a late one, is dropped. */
static void deliver(void *context, const struct ibis_packet *packet)
{
    const struct ibis_session_agent *agent = context;
    struct ibis_session *session = agent->session;
    if (agent == &session->device)
        return;
    const uint32_t id = (uint32_t)(agent - session->agents);
    if (ibis_mad_is_response(packet->mad) && !agent->facts.raw) {
        struct ibis_mail *request = find_request(session, id, packet->mad);
        if (request == NULL)
            return;
        TAILQ_REMOVE(&session->awaited, request, link);
        free(request);
    }
    const bool whole = agent->facts.rmpp || packet->length <= IBIS_MAD_SIZE;
    const struct ibis_sim_message message = {
        .length = whole ? (uint32_t)packet->length : IBIS_MAD_SIZE,
        .agent = id,
        .pkey_index = ibis_device_pkey_index(agent->client, packet->address.pkey),
        .address = packet->address,
    };
    struct ibis_mail *mail =
        session->arrived_count < MAX_UNREAD ? new_mail(&message, packet->mad) : NULL;
    if (mail != NULL)
        arrive(session, mail);
}

static bool enrol(struct ibis_session *session, struct ibis_session_agent *agent,
                  struct ibis_error *error)
{
    agent->session = session;
    agent->client = ibis_model_attach(session->model, *session->node != '\0' ? session->node : NULL,
                                      session->port, deliver, agent, error);
    return agent->client != NULL;
}

/* Its requests vanish with it, and no timeout follows. */
static void dismiss(struct ibis_session *session, uint32_t id)
{
    for (struct ibis_mail *request = TAILQ_FIRST(&session->awaited), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->message.agent == id) {
            TAILQ_REMOVE(&session->awaited, request, link);
            free(request);
        }
    }
    ibis_model_detach(session->agents[id].client);
    session->agents[id].client = NULL;
}

bool ibis_session_open(struct ibis_session *session, struct ibis_model *model, const char *node,
                       int port, struct ibis_error *error)
{
    TAILQ_INIT(&session->awaited);
    TAILQ_INIT(&session->arrived);
    session->model = model;
    session->port = port == IBIS_SIM_ANY_PORT ? IBIS_MODEL_ANY_PORT : port;
    session->node = strdup(node);
    if (session->node == NULL || !enrol(session, &session->device, error)) {
        if (session->node == NULL)
            ibis_fail_memory(error);
        ibis_session_close(session);
        return false;
    }
    struct ibis_local_port local;
    ibis_model_local_port(session->device.client, &local);
    session->port = local.number;
    return true;
}

void ibis_session_close(struct ibis_session *session)
{
    for (uint32_t id = 0; id < IBIS_SIM_AGENTS; id++)
        if (session->agents[id].client != NULL)
            dismiss(session, id);
    if (session->device.client != NULL)
        ibis_model_detach(session->device.client);
    for (struct ibis_mail *mail; (mail = ibis_session_take(session)) != NULL;)
        free(mail);
    free(session->node);
    session->node = NULL;
    session->device.client = NULL;
    session->model = NULL;
}

static bool claim(const struct ibis_session_agent *agent, const struct ibis_sim_agent *facts,
                  bool wanted, struct ibis_error *error)
{
    const uint32_t oui = ibis_class_of(facts->mgmt_class)->has_oui ? facts->oui : 0;
    for (unsigned method = 0; method < METHODS; method++)
        if ((facts->methods[method / 64] >> method % 64 & 1) != 0 &&
            !ibis_model_claim(agent->client, facts->mgmt_class, facts->version, oui,
                              (uint8_t)method, wanted, error))
            return false;
    return true;
}

static bool add_agent(struct ibis_session *session, const struct ibis_sim_agent *facts,
                      uint32_t *id, struct ibis_error *error)
{
    for (*id = 0; session->agents[*id].client != NULL;)
        if (++*id == IBIS_SIM_AGENTS)
            return ibis_fail_posix(error, ENOMEM, "the port has its %d agents", IBIS_SIM_AGENTS);
    if (facts->rmpp && facts->mgmt_class != 0 && !ibis_class_of(facts->mgmt_class)->rmpp)
        return ibis_fail_posix(error, EINVAL, "class 0x%02x has no RMPP", facts->mgmt_class);
    struct ibis_session_agent *agent = &session->agents[*id];
    agent->facts = *facts;
    if (!enrol(session, agent, error))
        return false;
    if (claim(agent, facts, true, error))
        return true;
    dismiss(session, *id);
    return false;
}

/* A message arrives under the header of its first segment. */
static void mark_first_segment(uint8_t *mad, size_t length)
{
    const struct ibis_class *facts = ibis_class_of(mad[IBIS_AT_CLASS]);
    const size_t data = length - facts->data_offset;
    const size_t segments = data == 0 ? 1 : (data + facts->data_size - 1) / facts->data_size;
    const size_t class_header = facts->data_offset - (size_t)SHORTEST_MAD;
    mad[IBIS_AT_RMPP_VERSION] = 1;
    mad[IBIS_AT_RMPP_TYPE] = IBIS_RMPP_DATA;
    mad[IBIS_AT_RMPP_FLAGS] =
        RMPP_NO_TIME | IBIS_RMPP_ACTIVE | IBIS_RMPP_FIRST | (segments == 1 ? RMPP_LAST : 0);
    ibis_bytes_set(mad, AT_RMPP_SEGMENT, 4, 1);
    ibis_bytes_set(mad, AT_RMPP_LENGTH, 4, data + segments * class_header);
}

static bool transmit(const struct ibis_session *session, const struct ibis_mail *mail,
                     struct ibis_error *error)
{
    const struct ibis_packet packet = {mail->message.address, mail->mad, mail->message.length,
                                       mail->message.timeout_ms, false};
    return ibis_model_send(session->agents[mail->message.agent].client, &packet, error);
}

static void await(struct ibis_session *session, struct ibis_mail *request, int64_t now_us)
{
    request->due_us = now_us + (int64_t)request->message.timeout_ms * 1000;
    struct ibis_mail *before = TAILQ_LAST(&session->awaited, ibis_mails);
    while (before != NULL && before->due_us > request->due_us)
        before = TAILQ_PREV(before, ibis_mails, link);
    if (before != NULL)
        TAILQ_INSERT_AFTER(&session->awaited, before, request, link);
    else
        TAILQ_INSERT_HEAD(&session->awaited, request, link);
}

/* Checks and completes a MAD as the kernel does before it sends one. */
static bool prepare(const struct ibis_session *session, struct ibis_mail *mail,
                    struct ibis_error *error)
{
    struct ibis_sim_message *message = &mail->message;
    const struct ibis_session_agent *agent = &session->agents[message->agent];
    const struct ibis_class *facts = ibis_class_of(mail->mad[IBIS_AT_CLASS]);
    const bool segmented =
        agent->facts.rmpp && facts->rmpp && (mail->mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_ACTIVE) != 0;
    if (message->length < (facts->rmpp ? facts->data_offset : SHORTEST_MAD) ||
        (message->length > IBIS_MAD_SIZE && !segmented))
        return ibis_fail_posix(error, EINVAL, "a MAD of class 0x%02x cannot have %u bytes",
                               mail->mad[IBIS_AT_CLASS], message->length);
    if (message->timeout_ms > 0 && find_request(session, message->agent, mail->mad) != NULL)
        return ibis_fail_posix(error, EINVAL, "a request with that transaction ID is under way");
    if (segmented)
        mark_first_segment(mail->mad, message->length);
    else
        message->length = IBIS_MAD_SIZE;
    if (message->pkey_index != IBIS_SIM_BY_VALUE && message->address.qp != 0)
        message->address.pkey = ibis_device_pkey(agent->client, (uint32_t)message->pkey_index);
    return true;
}

static bool send_mad(struct ibis_session *session, const struct ibis_sim_message *message,
                     const uint8_t *mad, int64_t now_us, struct ibis_error *error)
{
    struct ibis_mail *mail = new_mail(message, mad);
    if (mail == NULL)
        return ibis_fail_memory(error);
    const bool sent = prepare(session, mail, error) && transmit(session, mail, error);
    /* The sender of a posted MAD hears of a refusal only as a timeout. */
    if (message->timeout_ms > 0 && (sent || message->type == IBIS_SIM_POST))
        await(session, mail, now_us);
    else
        free(mail);
    return sent;
}

void ibis_session_expire(struct ibis_session *session, int64_t now_us)
{
    while (ibis_session_next_wake(session) <= now_us) {
        struct ibis_mail *request = TAILQ_FIRST(&session->awaited);
        struct ibis_error ignored;
        TAILQ_REMOVE(&session->awaited, request, link);
        if (request->message.retries > 0 && transmit(session, request, &ignored)) {
            request->message.retries--;
            await(session, request, now_us);
        } else {
            request->message.number = ETIMEDOUT;
            request->message.length = IBIS_HEADER_SIZE;
            arrive(session, request);
        }
    }
}

int64_t ibis_session_next_wake(const struct ibis_session *session)
{
    const struct ibis_mail *first = TAILQ_FIRST(&session->awaited);
    return first != NULL ? first->due_us : IBIS_MODEL_NEVER;
}

bool ibis_session_serve(struct ibis_session *session, struct ibis_sim_message *message,
                        const void *payload, struct ibis_sim_device *device, int64_t now_us,
                        struct ibis_error *error)
{
    struct ibis_sim_agent facts = {0};
    if (session->model == NULL)
        return ibis_fail(error, IBIS_FAULT_CLOSED, "the model has stopped");
    if (message->length == sizeof facts)
        memcpy(&facts, payload, sizeof facts);
    if (message->type == IBIS_SIM_DESCRIBE) {
        ibis_device_describe(session->device.client, device);
        return true;
    }
    if (message->type == IBIS_SIM_ISSM)
        return ibis_model_set_issm(session->device.client, message->number != 0, error);
    if (message->type == IBIS_SIM_REGISTER)
        return add_agent(session, &facts, &message->agent, error);
    if (message->agent >= IBIS_SIM_AGENTS || session->agents[message->agent].client == NULL)
        return ibis_fail_posix(error, EINVAL, "the port has no agent %u", message->agent);
    if (message->type == IBIS_SIM_CLAIM)
        return claim(&session->agents[message->agent], &facts, message->number != 0, error);
    if (message->type != IBIS_SIM_UNREGISTER)
        return send_mad(session, message, payload, now_us, error);
    dismiss(session, message->agent);
    return true;
}
