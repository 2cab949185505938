#include "fabric/fabric.h"

#include "fabric/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct ibis_term ibis_node_types[] = {
    {"Switch", IBIS_SWITCH}, {"CA", IBIS_CA}, {"Router", IBIS_ROUTER}, {NULL, 0}};

const struct ibis_term ibis_roles[] = {
    {"host", IBIS_ROLE_HOST},
    {"switch", IBIS_ROLE_SWITCH},
    {"router", IBIS_ROLE_ROUTER},
    {"aggregation", IBIS_ROLE_AGGREGATION},
    {NULL, 0},
};

const struct ibis_term ibis_sources[] = {{"walk", IBIS_FROM_WALK},     {"text", IBIS_FROM_TEXT},
                                         {"ports", IBIS_FROM_PORTS},   {"lst", IBIS_FROM_LST},
                                         {"tables", IBIS_FROM_TABLES}, {NULL, 0}};

const struct ibis_term ibis_causes[] = {
    {"timeout", IBIS_GAP_TIMEOUT},
    {"refused", IBIS_GAP_REFUSED},
    {"error", IBIS_GAP_ERROR},
    {"invalid", IBIS_GAP_INVALID},
    {"changed", IBIS_GAP_CHANGED},
    {"ambiguous", IBIS_GAP_AMBIGUOUS},
    {"hops", IBIS_GAP_HOPS},
    {"limit", IBIS_GAP_LIMIT},
    {"interrupted", IBIS_GAP_INTERRUPTED},
    {"malformed", IBIS_GAP_MALFORMED},
    {"plane", IBIS_GAP_PLANE},
    {"warning", IBIS_GAP_WARNING},
    {"unread", IBIS_GAP_UNREAD},
    {"unsupported", IBIS_GAP_UNSUPPORTED},
    {"unreachable", IBIS_GAP_UNREACHABLE},
    {"stale", IBIS_GAP_STALE},
    {"cables", IBIS_GAP_CABLES},
    {"unsaved", IBIS_GAP_UNSAVED},
    {NULL, 0},
};

const struct ibis_term ibis_walked_attributes[] = {
    {"NodeInfo", IBIS_NodeInfo_ID},
    {"NodeDescription", IBIS_NodeDescription_ID},
    {"SwitchInfo", IBIS_SwitchInfo_ID},
    {"PortInfo", IBIS_PortInfo_ID},
    {"MlnxExtPortInfo", IBIS_MlnxExtPortInfo_ID},
    {NULL, 0},
};

const struct ibis_term ibis_address_kinds[] = {
    {"node", IBIS_BY_NODE_GUID}, {"port", IBIS_BY_PORT_GUID}, {"lid", IBIS_BY_LID}, {NULL, 0}};

const struct ibis_term ibis_port_states[] = {{"Down", IBIS_PortInfo_PortState_Down},
                                             {"Init", IBIS_PortInfo_PortState_Init},
                                             {"Armed", IBIS_PortInfo_PortState_Armed},
                                             {"Active", IBIS_PortInfo_PortState_Active},
                                             {NULL, 0}};

const struct ibis_term ibis_physical_states[] = {
    {"Sleep", IBIS_PortInfo_PortPhysicalState_Sleep},
    {"Polling", IBIS_PortInfo_PortPhysicalState_Polling},
    {"Disabled", IBIS_PortInfo_PortPhysicalState_Disabled},
    {"PortConfigurationTraining", IBIS_PortInfo_PortPhysicalState_PortConfigurationTraining},
    {"LinkUp", IBIS_PortInfo_PortPhysicalState_LinkUp},
    {"LinkErrorRecovery", IBIS_PortInfo_PortPhysicalState_LinkErrorRecovery},
    {"PhyTest", IBIS_PortInfo_PortPhysicalState_PhyTest},
    {NULL, 0},
};

const char *ibis_term_name(const struct ibis_term *terms, uint32_t code)
{
    while (terms->name != NULL && terms->code != code)
        terms++;
    return terms->name;
}

const struct ibis_term *ibis_term_find(const struct ibis_term *terms, const char *name)
{
    for (; terms->name != NULL; terms++)
        if (strcasecmp(terms->name, name) == 0)
            return terms;
    return NULL;
}

