/*
 * A pass takes a GUID for the name of one node. Where that leads to a contradiction, the GUID
 * becomes a suspect and the walk starts again.
 *
 * Nothing is then believed about a suspect switch but what its own probes find. A sighting of it
 * from outside is parked until all known switches with that GUID have been probed: if none of
 * them leads back to where it was seen from, it is a further one. GUID 0 is always a suspect.
 *
 * A switch that sees its own GUID has a loopback, or a namesake that is cabled just like it. One
 * more hop tells them apart: only from the switch itself does a port lead to its known neighbour.
 */
#include "fabric/walker.h"

#include "fabric/routes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMESAKES = 256 };

static const struct ibis_index_item *namesakes(const struct ibis_walk *walk, const uint8_t *info)
{
    return ibis_index_find(&walk->guids, 0, ibis_smp_field(info, NODE_GUID));
}

static bool is_suspect(const struct ibis_walk *walk, uint64_t guid)
{
    bool suspect = guid == 0;
    for (uint32_t pass = 1; pass < walk->passes && !suspect; pass++)
        suspect = ibis_index_find(&walk->conflicts, pass, guid) != NULL;
    return suspect;
}

static void conflict(struct ibis_walk *walk, uint64_t guid, struct ibis_node_port *port)
{
    walk->conflicted = true;
    if (!ibis_index_add(&walk->conflicts, walk->passes, guid, NULL))
        walk_out_of_memory(walk);
    walk_add_gap(walk, JOB_PROBE, port, IBIS_GAP_CHANGED, 0);
}

void walk_contradicted(struct ibis_walk *walk, struct ibis_node_port *port)
{
    conflict(walk, port->node->guid, port);
}

static bool is_sound(const uint8_t *info, bool local)
{
    const uint8_t type = ibis_smp_byte(info, NODE_TYPE),
                  entry = ibis_smp_byte(info, NODE_ENTRY_PORT);
    return ibis_term_name(ibis_node_types, type) != NULL &&
           ibis_smp_byte(info, NODE_PORT_COUNT) > 0 &&
           entry <= ibis_smp_byte(info, NODE_PORT_COUNT) &&
           (entry > 0 || (local && type == IBIS_SWITCH));
}

/* The port of a known node that this NodeInfo could have come from, or NULL. */
static struct ibis_node_port *free_entry(const struct ibis_walk *walk,
                                         const struct ibis_node_port *from, struct ibis_node *node,
                                         const uint8_t *info)
{
    if (walk_crossing(walk, from)->mirror ==
            (node == from->node ? MIRROR_NAMESAKE : MIRROR_ITSELF) ||
        node->type != ibis_smp_byte(info, NODE_TYPE) ||
        node->port_count != ibis_smp_byte(info, NODE_PORT_COUNT) ||
        node->system_guid != ibis_smp_field(info, NODE_SYSTEM_GUID) ||
        node->device != ibis_smp_field(info, NODE_DEVICE))
        return NULL;
    struct ibis_node_port *port = &node->ports[ibis_smp_byte(info, NODE_ENTRY_PORT)];
    return port->peer == NULL && (!port->has_info || ibis_port_info_is_up(port->info)) ? port
                                                                                       : NULL;
}

static struct ibis_node_port *any_free_entry(const struct ibis_walk *walk,
                                             const struct ibis_node_port *from, const uint8_t *info)
{
    const struct ibis_index_item *item = namesakes(walk, info);
    for (int i = 0; item != NULL && i < MOST_NAMESAKES; item = item->older, i++) {
        struct ibis_node_port *port = free_entry(walk, from, item->object, info);
        if (port != NULL)
            return port;
    }
    return NULL;
}

static bool shows(const uint8_t *info, const struct ibis_node_port *port)
{
    return ibis_smp_field(info, NODE_GUID) == port->node->guid &&
           ibis_smp_byte(info, NODE_ENTRY_PORT) == port->number;
}

static void enter(struct ibis_node_port *port, const uint8_t *info)
{
    port->present = true;
    (port->node->type == IBIS_SWITCH ? port->node->ports : port)->guid =
        ibis_smp_field(info, NODE_PORT_GUID);
}

static void link_for_certain(struct ibis_walk *walk, struct ibis_node_port *a,
                             struct ibis_node_port *b)
{
    ibis_fabric_link(walk->fabric, a, b);
    walk_crossing(walk, a)->certain = walk_crossing(walk, b)->certain = true;
}

static bool has_room(const struct ibis_walk *walk, const uint8_t *info)
{
    size_t count = 0;
    if (ibis_smp_byte(info, NODE_TYPE) == IBIS_SWITCH)
        for (const struct ibis_index_item *item = namesakes(walk, info); item; item = item->older)
            count++;
    return count < MOST_NAMESAKES && walk->fabric->node_count < walk->options.max_nodes &&
           walk->fabric->port_count + ibis_smp_byte(info, NODE_PORT_COUNT) <= IBIS_MAX_FABRIC_PORTS;
}

