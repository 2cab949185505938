/* The read of an access register: block after block, or carrier after carrier, as one request. */
#ifndef IBIS_ENGINE_ACCESS_H
#define IBIS_ENGINE_ACCESS_H

#include "engine/transaction.h"
#include "mad/carriers.h"

/* The reply to such a request is the last MAD, and then the register. */
enum { IBIS_AT_REGISTER = IBIS_MAD_SIZE };

/* Makes the request's MAD, given its `access`, its address and the register's first block. */
void ibis_access_start(struct ibis_transaction *request, const uint8_t *index);

/*
 * Takes the result of one MAD. True if the request now holds the next MAD. Otherwise `result` is
 * that of the whole read, in `reply` and `error`, and the request is ready to start again.
 */
bool ibis_access_continues(struct ibis_transaction *request, struct ibis_result *result,
                           uint8_t reply[IBIS_AT_REGISTER + IBIS_MAX_REGISTER],
                           struct ibis_error *error);

#endif
