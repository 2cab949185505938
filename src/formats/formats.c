#include "formats/file.h"
#include "formats/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct ibis_node_words ibis_node_words[] = {
    {IBIS_CA, "H", "Ca", "caguid", "CA"},
    {IBIS_SWITCH, "S", "Switch", "switchguid", "SW"},
    {IBIS_ROUTER, "R", "Rt", "rtguid", "RT"},
    {0, NULL, NULL, NULL, NULL},
};

static const char *after_spaces(const char *at, const char *end)
{
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at;
}

/* A prompt may start with a brace too, but no string follows that. */
bool ibis_begins_json(struct ibis_scanner text)
{
    const char *first = after_spaces(text.at, text.end);
    if (first == text.end || *first != '{')
        return false;
    const char *second = after_spaces(first + 1, text.end);
    return second == text.end || *second == '"' || *second == '}';
}

/* Only at the start of a line, since a node in a text form may be called anything. */
bool ibis_names_our_format(struct ibis_scanner text)
{
    struct ibis_lines lines = {.rest = text};
    struct ibis_scanner line;
    while (ibis_next_line(&lines, &line)) {
        ibis_scan_text(&line, "{");
        if (ibis_scan_text(&line, "\"format\" : \"" IBIS_FORMAT_NAME "\""))
            return true;
    }
    return false;
}

static bool has_too_many_lines(struct ibis_scanner text)
{
    struct ibis_lines lines = {.rest = text};
    struct ibis_scanner line;
    while (text.end - text.at > IBIS_MAX_LINES && ibis_next_line(&lines, &line))
        if (lines.number > IBIS_MAX_LINES)
            return true;
    return false;
}

struct ibis_fabric *ibis_fabric_parse(const uint8_t *bytes, size_t size, struct ibis_error *error)
{
    const char *text = (const char *)bytes;
    if (memchr(text, '\0', size) != NULL) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "it holds NUL bytes, so it is not text; unpack it, or save UTF-16 as UTF-8");
        return NULL;
    }
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    const struct ibis_scanner whole = {text, text + size};
    if (has_too_many_lines(whole)) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "more than %d lines", IBIS_MAX_LINES);
        return NULL;
    }
    if (ibis_begins_json(whole) || ibis_names_our_format(whole))
        return ibis_fabric_read_json(text, size, error);
    return ibis_fabric_read_text(text, size, error);
}

struct ibis_fabric *ibis_fabric_load(const char *path, struct ibis_error *error)
{
    size_t size = 0;
    char *text = ibis_file_read(path, &size, error);
    struct ibis_fabric *fabric =
        text != NULL ? ibis_fabric_parse((const uint8_t *)text, size, error) : NULL;
    free(text);
    return fabric;
}

char *ibis_fabric_text(const struct ibis_fabric *fabric, bool json, struct ibis_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out != NULL) {
        (json ? ibis_fabric_write_json : ibis_fabric_write_text)(fabric, out);
        const bool written = !ferror(out);
        if (fclose(out) == 0 && written && text != NULL)
            return text;
    }
    free(text);
    ibis_fail_memory(error);
    return NULL;
}

bool ibis_fabric_save(const struct ibis_fabric *fabric, const char *path, struct ibis_error *error)
{
    char *text = ibis_fabric_text(fabric, true, error);
    const bool saved = text != NULL && ibis_file_save(path, text, strlen(text), error);
    free(text);
    return saved;
}
