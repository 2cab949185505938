/* Parsing JSON within limits: whole, or a record at a time. */
#ifndef IBIS_FORMATS_JSON_H
#define IBIS_FORMATS_JSON_H

#include "mad/error.h"

#include <jansson.h>
#include <stdint.h>

enum { IBIS_MAX_JSON_DEPTH = 32, IBIS_MAX_JSON_VALUES = 1 << 23, IBIS_MAX_JSON_RECORD = 1 << 20 };

/* Each object that the functions for records return has this member: the line it begins on. */
#define IBIS_JSON_LINE "\n"

struct ibis_json_text {
    const char *at, *end;
    uint32_t line;
};

/* An array that stays text. A table of them ends with a NULL key. */
struct ibis_json_array {
    const char *key;
    struct ibis_json_text rest;
};

/* Refuses a text whose values the memory that is left might not hold. */
json_t *ibis_json_parse(const char *text, size_t size, struct ibis_error *error);

/*
 * Parses the object at the start of `text`, and moves past it. Its arrays come out empty, since a
 * parsed value takes many times the memory of its text; those in `arrays` are noted there.
 */
json_t *ibis_json_outline(struct ibis_json_text *text, struct ibis_json_array *arrays,
                          struct ibis_error *error);
/* Parses an array's next element. `*record` is NULL after the last. */
bool ibis_json_next_record(struct ibis_json_array *array, json_t **record,
                           struct ibis_error *error);

#endif
