/* From a fabric to devices. What the fabric does not say is filled in to fit its links' rates. */
#include "model/agents.h"
#include "model/links.h"

#include <stdio.h>
#include <string.h>

#define FIRST_SPARE_GUID UINT64_C(0x0002c9ff00000000)

enum { USUAL_WIDTH = IBIS_4X, USUAL_SPEED = IBIS_NDR };

/* For a node whose file names no device: one of the generation of its fastest link. */
static const struct generation {
    uint16_t speed;
    struct device {
        uint16_t id, major, minor, sub_minor;
    } adapter, switch_chip;
} generations[] = {
    {IBIS_QDR, {0x673c, 2, 9, 1000}, {0xbd36, 7, 4, 3000}},
    {IBIS_FDR, {0x1003, 2, 42, 5000}, {0xc738, 9, 4, 5110}},
    {IBIS_EDR, {0x1017, 16, 35, 3006}, {0xcf08, 15, 2010, 4210}},
    {IBIS_HDR, {0x101b, 20, 39, 2048}, {0xd2f0, 27, 2012, 2014}},
    {IBIS_NDR, {0x1021, 28, 39, 2048}, {0xd2f2, 31, 2012, 2014}},
    {IBIS_XDR, {0x1023, 40, 44, 1036}, {0xd2f4, 35, 2014, 2012}},
};

static const struct device *device_for(const struct model_node *node, uint16_t speed)
{
    const struct generation *row = generations;
    while (row->speed < speed && row->speed != IBIS_XDR)
        row++;
    return node->is_switch ? &row->switch_chip : &row->adapter;
}

void ibis_model_usual_firmware(const struct model_node *node, uint8_t *data)
{
    enum { PSID_SIZE = 16 };
    const uint16_t id = (uint16_t)ibis_get(node->info, IBIS_NodeInfo_DeviceID);
    const struct device *device = device_for(node, USUAL_SPEED);
    /* Like devices have like firmware, whatever their links run at. */
    for (size_t i = 0; i < sizeof generations / sizeof *generations; i++)
        if (device_for(node, generations[i].speed)->id == id)
            device = device_for(node, generations[i].speed);
    ibis_put(data, IBIS_MlnxGeneralInfo_DeviceID, id);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWExtMajor, device->major);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWExtMinor, device->minor);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWExtSubMinor, device->sub_minor);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWYear, 0x2024);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWMonth, 0x01);
    ibis_put(data, IBIS_MlnxGeneralInfo_FWDay, 0x15);
    snprintf((char *)data + ibis_byte_of(IBIS_MlnxGeneralInfo_PSID), PSID_SIZE, "MT_%010u", id);
}

/* The capabilities of an end port, each with the speed from which devices have it. */
static const struct {
    ibis_field_id bit;
    uint16_t speed;
} capabilities[] = {
    {IBIS_PortInfo_IsTrapSupported, IBIS_SDR},
    {IBIS_PortInfo_IsSLMappingSupported, IBIS_SDR},
    {IBIS_PortInfo_IsLEDInfoSupported, IBIS_SDR},
    {IBIS_PortInfo_IsSystemImageGUIDSupported, IBIS_SDR},
    {IBIS_PortInfo_IsVendorClassSupported, IBIS_SDR},
    {IBIS_PortInfo_IsDRNoticeSupported, IBIS_SDR},
    {IBIS_PortInfo_IsCapabilityMaskNoticeSupported, IBIS_SDR},
    {IBIS_PortInfo_IsClientReregistrationSupported, IBIS_SDR},
    {IBIS_PortInfo_IsOtherLocalChangesNoticeSupported, IBIS_SDR},
    {IBIS_PortInfo_IsExtendedSpeedsSupported, IBIS_FDR},
    {IBIS_PortInfo_IsCapabilityMask2Supported, IBIS_EDR},
    {IBIS_PortInfo_IsPortInfoExtendedSupported, IBIS_EDR},
    {IBIS_PortInfo_IsLinkWidth2xSupported, IBIS_HDR},
    {IBIS_PortInfo_IsLinkSpeedHDRSupported, IBIS_HDR},
    {IBIS_PortInfo_IsLinkSpeedNDRSupported, IBIS_NDR},
    {IBIS_PortInfo_IsExtendedSpeeds2Supported, IBIS_XDR},
    {IBIS_PortInfo_IsLinkSpeedXDRSupported, IBIS_XDR},
};

