/* Takes the InfiniBand packets out of a pcap or pcapng file, which it is given piece by piece. */
#ifndef IBIS_FORMATS_DUMP_PACKETS_H
#define IBIS_FORMATS_DUMP_PACKETS_H

#include "mad/error.h"

enum { IBIS_MAX_INTERFACES = 1024 };

struct ibis_recorded {
    uint64_t number;      /* from 1; 0 if the piece completed no packet */
    uint64_t time;        /* nanoseconds */
    const uint8_t *bytes; /* from the LRH on; none for a packet of another kind */
    size_t size;
    const uint8_t *masked; /* NULL, or a bit for each byte of its MAD that was zeroed */
};

struct ibis_interface {
    uint16_t link_type;
    uint8_t resolution; /* as pcapng's if_tsresol */
};

/* All zero, but for `wanted`, which starts as 4. */
struct ibis_packet_reader {
    size_t wanted; /* the size of the next piece; 0 at the end */
    int step;
    bool big_endian;
    uint64_t packets;
    uint8_t head[16]; /* of the present record or block */
    size_t interface_count;
    struct ibis_interface interfaces[IBIS_MAX_INTERFACES];
};

bool ibis_read_packet(struct ibis_packet_reader *reader, const uint8_t *piece, size_t size,
                      struct ibis_recorded *packet, struct ibis_error *error);

#endif
