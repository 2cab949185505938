/* Time: round trips, overdue tries, retries, and what each tells the window. */
#include "engine/internal.h"

#include <sys/param.h>

enum {
    LEAST_OVERDUE_US = 2000,
    /* With no later MAD answered, the delay may be ours, or the whole fabric's. */
    LEAST_SILENCE_US = 25000,
    ROUND_TRIP_MEMORY = 64, /* replies */
};

static uint64_t *answering_slot(struct ibis_engine *engine, const struct ibis_flight *flight)
{
    return &engine->answering[ibis_bucket_of(flight->destination->key, IBIS_DESTINATION_BUCKETS)];
}

void ibis_note_reply(struct ibis_engine *engine, struct ibis_flight *flight)
{
    struct ibis_lane *lane = flight->destination->lane;
    const int64_t round_trip_us = ibis_now(engine) - flight->sent_us;
    lane->slowest_us = MAX(round_trip_us, lane->slowest_us - lane->slowest_us / ROUND_TRIP_MEMORY);
    lane->latest_answered = MAX(lane->latest_answered, flight->serial);
    if (lane != &engine->smp)
        return;
    engine->counters.smp_replies++;
    *answering_slot(engine, flight) = flight->destination->key;
    if (flight->blamed)
        ibis_window_pardon(&engine->window, &flight->before_blame);
    ibis_window_on_reply(&engine->window, flight->load);
    if (flight->request == NULL)
        return;
    struct ibis_progress *progress = &flight->request->progress;
    if (progress->earlier == flight) /* only slow */
        progress->losses--;
    else if (progress->unblamed.in_flight != 0) /* it answers, so a try was lost on the way */
        ibis_window_on_loss(&engine->window, progress->unblamed);
    progress->unblamed.in_flight = 0;
}

/* Only once per silence: a node that has just died says nothing about the fabric's load. */
static void blame(struct ibis_engine *engine, struct ibis_flight *flight)
{
    uint64_t *answering = answering_slot(engine, flight);
    if (flight->blamed || flight->destination->lane != &engine->smp ||
        *answering != flight->destination->key)
        return;
    *answering = 0;
    flight->blamed = true;
    flight->before_blame = engine->window;
    ibis_window_on_loss(&engine->window, flight->load);
}

static uint32_t retries_of(const struct ibis_engine *engine, const struct ibis_request *request)
{
    return request->retries >= 0 ? (uint32_t)request->retries : engine->settings.retries;
}

static void count_loss(struct ibis_engine *engine, struct ibis_flight *flight)
{
    struct ibis_progress *progress = &flight->request->progress;
    blame(engine, flight);
    if (!flight->blamed && progress->losses == 0)
        progress->unblamed = flight->load;
    progress->losses++;
}

void ibis_lose(struct ibis_engine *engine, struct ibis_flight *flight)
{
    struct ibis_request *request = flight->request;
    if (request == NULL || request->progress.earlier == flight) {
        ibis_land(engine, flight);
        return;
    }
    count_loss(engine, flight);
    ibis_land(engine, flight);
    engine->address_suspect |=
        request->address.to_sm || (request->address.directed && request->address.lid != 0);
    if (request->progress.losses <= retries_of(engine, request)) {
        ibis_schedule_again(engine, request);
    } else {
        engine->counters.timed_out++;
        ibis_complete(engine, request, (struct ibis_result){.outcome = IBIS_TIMEOUT});
    }
}

/*
 * Later SMPs are answered and this one is not, so it was probably dropped. A Get uses its first
 * retry now, and takes whichever answer comes; else one overflow would cost a whole timeout.
 */
static void suspect(struct ibis_engine *engine, struct ibis_flight *flight)
{
    struct ibis_request *request = flight->request;
    flight->suspected = true;
    blame(engine, flight);
    if (request == NULL || flight->destination->lane != &engine->smp ||
        request->progress.losses > 0 || retries_of(engine, request) == 0 ||
        !ibis_mad_only_reads(request->mad))
        return;
    count_loss(engine, flight);
    ibis_schedule_again(engine, request);
    flight->request = request;
    request->progress.earlier = flight;
}

static bool is_overtaken(const struct ibis_flight *flight)
{
    return flight->destination->lane->latest_answered > flight->serial;
}

static int64_t overdue_at(const struct ibis_flight *flight)
{
    const int64_t slowest_us = flight->destination->lane->slowest_us;
    return flight->sent_us + (is_overtaken(flight) ? MAX(2 * slowest_us, LEAST_OVERDUE_US)
                                                   : MAX(4 * slowest_us, LEAST_SILENCE_US));
}

void ibis_expire(struct ibis_engine *engine)
{
    const int64_t now = ibis_now(engine);
    /* Completions only ever detach a flight's request, so the next flight stays in the list. */
    for (struct ibis_flight *flight = TAILQ_FIRST(&engine->flights), *next; flight; flight = next) {
        next = TAILQ_NEXT(flight, link);
        if (now >= flight->deadline_us) {
            ibis_lose(engine, flight);
            continue;
        }
        if (!flight->overdue && now >= overdue_at(flight))
            ibis_leave_window(engine, flight);
        if (flight->overdue && !flight->suspected && is_overtaken(flight))
            suspect(engine, flight);
    }
    for (struct ibis_request *request = TAILQ_FIRST(&engine->resting), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, progress.link);
        if (now >= request->progress.resume_us)
            ibis_schedule_again(engine, request);
    }
}

int64_t ibis_engine_next_wake(const struct ibis_engine *engine)
{
    if (engine->pending == 0)
        return LIST_EMPTY(&engine->batches) ? -1 : 0;
    if (ibis_lane_can_send(engine, &engine->smp) || ibis_lane_can_send(engine, &engine->gsi))
        return 0;
    int64_t wake_us = INT64_MAX;
    const struct ibis_flight *flight = NULL;
    TAILQ_FOREACH (flight, &engine->flights, link)
        wake_us = MIN(wake_us, flight->overdue ? flight->deadline_us
                                               : MIN(flight->deadline_us, overdue_at(flight)));
    const struct ibis_request *request = NULL;
    TAILQ_FOREACH (request, &engine->resting, progress.link)
        wake_us = MIN(wake_us, request->progress.resume_us);
    const int64_t now = ibis_now(engine);
    return wake_us > now ? wake_us - now : 0;
}
