#include "engine/engine.h"
#include "formats/pcap.h"
#include "mad/keys.h"

#include <errno.h>
#include <ibis/capture.h>
#include <stdlib.h>
#include <string.h>

struct source {
    struct ibis_tap tap;
    struct ibis_capture *capture;
    const struct ibis_port *port;
    const struct ibis_registry *registry;
    LIST_ENTRY(source) link;
};

struct ibis_capture {
    struct ibis_pcap pcap;
    LIST_HEAD(, source) sources;
    int errnum;
    ibis_alarm *failed;
    void *context;
    ibis_release *release;
    char path[];
};

static int write_packet(const struct source *source, struct ibis_packet packet, bool outgoing)
{
    struct ibis_passage passage = {.packet = &packet,
                                   .local = &ibis_port_transport(source->port)->local,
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
    if (capture->errnum != 0 && capture->failed != NULL)
        capture->failed(capture->context);
}

static void release_source(struct ibis_tap *tap)
{
    struct source *source = (struct source *)tap;
    LIST_REMOVE(source, link);
    free(source);
}

struct ibis_capture *ibis_capture_open(const char *path, ibis_alarm *failed, void *context,
                                       ibis_release *release, struct ibis_error *error)
{
    const size_t size = strlen(path) + 1;
    struct ibis_capture *capture = calloc(1, sizeof *capture + size);
    const int errnum = capture == NULL ? ENOMEM : ibis_pcap_create(&capture->pcap, path);
    if (errnum != 0) {
        ibis_fail_posix(error, errnum, "cannot write the capture %s: %s", path, strerror(errnum));
        free(capture);
        if (release != NULL)
            release(context);
        return NULL;
    }
    capture->failed = failed;
    capture->context = context;
    capture->release = release;
    memcpy(capture->path, path, size);
    return capture;
}

bool ibis_capture_check(const struct ibis_capture *capture, struct ibis_error *error)
{
    return capture->errnum == 0 ||
           ibis_fail_posix(error, capture->errnum, "the capture %s is incomplete: %s",
                           capture->path, strerror(capture->errnum));
}

bool ibis_capture_close(struct ibis_capture *spent, struct ibis_error *error)
{
    while (!LIST_EMPTY(&spent->sources))
        ibis_port_remove_tap(&LIST_FIRST(&spent->sources)->tap);
    spent->errnum = ibis_pcap_close(&spent->pcap);
    const bool closed = ibis_capture_check(spent, error);
    if (spent->release != NULL)
        spent->release(spent->context);
    free(spent);
    return closed;
}

bool ibis_capture_attach(struct ibis_capture *capture, struct ibis_port *port, bool show_keys,
                         struct ibis_error *error)
{
    struct source *source = malloc(sizeof *source);
    if (source == NULL)
        return ibis_fail_memory(error);
    *source = (struct source){.tap = {.observe = observe, .release = release_source},
                              .capture = capture,
                              .port = port,
                              .registry = show_keys ? NULL : ibis_port_settings(port)->registry};
    ibis_capture_detach(capture, port);
    LIST_INSERT_HEAD(&capture->sources, source, link);
    ibis_port_add_tap(port, &source->tap);
    return true;
}

void ibis_capture_detach(struct ibis_capture *capture, const struct ibis_port *port)
{
    struct source *source = NULL;
    LIST_FOREACH (source, &capture->sources, link) {
        if (source->port == port) {
            ibis_port_remove_tap(&source->tap);
            return;
        }
    }
}
