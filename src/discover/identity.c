/*
 * A pass takes a GUID to name one node. Where that leads to a conflict, either the GUID is
 * duplicated or a cable was moved, so the walk makes another pass, in which it distrusts that GUID.
 *
 * A link to a switch with a distrusted GUID is believed only when probes from both ends agree. So
 * such a NodeInfo is deferred until all known switches with that GUID have been probed: if none of
 * them leads back to where it was seen from, it is a further switch. GUID 0 is never trusted.
 *
 * A switch that sees its own GUID has a loopback cable, or a duplicate that is cabled just like it.
 * One more hop tells them apart: only from the switch itself does a port lead to its known peer.
 */
#include "discover/identity.h"

#include "discover/explore.h"
#include "discover/queue.h"
#include "discover/smp.h"

#include <string.h>

void walk_conflict(struct ibis_walk *walk, uint64_t guid, struct ibis_node_port *port)
{
    walk->any_conflict = true;
    walk_check_memory(walk, ibis_index_add(&walk->conflicts, walk->pass, guid, NULL));
    walk_add_gap(walk, QUERY_PROBE, port, IBIS_GAP_CHANGED, 0);
}

static bool is_distrusted(const struct ibis_walk *walk, uint64_t guid)
{
    bool distrusted = guid == 0;
    for (uint32_t pass = 1; pass < walk->pass && !distrusted; pass++)
        distrusted = ibis_index_find(&walk->conflicts, pass, guid) != NULL;
    return distrusted;
}

static bool is_possible(const uint8_t *info, bool local)
{
    const uint8_t type = ibis_get_byte(info, IBIS_NodeInfo_NodeType);
    const uint8_t entry = ibis_get_byte(info, IBIS_NodeInfo_LocalPortNum);
    const uint8_t port_count = ibis_get_byte(info, IBIS_NodeInfo_NumPorts);
    return ibis_term_name(ibis_node_types, type) != NULL && port_count > 0 && entry <= port_count &&
           (entry > 0 || (local && type == IBIS_SWITCH));
}

static bool names_port(const uint8_t *info, const struct ibis_node_port *port)
{
    return ibis_get(info, IBIS_NodeInfo_NodeGUID) == port->node->guid &&
           ibis_get_byte(info, IBIS_NodeInfo_LocalPortNum) == port->number;
}

/* The port of a known node that this NodeInfo could have come from, or NULL. */
static struct ibis_node_port *free_entry(const struct ibis_walk *walk,
                                         const struct ibis_node_port *from, struct ibis_node *node,
                                         const uint8_t *info)
{
    if (port_notes(walk, from)->loopback == (node == from->node ? LOOPBACK_NO : LOOPBACK_YES) ||
        node->type != ibis_get_byte(info, IBIS_NodeInfo_NodeType) ||
        node->port_count != ibis_get_byte(info, IBIS_NodeInfo_NumPorts) ||
        node->system_guid != ibis_get(info, IBIS_NodeInfo_SystemImageGUID) ||
        node->device != ibis_get(info, IBIS_NodeInfo_DeviceID))
        return NULL;
    struct ibis_node_port *port = &node->ports[ibis_get_byte(info, IBIS_NodeInfo_LocalPortNum)];
    return port->peer == NULL && !is_seen_down(port) ? port : NULL;
}

static bool needs_loopback_test(const struct ibis_walk *walk, const struct ibis_node_port *from,
                                const uint8_t *info)
{
    return from->node->guid == ibis_get(info, IBIS_NodeInfo_NodeGUID) &&
           from->node->type == IBIS_SWITCH && port_notes(walk, from)->loopback == LOOPBACK_UNTESTED;
}

static void keep_node_info(struct query *query, struct ibis_node_port *from, const uint8_t *info)
{
    query->from = from;
    memmove(query->node_info, info, IBIS_NodeInfo_SIZE);
}

