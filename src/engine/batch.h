/*
 * Any number of requests, made only as the engine can use them, so memory does not grow with the
 * count. Each index is delivered exactly once, in the order of completion.
 */
#ifndef IBIS_ENGINE_BATCH_H
#define IBIS_ENGINE_BATCH_H

#include "engine/change.h"

/* A client may make this the first member of a larger structure; see job_size. */
struct ibis_job {
    struct ibis_transaction request; /* its long_mad is freed with the job */
    struct ibis_change *change;      /* likewise; makes the request a read, change and write */
    size_t index;
    LIST_ENTRY(ibis_job) link;
};

struct ibis_batch {
    size_t count;
    size_t job_size;
    /* Fills in the request, but for its completion. A failure is delivered as an error. */
    bool (*prepare)(struct ibis_batch *batch, struct ibis_job *job, struct ibis_error *error);
    /* `job` is NULL for a request that was never prepared. It must not free the batch. */
    void (*deliver)(struct ibis_batch *batch, size_t index, const struct ibis_job *job,
                    const struct ibis_result *result);

    /* The engine's own. */
    struct ibis_port *port;
    size_t prepared, delivered;
    uint8_t latest_class;
    bool feeding;
    LIST_HEAD(, ibis_job) jobs;
    LIST_ENTRY(ibis_batch) link;
};

/* ibis_port_process then drives it. */
void ibis_batch_start(struct ibis_port *port, struct ibis_batch *batch);
/* Delivers all that is left as cancelled. Harmless once the batch is done. */
void ibis_batch_cancel(struct ibis_batch *batch);
/* The same, but for the requests that have been sent, which run to their end. */
void ibis_batch_cancel_unsent(struct ibis_batch *batch);

bool ibis_job_submit(struct ibis_port *port, struct ibis_job *job, struct ibis_error *error);
void ibis_job_cancel(struct ibis_port *port, struct ibis_job *job);
/* Frees what the job points to. */
void ibis_job_clear(struct ibis_job *job);

static inline bool ibis_batch_done(const struct ibis_batch *batch)
{
    return batch->delivered == batch->count;
}

#endif
