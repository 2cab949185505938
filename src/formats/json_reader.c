/* Our JSON. Routes, names, states and duplicates are there for other readers, and made anew. */
#include "fabric/rates.h"
#include "formats/json.h"
#include "formats/reader.h"

#include <inttypes.h>
#include <string.h>

#define LAST_SECOND INT64_C(253370764800) /* of the year 9998 */

enum need { OPTIONAL, REQUIRED };
enum { NODES, GAPS };

/* An object being read. After a fault, its getters do nothing and return 0. */
struct record {
    struct ibis_reader *reader;
    json_t *object;
    uint32_t line;
    bool sound;
};

static struct record open_record(const struct record *outer, json_t *object)
{
    struct record record = {outer->reader, object, outer->line, outer->sound};
    if (json_is_object(object))
        record.line = (uint32_t)json_integer_value(json_object_get(object, IBIS_JSON_LINE));
    else if (record.sound)
        record.sound =
            ibis_fail_at(record.reader->error, record.line, "expected JSON objects here");
    return record;
}

static void reject(struct record *record, const char *key, const char *expected)
{
    if (record->sound)
        record->sound =
            ibis_fail_at(record->reader->error, record->line, "\"%s\" must be %s", key, expected);
}

static json_t *member(struct record *record, const char *key, enum need need)
{
    json_t *value = record->sound ? json_object_get(record->object, key) : NULL;
    if (json_is_null(value))
        value = NULL;
    if (value == NULL && need == REQUIRED)
        reject(record, key, "given");
    return value;
}

static int64_t get_number(struct record *record, const char *key, enum need need, int64_t max)
{
    const json_t *value = member(record, key, need);
    const json_int_t number = json_integer_value(value);
    if (value == NULL || (json_is_integer(value) && number >= 0 && number <= max))
        return number;
    char expected[64];
    snprintf(expected, sizeof expected, "an integer from 0 to %" PRId64, max);
    reject(record, key, expected);
    return 0;
}

static const char *get_string(struct record *record, const char *key, enum need need)
{
    const json_t *value = member(record, key, need);
    if (value != NULL && (!json_is_string(value) || json_string_length(value) > IBIS_MAX_LINE))
        reject(record, key, "a string of at most 4096 bytes");
    return record->sound ? json_string_value(value) : NULL;
}

static json_t *get_array(struct record *record, const char *key)
{
    json_t *value = member(record, key, REQUIRED);
    if (!json_is_array(value))
        reject(record, key, "an array");
    return value;
}

static uint16_t get_term(struct record *record, const char *key, const struct ibis_term *terms)
{
    const char *name = get_string(record, key, REQUIRED);
    const struct ibis_term *term = name != NULL ? ibis_term_find(terms, name) : NULL;
    if (term == NULL)
        reject(record, key, "one of its known names");
    return term != NULL ? term->code : 0;
}

static uint16_t get_rate(struct record *record, const char *key, const struct ibis_term *terms)
{
    const json_t *value = member(record, key, OPTIONAL);
    if (json_is_integer(value))
        return (uint16_t)(IBIS_RATE_UNNAMED | get_number(record, key, REQUIRED, UINT8_MAX));
    return value != NULL ? get_term(record, key, terms) : 0;
}

/* A GUID, perhaps with #INSTANCE. */
static struct ibis_reference get_id(struct record *record, const char *key, enum need need)
{
    struct ibis_reference id = {0};
    const char *text = get_string(record, key, need);
    if (text != NULL && !ibis_scan_node_id(text, &id.guid, &id.instance))
        reject(record, key, "a GUID such as \"0x0002c90300000001\"");
    if (text != NULL && id.instance == 0)
        id.instance = 1;
    return id;
}

static struct ibis_reference get_place(struct record *record, const char *node_key,
                                       const char *port_key, enum need need)
{
    struct ibis_reference place = get_id(record, node_key, need);
    if (place.instance > 0)
        place.number = (uint8_t)get_number(record, port_key, REQUIRED, UINT8_MAX);
    return place;
}

static void get_route(struct record *record, struct ibis_route *route)
{
    const char *text = get_string(record, "route", REQUIRED);
    if (text != NULL && !ibis_route_parse(text, route, record->reader->error))
        reject(record, "route", "a directed route");
}

/* Whether the attribute is there. */
static bool get_raw(struct record *record, uint16_t attribute, uint8_t *bytes, size_t size)
{
    const char *key = ibis_term_name(ibis_walked_attributes, attribute);
    const char *hex = get_string(record, key, OPTIONAL);
    if (hex == NULL)
        return false;
    if (strlen(hex) != 2 * size || strspn(hex, "0123456789abcdefABCDEF") != 2 * size) {
        reject(record, key, "the whole attribute in hexadecimal");
        return false;
    }
    for (size_t i = 0; i < size; i++, hex += 2) {
        uint64_t byte = 0;
        ibis_scan_hex(&(struct ibis_scanner){hex, hex + 2}, &byte);
        bytes[i] = (uint8_t)byte;
    }
    return true;
}

