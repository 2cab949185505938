/* Discovers a subnet by directed route, in the loop of whoever runs the engine. */
#ifndef IBIS_DISCOVER_WALK_H
#define IBIS_DISCOVER_WALK_H

#include "engine/engine.h"
#include "fabric/fabric.h"

struct ibis_walk;

struct ibis_walk_options {
    struct ibis_route start;
    uint32_t max_hops;  /* from the start */
    uint32_t max_nodes; /* at most IBIS_MAX_NODES */
    uint64_t m_key;
    uint32_t timeout_ms; /* as in a request */
    int32_t retries;
};

struct ibis_walk *ibis_walk_create(struct ibis_engine *engine,
                                   const struct ibis_walk_options *options,
                                   struct ibis_error *error);

/* Call it before each turn of the engine, until it returns true. */
bool ibis_walk_advance(struct ibis_walk *walk);

/* Unsealed, and valid until the walk advances. */
const struct ibis_fabric *ibis_walk_so_far(const struct ibis_walk *walk);

/*
 * Ends the walk, early if need be, and hands over a sealed fabric. That has a gap and no nodes if
 * the start did not answer. NULL if the walk failed or has been finished before.
 */
struct ibis_fabric *ibis_walk_finish(struct ibis_walk *walk, struct ibis_error *error);

/* Safe after the engine has closed. */
void ibis_walk_free(struct ibis_walk *walk);

#endif
