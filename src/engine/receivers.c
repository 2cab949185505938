/* The callbacks of <ibis/handler.h>, on the engine's handlers and taps. */
#include "engine/state.h"
#include "transport/loop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct receiver {
    union {
        struct ibis_handler handler;
        struct ibis_tap tap;
    };
    struct ibis_port *port;
    ibis_receiver *receive;
    void *context;
    ibis_release *release;
};

static void discard(struct receiver *receiver)
{
    if (receiver->release != NULL)
        receiver->release(receiver->context);
    free(receiver);
}

/* Returns true with NULL in `made` if there is nothing to call. */
static bool make(struct receiver model, struct receiver **made, struct ibis_error *error)
{
    *made = model.receive != NULL ? malloc(sizeof model) : NULL;
    if (*made != NULL)
        **made = model;
    else if (model.release != NULL)
        model.release(model.context);
    return *made != NULL || model.receive == NULL || ibis_fail_memory(error);
}

static void on_request(struct ibis_handler *handler, const struct ibis_packet *packet)
{
    const struct receiver *receiver = (const struct receiver *)handler;
    receiver->receive(receiver->port, packet->mad, MAX(packet->length, IBIS_MAD_SIZE),
                      &packet->address, false, receiver->context);
}

static void release_handler(struct ibis_handler *handler)
{
    discard((struct receiver *)handler);
}

bool ibis_port_on(struct ibis_port *port, uint8_t mgmt_class, uint8_t version, uint32_t oui,
                  uint8_t method, uint32_t attribute, ibis_receiver *receive, void *context,
                  ibis_release *release, struct ibis_error *error)
{
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const struct ibis_handler wanted = {
        {mgmt_class, version != 0 ? version : facts->version, method, facts->has_oui ? oui : 0},
        MIN(attribute, IBIS_ANY_ATTRIBUTE),
        on_request,
        .release = release_handler};
    struct ibis_handler *earlier = LIST_FIRST(&port->handlers);
    while (earlier != NULL && (earlier->attribute != wanted.attribute ||
                               !ibis_service_equal(&earlier->service, &wanted.service)))
        earlier = LIST_NEXT(earlier, link);
    struct receiver *receiver = NULL;
    if (!make((struct receiver){{.handler = wanted}, port, receive, context, release}, &receiver,
              error))
        return false;
    if (receiver != NULL && !ibis_port_bind(port, &receiver->handler, error)) {
        discard(receiver);
        return false;
    }
    if (earlier != NULL)
        ibis_port_unbind(port, earlier);
    return true;
}

bool ibis_port_respond(struct ibis_port *port, const uint8_t *mad, size_t mad_size,
                       const struct ibis_address *address, uint16_t status, uint8_t offset,
                       const uint8_t *bytes, size_t size, uint16_t record_size,
                       struct ibis_error *error)
{
    if (mad_size < IBIS_MAD_SIZE)
        return ibis_refuse(error, "the request is shorter than a MAD");
    const struct ibis_class *facts = ibis_class_of(mad[IBIS_AT_CLASS]);
    const size_t start = offset != 0 ? offset : facts->data_offset;
    const size_t end = MAX((size_t)facts->data_offset + facts->data_size, start);
    const bool segmented = record_size != 0 || start + size > end;
    if (segmented && !ibis_class_carries(mad[IBIS_AT_CLASS], end - start, size, error))
        return false;
    uint8_t *response = malloc(MAX(start + size, IBIS_MAD_SIZE));
    if (response == NULL)
        return ibis_fail_memory(error);
    memcpy(response, mad, IBIS_MAD_SIZE);
    memset(response + start, 0, end - start);
    if (size > 0)
        memcpy(response + start, bytes, size);
    ibis_mad_make_response(response, status);
    if (response[IBIS_AT_METHOD] == IBIS_METHOD_TRAP_REPRESS)
        ibis_key_repress(port, address, response);
    if (record_size != 0)
        ibis_bytes_set(response, IBIS_AT_SA_RECORD_SIZE, 2, record_size / 8);
    if (segmented)
        ibis_mad_start_rmpp(response);
    const struct ibis_packet packet = {*address, response,
                                       .length = segmented ? start + size : IBIS_MAD_SIZE};
    const bool sent = ibis_port_send_response(port, &packet, error);
    free(response);
    return sent;
}

static void observe_all(struct ibis_tap *tap, const struct ibis_packet *packet, bool outgoing)
{
    const struct receiver *receiver = (const struct receiver *)tap;
    receiver->receive(receiver->port, packet->mad, packet->length, &packet->address, outgoing,
                      receiver->context);
}

static void observe_sent(struct ibis_tap *tap, const struct ibis_packet *packet, bool outgoing)
{
    if (outgoing)
        observe_all(tap, packet, outgoing);
}

static void release_tap(struct ibis_tap *tap)
{
    discard((struct receiver *)tap);
}

static bool replace_tap(struct receiver model, struct ibis_error *error)
{
    struct receiver *receiver = NULL;
    model.tap.release = release_tap;
    if (!make(model, &receiver, error))
        return false;
    struct ibis_tap *earlier = LIST_FIRST(&model.port->taps);
    while (earlier != NULL && earlier->observe != model.tap.observe)
        earlier = LIST_NEXT(earlier, link);
    if (earlier != NULL)
        ibis_port_remove_tap(earlier);
    if (receiver != NULL)
        ibis_port_add_tap(model.port, &receiver->tap);
    return true;
}

bool ibis_port_tap(struct ibis_port *port, ibis_receiver *observe, void *context,
                   ibis_release *release, struct ibis_error *error)
{
    return replace_tap(
        (struct receiver){{.tap = {.observe = observe_all}}, port, observe, context, release},
        error);
}

bool ibis_port_far_end(struct ibis_port *port, ibis_receiver *observe, void *context,
                       ibis_release *release, struct ibis_error *error)
{
    const bool loop = ibis_is_loop(port->transport);
    if (!replace_tap(
            (struct receiver){
                {.tap = {.observe = observe_sent}}, port, loop ? observe : NULL, context, release},
            error))
        return false;
    if (loop)
        ibis_loop_mirror(port->transport, observe == NULL);
    return loop || ibis_refuse(error, "only a port of the loop transport has a far end");
}

bool ibis_port_inject(struct ibis_port *port, const uint8_t *mad, size_t mad_size,
                      const struct ibis_address *address, uint32_t delay_ms, bool undelivered,
                      struct ibis_error *error)
{
    if (!ibis_is_loop(port->transport))
        return ibis_refuse(error, "only a port of the loop transport takes inject");
    const struct ibis_packet packet = {*address, mad, mad_size, .undelivered = undelivered};
    return ibis_loop_inject(port->transport, &packet, (int64_t)delay_ms * 1000, error);
}
