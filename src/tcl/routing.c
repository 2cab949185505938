#include "analysis/credit.h"
#include "tcl/commands.h"

#include <stdio.h>
#include <stdlib.h>

/* Lists of a large fabric hold each LID many times, so they share its object. */
struct gathering {
    Tcl_Obj *findings, *steps, *pairs, *turns;
    uint64_t pairs_left;
    Tcl_Obj *lids[IBIS_LID_COUNT];
};

static Tcl_Obj *new_list(void)
{
    return Tcl_NewListObj(0, NULL);
}

static Tcl_Obj *lid_object(struct gathering *gathering, uint16_t lid)
{
    if (gathering->lids[lid] == NULL)
        gathering->lids[lid] = ibis_new_number(lid);
    return gathering->lids[lid];
}

static void take_finding(void *context, const struct ibis_route_finding *finding)
{
    static const char *const names[] = {
        [IBIS_ROUTE_NONE] = "none",          [IBIS_ROUTE_TO_SELF] = "self",
        [IBIS_ROUTE_NO_PORT] = "absent",     [IBIS_ROUTE_NO_LINK] = "unlinked",
        [IBIS_ROUTE_INACTIVE] = "inactive",  [IBIS_ROUTE_STRAY] = "stray",
        [IBIS_ROUTE_NO_GROUP] = "ungrouped", [IBIS_ROUTE_LOOP] = "loop"};
    struct gathering *gathering = context;
    Tcl_Obj *parts[] = {ibis_new_string(names[finding->fault]), new_list(), new_list()};
    for (size_t i = 0; i < finding->exit_count; i++)
        ibis_append(parts[1], ibis_new_number(finding->exits[i]));
    for (size_t i = 0; i < finding->lid_count; i++)
        ibis_append(parts[2], lid_object(gathering, finding->lids[i]));
    ibis_append(gathering->findings, Tcl_NewListObj(3, parts));
}

static void take_step(void *context, const struct ibis_credit_step *step)
{
    const struct gathering *gathering = context;
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "ref", ibis_new_number(ibis_exit_of(step->port)));
    ibis_dict_put(dict, "vl", ibis_new_number(step->lane));
    ibis_dict_put(dict, "entry", ibis_new_number(step->entry));
    ibis_dict_put(dict, "source",
                  step->source ? ibis_new_number(ibis_exit_of(step->source)) : Tcl_NewObj());
    ibis_dict_put(dict, "lid", ibis_new_number(step->lid));
    ibis_dict_put(dict, "sl", ibis_new_number(step->sl));
    ibis_dict_put(dict, "sure", ibis_new_number(step->is_sure));
    ibis_append(gathering->steps, dict);
}

/* As `dict lappend`, on a dict and lists that nothing else holds. */
static void append_under(Tcl_Obj *dict, uint32_t number, Tcl_Obj *element)
{
    Tcl_Obj *key = ibis_new_number(number), *list = NULL;
    Tcl_IncrRefCount(key);
    Tcl_DictObjGet(NULL, dict, key, &list);
    if (list == NULL)
        Tcl_DictObjPut(NULL, dict, key, list = new_list());
    ibis_append(list, element);
    Tcl_DecrRefCount(key);
}

static void take_pair(void *context, const struct ibis_node_port *source, uint16_t lid)
{
    struct gathering *gathering = context;
    if (gathering->pairs_left == 0)
        return;
    gathering->pairs_left--;
    append_under(gathering->pairs, ibis_exit_of(source), lid_object(gathering, lid));
}

static void take_turn(void *context, const struct ibis_node_port *port, uint8_t entry)
{
    const struct gathering *gathering = context;
    append_under(gathering->turns, entry, ibis_new_number(ibis_exit_of(port)));
}

static Tcl_Obj *member(Tcl_Obj *dict, const char *key, Tcl_Obj *value)
{
    ibis_dict_put(dict, key, value);
    return value;
}

