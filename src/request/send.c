/* `send`: any MAD, from its header's parts or whole. */
#include "request/parser.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Puts the bytes at the offset, growing the request into an RMPP message if they need it. */
static bool put_bytes(const struct ibis_parser *parser, size_t offset, size_t end,
                      struct ibis_payload payload)
{
    struct ibis_transaction *request = &parser->call->job.request;
    if (offset + payload.size <= end) {
        memcpy(request->mad + offset, payload.bytes, payload.size);
        return true;
    }
    if (!ibis_class_carries(parser->header.mgmt_class, end - offset, payload.size, parser->error))
        return false;
    request->long_length = offset + payload.size;
    request->long_mad = malloc(request->long_length);
    if (request->long_mad == NULL)
        return ibis_fail_memory(parser->error);
    memcpy(request->mad + offset, payload.bytes, IBIS_MAD_SIZE - offset);
    memcpy(request->long_mad, request->mad, offset);
    memcpy(request->long_mad + offset, payload.bytes, payload.size);
    ibis_mad_start_rmpp(request->long_mad);
    ibis_mad_start_rmpp(request->mad);
    return true;
}

static bool parse_whole_mad(struct ibis_parser *parser, struct ibis_payload mad)
{
    static const enum ibis_request_option in_header[] = {
        IBIS_OPTION_CLASS, IBIS_OPTION_METHOD, IBIS_OPTION_ATTRIBUTE, IBIS_OPTION_MODIFIER,
        IBIS_OPTION_DATA,  IBIS_OPTION_OFFSET, IBIS_OPTION_VERSION,   IBIS_OPTION_OUI,
        IBIS_OPTION_KEY,   IBIS_OPTION_M_KEY,  IBIS_OPTION_COMPONENTS};
    for (size_t i = 0; i < sizeof in_header / sizeof *in_header; i++)
        if (parser->given[in_header[i]] != NULL)
            return ibis_refuse(parser->error, "-mad and %s exclude each other",
                               ibis_request_options[in_header[i]].name);
    if (mad.size < IBIS_HEADER_SIZE)
        return ibis_refuse(parser->error, "a MAD has at least %d bytes", IBIS_HEADER_SIZE);
    struct ibis_transaction *request = &parser->call->job.request;
    *request = (struct ibis_transaction){0};
    parser->header.mgmt_class = mad.bytes[IBIS_AT_CLASS];
    if (!put_bytes(parser, 0, IBIS_MAD_SIZE, mad) || !ibis_parse_address(parser))
        return false;
    request->address = parser->address;

    const struct ibis_route *route = &request->address.route;
    if (request->address.directed &&
        (request->mad[IBIS_AT_CLASS] != IBIS_CLASS_DIRECTED ||
         request->mad[IBIS_AT_HOP_COUNT] != route->hops ||
         memcmp(request->mad + IBIS_AT_INITIAL_PATH + 1, route->ports, route->hops) != 0))
        return ibis_refuse(parser->error, "-dr differs from the route in the MAD");
    return true;
}

static bool parse_parts(struct ibis_parser *parser, struct ibis_payload data)
{
    const char *const *given = parser->given;
    struct ibis_header *header = &parser->header;
    if (given[IBIS_OPTION_CLASS] == NULL || given[IBIS_OPTION_METHOD] == NULL ||
        given[IBIS_OPTION_ATTRIBUTE] == NULL)
        return ibis_refuse(parser->error, "send needs -class, -method and -attribute, or -mad");
    if (!ibis_read_class(given[IBIS_OPTION_CLASS], &header->mgmt_class, parser->error) ||
        !ibis_read_method(given[IBIS_OPTION_METHOD], &header->method, parser->error))
        return false;
    uint64_t attribute = 0;
    const struct ibis_layout *layout =
        ibis_scan_number(given[IBIS_OPTION_ATTRIBUTE], &attribute)
            ? NULL
            : ibis_registry_named(ibis_port_settings(parser->port)->registry,
                                  given[IBIS_OPTION_ATTRIBUTE], NULL);
    if (layout != NULL && layout->class_count > 0) {
        attribute = layout->id;
        header->oui = layout->oui;
    } else if (!ibis_parse_option(parser, IBIS_OPTION_ATTRIBUTE, 0, UINT16_MAX, &attribute)) {
        return false;
    }
    header->attribute = (uint16_t)attribute;

    const struct ibis_class *facts = ibis_class_of(header->mgmt_class);
    const size_t end = (size_t)facts->data_offset + facts->data_size;
    uint64_t offset = facts->data_offset;
    return ibis_parse_header(parser, 0) &&
           ibis_parse_option(parser, IBIS_OPTION_OFFSET,
                             ibis_class_lowest_offset(header->mgmt_class), end - 1, &offset) &&
           (data.size == 0 || put_bytes(parser, offset, end, data));
}

bool ibis_parse_send(struct ibis_parser *parser, const struct ibis_payload *payload)
{
    const bool whole = parser->given[IBIS_OPTION_MAD] != NULL;
    bool (*const parse)(struct ibis_parser *, struct ibis_payload) =
        whole ? parse_whole_mad : parse_parts;
    const char *hex = parser->given[whole ? IBIS_OPTION_MAD : IBIS_OPTION_DATA];
    if (payload != NULL || hex == NULL)
        return parse(parser, payload != NULL ? *payload : (struct ibis_payload){0});
    size_t size = MAX(strlen(hex) / 2, IBIS_MAD_SIZE);
    uint8_t *bytes = malloc(size + 1);
    if (bytes == NULL)
        return ibis_fail_memory(parser->error);
    const bool parsed =
        ibis_read_hex(hex, whole ? "-mad" : "-data", bytes, size, &size, parser->error) &&
        parse(parser, (struct ibis_payload){bytes, size});
    free(bytes);
    return parsed;
}
