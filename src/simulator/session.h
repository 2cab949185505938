/*
 * An open port of the model, as the kernel's ib_umad presents one: agents, timeouts and retries,
 * whole RMPP messages, and a queue of what has arrived. It does no I/O. Times are the model's.
 */
#ifndef IBIS_SIMULATOR_SESSION_H
#define IBIS_SIMULATOR_SESSION_H

#include "model/model.h"
#include "simulator/protocol.h"

#include <sys/queue.h>

/* A message and its MAD, which lie together as they do in an inbox. */
struct ibis_mail {
    TAILQ_ENTRY(ibis_mail) link;
    int64_t due_us; /* of a request that awaits its response */
    struct ibis_sim_message message;
    uint8_t mad[]; /* padded to IBIS_MAD_SIZE */
};

TAILQ_HEAD(ibis_mails, ibis_mail);

struct ibis_session_agent {
    struct ibis_session *session;
    struct ibis_model_client *client; /* NULL while the slot is free */
    struct ibis_sim_agent facts;
};

struct ibis_session {
    struct ibis_model *model;
    char *node;
    int port;
    struct ibis_session_agent device; /* holds the port, and IsSM */
    struct ibis_session_agent agents[IBIS_SIM_AGENTS];
    struct ibis_mails awaited; /* by due time */
    struct ibis_mails arrived;
    size_t arrived_count;
    /* Called when something arrives in an empty queue. */
    void (*ring)(struct ibis_session *session);
};

bool ibis_session_open(struct ibis_session *session, struct ibis_model *model, const char *node,
                       int port, struct ibis_error *error);
/* Does nothing to a session that is closed, or all zero. */
void ibis_session_close(struct ibis_session *session);

/* Serves any message from IBIS_SIM_DESCRIBE to IBIS_SIM_POST. Only the first fills `device`. */
bool ibis_session_serve(struct ibis_session *session, struct ibis_sim_message *message,
                        const void *payload, struct ibis_sim_device *device, int64_t now_us,
                        struct ibis_error *error);

/* Sends again, or reports as lost, each request that is due. */
void ibis_session_expire(struct ibis_session *session, int64_t now_us);
int64_t ibis_session_next_wake(const struct ibis_session *session);
/* The oldest arrival, which the caller frees, or NULL. */
struct ibis_mail *ibis_session_take(struct ibis_session *session);

#endif
