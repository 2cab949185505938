/* Who sends next: a queue per destination, and destinations in turn. */
#include "engine/internal.h"

#include <stdlib.h>
#include <sys/param.h>

/* Newer kernels hold an SA agent's requests back beyond this, with their timers not running. */
enum { GSI_DEPTH = 16 };

uint32_t ibis_engine_smp_window(const struct ibis_engine *engine)
{
    return engine->settings.window != 0 ? engine->settings.window : engine->window.size;
}

static uint32_t room_in(const struct ibis_engine *engine, const struct ibis_lane *lane)
{
    const uint32_t size =
        lane == &engine->smp ? ibis_engine_smp_window(engine) : engine->settings.gsi_window;
    return lane->live >= size ? 0 : MIN(size - lane->live, IBIS_MAX_WINDOW - lane->flights);
}

bool ibis_lane_can_send(const struct ibis_engine *engine, const struct ibis_lane *lane)
{
    return lane->ready_count > 0 && room_in(engine, lane) > 0;
}

bool ibis_engine_starved(const struct ibis_engine *engine, uint8_t mgmt_class)
{
    const struct ibis_lane *lane = ibis_class_is_smp(mgmt_class) ? &engine->smp : &engine->gsi;
    return lane->ready_count < room_in(engine, lane);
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

static void reconsider(const struct ibis_engine *engine, struct ibis_destination *destination)
{
    const bool room =
        destination->lane == &engine->smp
            ? destination->flights < IBIS_SMP_DEPTH && destination->live < engine->window.depth
            : destination->flights < GSI_DEPTH;
    set_ready(destination, room && !TAILQ_EMPTY(&destination->queue));
}

static void release(const struct ibis_engine *engine, struct ibis_destination *destination)
{
    reconsider(engine, destination);
    if (--destination->references == 0) {
        LIST_REMOVE(destination, bucket);
        free(destination);
    }
}

static struct ibis_destination *acquire(struct ibis_engine *engine, struct ibis_lane *lane,
                                        uint64_t key)
{
    struct ibis_destinations *bucket =
        &engine->destinations[ibis_bucket_of(key, IBIS_DESTINATION_BUCKETS)];
    struct ibis_destination *destination = LIST_FIRST(bucket);
    while (destination != NULL && (destination->key != key || destination->lane != lane))
        destination = LIST_NEXT(destination, bucket);
    if (destination == NULL) {
        destination = malloc(sizeof *destination);
        if (destination == NULL)
            return NULL;
        *destination = (struct ibis_destination){.lane = lane, .key = key};
        TAILQ_INIT(&destination->queue);
        LIST_INSERT_HEAD(bucket, destination, bucket);
    }
    destination->references++;
    return destination;
}

bool ibis_schedule(struct ibis_engine *engine, struct ibis_request *request)
{
    const bool smp = ibis_class_is_smp(ibis_request_bytes(request)[IBIS_AT_CLASS]);
    const uint64_t key =
        request->destination != 0 ? request->destination : ibis_address_hash(&request->address);
    struct ibis_destination *destination = acquire(engine, smp ? &engine->smp : &engine->gsi, key);
    if (destination == NULL)
        return false;
    request->progress.destination = destination;
    request->progress.state = IBIS_QUEUED;
    TAILQ_INSERT_TAIL(&destination->queue, request, progress.link);
    reconsider(engine, destination);
    return true;
}

void ibis_detach(struct ibis_engine *engine, struct ibis_request *request)
{
    struct ibis_progress *progress = &request->progress;
    if (progress->state == IBIS_QUEUED)
        TAILQ_REMOVE(&progress->destination->queue, request, progress.link);
    else if (progress->state == IBIS_RESTING)
        TAILQ_REMOVE(&engine->resting, request, progress.link);
    else if (progress->state == IBIS_FLYING)
        progress->flight->request = NULL;
    progress->state = IBIS_IDLE;
}

/* At the front, since it has waited once already. */
void ibis_schedule_again(struct ibis_engine *engine, struct ibis_request *request)
{
    ibis_detach(engine, request);
    request->progress.state = IBIS_QUEUED;
    TAILQ_INSERT_HEAD(&request->progress.destination->queue, request, progress.link);
    reconsider(engine, request->progress.destination);
}

void ibis_unschedule(struct ibis_engine *engine, struct ibis_request *request)
{
    ibis_detach(engine, request);
    if (request->progress.earlier != NULL)
        request->progress.earlier->request = NULL;
    release(engine, request->progress.destination);
}

struct ibis_request *ibis_next_in_turn(struct ibis_engine *engine, struct ibis_lane *lane)
{
    while (ibis_lane_can_send(engine, lane)) {
        struct ibis_destination *destination = TAILQ_FIRST(&lane->ready);
        reconsider(engine, destination); /* the depth may have shrunk meanwhile */
        if (destination->ready)
            return TAILQ_FIRST(&destination->queue);
    }
    return NULL;
}

struct ibis_flight *ibis_take_off(struct ibis_engine *engine, struct ibis_request *request)
{
    struct ibis_flight *flight = NULL;
    do
        flight = &engine->slots[++engine->next_tid % IBIS_FLIGHT_SLOTS];
    while (flight->destination != NULL || engine->next_tid == 0);

    struct ibis_destination *destination = request->progress.destination;
    destination->references++;
    destination->flights++;
    destination->live++;
    destination->lane->flights++;
    destination->lane->live++;
    *flight = (struct ibis_flight){
        .request = request,
        .destination = destination,
        .serial = ++engine->serial,
        .tid = engine->next_tid,
        .mgmt_class = ibis_request_bytes(request)[IBIS_AT_CLASS],
        .load = {(uint8_t)destination->lane->live, destination->live > 1},
    };
    TAILQ_INSERT_TAIL(&engine->flights, flight, link);

    ibis_detach(engine, request);
    request->progress.state = IBIS_FLYING;
    request->progress.flight = flight;
    set_ready(destination, false); /* to the back of the line */
    reconsider(engine, destination);
    return flight;
}

void ibis_leave_window(const struct ibis_engine *engine, struct ibis_flight *flight)
{
    flight->overdue = true;
    flight->destination->live--;
    flight->destination->lane->live--;
    reconsider(engine, flight->destination);
}

/* A request whose latest try this was is left idle, for the caller to complete or requeue. */
void ibis_land(struct ibis_engine *engine, struct ibis_flight *flight)
{
    struct ibis_destination *destination = flight->destination;
    if (flight->request != NULL && flight->request->progress.earlier == flight)
        flight->request->progress.earlier = NULL;
    else if (flight->request != NULL)
        ibis_detach(engine, flight->request);
    if (!flight->overdue)
        ibis_leave_window(engine, flight);
    TAILQ_REMOVE(&engine->flights, flight, link);
    flight->destination = NULL;
    destination->flights--;
    destination->lane->flights--;
    release(engine, destination);
}
