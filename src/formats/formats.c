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

static void write_json(const void *fabric, FILE *out)
{
    ibis_fabric_write_json(fabric, out);
}

bool ibis_fabric_save(const struct ibis_fabric *fabric, const char *path, struct ibis_error *error)
{
    return ibis_file_write(path, write_json, fabric, error);
}