static bool check(struct ibis_routing *routing, uint32_t pairs, Tcl_Obj *result,
                  struct ibis_error *error)
{
    struct gathering *gathering = calloc(1, sizeof *gathering);
    if (gathering == NULL)
        return ibis_fail_memory(error);
    gathering->findings = member(result, "faults", new_list());
    gathering->steps = member(result, "circle", new_list());
    gathering->pairs = member(result, "pairs", Tcl_NewDictObj());
    gathering->turns = member(result, "turns", Tcl_NewDictObj());
    gathering->pairs_left = pairs;
    const struct ibis_route_observer routes = {take_finding, gathering};
    const struct ibis_credit_observer credits = {take_step, pairs ? take_pair : NULL,
                                                 pairs ? take_turn : NULL, gathering};
    struct ibis_credit_summary summary = {0};
    const bool done = ibis_find_dead_ends(routing, routes, error) &&
                      ibis_find_loops(routing, routes, error) &&
                      ibis_find_credit_loop(routing, credits, &summary, error);
    ibis_dict_put(result, "suspects", ibis_new_number(summary.suspects));
    ibis_dict_put(result, "circles", ibis_new_number(summary.knots));
    ibis_dict_put(result, "unknownsls", ibis_new_number(summary.unknown_sls));
    ibis_dict_put(result, "unknownlanes", ibis_new_number(summary.unknown_lanes));
    ibis_dict_put(result, "pathless", ibis_new_number(summary.pathless));
    free(gathering);
    return done;
}

ibis_code ibis_cmd_routing_check(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                 const struct ibis_registry *registry, bool multicast,
                                 uint32_t pairs)
{
    struct ibis_error error;
    struct ibis_routing *routing = ibis_routing_create(fabric, registry, multicast, &error);
    Tcl_Obj *result = Tcl_NewDictObj();
    ibis_return(interp, result);
    const bool done = routing != NULL && check(routing, pairs, result, &error);
    ibis_routing_free(routing);
    return done ? TCL_OK : ibis_throw(interp, &error);
}

static void describe_balance(const struct ibis_routing *routing, const struct ibis_balance *balance,
                             Tcl_Obj *result)
{
    Tcl_Obj *refs = member(result, "refs", new_list()),
            *paths = member(result, "paths", new_list());
    Tcl_Obj *lids = member(result, "lids", new_list()), *hops = member(result, "hops", new_list());
    for (uint32_t channel = 0; channel < routing->channel_count; channel++) {
        if (!ibis_leads_on(routing, channel))
            continue;
        ibis_append(refs, ibis_new_number(ibis_exit_of(routing->channels[channel])));
        const bool read =
            routing->switches[routing->channels[channel]->node->position].unicast != NULL &&
            routing->switches[routing->onward[channel]].unicast != NULL;
        ibis_append(paths, read ? ibis_new_number(balance->paths[channel]) : Tcl_NewObj());
        ibis_append(lids, read ? ibis_new_number(balance->destinations[channel]) : Tcl_NewObj());
    }
    for (uint32_t length = 1; length <= routing->switch_count; length++) {
        if (balance->lengths[length] == 0)
            continue;
        ibis_append(hops, ibis_new_number(length + 1));
        ibis_append(hops, ibis_new_number(balance->lengths[length]));
    }
    ibis_dict_put(result, "lost", ibis_new_number(balance->lost));
    ibis_dict_put(result, "unknown", ibis_new_number(balance->unknown));
}

ibis_code ibis_cmd_routing_balance(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry)
{
    struct ibis_error error;
    struct ibis_balance balance = {0};
    struct ibis_routing *routing = ibis_routing_create(fabric, registry, false, &error);
    const bool done = routing != NULL && ibis_balance_count(routing, &balance, &error);
    if (done) {
        Tcl_Obj *result = Tcl_NewDictObj();
        describe_balance(routing, &balance, result);
        ibis_return(interp, result);
    }
    ibis_balance_clear(&balance);
    ibis_routing_free(routing);
    return done ? TCL_OK : ibis_throw(interp, &error);
}

static Tcl_Obj *describe_tables(const struct ibis_switch *at)
{
    Tcl_Obj *tables = Tcl_NewDictObj();
    if (at->unicast != NULL)
        ibis_dict_put(tables, "lft", Tcl_NewByteArrayObj(at->unicast, (int)at->unicast_size));
    if (!at->has_multicast)
        return tables;
    Tcl_Obj *groups = member(tables, "multicast", Tcl_NewDictObj());
    for (uint32_t group = 0; group < at->group_count; group++)
        for (int number = -1; (number = ibis_next_member(at, group, number + 1)) >= 0;)
            append_under(groups, IBIS_FIRST_MLID + group, ibis_new_number((uint64_t)number));
    return tables;
}