static void equip_port(struct model_port *port, uint16_t speed)
{
    uint8_t *info = port->info;
    const bool is_switch = port->node->is_switch;
    memset(info, 0, sizeof port->info);
    ibis_put(info, IBIS_PortInfo_VLCap, IBIS_PortInfo_VLCap_VL0_7);
    ibis_put(info, IBIS_PortInfo_MTUCap, IBIS_PortInfo_MTUCap_4096);
    ibis_put(info, IBIS_PortInfo_VLArbitrationLowCap, 8);
    ibis_put(info, IBIS_PortInfo_VLArbitrationHighCap, 8);
    if (port == model_end(port)) {
        for (size_t i = 0; i < sizeof capabilities / sizeof *capabilities; i++)
            ibis_put(info, capabilities[i].bit, speed >= capabilities[i].speed);
        ibis_put(info, IBIS_PortInfo_IsMulticastFDBTopSupported, is_switch);
        ibis_put(info, IBIS_PortInfo_IsSetNodeDescriptionSupported, is_switch && speed >= IBIS_EDR);
        ibis_put(info, IBIS_PortInfo_GUIDCap, is_switch ? 1 : 32);
        ibis_put(info, IBIS_PortInfo_RespTimeValue, 16);
    }
    port->preset.widths = IBIS_1X | IBIS_4X | (speed >= IBIS_HDR ? IBIS_2X : 0);
    port->preset.speeds = (uint16_t)(model_up_to(speed) & ~(speed > IBIS_FDR ? IBIS_FDR10 : 0));
    ibis_model_put_rates(port, IBIS_RATES_SUPPORTED, port->preset);
    ibis_model_put_rates(
        port, IBIS_RATES_ACTIVE,
        (struct model_rates){USUAL_WIDTH, speed > IBIS_QDR ? speed | IBIS_QDR : speed});
}

void ibis_model_equip(struct model_node *node, uint64_t guid, uint16_t speed)
{
    uint8_t *info = node->info;
    ibis_put(info, IBIS_NodeInfo_BaseVersion, 1);
    ibis_put(info, IBIS_NodeInfo_ClassVersion, 1);
    ibis_put(info, IBIS_NodeInfo_NodeType, node->is_switch ? IBIS_SWITCH : IBIS_CA);
    ibis_put(info, IBIS_NodeInfo_NumPorts, node->port_count);
    ibis_put(info, IBIS_NodeInfo_SystemImageGUID, guid);
    ibis_put(info, IBIS_NodeInfo_NodeGUID, guid);
    ibis_put(info, IBIS_NodeInfo_PartitionCap, node->is_switch ? 8 : 128);
    ibis_put(info, IBIS_NodeInfo_DeviceID, device_for(node, speed)->id);
    ibis_put(info, IBIS_NodeInfo_VendorID, MODEL_MELLANOX);
    memcpy(node->description, node->name, strnlen(node->name, sizeof node->description));
    for (unsigned number = 0; number <= node->port_count; number++)
        equip_port(&node->ports[number], speed);
    if (!node->is_switch)
        return;
    info = node->switch_info;
    ibis_put(info, IBIS_SwitchInfo_LinearFDBCap, IBIS_MAX_UNICAST_LID + 1);
    ibis_put(info, IBIS_SwitchInfo_MulticastFDBCap, 4096);
    ibis_put(info, IBIS_SwitchInfo_OptimizedSLtoVLMappingProgramming, 1);
    ibis_put(info, IBIS_SwitchInfo_PartitionEnforcementCap, 32);
    ibis_put(info, IBIS_SwitchInfo_InboundEnforcementCap, 1);
    ibis_put(info, IBIS_SwitchInfo_OutboundEnforcementCap, 1);
    ibis_put(info, IBIS_SwitchInfo_FilterRawInboundCap, 1);
    ibis_put(info, IBIS_SwitchInfo_FilterRawOutboundCap, 1);
}

void ibis_model_power_on(struct model_node *node)
{
    static const ibis_field_id cleared[] = {
        IBIS_SwitchInfo_LinearFDBTop,
        IBIS_SwitchInfo_DefaultPort,
        IBIS_SwitchInfo_DefaultMulticastPrimaryPort,
        IBIS_SwitchInfo_DefaultMulticastNotPrimaryPort,
        IBIS_SwitchInfo_LifeTimeValue,
        IBIS_SwitchInfo_MulticastFDBTop,
    };
    for (size_t i = 0; i < sizeof cleared / sizeof *cleared; i++)
        ibis_put(node->switch_info, cleared[i], 0);
    node->booted = node->model->now;
    ibis_model_forget(node);
    for (unsigned number = 0; number <= node->port_count; number++) {
        struct model_port *port = &node->ports[number];
        port->lease_end = 0;
        port->sent = port->received = 0;
        ibis_model_repress(port, NULL);
        ibis_model_reset_port_info(port);
    }
}

