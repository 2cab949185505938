/* Changes to some bits of an attribute, and the rules for writing back the rest. */
#ifndef IBIS_MAD_PATCH_H
#define IBIS_MAD_PATCH_H

#include "mad/layout.h"

struct ibis_patch {
    uint8_t value[IBIS_MAX_REGISTER];
    uint8_t mask[IBIS_MAX_REGISTER];
    uint64_t components; /* of the fields given, for the SA */
    bool exact_modifier; /* the user chose it, so no bit is added */
};

void ibis_patch_bits(struct ibis_patch *patch, uint32_t offset, uint32_t width, uint64_t value);
/* Pads with zeros up to `size` bytes. */
void ibis_patch_bytes(struct ibis_patch *patch, uint32_t offset, uint32_t size,
                      const uint8_t *bytes, size_t length);
/* Sets the field's component and selector bits, for `count` entries from `first`. */
void ibis_patch_mention(struct ibis_patch *patch, const struct ibis_field *field, uint32_t base,
                        uint32_t first, uint32_t count);

void ibis_patch_apply(const struct ibis_patch *patch, const struct ibis_layout *layout,
                      uint8_t *data);
/* Only the fields that act as modifiers: what the Get before a Set must carry. */
void ibis_patch_apply_selectors(const struct ibis_patch *patch, const struct ibis_layout *layout,
                                uint8_t *data);

/*
 * Turns the MAD of a Get into the Set that changes only what the patch names.
 * `current` is the attribute as it was read.
 */
bool ibis_patch_make_set(struct ibis_patch *patch, const struct ibis_layout *layout,
                         const uint8_t *current, uint8_t *mad, struct ibis_error *error);

#endif
