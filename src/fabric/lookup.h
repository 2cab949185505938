/* Finds nodes and ports in a sealed fabric, in constant time. */
#ifndef IBIS_FABRIC_LOOKUP_H
#define IBIS_FABRIC_LOOKUP_H

#include "fabric/fabric.h"

enum { IBIS_MAX_MATCHES = 12 };

/* A node stands here as its main port. */
struct ibis_matches {
    struct ibis_node_port *ports[IBIS_MAX_MATCHES];
    size_t count;
    bool more;
};

/* Part of sealing: indexes addresses, lists duplicates, and gives nodes their instances. */
bool ibis_lookup_prepare(struct ibis_fabric *fabric, struct ibis_error *error);

void ibis_lookup_address(const struct ibis_fabric *fabric, enum ibis_address_kind kind,
                         uint64_t value, struct ibis_matches *matches);
struct ibis_node *ibis_lookup_id(const struct ibis_fabric *fabric, uint64_t guid,
                                 uint32_t instance);
/* Aliases and descriptions, without outer spaces; if none matches, their first words. */
bool ibis_lookup_name(struct ibis_fabric *fabric, const char *name, struct ibis_matches *matches,
                      struct ibis_error *error);

/* NULL removes the alias. */
bool ibis_fabric_set_alias(struct ibis_fabric *fabric, struct ibis_node *node, const char *alias,
                           struct ibis_error *error);

#endif
