/* ibnetdiscover's default and grouped forms. Lines of any other kind go to remarks.c. */
#include "formats/reader.h"

#include "fabric/rates.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Enough for syslog's date, host and program. */
enum { MAX_MARGIN = 6 };

/* The key=value lines before a node. */
struct preamble {
    uint64_t vendor, device, system_guid, guid, port_guid;
    uint32_t line, guid_line;
};

struct text_reader {
    struct ibis_reader common;
    struct ibis_lines lines;
    struct ibis_scanner line;
    struct preamble preamble;
    struct ibis_node *node;
    uint64_t origin_guid, origin_port_guid;
    uint32_t origin_line;
    bool has_rates, has_chassis;
};

static bool garbled(struct text_reader *reader, const char *expected)
{
    return ibis_fail_at(reader->common.error, reader->lines.number, "expected %s; %s", expected,
                        reader->lines.unfinished ? "the file is cut off"
                                                 : "is the line cut off, or wrapped?");
}

static bool pass_over(struct text_reader *reader)
{
    return ibis_reader_pass_over(&reader->common, &reader->lines, reader->line);
}

/* "S-0002c90300000001", or with -2 for the second node of that GUID. */
static bool scan_id(struct ibis_scanner *line, struct ibis_reference *id)
{
    uint64_t instance = 1;
    const struct ibis_node_words *words = ibis_node_words;
    if (!ibis_scan_text(line, "\""))
        return false;
    while (words->type != 0 && !ibis_scan_text(line, words->prefix))
        words++;
    *id = (struct ibis_reference){.type = words->type};
    if (words->type == 0 || !ibis_scan_text(line, "-") || !ibis_scan_hex(line, &id->guid) ||
        (ibis_scan_text(line, "-") && !ibis_scan_decimal(line, IBIS_MAX_NODES, &instance)))
        return false;
    id->instance = (uint32_t)instance;
    return instance > 0 && ibis_scan_text(line, "\"");
}

/* [3], then perhaps the grouped form's [ext 7], then perhaps (GUID). */
static bool scan_port(struct ibis_scanner *line, uint64_t max, uint64_t *number, uint64_t *guid)
{
    uint64_t external;
    *guid = 0;
    return ibis_scan_text(line, "[") && ibis_scan_decimal(line, max, number) &&
           ibis_scan_text(line, "]") &&
           (!ibis_scan_text(line, "[ext") ||
            (ibis_scan_decimal(line, UINT32_MAX, &external) && ibis_scan_text(line, "]"))) &&
           (!ibis_scan_text(line, "(") || (ibis_scan_hex(line, guid) && ibis_scan_text(line, ")")));
}

static bool scan_far_port(struct ibis_scanner *line, struct ibis_reference *port, uint64_t *guid)
{
    uint64_t number;
    if (!scan_id(line, port) || !scan_port(line, UINT8_MAX, &number, guid))
        return false;
    port->number = (uint8_t)number;
    return true;
}

static bool scan_lid(struct ibis_scanner *line, int32_t *lid)
{
    uint64_t value;
    if (!ibis_scan_text(line, "lid") || !ibis_scan_decimal(line, UINT16_MAX, &value))
        return false;
    *lid = (int32_t)value;
    return true;
}

static bool scan_lid_and_lmc(struct ibis_scanner *line, struct ibis_node_port *port)
{
    uint64_t lmc;
    if (!scan_lid(line, &port->lid) || !ibis_scan_text(line, "lmc") ||
        !ibis_scan_decimal(line, 7, &lmc))
        return false;
    port->lmc = (uint8_t)lmc;
    return true;
}

static bool starts_with(struct ibis_scanner line, const char *text)
{
    return ibis_scan_text(&line, text);
}

static void scan_unnamed(struct ibis_scanner *line, const char *word, uint16_t *rate)
{
    uint64_t code;
    if (*rate == 0 && ibis_scan_text(line, word) && ibis_scan_decimal(line, UINT8_MAX, &code))
        *rate = (uint16_t)(IBIS_RATE_UNNAMED | code);
}

/* A comment that begins as ibnetdiscover's do must end as they do. Any other is a person's. */
static bool read_port_comment(struct text_reader *reader, struct ibis_scanner line,
                              struct ibis_claim *claim)
{
    struct ibis_node_port *port = claim->port;
    const bool commented = ibis_scan_text(&line, "#");
    if (!commented && !ibis_scan_end(&line))
        return garbled(reader, "# after the link");
    if (!starts_with(line, "lid ") && !starts_with(line, "\""))
        return !(reader->has_rates && reader->lines.unfinished) || garbled(reader, "a comment");
    if (port->node->type != IBIS_SWITCH && starts_with(line, "lid") &&
        !scan_lid_and_lmc(&line, port))
        return garbled(reader, "\"lid N lmc N\"");
    if (!ibis_scan_quoted(&line, '"', &claim->peer_name) || !scan_lid(&line, &claim->peer_lid))
        return garbled(reader, "the other end's name and LID");
    /* The earliest versions gave no rate. */
    if (ibis_scan_end(&line) && !reader->has_rates)
        return true;
    if (!ibis_scan_rate(&line, &port->width, &port->speed))
        return garbled(reader, "a rate such as 4xQDR");
    scan_unnamed(&line, "width", &port->width);
    scan_unnamed(&line, "speed", &port->speed);
    reader->has_rates = true;
    return ibis_scan_end(&line) || ibis_reader_heed(&reader->common, line, claim->line);
}

