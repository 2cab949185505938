#include "engine/scheduler.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_ROUND_TRIP_US = 5000 };

void ibis_scheduler_init(struct ibis_scheduler *scheduler, uint32_t first_tid)
{
    scheduler->next_tid = first_tid;
    scheduler->smp.slowest_us = scheduler->gsi.slowest_us = FIRST_ROUND_TRIP_US;
    ibis_window_init(&scheduler->window);
    TAILQ_INIT(&scheduler->smp.ready);
    TAILQ_INIT(&scheduler->gsi.ready);
    TAILQ_INIT(&scheduler->flights);
    TAILQ_INIT(&scheduler->backing_off);
}

uint32_t ibis_lane_room(const struct ibis_lane *lane)
{
    if (lane->in_window >= lane->size)
        return 0;
    return MIN(lane->size - lane->in_window, IBIS_MAX_WINDOW - lane->flights);
}

static void set_ready(struct ibis_destination *destination, bool ready)
{
    struct ibis_lane *lane = destination->lane;
    if (ready && !destination->ready) {
        TAILQ_INSERT_TAIL(&lane->ready, destination, turn);
        lane->ready_count++;
    } else if (!ready && destination->ready) {
        TAILQ_REMOVE(&lane->ready, destination, turn);
        lane->ready_count--;
    }
    destination->ready = ready;
}

static bool has_room(const struct ibis_scheduler *scheduler,
                     const struct ibis_destination *destination)
{
    if (destination->lane == &scheduler->smp)
        return destination->flights < IBIS_SMP_DEPTH &&
               destination->on_time < scheduler->window.depth;
    /* A dead agent cannot be swamped, so its requests time out side by side. */
    const struct ibis_pace *pace = &destination->pace;
    return destination->flights < pace->ceiling &&
           (destination->dead || destination->flights - destination->stalled < pace->depth);
}

static void reconsider(const struct ibis_scheduler *scheduler, struct ibis_destination *destination)
{
    set_ready(destination, !TAILQ_EMPTY(&destination->queue) && has_room(scheduler, destination));
}

static void release(const struct ibis_scheduler *scheduler, struct ibis_destination *destination)
{
    reconsider(scheduler, destination);
    if (--destination->references == 0) {
        LIST_REMOVE(destination, bucket);
        free(destination);
    }
}

static struct ibis_destination *acquire(struct ibis_scheduler *scheduler, struct ibis_lane *lane,
                                        uint64_t key)
{
    const size_t bucket = ibis_bucket_of(key, IBIS_DESTINATION_BUCKETS);
    struct ibis_destination *destination = LIST_FIRST(&scheduler->destinations[bucket]);
    while (destination != NULL && (destination->key != key || destination->lane != lane))
        destination = LIST_NEXT(destination, bucket);
    if (destination == NULL) {
        destination = malloc(sizeof *destination);
        if (destination == NULL)
            return NULL;
        *destination = (struct ibis_destination){
            .lane = lane, .key = key, .answers = scheduler->answering[bucket] == key};
        ibis_pace_init(&destination->pace);
        TAILQ_INIT(&destination->queue);
        LIST_INSERT_HEAD(&scheduler->destinations[bucket], destination, bucket);
    }
    destination->references++;
    return destination;
}

void ibis_note_answering(struct ibis_scheduler *scheduler, struct ibis_destination *destination,
                         bool answers)
{
    destination->answers = answers;
    destination->silent = !answers;
    destination->dead &= !answers;
    destination->lane->tried = true;
    scheduler->answering[ibis_bucket_of(destination->key, IBIS_DESTINATION_BUCKETS)] =
        answers ? destination->key : 0;
}

bool ibis_schedule(struct ibis_scheduler *scheduler, struct ibis_transaction *request)
{
    const bool smp = ibis_class_is_smp(ibis_transaction_mad(request)[IBIS_AT_CLASS]);
    const uint64_t key =
        request->destination != 0 ? request->destination : ibis_address_hash(&request->address);
    struct ibis_destination *destination =
        acquire(scheduler, smp ? &scheduler->smp : &scheduler->gsi, key);
    if (destination == NULL)
        return false;
    request->progress = (struct ibis_progress){.destination = destination, .stage = IBIS_QUEUED};
    TAILQ_INSERT_TAIL(&destination->queue, request, progress.link);
    reconsider(scheduler, destination);
    return true;
}

static void move_to_stage(struct ibis_scheduler *scheduler, struct ibis_transaction *request,
                          enum ibis_stage stage)
{
    struct ibis_progress *progress = &request->progress;
    if (progress->stage == IBIS_QUEUED)
        TAILQ_REMOVE(&progress->destination->queue, request, progress.link);
    else if (progress->stage == IBIS_BACKING_OFF)
        TAILQ_REMOVE(&scheduler->backing_off, request, progress.link);
    progress->latest = NULL;
    progress->stage = (uint8_t)stage;
}

void ibis_schedule_again(struct ibis_scheduler *scheduler, struct ibis_transaction *request)
{
    move_to_stage(scheduler, request, IBIS_QUEUED);
    TAILQ_INSERT_HEAD(&request->progress.destination->queue, request, progress.link);
    reconsider(scheduler, request->progress.destination);
}

