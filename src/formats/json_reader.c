/* Our JSON. Routes, names, states and duplicates are there for other readers, and made anew. */
#include "fabric/rates.h"
#include "formats/json.h"
#include "formats/reader.h"

#include <inttypes.h>
#include <string.h>

#define LAST_SECOND INT64_C(253370764800) /* of the year 9998 */

enum { MAX_MEMBERS = 100 };
enum need { OPTIONAL, REQUIRED };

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

static void read_each(struct record *top, struct ibis_json_stream *stream, const char *key,
                      bool (*read)(struct record))
{
    const char first = ibis_json_peek(stream);
    if (first != '[' && first != 0)
        reject(top, key, "an array");
    for (struct ibis_json_list list = {0}; top->sound && ibis_json_next(stream, &list);) {
        json_t *object = ibis_json_take(stream);
        top->sound = object != NULL && read(open_record(top, object));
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

static void check_format(struct record *top)
{
    const char *format = json_string_value(member(top, "format", OPTIONAL));
    if (format != NULL && strcmp(format, "ibis-routes") == 0)
        top->sound = ibis_refuse(top->reader->error, "this is a file of `ibis routes -save`, which "
                                                     "`ibis routes -load` and `-diff` read");
    else if (format == NULL || strcmp(format, IBIS_FORMAT_NAME) != 0)
        reject(top, "format", "\"" IBIS_FORMAT_NAME "\"; this is some other JSON");
}

static void check_version(struct record *top)
{
    const int64_t version = get_number(top, "version", REQUIRED, INT32_MAX);
    if (version < 1 || version > IBIS_FORMAT_VERSION)
        reject(top, "version", "1 or 2; this file needs a later ibis");
}

/* Reads what is large as it passes, and keeps the rest in `top`, with an array in its place. */
static void read_member(struct record *top, struct ibis_json_stream *stream, const char *key,
                        bool may_be_ours)
{
    const char first = ibis_json_peek(stream);
    json_t *value = NULL;
    if (json_object_get(top->object, key) != NULL)
        top->sound =
            ibis_fail_at(stream->error, stream->input->line + 1, "bad JSON: duplicate object key");
    else if (may_be_ours && (strcmp(key, "nodes") == 0 || strcmp(key, "gaps") == 0))
        read_each(top, stream, key, key[0] == 'n' ? read_node : read_gap);
    else if (may_be_ours && strcmp(key, "readings") == 0)
        ibis_read_readings(top->reader, stream);
    else if (first == '[' ||
             (first == '{' && strcmp(key, "origin") != 0 && strcmp(key, "root") != 0))
        ibis_json_skip(stream);
    else
        value = ibis_json_take(stream);
    top->sound =
        top->sound && stream->sound &&
        (json_object_set_new_nocheck(top->object, key, value ? value : json_array()) == 0 ||
         ibis_fail_memory(stream->error));
    if (json_object_size(top->object) > MAX_MEMBERS)
        reject(top, "format",
               "\"" IBIS_FORMAT_NAME "\", with few members; this is some other JSON");
    if (strcmp(key, "format") == 0)
        check_format(top);
    if (strcmp(key, "version") == 0 && json_object_get(top->object, "format") != NULL)
        check_version(top);
}

static bool read_fabric(struct ibis_reader *reader, json_t *root, struct ibis_input *input)
{
    struct ibis_fabric *fabric = reader->fabric;
    struct ibis_json_stream stream = {input, reader->error, true};
    struct record top = {reader, root, input->line + 1, true};
    /* The nodes of some other JSON would be blamed for what they lack. */
    const bool may_be_ours =
        !input->ended || memmem(input->window.at, (size_t)(input->window.end - input->window.at),
                                IBIS_FORMAT_NAME, strlen(IBIS_FORMAT_NAME)) != NULL;
    for (struct ibis_json_list members = {0}; top.sound && ibis_json_next(&stream, &members);)
        read_member(&top, &stream, members.key, may_be_ours);
    top.sound = top.sound && stream.sound;
    check_format(&top);
    check_version(&top);
    fabric->source = get_term(&top, "source", ibis_sources);
    fabric->time = get_number(&top, "time", OPTIONAL, LAST_SECOND);
    fabric->mads = (uint64_t)get_number(&top, "mads", OPTIONAL, INT64_MAX);
    get_array(&top, "nodes");
    if (fabric->node_count == 0)
        reject(&top, "nodes", "at least one");
    get_array(&top, "gaps");
    fabric->origin = read_start(&top, "origin", NULL);
    fabric->root = read_start(&top, "root", &fabric->root_route);
    return top.sound && ibis_reader_resolve(reader);
}

/* To the first line that begins an object, past any banner. */
static bool skip_banner(struct ibis_input *input, struct ibis_error *error)
{
    struct ibis_lines lines = {.rest = input->window};
    for (struct ibis_scanner line; ibis_next_line(&lines, &line);) {
        if (ibis_scan_end(&line) ||
            !ibis_begins_json((struct ibis_scanner){line.at, input->window.end}))
            continue;
        input->window.at = line.at;
        input->line = lines.number - 1;
        return true;
    }
    return ibis_fail_at(error, 1, "bad JSON: the file does not begin with an object");
}

static bool read_trailer(struct ibis_reader *reader, struct ibis_input *input)
{
    if (!ibis_input_want(input, IBIS_MAX_JSON_RECORD, reader->error))
        return false;
    if (ibis_names_our_format(input->window))
        return ibis_fail_at(reader->error, input->line + 1,
                            "another fabric follows; does the file hold two runs?");
    if (!ibis_input_want_all(input, reader->error))
        return false;
    struct ibis_lines lines = {.rest = input->window, .number = input->line};
    reader->past_banner = true;
    for (struct ibis_scanner line; ibis_next_line(&lines, &line);)
        if (line.end - line.at > IBIS_MAX_LINE)
            ibis_reader_note(reader, lines.number, "left out: ", line);
        else if (!ibis_reader_pass_over(reader, &lines, line))
            return false;
    return true;
}

struct ibis_fabric *ibis_fabric_read_json(struct ibis_input *input, struct ibis_error *error)
{
    struct ibis_reader reader;
    if (!skip_banner(input, error) || !ibis_reader_open(&reader, IBIS_FROM_WALK, error))
        return NULL;
    json_t *root = json_object();
    const bool sound = root != NULL ? read_fabric(&reader, root, input) : ibis_fail_memory(error);
    json_decref(root);
    return ibis_reader_close(&reader, sound && read_trailer(&reader, input));
}
