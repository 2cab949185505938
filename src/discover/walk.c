/*
 * The walk asks the first node for its NodeInfo. It asks each new node for its description and each
 * port for its PortInfo. It probes each port that is up, by asking for the NodeInfo one hop
 * further; the answer is a new node, or a link to a known one. When no query is left, it repeats
 * those that got no answer, and what stays unanswered is a gap.
 *
 * Each file calls only those after it: walk.c, retry.c, identity.c, explore.c, smp.c, queue.c.
 */
#include "discover/explore.h"
#include "discover/identity.h"
#include "discover/queue.h"
#include "discover/retry.h"
#include "discover/smp.h"
#include "fabric/lookup.h"
#include "fabric/planes.h"
#include "fabric/rates.h"
#include "fabric/routes.h"
#include "fabric/seal.h"

#include <stdlib.h>
#include <time.h>

enum { MOST_PASSES = 4 }; /* then a conflict stays a gap */

struct flight {
    struct ibis_transaction request;
    struct query *query;
};

static void take_port_info(struct ibis_walk *walk, const struct query *query, const uint8_t *data)
{
    struct ibis_node_port *port = query->port;
    ibis_node_port_set_info(port, data);
    port_notes(walk, port)->confirmed |= query->round_trip;
    if (ibis_may_be_fdr10(port))
        walk_ask(walk, QUERY_VENDOR_INFO, port);
    if (ibis_port_info_is_up(data))
        walk_probe(walk, port);
    else if (port->peer != NULL)
        walk_conflict(walk, port->node->guid, port);
}

static void take_answer(struct ibis_walk *walk, struct query *query, const uint8_t *data)
{
    struct ibis_node_port *port = query->port;
    if (asks_own_node(query))
        node_notes(walk, port->node)->timeouts_in_a_row = 0;
    switch ((enum query_kind)query->kind) {
    case QUERY_START:
        walk_identify_start(walk, query, data);
        return;
    case QUERY_PROBE:
        (query->onward != 0 ? walk_end_loopback_test : walk_identify)(walk, query, data);
        return;
    case QUERY_SECOND_PORT:
        walk_identify_second_port(walk, query, ibis_port_info_is_up(data));
        return;
    case QUERY_DESCRIPTION:
        walk_check(walk, ibis_node_set_raw_description(port->node, data, &walk->error));
        break;
    case QUERY_SWITCH_INFO:
        ibis_node_set_switch_info(port->node, data);
        break;
    case QUERY_PORT_INFO:
        take_port_info(walk, query, data);
        break;
    case QUERY_VENDOR_INFO:
        walk_check(walk, ibis_node_port_set_vendor_info(port, data, &walk->error));
        break;
    case QUERY_STILL_UP:
        if (port->peer == NULL)
            ibis_node_port_set_info(port, data);
        port_notes(walk, port)->rerouted = query->rounds > 0;
        break;
    case QUERY_PLANE:
        if (ibis_is_live_plane(port->node, data))
            walk_add_gap(walk, QUERY_PROBE, port, IBIS_GAP_PLANE, 0);
        break;
    }
    walk_drop(walk, query);
}

static void count_tries(struct loss *loss, uint32_t tries)
{
    loss->tries += tries;
    loss->lost += tries - 1;
}

static uint8_t cause_of(const struct ibis_result *result)
{
    if (result->outcome == IBIS_ERROR && result->error->fault == IBIS_FAULT_UNSAVED)
        return IBIS_GAP_UNSAVED;
    if (result->outcome == IBIS_ERROR)
        return result->reply != NULL ? IBIS_GAP_MALFORMED : IBIS_GAP_ERROR;
    return result->outcome == IBIS_REFUSED ? IBIS_GAP_REFUSED : IBIS_GAP_TIMEOUT;
}

static void complete(struct ibis_transaction *request, const struct ibis_result *result)
{
    struct ibis_walk *walk = request->context;
    struct query *query = ((struct flight *)request)->query;
    walk_landed(walk, query);
    walk->mads += result->tries;
    if (result->outcome == IBIS_ERROR &&
        (query->kind == QUERY_START ||
         (result->reply == NULL && result->error->fault != IBIS_FAULT_POSIX))) {
        walk->error = *result->error;
        walk->failed = true;
    }
    if (walk->failed || result->outcome == IBIS_CANCELLED) {
        walk_queue(walk, query, true);
    } else if (result->outcome != IBIS_OK) {
        query->cause = cause_of(result);
        query->status = result->outcome == IBIS_REFUSED ? result->status : 0;
        query->lost_tries += query->round_trip ? 0 : result->tries;
        walk_unanswered(walk, query);
    } else {
        const uint32_t tries = query->lost_tries + result->tries;
        count_tries(&walk->loss, tries);
        if (query->kind != QUERY_START)
            count_tries(&node_notes(walk, query->port->node)->loss, tries);
        if (query->round_trip && !walk_came_back(query, result->reply))
            walk_queue(walk, query, true);
        else
            take_answer(walk, query, result->reply + IBIS_AT_SMP_DATA);
    }
    free(request);
}

