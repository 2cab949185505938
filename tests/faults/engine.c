/*
 * engine SEED REQUESTS FAULT...: submits requests to a hostile fabric in virtual time, checks what
 * the engine promises, and prints what happened as a dict. A broken promise aborts.
 */
#include "engine/batch.h"
#include "tests/faults/wire.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BACKLOG = 400, BATCH = 300, ATTRIBUTE = 0xff10, SLICE_US = 100000, DATA = 64 };
/* What docs/requests.md promises. */
enum { RETRIES = 3, BUSY_TRIES = 6, REDIRECTS = 4, BUSY_WAIT_MS = 252 };

struct trial;

struct group {
    struct ibis_batch batch;
    struct trial *trial;
    uint32_t first;
};

struct trial {
    struct wire wire;
    struct ibis_port *engine;
    struct group group;
    struct ibis_transaction **pending; /* by number; NULL for a batch's */
    uint32_t count, issued, completed;
    uint64_t outcomes[IBIS_ERROR + 1];
    int64_t progress_us;
    bool closing;
};

/* A request's number is its modifier, and decides everything else about it. */
static void build(struct ibis_transaction *request, uint32_t number)
{
    const uint64_t traits = wire_mix(number);
    const uint32_t node = wire_node_of(number);
    struct ibis_address address = {.lid = (uint16_t)(1 + node)};
    if (node % 2 == 0 && wire_is_smp(number))
        address = (struct ibis_address){.directed = true, .route = {2, {1, (uint8_t)(1 + node)}}};
    const struct ibis_header header = {
        .mgmt_class = wire_is_smp(number) ? IBIS_CLASS_SMP : IBIS_CLASS_PERF,
        .method = (traits >> 40) % 4 == 0 ? IBIS_METHOD_SET : IBIS_METHOD_GET,
        .attribute = ATTRIBUTE,
        .modifier = number,
    };
    ibis_transaction_init(request, &header, &address);
    request->shortest_reply = DATA + IBIS_SMP_DATA_SIZE;
}

static void check(struct trial *trial, uint32_t number, const struct ibis_transaction *request,
                  const struct ibis_result *result)
{
    struct wire_record *record = &trial->wire.records[number];
    assert(!record->completed);
    record->completed = true;
    trial->completed++;
    trial->outcomes[result->outcome]++;
    trial->progress_us = wire_now(&trial->wire);

    assert(result->tries == record->tries && result->tries <= 1 + RETRIES + BUSY_TRIES + REDIRECTS);
    const int64_t timeout_us = 1000 * (int64_t)ibis_port_settings(trial->engine)->timeout_ms;
    if (result->outcome == IBIS_OK) {
        assert(result->reply_length >= DATA + IBIS_SMP_DATA_SIZE && !result->uncertain);
        assert(ibis_mad_attribute(result->reply) == ATTRIBUTE);
        assert(ibis_bytes_get(result->reply, DATA + IBIS_SMP_DATA_SIZE - 8, 8) == wire_mix(number));
    } else if (result->outcome == IBIS_REFUSED) {
        assert(result->status != 0 && (record->statuses >> result->status & 1) != 0);
    } else if (result->outcome == IBIS_TIMEOUT) {
        assert(result->tries > RETRIES && result->reply == NULL);
        assert(result->uncertain == (request->mad[IBIS_AT_METHOD] == IBIS_METHOD_SET));
    } else if (result->outcome == IBIS_ERROR && result->error->fault == IBIS_FAULT_MALFORMED) {
        assert(result->tries > RETRIES && result->reply != NULL);
        assert(trial->wire.enabled[WIRE_CORRUPT] || trial->wire.enabled[WIRE_TRUNCATE]);
    } else if (result->outcome == IBIS_ERROR) {
        assert(result->error->fault == (record->unsendable ? IBIS_FAULT_POSIX : IBIS_FAULT_CLOSED));
        assert(record->unsendable || trial->closing || trial->wire.gone);
    }
    /* Only an agent of another class, once it has answered late, is given longer. */
    if (result->outcome <= IBIS_REFUSED && (wire_is_smp(number) || !trial->wire.enabled[WIRE_LATE]))
        assert(trial->progress_us - record->sent_us <= timeout_us);
}

static void cancel_any(struct trial *trial)
{
    const uint32_t back = wire_roll(&trial->wire, MIN(trial->issued, BACKLOG));
    const uint32_t number = trial->issued - 1 - back;
    if (trial->pending[number] == NULL)
        return;
    ibis_port_cancel(trial->engine, trial->pending[number]);
    assert(trial->wire.records[number].completed);
}

static void submit_one(struct trial *trial);

