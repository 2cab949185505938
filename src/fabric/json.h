/* Parsing JSON within limits. */
#ifndef IBIS_FABRIC_JSON_H
#define IBIS_FABRIC_JSON_H

#include "mad/error.h"

#include <jansson.h>

enum { IBIS_MAX_JSON_DEPTH = 32, IBIS_MAX_JSON_VALUES = 1 << 23 };

json_t *ibis_json_parse(const char *text, size_t size, struct ibis_error *error);

/* Gives each object a member IBIS_JSON_LINE: the line of the text on which it begins. */
bool ibis_json_number_lines(const char *text, size_t size, json_t *root, struct ibis_error *error);

#define IBIS_JSON_LINE "\n"

#endif
