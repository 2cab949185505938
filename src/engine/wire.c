/* Every MAD leaves and arrives here, past the read-only guard and the taps. */
#include "engine/state.h"
#include "mad/carriers.h"

static const char acting_get[] = "this Get acts on the device, so it is a write";

/* NULL if the MAD only reads. */
static const char *why_it_writes(const struct ibis_port *port, const uint8_t *mad)
{
    const char *effect = NULL;
    if (!ibis_carrier_judges(port->settings.registry, mad, &effect) && !ibis_mad_only_reads(mad))
        return "it sends only Gets and queries";
    return effect == NULL && ibis_registry_acts(port->settings.registry, mad) ? acting_get : effect;
}

bool ibis_writes(const struct ibis_port *port, const uint8_t *mad)
{
    return why_it_writes(port, mad) != NULL;
}

bool ibis_may_send(const struct ibis_port *port, const uint8_t *mad, bool acts,
                   struct ibis_error *error)
{
    if (port->failed) {
        *error = port->failure;
        return false;
    }
    const bool guarded = port->settings.read_only || port->write_holds > 0;
    if ((!guarded && port->transport->never_writes == NULL) || !(acts || ibis_writes(port, mad)))
        return true;
    if (port->transport->never_writes != NULL)
        return ibis_fail(error, IBIS_FAULT_READONLY, "%s", port->transport->never_writes);
    const char *why = why_it_writes(port, mad);
    return ibis_fail(error, IBIS_FAULT_READONLY, "the port is read-only: %s",
                     why != NULL ? why : acting_get);
}

void ibis_port_hold_writes(struct ibis_port *port, bool hold)
{
    if (hold)
        port->write_holds++;
    else if (port->write_holds > 0)
        port->write_holds--;
}

static void show_taps(struct ibis_port *port, const struct ibis_packet *packet, bool outgoing)
{
    struct ibis_tap *tap = NULL;
    LIST_FOREACH (tap, &port->taps, link)
        tap->observe(tap, packet, outgoing);
}

bool ibis_transmit(struct ibis_port *port, const struct ibis_packet *packet,
                   struct ibis_error *error)
{
    if (!port->transport->ops->send(port->transport, packet, error)) {
        if (error->fault == IBIS_FAULT_CLOSED) {
            port->failure = *error;
            port->failed = true;
        }
        return false;
    }
    port->counters.sent++;
    show_taps(port, packet, true);
    return true;
}

bool ibis_receive(struct ibis_port *port, int64_t wait_us, struct ibis_packet *packet)
{
    if (port->failed)
        return false;
    const int got = port->transport->ops->receive(port->transport, wait_us, packet, &port->failure);
    port->failed = got < 0;
    if (got > 0 && !packet->undelivered) {
        port->counters.received++;
        show_taps(port, packet, false);
    }
    return got > 0;
}

void ibis_port_add_tap(struct ibis_port *port, struct ibis_tap *tap)
{
    LIST_INSERT_HEAD(&port->taps, tap, link);
}

void ibis_port_remove_tap(struct ibis_tap *tap)
{
    LIST_REMOVE(tap, link);
    if (tap->release != NULL)
        tap->release(tap);
}
