/*
 * The library that puts a libibumad program on a model: it stands in for each function of
 * libibumad that would look at the kernel. IBIS_MODEL_SOCKET and IBIS_MODEL_NODE say where.
 */
#ifndef IBIS_SIMULATOR_PRELOAD_H
#define IBIS_SIMULATOR_PRELOAD_H

#include "simulator/link.h"

#pragma GCC visibility push(default)
#include <infiniband/umad.h>
#pragma GCC visibility pop

/* Followed by a port's number. No such file exists: `open` knows the name. */
#define IBIS_PRELOAD_ISSM "/dev/infiniband/" IBIS_SIM_DEVICE "/issm"

/* Opens a port as libibumad names it, where NULL and 0 choose. Returns 0 or a negative errno. */
int ibis_preload_attach(const char *ca, int port, struct ibis_link *link,
                        struct ibis_sim_device *device);

#endif
