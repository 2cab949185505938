/* A port's counters. Each lives in the bytes of its attribute, and stops at its field's limit. */
#ifndef IBIS_MODEL_COUNTERS_H
#define IBIS_MODEL_COUNTERS_H

#include "model/state.h"

/* One count may show in several attributes, which are cleared apart. */
enum { MODEL_MOST_VIEWS = 4 };

struct model_counter {
    struct model_view {
        const struct ibis_layout *layout;
        const struct ibis_field *field;
    } views[MODEL_MOST_VIEWS]; /* the widest first */
    size_t view_count;
};

/* FIELD, for every attribute that has it, or ATTRIBUTE.FIELD. */
bool ibis_model_find_counter(const char *name, struct model_counter *counter,
                             struct ibis_error *error);

/* Counts the traffic and growth so far. Nothing grows while a link is down. */
void ibis_model_settle(struct model_port *port);
/* The attribute's bytes, brought up to date. NULL if memory ran out. */
uint8_t *ibis_model_counters(struct model_port *port, uint16_t id);
/* Adds one to a counter of that name. */
void ibis_model_count(struct model_port *port, const char *name);
/* False if memory ran out. */
bool ibis_model_put_counter(struct model_port *port, const struct model_counter *counter,
                            uint64_t value);
bool ibis_model_set_growth(struct model_port *port, const struct model_counter *counter,
                           double per_second);
double ibis_model_growth(const struct model_port *port, const struct model_counter *counter);
void ibis_model_drop_growths(struct model_port *port);

static inline uint64_t model_saturated_sum(uint64_t a, uint64_t b, uint32_t width)
{
    const uint64_t most = ibis_bits_max(width);
    return b > most - a ? most : a + b;
}

#endif
