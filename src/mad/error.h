/* Filling in an error. These return false, so that a caller can `return ibis_fail(...)`. */
#ifndef IBIS_MAD_ERROR_H
#define IBIS_MAD_ERROR_H

#include <ibis/error.h>

bool ibis_fail(struct ibis_error *error, enum ibis_fault fault, const char *format, ...)
    IBIS_PRINTF(3);
bool ibis_fail_posix(struct ibis_error *error, int errnum, const char *format, ...) IBIS_PRINTF(3);
bool ibis_fail_memory(struct ibis_error *error);
/* These add to the end of the message, and to its start. */
bool ibis_fail_more(struct ibis_error *error, const char *format, ...) IBIS_PRINTF(2);
bool ibis_fail_within(struct ibis_error *error, const char *format, ...) IBIS_PRINTF(2);

/* For bad input. A macro, so that static analysis sees the false. */
#define ibis_refuse(error, ...) (ibis_fail(error, IBIS_FAULT_ARGUMENT, __VA_ARGS__), false)

#endif
