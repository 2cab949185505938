/* Holds the routes, LIDs and cables of a fabric against the live subnet. */
#include "discover/collect.h"

#include "fabric/routes.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void collect_condemn(struct visit *visit, enum ibis_fact fact, enum ibis_cause cause,
                     const char *format, ...)
{
    struct verdict *verdict = fact == IBIS_FACT_ROUTE ? &visit->route : &visit->lid;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->why, sizeof verdict->why, format, arguments);
    va_end(arguments);
    verdict->failed = true;
    verdict->cause = cause;
    if (cause != IBIS_GAP_UNREACHABLE)
        ibis_fact_judge(visit->agent, fact, false);
}

/* Planes share their GUID, so a route must also lead in by the right port. */
static bool is_port(const struct ibis_node_port *port, const uint8_t *node_info, bool by_route)
{
    const bool same = port->guid != 0
                          ? ibis_get(node_info, IBIS_NodeInfo_PortGUID) == port->guid
                          : ibis_get(node_info, IBIS_NodeInfo_NodeGUID) == port->node->guid;
    return same && (!by_route || port->number == 0 ||
                    ibis_get(node_info, IBIS_NodeInfo_LocalPortNum) == port->number);
}

static void judge_identity(const struct errand *errand, const uint8_t *node_info)
{
    struct visit *visit = errand->visit;
    struct ibis_node_port *agent = visit->agent;
    const bool by_route = errand->purpose == CHECK_ROUTE;
    const enum ibis_fact fact = by_route ? IBIS_FACT_ROUTE : IBIS_FACT_LID;
    char address[IBIS_ADDRESS_TEXT_SIZE];
    if (is_port(agent, node_info, by_route)) {
        ibis_fact_judge(agent, fact, true);
        if (!agent->node->has_info)
            ibis_node_set_info(agent->node, node_info);
        return;
    }
    ibis_address_format(by_route ? &errand->call.job.request.address
                                 : &(struct ibis_address){.lid = (uint16_t)agent->lid},
                        address);
    collect_condemn(visit, fact, IBIS_GAP_STALE,
                    " is no longer at %s, where 0x%016" PRIx64 " answers: discover again", address,
                    ibis_get(node_info, IBIS_NodeInfo_PortGUID));
}

static bool judge_port_info(struct visit *visit, const uint8_t *info)
{
    struct ibis_node_port *agent = visit->agent;
    const int32_t lid = (int32_t)ibis_get(info, IBIS_PortInfo_LID);
    const uint8_t lmc = ibis_get_byte(info, IBIS_PortInfo_LMC);
    if (agent->lid == IBIS_UNKNOWN_LID || (lid == agent->lid && lmc == agent->lmc)) {
        ibis_fact_judge(agent, IBIS_FACT_LID, true);
        return true;
    }
    const bool moved = lid != agent->lid;
    collect_condemn(visit, IBIS_FACT_LID, IBIS_GAP_STALE,
                    "[%u] now has %s %" PRId32 ", not %" PRId32 ": discover again", agent->number,
                    moved ? "LID" : "LMC", moved ? lid : lmc, moved ? agent->lid : agent->lmc);
    return false;
}

