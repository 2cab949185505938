#include "analysis/copies.h"

#include <stdlib.h>
#include <string.h>

/* One LID's loop. Those of the same circle have the same key. */
struct sighting {
    uint64_t key;
    uint32_t start; /* the first of the circle's switches with the fewest hosts */
    uint16_t lid;
};

struct search {
    struct ibis_routing *routing;
    struct ibis_route_observer observer;
    struct ibis_error *error;
    struct sighting *sightings;
    size_t count, room;
    uint32_t *marks; /* for each switch */
    uint32_t *exits;
    uint16_t *lids;
};

static uint32_t step(const struct ibis_routing *routing, uint32_t position, uint32_t lid)
{
    return routing->onward[ibis_channel_toward(routing, position, lid)];
}

static bool sight(struct search *search, uint32_t first, uint32_t lid)
{
    struct sighting sighting = {.start = first, .lid = (uint16_t)lid};
    uint32_t at = first;
    do {
        uint64_t mixed =
            (ibis_channel_toward(search->routing, at, lid) + 1) * UINT64_C(0x9e3779b97f4a7c15);
        mixed = (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
        sighting.key += mixed ^ mixed >> 29;
        at = step(search->routing, at, lid);
        const uint32_t own = search->routing->switches[at].host_count;
        const uint32_t fewest = search->routing->switches[sighting.start].host_count;
        if (own < fewest || (own == fewest && at < sighting.start))
            sighting.start = at;
    } while (at != first);
    struct sighting *all =
        ibis_grow(search->sightings, search->count, &search->room, sizeof *all, search->error);
    if (all == NULL)
        return false;
    search->sightings = all;
    all[search->count++] = sighting;
    return search->routing->loops[lid] = true;
}

/* Each walk marks its switches, and ends at one that is marked: by itself, if there is a loop. */
static bool follow_lid(struct search *search, uint32_t lid)
{
    const struct ibis_routing *routing = search->routing;
    memset(search->marks, 0, routing->switch_count * sizeof *search->marks);
    for (uint32_t start = 0; start < routing->switch_count; start++) {
        uint32_t at = start;
        for (; at < routing->switch_count && search->marks[at] == 0; at = step(routing, at, lid))
            search->marks[at] = start + 1;
        if (at < routing->switch_count && search->marks[at] == start + 1 && !sight(search, at, lid))
            return false;
    }
    return true;
}

static int compare_sightings(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->lid - b->lid;
}

static void report_sightings(struct search *search)
{
    const struct ibis_routing *routing = search->routing;
    if (search->count > 0)
        qsort(search->sightings, search->count, sizeof *search->sightings, compare_sightings);
    for (size_t i = 0; i < search->count;) {
        const struct sighting first = search->sightings[i];
        struct ibis_route_finding finding = {IBIS_ROUTE_LOOP, search->exits, 0, search->lids, 0};
        for (; i < search->count && search->sightings[i].key == first.key &&
               search->sightings[i].start == first.start;
             i++)
            search->lids[finding.lid_count++] = search->sightings[i].lid;
        for (uint32_t at = first.start; at != first.start || finding.exit_count == 0;
             at = step(routing, at, first.lid))
            search->exits[finding.exit_count++] =
                ibis_exit_of(routing->channels[ibis_channel_toward(routing, at, first.lid)]);
        search->observer.found(search->observer.context, &finding);
    }
}

static uint32_t root_of(uint32_t *parents, uint32_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* A quick look, as most groups are trees: whether the links that it uses close a circle. */
static bool may_storm(const struct search *search, uint32_t group)
{
    const struct ibis_routing *routing = search->routing;
    for (uint32_t i = 0; i < routing->switch_count; i++)
        search->marks[i] = i;
    for (uint32_t i = 0; i < routing->switch_count; i++) {
        const struct ibis_switch *at = &routing->switches[i];
        for (int number = 0; (number = ibis_next_member(at, group, number + 1)) >= 0 &&
                             number <= at->node->port_count;) {
            if (!ibis_leads_on(routing, at->first_channel + (uint32_t)number))
                continue;
            const struct ibis_node_port *port = &at->node->ports[number], *peer = port->peer;
            if (!ibis_is_first_end(port) &&
                ibis_next_member(&routing->switches[peer->node->position], group, peer->number) ==
                    peer->number)
                continue;
            const uint32_t a = root_of(search->marks, i),
                           b = root_of(search->marks, peer->node->position);
            if (a == b)
                return true;
            search->marks[a] = b;
        }
    }
    return false;
}

/* A circle in which the group's packets would be copied for ever. */
static bool follow_group(struct search *search, uint32_t group)
{
    struct ibis_turns turns = {.routing = search->routing};
    ibis_graph_init(&turns.graph, search->routing->channel_count);
    ibis_each_copy(search->routing, group, ibis_turns_add, &turns);
    const bool done = ibis_graph_analyse(&turns.graph);
    if (done && turns.graph.knot_count > 0) {
        const uint16_t lid = (uint16_t)(IBIS_FIRST_MLID + group);
        const struct ibis_route_finding finding = {IBIS_ROUTE_LOOP, search->exits,
                                                   turns.graph.circle_length, &lid, 1};
        for (size_t i = 0; i < finding.exit_count; i++)
            search->exits[i] = ibis_exit_of(search->routing->channels[turns.graph.circle[i]]);
        search->routing->loops[lid] = true;
        search->observer.found(search->observer.context, &finding);
    }
    ibis_graph_clear(&turns.graph);
    return done || ibis_fail_memory(search->error);
}

static bool follow_all(struct search *search)
{
    const struct ibis_routing *routing = search->routing;
    for (uint32_t lid = 1; lid <= routing->top_lid; lid++)
        if (routing->owners[lid] != NULL && !follow_lid(search, lid))
            return false;
    report_sightings(search);
    for (uint32_t group = 0; group < routing->group_count; group++)
        if (may_storm(search, group) && !follow_group(search, group))
            return false;
    return true;
}

bool ibis_find_loops(struct ibis_routing *routing, struct ibis_route_observer observer,
                     struct ibis_error *error)
{
    struct search search = {.routing = routing,
                            .observer = observer,
                            .error = error,
                            .marks = calloc(routing->switch_count + 1, sizeof *search.marks),
                            .exits = calloc(routing->channel_count + 1, sizeof *search.exits),
                            .lids = calloc(IBIS_LID_COUNT, sizeof *search.lids)};
    const bool done = search.marks != NULL && search.exits != NULL && search.lids != NULL
                          ? follow_all(&search)
                          : ibis_fail_memory(error);
    free(search.sightings);
    free(search.marks);
    free(search.exits);
    free(search.lids);
    return done;
}
