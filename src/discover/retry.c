#include "discover/retry.h"

#include "discover/explore.h"
#include "discover/identity.h"
#include "discover/queue.h"
#include "discover/smp.h"
#include "fabric/routes.h"

#include <sys/param.h>

enum {
    MOST_TIMEOUTS_IN_A_ROW = 4, /* then a node's other queries wait for the next round */
    ROUNDS_FOR_A_LIVE_NODE = 3,
    MOST_ROUNDS = 24,
    FEW_TRIES = 30, /* too few to show that a fabric is clean */
    FEW_LOSSES = 3, /* too few to show that one switch is worse than the rest */
};

/* How unlikely it must be that a silent node is alive, and all its answers were lost. */
#define ACCEPTED_RISK 1e-7

static void set_aside(struct ibis_walk *walk, struct query *query, bool skipped)
{
    query->rounds++;
    query->skipped = skipped;
    TAILQ_INSERT_TAIL(&walk->unanswered, query, link);
}

/* A switch that has gone would otherwise cost a timeout for each of its ports. */
static void note_silent_node(struct ibis_walk *walk, const struct query *silent)
{
    struct node_notes *notes = node_notes(walk, silent->port->node);
    if (notes->timeouts_in_a_row < MOST_TIMEOUTS_IN_A_ROW)
        notes->timeouts_in_a_row++;
    struct query *query;
    while (notes->timeouts_in_a_row == MOST_TIMEOUTS_IN_A_ROW &&
           (query = TAILQ_FIRST(&notes->waiting)) != NULL) {
        TAILQ_REMOVE(&notes->waiting, query, link);
        query->cause = IBIS_GAP_TIMEOUT;
        query->lost_tries += silent->lost_tries / silent->rounds;
        set_aside(walk, query, true);
    }
}

void walk_unanswered(struct ibis_walk *walk, struct query *query)
{
    struct ibis_node_port *port = query->port;
    const bool silent = query->cause == IBIS_GAP_TIMEOUT || query->cause == IBIS_GAP_ERROR;
    if (query->round_trip) {
        walk_queue(walk, query, true);
    } else if (query->kind == QUERY_SECOND_PORT) {
        /* An adapter need not speak of one port through another. */
        walk_identify_second_port(walk, query, true);
    } else if (query->kind == QUERY_VENDOR_INFO && query->cause == IBIS_GAP_REFUSED &&
               (query->status & IBIS_STATUS_BUSY) == 0) {
        walk_drop(walk, query);
    } else {
        set_aside(walk, query, false);
        if (silent && asks_own_node(query)) {
            note_silent_node(walk, query);
        } else if (silent && query->kind == QUERY_PROBE && !port_notes(walk, port)->rechecked) {
            port_notes(walk, port)->rechecked = true;
            if (port->peer == NULL && port->has_info)
                walk_ask(walk, QUERY_STILL_UP, port);
        }
    }
}

/* Whether the loss seen in the whole fabric, or at this node, could explain so many lost tries. */
static bool may_be_bad_luck(const struct ibis_walk *walk, const struct query *query)
{
    const struct loss *all = &walk->loss;
    const struct loss *near =
        query->port != NULL ? &node_notes(walk, query->port->node)->loss : all;
    const double lost = (double)all->lost + (all->tries < FEW_TRIES ? 0.5 : 0);
    double rate = all->tries > 0 ? lost / (double)all->tries : 0, chance = 1;
    if (near->lost >= FEW_LOSSES)
        rate = MAX(rate, (double)near->lost / (double)near->tries);
    for (uint32_t i = 0; i < query->lost_tries && chance > ACCEPTED_RISK; i++)
        chance *= rate;
    return chance > ACCEPTED_RISK && query->cause == IBIS_GAP_TIMEOUT;
}

static bool deserves_another_round(const struct ibis_walk *walk, const struct query *query)
{
    const struct ibis_node_port *port = query->port;
    if (query->cause == IBIS_GAP_REFUSED || query->rounds >= MOST_ROUNDS)
        return false;
    if (query->kind != QUERY_PROBE || query->cause == IBIS_GAP_MALFORMED)
        return query->rounds < ROUNDS_FOR_A_LIVE_NODE || may_be_bad_luck(walk, query);
    if (walk->full || is_seen_down(port) || port->node->route.hops == IBIS_MAX_HOPS)
        return false;
    return port_notes(walk, port)->rerouted || may_be_bad_luck(walk, query);
}

