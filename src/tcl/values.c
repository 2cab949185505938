#include "tcl/values.h"

#include "formats/file.h"
#include "mad/options.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Tcl_Obj *ibis_error_code(const struct ibis_error *error)
{
    static const char *const codes[] = {
        [IBIS_FAULT_NONE] = "NONE",
        [IBIS_FAULT_ARGUMENT] = "IBIS ARGUMENT",
        [IBIS_FAULT_READONLY] = "IBIS READONLY",
        [IBIS_FAULT_TIMEOUT] = "IBIS TIMEOUT",
        [IBIS_FAULT_MALFORMED] = "IBIS MALFORMED",
        [IBIS_FAULT_UNSAVED] = "IBIS UNSAVED",
        [IBIS_FAULT_TRUNCATED] = "IBIS TRUNCATED",
        [IBIS_FAULT_CANCELLED] = "IBIS CANCELLED",
        [IBIS_FAULT_CLOSED] = "IBIS CLOSED",
    };
    if (error->fault == IBIS_FAULT_STATUS)
        return Tcl_ObjPrintf("IBIS STATUS %d", error->number);
    if (error->fault != IBIS_FAULT_POSIX)
        return Tcl_NewStringObj(codes[error->fault], -1);
    Tcl_SetErrno(error->number);
    Tcl_Obj *const words[] = {Tcl_NewStringObj("POSIX", -1), Tcl_NewStringObj(Tcl_ErrnoId(), -1),
                              Tcl_NewStringObj(Tcl_ErrnoMsg(error->number), -1)};
    return Tcl_NewListObj(3, words);
}

ibis_code ibis_throw(Tcl_Interp *interp, const struct ibis_error *error)
{
    Tcl_SetObjResult(interp, Tcl_NewStringObj(error->message, -1));
    Tcl_SetObjErrorCode(interp, ibis_error_code(error));
    return TCL_ERROR;
}

ibis_code ibis_throw_memory(Tcl_Interp *interp)
{
    struct ibis_error error;
    ibis_fail_memory(&error);
    return ibis_throw(interp, &error);
}

bool ibis_failed_with(Tcl_Interp *interp, const char *option, const char *pattern)
{
    Tcl_Obj *options = NULL, *code = NULL, *key = NULL;
    ibis_replace(&options, Tcl_GetReturnOptions(interp, TCL_OK));
    ibis_replace(&key, Tcl_NewStringObj(option, -1));
    Tcl_DictObjGet(NULL, options, key, &code);
    const bool matches = code != NULL && Tcl_StringMatch(Tcl_GetString(code), pattern);
    ibis_replace(&key, NULL);
    ibis_replace(&options, NULL);
    return matches;
}

ibis_code ibis_return(Tcl_Interp *interp, Tcl_Obj *result)
{
    Tcl_SetObjResult(interp, result);
    return TCL_OK;
}

ibis_code ibis_return_text(Tcl_Interp *interp, char *text)
{
    enum { SMALL = 1 << 16, COPIES = 4 };
    struct ibis_error error;
    const size_t size = text != NULL ? strlen(text) : 0;
    const bool fits =
        size < SMALL || (size < INT32_MAX / 2 ? ibis_memory_suffices(COPIES * size, &error)
                                              : ibis_fail_memory(&error));
    const ibis_code code =
        fits ? ibis_return(interp, ibis_new_string(text)) : ibis_throw(interp, &error);
    free(text);
    return code;
}

/* From the text, since Tcl 8.6 reads 010 as eight and lets -1 pass for 2^64 - 1. */
ibis_code ibis_get_number(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t min,
                          uint64_t max, uint64_t *value)
{
    struct ibis_error error;
    return ibis_read_number(Tcl_GetString(object), what, min, max, value, &error)
               ? TCL_OK
               : ibis_throw(interp, &error);
}

bool ibis_read_bytes(Tcl_Obj *object, const char *what, const uint8_t **bytes, size_t *length,
                     struct ibis_error *error)
{
    /* In Tcl's UTF-8, a character above \xff starts with a byte above 0xc3. */
    if (object->bytes != NULL || object->typePtr == NULL ||
        strcmp(object->typePtr->name, "bytearray") != 0)
        for (const char *next = Tcl_GetString(object); *next != '\0'; next++)
            if ((unsigned char)*next > 0xc3)
                return ibis_refuse(error, "%s must be bytes, but has a character above \\xff",
                                   what);
    int size = 0;
    *bytes = Tcl_GetByteArrayFromObj(object, &size);
    *length = (size_t)size;
    return true;
}

