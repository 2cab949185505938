/* The course of a visit: what to ask next, and what needs no asking. */
#include "discover/collect.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* After that many requests in a row have run out of tries, the rest of the attribute is spared. */
enum { MOST_SILENCES = 3, MOST_SILENT_ATTRIBUTES = 2 };

static bool is_chosen(const struct visit *visit, size_t want, unsigned number)
{
    const struct ibis_collection *collection = visit->collection;
    return isset(collection->wants[want].chosen,
                 slot_of(collection, &visit->agent->node->ports[number]));
}

static unsigned last_number(const struct ibis_node_port *agent)
{
    return agent->node->type == IBIS_SWITCH ? agent->node->port_count : agent->number;
}

static struct ibis_node_port *next_agent(struct ibis_collection *collection)
{
    for (; collection->next_node < collection->fabric->node_count; collection->next_node++) {
        struct ibis_node *node = collection->fabric->nodes[collection->next_node];
        while (collection->next_number <= (node->type == IBIS_SWITCH ? 0U : node->port_count))
            if (node->ports[collection->next_number++].present)
                return &node->ports[collection->next_number - 1];
        collection->next_number = 0;
    }
    return NULL;
}

static bool begin_visit(struct visit *visit)
{
    struct ibis_collection *collection = visit->collection;
    struct ibis_node_port *agent = next_agent(collection);
    collection->visiting -= visit->agent != NULL;
    memset(visit, 0, offsetof(struct visit, errands));
    visit->collection = collection;
    visit->agent = agent;
    if (agent == NULL)
        return false;
    collection->visiting++;
    visit->number = agent->number;
    visit->next_lid_check = collection->only_sa_answers ? CHECK_LID_BY_SA : CHECK_LID;
    return true;
}

/* The reading that the visit has come to, whether or not it will be sent for. */
static struct errand *describe(struct errand *errand, struct visit *visit, uint32_t modifier)
{
    errand->visit = visit;
    errand->want = want_of(visit);
    errand->subject = &errand->want->subject;
    errand->port = &visit->agent->node->ports[visit->number];
    errand->modifier = modifier;
    errand->purpose = READ;
    return errand;
}

/* Whether the agent has let so much go unanswered that more would only cost time. */
static bool is_silent(const struct visit *visit)
{
    const struct want *wants = visit->collection->wants;
    const uint8_t mgmt_class = want_of(visit)->subject.mgmt_class;
    unsigned silent = 0;
    if (visit->tallies[visit->want].silences >= MOST_SILENCES)
        return true;
    for (size_t i = 0; i <= visit->want; i++) {
        if (wants[i].subject.mgmt_class == mgmt_class && visit->tallies[i].answered)
            return false;
        silent += wants[i].subject.mgmt_class == mgmt_class && visit->tallies[i].silences > 0;
    }
    return silent >= MOST_SILENT_ATTRIBUTES;
}

static void report_verdict(struct visit *visit, struct verdict *verdict)
{
    struct ibis_collection *collection = visit->collection;
    const struct ibis_shortfall gap = {visit->agent, want_of(visit)->subject.name,
                                       .cause = verdict->cause};
    if (!verdict->reported)
        collect_gap(collection, &gap, false, "%s", verdict->why);
    verdict->reported = visit->has_gap = true;
}

/* ibsim hands a vendor's MAD to the subnet manager at that port, whose libumad2sim may crash. */
static bool would_end_opensm(const struct errand *errand)
{
    const struct ibis_node_port *agent = errand->visit->agent;
    const struct ibis_port *sender = errand->visit->collection->sender.port;
    return errand->subject->layout->built_in &&
           ibis_class_of(errand->subject->mgmt_class)->key == IBIS_KEY_VENDOR && sender != NULL &&
           strcmp(ibis_port_transport(sender)->local.ca, "ibsim0") == 0 &&
           (ibis_get(agent->info, IBIS_PortInfo_IsSM) != 0 ||
            agent->lid == ibis_port_transport(sender)->local.sm_lid);
}

