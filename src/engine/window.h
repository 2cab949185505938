/*
 * How many MADs may be under way at once. VL15 drops what it cannot hold and tells nobody, so the
 * only signs of a limit are the replies that come and those that do not.
 */
#ifndef IBIS_ENGINE_WINDOW_H
#define IBIS_ENGINE_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

enum { IBIS_SMP_DEPTH = 2 }; /* the most SMPs in flight to one destination */

/* What was in flight when a MAD left, itself included. */
struct ibis_load {
    uint8_t in_all, to_destination;
};

/* The SMPs of one port. */
struct ibis_window {
    uint32_t size;
    uint32_t ceiling; /* below the level of any overflow so far */
    uint32_t floor;
    uint32_t depth; /* in flight to one destination */
    uint32_t pair_trouble;
};

void ibis_window_init(struct ibis_window *window);
void ibis_window_on_reply(struct ibis_window *window, struct ibis_load load, uint32_t most);
/* For an SMP that was lost on its way to a node that does answer. */
void ibis_window_on_loss(struct ibis_window *window, struct ibis_load load);

/* The requests to one agent of another class. It gets as many as it has shown it can serve. */
struct ibis_pace {
    uint32_t depth, ceiling;
    int64_t wait_us; /* if not 0, the agent has answered late, and a try waits this long */
};

void ibis_pace_init(struct ibis_pace *pace);
void ibis_pace_on_reply(struct ibis_pace *pace, struct ibis_load load, int64_t round_trip_us,
                        int64_t timeout_us);
void ibis_pace_on_loss(struct ibis_pace *pace, struct ibis_load load);

#endif