static bool submit(struct ibis_walk *walk, struct query *query)
{
    struct flight *flight = malloc(sizeof *flight);
    if (flight == NULL)
        return ibis_fail_memory(&walk->error);
    flight->query = query;
    query->request = &flight->request;
    walk_build_smp(walk, query, query->request);
    query->request->complete = complete;
    query->request->context = walk;
    if (ibis_port_submit(walk->sender.port, query->request, &walk->error))
        return true;
    free(flight);
    return false;
}

static void fill_window(struct ibis_walk *walk)
{
    const size_t window = ibis_port_smp_window(walk->sender.port);
    /* A whole window of replies may come in one turn of the engine, which must not idle then. */
    size_t limit = 2 * window;
    /* Requests to dead nodes stay in flight, but leave the window. */
    if (walk->in_flight > window && ibis_port_starved(walk->sender.port, IBIS_CLASS_DIRECTED))
        limit = walk->in_flight + window;
    struct query *query;
    while (!walk->failed && walk->in_flight < limit && (query = walk_next(walk)) != NULL)
        if (!walk_check(walk, submit(walk, query))) {
            walk_landed(walk, query);
            walk_drop(walk, query);
        }
}

static void free_queries(struct queries *list)
{
    for (struct query *query = TAILQ_FIRST(list), *next; query != NULL; query = next) {
        next = TAILQ_NEXT(query, link);
        free(query);
    }
    TAILQ_INIT(list);
}

/* Leaves only the fabric. */
static void clear_pass(struct ibis_walk *walk)
{
    while (!TAILQ_EMPTY(&walk->sent))
        ibis_port_cancel(walk->sender.port, TAILQ_FIRST(&walk->sent)->request);
    free_queries(&walk->probes);
    free_queries(&walk->unanswered);
    free_queries(&walk->deferred);
    for (; walk->notes_count > 0; walk->notes_count--) {
        free_queries(&walk->notes[walk->notes_count - 1]->waiting);
        free(walk->notes[walk->notes_count - 1]);
    }
    TAILQ_INIT(&walk->sent);
    TAILQ_INIT(&walk->turns);
    ibis_index_clear(&walk->guids);
    walk->nodes_asked_for_planes = walk->port_to_origin = 0;
    walk->any_too_far = walk->any_conflict = walk->full = false;
}

static void begin_pass(struct ibis_walk *walk)
{
    if (walk->first_pass == NULL)
        walk->first_pass = walk->fabric;
    else
        ibis_fabric_free(walk->fabric);
    walk->fabric = ibis_fabric_create(IBIS_FROM_WALK, &walk->error);
    if (!walk_check(walk, walk->fabric != NULL))
        return;
    walk->fabric->time = time(NULL);
    walk->fabric->root_route = walk->options.start;
    walk->pass++;
    walk_ask(walk, QUERY_START, NULL);
}

static void end_pass(struct ibis_walk *walk)
{
    struct ibis_node_port *root = walk->fabric->root;
    const uint8_t exit = walk->port_to_origin;
    const bool stepped_back = root != NULL && exit != 0 && exit <= root->node->port_count &&
                              root->node->ports[exit].peer != NULL;
    walk->fabric->origin = stepped_back ? root->node->ports[exit].peer : root;
    walk_list_gaps(walk);
    clear_pass(walk);
}

static void free_walk(struct ibis_walk *walk)
{
    clear_pass(walk);
    ibis_port_forget(&walk->sender);
    ibis_index_clear(&walk->conflicts);
    ibis_fabric_free(walk->fabric);
    ibis_fabric_free(walk->first_pass);
    free(walk);
}

static bool read_options(const char *const words[], const struct ibis_settings *settings,
                         struct ibis_walk_options *options, struct ibis_error *error)
{
    enum { DR, HOPS, MAX_NODES, M_KEY, TIMEOUT, RETRIES, OPTIONS };
    static const struct ibis_option table[] = {
        {"-dr", true},      {"-hops", true},    {"-maxnodes", true}, {"-mkey", true},
        {"-timeout", true}, {"-retries", true}, {NULL, false}};
    const char *given[OPTIONS] = {[DR] = ""};
    uint32_t retries = settings->retries;
    *options = (struct ibis_walk_options){
        .max_hops = UINT8_MAX, .max_nodes = IBIS_MAX_NODES, .m_key = settings->keys[IBIS_KEY_M]};
    const bool read =
        ibis_read_options(words, table, given, error) &&
        ibis_route_parse(given[DR], &options->start, error) &&
        ibis_read_u32(given[HOPS], "-hops", 0, IBIS_MAX_HOPS, &options->max_hops, error) &&
        ibis_read_u32(given[MAX_NODES], "-maxnodes", 1, IBIS_MAX_NODES, &options->max_nodes,
                      error) &&
        ibis_read_number(given[M_KEY], "-mkey", 0, UINT64_MAX, &options->m_key, error) &&
        ibis_read_u32(given[TIMEOUT], "-timeout", 1, IBIS_MAX_TIMEOUT_MS, &options->timeout_ms,
                      error) &&
        ibis_read_u32(given[RETRIES], "-retries", 0, IBIS_MAX_RETRIES, &retries, error);
    options->retries = (int32_t)retries;
    options->own_key = given[M_KEY] != NULL;
    return read;
}