/* Sends the errand, or notes why not. False if the visit must come back to it after a check. */
static bool try_to_send(struct errand *errand)
{
    struct visit *visit = errand->visit;
    struct verdict *failure = NULL;
    if (is_silent(visit)) {
        collect_miss(errand, IBIS_GAP_TIMEOUT, 0, NULL);
    } else if (would_end_opensm(errand)) {
        collect_miss(errand, IBIS_GAP_TIMEOUT, 0, "ibsim has no agent for a vendor's class");
    } else if (collect_may_address(visit, errand->subject->mgmt_class, &failure)) {
        collect_send(visit, errand->purpose, errand->subject, errand->port, errand->modifier);
    } else if (failure != NULL) {
        report_verdict(visit, failure);
        collect_miss(errand, failure->cause, 0, NULL);
    } else {
        return false;
    }
    return true;
}

/* Tells what a saved fabric has in place of a reading. */
static void miss_saved(const struct errand *errand, const struct ibis_reading *reading)
{
    struct ibis_collection *collection = errand->visit->collection;
    const char *name = errand->subject->name;
    char why[IBIS_NOTE_SIZE];
    if (!errand->want->lacking && !ibis_store_holds(collection->fabric, name)) {
        errand->want->lacking = true;
        collect_gap(collection, &(struct ibis_shortfall){NULL, name, .cause = IBIS_GAP_UNREAD},
                    false, "the saved fabric holds no %s; `ibis snapshot` saves more", name);
    }
    if (reading->cause == IBIS_GAP_UNREAD)
        snprintf(why, sizeof why, "the saved fabric holds no %s of it", name);
    else
        snprintf(why, sizeof why, "%s could not be read when the fabric was saved (%s)", name,
                 ibis_term_name(ibis_causes, reading->cause));
    collect_miss(errand, reading->cause, reading->status, errand->want->lacking ? NULL : why);
}

/* Reads the premise. False if that was tried in vain, and `reading` then says why. */
static bool seek_premise(struct visit *visit, enum ibis_premise premise, bool anew,
                         struct ibis_reading *reading)
{
    struct ibis_collection *collection = visit->collection;
    struct errand errand;
    describe(&errand, visit, 0);
    errand.purpose = READ_PREMISE;
    errand.subject = &collection->premises[premise];
    if (premise != IBIS_PREMISE_PORT_INFO)
        errand.port = visit->agent;
    *reading = ibis_store_get(collection->fabric, errand.port, errand.subject->name, 0);
    if (!collection->live || (!anew && reading->time_us >= collection->start_us))
        return false;
    if (try_to_send(&errand))
        visit->renewed |= (uint8_t)(1U << premise);
    return true;
}

/* The old readings go first, so that none is left among the new if the table has shrunk. */
static void make_way(const struct errand *errand)
{
    struct ibis_collection *collection = errand->visit->collection;
    const char *name = errand->subject->name;
    char earlier[2 * IBIS_STORED_NAME_SIZE];
    if (!collection->live || !errand->want->again || errand->want->cable)
        return;
    if (collection->keep) {
        snprintf(earlier, sizeof earlier, "Earlier:%s", name);
        collect_check(collection, ibis_store_copy(collection->fabric, errand->port, name, earlier,
                                                  &collection->error));
    }
    if (collection->modifiers == NULL)
        ibis_store_drop(errand->port, name);
}

static void miss_for_premise(struct errand *errand, const struct ibis_reading *premise)
{
    struct visit *visit = errand->visit;
    const struct ibis_fabric *fabric = visit->collection->fabric;
    errand->modifier = errand->subject->preset;
    if (visit->collection->live)
        collect_miss(errand, premise->cause, premise->status,
                     visit->has_gap ? NULL : "what tells its size could not be read");
    else if (!ibis_subject_is_whole(fabric, errand->subject, errand->port))
        miss_saved(errand, premise);
}

