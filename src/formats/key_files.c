#include "formats/key_files.h"

#include "formats/scanner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 1 << 21, MOST_LIDS_OF_A_PORT = 128 };

static const char *const expected[] = {
    [IBIS_GUID_TO_KEY] = "a port's GUID and its key",
    [IBIS_GUID_TO_LID] = "a port's GUID, its first LID and its last",
    [IBIS_NEIGHBORS] = "the two ends of a cable, each as GUID:PORT",
};

static bool add(struct ibis_key_table *table, struct ibis_key_entry entry, struct ibis_error *error)
{
    if (table->count == MOST_ENTRIES)
        return ibis_fail_at(error, entry.line, "more than %d entries", MOST_ENTRIES);
    struct ibis_key_entry *entries =
        ibis_grow(table->entries, table->count, &table->room, sizeof *entries, error);
    if (entries == NULL)
        return false;
    table->entries = entries;
    entries[table->count++] = entry;
    return true;
}

/* Without its 0x, a key could be decimal. */
static bool scan_number(struct ibis_scanner *line, uint64_t *value)
{
    ibis_scan_text(line, ",");
    struct ibis_scanner ahead = *line;
    return ibis_scan_text(&ahead, "0x") && ibis_scan_hex(line, value);
}

static bool scan_port(struct ibis_scanner *line, uint64_t *number)
{
    return ibis_scan_text(line, ":") && ibis_scan_decimal(line, UINT8_MAX, number);
}

static bool is_over(struct ibis_scanner line)
{
    return ibis_scan_end(&line) || ibis_scan_text(&line, "#");
}

static bool read_line(struct ibis_key_table *table, enum ibis_key_file_form form,
                      struct ibis_scanner line, uint32_t number, struct ibis_error *error)
{
    uint64_t guid = 0, port = 0, second = 0, third = 0;
    const bool read =
        scan_number(&line, &guid) && (form != IBIS_NEIGHBORS || scan_port(&line, &port)) &&
        scan_number(&line, &second) && (form != IBIS_NEIGHBORS || scan_port(&line, &third)) &&
        (form != IBIS_GUID_TO_LID || scan_number(&line, &third));
    if (!read || !is_over(line))
        return ibis_fail_at(error, number, "expected %s, in hexadecimal after 0x", expected[form]);
    if (form != IBIS_GUID_TO_LID)
        return add(table, (struct ibis_key_entry){guid, second, number, (uint8_t)port, false},
                   error);
    if (third < second || third > UINT16_MAX || third - second >= MOST_LIDS_OF_A_PORT)
        return ibis_fail_at(error, number, "no port has such a range of LIDs");
    for (uint64_t lid = second; lid <= third; lid++)
        if (!add(table, (struct ibis_key_entry){lid, guid, number, 0, false}, error))
            return false;
    return true;
}

static int compare(const void *left, const void *right)
{
    const struct ibis_key_entry *a = left, *b = right;
    return a->from != b->from ? (a->from < b->from ? -1 : 1) : a->port - b->port;
}

/* Sorts the entries, and makes one of those that repeat. */
static bool settle(struct ibis_key_table *table, enum ibis_key_file_form form,
                   struct ibis_error *error)
{
    if (table->count == 0)
        return true;
    qsort(table->entries, table->count, sizeof *table->entries, compare);
    struct ibis_key_entry *kept = table->entries;
    for (const struct ibis_key_entry *next = kept + 1; next < table->entries + table->count; next++)
        if (compare(kept, next) != 0)
            *++kept = *next;
        else if (kept->to != next->to && form == IBIS_GUID_TO_KEY)
            return ibis_fail_at(error, next->line,
                                "port 0x%016" PRIx64 " has another key in line %" PRIu32,
                                kept->from, kept->line);
        else
            kept->disputed |= kept->to != next->to;
    table->count = (size_t)(kept - table->entries) + 1;
    return true;
}

bool ibis_key_table_parse(struct ibis_key_table *table, enum ibis_key_file_form form,
                          const char *text, size_t size, struct ibis_error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (size > 0 && memchr(text, '\0', size) != NULL)
        return ibis_refuse(error, "it is not text; save UTF-16 as UTF-8");
    const size_t marked = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
    struct ibis_lines lines = {.rest = {text + marked * strlen(mark), text + size}};
    for (struct ibis_scanner line; ibis_next_line(&lines, &line);) {
        const bool is_title = table->count == 0 &&
                              memmem(line.at, (size_t)(line.end - line.at), "0x", 2) == NULL &&
                              memmem(line.at, (size_t)(line.end - line.at), "0X", 2) == NULL;
        if (!is_title && !is_over(line) && !read_line(table, form, line, lines.number, error))
            return false;
    }
    return settle(table, form, error);
}

const struct ibis_key_entry *ibis_key_table_find(const struct ibis_key_table *table, uint64_t from,
                                                 uint8_t port)
{
    const struct ibis_key_entry wanted = {.from = from, .port = port};
    return table->count > 0 ? bsearch(&wanted, table->entries, table->count, sizeof wanted, compare)
                            : NULL;
}

void ibis_key_table_clear(struct ibis_key_table *table)
{
    free(table->entries);
    *table = (struct ibis_key_table){0};
}
