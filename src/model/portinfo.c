/* PortInfo: which fields a Set may change, to what, and the changes of state that it may ask for.
 */
#include "model/agents.h"
#include "model/faults.h"
#include "model/links.h"

#include <string.h>

#define EXTENDED_SPEEDS_BIT (UINT32_C(1) << 31)
#define DEFAULT_GID_PREFIX UINT64_C(0xfe80000000000000)

/* The kinds of port. A field that is not for a port's kind is ignored in a Set. */
enum { ADAPTER = 1, BASE_PORT_0 = 2, ENHANCED_PORT_0 = 4, EXTERNAL = 8 };
enum { END = ADAPTER | BASE_PORT_0 | ENHANCED_PORT_0, CABLED = ADAPTER | EXTERNAL };
enum { LINKED = CABLED | ENHANCED_PORT_0 };

enum rule {
    ANY,
    UNICAST,
    ZERO_CLEARS,
    UP_TO,       /* from 1 to the field `limit` */
    KEPT_UP_TO,  /* the same, and 0 is no change */
    SUBSET,      /* of the bits of `limit`; 0 is no change, and all ones is all of them */
    SUBSET_NONE, /* the same, and one less than all ones is none */
    SLEEP_OR_POLL,
};

static const struct writable {
    ibis_field_id field;
    uint8_t ports, rule;
    ibis_field_id limit;
    uint8_t all_ones;
    uint64_t at_power_on;
} writables[] = {
    {IBIS_PortInfo_M_Key, END, .rule = ANY},
    {IBIS_PortInfo_GIDPrefix, END, ANY, .at_power_on = DEFAULT_GID_PREFIX},
    {IBIS_PortInfo_LID, END, .rule = UNICAST},
    {IBIS_PortInfo_MasterSMLID, END, .rule = UNICAST},
    {IBIS_PortInfo_M_KeyLeasePeriod, END, .rule = ANY},
    {IBIS_PortInfo_M_KeyProtectBits, END, .rule = ANY},
    {IBIS_PortInfo_LMC, ADAPTER | ENHANCED_PORT_0, .rule = ANY},
    {IBIS_PortInfo_MasterSMSL, END, .rule = ANY},
    {IBIS_PortInfo_InitTypeReply, END, .rule = ANY},
    {IBIS_PortInfo_M_KeyViolations, END, .rule = ZERO_CLEARS},
    {IBIS_PortInfo_P_KeyViolations, END, .rule = ZERO_CLEARS},
    {IBIS_PortInfo_Q_KeyViolations, END, .rule = ZERO_CLEARS},
    {IBIS_PortInfo_MulticastPKeyTrapSuppressionEnabled, END, .rule = ANY},
    {IBIS_PortInfo_SubnetTimeOut, END, ANY, .at_power_on = 18},
    {IBIS_PortInfo_LinkWidthEnabled, LINKED, SUBSET, IBIS_PortInfo_LinkWidthSupported,
     .all_ones = 255},
    {IBIS_PortInfo_LinkSpeedEnabled, LINKED, SUBSET, IBIS_PortInfo_LinkSpeedSupported,
     .all_ones = 15},
    {IBIS_PortInfo_LinkSpeedExtEnabled, LINKED, SUBSET_NONE, IBIS_PortInfo_LinkSpeedExtSupported,
     .all_ones = 31},
    {IBIS_PortInfo_LinkSpeedExtEnabled2, LINKED, SUBSET_NONE, IBIS_PortInfo_LinkSpeedExtSupported2,
     .all_ones = 7},
    {IBIS_PortInfo_LinkDownDefaultState, LINKED | BASE_PORT_0, SLEEP_OR_POLL,
     .at_power_on = IBIS_PortInfo_LinkDownDefaultState_Polling},
    {IBIS_PortInfo_NeighborMTU, LINKED, UP_TO, .limit = IBIS_PortInfo_MTUCap},
    {IBIS_PortInfo_OperationalVLs, LINKED, KEPT_UP_TO, .limit = IBIS_PortInfo_VLCap},
    {IBIS_PortInfo_VLHighLimit, LINKED, .rule = ANY},
    {IBIS_PortInfo_LocalPhyErrors, LINKED, ANY, .at_power_on = 8},
    {IBIS_PortInfo_OverrunErrors, LINKED, ANY, .at_power_on = 8},
    {IBIS_PortInfo_VLStallCount, EXTERNAL, ANY, .at_power_on = 7},
    {IBIS_PortInfo_HOQLife, EXTERNAL, ANY, .at_power_on = 31},
    {IBIS_PortInfo_PartitionEnforcementInbound, EXTERNAL, .rule = ANY},
    {IBIS_PortInfo_PartitionEnforcementOutbound, EXTERNAL, .rule = ANY},
    {IBIS_PortInfo_FilterRawInbound, EXTERNAL, .rule = ANY},
    {IBIS_PortInfo_FilterRawOutbound, EXTERNAL, .rule = ANY},
};
static const struct writable *const writables_end =
    writables + sizeof writables / sizeof *writables;

