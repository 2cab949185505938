/* A layout that passes these checks can be read and written with no further bounds test. */
#include "mad/layout.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

static bool refuse(struct ibis_error *error, const struct ibis_field *field, const char *problem)
{
    return ibis_fail(error, IBIS_FAULT_ARGUMENT, "field %s %s", field->name.text, problem);
}

static uint64_t end_of(const struct ibis_field *field)
{
    return field->offset + (uint64_t)(ibis_field_entries(field) - 1) * field->stride + field->width;
}

static bool check_shape(const struct ibis_field *field, struct ibis_error *error)
{
    const bool number = ibis_field_is_number(field);
    if (field->width == 0)
        return refuse(error, field, "has no bits");
    if (number && field->width > 64)
        return refuse(error, field, "is wider than 64 bits: give it a -type or a -count");
    if (field->type == IBIS_TYPE_GID && field->width != 8 * IBIS_GID_SIZE)
        return refuse(error, field, "is a GID, which has 128 bits");
    if (field->stride < field->width)
        return refuse(error, field, "has a stride below its width, so its entries overlap");
    if (field->type == IBIS_TYPE_LAYOUT) {
        if (field->layout->depth >= IBIS_MAX_LAYOUT_DEPTH)
            return refuse(error, field, "nests layouts too deeply");
        for (size_t i = 0; i < field->layout->field_count; i++)
            if (end_of(&field->layout->fields[i]) > field->width)
                return refuse(error, field, "is narrower than its layout");
    }
    const bool bytewise = field->type == IBIS_TYPE_LAYOUT ? field->layout->bytewise : !number;
    if (bytewise && (field->offset | field->width | field->stride) % 8 != 0)
        return refuse(error, field, "must be whole bytes");
    if (!number && (field->constant_count != 0 || field->no_change || field->hidden_by.name ||
                    field->valid.max != 0))
        return refuse(error, field, "must be an integer to take these options");
    if (field->read_only && field->no_change)
        return refuse(error, field, "cannot be read-only and act when written");
    for (size_t i = 0; i < field->constant_count; i++)
        if (field->constants[i].value > ibis_bits_max(field->width))
            return refuse(error, field, "has a named value that does not fit");
    if (field->selector.name != NULL && field->selector_bit >= field->selector.width)
        return refuse(error, field, "selects a bit that its selector does not have");
    return true;
}

static bool share_a_value(const struct ibis_condition *a, const struct ibis_condition *b)
{
    for (size_t i = 0; i < a->value_count; i++)
        for (size_t k = 0; k < b->value_count; k++)
            if (a->values[i] == b->values[k])
                return true;
    return false;
}

static bool exclusive(const struct ibis_field *a, const struct ibis_field *b)
{
    for (size_t i = 0; i < a->condition_count; i++)
        for (size_t k = 0; k < b->condition_count; k++)
            if (ibis_sibling_offset(a, &a->conditions[i].field) ==
                    ibis_sibling_offset(b, &b->conditions[k].field) &&
                !share_a_value(&a->conditions[i], &b->conditions[k]))
                return true;
    return false;
}

/* Entry by entry, since arrays with a stride may interleave. */
static bool share_bits(const struct ibis_field *a, const struct ibis_field *b)
{
    if (a->offset >= end_of(b) || b->offset >= end_of(a))
        return false;
    uint32_t i = 0, k = 0;
    while (i < ibis_field_entries(a) && k < ibis_field_entries(b)) {
        const uint32_t at_a = a->offset + i * a->stride, at_b = b->offset + k * b->stride;
        if (at_a + a->width <= at_b)
            i++;
        else if (at_b + b->width <= at_a)
            k++;
        else
            return true;
    }
    return false;
}

static bool check_pair(const struct ibis_field *earlier, const struct ibis_field *field,
                       struct ibis_error *error)
{
    if (strcasecmp(earlier->name.text, field->name.text) == 0 && !exclusive(earlier, field))
        return refuse(error, field, "is declared twice");
    if (!earlier->overlay && !field->overlay && share_bits(earlier, field) &&
        !exclusive(earlier, field))
        return ibis_fail(error, IBIS_FAULT_ARGUMENT, "field %s overlaps field %s", field->name.text,
                         earlier->name.text);
    return true;
}

static bool check_modifiers(const struct ibis_layout *layout, struct ibis_error *error)
{
    uint64_t taken = 0;
    for (size_t i = 0; i < layout->modifier_count; i++) {
        const struct ibis_modifier *modifier = &layout->modifiers[i];
        if (modifier->field != NULL)
            continue;
        const uint64_t bits = ibis_bits_max(modifier->width) << (modifier->shift % 32);
        if (modifier->width == 0 || modifier->shift + modifier->width > 32 || (taken & bits) != 0)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "modifier %s overlaps another, or does not fit in 32 bits",
                             modifier->name.text);
        taken |= bits;
    }
    return true;
}

/* The bytes that every one of its classes has room for. */
static bool find_room(const struct ibis_layout *layout, uint32_t *room, struct ibis_error *error)
{
    *room = layout->is_register ? IBIS_MAX_REGISTER : IBIS_MAX_DATA;
    for (size_t i = 0; i < layout->class_count; i++) {
        const struct ibis_class *facts = ibis_class_of(layout->classes[i]);
        const uint32_t start = ibis_layout_data_offset(layout, layout->classes[i]);
        const uint32_t end = (uint32_t)facts->data_offset + facts->data_size;
        if (start < ibis_class_lowest_offset(layout->classes[i]) || start >= end)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "-offset %" PRIu32 " is outside the payload of class 0x%02x", start,
                             layout->classes[i]);
        if (end - start < *room)
            *room = end - start;
    }
    return true;
}

bool ibis_layout_check(struct ibis_layout *layout, struct ibis_error *error)
{
    uint32_t room = 0;
    if (!find_room(layout, &room, error) || !check_modifiers(layout, error))
        return false;
    if (layout->size > room)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "-size %" PRIu32 " is more than the payload's %" PRIu32 " bytes",
                         layout->size, room);
    const uint32_t limit = layout->size != 0 ? layout->size : room;
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if (!check_shape(field, error))
            return false;
        const uint64_t end = (end_of(field) + 7) / 8;
        if (end > limit)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "field %s ends at byte %" PRIu64 ", beyond the %" PRIu32
                             " bytes of the attribute",
                             field->name.text, end, limit);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!check_pair(&layout->fields[earlier], field, error))
                return false;
        const uint32_t parts = field->type == IBIS_TYPE_LAYOUT ? field->layout->value_count : 0;
        layout->value_count += ibis_field_entries(field) * (1 + parts);
        if (layout->value_count > IBIS_MAX_VALUES)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT, "more than %d values in all",
                             IBIS_MAX_VALUES);
        if (end > layout->size)
            layout->size = (uint32_t)end;
        if (field->type == IBIS_TYPE_LAYOUT && field->layout->depth >= layout->depth)
            layout->depth = field->layout->depth + 1;
        layout->bytewise |= field->type == IBIS_TYPE_LAYOUT ? field->layout->bytewise
                                                            : !ibis_field_is_number(field);
    }
    if (layout->is_register)
        layout->size = roundup(MAX(layout->size, 1), sizeof(uint32_t));
    return true;
}
