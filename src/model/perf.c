/* The performance agent. Its ClassPortInfo decides which counters it has. */
#include "model/agents.h"
#include "model/counters.h"
#include "model/faults.h"
#include "model/links.h"

#include <string.h>

enum { ALL_PORTS = 255 };

static void class_info(const struct model_node *node, uint8_t data[MODEL_DATA_ROOM])
{
    const uint8_t *kept = ibis_model_kept(node->ports, IBIS_CLASS_PERF, IBIS_ClassPortInfo_ID, 0);
    const uint16_t speeds =
        ibis_model_rates(&node->ports[node->port_count], IBIS_RATES_SUPPORTED).speeds;
    memset(data, 0, MODEL_DATA_ROOM);
    if (kept != NULL) {
        memcpy(data, kept, IBIS_ClassPortInfo_SIZE);
        return;
    }
    ibis_put(data, IBIS_ClassPortInfo_BaseVersion, 1);
    ibis_put(data, IBIS_ClassPortInfo_ClassVersion, 1);
    ibis_put(data, IBIS_ClassPortInfo_RespTimeValue, 18);
    ibis_put(data, IBIS_Perf_IsAllPortSelectSupported, node->is_switch);
    ibis_put(data, IBIS_Perf_IsExtendedWidthSupported, 1);
    ibis_put(data, IBIS_Perf_IsPortXmitWaitSupported, 1);
    ibis_put(data, IBIS_Perf_IsRSFECCountersSupported, speeds >= IBIS_EDR);
    ibis_put(data, IBIS_Perf_IsQP1DropSupported, speeds >= IBIS_EDR);
    ibis_put(data, IBIS_Perf_IsAdditionalPortCountersExtendedSupported, speeds >= IBIS_EDR);
}

static uint16_t get_class_info(struct model_request *request)
{
    request->port = request->node->ports;
    class_info(request->node, request->data);
    return MODEL_OK;
}

static uint16_t stage_class_info(struct model_request *request)
{
    return ibis_model_remember(request, 0, request->given, true);
}

/* Whether the agent has this counter, by its capabilities. */
static bool has_counter(const uint8_t *info, uint16_t id, const struct ibis_field *field)
{
    const char *name = field->name.text;
    if (field->selector.name == NULL)
        return false;
    if (id != IBIS_PortCounters_ID && id != IBIS_PortCountersExtended_ID)
        return true;
    if ((strcmp(name, "PortXmitWait") == 0 && !ibis_get(info, IBIS_Perf_IsPortXmitWaitSupported)) ||
        (strcmp(name, "QP1Dropped") == 0 && !ibis_get(info, IBIS_Perf_IsQP1DropSupported)))
        return false;
    if (id == IBIS_PortCounters_ID ||
        field->offset / 8 < ibis_byte_of(IBIS_PortCountersExtended_PortUnicastXmitPkts))
        return true;
    return ibis_get(info,
                    field->offset / 8 < ibis_byte_of(IBIS_PortCountersExtended_SymbolErrorCounter)
                        ? IBIS_Perf_IsExtendedWidthSupported
                        : IBIS_Perf_IsAdditionalPortCountersExtendedSupported) != 0;
}

/* PortExtendedSpeedsCounters has other fields while a link runs Reed-Solomon FEC. */
static const struct ibis_layout *layout_at(const struct model_port *port, uint16_t id)
{
    struct ibis_error ignored;
    if (id != IBIS_PortExtendedSpeedsCounters_ID)
        return ibis_model_layout(IBIS_CLASS_PERF, id);
    return ibis_layout_named(NULL,
                             ibis_model_rates(port, IBIS_RATES_ACTIVE).speeds >= IBIS_EDR
                                 ? "PortExtendedSpeedsCountersRSFEC"
                                 : "PortExtendedSpeedsCounters",
                             &ignored);
}

/* Every attribute of counters has PortSelect in the same place. */
static bool selects_all(const struct model_request *request)
{
    return ibis_get(request->given, IBIS_PortCounters_PortSelect) == ALL_PORTS;
}

static struct model_port *last_selected(const struct model_request *request)
{
    return selects_all(request) ? &request->node->ports[request->node->port_count] : request->port;
}

