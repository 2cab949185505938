/*
 * `ibnetdiscover --ports`: one line for each port, and none for nodes.
 *
 *   SW    53 35 0x0008f1050010852c 4x QDR - CA   108  1 0x0002c9030006db9d ( 'leaf' - 'host' )
 *   SW    53 34 0x0008f1050010852c 4x SDR                                    'leaf'
 *
 * An adapter's node GUID is not there. It is taken to be the port's GUID less its number.
 */
#include "formats/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct end {
    uint64_t lid, number, guid;
    uint8_t type;
};

struct row {
    struct end own, far; /* far.type is 0 without a cable */
    struct ibis_scanner names;
    uint32_t line;
    uint16_t width, speed;
    uint64_t first_plane; /* the number of that port, if this is a further plane of it; else 0 */
};

struct rows {
    struct row *rows;
    size_t count, room;
};

static bool scan_end(struct ibis_scanner *line, struct end *end)
{
    const struct ibis_node_words *words = ibis_node_words;
    while (words->type != 0 && !ibis_scan_text(line, words->ports_tag))
        words++;
    end->type = words->type;
    return end->type != 0 && ibis_scan_decimal(line, UINT32_MAX, &end->lid) &&
           ibis_scan_decimal(line, UINT32_MAX, &end->number) && ibis_scan_text(line, "0x") &&
           ibis_scan_hex(line, &end->guid);
}

bool ibis_is_ports_line(struct ibis_scanner line)
{
    struct end end;
    return scan_end(&line, &end);
}

static bool is_in_range(const struct end *end)
{
    return end->lid <= UINT16_MAX && end->number >= 1 && end->number <= UINT8_MAX;
}

static bool scan_row(struct ibis_scanner line, struct row *row)
{
    if (!scan_end(&line, &row->own) || !is_in_range(&row->own) ||
        !ibis_scan_rate(&line, &row->width, &row->speed))
        return false;
    if (!ibis_scan_text(&line, "-"))
        return ibis_scan_quoted(&line, '\'', &row->names);
    return scan_end(&line, &row->far) && is_in_range(&row->far) && ibis_scan_text(&line, "(") &&
           ibis_scan_quoted(&line, '\'', &row->names) && ibis_scan_text(&line, ")");
}

/* What comes before ' - ' where two names are given. */
static struct ibis_scanner own_name(const struct row *row)
{
    struct ibis_scanner name = row->names;
    for (const char *at = name.at; row->far.type != 0 && at < name.end; at++)
        if (*at == '\'' && ibis_scan_text(&(struct ibis_scanner){at, name.end}, "' - '"))
            name.end = at;
    return name;
}

static uint64_t node_guid(const struct row *row)
{
    const uint64_t number = row->first_plane != 0 ? row->first_plane : row->own.number;
    return row->own.type == IBIS_SWITCH ? row->own.guid : row->own.guid - number;
}

static bool same_name(const struct row *a, const struct row *b)
{
    const struct ibis_scanner x = own_name(a), y = own_name(b);
    return x.end - x.at == y.end - y.at && memcmp(x.at, y.at, (size_t)(x.end - x.at)) == 0;
}

static bool same_node(const struct row *a, const struct row *b)
{
    return a->own.type == b->own.type && node_guid(a) == node_guid(b) &&
           (a->own.type == IBIS_SWITCH || same_name(a, b));
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->own.type != b->own.type)
        return a->own.type - b->own.type;
    if (node_guid(a) != node_guid(b))
        return node_guid(a) < node_guid(b) ? -1 : 1;
    if (a->own.number != b->own.number)
        return a->own.number < b->own.number ? -1 : 1;
    return a->line < b->line ? -1 : 1;
}

static int compare_port_guids(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->own.guid != b->own.guid)
        return a->own.guid < b->own.guid ? -1 : 1;
    return (a->own.number > b->own.number) - (a->own.number < b->own.number);
}

/* Planes have one port GUID and one name, and different numbers. */
static void join_planes(struct row *rows, size_t count)
{
    qsort(rows, count, sizeof rows[0], compare_port_guids);
    for (struct row *row = rows + 1; row < rows + count; row++)
        if (row->own.type == IBIS_CA && row->own.guid == row[-1].own.guid &&
            row->own.number != row[-1].own.number && same_name(row, row - 1))
            row->first_plane = row[-1].first_plane != 0 ? row[-1].first_plane : row[-1].own.number;
}

static bool add_port(struct ibis_reader *reader, struct ibis_node *node, const struct row *row)
{
    struct ibis_node_port *port = ibis_reader_list_port(reader, node, row->own.number, row->line);
    if (port == NULL)
        return false;
    struct ibis_node_port *addressed = node->type == IBIS_SWITCH ? node->ports : port;
    if (addressed->lid == IBIS_UNKNOWN_LID) {
        addressed->lid = (int32_t)row->own.lid;
        addressed->guid = row->own.guid;
        if (!ibis_reader_add_port_guid(reader, addressed))
            return false;
    } else if (addressed->lid != (int32_t)row->own.lid) {
        return ibis_fail_at(reader->error, row->line,
                            "this switch has LID %" PRIu64 " here, but %d on another line",
                            row->own.lid, addressed->lid);
    }
    if (row->far.type == 0)
        return true;
    port->width = row->width;
    port->speed = row->speed;
    const struct ibis_claim claim = {
        .port = port,
        .peer = {.guid = row->far.guid,
                 .type = row->far.type,
                 .number = (uint8_t)row->far.number,
                 .by_port_guid = true},
        .peer_lid = (int32_t)row->far.lid,
        .line = row->line,
    };
    return ibis_reader_claim(reader, &claim);
}

