#include "formats/dump/packets.h"

#include "formats/frame.h"

#include <ibis/dump.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum step { MAGIC, FILE_HEADER, RECORD_HEADER, RECORD, FIRST_BLOCK_HEADER, BLOCK_HEADER, BLOCK };
enum { MAGIC_SIZE = 4, FILE_HEADER_REST = 20, RECORD_HEADER_SIZE = 16, BLOCK_HEADER_SIZE = 12 };
enum { MAX_RECORD = 1 << 20 };
enum { LINK_ERF = 197, LINK_INFINIBAND = 247 };
enum { SECTION = 0x0a0d0d0a, INTERFACE = 1, ENHANCED_PACKET = 6, OPTION_RESOLUTION = 9 };
enum { MICROSECONDS = 6, NANOSECONDS = 9, POWER_OF_TWO = 0x80, BILLION = 1000000000 };
enum { ERF_EXTENDED = 0x80, ERF_EXTENSION_SIZE = 8 };

static const struct format {
    uint32_t magic;
    bool big_endian;
    uint8_t resolution;
} formats[] = {
    {0xd4c3b2a1, false, MICROSECONDS}, {0x4d3cb2a1, false, NANOSECONDS},
    {0xa1b2c3d4, true, MICROSECONDS},  {0xa1b23c4d, true, NANOSECONDS},
    {SECTION, false, MICROSECONDS},
};

static const struct format *format_of(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; size >= MAGIC_SIZE && i < sizeof formats / sizeof *formats; i++)
        if (formats[i].magic == ibis_bytes_get(bytes, 0, MAGIC_SIZE))
            return &formats[i];
    return NULL;
}

bool ibis_is_capture(const uint8_t *bytes, size_t size)
{
    return format_of(bytes, size) != NULL;
}

