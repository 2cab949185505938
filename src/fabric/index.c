#include "fabric/index.h"

#include <stdlib.h>
#include <string.h>

static unsigned mix(const uint64_t key[2])
{
    uint64_t hash = key[1] + key[0] * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (unsigned)(hash >> 32);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = mix((const uint64_t *)(key)))
#include <uthash.h>

struct ibis_index_entry {
    uint64_t key[2];
    struct ibis_index_item newest;
    UT_hash_handle hh;
};

static struct ibis_index_entry *find_entry(const struct ibis_index *index, uint64_t tag,
                                           uint64_t value)
{
    const uint64_t key[2] = {tag, value};
    struct ibis_index_entry *entry;
    HASH_FIND(hh, index->entries, key, sizeof key, entry);
    return entry;
}

bool ibis_index_add(struct ibis_index *index, uint64_t tag, uint64_t value, void *object)
{
    struct ibis_index_entry *entry = find_entry(index, tag, value);
    if (entry != NULL) {
        struct ibis_index_item *older = malloc(sizeof *older);
        if (older == NULL)
            return false;
        *older = entry->newest;
        entry->newest = (struct ibis_index_item){object, older};
        return true;
    }
    entry = malloc(sizeof *entry);
    if (entry == NULL)
        return false;
    *entry = (struct ibis_index_entry){.key = {tag, value}, .newest = {object, NULL}};
    HASH_ADD(hh, index->entries, key[0], sizeof entry->key, entry);
    if (entry->hh.tbl != NULL)
        return true;
    free(entry);
    return false;
}

const struct ibis_index_item *ibis_index_find(const struct ibis_index *index, uint64_t tag,
                                              uint64_t value)
{
    const struct ibis_index_entry *entry = find_entry(index, tag, value);
    return entry != NULL ? &entry->newest : NULL;
}

void *ibis_index_get(const struct ibis_index *index, uint64_t tag, uint64_t value)
{
    const struct ibis_index_entry *entry = find_entry(index, tag, value);
    return entry != NULL ? entry->newest.object : NULL;
}

void ibis_index_clear(struct ibis_index *index)
{
    struct ibis_index_entry *entry = index->entries;
    HASH_CLEAR(hh, index->entries);
    while (entry != NULL) {
        struct ibis_index_entry *next = entry->hh.next;
        for (struct ibis_index_item *item = entry->newest.older, *older; item; item = older) {
            older = item->older;
            free(item);
        }
        free(entry);
        entry = next;
    }
}
