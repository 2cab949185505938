#include "fabric/subject.h"

#include "fabric/planes.h"
#include "mad/carriers.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { FIRST_MULTICAST_LID = 0xc000, ALL_PORTS = 255, MOST_INSTANCES = 1024 };
enum { VENDOR_MELLANOX = 0x2c9, VENDOR_VOLTAIRE = 0x8f1, VENDOR_BULL = 0x119f };

const char *const ibis_premise_names[IBIS_PREMISES] = {
    [IBIS_PREMISE_NODE_INFO] = "NodeInfo",
    [IBIS_PREMISE_SWITCH_INFO] = "SwitchInfo",
    [IBIS_PREMISE_AGENT_INFO] = "PortInfo",
    [IBIS_PREMISE_PORT_INFO] = "PortInfo",
    [IBIS_PREMISE_PERF_CLASS] = "Perf:ClassPortInfo",
};

/* What a rule looks at, and what it finds. */
struct inquiry {
    const struct ibis_fabric *fabric;
    const struct ibis_node_port *port;
    struct ibis_extent extent;
};

enum {
    MANDATORY = 1,      /* any refusal is a gap */
    MAY_REFUSE = 2,     /* no refusal is */
    CABLED_ONLY = 4,    /* see ibis_subject_sweeps */
    SWITCH_NUMBERS = 8, /* an adapter's port is the one that the request enters by */
};

struct ibis_rule {
    const char *name;
    void (*measure)(struct inquiry *inquiry); /* or NULL */
    uint8_t only;                             /* a type of node, or 0 */
    uint8_t flags;
    enum ibis_premise moving;
    ibis_field_id capability; /* in the agent's PortInfo, or 0 */
};

/* A field of a premise. While that is missing it is 0, and the extent says which is wanted. */
static uint32_t fact(struct inquiry *inquiry, enum ibis_premise premise, ibis_field_id field)
{
    const struct ibis_node_port *port =
        premise == IBIS_PREMISE_PORT_INFO ? inquiry->port : ibis_agent_of(inquiry->port);
    const struct ibis_reading reading =
        ibis_store_get(inquiry->fabric, port, ibis_premise_names[premise], 0);
    if (reading.data != NULL)
        return (uint32_t)ibis_get(reading.data, field);
    if (reading.cause != IBIS_GAP_UNSUPPORTED && inquiry->extent.missing == IBIS_NO_PREMISE)
        inquiry->extent.missing = premise;
    return 0;
}

static void require(struct inquiry *inquiry, bool condition)
{
    inquiry->extent.unsupported |= !condition;
}

static void set_blocks(struct inquiry *inquiry, uint32_t entries, uint32_t per_block)
{
    inquiry->extent.count = howmany(entries, per_block);
}

static bool is_base_port_0(const struct ibis_node_port *port)
{
    return port->node->type == IBIS_SWITCH && port->number == 0 && !port->node->enhanced_port_0;
}

static void measure_guids(struct inquiry *inquiry)
{
    set_blocks(inquiry, fact(inquiry, IBIS_PREMISE_AGENT_INFO, IBIS_PortInfo_GUIDCap), 8);
    require(inquiry, inquiry->extent.count > 0);
}

static void measure_partitions(struct inquiry *inquiry)
{
    const uint32_t entries =
        inquiry->port == ibis_agent_of(inquiry->port)
            ? fact(inquiry, IBIS_PREMISE_NODE_INFO, IBIS_NodeInfo_PartitionCap)
            : fact(inquiry, IBIS_PREMISE_SWITCH_INFO, IBIS_SwitchInfo_PartitionEnforcementCap);
    require(inquiry, entries > 0);
    set_blocks(inquiry, entries, 32);
}

static bool has_several_lanes(struct inquiry *inquiry)
{
    return fact(inquiry, IBIS_PREMISE_PORT_INFO, IBIS_PortInfo_VLCap) > 1;
}

/* A switch's port has a table for each port that packets may come in by. */
static void measure_lanes(struct inquiry *inquiry)
{
    const struct ibis_node *node = inquiry->port->node;
    require(inquiry, !is_base_port_0(inquiry->port) && (fact(inquiry, IBIS_PREMISE_AGENT_INFO,
                                                             IBIS_PortInfo_IsSLMappingSupported) ||
                                                        has_several_lanes(inquiry)));
    if (node->type == IBIS_SWITCH) {
        inquiry->extent.count = MIN(node->port_count, IBIS_MAX_PORT) + 1U;
        inquiry->extent.step = 1 << 8;
    }
}