/* What a link ran at, by the lesser of its ends. A part that the fabric does not know is 0. */
static struct model_rates recorded_rate(const struct ibis_node_port *port)
{
    struct model_rates rate = {0};
    const struct ibis_node_port *const ends[] = {port, port->peer};
    for (size_t i = 0; i < 2 && port->peer != NULL; i++) {
        rate.widths =
            ibis_rate_lesser(rate.widths, ends[i]->width & IBIS_RATE_UNNAMED ? 0 : ends[i]->width);
        rate.speeds =
            ibis_rate_lesser(rate.speeds, ends[i]->speed & IBIS_RATE_UNNAMED ? 0 : ends[i]->speed);
    }
    return rate;
}

static uint16_t fastest_link(const struct ibis_node *source)
{
    uint16_t speeds = 0;
    for (unsigned number = 1; number <= source->port_count; number++) {
        const uint16_t speed = recorded_rate(&source->ports[number]).speeds;
        speeds |= speed == 0 && source->ports[number].peer != NULL ? USUAL_SPEED : speed;
    }
    return speeds != 0 ? ibis_rate_best(speeds) : USUAL_SPEED;
}

/*
 * Where a file has no capabilities, an adapter's port supports just the speed of its link. A link
 * of two lanes is half of a split cage, and one lane at XDR is a plane.
 */
static void fit_port(struct model_port *port, const struct ibis_node_port *source)
{
    const struct model_rates rate = recorded_rate(source);
    if (!port->node->is_switch && rate.speeds != 0)
        equip_port(port, rate.speeds);
    struct model_rates supported = {port->preset.widths | rate.widths,
                                    port->preset.speeds | rate.speeds};
    port->preset = supported;
    if (rate.widths == IBIS_2X || (rate.widths == IBIS_1X && rate.speeds == IBIS_XDR))
        port->preset.widths &= model_up_to(rate.widths);
    if (!port->node->is_switch)
        supported = port->preset;
    ibis_model_put_rates(port, IBIS_RATES_SUPPORTED, supported);
}

static void copy_port(struct model_port *port, const struct ibis_node_port *source)
{
    const uint8_t *vendor = source->vendor_info;
    if (!source->has_info) {
        fit_port(port, source);
        return;
    }
    memcpy(port->info, source->info, sizeof port->info);
    ibis_put(port->info, IBIS_PortInfo_IsSM, 0);
    port->fdr10.supported =
        vendor != NULL && ibis_get(vendor, IBIS_MlnxExtPortInfo_LinkSpeedSupported) & 1;
    port->fdr10.enabled =
        vendor != NULL && ibis_get(vendor, IBIS_MlnxExtPortInfo_LinkSpeedEnabled) & 1;
    port->fdr10.active =
        vendor != NULL && ibis_get(vendor, IBIS_MlnxExtPortInfo_LinkSpeedActive) & 1;
    port->preset = ibis_model_rates(port, IBIS_RATES_ENABLED);
}

static void copy_identity(struct model_node *node, const struct ibis_node *source)
{
    ibis_put(node->info, IBIS_NodeInfo_NodeType, source->type);
    if (source->system_guid != 0)
        ibis_put(node->info, IBIS_NodeInfo_SystemImageGUID, source->system_guid);
    if (source->device != 0) {
        ibis_put(node->info, IBIS_NodeInfo_DeviceID, source->device);
        ibis_put(node->info, IBIS_NodeInfo_VendorID,
                 source->vendor != 0 ? source->vendor : MODEL_MELLANOX);
    }
    if (source->has_info)
        memcpy(node->info, source->info, sizeof node->info);
    if (source->description != NULL) {
        memset(node->description, 0, sizeof node->description);
        memcpy(node->description, source->description,
               strnlen(source->description, sizeof node->description));
    }
    if (source->has_raw_description)
        memcpy(node->description, source->raw_description, sizeof node->description);
    ibis_put(node->switch_info, IBIS_SwitchInfo_EnhancedPort0, source->enhanced_port_0);
    if (source->has_switch_info)
        memcpy(node->switch_info, source->switch_info, sizeof node->switch_info);
}

static bool copy_node(struct ibis_model *model, const struct ibis_node *source,
                      struct ibis_error *error)
{
    /* Not its alias: scripts and the built-in faults name it alike with any name map. */
    const bool described = source->description != NULL && source->description[0] != '\0';
    struct model_node *node =
        ibis_model_add_node(model, described ? source->description : ibis_node_name(source),
                            source->type == IBIS_SWITCH, source->port_count, error);
    if (node == NULL)
        return false;
    const uint64_t spare = FIRST_SPARE_GUID + ((uint64_t)source->position << 8);
    const uint64_t guid = source->guid != 0 || source->has_info ? source->guid : spare;
    ibis_model_equip(node, guid, fastest_link(source));
    copy_identity(node, source);
    for (unsigned number = !node->is_switch; number <= node->port_count; number++) {
        const struct ibis_node_port *port = &source->ports[number];
        if (!node->is_switch || number == 0)
            node->ports[number].guid = port->guid != 0 ? port->guid
                                       : number == 0   ? guid
                                                       : spare + number;
        copy_port(&node->ports[number], port);
    }
    return true;
}