/* The far end stays unconfirmed until its own probe or round trip agrees. */
static void link_known_node(struct ibis_walk *walk, struct ibis_node_port *from,
                            struct ibis_node_port *entry)
{
    ibis_fabric_link(walk->fabric, from, entry);
    port_notes(walk, from)->confirmed = true;
    /* A probe from that end may have been lost in a crowd. Queued again, it waits its turn. */
    const struct query *probe = port_notes(walk, entry)->probe;
    if (probe != NULL && probe->request != NULL)
        ibis_port_cancel(walk->sender.port, probe->request);
}

/* Returns false if it cannot be decided yet. */
static bool identify(struct ibis_walk *walk, struct ibis_node_port *from, const uint8_t *info)
{
    if (from->peer != NULL) {
        if (!names_port(info, from->peer))
            walk_conflict(walk, from->node->guid, from);
        return true;
    }
    if (!is_possible(info, false)) {
        walk_add_gap(walk, QUERY_PROBE, from, IBIS_GAP_INVALID, 0);
        return true;
    }
    const uint64_t guid = ibis_get(info, IBIS_NodeInfo_NodeGUID);
    const bool is_switch = ibis_get_byte(info, IBIS_NodeInfo_NodeType) == IBIS_SWITCH;
    const struct ibis_index_item *known = ibis_index_find(&walk->guids, 0, guid);
    const struct ibis_index_item *item = is_switch || guid != 0 ? known : NULL;
    struct ibis_node_port *entry = NULL;
    for (int i = 0; item && !entry && i < MOST_SWITCHES_WITH_ONE_GUID; item = item->older, i++)
        entry = free_entry(walk, from, item->object, info);

    if (entry == NULL && (known == NULL || is_distrusted(walk, guid))) {
        walk_add_node(walk, from, info);
    } else if (entry == NULL) {
        walk_conflict(walk, guid, from);
    } else if (is_switch && (is_distrusted(walk, guid) || needs_loopback_test(walk, from, info))) {
        return false;
    } else if (is_switch || entry == from) {
        link_known_node(walk, from, entry);
    } else {
        struct query *query = walk_ask(walk, QUERY_SECOND_PORT, entry);
        if (query != NULL)
            keep_node_info(query, from, info);
    }
    return true;
}

void walk_identify(struct ibis_walk *walk, struct query *probe, const uint8_t *info)
{
    if (identify(walk, probe->port, info)) {
        walk_drop(walk, probe);
    } else {
        keep_node_info(probe, probe->port, info);
        TAILQ_INSERT_TAIL(&walk->deferred, probe, link);
    }
}

void walk_identify_start(struct ibis_walk *walk, struct query *query, const uint8_t *info)
{
    struct ibis_route *route = &walk->fabric->root_route;
    const bool is_switch = ibis_get_byte(info, IBIS_NodeInfo_NodeType) == IBIS_SWITCH;
    const bool at_far_adapter = !is_switch && route->hops > 0 && walk->options.max_hops > 0;
    walk_drop(walk, query);
    if (!is_possible(info, route->hops == 0)) {
        walk_add_gap(walk, QUERY_START, NULL, IBIS_GAP_INVALID, 0);
    } else if (at_far_adapter && walk->options.max_nodes > 1) {
        /* No SMP passes through an adapter, so the walk begins one step before it. */
        walk->port_to_origin = route->ports[--route->hops];
        walk_ask(walk, QUERY_START, NULL);
    } else {
        struct ibis_node_port *entry = walk_add_node(walk, NULL, info);
        walk->fabric->root = entry != NULL && is_switch ? entry->node->ports : entry;
        if (at_far_adapter)
            walk_add_gap(walk, QUERY_START, NULL, IBIS_GAP_LIMIT, 0);
        /* Back to the adapter at once, before other nodes can use up a limit. */
        else if (entry != NULL && walk->port_to_origin <= entry->node->port_count)
            walk_probe(walk, &entry->node->ports[walk->port_to_origin]);
    }
}

