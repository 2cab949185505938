/* What a node does with a packet that reaches it: drops it, answers it, or gives it to a client. */
#include "model/agents.h"
#include "model/clients.h"
#include "model/faults.h"

#include <stdlib.h>
#include <string.h>

/* What becomes of a packet. */
enum outcome { DROPPED, ANSWERED, FOR_CLIENT };

static enum outcome give_to(struct model_flight *flight, uint16_t client)
{
    flight->client = client;
    return client != 0 ? FOR_CLIENT : DROPPED;
}

static enum outcome respond(struct model_flight *flight, uint16_t status)
{
    const uint16_t own_lid = flight->dlid;
    const uint32_t own_qp = flight->qp;
    uint8_t own_gid[IBIS_GID_SIZE];
    ibis_mad_make_response(flight->mad, status);
    flight->length = IBIS_MAD_SIZE;
    flight->dlid = flight->slid;
    flight->slid = own_lid;
    flight->qp = flight->source_qp;
    flight->source_qp = own_qp;
    memcpy(own_gid, flight->grh.gid, IBIS_GID_SIZE);
    memcpy(flight->grh.gid, flight->sgid, IBIS_GID_SIZE);
    memcpy(flight->sgid, own_gid, IBIS_GID_SIZE);
    return ANSWERED;
}

static bool is_get_or_set(const uint8_t *mad)
{
    return mad[IBIS_AT_METHOD] == IBIS_METHOD_GET || mad[IBIS_AT_METHOD] == IBIS_METHOD_SET;
}

/* Puts the built-in answer into the MAD, unless there is no such attribute. */
static uint16_t run_agent(struct model_flight *flight, bool hides_key)
{
    uint8_t *mad = flight->mad, given[MODEL_DATA_ROOM] = {0}, data[MODEL_DATA_ROOM] = {0};
    const struct ibis_class *facts = ibis_class_of(mad[IBIS_AT_CLASS]);
    memcpy(given, mad + facts->data_offset, facts->data_size);
    struct model_request request = {.node = flight->port->node,
                                    .entry = flight->port,
                                    .mgmt_class = model_class_of(mad[IBIS_AT_CLASS]),
                                    .id = ibis_mad_attribute(mad),
                                    .modifier = (uint32_t)ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4),
                                    .given = given,
                                    .data = data,
                                    .is_set = mad[IBIS_AT_METHOD] == IBIS_METHOD_SET,
                                    .hides_key = hides_key};
    const uint16_t status = ibis_model_answer(&request);
    if (status != MODEL_BAD_ATTRIBUTE)
        memcpy(mad + facts->data_offset, data, facts->data_size);
    return status;
}

/* A subnet manager's own business passes its port's agent by. */
static bool is_for_manager(const uint8_t *mad)
{
    return ibis_mad_attribute(mad) == IBIS_SMInfo_ID || mad[IBIS_AT_METHOD] == IBIS_METHOD_TRAP;
}

static enum outcome serve(struct model_flight *flight, bool hides_key)
{
    const uint8_t *mad = flight->mad;
    const struct model_node *node = flight->port->node;
    const uint8_t mgmt_class = model_class_of(mad[IBIS_AT_CLASS]), method = mad[IBIS_AT_METHOD];
    const uint16_t player = ibis_model_player(flight);
    if (player != 0 && method == IBIS_METHOD_GET)
        run_agent(flight, hides_key);
    if (player != 0)
        return give_to(flight, player);

    const bool is_smp = mgmt_class == IBIS_CLASS_SMP;
    const bool is_built_in = is_smp ? !is_for_manager(mad) : mgmt_class == IBIS_CLASS_PERF;
    const uint16_t claimant = is_smp && is_built_in ? 0 : ibis_model_claimant(flight);
    if (claimant != 0 && (is_smp || !is_get_or_set(mad)))
        return give_to(flight, claimant);
    if (!is_get_or_set(mad)) {
        const bool awaited = method != IBIS_METHOD_TRAP && method != IBIS_METHOD_SEND;
        if (!is_built_in || !awaited)
            return DROPPED;
        return respond(flight, ibis_model_has_defect(node, MODEL_ANY_METHOD)
                                   ? run_agent(flight, hides_key)
                                   : MODEL_BAD_METHOD);
    }

    const bool known_version = (mad[IBIS_AT_BASE_VERSION] == 1 &&
                                mad[IBIS_AT_CLASS_VERSION] == ibis_class_of(mgmt_class)->version) ||
                               ibis_model_has_defect(node, MODEL_ANY_VERSION);
    const uint16_t status = known_version ? run_agent(flight, hides_key)
                            : is_built_in ? MODEL_BAD_VERSION
                                          : MODEL_BAD_ATTRIBUTE;
    if (status == MODEL_BAD_ATTRIBUTE && claimant != 0)
        return give_to(flight, claimant);
    const bool pretends =
        status == MODEL_BAD_ATTRIBUTE && ibis_model_has_defect(node, MODEL_ANY_ATTRIBUTE);
    return respond(flight, pretends ? MODEL_OK : status);
}

static enum outcome take(struct model_flight *flight, int64_t *wait_us)
{
    const uint8_t *mad = flight->mad;
    const bool is_smp = ibis_class_is_smp(mad[IBIS_AT_CLASS]);
    const bool is_repress = is_smp && mad[IBIS_AT_METHOD] == IBIS_METHOD_TRAP_REPRESS;
    bool hides_key = false;
    if (flight->qp != (is_smp ? 0 : 1) || (!is_smp && !ibis_model_admits(flight)))
        return DROPPED;
    if (is_repress && ibis_model_check_key(flight, &hides_key))
        ibis_model_repress(model_end(flight->port), mad);
    if (ibis_mad_is_response(mad))
        return give_to(flight, ibis_model_requester(flight));

    if (ibis_model_loses(flight->port, mad) ||
        (is_smp && !ibis_model_buffer_smp(flight->port, wait_us)) ||
        (is_smp && !is_for_manager(mad) && !ibis_model_check_key(flight, &hides_key)))
        return DROPPED;
    const struct model_fault *fault = ibis_model_fault_for(flight);
    if (fault == NULL)
        return serve(flight, hides_key);
    if (fault->silent)
        return DROPPED;
    *wait_us += fault->delay_us;
    const enum outcome outcome =
        fault->status != 0 ? respond(flight, fault->status) : serve(flight, hides_key);
    if (outcome == ANSWERED)
        ibis_model_falsify(fault, flight);
    return outcome;
}

void ibis_model_receive(struct model_flight *flight)
{
    int64_t wait_us = 0;
    const enum outcome outcome = take(flight, &wait_us);
    if (outcome == DROPPED)
        free(flight);
    else
        ibis_model_schedule(flight, outcome == ANSWERED ? MODEL_LEAVING : MODEL_ARRIVED, wait_us);
}
