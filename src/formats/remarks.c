/*
 * The lines of a saved file that are not the fabric. A warning of ibnetdiscover or of its libraries
 * is a gap, and any other line past the banner gets a note. The warnings look like these:
 *
 *   query_smp.c:186; umad (DR path slid 0; dlid 0; 0,1,5 Attr 0x11:0) bad status 110; Connection...
 *   ibwarn: [4711] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1,5)
 */
#include "formats/reader.h"

#include "fabric/routes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const speakers[] = {
    "ibwarn:", "ibpanic:", "iberror:", "ibdebug:", ") bad status", "-> new ", "-> known ", NULL};

/* With -d, the same speakers tell of every step, in none of these words. */
static const char *const troubles[] = {
    "fail",     "error",      "can't",       "cannot",    "couldn't",      "bad status",
    "bad rmpp", "invalid",    "duplicate",   "OOM:",      "; OOM",         "out of memory",
    "skipping", "unexpected", "outstanding", "timed out", "timeout after", "not supported",
    "too many", "ibpanic:",   NULL};

/* Moves past the first place where `text` stands. */
static bool find(struct ibis_scanner *line, const char *text)
{
    for (struct ibis_scanner ahead = *line; !ibis_scan_end(&ahead); ahead.at++)
        if (ibis_scan_text(&ahead, text)) {
            *line = ahead;
            return true;
        }
    return false;
}

static bool holds(struct ibis_scanner line, const char *text)
{
    return find(&line, text);
}

static bool holds_any(struct ibis_scanner line, const char *const *texts)
{
    while (*texts != NULL && !holds(line, *texts))
        texts++;
    return *texts != NULL;
}

/* libibnetdisc begins with its source file and line. */
static bool has_speaker(struct ibis_scanner line)
{
    const size_t length = (size_t)(line.end - line.at);
    uint64_t number;
    /* Every speaker has one of these, and most other lines have none. */
    if (!memchr(line.at, ':', length) && !memchr(line.at, '>', length) &&
        !memchr(line.at, ')', length))
        return false;
    for (struct ibis_scanner ahead = line; find(&ahead, ".c:");)
        if (ibis_scan_decimal(&ahead, UINT32_MAX, &number) && ibis_scan_text(&ahead, ";"))
            return true;
    return holds_any(line, speakers);
}

/* "DR path slid 0; dlid 0; 0,1,5". Early versions gave no LIDs. */
static bool find_route(struct ibis_scanner *line, struct ibis_route *route)
{
    uint64_t number;
    if (!find(line, "DR path"))
        return false;
    if (ibis_scan_text(line, "slid") && !(find(line, "dlid") && find(line, ";")))
        return false;
    if (!ibis_scan_text(line, "0"))
        return false;
    for (struct ibis_scanner ahead = *line;
         ibis_scan_text(&ahead, ",") && ibis_scan_decimal(&ahead, UINT32_MAX, &number);
         *line = ahead)
        if (number < 1 || number > IBIS_MAX_PORT || !ibis_route_extend(route, (uint8_t)number))
            return false;
    return true;
}

/* "(ROUTE Attr 0x15:3) bad status 110", which is an errno after "umad", and else the MAD's. */
static bool scan_request(struct ibis_scanner line, struct ibis_stated_gap *stated)
{
    const bool undelivered = find(&line, "umad (");
    uint64_t attribute, modifier, status;
    if (!(undelivered || find(&line, "mad (")) || !find_route(&line, &stated->gap.route) ||
        !ibis_scan_text(&line, "Attr") || !ibis_scan_hex(&line, &attribute) ||
        attribute > UINT16_MAX || !ibis_term_name(ibis_walked_attributes, (uint32_t)attribute) ||
        !ibis_scan_text(&line, ":") || !ibis_scan_decimal(&line, UINT8_MAX, &modifier) ||
        !ibis_scan_text(&line, ") bad status") ||
        !(undelivered ? ibis_scan_decimal(&line, INT32_MAX, &status)
                      : ibis_scan_hex(&line, &status)))
        return false;
    stated->gap.attribute = (uint16_t)attribute;
    stated->gap.cause = !undelivered          ? IBIS_GAP_REFUSED
                        : status == ETIMEDOUT ? IBIS_GAP_TIMEOUT
                                              : IBIS_GAP_ERROR;
    stated->gap.status = undelivered ? 0 : (uint16_t)status;
    stated->at.number = (uint8_t)modifier;
    return true;
}

