/*
 * Forwarding tables as others print them. Each switch has a heading, then a row for each LID:
 *
 *   .fdbs              dump_ucast_routes: Switch 0xGUID              0x0001 : 001  : 01   : yes
 *   .mcfdbs            Switch 0xGUID                                 0xC000 : 0x001  0x003
 *   opensm-lfts.dump   Unicast lids [0-36] of switch ... guid 0xGUID ('name'):   0x0001 001 # ...
 *   dump_fts, ibroute  Unicast lids [0x0-0x24] of ...                0x0001 001 : (...)
 *   the same with -M   Multicast mlids [0xc000-0xc3ff] of ...        0xc000        x   x
 */
#include "fabric/lookup.h"
#include "fabric/store.h"
#include "formats/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { NO_ROUTE = 255, FIRST_MLID = IBIS_MAX_UNICAST_LID + 1, MLIDS = 0x4000 };
enum { BLOCK = IBIS_SMP_DATA_SIZE, BLOCK_MLIDS = 32, MASK_PORTS = 16, POSITIONS = 16 };
enum { POSITION_SHIFT = 28, FIRST_MARK_COLUMN = 12 };

enum form { NO_TABLE, FDBS, MCFDBS, UNICAST, MULTICAST };

struct heading {
    enum form form;
    uint64_t guid, first, last;
    int32_t lid;
    struct ibis_scanner name;
};

struct tables {
    struct ibis_reader *reader;
    bool alone; /* there is no fabric but the switches that the headings name */
    struct heading heading;
    char name[IBIS_MAX_NAME];
    uint32_t line, rows, top, highest_port;
    uint32_t usual_top; /* of the earlier tables of a .fdbs, if they agree */
    size_t count;
    bool failed; /* the writer said that it could not read a block */
    uint8_t exits[FIRST_MLID];
    uint8_t masks[MLIDS / BLOCK_MLIDS][POSITIONS][BLOCK];
};

static bool is_multicast(enum form form)
{
    return form == MCFDBS || form == MULTICAST;
}

static bool scan_lid(struct ibis_scanner *line, uint64_t *lid)
{
    return ibis_scan_text(line, "0x") ? ibis_scan_hex(line, lid)
                                      : ibis_scan_decimal(line, UINT16_MAX, lid);
}

/* "[0-36] of switch Lid 2 guid 0xGUID ('name'):" */
static bool scan_range(struct ibis_scanner line, struct heading *heading)
{
    uint64_t lid;
    if (!ibis_scan_text(&line, "[") || !scan_lid(&line, &heading->first) ||
        !ibis_scan_text(&line, "-") || !scan_lid(&line, &heading->last) ||
        !ibis_scan_text(&line, "] of switch"))
        return false;
    if (ibis_scan_text(&line, "Lid") && ibis_scan_decimal(&line, UINT16_MAX, &lid))
        heading->lid = (int32_t)lid;
    while (!ibis_scan_text(&line, "guid 0x"))
        if (!ibis_scan_word(&line))
            return false;
    if (!ibis_scan_hex(&line, &heading->guid))
        return false;
    const char *last = memrchr(line.at, ')', (size_t)(line.end - line.at));
    if (ibis_scan_text(&line, "(") && last != NULL) {
        const bool quoted = last - line.at >= 2 && *line.at == '\'' && last[-1] == '\'';
        heading->name = (struct ibis_scanner){line.at + quoted, last - quoted};
    }
    return true;
}

static bool scan_heading(struct ibis_scanner line, struct heading *heading)
{
    *heading = (struct heading){.lid = IBIS_UNKNOWN_LID};
    heading->form = ibis_scan_text(&line, "Unicast lids")      ? UNICAST
                    : ibis_scan_text(&line, "Multicast mlids") ? MULTICAST
                                                               : NO_TABLE;
    if (heading->form != NO_TABLE)
        return scan_range(line, heading);
    ibis_scan_text(&line, "osm_ucast_mgr_");
    heading->form = ibis_scan_text(&line, "dump_ucast_routes :") ? FDBS : MCFDBS;
    return ibis_scan_text(&line, "Switch 0x") && ibis_scan_hex(&line, &heading->guid) &&
           ibis_scan_end(&line);
}

