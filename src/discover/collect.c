/* A collection from outside: what is wanted, and the gaps that are left. */
#include "discover/collect.h"

#include "fabric/routes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_MODIFIERS = 65536, WAIT_US = 1000000 };

static bool read_modifiers(struct ibis_collection *collection, const char *list,
                           struct ibis_error *error)
{
    struct ibis_arena scratch = {0};
    struct ibis_words words = {0};
    bool read = ibis_split(&scratch, list, "-modifiers", &words, error);
    if (read && words.count > MOST_MODIFIERS)
        read = ibis_refuse(error, "-modifiers takes at most %d", MOST_MODIFIERS);
    if (read && (collection->modifiers = calloc(words.count + 1, sizeof(uint32_t))) == NULL)
        read = ibis_fail_memory(error);
    for (size_t i = 0; read && collection->modifiers != NULL && i < words.count; i++)
        read = ibis_read_u32(words.items[i], "a modifier", 0, UINT32_MAX, &collection->modifiers[i],
                             error);
    collection->modifier_count = words.count;
    ibis_arena_clear(&scratch);
    return read;
}

static bool prepare(struct ibis_collection *collection, const char *const options[],
                    struct ibis_error *error)
{
    enum { RECHECK, AGAIN, KEEP, TRUST, MODIFIERS, OPTIONS };
    static const struct ibis_option table[] = {{"-recheck", false},  {"-again", false},
                                               {"-keep", false},     {"-trust", false},
                                               {"-modifiers", true}, {NULL, false}};
    const char *given[OPTIONS] = {NULL};
    const struct ibis_fabric *fabric = collection->fabric;
    if (!ibis_read_options(options, table, given, error) ||
        (given[MODIFIERS] != NULL && !read_modifiers(collection, given[MODIFIERS], error)))
        return false;
    collection->keep = given[KEEP] != NULL;
    collection->again = collection->keep || given[AGAIN] != NULL;
    collection->recheck = (collection->again && given[TRUST] == NULL) || given[RECHECK] != NULL;

    uint32_t *slots = collection->first_slots = calloc(fabric->node_count + 1, sizeof *slots);
    if (slots == NULL)
        return ibis_fail_memory(error);
    collection->no_lids = fabric->node_count > 1;
    for (size_t i = 0; i < fabric->node_count; i++) {
        slots[i + 1] = slots[i] + fabric->nodes[i]->port_count + 1;
        collection->no_lids &= !ibis_lid_is_assigned(ibis_node_main_port(fabric->nodes[i])->lid);
    }
    for (size_t i = IBIS_NO_PREMISE + 1; i < IBIS_PREMISES; i++)
        if (!ibis_subject_named(NULL, ibis_premise_names[i], &collection->premises[i], error))
            return false;
    return ibis_subject_named(NULL, "NodeRecord", &collection->node_record, error);
}

struct ibis_collection *ibis_collection_create(struct ibis_fabric *fabric,
                                               const struct ibis_registry *registry,
                                               const char *const options[],
                                               struct ibis_error *error)
{
    struct ibis_collection *collection = calloc(1, sizeof *collection);
    if (collection == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    collection->fabric = fabric;
    collection->registry = registry;
    fabric->sharers++;
    if (prepare(collection, options, error))
        return collection;
    ibis_collection_free(collection);
    return NULL;
}

static bool is_readable(const struct ibis_collection *collection,
                        const struct ibis_subject *subject, struct ibis_error *error)
{
    const struct ibis_layout *layout = subject->layout;
    const bool table =
        subject->mgmt_class == IBIS_CLASS_SA && layout->methods[IBIS_METHOD_GET_TABLE];
    if (subject->earlier || (!table && !layout->methods[IBIS_METHOD_GET]))
        return ibis_refuse(error, "%s cannot be read", subject->name);
    if (layout->acts)
        return ibis_refuse(error, "reading %s changes the device, so only `ibis get` does it",
                           subject->name);
    for (size_t i = 0; i < layout->modifier_count && ibis_layout_instances(layout) == 0; i++) {
        const struct ibis_modifier *part = &layout->modifiers[i];
        if (part->required && part != subject->selector &&
            (part->field != NULL || collection->modifiers == NULL))
            return ibis_refuse(error, "%s needs its %s: %s", subject->name, part->name.text,
                               part->field != NULL ? "use `ibis batch`" : "give -modifiers");
    }
    return true;
}

static struct want *find_want(struct ibis_collection *collection, const char *name, bool cable)
{
    for (size_t i = 0; i < collection->want_count; i++)
        if (collection->wants[i].cable == cable &&
            strcmp(collection->wants[i].subject.name, name) == 0)
            return &collection->wants[i];
    return NULL;
}

static struct want *want_for(struct ibis_collection *collection, const char *name, bool cable,
                             struct ibis_error *error)
{
    struct want *want = find_want(collection, name, cable);
    struct ibis_subject subject;
    if (collection->visits != NULL) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "the collection has started");
        return NULL;
    }
    if (want != NULL)
        return want;
    if (!ibis_subject_named(collection->registry, name, &subject, error) ||
        !is_readable(collection, &subject, error))
        return NULL;
    if ((want = find_want(collection, subject.name, cable)) != NULL)
        return want;
    if (collection->want_count == COLLECT_MOST_WANTS) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "at most %d attributes are collected at once",
                  COLLECT_MOST_WANTS);
        return NULL;
    }
    uint8_t *chosen =
        calloc(collection->first_slots[collection->fabric->node_count] / CHAR_BIT + 1, 1);
    if (chosen == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    want = &collection->wants[collection->want_count++];
    *want = (struct want){subject, chosen, .cable = cable, .again = collection->again};
    return want;
}

