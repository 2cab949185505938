/*
 * Turns packets into messages: joins RMPP segments, and pairs requests with replies. A request's
 * line names its reply, so all packets are taken before the first message is given.
 */
#ifndef IBIS_FORMATS_DUMP_TRAFFIC_H
#define IBIS_FORMATS_DUMP_TRAFFIC_H

#include "formats/dump/packets.h"
#include "formats/dump/page.h"
#include "formats/dump/spool.h"
#include "mad/mad.h"

#include <sys/queue.h>

/* What the packets tell of a message. A number that does not apply is 0. */
struct ibis_envelope {
    uint64_t packet, time;   /* the first packet, and the time of the last */
    uint64_t request, reply; /* the packet of the other half */
    int64_t latency;         /* of a reply, in nanoseconds */
    uint32_t segments;
    uint16_t slid, dlid;
    uint16_t cut; /* the bytes that are left of a MAD that was not captured whole */
    uint8_t sl;
    bool expects_reply;
    bool partial; /* its last segments are missing */
    bool orphan;  /* a segment without those before it */
};

struct ibis_message {
    struct ibis_envelope envelope;
    const uint8_t *mad;
    const uint8_t *hidden; /* the same, with ones where a key was zeroed earlier */
    size_t length;
};

/* All zero is empty. */
struct ibis_traffic {
    uint64_t count;
    size_t longest;

    struct ibis_spool spool;
    uint64_t next; /* where reading goes on */
    struct ibis_page mad, hidden;
    /* The messages that wait for a reply or a segment. */
    LIST_HEAD(ibis_bucket, ibis_open) * buckets;
    TAILQ_HEAD(, ibis_open) by_age;
    size_t open_count;
};

/* The kind of RMPP packet, such as "DATA", or NULL for a MAD that is none. */
const char *ibis_rmpp_type(const uint8_t *mad, size_t length);
/* Whether it is an acknowledgement, a stop or an abort. */
bool ibis_rmpp_controls(const uint8_t *mad, size_t length);

/* `hidden` may be NULL. */
bool ibis_traffic_add_mad(struct ibis_traffic *traffic, const uint8_t *mad, const uint8_t *hidden,
                          size_t length, struct ibis_error *error);
/* It must hold a MAD. One whose number is 0 is not of a capture, and is not paired. */
bool ibis_traffic_add_packet(struct ibis_traffic *traffic, const struct ibis_recorded *packet,
                             struct ibis_error *error);
/* May be called `count` times. The bytes last until the next call. */
bool ibis_traffic_next(struct ibis_traffic *traffic, struct ibis_message *message,
                       struct ibis_error *error);
void ibis_traffic_clear(struct ibis_traffic *traffic);

#endif
