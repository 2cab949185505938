#include "fabric/walker.h"

#include "fabric/lookup.h"
#include "fabric/routes.h"

#include <stdlib.h>
#include <time.h>

enum {
    PER_NODE = 2,   /* all that the engine would send to it */
    LOOKAHEAD = 4,  /* beyond the window; a job that waits here may yet be spared */
    MOST_PASSES = 4 /* then a conflict stays a gap */
};

struct flight {
    struct ibis_request request;
    struct job *job;
};

static const uint16_t attribute_of[] = {
    [JOB_START] = IBIS_NODE_INFO,
    [JOB_PROBE] = IBIS_NODE_INFO,
    [JOB_DESCRIPTION] = IBIS_NODE_DESCRIPTION,
    [JOB_SWITCH_INFO] = IBIS_SWITCH_INFO,
    [JOB_PORT_INFO] = IBIS_PORT_INFO,
    [JOB_VENDOR_INFO] = IBIS_VENDOR_PORT_INFO,
    [JOB_RECHECK] = IBIS_PORT_INFO,
    [JOB_SECOND_PORT] = IBIS_PORT_INFO,
};

bool walk_check(struct ibis_walk *walk, bool succeeded)
{
    walk->failed |= !succeeded;
    return succeeded;
}

void walk_out_of_memory(struct ibis_walk *walk)
{
    walk_check(walk, ibis_fail_memory(&walk->error));
}

struct visit *walk_add_visit(struct ibis_walk *walk, struct ibis_node *node)
{
    struct visit **visits = ibis_grow(walk->visits, walk->visit_count, &walk->visit_room,
                                      sizeof(struct visit *), &walk->error);
    if (!walk_check(walk, visits != NULL))
        return NULL;
    walk->visits = visits;
    struct visit *visit =
        calloc(1, sizeof *visit + (node->port_count + 1U) * sizeof visit->crossings[0]);
    if (visit == NULL) {
        walk_out_of_memory(walk);
        return NULL;
    }
    visit->node = node;
    TAILQ_INIT(&visit->jobs);
    return visits[walk->visit_count++] = visit;
}

/* NULL for a job that goes to a node not yet known. */
static struct visit *addressee(const struct ibis_walk *walk, const struct job *job)
{
    return job->kind > JOB_PROBE ? walk_visit(walk, job->port->node) : NULL;
}

/* A node that has begun goes first, which keeps the walk breadth first and its routes short. */
static void make_ready(struct ibis_walk *walk, struct visit *visit, bool first)
{
    if (visit->ready || visit->in_flight >= PER_NODE || TAILQ_EMPTY(&visit->jobs))
        return;
    visit->ready = true;
    if (first)
        TAILQ_INSERT_HEAD(&walk->ready, visit, link);
    else
        TAILQ_INSERT_TAIL(&walk->ready, visit, link);
}

void walk_queue(struct ibis_walk *walk, struct job *job, bool first)
{
    struct visit *visit = addressee(walk, job);
    struct jobs *jobs = visit != NULL ? &visit->jobs : &walk->probes;
    if (first)
        TAILQ_INSERT_HEAD(jobs, job, link);
    else
        TAILQ_INSERT_TAIL(jobs, job, link);
    if (visit != NULL)
        make_ready(walk, visit, false);
}

struct job *walk_ask(struct ibis_walk *walk, enum job_kind kind, struct ibis_node_port *port)
{
    struct job *job = malloc(sizeof *job);
    if (job == NULL) {
        walk_out_of_memory(walk);
        return NULL;
    }
    *job = (struct job){.kind = (uint8_t)kind, .port = port};
    walk_queue(walk, job, false);
    return job;
}

void walk_drop(struct ibis_walk *walk, struct job *job)
{
    if (job->kind == JOB_PROBE)
        walk_crossing(walk, job->port)->probe = NULL;
    free(job->sighting);
    free(job);
}

/* Takes a job back from the engine, and queues it again. */
void walk_recall(struct ibis_walk *walk, struct job *job)
{
    ibis_engine_cancel(walk->engine, &job->flight->request);
}

