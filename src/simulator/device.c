#include "simulator/device.h"

#include <ibis/fields.h>
#include <stdio.h>
#include <string.h>

enum { PKEYS_PER_BLOCK = 32, FULL_MEMBER = 0x8000 };

static bool read_pkeys(const struct ibis_model_client *client, uint32_t block,
                       uint16_t pkeys[PKEYS_PER_BLOCK])
{
    uint8_t data[IBIS_SMP_DATA_SIZE];
    if (!ibis_model_local_attribute(client, IBIS_P_KeyTable_ID, block, data))
        return false;
    for (uint32_t i = 0; i < PKEYS_PER_BLOCK; i++)
        pkeys[i] = (uint16_t)ibis_bytes_get(data, 2 * i, 2);
    return true;
}

uint16_t ibis_device_pkey(const struct ibis_model_client *client, uint32_t index)
{
    uint16_t pkeys[PKEYS_PER_BLOCK];
    return read_pkeys(client, index / PKEYS_PER_BLOCK, pkeys) ? pkeys[index % PKEYS_PER_BLOCK] : 0;
}

int32_t ibis_device_pkey_index(const struct ibis_model_client *client, uint16_t pkey)
{
    uint16_t pkeys[PKEYS_PER_BLOCK];
    int32_t partner = 0;
    for (int32_t i = 0; pkey != 0 && i < IBIS_SIM_PKEYS; i++) {
        if (i % PKEYS_PER_BLOCK == 0 && !read_pkeys(client, (uint32_t)i / PKEYS_PER_BLOCK, pkeys))
            break;
        if (pkeys[i % PKEYS_PER_BLOCK] == pkey)
            return i;
        if (pkeys[i % PKEYS_PER_BLOCK] == (pkey ^ FULL_MEMBER))
            partner = i;
    }
    return partner;
}

/* Each table is indexed by a field of PortInfo. Speeds are a lane's, in tenths of a Gb/s. */
static uint32_t nominal_gbps(const uint8_t *info)
{
    static const uint8_t lanes[32] = {[1] = 1, [2] = 4, [4] = 8, [8] = 12, [16] = 2};
    static const uint16_t base[16] = {[1] = 25, [2] = 50, [4] = 100};
    static const uint16_t extended[16] = {[1] = 140, [2] = 250, [4] = 500, [8] = 1000};
    uint32_t speed = ibis_get(info, IBIS_PortInfo_LinkSpeedExtActive2) != 0 ? 2000 : 0;
    if (speed == 0)
        speed = extended[ibis_get(info, IBIS_PortInfo_LinkSpeedExtActive) % 16];
    if (speed == 0)
        speed = base[ibis_get(info, IBIS_PortInfo_LinkSpeedActive) % 16];
    return lanes[ibis_get(info, IBIS_PortInfo_LinkWidthActive) % 32] * speed / 10;
}

void ibis_device_describe(const struct ibis_model_client *client, struct ibis_sim_device *device)
{
    uint8_t node[IBIS_SMP_DATA_SIZE] = {0}, port[IBIS_SMP_DATA_SIZE] = {0};
    ibis_model_local_attribute(client, IBIS_NodeInfo_ID, 0, node);
    ibis_model_local_attribute(client, IBIS_PortInfo_ID, 0, port);
    *device = (struct ibis_sim_device){
        .node_guid = ibis_get(node, IBIS_NodeInfo_NodeGUID),
        .system_guid = ibis_get(node, IBIS_NodeInfo_SystemImageGUID),
        .capabilities = (uint32_t)ibis_get(port, IBIS_PortInfo_CapabilityMask),
        .revision = (uint32_t)ibis_get(node, IBIS_NodeInfo_Revision),
        .gbps = nominal_gbps(port),
        .device_id = (uint16_t)ibis_get(node, IBIS_NodeInfo_DeviceID),
        .node_type = ibis_get_byte(node, IBIS_NodeInfo_NodeType),
        .port_count = ibis_get_byte(node, IBIS_NodeInfo_NumPorts),
    };
    memcpy(device->node_info, node, sizeof node);
    memcpy(device->port_info, port, sizeof port);
    ibis_model_local_attribute(client, IBIS_NodeDescription_ID, 0, device->description);
    ibis_model_local_port(client, &device->port);
    snprintf(device->port.ca, sizeof device->port.ca, IBIS_SIM_DEVICE);

    const uint64_t capacity = ibis_get(node, IBIS_NodeInfo_PartitionCap);
    device->pkey_count = capacity < IBIS_SIM_PKEYS ? (uint16_t)capacity : IBIS_SIM_PKEYS;
    for (uint32_t first = 0; first < device->pkey_count; first += PKEYS_PER_BLOCK)
        read_pkeys(client, first / PKEYS_PER_BLOCK, device->pkeys + first);
}
