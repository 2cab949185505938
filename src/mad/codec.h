/* Between an attribute's bytes and the text of its fields. */
#ifndef IBIS_MAD_CODEC_H
#define IBIS_MAD_CODEC_H

#include "mad/patch.h"

#include <stdio.h>

enum { IBIS_WHOLE_FIELD = -1 };

/* "Name", or "Name.5" for one entry of an array. With `data`, only a variant that is present. */
const struct ibis_field *ibis_read_field_name(const struct ibis_layout *layout, const char *name,
                                              const uint8_t *data, uint32_t base, int32_t *entry,
                                              struct ibis_error *error);
/* A number, or names of the field's. */
bool ibis_read_field_number(const struct ibis_field *field, const char *text, uint64_t *value,
                            struct ibis_error *error);
/*
 * Adds a list of names and values to the patch. Variants are chosen by what its value holds. In
 * text, the bytes c0 80 stand for a NUL.
 */
bool ibis_encode(const struct ibis_layout *layout, const char *fields, struct ibis_patch *patch,
                 struct ibis_error *error);

/* Writes the entry of a field that starts at bit `offset`, as people read it. */
void ibis_write_entry(const struct ibis_field *field, const uint8_t *data, uint32_t offset,
                      FILE *out);

#endif