static void measure_arbitration(struct inquiry *inquiry)
{
    static const ibis_field_id sizes[] = {IBIS_PortInfo_VLArbitrationLowCap,
                                          IBIS_PortInfo_VLArbitrationHighCap};
    struct ibis_extent *extent = &inquiry->extent;
    require(inquiry, !is_base_port_0(inquiry->port) && has_several_lanes(inquiry));
    extent->count = 4;
    extent->step = extent->first;
    for (uint32_t i = 0; i < extent->count && !extent->unsupported; i++)
        if (fact(inquiry, IBIS_PREMISE_PORT_INFO, sizes[i / 2]) <= i % 2 * 32)
            extent->skipped |= 1U << i;
    require(inquiry, extent->skipped != 0xf);
}

static void measure_unicast(struct inquiry *inquiry)
{
    const uint32_t room = fact(inquiry, IBIS_PREMISE_SWITCH_INFO, IBIS_SwitchInfo_LinearFDBCap);
    const uint32_t top = fact(inquiry, IBIS_PREMISE_SWITCH_INFO, IBIS_SwitchInfo_LinearFDBTop);
    require(inquiry, room > 0);
    set_blocks(inquiry, MIN(MIN(top, IBIS_MAX_UNICAST_LID) + 1, room), 64);
}

static void measure_multicast(struct inquiry *inquiry)
{
    struct ibis_extent *extent = &inquiry->extent;
    const uint32_t top = fact(inquiry, IBIS_PREMISE_SWITCH_INFO, IBIS_SwitchInfo_MulticastFDBTop);
    uint32_t entries = fact(inquiry, IBIS_PREMISE_SWITCH_INFO, IBIS_SwitchInfo_MulticastFDBCap);
    require(inquiry, entries > 0);
    entries = MIN(entries, IBIS_PERMISSIVE_LID - FIRST_MULTICAST_LID);
    if (fact(inquiry, IBIS_PREMISE_AGENT_INFO, IBIS_PortInfo_IsMulticastFDBTopSupported))
        entries = top < FIRST_MULTICAST_LID ? 0 : MIN(entries, top + 1 - FIRST_MULTICAST_LID);
    extent->run = howmany(entries, 32);
    extent->run_step = 1U << 28;
    extent->count = extent->run * (inquiry->port->node->port_count / 16U + 1);
}

static void measure_extended_info(struct inquiry *inquiry)
{
    require(inquiry,
            fact(inquiry, IBIS_PREMISE_AGENT_INFO, IBIS_PortInfo_IsPortInfoExtendedSupported) &&
                !is_base_port_0(inquiry->port));
}

static void measure_wide_counters(struct inquiry *inquiry)
{
    require(inquiry,
            fact(inquiry, IBIS_PREMISE_PERF_CLASS, IBIS_Perf_IsExtendedWidthSupported) ||
                fact(inquiry, IBIS_PREMISE_PERF_CLASS, IBIS_Perf_IsExtendedWidthSupportedNoIETF));
}

/* These classes carry no OUI, so to another vendor's device the same number means something else.
 * Simulators and some files leave the vendor 0. */
static void measure_mellanox(struct inquiry *inquiry)
{
    const uint32_t vendor = inquiry->port->node->vendor;
    require(inquiry, vendor == 0 || vendor == VENDOR_MELLANOX || vendor == VENDOR_VOLTAIRE ||
                         vendor == VENDOR_BULL);
}

static const struct ibis_rule mellanox_rule = {.measure = measure_mellanox};