bool ibis_is_table_heading(struct ibis_scanner line)
{
    struct heading heading;
    return scan_heading(line, &heading);
}

static struct ibis_node *find_switch(struct tables *tables)
{
    struct ibis_reader *reader = tables->reader;
    const struct ibis_reference id = {tables->heading.guid, 1, .type = IBIS_SWITCH};
    if (!tables->alone) {
        struct ibis_matches matches;
        ibis_lookup_address(reader->fabric, IBIS_BY_NODE_GUID, id.guid, &matches);
        if (matches.count == 1 && matches.ports[0]->node->type == IBIS_SWITCH)
            return matches.ports[0]->node;
        ibis_fail_at(reader->error, tables->line,
                     "the fabric has %s switch 0x%016" PRIx64 "; are the files of one run?",
                     matches.count > 1 ? "more than one" : "no", id.guid);
        return NULL;
    }
    struct ibis_node *node = ibis_index_get(&reader->nodes, id.instance, id.guid);
    if (node != NULL)
        return node;
    node = ibis_reader_add_node(reader, &id, (uint8_t)MAX(tables->highest_port, 1), tables->line);
    if (node == NULL)
        return NULL;
    node->ports[0].guid = id.guid;
    node->ports[0].lid = tables->heading.lid;
    const struct ibis_scanner name = {tables->name, tables->name + strlen(tables->name)};
    return name.at == name.end || ibis_reader_describe(reader, node, name, tables->line) ? node
                                                                                         : NULL;
}

static bool put_block(struct tables *tables, struct ibis_node *node, const char *name,
                      uint32_t modifier, const uint8_t *data)
{
    const struct ibis_reading reading = {tables->failed ? NULL : data, tables->failed ? 0 : BLOCK,
                                         .modifier = modifier, .cause = IBIS_GAP_WARNING};
    return ibis_reader_put(tables->reader, node->ports, name, &reading, tables->line);
}

static bool store_table(struct tables *tables)
{
    const bool multicast = is_multicast(tables->heading.form);
    const char *name = multicast ? "MulticastForwardingTable" : "LinearForwardingTable";
    struct ibis_node *node = find_switch(tables);
    struct ibis_reading earlier;
    if (node == NULL)
        return false;
    if (ibis_store_at(node->ports, name, 0, &earlier))
        return ibis_fail_at(tables->reader->error, tables->line,
                            "switch 0x%016" PRIx64 " has such a table already; are there two runs?",
                            node->guid);
    bool sound = true;
    for (uint32_t block = 0; !multicast && sound && block <= tables->top / BLOCK; block++)
        sound = put_block(tables, node, name, block, tables->exits + (size_t)block * BLOCK);
    const uint32_t positions = MAX(node->port_count, tables->highest_port) / MASK_PORTS + 1;
    for (uint32_t position = 0; multicast && position < positions; position++)
        for (uint32_t block = 0; sound && block <= tables->top / BLOCK_MLIDS; block++)
            sound = put_block(tables, node, name, position << POSITION_SHIFT | block,
                              tables->masks[block][position]);
    if (tables->heading.form == FDBS)
        tables->usual_top =
            tables->count == 0 || tables->usual_top == tables->top ? tables->top : 0;
    tables->count++;
    memset(tables->exits, NO_ROUTE, multicast ? 0 : tables->top + 1);
    memset(tables->masks, 0,
           multicast ? (tables->top / BLOCK_MLIDS + 1) * sizeof *tables->masks : 0);
    tables->heading.form = NO_TABLE;
    tables->rows = tables->top = tables->highest_port = 0;
    tables->failed = false;
    return sound;
}

/* Only the forms that end with a count can tell that a table is whole. */
static bool end_table(struct tables *tables, bool last)
{
    const enum form form = tables->heading.form;
    if (form == UNICAST || form == MULTICAST ||
        (form == FDBS && last && tables->count > 1 && tables->top < tables->usual_top))
        return ibis_fail_at(tables->reader->error, tables->line,
                            "the table of switch 0x%016" PRIx64
                            " does not end; is the file cut off?",
                            tables->heading.guid);
    return form == NO_TABLE || store_table(tables);
}

