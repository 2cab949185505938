#include "mad/keys.h"

#include <string.h>

/* One attribute or record, padded so that no field needs a bounds test. */
struct record {
    uint8_t data[IBIS_MAD_SIZE];
    uint8_t masked[IBIS_MAD_SIZE];
    bool fill;
};

static void mask_bits(struct record *record, uint32_t offset, uint32_t width)
{
    if (ibis_bits_get(record->data, offset, width) != 0)
        ibis_bits_set(record->masked, offset, width, record->fill ? ibis_bits_max(width) : 0);
}

static void mask_fields(struct record *record, const struct ibis_layout *layout, uint32_t base)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if ((field->type != IBIS_TYPE_KEY && field->type != IBIS_TYPE_LAYOUT) ||
            !ibis_field_present(field, record->data, base))
            continue;
        for (uint32_t entry = 0; entry < ibis_field_entries(field); entry++) {
            const uint32_t offset = base + field->offset + entry * field->stride;
            if (field->type == IBIS_TYPE_KEY)
                mask_bits(record, offset, field->width);
            else
                mask_fields(record, field->layout, offset);
        }
    }
}

/* Returns how many bytes it took. */
static size_t load(struct record *record, const uint8_t *bytes, size_t length, size_t size)
{
    const size_t taken = length < size ? length : size;
    memset(record->data, 0, sizeof record->data);
    memcpy(record->data, bytes, taken);
    memcpy(record->masked, record->data, sizeof record->masked);
    return taken;
}

static void mask_layout(struct record *record, const struct ibis_layout *layout, const uint8_t *mad,
                        size_t length, uint8_t *copy)
{
    load(record, mad, length, IBIS_MAD_SIZE);
    const uint8_t mgmt_class = record->data[IBIS_AT_CLASS];
    size_t stride = 0;
    if (mgmt_class == IBIS_CLASS_SA)
        stride = 8 * ibis_bytes_get(record->data, IBIS_AT_SA_RECORD_SIZE, 2);
    for (size_t at = ibis_layout_data_offset(layout, mgmt_class); at < length;
         at += stride != 0 ? stride : length) {
        const size_t taken = load(record, mad + at, length - at, layout->size);
        /* What is masked already, such as a header's key within this layout, stays so. */
        memcpy(record->masked, copy + at, taken);
        mask_fields(record, layout, 0);
        memcpy(copy + at, record->masked, taken);
    }
}

static bool displaces_key(const struct ibis_layout *layout, uint8_t mgmt_class)
{
    const size_t key_end = 8 * (ibis_class_of(mgmt_class)->key_offset + sizeof(uint64_t));
    const uint32_t start = 8 * ibis_layout_data_offset(layout, mgmt_class);
    for (size_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].type != IBIS_TYPE_KEY && start + layout->fields[i].offset < key_end)
            return true;
    return false;
}

bool ibis_key_is_displaced(const struct ibis_registry *registry, uint8_t mgmt_class, uint16_t id)
{
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    bool displaced = false;
    if (facts->key == IBIS_KEY_NONE || ibis_class_lowest_offset(mgmt_class) > facts->key_offset)
        return false;
    for (const struct ibis_layout *layout = registry->newest; layout; layout = layout->older)
        if (ibis_layout_describes(layout, mgmt_class, id, 0) &&
            !(displaced = displaces_key(layout, mgmt_class)))
            break;
    return displaced;
}

void ibis_keys_mask(const struct ibis_registry *registry, const uint8_t *mad, size_t length,
                    uint8_t *copy, bool fill)
{
    struct record record = {.fill = fill};
    memcpy(copy, mad, length);

    const size_t header_length = load(&record, mad, length, IBIS_MAD_SIZE);
    const uint8_t mgmt_class = record.data[IBIS_AT_CLASS];
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const uint16_t id = ibis_mad_attribute(record.data);
    static const uint8_t no_key[sizeof(uint64_t)];
    if (facts->key != IBIS_KEY_NONE &&
        memcmp(record.data + facts->key_offset, no_key, sizeof no_key) != 0 &&
        !ibis_key_is_displaced(registry, mgmt_class, id))
        memset(record.masked + facts->key_offset, fill ? UINT8_MAX : 0, sizeof no_key);
    memcpy(copy, record.masked, header_length);

    /* Several layouts may describe one attribute, and only one of them know its keys. */
    const uint32_t oui = facts->has_oui ? ibis_mad_oui(record.data) : 0;
    for (const struct ibis_layout *layout = registry->newest; layout; layout = layout->older) {
        if (ibis_layout_describes(layout, mgmt_class, id, oui))
            mask_layout(&record, layout, mad, length, copy);
    }
}

void ibis_keys_clear(const struct ibis_layout *layout, uint8_t *bytes, size_t size)
{
    struct record record = {.fill = false};
    for (size_t at = 0; at < size && layout->size > 0; at += layout->size) {
        const size_t taken = load(&record, bytes + at, size - at, layout->size);
        mask_fields(&record, layout, 0);
        memcpy(bytes + at, record.masked, taken);
    }
}