/* The last row is for every other attribute. */
static const struct ibis_rule rules[] = {
    {"NodeInfo", .flags = MANDATORY},
    {"NodeDescription", .flags = MANDATORY},
    {"PortInfo", .flags = MANDATORY},
    {"SwitchInfo", .only = IBIS_SWITCH, .flags = MANDATORY},
    {"GUIDInfo", measure_guids, .flags = MANDATORY},
    {"P_KeyTable", measure_partitions, .flags = MANDATORY | CABLED_ONLY | SWITCH_NUMBERS},
    {"SLtoVLMappingTable", measure_lanes, .flags = CABLED_ONLY | SWITCH_NUMBERS},
    {"VLArbitrationTable", measure_arbitration, .flags = CABLED_ONLY},
    {"LinearForwardingTable", measure_unicast, IBIS_SWITCH, .flags = MANDATORY,
     IBIS_PREMISE_SWITCH_INFO},
    {"MulticastForwardingTable", measure_multicast, IBIS_SWITCH, .flags = MANDATORY,
     IBIS_PREMISE_SWITCH_INFO},
    {"SMInfo", .flags = MANDATORY, IBIS_PREMISE_AGENT_INFO, IBIS_PortInfo_IsSM},
    {"LedInfo", .capability = IBIS_PortInfo_IsLEDInfoSupported},
    {"PortInfoExtended", measure_extended_info, .flags = CABLED_ONLY,
     .capability = IBIS_PortInfo_IsCapabilityMask2Supported},
    {"ClassPortInfo", .flags = MAY_REFUSE},
    {"PortCounters", .flags = MANDATORY},
    {"PortCountersExtended", measure_wide_counters, .flags = MANDATORY},
    {"SwitchCongestionSetting", .only = IBIS_SWITCH},
    {"SwitchPortCongestionSetting", .only = IBIS_SWITCH},
    {"CACongestionSetting", .only = IBIS_CA},
    {"CongestionControlTable", .only = IBIS_CA},
    {"MlnxAdaptiveRoutingInfo", measure_mellanox, .only = IBIS_SWITCH},
    {0},
};

static const struct ibis_rule *rule_for(const struct ibis_layout *layout)
{
    const struct ibis_rule *rule = rules;
    while (rule->name != NULL && strcasecmp(rule->name, layout->name.text) != 0)
        rule++;
    const bool is_mellanox =
        layout->is_register || (layout->built_in && strncmp(layout->name.text, "Mlnx", 4) == 0);
    return rule->name == NULL && is_mellanox ? &mellanox_rule : rule;
}

static bool take_prefix(const char **name, const char *prefix)
{
    const bool found = strncasecmp(*name, prefix, strlen(prefix)) == 0;
    *name += found ? strlen(prefix) : 0;
    return found;
}

static bool choose_class(struct ibis_subject *subject, const char *name, size_t length,
                         struct ibis_error *error)
{
    const struct ibis_layout *layout = subject->layout;
    char word[IBIS_STORED_NAME_SIZE];
    subject->mgmt_class = IBIS_CLASS_REGISTERS;
    if (layout->is_register)
        return length == 0 ||
               ibis_refuse(error, "%s is a register, and has no class", layout->name.text);
    if (layout->class_count == 0)
        return ibis_refuse(error, "%s is only a part of other attributes", layout->name.text);
    subject->mgmt_class = layout->classes[0];
    snprintf(word, sizeof word, "%.*s", (int)MIN(length, sizeof word), name);
    if (length > 0 && !ibis_read_class(word, &subject->mgmt_class, error))
        return false;
    return ibis_layout_has_class(layout, subject->mgmt_class) ||
           ibis_refuse(error, "%s is no attribute of class %s", layout->name.text, word);
}

/* A declaration may give a -min, and leave the default below it. */
static uint64_t usual_value(const struct ibis_layout *layout, const struct ibis_modifier *part)
{
    return layout->built_in ? part->preset : MAX(part->preset, part->min);
}

static uint32_t held_width_of(const struct ibis_modifier *part)
{
    return part->field != NULL ? part->held_width : part->width;
}

/* How many values a fabric goes through, or 0 if it keeps to the usual one. */
static uint64_t span_of(const struct ibis_layout *layout, const struct ibis_modifier *part)
{
    const bool ranged = !layout->built_in && part != ibis_port_modifier(layout) &&
                        part->min <= part->max && part->max < ibis_bits_max(part->width) &&
                        held_width_of(part) > 0 && part->max <= ibis_bits_max(held_width_of(part));
    return ranged ? part->max - part->min + 1 : 0;
}

uint32_t ibis_layout_instances(const struct ibis_layout *layout)
{
    uint64_t count = 1;
    bool required = false;
    for (const struct ibis_modifier *part = layout->modifiers;
         part < layout->modifiers + layout->modifier_count; part++) {
        const uint64_t span = span_of(layout, part);
        if (part->required && part != ibis_port_modifier(layout)) {
            if (span == 0)
                return 0;
            required = true;
        }
        count = MIN(count * MAX(span, 1), MOST_INSTANCES + 1);
    }
    return count <= MOST_INSTANCES ? (uint32_t)count : !required;
}

static uint32_t instance_at(const struct ibis_extent *extent, uint32_t index)
{
    const struct ibis_layout *layout = extent->ranges;
    uint64_t modifier = extent->first;
    for (const struct ibis_modifier *part = layout->modifiers;
         part < layout->modifiers + layout->modifier_count; part++) {
        const uint32_t span = (uint32_t)span_of(layout, part);
        if (span == 0)
            continue;
        modifier &= ~(ibis_bits_max(held_width_of(part)) << part->shift);
        modifier |= (part->min + index % span) << part->shift;
        index /= span;
    }
    return (uint32_t)modifier;
}