static void on_completion(struct ibis_transaction *request, const struct ibis_result *result)
{
    struct trial *trial = request->context;
    const uint32_t number = (uint32_t)ibis_bytes_get(request->mad, IBIS_AT_MODIFIER, 4);
    check(trial, number, request, result);
    trial->pending[number] = NULL;
    free(request);
    /* All that a callback may do. */
    if (wire_strikes(&trial->wire, WIRE_CANCEL))
        cancel_any(trial);
    if (wire_roll(&trial->wire, 4) == 0)
        submit_one(trial);
}

static void submit_one(struct trial *trial)
{
    struct ibis_error error;
    if (trial->issued == trial->count)
        return;
    struct ibis_transaction *request = malloc(sizeof *request);
    assert(request != NULL);
    build(request, trial->issued);
    request->complete = on_completion;
    request->context = trial;
    if (ibis_port_submit(trial->engine, request, &error)) {
        trial->pending[trial->issued++] = request;
        return;
    }
    assert(error.fault == IBIS_FAULT_CLOSED && (trial->closing || trial->wire.gone));
    free(request);
}

static bool prepare(struct ibis_batch *batch, struct ibis_job *job, struct ibis_error *error)
{
    (void)error;
    build(&job->request, ((struct group *)batch)->first + (uint32_t)job->index);
    return true;
}

static void deliver(struct ibis_batch *batch, size_t index, const struct ibis_job *job,
                    const struct ibis_result *result)
{
    const struct group *group = (const struct group *)batch;
    assert(job != NULL || result->outcome >= IBIS_CANCELLED);
    check(group->trial, group->first + (uint32_t)index, job != NULL ? &job->request : NULL, result);
}

static void start_batch(struct trial *trial)
{
    const uint32_t count = MIN(BATCH, trial->count - trial->issued);
    trial->group = (struct group){
        {count, sizeof(struct ibis_job), prepare, .deliver = deliver}, trial, trial->issued};
    trial->issued += count;
    ibis_batch_start(trial->engine, &trial->group.batch);
}

static void run(struct trial *trial, bool close_early)
{
    const int64_t timeout_ms = ibis_port_settings(trial->engine)->timeout_ms;
    /* Cancelled tries hold their room for one timeout more. */
    const int64_t patience_us =
        1000 * ((2 + RETRIES + BUSY_TRIES + REDIRECTS) * timeout_ms + BUSY_WAIT_MS);
    const uint32_t goal = close_early ? trial->count / 2 : trial->count;
    for (uint64_t turns = 0; trial->completed < goal && !trial->wire.gone; turns++) {
        if (ibis_batch_done(&trial->group.batch))
            start_batch(trial);
        else if (wire_strikes(&trial->wire, WIRE_CANCEL) && wire_roll(&trial->wire, 100) == 0)
            ibis_batch_cancel(&trial->group.batch);
        while (trial->issued < trial->count && ibis_port_pending(trial->engine) < BACKLOG)
            submit_one(trial);
        ibis_port_process(trial->engine, SLICE_US);
        assert(wire_now(&trial->wire) - trial->progress_us <= patience_us);
        assert(turns < 100 * (uint64_t)trial->count); /* it neither hangs nor spins */
    }
    /* A device that is gone ends everything at once, not by timeouts. */
    assert(close_early || trial->completed == trial->issued);
}

int main(int argc, char **argv)
{
    assert(argc >= 3);
    struct ibis_error error;
    struct trial trial = {.count = (uint32_t)strtoul(argv[2], NULL, 10)};
    trial.pending = calloc(trial.count, sizeof(struct ibis_transaction *));
    wire_open(&trial.wire, strtoull(argv[1], NULL, 10), trial.count, argv + 3);
    trial.engine = ibis_port_adopt(trial.wire.transport, &error);
    assert(trial.pending != NULL && trial.engine != NULL);

    run(&trial, trial.wire.enabled[WIRE_CLOSE]);
    const struct ibis_counters counters = *ibis_port_counters(trial.engine);
    assert(counters.sent == trial.wire.sent && counters.timed_out == trial.outcomes[IBIS_TIMEOUT]);
    trial.closing = true;
    ibis_port_close(trial.engine);
    assert(trial.completed == trial.issued);

    static const char *const names[] = {"ok", "timeout", "refused", "cancelled", "error"};
    for (size_t i = 0; i <= IBIS_ERROR; i++)
        printf("%s %" PRIu64 " ", names[i], trial.outcomes[i]);
    printf("completed %" PRIu32 " retried %" PRIu64 " stray %" PRIu64 " busy %" PRIu64
           " redirected %" PRIu64 " deepest %" PRIu32 "\n",
           trial.completed, counters.retried, counters.stray, counters.busy, counters.redirected,
           trial.wire.deepest);
    free(trial.pending);
    free(trial.wire.records);
    return EXIT_SUCCESS;
}