static void choose(const struct ibis_collection *collection, struct want *want,
                   const struct ibis_node_port *port)
{
    if (!want->cable)
        port = ibis_subject_holder(collection->fabric, &want->subject, port);
    setbit(want->chosen, slot_of(collection, port));
}

static bool is_ours(const struct ibis_collection *collection, const struct ibis_node_port *port,
                    struct ibis_error *error)
{
    return ibis_fabric_node(collection->fabric, port->node->position) == port->node ||
           ibis_refuse(error, "that port is of another fabric");
}

bool ibis_collection_add(struct ibis_collection *collection, const char *attribute,
                         const struct ibis_node_port *node_port, struct ibis_error *error)
{
    struct want *want = want_for(collection, attribute, false, error);
    if (want == NULL || !is_ours(collection, node_port, error))
        return false;
    choose(collection, want, node_port);
    return true;
}

bool ibis_collection_add_all(struct ibis_collection *collection, const char *attribute,
                             struct ibis_error *error)
{
    const struct ibis_fabric *fabric = collection->fabric;
    struct want *want = want_for(collection, attribute, false, error);
    for (size_t i = 0; want != NULL && i < fabric->node_count; i++)
        for (unsigned number = 0; number <= fabric->nodes[i]->port_count; number++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[number];
            if (port->present && ibis_subject_sweeps(&want->subject, port))
                choose(collection, want, port);
        }
    return want != NULL;
}

/* Until the answer comes, the fact counts as unproven. Returns whether it needs one. */
static bool question(const struct ibis_collection *collection, struct ibis_node_port *port,
                     enum ibis_fact fact)
{
    if (!collection->recheck && (port->confirmed & fact) != 0)
        return false;
    ibis_fact_judge(port, fact, false);
    return true;
}

bool ibis_collection_confirm(struct ibis_collection *collection,
                             const struct ibis_node_port *node_port, struct ibis_error *error)
{
    const struct ibis_fabric *fabric = collection->fabric;
    struct want *info = want_for(collection, "PortInfo", false, error);
    struct want *cable = info != NULL ? want_for(collection, "NodeInfo", true, error) : NULL;
    if (cable == NULL || !is_ours(collection, node_port, error))
        return false;
    info->again = true;
    struct ibis_node_port *near = &node_port->node->ports[node_port->number];
    if (near->peer != NULL && !ibis_is_first_end(near))
        near = near->peer;
    if (near->peer != NULL && !ibis_route_can_leave(near, fabric->root, &fabric->root_route))
        near = near->peer;
    struct ibis_node_port *const ends[] = {near, near->peer};
    for (size_t i = 0; i < 2 && ends[i] != NULL; i++) {
        if (question(collection, ibis_agent_of(ends[i]), IBIS_FACT_LID))
            choose(collection, info, ibis_agent_of(ends[i]));
        if (ends[i]->number > 0 && question(collection, ends[i], IBIS_FACT_CABLE)) {
            choose(collection, info, ends[i]);
            choose(collection, cable, near);
        }
    }
    return true;
}

