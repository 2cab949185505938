/* The fields of an attribute: as lines for people, as a Tcl dict, and as JSON. */
#include "formats/dump/view.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/param.h>

enum { INDENT = 4, GAP = 2, BITS_IN_LINE = 128, ENTRIES_IN_LINE = 16 };

static void write_layout(struct ibis_page *page, const struct ibis_record *record,
                         const struct ibis_layout *layout, uint32_t base,
                         enum ibis_notation notation);

size_t ibis_begin_member(struct ibis_members *members, const char *name)
{
    struct ibis_page *page = members->page;
    const bool json = members->notation == IBIS_JSON;
    if (members->count++ > 0)
        ibis_page_put(page, json ? ", " : " ");
    if (name != NULL) {
        ibis_page_add(page, "\"", json);
        ibis_page_put(page, name);
        ibis_page_put(page, json ? "\": " : " ");
    }
    return page->length;
}

void ibis_end_member(const struct ibis_members *members, size_t start, const char *brackets)
{
    if (members->notation == IBIS_TCL)
        ibis_page_quote_tcl(members->page, start);
    else if (brackets[0] == '"')
        ibis_page_quote_json(members->page, start);
    else if (brackets[0] != '\0')
        ibis_page_enclose(members->page, start, brackets[0], brackets[1]);
}

bool ibis_record_has(const struct ibis_record *record, const struct ibis_field *field)
{
    const uint32_t end =
        field->offset + (ibis_field_entries(field) - 1) * field->stride + field->width;
    return end <= 8 * record->size &&
           (field->condition_count == 0 || ibis_field_present(field, record->data, 0));
}

static bool shows(const struct ibis_record *record, const struct ibis_field *field, uint32_t base,
                  bool nested)
{
    return nested ? ibis_field_present(field, record->data, base) : ibis_record_has(record, field);
}

/* Whether a name, such as 256 or 2.5, is a number to JSON. */
static bool is_numeral(const char *name)
{
    static const char digits[] = "0123456789";
    const size_t whole = strspn(name, digits);
    const size_t fraction = name[whole] == '.' ? strspn(name + whole + 1, digits) : 0;
    return whole > 0 && (whole == 1 || name[0] != '0') &&
           name[fraction > 0 ? whole + 1 + fraction : whole] == '\0';
}

/* The names that make up the value; none if it has bits without one. */
static size_t find_names(const struct ibis_field *field, uint64_t value, const char *names[64])
{
    for (size_t i = 0; i < field->constant_count; i++) {
        names[0] = field->constants[i].name.text;
        if (field->constants[i].value == value)
            return 1;
    }
    size_t count = 0;
    for (size_t i = 0; field->flags && i < field->constant_count; i++) {
        const uint64_t bits = field->constants[i].value;
        if (bits != 0 && (value & bits) == bits) {
            names[count++] = field->constants[i].name.text;
            value &= ~bits;
        }
    }
    return value == 0 ? count : 0;
}

/* The writers of values return the brackets that these need in JSON. */
static const char *write_number(struct ibis_page *page, const struct ibis_field *field,
                                uint64_t value, enum ibis_notation notation, bool for_people)
{
    const bool guid = field->type == IBIS_TYPE_GUID || field->type == IBIS_TYPE_KEY;
    const char *names[64];
    const size_t count = find_names(field, value, names);
    if (count == 0) {
        if (guid || (for_people && field->type == IBIS_TYPE_HEX))
            ibis_page_hex(page, value, guid ? 16 : (field->width + 3) / 4);
        else
            ibis_page_decimal(page, value);
        return guid ? "\"\"" : "";
    }
    const bool numeral = count == 1 && !guid && is_numeral(names[0]);
    if (numeral || !field->flags) {
        ibis_page_put(page, names[0]);
        return numeral ? "" : "\"\"";
    }
    struct ibis_members items = {page, notation, 0};
    for (size_t i = 0; i < count; i++) {
        const size_t start = ibis_begin_member(&items, NULL);
        ibis_page_put(page, names[i]);
        ibis_end_member(&items, start, "\"\"");
    }
    return "[]";
}

static bool is_masked(const struct ibis_record *record, const struct ibis_field *field,
                      uint32_t offset)
{
    return field->type == IBIS_TYPE_KEY && ibis_bits_get(record->data, offset, field->width) !=
                                               ibis_bits_get(record->hidden, offset, field->width);
}

static const char *write_entry(struct ibis_page *page, const struct ibis_record *record,
                               const struct ibis_field *field, uint32_t offset,
                               enum ibis_notation notation, bool for_people)
{
    const uint8_t *bytes = record->data + offset / 8;
    char gid[INET6_ADDRSTRLEN];
    if (field->type == IBIS_TYPE_LAYOUT) {
        write_layout(page, record, field->layout, offset, notation);
        return "{}";
    }
    if (is_masked(record, field, offset))
        ibis_page_put(page, "masked");
    else if (ibis_field_is_number(field))
        return write_number(page, field, ibis_bits_get(record->data, offset, field->width),
                            notation, for_people);
    else if (field->type == IBIS_TYPE_GID)
        ibis_page_put(page, inet_ntop(AF_INET6, bytes, gid, sizeof gid));
    else if (field->type == IBIS_TYPE_STRING)
        ibis_page_text(page, bytes, field->width / 8);
    else
        ibis_page_bytes(page, bytes, field->width / 8);
    return "\"\"";
}