ibis_code ibis_cmd_routing_tables(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                  const struct ibis_registry *registry, bool multicast)
{
    struct ibis_error error;
    struct ibis_routing *routing = ibis_routing_create(fabric, registry, multicast, &error);
    if (routing == NULL)
        return ibis_throw(interp, &error);
    Tcl_Obj *result = Tcl_NewDictObj();
    Tcl_Obj *owners = member(result, "owners", new_list()),
            *tables = member(result, "tables", new_list());
    for (uint32_t lid = 1; lid <= routing->top_lid; lid++) {
        if (routing->owners[lid] == NULL)
            continue;
        ibis_append(owners, ibis_new_number(lid));
        ibis_append(owners, ibis_new_number(ibis_exit_of(routing->owners[lid])));
    }
    for (uint32_t i = 0; i < routing->switch_count; i++) {
        ibis_append(tables, ibis_new_number(ibis_exit_of(routing->switches[i].node->ports)));
        ibis_append(tables, describe_tables(&routing->switches[i]));
    }
    ibis_routing_free(routing);
    return ibis_return(interp, result);
}

/* Every table names the same LIDs, so each is spelt once, with a space after it. */
struct listing {
    char words[IBIS_LID_COUNT][sizeof "0xffff "];
    uint8_t lengths[IBIS_LID_COUNT];
    Tcl_DString lids[IBIS_NO_ROUTE + 1];
};

static void list_lid(struct listing *listing, int number, uint32_t lid)
{
    char *word = listing->words[lid];
    if (listing->lengths[lid] == 0)
        listing->lengths[lid] = (uint8_t)snprintf(
            word, sizeof listing->words[0], lid < IBIS_FIRST_MLID ? "%u " : "0x%x ", (uint16_t)lid);
    Tcl_DStringAppend(&listing->lids[number], word, listing->lengths[lid]);
}

static void list_switch(struct listing *listing, const struct ibis_switch *at, Tcl_Obj *exits,
                        Tcl_Obj *lids)
{
    for (int number = 0; number <= IBIS_NO_ROUTE; number++)
        Tcl_DStringInit(&listing->lids[number]);
    for (uint32_t lid = 0; at->unicast != NULL && lid < at->unicast_size; lid++)
        if (at->unicast[lid] != IBIS_NO_ROUTE)
            list_lid(listing, at->unicast[lid], lid);
    for (uint32_t group = 0; at->has_multicast && group < at->group_count; group++)
        for (int number = -1; (number = ibis_next_member(at, group, number + 1)) >= 0;)
            list_lid(listing, number, IBIS_FIRST_MLID + group);
    for (int number = 0; number <= IBIS_NO_ROUTE; number++) {
        Tcl_DString *text = &listing->lids[number];
        const int length = Tcl_DStringLength(text);
        if (number == IBIS_NO_ROUTE ? at->unicast == NULL : length > 0) {
            ibis_append(exits, ibis_new_number(ibis_exit_of(at->node->ports) + (uint32_t)number));
            ibis_append(lids, Tcl_NewStringObj(Tcl_DStringValue(text), length - (length > 0)));
        }
        Tcl_DStringFree(text);
    }
}

ibis_code ibis_cmd_routing_entries(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry, bool multicast)
{
    struct ibis_error error;
    struct ibis_routing *routing = ibis_routing_create(fabric, registry, multicast, &error);
    struct listing *listing = calloc(1, sizeof *listing);
    const bool done = routing != NULL && (listing != NULL || ibis_fail_memory(&error));
    if (routing != NULL && listing != NULL) {
        Tcl_Obj *result = Tcl_NewDictObj();
        Tcl_Obj *exits = member(result, "exits", new_list()),
                *lids = member(result, "lids", new_list());
        for (uint32_t i = 0; i < routing->switch_count; i++)
            list_switch(listing, &routing->switches[i], exits, lids);
        ibis_return(interp, result);
    }
    free(listing);
    ibis_routing_free(routing);
    return done ? TCL_OK : ibis_throw(interp, &error);
}
