#include "formats/json.h"

#include "formats/file.h"
#include "formats/scanner.h"

#include <string.h>

struct ibis_json_text {
    const char *at, *end;
    uint32_t line;
};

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

char ibis_json_peek(struct ibis_json_stream *stream)
{
    struct ibis_input *input = stream->input;
    while (stream->sound && (stream->sound = ibis_input_want(input, 1, stream->error)) &&
           input->window.at < input->window.end) {
        const char c = *input->window.at;
        if (c != '\n' && c != ' ' && c != '\t' && c != '\r')
            return (char)(c != 0 ? c : '?');
        input->line += c == '\n';
        input->window.at++;
    }
    return 0;
}

static bool unexpected(struct ibis_json_stream *stream, char found)
{
    const uint32_t line = stream->input->line + 1;
    if (stream->sound && found == 0)
        ibis_fail_at(stream->error, line,
                     "bad JSON: the file is cut off, or lacks a bracket or a quote");
    else if (stream->sound)
        ibis_fail_at(stream->error, line, "bad JSON: unexpected '%c'",
                     found > ' ' && found <= '~' ? found : '?');
    return stream->sound = false;
}

/* Takes the text of a key or value, up to the mark that follows it. */
static bool take_text(struct ibis_json_stream *stream, struct ibis_json_text *piece)
{
    struct ibis_input *input = stream->input;
    if (ibis_json_peek(stream) == 0 ||
        !(stream->sound = ibis_input_want(input, IBIS_MAX_JSON_RECORD + 1, stream->error)))
        return unexpected(stream, 0);
    const bool is_cut = input->window.end - input->window.at > IBIS_MAX_JSON_RECORD;
    struct ibis_json_text rest = {
        input->window.at, is_cut ? input->window.at + IBIS_MAX_JSON_RECORD : input->window.end,
        input->line + 1};
    *piece = rest;
    int32_t depth = 1;
    for (char mark; (mark = next_mark(&rest)) != 0;) {
        if (depth == 1 && mark != '{' && mark != '[') {
            piece->end = input->window.at = rest.at - 1;
            input->line = rest.line - 1;
            return true;
        }
        if (!track_depth(&rest, mark, &depth, stream->error))
            return stream->sound = false;
    }
    if (is_cut)
        return stream->sound =
                   ibis_fail_at(stream->error, piece->line, "a record of more than %d MiB",
                                IBIS_MAX_JSON_RECORD >> 20);
    input->line = rest.line - 1;
    return unexpected(stream, 0);
}

json_t *ibis_json_take(struct ibis_json_stream *stream)
{
    struct ibis_json_text piece;
    json_t *value = take_text(stream, &piece) ? load(piece, JSON_DECODE_ANY, stream->error) : NULL;
    stream->sound =
        value != NULL && (number_lines(value, &piece) || ibis_fail_memory(stream->error));
    if (stream->sound)
        return value;
    json_decref(value);
    return NULL;
}

bool ibis_json_plain(struct ibis_json_stream *stream, size_t longest, struct ibis_scanner *text)
{
    struct ibis_input *input = stream->input;
    if (ibis_json_peek(stream) != '"')
        return ibis_json_peek(stream) == 0 && unexpected(stream, 0);
    for (size_t length = 1; length <= longest + 1; length++) {
        if (input->window.at + length == input->window.end &&
            !((stream->sound = ibis_input_want(input, length + 1, stream->error)) &&
              input->window.at + length < input->window.end))
            return unexpected(stream, 0);
        const char c = input->window.at[length];
        if (c == '"') {
            *text = (struct ibis_scanner){input->window.at + 1, input->window.at + length};
            input->window.at += length + 1;
            return true;
        }
        if (c < ' ' || c > '~' || c == '\\')
            break;
    }
    return false;
}

bool ibis_json_number(struct ibis_json_stream *stream, uint64_t max, uint64_t *number)
{
    enum { LONGEST_NUMBER = 32 };
    if (ibis_json_peek(stream) == 0)
        return unexpected(stream, 0);
    return (stream->sound = ibis_input_want(stream->input, LONGEST_NUMBER, stream->error)) &&
           ibis_scan_decimal(&stream->input->window, max, number);
}

bool ibis_json_skip(struct ibis_json_stream *stream)
{
    const char first = ibis_json_peek(stream);
    if (first != '{' && first != '[')
        json_decref(ibis_json_take(stream));
    else
        for (struct ibis_json_list list = {0}; ibis_json_next(stream, &list);)
            json_decref(ibis_json_take(stream));
    return stream->sound;
}

static bool take_key(struct ibis_json_stream *stream, struct ibis_json_list *list)
{
    struct ibis_scanner text;
    char next = ibis_json_peek(stream);
    if (ibis_json_plain(stream, sizeof list->key - 1, &text)) {
        memcpy(list->key, text.at, (size_t)(text.end - text.at));
        list->key[text.end - text.at] = '\0';
    } else {
        json_t *key = next == '"' ? ibis_json_take(stream) : NULL;
        if (key == NULL)
            return unexpected(stream, next);
        snprintf(list->key, sizeof list->key, "%s", json_string_value(key));
        json_decref(key);
    }
    if ((next = ibis_json_peek(stream)) != ':')
        return unexpected(stream, next);
    stream->input->window.at++;
    return true;
}

bool ibis_json_next(struct ibis_json_stream *stream, struct ibis_json_list *list)
{
    const bool first = list->closer == 0;
    char next = ibis_json_peek(stream);
    if (first ? next != '{' && next != '[' : next != ',' && next != list->closer)
        return unexpected(stream, next);
    if (first)
        list->closer = next == '{' ? '}' : ']';
    stream->input->window.at++;
    if (first && (next = ibis_json_peek(stream)) == list->closer)
        stream->input->window.at++;
    return stream->sound && next != list->closer && (list->closer == ']' || take_key(stream, list));
}
