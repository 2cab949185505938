/* Whole files: read within a limit, and replaced atomically. */
#ifndef IBIS_FORMATS_FILE_H
#define IBIS_FORMATS_FILE_H

#include "mad/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The caller frees the result. "-" is standard input. What gzip has packed is unpacked. */
char *ibis_file_read(const char *path, size_t *size, struct ibis_error *error);

/*
 * These keep an earlier file's mode, and follow a symbolic link. A device or a pipe is just
 * written. A name that ends in .gz is packed, and "-" is standard output.
 */
typedef void ibis_file_writer(const void *content, FILE *out);
bool ibis_file_write(const char *path, ibis_file_writer *write, const void *content,
                     struct ibis_error *error);
bool ibis_file_save(const char *path, const void *bytes, size_t size, struct ibis_error *error);

/*
 * Whether the process may still take that much memory. A caller that cannot survive a failed
 * allocation, such as Tcl, asks before it unfolds a file.
 */
bool ibis_memory_suffices(uint64_t size, struct ibis_error *error);

#endif