static struct ibis_route route_of(const struct ibis_walk *walk, enum job_kind kind,
                                  const struct ibis_node_port *port)
{
    if (port == NULL)
        return walk->fabric->root_route;
    struct ibis_route route = port->node->route;
    if (kind == JOB_PROBE)
        ibis_route_extend(&route, port->number);
    else if (kind != JOB_SECOND_PORT)
        ibis_route_to_port(walk->fabric, port, &route);
    return route;
}

void walk_add_gap(struct ibis_walk *walk, enum job_kind kind, struct ibis_node_port *port,
                  enum ibis_cause cause, uint16_t status)
{
    const struct ibis_gap gap = {port, route_of(walk, kind, port), cause, attribute_of[kind],
                                 status};
    walk_check(walk, ibis_fabric_add_gap(walk->fabric, &gap, &walk->error));
}

static void count_answer(struct loss *loss, uint32_t tries)
{
    loss->tries += tries;
    loss->lost += tries - 1;
}

static void conclude(struct ibis_walk *walk, struct job *job, const struct ibis_result *result)
{
    if (result->outcome == IBIS_ERROR &&
        (job->kind == JOB_START || result->error->fault != IBIS_FAULT_POSIX)) {
        walk->error = *result->error;
        walk->failed = true;
    }
    if (walk->failed || result->outcome == IBIS_CANCELLED) {
        walk_queue(walk, job, true);
        return;
    }
    if (result->outcome == IBIS_OK) {
        count_answer(&walk->loss, job->tries + result->tries);
        if (job->port != NULL)
            count_answer(&walk_visit(walk, job->port->node)->loss, job->tries + result->tries);
        walk_answered(walk, job, result->reply);
        return;
    }
    job->cause = result->outcome == IBIS_TIMEOUT   ? IBIS_GAP_TIMEOUT
                 : result->outcome == IBIS_REFUSED ? IBIS_GAP_REFUSED
                                                   : IBIS_GAP_ERROR;
    job->status = result->outcome == IBIS_REFUSED ? result->status : 0;
    job->tries += job->round_trip ? 0 : result->tries;
    walk_unanswered(walk, job);
}

static void complete(struct ibis_request *request, const struct ibis_result *result)
{
    struct ibis_walk *walk = request->context;
    struct flight *flight = (struct flight *)request;
    struct job *job = flight->job;
    struct visit *visit = addressee(walk, job);

    TAILQ_REMOVE(&walk->flying, job, link);
    job->flight = NULL;
    walk->in_flight--;
    walk->mads += result->tries;
    if (visit != NULL) {
        visit->in_flight--;
        make_ready(walk, visit, true);
    }
    conclude(walk, job, result);
    free(flight);
}

/*
 * A link between two known switches is crossed from one end only, and that end cannot tell this
 * switch from another with its GUID. So the port's PortInfo is asked for by way of the link and
 * back. It is needed anyway, and arrives only if the link is what it seems.
 */
static bool wants_round_trip(const struct ibis_walk *walk, const struct job *job)
{
    const struct ibis_node_port *port = job->port;
    return job->kind == JOB_PORT_INFO && port->peer != NULL && !job->round_trip &&
           job->rounds == 0 && !walk_crossing(walk, port)->certain &&
           port->peer->node->type == IBIS_SWITCH && port->node->route.hops + 2 <= IBIS_MAX_HOPS;
}

