/* The tables of ports and switches. Entries past a table's capacity read as zero. */
#include "model/agents.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = IBIS_SMP_DATA_SIZE, LANE_MAP = IBIS_SLtoVLMappingTable_SIZE, PORTS_PER_MASK = 16 };

/* What a large table holds where it was never written, over and over. */
typedef uint8_t blank[8];
static const blank no_routes = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, no_ports = {0};
static const blank eight_lanes = {0x01, 0x23, 0x45, 0x67, 0x01, 0x23, 0x45, 0x67};

static void read_table(const struct model_table *table, const blank unwritten, size_t index,
                       size_t size, uint8_t *data)
{
    if ((index + 1) * size <= table->size)
        memcpy(data, table->bytes + index * size, size);
    else
        for (size_t at = 0; at < size; at += sizeof(blank))
            memcpy(data + at, unwritten, sizeof(blank));
}

static uint16_t write_table(struct model_table *table, const blank unwritten, size_t index,
                            size_t size, const uint8_t *data)
{
    const size_t end = (index + 1) * size;
    if (end > table->size) {
        uint8_t *larger = realloc(table->bytes, end);
        if (larger == NULL)
            return MODEL_NO_MEMORY;
        for (table->bytes = larger; table->size < end; table->size += sizeof(blank))
            memcpy(larger + table->size, unwritten, sizeof(blank));
    }
    memcpy(table->bytes + index * size, data, size);
    return MODEL_OK;
}

static uint16_t check_block(struct model_request *request, uint64_t block, uint64_t capacity,
                            unsigned per_block)
{
    request->last_block = (block + 1) * per_block >= capacity;
    return block * per_block < capacity ? MODEL_OK : MODEL_BAD_VALUE;
}

/* Has the port keep the entries of a block that lie within the capacity. */
static uint16_t keep_block(struct model_request *request, uint32_t key, uint64_t room,
                           unsigned per_block)
{
    uint8_t data[MODEL_DATA_ROOM] = {0};
    memcpy(data, request->given, (room < per_block ? room : per_block) * (BLOCK / per_block));
    return ibis_model_remember(request, key, data, false);
}

static uint64_t switch_field(const struct model_request *request, ibis_field_id field)
{
    return ibis_get(request->node->switch_info, field);
}

/* An adapter ignores the part of a modifier that names a switch's port. */
static uint16_t select_switch_port(struct model_request *request, uint32_t number)
{
    return request->node->is_switch ? ibis_model_select_port(request, number) : MODEL_OK;
}

static uint16_t get_guids(struct model_request *request)
{
    const uint64_t capacity = model_field(request->port, IBIS_PortInfo_GUIDCap);
    if (check_block(request, request->modifier, capacity > 0 ? capacity : 1,
                    IBIS_GUIDInfo_GUID_COUNT))
        return MODEL_BAD_VALUE;
    ibis_model_recall(request, request->modifier);
    if (request->modifier == 0)
        ibis_put(request->data, IBIS_GUIDInfo_GUID, request->port->guid);
    return MODEL_OK;
}

static uint16_t set_guids(struct model_request *request)
{
    const uint64_t before = (uint64_t)request->modifier * IBIS_GUIDInfo_GUID_COUNT;
    return keep_block(request, request->modifier,
                      model_field(request->port, IBIS_PortInfo_GUIDCap) - before,
                      IBIS_GUIDInfo_GUID_COUNT);
}

static uint64_t pkey_capacity(const struct model_request *request)
{
    return request->port == model_end(request->port)
               ? ibis_get(request->node->info, IBIS_NodeInfo_PartitionCap)
               : switch_field(request, IBIS_SwitchInfo_PartitionEnforcementCap);
}

static uint16_t get_pkeys(struct model_request *request)
{
    const uint16_t block = (uint16_t)request->modifier;
    if (select_switch_port(request, request->modifier >> 16) ||
        check_block(request, block, pkey_capacity(request), IBIS_P_KeyTable_P_Key_COUNT))
        return MODEL_BAD_VALUE;
    if (!ibis_model_recall(request, block) && block == 0)
        ibis_put(request->data, IBIS_P_KeyTable_P_Key, UINT16_MAX);
    return MODEL_OK;
}

static uint16_t set_pkeys(struct model_request *request)
{
    const uint16_t block = (uint16_t)request->modifier;
    return keep_block(request, block,
                      pkey_capacity(request) - (uint64_t)block * IBIS_P_KeyTable_P_Key_COUNT,
                      IBIS_P_KeyTable_P_Key_COUNT);
}

/* With these bits of the modifier, one Set writes the maps of many ports. */
enum { ALL_EXITS = 1 << 16, ALL_ENTRIES = 1 << 17 };

static uint8_t entry_port(const struct model_request *request)
{
    return request->node->is_switch ? (uint8_t)(request->modifier >> 8) : 0;
}

static uint32_t wildcards(const struct model_request *request)
{
    return request->node->is_switch ? request->modifier & ~(uint32_t)UINT16_MAX : 0;
}

static uint16_t get_lanes(struct model_request *request)
{
    const bool optimized =
        request->is_set && switch_field(request, IBIS_SwitchInfo_OptimizedSLtoVLMappingProgramming);
    if (!request->node->is_switch &&
        !model_claims(request->port, IBIS_PortInfo_IsSLMappingSupported))
        return MODEL_BAD_ATTRIBUTE;
    if (select_switch_port(request, (uint8_t)request->modifier) ||
        entry_port(request) > request->node->port_count ||
        (wildcards(request) & ~(uint32_t)(optimized ? ALL_EXITS | ALL_ENTRIES : 0)) != 0)
        return MODEL_BAD_VALUE;
    read_table(&request->port->lanes, eight_lanes, entry_port(request), LANE_MAP, request->data);
    return MODEL_OK;
}

