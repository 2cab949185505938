#include "formats/dump/traffic.h"

#include "formats/frame.h"

#include <ibis/dump.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BUCKETS = 1 << 16, MAX_OPEN = 1 << 17, MAX_CANDIDATES = 16 };

/* In the spool, `size` bytes follow it, and as many again if it is `masked`. */
struct piece {
    struct ibis_envelope envelope;
    uint64_t next_at;    /* of the next segment, or 0 */
    uint64_t request_at; /* of a reply */
    uint32_t size;
    bool masked, later_segment;
};

/* A request that waits for its reply, or a message that may get more segments. */
struct ibis_open {
    bool joining;
    uint8_t header[IBIS_HEADER_SIZE];
    uint16_t slid, dlid;
    uint32_t length;
    uint64_t at, last_at;
    LIST_ENTRY(ibis_open) in_bucket;
    TAILQ_ENTRY(ibis_open) in_age;
};

const char *ibis_rmpp_type(const uint8_t *mad, size_t length)
{
    static const char *const names[] = {NULL, "DATA", "ACK", "STOP", "ABORT"};
    if (length <= IBIS_AT_RMPP_FLAGS || mad[IBIS_AT_RMPP_VERSION] != 1 ||
        (mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_ACTIVE) == 0 ||
        mad[IBIS_AT_RMPP_TYPE] >= sizeof names / sizeof *names ||
        !ibis_class_of(mad[IBIS_AT_CLASS])->rmpp)
        return NULL;
    return names[mad[IBIS_AT_RMPP_TYPE]];
}

bool ibis_rmpp_controls(const uint8_t *mad, size_t length)
{
    return ibis_rmpp_type(mad, length) != NULL && mad[IBIS_AT_RMPP_TYPE] != IBIS_RMPP_DATA;
}

/* A MAD is a datagram to or from QP 0 or 1. */
size_t ibis_packet_mad_offset(const uint8_t *bytes, size_t size)
{
    if (size < IBIS_LRH_SIZE || (bytes[1] & 3) < IBIS_NEXT_IS_BTH)
        return 0;
    const uint32_t bth = IBIS_LRH_SIZE + ((bytes[1] & 3) == IBIS_NEXT_IS_GRH ? IBIS_GRH_SIZE : 0);
    const size_t mad = bth + IBIS_BTH_SIZE + IBIS_DETH_SIZE;
    if (size < mad + IBIS_HEADER_SIZE || bytes[bth] != IBIS_UD_SEND_ONLY)
        return 0;
    const uint64_t to = ibis_bytes_get(bytes, bth + 5, 3);
    const uint64_t from = ibis_bytes_get(bytes, bth + IBIS_BTH_SIZE + 5, 3);
    return MIN(to, from) <= 1 ? mad : 0;
}

static struct ibis_bucket *bucket_of(const struct ibis_traffic *traffic, const uint8_t *mad)
{
    const uint32_t mixed = (ibis_mad_tid(mad) ^ (uint32_t)mad[IBIS_AT_CLASS] << 24) * 0x9e3779b1U;
    return &traffic->buckets[mixed / (UINT32_MAX / BUCKETS + 1)];
}

static void forget(struct ibis_traffic *traffic, struct ibis_open *open)
{
    LIST_REMOVE(open, in_bucket);
    TAILQ_REMOVE(&traffic->by_age, open, in_age);
    traffic->open_count--;
    free(open);
}

/* The oldest gives way, which keeps memory bounded. */
static bool remember(struct ibis_traffic *traffic, const struct piece *piece, const uint8_t *mad,
                     bool joining, struct ibis_error *error)
{
    struct ibis_open *open = malloc(sizeof *open);
    if (open == NULL)
        return ibis_fail_memory(error);
    *open = (struct ibis_open){joining,
                               .slid = piece->envelope.slid,
                               .dlid = piece->envelope.dlid,
                               .length = piece->size,
                               .at = traffic->spool.size,
                               .last_at = traffic->spool.size};
    memcpy(open->header, mad, IBIS_HEADER_SIZE);
    LIST_INSERT_HEAD(bucket_of(traffic, mad), open, in_bucket);
    TAILQ_INSERT_TAIL(&traffic->by_age, open, in_age);
    if (++traffic->open_count > MAX_OPEN)
        forget(traffic, TAILQ_FIRST(&traffic->by_age));
    return true;
}

static bool append(struct ibis_traffic *traffic, struct piece *piece, const uint8_t *mad,
                   const uint8_t *hidden, struct ibis_error *error)
{
    piece->masked = hidden != NULL;
    traffic->count += !piece->later_segment;
    traffic->longest = MAX(traffic->longest, piece->size);
    return ibis_spool_append(&traffic->spool, piece, sizeof *piece, error) &&
           ibis_spool_append(&traffic->spool, mad, piece->size, error) &&
           (hidden == NULL || ibis_spool_append(&traffic->spool, hidden, piece->size, error));
}

bool ibis_traffic_add_mad(struct ibis_traffic *traffic, const uint8_t *mad, const uint8_t *hidden,
                          size_t length, struct ibis_error *error)
{
    struct piece piece = {.size = (uint32_t)length};
    return append(traffic, &piece, mad, hidden, error);
}

