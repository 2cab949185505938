/* The local port's P_Key table, which the kernel addresses by index. Private to the umad transport.
 */
#ifndef IBIS_TRANSPORT_UMAD_PKEYS_H
#define IBIS_TRANSPORT_UMAD_PKEYS_H

#include "transport/umad_device.h"

/*
 * A subnet manager may give an index to another partition at any time, and tells no program. So
 * both look-ups read the table again if it is over a second old, or lacks what they seek.
 */
struct ibis_pkey_table {
    const struct ibis_umad_device *device;
    uint16_t *keys;
    size_t count;
    int64_t read_us;
};

void ibis_pkeys_take(struct ibis_pkey_table *table, const umad_port_t *port, int64_t now_us);
/* The same key, or else the partition's other kind of membership. 0 seeks the default partition. */
bool ibis_pkeys_find(struct ibis_pkey_table *table, uint16_t pkey, int64_t now_us, uint16_t *index);
/* 0 for an entry that is empty or missing. */
uint16_t ibis_pkeys_at(struct ibis_pkey_table *table, uint16_t index, int64_t now_us);

#endif