void ibis_schedule_later(struct ibis_scheduler *scheduler, struct ibis_transaction *request,
                         int64_t resume_us)
{
    move_to_stage(scheduler, request, IBIS_BACKING_OFF);
    request->progress.resume_us = resume_us;
    TAILQ_INSERT_TAIL(&scheduler->backing_off, request, progress.link);
    reconsider(scheduler, request->progress.destination);
}

static void disown(struct ibis_flight *flight)
{
    if (flight->request == NULL)
        return;
    if (flight->request->progress.latest == flight)
        flight->request->progress.latest = NULL;
    LIST_REMOVE(flight, sibling);
    flight->request = NULL;
}

void ibis_disown_flights(struct ibis_scheduler *scheduler, struct ibis_transaction *request)
{
    for (struct ibis_flight *flight; (flight = LIST_FIRST(&request->progress.flights)) != NULL;) {
        disown(flight);
        if (flight->expired)
            ibis_flight_end(scheduler, flight);
    }
}

void ibis_unschedule(struct ibis_scheduler *scheduler, struct ibis_transaction *request)
{
    move_to_stage(scheduler, request, IBIS_IDLE);
    ibis_disown_flights(scheduler, request);
    release(scheduler, request->progress.destination);
}

struct ibis_transaction *ibis_next_in_turn(struct ibis_scheduler *scheduler, struct ibis_lane *lane)
{
    while (lane->ready_count > 0 && ibis_lane_room(lane) > 0) {
        struct ibis_destination *destination = TAILQ_FIRST(&lane->ready);
        reconsider(scheduler, destination); /* the depth may have shrunk meanwhile */
        if (destination->ready)
            return TAILQ_FIRST(&destination->queue);
    }
    return NULL;
}

struct ibis_transaction *ibis_any_scheduled(struct ibis_scheduler *scheduler)
{
    for (struct ibis_flight *flight = TAILQ_FIRST(&scheduler->flights), *next; flight != NULL;
         flight = next) {
        next = TAILQ_NEXT(flight, link);
        if (flight->request != NULL)
            return flight->request;
        ibis_flight_end(scheduler, flight);
    }
    /* With no flight left, every destination that has a queue is ready. */
    const struct ibis_lane *lane =
        scheduler->smp.ready_count > 0 ? &scheduler->smp : &scheduler->gsi;
    return lane->ready_count > 0 ? TAILQ_FIRST(&TAILQ_FIRST(&lane->ready)->queue)
                                 : TAILQ_FIRST(&scheduler->backing_off);
}

struct ibis_flight *ibis_flight_start(struct ibis_scheduler *scheduler,
                                      struct ibis_transaction *request)
{
    struct ibis_flight *flight = NULL;
    do
        flight = &scheduler->slots[++scheduler->next_tid % IBIS_FLIGHT_SLOTS];
    while (flight->destination != NULL || scheduler->next_tid == 0);

    struct ibis_destination *destination = request->progress.destination;
    destination->references++;
    destination->flights++;
    destination->lane->flights++;
    *flight = (struct ibis_flight){
        .request = request,
        .destination = destination,
        .serial = ++scheduler->serial,
        .tid = scheduler->next_tid,
        .mgmt_class = ibis_transaction_mad(request)[IBIS_AT_CLASS],
        .load = {(uint8_t)++destination->lane->in_window, (uint8_t)++destination->on_time},
        .on_time = true,
        .in_window = true,
    };
    TAILQ_INSERT_TAIL(&scheduler->flights, flight, link);
    LIST_INSERT_HEAD(&request->progress.flights, flight, sibling);

    move_to_stage(scheduler, request, IBIS_SENT);
    request->progress.latest = flight;
    set_ready(destination, false); /* to the back of the line */
    reconsider(scheduler, destination);
    return flight;
}

struct ibis_flight *ibis_flight_of(struct ibis_scheduler *scheduler, uint32_t tid)
{
    struct ibis_flight *flight = &scheduler->slots[tid % IBIS_FLIGHT_SLOTS];
    return flight->destination != NULL && flight->tid == tid ? flight : NULL;
}

void ibis_flight_stall(const struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    flight->stalled = true;
    flight->destination->stalled++;
    reconsider(scheduler, flight->destination);
}

void ibis_flight_overdue(const struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    flight->destination->on_time -= flight->on_time;
    flight->on_time = false;
    reconsider(scheduler, flight->destination);
}

void ibis_flight_leave_window(const struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    flight->destination->lane->in_window -= flight->in_window;
    flight->in_window = false;
    ibis_flight_overdue(scheduler, flight);
}

static void give_up_room(struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    TAILQ_REMOVE(&scheduler->flights, flight, link);
    flight->destination->flights--;
    flight->destination->stalled -= flight->stalled;
    flight->destination->lane->flights--;
    ibis_flight_leave_window(scheduler, flight);
}

void ibis_flight_expire(struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    if (flight->request == NULL || scheduler->expired_count == IBIS_MAX_EXPIRED) {
        ibis_flight_end(scheduler, flight);
        return;
    }
    give_up_room(scheduler, flight);
    flight->expired = true;
    scheduler->expired_count++;
}

void ibis_flight_end(struct ibis_scheduler *scheduler, struct ibis_flight *flight)
{
    struct ibis_destination *destination = flight->destination;
    disown(flight);
    if (flight->expired)
        scheduler->expired_count--;
    else
        give_up_room(scheduler, flight);
    flight->destination = NULL;
    release(scheduler, destination);
}