static unsigned kind_of(const struct model_port *port)
{
    if (!port->node->is_switch || port->number > 0)
        return port->node->is_switch ? EXTERNAL : ADAPTER;
    return ibis_get(port->node->switch_info, IBIS_SwitchInfo_EnhancedPort0) ? ENHANCED_PORT_0
                                                                            : BASE_PORT_0;
}

void ibis_model_reset_port_info(struct model_port *port)
{
    const unsigned kind = kind_of(port);
    for (const struct writable *row = writables; row < writables_end; row++)
        if (row->limit != 0 || row->ports & kind)
            ibis_put(port->info, row->field,
                     row->limit != 0 ? model_field(port, row->limit) : row->at_power_on);
        else
            ibis_put(port->info, row->field, 0);
    ibis_model_put_rates(port, IBIS_RATES_ENABLED, port->preset);
    if (kind & CABLED)
        return;
    ibis_put(port->info, IBIS_PortInfo_PortPhysicalState, IBIS_PortInfo_PortPhysicalState_LinkUp);
    ibis_put(port->info, IBIS_PortInfo_PortState,
             kind == BASE_PORT_0 ? IBIS_PortInfo_PortState_Active : IBIS_PortInfo_PortState_Init);
}

static uint16_t get_port_info(struct model_request *request)
{
    if (ibis_model_select_port(request, request->modifier & ~EXTENDED_SPEEDS_BIT) != MODEL_OK)
        return MODEL_BAD_VALUE;
    struct model_port *port = request->port;
    uint8_t *data = request->data;
    ibis_model_check_lease(port);
    memcpy(data, port->info, sizeof port->info);
    ibis_put(data, IBIS_PortInfo_LocalPortNum, request->entry->number);
    if (request->hides_key)
        ibis_put(data, IBIS_PortInfo_M_Key, 0);
    /* The answer to a Set repeats this bit, which is never stored. */
    ibis_put(data, IBIS_PortInfo_ClientReregister,
             request->is_set && kind_of(port) & END &&
                 model_claims(port, IBIS_PortInfo_IsClientReregistrationSupported) &&
                 ibis_get(request->given, IBIS_PortInfo_ClientReregister));
    return MODEL_OK;
}

/* Writes the field's new value into `info`. False if the value is not allowed. */
static bool take_field(const struct writable *row, uint64_t value, uint8_t *info)
{
    const uint64_t limit = row->limit != 0 ? ibis_get(info, row->limit) : 0;
    const bool may_stay = row->rule >= KEPT_UP_TO;
    if (row->rule == UNICAST && !ibis_lid_is_assigned((int32_t)value))
        return false;
    if (value == ibis_get(info, row->field) || (value == 0 && may_stay) ||
        (value != 0 && row->rule == ZERO_CLEARS))
        return true;
    if ((row->rule == UP_TO || row->rule == KEPT_UP_TO) && (value == 0 || value > limit))
        return false;
    if (row->rule == SLEEP_OR_POLL && value > IBIS_PortInfo_LinkDownDefaultState_Polling)
        return false;
    if (row->all_ones != 0 && value == row->all_ones)
        value = limit;
    else if (row->rule == SUBSET_NONE && value == row->all_ones - 1U)
        value = limit != 0 ? value : 0;
    else if (row->all_ones != 0 && (value & ~limit) != 0)
        return false;
    ibis_put(info, row->field, value);
    return true;
}

/* A link goes up one step at a time, and its physical state changes only on the way down. */
static bool may_enter(const struct model_port *port, uint8_t state, uint8_t physical_state)
{
    const uint8_t present = model_state(port);
    if (physical_state > IBIS_PortInfo_PortPhysicalState_Disabled ||
        (physical_state != 0 && state > IBIS_PortInfo_PortState_Down))
        return false;
    if (state <= IBIS_PortInfo_PortState_Down)
        return true;
    if (state == IBIS_PortInfo_PortState_Init || state > IBIS_PortInfo_PortState_Active)
        return false;
    if (ibis_model_has_defect(port->node, MODEL_ANY_TRANSITION))
        return present != IBIS_PortInfo_PortState_Down;
    return state == present + 1 && (state == IBIS_PortInfo_PortState_Armed || !port->up ||
                                    model_state(port->peer) >= IBIS_PortInfo_PortState_Armed);
}

static void enter(struct model_port *port, uint8_t state, uint8_t physical_state)
{
    if (state > IBIS_PortInfo_PortState_Down)
        ibis_put(port->info, IBIS_PortInfo_PortState, state);
    else if (port->number > 0 && (state != 0 || physical_state != 0))
        ibis_model_retrain(port, physical_state);
    else if (state != 0)
        ibis_put(port->info, IBIS_PortInfo_PortState, IBIS_PortInfo_PortState_Init);
}