ibis_code ibis_get_bytes(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                         const uint8_t **bytes, size_t *length)
{
    struct ibis_error error;
    return ibis_read_bytes(object, what, bytes, length, &error) ? TCL_OK
                                                                : ibis_throw(interp, &error);
}

ibis_code ibis_get_list(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                        Tcl_Obj ***elements)
{
    if (Tcl_ListObjGetElements(NULL, object, count, elements) == TCL_OK)
        return TCL_OK;
    return ibis_throw_argument(interp, "%s must be a list: check its braces and quotes", what);
}

ibis_code ibis_get_address(Tcl_Interp *interp, Tcl_Obj *dict, struct ibis_address *address)
{
    const char *keys[IBIS_ADDRESS_OPTIONS + 1] = {NULL}, *parts[IBIS_ADDRESS_OPTIONS] = {NULL};
    for (size_t i = 0; i < IBIS_ADDRESS_OPTIONS; i++)
        keys[i] = ibis_request_options[i].name + 1;
    struct ibis_arena scratch = {0};
    struct ibis_words words;
    struct ibis_error error;
    bool read = ibis_split_pairs(&scratch, Tcl_GetString(dict), "an address", &words, &error);
    for (size_t i = 0; read && i < words.count; i += 2) {
        int part = 0;
        read =
            ibis_read_word(words.items[i], "part of an address", keys, sizeof *keys, &part, &error);
        if (read)
            parts[part] = words.items[i + 1];
    }
    read = read && ibis_read_address(parts, true, address, &error);
    ibis_arena_clear(&scratch);
    return read ? TCL_OK : ibis_throw(interp, &error);
}

/* NULL if the text holds a NUL, or memory runs out. */
static const char *convert(Tcl_Encoding encoding, const char *text, struct ibis_arena *arena)
{
    Tcl_DString buffer;
    struct ibis_error error;
    text = Tcl_UtfToExternalDString(encoding, text, -1, &buffer);
    text = strlen(text) == (size_t)Tcl_DStringLength(&buffer) ? ibis_arena_copy(arena, text, &error)
                                                              : NULL;
    Tcl_DStringFree(&buffer);
    return text;
}

/* Tcl's own strings are UTF-8, but for NUL and for pairs of surrogates, which start with 0xed. */
const char *ibis_get_text(Tcl_Obj *object, struct ibis_arena *arena)
{
    const char *text = object->bytes != NULL ? object->bytes : Tcl_GetString(object);
    if (memchr(text, 0xed, (size_t)object->length) == NULL)
        return text;
    Tcl_Encoding utf8 = Tcl_GetEncoding(NULL, "utf-8");
    const char *converted = convert(utf8, text, arena);
    Tcl_FreeEncoding(utf8);
    return converted != NULL ? converted : text;
}

ibis_code ibis_get_words(Tcl_Interp *interp, Tcl_Obj *list, const char *what,
                         struct ibis_arena *arena, const char ***words)
{
    struct ibis_words split;
    struct ibis_error error;
    if (!ibis_split(arena, ibis_get_text(list, arena), what, &split, &error))
        return ibis_throw(interp, &error);
    *words = split.items;
    return TCL_OK;
}

ibis_code ibis_get_path(Tcl_Interp *interp, Tcl_Obj *object, struct ibis_arena *arena,
                        const char **path)
{
    Tcl_DString expanded;
    if (Tcl_TranslateFileName(interp, Tcl_GetString(object), &expanded) == NULL)
        return ibis_throw_argument(interp, "no such home directory");
    *path = convert(NULL, Tcl_DStringValue(&expanded), arena);
    Tcl_DStringFree(&expanded);
    return *path != NULL ? TCL_OK : ibis_throw_argument(interp, "a file's name cannot hold NUL");
}

Tcl_Obj *ibis_new_number(uint64_t value)
{
    if (value <= INT64_MAX)
        return Tcl_NewWideIntObj((Tcl_WideInt)value);
    char text[24];
    return Tcl_NewStringObj(text, snprintf(text, sizeof text, "%" PRIu64, value));
}

/* By hand, as printf would be the largest cost of decoding a NodeInfo. */
Tcl_Obj *ibis_new_guid(uint64_t value)
{
    char text[18] = {'0', 'x'};
    for (size_t i = sizeof text; i > 2; value >>= 4)
        text[--i] = "0123456789abcdef"[value & 0xf];
    return Tcl_NewStringObj(text, sizeof text);
}

Tcl_Obj *ibis_new_gid(const uint8_t gid[IBIS_GID_SIZE])
{
    char text[INET6_ADDRSTRLEN];
    return Tcl_NewStringObj(inet_ntop(AF_INET6, gid, text, sizeof text), -1);
}

