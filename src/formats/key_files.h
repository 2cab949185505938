/* The files in which a subnet manager keeps a key for each port, and where each port is. */
#ifndef IBIS_FORMATS_KEY_FILES_H
#define IBIS_FORMATS_KEY_FILES_H

#include "mad/mad.h"

enum ibis_key_file_form { IBIS_GUID_TO_KEY, IBIS_GUID_TO_LID, IBIS_NEIGHBORS };

/* Leads from a GUID to a key, from a LID to a GUID, or from a GUID's port to a GUID. */
struct ibis_key_entry {
    uint64_t from, to;
    uint32_t line;
    uint8_t port;
    bool disputed; /* the file has another `to` for it as well */
};

/* All zero is empty. */
struct ibis_key_table {
    struct ibis_key_entry *entries;
    size_t count, room;
};

/* No message holds any of the text. On failure too, clear the table. */
bool ibis_key_table_parse(struct ibis_key_table *table, enum ibis_key_file_form form,
                          const char *text, size_t size, struct ibis_error *error);
/* NULL if there is none. */
const struct ibis_key_entry *ibis_key_table_find(const struct ibis_key_table *table, uint64_t from,
                                                 uint8_t port);
void ibis_key_table_clear(struct ibis_key_table *table);

#endif