static uint32_t number_at(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static uint32_t word_at(const struct ibis_packet_reader *reader, const uint8_t *bytes)
{
    return number_at(bytes, 4, reader->big_endian);
}

static bool damaged(const struct ibis_packet_reader *reader, const char *how,
                    struct ibis_error *error)
{
    if (reader->packets == 0)
        return ibis_refuse(error, "the capture is %s before the end of its first packet", how);
    return ibis_refuse(
        error, "the capture is %s after packet %" PRIu64 "; -last %" PRIu64 " reads up to there",
        how, reader->packets, reader->packets);
}

/* A pcapng file may have other interfaces too. */
static bool require_infiniband(const struct ibis_packet_reader *reader, struct ibis_error *error)
{
    for (size_t i = 0; i < reader->interface_count; i++)
        if (reader->interfaces[i].link_type == LINK_ERF ||
            reader->interfaces[i].link_type == LINK_INFINIBAND)
            return true;
    return ibis_refuse(error, "not a capture of InfiniBand: its link type is %d, not 197 or 247",
                       reader->interfaces[0].link_type);
}

static uint64_t nanoseconds(uint64_t ticks, uint8_t resolution)
{
    __extension__ unsigned __int128 time = ticks;
    time *= BILLION;
    if ((resolution & POWER_OF_TWO) != 0)
        return (uint64_t)(time >> (resolution - POWER_OF_TWO));
    for (; resolution > 0; resolution--)
        time /= 10;
    return (uint64_t)time;
}

/* frame.c describes the trailer. */
static void unwrap_erf(const uint8_t *erf, size_t size, struct ibis_recorded *packet)
{
    size_t at = IBIS_ERF_SIZE;
    for (uint8_t type = erf[8]; (type & ERF_EXTENDED) != 0 && at < size; at += ERF_EXTENSION_SIZE)
        type = erf[at];
    at = MIN(at, size);
    const uint64_t fraction = number_at(erf, 4, false), seconds = number_at(erf + 4, 4, false);
    packet->time = seconds * BILLION + ((fraction * BILLION + (UINT64_C(1) << 31)) >> 32);
    packet->bytes = erf + at;
    packet->size = MIN(number_at(erf + 14, 2, true), size - at);
    const uint8_t *trailer = packet->bytes + packet->size;
    if (size - at - packet->size >= IBIS_MASK_TRAILER_SIZE && memcmp(trailer, "ibismask", 8) == 0)
        packet->masked = trailer + 8;
}

static bool deliver(struct ibis_packet_reader *reader, uint16_t link_type, const uint8_t *frame,
                    size_t size, struct ibis_recorded *packet, struct ibis_error *error)
{
    if (link_type == LINK_ERF && size < IBIS_ERF_SIZE)
        return damaged(reader, "damaged", error);
    if (link_type == LINK_ERF && (frame[8] & ~ERF_EXTENDED) == IBIS_ERF_INFINIBAND)
        unwrap_erf(frame, size, packet);
    if (link_type == LINK_INFINIBAND) {
        packet->bytes = frame;
        packet->size = size;
    }
    packet->number = ++reader->packets;
    return true;
}

/* `options` are followed by the block's last word. */
static uint8_t resolution_in(const struct ibis_packet_reader *reader, const uint8_t *options,
                             size_t size)
{
    for (size_t at = 0; at + 5 <= size;) {
        const uint32_t code = number_at(options + at, 2, reader->big_endian);
        if (code == 0 || code == OPTION_RESOLUTION)
            return code == 0 ? MICROSECONDS : options[at + 4];
        at += 4 + (number_at(options + at + 2, 2, reader->big_endian) + 3) / 4 * 4;
    }
    return MICROSECONDS;
}

/* `body` is what follows the block's first three words. */
static bool take_block(struct ibis_packet_reader *reader, const uint8_t *body, size_t size,
                       struct ibis_recorded *packet, struct ibis_error *error)
{
    enum { PACKET_AT = 16, AROUND_PACKET = 20 };
    const uint32_t type = word_at(reader, reader->head), which = word_at(reader, reader->head + 8);
    if (type == INTERFACE && (size < 4 || reader->interface_count == IBIS_MAX_INTERFACES))
        return damaged(reader, "damaged", error);
    if (type == INTERFACE)
        reader->interfaces[reader->interface_count++] =
            (struct ibis_interface){(uint16_t)number_at(reader->head + 8, 2, reader->big_endian),
                                    resolution_in(reader, body + 4, size - 4)};
    if (type != ENHANCED_PACKET)
        return true;
    if (size < AROUND_PACKET || which >= reader->interface_count ||
        word_at(reader, body + 8) > size - AROUND_PACKET)
        return damaged(reader, "damaged", error);
    const struct ibis_interface *interface = &reader->interfaces[which];
    packet->time = nanoseconds((uint64_t)word_at(reader, body) << 32 | word_at(reader, body + 4),
                               interface->resolution);
    return require_infiniband(reader, error) &&
           deliver(reader, interface->link_type, body + PACKET_AT, word_at(reader, body + 8),
                   packet, error);
}

static bool expect(struct ibis_packet_reader *reader, enum step step, int64_t size,
                   struct ibis_error *error)
{
    if (size < 0 || size > MAX_RECORD)
        return damaged(reader, "damaged", error);
    reader->step = (int)step;
    reader->wanted = (size_t)size;
    return true;
}

static bool take_magic(struct ibis_packet_reader *reader, const uint8_t *magic,
                       struct ibis_error *error)
{
    const struct format *format = format_of(magic, MAGIC_SIZE);
    if (format == NULL)
        return ibis_refuse(error, "not a pcap or pcapng capture");
    memcpy(reader->head, magic, MAGIC_SIZE);
    reader->big_endian = format->big_endian;
    reader->interfaces[0].resolution = format->resolution;
    return format->magic == SECTION
               ? expect(reader, FIRST_BLOCK_HEADER, BLOCK_HEADER_SIZE - MAGIC_SIZE, error)
               : expect(reader, FILE_HEADER, FILE_HEADER_REST, error);
}

static bool take(struct ibis_packet_reader *reader, const uint8_t *piece, size_t size,
                 struct ibis_recorded *packet, struct ibis_error *error)
{
    uint8_t *head = reader->head;
    switch (reader->step) {
    case MAGIC:
        return take_magic(reader, piece, error);
    case FILE_HEADER:
        reader->interfaces[reader->interface_count++].link_type =
            (uint16_t)word_at(reader, piece + 16);
        return require_infiniband(reader, error) &&
               expect(reader, RECORD_HEADER, RECORD_HEADER_SIZE, error);
    case RECORD_HEADER:
        memcpy(head, piece, size);
        return expect(reader, RECORD, word_at(reader, head + 8), error);
    case RECORD:
        packet->time = (uint64_t)word_at(reader, head) * BILLION +
                       nanoseconds(word_at(reader, head + 4), reader->interfaces[0].resolution);
        return deliver(reader, reader->interfaces[0].link_type, piece, size, packet, error) &&
               expect(reader, RECORD_HEADER, RECORD_HEADER_SIZE, error);
    case BLOCK:
        return take_block(reader, piece, size, packet, error) &&
               expect(reader, BLOCK_HEADER, BLOCK_HEADER_SIZE, error);
    default:
        memcpy(head + BLOCK_HEADER_SIZE - size, piece, size);
        if (word_at(reader, head) == SECTION) {
            reader->big_endian = head[8] != 0x4d;
            reader->interface_count = 0;
        }
        return expect(reader, BLOCK, (int64_t)word_at(reader, head + 4) - BLOCK_HEADER_SIZE, error);
    }
}

bool ibis_read_packet(struct ibis_packet_reader *reader, const uint8_t *piece, size_t size,
                      struct ibis_recorded *packet, struct ibis_error *error)
{
    *packet = (struct ibis_recorded){0};
    if (size == 0 && (reader->step == RECORD_HEADER || reader->step == BLOCK_HEADER)) {
        reader->wanted = 0;
        return true;
    }
    if (size != reader->wanted)
        return damaged(reader, "cut short", error);
    /* An empty record is not waited for. */
    return take(reader, piece, size, packet, error) &&
           (reader->wanted > 0 || take(reader, piece, 0, packet, error));
}
