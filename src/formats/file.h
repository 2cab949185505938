/* Whole files: read within a limit, and replaced atomically. */
#ifndef IBIS_FORMATS_FILE_H
#define IBIS_FORMATS_FILE_H

#include "mad/error.h"

#include <stddef.h>
#include <stdint.h>

enum { IBIS_MAX_FILE_SIZE = 256 << 20 };

/* The caller frees the result. "-" is standard input. */
char *ibis_file_read(const char *path, size_t *size, struct ibis_error *error);

/* Keeps an earlier file's mode, and follows a symbolic link. A device or a pipe is just written. */
bool ibis_file_save(const char *path, const void *bytes, size_t size, struct ibis_error *error);

/*
 * Whether the process may still take that much memory. A caller that cannot survive a failed
 * allocation, such as Tcl, asks before it unfolds a file.
 */
bool ibis_memory_suffices(uint64_t size, struct ibis_error *error);

#endif
