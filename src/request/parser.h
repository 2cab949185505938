/* What the parsers of `send` and of the other requests share. */
#ifndef IBIS_REQUEST_PARSER_H
#define IBIS_REQUEST_PARSER_H

#include "mad/options.h"
#include "mad/patch.h"
#include "request/call.h"

enum ibis_verb { IBIS_GET, IBIS_SET, IBIS_CLEAR, IBIS_QUERY, IBIS_DELETE, IBIS_SEND };

struct ibis_parser {
    const struct ibis_port *port;
    struct ibis_call *call;
    struct ibis_error *error;
    enum ibis_verb verb;
    const char *verb_name;
    const char *given[IBIS_REQUEST_OPTIONS], *modifiers[IBIS_MAX_MODIFIERS], *fields;
    const char *carrier; /* of a register */
    struct ibis_header header;
    struct ibis_address address;
};

/* header.c */
/* Leaves `value` alone if the option is absent. */
bool ibis_parse_option(const struct ibis_parser *parser, enum ibis_request_option option,
                       uint64_t min, uint64_t max, uint64_t *value);
bool ibis_parse_address(struct ibis_parser *parser);
/* Builds the MAD from the header so far and the options. */
bool ibis_parse_header(struct ibis_parser *parser, uint64_t components);
/* Changes the finished MAD as -header says. A `set` that reads first keeps that for its Set. */
bool ibis_parse_override(const struct ibis_parser *parser);

/* register.c */
bool ibis_check_register_words(const struct ibis_parser *parser);
bool ibis_parse_register(struct ibis_parser *parser, const struct ibis_patch *index);

bool ibis_parse_typed(struct ibis_parser *parser);
bool ibis_parse_send(struct ibis_parser *parser, const struct ibis_payload *payload);

#endif
