#include "formats/dump/page.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdef";

/* Where `size` more bytes go, or NULL. */
static char *extend(struct ibis_page *page, size_t size)
{
    if (page->failed)
        return NULL;
    if (page->length + size >= page->room) {
        const size_t room = page->length + size + page->length / 2 + 4096;
        char *bytes = page->length + size <= IBIS_MAX_PAGE ? realloc(page->bytes, room) : NULL;
        page->failed = bytes == NULL;
        if (bytes == NULL)
            return NULL;
        page->bytes = bytes;
        page->room = room;
    }
    page->length += size;
    return page->bytes + page->length - size;
}

void ibis_page_add(struct ibis_page *page, const void *bytes, size_t size)
{
    char *at = extend(page, size);
    if (at != NULL)
        memcpy(at, bytes, size);
}

void ibis_page_put(struct ibis_page *page, const char *text)
{
    ibis_page_add(page, text, strlen(text));
}

void ibis_page_format(struct ibis_page *page, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    ibis_page_put(page, line);
}

void ibis_page_decimal(struct ibis_page *page, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + value % 10);
    while ((value /= 10) != 0);
    ibis_page_add(page, digits + first, sizeof digits - first);
}

void ibis_page_hex(struct ibis_page *page, uint64_t value, uint32_t digits)
{
    char text[2 + 16];
    size_t first = sizeof text;
    for (; first > 2 && (value != 0 || sizeof text - first < digits); value >>= 4)
        text[--first] = hex_digits[value & 15];
    text[--first] = 'x';
    text[--first] = '0';
    ibis_page_add(page, text + first, sizeof text - first);
}

void ibis_page_bytes(struct ibis_page *page, const uint8_t *bytes, size_t size)
{
    char *at = extend(page, 2 * size);
    for (size_t i = 0; at != NULL && i < size; i++) {
        at[2 * i] = hex_digits[bytes[i] >> 4];
        at[2 * i + 1] = hex_digits[bytes[i] & 15];
    }
}

void ibis_page_pad(struct ibis_page *page, size_t length)
{
    const size_t spaces = length > page->length ? length - page->length : 0;
    char *at = extend(page, spaces);
    if (at != NULL)
        memset(at, ' ', spaces);
}

void ibis_page_end_line(struct ibis_page *page)
{
    while (page->length > 0 && page->bytes[page->length - 1] == ' ')
        page->length--;
    ibis_page_add(page, "\n", 1);
}

/* The character at `at`, and how many bytes it has: 1 for a byte that is not UTF-8. */
static size_t read_character(const uint8_t *at, const uint8_t *end, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    *character = *at;
    if (*at < 0xc0 || *at > 0xf4 || (size_t)(end - at) < size)
        return 1;
    uint32_t code = *at & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 1;
        code = code << 6 | (at[i] & 0x3fU);
    }
    if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 1;
    *character = code;
    return size;
}

/* Writes another form of the character, or returns false to leave it as it is. */
typedef bool speller(struct ibis_page *page, uint32_t character, size_t size);

static void spell(struct ibis_page *page, const uint8_t *at, const uint8_t *end, speller *other)
{
    while (at < end) {
        uint32_t character = 0;
        const size_t size = read_character(at, end, &character);
        if (!other(page, character, size))
            ibis_page_add(page, at, size);
        at += size;
    }
}

static bool as_latin_1(struct ibis_page *page, uint32_t character, size_t size)
{
    const uint8_t pair[] = {(uint8_t)(0xc0 | character >> 6), (uint8_t)(0x80 | (character & 0x3f))};
    if (size > 1 || character < 0x80)
        return false;
    ibis_page_add(page, pair, sizeof pair);
    return true;
}

void ibis_page_text(struct ibis_page *page, const uint8_t *bytes, size_t size)
{
    spell(page, bytes, bytes + strnlen((const char *)bytes, size), as_latin_1);
}

static void respell(struct ibis_page *page, size_t start, speller *other)
{
    const size_t size = page->length - start;
    uint8_t *before = page->failed ? NULL : malloc(size + 1);
    page->failed = before == NULL;
    if (before == NULL)
        return;
    memcpy(before, page->bytes + start, size);
    page->length = start;
    spell(page, before, before + size, other);
    free(before);
}

void ibis_page_enclose(struct ibis_page *page, size_t start, char opening, char closing)
{
    if (extend(page, 2) == NULL)
        return;
    memmove(page->bytes + start + 1, page->bytes + start, page->length - start - 2);
    page->bytes[start] = opening;
    page->bytes[page->length - 1] = closing;
}

static bool is_plain(const struct ibis_page *page, size_t start)
{
    for (size_t i = start; i < page->length; i++) {
        const uint8_t byte = (uint8_t)page->bytes[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            return false;
    }
    return true;
}

/* Controls, line separators, the marks that reorder text, and the two characters that XML bars. */
static bool as_harmless(struct ibis_page *page, uint32_t character, size_t size)
{
    static const uint32_t unsafe[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
                                         {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069},
                                         {0xfffe, 0xffff}};
    (void)size;
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
        if (character < unsafe[i][0] || character > unsafe[i][1])
            continue;
        ibis_page_format(page, character < 0x100 ? "\\x%02" PRIx32 : "\\u%04" PRIx32, character);
        return true;
    }
    return false;
}

void ibis_page_make_harmless(struct ibis_page *page, size_t start)
{
    if (!is_plain(page, start))
        respell(page, start, as_harmless);
}

static bool as_json(struct ibis_page *page, uint32_t character, size_t size)
{
    (void)size;
    if (character == '"' || character == '\\')
        ibis_page_format(page, "\\%c", (char)character);
    else if (character > 0xffff)
        ibis_page_format(page, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xd7c0 + (character >> 10),
                         0xdc00 + (character & 0x3ff));
    else if (character < ' ' || character > '~')
        ibis_page_format(page, "\\u%04" PRIx32, character);
    else
        return false;
    return true;
}

void ibis_page_quote_json(struct ibis_page *page, size_t start)
{
    if (!is_plain(page, start))
        respell(page, start, as_json);
    ibis_page_enclose(page, start, '"', '"');
}

static bool as_tcl(struct ibis_page *page, uint32_t character, size_t size)
{
    static const char special[] = "\t\n\v\f\r {}[]$;\"\\", escaped[] = "tnvfr {}[]$;\"\\";
    const char *found = size == 1 ? strchr(special, (int)character) : NULL;
    if (found != NULL)
        ibis_page_format(page, "\\%c", escaped[found - special]);
    return found != NULL;
}

/* As an element of a list, in the form that Tcl would choose. */
void ibis_page_quote_tcl(struct ibis_page *page, size_t start)
{
    if (page->failed)
        return;
    bool braces = start == page->length || page->bytes[start] == '{' || page->bytes[start] == '"';
    bool escapes = false, unbalanced = false;
    int64_t depth = 0;
    for (size_t i = start; i < page->length; i++) {
        const char byte = page->bytes[i];
        depth += (byte == '{') - (byte == '}');
        braces |= byte == ' ' || (byte >= '\t' && byte <= '\r') || byte == '[' || byte == '$' ||
                  byte == ';' || byte == '\\';
        escapes |= byte == ']' || byte == '"';
        unbalanced |=
            depth < 0 || (byte == '\\' && (++i == page->length || page->bytes[i] == '\n'));
    }
    if (unbalanced || depth != 0 || (escapes && !braces))
        respell(page, start, as_tcl);
    else if (braces)
        ibis_page_enclose(page, start, '{', '}');
}