static bool same_bytes(const uint8_t *one, const uint8_t *other, size_t at, size_t size)
{
    return memcmp(one + at, other + at, size) == 0;
}

/*
 * The kernel replaces the high half of a transaction id, and requesters count theirs independently.
 * So of the latest requests with the same low half, this takes the one that agrees best.
 */
static struct ibis_open *find_request(const struct ibis_traffic *traffic,
                                      const struct ibis_envelope *reply, const uint8_t *mad)
{
    struct ibis_open *open = NULL, *best = NULL;
    int best_score = -1, candidates = 0;
    LIST_FOREACH (open, bucket_of(traffic, mad), in_bucket) {
        if (open->joining || open->header[IBIS_AT_CLASS] != mad[IBIS_AT_CLASS] ||
            ibis_mad_tid(open->header) != ibis_mad_tid(mad))
            continue;
        const int score = (open->slid == reply->dlid) + (open->dlid == reply->slid) +
                          same_bytes(open->header, mad, IBIS_AT_TID, 4) +
                          same_bytes(open->header, mad, IBIS_AT_ATTRIBUTE, 2) +
                          same_bytes(open->header, mad, IBIS_AT_MODIFIER, 4);
        best = score > best_score ? open : best;
        best_score = MAX(score, best_score);
        if (++candidates == MAX_CANDIDATES)
            break;
    }
    return best;
}

static bool is_answered(uint8_t method)
{
    return method == IBIS_METHOD_GET || method == IBIS_METHOD_SET || method == IBIS_METHOD_TRAP ||
           method == IBIS_METHOD_REPORT ||
           (method >= IBIS_METHOD_GET_TABLE && method <= IBIS_METHOD_DELETE);
}

static bool pair(struct ibis_traffic *traffic, struct piece *piece, const uint8_t *mad,
                 struct ibis_error *error)
{
    struct ibis_envelope *envelope = &piece->envelope;
    if (envelope->packet == 0 || envelope->orphan || ibis_rmpp_controls(mad, piece->size))
        return true;
    envelope->expects_reply = is_answered(mad[IBIS_AT_METHOD]);
    if (envelope->expects_reply)
        return remember(traffic, piece, mad, false, error);
    struct ibis_open *open =
        ibis_mad_is_response(mad) ? find_request(traffic, envelope, mad) : NULL;
    if (open == NULL)
        return true;
    piece->request_at = open->at;
    forget(traffic, open);
    struct ibis_envelope request;
    if (!ibis_spool_peek(&traffic->spool, piece->request_at, &request, sizeof request, error))
        return false;
    envelope->request = request.packet;
    request.reply = envelope->packet;
    return ibis_spool_write(&traffic->spool, piece->request_at, &request, sizeof request, error);
}

static struct ibis_open *find_start(const struct ibis_traffic *traffic,
                                    const struct ibis_envelope *segment, const uint8_t *mad)
{
    struct ibis_open *open = NULL;
    LIST_FOREACH (open, bucket_of(traffic, mad), in_bucket)
        if (open->joining && open->slid == segment->slid && open->dlid == segment->dlid &&
            same_bytes(open->header, mad, 0, IBIS_AT_ATTRIBUTE + 2))
            break;
    return open;
}

static bool join(struct ibis_traffic *traffic, struct ibis_open *open, struct piece *piece,
                 const uint8_t *mad, const uint8_t *hidden, struct ibis_error *error)
{
    struct ibis_spool *spool = &traffic->spool;
    struct ibis_envelope first;
    if (!ibis_spool_peek(spool, open->at, &first, sizeof first, error))
        return false;
    /* A segment out of turn is sent again. */
    if (ibis_bytes_get(mad, IBIS_AT_RMPP_SEGMENT, 4) != first.segments + 1)
        return true;
    if (open->length > IBIS_MAX_MESSAGE)
        return ibis_refuse(error,
                           "the message that starts in packet %" PRIu64 " is longer than %d MiB",
                           first.packet, IBIS_MAX_MESSAGE >> 20);
    const uint32_t header = ibis_class_of(mad[IBIS_AT_CLASS])->data_offset;
    const uint64_t at = spool->size, link_at = open->last_at + offsetof(struct piece, next_at);
    first.segments++;
    first.time = piece->envelope.time;
    first.partial = (mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_LAST) == 0;
    piece->later_segment = true;
    piece->size -= header;
    open->length += piece->size;
    open->last_at = at;
    traffic->longest = MAX(traffic->longest, open->length);
    return ibis_spool_write(spool, open->at, &first, sizeof first, error) &&
           ibis_spool_write(spool, link_at, &at, sizeof at, error) &&
           append(traffic, piece, mad + header, hidden != NULL ? hidden + header : NULL, error);
}

static bool add_message(struct ibis_traffic *traffic, struct piece *piece, const uint8_t *mad,
                        const uint8_t *hidden, struct ibis_error *error)
{
    return pair(traffic, piece, mad, error) && append(traffic, piece, mad, hidden, error);
}

