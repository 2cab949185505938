/* MADs and captures as text, as `ibis dump` shows them. */
#ifndef IBIS_DUMP_H
#define IBIS_DUMP_H

#include <ibis/attribute.h>

IBIS_BEGIN_PUBLIC

/* First give it a capture, or MADs and packets. Then take its text. */
struct ibis_dump;

/*
 * `options` are names and values that end with NULL: -showkeys, -first and -last as in the manual,
 * and -form. That is fields (the default), brief, full, json, list for a Tcl list of dicts, or
 * details for the same with `offset` and `masked`.
 */
struct ibis_dump *ibis_dump_create(const struct ibis_registry *registry,
                                   const char *const options[], struct ibis_error *error);
void ibis_dump_free(struct ibis_dump *spent);

/* Whether these first 4 bytes are those of a pcap or pcapng file. */
bool ibis_is_capture(const uint8_t *bytes, size_t size);
/* How many bytes of the capture to give next; 0 once it has all that it needs. */
size_t ibis_dump_wanted(const struct ibis_dump *dump);
/* Fewer bytes than were wanted are the end of the file. Past 1 MiB, MADs wait in a file in TMPDIR.
 */
bool ibis_dump_add_capture(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                           struct ibis_error *error);

/* `masked` has the offsets of the bytes of keys that were zeroed earlier, and ends with NULL. */
bool ibis_dump_add_mad(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                       const char *const masked[], struct ibis_error *error);
/* Where the MAD starts in a packet that is given from its LRH on, or 0 if it holds none. */
size_t ibis_packet_mad_offset(const uint8_t *bytes, size_t size);
bool ibis_dump_add_packet(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                          struct ibis_error *error);

/* The messages so far, each of one MAD or of several RMPP segments. */
uint64_t ibis_dump_count(const struct ibis_dump *dump);

/* The next piece of the text, which has whole messages; empty after the last. The caller frees it.
 */
char *ibis_dump_next(struct ibis_dump *dump, struct ibis_error *error);

IBIS_END_PUBLIC

#endif
