#include "swig/fabric.h"

#include "fabric/file.h"
#include "fabric/formats.h"
#include "fabric/lookup.h"
#include "fabric/routes.h"
#include "fabric/scanner.h"
#include "swig/files.h"

#include <stdlib.h>
#include <string.h>

static void release_fabric(void *fabric)
{
    ibis_fabric_free(fabric);
}

const struct ibis_handle_kind ibis_fabric_kind = {"fabric", release_fabric};

ibis_code ibis_return_fabric(Tcl_Interp *interp, struct ibis_fabric *fabric,
                             const struct ibis_error *error)
{
    if (fabric == NULL)
        return ibis_throw(interp, error);
    return ibis_return(interp, ibis_handle_create(interp, &ibis_fabric_kind, fabric));
}

/* The bytes that each part of a fabric takes in a Tcl list. The fabric object asks for more. */
enum { NODE_WEIGHT = 800, PORT_WEIGHT = 500, LINK_WEIGHT = 1200, GAP_WEIGHT = 600 };
enum { NAME_COPIES = 40 };

static ibis_code return_loaded(Tcl_Interp *interp, struct ibis_fabric *fabric,
                               struct ibis_error *error)
{
    if (fabric == NULL)
        return ibis_throw(interp, error);
    /* A table's column is as wide as its longest name. The weights allow for a description. */
    uint64_t longest = 0;
    for (size_t i = 0; i < fabric->node_count; i++) {
        const size_t length = strlen(ibis_node_name(fabric->nodes[i]));
        longest = length > longest && length > IBIS_SMP_DATA_SIZE ? length : longest;
    }
    const uint64_t weight =
        (uint64_t)fabric->node_count * NODE_WEIGHT + (uint64_t)fabric->port_count * PORT_WEIGHT +
        (uint64_t)fabric->link_count * LINK_WEIGHT + (uint64_t)fabric->gap_count * GAP_WEIGHT +
        (fabric->node_count + fabric->port_count + fabric->gap_count) * longest * NAME_COPIES;
    if (ibis_memory_suffices(weight, error))
        return ibis_return_fabric(interp, fabric, error);
    ibis_fabric_free(fabric);
    return ibis_throw(interp, error);
}

ibis_code ibis_cmd_fabric_parse(Tcl_Interp *interp, Tcl_Obj *bytes)
{
    struct ibis_error error;
    const uint8_t *text;
    size_t size;
    if (ibis_get_bytes(interp, bytes, "a fabric's file", &text, &size) != TCL_OK)
        return TCL_ERROR;
    return return_loaded(interp, ibis_fabric_read((const char *)text, size, &error), &error);
}

ibis_code ibis_cmd_fabric_load(Tcl_Interp *interp, const char *path)
{
    struct ibis_error error;
    size_t size;
    char *text = ibis_get_file(interp, path, &size);
    if (text == NULL)
        return TCL_ERROR;
    struct ibis_fabric *fabric = ibis_fabric_read(text, size, &error);
    free(text);
    return return_loaded(interp, fabric, &error);
}

ibis_code ibis_cmd_fabric_free(Tcl_Interp *interp, Tcl_Obj *handle)
{
    return ibis_handle_destroy(interp, &ibis_fabric_kind, handle);
}

ibis_code ibis_cmd_fabric_write(Tcl_Interp *interp, struct ibis_fabric *fabric, bool json)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool written = out != NULL;
    if (written) {
        (json ? ibis_fabric_write_json : ibis_fabric_write_text)(fabric, out);
        written = !ferror(out);
        written = fclose(out) == 0 && written && size <= INT32_MAX / 2;
    }
    const ibis_code code =
        written ? ibis_cmd_memory_need(interp, 4 * (uint64_t)size) : ibis_throw_memory(interp);
    /* Without the last line end, which `puts` adds. */
    if (code == TCL_OK)
        ibis_return(interp, ibis_new_text((const uint8_t *)text, size - 1));
    free(text);
    return code;
}

/* Tcl's own strings are not quite UTF-8. The caller frees the DString. */
static const char *as_utf8(Tcl_Obj *text, Tcl_DString *buffer)
{
    Tcl_Encoding utf8 = Tcl_GetEncoding(NULL, "utf-8");
    Tcl_UtfToExternalDString(utf8, Tcl_GetString(text), -1, buffer);
    Tcl_FreeEncoding(utf8);
    return Tcl_DStringValue(buffer);
}

static Tcl_Obj *name_of_guid(Tcl_Obj *names, uint64_t value)
{
    Tcl_Obj *guid = ibis_new_guid(value), *name = NULL;
    Tcl_IncrRefCount(guid);
    Tcl_DictObjGet(NULL, names, guid, &name);
    Tcl_DecrRefCount(guid);
    return name;
}

