/* Links: their widths and speeds, their training, and their states. */
#ifndef IBIS_MODEL_LINKS_H
#define IBIS_MODEL_LINKS_H

#include "fabric/rates.h"
#include "model/state.h"

static inline uint8_t model_state(const struct model_port *port)
{
    return (uint8_t)model_field(port, IBIS_PortInfo_PortState);
}

/* A rate and all below it. */
static inline uint16_t model_up_to(uint16_t best)
{
    return best != 0 ? (uint16_t)(2U * best - 1) : UINT16_MAX;
}

struct model_rates ibis_model_rates(const struct model_port *port, enum ibis_rate_set which);
void ibis_model_put_rates(struct model_port *port, enum ibis_rate_set which,
                          struct model_rates rates);
/* What both ends have enabled and their cable carries. */
struct model_rates ibis_model_common_rates(const struct model_port *port);

void ibis_model_lay_cable(struct model_port *a, struct model_port *b);
/*
 * Takes the link down, if it is up, and trains it again if it can come up. The port falls to this
 * physical state or, with 0, to its default one.
 */
void ibis_model_retrain(struct model_port *port, uint8_t physical_state);
void ibis_model_reboot(struct model_node *node);

#endif
