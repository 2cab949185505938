/*
 * The .lst of OpenSM and ibdiagnet. A line is the two ends of a link, then its rate:
 *
 *   { SW Ports:08 SystemGUID:g NodeGUID:g PortGUID:g VenID:v DevID:d Rev:r {name} LID:0002 PN:0A }
 *   { ... } PHY=4x LOG=ACT SPD=2.5
 */
#include "fabric/rates.h"
#include "formats/reader.h"

#include <inttypes.h>
#include <string.h>

enum { PORTS, SYSTEM_GUID, NODE_GUID, PORT_GUID, VENDOR, DEVICE, REVISION, LID, NUMBER, KEYS };
enum { MOST_ADAPTER_PORTS = 8 };

static const struct {
    const char *key;
    uint64_t max;
} keys[KEYS] = {
    {"Ports :", UINT8_MAX},     {"SystemGUID :", UINT64_MAX}, {"NodeGUID :", UINT64_MAX},
    {"PortGUID :", UINT64_MAX}, {"VenID :", UINT32_MAX},      {"DevID :", UINT32_MAX},
    {"Rev :", UINT32_MAX},      {"} LID :", UINT16_MAX},      {"PN :", UINT8_MAX},
};

static const struct ibis_term types[] = {
    {"SW", IBIS_SWITCH}, {"CA", IBIS_CA}, {"Rt", IBIS_ROUTER}, {NULL, 0}};
/* Gb/s of a lane, with their places in ibis_speeds. */
static const struct ibis_term lane_speeds[] = {{"2.5", 0}, {"5", 1},  {"10", 2}, {"FDR10", 3},
                                               {"14", 4},  {"25", 5}, {"50", 6}, {"100", 7},
                                               {"200", 8}, {NULL, 0}};

struct end {
    uint16_t type;
    uint64_t values[KEYS];
    struct ibis_scanner name;
};

static bool scan_type(struct ibis_scanner *line, uint16_t *type)
{
    if (!ibis_scan_text(line, "{") || !ibis_scan_term(line, types, type))
        return false;
    ibis_scan_text(line, "-SM");
    return true;
}

bool ibis_is_lst_line(struct ibis_scanner line)
{
    uint16_t type;
    return scan_type(&line, &type) && ibis_scan_text(&line, keys[PORTS].key);
}

static bool scan_values(struct ibis_scanner *line, struct end *end, unsigned first, unsigned last)
{
    for (unsigned i = first; i <= last; i++)
        if (!ibis_scan_text(line, keys[i].key) || !ibis_scan_hex(line, &end->values[i]) ||
            end->values[i] > keys[i].max)
            return false;
    return true;
}

/* Names are not escaped, so one ends only where all that must follow it does. */
static bool scan_end(struct ibis_scanner *line, struct end *end)
{
    if (!scan_type(line, &end->type) || !scan_values(line, end, PORTS, REVISION) ||
        !ibis_scan_text(line, "{"))
        return false;
    /* ibutils' simulator calls its switches CA. */
    if (end->type == IBIS_CA && end->values[PORTS] > MOST_ADAPTER_PORTS &&
        end->values[NODE_GUID] == end->values[PORT_GUID])
        end->type = IBIS_SWITCH;
    for (const char *at = line->at; (at = memchr(at, '}', (size_t)(line->end - at))) != NULL;
         at++) {
        struct ibis_scanner ahead = {at, line->end};
        if (scan_values(&ahead, end, LID, NUMBER) && ibis_scan_text(&ahead, "}")) {
            end->name = (struct ibis_scanner){line->at, at};
            *line = ahead;
            return true;
        }
    }
    return false;
}

