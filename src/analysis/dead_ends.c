#include "analysis/routing.h"

#include <stdlib.h>

struct search {
    const struct ibis_routing *routing;
    struct ibis_route_observer observer;
    bool *dark; /* for each channel, whether a node that was not read may be cabled there */
    uint16_t lids[IBIS_LID_COUNT];
    size_t lid_count;
};

static void report(struct search *search, enum ibis_route_fault fault, const struct ibis_switch *at,
                   uint32_t number)
{
    const uint32_t exit = (uint32_t)(at - search->routing->switches) << 8 | number;
    const struct ibis_route_finding finding = {fault, &exit, 1, search->lids, search->lid_count};
    if (search->lid_count > 0)
        search->observer.found(search->observer.context, &finding);
    search->lid_count = 0;
}

/* Why nothing can leave by this port, if that is so. */
static enum ibis_route_fault blockage(const struct search *search, const struct ibis_switch *at,
                                      uint32_t number)
{
    if (number > at->node->port_count)
        return IBIS_ROUTE_NO_PORT;
    const struct ibis_node_port *port = &at->node->ports[number];
    if (port->peer != NULL)
        return ibis_link_is_active(port) ? IBIS_ROUTE_SOUND : IBIS_ROUTE_INACTIVE;
    return search->dark[at->first_channel + number] ? IBIS_ROUTE_SOUND : IBIS_ROUTE_NO_LINK;
}

/* The switch that is the owner, or has it inside. NULL for a host. */
static const struct ibis_node *home_of(const struct ibis_node_port *owner)
{
    if (owner->node->type == IBIS_SWITCH)
        return owner->node;
    return !ibis_is_host_port(owner) && owner->peer != NULL ? owner->peer->node : NULL;
}

/*
 * Fat-tree and up/down routing give the upper switches no route to some other switches, nor to the
 * aggregation nodes in them. That does no harm while no host hangs on such a switch, and no
 * neighbour sends it those packets. Aggregation nodes in neighbouring switches do talk.
 */
static bool needs_route(const struct ibis_routing *routing, const struct ibis_switch *at,
                        uint32_t lid)
{
    const struct ibis_node_port *owner = routing->owners[lid];
    const struct ibis_node *home = home_of(owner);
    if (home == NULL || home == at->node || at->host_count > 0)
        return true;
    for (uint32_t number = 1; number <= at->node->port_count; number++) {
        const struct ibis_node_port *peer = at->node->ports[number].peer;
        if (peer != NULL && peer->node->type == IBIS_SWITCH &&
            ((peer->node == home && home != owner->node) ||
             ibis_unicast_entry(&routing->switches[peer->node->position], lid) == peer->number))
            return true;
    }
    return false;
}

static void check_exit(struct search *search, const struct ibis_switch *at, uint32_t number)
{
    const struct ibis_routing *routing = search->routing;
    const struct ibis_node_port *taker = number == 0 ? at->node->ports : NULL;
    enum ibis_route_fault fault = number == IBIS_NO_ROUTE ? IBIS_ROUTE_NONE
                                  : number == 0           ? IBIS_ROUTE_TO_SELF
                                                          : blockage(search, at, number);
    if (fault == IBIS_ROUTE_SOUND) {
        taker = at->node->ports[number].peer;
        /* An adapter whose LID was not read may have any. */
        if (taker == NULL || taker->node->type == IBIS_SWITCH || taker->lid == IBIS_UNKNOWN_LID)
            return;
        fault = IBIS_ROUTE_STRAY;
    }
    for (uint32_t lid = 1; lid <= routing->top_lid; lid++)
        if (ibis_unicast_entry(at, lid) == number && routing->owners[lid] != NULL &&
            (taker == NULL || !ibis_port_has_lid(taker, lid)) &&
            (fault != IBIS_ROUTE_NONE || needs_route(routing, at, lid)))
            search->lids[search->lid_count++] = (uint16_t)lid;
    report(search, fault, at, number);
}

static void check_copies(struct search *search, const struct ibis_switch *at, uint32_t number)
{
    enum ibis_route_fault fault = blockage(search, at, number);
    const struct ibis_switch *next = NULL;
    if (fault == IBIS_ROUTE_SOUND) {
        if (!ibis_leads_on(search->routing, at->first_channel + number))
            return;
        next = &search->routing->switches[search->routing->onward[at->first_channel + number]];
        fault = IBIS_ROUTE_NO_GROUP;
    }
    for (uint32_t group = 0; group < at->group_count; group++)
        if (ibis_next_member(at, group, (int)number) == (int)number &&
            (next == NULL || (next->has_multicast && ibis_next_member(next, group, 0) < 0)))
            search->lids[search->lid_count++] = (uint16_t)(IBIS_FIRST_MLID + group);
    report(search, fault, at, number);
}

static void check_switch(struct search *search, const struct ibis_switch *at)
{
    bool used[IBIS_NO_ROUTE + 1] = {false};
    for (uint32_t lid = 1; at->unicast != NULL && lid <= search->routing->top_lid; lid++)
        used[ibis_unicast_entry(at, lid)] |= search->routing->owners[lid] != NULL;
    for (uint32_t number = 0; number <= IBIS_NO_ROUTE; number++)
        if (used[number])
            check_exit(search, at, number);
    for (uint32_t number = 1; at->group_count > 0 && number < 16 * ibis_mask_count(at); number++)
        check_copies(search, at, number);
}

static void mark_dark_ports(const struct ibis_routing *routing, bool *dark)
{
    const struct ibis_fabric *fabric = routing->fabric;
    for (uint32_t channel = 0; channel < routing->channel_count; channel++) {
        const struct ibis_node_port *port = routing->channels[channel];
        dark[channel] = port->has_info && ibis_port_info_is_up(port->info);
    }
    for (size_t i = 0; i < fabric->gap_count; i++) {
        const struct ibis_node_port *port = fabric->gaps[i].port;
        if (port != NULL && port->node->type == IBIS_SWITCH)
            dark[routing->switches[port->node->position].first_channel + port->number] = true;
    }
}

bool ibis_find_dead_ends(const struct ibis_routing *routing, struct ibis_route_observer observer,
                         struct ibis_error *error)
{
    struct search *search = calloc(1, sizeof *search);
    bool *dark = calloc(routing->channel_count + 1, sizeof *dark);
    const bool ready = search != NULL && dark != NULL;
    if (ready) {
        search->routing = routing;
        search->observer = observer;
        search->dark = dark;
        mark_dark_ports(routing, dark);
        for (uint32_t i = 0; i < routing->switch_count; i++)
            check_switch(search, &routing->switches[i]);
    }
    free(dark);
    free(search);
    return ready || ibis_fail_memory(error);
}
