#include "transport/umad_pkeys.h"

#include <stdlib.h>

enum { FULL_MEMBER = 0x8000, DEFAULT_PKEY = 0xffff, LIFETIME_US = 1000000 };

void ibis_pkeys_take(struct ibis_pkey_table *table, const umad_port_t *port, int64_t now_us)
{
    uint16_t *keys = calloc(port->pkeys_size + 1, sizeof *keys);
    if (keys == NULL)
        return;
    for (size_t i = 0; i < port->pkeys_size; i++)
        keys[i] = (port->pkeys[i] & ~FULL_MEMBER) != 0 ? port->pkeys[i] : 0;
    free(table->keys);
    table->keys = keys;
    table->count = port->pkeys_size;
    table->read_us = now_us;
}

static void read_again(struct ibis_pkey_table *table, int64_t now_us)
{
    umad_port_t port;
    table->read_us = now_us;
    if (umad_get_port(table->device->port.ca, table->device->port.number, &port) < 0)
        return;
    ibis_pkeys_take(table, &port, now_us);
    umad_release_port(&port);
}

/* libumad2sim's table never changes. */
static bool is_old(const struct ibis_pkey_table *table, int64_t now_us)
{
    return !table->device->simulated && now_us - table->read_us > LIFETIME_US;
}

static bool search(const struct ibis_pkey_table *table, uint16_t pkey, uint16_t *index)
{
    for (uint16_t flip = 0, pass = 0; pass < 2; pass++, flip = FULL_MEMBER)
        for (*index = 0; *index < table->count; (*index)++)
            if (table->keys[*index] != 0 && table->keys[*index] == (pkey ^ flip))
                return true;
    *index = 0;
    return false;
}

bool ibis_pkeys_find(struct ibis_pkey_table *table, uint16_t pkey, int64_t now_us, uint16_t *index)
{
    if (is_old(table, now_us) || (pkey != 0 && !search(table, pkey, index)))
        read_again(table, now_us);
    /* A port outside the default partition uses its first. */
    return search(table, pkey != 0 ? pkey : DEFAULT_PKEY, index) || pkey == 0;
}

uint16_t ibis_pkeys_at(struct ibis_pkey_table *table, uint16_t index, int64_t now_us)
{
    if (is_old(table, now_us) || index >= table->count || table->keys[index] == 0)
        read_again(table, now_us);
    return index < table->count ? table->keys[index] : 0;
}
