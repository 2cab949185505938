/* Any built-in layout that no agent knows is answered once it has been staged or recorded. */
#include "fabric/store.h"
#include "model/agents.h"

/* Finds the port that keeps the attribute, and the modifier under which it does. */
static uint16_t locate(struct model_request *request, const struct ibis_layout *layout,
                       uint32_t *modifier)
{
    int number = -1;
    *modifier = ibis_store_modifier_of(layout, request->modifier, request->given, &number);
    return number < 0 ? MODEL_OK : ibis_model_select_port(request, (uint32_t)number);
}

static uint16_t get(struct model_request *request)
{
    const struct ibis_layout *layout = ibis_model_layout(request->mgmt_class, request->id);
    uint32_t modifier = 0;
    /* The subnet manager and its administrator are programs, and no part of the model. */
    if (layout == NULL || request->mgmt_class == IBIS_CLASS_SA ||
        (request->mgmt_class == IBIS_CLASS_SMP && request->id == IBIS_SMInfo_ID) ||
        locate(request, layout, &modifier) != MODEL_OK)
        return MODEL_BAD_ATTRIBUTE;
    if (ibis_layout_data_offset(layout, request->mgmt_class) !=
        ibis_class_of(request->mgmt_class)->data_offset)
        return MODEL_BAD_ATTRIBUTE;
    return ibis_model_recall(request, modifier) || request->staged ? MODEL_OK : MODEL_BAD_ATTRIBUTE;
}

static uint16_t set(struct model_request *request)
{
    const struct ibis_layout *layout = ibis_model_layout(request->mgmt_class, request->id);
    uint32_t modifier = 0;
    if (!request->staged && !layout->methods[IBIS_METHOD_SET])
        return MODEL_BAD_ATTRIBUTE;
    locate(request, layout, &modifier);
    return ibis_model_remember(request, modifier, request->given, true);
}

const struct model_attribute ibis_model_staged_attribute = {.get = get, .set = set};
