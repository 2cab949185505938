/* The engine's state, shared by its files. */
#ifndef IBIS_ENGINE_INTERNAL_H
#define IBIS_ENGINE_INTERNAL_H

#include "engine/engine.h"

enum {
    IBIS_FLIGHT_SLOTS = 512, /* twice what both lanes hold, so a free one is near */
    IBIS_DESTINATION_BUCKETS = 8192,
    IBIS_CHANGE_BUCKETS = 1024,
};

enum ibis_state { IBIS_IDLE, IBIS_QUEUED, IBIS_FLYING, IBIS_RESTING };

TAILQ_HEAD(ibis_requests, ibis_request);

/* SMPs have one lane, and all other classes another. */
struct ibis_lane {
    TAILQ_HEAD(, ibis_destination) ready; /* those that may send, in turn */
    uint32_t ready_count;
    uint32_t flights;
    uint32_t live; /* flights that are not overdue */
    int64_t slowest_us;
    uint64_t latest_answered; /* a flight's serial */
};

/* Exists while a request or a flight refers to it. */
struct ibis_destination {
    LIST_ENTRY(ibis_destination) bucket;
    TAILQ_ENTRY(ibis_destination) turn;
    struct ibis_requests queue;
    struct ibis_lane *lane;
    uint64_t key;
    uint32_t flights, live, references;
    bool ready;
};

/* One try. It outlives a cancelled request, because the MAD still takes room in the fabric. */
struct ibis_flight {
    TAILQ_ENTRY(ibis_flight) link;
    struct ibis_request *request;
    struct ibis_destination *destination; /* NULL: the slot is free */
    uint64_t serial;
    int64_t sent_us, deadline_us;
    uint32_t tid;
    uint8_t mgmt_class;
    struct ibis_load load;
    bool overdue, suspected, blamed, drop_reply;
    struct ibis_window before_blame;
};

struct ibis_engine {
    struct ibis_transport *transport;
    struct ibis_settings settings;
    struct ibis_counters counters;
    struct ibis_lane smp, gsi;
    struct ibis_window window;
    size_t pending;
    uint64_t completions, serial;
    uint32_t next_tid;
    uint64_t dice;
    bool failed, address_suspect;
    struct ibis_error failure;

    TAILQ_HEAD(, ibis_flight) flights; /* oldest first */
    struct ibis_requests resting;      /* after BUSY */
    LIST_HEAD(, ibis_batch) batches;
    LIST_HEAD(, ibis_handler) handlers;
    LIST_HEAD(, ibis_tap) taps;

    struct ibis_flight slots[IBIS_FLIGHT_SLOTS]; /* by transaction id */
    LIST_HEAD(ibis_destinations, ibis_destination) destinations[IBIS_DESTINATION_BUCKETS];
    uint64_t answering[IBIS_DESTINATION_BUCKETS]; /* keys lately heard from; forgetful */
    struct ibis_change *changes[IBIS_CHANGE_BUCKETS];
};

static inline int64_t ibis_now(const struct ibis_engine *engine)
{
    return engine->transport->ops->now_us(engine->transport);
}

static inline uint8_t *ibis_request_bytes(struct ibis_request *request)
{
    return request->long_mad != NULL ? request->long_mad : request->mad;
}

static inline size_t ibis_bucket_of(uint64_t key, size_t buckets)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % buckets;
}

/* engine.c */
void ibis_complete(struct ibis_engine *engine, struct ibis_request *request,
                   struct ibis_result result);
void ibis_break_down(struct ibis_engine *engine, const struct ibis_error *cause);
bool ibis_may_send(const struct ibis_engine *engine, const uint8_t *mad, struct ibis_error *error);

/* scheduler.c */
bool ibis_schedule(struct ibis_engine *engine, struct ibis_request *request);
void ibis_schedule_again(struct ibis_engine *engine, struct ibis_request *request);
void ibis_unschedule(struct ibis_engine *engine, struct ibis_request *request);
bool ibis_lane_can_send(const struct ibis_engine *engine, const struct ibis_lane *lane);
struct ibis_request *ibis_next_in_turn(struct ibis_engine *engine, struct ibis_lane *lane);
struct ibis_flight *ibis_take_off(struct ibis_engine *engine, struct ibis_request *request);
void ibis_leave_window(const struct ibis_engine *engine, struct ibis_flight *flight);
void ibis_detach(struct ibis_engine *engine, struct ibis_request *request);
void ibis_land(struct ibis_engine *engine, struct ibis_flight *flight);

/* sender.c */
void ibis_send_queued(struct ibis_engine *engine);
bool ibis_transmit(struct ibis_engine *engine, const struct ibis_packet *packet,
                   struct ibis_error *error);

/* replies.c */
void ibis_match_reply(struct ibis_engine *engine, const struct ibis_packet *packet);

/* deadlines.c */
void ibis_note_reply(struct ibis_engine *engine, struct ibis_flight *flight);
void ibis_lose(struct ibis_engine *engine, struct ibis_flight *flight);
void ibis_expire(struct ibis_engine *engine);

/* dispatch.c */
void ibis_dispatch(struct ibis_engine *engine, const struct ibis_packet *packet);
void ibis_show_taps(struct ibis_engine *engine, const struct ibis_packet *packet, bool outgoing);

/* batch.c */
void ibis_feed_batches(struct ibis_engine *engine);

#endif
