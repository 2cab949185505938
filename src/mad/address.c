#include "mad/address.h"

#include <ctype.h>
#include <ibis/handler.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool ibis_route_parse(const char *text, struct ibis_route *route, struct ibis_error *error)
{
    *route = (struct ibis_route){0};
    const char *next = skip_spaces(text);
    for (bool first = true, comma = false; *next != '\0' || comma; first = false) {
        char *end = NULL;
        const bool hex = next[0] == '0' && tolower((unsigned char)next[1]) == 'x';
        const unsigned long port = strtoul(next, &end, hex ? 16 : 10);
        if (!isdigit((unsigned char)*next) ||
            (*end != '\0' && *end != ',' && !isspace((unsigned char)*end)))
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "bad route \"%.60s\": must be port numbers, such as 0,1,3", text);
        if (port > IBIS_MAX_PORT || (port == 0 && !first))
            return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                             "bad route \"%.60s\": a port must be 1 to %d", text, IBIS_MAX_PORT);
        if (port != 0 && route->hops == IBIS_MAX_HOPS)
            return ibis_fail(error, IBIS_FAULT_ARGUMENT, "bad route: more than %d hops",
                             IBIS_MAX_HOPS);
        if (port != 0)
            route->ports[route->hops++] = (uint8_t)port;
        next = skip_spaces(end);
        comma = *next == ',';
        if (comma)
            next = skip_spaces(next + 1);
    }
    return true;
}

void ibis_route_format(const struct ibis_route *route, char text[IBIS_ROUTE_TEXT_SIZE])
{
    size_t used = (size_t)snprintf(text, IBIS_ROUTE_TEXT_SIZE, "0");
    for (uint8_t hop = 0; hop < route->hops; hop++)
        used += (size_t)snprintf(text + used, IBIS_ROUTE_TEXT_SIZE - used, ",%" PRIu8,
                                 route->ports[hop]);
}

void ibis_address_format(const struct ibis_address *address, char text[IBIS_ADDRESS_TEXT_SIZE])
{
    char route[IBIS_ROUTE_TEXT_SIZE];
    ibis_route_format(&address->route, route);
    if (address->directed && address->lid != 0)
        snprintf(text, IBIS_ADDRESS_TEXT_SIZE, "route %s from LID %" PRIu16, route, address->lid);
    else if (address->directed)
        snprintf(text, IBIS_ADDRESS_TEXT_SIZE, "route %s", route);
    else if (address->to_sm && address->lid == 0)
        snprintf(text, IBIS_ADDRESS_TEXT_SIZE, "the SA");
    else
        snprintf(text, IBIS_ADDRESS_TEXT_SIZE, "%sLID %" PRIu16, address->to_sm ? "the SA on " : "",
                 address->lid);
}

uint64_t ibis_address_hash(const struct ibis_address *address)
{
    const uint64_t prime = UINT64_C(0x100000001b3); /* FNV-1a */
    uint64_t hash = (UINT64_C(0xcbf29ce484222325) ^ (address->to_sm ? 0 : address->lid)) * prime;
    for (uint8_t hop = 0; hop < address->route.hops; hop++)
        hash = (hash ^ address->route.ports[hop]) * prime;
    for (size_t i = 0; address->grh.present && i < IBIS_GID_SIZE; i++)
        hash = (hash ^ address->grh.gid[i]) * prime;
    return hash | UINT64_C(1) << 63;
}

uint16_t ibis_address_lid(const struct ibis_address *address)
{
    return address->lid;
}
