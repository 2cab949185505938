/* Who sends next: a queue for each destination, destinations in turn, and the tries in flight. */
#ifndef IBIS_ENGINE_SCHEDULER_H
#define IBIS_ENGINE_SCHEDULER_H

#include "engine/transaction.h"

enum {
    IBIS_MAX_WINDOW = 128,
    IBIS_MAX_EXPIRED = 512,
    IBIS_FLIGHT_SLOTS = 1024, /* more than both lanes and the expired hold, so a free one is near */
    IBIS_DESTINATION_BUCKETS = 8192,
};

TAILQ_HEAD(ibis_transactions, ibis_transaction);

/* SMPs have one lane, and all other classes another. */
struct ibis_lane {
    TAILQ_HEAD(, ibis_destination) ready; /* those that may send, in turn */
    uint32_t ready_count;
    uint32_t size; /* of its window */
    uint32_t flights, in_window;
    int64_t slowest_us;       /* of the latest round trips */
    uint64_t latest_answered; /* a flight's serial */
    bool tried;               /* some try has been answered or has timed out */
};

/* Exists while a request or a flight refers to it. */
struct ibis_destination {
    LIST_ENTRY(ibis_destination) bucket;
    TAILQ_ENTRY(ibis_destination) turn;
    struct ibis_transactions queue;
    struct ibis_lane *lane;
    uint64_t key, latest_answered;
    uint32_t flights, on_time, stalled, references;
    struct ibis_pace pace;
    bool ready;
    bool answers; /* it has answered, and no try has timed out since */
    bool silent;  /* a try has timed out, and nothing has been answered since */
    bool dead;    /* likewise, all tries of a request */
};

/* One try. It outlives a cancelled request, because the MAD still takes room in the fabric. */
struct ibis_flight {
    TAILQ_ENTRY(ibis_flight) link;
    LIST_ENTRY(ibis_flight) sibling;
    struct ibis_transaction *request;
    struct ibis_destination *destination; /* NULL: the slot is free */
    uint64_t serial;
    int64_t sent_us, deadline_us;
    uint32_t tid, timeout_ms;
    uint8_t mgmt_class;
    struct ibis_load load;
    bool on_time;   /* it counts against its destination's depth */
    bool in_window; /* it counts against the window */
    bool overtaken; /* it has been found overdue behind later ones */
    bool stalled;   /* no SMP, and silent for so long that another may go beside it */
    bool expired;   /* its time is up and it takes no room, but a late answer would count */
    bool accounted; /* the window has learnt all that its silence can tell */
    bool drop_reply;
};

struct ibis_scheduler {
    struct ibis_lane smp, gsi;
    struct ibis_window window;
    uint64_t serial;
    uint32_t next_tid, expired_count;
    TAILQ_HEAD(, ibis_flight) flights;    /* oldest first, without the expired */
    struct ibis_transactions backing_off; /* after BUSY */

    struct ibis_flight slots[IBIS_FLIGHT_SLOTS]; /* by transaction id */
    LIST_HEAD(ibis_destinations, ibis_destination) destinations[IBIS_DESTINATION_BUCKETS];
    uint64_t answering[IBIS_DESTINATION_BUCKETS]; /* keys lately heard from; forgetful */
};

/* The scheduler must be zeroed. */
void ibis_scheduler_init(struct ibis_scheduler *scheduler, uint32_t first_tid);

bool ibis_schedule(struct ibis_scheduler *scheduler, struct ibis_transaction *request);
/* At the front of its queue, since it has waited once already. */
void ibis_schedule_again(struct ibis_scheduler *scheduler, struct ibis_transaction *request);
void ibis_schedule_later(struct ibis_scheduler *scheduler, struct ibis_transaction *request,
                         int64_t resume_us);
void ibis_unschedule(struct ibis_scheduler *scheduler, struct ibis_transaction *request);
/* Lets the request's tries go on without it. */
void ibis_disown_flights(struct ibis_scheduler *scheduler, struct ibis_transaction *request);

uint32_t ibis_lane_room(const struct ibis_lane *lane);
/* The request that may be sent now, or NULL. */
struct ibis_transaction *ibis_next_in_turn(struct ibis_scheduler *scheduler,
                                           struct ibis_lane *lane);
/* Any scheduled request, or NULL. It ends the flights that have none. */
struct ibis_transaction *ibis_any_scheduled(struct ibis_scheduler *scheduler);
void ibis_note_answering(struct ibis_scheduler *scheduler, struct ibis_destination *destination,
                         bool answers);

struct ibis_flight *ibis_flight_start(struct ibis_scheduler *scheduler,
                                      struct ibis_transaction *request);
/* NULL if no try has this transaction id. */
struct ibis_flight *ibis_flight_of(struct ibis_scheduler *scheduler, uint32_t tid);
void ibis_flight_stall(const struct ibis_scheduler *scheduler, struct ibis_flight *flight);
void ibis_flight_overdue(const struct ibis_scheduler *scheduler, struct ibis_flight *flight);
void ibis_flight_leave_window(const struct ibis_scheduler *scheduler, struct ibis_flight *flight);
void ibis_flight_expire(struct ibis_scheduler *scheduler, struct ibis_flight *flight);
void ibis_flight_end(struct ibis_scheduler *scheduler, struct ibis_flight *flight);

static inline size_t ibis_bucket_of(uint64_t key, size_t buckets)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % buckets;
}

#endif
