#include "analysis/routing.h"

#include <stdlib.h>

/* The number of switches on the way, or 0 if the packet does not arrive or a table is `unread`. */
static uint32_t length_of(const struct ibis_routing *routing, uint32_t at, uint32_t lid,
                          bool *unread)
{
    for (uint32_t length = 1; length <= routing->switch_count; length++) {
        if ((*unread = routing->switches[at].unicast == NULL))
            return 0;
        const uint32_t channel = ibis_channel_toward(routing, at, lid);
        at = routing->onward[channel];
        if (at >= routing->switch_count)
            return at != UINT32_MAX && ibis_port_has_lid(routing->channels[channel]->peer, lid)
                       ? length
                       : 0;
    }
    return 0;
}

/* `latest` has the last LID that was counted for each channel. */
static void count_lid(const struct ibis_routing *routing, struct ibis_balance *balance,
                      uint16_t *latest, uint32_t lid)
{
    const struct ibis_node_port *owner = routing->owners[lid];
    for (uint32_t leaf = 0; leaf < routing->switch_count; leaf++) {
        const bool is_home = ibis_link_is_active(owner) && owner->peer->node->position == leaf;
        const uint32_t sources = routing->switches[leaf].host_count - is_home;
        if (sources == 0)
            continue;
        bool unread = false;
        uint32_t length = length_of(routing, leaf, lid, &unread);
        uint64_t *failed = unread ? &balance->unknown : &balance->lost;
        *(length > 0 ? &balance->lengths[length] : failed) += sources;
        for (uint32_t at = leaf; length > 0; length--) {
            const uint32_t channel = ibis_channel_toward(routing, at, lid);
            balance->paths[channel] += sources;
            balance->destinations[channel] += latest[channel] != lid;
            latest[channel] = (uint16_t)lid;
            at = routing->onward[channel];
        }
    }
}

bool ibis_balance_count(const struct ibis_routing *routing, struct ibis_balance *balance,
                        struct ibis_error *error)
{
    const size_t channels = routing->channel_count + 1;
    uint16_t *latest = calloc(channels, sizeof *latest);
    *balance = (struct ibis_balance){
        .paths = calloc(channels, sizeof *balance->paths),
        .destinations = calloc(channels, sizeof *balance->destinations),
        .lengths = calloc(routing->switch_count + 1, sizeof *balance->lengths)};
    const bool ready = latest != NULL && balance->paths != NULL && balance->destinations != NULL &&
                       balance->lengths != NULL;
    for (uint32_t lid = 1; ready && lid <= routing->top_lid; lid++)
        if (ibis_is_host_port(routing->owners[lid]))
            count_lid(routing, balance, latest, lid);
    free(latest);
    return ready || ibis_fail_memory(error);
}

void ibis_balance_clear(struct ibis_balance *balance)
{
    free(balance->paths);
    free(balance->destinations);
    free(balance->lengths);
}