void *ibis_grow(void *array, size_t count, size_t *room, size_t size, struct ibis_error *error)
{
    if (count < *room)
        return array;
    void *larger = reallocarray(array, 2 * count + 16, size);
    if (larger == NULL)
        ibis_fail_memory(error);
    else
        *room = 2 * count + 16;
    return larger;
}

struct ibis_fabric *ibis_fabric_create(enum ibis_source source, struct ibis_error *error)
{
    struct ibis_fabric *fabric = calloc(1, sizeof *fabric);
    if (fabric == NULL)
        ibis_fail_memory(error);
    else
        fabric->source = source;
    return fabric;
}

void ibis_fabric_free(struct ibis_fabric *spent)
{
    if (spent == NULL)
        return;
    if (spent->sharers > 0) {
        spent->sharers--;
        return;
    }
    ibis_store_free(spent);
    for (size_t i = 0; i < spent->node_count; i++) {
        struct ibis_node *node = spent->nodes[i];
        for (unsigned number = 0; number <= node->port_count; number++)
            free(node->ports[number].vendor_info);
        free(node->description);
        free(node->alias);
        free(node);
    }
    ibis_index_clear(&spent->addresses);
    ibis_index_clear(&spent->names);
    free(spent->nodes);
    free(spent->gaps);
    free(spent->duplicates);
    free(spent);
}

struct ibis_node *ibis_fabric_add_node(struct ibis_fabric *fabric, uint8_t type, uint8_t port_count,
                                       uint64_t guid, struct ibis_error *error)
{
    if (fabric->node_count == IBIS_MAX_NODES ||
        fabric->port_count + port_count > IBIS_MAX_FABRIC_PORTS) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "a fabric holds at most %d nodes and %d ports",
                  IBIS_MAX_NODES, IBIS_MAX_FABRIC_PORTS);
        return NULL;
    }
    struct ibis_node **nodes = ibis_grow(fabric->nodes, fabric->node_count, &fabric->node_room,
                                         sizeof(struct ibis_node *), error);
    if (nodes == NULL)
        return NULL;
    fabric->nodes = nodes;
    struct ibis_node *node = calloc(1, sizeof *node + (port_count + 1U) * sizeof node->ports[0]);
    if (node == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    node->type = type;
    node->port_count = port_count;
    node->guid = guid;
    node->position = (uint32_t)fabric->node_count;
    for (unsigned number = 0; number <= port_count; number++) {
        struct ibis_node_port *port = &node->ports[number];
        port->node = node;
        port->number = (uint8_t)number;
        port->lid = IBIS_UNKNOWN_LID;
        port->present = type == IBIS_SWITCH;
    }
    nodes[fabric->node_count++] = node;
    fabric->port_count += port_count;
    return node;
}

bool ibis_fabric_add_gap(struct ibis_fabric *fabric, const struct ibis_gap *gap,
                         struct ibis_error *error)
{
    struct ibis_gap *gaps =
        ibis_grow(fabric->gaps, fabric->gap_count, &fabric->gap_room, sizeof *gaps, error);
    if (gaps == NULL)
        return false;
    fabric->gaps = gaps;
    gaps[fabric->gap_count++] = *gap;
    return true;
}

void ibis_fabric_link(struct ibis_fabric *fabric, struct ibis_node_port *a,
                      struct ibis_node_port *b)
{
    a->peer = b;
    b->peer = a;
    a->present = b->present = true;
    fabric->link_count++;
}

void ibis_node_set_info(struct ibis_node *node, const uint8_t *info)
{
    memcpy(node->info, info, sizeof node->info);
    node->has_info = true;
    node->system_guid = ibis_get(info, IBIS_NodeInfo_SystemImageGUID);
    node->vendor = (uint32_t)ibis_get(info, IBIS_NodeInfo_VendorID);
    node->device = (uint16_t)ibis_get(info, IBIS_NodeInfo_DeviceID);
}

bool ibis_node_describe(struct ibis_node *node, const void *text, size_t length,
                        struct ibis_error *error)
{
    free(node->description);
    node->description = strndup(text, length);
    return node->description != NULL || ibis_fail_memory(error);
}

