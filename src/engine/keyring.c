#include "engine/keyring.h"

#include "formats/file.h"
#include "formats/key_files.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LIDS = IBIS_KEY_COUNT, NEIGHBORS, FILES };

/* The names of each file, in OpenSM's and in NVIDIA's spellings. */
static const char *const names[FILES][2] = {
    [IBIS_KEY_M] = {"guid2mkey", "guid2m_key"},
    [IBIS_KEY_B] = {"guid2bkey", "guid2b_key"},
    [IBIS_KEY_CC] = {"guid2cckey", "guid2cc_key"},
    [IBIS_KEY_VENDOR] = {"guid2vskey", "guid2vs_key"},
    [LIDS] = {"guid2lid", "guid2lid"},
    [NEIGHBORS] = {"neighbors", "neighbors"},
};

struct ibis_keyring {
    char path[PATH_MAX];
    struct key_file {
        char path[PATH_MAX];
        struct stat status; /* when it was read; all zero if it was not there */
        struct ibis_key_table table;
        bool one_key; /* every port has the same */
    } files[FILES];
};

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static bool read_file(struct key_file *file, int which, struct ibis_error *error)
{
    const enum ibis_key_file_form form = which == LIDS        ? IBIS_GUID_TO_LID
                                         : which == NEIGHBORS ? IBIS_NEIGHBORS
                                                              : IBIS_GUID_TO_KEY;
    struct ibis_key_table table = {0};
    size_t size = 0;
    char *text = ibis_file_read(file->path, &size, error);
    const bool read = text != NULL && ibis_key_table_parse(&table, form, text, size, error);
    free(text);
    if (!read) {
        ibis_key_table_clear(&table);
        return ibis_fail_within(error, "the key file \"%.300s\": ", file->path);
    }
    ibis_key_table_clear(&file->table);
    file->table = table;
    file->one_key = table.count > 1;
    for (size_t i = 1; i < table.count; i++)
        file->one_key &= table.entries[i].to == table.entries[0].to;
    return true;
}

/* Which file a name stands for. A copy under any other name holds M_Keys. */
static int file_named(const char *name)
{
    for (int which = 0; which < FILES; which++)
        if (names[which][0] != NULL && (strcasestr(name, names[which][0]) != NULL ||
                                        strcasestr(name, names[which][1]) != NULL))
            return which;
    return IBIS_KEY_M;
}

static bool find_files(struct ibis_keyring *ring, struct ibis_error *error)
{
    struct stat status;
    const char *path = ring->path, *slash = strrchr(path, '/');
    const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const int folder = (int)(is_folder       ? strlen(path)
                             : slash != NULL ? (size_t)(slash + 1 - path)
                                             : 0);
    const int named = is_folder ? -1 : file_named(path + folder);
    if (named >= LIDS)
        return ibis_refuse(error, "%s holds no keys: give the guid2mkey beside it",
                           names[named][0]);
    size_t keys = 0;
    for (int which = 0; which < FILES; which++) {
        struct key_file *file = &ring->files[which];
        bool present = false;
        for (int spelling = 1; names[which][0] != NULL && spelling >= 0 && !present; spelling--) {
            snprintf(file->path, sizeof file->path, "%.*s%s%s", folder, path, is_folder ? "/" : "",
                     which == named ? path + folder : names[which][spelling]);
            present = stat(file->path, &file->status) == 0;
        }
        if ((present || which == named) && !read_file(file, which, error))
            return false;
        keys += which < LIDS && (is_folder || which == named) ? file->table.count : 0;
    }
    return keys > 0 ||
           ibis_refuse(error, "\"%.300s\" holds no port's key, as a guid2mkey does", path);
}

struct ibis_keyring *ibis_keyring_open(const char *path, struct ibis_error *error)
{
    struct ibis_keyring *ring = calloc(1, sizeof *ring);
    if (ring == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    snprintf(ring->path, sizeof ring->path, "%s", path);
    if (find_files(ring, error))
        return ring;
    ibis_keyring_close(ring);
    return NULL;
}

void ibis_keyring_close(struct ibis_keyring *ring)
{
    for (int which = 0; ring != NULL && which < FILES; which++)
        ibis_key_table_clear(&ring->files[which].table);
    free(ring);
}

const char *ibis_keyring_path(const struct ibis_keyring *ring)
{
    return ring->path;
}

void ibis_keyring_refresh(struct ibis_keyring *ring)
{
    for (int which = 0; which < FILES; which++) {
        struct key_file *file = &ring->files[which];
        struct stat status;
        struct ibis_error ignored;
        if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode) ||
            is_unchanged(&status, &file->status))
            continue;
        file->status = status;
        read_file(file, which, &ignored);
    }
}

/* The GUID of the port at the address, or why the files do not tell. */
static bool find_port(const struct ibis_keyring *ring, struct ibis_key_question question,
                      uint64_t *guid, struct ibis_error *why)
{
    const struct ibis_address *address = question.address;
    *guid = question.local_guid;
    if (!address->directed || address->lid != 0) {
        const struct ibis_key_entry *entry =
            ibis_key_table_find(&ring->files[LIDS].table, address->lid, 0);
        if (entry == NULL || entry->disputed)
            return why != NULL &&
                   ibis_fail_more(why, "guid2lid has %s for LID %" PRIu16,
                                  entry == NULL ? "no port" : "several ports", address->lid);
        *guid = entry->to;
    }
    for (uint8_t hop = 0; address->directed && hop < address->route.hops; hop++) {
        const uint8_t port = address->route.ports[hop];
        const struct ibis_key_entry *entry =
            ibis_key_table_find(&ring->files[NEIGHBORS].table, *guid, port);
        if (entry == NULL || entry->disputed)
            return why != NULL &&
                   ibis_fail_more(why, "neighbors has %s at port %" PRIu8 " of 0x%016" PRIx64,
                                  entry == NULL ? "no cable" : "several cables", port, *guid);
        *guid = entry->to;
    }
    return true;
}

uint64_t ibis_keyring_choose(const struct ibis_keyring *ring, struct ibis_key_question question,
                             uint64_t otherwise)
{
    const struct key_file *file = &ring->files[question.kind];
    uint64_t guid = 0;
    if (file->table.count == 0)
        return otherwise;
    const struct ibis_key_entry *entry =
        find_port(ring, question, &guid, NULL) ? ibis_key_table_find(&file->table, guid, 0) : NULL;
    if (entry != NULL)
        return entry->to;
    return otherwise == 0 && file->one_key ? file->table.entries[0].to : otherwise;
}

bool ibis_keyring_explain(const struct ibis_keyring *ring, struct ibis_key_question question,
                          struct ibis_error *error)
{
    const struct key_file *file = &ring->files[question.kind];
    struct ibis_error why = {.message = ""};
    uint64_t guid = 0;
    if (file->table.count == 0)
        return false;
    const bool found = find_port(ring, question, &guid, &why);
    if (found && ibis_key_table_find(&file->table, guid, 0) != NULL) {
        ibis_fail_more(error,
                       "the key was that of port 0x%016" PRIx64
                       " in %s: the node is down, or the key files are out of date",
                       guid, names[question.kind][0]);
        return true;
    }
    if (found)
        ibis_fail_more(&why, "%s has no port 0x%016" PRIx64, names[question.kind][0], guid);
    ibis_fail_more(error, "if a node is there, its key is the likely cause: %s", why.message);
    return true;
}
