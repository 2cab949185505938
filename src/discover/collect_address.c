/* Whether an agent may be asked yet. If its route or LID is not confirmed, that is asked first. */
#include "discover/collect.h"

#include "fabric/lookup.h"
#include "fabric/routes.h"

#include <inttypes.h>

static bool may_use_route(struct visit *visit)
{
    const struct ibis_collection *collection = visit->collection;
    struct ibis_route route;
    if (visit->route.failed)
        return false;
    if (!ibis_route_to_port(collection->fabric, visit->agent, &route))
        collect_condemn(visit, IBIS_FACT_ROUTE, IBIS_GAP_UNREACHABLE, ": no route to it is known");
    else if (visit->agent->confirmed & IBIS_FACT_ROUTE)
        return true;
    else
        collect_send(visit, CHECK_ROUTE, &collection->premises[IBIS_PREMISE_NODE_INFO],
                     visit->agent, 0);
    return false;
}

static bool has_own_lid(struct visit *visit)
{
    struct ibis_collection *collection = visit->collection;
    const struct ibis_node_port *agent = visit->agent;
    struct ibis_matches holders;
    if (!ibis_lid_is_assigned(agent->lid)) {
        collect_condemn(visit, IBIS_FACT_LID, IBIS_GAP_UNREACHABLE,
                        "[%u] has no LID, which %s needs", agent->number,
                        want_of(visit)->subject.name);
        visit->lid.reported = collection->no_lids;
        if (collection->no_lids && !collection->said_no_lids)
            collect_gap(collection,
                        &(struct ibis_shortfall){NULL, want_of(visit)->subject.name,
                                                 .cause = IBIS_GAP_UNREACHABLE},
                        false, "no port has a LID: run a subnet manager, or `ibis bringup`");
        collection->said_no_lids = true;
        return false;
    }
    if (collection->fabric->duplicate_count == 0)
        return true;
    /* One agent would answer for all holders of the LID. */
    ibis_lookup_address(collection->fabric, IBIS_BY_LID, (uint64_t)agent->lid, &holders);
    if (holders.count > 1)
        collect_condemn(visit, IBIS_FACT_LID, IBIS_GAP_UNREACHABLE,
                        "[%u] shares LID %" PRId32 ", so its answers cannot be told apart",
                        agent->number, agent->lid);
    return holders.count <= 1;
}

/*
 * The LID itself is asked first. XDR fabrics need not carry SMPs by LID, so next the port is asked
 * by its route. A local port that may not use QP0 can ask only the SA.
 */
static bool may_use_lid(struct visit *visit)
{
    const struct ibis_collection *collection = visit->collection;
    if (visit->lid.failed || !has_own_lid(visit))
        return false;
    if (visit->agent->confirmed & IBIS_FACT_LID)
        return true;
    if (visit->next_lid_check == CHECK_LID) {
        collect_send(visit, CHECK_LID, &collection->premises[IBIS_PREMISE_NODE_INFO], visit->agent,
                     0);
    } else if (visit->next_lid_check == CHECK_LID_BY_SA) {
        collect_send(visit, CHECK_LID_BY_SA, &collection->node_record, visit->agent, 0);
    } else if (may_use_route(visit)) {
        collect_send(visit, CHECK_LID_BY_ROUTE, &collection->premises[IBIS_PREMISE_AGENT_INFO],
                     visit->agent, 0);
    } else if (visit->route.failed) {
        visit->next_lid_check = CHECK_LID_BY_SA;
    }
    return false;
}

bool collect_may_address(struct visit *visit, uint8_t mgmt_class, struct verdict **failure)
{
    const bool smp = ibis_class_is_smp(mgmt_class);
    struct verdict *verdict = smp ? &visit->route : &visit->lid;
    if (mgmt_class == IBIS_CLASS_SA || (smp ? may_use_route(visit) : may_use_lid(visit)))
        return true;
    *failure = verdict->failed ? verdict : NULL;
    return false;
}
