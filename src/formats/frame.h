/* A MAD as the packets that carry it, each in an ERF record: the framing that Wireshark reads. */
#ifndef IBIS_FORMATS_FRAME_H
#define IBIS_FORMATS_FRAME_H

#include "mad/packet.h"

#include <time.h>

enum { IBIS_ERF_SIZE = 16, IBIS_ERF_INFINIBAND = 21 };
enum { IBIS_LRH_SIZE = 8, IBIS_GRH_SIZE = 40, IBIS_BTH_SIZE = 12, IBIS_DETH_SIZE = 8 };
enum { IBIS_NEXT_IS_BTH = 2, IBIS_NEXT_IS_GRH = 3, IBIS_UD_SEND_ONLY = 0x64 };
enum { IBIS_MASK_TRAILER_SIZE = 8 + IBIS_MAD_SIZE / 8 };
enum { IBIS_MAX_FRAME_SIZE = 16 + 8 + 40 + 12 + 8 + IBIS_MAD_SIZE + 6 + IBIS_MASK_TRAILER_SIZE };

struct ibis_passage {
    const struct ibis_packet *packet;
    /* NULL, or the MAD with all ones where `packet` has zeros for a key. */
    const uint8_t *hidden;
    const struct ibis_local_port *local;
    bool outgoing;
    struct timespec time;
};

/* More than 1 for a message that the kernel cuts into RMPP segments. */
size_t ibis_frame_count(const struct ibis_passage *passage);
/* Builds one of them, counted from 0, and returns its size. */
size_t ibis_frame_build(const struct ibis_passage *passage, size_t index,
                        uint8_t frame[IBIS_MAX_FRAME_SIZE]);

#endif
