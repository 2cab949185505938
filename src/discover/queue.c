#include "discover/queue.h"

#include <stdlib.h>

/* All that the engine would send to one node at once. */
enum { PER_NODE = 2 };

/* A node that has begun goes first, which keeps the walk breadth first and its routes short. */
static void give_turn(struct ibis_walk *walk, struct node_notes *notes, bool first)
{
    if (notes->has_turn || notes->in_flight >= PER_NODE || TAILQ_EMPTY(&notes->waiting))
        return;
    notes->has_turn = true;
    if (first)
        TAILQ_INSERT_HEAD(&walk->turns, notes, turn);
    else
        TAILQ_INSERT_TAIL(&walk->turns, notes, turn);
}

void walk_queue(struct ibis_walk *walk, struct query *query, bool first)
{
    struct node_notes *notes = asks_own_node(query) ? node_notes(walk, query->port->node) : NULL;
    struct queries *list = notes != NULL ? &notes->waiting : &walk->probes;
    if (first)
        TAILQ_INSERT_HEAD(list, query, link);
    else
        TAILQ_INSERT_TAIL(list, query, link);
    if (notes != NULL)
        give_turn(walk, notes, false);
}

struct query *walk_ask(struct ibis_walk *walk, enum query_kind kind, struct ibis_node_port *port)
{
    const bool keeps_node_info = kind == QUERY_PROBE || kind == QUERY_SECOND_PORT;
    struct query *query = malloc(sizeof *query + (keeps_node_info ? IBIS_NodeInfo_SIZE : 0));
    if (!walk_check_memory(walk, query != NULL))
        return NULL;
    *query = (struct query){.kind = (uint8_t)kind, .port = port};
    walk_queue(walk, query, false);
    return query;
}

/* Probes first: each that is answered soon spares one from the other end of its link. */
struct query *walk_next(struct ibis_walk *walk)
{
    struct queries *list = &walk->probes;
    struct node_notes *notes = NULL;
    while (TAILQ_EMPTY(list)) {
        if ((notes = TAILQ_FIRST(&walk->turns)) == NULL)
            return NULL;
        TAILQ_REMOVE(&walk->turns, notes, turn);
        notes->has_turn = false;
        list = &notes->waiting;
    }
    struct query *query = TAILQ_FIRST(list);
    TAILQ_REMOVE(list, query, link);
    TAILQ_INSERT_TAIL(&walk->sent, query, link);
    walk->in_flight++;
    if (notes != NULL) {
        notes->in_flight++;
        give_turn(walk, notes, true);
    }
    return query;
}

void walk_landed(struct ibis_walk *walk, struct query *query)
{
    TAILQ_REMOVE(&walk->sent, query, link);
    walk->in_flight--;
    query->request = NULL;
    if (asks_own_node(query)) {
        struct node_notes *notes = node_notes(walk, query->port->node);
        notes->in_flight--;
        give_turn(walk, notes, true);
    }
}

void walk_drop(struct ibis_walk *walk, struct query *query)
{
    if (query->kind == QUERY_PROBE)
        port_notes(walk, query->port)->probe = NULL;
    free(query);
}
