#include "engine/window.h"

#include <sys/param.h>

enum {
    FIRST_SIZE = 4, /* OpenSM's window */
    /* Pairs stop once more than about one in five of them loses its second SMP. */
    PAIR_LOSS_WEIGHT = 4,
    PAIR_TROUBLE_LIMIT = 16,
    /* Newer kernels hold an SA agent's requests back beyond this, with their timers not running. */
    MOST_GSI_DEPTH = 16,
    LONGEST_WAIT_IN_TIMEOUTS = 8,
};

void ibis_window_init(struct ibis_window *window)
{
    *window = (struct ibis_window){FIRST_SIZE, UINT32_MAX, .floor = 1, .depth = IBIS_SMP_DEPTH};
}

void ibis_window_on_reply(struct ibis_window *window, struct ibis_load load, uint32_t most)
{
    if (load.to_destination > 1 && window->pair_trouble > 0)
        window->pair_trouble--;
    /* A half-empty window proves nothing about a larger one. */
    if (2U * load.in_all > window->size && window->size < MIN(window->ceiling, most))
        window->size++;
}

void ibis_window_on_loss(struct ibis_window *window, struct ibis_load load)
{
    if (load.in_all == 1) {
        /* Nothing can have overflowed: the fabric loses MADs anyhow, and going slower is no cure.
         */
        window->floor = FIRST_SIZE;
        window->ceiling = MAX(window->ceiling, window->floor);
        return;
    }
    window->ceiling = MIN(window->ceiling, MAX(load.in_all - 1U, window->floor));
    window->size = MIN(window->size, window->ceiling);
    if (load.to_destination > 1 && (window->pair_trouble += PAIR_LOSS_WEIGHT) >= PAIR_TROUBLE_LIMIT)
        window->depth = 1;
}

void ibis_pace_init(struct ibis_pace *pace)
{
    *pace = (struct ibis_pace){.depth = 1, .ceiling = MOST_GSI_DEPTH};
}

void ibis_pace_on_reply(struct ibis_pace *pace, struct ibis_load load, int64_t round_trip_us,
                        int64_t timeout_us)
{
    if (4 * round_trip_us < timeout_us && load.to_destination >= pace->depth)
        pace->depth = MIN(pace->depth + 1, pace->ceiling);
    else if (2 * round_trip_us > timeout_us)
        pace->depth = MAX(pace->depth / 2, 1);
    if (round_trip_us > timeout_us)
        pace->wait_us = MIN(2 * round_trip_us, LONGEST_WAIT_IN_TIMEOUTS * timeout_us);
}

void ibis_pace_on_loss(struct ibis_pace *pace, struct ibis_load load)
{
    if (load.to_destination > 1)
        pace->ceiling = MIN(pace->ceiling, load.to_destination - 1U);
    pace->depth = MIN(pace->depth, pace->ceiling);
}
