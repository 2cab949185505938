#include "engine/change.h"

#include "engine/state.h"

#define NDEBUG /* utlist's assertions would print and abort */
#include <utlist.h>

static struct ibis_change **bucket_of(const struct ibis_change *change)
{
    return &change->port->changes[ibis_bucket_of(change->target, IBIS_CHANGE_BUCKETS)];
}

static struct ibis_change *first_in_line(struct ibis_change *bucket, uint64_t target)
{
    while (bucket != NULL && bucket->target != target)
        bucket = bucket->next;
    return bucket;
}

static void report(struct ibis_change *change, const struct ibis_result *result)
{
    struct ibis_transaction *request = change->request;
    DL_DELETE(*bucket_of(change), change);
    request->complete = change->complete;
    request->context = change->context;
    request->complete(request, result);
}

/* Reports this change, and starts the next one of its target. */
static void finish(struct ibis_change *change, const struct ibis_result *result)
{
    struct ibis_change **bucket = bucket_of(change);
    const uint64_t target = change->target;
    report(change, result);
    struct ibis_error error;
    for (struct ibis_change *next; (next = first_in_line(*bucket, target)) && !next->started;) {
        next->started = ibis_port_submit(next->port, next->request, &error);
        if (!next->started)
            report(next, &(struct ibis_result){IBIS_ERROR, .error = &error});
    }
}

static void on_reply(struct ibis_transaction *request, const struct ibis_result *result)
{
    struct ibis_change *change = request->context;
    if (result->outcome != IBIS_OK || change->writing) {
        finish(change, result);
        return;
    }
    struct ibis_error error;
    const uint32_t start = ibis_layout_data_offset(change->layout, request->mad[IBIS_AT_CLASS]);
    change->writing = ibis_patch_make_set(&change->patch, change->layout, result->reply + start,
                                          request->mad, &error);
    if (change->writing)
        ibis_transaction_override(request, &change->override);
    if (!change->writing || !ibis_port_submit(change->port, request, &error))
        finish(change, &(struct ibis_result){IBIS_ERROR, .error = &error});
}

bool ibis_change_submit(struct ibis_port *port, struct ibis_change *change,
                        struct ibis_transaction *request, struct ibis_error *error)
{
    if (!ibis_port_admits(port, request, error))
        return false;
    const uint64_t attribute = (uint64_t)ibis_mad_attribute(request->mad) << 32 |
                               ibis_bytes_get(request->mad, IBIS_AT_MODIFIER, 4);
    change->port = port;
    change->writing = false;
    change->request = request;
    change->complete = request->complete;
    change->context = request->context;
    change->target = ibis_address_hash(&request->address) + attribute;
    change->started = first_in_line(*bucket_of(change), change->target) == NULL;
    request->mad[IBIS_AT_METHOD] = IBIS_METHOD_GET;
    if (change->started && !ibis_port_submit(port, request, error))
        return false;
    request->complete = on_reply;
    request->context = change;
    DL_APPEND(*bucket_of(change), change);
    return true;
}

void ibis_change_cancel(struct ibis_change *change)
{
    if (change->started)
        ibis_port_cancel(change->port, change->request);
    else
        report(change, &(struct ibis_result){.outcome = IBIS_CANCELLED});
}
