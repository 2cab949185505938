#include "fabric/formats.h"

#include <ctype.h>
#include <string.h>

const struct ibis_node_words ibis_node_words[] = {
    {IBIS_CA, "H", "Ca", "caguid", "CA"},
    {IBIS_SWITCH, "S", "Switch", "switchguid", "SW"},
    {IBIS_ROUTER, "R", "Rt", "rtguid", "RT"},
    {0, NULL, NULL, NULL, NULL},
};

static size_t skip_spaces(const char *text, size_t size, size_t at)
{
    while (at < size && isspace((unsigned char)text[at]))
        at++;
    return at;
}

struct ibis_fabric *ibis_fabric_read(const char *text, size_t size, struct ibis_error *error)
{
    if (memchr(text, '\0', size) != NULL) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "it holds NUL bytes, so it is not text; unpack it, or save UTF-16 as UTF-8");
        return NULL;
    }
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    /* A prompt may start with a brace too, but no string follows that. */
    const size_t first = skip_spaces(text, size, 0), second = skip_spaces(text, size, first + 1);
    if (first < size && text[first] == '{' && (second == size || strchr("\"}", text[second])))
        return ibis_fabric_read_json(text, size, error);
    return ibis_fabric_read_text(text, size, error);
}
