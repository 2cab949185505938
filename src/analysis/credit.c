#include "analysis/credit.h"

#include "analysis/copies.h"
#include "fabric/store.h"
#include "mad/bits.h"

#include <stdlib.h>

enum { LANES = 16, DROPPING_LANE = 15, INPORT_SHIFT = 8, LANE_BITS = 4 };

/* The SL-to-VL table from one entry port to one channel. */
struct lane_map {
    bool is_loaded, is_sure;
    uint8_t lanes[LANES];
};

struct sl_list {
    const uint8_t *sls;
    size_t size;
};

struct search {
    const struct ibis_routing *routing;
    struct ibis_credit_observer observer;
    struct ibis_credit_summary *summary;
    struct ibis_turns turns;
    struct ibis_graph lanes; /* a vertex is a channel times LANES, plus a lane */
    struct lane_map **maps;  /* for each channel, by entry port */
    struct sl_list *sources; /* for each channel; `size` is 0 unless a host is behind it */
    uint32_t group;
    /* The first sweep makes the graph of lanes. The second finds flows for its circle's steps. */
    struct ibis_credit_step *steps;
    uint32_t *places; /* for each vertex, its place in the circle, from 1 */
};

static bool is_destination(const struct ibis_routing *routing, uint32_t lid)
{
    return ibis_is_host_port(routing->owners[lid]) && !routing->loops[lid];
}

static bool join_channels(struct search *search)
{
    const struct ibis_routing *routing = search->routing;
    uint16_t *passed = calloc(routing->switch_count + 1, sizeof *passed);
    if (passed == NULL)
        return false;
    for (uint32_t lid = 1; lid <= routing->top_lid; lid++) {
        const uint32_t count = is_destination(routing, lid) ? routing->switch_count : 0;
        for (uint32_t leaf = 0; leaf < count; leaf++) {
            for (uint32_t at = leaf; routing->switches[leaf].host_count > 0 && passed[at] != lid;) {
                const uint32_t from = ibis_channel_toward(routing, at, lid);
                passed[at] = (uint16_t)lid;
                if (!ibis_leads_on(routing, from))
                    break;
                at = routing->onward[from];
                ibis_turns_add(&search->turns, from, ibis_channel_toward(routing, at, lid));
            }
        }
    }
    free(passed);
    for (uint32_t group = 0; group < routing->group_count; group++)
        if (!routing->loops[IBIS_FIRST_MLID + group])
            ibis_each_copy(routing, group, ibis_turns_add, &search->turns);
    return ibis_graph_analyse(&search->turns.graph);
}

static bool is_suspect(const struct search *search, uint32_t from, uint32_t to)
{
    const uint32_t *knots = search->turns.graph.knots;
    return knots[from] != 0 && knots[from] == knots[to];
}

static void load_map(struct search *search, struct lane_map *map, uint32_t channel, uint8_t entry)
{
    const struct ibis_node_port *port = search->routing->channels[channel];
    const struct ibis_reading table = ibis_store_get(
        search->routing->fabric, port, "SLtoVLMappingTable", (uint32_t)entry << INPORT_SHIFT);
    const bool is_held = table.size >= LANES * LANE_BITS / 8;
    /* A port without the table has one lane. */
    const bool is_single =
        !is_held && (table.cause == IBIS_GAP_UNSUPPORTED ||
                     (port->has_info && ibis_get(port->info, IBIS_PortInfo_VLCap) == 1));
    *map = (struct lane_map){.is_loaded = true, .is_sure = is_held || is_single};
    for (uint8_t sl = 0; sl < LANES && !is_single; sl++)
        map->lanes[sl] =
            is_held ? (uint8_t)ibis_bits_get(table.data, sl * LANE_BITS, LANE_BITS) : sl;
    search->summary->unknown_lanes += !map->is_sure;
    if (!map->is_sure && table.cause == IBIS_GAP_UNREAD && search->observer.wants_lanes != NULL)
        search->observer.wants_lanes(search->observer.context, port, entry);
}

/* Only for a channel in a knot. */
static const struct lane_map *map_of(struct search *search, uint32_t channel, uint8_t entry)
{
    struct lane_map *map = &search->maps[channel][entry];
    if (!map->is_loaded)
        load_map(search, map, channel, entry);
    return map;
}

