/*
 * How many SMPs the fabric takes at once. VL15 drops what it cannot hold and tells nobody,
 * so the only signs are the replies that come and those that do not.
 */
#ifndef IBIS_ENGINE_WINDOW_H
#define IBIS_ENGINE_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

enum { IBIS_SMP_DEPTH = 2 }; /* the most in flight to one destination */

/* What else was under way when a MAD left. */
struct ibis_load {
    uint8_t in_flight; /* itself included; 0 for no MAD */
    bool paired;       /* another was going to the same destination */
};

struct ibis_window {
    uint32_t size, least;
    uint32_t depth;    /* in flight to one destination */
    uint32_t patience; /* replies at full load before the size grows */
    uint32_t credit;
    uint32_t pair_trouble, solo_replies;
};

void ibis_window_init(struct ibis_window *window);
void ibis_window_on_reply(struct ibis_window *window, struct ibis_load load);
/* For a MAD lost on the way to a destination that does answer. */
void ibis_window_on_loss(struct ibis_window *window, struct ibis_load load);
/* The MAD was only slow. `before` is the window as it was before that loss. */
void ibis_window_pardon(struct ibis_window *window, const struct ibis_window *before);

#endif