static bool has_lid_above(const struct ibis_fabric *fabric, uint64_t lid)
{
    for (size_t i = 0; i < fabric->node_count; i++) {
        const int32_t own = ibis_node_main_port(fabric->nodes[i])->lid;
        if (ibis_lid_is_assigned(own) && (uint64_t)own > lid)
            return true;
    }
    return false;
}

static bool begin_table(struct tables *tables, const struct heading *heading, uint32_t line)
{
    if (!end_table(tables, false))
        return false;
    /* A dump of a whole table starts at LID 0. One from LID 1 on may also have been given an end.
     */
    if (heading->first > (heading->form == MULTICAST ? FIRST_MLID : 1) ||
        (heading->form == UNICAST && heading->first == 1 &&
         has_lid_above(tables->reader->fabric, heading->last)))
        return ibis_fail_at(tables->reader->error, line,
                            "this is only a part of a table; dump it without a range of LIDs");
    tables->heading = *heading;
    tables->line = line;
    tables->top = heading->form == UNICAST ? (uint32_t)MIN(heading->last, IBIS_MAX_UNICAST_LID) : 0;
    snprintf(tables->name, sizeof tables->name, "%.*s", (int)(heading->name.end - heading->name.at),
             heading->name.at != NULL ? heading->name.at : "");
    return tables->reader->past_banner = true;
}

static bool scan_exit(struct tables *tables, uint32_t lid, struct ibis_scanner line)
{
    uint64_t exit = NO_ROUTE;
    if ((tables->heading.form == FDBS && !ibis_scan_text(&line, ":")) ||
        !(ibis_scan_text(&line, "UNREACHABLE") || ibis_scan_decimal(&line, NO_ROUTE, &exit)))
        return false;
    if (tables->heading.form == FDBS && exit != NO_ROUTE && !ibis_scan_text(&line, ":"))
        return false;
    tables->exits[lid] = (uint8_t)exit;
    tables->highest_port = MAX(tables->highest_port, exit != NO_ROUTE ? (uint32_t)exit : 0);
    return true;
}

static bool add_member(struct tables *tables, uint32_t entry, uint64_t port)
{
    if (port > IBIS_MAX_PORT)
        return false;
    uint8_t *block = tables->masks[entry / BLOCK_MLIDS][port / MASK_PORTS];
    const ibis_field_id mask =
        ibis_entry(IBIS_MulticastForwardingTable_PortMask, entry % BLOCK_MLIDS);
    ibis_put(block, mask, ibis_get(block, mask) | 1U << port % MASK_PORTS);
    tables->highest_port = MAX(tables->highest_port, (uint32_t)port);
    return true;
}

/* dump_fts gives a port by the column of its mark alone, counted from the row's start. */
static bool scan_members(struct tables *tables, uint32_t entry, const char *start,
                         struct ibis_scanner line)
{
    uint64_t port;
    if (tables->heading.form == MCFDBS && !ibis_scan_text(&line, ":"))
        return false;
    while (!ibis_scan_end(&line)) {
        const ptrdiff_t column = line.at - start - FIRST_MARK_COLUMN;
        port = (uint64_t)column / 2;
        if (!(tables->heading.form == MCFDBS ? ibis_scan_hex(&line, &port)
                                             : column % 2 == 0 && ibis_scan_text(&line, "x")) ||
            !add_member(tables, entry, port))
            return false;
    }
    return true;
}

static bool read_row(struct tables *tables, const struct ibis_lines *lines,
                     struct ibis_scanner line)
{
    const bool multicast = is_multicast(tables->heading.form);
    const char *start = line.at;
    uint64_t lid = 0;
    const bool fits = ibis_scan_hex(&line, &lid) && lid <= UINT16_MAX &&
                      multicast == (lid >= FIRST_MLID) && tables->heading.form != NO_TABLE;
    const uint32_t entry = (uint32_t)lid - (multicast ? FIRST_MLID : 0);
    if (!fits ||
        !(multicast ? scan_members(tables, entry, start, line) : scan_exit(tables, entry, line)))
        return ibis_fail_at(tables->reader->error, lines->number, "not a row of %s; %s",
                            tables->heading.form == NO_TABLE ? "any switch" : "this switch's table",
                            lines->unfinished ? "the file is cut off"
                                              : "is a line missing, or has its spacing changed?");
    tables->top = MAX(tables->top, entry);
    tables->rows++;
    return true;
}