/* The flow, which has all but its port and lane, goes through two channels of one knot. */
static void depend(struct search *search, struct ibis_credit_step flow, uint32_t from, uint32_t to)
{
    const struct ibis_routing *routing = search->routing;
    flow.port = routing->channels[from];
    const struct lane_map *first = map_of(search, from, flow.entry);
    const struct lane_map *second = map_of(search, to, flow.port->peer->number);
    flow.lane = first->lanes[flow.sl];
    flow.is_sure = flow.is_sure && first->is_sure && second->is_sure;
    if (flow.lane == DROPPING_LANE || second->lanes[flow.sl] == DROPPING_LANE)
        return;
    const uint32_t tail = from * LANES + flow.lane, head = to * LANES + second->lanes[flow.sl];
    if (search->steps == NULL) {
        const struct ibis_switch *next = &routing->switches[routing->onward[from]];
        ibis_graph_join(&search->lanes, tail, head, next->first_channel * LANES,
                        (next->node->port_count + 1U) * LANES);
        return;
    }
    const uint32_t place = search->places[tail];
    if (place != 0 && search->lanes.circle[place % search->lanes.circle_length] == head &&
        (search->steps[place - 1].port == NULL || flow.is_sure > search->steps[place - 1].is_sure))
        search->steps[place - 1] = flow;
}

/* Whether the way has a suspect turn. With a flow, it takes each of those. */
static bool follow(struct search *search, uint32_t leaf, uint32_t lid,
                   struct ibis_credit_step *flow)
{
    const struct ibis_routing *routing = search->routing;
    for (uint32_t from = ibis_channel_toward(routing, leaf, lid); ibis_leads_on(routing, from);) {
        const uint32_t to = ibis_channel_toward(routing, routing->onward[from], lid);
        if (is_suspect(search, from, to)) {
            if (flow == NULL)
                return true;
            depend(search, *flow, from, to);
        }
        if (flow != NULL)
            flow->entry = routing->channels[from]->peer->number;
        from = to;
    }
    return false;
}

static uint8_t sl_of(struct search *search, uint32_t channel, uint32_t lid)
{
    const struct sl_list *list = &search->sources[channel];
    const uint8_t sl = list->sls != NULL && lid < list->size ? list->sls[lid] : IBIS_SL_UNASKED;
    if (sl < LANES || search->steps != NULL)
        return sl;
    ++*(sl == IBIS_SL_NO_PATH ? &search->summary->pathless : &search->summary->unknown_sls);
    if (sl == IBIS_SL_UNASKED && search->observer.wants_sl != NULL)
        search->observer.wants_sl(search->observer.context,
                                  search->routing->channels[channel]->peer, (uint16_t)lid);
    return sl;
}

/* Hosts of one leaf that have the same SL and the same first lane go the same way. */
static void follow_hosts(struct search *search, uint32_t leaf, uint32_t lid)
{
    const struct ibis_switch *at = &search->routing->switches[leaf];
    const uint32_t first = ibis_channel_toward(search->routing, leaf, lid);
    uint64_t followed[LANES] = {0};
    for (uint32_t entry = 1; entry <= at->node->port_count; entry++) {
        const struct ibis_node_port *source = at->node->ports[entry].peer;
        if (search->sources[at->first_channel + entry].size == 0 || ibis_port_has_lid(source, lid))
            continue;
        const uint8_t sl = sl_of(search, at->first_channel + entry, lid);
        if (sl == IBIS_SL_NO_PATH)
            continue;
        struct ibis_credit_step flow = {.source = source,
                                        .lid = (uint16_t)lid,
                                        .sl = sl < LANES ? sl : 0,
                                        .entry = (uint8_t)entry,
                                        .is_sure = sl < LANES};
        unsigned kind = flow.is_sure;
        if (search->maps[first] != NULL) {
            const struct lane_map *map = map_of(search, first, flow.entry);
            kind |= (unsigned)map->is_sure << 1 | (unsigned)map->lanes[flow.sl] << 2;
        }
        if ((followed[flow.sl] >> kind & 1) == 0)
            follow(search, leaf, lid, &flow);
        followed[flow.sl] |= UINT64_C(1) << kind;
    }
}