static uint16_t set_lanes(struct model_request *request)
{
    const unsigned last = request->node->port_count;
    const bool exits = (wildcards(request) & ALL_EXITS) != 0;
    const bool entries = (wildcards(request) & ALL_ENTRIES) != 0;
    uint16_t status = MODEL_OK;
    for (unsigned out = 0; out <= (exits ? last : 0); out++)
        for (unsigned in = entries ? last + 1 : 1; in-- > 0;)
            status |= write_table(exits ? &request->node->ports[out].lanes : &request->port->lanes,
                                  eight_lanes, entries ? in : entry_port(request), LANE_MAP,
                                  request->given);
    return status;
}

uint8_t ibis_model_lane(const struct model_port *out, uint8_t in, uint8_t sl)
{
    uint8_t map[LANE_MAP];
    read_table(&out->lanes, eight_lanes, in, LANE_MAP, map);
    return ibis_get_byte(map, ibis_entry(IBIS_SLtoVLMappingTable_VL, sl));
}

/* Blocks 1 and 2 are the table of low priority, and 3 and 4 the high one. */
static uint64_t arbitration_capacity(const struct model_request *request, uint32_t block)
{
    return model_field(request->port, block <= 2 ? IBIS_PortInfo_VLArbitrationLowCap
                                                 : IBIS_PortInfo_VLArbitrationHighCap);
}

static uint16_t get_arbitration(struct model_request *request)
{
    const uint32_t block = request->modifier >> 16;
    if (select_switch_port(request, (uint16_t)request->modifier) || block < 1 || block > 4 ||
        check_block(request, (block - 1) % 2, arbitration_capacity(request, block),
                    IBIS_VLArbitrationTable_VL_COUNT))
        return MODEL_BAD_VALUE;
    if (!ibis_model_recall(request, block) && block == 1)
        for (uint32_t lane = 0; lane < 8 && lane < arbitration_capacity(request, block); lane++) {
            ibis_put(request->data, ibis_entry(IBIS_VLArbitrationTable_VL, lane), lane);
            ibis_put(request->data, ibis_entry(IBIS_VLArbitrationTable_Weight, lane), 4);
        }
    return MODEL_OK;
}

static uint16_t set_arbitration(struct model_request *request)
{
    const uint32_t block = request->modifier >> 16;
    const uint64_t before = (uint64_t)((block - 1) % 2) * IBIS_VLArbitrationTable_VL_COUNT;
    return keep_block(request, block, arbitration_capacity(request, block) - before,
                      IBIS_VLArbitrationTable_VL_COUNT);
}

static uint16_t get_unicast(struct model_request *request)
{
    if (check_block(request, request->modifier, switch_field(request, IBIS_SwitchInfo_LinearFDBCap),
                    IBIS_LinearForwardingTable_Port_COUNT))
        return MODEL_BAD_VALUE;
    read_table(&request->node->unicast, no_routes, request->modifier, BLOCK, request->data);
    return MODEL_OK;
}

static uint16_t set_unicast(struct model_request *request)
{
    return write_table(&request->node->unicast, no_routes, request->modifier, BLOCK,
                       request->given);
}

static uint32_t multicast_position(const struct model_request *request)
{
    return request->modifier >> 28;
}

static uint32_t multicast_block(const struct model_request *request)
{
    return request->modifier & 0x1ff;
}

static size_t multicast_index(const struct model_request *request)
{
    const size_t positions = request->node->port_count / PORTS_PER_MASK + 1U;
    return multicast_block(request) * positions + multicast_position(request);
}

static uint16_t get_multicast(struct model_request *request)
{
    if (multicast_position(request) * PORTS_PER_MASK > request->node->port_count ||
        check_block(request, multicast_block(request),
                    switch_field(request, IBIS_SwitchInfo_MulticastFDBCap),
                    IBIS_MulticastForwardingTable_PortMask_COUNT))
        return MODEL_BAD_VALUE;
    read_table(&request->node->multicast, no_ports, multicast_index(request), BLOCK, request->data);
    return MODEL_OK;
}

static uint16_t set_multicast(struct model_request *request)
{
    const uint32_t ports =
        request->node->port_count + 1U - multicast_position(request) * PORTS_PER_MASK;
    for (uint32_t i = 0; i < IBIS_MulticastForwardingTable_PortMask_COUNT; i++) {
        const ibis_field_id mask = ibis_entry(IBIS_MulticastForwardingTable_PortMask, i);
        ibis_put(request->data, mask, ibis_get(request->given, mask) & ibis_bits_max(ports));
    }
    return write_table(&request->node->multicast, no_ports, multicast_index(request), BLOCK,
                       request->data);
}

const struct model_attribute ibis_model_table_attributes[] = {
    {IBIS_CLASS_SMP, IBIS_LinearForwardingTable_ID, MODEL_SWITCH_ONLY, get_unicast, set_unicast},
    {IBIS_CLASS_SMP, IBIS_MulticastForwardingTable_ID, MODEL_SWITCH_ONLY, get_multicast,
     set_multicast},
    {IBIS_CLASS_SMP, IBIS_GUIDInfo_ID, 0, get_guids, set_guids},
    {IBIS_CLASS_SMP, IBIS_P_KeyTable_ID, 0, get_pkeys, set_pkeys},
    {IBIS_CLASS_SMP, IBIS_SLtoVLMappingTable_ID, 0, get_lanes, set_lanes},
    {IBIS_CLASS_SMP, IBIS_VLArbitrationTable_ID, 0, get_arbitration, set_arbitration},
    {0},
};
