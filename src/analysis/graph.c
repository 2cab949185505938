#include "analysis/graph.h"

#include <stdlib.h>
#include <sys/param.h>

static const uint32_t NONE = UINT32_MAX;

/* A vertex in Tarjan's search, which runs without recursion. */
struct visit {
    uint32_t order, low; /* from 1; `low` is NONE once its set is complete */
    uint32_t parent, below, cursor;
};

void ibis_graph_init(struct ibis_graph *graph, uint32_t size)
{
    *graph = (struct ibis_graph){.size = size, .rows = calloc(size + 1U, sizeof(void *))};
    graph->failed = graph->rows == NULL;
}

void ibis_graph_join(struct ibis_graph *graph, uint32_t from, uint32_t to, uint32_t first,
                     uint32_t count)
{
    if (graph->failed)
        return;
    struct ibis_graph_row *row = graph->rows[from];
    if (row == NULL) {
        row = graph->rows[from] = calloc(1, sizeof *row + howmany(count, 64) * sizeof *row->bits);
        if (row == NULL) {
            graph->failed = true;
            return;
        }
        row->first = first;
        row->words = howmany(count, 64);
    }
    row->bits[(to - first) / 64] |= UINT64_C(1) << (to - first) % 64;
}

/* The next vertex that this one leads to, or NONE. The cursor starts at 0. */
static uint32_t successor(const struct ibis_graph *graph, uint32_t vertex, uint32_t *cursor)
{
    const struct ibis_graph_row *row = graph->rows[vertex];
    for (; row != NULL && *cursor < 64 * row->words; *cursor = (*cursor | 63) + 1) {
        const uint64_t rest = row->bits[*cursor / 64] >> *cursor % 64;
        if (rest != 0) {
            *cursor += (uint32_t)__builtin_ctzll(rest) + 1;
            return row->first + *cursor - 1;
        }
    }
    return NONE;
}

/* Takes the set of `root` off the stack, and returns the new top. */
static uint32_t close_set(struct ibis_graph *graph, struct visit *visits, uint32_t root,
                          uint32_t top)
{
    bool is_knot = top != root;
    for (uint32_t cursor = 0, next; !is_knot && (next = successor(graph, root, &cursor)) != NONE;)
        is_knot = next == root;
    graph->knot_count += is_knot;
    for (; top != visits[root].below; top = visits[top].below) {
        graph->knots[top] = is_knot ? graph->knot_count : 0;
        visits[top].low = NONE;
    }
    return top;
}

static void find_knots(struct ibis_graph *graph, struct visit *visits)
{
    uint32_t order = 0, top = NONE;
    for (uint32_t start = 0; start < graph->size; start++) {
        if (visits[start].order != 0 || graph->rows[start] == NULL)
            continue;
        order++;
        visits[start] = (struct visit){order, order, NONE, top, 0};
        for (uint32_t at = top = start; at != NONE;) {
            struct visit *visit = &visits[at];
            const uint32_t next = successor(graph, at, &visit->cursor);
            if (next == NONE) {
                if (visit->low == visit->order)
                    top = close_set(graph, visits, at, top);
                else
                    visits[visit->parent].low = MIN(visits[visit->parent].low, visit->low);
                at = visit->parent;
            } else if (visits[next].order == 0) {
                order++;
                visits[next] = (struct visit){order, order, at, top, 0};
                at = top = next;
            } else {
                visit->low = MIN(visit->low, visits[next].low);
            }
        }
    }
}

/* Searches the knot breadth first. `below` is the queue now, and `cursor` the distance plus 1. */
static void try_circle(struct ibis_graph *graph, struct visit *visits, uint32_t start)
{
    visits[start].cursor = 1;
    for (uint32_t at = start, last = start;; at = visits[at].below) {
        for (uint32_t cursor = 0, next; (next = successor(graph, at, &cursor)) != NONE;) {
            if (next == start) {
                if (graph->circle_length != 0 && graph->circle_length <= visits[at].cursor)
                    return;
                graph->circle_length = visits[at].cursor;
                for (uint32_t i = graph->circle_length; i-- > 0; at = visits[at].parent)
                    graph->circle[i] = at;
                return;
            }
            if (graph->knots[next] == graph->knots[start] && visits[next].cursor == 0) {
                visits[next].cursor = visits[at].cursor + 1;
                visits[next].parent = at;
                last = visits[last].below = next;
            }
        }
    }
}

bool ibis_graph_analyse(struct ibis_graph *graph)
{
    struct visit *visits = calloc(graph->size + 1U, sizeof *visits);
    bool *tried = calloc(graph->size + 1U, sizeof *tried);
    graph->knots = calloc(graph->size + 1U, sizeof *graph->knots);
    graph->circle = calloc(graph->size + 1U, sizeof *graph->circle);
    graph->failed |=
        visits == NULL || tried == NULL || graph->knots == NULL || graph->circle == NULL;
    if (!graph->failed) {
        find_knots(graph, visits);
        for (uint32_t vertex = 0; vertex < graph->size; vertex++)
            if (graph->knots[vertex] != 0)
                visits[vertex].cursor = 0;
        for (uint32_t vertex = 0; vertex < graph->size; vertex++) {
            if (graph->knots[vertex] != 0 && !tried[graph->knots[vertex]])
                try_circle(graph, visits, vertex);
            tried[graph->knots[vertex]] = true;
        }
    }
    free(tried);
    free(visits);
    return !graph->failed;
}

void ibis_graph_clear(struct ibis_graph *graph)
{
    for (uint32_t vertex = 0; graph->rows != NULL && vertex < graph->size; vertex++)
        free(graph->rows[vertex]);
    free(graph->rows);
    free(graph->knots);
    free(graph->circle);
    *graph = (struct ibis_graph){0};
}
