#include "engine/window.h"

#include <sys/param.h>

enum {
    FIRST_SIZE = 4,
    MOST_SIZE = 32,
    /* Probing a full fabric then costs one MAD in some hundreds. */
    LEAST_PATIENCE = 64,
    MOST_PATIENCE = 1024,
    /* Pairs stop once more than about one in five of them loses its second MAD. */
    PAIR_LOSS_WEIGHT = 4,
    PAIR_TROUBLE_LIMIT = 16,
    SOLO_REPLIES = 8192,
};

void ibis_window_init(struct ibis_window *window)
{
    *window = (struct ibis_window){
        .size = FIRST_SIZE, .least = 1, .depth = IBIS_SMP_DEPTH, .patience = 1};
}

void ibis_window_on_reply(struct ibis_window *window, struct ibis_load load)
{
    if (load.paired && window->pair_trouble > 0)
        window->pair_trouble--;
    if (window->depth == 1 && ++window->solo_replies >= SOLO_REPLIES) {
        window->depth = IBIS_SMP_DEPTH;
        window->solo_replies = window->pair_trouble = 0;
    }
    /* A half-empty window proves nothing about a larger one. */
    if (2U * load.in_flight <= window->size || ++window->credit < window->patience)
        return;
    window->credit = 0;
    window->patience = MAX(window->patience / 2, 1);
    window->size = MIN(window->size + 1, MOST_SIZE);
}

void ibis_window_on_loss(struct ibis_window *window, struct ibis_load load)
{
    /* Lost with nothing else under way: the fabric loses MADs anyhow, and going slower is no cure.
     */
    if (load.in_flight == 1) {
        window->least = FIRST_SIZE;
        window->size = MAX(window->size, window->least);
        return;
    }
    /* The fabric held the others, so that many fit. Losses of one burst then count once. */
    const uint32_t fitted = MAX(load.in_flight - 1U, MAX(window->size / 2, window->least));
    window->size = MIN(window->size, fitted);
    window->patience = MIN(MAX(2 * window->patience, LEAST_PATIENCE), MOST_PATIENCE);
    window->credit = 0;
    if (load.paired && (window->pair_trouble += PAIR_LOSS_WEIGHT) >= PAIR_TROUBLE_LIMIT)
        window->depth = 1;
}

void ibis_window_pardon(struct ibis_window *window, const struct ibis_window *before)
{
    window->size = MAX(window->size, before->size);
    window->depth = MAX(window->depth, before->depth);
    window->patience = MIN(window->patience, before->patience);
    window->pair_trouble = MIN(window->pair_trouble, before->pair_trouble);
}