bool ibis_subject_named(const struct ibis_registry *registry, const char *name,
                        struct ibis_subject *subject, struct ibis_error *error)
{
    *subject = (struct ibis_subject){.earlier = take_prefix(&name, "Earlier:")};
    subject->sums = take_prefix(&name, "AllPorts:");
    const char *colon = strchr(name, ':');
    const struct ibis_layout *layout = ibis_layout_named(registry, colon ? colon + 1 : name, error);
    subject->layout = layout;
    if (layout == NULL || !choose_class(subject, name, colon ? (size_t)(colon - name) : 0, error))
        return false;
    subject->rule = rule_for(layout);
    subject->selector = subject->mgmt_class != IBIS_CLASS_SA ? ibis_port_modifier(layout) : NULL;
    if (subject->sums && (subject->selector == NULL || subject->mgmt_class != IBIS_CLASS_PERF))
        return ibis_refuse(error, "AllPorts: goes only with a port's performance counters");
    for (size_t i = 0; i < layout->modifier_count; i++)
        if ((layout->modifiers[i].field == NULL || layout->modifiers[i].held_width > 0) &&
            &layout->modifiers[i] != subject->selector)
            subject->preset |= (uint32_t)(usual_value(layout, &layout->modifiers[i])
                                          << layout->modifiers[i].shift);
    char plain[IBIS_STORED_NAME_SIZE];
    ibis_store_name_of(layout, subject->mgmt_class, plain);
    const int length =
        snprintf(subject->name, sizeof subject->name, "%s%s%s", subject->earlier ? "Earlier:" : "",
                 subject->sums ? "AllPorts:" : "", plain);
    return length < (int)sizeof subject->name || ibis_refuse(error, "the name is too long");
}

void ibis_subject_bare(const char *name, struct ibis_subject *subject)
{
    *subject = (struct ibis_subject){.rule = &rules[sizeof rules / sizeof *rules - 1]};
    snprintf(subject->name, sizeof subject->name, "%s", name);
}

struct ibis_node_port *ibis_subject_holder(const struct ibis_fabric *fabric,
                                           const struct ibis_subject *subject,
                                           const struct ibis_node_port *port)
{
    if (subject->mgmt_class == IBIS_CLASS_SA)
        return ibis_agent_of(fabric->origin ? fabric->origin
                                            : ibis_node_main_port(fabric->nodes[0]));
    return subject->layout == NULL || (subject->selector != NULL && !subject->sums)
               ? &port->node->ports[port->number]
               : ibis_agent_of(port);
}

struct ibis_extent ibis_subject_extent(const struct ibis_fabric *fabric,
                                       const struct ibis_subject *subject,
                                       const struct ibis_node_port *holder)
{
    const struct ibis_rule *rule = subject->rule;
    struct inquiry inquiry = {fabric, holder, {.count = 1, .first = subject->preset, .step = 1}};
    struct ibis_extent *extent = &inquiry.extent;
    if (subject->layout != NULL && !subject->layout->built_in &&
        ibis_layout_instances(subject->layout) > 1) {
        extent->count = ibis_layout_instances(subject->layout);
        extent->ranges = subject->layout;
    }
    require(&inquiry, rule->only == 0 || rule->only == holder->node->type);
    if (subject->sums)
        require(&inquiry,
                holder->node->type == IBIS_SWITCH &&
                    fact(&inquiry, IBIS_PREMISE_PERF_CLASS, IBIS_Perf_IsAllPortSelectSupported));
    else if (subject->mgmt_class == IBIS_CLASS_PERF && subject->selector != NULL)
        require(&inquiry, !is_base_port_0(holder));
    if (!extent->unsupported && rule->capability != 0)
        require(&inquiry, fact(&inquiry, IBIS_PREMISE_AGENT_INFO, rule->capability));
    if (!extent->unsupported && rule->measure != NULL)
        rule->measure(&inquiry);
    if (extent->missing != IBIS_NO_PREMISE)
        return (struct ibis_extent){.missing = extent->missing};
    return extent->unsupported ? (struct ibis_extent){.unsupported = true} : *extent;
}

bool ibis_extent_at(const struct ibis_extent *extent, uint32_t index, uint32_t *modifier)
{
    const uint32_t run = extent->run != 0 ? extent->run : UINT32_MAX;
    *modifier = extent->ranges != NULL
                    ? instance_at(extent, index)
                    : extent->first + index / run * extent->run_step + index % run * extent->step;
    return index >= 32 || (extent->skipped >> index & 1) == 0;
}

