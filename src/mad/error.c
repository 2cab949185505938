#include "mad/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool ibis_fail(struct ibis_error *error, enum ibis_fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->fault = fault;
    error->errnum = 0;
    return false;
}

bool ibis_fail_posix(struct ibis_error *error, int errnum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->fault = IBIS_FAULT_POSIX;
    error->errnum = errnum;
    return false;
}

bool ibis_fail_memory(struct ibis_error *error)
{
    return ibis_fail_posix(error, ENOMEM, "out of memory");
}
