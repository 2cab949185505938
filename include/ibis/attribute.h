/* The layouts of attributes, built in or declared, and their fields. */
#ifndef IBIS_ATTRIBUTE_H
#define IBIS_ATTRIBUTE_H

#include <ibis/error.h>

IBIS_BEGIN_PUBLIC

struct ibis_registry;
struct ibis_layout;

/* Where a number lies in its attribute: a constant of <ibis/fields.h>, or from ibis_field_named. */
typedef uint32_t ibis_field_id;

/* A registry starts with the built-in layouts. Functions that only read one take NULL for those. */
struct ibis_registry *ibis_registry_create(struct ibis_error *error);
/* Close the ports that use it first. */
void ibis_registry_free(struct ibis_registry *spent);

/* `declaration` has the words that follow the name in `ibis attribute define`. */
const struct ibis_layout *ibis_layout_define(struct ibis_registry *registry, const char *name,
                                             const char *declaration, struct ibis_error *error);
/* Names match in any letter case. A layout lasts as long as its registry. */
const struct ibis_layout *ibis_layout_named(const struct ibis_registry *registry, const char *name,
                                            struct ibis_error *error);
/* NULL if there is none. A declared layout wins over a built-in one. */
const struct ibis_layout *ibis_layout_find(const struct ibis_registry *registry, uint8_t mgmt_class,
                                           uint16_t id, uint32_t oui);
/* The layout of a class's header, which starts at a MAD's first byte. It leaves out the key. */
const struct ibis_layout *ibis_header_layout(uint8_t mgmt_class);
const char *ibis_layout_name(const struct ibis_layout *layout);
uint16_t ibis_layout_id(const struct ibis_layout *layout);
uint32_t ibis_layout_size(const struct ibis_layout *layout);
/* NULL past the last field. Variants of a field share its name. */
const char *ibis_layout_field_name(const struct ibis_layout *layout, size_t index);

/* A field of up to 64 bits, or an entry of an array such as "Port.5". 0 on failure. */
ibis_field_id ibis_field_named(const struct ibis_layout *layout, const char *name,
                               struct ibis_error *error);
/* Any field as people read it, such as "Active", "1x 4x" or a description. The caller frees it. */
char *ibis_field_text(const struct ibis_layout *layout, const char *name, const uint8_t *bytes,
                      size_t size, struct ibis_error *error);

/* `data` is a whole attribute of the field's layout. */
uint64_t ibis_get(const uint8_t *data, ibis_field_id field);
void ibis_put(uint8_t *data, ibis_field_id field, uint64_t value);
/* An entry of an array, which must have it. */
ibis_field_id ibis_entry(ibis_field_id array, uint32_t index);
/* The byte at which a field starts, for text, GIDs and other fields that are no numbers. */
uint32_t ibis_byte_of(ibis_field_id field);

const char *ibis_status_text(uint8_t mgmt_class, uint16_t status);

IBIS_END_PUBLIC

#endif