struct ibis_walk *ibis_walk_start(struct ibis_port *port, const char *const options[],
                                  struct ibis_error *error)
{
    struct ibis_walk_options values;
    if (!read_options(options, ibis_port_settings(port), &values, error))
        return NULL;
    struct ibis_walk *walk = malloc(sizeof *walk + values.max_nodes * sizeof(struct node_notes *));
    if (walk == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    *walk = (struct ibis_walk){.options = values, .local = ibis_port_transport(port)->local};
    ibis_port_refer(port, &walk->sender);
    clear_pass(walk);
    begin_pass(walk);
    if (!walk->failed)
        return walk;
    *error = walk->error;
    free_walk(walk);
    return NULL;
}

/* The steps that wait until nothing is in flight. Returns whether one of them has queued more. */
static bool find_more_to_ask(struct ibis_walk *walk)
{
    static void (*const steps[])(struct ibis_walk *) = {
        walk_retry, walk_probe_far_ports, walk_identify_deferred, walk_ask_for_planes};
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++) {
        steps[i](walk);
        if (!TAILQ_EMPTY(&walk->probes) || !TAILQ_EMPTY(&walk->turns))
            return true;
    }
    return false;
}

/* Past a limit that the caller did not choose, the nodes are invented and not worth reading. */
static bool is_overrun(const struct ibis_walk *walk)
{
    const size_t count = walk->fabric->node_count;
    return walk->full && (count < walk->options.max_nodes || count == IBIS_MAX_NODES);
}

bool ibis_walk_advance(struct ibis_walk *walk)
{
    while (!walk->done && !walk->failed &&
           walk_check(walk, ibis_port_is_open(&walk->sender, &walk->error))) {
        if (!is_overrun(walk)) {
            fill_window(walk);
            if (walk->in_flight > 0 || walk->failed)
                return walk->failed;
            if (find_more_to_ask(walk))
                continue;
        }
        /* A second look tells a duplicate GUID from a cable that was moved. */
        walk->done = !walk->any_conflict || walk->full || walk->pass == MOST_PASSES;
        end_pass(walk);
        if (!walk->done)
            begin_pass(walk);
    }
    return true;
}

size_t ibis_walk_node_count(const struct ibis_walk *walk)
{
    return walk->fabric != NULL ? walk->fabric->node_count : 0;
}

size_t ibis_walk_link_count(const struct ibis_walk *walk)
{
    return walk->fabric != NULL ? walk->fabric->link_count : 0;
}

static void interrupt(struct ibis_walk *walk)
{
    end_pass(walk);
    if (walk->first_pass != NULL && walk->first_pass->node_count > walk->fabric->node_count) {
        ibis_fabric_free(walk->fabric);
        walk->fabric = walk->first_pass;
        walk->first_pass = NULL;
    }
    walk_add_gap(walk, QUERY_START, NULL, IBIS_GAP_INTERRUPTED, 0);
}

/* A walk that began far away may have come past the local port, from which routes are shorter. */
static void route_from_local_port(struct ibis_fabric *fabric, const struct ibis_local_port *local)
{
    struct ibis_matches found;
    ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, local->guid, &found);
    struct ibis_node *node = found.count == 1 ? found.ports[0]->node : NULL;
    if (fabric->root_route.hops > 0 && node != NULL && local->smi_number <= node->port_count &&
        node->ports[local->smi_number].guid == local->guid)
        ibis_fabric_reroute(fabric, &node->ports[local->smi_number]);
}

struct ibis_fabric *ibis_walk_finish(struct ibis_walk *spent, struct ibis_error *error)
{
    struct ibis_fabric *fabric = NULL;
    if (!spent->done && !spent->failed)
        interrupt(spent);
    if (spent->failed) {
        *error = spent->error;
    } else if (ibis_fabric_seal(spent->fabric, error)) {
        fabric = spent->fabric;
        spent->fabric = NULL;
        route_from_local_port(fabric, &spent->local);
        fabric->mads = spent->mads;
        ibis_fabric_trust(fabric);
    }
    free_walk(spent);
    return fabric;
}

struct ibis_fabric *ibis_discover(struct ibis_port *port, const char *const options[],
                                  struct ibis_error *error)
{
    enum { WAIT_US = 1000000 };
    struct ibis_walk *walk = ibis_walk_start(port, options, error);
    if (walk == NULL)
        return NULL;
    while (!ibis_walk_advance(walk))
        ibis_port_process(port, WAIT_US);
    return ibis_walk_finish(walk, error);
}
