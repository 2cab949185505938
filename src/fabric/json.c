#include "fabric/json.h"

#include "fabric/scanner.h"

struct cursor {
    const char *at, *end;
    uint32_t line;
};

/* The next character outside strings, or 0 at the end. */
static char next_mark(struct cursor *cursor)
{
    bool quoted = false;
    while (cursor->at < cursor->end) {
        const char c = *cursor->at++;
        if (c == '\n')
            cursor->line++;
        else if (c == '"')
            quoted = !quoted;
        else if (!quoted && c != '\0')
            return c;
        else if (c == '\\' && cursor->at < cursor->end)
            cursor->at++;
    }
    return 0;
}

/* A parsed value takes many times the memory of its text, so this comes first. */
static bool is_within_limits(const char *text, size_t size, struct ibis_error *error)
{
    struct cursor cursor = {text, text + size, 1};
    int32_t depth = 0, values = 0;
    for (char c; (c = next_mark(&cursor)) != 0 && depth >= 0;) {
        if ((c == '{' || c == '[') && ++depth > IBIS_MAX_JSON_DEPTH)
            return ibis_fail_at(error, cursor.line, "nested more than %d deep",
                                IBIS_MAX_JSON_DEPTH);
        if (c == '}' || c == ']')
            depth--;
        if ((c == ',' || c == '}' || c == ']') && ++values > IBIS_MAX_JSON_VALUES)
            return ibis_fail_at(error, cursor.line, "more than %d values", IBIS_MAX_JSON_VALUES);
    }
    return true;
}

json_t *ibis_json_parse(const char *text, size_t size, struct ibis_error *error)
{
    if (!is_within_limits(text, size, error))
        return NULL;
    json_error_t problem;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (root != NULL)
        return root;
    /* The message quotes the file. */
    for (char *at = problem.text; *at != '\0'; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    const bool cut = json_error_code(&problem) == json_error_premature_end_of_input;
    ibis_fail_at(error, (uint32_t)problem.line, "bad JSON: %s%s", problem.text,
                 cut ? "; the file is cut off" : "");
    return NULL;
}

/* Jansson keeps members in the order of the text, so the cursor can keep step. */
static bool number_lines(json_t *value, struct cursor *cursor)
{
    const char *key;
    size_t index;
    json_t *member;
    json_array_foreach (value, index, member)
        if (!number_lines(member, cursor))
            return false;
    if (!json_is_object(value))
        return true;
    for (char c = ' '; c != '{' && c != 0;)
        c = next_mark(cursor);
    const uint32_t line = cursor->line;
    json_object_foreach (value, key, member)
        if (!number_lines(member, cursor))
            return false;
    return json_object_set_new(value, IBIS_JSON_LINE, json_integer(line)) == 0;
}

bool ibis_json_number_lines(const char *text, size_t size, json_t *root, struct ibis_error *error)
{
    return number_lines(root, &(struct cursor){text, text + size, 1}) || ibis_fail_memory(error);
}
