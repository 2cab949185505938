#include "swig/agent.h"

#include "swig/events.h"
#include "swig/request.h"
#include "swig/vocabulary.h"
#include "transport/loop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct ibis_script_handler {
    struct ibis_handler base;
    struct ibis_port *port;
    Tcl_Obj *prefix;
    LIST_ENTRY(ibis_script_handler) link;
};

struct ibis_script_tap {
    struct ibis_tap base;
    struct ibis_port *port;
    Tcl_Obj *prefix;
};

static void receive(struct ibis_handler *base, const struct ibis_packet *packet)
{
    const struct ibis_script_handler *handler = (const struct ibis_script_handler *)base;
    /* On a loop the handler is the far end, and a blocking call would wait for it for ever. */
    const bool prompt = ibis_is_loop(ibis_engine_transport(handler->port->engine));
    Tcl_Obj *const words[] = {
        Tcl_NewByteArrayObj(packet->mad, (int)MAX(packet->length, IBIS_MAD_SIZE)),
        ibis_new_address(&packet->address)};
    ibis_port_note(handler->port, prompt, handler->prefix, 2, words);
}

static void release_handler(struct ibis_handler *base)
{
    struct ibis_script_handler *handler = (struct ibis_script_handler *)base;
    LIST_REMOVE(handler, link);
    ibis_replace(&handler->prefix, NULL);
    ckfree(handler);
}

static struct ibis_script_handler *find_handler(const struct ibis_port *port,
                                                const struct ibis_handler *wanted)
{
    struct ibis_script_handler *handler = LIST_FIRST(&port->handlers);
    while (handler != NULL && (handler->base.attribute != wanted->attribute ||
                               !ibis_service_equal(&handler->base.service, &wanted->service)))
        handler = LIST_NEXT(handler, link);
    return handler;
}

ibis_code ibis_cmd_bind(Tcl_Interp *interp, struct ibis_port *port, uint8_t mgmt_class,
                        uint8_t version, uint32_t oui, uint8_t method, uint32_t attribute,
                        Tcl_Obj *prefix)
{
    const struct ibis_handler wanted = {
        .service = {mgmt_class, version, method, ibis_class_of(mgmt_class)->has_oui ? oui : 0},
        .attribute = attribute > UINT16_MAX ? IBIS_ANY_ATTRIBUTE : (int32_t)attribute,
        .receive = receive,
        .release = release_handler,
    };
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, prefix, "a handler", &count, &words));
    struct ibis_script_handler *handler = find_handler(port, &wanted);
    if (handler == NULL && count > 0) {
        struct ibis_error error;
        handler = (struct ibis_script_handler *)ckalloc(sizeof *handler);
        *handler = (struct ibis_script_handler){.base = wanted, .port = port};
        if (!ibis_engine_bind(port->engine, &handler->base, &error)) {
            ckfree(handler);
            return ibis_throw(interp, &error);
        }
        LIST_INSERT_HEAD(&port->handlers, handler, link);
    }
    if (count > 0)
        ibis_replace(&handler->prefix, prefix);
    else if (handler != NULL)
        ibis_engine_unbind(port->engine, &handler->base);
    ibis_port_watch(port);
    return TCL_OK;
}

static ibis_code send_response(Tcl_Interp *interp, struct ibis_port *port,
                               const struct ibis_packet *packet)
{
    struct ibis_error error;
    const bool sent = ibis_engine_respond(port->engine, packet, &error);
    ibis_port_watch(port);
    return sent ? TCL_OK : ibis_throw(interp, &error);
}

