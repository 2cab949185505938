#include "formats/scanner.h"

#include "fabric/rates.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ibis_next_line(struct ibis_lines *lines, struct ibis_scanner *line)
{
    const char *at = lines->rest.at, *const end = lines->rest.end;
    if (at == end)
        return false;
    line->at = lines->start = at;
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    line->end = at;
    lines->unfinished = at == end;
    /* A terminal log may end its lines with CR CR LF. */
    if (end - at >= 3 && memcmp(at, "\r\r\n", 3) == 0)
        at += 3;
    else if (end - at >= 2 && memcmp(at, "\r\n", 2) == 0)
        at += 2;
    else if (at < end)
        at++;
    lines->rest.at = at;
    lines->number++;
    for (unsigned i = 0; i < lines->margin; i++)
        ibis_scan_word(line);
    return true;
}

bool ibis_fail_at(struct ibis_error *error, uint32_t line, const char *format, ...)
{
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ibis_fail(error, IBIS_FAULT_ARGUMENT, "line %u: %s", line, text);
}

/* `at` follows the ESC [ of a terminal's control sequence. */
static const char *after_control(const char *at, const char *end)
{
    while (at < end && *at >= ' ' && *at < '@')
        at++;
    return at < end ? at + 1 : at;
}

/* Text from a web page or a mail has no-break spaces, and a terminal's log has colours. */
static const char *after_spaces(const char *at, const char *end)
{
    for (;;) {
        if (at < end && (*at == ' ' || *at == '\t' || *at == '\f'))
            at++;
        else if (end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0)
            at += 2;
        else if (end - at >= 2 && memcmp(at, "\033[", 2) == 0)
            at = after_control(at + 2, end);
        else
            return at;
    }
}

/* Not tolower, which follows the locale. */
static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool ibis_scan_end(struct ibis_scanner *scanner)
{
    scanner->at = after_spaces(scanner->at, scanner->end);
    return scanner->at == scanner->end;
}

bool ibis_scan_word(struct ibis_scanner *scanner)
{
    if (ibis_scan_end(scanner))
        return false;
    while (scanner->at < scanner->end && after_spaces(scanner->at, scanner->end) == scanner->at)
        scanner->at++;
    return true;
}

bool ibis_scan_text(struct ibis_scanner *scanner, const char *text)
{
    const char *at = after_spaces(scanner->at, scanner->end);
    for (; *text != '\0'; text++) {
        if (*text == ' ')
            at = after_spaces(at, scanner->end);
        else if (at == scanner->end || lower(*at++) != lower(*text))
            return false;
    }
    scanner->at = at;
    return true;
}

static bool scan_digits(struct ibis_scanner *scanner, unsigned base, uint64_t max, uint64_t *value)
{
    const char *const first = after_spaces(scanner->at, scanner->end), *at = first;
    uint64_t sum = 0;
    for (; at < scanner->end; at++) {
        const int c = lower(*at);
        const unsigned digit = c >= '0' && c <= '9'   ? (unsigned)(c - '0')
                               : c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10)
                                                      : base;
        if (digit >= base)
            break;
        if (digit > max || sum > (max - digit) / base)
            return false;
        sum = sum * base + digit;
    }
    if (at == first)
        return false;
    scanner->at = at;
    *value = sum;
    return true;
}

bool ibis_scan_decimal(struct ibis_scanner *scanner, uint64_t max, uint64_t *value)
{
    return scan_digits(scanner, 10, max, value);
}

bool ibis_scan_hex(struct ibis_scanner *scanner, uint64_t *value)
{
    struct ibis_scanner ahead = *scanner;
    ibis_scan_text(&ahead, "0x");
    if (!scan_digits(&ahead, 16, UINT64_MAX, value))
        return false;
    *scanner = ahead;
    return true;
}

bool ibis_scan_term(struct ibis_scanner *scanner, const struct ibis_term *terms, uint16_t *code)
{
    const struct ibis_scanner start = *scanner;
    for (; terms->name != NULL; terms++) {
        struct ibis_scanner ahead = start;
        if (ibis_scan_text(&ahead, terms->name) && ahead.at > scanner->at) {
            *scanner = ahead;
            *code = terms->code;
        }
    }
    return scanner->at > start.at;
}

bool ibis_scan_quoted(struct ibis_scanner *scanner, char quote, struct ibis_scanner *inside)
{
    const char *first = after_spaces(scanner->at, scanner->end);
    if (first == scanner->end || *first++ != quote)
        return false;
    const char *last = memrchr(first, quote, (size_t)(scanner->end - first));
    if (last == NULL)
        return false;
    *inside = (struct ibis_scanner){first, last};
    scanner->at = last + 1;
    return true;
}

bool ibis_scan_rate(struct ibis_scanner *scanner, uint16_t *width, uint16_t *speed)
{
    struct ibis_scanner ahead = *scanner;
    *width = *speed = 0;
    if (!(ibis_scan_term(&ahead, ibis_widths, width) || ibis_scan_text(&ahead, "??")) ||
        !(ibis_scan_term(&ahead, ibis_speeds, speed) || ibis_scan_text(&ahead, "???")) ||
        (ahead.at < ahead.end && *ahead.at >= '0' && *ahead.at <= '9'))
        return false;
    *scanner = ahead;
    return true;
}

bool ibis_scan_node_id(const char *text, uint64_t *guid, uint32_t *instance)
{
    struct ibis_scanner scanner = {text, text + strlen(text)};
    uint64_t number = 0;
    const bool sound =
        ibis_scan_text(&scanner, "0x") && scan_digits(&scanner, 16, UINT64_MAX, guid) &&
        (!ibis_scan_text(&scanner, "#") || ibis_scan_decimal(&scanner, IBIS_MAX_NODES, &number));
    *instance = (uint32_t)number;
    return sound && ibis_scan_end(&scanner);
}
