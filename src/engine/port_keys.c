/* The key that a request carries, and what keys have to do with its silence. */
#include "engine/state.h"

#include <string.h>

/* A subnet manager replaces its files when cables or keys change. */
enum { REFRESH_US = 1000000, REFRESH_AFTER_LOSS_US = 20000 };
/* From this level on, a port does not answer a Get that has the wrong key. */
enum { SILENT_LEVEL = 2 };

bool ibis_port_use_key_file(struct ibis_port *port, const char *path, struct ibis_error *error)
{
    if (port->keyring != NULL && strcmp(path, ibis_keyring_path(port->keyring)) == 0)
        return true;
    struct ibis_keyring *ring = NULL;
    if (path[0] != '\0' && (ring = ibis_keyring_open(path, error)) == NULL)
        return false;
    ibis_keyring_close(port->keyring);
    port->keyring = ring;
    return true;
}

static struct ibis_key_question question_of(const struct ibis_port *port,
                                            const struct ibis_transaction *request)
{
    return (struct ibis_key_question){ibis_class_of(request->mad[IBIS_AT_CLASS])->key,
                                      &request->address, port->transport->local.guid};
}

static void refresh_keys(struct ibis_port *port, int64_t oldest_us)
{
    const int64_t now_us = ibis_now(port);
    if (now_us - port->keys_read_us < oldest_us)
        return;
    ibis_keyring_refresh(port->keyring);
    port->keys_read_us = now_us;
}

void ibis_choose_key(struct ibis_port *port, const struct ibis_transaction *request, uint8_t *mad)
{
    const struct ibis_key_question question = question_of(port, request);
    /* A trap or a response carries its sender's key. */
    if (question.kind == IBIS_KEY_NONE || !request->takes_key || ibis_mad_is_response(mad) ||
        mad[IBIS_AT_METHOD] == IBIS_METHOD_TRAP)
        return;
    refresh_keys(port, request->progress.losses > 0 ? REFRESH_AFTER_LOSS_US : REFRESH_US);
    ibis_bytes_set(
        mad, ibis_class_of(mad[IBIS_AT_CLASS])->key_offset, 8,
        ibis_keyring_choose(port->keyring, question, port->settings.keys[question.kind]));
}

void ibis_key_repress(struct ibis_port *port, const struct ibis_address *address, uint8_t *mad)
{
    const struct ibis_class *facts = ibis_class_of(mad[IBIS_AT_CLASS]);
    if (facts->key == IBIS_KEY_NONE || facts->key == IBIS_KEY_SM)
        return;
    uint64_t key = port->settings.keys[facts->key];
    if (port->keyring != NULL) {
        const struct ibis_key_question question = {facts->key, address,
                                                   port->transport->local.guid};
        refresh_keys(port, REFRESH_US);
        key = ibis_keyring_choose(port->keyring, question, key);
    }
    if (key != 0)
        ibis_bytes_set(mad, facts->key_offset, 8, key);
}

void ibis_note_protection(struct ibis_port *port, const uint8_t *reply)
{
    if (ibis_mad_attribute(reply) == IBIS_PortInfo_ID && ibis_class_is_smp(reply[IBIS_AT_CLASS]) &&
        ibis_get(reply + IBIS_AT_SMP_DATA, IBIS_PortInfo_M_KeyProtectBits) >= SILENT_LEVEL)
        port->seen_protection = true;
}

bool ibis_port_blame_key(const struct ibis_port *port, const struct ibis_transaction *request,
                         bool was_read, struct ibis_error *error)
{
    const struct ibis_key_question question = question_of(port, request);
    const struct ibis_address *address = &request->address;
    if (question.kind == IBIS_KEY_NONE || question.kind == IBIS_KEY_SM)
        return false;
    if (was_read)
        ibis_fail_more(error,
                       "the node answered the Get but not the Set, as it does if the %s is wrong",
                       question.kind == IBIS_KEY_M ? "M_Key" : "key of the class");
    if (port->keyring != NULL && request->takes_key) {
        struct ibis_error said = {.message = ""};
        if (ibis_keyring_explain(port->keyring, question, &said))
            return !ibis_fail_more(error, "%s%s", was_read ? "; " : "", said.message);
    }
    if (was_read || question.kind != IBIS_KEY_M)
        return was_read;
    if (port->seen_protection)
        return !ibis_fail_more(error,
                               "ports of this fabric are protected, so the M_Key is the likely "
                               "cause: see --key-file");
    if (address->directed && address->lid == 0 && address->route.hops == 0 &&
        port->transport->local.has_smi)
        return !ibis_fail_more(error,
                               "no link is needed to reach the local port, so its M_Key is the "
                               "likely cause: see --key-file");
    return false;
}