static void launch(struct ibis_walk *walk, struct job *job)
{
    const struct ibis_node_port *port = job->port;
    struct visit *visit = addressee(walk, job);
    struct flight *flight = malloc(sizeof *flight);
    if (flight == NULL) {
        walk_out_of_memory(walk);
        walk_queue(walk, job, true);
        return;
    }
    struct ibis_address address = {.directed = true, .route = route_of(walk, job->kind, port)};
    job->round_trip = wants_round_trip(walk, job);
    if (job->round_trip) {
        ibis_route_extend(&address.route, port->number);
        ibis_route_extend(&address.route, port->peer->number);
    }
    if (job->witness != NULL)
        ibis_route_extend(&address.route, job->witness->number);
    const struct ibis_header header = {
        .mgmt_class = IBIS_CLASS_DIRECTED,
        .method = IBIS_METHOD_GET,
        .attribute = attribute_of[job->kind],
        .modifier = visit != NULL ? port->number : 0,
        .key = walk->options.m_key,
    };
    struct ibis_request *request = &flight->request;
    ibis_request_init(request, &header, &address);
    if (visit != NULL)
        request->destination = port->node->guid;
    else if (job->witness != NULL)
        request->destination = job->witness->peer->node->guid;
    else if (port != NULL && port->peer != NULL)
        request->destination = port->peer->node->guid;
    request->timeout_ms = walk->options.timeout_ms;
    request->retries = walk->options.retries;
    request->shortest_reply = IBIS_AT_SMP_DATA + IBIS_SMP_DATA_SIZE;
    request->complete = complete;
    request->context = walk;
    flight->job = job;

    if (!walk_check(walk, ibis_engine_submit(walk->engine, request, &walk->error))) {
        free(flight);
        walk_queue(walk, job, true);
        return;
    }
    job->flight = flight;
    TAILQ_INSERT_TAIL(&walk->flying, job, link);
    walk->in_flight++;
    if (visit != NULL) {
        visit->in_flight++;
        make_ready(walk, visit, true);
    }
}

/* Probes first: each that is answered soon spares one from the other end. */
static struct job *next_job(struct ibis_walk *walk)
{
    struct jobs *jobs = &walk->probes;
    while (TAILQ_EMPTY(jobs)) {
        struct visit *visit = TAILQ_FIRST(&walk->ready);
        if (visit == NULL)
            return NULL;
        TAILQ_REMOVE(&walk->ready, visit, link);
        visit->ready = false;
        jobs = &visit->jobs;
    }
    struct job *job = TAILQ_FIRST(jobs);
    TAILQ_REMOVE(jobs, job, link);
    return job;
}

static void feed(struct ibis_walk *walk)
{
    const size_t window = ibis_engine_smp_window(walk->engine);
    size_t limit = window + LOOKAHEAD;
    /* Requests to dead nodes stay in flight, but leave the window. */
    if (walk->in_flight > window && ibis_engine_starved(walk->engine, IBIS_CLASS_DIRECTED))
        limit = walk->in_flight + window;
    struct job *job;
    while (!walk->failed && walk->in_flight < limit && (job = next_job(walk)) != NULL)
        launch(walk, job);
}

static void recall_all(struct ibis_walk *walk)
{
    while (!TAILQ_EMPTY(&walk->flying))
        walk_recall(walk, TAILQ_FIRST(&walk->flying));
}

static void drop_all(struct ibis_walk *walk, struct jobs *jobs)
{
    for (struct job *job = TAILQ_FIRST(jobs), *next; job != NULL; job = next) {
        next = TAILQ_NEXT(job, link);
        walk_drop(walk, job);
    }
    TAILQ_INIT(jobs);
}

/* Leaves only the fabric. */
static void end_pass(struct ibis_walk *walk)
{
    recall_all(walk);
    drop_all(walk, &walk->probes);
    drop_all(walk, &walk->setbacks);
    drop_all(walk, &walk->parked);
    for (size_t i = 0; i < walk->visit_count; i++) {
        drop_all(walk, &walk->visits[i]->jobs);
        free(walk->visits[i]);
    }
    walk->visit_count = 0;
    TAILQ_INIT(&walk->ready);
    ibis_index_clear(&walk->guids);
}

static void begin_pass(struct ibis_walk *walk)
{
    if (walk->earlier == NULL)
        walk->earlier = walk->fabric;
    else
        ibis_fabric_free(walk->fabric);
    walk->fabric = ibis_fabric_create(IBIS_FROM_WALK, &walk->error);
    if (!walk_check(walk, walk->fabric != NULL))
        return;
    walk->fabric->time = time(NULL);
    walk->fabric->root_route = walk->options.start;
    walk->passes++;
    walk->origin_exit = 0;
    walk->holding = walk->conflicted = walk->full = false;
    walk_ask(walk, JOB_START, NULL);
}

