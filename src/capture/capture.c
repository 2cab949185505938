#include "capture/capture.h"

#include "capture/keys.h"
#include "capture/pcap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct source {
    struct ibis_tap tap;
    struct ibis_capture *capture;
    const struct ibis_engine *engine;
    const struct ibis_registry *registry;
    LIST_ENTRY(source) link;
};

struct ibis_capture {
    struct ibis_pcap pcap;
    LIST_HEAD(, source) sources;
    int errnum;
    void (*failed)(void *context);
    void *context;
};

static int write_packet(const struct source *source, struct ibis_packet packet, bool outgoing)
{
    struct ibis_passage passage = {.packet = &packet,
                                   .local = &ibis_engine_transport(source->engine)->local,
                                   .outgoing = outgoing};
    clock_gettime(CLOCK_REALTIME, &passage.time);
    uint8_t *masked = NULL;
    if (source->registry != NULL) {
        masked = malloc(2 * packet.length);
        if (masked == NULL)
            return ENOMEM;
        ibis_keys_mask(source->registry, packet.mad, packet.length, masked, false);
        if (memcmp(masked, packet.mad, packet.length) != 0) {
            uint8_t *hidden = masked + packet.length;
            ibis_keys_mask(source->registry, packet.mad, packet.length, hidden, true);
            passage.hidden = hidden;
        }
        packet.mad = masked;
    }
    const int errnum = ibis_pcap_write(&source->capture->pcap, &passage);
    free(masked);
    return errnum;
}

static void observe(struct ibis_tap *tap, const struct ibis_packet *packet, bool outgoing)
{
    const struct source *source = (const struct source *)tap;
    struct ibis_capture *capture = source->capture;
    /* The report of a lost request never crossed the wire. */
    if (capture->errnum != 0 || packet->undelivered || packet->length < IBIS_HEADER_SIZE)
        return;
    capture->errnum = write_packet(source, *packet, outgoing);
    if (capture->errnum != 0)
        capture->failed(capture->context);
}

static void release(struct ibis_tap *tap)
{
    struct source *source = (struct source *)tap;
    LIST_REMOVE(source, link);
    free(source);
}

struct ibis_capture *ibis_capture_open(const char *path, void (*failed)(void *context),
                                       void *context, struct ibis_error *error)
{
    struct ibis_capture *capture = calloc(1, sizeof *capture);
    const int errnum = capture == NULL ? ENOMEM : ibis_pcap_create(&capture->pcap, path);
    if (errnum != 0) {
        ibis_fail_posix(error, errnum, "cannot write the capture %s: %s", path, strerror(errnum));
        free(capture);
        return NULL;
    }
    capture->failed = failed;
    capture->context = context;
    return capture;
}

int ibis_capture_close(struct ibis_capture *capture)
{
    while (!LIST_EMPTY(&capture->sources))
        ibis_engine_remove_tap(&LIST_FIRST(&capture->sources)->tap);
    const int errnum = ibis_pcap_close(&capture->pcap);
    free(capture);
    return errnum;
}

int ibis_capture_failure(const struct ibis_capture *capture)
{
    return capture->errnum;
}

bool ibis_capture_attach(struct ibis_capture *capture, struct ibis_engine *engine,
                         const struct ibis_registry *registry, struct ibis_error *error)
{
    struct source *source = malloc(sizeof *source);
    if (source == NULL)
        return ibis_fail_memory(error);
    *source = (struct source){.tap = {.observe = observe, .release = release},
                              .capture = capture,
                              .engine = engine,
                              .registry = registry};
    ibis_capture_detach(capture, engine);
    LIST_INSERT_HEAD(&capture->sources, source, link);
    ibis_engine_add_tap(engine, &source->tap);
    return true;
}

void ibis_capture_detach(struct ibis_capture *capture, const struct ibis_engine *engine)
{
    struct source *source = NULL;
    LIST_FOREACH (source, &capture->sources, link) {
        if (source->engine == engine) {
            ibis_engine_remove_tap(&source->tap);
            return;
        }
    }
}
