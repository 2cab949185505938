/* What a kernel would show of a port of the model. */
#ifndef IBIS_SIMULATOR_DEVICE_H
#define IBIS_SIMULATOR_DEVICE_H

#include "model/model.h"
#include "simulator/protocol.h"

void ibis_device_describe(const struct ibis_model_client *client, struct ibis_sim_device *device);
/* 0 if the table has no such entry. */
uint16_t ibis_device_pkey(const struct ibis_model_client *client, uint32_t index);
/* Of that P_Key, else of its partition, else 0. */
int32_t ibis_device_pkey_index(const struct ibis_model_client *client, uint16_t pkey);

#endif