static void ask_again(struct ibis_walk *walk, struct query *query)
{
    TAILQ_REMOVE(&walk->unanswered, query, link);
    walk_queue(walk, query, query->skipped);
    if (query->port == NULL)
        return;
    struct node_notes *notes = node_notes(walk, query->port->node);
    notes->timeouts_in_a_row = 0;
    if (query->kind == QUERY_PROBE) {
        port_notes(walk, query->port)->rerouted = false;
    } else if (query->kind != QUERY_VENDOR_INFO && notes->doubted_in != walk->round) {
        /* Marks the route's links, so that the next route avoids them where it can. */
        ibis_route_follow(walk->fabric, &query->port->node->route, true);
        notes->doubted_in = walk->round;
    }
}

void walk_retry(struct ibis_walk *walk)
{
    bool reroute = false;
    walk->round++;
    for (struct query *query = TAILQ_FIRST(&walk->unanswered), *next; query != NULL; query = next) {
        next = TAILQ_NEXT(query, link);
        if (deserves_another_round(walk, query)) {
            reroute |= asks_own_node(query);
            ask_again(walk, query);
        } else if (query->kind == QUERY_PORT_INFO) {
            /* What lies behind a port can be found without its PortInfo. */
            walk_probe(walk, query->port);
        } else if (query->onward != 0 && !is_seen_down(query->port)) {
            TAILQ_REMOVE(&walk->unanswered, query, link);
            walk_end_loopback_test(walk, query, NULL);
        }
    }
    if (reroute)
        ibis_routes_from(walk->fabric, walk->fabric->root, &walk->fabric->root_route);
}

static void list_unanswered(struct ibis_walk *walk, const struct query *query)
{
    struct ibis_node_port *port = query->port;
    if (query->kind == QUERY_SECOND_PORT)
        walk_add_gap(walk, QUERY_PROBE, query->from, query->cause, query->status);
    else if (query->kind != QUERY_PROBE && query->kind != QUERY_STILL_UP)
        walk_add_gap(walk, query->kind, port, query->cause, query->status);
    /* A probe is no gap if the other end found the link, or if it was sent on the off chance. */
    else if (query->kind == QUERY_PROBE && port->peer == NULL && port->has_info)
        walk_add_gap(walk, QUERY_PROBE, port, is_seen_down(port) ? IBIS_GAP_CHANGED : query->cause,
                     query->status);
}

/* A node that the first pass saw, and that has lost its cable since, must not go unmentioned. */
static void list_vanished(struct ibis_walk *walk, const struct ibis_node *node)
{
    if (ibis_index_find(&walk->guids, 0, node->guid) != NULL)
        return;
    for (unsigned number = 1; number <= node->port_count; number++) {
        const struct ibis_node_port *peer = node->ports[number].peer;
        struct ibis_node *near = peer ? ibis_index_get(&walk->guids, 0, peer->node->guid) : NULL;
        struct ibis_node_port *port =
            near != NULL && peer->number <= near->port_count ? &near->ports[peer->number] : NULL;
        if (port != NULL && is_seen_down(port) && port_notes(walk, port)->probe == NULL)
            walk_add_gap(walk, QUERY_PROBE, port, IBIS_GAP_CHANGED, 0);
    }
}

/* Beyond the longest route. What the caller's own limit of hops leaves out is no gap. */
static void list_too_far(struct ibis_walk *walk, struct ibis_node *node)
{
    const struct node_notes *notes = node_notes(walk, node);
    for (unsigned number = 1; number <= node->port_count; number++)
        if (notes->ports[number].too_far && node->ports[number].peer == NULL &&
            notes->distance < walk->options.max_hops)
            walk_add_gap(walk, QUERY_PROBE, &node->ports[number], IBIS_GAP_HOPS, 0);
}

void walk_list_gaps(struct ibis_walk *walk)
{
    const struct query *query;
    TAILQ_FOREACH (query, &walk->unanswered, link)
        list_unanswered(walk, query);
    for (size_t i = 0; walk->first_pass != NULL && i < walk->first_pass->node_count; i++)
        list_vanished(walk, walk->first_pass->nodes[i]);
    for (size_t i = 0; walk->any_too_far && i < walk->notes_count; i++)
        list_too_far(walk, walk->fabric->nodes[i]);
}