static const char *write_array(struct ibis_page *page, const struct ibis_record *record,
                               const struct ibis_field *field, uint32_t offset,
                               enum ibis_notation notation)
{
    struct ibis_members items = {page, notation, 0};
    for (uint32_t i = 0; i < field->count; i++) {
        const size_t start = ibis_begin_member(&items, NULL);
        ibis_end_member(
            &items, start,
            write_entry(page, record, field, offset + i * field->stride, notation, false));
    }
    return "[]";
}

static void write_layout(struct ibis_page *page, const struct ibis_record *record,
                         const struct ibis_layout *layout, uint32_t base,
                         enum ibis_notation notation)
{
    struct ibis_members members = {page, notation, 0};
    for (size_t i = 0; i < layout->field_count && !page->failed; i++) {
        const struct ibis_field *field = &layout->fields[i];
        if (!shows(record, field, base, layout != record->layout))
            continue;
        const size_t start = ibis_begin_member(&members, field->name.text);
        const uint32_t offset = base + field->offset;
        ibis_end_member(&members, start,
                        field->count != 0
                            ? write_array(page, record, field, offset, notation)
                            : write_entry(page, record, field, offset, notation, false));
    }
}

void ibis_record_write_members(struct ibis_page *page, const struct ibis_record *record,
                               enum ibis_notation notation)
{
    write_layout(page, record, record->layout, 0, notation);
}

static bool is_blank(const struct ibis_record *record, const struct ibis_field *field,
                     uint32_t base)
{
    for (uint32_t i = 0; i < ibis_field_entries(field); i++) {
        const uint32_t offset = base + field->offset + i * field->stride;
        const uint32_t width = field->type == IBIS_TYPE_STRING ? 8 : field->width;
        for (size_t k = 0; field->layout != NULL && k < field->layout->field_count; k++)
            if (ibis_field_present(&field->layout->fields[k], record->data, offset) &&
                !is_blank(record, &field->layout->fields[k], offset))
                return false;
        for (uint32_t bit = 0; field->layout == NULL && bit < width; bit += 8)
            if (ibis_bits_get(record->data, offset + bit, MIN(8, width - bit)) != 0 ||
                is_masked(record, field, offset))
                return false;
    }
    return true;
}

/* A variant that zeros would not have says something by being there. */
static bool tells_nothing(const struct ibis_record *record, const struct ibis_field *field)
{
    static const uint8_t zeros[IBIS_MAX_DATA];
    const char *name = field->name.text;
    return is_blank(record, field, 0) &&
           (field->condition_count == 0 ||
            ibis_layout_field(record->layout, name, strlen(name), zeros, 0) != NULL);
}

/* The lines are gone through twice: for the width of their names, and to write them. */
struct lines {
    struct ibis_page *page;
    const struct ibis_record *record;
    bool telling, measuring;
    size_t name_width;
};

/* The fields that lead to a nested one. */
struct path {
    const struct path *outer;
    const char *name;
};

static void write_path(struct ibis_page *page, const struct path *path)
{
    if (path->outer != NULL) {
        write_path(page, path->outer);
        ibis_page_put(page, ".");
    }
    ibis_page_put(page, path->name);
}

static void write_line(struct lines *lines, const struct path *path, const struct ibis_field *field,
                       uint32_t base, uint32_t first, uint32_t after)
{
    struct ibis_page *page = lines->page;
    const size_t start = page->length;
    ibis_page_pad(page, start + INDENT);
    write_path(page, path);
    if (field->count != 0) {
        ibis_page_put(page, ".");
        ibis_page_decimal(page, first);
    }
    if (lines->measuring) {
        lines->name_width = MAX(lines->name_width, page->length - start);
        page->length = start;
        return;
    }
    ibis_page_pad(page, start + lines->name_width + GAP);
    const size_t values = page->length;
    for (uint32_t i = first; i < after; i++) {
        ibis_page_add(page, " ", i > first);
        write_entry(page, lines->record, field, base + field->offset + i * field->stride, IBIS_TCL,
                    true);
    }
    ibis_page_make_harmless(page, values);
    ibis_page_end_line(page);
}

static void write_lines(struct lines *lines, const struct ibis_layout *layout, uint32_t base,
                        const struct path *outer)
{
    for (size_t i = 0; i < layout->field_count && !lines->page->failed; i++) {
        const struct ibis_field *field = &layout->fields[i];
        const struct path path = {outer, field->name.text};
        if (!shows(lines->record, field, base, outer != NULL) ||
            (lines->telling && outer == NULL && tells_nothing(lines->record, field)))
            continue;
        if (field->layout != NULL && field->count == 0) {
            write_lines(lines, field->layout, base + field->offset, &path);
            continue;
        }
        const uint32_t entries = ibis_field_entries(field);
        const uint32_t step =
            field->layout != NULL ? 1 : MAX(1, MIN(ENTRIES_IN_LINE, BITS_IN_LINE / field->width));
        for (uint32_t first = 0; first < entries; first += step)
            write_line(lines, &path, field, base, first, MIN(first + step, entries));
    }
}

void ibis_record_write_lines(struct ibis_page *page, const struct ibis_record *record, bool telling)
{
    struct lines lines = {page, record, telling, .measuring = true};
    write_lines(&lines, record->layout, 0, NULL);
    lines.measuring = false;
    if (lines.name_width > 0)
        write_lines(&lines, record->layout, 0, NULL);
}
