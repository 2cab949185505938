/*
 * What a reply, and the lack of one, tell about the fabric.
 *
 * A try that stays unanswered goes through up to three steps. It is overdue once later tries have
 * been answered, and a Get is then repeated early. It leaves the window once it is known to be lost
 * or its node looks dead. At its deadline it expires, and the request is retried or times out.
 */
#include "engine/state.h"

#include <sys/param.h>

enum {
    /* The least time for which a try holds its place in the window, by what is known. */
    SURELY_LOST_US = 2000,
    NEW_NODE_OVERTAKEN_US = 25000,
    NEW_NODE_US = 100000, /* with no later MAD answered, the whole fabric may be slow */
    LIVE_NODE_US = 500000,
    STALLED_US = 1000000,
    ROUND_TRIP_MEMORY = 64, /* replies */
};

static bool is_smp(const struct ibis_port *port, const struct ibis_flight *flight)
{
    return flight->destination->lane == &port->scheduler.smp;
}

void ibis_resize_windows(struct ibis_port *port)
{
    const struct ibis_settings *settings = &port->settings;
    struct ibis_scheduler *scheduler = &port->scheduler;
    scheduler->gsi.size = settings->gsi_window;
    scheduler->smp.size = settings->window != 0 ? settings->window
                                                : MIN(scheduler->window.size, settings->max_window);
}

/* A MAD was lost although its destination answers, so something on the way overflowed. */
static void note_overflow(struct ibis_port *port, const struct ibis_flight *flight,
                          struct ibis_load load)
{
    if (is_smp(port, flight))
        ibis_window_on_loss(&port->scheduler.window, load);
    else
        ibis_pace_on_loss(&flight->destination->pace, load);
    ibis_resize_windows(port);
}

/* The tries that wait in a slow agent's queue get their time anew with each of its answers. */
static void extend_deadlines(struct ibis_port *port, const struct ibis_destination *destination,
                             int64_t now)
{
    struct ibis_flight *flight = NULL;
    TAILQ_FOREACH (flight, &port->scheduler.flights, link)
        if (flight->destination == destination && flight->serial > destination->latest_answered)
            flight->deadline_us = MAX(flight->deadline_us, now + destination->pace.wait_us);
}

int64_t ibis_note_reply(struct ibis_port *port, struct ibis_flight *flight)
{
    struct ibis_destination *destination = flight->destination;
    struct ibis_lane *lane = destination->lane;
    const int64_t now = ibis_now(port), round_trip_us = now - flight->sent_us;
    lane->slowest_us = MAX(round_trip_us, lane->slowest_us - lane->slowest_us / ROUND_TRIP_MEMORY);
    lane->latest_answered = MAX(lane->latest_answered, flight->serial);
    destination->latest_answered = MAX(destination->latest_answered, flight->serial);
    ibis_note_answering(&port->scheduler, destination, true);
    if (is_smp(port, flight)) {
        port->counters.smp_replies++;
        ibis_window_on_reply(&port->scheduler.window, flight->load, port->settings.max_window);
        ibis_resize_windows(port);
    } else {
        ibis_pace_on_reply(&destination->pace, flight->load, round_trip_us,
                           1000 * (int64_t)flight->timeout_ms);
        if (destination->pace.wait_us != 0)
            extend_deadlines(port, destination, now);
    }
    if (flight->request == NULL)
        return round_trip_us;
    struct ibis_progress *progress = &flight->request->progress;
    if (progress->latest != flight && progress->losses > 0) /* it was only slow */
        progress->losses--;
    if (progress->silent_serial != 0 && progress->silent_serial < flight->serial)
        note_overflow(port, flight, progress->silent_load);
    progress->silent_serial = 0;
    return round_trip_us;
}

/* An agent serves in order, so what it has passed over is lost. */
static bool is_passed_over(const struct ibis_flight *flight)
{
    return flight->destination->latest_answered > flight->serial;
}

static bool is_overtaken(const struct ibis_flight *flight)
{
    return flight->destination->lane->latest_answered > flight->serial;
}

static void run_out_of_tries(struct ibis_port *port, struct ibis_transaction *request)
{
    const struct ibis_wrong_reply *wrong = request->progress.wrong_reply;
    if (wrong != NULL) {
        ibis_complete(
            port, request,
            (struct ibis_result){IBIS_ERROR, .reply = wrong->mad, .reply_length = wrong->length,
                                 .latency_us = wrong->latency_us, .error = &wrong->error});
        return;
    }
    struct ibis_destination *destination = request->progress.destination;
    destination->dead = destination->silent;
    port->counters.timed_out++;
    ibis_complete(port, request, (struct ibis_result){.outcome = IBIS_TIMEOUT});
}

static void time_out(struct ibis_port *port, struct ibis_flight *flight, bool may_be_answered)
{
    struct ibis_transaction *request = flight->request;
    const bool latest = request != NULL && request->progress.latest == flight;
    if (!flight->accounted && !is_passed_over(flight))
        ibis_note_answering(&port->scheduler, flight->destination, false);
    if (!flight->accounted && request != NULL && request->progress.silent_serial == 0) {
        request->progress.silent_serial = flight->serial;
        request->progress.silent_load = flight->load;
    }
    (may_be_answered ? ibis_flight_expire : ibis_flight_end)(&port->scheduler, flight);
    if (!latest)
        return;
    port->local_port_stale |=
        request->address.to_sm || (request->address.directed && request->address.lid != 0);
    if (++request->progress.losses <= ibis_retries_of(port, request))
        ibis_schedule_again(&port->scheduler, request);
    else
        run_out_of_tries(port, request);
}

