/* The last step of building a fabric. */
#ifndef IBIS_FABRIC_SEAL_H
#define IBIS_FABRIC_SEAL_H

#include "fabric/fabric.h"

/* Decodes LIDs and rates, finds routes, puts everything in a stable order and indexes it. */
bool ibis_fabric_seal(struct ibis_fabric *fabric, struct ibis_error *error);

#endif