/* The planes of an adapter have one address and one key. */
static void share_with_planes(const struct model_port *port)
{
    struct model_node *node = port->node;
    for (unsigned number = 1; !node->is_switch && number <= node->port_count; number++) {
        struct model_port *plane = &node->ports[number];
        if (plane == port || !model_same_end(plane, port))
            continue;
        for (const struct writable *row = writables; row < writables_end; row++)
            if (!(row->ports & EXTERNAL))
                ibis_put(plane->info, row->field, model_field(port, row->field));
    }
}

static uint16_t set_port_info(struct model_request *request)
{
    struct model_port *port = request->port;
    const uint8_t *given = request->given;
    if (request->staged) {
        memcpy(port->info, given, sizeof port->info);
        share_with_planes(port);
        return MODEL_OK;
    }

    const unsigned kind = kind_of(port);
    const bool extended = (request->modifier & EXTENDED_SPEEDS_BIT) != 0;
    const uint8_t state = kind & LINKED ? ibis_get_byte(given, IBIS_PortInfo_PortState) : 0;
    const uint8_t physical =
        kind & LINKED ? ibis_get_byte(given, IBIS_PortInfo_PortPhysicalState) : 0;
    uint8_t info[sizeof port->info];
    memcpy(info, port->info, sizeof info);
    bool allowed = may_enter(port, state, physical);
    for (const struct writable *row = writables; row < writables_end; row++)
        if (row->ports & kind && (extended || row->rule != SUBSET_NONE))
            allowed &= take_field(row, ibis_get(given, row->field), info);
    if (allowed || ibis_model_has_defect(port->node, MODEL_PARTIAL_SET)) {
        memcpy(port->info, info, sizeof info);
        share_with_planes(port);
    }
    if (allowed)
        enter(port, state, physical);
    return allowed ? MODEL_OK : MODEL_BAD_VALUE;
}

/* The codes of FECModeActive; the masks of supported modes have these bits. */
enum { NO_FEC = 0, REED_SOLOMON_528 = 2, REED_SOLOMON_544 = 4 };

static const struct correction {
    uint16_t speed, mode;
    ibis_field_id supported, enabled;
} corrections[] = {
    {IBIS_FDR, NO_FEC, IBIS_PortInfoExtended_FDRFECModeSupported,
     IBIS_PortInfoExtended_FDRFECModeEnabled},
    {IBIS_EDR, REED_SOLOMON_528, IBIS_PortInfoExtended_EDRFECModeSupported,
     IBIS_PortInfoExtended_EDRFECModeEnabled},
    {IBIS_HDR, REED_SOLOMON_544, IBIS_PortInfoExtended_HDRFECModeSupported,
     IBIS_PortInfoExtended_HDRFECModeEnabled},
    {IBIS_NDR, REED_SOLOMON_544, IBIS_PortInfoExtended_NDRFECModeSupported,
     IBIS_PortInfoExtended_NDRFECModeEnabled},
};

/* Each speed has one mode, which is therefore always enabled. */
static uint16_t get_extended(struct model_request *request)
{
    if (!model_claims(request->port, IBIS_PortInfo_IsPortInfoExtendedSupported))
        return MODEL_BAD_ATTRIBUTE;
    if (ibis_model_select_port(request, request->modifier) != MODEL_OK)
        return MODEL_BAD_VALUE;
    if (ibis_model_recall(request, 0))
        return MODEL_OK;
    const uint16_t supported = ibis_model_rates(request->port, IBIS_RATES_SUPPORTED).speeds;
    const uint16_t active = ibis_model_rates(request->port, IBIS_RATES_ACTIVE).speeds;
    ibis_put(request->data, IBIS_PortInfoExtended_IsFECModeSupported, 1);
    for (size_t i = 0; i < sizeof corrections / sizeof *corrections; i++) {
        const struct correction *row = &corrections[i];
        const unsigned modes = supported & row->speed ? 1U << row->mode : 0;
        ibis_put(request->data, row->supported, modes);
        ibis_put(request->data, row->enabled, modes);
        if (active & row->speed)
            ibis_put(request->data, IBIS_PortInfoExtended_FECModeActive, row->mode);
    }
    return MODEL_OK;
}

static uint16_t set_extended(struct model_request *request)
{
    if (request->staged)
        return ibis_model_remember(request, 0, request->given, true);
    for (size_t i = 0; i < sizeof corrections / sizeof *corrections; i++)
        if (ibis_get(request->given, corrections[i].enabled) &
            ~ibis_get(request->data, corrections[i].supported))
            return MODEL_BAD_VALUE;
    return MODEL_OK;
}

const struct model_attribute ibis_model_port_attributes[] = {
    {IBIS_CLASS_SMP, IBIS_PortInfo_ID, 0, get_port_info, set_port_info},
    {IBIS_CLASS_SMP, IBIS_PortInfoExtended_ID, 0, get_extended, set_extended},
    {0},
};
