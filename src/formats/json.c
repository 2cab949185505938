#include "formats/json.h"

#include "formats/file.h"
#include "formats/scanner.h"

#include <string.h>

/* The next bracket, comma or colon outside strings, or 0 at the end. */
static char next_mark(struct ibis_json_text *text)
{
    bool quoted = false;
    while (text->at < text->end) {
        const char c = *text->at++;
        if (c == '\n') {
            text->line++;
            quoted = false;
        } else if (c == '"') {
            quoted = !quoted;
        } else if (quoted) {
            text->at += c == '\\' && text->at < text->end && *text->at != '\n';
        } else if (c == ',' || c == ':' || c == '[' || c == ']' || c == '{' || c == '}') {
            return c;
        }
    }
    return 0;
}

/* The first character that is no space, or 0 at the end. */
static char peek(struct ibis_json_text *text)
{
    for (; text->at < text->end; text->at++) {
        if (*text->at == '\n')
            text->line++;
        else if (*text->at != ' ' && *text->at != '\t' && *text->at != '\r')
            return *text->at;
    }
    return 0;
}

static bool track_depth(const struct ibis_json_text *text, char mark, int32_t *depth,
                        struct ibis_error *error)
{
    *depth += (mark == '{' || mark == '[') - (mark == '}' || mark == ']');
    return *depth <= IBIS_MAX_JSON_DEPTH ||
           ibis_fail_at(error, text->line, "nested more than %d deep", IBIS_MAX_JSON_DEPTH);
}