static uint16_t get_counters(struct model_request *request)
{
    const uint8_t number = ibis_get_byte(request->given, IBIS_PortCounters_PortSelect);
    uint8_t info[MODEL_DATA_ROOM], *data = request->data;
    class_info(request->node, info);
    ibis_put(data, IBIS_PortCounters_PortSelect, number);
    if ((request->id == IBIS_PortCountersExtended_ID &&
         !ibis_get(info, IBIS_Perf_IsExtendedWidthSupported) &&
         !ibis_get(info, IBIS_Perf_IsExtendedWidthSupportedNoIETF)) ||
        (request->id == IBIS_PortExtendedSpeedsCounters_ID &&
         !model_claims(request->port, IBIS_PortInfo_IsExtendedSpeedsSupported)))
        return MODEL_BAD_ATTRIBUTE;
    if ((selects_all(request) && !ibis_get(info, IBIS_Perf_IsAllPortSelectSupported)) ||
        ibis_model_select_port(request, selects_all(request) ? 1 : number) != MODEL_OK)
        return MODEL_BAD_VALUE;

    const struct ibis_layout *layout = layout_at(request->port, request->id);
    const struct ibis_field *const end = layout->fields + layout->field_count;
    for (struct model_port *port = request->port; port <= last_selected(request); port++) {
        const uint8_t *counts = ibis_model_counters(port, request->id);
        if (counts == NULL)
            return MODEL_NO_MEMORY;
        for (const struct ibis_field *field = layout->fields; field < end; field++) {
            const uint32_t at = field->offset, width = field->width;
            const uint64_t count = ibis_bits_get(counts, at, width);
            if (count != 0 && has_counter(info, request->id, field))
                ibis_bits_set(data, at, width,
                              model_saturated_sum(ibis_bits_get(data, at, width), count, width));
        }
    }
    /* The answer repeats the masks that select counters. */
    for (const struct ibis_field *field = layout->fields; field < end; field++)
        if (field->selector.name == NULL)
            ibis_bits_set(data, field->offset, field->width,
                          ibis_bits_get(request->given, field->offset, field->width));
    return MODEL_OK;
}

static bool is_selected(const struct ibis_field *field, const uint8_t *given)
{
    const uint64_t mask =
        ibis_bits_get(given, ibis_sibling_offset(field, &field->selector), field->selector.width);
    return (mask >> field->selector_bit & 1) != 0;
}

/* A Set clears the counters that it selects, whatever values it carries. */
static uint16_t clear_counters(struct model_request *request)
{
    const struct ibis_layout *layout = layout_at(request->port, request->id);
    const bool every = ibis_model_defect_in(request, MODEL_SELECT_IGNORED);
    for (struct model_port *port = request->port; port <= last_selected(request); port++) {
        uint8_t *counts = ibis_model_counters(port, request->id);
        if (counts == NULL)
            return MODEL_NO_MEMORY;
        if (request->staged) {
            memcpy(counts, request->given, ibis_class_of(IBIS_CLASS_PERF)->data_size);
            continue;
        }
        for (size_t i = 0; i < layout->field_count; i++) {
            const struct ibis_field *field = &layout->fields[i];
            if (field->selector.name != NULL && (every || is_selected(field, request->given)))
                ibis_bits_set(counts, field->offset, field->width, 0);
        }
    }
    return MODEL_OK;
}

/* A node samples one port at a time. A tick is Tick + 1 times the 4 ns of a symbol. */
enum { TICK = 7, TICK_NS = 4 * (TICK + 1), COUNTERS_OF_32_BITS = 4 };

static uint8_t sample_status(const struct model_node *node, const uint8_t *control)
{
    const uint64_t ticks = (uint64_t)(node->model->now - node->sampled) * 1000 / TICK_NS;
    const uint64_t start = ibis_get(control, IBIS_PortSamplesControl_SampleStart);
    if (ticks < start)
        return IBIS_PortSamplesControl_SampleStatus_Started;
    return ticks < start + ibis_get(control, IBIS_PortSamplesControl_SampleInterval)
               ? IBIS_PortSamplesControl_SampleStatus_Running
               : IBIS_PortSamplesControl_SampleStatus_Done;
}

static uint16_t get_sampling(struct model_request *request)
{
    const uint8_t number = ibis_get_byte(request->given, IBIS_PortSamplesControl_PortSelect);
    uint8_t *data = request->data;
    if (number > request->node->port_count)
        return MODEL_BAD_VALUE;
    request->port = request->node->ports;
    ibis_model_recall(request, 0);
    ibis_put(data, IBIS_PortSamplesControl_PortSelect, number);
    ibis_put(data, IBIS_PortSamplesControl_Tick, TICK);
    ibis_put(data, IBIS_PortSamplesControl_CounterWidth, COUNTERS_OF_32_BITS);
    ibis_put(data, IBIS_PortSamplesControl_SampleStatus, sample_status(request->node, data));
    return MODEL_OK;
}

