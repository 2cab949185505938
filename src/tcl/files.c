#include "formats/file.h"
#include "formats/json.h"
#include "tcl/commands.h"

#include <stdlib.h>
#include <string.h>

ibis_code ibis_cmd_file_read(Tcl_Interp *interp, const char *path)
{
    struct ibis_error error;
    size_t size;
    char *bytes = ibis_file_read(path, &size, &error);
    if (bytes == NULL)
        return ibis_throw(interp, &error);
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

Tcl_Obj *ibis_cmd_file_text(const uint8_t *bytes, size_t size)
{
    Tcl_Obj *text = ibis_new_text(bytes, size);
    for (const uint8_t *nul = bytes, *const end = bytes + size;
         (nul = memchr(nul, '\0', (size_t)(end - nul))) != NULL;) {
        nul++;
        Tcl_Obj *piece = ibis_new_text(nul, (size_t)(end - nul));
        Tcl_IncrRefCount(piece);
        Tcl_AppendToObj(text, "\xc0\x80", 2); /* Tcl's NUL */
        Tcl_AppendObjToObj(text, piece);
        Tcl_DecrRefCount(piece);
    }
    return text;
}

ibis_code ibis_cmd_file_save(Tcl_Interp *interp, const char *path, const uint8_t *bytes,
                             size_t size)
{
    struct ibis_error error;
    return ibis_file_save(path, bytes, size, &error) ? TCL_OK : ibis_throw(interp, &error);
}

static Tcl_Obj *from_json(json_t *value)
{
    if (json_is_string(value))
        return ibis_new_string(json_string_value(value));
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
        Tcl_ListObjAppendElement(NULL, list, ibis_new_string(key));
        Tcl_ListObjAppendElement(NULL, list, from_json(member));
    }
    return list;
}

ibis_code ibis_cmd_json_parse(Tcl_Interp *interp, const uint8_t *bytes, size_t size)
{
    struct ibis_error error;
    json_t *root = ibis_json_parse((const char *)bytes, size, &error);
    if (root == NULL)
        return ibis_throw(interp, &error);
    ibis_return(interp, from_json(root));
    json_decref(root);
    return TCL_OK;
}