static bool is_column_heading(struct ibis_scanner line)
{
    static const char *const starts[] = {"LID :", "Lid Out", "Port Info", "Ports :", "MLid", "#"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (ibis_scan_text(&line, starts[i]))
            return true;
    /* The tens of the ports' numbers. */
    for (uint64_t tens; ibis_scan_decimal(&line, UINT8_MAX, &tens) || ibis_scan_text(&line, ":");)
        continue;
    return ibis_scan_end(&line);
}

static bool starts_as_row(struct ibis_scanner line)
{
    uint64_t lid, exit;
    return ibis_scan_hex(&line, &lid) && lid <= UINT16_MAX &&
           (ibis_scan_text(&line, ":") || ibis_scan_decimal(&line, NO_ROUTE, &exit));
}

static bool read_line(struct tables *tables, const struct ibis_lines *lines,
                      struct ibis_scanner line)
{
    struct ibis_error *error = tables->reader->error;
    struct heading heading;
    uint64_t number;
    ibis_scan_end(&line);
    struct ibis_scanner ahead = line;
    if (ibis_scan_text(&ahead, "0x") && (tables->reader->past_banner || starts_as_row(line)))
        return read_row(tables, lines, line);
    if (scan_heading(line, &heading))
        return begin_table(tables, &heading, lines->number);
    if (ibis_is_lst_line(line))
        return ibis_fail_at(error, lines->number, "a .lst must come first, and only once");
    if (ibis_scan_text(&ahead, "PLFT_NUM :") && ibis_scan_decimal(&ahead, UINT8_MAX, &number))
        return number == 0 || ibis_fail_at(error, lines->number,
                                           "ibis does not read private forwarding tables (PLFT)");
    if (tables->heading.form != NO_TABLE && ibis_scan_decimal(&ahead, UINT32_MAX, &number)) {
        /* OpenSM gives its top LID here, and no count. */
        const bool counts = ibis_scan_text(&ahead, "valid");
        if (ibis_scan_text(&ahead, "lids dumped") || ibis_scan_text(&ahead, "mlids dumped"))
            return !counts || number == tables->rows
                       ? store_table(tables)
                       : ibis_fail_at(error, lines->number,
                                      "the table has %" PRIu32 " rows, and not this many",
                                      tables->rows);
    }
    if (is_column_heading(line))
        return true;
    tables->failed |= tables->heading.form != NO_TABLE && ibis_scan_text(&line, "SubnGet() failed");
    if (tables->reader->past_banner)
        ibis_reader_note(tables->reader, lines->number, "left out: ", line);
    return true;
}

bool ibis_read_tables(struct ibis_reader *reader, struct ibis_input *input, unsigned margin)
{
    struct tables *tables = calloc(1, sizeof *tables);
    if (tables == NULL)
        return ibis_fail_memory(reader->error);
    tables->reader = reader;
    tables->alone = reader->fabric->node_count == 0;
    memset(tables->exits, NO_ROUTE, sizeof tables->exits);
    struct ibis_lines lines = {.margin = margin};
    struct ibis_scanner line;
    bool sound;
    while ((sound = ibis_input_line(input, &lines, &line, reader->error)) && line.at != NULL &&
           (sound = read_line(tables, &lines, line)))
        continue;
    sound = sound && end_table(tables, true);
    free(tables);
    return sound;
}

bool ibis_reader_no_groups(struct ibis_reader *reader, struct ibis_node *node)
{
    static const uint8_t zeros[BLOCK];
    struct ibis_reading reading;
    if (node->type != IBIS_SWITCH ||
        ibis_store_at(node->ports, "MulticastForwardingTable", 0, &reading))
        return true;
    for (uint32_t position = 0; position <= node->port_count / MASK_PORTS; position++) {
        reading = (struct ibis_reading){zeros, BLOCK, .modifier = position << POSITION_SHIFT};
        if (!ibis_reader_put(reader, node->ports, "MulticastForwardingTable", &reading, 0))
            return false;
    }
    return true;
}
