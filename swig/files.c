#include "swig/files.h"

#include "fabric/file.h"
#include "fabric/json.h"

#include <stdlib.h>
#include <string.h>

/* As `open` would take it. On success the caller frees the DString. */
static ibis_code get_path(Tcl_Interp *interp, const char *path, Tcl_DString *native)
{
    Tcl_DString expanded;
    Tcl_DStringInit(native);
    if (Tcl_TranslateFileName(interp, path, &expanded) == NULL)
        return ibis_throw_argument(interp, "no such home directory");
    Tcl_UtfToExternalDString(NULL, Tcl_DStringValue(&expanded), -1, native);
    Tcl_DStringFree(&expanded);
    if (strlen(Tcl_DStringValue(native)) == (size_t)Tcl_DStringLength(native))
        return TCL_OK;
    Tcl_DStringFree(native);
    return ibis_throw_argument(interp, "a file's name cannot hold NUL");
}

char *ibis_get_file(Tcl_Interp *interp, const char *path, size_t *size)
{
    struct ibis_error error;
    Tcl_DString native;
    if (get_path(interp, path, &native) != TCL_OK)
        return NULL;
    char *bytes = ibis_file_read(Tcl_DStringValue(&native), size, &error);
    Tcl_DStringFree(&native);
    if (bytes == NULL)
        ibis_throw(interp, &error);
    return bytes;
}

ibis_code ibis_cmd_file_read(Tcl_Interp *interp, const char *path)
{
    size_t size;
    char *bytes = ibis_get_file(interp, path, &size);
    if (bytes == NULL)
        return TCL_ERROR;
    const ibis_code code = ibis_cmd_memory_need(interp, 2 * (uint64_t)size);
    if (code == TCL_OK)
        ibis_return(interp, Tcl_NewByteArrayObj((const uint8_t *)bytes, (int)size));
    free(bytes);
    return code;
}

ibis_code ibis_cmd_memory_need(Tcl_Interp *interp, uint64_t size)
{
    struct ibis_error error;
    return ibis_memory_suffices(size, &error) ? TCL_OK : ibis_throw(interp, &error);
}

ibis_code ibis_cmd_file_text(Tcl_Interp *interp, Tcl_Obj *bytes)
{
    const uint8_t *content;
    size_t size;
    if (ibis_get_bytes(interp, bytes, "a file's content", &content, &size) != TCL_OK)
        return TCL_ERROR;
    Tcl_Obj *text = ibis_new_text(content, size);
    for (const uint8_t *nul = content, *const end = content + size;
         (nul = memchr(nul, '\0', (size_t)(end - nul))) != NULL;) {
        nul++;
        Tcl_Obj *piece = ibis_new_text(nul, (size_t)(end - nul));
        Tcl_IncrRefCount(piece);
        Tcl_AppendToObj(text, "\xc0\x80", 2); /* Tcl's NUL */
        Tcl_AppendObjToObj(text, piece);
        Tcl_DecrRefCount(piece);
    }
    return ibis_return(interp, text);
}

ibis_code ibis_cmd_file_save(Tcl_Interp *interp, const char *path, Tcl_Obj *bytes)
{
    struct ibis_error error;
    Tcl_DString native;
    const uint8_t *content;
    size_t size;
    if (ibis_get_bytes(interp, bytes, "a file's content", &content, &size) != TCL_OK ||
        get_path(interp, path, &native) != TCL_OK)
        return TCL_ERROR;
    const bool saved = ibis_file_save(Tcl_DStringValue(&native), content, size, &error);
    Tcl_DStringFree(&native);
    return saved ? TCL_OK : ibis_throw(interp, &error);
}

static Tcl_Obj *new_string(const char *text)
{
    return ibis_new_text((const uint8_t *)text, strlen(text));
}

static Tcl_Obj *from_json(json_t *value)
{
    if (json_is_string(value))
        return new_string(json_string_value(value));
    if (json_is_integer(value))
        return Tcl_NewWideIntObj(json_integer_value(value));
    if (json_is_real(value))
        return Tcl_NewDoubleObj(json_real_value(value));
    if (json_is_boolean(value))
        return Tcl_NewBooleanObj(json_is_true(value));
    const char *key;
    size_t index;
    json_t *member;
    Tcl_Obj *list = Tcl_NewObj();
    json_array_foreach (value, index, member)
        Tcl_ListObjAppendElement(NULL, list, from_json(member));
    json_object_foreach (value, key, member) {
        Tcl_ListObjAppendElement(NULL, list, new_string(key));
        Tcl_ListObjAppendElement(NULL, list, from_json(member));
    }
    return list;
}

ibis_code ibis_cmd_json_parse(Tcl_Interp *interp, Tcl_Obj *bytes)
{
    struct ibis_error error;
    const uint8_t *text;
    size_t size;
    if (ibis_get_bytes(interp, bytes, "JSON", &text, &size) != TCL_OK)
        return TCL_ERROR;
    json_t *root = ibis_json_parse((const char *)text, size, &error);
    if (root == NULL)
        return ibis_throw(interp, &error);
    ibis_return(interp, from_json(root));
    json_decref(root);
    return TCL_OK;
}