bool ibis_node_set_raw_description(struct ibis_node *node, const uint8_t *data,
                                   struct ibis_error *error)
{
    memcpy(node->raw_description, data, sizeof node->raw_description);
    node->has_raw_description = true;
    return ibis_node_describe(node, data, sizeof node->raw_description, error);
}

void ibis_node_set_switch_info(struct ibis_node *node, const uint8_t *data)
{
    memcpy(node->switch_info, data, sizeof node->switch_info);
    node->has_switch_info = true;
    node->enhanced_port_0 = ibis_get_byte(data, IBIS_SwitchInfo_EnhancedPort0) != 0;
}

void ibis_node_port_set_info(struct ibis_node_port *port, const uint8_t *data)
{
    memcpy(port->info, data, sizeof port->info);
    ibis_put(port->info, IBIS_PortInfo_M_Key, 0);
    port->has_info = true;
}

bool ibis_node_port_set_vendor_info(struct ibis_node_port *port, const uint8_t *data,
                                    struct ibis_error *error)
{
    if (port->vendor_info == NULL && (port->vendor_info = malloc(IBIS_SMP_DATA_SIZE)) == NULL)
        return ibis_fail_memory(error);
    memcpy(port->vendor_info, data, IBIS_SMP_DATA_SIZE);
    return true;
}

const uint8_t *ibis_node_port_raw(const struct ibis_node_port *node_port, uint16_t attribute,
                                  size_t *size)
{
    const struct ibis_node *node = node_port->node;
    *size = attribute == IBIS_NodeInfo_ID ? IBIS_NodeInfo_SIZE : IBIS_SMP_DATA_SIZE;
    switch (attribute) {
    case IBIS_NodeInfo_ID:
        return node->has_info ? node->info : NULL;
    case IBIS_NodeDescription_ID:
        return node->has_raw_description ? node->raw_description : NULL;
    case IBIS_SwitchInfo_ID:
        return node->has_switch_info ? node->switch_info : NULL;
    case IBIS_PortInfo_ID:
        return node_port->has_info ? node_port->info : NULL;
    default:
        return node_port->vendor_info;
    }
}

bool ibis_port_info_is_up(const uint8_t *info)
{
    const uint8_t physical = ibis_get_byte(info, IBIS_PortInfo_PortPhysicalState);
    return physical == IBIS_PortInfo_PortPhysicalState_LinkUp ||
           (physical == IBIS_PortInfo_PortPhysicalState_LinkErrorRecovery &&
            ibis_get_byte(info, IBIS_PortInfo_PortState) >= IBIS_PortInfo_PortState_Init);
}

struct ibis_node_port *ibis_node_main_port(struct ibis_node *node)
{
    for (unsigned number = 0; number <= node->port_count; number++)
        if (node->ports[number].present)
            return &node->ports[number];
    return &node->ports[0];
}

/* SHARP's adapter inside a switch. Some files and simulators give only its description. */
static bool is_aggregation_node(const struct ibis_node *node)
{
    enum { AGGREGATION_DEVICE = 0xcf09 };
    return node->device == AGGREGATION_DEVICE ||
           (node->description != NULL &&
            strcasestr(node->description, "Mellanox Technologies Aggregation Node") != NULL);
}

enum ibis_role ibis_node_role(const struct ibis_node *node)
{
    if (node->type != IBIS_CA)
        return node->type == IBIS_SWITCH ? IBIS_ROLE_SWITCH : IBIS_ROLE_ROUTER;
    return is_aggregation_node(node) ? IBIS_ROLE_AGGREGATION : IBIS_ROLE_HOST;
}

const char *ibis_node_name(const struct ibis_node *node)
{
    if (node->alias != NULL)
        return node->alias;
    return node->description != NULL ? node->description : "";
}

void ibis_node_id(const struct ibis_node *node, char id[IBIS_NODE_ID_SIZE])
{
    const int length = snprintf(id, IBIS_NODE_ID_SIZE, "0x%016" PRIx64, node->guid);
    if (node->instance > 0)
        snprintf(id + length, IBIS_NODE_ID_SIZE - (size_t)length, "#%" PRIu32, node->instance);
}
