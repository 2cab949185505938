#include "analysis/routing.h"

#include "fabric/subject.h"
#include "mad/bits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { STATE_ACTIVE = 4, GROUPS_IN_BLOCK = 32, BLOCK_MASK = 0x1ff, POSITION_SHIFT = 28 };

static bool end_is_active(const struct ibis_node_port *port)
{
    return !port->has_info || ibis_get(port->info, IBIS_PortInfo_PortState) == STATE_ACTIVE;
}

bool ibis_link_is_active(const struct ibis_node_port *port)
{
    return port->peer != NULL && end_is_active(port) && end_is_active(port->peer);
}

bool ibis_port_has_lid(const struct ibis_node_port *port, uint32_t lid)
{
    return ibis_lid_is_assigned(port->lid) && lid - (uint32_t)port->lid < 1U << port->lmc;
}

bool ibis_is_host_port(const struct ibis_node_port *port)
{
    return port != NULL && port->node->type != IBIS_SWITCH &&
           ibis_node_role(port->node) != IBIS_ROLE_AGGREGATION;
}

int ibis_next_member(const struct ibis_switch *at, uint32_t group, int number)
{
    const uint32_t count = ibis_mask_count(at);
    for (; group < at->group_count && (uint32_t)number < 16 * count; number = (number | 15) + 1) {
        const unsigned rest =
            (unsigned)at->masks[group * count + (uint32_t)number / 16] >> number % 16;
        if (rest != 0)
            return number + __builtin_ctz(rest);
    }
    return -1;
}

static bool read_unicast(struct ibis_switch *at, const char *name)
{
    const struct ibis_node *node = at->node;
    size_t most = IBIS_FIRST_MLID, size = 0;
    if (node->has_switch_info)
        most = MIN(MIN(most, ibis_get(node->switch_info, IBIS_SwitchInfo_LinearFDBTop) + 1),
                   ibis_get(node->switch_info, IBIS_SwitchInfo_LinearFDBCap));
    struct ibis_reading block;
    for (size_t i = 0; ibis_store_at(node->ports, name, i, &block); i++)
        size = MAX(size, MIN(most, (size_t)block.modifier * IBIS_SMP_DATA_SIZE + block.size));
    at->unicast = malloc(size + 1);
    if (at->unicast == NULL)
        return false;
    at->unicast_size = (uint32_t)size;
    memset(at->unicast, IBIS_NO_ROUTE, size);
    for (size_t i = 0; ibis_store_at(node->ports, name, i, &block); i++) {
        const size_t first = (size_t)block.modifier * IBIS_SMP_DATA_SIZE;
        if (block.data != NULL && first < size)
            memcpy(at->unicast + first, block.data, MIN(block.size, size - first));
    }
    return true;
}

/* How many of the multicast entries are in force. */
static uint32_t group_limit(const struct ibis_node *node)
{
    uint32_t most = IBIS_PERMISSIVE_LID - IBIS_FIRST_MLID;
    if (!node->has_switch_info)
        return most;
    most = MIN(most, (uint32_t)ibis_get(node->switch_info, IBIS_SwitchInfo_MulticastFDBCap));
    if (!node->ports->has_info ||
        !ibis_get(node->ports->info, IBIS_PortInfo_IsMulticastFDBTopSupported))
        return most;
    const uint32_t top = (uint32_t)ibis_get(node->switch_info, IBIS_SwitchInfo_MulticastFDBTop);
    return top < IBIS_FIRST_MLID ? 0 : MIN(most, top + 1 - IBIS_FIRST_MLID);
}

/* Without masks to fill, it finds how many groups need them. */
static void copy_masks(struct ibis_switch *at, const char *name)
{
    const uint32_t limit = group_limit(at->node), count = ibis_mask_count(at);
    struct ibis_reading block;
    for (size_t i = 0; ibis_store_at(at->node->ports, name, i, &block); i++) {
        const uint32_t position = block.modifier >> POSITION_SHIFT;
        uint32_t group = (block.modifier & BLOCK_MASK) * GROUPS_IN_BLOCK;
        for (uint32_t offset = 0; offset + 1 < block.size && position < count && group < limit;
             offset += 2, group++) {
            const uint16_t mask = (uint16_t)ibis_bytes_get(block.data, offset, 2);
            if (mask != 0 && at->masks != NULL)
                at->masks[group * count + position] = mask;
            else if (mask != 0)
                at->group_count = MAX(at->group_count, group + 1);
        }
    }
}

