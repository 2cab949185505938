/* What the rest of the model needs to know of its clients. */
#ifndef IBIS_MODEL_CLIENTS_H
#define IBIS_MODEL_CLIENTS_H

#include "model/flights.h"

/* Each of these gives the number of a client at the flight's port, or 0. */
uint16_t ibis_model_requester(const struct model_flight *response);
uint16_t ibis_model_claimant(const struct model_flight *request);
uint16_t ibis_model_player(const struct model_flight *request);

/* Calls the flight's client, if that is still there. */
void ibis_model_hand_over(struct model_flight *flight);
bool ibis_model_has_sm(const struct model_port *port);
void ibis_model_drop_clients(struct model_node *node);

#endif