static bool read_port(struct text_reader *reader, struct ibis_scanner line)
{
    const uint32_t at = reader->lines.number;
    struct ibis_claim claim = {.peer_lid = IBIS_UNKNOWN_LID, .line = at};
    uint64_t number, guid;
    if (!scan_port(&line, UINT32_MAX, &number, &guid) || !starts_with(line, "\""))
        return pass_over(reader);
    if (reader->node == NULL)
        return ibis_fail_at(reader->common.error, at,
                            "a port before its node; is the start of the file cut off?");
    if (!scan_far_port(&line, &claim.peer, &claim.peer_guid))
        return garbled(reader, "the other end, such as \"S-0002c90300000001\"[3]");
    claim.port = ibis_reader_list_port(&reader->common, reader->node, number, at);
    if (claim.port == NULL)
        return false;
    claim.port->guid = guid;
    return read_port_comment(reader, line, &claim) && ibis_reader_claim(&reader->common, &claim);
}

static bool read_node_comment(struct text_reader *reader, struct ibis_scanner line)
{
    struct ibis_node *node = reader->node;
    struct ibis_scanner name;
    if (!ibis_scan_text(&line, "#") || !starts_with(line, "\""))
        return true;
    if (!ibis_scan_quoted(&line, '"', &name))
        return garbled(reader, "a closing quote");
    if (node->type == IBIS_SWITCH && !ibis_scan_end(&line)) {
        node->enhanced_port_0 = ibis_scan_text(&line, "enhanced");
        ibis_scan_text(&line, "base");
        if (!ibis_scan_text(&line, "port 0") || !scan_lid_and_lmc(&line, node->ports))
            return garbled(reader, "\"base port 0 lid N lmc N\"");
    }
    return ibis_reader_describe(&reader->common, node, name, reader->lines.number);
}

static bool read_node(struct text_reader *reader, struct ibis_scanner line, uint8_t type)
{
    const uint32_t at = reader->lines.number;
    const struct preamble preamble = reader->preamble;
    struct ibis_error *error = reader->common.error;
    struct ibis_reference id;
    uint64_t port_count;
    if (!ibis_scan_decimal(&line, UINT32_MAX, &port_count))
        return pass_over(reader);
    if (starts_with(line, "\xe2\x80\x9c"))
        return ibis_fail_at(error, at, "its quotes are a word processor's; make them plain");
    if (!starts_with(line, "\""))
        return pass_over(reader);
    if (!scan_id(&line, &id))
        return ibis_fail_at(error, at, "expected a node's GUID, such as \"S-0002c90300000001\"; %s",
                            reader->lines.unfinished ? "the file is cut off"
                                                     : "for ibsim's own files, use --sim=FILE");
    if (port_count < 1 || port_count > UINT8_MAX)
        return ibis_fail_at(error, at, "a node has 1 to 255 ports, not %" PRIu64, port_count);
    if (id.type != type)
        return ibis_fail_at(error, at, "a %s with the id of a %s",
                            ibis_term_name(ibis_node_types, type),
                            ibis_term_name(ibis_node_types, id.type));
    if (preamble.guid_line != 0 && preamble.guid != id.guid)
        return ibis_fail_at(error, at, "line %u gives this node another GUID", preamble.guid_line);

    struct ibis_node *node = ibis_reader_add_node(&reader->common, &id, (uint8_t)port_count, at);
    if (node == NULL)
        return false;
    node->vendor = (uint32_t)preamble.vendor;
    node->device = (uint16_t)preamble.device;
    node->system_guid = preamble.system_guid;
    if (type == IBIS_SWITCH)
        node->ports[0].guid = preamble.port_guid != 0 ? preamble.port_guid : id.guid;
    reader->node = node;
    reader->common.past_banner = true;
    reader->preamble = (struct preamble){0};
    return read_node_comment(reader, line);
}

static bool read_value(struct text_reader *reader, struct ibis_scanner *line, uint32_t bits,
                       uint64_t *value)
{
    reader->node = NULL;
    reader->common.past_banner = true;
    reader->preamble.line = reader->lines.number;
    if (!ibis_scan_hex(line, value))
        return garbled(reader, "a hexadecimal number");
    return *value <= ibis_bits_max(bits) ||
           ibis_fail_at(reader->common.error, reader->lines.number, "more than %u bits", bits);
}

