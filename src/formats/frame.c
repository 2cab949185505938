#include "formats/frame.h"

#include <endian.h>
#include <string.h>

enum { ICRC_SIZE = 4, VCRC_SIZE = 2 };
enum { ERF_VARYING_LENGTH = 4, ERF_SECOND_INTERFACE = 1 };
enum { ERF_AT_RECORD_LENGTH = 10 };
enum { GRH_NEXT_IS_BTH = 0x1b };
enum { MANAGEMENT_LANE = 15, DEFAULT_PKEY = 0xffff };

struct end {
    uint16_t lid;
    uint32_t qp;
    uint8_t gid[IBIS_GID_SIZE];
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* A whole message, as user space sees it. A table that ibsim cut is kept as it came. */
static bool needs_segments(const struct ibis_passage *passage)
{
    const struct ibis_packet *packet = passage->packet;
    const struct ibis_class *class = ibis_class_of(packet->mad[IBIS_AT_CLASS]);
    return class->rmpp && packet->length >= class->data_offset &&
           (packet->mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_ACTIVE) != 0 &&
           packet->mad[IBIS_AT_RMPP_TYPE] <= IBIS_RMPP_DATA &&
           (passage->outgoing || packet->length != IBIS_MAD_SIZE ||
            (packet->mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_FIRST) != 0);
}

size_t ibis_frame_count(const struct ibis_passage *passage)
{
    const struct ibis_packet *packet = passage->packet;
    if (packet->length <= IBIS_MAD_SIZE || !needs_segments(passage))
        return 1;
    const size_t header = ibis_class_of(packet->mad[IBIS_AT_CLASS])->data_offset;
    const size_t room = IBIS_MAD_SIZE - header;
    return (packet->length - header + room - 1) / room;
}

static void put_segment(uint8_t *mad, const struct ibis_passage *passage, size_t index)
{
    const struct ibis_packet *packet = passage->packet;
    const size_t header = ibis_class_of(packet->mad[IBIS_AT_CLASS])->data_offset;
    const size_t room = IBIS_MAD_SIZE - header, total = packet->length - header;
    const size_t count = ibis_frame_count(passage), size = smaller(room, total - index * room);
    const bool first = index == 0, last = index + 1 == count;

    memcpy(mad, packet->mad, header);
    memcpy(mad + header, packet->mad + header + index * room, size);
    mad[IBIS_AT_RMPP_VERSION] = 1;
    mad[IBIS_AT_RMPP_TYPE] = IBIS_RMPP_DATA;
    ibis_bits_set(mad + IBIS_AT_RMPP_FLAGS, 5, 3,
                  IBIS_RMPP_ACTIVE | (first ? IBIS_RMPP_FIRST : 0U) | (last ? IBIS_RMPP_LAST : 0U));
    ibis_bytes_set(mad, IBIS_AT_RMPP_SEGMENT, 4, index + 1);

    /* The class's own header counts as payload, once in each segment. */
    size_t payload = 0;
    if (first)
        payload = total + count * (header - IBIS_RMPP_END);
    else if (last)
        payload = size + header - IBIS_RMPP_END;
    ibis_bytes_set(mad, IBIS_AT_RMPP_LENGTH, 4, payload);
}

static void put_mad(uint8_t *mad, const struct ibis_passage *passage, size_t index)
{
    if (needs_segments(passage))
        put_segment(mad, passage, index);
    else
        memcpy(mad, passage->packet->mad, smaller(passage->packet->length, IBIS_MAD_SIZE));
}

/*
 * A zeroed key must not pass for a key of 0. So "ibismask" and a bit for each byte of the MAD
 * follow the packet, where other readers see an ERF record's padding. Returns the size.
 */
static size_t put_mask_trailer(uint8_t *trailer, const uint8_t *mad,
                               const struct ibis_passage *passage, size_t index)
{
    static const uint8_t mark[] = {'i', 'b', 'i', 's', 'm', 'a', 's', 'k'};
    if (passage->hidden == NULL)
        return 0;
    struct ibis_packet packet = *passage->packet;
    struct ibis_passage with_ones = *passage;
    uint8_t ones[IBIS_MAD_SIZE] = {0};
    packet.mad = passage->hidden;
    with_ones.packet = &packet;
    put_mad(ones, &with_ones, index);
    if (memcmp(ones, mad, sizeof ones) == 0)
        return 0;
    memcpy(trailer, mark, sizeof mark);
    for (uint32_t at = 0; at < IBIS_MAD_SIZE; at++)
        ibis_bits_set(trailer + sizeof mark, at, 1, ones[at] != mad[at]);
    return IBIS_MASK_TRAILER_SIZE;
}

static void find_ends(const struct ibis_passage *passage, struct end *near, struct end *far)
{
    const struct ibis_address *address = &passage->packet->address;
    const uint8_t mgmt_class = passage->packet->mad[IBIS_AT_CLASS];

    near->qp = ibis_class_is_smp(mgmt_class) ? 0 : 1;
    far->qp = address->qp != 0 ? address->qp : near->qp;
    near->lid = passage->local->lid | address->path_bits;
    far->lid = address->lid;
    if (mgmt_class == IBIS_CLASS_DIRECTED && (far->lid == 0 || far->lid == IBIS_PERMISSIVE_LID))
        near->lid = far->lid = IBIS_PERMISSIVE_LID;
    ibis_bytes_set(near->gid, 0, 8, passage->local->gid_prefix);
    ibis_bytes_set(near->gid, 8, 8, passage->local->guid);
    memcpy(far->gid, address->grh.gid, IBIS_GID_SIZE);
}

static void put_erf(uint8_t *erf, const struct ibis_passage *passage, size_t wire_size)
{
    const uint64_t fraction = ((uint64_t)passage->time.tv_nsec << 32) / 1000000000;
    const uint64_t stamp = htole64((uint64_t)passage->time.tv_sec << 32 | fraction);
    memcpy(erf, &stamp, sizeof stamp);
    erf[8] = IBIS_ERF_INFINIBAND;
    erf[9] = ERF_VARYING_LENGTH | (passage->outgoing ? 0 : ERF_SECOND_INTERFACE);
    ibis_bytes_set(erf, 14, 2, wire_size);
}

static void put_grh(uint8_t *grh, const struct ibis_grh *route, const struct end *from,
                    const struct end *to)
{
    ibis_bits_set(grh, 0, 4, 6);
    ibis_bits_set(grh, 4, 8, route->traffic_class);
    ibis_bits_set(grh, 12, 20, route->flow_label);
    ibis_bytes_set(grh, 4, 2, IBIS_BTH_SIZE + IBIS_DETH_SIZE + IBIS_MAD_SIZE + ICRC_SIZE);
    grh[6] = GRH_NEXT_IS_BTH;
    grh[7] = route->hop_limit;
    memcpy(grh + 8, from->gid, IBIS_GID_SIZE);
    memcpy(grh + 24, to->gid, IBIS_GID_SIZE);
}

size_t ibis_frame_build(const struct ibis_passage *passage, size_t index,
                        uint8_t frame[IBIS_MAX_FRAME_SIZE])
{
    const struct ibis_packet *packet = passage->packet;
    const struct ibis_address *address = &packet->address;
    const bool smp = ibis_class_is_smp(packet->mad[IBIS_AT_CLASS]);
    uint8_t *lrh = frame + IBIS_ERF_SIZE;
    uint8_t *bth = lrh + IBIS_LRH_SIZE + (address->grh.present ? IBIS_GRH_SIZE : 0);
    uint8_t *deth = bth + IBIS_BTH_SIZE, *mad = deth + IBIS_DETH_SIZE;
    const size_t counted = (size_t)(mad - lrh) + IBIS_MAD_SIZE + ICRC_SIZE;

    struct end near, far;
    find_ends(passage, &near, &far);
    const struct end *from = passage->outgoing ? &near : &far;
    const struct end *to = passage->outgoing ? &far : &near;

    /* Both checksums stay 0. */
    memset(frame, 0, IBIS_MAX_FRAME_SIZE);
    put_erf(frame, passage, counted + VCRC_SIZE);

    ibis_bits_set(lrh, 0, 4, smp ? MANAGEMENT_LANE : 0);
    ibis_bits_set(lrh, 8, 4, address->sl);
    ibis_bits_set(lrh, 14, 2, address->grh.present ? IBIS_NEXT_IS_GRH : IBIS_NEXT_IS_BTH);
    ibis_bytes_set(lrh, 2, 2, to->lid);
    ibis_bytes_set(lrh, 4, 2, counted / 4);
    ibis_bytes_set(lrh, 6, 2, from->lid);
    if (address->grh.present)
        put_grh(lrh + IBIS_LRH_SIZE, &address->grh, from, to);

    bth[0] = IBIS_UD_SEND_ONLY;
    ibis_bytes_set(bth, 2, 2, address->pkey != 0 ? address->pkey : DEFAULT_PKEY);
    ibis_bytes_set(bth, 5, 3, to->qp);
    if (!smp)
        ibis_bytes_set(deth, 0, 4, address->qkey != 0 ? address->qkey : IBIS_GSI_QKEY);
    ibis_bytes_set(deth, 5, 3, from->qp);

    put_mad(mad, passage, index);
    size_t size = IBIS_ERF_SIZE + counted + VCRC_SIZE;
    size += put_mask_trailer(frame + size, mad, passage, index);
    ibis_bytes_set(frame, ERF_AT_RECORD_LENGTH, 2, size);
    return size;
}
