#include "mad/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct ibis_block {
    struct ibis_block *next;
    max_align_t bytes[];
};

struct ibis_layout *ibis_layout_create(void)
{
    return calloc(1, sizeof(struct ibis_layout));
}

void *ibis_layout_allocate(struct ibis_layout *layout, size_t count, size_t size)
{
    struct ibis_block *block = calloc(1, sizeof *block + count * size);
    if (block == NULL)
        return NULL;
    block->next = layout->blocks;
    layout->blocks = block;
    return block->bytes;
}

void ibis_layout_destroy(struct ibis_layout *layout)
{
    while (layout->blocks != NULL) {
        struct ibis_block *block = layout->blocks;
        layout->blocks = block->next;
        free(block);
    }
    free(layout);
}

static struct ibis_layout *named(const struct ibis_registry *registry, const char *name)
{
    struct ibis_layout *layout = registry->newest;
    while (layout != NULL && strcasecmp(layout->name.text, name) != 0)
        layout = layout->older;
    return layout;
}

bool ibis_registry_add(struct ibis_registry *registry, struct ibis_layout *layout,
                       struct ibis_error *error)
{
    struct ibis_layout *namesake = named(registry, layout->name.text);
    if (namesake != NULL && namesake->built_in)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s is built in: choose another name",
                         namesake->name.text);
    if (!ibis_layout_check(layout, error))
        return false;
    if (namesake != NULL)
        namesake->replaced = true;
    layout->older = registry->newest;
    registry->newest = layout;
    return true;
}

void ibis_registry_clear(struct ibis_registry *registry)
{
    while (registry->newest != NULL) {
        struct ibis_layout *layout = registry->newest;
        registry->newest = layout->older;
        ibis_layout_destroy(layout);
    }
}

const struct ibis_layout *ibis_registry_named(const struct ibis_registry *registry,
                                              const char *name)
{
    return named(registry, name);
}

bool ibis_layout_has_class(const struct ibis_layout *layout, uint8_t mgmt_class)
{
    const uint8_t wanted = ibis_class_is_smp(mgmt_class) ? IBIS_CLASS_SMP : mgmt_class;
    return memchr(layout->classes, wanted, layout->class_count) != NULL;
}

const struct ibis_layout *ibis_registry_find(const struct ibis_registry *registry,
                                             uint8_t mgmt_class, uint16_t id, uint32_t oui)
{
    const struct ibis_layout *found = NULL;
    for (const struct ibis_layout *layout = registry->newest; layout; layout = layout->older) {
        if (layout->id != id || layout->replaced || !ibis_layout_has_class(layout, mgmt_class))
            continue;
        if (ibis_class_of(mgmt_class)->has_oui && oui != 0 && layout->oui != 0 &&
            layout->oui != oui)
            continue;
        found = layout;
        if (!layout->built_in)
            break;
    }
    return found;
}

bool ibis_registry_acts(const struct ibis_registry *registry, const uint8_t *mad)
{
    for (const struct ibis_layout *layout = registry ? registry->newest : NULL; layout != NULL;
         layout = layout->older)
        if (layout->acts && !layout->replaced && layout->id == ibis_mad_attribute(mad) &&
            ibis_layout_has_class(layout, mad[IBIS_AT_CLASS]) &&
            (layout->oui == 0 || ibis_mad_oui(mad) == 0 || layout->oui == ibis_mad_oui(mad)))
            return true;
    return false;
}

uint32_t ibis_layout_data_offset(const struct ibis_layout *layout, uint8_t mgmt_class)
{
    return layout->data_offset != 0 ? layout->data_offset : ibis_class_of(mgmt_class)->data_offset;
}

bool ibis_field_present(const struct ibis_field *field, const uint8_t *data, uint32_t base)
{
    for (size_t i = 0; i < field->condition_count; i++) {
        const struct ibis_condition *condition = &field->conditions[i];
        const uint64_t actual = ibis_bits_get(
            data, base + ibis_sibling_offset(field, &condition->field), condition->field.width);
        size_t value = 0;
        while (value < condition->value_count && condition->values[value] != actual)
            value++;
        if (value == condition->value_count)
            return false;
    }
    return true;
}

const struct ibis_field *ibis_layout_field(const struct ibis_layout *layout, const char *name,
                                           size_t name_length, const uint8_t *data, uint32_t base)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if (strncasecmp(field->name.text, name, name_length) == 0 &&
            field->name.text[name_length] == '\0' &&
            (data == NULL || ibis_field_present(field, data, base)))
            return field;
    }
    return NULL;
}