/* A group's SL is not read, so its flows are never sure. */
static void follow_copy(void *context, uint32_t from, uint32_t to)
{
    struct search *search = context;
    const struct ibis_node_port *port = search->routing->channels[from];
    const struct ibis_switch *at = &search->routing->switches[port->node->position];
    struct ibis_credit_step flow = {.lid = (uint16_t)(IBIS_FIRST_MLID + search->group)};
    for (int entry = 0; is_suspect(search, from, to) &&
                        (entry = ibis_next_member(at, search->group, entry + 1)) >= 0 &&
                        entry <= at->node->port_count;) {
        flow.entry = (uint8_t)entry;
        if (entry != port->number)
            depend(search, flow, from, to);
    }
}

static void sweep(struct search *search)
{
    const struct ibis_routing *routing = search->routing;
    for (uint32_t leaf = 0; leaf < routing->switch_count; leaf++)
        for (uint32_t lid = 1; routing->switches[leaf].host_count > 0 && lid <= routing->top_lid;
             lid++)
            if (is_destination(routing, lid) && follow(search, leaf, lid, NULL))
                follow_hosts(search, leaf, lid);
    for (search->group = 0; search->group < routing->group_count; search->group++)
        if (!routing->loops[IBIS_FIRST_MLID + search->group])
            ibis_each_copy(routing, search->group, follow_copy, search);
}

static bool prepare_lanes(struct search *search)
{
    const struct ibis_routing *routing = search->routing;
    search->maps = calloc(routing->channel_count, sizeof(void *));
    search->sources = calloc(routing->channel_count, sizeof *search->sources);
    if (search->maps == NULL || search->sources == NULL)
        return false;
    for (uint32_t channel = 0; channel < routing->channel_count; channel++) {
        const struct ibis_node_port *port = routing->channels[channel];
        if (ibis_link_is_active(port) && ibis_is_host_port(port->peer) &&
            ibis_lid_is_assigned(port->peer->lid)) {
            const struct ibis_reading held =
                ibis_store_get(routing->fabric, port->peer, "PathSLs", 0);
            search->sources[channel] =
                held.size > 0 ? (struct sl_list){held.data, held.size} : (struct sl_list){NULL, 1};
        }
        if (search->turns.graph.knots[channel] != 0 &&
            (search->maps[channel] =
                 calloc(port->node->port_count + 1U, sizeof(struct lane_map))) == NULL)
            return false;
    }
    ibis_graph_init(&search->lanes, routing->channel_count * LANES);
    return true;
}

static bool search_lanes(struct search *search)
{
    if (!prepare_lanes(search))
        return false;
    sweep(search);
    if (!ibis_graph_analyse(&search->lanes))
        return false;
    const uint32_t length = search->lanes.circle_length;
    search->summary->knots = search->lanes.knot_count;
    if (length == 0)
        return true;
    search->steps = calloc(length, sizeof *search->steps);
    search->places = calloc(search->lanes.size, sizeof *search->places);
    if (search->steps == NULL || search->places == NULL)
        return false;
    for (uint32_t i = 0; i < length; i++)
        search->places[search->lanes.circle[i]] = i + 1;
    sweep(search);
    for (uint32_t i = 0; i < length; i++)
        search->observer.step(search->observer.context, &search->steps[i]);
    return true;
}

bool ibis_find_credit_loop(const struct ibis_routing *routing, struct ibis_credit_observer observer,
                           struct ibis_credit_summary *summary, struct ibis_error *error)
{
    struct search search = {
        .routing = routing, .observer = observer, .summary = summary, .turns.routing = routing};
    *summary = (struct ibis_credit_summary){0};
    ibis_graph_init(&search.turns.graph, routing->channel_count);
    bool done = join_channels(&search);
    summary->suspects = search.turns.graph.knot_count;
    if (done && summary->suspects > 0)
        done = search_lanes(&search);
    for (uint32_t channel = 0; search.maps != NULL && channel < routing->channel_count; channel++)
        free(search.maps[channel]);
    free(search.maps);
    free(search.sources);
    free(search.steps);
    free(search.places);
    ibis_graph_clear(&search.lanes);
    ibis_graph_clear(&search.turns.graph);
    return done || ibis_fail_memory(error);
}
