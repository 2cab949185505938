/* How the library reports a failure: it never prints and never exits. */
#ifndef IBIS_ERROR_H
#define IBIS_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The library exports what stands between these two, and nothing else. */
#if defined(SWIG)
#define IBIS_BEGIN_PUBLIC
#define IBIS_END_PUBLIC
#define IBIS_PRINTF(format_index)
#else
#ifdef __cplusplus
#define IBIS_BEGIN_PUBLIC                                                                          \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define IBIS_END_PUBLIC                                                                            \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define IBIS_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define IBIS_END_PUBLIC _Pragma("GCC visibility pop")
#endif
#define IBIS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

enum ibis_fault {
    IBIS_FAULT_NONE,
    IBIS_FAULT_ARGUMENT,  /* bad input; nothing was sent */
    IBIS_FAULT_READONLY,  /* a write on a read-only port */
    IBIS_FAULT_TIMEOUT,   /* no answer to any try */
    IBIS_FAULT_STATUS,    /* refused; `number` is the MAD's status */
    IBIS_FAULT_MALFORMED, /* a reply with a wrong header or attribute */
    IBIS_FAULT_TRUNCATED, /* an SA table that was cut short */
    IBIS_FAULT_CANCELLED,
    IBIS_FAULT_CLOSED,  /* the port was closed, or its device is gone */
    IBIS_FAULT_POSIX,   /* the system refused; `number` is the errno */
    IBIS_FAULT_UNSAVED, /* it was asked of a snapshot, which does not hold it */
};

/*
 * The one type that is not opaque, so that reporting a failure needs no memory. A function that
 * takes one returns false or NULL when it fails, and has then filled it in.
 */
struct ibis_error {
    enum ibis_fault fault;
    int number;
    char message[640];
};

#endif
