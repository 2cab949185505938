/* The lossless form, in ASCII, with a line for each port so that two files can be compared. */
#include "fabric/rates.h"
#include "fabric/routes.h"
#include "fabric/store.h"
#include "formats/json.h"
#include "formats/reader.h"

#include <inttypes.h>

/* Jansson escapes every control but DEL. */
static int put_piece(const char *piece, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (piece[i] == 0x7f)
            fputs("\\u007f", out);
        else
            putc_unlocked(piece[i], out);
    return 0;
}

/* Text that is not UTF-8 has its bytes as \xNN; the raw attribute is beside it. */
void ibis_json_put_text(const char *text, FILE *out)
{
    json_t *string = text != NULL ? json_string(text) : json_null();
    if (string != NULL) {
        json_dump_callback(string, put_piece, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        json_decref(string);
        return;
    }
    fputc('"', out);
    for (; text != NULL && *text != '\0'; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (byte >= 0x80)
            fprintf(out, "\\\\x%02x", byte);
        else if (byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\')
            fprintf(out, "\\u%04x", byte);
        else
            fputc(byte, out);
    }
    fputc('"', out);
}

static void put_text(const char *key, const char *text, FILE *out)
{
    fprintf(out, ", \"%s\": ", key);
    ibis_json_put_text(text, out);
}

static void put_guid(const char *key, uint64_t guid, FILE *out)
{
    fprintf(out, ", \"%s\": \"0x%016" PRIx64 "\"", key, guid);
}

static void put_term(const char *key, const struct ibis_term *terms, uint16_t code, FILE *out)
{
    const char *name = ibis_term_name(terms, code);
    if (name != NULL)
        fprintf(out, ", \"%s\": \"%s\"", key, name);
    else if (code != 0)
        fprintf(out, ", \"%s\": %d", key, code & UINT8_MAX);
}

static void put_route(const struct ibis_route *route, FILE *out)
{
    char text[IBIS_ROUTE_TEXT_SIZE];
    ibis_route_format(route, text);
    fprintf(out, ", \"route\": \"%s\"", text);
}

static void put_raw(const struct ibis_node_port *port, uint16_t attribute, FILE *out)
{
    size_t size;
    const uint8_t *bytes = ibis_node_port_raw(port, attribute, &size);
    if (bytes == NULL)
        return;
    char hex[2 * IBIS_SMP_DATA_SIZE + 1] = "";
    for (size_t i = 0; i < 2 * size; i++)
        hex[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    fprintf(out, ", \"%s\": \"%s\"", ibis_term_name(ibis_walked_attributes, attribute), hex);
}

static void put_place(const char *node_key, const char *port_key, const struct ibis_node_port *port,
                      FILE *out)
{
    char id[IBIS_NODE_ID_SIZE];
    ibis_node_id(port->node, id);
    fprintf(out, "\"%s\": \"%s\", \"%s\": %u", node_key, id, port_key, port->number);
}

static void put_port(const struct ibis_node_port *port, FILE *out)
{
    fprintf(out, "{\"port\": %u", port->number);
    if (port->node->type != IBIS_SWITCH || port->number == 0) {
        put_guid("guid", port->guid, out);
        if (port->lid != IBIS_UNKNOWN_LID)
            fprintf(out, ", \"lid\": %" PRId32 ", \"lmc\": %u", port->lid, port->lmc);
    }
    put_term("state", ibis_port_states, ibis_get_byte(port->info, IBIS_PortInfo_PortState), out);
    put_term("width", ibis_widths, port->width, out);
    put_term("speed", ibis_speeds, port->speed, out);
    if (port->peer != NULL) {
        fputs(", ", out);
        put_place("peer", "peerport", port->peer, out);
    }
    put_raw(port, IBIS_PortInfo_ID, out);
    put_raw(port, IBIS_MlnxExtPortInfo_ID, out);
    fputc('}', out);
}

static void put_node(const struct ibis_node *node, FILE *out)
{
    char id[IBIS_NODE_ID_SIZE];
    ibis_node_id(node, id);
    fprintf(out, "{\"id\": \"%s\"", id);
    put_guid("guid", node->guid, out);
    put_term("type", ibis_node_types, node->type, out);
    put_text("name", ibis_node_name(node), out);
    put_text("description", node->description, out);
    if (node->routed)
        put_route(&node->route, out);
    put_guid("systemguid", node->system_guid, out);
    fprintf(out, ", \"vendor\": %" PRIu32 ", \"device\": %u, \"portcount\": %u", node->vendor,
            node->device, node->port_count);
    if (node->type == IBIS_SWITCH)
        fprintf(out, ", \"enhanced\": %s", node->enhanced_port_0 ? "true" : "false");
    put_raw(node->ports, IBIS_NodeInfo_ID, out);
    put_raw(node->ports, IBIS_NodeDescription_ID, out);
    put_raw(node->ports, IBIS_SwitchInfo_ID, out);
    fputs(", \"ports\": [", out);
    const char *separator = "\n    ";
    for (unsigned number = 0; number <= node->port_count; number++) {
        if (!node->ports[number].present)
            continue;
        fputs(separator, out);
        put_port(&node->ports[number], out);
        separator = ",\n    ";
    }
    fputs("]}", out);
}

static void put_gap(const struct ibis_gap *gap, FILE *out)
{
    fprintf(out, "{\"cause\": \"%s\"", ibis_term_name(ibis_causes, gap->cause));
    put_term("attribute", ibis_walked_attributes, gap->attribute, out);
    put_route(&gap->route, out);
    if (gap->status != 0)
        fprintf(out, ", \"status\": %u", gap->status);
    if (gap->port != NULL) {
        fputs(", ", out);
        put_place("node", "port", gap->port, out);
    }
    fputc('}', out);
}

static void put_duplicate(const struct ibis_fabric *fabric, const struct ibis_duplicate *duplicate,
                          FILE *out)
{
    fprintf(out, "{\"kind\": \"%s\"", ibis_term_name(ibis_address_kinds, duplicate->kind));
    if (duplicate->kind == IBIS_BY_LID)
        fprintf(out, ", \"value\": %" PRIu64, duplicate->value);
    else
        put_guid("value", duplicate->value, out);
    fputs(", \"holders\": [", out);
    for (const struct ibis_index_item *item = duplicate->ports; item != NULL; item = item->older) {
        struct ibis_route route;
        fputc('{', out);
        put_place("node", "port", item->object, out);
        if (ibis_route_to_port(fabric, item->object, &route))
            put_route(&route, out);
        fputs(item->older != NULL ? "}, " : "}", out);
    }
    fputs("]}", out);
}

static void put_start(const char *key, const struct ibis_node_port *port,
                      const struct ibis_route *route, FILE *out)
{
    if (port == NULL)
        return;
    fprintf(out, ",\n\"%s\": {", key);
    put_place("node", "port", port, out);
    if (route != NULL)
        put_route(route, out);
    fputc('}', out);
}

void ibis_fabric_write_json(const struct ibis_fabric *fabric, FILE *out)
{
    const bool has_readings = ibis_store_name(fabric, 0) != NULL;
    /* What an earlier ibis can read keeps the earlier version. */
    const int version = has_readings || fabric->source > IBIS_FROM_PORTS ? IBIS_FORMAT_VERSION : 1;
    fprintf(out,
            "{\"format\": \"" IBIS_FORMAT_NAME "\", \"version\": %d, \"source\": \"%s\",\n"
            "\"time\": %" PRId64 ", \"mads\": %" PRIu64 ", \"depth\": %" PRIu32
            ", \"complete\": %s",
            version, ibis_term_name(ibis_sources, fabric->source), fabric->time, fabric->mads,
            fabric->depth, fabric->gap_count == 0 ? "true" : "false");
    put_start("origin", fabric->origin, NULL, out);
    put_start("root", fabric->root, &fabric->root_route, out);
    fputs(",\n\"gaps\": [", out);
    for (size_t i = 0; i < fabric->gap_count; i++) {
        fputs(i > 0 ? ",\n  " : "\n  ", out);
        put_gap(&fabric->gaps[i], out);
    }
    fputs("],\n\"duplicates\": [", out);
    for (size_t i = 0; i < fabric->duplicate_count; i++) {
        fputs(i > 0 ? ",\n  " : "\n  ", out);
        put_duplicate(fabric, &fabric->duplicates[i], out);
    }
    fputs("],\n\"nodes\": [", out);
    for (size_t i = 0; i < fabric->node_count; i++) {
        fputs(i > 0 ? ",\n  " : "\n  ", out);
        put_node(fabric->nodes[i], out);
    }
    fputs(has_readings ? "],\n\"readings\": " : "]", out);
    if (has_readings)
        ibis_write_readings(fabric, out);
    fputs("}\n", out);
}
