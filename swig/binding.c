#include "swig/binding.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Tcl_Obj *ibis_error_code(const struct ibis_error *error)
{
    static const char *const codes[] = {
        [IBIS_FAULT_ARGUMENT] = "IBIS ARGUMENT",
        [IBIS_FAULT_READONLY] = "IBIS READONLY",
        [IBIS_FAULT_TRUNCATED] = "IBIS TRUNCATED",
        [IBIS_FAULT_MALFORMED] = "IBIS MALFORMED",
        [IBIS_FAULT_CLOSED] = "IBIS CLOSED",
    };
    if (error->fault != IBIS_FAULT_POSIX)
        return Tcl_NewStringObj(codes[error->fault], -1);
    Tcl_SetErrno(error->errnum);
    Tcl_Obj *const words[] = {Tcl_NewStringObj("POSIX", -1), Tcl_NewStringObj(Tcl_ErrnoId(), -1),
                              Tcl_NewStringObj(Tcl_ErrnoMsg(error->errnum), -1)};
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

ibis_code ibis_throw_argument(Tcl_Interp *interp, const char *format, ...)
{
    struct ibis_error error = {.fault = IBIS_FAULT_ARGUMENT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    /* The message quotes its input, which must not drive a terminal. */
    for (char *next = error.message; *next != '\0'; next++)
        if (iscntrl((unsigned char)*next))
            *next = '?';
    return ibis_throw(interp, &error);
}

bool ibis_failed_with(Tcl_Interp *interp, const char *pattern)
{
    Tcl_Obj *options = NULL, *code = NULL, *key = NULL;
    ibis_replace(&options, Tcl_GetReturnOptions(interp, TCL_OK));
    ibis_replace(&key, Tcl_NewStringObj("-errorcode", -1));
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

/* From the text, since Tcl 8.6 reads 010 as eight and lets -1 pass for 2^64 - 1. */
bool ibis_parse_number(Tcl_Obj *object, uint64_t *value)
{
    Tcl_WideInt wide = 0;
    if (object->bytes == NULL && object->typePtr != NULL &&
        strcmp(object->typePtr->name, "int") == 0 &&
        Tcl_GetWideIntFromObj(NULL, object, &wide) == TCL_OK) {
        *value = (uint64_t)wide;
        return wide >= 0;
    }
    const char *text = Tcl_GetString(object);
    while (isspace((unsigned char)*text))
        text++;
    const int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    const char *digits = base == 10 ? text : text + 2;
    if (!isxdigit((unsigned char)*digits))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoull(base == 16 ? text : digits, &end, base);
    if (end <= digits || errno != 0)
        return false;
    while (isspace((unsigned char)*end))
        end++;
    return *end == '\0';
}

ibis_code ibis_get_number(Tcl_Interp *interp, Tcl_Obj *object, const char *what, uint64_t min,
                          uint64_t max, uint64_t *value)
{
    if (ibis_parse_number(object, value) && *value >= min && *value <= max)
        return TCL_OK;
    if (max == UINT64_MAX && strcasestr(what, "key") != NULL) /* a mistyped key is still secret */
        return ibis_throw_argument(interp, "%s must be an integer of up to 64 bits", what);
    return ibis_throw_argument(
        interp, "%s must be an integer from %" PRIu64 " to %" PRIu64 ", not \"%.60s\"", what, min,
        max, Tcl_GetString(object));
}

ibis_code ibis_get_bytes(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                         const uint8_t **bytes, size_t *length)
{
    /* In Tcl's UTF-8, a character above \xff starts with a byte above 0xc3. */
    if (object->bytes != NULL || object->typePtr == NULL ||
        strcmp(object->typePtr->name, "bytearray") != 0)
        for (const char *next = Tcl_GetString(object); *next != '\0'; next++)
            if ((unsigned char)*next > 0xc3)
                return ibis_throw_argument(
                    interp, "%s must be bytes, but has a character above \\xff", what);
    int size = 0;
    *bytes = Tcl_GetByteArrayFromObj(object, &size);
    *length = (size_t)size;
    return TCL_OK;
}

ibis_code ibis_get_list(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                        Tcl_Obj ***elements)
{
    if (Tcl_ListObjGetElements(NULL, object, count, elements) == TCL_OK)
        return TCL_OK;
    return ibis_throw_argument(interp, "%s must be a list: check its braces and quotes", what);
}

ibis_code ibis_get_pairs(Tcl_Interp *interp, Tcl_Obj *object, const char *what, int *count,
                         Tcl_Obj ***elements)
{
    if (ibis_get_list(interp, object, what, count, elements) != TCL_OK)
        return TCL_ERROR;
    if (*count % 2 != 0)
        return ibis_throw_argument(interp, "%s must be names and values in pairs", what);
    return TCL_OK;
}

ibis_code ibis_get_route(Tcl_Interp *interp, Tcl_Obj *object, struct ibis_route *route)
{
    struct ibis_error error;
    if (ibis_route_parse(Tcl_GetString(object), route, &error))
        return TCL_OK;
    return ibis_throw_argument(interp, "%s", error.message);
}

ibis_code ibis_get_gid(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                       uint8_t gid[IBIS_GID_SIZE])
{
    if (inet_pton(AF_INET6, Tcl_GetString(object), gid) == 1)
        return TCL_OK;
    return ibis_throw_argument(interp, "%s must be a GID such as fe80::10:1, not \"%.60s\"", what,
                               Tcl_GetString(object));
}

int ibis_find_word(Tcl_Obj *object, const void *table, size_t row_size)
{
    int index = 0;
    if (Tcl_GetIndexFromObjStruct(NULL, object, table, (int)row_size, "", TCL_EXACT, &index) ==
        TCL_OK)
        return index;
    const char *row = table;
    for (index = 0; *(const char *const *)row != NULL; index++, row += row_size)
        if (strcasecmp(*(const char *const *)row, Tcl_GetString(object)) == 0)
            return index;
    return -1;
}

ibis_code ibis_get_word(Tcl_Interp *interp, Tcl_Obj *object, const char *what, const void *table,
                        size_t row_size, int *index)
{
    *index = ibis_find_word(object, table, row_size);
    if (*index >= 0)
        return TCL_OK;
    ibis_throw_argument(interp, "bad %s \"%.60s\": must be one of", what, Tcl_GetString(object));
    for (const char *row = table; *(const char *const *)row != NULL; row += row_size)
        Tcl_AppendResult(interp, " ", *(const char *const *)row, NULL);
    return TCL_ERROR;
}

ibis_code ibis_get_options(Tcl_Interp *interp, int count, Tcl_Obj *const words[],
                           const struct ibis_option *table, Tcl_Obj *given[])
{
    for (int i = 0, option = 0; i < count; i++) {
        IBIS_TRY(ibis_get_word(interp, words[i], "option", table, sizeof *table, &option));
        if (table[option].takes_value && ++i == count)
            return ibis_throw_argument(interp, "%s needs a value", table[option].name);
        given[option] = words[i];
    }
    return TCL_OK;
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

/* Tcl reads a byte that is not UTF-8 as Latin-1, but takes these for a surrogate and for NUL. */
static bool misleads_tcl(const uint8_t *at, const uint8_t *end)
{
    return *at == 0xc0 || (*at == 0xed && end - at > 1 && at[1] >= 0xa0) ||
           (*at == 0xf4 && end - at > 1 && at[1] >= 0x90);
}

Tcl_Obj *ibis_new_text(const uint8_t *bytes, size_t size)
{
    const uint8_t *const end = bytes + strnlen((const char *)bytes, size);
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

ibis_code ibis_cmd_number(Tcl_Interp *interp, const char *what, Tcl_Obj *value, uint64_t min,
                          uint64_t max)
{
    uint64_t number = 0;
    IBIS_TRY(ibis_get_number(interp, value, what, min, max, &number));
    return ibis_return(interp, ibis_new_number(number));
}

ibis_code ibis_cmd_route(Tcl_Interp *interp, Tcl_Obj *text)
{
    struct ibis_route route;
    IBIS_TRY(ibis_get_route(interp, text, &route));
    return ibis_return(interp, ibis_new_route(&route));
}
