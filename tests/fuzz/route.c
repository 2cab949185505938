/* A route that is accepted is legal, reads back from its own text, and fits a MAD. */
#include "mad/mad.h"
#include "tests/fuzz/target.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void check(const struct ibis_route *route)
{
    assert(route->hops <= IBIS_MAX_HOPS);
    for (size_t hop = 0; hop < route->hops; hop++)
        assert(route->ports[hop] >= 1 && route->ports[hop] <= IBIS_MAX_PORT);

    struct ibis_error error;
    struct ibis_route again;
    char text[IBIS_ROUTE_TEXT_SIZE];
    ibis_route_format(route, text);
    const bool read_back = ibis_route_parse(text, &again, &error);
    assert(read_back && memcmp(route, &again, sizeof again) == 0);

    const struct ibis_address address = {
        .directed = true, .lid = IBIS_MAX_UNICAST_LID, .route = *route};
    char place[IBIS_ADDRESS_TEXT_SIZE];
    ibis_address_format(&address, place);
    assert(strstr(place, text) != NULL && strstr(place, "LID 49151") != NULL);

    uint8_t mad[IBIS_MAD_SIZE];
    ibis_mad_build(mad, &(struct ibis_header){.mgmt_class = IBIS_CLASS_SMP}, &address);
    assert(mad[IBIS_AT_HOP_COUNT] == route->hops && mad[IBIS_AT_RETURN_PATH] == 0);
    assert(memcmp(mad + IBIS_AT_INITIAL_PATH + 1, route->ports, route->hops) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibis_error error;
    struct ibis_route route;
    char *text = strndup((const char *)data, size);
    if (ibis_route_parse(text, &route, &error))
        check(&route);
    else
        assert(error.fault == IBIS_FAULT_ARGUMENT && strstr(error.message, "bad route") != NULL);
    free(text);
    return 0;
}