/* Returns the port by which it was entered, or NULL. `from` is NULL for the first node. */
static struct ibis_node_port *add_node(struct ibis_walk *walk, struct ibis_node_port *from,
                                       const uint8_t *info)
{
    if (walk->full)
        return NULL;
    if (!has_room(walk, info)) {
        walk->full = true;
        walk_add_gap(walk, JOB_PROBE, from, IBIS_GAP_LIMIT, 0);
        return NULL;
    }
    struct ibis_node *node = ibis_fabric_add_node(walk->fabric, ibis_smp_byte(info, NODE_TYPE),
                                                  ibis_smp_byte(info, NODE_PORT_COUNT),
                                                  ibis_smp_field(info, NODE_GUID), &walk->error);
    struct visit *visit = node != NULL ? walk_add_visit(walk, node) : NULL;
    if (visit == NULL) {
        walk->failed = true;
        return NULL;
    }
    if (!ibis_index_add(&walk->guids, 0, node->guid, node))
        walk_out_of_memory(walk);
    ibis_node_set_info(node, info);
    struct ibis_node_port *entry = &node->ports[ibis_smp_byte(info, NODE_ENTRY_PORT)];
    enter(entry, info);

    node->routed = true;
    if (from == NULL) {
        node->route = walk->fabric->root_route;
        visit->distance = walk->origin_exit != 0;
    } else {
        node->route = from->node->route;
        ibis_route_extend(&node->route, from->number);
        visit->distance = walk_visit(walk, from->node)->distance + 1;
        link_for_certain(walk, from, entry);
    }
    walk_survey(walk, entry, true);
    return entry;
}

void walk_place_start(struct ibis_walk *walk, struct job *job, const uint8_t *info)
{
    struct ibis_route *route = &walk->fabric->root_route;
    const bool is_switch = ibis_smp_byte(info, NODE_TYPE) == IBIS_SWITCH;
    walk_drop(walk, job);
    if (!is_sound(info, route->hops == 0)) {
        walk_add_gap(walk, JOB_START, NULL, IBIS_GAP_INVALID, 0);
    } else if (!is_switch && route->hops > 0 && walk->options.max_hops > 0) {
        /* No SMP passes through an adapter, so the walk begins one step before it. */
        walk->origin_exit = route->ports[--route->hops];
        walk_ask(walk, JOB_START, NULL);
    } else {
        struct ibis_node_port *entry = add_node(walk, NULL, info);
        walk->fabric->root = entry != NULL && is_switch ? entry->node->ports : entry;
    }
}

static bool keep_sighting(struct ibis_walk *walk, struct job *job, struct ibis_node_port *from,
                          const uint8_t *info)
{
    job->sighting = malloc(sizeof *job->sighting);
    if (job->sighting == NULL) {
        walk_out_of_memory(walk);
        return false;
    }
    job->sighting->from = from;
    memcpy(job->sighting->info, info, sizeof job->sighting->info);
    return true;
}

/* Links a known switch on the word of its neighbour. */
static void claim(struct ibis_walk *walk, struct ibis_node_port *from, struct ibis_node_port *entry)
{
    ibis_fabric_link(walk->fabric, from, entry);
    walk_crossing(walk, from)->certain = true;
    /* A probe from that end may have been lost in a crowd. Now it can wait its turn instead. */
    struct job *probe = walk_crossing(walk, entry)->probe;
    if (probe != NULL && probe->flight != NULL)
        walk_recall(walk, probe);
}

static void ask_second_port(struct ibis_walk *walk, struct ibis_node_port *from,
                            struct ibis_node_port *entry, const uint8_t *info)
{
    struct job *job = walk_ask(walk, JOB_SECOND_PORT, entry);
    if (job != NULL)
        keep_sighting(walk, job, from, info);
}

static bool is_untested_mirror(const struct ibis_walk *walk, const struct ibis_node_port *from,
                               const uint8_t *info)
{
    return from->node->guid == ibis_smp_field(info, NODE_GUID) && from->node->type == IBIS_SWITCH &&
           walk_crossing(walk, from)->mirror == MIRROR_UNTESTED;
}

