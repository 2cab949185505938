/* Mellanox's vendor attributes: FDR10, and the versions of hardware and firmware. */
#include "model/agents.h"

static uint16_t get_port_info(struct model_request *request)
{
    if (ibis_model_select_port(request, request->modifier) != MODEL_OK)
        return MODEL_BAD_VALUE;
    const struct model_port *port = request->port;
    ibis_model_recall(request, 0);
    ibis_put(request->data, IBIS_MlnxExtPortInfo_LinkSpeedSupported, port->fdr10.supported);
    ibis_put(request->data, IBIS_MlnxExtPortInfo_LinkSpeedEnabled, port->fdr10.enabled);
    ibis_put(request->data, IBIS_MlnxExtPortInfo_LinkSpeedActive, port->fdr10.active);
    return MODEL_OK;
}

static uint16_t set_port_info(struct model_request *request)
{
    struct model_port *port = request->port;
    const uint8_t *given = request->given;
    const uint64_t enabled = ibis_get(given, IBIS_MlnxExtPortInfo_LinkSpeedEnabled);
    if (request->staged) {
        port->fdr10.supported = ibis_get(given, IBIS_MlnxExtPortInfo_LinkSpeedSupported) & 1;
        port->fdr10.active = ibis_get(given, IBIS_MlnxExtPortInfo_LinkSpeedActive) & 1;
        port->fdr10.enabled = enabled & 1;
        return ibis_model_remember(request, 0, given, true);
    }
    if (!(ibis_get(given, IBIS_MlnxExtPortInfo_StateChangeEnable) & 1))
        return MODEL_OK;
    if (enabled > port->fdr10.supported)
        return MODEL_BAD_VALUE;
    port->fdr10.enabled = enabled != 0;
    return MODEL_OK;
}

/* vendstat asks for this before anything else. */
static uint16_t get_class_info(struct model_request *request)
{
    ibis_put(request->data, IBIS_ClassPortInfo_BaseVersion, 1);
    ibis_put(request->data, IBIS_ClassPortInfo_ClassVersion, 1);
    ibis_put(request->data, IBIS_ClassPortInfo_RespTimeValue, 18);
    return MODEL_OK;
}

static uint64_t seconds_up(const struct model_node *node)
{
    return (uint64_t)(node->model->now - node->booted) / MODEL_MICROSECONDS;
}

static uint16_t get_general_info(struct model_request *request)
{
    request->port = request->node->ports;
    if (!ibis_model_recall(request, 0))
        ibis_model_usual_firmware(request->node, request->data);
    ibis_put(request->data, IBIS_MlnxGeneralInfo_UpTime, seconds_up(request->node));
    return MODEL_OK;
}

static uint16_t stage_general_info(struct model_request *request)
{
    const int64_t seconds = (int64_t)ibis_get(request->given, IBIS_MlnxGeneralInfo_UpTime);
    request->node->booted = request->node->model->now - seconds * MODEL_MICROSECONDS;
    return ibis_model_remember(request, 0, request->given, true);
}

const struct model_attribute ibis_model_mellanox_attributes[] = {
    {IBIS_CLASS_SMP, IBIS_MlnxExtPortInfo_ID, MODEL_MELLANOX_ONLY, get_port_info, set_port_info},
    {MODEL_CLASS_VENDOR, IBIS_ClassPortInfo_ID, MODEL_MELLANOX_ONLY | MODEL_READ_ONLY,
     get_class_info, NULL},
    {MODEL_CLASS_VENDOR, IBIS_MlnxGeneralInfo_ID, MODEL_MELLANOX_ONLY | MODEL_READ_ONLY,
     get_general_info, stage_general_info},
    {0},
};