bool ibis_collection_use(struct ibis_collection *collection, struct ibis_port *port,
                         struct ibis_error *error)
{
    if (collection->live || collection->visits != NULL)
        return ibis_refuse(error, "a collection takes one port, before it starts");
    ibis_port_refer(port, &collection->sender);
    collection->live = true;
    return true;
}

static int compare_gaps(const void *left, const void *right)
{
    const struct ibis_shortfall *gaps[] = {left, right};
    uint64_t places[2];
    for (size_t i = 0; i < 2; i++) {
        const struct ibis_node_port *port = gaps[i]->port;
        places[i] = port != NULL ? (port->node->position + UINT64_C(1)) << 8 | port->number : 0;
    }
    if (places[0] != places[1])
        return places[0] < places[1] ? -1 : 1;
    return (gaps[0]->order > gaps[1]->order) - (gaps[0]->order < gaps[1]->order);
}

static void start(struct ibis_collection *collection)
{
    const size_t count = collection->live ? COLLECT_VISITS : 1;
    collection->start_us = collect_now(collection);
    collection->resume = collect_proceed;
    collection->visits = calloc(count, sizeof *collection->visits);
    if (collection->visits == NULL) {
        collect_check(collection, ibis_fail_memory(&collection->error));
        return;
    }
    /* The pages of visits that are not needed are never touched. */
    while (collection->visit_count < count &&
           collection->next_node < collection->fabric->node_count && !collection->stopped) {
        struct visit *visit = &collection->visits[collection->visit_count++];
        visit->collection = collection;
        collect_proceed(visit);
    }
}

bool ibis_collection_advance(struct ibis_collection *collection)
{
    if (collection->live && !collection->stopped &&
        (collection->visits == NULL || collection->visiting > 0))
        collect_check(collection, ibis_port_is_open(&collection->sender, &collection->error));
    if (collection->visits == NULL && !collection->stopped)
        start(collection);
    if (collection->visiting > 0 && !collection->stopped)
        return false;
    if (collection->gap_count > 0)
        qsort(collection->gaps, collection->gap_count, sizeof *collection->gaps, compare_gaps);
    return true;
}

size_t ibis_collection_answer_count(const struct ibis_collection *collection)
{
    return collection->answers;
}

bool ibis_collection_succeeded(const struct ibis_collection *collection, struct ibis_error *error)
{
    if (collection->stopped)
        *error = collection->error;
    return !collection->stopped;
}

const char *ibis_collection_gap(const struct ibis_collection *collection, size_t index)
{
    return index < collection->gap_count ? collection->gaps[index].message : NULL;
}

void ibis_collection_free(struct ibis_collection *spent)
{
    if (spent == NULL)
        return;
    spent->stopped = true;
    for (size_t i = 0; i < spent->visit_count; i++)
        for (size_t k = 0; k < COLLECT_DEPTH; k++)
            if (spent->visits[i].errands[k].pending)
                ibis_port_cancel(spent->sender.port, &spent->visits[i].errands[k].call.job.request);
    ibis_port_forget(&spent->sender);
    for (size_t i = 0; i < spent->want_count; i++)
        free(spent->wants[i].chosen);
    for (size_t i = 0; i < spent->gap_count; i++)
        free(spent->gaps[i].message);
    ibis_fabric_free(spent->fabric);
    free(spent->gaps);
    free(spent->visits);
    free(spent->first_slots);
    free(spent->modifiers);
    free(spent);
}

bool ibis_collect(struct ibis_port *port, struct ibis_fabric *fabric, const char *const names[],
                  struct ibis_error *error)
{
    struct ibis_collection *collection =
        ibis_collection_create(fabric, ibis_port_settings(port)->registry, NULL, error);
    bool succeeded = collection != NULL && ibis_collection_use(collection, port, error);
    for (size_t i = 0; succeeded && names[i] != NULL; i++)
        succeeded = ibis_collection_add_all(collection, names[i], error);
    while (succeeded && !ibis_collection_advance(collection))
        ibis_port_process(port, WAIT_US);
    succeeded = succeeded && ibis_collection_succeeded(collection, error);
    ibis_collection_free(collection);
    return succeeded;
}
