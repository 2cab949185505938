#include "swig/attributes.h"
#include "swig/codec.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ibis_code encode_at(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *fields,
                           uint32_t base, struct ibis_patch *patch);

static ibis_code get_constant(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *object,
                              uint64_t *value)
{
    const uint64_t max = ibis_bits_max(field->width);
    if (field->constant_count == 0 || (ibis_parse_number(object, value) && *value <= max))
        return ibis_get_number(interp, object, field->name.text, 0, max, value);
    for (size_t i = 0; i < field->constant_count; i++) {
        *value = field->constants[i].value;
        if (strcasecmp(field->constants[i].name.text, Tcl_GetString(object)) == 0)
            return TCL_OK;
    }
    ibis_throw_argument(interp, "bad %s \"%.60s\": must be a number up to %" PRIu64 ", or %s of",
                        field->name.text, Tcl_GetString(object), max,
                        field->flags ? "some" : "one");
    for (size_t i = 0; i < field->constant_count; i++)
        Tcl_AppendResult(interp, " ", field->constants[i].name.text, NULL);
    return TCL_ERROR;
}

ibis_code ibis_get_field_number(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *object,
                                uint64_t *value)
{
    if (!field->flags)
        return get_constant(interp, field, object, value);
    Tcl_Obj **names = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, object, field->name.text, &count, &names));
    *value = 0;
    for (int i = 0; i < count; i++) {
        uint64_t bits = 0;
        IBIS_TRY(get_constant(interp, field, names[i], &bits));
        *value |= bits;
    }
    return TCL_OK;
}

static ibis_code encode_text(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *value,
                             uint32_t offset, struct ibis_patch *patch)
{
    Tcl_DString text;
    Tcl_Encoding utf8 = Tcl_GetEncoding(NULL, "utf-8");
    Tcl_UtfToExternalDString(utf8, Tcl_GetString(value), -1, &text);
    Tcl_FreeEncoding(utf8);
    const size_t length = (size_t)Tcl_DStringLength(&text);
    const uint32_t size = field->width / 8;
    if (length <= size)
        ibis_patch_bytes(patch, offset, size, (const uint8_t *)Tcl_DStringValue(&text), length);
    Tcl_DStringFree(&text);
    if (length > size)
        return ibis_throw_argument(interp, "%s holds %" PRIu32 " bytes, not %zu", field->name.text,
                                   size, length);
    return TCL_OK;
}

static ibis_code encode_hex(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *value,
                            uint32_t offset, struct ibis_patch *patch)
{
    const char *text = Tcl_GetString(value);
    const size_t digits = strlen(text);
    const uint32_t size = field->width / 8;
    if (digits % 2 != 0 || digits / 2 > size || strspn(text, "0123456789abcdefABCDEF") != digits)
        return ibis_throw_argument(interp,
                                   "%s must be up to %" PRIu32 " pairs of hexadecimal digits",
                                   field->name.text, size);
    uint8_t bytes[IBIS_MAX_DATA];
    for (size_t i = 0; i < digits / 2; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    ibis_patch_bytes(patch, offset, size, bytes, digits / 2);
    return TCL_OK;
}

static ibis_code encode_entry(Tcl_Interp *interp, const struct ibis_field *field, Tcl_Obj *value,
                              uint32_t offset, struct ibis_patch *patch)
{
    uint8_t gid[IBIS_GID_SIZE];
    uint64_t number = 0;
    switch (field->type) {
    case IBIS_TYPE_GID:
        IBIS_TRY(ibis_get_gid(interp, value, field->name.text, gid));
        ibis_patch_bytes(patch, offset, sizeof gid, gid, sizeof gid);
        return TCL_OK;
    case IBIS_TYPE_STRING:
        return encode_text(interp, field, value, offset, patch);
    case IBIS_TYPE_BYTES:
        return encode_hex(interp, field, value, offset, patch);
    case IBIS_TYPE_LAYOUT:
        return encode_at(interp, field->layout, value, offset, patch);
    default:
        IBIS_TRY(ibis_get_field_number(interp, field, value, &number));
        ibis_patch_bits(patch, offset, field->width, number);
        return TCL_OK;
    }
}

/* `suffix` is what follows the field's name: nothing, or a dot and the index of one entry. */
static ibis_code encode_field(Tcl_Interp *interp, const struct ibis_field *field,
                              const char *suffix, Tcl_Obj *value, uint32_t base,
                              struct ibis_patch *patch)
{
    Tcl_Obj **entries = &value;
    int count = 1;
    uint32_t first = 0;
    if (*suffix != '\0') {
        IBIS_TRY(ibis_get_entry(interp, field, suffix + 1, &first));
    } else if (field->count != 0) {
        IBIS_TRY(ibis_get_list(interp, value, field->name.text, &count, &entries));
        if ((uint32_t)count > field->count)
            return ibis_throw_argument(interp, "%s has %" PRIu32 " entries, not %d",
                                       field->name.text, field->count, count);
    }
    for (int i = 0; i < count; i++) {
        const uint32_t offset =
            base + field->offset + ((uint32_t)first + (uint32_t)i) * field->stride;
        IBIS_TRY(encode_entry(interp, field, entries[i], offset, patch));
    }
    ibis_patch_mention(patch, field, base, (uint32_t)first, (uint32_t)count);
    return TCL_OK;
}

static ibis_code encode_at(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *fields,
                           uint32_t base, struct ibis_patch *patch)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_pairs(interp, fields, "the fields", &count, &words));
    /* A variant waits for the fields that choose it, whatever the order they were given in. */
    for (size_t round = 0, last_round = 0; round <= last_round; round++) {
        for (int i = 0; i < count; i += 2) {
            const char *name = Tcl_GetString(words[i]);
            const size_t length = strcspn(name, ".");
            const struct ibis_field *field = ibis_layout_field(layout, name, length, NULL, 0);
            if (field == NULL)
                return ibis_get_field(interp, layout, words[i], &field);
            if (field->condition_count > last_round)
                last_round = field->condition_count;
            if (field->condition_count != round)
                continue;
            const struct ibis_field *variant =
                round == 0 ? field : ibis_layout_field(layout, name, length, patch->value, base);
            if (variant == NULL)
                return ibis_throw_argument(interp, "%s does not exist with this value of %s",
                                           field->name.text,
                                           field->conditions[round - 1].field.name);
            IBIS_TRY(encode_field(interp, variant, name + length, words[i + 1], base, patch));
        }
    }
    return TCL_OK;
}

ibis_code ibis_encode(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *fields,
                      struct ibis_patch *patch)
{
    return encode_at(interp, layout, fields, 0, patch);
}

ibis_code ibis_cmd_encode(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *fields, Tcl_Obj *bytes)
{
    const struct ibis_layout *layout = NULL;
    const uint8_t *start = NULL;
    size_t length = 0;
    IBIS_TRY(ibis_get_layout(interp, name, &layout));
    IBIS_TRY(ibis_get_bytes(interp, bytes, "the attribute", &start, &length));
    if (length > IBIS_MAX_DATA)
        return ibis_throw_argument(interp, "an attribute has at most %d bytes, not %zu",
                                   IBIS_MAX_DATA, length);
    struct ibis_patch patch = {0};
    ibis_patch_bytes(&patch, 0, IBIS_MAX_DATA, start, length);
    IBIS_TRY(ibis_encode(interp, layout, fields, &patch));
    const size_t size = length > layout->size ? length : layout->size;
    return ibis_return(interp, Tcl_NewByteArrayObj(patch.value, (int)size));
}
