/* A hash table in which one key may have several items. */
#ifndef IBIS_FABRIC_INDEX_H
#define IBIS_FABRIC_INDEX_H

#include <stdbool.h>
#include <stdint.h>

struct ibis_index_item {
    void *object;
    struct ibis_index_item *older;
};

/* All zero is empty. A key is a tag and a value. */
struct ibis_index {
    struct ibis_index_entry *entries;
};

/* False if memory ran out. */
bool ibis_index_add(struct ibis_index *index, uint64_t tag, uint64_t value, void *object);
/* The item added last, or NULL. */
const struct ibis_index_item *ibis_index_find(const struct ibis_index *index, uint64_t tag,
                                              uint64_t value);
/* That item's object, or NULL. */
void *ibis_index_get(const struct ibis_index *index, uint64_t tag, uint64_t value);
void ibis_index_clear(struct ibis_index *index);

#endif
