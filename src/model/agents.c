/* Finds the attribute that a request names, and runs its Get or Set. */
#include "model/agents.h"

#include "fabric/store.h"
#include "model/faults.h"
#include "model/modules.h"

#include <string.h>

static const struct model_attribute *const tables[] = {
    ibis_model_node_attributes, ibis_model_port_attributes,     ibis_model_table_attributes,
    ibis_model_perf_attributes, ibis_model_mellanox_attributes, ibis_model_register_attributes,
};

static const struct model_attribute *find_attribute(const struct model_request *request)
{
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const struct model_attribute *row = tables[i]; row->get != NULL; row++)
            if (row->id == request->id && row->mgmt_class == request->mgmt_class)
                return row;
    return &ibis_model_staged_attribute;
}

/* Other vendors sell Mellanox's chips too, which their support of FDR10 gives away. */
static bool is_mellanox(const struct model_node *node)
{
    return ibis_get(node->info, IBIS_NodeInfo_VendorID) == MODEL_MELLANOX ||
           node->ports[node->port_count].fdr10.supported;
}

static uint16_t get(const struct model_attribute *attribute, struct model_request *request)
{
    const unsigned traits = attribute->traits;
    memset(request->data, 0, MODEL_DATA_ROOM);
    request->port = model_end(request->entry);
    if ((traits & MODEL_SWITCH_ONLY && !request->node->is_switch) ||
        (traits & MODEL_MELLANOX_ONLY && !is_mellanox(request->node)))
        return MODEL_BAD_ATTRIBUTE;
    if (traits & MODEL_NO_MODIFIER && request->modifier != 0)
        return MODEL_BAD_VALUE;
    return attribute->get(request);
}

/* `request` has been through `get`. */
static uint16_t set(const struct model_attribute *attribute, struct model_request *request)
{
    if (request->node->defects != NULL)
        return ibis_model_set_badly(attribute, request);
    return attribute->traits & MODEL_READ_ONLY ? MODEL_BAD_ATTRIBUTE : attribute->set(request);
}

uint16_t ibis_model_answer(struct model_request *request)
{
    const struct model_attribute *attribute = find_attribute(request);
    if (ibis_model_defect_in(request, MODEL_MISSING_ATTRIBUTE))
        return MODEL_BAD_ATTRIBUTE;
    uint16_t status = get(attribute, request);
    if (status == MODEL_BAD_VALUE && ibis_model_defect_in(request, MODEL_ANY_MODIFIER))
        return MODEL_OK;
    if (status != MODEL_OK || !request->is_set)
        return status;
    if (attribute->set == NULL)
        return attribute->traits & MODEL_READ_ONLY ? MODEL_BAD_ATTRIBUTE : MODEL_OK;
    status = set(attribute, request);
    get(attribute, request);
    return status;
}

static struct model_request from_outside(struct model_port *port, const struct ibis_layout *layout,
                                         uint8_t mgmt_class, uint32_t modifier, uint8_t *given,
                                         uint8_t *data)
{
    const struct ibis_modifier *part = ibis_port_modifier(layout);
    if (part != NULL && part->field != NULL)
        ibis_bits_set(given, part->field->offset, part->field->width, port->number);
    else if (part != NULL)
        modifier = (modifier & ~(uint32_t)(ibis_bits_max(part->width) << part->shift)) |
                   (uint32_t)port->number << part->shift;
    const bool whole_adapter =
        port->number == 0 && !port->node->is_switch && port->node->port_count > 0;
    return (struct model_request){.node = port->node,
                                  .entry = whole_adapter ? port + 1 : port,
                                  .mgmt_class = model_class_of(mgmt_class),
                                  .id = layout->id,
                                  .modifier = modifier,
                                  .given = given,
                                  .data = data};
}

uint16_t ibis_model_peek(struct model_port *port, const struct ibis_layout *layout,
                         uint8_t mgmt_class, uint32_t modifier, uint8_t data[MODEL_DATA_ROOM])
{
    uint8_t given[MODEL_DATA_ROOM] = {0};
    struct model_request request = from_outside(port, layout, mgmt_class, modifier, given, data);
    return get(find_attribute(&request), &request);
}

uint16_t ibis_model_stage(struct model_port *port, const struct ibis_layout *layout,
                          uint8_t mgmt_class, uint32_t modifier, const uint8_t *data, size_t size)
{
    uint8_t given[MODEL_DATA_ROOM] = {0}, present[MODEL_DATA_ROOM];
    memcpy(given, data, size < sizeof given ? size : sizeof given);
    struct model_request request = from_outside(port, layout, mgmt_class, modifier, given, present);
    request.is_set = request.staged = true;
    const struct model_attribute *attribute = find_attribute(&request);
    const uint16_t status = get(attribute, &request);
    if (status != MODEL_OK)
        return status;
    return attribute->set != NULL ? attribute->set(&request) : MODEL_BAD_ATTRIBUTE;
}

uint16_t ibis_model_select_port(struct model_request *request, uint32_t number)
{
    struct model_node *node = request->node;
    if (number > node->port_count)
        return MODEL_BAD_VALUE;
    request->port = number == 0 && !node->is_switch ? request->entry : &node->ports[number];
    return MODEL_OK;
}

bool ibis_model_recall(struct model_request *request, uint32_t modifier)
{
    const uint8_t *kept =
        ibis_model_kept(request->port, request->mgmt_class, request->id, modifier);
    if (kept != NULL)
        memcpy(request->data, kept, ibis_class_of(request->mgmt_class)->data_size);
    return kept != NULL;
}

uint16_t ibis_model_remember(struct model_request *request, uint32_t modifier, const uint8_t *data,
                             bool lasting)
{
    const size_t size = ibis_class_of(request->mgmt_class)->data_size;
    uint8_t *kept =
        ibis_model_keep(request->port, request->mgmt_class, request->id, modifier, size, lasting);
    if (kept == NULL)
        return MODEL_NO_MEMORY;
    memcpy(kept, data, size);
    return MODEL_OK;
}