struct ibis_reading ibis_subject_get(const struct ibis_fabric *fabric,
                                     const struct ibis_subject *subject,
                                     const struct ibis_node_port *port, uint32_t modifier)
{
    const struct ibis_node_port *holder = ibis_subject_holder(fabric, subject, port);
    struct ibis_reading reading = ibis_store_get(fabric, holder, subject->name, modifier);
    if (reading.data == NULL && reading.cause == IBIS_GAP_UNREAD &&
        ibis_subject_extent(fabric, subject, holder).unsupported)
        reading.cause = IBIS_GAP_UNSUPPORTED;
    return reading;
}

bool ibis_subject_is_whole(const struct ibis_fabric *fabric, const struct ibis_subject *subject,
                           const struct ibis_node_port *holder)
{
    const struct ibis_extent extent = ibis_subject_extent(fabric, subject, holder);
    uint32_t modifier = 0;
    for (uint32_t i = 0; subject->layout != NULL && i < extent.count; i++)
        if (ibis_extent_at(&extent, i, &modifier) &&
            ibis_store_get(fabric, holder, subject->name, modifier).data == NULL)
            return false;
    if (extent.missing == IBIS_NO_PREMISE && subject->layout != NULL)
        return !extent.unsupported;
    /* Other programs' files hold tables without the premises. */
    struct ibis_reading reading = {0};
    for (size_t i = 0; ibis_store_at(holder, subject->name, i, &reading) && reading.data;)
        i++;
    return reading.data != NULL;
}

bool ibis_subject_sweeps(const struct ibis_subject *subject, const struct ibis_node_port *port)
{
    return (subject->rule->flags & CABLED_ONLY) == 0 || port->peer != NULL ||
           port == ibis_agent_of(port);
}

enum ibis_premise ibis_subject_moving_premise(const struct ibis_subject *subject)
{
    return subject->rule->moving;
}

uint8_t ibis_subject_port_number(const struct ibis_subject *subject,
                                 const struct ibis_node_port *holder)
{
    if (subject->sums)
        return ALL_PORTS;
    const bool implied =
        (subject->rule->flags & SWITCH_NUMBERS) && holder->node->type != IBIS_SWITCH;
    return implied ? 0 : holder->number;
}

bool ibis_subject_excuses(const struct ibis_subject *subject, const struct ibis_node_port *holder,
                          uint16_t status)
{
    /* An agent that is busy, or that redirects, has not said what it lacks. */
    if ((status & (IBIS_STATUS_BUSY | IBIS_STATUS_REDIRECT)) != 0)
        return false;
    /* An adapter may count its planes as one port, and then refuses the numbers of the others. */
    if (subject->mgmt_class == IBIS_CLASS_PERF)
        for (const struct ibis_node_port *other = holder->node->ports; other < holder; other++)
            if (ibis_are_planes(other, holder))
                return true;
    const uint16_t code = status & IBIS_STATUS_CODE;
    const struct ibis_layout *layout = subject->layout;
    if (layout->is_register && code == IBIS_STATUS_NO_SUCH_REGISTER)
        return true;
    /* A device need not have every instance that a declaration allows. */
    if (code == IBIS_STATUS_BAD_VALUE && !layout->built_in && ibis_layout_instances(layout) > 1)
        return true;
    /* Such a port has no module, or none with a memory. */
    if (layout->built_in && layout->id == IBIS_MlnxCableInfo_ID &&
        status >> 8 >= IBIS_CABLE_NO_CAGE && status >> 8 <= IBIS_CABLE_NO_MEMORY)
        return true;
    return (subject->rule->flags & MAY_REFUSE) != 0 ||
           ((subject->rule->flags & MANDATORY) == 0 && subject->mgmt_class != IBIS_CLASS_SA &&
            code != 0 && code <= IBIS_STATUS_UNSUPPORTED);
}

const uint8_t *ibis_fabric_reading(const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry,
                                   const struct ibis_node_port *node_port, const char *attribute,
                                   uint32_t modifier, size_t *size)
{
    struct ibis_subject subject;
    struct ibis_error ignored;
    struct ibis_reading reading = {0};
    if (ibis_subject_named(registry, attribute, &subject, &ignored))
        reading = ibis_subject_get(fabric, &subject, node_port, modifier);
    if (size != NULL)
        *size = reading.size;
    return reading.data;
}