/* What can be told from a warning that names no attribute. */
static void scan_other(struct ibis_scanner line, struct ibis_stated_gap *stated)
{
    struct ibis_scanner ahead = line;
    uint64_t number;
    stated->gap = (struct ibis_gap){.cause = IBIS_GAP_WARNING, .attribute = IBIS_NodeInfo_ID};
    if (find(&ahead, "add port") && ibis_scan_decimal(&ahead, UINT8_MAX, &number) &&
        ibis_scan_text(&ahead, "to DR path")) {
        stated->gap.cause = IBIS_GAP_HOPS;
        stated->at.number = (uint8_t)number;
        line = ahead;
    }
    ahead = line;
    if (find_route(&ahead, &stated->gap.route))
        return;
    stated->gap.route.hops = 0;
    stated->by_route = false;
    if (find(&line, "guid 0x") || find(&line, "find 0x"))
        ibis_scan_hex(&line, &stated->at.guid);
}

/* A description may say anything, so what stands in quotes is left out. */
static struct ibis_scanner unquoted(struct ibis_scanner line)
{
    const size_t length = (size_t)(line.end - line.at);
    const char *first = memchr(line.at, '"', length), *last = memrchr(line.at, '"', length);
    if (first == NULL)
        return line;
    const struct ibis_scanner after = {last + 1, line.end};
    return has_speaker(after) ? after : (struct ibis_scanner){line.at, first};
}

void ibis_reader_note(struct ibis_reader *reader, uint32_t line, const char *what,
                      struct ibis_scanner text)
{
    struct ibis_fabric *fabric = reader->fabric;
    if (fabric->note_count++ >= IBIS_MAX_NOTES)
        return;
    ibis_scan_end(&text);
    snprintf(fabric->notes[fabric->note_count - 1], IBIS_NOTE_SIZE, "line %u: %s%.*s", line, what,
             (int)(text.end - text.at), text.at);
}

bool ibis_reader_heed(struct ibis_reader *reader, struct ibis_scanner line, uint32_t number)
{
    struct ibis_stated_gap stated = {.line = number, .by_route = true};
    line = unquoted(line);
    if (!has_speaker(line) || !holds_any(line, troubles))
        return true;
    if (!scan_request(line, &stated)) {
        scan_other(line, &stated);
        ibis_reader_note(reader, number, "", line);
    }
    return ibis_reader_add_gap(reader, &stated);
}

/* The prompt after a run, or the end of a block in Markdown. */
static bool is_frame(struct ibis_scanner line)
{
    for (struct ibis_scanner word = line; ibis_scan_word(&line); word = line)
        if (ibis_scan_end(&(struct ibis_scanner){line.at, line.end}))
            return strchr("$#%>", line.at[-1]) != NULL || ibis_scan_text(&word, "```");
    return true;
}

bool ibis_reader_pass_over(struct ibis_reader *reader, const struct ibis_lines *lines,
                           struct ibis_scanner line)
{
    const struct ibis_scanner whole = {lines->start, line.end};
    if (has_speaker(unquoted(whole)))
        return ibis_reader_heed(reader, whole, lines->number);
    if (reader->past_banner && !is_frame(line))
        ibis_reader_note(reader, lines->number, "not understood, and left out: ", line);
    return true;
}

static struct ibis_node_port *port_by_route(const struct ibis_reader *reader,
                                            const struct ibis_stated_gap *stated)
{
    const struct ibis_gap *gap = &stated->gap;
    struct ibis_route route = gap->route;
    uint8_t number = stated->at.number;
    if (gap->attribute == IBIS_NodeInfo_ID && gap->cause != IBIS_GAP_HOPS) {
        if (route.hops == 0)
            return NULL;
        number = route.ports[--route.hops];
    }
    struct ibis_node *node = reader->fabric->root ? reader->fabric->root->node : reader->start;
    for (unsigned hop = 0; node != NULL && hop < route.hops; hop++) {
        const uint8_t exit = route.ports[hop];
        const struct ibis_node_port *peer =
            exit <= node->port_count ? node->ports[exit].peer : NULL;
        node = peer != NULL ? peer->node : NULL;
    }
    return node != NULL && number <= node->port_count ? &node->ports[number] : NULL;
}

void ibis_reader_place_warning(struct ibis_reader *reader, struct ibis_stated_gap *stated)
{
    if (!stated->by_route) {
        struct ibis_node *node = ibis_index_get(&reader->nodes, 1, stated->at.guid);
        stated->gap.port = node != NULL && stated->at.guid != 0 ? node->ports : NULL;
        return;
    }
    struct ibis_node_port *port = stated->gap.port = port_by_route(reader, stated);
    /* ibnetdiscover prints a LID that it did not read as 0. */
    if (port != NULL && stated->gap.attribute == IBIS_PortInfo_ID && port->lid == 0)
        port->lid = IBIS_UNKNOWN_LID;
}