Tcl_Obj *ibis_new_route(const struct ibis_route *route)
{
    char text[IBIS_ROUTE_TEXT_SIZE];
    ibis_route_format(route, text);
    return Tcl_NewStringObj(text, -1);
}

Tcl_Obj *ibis_new_address(const struct ibis_address *address)
{
    const struct ibis_grh *grh = &address->grh;
    const uint32_t numbers[IBIS_ADDRESS_OPTIONS] = {
        [IBIS_OPTION_LID] = address->lid,
        [IBIS_OPTION_QP] = address->qp,
        [IBIS_OPTION_QKEY] = address->qkey,
        [IBIS_OPTION_PKEY] = address->pkey,
        [IBIS_OPTION_SL] = address->sl,
        [IBIS_OPTION_PATH_BITS] = address->path_bits,
        [IBIS_OPTION_GID_INDEX] = grh->gid_index,
        [IBIS_OPTION_HOP_LIMIT] = grh->hop_limit,
        [IBIS_OPTION_TRAFFIC_CLASS] = grh->traffic_class,
        [IBIS_OPTION_FLOW_LABEL] = grh->flow_label,
    };
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (size_t i = 0; i < (grh->present ? IBIS_ADDRESS_OPTIONS : IBIS_OPTION_GID); i++) {
        const char *key = ibis_request_options[i].name + 1;
        if (i == IBIS_OPTION_GID)
            ibis_dict_put(dict, key, ibis_new_gid(grh->gid));
        else if (i == IBIS_OPTION_DR && address->directed)
            ibis_dict_put(dict, key, ibis_new_route(&address->route));
        else if (numbers[i] != 0 || i > IBIS_OPTION_GID ||
                 (i == IBIS_OPTION_LID && !address->directed))
            ibis_dict_put(dict, key, ibis_new_number(numbers[i]));
    }
    return dict;
}

/* Tcl reads a byte that is not UTF-8 as Latin-1. But it takes these for a surrogate and for NUL,
 * and it completes a four-byte character that was cut short with the byte after the text. */
static bool misleads_tcl(const uint8_t *at, const uint8_t *end)
{
    return *at == 0xc0 || (*at == 0xed && end - at > 1 && at[1] >= 0xa0) ||
           (*at == 0xf4 && end - at > 1 && at[1] >= 0x90) || (*at >= 0xf0 && end - at < 4);
}

Tcl_Obj *ibis_new_text(const uint8_t *bytes, size_t size)
{
    const uint8_t *const end = bytes + strnlen((const char *)bytes, size);
    /* ASCII, which most text is, needs no conversion. */
    uint8_t bits = 0;
    for (const uint8_t *at = bytes; at < end; at++)
        bits |= *at;
    if (bits < 0x80)
        return Tcl_NewStringObj((const char *)bytes, (int)(end - bytes));
    Tcl_Encoding utf8 = Tcl_GetEncoding(NULL, "utf-8");
    Tcl_Obj *object = Tcl_NewObj();
    while (bytes < end) {
        /* Alone, such a byte is Latin-1 too. */
        const uint8_t *cut = bytes;
        while (cut < end && !misleads_tcl(cut++, end))
            continue;
        Tcl_DString text;
        Tcl_ExternalToUtfDString(utf8, (const char *)bytes, (int)(cut - bytes), &text);
        Tcl_AppendToObj(object, Tcl_DStringValue(&text), Tcl_DStringLength(&text));
        Tcl_DStringFree(&text);
        bytes = cut;
    }
    Tcl_FreeEncoding(utf8);
    return object;
}

Tcl_Obj *ibis_new_string(const char *text)
{
    return text != NULL ? ibis_new_text((const uint8_t *)text, strlen(text)) : Tcl_NewObj();
}

void ibis_append(Tcl_Obj *list, Tcl_Obj *element)
{
    Tcl_ListObjAppendElement(NULL, list, element);
}

void ibis_dict_put(Tcl_Obj *dict, const char *key, Tcl_Obj *value)
{
    Tcl_Obj *name = Tcl_NewStringObj(key, -1);
    Tcl_IncrRefCount(name);
    Tcl_DictObjPut(NULL, dict, name, value);
    Tcl_DecrRefCount(name);
}

void ibis_replace(Tcl_Obj **slot, Tcl_Obj *object)
{
    if (object != NULL)
        Tcl_IncrRefCount(object);
    if (*slot != NULL)
        Tcl_DecrRefCount(*slot);
    *slot = object;
}