static json_t *load(struct ibis_json_text text, size_t flags, struct ibis_error *error)
{
    json_error_t problem;
    json_t *value =
        json_loadb(text.at, (size_t)(text.end - text.at), flags | JSON_REJECT_DUPLICATES, &problem);
    if (value != NULL)
        return value;
    if (problem.line < 1) {
        ibis_fail_memory(error);
        return NULL;
    }
    /* The message quotes the file. */
    for (char *at = problem.text; *at != '\0'; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    ibis_fail_at(error, text.line + (uint32_t)problem.line - 1, "bad JSON: %s", problem.text);
    return NULL;
}

/* The bytes that what a mark brings takes in Jansson, and in a copy or two of the caller's. */
static uint64_t weight_of(char mark)
{
    return mark == '{' ? 700 : mark == '[' || mark == ':' ? 350 : mark == ',' ? 200 : 0;
}

json_t *ibis_json_parse(const char *text, size_t size, struct ibis_error *error)
{
    const struct ibis_json_text whole = {text, text + size, 1};
    struct ibis_json_text rest = whole;
    int32_t depth = 0, deepest = 0, values = 0;
    uint64_t weight = 0;
    for (char mark; depth >= 0 && (mark = next_mark(&rest)) != 0;) {
        if (!track_depth(&rest, mark, &depth, error))
            return NULL;
        deepest = depth > deepest ? depth : deepest;
        weight += weight_of(mark);
        if ((mark == ',' || mark == '}' || mark == ']') && ++values > IBIS_MAX_JSON_VALUES) {
            ibis_fail_at(error, rest.line, "more than %d values", IBIS_MAX_JSON_VALUES);
            return NULL;
        }
    }
    /* A script may come to hold the text once at each level. */
    weight += (uint64_t)size * (uint64_t)(deepest + 2);
    return ibis_memory_suffices(weight, error) ? load(whole, 0, error) : NULL;
}

/* Takes one key or value and the mark after it, which must be among `marks`. 0 on failure. */
static char next_piece(struct ibis_json_text *rest, const char *marks, struct ibis_json_text *piece,
                       struct ibis_error *error)
{
    peek(rest);
    *piece = *rest;
    int32_t depth = 1;
    for (char mark; (mark = next_mark(rest)) != 0;) {
        if (depth == 1 && mark != '{' && mark != '[') {
            piece->end = rest->at - 1;
            if (strchr(marks, mark) != NULL)
                return mark;
            ibis_fail_at(error, rest->line, "bad JSON: unexpected '%c'", mark);
            return 0;
        }
        if (!track_depth(rest, mark, &depth, error))
            return 0;
    }
    ibis_fail_at(error, rest->line, "bad JSON: the file is cut off, or lacks a bracket or a quote");
    return 0;
}

/* Jansson keeps members in the order of the text, so `text` can keep step. */
static bool number_lines(json_t *value, struct ibis_json_text *text)
{
    const char *key;
    size_t index;
    json_t *member;
    json_array_foreach (value, index, member)
        if (!number_lines(member, text))
            return false;
    if (!json_is_object(value))
        return true;
    for (char mark = ' '; mark != '{' && mark != 0;)
        mark = next_mark(text);
    const uint32_t line = text->line;
    json_object_foreach (value, key, member)
        if (!number_lines(member, text))
            return false;
    return json_object_set_new(value, IBIS_JSON_LINE, json_integer(line)) == 0;
}

/* `*room` is how much text may still be parsed. */
static json_t *load_piece(struct ibis_json_text piece, ptrdiff_t *room, struct ibis_error *error)
{
    if ((*room -= piece.end - piece.at) < 0) {
        ibis_fail_at(error, piece.line, "a record of more than %d MiB", IBIS_MAX_JSON_RECORD >> 20);
        return NULL;
    }
    json_t *value = load(piece, JSON_DECODE_ANY, error);
    if (value == NULL || number_lines(value, &piece))
        return value;
    json_decref(value);
    ibis_fail_memory(error);
    return NULL;
}

static bool add_member(json_t *object, const char *key, struct ibis_json_text piece,
                       struct ibis_json_array *arrays, ptrdiff_t *room, struct ibis_error *error)
{
    if (key == NULL || json_object_get(object, key) != NULL)
        return ibis_fail_at(error, piece.line, "bad JSON: a key must be a string, and occur once");
    const bool is_array = peek(&piece) == '[';
    for (; is_array && arrays->key != NULL; arrays++)
        if (strcmp(arrays->key, key) == 0)
            arrays->rest = (struct ibis_json_text){piece.at + 1, piece.end, piece.line};
    json_t *value = is_array ? json_array() : load_piece(piece, room, error);
    return (is_array || value != NULL) &&
           (json_object_set_new(object, key, value) == 0 || ibis_fail_memory(error));
}

json_t *ibis_json_outline(struct ibis_json_text *text, struct ibis_json_array *arrays,
                          struct ibis_error *error)
{
    if (peek(text) != '{') {
        ibis_fail_at(error, text->line, "bad JSON: expected '{'");
        return NULL;
    }
    text->at++;
    json_t *object = json_pack("{sI}", IBIS_JSON_LINE, (json_int_t)text->line);
    bool sound = object != NULL || ibis_fail_memory(error);
    ptrdiff_t room = IBIS_MAX_JSON_RECORD;
    for (char mark = peek(text); sound && mark != '}';) {
        struct ibis_json_text piece;
        json_t *key = next_piece(text, ":", &piece, error) ? load_piece(piece, &room, error) : NULL;
        if (key != NULL)
            mark = next_piece(text, ",}", &piece, error);
        sound = key != NULL && mark != 0 &&
                add_member(object, json_string_value(key), piece, arrays, &room, error);
        json_decref(key);
    }
    if (sound)
        return object;
    json_decref(object);
    return NULL;
}

bool ibis_json_next_record(struct ibis_json_array *array, json_t **record, struct ibis_error *error)
{
    struct ibis_json_text piece;
    *record = NULL;
    if (peek(&array->rest) == 0 || *array->rest.at == ']')
        return true;
    if (next_piece(&array->rest, ",]", &piece, error) != 0)
        *record = load_piece(piece, &(ptrdiff_t){IBIS_MAX_JSON_RECORD}, error);
    return *record != NULL;
}
