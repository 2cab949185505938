/* The attributes of a whole node: NodeInfo, NodeDescription, SwitchInfo and LedInfo. */
#include "model/agents.h"

#include <string.h>

static uint16_t get_node_info(struct model_request *request)
{
    memcpy(request->data, request->node->info, sizeof request->node->info);
    ibis_put(request->data, IBIS_NodeInfo_PortGUID, request->port->guid);
    ibis_put(request->data, IBIS_NodeInfo_LocalPortNum, request->entry->number);
    return MODEL_OK;
}

static uint16_t stage_node_info(struct model_request *request)
{
    memcpy(request->node->info, request->given, sizeof request->node->info);
    request->port->guid = ibis_get(request->given, IBIS_NodeInfo_PortGUID);
    return MODEL_OK;
}

static uint16_t get_description(struct model_request *request)
{
    memcpy(request->data, request->node->description, sizeof request->node->description);
    return MODEL_OK;
}

static uint16_t set_description(struct model_request *request)
{
    struct model_port *end = request->port;
    if (!request->staged && !model_claims(end, IBIS_PortInfo_IsSetNodeDescriptionSupported))
        return MODEL_BAD_ATTRIBUTE;
    memcpy(request->node->description, request->given, sizeof request->node->description);
    if (model_claims(end, IBIS_PortInfo_IsOtherLocalChangesNoticeSupported) &&
        memcmp(request->data, request->given, sizeof request->node->description) != 0)
        ibis_model_trap_local_change(end, IBIS_Notice_ChangeFlags_NodeDescription);
    return MODEL_OK;
}

static uint16_t get_switch_info(struct model_request *request)
{
    memcpy(request->data, request->node->switch_info, sizeof request->node->switch_info);
    return MODEL_OK;
}

static uint16_t set_switch_info(struct model_request *request)
{
    static const ibis_field_id writable[] = {
        IBIS_SwitchInfo_LinearFDBTop,
        IBIS_SwitchInfo_DefaultPort,
        IBIS_SwitchInfo_DefaultMulticastPrimaryPort,
        IBIS_SwitchInfo_DefaultMulticastNotPrimaryPort,
        IBIS_SwitchInfo_LifeTimeValue,
    };
    const uint8_t *given = request->given;
    uint8_t *info = request->node->switch_info;
    if (request->staged) {
        memcpy(info, given, sizeof request->node->switch_info);
        return MODEL_OK;
    }
    /* A top just below the first multicast LID stands for an empty table, and 0 for no top. */
    const bool has_top = model_claims(request->port, IBIS_PortInfo_IsMulticastFDBTopSupported);
    const uint64_t top = has_top ? ibis_get(given, IBIS_SwitchInfo_MulticastFDBTop) : 0;
    if (ibis_get(given, IBIS_SwitchInfo_LinearFDBTop) >=
            ibis_get(info, IBIS_SwitchInfo_LinearFDBCap) ||
        (top != 0 && top - IBIS_MAX_UNICAST_LID > ibis_get(info, IBIS_SwitchInfo_MulticastFDBCap)))
        return MODEL_BAD_VALUE;
    for (size_t i = 0; i < sizeof writable / sizeof *writable; i++)
        ibis_put(info, writable[i], ibis_get(given, writable[i]));
    ibis_put(info, IBIS_SwitchInfo_MulticastFDBTop, top);
    if (ibis_get(given, IBIS_SwitchInfo_PortStateChange))
        ibis_put(info, IBIS_SwitchInfo_PortStateChange, 0);
    return MODEL_OK;
}

static uint16_t get_led(struct model_request *request)
{
    if (!model_claims(request->port, IBIS_PortInfo_IsLEDInfoSupported))
        return MODEL_BAD_ATTRIBUTE;
    ibis_model_recall(request, 0);
    return MODEL_OK;
}

static uint16_t set_led(struct model_request *request)
{
    ibis_put(request->data, IBIS_LedInfo_LedMask, ibis_get(request->given, IBIS_LedInfo_LedMask));
    return ibis_model_remember(request, 0, request->data, false);
}

const struct model_attribute ibis_model_node_attributes[] = {
    {IBIS_CLASS_SMP, IBIS_NodeInfo_ID, MODEL_NO_MODIFIER | MODEL_READ_ONLY, get_node_info,
     stage_node_info},
    {IBIS_CLASS_SMP, IBIS_NodeDescription_ID, MODEL_NO_MODIFIER, get_description, set_description},
    {IBIS_CLASS_SMP, IBIS_SwitchInfo_ID, MODEL_NO_MODIFIER | MODEL_SWITCH_ONLY, get_switch_info,
     set_switch_info},
    {IBIS_CLASS_SMP, IBIS_LedInfo_ID, MODEL_NO_MODIFIER, get_led, set_led},
    {0},
};
