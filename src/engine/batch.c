#include "engine/batch.h"

#include "engine/state.h"

#include <stdlib.h>

/* A batch sorted by destination needs a long look ahead to find 32 of them. */
enum { LEAST_LOOK_AHEAD = 32, MOST_LOOK_AHEAD = 16384 };

void ibis_job_clear(struct ibis_job *job)
{
    free(job->request.long_mad);
    free(job->change);
    job->request.long_mad = NULL;
    job->change = NULL;
}

bool ibis_job_submit(struct ibis_port *port, struct ibis_job *job, struct ibis_error *error)
{
    return job->change != NULL ? ibis_change_submit(port, job->change, &job->request, error)
                               : ibis_port_submit(port, &job->request, error);
}

void ibis_job_cancel(struct ibis_port *port, struct ibis_job *job)
{
    if (job->change != NULL)
        ibis_change_cancel(job->change);
    else
        ibis_port_cancel(port, &job->request);
}

static void deliver(struct ibis_batch *batch, size_t index, const struct ibis_job *job,
                    const struct ibis_result *result)
{
    batch->delivered++;
    batch->deliver(batch, index, job, result);
}

static void on_completion(struct ibis_transaction *request, const struct ibis_result *result)
{
    struct ibis_job *job = (struct ibis_job *)request;
    LIST_REMOVE(job, link);
    deliver(request->context, job->index, job, result);
    ibis_job_clear(job);
    free(job);
}

static void submit_next(struct ibis_batch *batch)
{
    struct ibis_error error;
    const struct ibis_result failure = {IBIS_ERROR, .error = &error};
    const size_t index = batch->prepared++;
    struct ibis_job *job = malloc(batch->job_size);
    if (job == NULL) {
        ibis_fail_memory(&error);
        deliver(batch, index, NULL, &failure);
        return;
    }
    job->index = index;
    job->change = NULL;
    job->request.long_mad = NULL;
    if (!batch->prepare(batch, job, &error)) {
        ibis_job_clear(job);
        free(job);
        deliver(batch, index, NULL, &failure);
        return;
    }
    struct ibis_transaction *request = &job->request;
    request->complete = on_completion;
    request->context = batch;
    batch->latest_class = request->mad[IBIS_AT_CLASS];
    LIST_INSERT_HEAD(&batch->jobs, job, link);
    if (!ibis_job_submit(batch->port, job, &error))
        on_completion(request, &failure);
}

static void stop_feeding(struct ibis_batch *batch, const struct ibis_result *rest)
{
    if (batch->feeding)
        LIST_REMOVE(batch, link);
    batch->feeding = false;
    while (batch->prepared < batch->count)
        deliver(batch, batch->prepared++, NULL, rest);
}

static void feed(struct ibis_batch *batch)
{
    const struct ibis_port *port = batch->port;
    while (batch->prepared < batch->count && !port->failed) {
        const size_t ahead = batch->prepared - batch->delivered;
        if (ahead >= MOST_LOOK_AHEAD ||
            (ahead >= LEAST_LOOK_AHEAD && !ibis_port_starved(port, batch->latest_class)))
            return;
        submit_next(batch);
    }
    stop_feeding(batch, &(struct ibis_result){IBIS_ERROR, .error = &port->failure});
}

void ibis_feed_batches(struct ibis_port *port)
{
    for (struct ibis_batch *batch = LIST_FIRST(&port->batches), *next; batch; batch = next) {
        next = LIST_NEXT(batch, link);
        feed(batch);
    }
}

void ibis_batch_start(struct ibis_port *port, struct ibis_batch *batch)
{
    batch->port = port;
    batch->prepared = batch->delivered = 0;
    batch->feeding = true;
    LIST_INIT(&batch->jobs);
    LIST_INSERT_HEAD(&port->batches, batch, link);
    feed(batch);
}

void ibis_batch_cancel(struct ibis_batch *batch)
{
    stop_feeding(batch, &(struct ibis_result){.outcome = IBIS_CANCELLED});
    /* Newest first, so that a change waiting for its turn never starts. */
    while (!LIST_EMPTY(&batch->jobs))
        ibis_job_cancel(batch->port, LIST_FIRST(&batch->jobs));
}

static bool was_sent(const struct ibis_job *job)
{
    const struct ibis_change *change = job->change;
    if (change != NULL && (!change->started || change->writing))
        return change->started;
    return job->request.progress.tries > 0;
}

void ibis_batch_cancel_unsent(struct ibis_batch *batch)
{
    stop_feeding(batch, &(struct ibis_result){.outcome = IBIS_CANCELLED});
    /* From the start each time, as the end of one change may end the next. */
    for (struct ibis_job *job = LIST_FIRST(&batch->jobs); job != NULL;) {
        const bool spared = was_sent(job);
        if (!spared)
            ibis_job_cancel(batch->port, job);
        job = spared ? LIST_NEXT(job, link) : LIST_FIRST(&batch->jobs);
    }
}