struct ibis_walk *ibis_walk_create(struct ibis_engine *engine,
                                   const struct ibis_walk_options *options,
                                   struct ibis_error *error)
{
    struct ibis_walk *walk = calloc(1, sizeof *walk);
    if (walk == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    walk->engine = engine;
    walk->options = *options;
    walk->local_guid = ibis_engine_transport(engine)->local.guid;
    TAILQ_INIT(&walk->ready);
    TAILQ_INIT(&walk->probes);
    TAILQ_INIT(&walk->flying);
    TAILQ_INIT(&walk->setbacks);
    TAILQ_INIT(&walk->parked);
    begin_pass(walk);
    if (!walk->failed)
        return walk;
    *error = walk->error;
    ibis_walk_free(walk);
    return NULL;
}

static bool is_quiet(const struct ibis_walk *walk)
{
    return walk->in_flight == 0 && TAILQ_EMPTY(&walk->probes) && TAILQ_EMPTY(&walk->ready);
}

static void name_origin(struct ibis_walk *walk)
{
    struct ibis_fabric *fabric = walk->fabric;
    fabric->origin = fabric->root;
    if (fabric->root != NULL && walk->origin_exit != 0 &&
        walk->origin_exit <= fabric->root->node->port_count &&
        fabric->root->node->ports[walk->origin_exit].peer != NULL)
        fabric->origin = fabric->root->node->ports[walk->origin_exit].peer;
}

static void conclude_pass(struct ibis_walk *walk)
{
    recall_all(walk);
    walk_list_gaps(walk);
    name_origin(walk);
    end_pass(walk);
}

/* Past a limit that the caller did not choose, the nodes are invented and not worth reading. */
static bool is_overrun(const struct ibis_walk *walk)
{
    const size_t count = walk->fabric->node_count;
    return walk->full && (count < walk->options.max_nodes || count == IBIS_MAX_NODES);
}

bool ibis_walk_advance(struct ibis_walk *walk)
{
    while (!walk->done && !walk->failed) {
        if (is_overrun(walk)) {
            conclude_pass(walk);
            walk->done = true;
            break;
        }
        feed(walk);
        if (walk->in_flight > 0 || walk->failed)
            return walk->failed;
        walk_review(walk);
        if (is_quiet(walk))
            walk_place_parked(walk);
        if (!is_quiet(walk))
            continue;
        conclude_pass(walk);
        /* A second look tells a duplicate GUID from a cable that was moved. */
        if (walk->conflicted && !walk->full && walk->passes < MOST_PASSES)
            begin_pass(walk);
        else
            walk->done = true;
    }
    return true;
}

const struct ibis_fabric *ibis_walk_so_far(const struct ibis_walk *walk)
{
    return walk->fabric;
}

static void interrupt(struct ibis_walk *walk)
{
    conclude_pass(walk);
    if (walk->earlier != NULL && walk->earlier->node_count > walk->fabric->node_count) {
        struct ibis_fabric *larger = walk->earlier;
        walk->earlier = walk->fabric;
        walk->fabric = larger;
    }
    walk_add_gap(walk, JOB_START, NULL, IBIS_GAP_INTERRUPTED, 0);
}

/* A walk that began far away may have come past the local port, from which routes are shorter. */
static void root_at_local_port(const struct ibis_walk *walk, struct ibis_fabric *fabric)
{
    struct ibis_matches local;
    ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, walk->local_guid, &local);
    if (fabric->root_route.hops > 0 && local.count == 1)
        ibis_fabric_reroute(fabric, local.ports[0]);
}

struct ibis_fabric *ibis_walk_finish(struct ibis_walk *walk, struct ibis_error *error)
{
    if (!walk->done && !walk->failed)
        interrupt(walk);
    if (walk->failed || !walk_check(walk, ibis_fabric_seal(walk->fabric, &walk->error))) {
        *error = walk->error;
        return NULL;
    }
    struct ibis_fabric *fabric = walk->fabric;
    root_at_local_port(walk, fabric);
    fabric->mads = walk->mads;
    walk->fabric = NULL;
    walk_check(walk, ibis_fail(&walk->error, IBIS_FAULT_CLOSED, "the walk has ended"));
    return fabric;
}

void ibis_walk_free(struct ibis_walk *walk)
{
    end_pass(walk);
    free(walk->visits);
    ibis_index_clear(&walk->conflicts);
    ibis_fabric_free(walk->fabric);
    ibis_fabric_free(walk->earlier);
    free(walk);
}
