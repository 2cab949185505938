#include "mad/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void write_at(struct ibis_error *error, size_t at,
                                                           const char *format, va_list arguments)
{
    vsnprintf(error->message + at, sizeof error->message - at, format, arguments);
    /* A message quotes its input, which must not drive a terminal. */
    for (char *next = error->message + at; *next != '\0'; next++)
        if (iscntrl((unsigned char)*next))
            *next = '?';
}

#define WRITE_AT(at)                                                                               \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        write_at(error, at, format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)

bool ibis_fail(struct ibis_error *error, enum ibis_fault fault, const char *format, ...)
{
    WRITE_AT(0);
    error->fault = fault;
    error->number = 0;
    return false;
}

bool ibis_fail_posix(struct ibis_error *error, int errnum, const char *format, ...)
{
    WRITE_AT(0);
    error->fault = IBIS_FAULT_POSIX;
    error->number = errnum;
    return false;
}

bool ibis_fail_memory(struct ibis_error *error)
{
    return ibis_fail_posix(error, ENOMEM, "out of memory");
}

bool ibis_fail_more(struct ibis_error *error, const char *format, ...)
{
    WRITE_AT(strlen(error->message));
    return false;
}

bool ibis_fail_within(struct ibis_error *error, const char *format, ...)
{
    const struct ibis_error inner = *error;
    WRITE_AT(0);
    return ibis_fail_more(error, "%s", inner.message);
}
