/* Where a MAD goes, or where it came from. */
#ifndef IBIS_MAD_ADDRESS_H
#define IBIS_MAD_ADDRESS_H

#include "mad/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    IBIS_MAX_HOPS = 63,
    IBIS_MAX_PORT = 254,
    IBIS_MAX_UNICAST_LID = 0xbfff,
    IBIS_PERMISSIVE_LID = 0xffff,
    IBIS_GID_SIZE = 16,
    IBIS_ROUTE_TEXT_SIZE = 4 * IBIS_MAX_HOPS + 2,
    IBIS_ADDRESS_TEXT_SIZE = IBIS_ROUTE_TEXT_SIZE + 32,
};

#define IBIS_GSI_QKEY UINT32_C(0x80010000)

/* Exit ports, without the leading 0. */
struct ibis_route {
    uint8_t hops;
    uint8_t ports[IBIS_MAX_HOPS];
};

struct ibis_grh {
    bool present;
    uint8_t gid_index, hop_limit, traffic_class;
    uint32_t flow_label;
    uint8_t gid[IBIS_GID_SIZE];
};

/* All zero but for a LID or a route is a complete address. */
struct ibis_address {
    bool directed; /* with a LID too, the route starts at that LID */
    bool to_sm;    /* the engine fills in the subnet manager's LID and SL */
    uint16_t lid;
    uint16_t pkey; /* 0: the default partition */
    uint8_t sl, path_bits;
    uint32_t qp;   /* 0: QP0 for SMPs, else QP1 */
    uint32_t qkey; /* 0: IBIS_GSI_QKEY */
    struct ibis_grh grh;
    struct ibis_route route;
};

/* Reads "0,1,3", "1,3" or "1 3". */
bool ibis_route_parse(const char *text, struct ibis_route *route, struct ibis_error *error);
void ibis_route_format(const struct ibis_route *route, char text[IBIS_ROUTE_TEXT_SIZE]);

/* For messages: "LID 4", "route 0,1,3". */
void ibis_address_format(const struct ibis_address *address, char text[IBIS_ADDRESS_TEXT_SIZE]);

/* Equal for equal targets, and never 0. */
uint64_t ibis_address_hash(const struct ibis_address *address);

#endif
