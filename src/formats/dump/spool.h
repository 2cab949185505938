/* Bytes that are written, then read. Memory holds 1 MiB of them, and a nameless file the rest. */
#ifndef IBIS_FORMATS_DUMP_SPOOL_H
#define IBIS_FORMATS_DUMP_SPOOL_H

#include "mad/error.h"

/* All zero is empty. */
struct ibis_spool {
    uint64_t size;
    uint8_t *window; /* the `held` bytes from `start` on */
    uint64_t start;
    size_t held;
    bool has_file, reading;
    int file;
};

bool ibis_spool_append(struct ibis_spool *spool, const void *bytes, size_t size,
                       struct ibis_error *error);
/* Replaces, or reads, the bytes of one append or a part of them. */
bool ibis_spool_write(struct ibis_spool *spool, uint64_t at, const void *bytes, size_t size,
                      struct ibis_error *error);
bool ibis_spool_peek(const struct ibis_spool *spool, uint64_t at, void *bytes, size_t size,
                     struct ibis_error *error);
/* The same as peeking, and fast for what follows. Nothing may be written after it. */
bool ibis_spool_read(struct ibis_spool *spool, uint64_t at, void *bytes, size_t size,
                     struct ibis_error *error);
void ibis_spool_clear(struct ibis_spool *spool);

#endif
