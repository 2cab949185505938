/* Finds the keys in a MAD: the header's, and the fields of type `key` in its attribute. */
#ifndef IBIS_MAD_KEYS_H
#define IBIS_MAD_KEYS_H

#include "mad/layout.h"

/* Whether the attribute's declared fields lie where its class usually has a key. */
bool ibis_key_is_displaced(const struct ibis_registry *registry, uint8_t mgmt_class, uint16_t id);

/*
 * Copies the MAD to `copy`, with every bit of a key that is not 0 set to `fill`, 0 or 1.
 * The MAD may be a whole RMPP message, or cut short anywhere.
 */
void ibis_keys_mask(const struct ibis_registry *registry, const uint8_t *mad, size_t length,
                    uint8_t *copy, bool fill);

/* Zeroes the keys in attributes of that layout that lie end to end. */
void ibis_keys_clear(const struct ibis_layout *layout, uint8_t *bytes, size_t size);

#endif
