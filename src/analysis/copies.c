#include "analysis/copies.h"

static int next_trunk(const struct ibis_routing *routing, const struct ibis_switch *at,
                      uint32_t group, int number)
{
    while ((number = ibis_next_member(at, group, number + 1)) >= 0 &&
           number <= at->node->port_count)
        if (ibis_leads_on(routing, at->first_channel + (uint32_t)number))
            return number;
    return -1;
}

void ibis_each_copy(const struct ibis_routing *routing, uint32_t group, ibis_turn_visitor *visit,
                    void *context)
{
    for (const struct ibis_switch *at = routing->switches; at->node != NULL; at++) {
        for (int first = 0; (first = next_trunk(routing, at, group, first)) >= 0;) {
            const struct ibis_node_port *entry = at->node->ports[first].peer;
            const struct ibis_switch *next = &routing->switches[entry->node->position];
            for (int second = 0; (second = next_trunk(routing, next, group, second)) >= 0;)
                if (second != entry->number)
                    visit(context, at->first_channel + (uint32_t)first,
                          next->first_channel + (uint32_t)second);
        }
    }
}

void ibis_turns_add(void *context, uint32_t from, uint32_t to)
{
    struct ibis_turns *turns = context;
    const struct ibis_switch *next = &turns->routing->switches[turns->routing->onward[from]];
    ibis_graph_join(&turns->graph, from, to, next->first_channel, next->node->port_count + 1U);
}