ibis_code ibis_cmd_respond(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *request,
                           Tcl_Obj *address, uint16_t status, uint8_t offset, Tcl_Obj *data,
                           uint16_t record_size)
{
    struct ibis_packet packet = {.length = IBIS_MAD_SIZE};
    const uint8_t *asked = NULL, *bytes = NULL;
    size_t asked_length = 0, length = 0;
    IBIS_TRY(ibis_get_address(interp, address, &packet.address));
    IBIS_TRY(ibis_get_bytes(interp, request, "the request", &asked, &asked_length));
    IBIS_TRY(ibis_get_bytes(interp, data, "data", &bytes, &length));
    if (asked_length < IBIS_MAD_SIZE)
        return ibis_throw_argument(interp, "the request is shorter than a MAD");
    const struct ibis_class *facts = ibis_class_of(asked[IBIS_AT_CLASS]);
    const size_t end = MAX((size_t)facts->data_offset + facts->data_size, offset);
    const bool segmented = record_size != 0 || offset + length > end;
    if (segmented && (!facts->rmpp || length > IBIS_MAX_MESSAGE))
        return ibis_throw_argument(interp, "class 0x%02x carries %zu bytes here, not %zu",
                                   asked[IBIS_AT_CLASS],
                                   facts->rmpp ? IBIS_MAX_MESSAGE : end - offset, length);

    uint8_t *mad = malloc(MAX(offset + length, IBIS_MAD_SIZE));
    if (mad == NULL)
        return ibis_throw_memory(interp);
    memcpy(mad, asked, IBIS_MAD_SIZE);
    memset(mad + offset, 0, end - offset);
    memcpy(mad + offset, bytes, length);
    ibis_mad_make_response(mad, status);
    if (record_size != 0)
        ibis_bytes_set(mad, IBIS_AT_SA_RECORD_SIZE, 2, record_size / 8);
    if (segmented) {
        ibis_mad_start_rmpp(mad);
        packet.length = offset + length;
    }
    packet.mad = mad;
    const ibis_code code = send_response(interp, port, &packet);
    free(mad);
    return code;
}

static void observe(struct ibis_tap *base, const struct ibis_packet *packet, bool outgoing)
{
    const struct ibis_script_tap *tap = (const struct ibis_script_tap *)base;
    Tcl_Obj *const words[] = {Tcl_NewStringObj(outgoing ? "out" : "in", -1),
                              Tcl_NewByteArrayObj(packet->mad, (int)packet->length),
                              ibis_new_address(&packet->address)};
    ibis_port_note(tap->port, true, tap->prefix, 3, words);
}

static void release_tap(struct ibis_tap *base)
{
    struct ibis_script_tap *tap = (struct ibis_script_tap *)base;
    tap->port->tap = NULL;
    ibis_replace(&tap->prefix, NULL);
    ckfree(tap);
}

ibis_code ibis_cmd_tap(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *prefix)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, prefix, "-tap", &count, &words));
    if (port->tap != NULL)
        ibis_engine_remove_tap(&port->tap->base);
    if (count == 0)
        return TCL_OK;
    port->tap = (struct ibis_script_tap *)ckalloc(sizeof *port->tap);
    *port->tap = (struct ibis_script_tap){{observe, .release = release_tap}, port, NULL};
    ibis_replace(&port->tap->prefix, prefix);
    ibis_engine_add_tap(port->engine, &port->tap->base);
    return TCL_OK;
}

ibis_code ibis_cmd_inject(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *mad,
                          Tcl_Obj *address, uint32_t delay_ms, bool undelivered)
{
    struct ibis_transport *transport = ibis_engine_transport(port->engine);
    struct ibis_packet packet = {.undelivered = undelivered};
    struct ibis_error error;
    if (!ibis_is_loop(transport))
        return ibis_throw_argument(interp, "only a port of the loop transport takes inject");
    IBIS_TRY(ibis_get_address(interp, address, &packet.address));
    IBIS_TRY(ibis_get_bytes(interp, mad, "the MAD", &packet.mad, &packet.length));
    return ibis_loop_inject(transport, &packet, (int64_t)delay_ms * 1000, &error)
               ? TCL_OK
               : ibis_throw(interp, &error);
}