/* If the known adapter says that this port is down, the link belongs to a duplicate. */
void walk_identify_second_port(struct ibis_walk *walk, struct query *query, bool is_up)
{
    if (query->port->peer != NULL)
        identify(walk, query->from, query->node_info);
    else if (query->from->peer != NULL)
        walk_conflict(walk, query->from->node->guid, query->from);
    else if (is_up)
        walk_enter(walk, query->from, query->port, query->node_info);
    else
        walk_add_node(walk, query->from, query->node_info);
    walk_drop(walk, query);
}

/* A port of the switch that surely leads to another node; the one toward the start if it can. */
static uint8_t onward_port(const struct ibis_walk *walk, const struct ibis_node *node)
{
    const struct ibis_node_port *best = NULL;
    for (unsigned number = 1; number <= node->port_count && number <= IBIS_MAX_PORT; number++) {
        const struct ibis_node_port *port = &node->ports[number];
        if (port->peer != NULL && port->peer->node->guid != node->guid &&
            port_notes(walk, port)->confirmed &&
            (best == NULL || port->peer->node->route.hops < best->peer->node->route.hops))
            best = port;
    }
    return best != NULL && node->route.hops + 2 <= IBIS_MAX_HOPS ? best->number : 0;
}

static void begin_loopback_tests(struct ibis_walk *walk)
{
    for (struct query *probe = TAILQ_FIRST(&walk->deferred), *next; probe != NULL; probe = next) {
        next = TAILQ_NEXT(probe, link);
        if (probe->port->peer == NULL && needs_loopback_test(walk, probe->port, probe->node_info))
            probe->onward = onward_port(walk, probe->port->node);
        if (probe->onward == 0)
            continue;
        probe->lost_tries = probe->rounds = 0;
        TAILQ_REMOVE(&walk->deferred, probe, link);
        walk_queue(walk, probe, false);
    }
}

void walk_end_loopback_test(struct ibis_walk *walk, struct query *probe, const uint8_t *info)
{
    const struct ibis_node_port *expected = probe->port->node->ports[probe->onward].peer;
    port_notes(walk, probe->port)->loopback =
        info != NULL && names_port(info, expected) ? LOOPBACK_YES : LOOPBACK_NO;
    probe->onward = 0;
    walk_identify(walk, probe, probe->node_info);
}

/* Looks for the probe from the link's other end. Returns true if a further switch was added. */
static bool match_both_ends(struct ibis_walk *walk, struct ibis_node_port *from,
                            const uint8_t *info)
{
    bool ambiguous = false;
    const struct ibis_index_item *item =
        ibis_index_find(&walk->guids, 0, ibis_get(info, IBIS_NodeInfo_NodeGUID));
    for (; item != NULL; item = item->older) {
        struct ibis_node_port *entry = free_entry(walk, from, item->object, info);
        if (entry == NULL)
            continue;
        const struct query *opposite = port_notes(walk, entry)->probe;
        if (opposite == NULL || opposite->from == NULL) {
            ambiguous = true;
        } else if (names_port(opposite->node_info, from)) {
            walk_add_confirmed_link(walk, from, entry);
            return false;
        }
    }
    if (ambiguous && !walk->full)
        walk_add_gap(walk, QUERY_PROBE, from, IBIS_GAP_AMBIGUOUS, 0);
    return !ambiguous && walk_add_node(walk, from, info) != NULL;
}

void walk_identify_deferred(struct ibis_walk *walk)
{
    begin_loopback_tests(walk);
    /* Those tests, or the probes of a further switch, must end before the next can be judged. */
    bool must_wait = !TAILQ_EMPTY(&walk->probes);
    struct query *probe;
    while (!must_wait && !walk->failed && (probe = TAILQ_FIRST(&walk->deferred)) != NULL) {
        TAILQ_REMOVE(&walk->deferred, probe, link);
        if (probe->port->peer != NULL)
            identify(walk, probe->port, probe->node_info);
        else
            must_wait = match_both_ends(walk, probe->port, probe->node_info);
        walk_drop(walk, probe);
    }
}
