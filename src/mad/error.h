/* How the library reports a failure: it never prints and never exits. */
#ifndef IBIS_MAD_ERROR_H
#define IBIS_MAD_ERROR_H

#include <stdbool.h>

#define IBIS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum ibis_fault {
    IBIS_FAULT_ARGUMENT,
    IBIS_FAULT_READONLY,
    IBIS_FAULT_TRUNCATED,
    IBIS_FAULT_MALFORMED,
    IBIS_FAULT_CLOSED,
    IBIS_FAULT_POSIX,
};

struct ibis_error {
    enum ibis_fault fault;
    int errnum; /* for IBIS_FAULT_POSIX */
    char message[400];
};

/* These fill in the error and return false, so that a caller can `return ibis_fail(...)`. */
bool ibis_fail(struct ibis_error *error, enum ibis_fault fault, const char *format, ...)
    IBIS_PRINTF(3);
bool ibis_fail_posix(struct ibis_error *error, int errnum, const char *format, ...) IBIS_PRINTF(3);
bool ibis_fail_memory(struct ibis_error *error);

#endif
