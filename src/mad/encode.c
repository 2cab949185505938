/* From the text of fields to their bits. */
#include "mad/codec.h"

#include "mad/options.h"
#include "mad/spelling.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct encoder {
    struct ibis_patch *patch;
    struct ibis_arena scratch;
    struct ibis_error *error;
};

static void refuse_name(const struct ibis_layout *layout, const char *name,
                        struct ibis_error *error)
{
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s has no field \"%.60s\": `ibis help %s` lists them",
              layout->name.text, name, layout->name.text);
    unsigned offered = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        const char *other = layout->fields[i].name.text;
        /* Variants share a name. */
        if (ibis_layout_field(layout, other, strlen(other), NULL, 0) == &layout->fields[i])
            ibis_offer_name(error, name, other, &offered);
    }
}

const struct ibis_field *ibis_read_field_name(const struct ibis_layout *layout, const char *name,
                                              const uint8_t *data, uint32_t base, int32_t *entry,
                                              struct ibis_error *error)
{
    const size_t length = strcspn(name, ".");
    const struct ibis_field *field = ibis_layout_field(layout, name, length, data, base);
    *entry = IBIS_WHOLE_FIELD;
    if (field == NULL && (field = ibis_layout_field(layout, name, length, NULL, 0)) != NULL) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s does not exist with this value of %s",
                  field->name.text, field->conditions[field->condition_count - 1].field.name);
        return NULL;
    }
    if (field == NULL)
        refuse_name(layout, name, error);
    if (field == NULL || name[length] == '\0')
        return field;
    char *end = NULL;
    const char *digits = name + length + 1;
    const unsigned long number = strtoul(digits, &end, 10);
    *entry = (int32_t)number;
    if (isdigit((unsigned char)*digits) && *end == '\0' && number < field->count)
        return field;
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s has no entry %.20s: it has %" PRIu32,
              field->name.text, digits, field->count);
    return NULL;
}

static bool read_constant(const struct ibis_field *field, const char *text, uint64_t *value,
                          struct ibis_error *error)
{
    const uint64_t max = ibis_bits_max(field->width);
    if (field->constant_count == 0 || (ibis_scan_number(text, value) && *value <= max))
        return ibis_read_number(text, field->name.text, 0, max, value, error);
    for (size_t i = 0; i < field->constant_count; i++) {
        *value = field->constants[i].value;
        if (strcasecmp(field->constants[i].name.text, text) == 0)
            return true;
    }
    ibis_fail(error, IBIS_FAULT_ARGUMENT,
              "bad %s \"%.60s\": must be a number up to %" PRIu64 ", or %s of", field->name.text,
              text, max, field->flags ? "some" : "one");
    for (size_t i = 0; i < field->constant_count; i++)
        ibis_fail_more(error, " %s", field->constants[i].name.text);
    unsigned offered = 0;
    for (size_t i = 0; i < field->constant_count; i++)
        ibis_offer_name(error, text, field->constants[i].name.text, &offered);
    return false;
}

bool ibis_read_field_number(const struct ibis_field *field, const char *text, uint64_t *value,
                            struct ibis_error *error)
{
    if (!field->flags)
        return read_constant(field, text, value, error);
    struct ibis_arena scratch = {0};
    struct ibis_words names;
    bool read = ibis_split(&scratch, text, field->name.text, &names, error);
    *value = 0;
    for (size_t i = 0; read && i < names.count; i++) {
        uint64_t bits = 0;
        read = read_constant(field, names.items[i], &bits, error);
        *value |= bits;
    }
    ibis_arena_clear(&scratch);
    return read;
}

static bool read_text(const char *text, const char *what, uint8_t *bytes, size_t room, size_t *size,
                      struct ibis_error *error)
{
    for (*size = 0; *text != '\0'; (*size)++) {
        const bool nul = strncmp(text, "\xc0\x80", 2) == 0;
        if (*size < room)
            bytes[*size] = nul ? 0 : (uint8_t)*text;
        text += nul ? 2 : 1;
    }
    return *size <= room || ibis_refuse(error, "%s holds %zu bytes, not %zu", what, room, *size);
}

static bool encode_at(struct encoder *encoder, const struct ibis_layout *layout, const char *fields,
                      uint32_t base);

static bool encode_entry(struct encoder *encoder, const struct ibis_field *field, const char *text,
                         uint32_t offset)
{
    if (field->type == IBIS_TYPE_LAYOUT)
        return encode_at(encoder, field->layout, text, offset);
    if (ibis_field_is_number(field)) {
        uint64_t number = 0;
        const bool read = ibis_read_field_number(field, text, &number, encoder->error);
        ibis_patch_bits(encoder->patch, offset, field->width, number);
        return read;
    }
    uint8_t bytes[IBIS_MAX_REGISTER];
    size_t size = IBIS_GID_SIZE;
    if (field->type == IBIS_TYPE_GID
            ? !ibis_read_gid(text, field->name.text, bytes, encoder->error)
            : !(field->type == IBIS_TYPE_STRING ? read_text : ibis_read_hex)(
                  text, field->name.text, bytes, field->width / 8, &size, encoder->error))
        return false;
    ibis_patch_bytes(encoder->patch, offset, field->width / 8, bytes, size);
    return true;
}

static bool encode_field(struct encoder *encoder, const struct ibis_layout *layout,
                         const char *const pair[], uint32_t base)
{
    int32_t entry = 0;
    const struct ibis_field *field =
        ibis_read_field_name(layout, pair[0], encoder->patch->value, base, &entry, encoder->error);
    if (field == NULL)
        return false;
    struct ibis_words values = {(const char *[]){pair[1], NULL}, 1};
    if (entry == IBIS_WHOLE_FIELD && field->count != 0 &&
        !ibis_split(&encoder->scratch, pair[1], field->name.text, &values, encoder->error))
        return false;
    if (values.count > ibis_field_entries(field))
        return ibis_refuse(encoder->error, "%s has %" PRIu32 " entries, not %zu", field->name.text,
                           field->count, values.count);
    const uint32_t first = entry == IBIS_WHOLE_FIELD ? 0 : (uint32_t)entry;
    for (uint32_t i = 0; i < values.count; i++)
        if (!encode_entry(encoder, field, values.items[i],
                          base + field->offset + (first + i) * field->stride))
            return false;
    ibis_patch_mention(encoder->patch, field, base, first, (uint32_t)values.count);
    return true;
}

static bool encode_at(struct encoder *encoder, const struct ibis_layout *layout, const char *fields,
                      uint32_t base)
{
    struct ibis_words words;
    if (!ibis_split_pairs(&encoder->scratch, fields, "the fields", &words, encoder->error))
        return false;
    /* A variant waits for the fields that choose it, whatever the order they were given in. */
    for (size_t round = 0, last_round = 0; round <= last_round; round++) {
        for (const char *const *pair = words.items; *pair != NULL; pair += 2) {
            const struct ibis_field *field =
                ibis_layout_field(layout, *pair, strcspn(*pair, "."), NULL, 0);
            const size_t conditions = field != NULL ? field->condition_count : 0;
            last_round = conditions > last_round ? conditions : last_round;
            if (conditions == round && !encode_field(encoder, layout, pair, base))
                return false;
        }
    }
    return true;
}

bool ibis_encode(const struct ibis_layout *layout, const char *fields, struct ibis_patch *patch,
                 struct ibis_error *error)
{
    struct encoder encoder = {patch, .error = error};
    const bool encoded = encode_at(&encoder, layout, fields, 0);
    ibis_arena_clear(&encoder.scratch);
    return encoded;
}
