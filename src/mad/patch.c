#include "mad/patch.h"

#include <string.h>

void ibis_patch_bits(struct ibis_patch *patch, uint32_t offset, uint32_t width, uint64_t value)
{
    ibis_bits_set(patch->value, offset, width, value);
    ibis_bits_set(patch->mask, offset, width, UINT64_MAX);
}

void ibis_patch_bytes(struct ibis_patch *patch, uint32_t offset, uint32_t size,
                      const uint8_t *bytes, size_t length)
{
    memset(patch->value + offset / 8, 0, size);
    if (length > 0)
        memcpy(patch->value + offset / 8, bytes, length);
    memset(patch->mask + offset / 8, 0xff, size);
}

void ibis_patch_mention(struct ibis_patch *patch, const struct ibis_field *field, uint32_t base,
                        uint32_t first, uint32_t count)
{
    const uint32_t from = field->component + (field->component_each ? first : 0);
    const uint32_t to = from + (field->component_each ? count : field->component_span);
    for (uint32_t bit = from; base == 0 && bit < to && bit < IBIS_NO_COMPONENT; bit++)
        patch->components |= UINT64_C(1) << bit;
    if (field->selector.name != NULL) {
        const uint32_t end =
            base + ibis_sibling_offset(field, &field->selector) + field->selector.width;
        ibis_patch_bits(patch, end - 1 - field->selector_bit, 1, 1);
    }
}

void ibis_patch_apply(const struct ibis_patch *patch, const struct ibis_layout *layout,
                      uint8_t *data)
{
    for (uint32_t i = 0; i < layout->size; i++)
        data[i] = (uint8_t)((data[i] & ~patch->mask[i]) | (patch->value[i] & patch->mask[i]));
}

void ibis_patch_apply_selectors(const struct ibis_patch *patch, const struct ibis_layout *layout,
                                uint8_t *data)
{
    for (size_t i = 0; i < layout->modifier_count; i++) {
        const struct ibis_field *field = layout->modifiers[i].field;
        if (field != NULL)
            ibis_bits_set(data, field->offset, field->width,
                          ibis_bits_get(patch->value, field->offset, field->width));
    }
}

/* A port that hides its key shows 0. Writing that back would erase the key. */
static bool may_be_hidden(const struct ibis_field *field, const uint8_t *current)
{
    return field->hidden_by.name != NULL &&
           ibis_bits_get(current, field->offset, field->width) == 0 &&
           ibis_bits_get(current, ibis_sibling_offset(field, &field->hidden_by),
                         field->hidden_by.width) != 0;
}

/* What a Set must carry for a field that is not to change, given what was read. */
static uint64_t unchanged(const struct ibis_field *field, uint64_t value)
{
    if (field->no_change)
        return 0;
    return value < field->valid.min || value > field->valid.max ? field->valid.stand_in : value;
}

static void quiet_fields(const struct ibis_layout *layout, uint8_t *data, uint32_t base)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if ((!field->no_change && field->valid.max == 0 && field->layout == NULL) ||
            !ibis_field_present(field, data, base))
            continue;
        for (uint32_t entry = 0; entry < ibis_field_entries(field); entry++) {
            const uint32_t offset = base + field->offset + entry * field->stride;
            if (field->layout != NULL)
                quiet_fields(field->layout, data, offset);
            else
                ibis_bits_set(data, offset, field->width,
                              unchanged(field, ibis_bits_get(data, offset, field->width)));
        }
    }
}

/* Whether the patch names every field, as a dict does that was read and edited. */
static bool is_read_back(const struct ibis_patch *patch, const struct ibis_layout *layout)
{
    bool passive = false;
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if (field->condition_count == 0 && ibis_bits_get(patch->mask, field->offset, 1) == 0)
            return false;
        passive |= !field->no_change;
    }
    return passive;
}

/* What was not edited counts as not given, so that it neither acts nor erases a hidden key. */
static void drop_unedited(struct ibis_patch *patch, const struct ibis_layout *layout,
                          const uint8_t *current)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if ((field->no_change || field->hidden_by.name != NULL || field->valid.max != 0) &&
            field->count == 0 && field->width <= 64 && ibis_field_present(field, current, 0) &&
            ibis_bits_get(patch->value, field->offset, field->width) ==
                ibis_bits_get(current, field->offset, field->width))
            ibis_bits_set(patch->mask, field->offset, field->width, 0);
    }
}

bool ibis_patch_make_set(struct ibis_patch *patch, const struct ibis_layout *layout,
                         const uint8_t *current, uint8_t *mad, struct ibis_error *error)
{
    if (is_read_back(patch, layout))
        drop_unedited(patch, layout, current);
    const struct ibis_class *facts = ibis_class_of(mad[IBIS_AT_CLASS]);
    /* Without a key of ours, a port that has one drops the Set, so nothing can be erased. */
    const bool keyed =
        facts->key != IBIS_KEY_NONE && ibis_bytes_get(mad, facts->key_offset, 8) != 0;
    for (size_t i = 0; keyed && i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if (may_be_hidden(field, current) &&
            ibis_bits_get(patch->mask, field->offset, field->width) == 0)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "%s reads as 0 while %s is set, so writing it back could erase it; "
                             "give %s among the fields",
                             field->name.text, field->hidden_by.name, field->name.text);
    }

    /* The whole payload, for the bits beyond the layout that a newer device may use. */
    const uint32_t start = ibis_layout_data_offset(layout, mad[IBIS_AT_CLASS]);
    uint8_t *data = mad + start;
    memcpy(data, current, (size_t)facts->data_offset + facts->data_size - start);
    quiet_fields(layout, data, 0);
    ibis_patch_apply(patch, layout, data);

    uint64_t word = ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4);
    for (size_t i = 0; !patch->exact_modifier && i < layout->modifier_count; i++) {
        const struct ibis_field *sign = layout->modifiers[i].set_if;
        if (sign != NULL && ibis_bits_get(current, sign->offset, sign->width) != 0)
            word |= UINT64_C(1) << layout->modifiers[i].shift;
    }
    ibis_bytes_set(mad, IBIS_AT_MODIFIER, 4, word);
    mad[IBIS_AT_METHOD] = IBIS_METHOD_SET;
    return true;
}
