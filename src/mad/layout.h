/* Attribute layouts, and the registry that holds them. */
#ifndef IBIS_MAD_LAYOUT_H
#define IBIS_MAD_LAYOUT_H

#include "mad/mad.h"
#include "mad/words.h"

enum {
    IBIS_MAX_DATA = IBIS_MAD_SIZE - IBIS_HEADER_SIZE,
    IBIS_MAX_REGISTER = 880, /* four blocks; no layout is larger */
    IBIS_MAX_FIELDS = 2048,
    IBIS_MAX_VALUES = 65536, /* overlays of nested layouts multiply */
    IBIS_MAX_LAYOUT_CLASSES = 16,
    IBIS_MAX_MODIFIERS = 16,
    IBIS_MAX_LAYOUT_DEPTH = 8,
    IBIS_NO_COMPONENT = 64,
};

enum ibis_type {
    IBIS_TYPE_INTEGER,
    IBIS_TYPE_HEX,
    IBIS_TYPE_GUID,
    IBIS_TYPE_KEY,
    IBIS_TYPE_GID,
    IBIS_TYPE_STRING,
    IBIS_TYPE_BYTES,
    IBIS_TYPE_LAYOUT,
};

extern const char *const ibis_type_names[];

struct ibis_name {
    const char *text;
    uint32_t serial; /* within the registry, so that a language binding can keep its own form */
};

struct ibis_constant {
    struct ibis_name name;
    uint64_t value;
};

/* Another field, found by its distance so that it still holds in a layout that includes ours. */
struct ibis_sibling {
    const char *name; /* NULL: none */
    int32_t distance;
    uint32_t width;
};

struct ibis_condition {
    struct ibis_sibling field;
    const uint64_t *values;
    size_t value_count;
};

struct ibis_field {
    struct ibis_name name;
    enum ibis_type type;
    uint32_t offset, width; /* bits; an array's width is one entry's */
    uint32_t count, stride; /* count is 0 unless it is an array */
    const struct ibis_layout *layout;
    const struct ibis_constant *constants;
    size_t constant_count;
    const struct ibis_condition *conditions;
    size_t condition_count;
    struct ibis_sibling hidden_by, selector;
    uint32_t selector_bit;
    struct ibis_valid {
        uint64_t min, max, stand_in; /* all 0: any value may be written back */
    } valid;
    uint32_t component, component_span; /* its first bit in an SA mask, and how many it has */
    bool flags;                         /* the constants are bits */
    bool component_each, overlay, no_change, read_only;
};

struct ibis_modifier {
    struct ibis_name name;
    uint32_t shift, width;
    const struct ibis_field *field; /* if set, the value goes there instead */
    uint32_t held_width; /* of such a value, at `shift` in the modifier that a fabric holds */
    const struct ibis_field *set_if;
    uint64_t min, max, preset;
    bool required;
};

struct ibis_layout {
    struct ibis_name name;
    const char *summary;
    uint8_t classes[IBIS_MAX_LAYOUT_CLASSES];
    size_t class_count; /* 0: only a part of other layouts */
    uint16_t id;
    uint8_t version;     /* 0: the class's */
    uint8_t data_offset; /* 0: the class's */
    uint32_t oui;
    uint32_t size; /* bytes; 0 until registered means up to the last field */
    uint32_t component_count;
    uint32_t depth;
    uint32_t value_count; /* every entry of every field, nested ones too */
    bool methods[IBIS_METHOD_RESPONSE];
    bool no_read, built_in;
    bool is_register; /* `id` is an access register's, and it has no class */
    bool acts;        /* its Get changes the device */
    bool bytewise;    /* it has text or bytes, so it must start on a byte */
    const struct ibis_field *fields;
    size_t field_count;
    const struct ibis_modifier *modifiers;
    size_t modifier_count;

    const struct ibis_layout *older;
    struct ibis_layout *older_declared;
    bool replaced;
    struct ibis_arena memory;
};

/* Zero is empty. A replaced layout stays until the end, since requests and layouts point to it. */
struct ibis_registry {
    const struct ibis_layout *newest;
    struct ibis_layout *newest_declared;
    uint32_t name_count;
    const struct ibis_layout *const *built_in; /* in the order of ibis_layout_order */
    size_t built_in_count;
};

/* A named bit of a capability mask. The owner is an attribute, or a class for its ClassPortInfo. */
struct ibis_capability {
    const char *owner, *field, *name;
    uint32_t bit;
};

/* The build makes these from src/attributes/. The capabilities end with a NULL name. */
extern const struct ibis_registry ibis_built_in;
extern const struct ibis_capability ibis_capabilities[];

/* Checks every bound and overlap, and works out the size. */
bool ibis_layout_check(struct ibis_layout *layout, struct ibis_error *error);

/* Checks the layout and, if it is sound, takes it over. */
bool ibis_registry_add(struct ibis_registry *registry, struct ibis_layout *layout,
                       struct ibis_error *error);
void ibis_registry_clear(struct ibis_registry *registry);
/* For qsort, of pointers to layouts: by name, in any letter case. */
int ibis_layout_order(const void *first, const void *second);
/* Names match in any letter case. The error may be NULL. */
const struct ibis_layout *ibis_registry_named(const struct ibis_registry *registry,
                                              const char *name, struct ibis_error *error);
/* Whether any layout of the MAD's attribute says that its Get acts. */
bool ibis_registry_acts(const struct ibis_registry *registry, const uint8_t *mad);

/* Several layouts may describe one attribute. An OUI of 0 fits any. */
bool ibis_layout_describes(const struct ibis_layout *layout, uint8_t mgmt_class, uint16_t id,
                           uint32_t oui);
/* Whether that many bytes hold the whole attribute. */
bool ibis_layout_fits(const struct ibis_layout *layout, size_t size, struct ibis_error *error);
ibis_field_id ibis_field_id_of(uint32_t offset, uint32_t width, uint32_t stride);
bool ibis_layout_has_class(const struct ibis_layout *layout, uint8_t mgmt_class);
uint32_t ibis_layout_data_offset(const struct ibis_layout *layout, uint8_t mgmt_class);

/* With `data`, only a variant that is present there. */
const struct ibis_field *ibis_layout_field(const struct ibis_layout *layout, const char *name,
                                           size_t name_length, const uint8_t *data, uint32_t base);
/* `base` is the bit at which the field's layout starts in `data`. */
bool ibis_field_present(const struct ibis_field *field, const uint8_t *data, uint32_t base);

static inline uint32_t ibis_sibling_offset(const struct ibis_field *field,
                                           const struct ibis_sibling *sibling)
{
    return (uint32_t)((int32_t)field->offset + sibling->distance);
}

static inline uint32_t ibis_field_entries(const struct ibis_field *field)
{
    return field->count != 0 ? field->count : 1;
}

static inline bool ibis_field_is_number(const struct ibis_field *field)
{
    return field->type <= IBIS_TYPE_KEY;
}

#endif
