/* What arrives unasked: handlers by class and attribute. */
#include "engine/state.h"

#include <string.h>

static bool is_served(const struct ibis_port *port, const struct ibis_service *service)
{
    const struct ibis_handler *handler = NULL;
    LIST_FOREACH (handler, &port->handlers, link)
        if (ibis_service_equal(&handler->service, service))
            return true;
    return false;
}

bool ibis_port_bind(struct ibis_port *port, struct ibis_handler *handler, struct ibis_error *error)
{
    if (port->failed) {
        *error = port->failure;
        return false;
    }
    if (!is_served(port, &handler->service) &&
        !port->transport->ops->claim(port->transport, &handler->service, true, error))
        return false;
    LIST_INSERT_HEAD(&port->handlers, handler, link);
    return true;
}

void ibis_port_unbind(struct ibis_port *port, struct ibis_handler *handler)
{
    struct ibis_error ignored;
    LIST_REMOVE(handler, link);
    if (!is_served(port, &handler->service))
        port->transport->ops->claim(port->transport, &handler->service, false, &ignored);
    if (handler->release != NULL)
        handler->release(handler);
}

bool ibis_port_send_response(struct ibis_port *port, const struct ibis_packet *packet,
                             struct ibis_error *error)
{
    struct ibis_packet response = *packet;
    response.timeout_ms = 0;
    return ibis_may_send(port, response.mad, false, error) && ibis_transmit(port, &response, error);
}

bool ibis_port_set_issm(struct ibis_port *port, bool on, struct ibis_error *error)
{
    if (on && port->settings.read_only)
        return ibis_fail(error, IBIS_FAULT_READONLY, "the port is read-only: IsSM stays clear");
    return port->transport->ops->set_issm(port->transport, on, error);
}

/* As the kernel does for a class that nobody has claimed. */
static void refuse(struct ibis_port *port, const struct ibis_packet *request)
{
    uint8_t mad[IBIS_MAD_SIZE];
    memcpy(mad, request->mad, sizeof mad);
    ibis_mad_make_response(mad, IBIS_STATUS_UNSUPPORTED);
    const struct ibis_packet response = {request->address, .mad = mad, .length = sizeof mad};
    struct ibis_error ignored; /* the requester times out, as on any loss */
    ibis_port_send_response(port, &response, &ignored);
}

void ibis_dispatch(struct ibis_port *port, const struct ibis_packet *packet)
{
    const uint8_t *mad = packet->mad;
    const struct ibis_service service = {mad[IBIS_AT_CLASS], mad[IBIS_AT_CLASS_VERSION],
                                         mad[IBIS_AT_METHOD], ibis_mad_oui(mad)};
    struct ibis_handler *handler = NULL, *chosen = NULL;
    LIST_FOREACH (handler, &port->handlers, link)
        if (ibis_service_equal(&handler->service, &service) &&
            (handler->attribute == ibis_mad_attribute(mad) ||
             (handler->attribute == IBIS_ANY_ATTRIBUTE && chosen == NULL)))
            chosen = handler;
    if (chosen != NULL) {
        port->counters.dispatched++;
        chosen->receive(chosen, packet);
        return;
    }
    port->counters.stray++;
    ibis_match_unclaimed(port, packet);
    if (service.method == IBIS_METHOD_GET || service.method == IBIS_METHOD_SET ||
        is_served(port, &service))
        if (service.method != IBIS_METHOD_TRAP && service.method != IBIS_METHOD_SEND)
            refuse(port, packet);
}
