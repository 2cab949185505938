#include "mad/layout.h"

#include "mad/spelling.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const ibis_type_names[] = {"integer", "hex",   "guid",   "key", "gid",
                                       "string",  "bytes", "layout", NULL};

bool ibis_registry_add(struct ibis_registry *registry, struct ibis_layout *layout,
                       struct ibis_error *error)
{
    const struct ibis_layout *earlier = ibis_registry_named(registry, layout->name.text, NULL);
    if (earlier != NULL && earlier->built_in)
        return ibis_refuse(error, "%s is built in: choose another name", earlier->name.text);
    if (!ibis_layout_check(layout, error))
        return false;
    for (struct ibis_layout *other = registry->newest_declared; other;
         other = other->older_declared)
        other->replaced |= other == earlier;
    layout->older = registry->newest;
    layout->older_declared = registry->newest_declared;
    registry->newest = registry->newest_declared = layout;
    return true;
}

void ibis_registry_clear(struct ibis_registry *registry)
{
    while (registry->newest_declared != NULL) {
        struct ibis_layout *layout = registry->newest_declared;
        registry->newest = layout->older;
        registry->newest_declared = layout->older_declared;
        ibis_arena_clear(&layout->memory);
        free(layout);
    }
}

int ibis_layout_order(const void *first, const void *second)
{
    return strcasecmp((*(const struct ibis_layout *const *)first)->name.text,
                      (*(const struct ibis_layout *const *)second)->name.text);
}

static int compare_name(const void *name, const void *layout)
{
    return strcasecmp(name, (*(const struct ibis_layout *const *)layout)->name.text);
}

const struct ibis_layout *ibis_registry_named(const struct ibis_registry *registry,
                                              const char *name, struct ibis_error *error)
{
    const struct ibis_layout *const *built_in =
        registry->built_in == NULL ? NULL
                                   : bsearch(name, registry->built_in, registry->built_in_count,
                                             sizeof(const struct ibis_layout *), compare_name);
    const struct ibis_layout *layout = built_in != NULL ? *built_in : registry->newest_declared;
    while (layout != NULL && built_in == NULL && strcasecmp(layout->name.text, name) != 0)
        layout = layout->older_declared;
    if (layout != NULL || error == NULL)
        return layout;
    ibis_fail(error, IBIS_FAULT_ARGUMENT,
              "unknown attribute \"%.60s\": `ibis help attributes` lists them", name);
    unsigned offered = 0;
    for (layout = registry->newest; layout != NULL; layout = layout->older)
        if (!layout->replaced)
            ibis_offer_name(error, name, layout->name.text, &offered);
    return NULL;
}

bool ibis_layout_has_class(const struct ibis_layout *layout, uint8_t mgmt_class)
{
    const uint8_t wanted = ibis_class_is_smp(mgmt_class) ? IBIS_CLASS_SMP : mgmt_class;
    return memchr(layout->classes, wanted, layout->class_count) != NULL;
}

bool ibis_layout_describes(const struct ibis_layout *layout, uint8_t mgmt_class, uint16_t id,
                           uint32_t oui)
{
    return layout->id == id && !layout->replaced && ibis_layout_has_class(layout, mgmt_class) &&
           (oui == 0 || layout->oui == 0 || layout->oui == oui ||
            !ibis_class_of(mgmt_class)->has_oui);
}

bool ibis_registry_acts(const struct ibis_registry *registry, const uint8_t *mad)
{
    for (const struct ibis_layout *layout = registry->newest; layout != NULL;
         layout = layout->older)
        if (layout->acts && ibis_layout_describes(layout, mad[IBIS_AT_CLASS],
                                                  ibis_mad_attribute(mad), ibis_mad_oui(mad)))
            return true;
    return false;
}

bool ibis_layout_fits(const struct ibis_layout *layout, size_t size, struct ibis_error *error)
{
    return size >= layout->size || ibis_refuse(error, "%s has %" PRIu32 " bytes, not %zu",
                                               layout->name.text, layout->size, size);
}

const char *ibis_layout_name(const struct ibis_layout *layout)
{
    return layout->name.text;
}

uint16_t ibis_layout_id(const struct ibis_layout *layout)
{
    return layout->id;
}

uint32_t ibis_layout_size(const struct ibis_layout *layout)
{
    return layout->size;
}

const char *ibis_layout_field_name(const struct ibis_layout *layout, size_t index)
{
    return index < layout->field_count ? layout->fields[index].name.text : NULL;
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
