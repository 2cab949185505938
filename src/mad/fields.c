/* Fields for C programs: by constant, by name, and as text. */
#include "mad/codec.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An id holds the offset, the stride of an array, and the width of a number. */
enum { OFFSET_SHIFT = 19, STRIDE_SHIFT = 7, WIDTH_MASK = 0x7f, STRIDE_MASK = 0xfff };

ibis_field_id ibis_field_id_of(uint32_t offset, uint32_t width, uint32_t stride)
{
    return offset << OFFSET_SHIFT | (stride & STRIDE_MASK) << STRIDE_SHIFT |
           (width > 64 ? 0 : width);
}

uint64_t ibis_get(const uint8_t *data, ibis_field_id field)
{
    return ibis_bits_get(data, field >> OFFSET_SHIFT, field & WIDTH_MASK);
}

void ibis_put(uint8_t *data, ibis_field_id field, uint64_t value)
{
    ibis_bits_set(data, field >> OFFSET_SHIFT, field & WIDTH_MASK, value);
}

ibis_field_id ibis_entry(ibis_field_id array, uint32_t index)
{
    return array + (index * (array >> STRIDE_SHIFT & STRIDE_MASK) << OFFSET_SHIFT);
}

uint32_t ibis_byte_of(ibis_field_id field)
{
    return (field >> OFFSET_SHIFT) / 8;
}

ibis_field_id ibis_field_named(const struct ibis_layout *layout, const char *name,
                               struct ibis_error *error)
{
    int32_t entry = 0;
    const struct ibis_field *field = ibis_read_field_name(layout, name, NULL, 0, &entry, error);
    if (field == NULL)
        return 0;
    if (!ibis_field_is_number(field))
        return ibis_refuse(error, "%s is no number: read it as text", field->name.text);
    return ibis_entry(ibis_field_id_of(field->offset, field->width, field->stride),
                      entry == IBIS_WHOLE_FIELD ? 0 : (uint32_t)entry);
}

static bool write_names(const struct ibis_field *field, uint64_t value, FILE *out)
{
    uint64_t unnamed = value;
    for (size_t i = 0; i < field->constant_count; i++) {
        const uint64_t bits = field->constants[i].value;
        if (bits == value)
            return fputs(field->constants[i].name.text, out) >= 0;
        unnamed &= field->flags && (value & bits) == bits ? ~bits : UINT64_MAX;
    }
    if (value == 0 || unnamed != 0)
        return false;
    const char *space = "";
    for (size_t i = 0; i < field->constant_count; i++) {
        const uint64_t bits = field->constants[i].value;
        if (bits != 0 && (value & bits) == bits) {
            fprintf(out, "%s%s", space, field->constants[i].name.text);
            value &= ~bits;
            space = " ";
        }
    }
    return true;
}

static void write_field(const struct ibis_field *field, const uint8_t *data, uint32_t base,
                        FILE *out)
{
    for (uint32_t i = 0; i < ibis_field_entries(field); i++) {
        fputs(i > 0 ? " " : "", out);
        ibis_write_entry(field, data, base + field->offset + i * field->stride, out);
    }
}

static void write_layout(const struct ibis_layout *layout, const uint8_t *data, uint32_t base,
                         FILE *out)
{
    fputc('{', out);
    for (size_t i = 0, written = 0; i < layout->field_count; i++)
        if (ibis_field_present(&layout->fields[i], data, base)) {
            fprintf(out, "%s%s ", written++ > 0 ? " " : "", layout->fields[i].name.text);
            write_field(&layout->fields[i], data, base, out);
        }
    fputc('}', out);
}

void ibis_write_entry(const struct ibis_field *field, const uint8_t *data, uint32_t offset,
                      FILE *out)
{
    const uint8_t *bytes = data + offset / 8;
    const uint64_t value =
        ibis_field_is_number(field) ? ibis_bits_get(data, offset, field->width) : 0;
    char gid[INET6_ADDRSTRLEN];
    if (write_names(field, value, out))
        return;
    if (field->type == IBIS_TYPE_INTEGER)
        fprintf(out, "%" PRIu64, value);
    else if (ibis_field_is_number(field))
        fprintf(out, "0x%0*" PRIx64, (int)(field->width + 3) / 4, value);
    else if (field->type == IBIS_TYPE_GID)
        fputs(inet_ntop(AF_INET6, bytes, gid, sizeof gid), out);
    else if (field->type == IBIS_TYPE_STRING)
        fprintf(out, "%.*s", (int)field->width / 8, (const char *)bytes);
    else if (field->type == IBIS_TYPE_LAYOUT)
        write_layout(field->layout, data, offset, out);
    else
        for (uint32_t i = 0; i < field->width / 8; i++)
            fprintf(out, "%02" PRIx8, bytes[i]);
}

char *ibis_field_text(const struct ibis_layout *layout, const char *name, const uint8_t *bytes,
                      size_t size, struct ibis_error *error)
{
    if (!ibis_layout_fits(layout, size, error))
        return NULL;
    int32_t entry = 0;
    const struct ibis_field *field = ibis_read_field_name(layout, name, bytes, 0, &entry, error);
    if (field == NULL)
        return NULL;
    char *text = NULL;
    FILE *out = open_memstream(&text, &size);
    if (out != NULL && entry == IBIS_WHOLE_FIELD)
        write_field(field, bytes, 0, out);
    else if (out != NULL)
        ibis_write_entry(field, bytes, field->offset + (uint32_t)entry * field->stride, out);
    if (out != NULL && fclose(out) == 0 && text != NULL)
        return text;
    free(text);
    ibis_fail_memory(error);
    return NULL;
}
