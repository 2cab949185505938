#include "fabric/walker.h"

#include "fabric/routes.h"

enum {
    ROUNDS_FOR_A_KNOWN_NODE = 3,
    MOST_ROUNDS = 24,
    FEW_TRIES = 30, /* too few to show that a fabric is clean */
    FEW_LOSSES = 3, /* too few to show that one switch is worse than the rest */
};

/* How unlikely it must be that a silent node is alive, and all its answers were lost. */
#define ACCEPTED_RISK 1e-7

static double loss_rate(const struct ibis_walk *walk, const struct job *job)
{
    const struct loss *all = &walk->loss;
    const double benefit = all->tries > 0 && all->tries < FEW_TRIES ? 0.5 : 0;
    const double rate = all->tries > 0 ? ((double)all->lost + benefit) / (double)all->tries : 0;
    if (job->port == NULL)
        return rate;
    const struct loss *near = &walk_visit(walk, job->port->node)->loss;
    const double near_rate =
        near->lost >= FEW_LOSSES ? (double)near->lost / (double)near->tries : 0;
    return near_rate > rate ? near_rate : rate;
}

static bool may_be_bad_luck(const struct ibis_walk *walk, const struct job *job)
{
    const double rate = loss_rate(walk, job);
    double chance = 1;
    for (uint32_t i = 0; i < job->tries && chance > ACCEPTED_RISK; i++)
        chance *= rate;
    return chance > ACCEPTED_RISK && job->cause == IBIS_GAP_TIMEOUT;
}

static bool went_down(const struct ibis_node_port *port)
{
    return port->has_info && !ibis_port_info_is_up(port->info);
}

static bool deserves_another_round(const struct ibis_walk *walk, const struct job *job)
{
    if (job->cause == IBIS_GAP_REFUSED || job->rounds >= MOST_ROUNDS)
        return false;
    if (job->kind != JOB_PROBE)
        return job->rounds < ROUNDS_FOR_A_KNOWN_NODE || may_be_bad_luck(walk, job);
    const struct ibis_node_port *port = job->port;
    if (walk->full || went_down(port) || port->node->route.hops == IBIS_MAX_HOPS)
        return false;
    return walk_crossing(walk, port)->rerouted || may_be_bad_luck(walk, job);
}

static void doubt_route(struct ibis_walk *walk, const struct job *job)
{
    if (job->port == NULL || job->kind == JOB_PROBE || job->kind == JOB_VENDOR_INFO)
        return;
    struct visit *visit = walk_visit(walk, job->port->node);
    if (visit->doubted != walk->reviews)
        ibis_route_follow(walk->fabric, &visit->node->route, true);
    visit->doubted = walk->reviews;
}

static bool ask_again(struct ibis_walk *walk)
{
    bool doubted = false;
    for (struct job *job = TAILQ_FIRST(&walk->setbacks), *next; job != NULL; job = next) {
        next = TAILQ_NEXT(job, link);
        if (!deserves_another_round(walk, job)) {
            /* What lies behind a port can be found without its PortInfo. */
            if (job->kind == JOB_PORT_INFO)
                walk_probe(walk, job->port);
            if (job->witness != NULL && !went_down(job->port)) {
                TAILQ_REMOVE(&walk->setbacks, job, link);
                walk_place_witnessed(walk, job, NULL);
            }
            continue;
        }
        if (job->port != NULL) {
            walk_visit(walk, job->port->node)->silences = 0;
            walk_crossing(walk, job->port)->rerouted &= job->kind != JOB_PROBE;
        }
        doubt_route(walk, job);
        doubted |= job->kind > JOB_PROBE;
        TAILQ_REMOVE(&walk->setbacks, job, link);
        walk_queue(walk, job, job->skipped);
    }
    return doubted;
}

/* Answers come in any order, so a node may be nearer than the way by which it was found. */
static void probe_held_ports(struct ibis_walk *walk)
{
    struct ibis_fabric *fabric = walk->fabric;
    ibis_routes_from(fabric, fabric->root, &fabric->root_route);
    walk->holding = false;
    for (size_t i = 0; i < walk->visit_count; i++) {
        struct visit *visit = walk->visits[i];
        const uint32_t distance = (uint32_t)(visit->node->route.hops - fabric->root_route.hops) +
                                  (walk->origin_exit != 0);
        if (distance < visit->distance)
            visit->distance = distance;
        for (unsigned number = 1; number <= visit->node->port_count; number++)
            if (visit->crossings[number].held)
                walk_probe(walk, &visit->node->ports[number]);
    }
}

void walk_review(struct ibis_walk *walk)
{
    walk->reviews++;
    if (ask_again(walk))
        ibis_routes_from(walk->fabric, walk->fabric->root, &walk->fabric->root_route);
    else if (walk->holding && TAILQ_EMPTY(&walk->probes))
        probe_held_ports(walk);
}

static void list_setback(struct ibis_walk *walk, const struct job *job)
{
    enum ibis_cause cause = job->cause;
    if (job->kind == JOB_PROBE) {
        /* Seen from the other end, or probed on the off chance. */
        if (job->port->peer != NULL || !job->port->has_info)
            return;
        if (went_down(job->port))
            cause = IBIS_GAP_CHANGED;
    }
    if (job->kind == JOB_SECOND_PORT)
        walk_add_gap(walk, JOB_PROBE, job->sighting->from, cause, job->status);
    else if (job->kind != JOB_RECHECK)
        walk_add_gap(walk, job->kind, job->port, cause, job->status);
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
        if (port != NULL && went_down(port) && walk_crossing(walk, port)->probe == NULL)
            walk_add_gap(walk, JOB_PROBE, port, IBIS_GAP_CHANGED, 0);
    }
}

void walk_list_gaps(struct ibis_walk *walk)
{
    for (size_t i = 0; walk->earlier != NULL && i < walk->earlier->node_count; i++)
        list_vanished(walk, walk->earlier->nodes[i]);
    const struct job *job;
    TAILQ_FOREACH (job, &walk->setbacks, link)
        list_setback(walk, job);
    for (size_t i = 0; walk->holding && i < walk->visit_count; i++) {
        const struct visit *visit = walk->visits[i];
        for (unsigned number = 1; number <= visit->node->port_count; number++) {
            struct ibis_node_port *port = &visit->node->ports[number];
            if (visit->crossings[number].held && port->peer == NULL &&
                visit->distance < walk->options.max_hops)
                walk_add_gap(walk, JOB_PROBE, port, IBIS_GAP_HOPS, 0);
        }
    }
}
