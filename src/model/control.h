/* What the commands of ibis_model_control share. */
#ifndef IBIS_MODEL_CONTROL_H
#define IBIS_MODEL_CONTROL_H

#include "model/state.h"

#include <stdio.h>

/* A command whose node and ports have been read. Without a port, it has all that take a cable. */
struct model_command {
    struct ibis_model *model;
    struct model_node *node;
    struct model_port *first, *last;
    bool one_port;
    const char *const *words; /* the rest */
    FILE *out;
    struct ibis_error *error;
};

/* A number from 0 to `most`, which may have a fraction or an exponent. */
bool ibis_model_read_real(const char *text, const char *what, double most, double *value,
                          struct ibis_error *error);
/* The bits of exactly the fields that the text names. Both arrays have IBIS_MAX_DATA bytes. */
bool ibis_model_read_fields(const struct ibis_layout *layout, const char *text, uint8_t *value,
                            uint8_t *mask, struct ibis_error *error);

static inline void model_patch(uint8_t *data, const uint8_t *value, const uint8_t *mask,
                               size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)((data[i] & ~mask[i]) | (value[i] & mask[i]));
}

/* cabling.c */
typedef bool model_action(const struct model_command *command);
model_action ibis_model_unlink, ibis_model_relink, ibis_model_plug, ibis_model_reset,
    ibis_model_limit_cable, ibis_model_split, ibis_model_join_planes, ibis_model_add_aggregation;

#endif