void collect_judge_address(const struct errand *errand, const uint8_t *data, enum ibis_cause cause,
                           const char *why)
{
    struct visit *visit = errand->visit;
    struct ibis_collection *collection = visit->collection;
    if (data != NULL && errand->purpose == CHECK_LID_BY_ROUTE) {
        judge_port_info(visit, data);
    } else if (data != NULL && errand->purpose == CHECK_LID_BY_SA) {
        judge_identity(errand, data + ibis_byte_of(IBIS_NodeRecord_BaseVersion));
        collection->only_sa_answers = ibis_port_counters(collection->sender.port)->smp_replies == 0;
    } else if (data != NULL) {
        judge_identity(errand, data);
    } else if (errand->purpose == CHECK_ROUTE) {
        collect_condemn(visit, IBIS_FACT_ROUTE, cause, ": %s", why);
    } else if (errand->purpose == CHECK_LID_BY_SA && visit->lid.why[0] != '\0') {
        /* The first failure says most. */
        visit->lid.failed = true;
        ibis_fact_judge(visit->agent, IBIS_FACT_LID, false);
    } else {
        if (errand->purpose != CHECK_LID_BY_ROUTE)
            collect_condemn(visit, IBIS_FACT_LID,
                            cause == IBIS_GAP_UNSUPPORTED ? IBIS_GAP_REFUSED : cause, ": %s", why);
        visit->lid.failed = errand->purpose == CHECK_LID_BY_SA || cause == IBIS_GAP_MALFORMED;
        visit->next_lid_check = errand->purpose == CHECK_LID ? CHECK_LID_BY_ROUTE : CHECK_LID_BY_SA;
    }
}

void collect_judge_lid(const struct errand *errand)
{
    struct visit *visit = errand->visit;
    if (errand->port != visit->agent || judge_port_info(visit, errand->port->info) ||
        errand->purpose != READ || visit->lid.reported)
        return;
    visit->lid.reported = visit->has_gap = true;
    collect_gap(
        visit->collection,
        &(struct ibis_shortfall){visit->agent, errand->subject->name, .cause = IBIS_GAP_STALE},
        false, "%s", visit->lid.why);
}

static void judge_cable(struct ibis_node_port *port, bool sound)
{
    ibis_fact_judge(port, IBIS_FACT_CABLE, sound);
    if (port->peer != NULL)
        ibis_fact_judge(port->peer, IBIS_FACT_CABLE, sound);
}

bool collect_needs_probe(const struct errand *errand)
{
    struct ibis_collection *collection = errand->visit->collection;
    const struct ibis_fabric *fabric = collection->fabric;
    struct ibis_node_port *port = errand->port;
    const struct ibis_node_port *peer = port->peer;
    struct ibis_shortfall gap = {port, "PortInfo", .cause = IBIS_GAP_STALE};
    const bool up = ibis_port_info_is_up(port->info);
    if (peer == NULL && !up) {
        judge_cable(port, true);
    } else if (peer == NULL) {
        collect_gap(collection, &gap, true, " has a link that the fabric lacks: discover again");
    } else if (!up) {
        collect_gap(collection, &gap, true, " has lost its link to \"%s\"[%u]: discover again",
                    ibis_node_name(peer->node), peer->number);
    } else if (!ibis_route_can_leave(port, fabric->root, &fabric->root_route) ||
               port->node->route.hops == IBIS_MAX_HOPS) {
        gap.cause = IBIS_GAP_UNREACHABLE;
        collect_gap(collection, &gap, true, ": no route leads across its cable");
    } else {
        return true;
    }
    return false;
}

void collect_judge_cable(const struct errand *errand, const uint8_t *node_info)
{
    struct ibis_node_port *port = errand->port, *peer = port->peer;
    const bool sound = is_port(peer, node_info, true);
    judge_cable(port, sound);
    /* That was an adapter's own route, which then needs no check of its own. */
    if (sound && peer->node->type != IBIS_SWITCH && peer != errand->visit->collection->fabric->root)
        ibis_fact_judge(peer, IBIS_FACT_ROUTE, true);
    if (!sound)
        collect_gap(errand->visit->collection,
                    &(struct ibis_shortfall){port, "NodeInfo", .cause = IBIS_GAP_STALE}, true,
                    " now leads to port %u of 0x%016" PRIx64 ", not to \"%s\"[%u]: discover again",
                    ibis_get_byte(node_info, IBIS_NodeInfo_LocalPortNum),
                    ibis_get(node_info, IBIS_NodeInfo_NodeGUID), ibis_node_name(peer->node),
                    peer->number);
}
