/* A key for each port, from a subnet manager's files. It never guesses among keys. */
#ifndef IBIS_ENGINE_KEYRING_H
#define IBIS_ENGINE_KEYRING_H

#include "mad/mad.h"

struct ibis_keyring;

/* `path` is a file such as guid2mkey, or its folder. The other files are those beside it. */
struct ibis_keyring *ibis_keyring_open(const char *path, struct ibis_error *error);
void ibis_keyring_close(struct ibis_keyring *ring);
const char *ibis_keyring_path(const struct ibis_keyring *ring);
/* Reads the files that have changed. One that cannot be read keeps what it had. */
void ibis_keyring_refresh(struct ibis_keyring *ring);

struct ibis_key_question {
    enum ibis_key kind;
    const struct ibis_address *address;
    uint64_t local_guid; /* where a route starts */
};

/* The key of the port there; if it is not listed, `otherwise`, or the files' key if all have one.
 */
uint64_t ibis_keyring_choose(const struct ibis_keyring *ring, struct ibis_key_question question,
                             uint64_t otherwise);
/* Adds to the message what the files have to say of silence there. False if they have nothing. */
bool ibis_keyring_explain(const struct ibis_keyring *ring, struct ibis_key_question question,
                          struct ibis_error *error);

#endif