static bool add_segment(struct ibis_traffic *traffic, struct piece *piece, const uint8_t *mad,
                        const uint8_t *hidden, struct ibis_error *error)
{
    struct ibis_envelope *envelope = &piece->envelope;
    const bool first = (mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_FIRST) != 0;
    const bool last = (mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_LAST) != 0;
    struct ibis_open *open = find_start(traffic, envelope, mad);
    /* Joined, the rest of a segment that was cut would read as other records. */
    if (envelope->cut != 0 || (!first && open == NULL)) {
        envelope->orphan = !first;
        return add_message(traffic, piece, mad, hidden, error);
    }
    const uint64_t end = IBIS_RMPP_END + ibis_bytes_get(mad, IBIS_AT_RMPP_LENGTH, 4);
    if (last && end < IBIS_MAD_SIZE)
        piece->size = MAX((uint32_t)end, ibis_class_of(mad[IBIS_AT_CLASS])->data_offset);
    if (!first)
        return join(traffic, open, piece, mad, hidden, error);
    if (open != NULL)
        forget(traffic, open);
    envelope->segments = 1;
    envelope->partial = !last;
    return remember(traffic, piece, mad, true, error) &&
           add_message(traffic, piece, mad, hidden, error);
}

bool ibis_traffic_add_packet(struct ibis_traffic *traffic, const struct ibis_recorded *packet,
                             struct ibis_error *error)
{
    if (traffic->buckets == NULL) {
        TAILQ_INIT(&traffic->by_age);
        traffic->buckets = calloc(BUCKETS, sizeof *traffic->buckets);
        if (traffic->buckets == NULL)
            return ibis_fail_memory(error);
    }
    const uint8_t *lrh = packet->bytes;
    const size_t offset = ibis_packet_mad_offset(lrh, packet->size);
    const uint8_t *mad = lrh + offset;
    const uint16_t size = (uint16_t)MIN(packet->size - offset, IBIS_MAD_SIZE);
    struct piece piece = {
        {packet->number, packet->time, .slid = (uint16_t)ibis_bytes_get(lrh, 6, 2),
         .dlid = (uint16_t)ibis_bytes_get(lrh, 2, 2), .sl = lrh[1] >> 4,
         .cut = size < IBIS_MAD_SIZE ? size : 0},
        .size = size,
    };
    uint8_t ones[IBIS_MAD_SIZE];
    const uint8_t *hidden = packet->masked != NULL ? ones : NULL;
    for (uint32_t i = 0; hidden != NULL && i < size; i++)
        ones[i] = ibis_bits_get(packet->masked, i, 1) != 0 ? UINT8_MAX : mad[i];
    const bool segment = ibis_rmpp_type(mad, size) != NULL && !ibis_rmpp_controls(mad, size);
    return (segment ? add_segment : add_message)(traffic, &piece, mad, hidden, error);
}

static bool load_bytes(const struct ibis_spool *spool, uint64_t at, size_t size,
                       struct ibis_page *page, struct ibis_error *error)
{
    ibis_page_pad(page, page->length + size);
    return page->failed
               ? ibis_fail_memory(error)
               : ibis_spool_peek(spool, at, page->bytes + page->length - size, size, error);
}

bool ibis_traffic_next(struct ibis_traffic *traffic, struct ibis_message *message,
                       struct ibis_error *error)
{
    struct ibis_spool *spool = &traffic->spool;
    struct piece piece;
    uint64_t at = 0;
    do {
        at = traffic->next;
        if (!ibis_spool_read(spool, at, &piece, sizeof piece, error))
            return false;
        traffic->next += sizeof piece + (uint64_t)piece.size * (piece.masked ? 2 : 1);
    } while (piece.later_segment);
    message->envelope = piece.envelope;
    if (piece.envelope.request != 0) {
        struct ibis_envelope request;
        if (!ibis_spool_peek(spool, piece.request_at, &request, sizeof request, error))
            return false;
        message->envelope.latency = (int64_t)(piece.envelope.time - request.time);
    }
    traffic->mad.length = traffic->hidden.length = 0;
    do {
        const uint64_t bytes_at = at + sizeof piece;
        at = piece.next_at;
        if (!load_bytes(spool, bytes_at, piece.size, &traffic->mad, error) ||
            !load_bytes(spool, bytes_at + (piece.masked ? piece.size : 0), piece.size,
                        &traffic->hidden, error) ||
            (at != 0 && !ibis_spool_peek(spool, at, &piece, sizeof piece, error)))
            return false;
    } while (at != 0);
    message->mad = (const uint8_t *)traffic->mad.bytes;
    message->hidden = (const uint8_t *)traffic->hidden.bytes;
    message->length = traffic->mad.length;
    return true;
}

void ibis_traffic_clear(struct ibis_traffic *traffic)
{
    for (struct ibis_open *open = TAILQ_FIRST(&traffic->by_age), *next; open != NULL; open = next) {
        next = TAILQ_NEXT(open, in_age);
        free(open);
    }
    free(traffic->buckets);
    free(traffic->mad.bytes);
    free(traffic->hidden.bytes);
    ibis_spool_clear(&traffic->spool);
    *traffic = (struct ibis_traffic){0};
}