static void agree(struct record *record, const char *key, bool agrees)
{
    if (!agrees)
        reject(record, key, "what the raw attribute beside it says");
}

static bool read_port(struct record record, struct ibis_node *node)
{
    struct ibis_reader *reader = record.reader;
    const uint64_t number = (uint64_t)get_number(&record, "port", REQUIRED, UINT8_MAX);
    struct ibis_node_port *port =
        record.sound ? ibis_reader_list_port(reader, node, number, record.line) : NULL;
    if (port == NULL)
        return false;
    port->guid = get_id(&record, "guid", OPTIONAL).guid;
    if (member(&record, "lid", OPTIONAL) != NULL)
        port->lid = (int32_t)get_number(&record, "lid", REQUIRED, UINT16_MAX);
    port->lmc = (uint8_t)get_number(&record, "lmc", OPTIONAL, 7);
    port->width = get_rate(&record, "width", ibis_widths);
    port->speed = get_rate(&record, "speed", ibis_speeds);

    uint8_t data[IBIS_SMP_DATA_SIZE];
    if (get_raw(&record, IBIS_MlnxExtPortInfo_ID, data, sizeof data))
        record.sound = ibis_node_port_set_vendor_info(port, data, reader->error);
    if (get_raw(&record, IBIS_PortInfo_ID, data, sizeof data)) {
        ibis_node_port_set_info(port, data);
        agree(&record, "lid",
              port->lid < 0 || port->lid == (int32_t)ibis_get(data, IBIS_PortInfo_LID));
        agree(&record, "width", port->width == 0 || port->width == ibis_active_width(port));
        agree(&record, "speed", port->speed == 0 || port->speed == ibis_active_speed(port));
    }
    const struct ibis_claim claim = {.port = port,
                                     .peer = get_place(&record, "peer", "peerport", OPTIONAL),
                                     .peer_lid = IBIS_UNKNOWN_LID,
                                     .line = record.line};
    return record.sound && (claim.peer.instance == 0 || ibis_reader_claim(reader, &claim));
}

static void read_description(struct record *record, struct ibis_node *node)
{
    uint8_t data[IBIS_SMP_DATA_SIZE];
    const char *text = get_string(record, "description", OPTIONAL);
    if (get_raw(record, IBIS_NodeDescription_ID, data, sizeof data)) {
        record->sound = ibis_node_set_raw_description(node, data, record->reader->error);
        /* Only text that is not UTF-8 was changed on the way out. */
        if (record->sound && text != NULL && strstr(text, "\\x") == NULL)
            agree(record, "description", strcmp(text, node->description) == 0);
    } else if (record->sound && text != NULL) {
        record->sound = ibis_reader_describe(
            record->reader, node, (struct ibis_scanner){text, text + strlen(text)}, record->line);
    }
}

static bool read_node(struct record record)
{
    struct ibis_reference id = get_id(&record, "id", REQUIRED);
    id.type = (uint8_t)get_term(&record, "type", ibis_node_types);
    const uint8_t port_count = (uint8_t)get_number(&record, "portcount", REQUIRED, UINT8_MAX);
    if (port_count == 0)
        reject(&record, "portcount", "at least 1");
    struct ibis_node *node =
        record.sound ? ibis_reader_add_node(record.reader, &id, port_count, record.line) : NULL;
    if (node == NULL)
        return false;
    node->system_guid = get_id(&record, "systemguid", OPTIONAL).guid;
    node->vendor = (uint32_t)get_number(&record, "vendor", OPTIONAL, 0xffffff);
    node->device = (uint16_t)get_number(&record, "device", OPTIONAL, UINT16_MAX);
    node->enhanced_port_0 = json_is_true(member(&record, "enhanced", OPTIONAL));
    read_description(&record, node);

    uint8_t data[IBIS_SMP_DATA_SIZE];
    if (get_raw(&record, IBIS_SwitchInfo_ID, data, sizeof data))
        ibis_node_set_switch_info(node, data);
    if (get_raw(&record, IBIS_NodeInfo_ID, data, IBIS_NodeInfo_SIZE)) {
        ibis_node_set_info(node, data);
        agree(&record, "id", node->guid == ibis_get(data, IBIS_NodeInfo_NodeGUID));
        agree(&record, "type", node->type == ibis_get_byte(data, IBIS_NodeInfo_NodeType));
        agree(&record, "portcount", port_count == ibis_get_byte(data, IBIS_NodeInfo_NumPorts));
    }
    json_t *ports = get_array(&record, "ports");
    for (size_t i = 0; record.sound && i < json_array_size(ports); i++)
        record.sound = read_port(open_record(&record, json_array_get(ports, i)), node);
    return record.sound;
}

