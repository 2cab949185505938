#include "mad/options.h"

#include <arpa/inet.h>

enum { DEFAULT_HOP_LIMIT = 64 };

const struct ibis_option ibis_request_options[IBIS_REQUEST_OPTIONS + 1] = {
    {"-lid", true},      {"-dr", true},        {"-qp", true},         {"-qkey", true},
    {"-pkey", true},     {"-sl", true},        {"-pathbits", true},   {"-gid", true},
    {"-gidindex", true}, {"-hoplimit", true},  {"-tclass", true},     {"-flowlabel", true},
    {"-guid", true},     {"-name", true},      {"-modifier", true},   {"-class", true},
    {"-version", true},  {"-oui", true},       {"-key", true},        {"-mkey", true},
    {"-timeout", true},  {"-retries", true},   {"-components", true}, {"-header", true},
    {"-command", true},  {"-fields", true},    {"-numeric", false},   {"-raw", false},
    {"-method", true},   {"-attribute", true}, {"-data", true},       {"-mad", true},
    {"-offset", true},   {"-noreply", false},
};

/* Of the parts that are numbers. */
static const uint32_t most[IBIS_ADDRESS_OPTIONS] = {
    [IBIS_OPTION_LID] = IBIS_PERMISSIVE_LID,
    [IBIS_OPTION_QP] = 0xffffff,
    [IBIS_OPTION_QKEY] = UINT32_MAX,
    [IBIS_OPTION_PKEY] = UINT16_MAX,
    [IBIS_OPTION_SL] = 15,
    [IBIS_OPTION_PATH_BITS] = 127,
    [IBIS_OPTION_GID_INDEX] = UINT8_MAX,
    [IBIS_OPTION_HOP_LIMIT] = UINT8_MAX,
    [IBIS_OPTION_TRAFFIC_CLASS] = UINT8_MAX,
    [IBIS_OPTION_FLOW_LABEL] = 0xfffff,
};

bool ibis_read_gid(const char *text, const char *what, uint8_t gid[IBIS_GID_SIZE],
                   struct ibis_error *error)
{
    return inet_pton(AF_INET6, text, gid) == 1 ||
           ibis_refuse(error, "%s must be a GID such as fe80::10:1, not \"%.60s\"", what, text);
}

bool ibis_read_address(const char *const parts[], bool any_lid, struct ibis_address *address,
                       struct ibis_error *error)
{
    uint32_t numbers[IBIS_ADDRESS_OPTIONS] = {[IBIS_OPTION_HOP_LIMIT] = DEFAULT_HOP_LIMIT};
    for (size_t i = 0; i < IBIS_ADDRESS_OPTIONS; i++) {
        if (parts[i] == NULL || most[i] == 0)
            continue;
        const char *name = ibis_request_options[i].name;
        const bool unicast = i == IBIS_OPTION_LID && !any_lid;
        if (i > IBIS_OPTION_GID && parts[IBIS_OPTION_GID] == NULL)
            return ibis_refuse(error, "%s is part of a GRH, and needs -gid", name);
        if (!ibis_read_u32(parts[i], name, unicast, unicast ? IBIS_MAX_UNICAST_LID : most[i],
                           &numbers[i], error))
            return false;
    }
    *address = (struct ibis_address){
        .lid = (uint16_t)numbers[IBIS_OPTION_LID],
        .qp = numbers[IBIS_OPTION_QP],
        .qkey = numbers[IBIS_OPTION_QKEY],
        .pkey = (uint16_t)numbers[IBIS_OPTION_PKEY],
        .sl = (uint8_t)numbers[IBIS_OPTION_SL],
        .path_bits = (uint8_t)numbers[IBIS_OPTION_PATH_BITS],
    };
    if (parts[IBIS_OPTION_GID] != NULL) {
        address->grh = (struct ibis_grh){
            .present = true,
            .gid_index = (uint8_t)numbers[IBIS_OPTION_GID_INDEX],
            .hop_limit = (uint8_t)numbers[IBIS_OPTION_HOP_LIMIT],
            .traffic_class = (uint8_t)numbers[IBIS_OPTION_TRAFFIC_CLASS],
            .flow_label = numbers[IBIS_OPTION_FLOW_LABEL],
        };
        if (!ibis_read_gid(parts[IBIS_OPTION_GID], "-gid", address->grh.gid, error))
            return false;
    }
    if (parts[IBIS_OPTION_DR] == NULL)
        return true;
    if (!ibis_route_parse(parts[IBIS_OPTION_DR], &address->route, error))
        return false;
    address->directed = address->lid == 0 || address->route.hops > 0; /* no hops from a LID is it */
    return true;
}
