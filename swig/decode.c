/*
 * A decoded attribute is a list of names and values, which is a dict to any script. It takes a
 * quarter of the memory, and the hash table is built only if the script looks inside.
 */
#include "swig/attributes.h"
#include "swig/codec.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Tcl_Obj *decode_at(const struct ibis_layout *layout, const uint8_t *data, uint32_t base,
                          struct ibis_decoding how);

static Tcl_Obj *name_flags(const struct ibis_field *field, uint64_t value)
{
    Tcl_Obj *names = Tcl_NewListObj((int)field->constant_count, NULL);
    uint64_t rest = value;
    for (size_t i = 0; i < field->constant_count; i++) {
        const uint64_t bits = field->constants[i].value;
        if (bits != 0 && (rest & bits) == bits) {
            Tcl_ListObjAppendElement(NULL, names, field->constants[i].name.label);
            rest &= ~bits;
        }
    }
    if (rest == 0 && value != 0)
        return names;
    Tcl_IncrRefCount(names);
    Tcl_DecrRefCount(names);
    return ibis_new_number(value);
}

static Tcl_Obj *decode_number(const struct ibis_field *field, uint64_t value,
                              struct ibis_decoding how)
{
    for (size_t i = 0; !how.numeric && i < field->constant_count; i++)
        if (field->constants[i].value == value)
            return field->constants[i].name.label;
    if (field->flags && !how.numeric)
        return name_flags(field, value);
    const bool guid = field->type == IBIS_TYPE_GUID || field->type == IBIS_TYPE_KEY;
    struct ibis_shared_value *slot =
        &(guid ? how.shared->guids : how.shared->numbers)[value % IBIS_SHARED_VALUES];
    if (slot->object == NULL || slot->value != value) {
        slot->value = value;
        ibis_replace(&slot->object, guid ? ibis_new_guid(value) : ibis_new_number(value));
    }
    return slot->object;
}

static Tcl_Obj *decode_entry(const struct ibis_field *field, const uint8_t *data, uint32_t offset,
                             struct ibis_decoding how)
{
    const uint8_t *bytes = data + offset / 8;
    const size_t size = field->width / 8;
    switch (field->type) {
    case IBIS_TYPE_GID:
        return ibis_new_gid(bytes);
    case IBIS_TYPE_STRING:
        return ibis_new_text(bytes, size);
    case IBIS_TYPE_BYTES: {
        char text[2 * IBIS_MAX_DATA + 1];
        for (size_t i = 0; i < size; i++)
            snprintf(text + 2 * i, 3, "%02" PRIx8, bytes[i]);
        return Tcl_NewStringObj(text, (int)(2 * size));
    }
    case IBIS_TYPE_LAYOUT:
        return decode_at(field->layout, data, offset, how);
    default:
        return decode_number(field, ibis_bits_get(data, offset, field->width), how);
    }
}

/* Gathers a list's words, since Tcl takes many at once much faster than one by one. */
struct words {
    Tcl_Obj *list;
    int count;
    Tcl_Obj *pending[128];
};

static void begin(struct words *words)
{
    words->list = NULL;
    words->count = 0;
}

static Tcl_Obj *list_of(struct words *words)
{
    if (words->list == NULL)
        words->list = Tcl_NewListObj(words->count, words->pending);
    else
        Tcl_ListObjReplace(NULL, words->list, INT_MAX, 0, words->count, words->pending);
    for (; words->count > 0; words->count--)
        Tcl_DecrRefCount(words->pending[words->count - 1]);
    return words->list;
}

/* It holds the word: the next value may push a shared one out of its slot. */
static void add(struct words *words, Tcl_Obj *word)
{
    Tcl_IncrRefCount(word);
    words->pending[words->count++] = word;
    if (words->count == sizeof words->pending / sizeof(Tcl_Obj *))
        list_of(words);
}

static Tcl_Obj *decode_array(const struct ibis_field *field, const uint8_t *data, uint32_t offset,
                             struct ibis_decoding how)
{
    struct words entries;
    begin(&entries);
    for (uint32_t i = 0; i < field->count; i++)
        add(&entries, decode_entry(field, data, offset + i * field->stride, how));
    return list_of(&entries);
}

static void append_field(struct words *pairs, const struct ibis_field *field, const uint8_t *data,
                         uint32_t base, struct ibis_decoding how)
{
    add(pairs, field->name.label);
    add(pairs,
        (field->count == 0 ? decode_entry : decode_array)(field, data, base + field->offset, how));
}