void ibis_note_undelivered(struct ibis_port *port, struct ibis_flight *flight)
{
    if (flight->expired)
        ibis_flight_end(&port->scheduler, flight);
    else
        time_out(port, flight, false);
}

/* A Get uses its first retry now; else one overflow would cost a whole timeout. */
static void repeat_early(struct ibis_port *port, const struct ibis_flight *flight)
{
    struct ibis_transaction *request = flight->request;
    if (request == NULL || !is_smp(port, flight) || request->progress.latest != flight ||
        request->progress.losses > 0 || ibis_retries_of(port, request) == 0 ||
        ibis_transaction_writes(port, request))
        return;
    request->progress.losses++;
    ibis_schedule_again(&port->scheduler, request);
}

static int64_t after(const struct ibis_flight *flight, int64_t round_trips, int64_t least_us)
{
    return flight->sent_us + MAX(round_trips * flight->destination->lane->slowest_us, least_us);
}

/* INT64_MAX stands for not at all, as things are now. */
static int64_t overdue_at(const struct ibis_flight *flight)
{
    if (flight->overtaken || !is_overtaken(flight))
        return INT64_MAX;
    return flight->destination->answers ? after(flight, 2, SURELY_LOST_US)
                                        : after(flight, 4, NEW_NODE_OVERTAKEN_US);
}

static int64_t leaves_window_at(const struct ibis_flight *flight)
{
    const struct ibis_destination *destination = flight->destination;
    if (!flight->in_window)
        return INT64_MAX;
    if (is_passed_over(flight) || destination->silent)
        return after(flight, 2, SURELY_LOST_US);
    if (destination->answers || !destination->lane->tried)
        return after(flight, 4, LIVE_NODE_US);
    return after(flight, 4, is_overtaken(flight) ? NEW_NODE_OVERTAKEN_US : NEW_NODE_US);
}

/* With a long timeout, one request that an agent ignores must not hold up all the others. */
static int64_t stalls_at(const struct ibis_port *port, const struct ibis_flight *flight)
{
    return is_smp(port, flight) || flight->stalled ? INT64_MAX : after(flight, 4, STALLED_US);
}

static void review(struct ibis_port *port, struct ibis_flight *flight, int64_t now)
{
    if (!flight->accounted && is_passed_over(flight) && now >= after(flight, 2, SURELY_LOST_US)) {
        flight->accounted = true;
        note_overflow(port, flight, flight->load);
    }
    if (now >= flight->deadline_us) {
        time_out(port, flight, !is_smp(port, flight));
        return;
    }
    if (now >= overdue_at(flight)) {
        flight->overtaken = true;
        ibis_flight_overdue(&port->scheduler, flight);
        repeat_early(port, flight);
    }
    if (now >= leaves_window_at(flight))
        ibis_flight_leave_window(&port->scheduler, flight);
    if (now >= stalls_at(port, flight))
        ibis_flight_stall(&port->scheduler, flight);
}

void ibis_expire(struct ibis_port *port)
{
    struct ibis_scheduler *scheduler = &port->scheduler;
    const int64_t now = ibis_now(port);
    /* Completions only disown the flights of this list, so the next one stays in it. */
    for (struct ibis_flight *flight = TAILQ_FIRST(&scheduler->flights), *next; flight;
         flight = next) {
        next = TAILQ_NEXT(flight, link);
        review(port, flight, now);
    }
    for (struct ibis_transaction *request = TAILQ_FIRST(&scheduler->backing_off), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, progress.link);
        if (now >= request->progress.resume_us)
            ibis_schedule_again(scheduler, request);
    }
}

static bool can_send(const struct ibis_lane *lane)
{
    return lane->ready_count > 0 && ibis_lane_room(lane) > 0;
}

int64_t ibis_port_next_wake(const struct ibis_port *port)
{
    const struct ibis_scheduler *scheduler = &port->scheduler;
    if (port->pending == 0)
        return LIST_EMPTY(&port->batches) ? -1 : 0;
    if (port->failed || can_send(&scheduler->smp) || can_send(&scheduler->gsi))
        return 0;
    int64_t wake_us = INT64_MAX;
    const struct ibis_flight *flight = NULL;
    TAILQ_FOREACH (flight, &scheduler->flights, link) {
        const int64_t overdue_us = overdue_at(flight), leaves_us = leaves_window_at(flight);
        wake_us = MIN(MIN(wake_us, flight->deadline_us), MIN(overdue_us, leaves_us));
        const int64_t stalls_us = stalls_at(port, flight);
        wake_us = MIN(wake_us, stalls_us);
    }
    const struct ibis_transaction *request = NULL;
    TAILQ_FOREACH (request, &scheduler->backing_off, progress.link)
        wake_us = MIN(wake_us, request->progress.resume_us);
    const int64_t now = ibis_now(port);
    return wake_us > now ? wake_us - now : 0;
}
