/* The SMP that a query becomes, or the gap that it leaves. */
#ifndef IBIS_DISCOVER_SMP_H
#define IBIS_DISCOVER_SMP_H

#include "discover/state.h"

void walk_build_smp(const struct ibis_walk *walk, struct query *query,
                    struct ibis_transaction *request);
/* Whether the reply to a round trip came by the link that the port was given. */
bool walk_came_back(const struct query *query, const uint8_t *reply);
void walk_add_gap(struct ibis_walk *walk, enum query_kind kind, struct ibis_node_port *port,
                  enum ibis_cause cause, uint16_t status);

#endif