static bool read_guids(struct text_reader *reader, struct ibis_scanner line)
{
    struct preamble *preamble = &reader->preamble;
    if (preamble->guid_line != 0)
        ibis_reader_note(&reader->common, preamble->guid_line, "no node follows this GUID",
                         (struct ibis_scanner){line.end, line.end});
    preamble->guid_line = reader->lines.number;
    return read_value(reader, &line, 64, &preamble->guid) &&
           (!ibis_scan_text(&line, "(") || read_value(reader, &line, 64, &preamble->port_guid));
}

static bool read_gap(struct text_reader *reader, struct ibis_scanner line)
{
    struct ibis_stated_gap stated = {.line = reader->lines.number};
    struct ibis_route *route = &stated.gap.route;
    uint64_t number = 0;
    uint16_t cause;
    if (!ibis_scan_term(&line, ibis_causes, &cause) ||
        !ibis_scan_term(&line, ibis_walked_attributes, &stated.gap.attribute) ||
        !ibis_scan_text(&line, "route 0")) {
        ibis_reader_note(&reader->common, stated.line, "not understood as a gap: ", reader->line);
        return true;
    }
    stated.gap.cause = cause;
    while (route->hops < IBIS_MAX_HOPS && ibis_scan_text(&line, ",") &&
           ibis_scan_decimal(&line, IBIS_MAX_PORT, &number) && number > 0)
        route->ports[route->hops++] = (uint8_t)number;
    if (ibis_scan_text(&line, "status") && ibis_scan_hex(&line, &number))
        stated.gap.status = (uint16_t)number;
    if (ibis_scan_text(&line, "at") && !scan_far_port(&line, &stated.at, &number))
        return garbled(reader, "the port of this gap");
    return ibis_reader_add_gap(&reader->common, &stated);
}

static int64_t parse_date(struct ibis_scanner line)
{
    static const struct ibis_term months[] = {
        {"Jan", 0}, {"Feb", 1}, {"Mar", 2}, {"Apr", 3},  {"May", 4},  {"Jun", 5}, {"Jul", 6},
        {"Aug", 7}, {"Sep", 8}, {"Oct", 9}, {"Nov", 10}, {"Dec", 11}, {NULL, 0}};
    uint64_t day, hour, minute, second, year;
    uint16_t month;
    /* Past the day of the week. strptime would follow the locale. */
    while (line.at < line.end && !ibis_scan_term(&line, months, &month))
        line.at++;
    if (!ibis_scan_decimal(&line, 31, &day) || !ibis_scan_decimal(&line, 23, &hour) ||
        !ibis_scan_text(&line, ":") || !ibis_scan_decimal(&line, 59, &minute) ||
        !ibis_scan_text(&line, ":") || !ibis_scan_decimal(&line, 60, &second) ||
        !ibis_scan_decimal(&line, 9998, &year) || year < 1971)
        return 0;
    return mktime(&(struct tm){.tm_sec = (int)second,
                               .tm_min = (int)minute,
                               .tm_hour = (int)hour,
                               .tm_mday = (int)day,
                               .tm_mon = month,
                               .tm_year = (int)year - 1900,
                               .tm_isdst = -1});
}

static bool read_comment(struct text_reader *reader, struct ibis_scanner line)
{
    struct ibis_fabric *fabric = reader->common.fabric;
    if (ibis_scan_text(&line, "Gap:"))
        return read_gap(reader, line);
    if (ibis_scan_text(&line, "Topology file: generated on"))
        fabric->time = parse_date(line);
    else if (ibis_scan_text(&line, "Total MADs used:"))
        ibis_scan_decimal(&line, INT64_MAX, &fabric->mads);
    else if (ibis_scan_text(&line, "Initiated from node") &&
             ibis_scan_hex(&line, &reader->origin_guid) && ibis_scan_text(&line, "port") &&
             ibis_scan_hex(&line, &reader->origin_port_guid))
        reader->origin_line = reader->lines.number;
    return ibis_reader_heed(&reader->common, line, reader->lines.number);
}

static bool scan_key(struct ibis_scanner *line, const char *key)
{
    struct ibis_scanner ahead = *line;
    if (!ibis_scan_text(&ahead, key) || !ibis_scan_text(&ahead, "="))
        return false;
    *line = ahead;
    return true;
}

/* Of the grouped form. */
static bool read_heading(struct text_reader *reader, struct ibis_scanner line)
{
    uint64_t number;
    if (ibis_scan_text(&line, "Chassis") && ibis_scan_decimal(&line, UINT8_MAX, &number))
        return reader->has_chassis = true;
    return starts_with(line, "Non-Chassis Nodes") ||
           (reader->has_chassis && starts_with(line, "Hostname:"));
}