/* The --ports form only guesses an adapter's GUID, which may be its port's, and is no other's. */
static Tcl_Obj *name_of_node(struct ibis_fabric *fabric, Tcl_Obj *names,
                             const struct ibis_node *node)
{
    struct ibis_matches owners = {0};
    if (fabric->source == IBIS_FROM_PORTS && node->type != IBIS_SWITCH) {
        for (unsigned number = 1; number <= node->port_count; number++) {
            const struct ibis_node_port *port = &node->ports[number];
            Tcl_Obj *name = port->present ? name_of_guid(names, port->guid) : NULL;
            if (name != NULL)
                return name;
        }
        ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, node->guid, &owners);
    }
    return owners.count == 0 ? name_of_guid(names, node->guid) : NULL;
}

ibis_code ibis_cmd_fabric_notes(Tcl_Interp *interp, struct ibis_fabric *fabric)
{
    Tcl_Obj *result[] = {ibis_new_number(fabric->note_count), Tcl_NewObj()};
    for (size_t i = 0; i < fabric->note_count && i < IBIS_MAX_NOTES; i++)
        Tcl_ListObjAppendElement(NULL, result[1],
                                 ibis_new_text((const uint8_t *)fabric->notes[i], IBIS_NOTE_SIZE));
    return ibis_return(interp, Tcl_NewListObj(2, result));
}

ibis_code ibis_cmd_fabric_rename(Tcl_Interp *interp, struct ibis_fabric *fabric, Tcl_Obj *names)
{
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        struct ibis_error error;
        Tcl_DString buffer;
        Tcl_Obj *name = name_of_node(fabric, names, node);
        Tcl_DStringInit(&buffer);
        const bool renamed =
            ibis_fabric_set_alias(fabric, node, name ? as_utf8(name, &buffer) : NULL, &error);
        Tcl_DStringFree(&buffer);
        if (!renamed)
            return ibis_throw(interp, &error);
    }
    return TCL_OK;
}

struct ibis_node_port *ibis_get_node_port(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                          uint32_t position, uint8_t number)
{
    if (position < fabric->node_count && number <= fabric->nodes[position]->port_count)
        return &fabric->nodes[position]->ports[number];
    ibis_throw_argument(interp, "that node has no port %u", number);
    return NULL;
}

ibis_code ibis_cmd_fabric_reroute(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                                  uint8_t number)
{
    struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (port == NULL)
        return TCL_ERROR;
    ibis_fabric_reroute(fabric, port);
    return TCL_OK;
}

static void match_one(struct ibis_matches *matches, struct ibis_node_port *port)
{
    if (port != NULL)
        matches->ports[matches->count++] =
            port->node->type == IBIS_SWITCH ? port->node->ports : port;
}

static ibis_code find(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                      Tcl_Obj *value, struct ibis_matches *matches)
{
    const struct ibis_term *address = ibis_term_find(ibis_address_kinds, kind);
    uint64_t number;
    uint32_t instance;
    if (address != NULL) {
        const bool by_lid = address->code == IBIS_BY_LID;
        if (ibis_get_number(interp, value, by_lid ? "a LID" : "a GUID", 0,
                            by_lid ? UINT16_MAX : UINT64_MAX, &number) != TCL_OK)
            return TCL_ERROR;
        ibis_lookup_address(fabric, address->code, number, matches);
    } else if (strcmp(kind, "route") == 0) {
        struct ibis_route route;
        if (ibis_get_route(interp, value, &route) != TCL_OK)
            return TCL_ERROR;
        match_one(matches, ibis_route_follow(fabric, &route, false));
    } else if (strcmp(kind, "name") == 0) {
        struct ibis_error error;
        Tcl_DString buffer;
        const bool searched = ibis_lookup_name(fabric, as_utf8(value, &buffer), matches, &error);
        Tcl_DStringFree(&buffer);
        if (!searched)
            return ibis_throw(interp, &error);
    } else if (ibis_scan_node_id(Tcl_GetString(value), &number, &instance)) {
        struct ibis_node *node = ibis_lookup_id(fabric, number, instance);
        match_one(matches, node != NULL ? ibis_node_main_port(node) : NULL);
    }
    return TCL_OK;
}

ibis_code ibis_cmd_fabric_find(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                               Tcl_Obj *value)
{
    struct ibis_matches matches = {0};
    if (find(interp, fabric, kind, value, &matches) != TCL_OK)
        return TCL_ERROR;
    Tcl_Obj *list = Tcl_NewObj();
    for (size_t i = 0; i < matches.count; i++) {
        Tcl_Obj *pair[] = {ibis_new_number(matches.ports[i]->node->position),
                           ibis_new_number(matches.ports[i]->number)};
        Tcl_ListObjAppendElement(NULL, list, Tcl_NewListObj(2, pair));
    }
    if (matches.more)
        Tcl_ListObjAppendElement(NULL, list, Tcl_NewStringObj("more", -1));
    return ibis_return(interp, list);
}

ibis_code ibis_cmd_fabric_raw(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                              uint8_t number, const char *attribute)
{
    const struct ibis_term *term = ibis_term_find(ibis_walked_attributes, attribute);
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (port == NULL)
        return TCL_ERROR;
    size_t size;
    const uint8_t *bytes = term != NULL ? ibis_node_port_raw(port, term->code, &size) : NULL;
    return bytes != NULL ? ibis_return(interp, Tcl_NewByteArrayObj(bytes, (int)size)) : TCL_OK;
}