static struct model_port *twin_of(const struct ibis_model *model, const struct ibis_node_port *port)
{
    return &model->nodes[port->node->position]->ports[port->number];
}

/* If a link ran below what its ends allow, its cable is the reason. */
static void copy_cable(const struct ibis_model *model, const struct ibis_node_port *source)
{
    struct model_port *a = twin_of(model, source), *b = twin_of(model, source->peer);
    const struct model_rates rate = recorded_rate(source);
    ibis_model_lay_cable(a, b);
    const struct model_rates common = ibis_model_common_rates(a);
    a->cable = b->cable = (struct model_rates){
        common.widths & rate.widths && ibis_rate_best(common.widths) > rate.widths ? rate.widths
                                                                                   : 0,
        common.speeds & rate.speeds && ibis_rate_best(common.speeds) > rate.speeds ? rate.speeds
                                                                                   : 0};
    /* Both ends start with what they have in common, as they would after training. */
    static const ibis_field_id agreed[] = {IBIS_PortInfo_NeighborMTU, IBIS_PortInfo_OperationalVLs};
    for (size_t i = 0; i < sizeof agreed / sizeof *agreed; i++) {
        const uint16_t lesser = ibis_rate_lesser((uint16_t)model_field(a, agreed[i]),
                                                 (uint16_t)model_field(b, agreed[i]));
        ibis_put(a->info, agreed[i], lesser);
        ibis_put(b->info, agreed[i], lesser);
    }
}

/* A link whose far end was never reached keeps its state, and carries nothing. */
static void restore_node(struct model_node *node, const struct ibis_node *source)
{
    if (source->has_switch_info)
        memcpy(node->switch_info, source->switch_info, sizeof node->switch_info);
    for (unsigned number = 0; number <= node->port_count; number++) {
        struct model_port *port = &node->ports[number];
        const struct ibis_node_port *recorded = &source->ports[number];
        if (recorded->has_info) {
            copy_port(port, recorded);
            port->up = port->peer != NULL;
        } else if (port == model_end(port) && ibis_lid_is_assigned(recorded->lid)) {
            ibis_put(port->info, IBIS_PortInfo_LID, (uint64_t)recorded->lid);
            ibis_put(port->info, IBIS_PortInfo_LMC, recorded->lmc);
        }
    }
}

static void choose_origin(struct ibis_model *model, const struct ibis_fabric *fabric)
{
    struct ibis_error ignored;
    if (fabric->origin != NULL)
        model->origin = model_end(twin_of(model, fabric->origin));
    if (model->origin != NULL && model->origin->number == 0)
        model->origin = ibis_model_find_port(model->origin->node, IBIS_MODEL_ANY_PORT, &ignored);
    for (size_t i = 0; i < model->node_count && model->origin == NULL; i++)
        if (ibis_node_role(fabric->nodes[i]) == IBIS_ROLE_HOST)
            model->origin = ibis_model_find_port(model->nodes[i], IBIS_MODEL_ANY_PORT, &ignored);
    if (model->origin == NULL && model->node_count > 0)
        model->origin = ibis_model_find_port(model->nodes[0], IBIS_MODEL_ANY_PORT, &ignored);
}

bool ibis_model_build(struct ibis_model *model, const struct ibis_fabric *fabric,
                      enum ibis_model_start start, struct ibis_error *error)
{
    const size_t count = fabric->node_count;
    for (size_t i = 0; i < count; i++) {
        if (!copy_node(model, fabric->nodes[i], error))
            return false;
        ibis_model_power_on(model->nodes[i]);
    }
    for (size_t i = 0; i < count; i++)
        for (unsigned number = 1; number <= fabric->nodes[i]->port_count; number++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[number];
            if (ibis_is_first_end(port)) {
                copy_cable(model, port);
                ibis_put(twin_of(model, port->peer)->info, IBIS_PortInfo_PortPhysicalState, 0);
            }
            if (ibis_is_first_end(port) || port->peer == NULL)
                ibis_model_retrain(twin_of(model, port), IBIS_PortInfo_PortPhysicalState_Polling);
        }
    choose_origin(model, fabric);
    for (size_t i = 0; start == IBIS_MODEL_AS_RECORDED && i < count; i++)
        restore_node(model->nodes[i], fabric->nodes[i]);
    return ibis_model_take_readings(model, fabric, start, error);
}
