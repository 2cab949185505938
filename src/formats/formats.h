/* A fabric in a file: ibnetdiscover's text forms, the dumps of OpenSM and others, and our JSON. */
#ifndef IBIS_FORMATS_FORMATS_H
#define IBIS_FORMATS_FORMATS_H

#include "formats/input.h"

#include <stdio.h>

enum { IBIS_MAX_LINES = 1 << 24, IBIS_MAX_LINE = 4096, IBIS_MAX_NAME = 1024 };
enum { IBIS_FORMAT_VERSION = 2 };

#define IBIS_FORMAT_NAME "ibis-fabric"

/* These give a sealed fabric. A message about the content starts "line N: ". */
struct ibis_fabric *ibis_fabric_read_json(struct ibis_input *input, struct ibis_error *error);
struct ibis_fabric *ibis_fabric_read_text(const char *text, size_t size, struct ibis_error *error);

/* The caller checks the stream for errors. */
typedef void ibis_fabric_writer(const struct ibis_fabric *fabric, FILE *out);
ibis_fabric_writer ibis_fabric_write_text, ibis_fabric_write_json;

/* How the text forms spell a node's type. The table ends with type 0. */
struct ibis_node_words {
    uint8_t type;
    const char *prefix;    /* "S-0002c9..." */
    const char *keyword;   /* Switch 36 ... */
    const char *guid_key;  /* switchguid=... */
    const char *ports_tag; /* SW, in the --ports form */
};

extern const struct ibis_node_words ibis_node_words[];

#endif