/* Returns false if it cannot be decided yet. */
static bool place(struct ibis_walk *walk, struct ibis_node_port *from, const uint8_t *info)
{
    if (from->peer != NULL) {
        if (!shows(info, from->peer))
            walk_contradicted(walk, from);
        return true;
    }
    if (!is_sound(info, false)) {
        walk_add_gap(walk, JOB_PROBE, from, IBIS_GAP_INVALID, 0);
        return true;
    }
    const uint64_t guid = ibis_smp_field(info, NODE_GUID);
    const bool is_switch = ibis_smp_byte(info, NODE_TYPE) == IBIS_SWITCH;
    struct ibis_node_port *entry = is_switch || guid != 0 ? any_free_entry(walk, from, info) : NULL;
    if (entry == NULL) {
        if (namesakes(walk, info) == NULL || is_suspect(walk, guid))
            add_node(walk, from, info);
        else
            conflict(walk, guid, from);
    } else if (is_switch && (is_suspect(walk, guid) || is_untested_mirror(walk, from, info))) {
        return false;
    } else if (is_switch || entry == from) {
        claim(walk, from, entry);
    } else {
        ask_second_port(walk, from, entry, info);
    }
    return true;
}

void walk_place(struct ibis_walk *walk, struct job *job, const uint8_t *info)
{
    if (!place(walk, job->port, info) && keep_sighting(walk, job, job->port, info))
        TAILQ_INSERT_TAIL(&walk->parked, job, link);
    else
        walk_drop(walk, job);
}

void walk_place_witnessed(struct ibis_walk *walk, struct job *job, const uint8_t *info)
{
    const struct sighting sighting = *job->sighting;
    walk_crossing(walk, job->port)->mirror =
        info != NULL && shows(info, job->witness->peer) ? MIRROR_ITSELF : MIRROR_NAMESAKE;
    free(job->sighting);
    job->sighting = NULL;
    job->witness = NULL;
    walk_place(walk, job, sighting.info);
}

void walk_place_second_port(struct ibis_walk *walk, struct job *job, bool belongs)
{
    struct sighting *sighting = job->sighting;
    if (job->port->peer != NULL) {
        place(walk, sighting->from, sighting->info);
    } else if (sighting->from->peer != NULL) {
        walk_contradicted(walk, sighting->from);
    } else if (belongs) {
        enter(job->port, sighting->info);
        link_for_certain(walk, sighting->from, job->port);
        walk_survey(walk, job->port, false);
    } else {
        add_node(walk, sighting->from, sighting->info);
    }
    walk_drop(walk, job);
}

/* Returns true if the sighting was of a further switch. */
static bool place_among_namesakes(struct ibis_walk *walk, const struct sighting *sighting)
{
    bool unclear = false;
    const struct ibis_index_item *item = namesakes(walk, sighting->info);
    for (; item != NULL; item = item->older) {
        struct ibis_node_port *entry =
            free_entry(walk, sighting->from, item->object, sighting->info);
        if (entry == NULL)
            continue;
        const struct job *probe = walk_crossing(walk, entry)->probe;
        if (probe == NULL || probe->sighting == NULL) {
            unclear = true;
        } else if (shows(probe->sighting->info, sighting->from)) {
            link_for_certain(walk, sighting->from, entry);
            return false;
        }
    }
    if (!unclear)
        return add_node(walk, sighting->from, sighting->info) != NULL;
    if (!walk->full)
        walk_add_gap(walk, JOB_PROBE, sighting->from, IBIS_GAP_AMBIGUOUS, 0);
    return false;
}

static const struct ibis_node_port *find_witness(const struct ibis_walk *walk,
                                                 const struct ibis_node *node)
{
    const struct ibis_node_port *best = NULL;
    for (unsigned number = 1; number <= node->port_count && number <= IBIS_MAX_PORT; number++) {
        const struct ibis_node_port *port = &node->ports[number];
        if (port->peer != NULL && port->peer->node->guid != node->guid &&
            walk_crossing(walk, port)->certain &&
            (best == NULL || port->peer->node->route.hops < best->peer->node->route.hops))
            best = port;
    }
    return node->route.hops + 2 <= IBIS_MAX_HOPS ? best : NULL;
}

/* Returns whether there is any to wait for. */
static bool test_mirrors(struct ibis_walk *walk)
{
    bool testing = false;
    for (struct job *job = TAILQ_FIRST(&walk->parked), *next; job != NULL; job = next) {
        next = TAILQ_NEXT(job, link);
        if (job->port->peer == NULL && is_untested_mirror(walk, job->port, job->sighting->info))
            job->witness = find_witness(walk, job->port->node);
        if (job->witness == NULL)
            continue;
        job->tries = job->rounds = 0;
        TAILQ_REMOVE(&walk->parked, job, link);
        walk_queue(walk, job, false);
        testing = true;
    }
    return testing;
}

void walk_place_parked(struct ibis_walk *walk)
{
    if (test_mirrors(walk))
        return;
    /* A further switch has to be probed before the next sighting can be judged. */
    bool added = false;
    struct job *job;
    while (!added && !walk->failed && (job = TAILQ_FIRST(&walk->parked)) != NULL) {
        TAILQ_REMOVE(&walk->parked, job, link);
        if (job->port->peer != NULL)
            place(walk, job->port, job->sighting->info);
        else
            added = place_among_namesakes(walk, job->sighting);
        walk_drop(walk, job);
    }
}
