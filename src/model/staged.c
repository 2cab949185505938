/* Any built-in layout that no agent knows is answered once it has been staged or recorded. */
#include "model/agents.h"

#include <string.h>

/* Finds the port that keeps the attribute, and the modifier under which it does. */
static uint16_t locate(struct model_request *request, const struct ibis_layout *layout,
                       uint32_t *modifier)
{
    *modifier = request->modifier;
    for (size_t i = 0; i < layout->modifier_count; i++) {
        const struct ibis_modifier *part = &layout->modifiers[i];
        const uint32_t mask = (uint32_t)ibis_bits_max(part->width);
        if (strcmp(part->name.text, "port") != 0)
            continue;
        if (part->field != NULL)
            return ibis_model_select_port(
                request,
                (uint32_t)ibis_bits_get(request->given, part->field->offset, part->field->width));
        *modifier &= ~(mask << part->shift);
        return ibis_model_select_port(request, request->modifier >> part->shift & mask);
    }
    return MODEL_OK;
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
