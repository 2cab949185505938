#include "fabric/walker.h"

#include "fabric/rates.h"

/* After so many timeouts in a row, a node's other jobs wait for the review. */
enum { MOST_SILENCES = 4 };

void walk_survey(struct ibis_walk *walk, struct ibis_node_port *entry, bool is_new)
{
    struct ibis_node *node = entry->node;
    const bool is_switch = node->type == IBIS_SWITCH;
    walk_ask(walk, JOB_PORT_INFO, is_switch ? node->ports : entry);
    if (is_new)
        walk_ask(walk, JOB_DESCRIPTION, node->ports);
    if (!is_switch)
        return;
    walk_ask(walk, JOB_SWITCH_INFO, node->ports);
    /* Siblings are cabled alike: in step, they would all probe the same neighbour at once. */
    const uint32_t first = node->position * UINT32_C(2654435761) >> 16;
    for (uint32_t i = 0; i < node->port_count; i++)
        walk_ask(walk, JOB_PORT_INFO, &node->ports[1 + (first + i) % node->port_count]);
}

static bool leads_on(const struct ibis_walk *walk, const struct ibis_node_port *port)
{
    if (port->node->type == IBIS_SWITCH)
        return port->number > 0 && port->number <= IBIS_MAX_PORT;
    return port == walk->fabric->root && walk->fabric->root_route.hops == 0;
}

void walk_probe(struct ibis_walk *walk, struct ibis_node_port *port)
{
    struct crossing *crossing = walk_crossing(walk, port);
    if (crossing->probed || crossing->certain || walk->full || !leads_on(walk, port))
        return;
    const bool to_origin =
        port->node == walk->fabric->root->node && port->number == walk->origin_exit;
    crossing->held =
        port->node->route.hops == IBIS_MAX_HOPS ||
        (walk_visit(walk, port->node)->distance >= walk->options.max_hops && !to_origin);
    walk->holding |= crossing->held;
    crossing->probed = !crossing->held;
    if (crossing->probed)
        crossing->probe = walk_ask(walk, JOB_PROBE, port);
}

static void take_port_info(struct ibis_walk *walk, const struct job *job, const uint8_t *data)
{
    struct ibis_node_port *port = job->port;
    ibis_node_port_set_info(port, data);
    walk_crossing(walk, port)->certain |= job->round_trip;
    if (ibis_may_be_fdr10(port))
        walk_ask(walk, JOB_VENDOR_INFO, port);
    if (ibis_port_info_is_up(data))
        walk_probe(walk, port);
    else if (port->peer != NULL)
        walk_contradicted(walk, port);
}

/* The return path lists the port by which the request entered each node. */
static bool went_there_and_back(const struct ibis_node_port *port, const uint8_t *reply)
{
    const uint8_t hops = reply[IBIS_AT_HOP_COUNT];
    return hops >= 2 && hops <= IBIS_MAX_HOPS &&
           reply[IBIS_AT_RETURN_PATH + hops - 1] == port->peer->number &&
           ibis_smp_byte(reply + IBIS_AT_SMP_DATA, PORT_ENTRY_PORT) == port->number;
}

void walk_answered(struct ibis_walk *walk, struct job *job, const uint8_t *reply)
{
    struct ibis_node_port *port = job->port;
    const uint8_t *data = reply + IBIS_AT_SMP_DATA;
    if (job->round_trip && !went_there_and_back(port, reply)) {
        walk_queue(walk, job, true);
        return;
    }
    if (job->kind > JOB_PROBE)
        walk_visit(walk, port->node)->silences = 0;

    switch ((enum job_kind)job->kind) {
    case JOB_START:
        walk_place_start(walk, job, data);
        return;
    case JOB_PROBE:
        (job->witness != NULL ? walk_place_witnessed : walk_place)(walk, job, data);
        return;
    case JOB_SECOND_PORT:
        walk_place_second_port(walk, job, ibis_port_info_is_up(data));
        return;
    case JOB_DESCRIPTION:
        walk_check(walk, ibis_node_set_raw_description(port->node, data, &walk->error));
        break;
    case JOB_SWITCH_INFO:
        ibis_node_set_switch_info(port->node, data);
        break;
    case JOB_PORT_INFO:
        take_port_info(walk, job, data);
        break;
    case JOB_VENDOR_INFO:
        walk_check(walk, ibis_node_port_set_vendor_info(port, data, &walk->error));
        break;
    case JOB_RECHECK:
        if (port->peer == NULL)
            ibis_node_port_set_info(port, data);
        walk_crossing(walk, port)->rerouted = job->rounds > 0;
        break;
    }
    walk_drop(walk, job);
}

static void set_back(struct ibis_walk *walk, struct job *job)
{
    job->rounds++;
    TAILQ_INSERT_TAIL(&walk->setbacks, job, link);
}

/* A switch that has gone would otherwise cost a timeout for each of its ports. */
static void note_silence(struct ibis_walk *walk, const struct job *silent)
{
    struct visit *visit = walk_visit(walk, silent->port->node);
    if (visit->silences < MOST_SILENCES)
        visit->silences++;
    struct job *job;
    while (visit->silences == MOST_SILENCES && (job = TAILQ_FIRST(&visit->jobs)) != NULL) {
        TAILQ_REMOVE(&visit->jobs, job, link);
        job->cause = IBIS_GAP_TIMEOUT;
        job->tries += silent->tries / silent->rounds;
        job->skipped = true;
        set_back(walk, job);
    }
}

static void recheck(struct ibis_walk *walk, struct ibis_node_port *port)
{
    struct crossing *crossing = walk_crossing(walk, port);
    if (port->peer == NULL && port->has_info && !crossing->rechecked)
        walk_ask(walk, JOB_RECHECK, port);
    crossing->rechecked = true;
}

void walk_unanswered(struct ibis_walk *walk, struct job *job)
{
    const bool refused = job->cause == IBIS_GAP_REFUSED;
    if (job->round_trip) {
        walk_queue(walk, job, true);
    } else if (job->kind == JOB_SECOND_PORT) {
        /* An adapter need not speak of one port through another. */
        walk_place_second_port(walk, job, true);
    } else if (job->kind == JOB_VENDOR_INFO && refused) {
        walk_drop(walk, job);
    } else {
        job->skipped = false;
        set_back(walk, job);
        if (job->kind == JOB_PROBE && !refused)
            recheck(walk, job->port);
        else if (job->kind > JOB_PROBE && !refused)
            note_silence(walk, job);
    }
}
