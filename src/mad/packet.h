/* A MAD with its address, and the local port that it passes. */
#ifndef IBIS_MAD_PACKET_H
#define IBIS_MAD_PACKET_H

#include "mad/mad.h"

enum { IBIS_CA_NAME_SIZE = 64 };

struct ibis_packet {
    struct ibis_address address;
    const uint8_t *mad;
    size_t length;
    uint32_t timeout_ms; /* sending: 0 if no reply is awaited */
    bool undelivered;    /* receiving: our own request, reported lost; only its header is valid */
};

struct ibis_local_port {
    char ca[IBIS_CA_NAME_SIZE];
    uint8_t number;     /* 0 on a switch */
    uint8_t smi_number; /* the port that SMPs leave by: another device's, if that is separate */
    uint8_t state, physical_state;
    uint8_t lmc, sm_sl;
    uint16_t lid, sm_lid;
    uint64_t guid, gid_prefix;
    bool infiniband; /* false for RoCE */
    bool has_smi, has_gsi;
    int errnum; /* why the device could not be read, or 0 */
};

#endif
