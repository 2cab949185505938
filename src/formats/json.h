/* Parsing JSON within limits: whole, or a record at a time. */
#ifndef IBIS_FORMATS_JSON_H
#define IBIS_FORMATS_JSON_H

#include "formats/input.h"

#include <jansson.h>
#include <stdint.h>

enum { IBIS_MAX_JSON_DEPTH = 32, IBIS_MAX_JSON_VALUES = 1 << 23, IBIS_MAX_JSON_RECORD = 1 << 20 };

/* Each object that ibis_json_take returns has this member: the line it begins on. */
#define IBIS_JSON_LINE "\n"

/* Refuses a text whose values the memory that is left might not hold. */
json_t *ibis_json_parse(const char *text, size_t size, struct ibis_error *error);

/*
 * A parsed value takes many times the memory of its text, so large arrays and objects are gone
 * through an element at a time. After a fault, `sound` is false and nothing more is taken.
 */
struct ibis_json_stream {
    struct ibis_input *input;
    struct ibis_error *error;
    bool sound;
};

/* An array or object that is being gone through. It starts as zeros. */
struct ibis_json_list {
    char closer;
    char key[128]; /* of an object's latest member; a longer one is cut */
};

/* The next character that is no space, or 0 at the end. */
char ibis_json_peek(struct ibis_json_stream *stream);
/* Whether the list has another element, which the caller must then take. */
bool ibis_json_next(struct ibis_json_stream *stream, struct ibis_json_list *list);
/* Takes an element whole. NULL after a fault. */
json_t *ibis_json_take(struct ibis_json_stream *stream);
/* Passes over an element of any size. */
bool ibis_json_skip(struct ibis_json_stream *stream);
/*
 * These take a string without escapes, which lasts until the next call, and a whole number. If the
 * element is something else, they return false and leave `sound` as it is.
 */
bool ibis_json_plain(struct ibis_json_stream *stream, size_t longest, struct ibis_scanner *text);
bool ibis_json_number(struct ibis_json_stream *stream, uint64_t max, uint64_t *number);

/* A string in ASCII, or null. */
void ibis_json_put_text(const char *text, FILE *out);

#endif