static struct ibis_extent extent_of(const struct errand *errand)
{
    const struct ibis_collection *collection = errand->visit->collection;
    if (errand->want->cable)
        return errand->port->has_info ? (struct ibis_extent){.count = collect_needs_probe(errand)}
                                      : (struct ibis_extent){.missing = IBIS_PREMISE_PORT_INFO};
    struct ibis_extent extent =
        ibis_subject_extent(collection->fabric, errand->subject, errand->port);
    if (collection->modifiers != NULL && !extent.unsupported)
        extent = (struct ibis_extent){.count = (uint32_t)collection->modifier_count};
    return extent;
}

/* Only an agent that is asked for something loses its confirmations. */
static void begin_work(struct visit *visit)
{
    const struct ibis_collection *collection = visit->collection;
    if (collection->recheck && collection->live)
        visit->agent->confirmed &= IBIS_FACT_CABLE;
    visit->doubted = collection->live && (visit->agent->confirmed & IBIS_FACT_ROUTE) == 0;
    visit->begun = true;
}

/* Finds which blocks the present port has. False if the visit must wait for an answer first. */
static bool measure(struct visit *visit)
{
    struct errand errand;
    struct ibis_reading premise;
    const struct want *want = describe(&errand, visit, 0)->want;
    const enum ibis_premise moving = ibis_subject_moving_premise(&want->subject);
    const bool renews =
        visit->doubted && moving != IBIS_NO_PREMISE && visit->collection->modifiers == NULL &&
        (visit->renewed >> moving & 1) == 0 &&
        (moving != IBIS_PREMISE_SWITCH_INFO || visit->agent->node->type == IBIS_SWITCH);
    /* What is still on its way may be the premise. */
    if (visit->pending > 0 && (renews || (want->cable && visit->tallies[visit->want].sent == 0)))
        return false;
    if (renews)
        return seek_premise(visit, moving, true, &premise);
    visit->extent = extent_of(&errand);
    const enum ibis_premise missing = visit->extent.missing;
    if (missing != IBIS_NO_PREMISE && visit->pending > 0)
        return false;
    if (missing != IBIS_NO_PREMISE && seek_premise(visit, missing, false, &premise))
        return true;
    make_way(&errand);
    if (missing != IBIS_NO_PREMISE)
        miss_for_premise(&errand, &premise);
    visit->measured = true;
    visit->block = 0;
    return true;
}

static void take_block(struct visit *visit)
{
    const struct ibis_collection *collection = visit->collection;
    struct errand errand;
    const struct want *want = describe(&errand, visit, 0)->want;
    bool wanted = true;
    if (collection->modifiers != NULL && !want->cable)
        errand.modifier = collection->modifiers[visit->block];
    else
        wanted = ibis_extent_at(&visit->extent, visit->block, &errand.modifier);
    const struct ibis_reading held =
        ibis_store_get(collection->fabric, errand.port, want->subject.name, errand.modifier);
    const bool missing = held.data == NULL && held.cause != IBIS_GAP_UNSUPPORTED;
    if (wanted && missing && !collection->live)
        miss_saved(&errand, &held);
    if (wanted && collection->live && (missing || want->again || want->cable) &&
        !try_to_send(&errand))
        return;
    visit->block++;
}

/* False if nothing more can be done until an answer comes. */
static bool step(struct visit *visit)
{
    if (visit->agent == NULL || visit->want == visit->collection->want_count)
        return visit->pending == 0 && begin_visit(visit);
    if (visit->number > last_number(visit->agent)) {
        visit->want++;
        visit->number = visit->agent->number;
    } else if (!is_chosen(visit, visit->want, visit->number) ||
               (visit->measured && visit->block == visit->extent.count)) {
        visit->number++;
        visit->measured = false;
    } else if (!visit->begun) {
        begin_work(visit);
    } else if (!visit->measured) {
        return measure(visit);
    } else {
        take_block(visit);
    }
    return true;
}

void collect_proceed(struct visit *visit)
{
    while (!visit->collection->stopped && !visit->halted && visit->pending < COLLECT_DEPTH &&
           step(visit))
        continue;
}