/* A Set is ignored while a sampling is under way. */
static uint16_t start_sampling(struct model_request *request)
{
    static const ibis_field_id writable[] = {
        IBIS_PortSamplesControl_OpCode, IBIS_PortSamplesControl_SampleStart,
        IBIS_PortSamplesControl_SampleInterval, IBIS_PortSamplesControl_Tag};
    uint8_t *data = request->data;
    if (sample_status(request->node, data) != IBIS_PortSamplesControl_SampleStatus_Done)
        return MODEL_OK;
    for (size_t i = 0; i < sizeof writable / sizeof *writable; i++)
        ibis_put(data, writable[i], ibis_get(request->given, writable[i]));
    for (uint32_t i = 0; i < IBIS_PortSamplesControl_CounterSelect_COUNT; i++) {
        const ibis_field_id select = ibis_entry(IBIS_PortSamplesControl_CounterSelect, i);
        ibis_put(data, select, ibis_get(request->given, select));
    }
    request->node->sampled = request->node->model->now;
    return ibis_model_remember(request, 0, data, false);
}

/* A sample is what the counter's rate of growth gives in the interval. */
static uint16_t get_samples(struct model_request *request)
{
    static const char *const quantities[] = {NULL,           "PortXmitData", "PortRcvData",
                                             "PortXmitPkts", "PortRcvPkts",  "PortXmitWait"};
    const uint8_t *control =
        ibis_model_kept(request->node->ports, IBIS_CLASS_PERF, IBIS_PortSamplesControl_ID, 0);
    if (control == NULL)
        return MODEL_OK;
    const uint8_t status = sample_status(request->node, control);
    ibis_put(request->data, IBIS_PortSamplesResult_Tag,
             ibis_get(control, IBIS_PortSamplesControl_Tag));
    ibis_put(request->data, IBIS_PortSamplesResult_SampleStatus, status);
    ibis_model_select_port(request, ibis_get_byte(control, IBIS_PortSamplesControl_PortSelect));
    const double seconds =
        (double)ibis_get(control, IBIS_PortSamplesControl_SampleInterval) * TICK_NS / 1e9;
    for (uint32_t i = 0; i < IBIS_PortSamplesResult_Counter_COUNT; i++) {
        const uint64_t code =
            ibis_get(control, ibis_entry(IBIS_PortSamplesControl_CounterSelect, i));
        struct model_counter counter;
        struct ibis_error ignored;
        if (status != IBIS_PortSamplesResult_SampleStatus_Done || code == 0 ||
            code >= sizeof quantities / sizeof *quantities ||
            !ibis_model_find_counter(quantities[code], &counter, &ignored))
            continue;
        const double count = ibis_model_growth(request->port, &counter) * seconds + 0.5;
        ibis_put(request->data, ibis_entry(IBIS_PortSamplesResult_Counter, i),
                 count < UINT32_MAX ? (uint64_t)count : UINT32_MAX);
    }
    return MODEL_OK;
}

#define COUNTERS(name)                                                                             \
    {                                                                                              \
        IBIS_CLASS_PERF, IBIS_##name##_ID, MODEL_NO_MODIFIER, get_counters, clear_counters         \
    }

const struct model_attribute ibis_model_perf_attributes[] = {
    {IBIS_CLASS_PERF, IBIS_ClassPortInfo_ID, MODEL_NO_MODIFIER | MODEL_READ_ONLY, get_class_info,
     stage_class_info},
    {IBIS_CLASS_PERF, IBIS_PortSamplesControl_ID, MODEL_NO_MODIFIER, get_sampling, start_sampling},
    {IBIS_CLASS_PERF, IBIS_PortSamplesResult_ID, MODEL_NO_MODIFIER | MODEL_READ_ONLY, get_samples,
     NULL},
    COUNTERS(PortCounters),
    COUNTERS(PortCountersExtended),
    COUNTERS(PortRcvErrorDetails),
    COUNTERS(PortXmitDiscardDetails),
    COUNTERS(PortOpRcvCounters),
    COUNTERS(PortFlowCtlCounters),
    COUNTERS(PortVLOpPackets),
    COUNTERS(PortVLOpData),
    COUNTERS(PortVLXmitFlowCtlUpdateErrors),
    COUNTERS(PortVLXmitWaitCounters),
    COUNTERS(PortExtendedSpeedsCounters),
    COUNTERS(PortXmitDataSL),
    COUNTERS(PortRcvDataSL),
    {0},
};
