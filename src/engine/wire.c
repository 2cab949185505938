/* Every MAD leaves and arrives here, past the read-only guard and the taps. */
#include "engine/state.h"

bool ibis_writes(const struct ibis_engine *engine, const uint8_t *mad)
{
    return !ibis_mad_only_reads(mad) || ibis_registry_acts(engine->settings.registry, mad);
}

bool ibis_may_send(const struct ibis_engine *engine, const uint8_t *mad, bool acts,
                   struct ibis_error *error)
{
    if (engine->failed) {
        *error = engine->failure;
        return false;
    }
    if (!engine->settings.read_only || !(acts || ibis_writes(engine, mad)))
        return true;
    return ibis_fail(error, IBIS_FAULT_READONLY, "the port is read-only: %s",
                     ibis_mad_only_reads(mad) ? "this Get acts on the device, so it is a write"
                                              : "it sends only Gets and queries");
}

static void show_taps(struct ibis_engine *engine, const struct ibis_packet *packet, bool outgoing)
{
    struct ibis_tap *tap = NULL;
    LIST_FOREACH (tap, &engine->taps, link)
        tap->observe(tap, packet, outgoing);
}

bool ibis_transmit(struct ibis_engine *engine, const struct ibis_packet *packet,
                   struct ibis_error *error)
{
    if (!engine->transport->ops->send(engine->transport, packet, error)) {
        if (error->fault == IBIS_FAULT_CLOSED) {
            engine->failure = *error;
            engine->failed = true;
        }
        return false;
    }
    engine->counters.sent++;
    show_taps(engine, packet, true);
    return true;
}

bool ibis_receive(struct ibis_engine *engine, int64_t wait_us, struct ibis_packet *packet)
{
    if (engine->failed)
        return false;
    const int got =
        engine->transport->ops->receive(engine->transport, wait_us, packet, &engine->failure);
    engine->failed = got < 0;
    if (got > 0 && !packet->undelivered) {
        engine->counters.received++;
        show_taps(engine, packet, false);
    }
    return got > 0;
}

void ibis_engine_add_tap(struct ibis_engine *engine, struct ibis_tap *tap)
{
    LIST_INSERT_HEAD(&engine->taps, tap, link);
}

void ibis_engine_remove_tap(struct ibis_tap *tap)
{
    LIST_REMOVE(tap, link);
    if (tap->release != NULL)
        tap->release(tap);
}