static bool read_multicast(struct ibis_switch *at, const char *name)
{
    copy_masks(at, name);
    at->masks = calloc((size_t)at->group_count * ibis_mask_count(at) + 1, sizeof *at->masks);
    if (at->masks == NULL)
        return false;
    if (at->group_count > 0)
        copy_masks(at, name);
    return at->has_multicast = true;
}

static void claim_lids(struct ibis_routing *routing, const struct ibis_node *node)
{
    /* Backwards, so that the first of several planes stands for them. */
    for (int number = node->type == IBIS_SWITCH ? 0 : node->port_count; number >= 0; number--) {
        const struct ibis_node_port *port = &node->ports[number];
        for (uint32_t lid = (uint32_t)port->lid;
             lid < IBIS_FIRST_MLID && ibis_port_has_lid(port, lid); lid++) {
            routing->owners[lid] = port;
            routing->top_lid = MAX(routing->top_lid, lid);
        }
    }
}

static bool lay_channels(struct ibis_routing *routing)
{
    routing->channels = calloc(routing->channel_count + 1, sizeof(void *));
    routing->onward = calloc(routing->channel_count + 1, sizeof *routing->onward);
    if (routing->channels == NULL || routing->onward == NULL)
        return false;
    for (uint32_t i = 0; i < routing->switch_count; i++) {
        struct ibis_switch *at = &routing->switches[i];
        for (uint32_t number = 0; number <= at->node->port_count; number++) {
            const struct ibis_node_port *port = &at->node->ports[number];
            const bool active = ibis_link_is_active(port);
            routing->channels[at->first_channel + number] = port;
            routing->onward[at->first_channel + number] =
                active ? port->peer->node->position : UINT32_MAX;
            at->host_count += active && ibis_is_host_port(port->peer);
        }
    }
    return true;
}

static bool read_switches(struct ibis_routing *routing, const struct ibis_subject *unicast,
                          const struct ibis_subject *multicast)
{
    const struct ibis_fabric *fabric = routing->fabric;
    routing->switches = calloc(fabric->node_count + 1, sizeof *routing->switches);
    if (routing->switches == NULL)
        return false;
    for (size_t i = 0; i < fabric->node_count && fabric->nodes[i]->type == IBIS_SWITCH; i++) {
        const struct ibis_node *node = fabric->nodes[i];
        struct ibis_switch *at = &routing->switches[routing->switch_count++];
        *at = (struct ibis_switch){.node = node, .first_channel = routing->channel_count};
        routing->channel_count += node->port_count + 1U;
        if (ibis_subject_is_whole(fabric, unicast, node->ports) && !read_unicast(at, unicast->name))
            return false;
        if (multicast != NULL &&
            (ibis_subject_is_whole(fabric, multicast, node->ports) ||
             ibis_subject_extent(fabric, multicast, node->ports).unsupported) &&
            !read_multicast(at, multicast->name))
            return false;
        routing->group_count = MAX(routing->group_count, at->group_count);
    }
    return lay_channels(routing);
}

struct ibis_routing *ibis_routing_create(const struct ibis_fabric *fabric,
                                         const struct ibis_registry *registry, bool multicast,
                                         struct ibis_error *error)
{
    struct ibis_subject linear, groups;
    if (!ibis_subject_named(registry, "LinearForwardingTable", &linear, error) ||
        !ibis_subject_named(registry, "MulticastForwardingTable", &groups, error))
        return NULL;
    struct ibis_routing *routing = calloc(1, sizeof *routing);
    if (routing != NULL)
        routing->fabric = fabric;
    if (routing == NULL || !read_switches(routing, &linear, multicast ? &groups : NULL)) {
        ibis_routing_free(routing);
        ibis_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < fabric->node_count; i++)
        claim_lids(routing, fabric->nodes[i]);
    return routing;
}

void ibis_routing_free(struct ibis_routing *routing)
{
    if (routing == NULL)
        return;
    for (uint32_t i = 0; i < routing->switch_count; i++) {
        free(routing->switches[i].unicast);
        free(routing->switches[i].masks);
    }
    free(routing->switches);
    free(routing->channels);
    free(routing->onward);
    free(routing);
}