static bool read_gap(struct record record)
{
    struct ibis_stated_gap stated = {.line = record.line};
    stated.gap.cause = get_term(&record, "cause", ibis_causes);
    stated.gap.attribute = get_term(&record, "attribute", ibis_walked_attributes);
    stated.gap.status = (uint16_t)get_number(&record, "status", OPTIONAL, UINT16_MAX);
    stated.at = get_place(&record, "node", "port", OPTIONAL);
    get_route(&record, &stated.gap.route);
    return record.sound && ibis_reader_add_gap(record.reader, &stated);
}

static void read_each(struct record *top, struct ibis_json_array *array,
                      bool (*read)(struct record))
{
    json_t *object = get_array(top, array->key);
    while (top->sound && object != NULL) {
        top->sound = ibis_json_next_record(array, &object, top->reader->error) &&
                     (object == NULL || read(open_record(top, object)));
        json_decref(object);
    }
}

static struct ibis_node_port *read_start(struct record *top, const char *key,
                                         struct ibis_route *route)
{
    json_t *object = member(top, key, OPTIONAL);
    if (object == NULL)
        return NULL;
    struct record record = open_record(top, object);
    const struct ibis_reference place = get_place(&record, "node", "port", REQUIRED);
    if (route != NULL)
        get_route(&record, route);
    struct ibis_node_port *port =
        record.sound ? ibis_reader_find(record.reader, &place, record.line) : NULL;
    top->sound = port != NULL;
    return port;
}

static bool read_fabric(struct ibis_reader *reader, json_t *root, struct ibis_json_array *arrays)
{
    struct ibis_fabric *fabric = reader->fabric;
    struct record top = open_record(&(struct record){reader, NULL, 1, true}, root);
    const char *format = json_string_value(member(&top, "format", OPTIONAL));
    if (format == NULL || strcmp(format, IBIS_FORMAT_NAME) != 0)
        reject(&top, "format", "\"" IBIS_FORMAT_NAME "\"; this is some other JSON");
    if (get_number(&top, "version", REQUIRED, INT32_MAX) != IBIS_FORMAT_VERSION)
        reject(&top, "version", "1; this file needs a later ibis");
    fabric->source = get_term(&top, "source", ibis_sources);
    fabric->time = get_number(&top, "time", OPTIONAL, LAST_SECOND);
    fabric->mads = (uint64_t)get_number(&top, "mads", OPTIONAL, INT64_MAX);
    read_each(&top, &arrays[NODES], read_node);
    if (fabric->node_count == 0)
        reject(&top, "nodes", "at least one");
    read_each(&top, &arrays[GAPS], read_gap);
    fabric->origin = read_start(&top, "origin", NULL);
    fabric->root = read_start(&top, "root", &fabric->root_route);
    return top.sound && ibis_reader_resolve(reader);
}

/* To the first line that begins an object, past any banner. */
static void skip_banner(struct ibis_json_text *text)
{
    struct ibis_lines lines = {.rest = {text->at, text->end}};
    struct ibis_scanner line;
    while (ibis_next_line(&lines, &line)) {
        if (ibis_scan_end(&line) || !ibis_begins_json((struct ibis_scanner){line.at, text->end}))
            continue;
        text->at = line.at;
        text->line = lines.number;
        return;
    }
}

static bool read_trailer(struct ibis_reader *reader, struct ibis_json_text text)
{
    struct ibis_lines lines = {.rest = {text.at, text.end}, .number = text.line - 1};
    reader->past_banner = true;
    for (struct ibis_scanner line; ibis_next_line(&lines, &line);)
        if (line.end - line.at > IBIS_MAX_LINE)
            ibis_reader_note(reader, lines.number, "left out: ", line);
        else if (!ibis_reader_pass_over(reader, &lines, line))
            return false;
    return true;
}

struct ibis_fabric *ibis_fabric_read_json(const char *text, size_t size, struct ibis_error *error)
{
    struct ibis_fabric *fabric = NULL;
    struct ibis_reader reader;
    struct ibis_json_text rest = {text, text + size, 1};
    struct ibis_json_array arrays[] = {[NODES] = {.key = "nodes"}, [GAPS] = {.key = "gaps"}, {0}};
    skip_banner(&rest);
    json_t *root = ibis_json_outline(&rest, arrays, error);
    if (root != NULL && ibis_names_our_format((struct ibis_scanner){rest.at, rest.end}))
        ibis_fail_at(error, rest.line, "another fabric follows; does the file hold two runs?");
    else if (root != NULL && ibis_reader_open(&reader, IBIS_FROM_WALK, error))
        fabric = ibis_reader_close(&reader, read_fabric(&reader, root, arrays) &&
                                                read_trailer(&reader, rest));
    json_decref(root);
    return fabric;
}