static bool read_line(struct text_reader *reader, struct ibis_scanner line)
{
    if (starts_with(line, "["))
        return read_port(reader, line);
    if (ibis_scan_text(&line, "#"))
        return read_comment(reader, line);
    if (scan_key(&line, "vendid"))
        return read_value(reader, &line, 24, &reader->preamble.vendor);
    if (scan_key(&line, "devid"))
        return read_value(reader, &line, 16, &reader->preamble.device);
    if (scan_key(&line, "sysimgguid"))
        return read_value(reader, &line, 64, &reader->preamble.system_guid);
    for (const struct ibis_node_words *words = ibis_node_words; words->type != 0; words++) {
        if (scan_key(&line, words->guid_key))
            return read_guids(reader, line);
        if (ibis_scan_text(&line, words->keyword) ||
            (words->type == IBIS_CA && ibis_scan_text(&line, "Hca")))
            return read_node(reader, line, words->type);
    }
    return read_heading(reader, line) || pass_over(reader);
}

/* Among nodes that share the origin's GUID, the local one has the shortest route and is first. */
static bool find_origin(struct text_reader *reader)
{
    const struct ibis_reference reference = {.guid = reader->origin_guid, .instance = 1};
    struct ibis_node_port *port =
        ibis_reader_find(&reader->common, &reference, reader->origin_line);
    if (port == NULL)
        return false;
    struct ibis_node *node = port->node;
    port = ibis_node_main_port(node);
    for (unsigned number = node->port_count; node->type != IBIS_SWITCH && number > 0; number--)
        if (node->ports[number].present && node->ports[number].guid == reader->origin_port_guid)
            port = &node->ports[number];
    if (port->guid == 0)
        port->guid = reader->origin_port_guid;
    reader->common.fabric->origin = reader->common.fabric->root = port;
    return true;
}

static bool read_nodes(struct text_reader *reader)
{
    struct ibis_error *error = reader->common.error;
    while (ibis_next_line(&reader->lines, &reader->line))
        if (!read_line(reader, reader->line))
            return false;
    if (reader->preamble.line != 0)
        return ibis_fail_at(error, reader->preamble.line, "no node follows; the file is cut off");
    if (reader->common.fabric->node_count == 0 && reader->origin_line == 0)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "no nodes in its %u lines: expected ibnetdiscover's text or ibis's JSON",
                         reader->lines.number);
    return (!reader->has_chassis || ibis_reader_add_chassis_routers(&reader->common)) &&
           ibis_reader_resolve(&reader->common) &&
           (reader->origin_line == 0 || find_origin(reader));
}

bool ibis_is_node_line(struct ibis_scanner line)
{
    const struct ibis_node_words *words = ibis_node_words;
    uint64_t port_count;
    while (words->type != 0 && !ibis_scan_text(&line, words->keyword))
        words++;
    return (words->type != 0 || ibis_scan_text(&line, "Hca")) &&
           ibis_scan_decimal(&line, UINT32_MAX, &port_count) && starts_with(line, "\"");
}

/* A log, pdsh or a quoted mail puts the same number of words before every line. */
static unsigned find_margin(struct ibis_lines lines)
{
    unsigned least = MAX_MARGIN + 1;
    for (struct ibis_scanner line; least > 0 && ibis_next_line(&lines, &line);)
        for (unsigned words = 0; words < least && !starts_with(line, "#"); words++) {
            if (ibis_is_node_line(line) || ibis_is_ports_line(line))
                least = words;
            else if (!ibis_scan_word(&line))
                break;
        }
    return least <= MAX_MARGIN ? least : 0;
}

struct ibis_fabric *ibis_fabric_read_text(const char *text, size_t size, struct ibis_error *error)
{
    struct text_reader reader = {.lines = {.rest = {text, text + size}}};
    struct ibis_scanner line;
    for (struct ibis_lines lines = reader.lines; ibis_next_line(&lines, &line);)
        if (line.end - line.at > IBIS_MAX_LINE) {
            ibis_fail_at(error, lines.number, "longer than %d bytes", IBIS_MAX_LINE);
            return NULL;
        }
    reader.lines.margin = find_margin(reader.lines);
    bool ports_form = false;
    for (struct ibis_lines lines = reader.lines; !ports_form && ibis_next_line(&lines, &line);)
        ports_form = ibis_is_ports_line(line);
    if (!ibis_reader_open(&reader.common, ports_form ? IBIS_FROM_PORTS : IBIS_FROM_TEXT, error))
        return NULL;
    return ibis_reader_close(&reader.common,
                             ports_form ? ibis_read_ports_form(&reader.common, reader.lines)
                                        : read_nodes(&reader));
}