static struct ibis_node *node_of(struct ibis_reader *reader, const struct end *end, uint32_t line)
{
    const uint64_t *values = end->values;
    const struct ibis_reference id = {values[NODE_GUID], 1, .type = (uint8_t)end->type};
    struct ibis_node *node = ibis_index_get(&reader->nodes, id.instance, id.guid);
    if (node == NULL) {
        node = ibis_reader_add_node(reader, &id, (uint8_t)values[PORTS], line);
        if (node == NULL || !ibis_reader_describe(reader, node, end->name, line))
            return NULL;
        node->system_guid = values[SYSTEM_GUID];
        node->vendor = values[VENDOR] & IBIS_MAX_OUI;
    }
    /* Early versions put four zeros after the device, or leave it 0 at a link's second end. */
    if (node->device == 0)
        node->device =
            (uint16_t)(values[DEVICE] > UINT16_MAX ? values[DEVICE] >> 16 : values[DEVICE]);
    return node;
}

static struct ibis_node_port *port_of(struct ibis_reader *reader, const struct end *end,
                                      uint32_t line)
{
    const uint64_t *values = end->values;
    if (values[NUMBER] == 0 || values[NUMBER] > values[PORTS]) {
        ibis_fail_at(reader->error, line,
                     "no cable fits port %" PRIu64 " of a node with %" PRIu64 " ports",
                     values[NUMBER], values[PORTS]);
        return NULL;
    }
    struct ibis_node *node = node_of(reader, end, line);
    if (node == NULL)
        return NULL;
    if (node->type == end->type && node->port_count == values[PORTS]) {
        struct ibis_node_port *port = &node->ports[values[NUMBER]];
        struct ibis_node_port *addressed = node->type == IBIS_SWITCH ? node->ports : port;
        if (addressed->lid == IBIS_UNKNOWN_LID) {
            addressed->lid = (int32_t)values[LID];
            addressed->guid = values[PORT_GUID];
        }
        if (addressed->lid == (int32_t)values[LID])
            return port;
    }
    ibis_fail_at(reader->error, line,
                 "an earlier line gives 0x%016" PRIx64
                 " another type, size or LID; does the file hold two runs?",
                 node->guid);
    return NULL;
}

/* The speed is missing in old files, and "??" where the writer had no name for it. */
static bool scan_rate(struct ibis_scanner line, uint16_t *width, uint16_t *speed, bool *active)
{
    uint16_t place;
    *width = *speed = 0;
    if (!ibis_scan_text(&line, "PHY =") ||
        !(ibis_scan_term(&line, ibis_widths, width) || ibis_scan_word(&line)) ||
        !ibis_scan_text(&line, "LOG ="))
        return false;
    if (!(*active = ibis_scan_text(&line, "ACT")) && !ibis_scan_word(&line))
        return false;
    if (ibis_scan_text(&line, "SPD =") && ibis_scan_term(&line, lane_speeds, &place) &&
        (line.at == line.end || strchr("0123456789.", *line.at) == NULL))
        *speed = ibis_speeds[place].code;
    return true;
}

bool ibis_read_lst_line(struct ibis_reader *reader, const struct ibis_lines *lines,
                        struct ibis_scanner line)
{
    struct end near, far;
    uint16_t width, speed;
    bool active;
    if (!scan_end(&line, &near) || !scan_end(&line, &far) ||
        !scan_rate(line, &width, &speed, &active))
        return ibis_fail_at(reader->error, lines->number, "not a whole line of a .lst; %s",
                            lines->unfinished ? "the file is cut off"
                                              : "is it cut off, or wrapped?");
    struct ibis_node_port *a = port_of(reader, &near, lines->number);
    struct ibis_node_port *b = a != NULL ? port_of(reader, &far, lines->number) : NULL;
    if (b == NULL)
        return false;
    if (a->peer == b)
        return true;
    if (a->peer != NULL || b->peer != NULL)
        return ibis_fail_at(reader->error, lines->number,
                            "an earlier line links one of these ports to another");
    ibis_fabric_link(reader->fabric, a, b);
    a->width = b->width = width;
    a->speed = b->speed = speed;
    if (!active)
        ibis_reader_note(reader, lines->number, "a link that was not Active, at ", near.name);
    return true;
}
