/* Starts the model's nodes with the tables, counters and other attributes that a fabric holds. */
#include "fabric/store.h"
#include "model/faults.h"
#include "model/links.h"
#include "model/modules.h"

#include <string.h>

/* A table that was saved without its SwitchInfo is in use as far as it goes. */
static void cover_block(struct model_node *node, uint32_t block)
{
    const uint64_t top = ((uint64_t)block + 1) * IBIS_LinearForwardingTable_Port_COUNT - 1;
    if (top > ibis_get(node->switch_info, IBIS_SwitchInfo_LinearFDBTop))
        ibis_put(node->switch_info, IBIS_SwitchInfo_LinearFDBTop, top);
}

/* A reading that the node has no room for, or that is cut short, is left out. */
static bool take_port(struct model_port *port, const struct ibis_node_port *source,
                      const char *name, const struct model_subject *subject)
{
    struct ibis_reading reading;
    for (size_t i = 0; ibis_store_at(source, name, i, &reading); i++) {
        if (reading.data == NULL || reading.size < subject->layout->size)
            continue;
        const uint16_t status =
            ibis_model_stage(port, subject->layout, (uint8_t)subject->mgmt_class, reading.modifier,
                             reading.data, reading.size);
        if (status == MODEL_NO_MEMORY)
            return false;
        if (status == MODEL_OK && !source->node->has_switch_info &&
            model_concerns(subject, IBIS_CLASS_SMP, IBIS_LinearForwardingTable_ID))
            cover_block(port->node, reading.modifier);
    }
    return true;
}

static bool take_attribute(struct ibis_model *model, const struct ibis_fabric *fabric,
                           const char *name)
{
    struct model_subject subject;
    struct ibis_error ignored;
    if (!ibis_model_read_subject(name, NULL, &subject, &ignored) || subject.layout == NULL)
        return true;
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned number = 0; number <= fabric->nodes[i]->port_count; number++)
            if (!take_port(&model->nodes[i]->ports[number], &fabric->nodes[i]->ports[number], name,
                           &subject))
                return false;
    return true;
}

/* Dumps of routes hold no states, but were taken of a fabric that ran. */
static void activate(struct model_node *node, const struct ibis_node *source)
{
    for (unsigned number = 0; number <= node->port_count; number++)
        if (!source->ports[number].has_info &&
            model_state(&node->ports[number]) == IBIS_PortInfo_PortState_Init)
            ibis_put(node->ports[number].info, IBIS_PortInfo_PortState,
                     IBIS_PortInfo_PortState_Active);
}

bool ibis_model_take_readings(struct ibis_model *model, const struct ibis_fabric *fabric,
                              enum ibis_model_start start, struct ibis_error *error)
{
    /* These say which other attributes an agent has, so they come first. */
    bool taken = take_attribute(model, fabric, "Perf:ClassPortInfo"), routed = false;
    const char *name = NULL;
    for (size_t i = 0; taken && (name = ibis_store_name(fabric, i)) != NULL; i++)
        taken = take_attribute(model, fabric, name);
    for (size_t i = 0; i < fabric->node_count && ibis_store_name(fabric, 0) != NULL; i++)
        for (unsigned number = 0; taken && number <= fabric->nodes[i]->port_count; number++)
            taken = ibis_model_take_registers(&model->nodes[i]->ports[number],
                                              &fabric->nodes[i]->ports[number]);
    for (size_t i = 0; i < fabric->node_count; i++)
        routed |= model->nodes[i]->unicast.size > 0;
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct model_node *node = model->nodes[i];
        if (start == IBIS_MODEL_AS_RECORDED && routed) {
            activate(node, fabric->nodes[i]);
        } else if (start == IBIS_MODEL_POWERED_ON) {
            ibis_model_forget(node);
            ibis_put(node->switch_info, IBIS_SwitchInfo_LinearFDBTop, 0);
        }
    }
    return taken || ibis_fail_memory(error);
}
