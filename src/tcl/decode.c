/*
 * A decoded attribute is a list of names and values, which is a dict to any script. It takes a
 * quarter of the memory, and the hash table is built only if the script looks inside.
 */
#include "tcl/decode.h"

#include "mad/codec.h"
#include "mad/keys.h"
#include "tcl/commands.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uthash.h>

static Tcl_Obj *decode_at(const struct ibis_layout *layout, const uint8_t *data, uint32_t base,
                          struct ibis_decoding how);

static Tcl_Obj *name_flags(const struct ibis_field *field, uint64_t value, struct ibis_decoding how)
{
    Tcl_Obj *names = Tcl_NewListObj((int)field->constant_count, NULL);
    uint64_t rest = value;
    for (size_t i = 0; i < field->constant_count; i++) {
        const uint64_t bits = field->constants[i].value;
        if (bits != 0 && (rest & bits) == bits) {
            Tcl_ListObjAppendElement(NULL, names, ibis_label(how.state, field->constants[i].name));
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
            return ibis_label(how.state, field->constants[i].name);
    if (field->flags && !how.numeric)
        return name_flags(field, value, how);
    const bool guid = field->type == IBIS_TYPE_GUID || field->type == IBIS_TYPE_KEY;
    struct ibis_shared_value *slot =
        &(guid ? how.state->guids : how.state->numbers)[value % IBIS_SHARED_VALUES];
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
        char text[2 * IBIS_MAX_REGISTER + 1];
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
    add(pairs, ibis_label(how.state, field->name));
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

static Tcl_Obj *decode_whole(const struct ibis_layout *layout, const uint8_t *data,
                             struct ibis_decoding how)
{
    unsigned hash = 0;
    HASH_VALUE(data, layout->size, hash);
    struct ibis_shared_attribute **slot =
        &how.state->attributes[(hash + layout->id) % IBIS_SHARED_ATTRIBUTES];
    /* Not from Tcl's allocator, whose blocks AddressSanitizer cannot watch. */
    if (*slot == NULL && (*slot = calloc(1, sizeof **slot)) == NULL)
        return decode_at(layout, data, 0, how);
    struct ibis_shared_attribute *shared = *slot;
    if (shared->layout != layout || shared->numeric != how.numeric ||
        memcmp(shared->data, data, layout->size) != 0) {
        shared->layout = layout;
        shared->numeric = how.numeric;
        memcpy(shared->data, data, layout->size);
        ibis_replace(&shared->fields, decode_at(layout, data, 0, how));
    }
    return shared->fields;
}

Tcl_Obj *ibis_decode(const struct ibis_layout *layout, const uint8_t *data, Tcl_Obj *selection,
                     struct ibis_decoding how)
{
    Tcl_Obj **names = NULL;
    int count = 0;
    if (selection == NULL || Tcl_ListObjGetElements(NULL, selection, &count, &names) != TCL_OK)
        return decode_whole(layout, data, how);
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

Tcl_Obj *ibis_decode_field(const struct ibis_field *field, const uint8_t *data,
                           struct ibis_decoding how)
{
    return (field->count == 0 ? decode_entry : decode_array)(field, data, field->offset, how);
}

bool ibis_check_selection(const struct ibis_layout *layout, Tcl_Obj *selection,
                          struct ibis_error *error)
{
    Tcl_Obj **names = NULL;
    int count = 0;
    int32_t entry = 0;
    if (Tcl_ListObjGetElements(NULL, selection, &count, &names) != TCL_OK)
        return ibis_refuse(error, "-fields must be a list: check its braces and quotes");
    for (int i = 0; i < count; i++)
        if (ibis_read_field_name(layout, Tcl_GetString(names[i]), NULL, 0, &entry, error) == NULL)
            return false;
    return true;
}

ibis_code ibis_cmd_decode(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *bytes,
                          Tcl_Obj *selection, bool numeric)
{
    const uint8_t *source = NULL;
    size_t size = 0;
    struct ibis_error error;
    if (!ibis_read_bytes(bytes, "the attribute", &source, &size, &error) ||
        !ibis_layout_fits(layout, size, &error))
        return ibis_throw(interp, &error);
    uint8_t data[IBIS_MAX_REGISTER]; /* a copy, in case the selection is the same Tcl value */
    memcpy(data, source, layout->size);
    if (!ibis_check_selection(layout, selection, &error))
        return ibis_throw(interp, &error);
    int selected = 0;
    Tcl_ListObjLength(NULL, selection, &selected);
    const struct ibis_decoding how = {ibis_state_of(interp), numeric};
    return ibis_return(interp, ibis_decode(layout, data, selected > 0 ? selection : NULL, how));
}

ibis_code ibis_cmd_encode(Tcl_Interp *interp, const struct ibis_layout *layout, const char *fields,
                          const uint8_t *bytes, size_t size)
{
    const uint32_t most = MAX(layout->size, IBIS_MAX_DATA);
    if (size > most)
        return ibis_throw_argument(interp, "an attribute has at most %" PRIu32 " bytes, not %zu",
                                   most, size);
    struct ibis_patch patch = {0};
    struct ibis_error error;
    ibis_patch_bytes(&patch, 0, most, bytes, size);
    if (!ibis_encode(layout, fields, &patch, &error))
        return ibis_throw(interp, &error);
    return ibis_return(interp, Tcl_NewByteArrayObj(patch.value, (int)MAX(size, layout->size)));
}

Tcl_Obj *ibis_cmd_mask_keys(const struct ibis_registry *registry, const uint8_t *mad,
                            size_t mad_size)
{
    Tcl_Obj *copies[] = {Tcl_NewObj(), Tcl_NewObj()};
    for (size_t fill = 0; fill < 2; fill++)
        ibis_keys_mask(registry, mad, mad_size, Tcl_SetByteArrayLength(copies[fill], (int)mad_size),
                       fill != 0);
    return Tcl_NewListObj(2, copies);
}