static Tcl_Obj *decode_at(const struct ibis_layout *layout, const uint8_t *data, uint32_t base,
                          struct ibis_decoding how)
{
    struct words pairs;
    begin(&pairs);
    for (size_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].condition_count == 0 ||
            ibis_field_present(&layout->fields[i], data, base))
            append_field(&pairs, &layout->fields[i], data, base, how);
    return list_of(&pairs);
}

Tcl_Obj *ibis_decode(const struct ibis_layout *layout, const uint8_t *data, Tcl_Obj *selection,
                     struct ibis_decoding how)
{
    Tcl_Obj **names = NULL;
    int count = 0;
    if (selection == NULL || Tcl_ListObjGetElements(NULL, selection, &count, &names) != TCL_OK)
        return decode_at(layout, data, 0, how);
    struct words pairs;
    begin(&pairs);
    for (int i = 0; i < count; i++) {
        const char *name = Tcl_GetString(names[i]);
        const size_t length = strcspn(name, ".");
        const struct ibis_field *field = ibis_layout_field(layout, name, length, data, 0);
        const uint32_t entry =
            name[length] != '\0' ? (uint32_t)strtoul(name + length + 1, NULL, 10) : 0;
        if (field != NULL && name[length] == '\0') {
            append_field(&pairs, field, data, 0, how);
        } else if (field != NULL && entry < field->count) {
            add(&pairs, Tcl_ObjPrintf("%s.%d", field->name.text, (int)entry));
            add(&pairs, decode_entry(field, data, field->offset + entry * field->stride, how));
        }
    }
    return list_of(&pairs);
}

ibis_code ibis_get_entry(Tcl_Interp *interp, const struct ibis_field *field, const char *digits,
                         uint32_t *entry)
{
    char *end = NULL;
    const unsigned long number = strtoul(digits, &end, 10);
    if (digits[0] < '0' || digits[0] > '9' || *end != '\0' || number >= field->count)
        return ibis_throw_argument(interp, "%s has no entry %.20s: it has %" PRIu32,
                                   field->name.text, digits, field->count);
    *entry = (uint32_t)number;
    return TCL_OK;
}

ibis_code ibis_get_field(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *name,
                         const struct ibis_field **field)
{
    const char *text = Tcl_GetString(name);
    const size_t length = strcspn(text, ".");
    uint32_t entry = 0;
    *field = ibis_layout_field(layout, text, length, NULL, 0);
    if (*field != NULL)
        return text[length] == '\0' ? TCL_OK
                                    : ibis_get_entry(interp, *field, text + length + 1, &entry);
    ibis_throw_argument(interp, "%s has no field \"%.60s\": `ibis help %s` lists them",
                        layout->name.text, text, layout->name.text);
    unsigned offered = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        const char *other = layout->fields[i].name.text;
        /* Variants share a name. */
        if (ibis_layout_field(layout, other, strlen(other), NULL, 0) == &layout->fields[i])
            ibis_offer_name(interp, text, other, &offered);
    }
    return TCL_ERROR;
}

ibis_code ibis_check_selection(Tcl_Interp *interp, const struct ibis_layout *layout,
                               Tcl_Obj *selection)
{
    Tcl_Obj **names = NULL;
    int count = 0;
    const struct ibis_field *field = NULL;
    IBIS_TRY(ibis_get_list(interp, selection, "-fields", &count, &names));
    for (int i = 0; i < count; i++)
        IBIS_TRY(ibis_get_field(interp, layout, names[i], &field));
    return TCL_OK;
}

ibis_code ibis_cmd_decode(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *bytes, Tcl_Obj *selection,
                          bool numeric)
{
    const struct ibis_layout *layout = NULL;
    const uint8_t *source = NULL;
    size_t length = 0;
    IBIS_TRY(ibis_get_layout(interp, name, &layout));
    IBIS_TRY(ibis_get_bytes(interp, bytes, "the attribute", &source, &length));
    if (length < layout->size)
        return ibis_throw_argument(interp, "%s has %" PRIu32 " bytes, not %zu", layout->name.text,
                                   layout->size, length);
    uint8_t data[IBIS_MAX_DATA]; /* a copy, in case the selection is the same Tcl value */
    memcpy(data, source, layout->size);
    IBIS_TRY(ibis_check_selection(interp, layout, selection));
    int selected = 0;
    Tcl_ListObjLength(NULL, selection, &selected);
    const struct ibis_decoding how = {ibis_state_of(interp)->shared, numeric};
    return ibis_return(interp, ibis_decode(layout, data, selected > 0 ? selection : NULL, how));
}