/* The rows are in the order of their ports. */
static bool add_node(struct ibis_reader *reader, const struct row *rows, size_t count)
{
    const struct ibis_reference id = {
        .guid = node_guid(rows), .type = rows->own.type, .by_port_guid = true};
    struct ibis_node *node =
        ibis_reader_add_node(reader, &id, (uint8_t)rows[count - 1].own.number, rows->line);
    if (node == NULL || !ibis_reader_describe(reader, node, own_name(rows), rows->line))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_port(reader, node, &rows[i]))
            return false;
    return true;
}

/* A row, even a damaged one, or a record of the default form. */
static bool ends_banner(struct ibis_scanner line)
{
    uint16_t width, speed;
    uint64_t guid;
    if (ibis_is_ports_line(line) || ibis_scan_text(&line, "vendid ="))
        return true;
    do {
        struct ibis_scanner ahead = line;
        if (ibis_scan_text(&ahead, "0x") && ibis_scan_hex(&ahead, &guid) &&
            ibis_scan_rate(&ahead, &width, &speed))
            return true;
    } while (ibis_scan_word(&line));
    return false;
}

static bool read_rows(struct ibis_reader *reader, struct ibis_lines lines, struct rows *rows)
{
    struct ibis_scanner line;
    while (ibis_next_line(&lines, &line)) {
        struct row row = {.line = lines.number};
        reader->past_banner = reader->past_banner || ends_banner(line);
        if (!ibis_is_ports_line(line)) {
            if (!(ibis_scan_text(&line, "#") ? ibis_reader_heed(reader, line, row.line)
                                             : ibis_reader_pass_over(reader, &lines, line)))
                return false;
            continue;
        }
        if (!scan_row(line, &row))
            return ibis_fail_at(reader->error, row.line, "not a whole line of --ports; %s",
                                lines.unfinished ? "the file is cut off"
                                                 : "is it cut off, or wrapped?");
        if (rows->count == IBIS_MAX_FABRIC_PORTS)
            return ibis_fail_at(reader->error, row.line, "a fabric holds at most %d ports",
                                IBIS_MAX_FABRIC_PORTS);
        struct row *grown =
            ibis_grow(rows->rows, rows->count, &rows->room, sizeof row, reader->error);
        if (grown == NULL)
            return false;
        rows->rows = grown;
        grown[rows->count++] = row;
    }
    return true;
}

/*
 * ibnetdiscover prints the nodes that it found last first, each from its highest port down. Unless
 * the rows have been put in another order, the last is where it started.
 */
static bool find_start(struct ibis_reader *reader, const struct rows *rows)
{
    const struct ibis_fabric *fabric = reader->fabric;
    uint32_t *last_lines = calloc(fabric->node_count + 1, sizeof *last_lines);
    size_t count = 0, starts = 0;
    bool as_printed = true;
    if (last_lines == NULL)
        return ibis_fail_memory(reader->error);
    for (const struct row *row = rows->rows; row < rows->rows + rows->count; row++)
        if (count == 0 || !same_node(row - 1, row))
            last_lines[count++] = row->line;
        else if (row->line > row[-1].line)
            as_printed = false;
    for (size_t i = 0; i < count; i++) {
        bool reached = false;
        for (unsigned number = 1; number <= fabric->nodes[i]->port_count; number++) {
            const struct ibis_node_port *peer = fabric->nodes[i]->ports[number].peer;
            reached = reached || (peer != NULL && last_lines[peer->node->position] > last_lines[i]);
        }
        if (!reached)
            reader->start = as_printed && ++starts == 1 ? fabric->nodes[i] : NULL;
    }
    free(last_lines);
    return true;
}

bool ibis_read_ports_form(struct ibis_reader *reader, struct ibis_lines lines)
{
    struct rows rows = {0};
    bool sound = read_rows(reader, lines, &rows);
    if (sound && rows.count > 0) {
        join_planes(rows.rows, rows.count);
        qsort(rows.rows, rows.count, sizeof rows.rows[0], compare_rows);
    }
    for (size_t first = 0, next = 0; sound && first < rows.count; first = next) {
        while (next < rows.count && same_node(&rows.rows[first], &rows.rows[next]))
            next++;
        sound = add_node(reader, &rows.rows[first], next - first);
    }
    sound = sound && ibis_reader_resolve(reader) && (rows.count == 0 || find_start(reader, &rows));
    free(rows.rows);
    return sound;
}
