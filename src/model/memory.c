/* A module's own memory, made from what PDDR says of it. The two name their fields alike. */
#include "model/modules.h"

#include "mad/carriers.h"

#include <string.h>
#include <sys/param.h>

enum { UPPER_HALF = 128, TENTHS = 10 };

static const struct page {
    bool cmis;
    uint32_t number;
    const char *layout;
} pages[] = {
    {false, 0, "SFF8636Page0"}, {false, 3, "SFF8636Page3"}, {true, 0, "CMISPage0"},
    {true, 2, "CMISPage2"},     {true, 17, "CMISPage17"},   {false, 0, NULL},
};

static void copy_fields(const uint8_t *module, const char *name, uint8_t *memory)
{
    const struct ibis_layout *source = ibis_register_with_id(&ibis_built_in, IBIS_PDDR_ID);
    const struct ibis_layout *layout = ibis_layout_named(NULL, name, NULL);
    for (const struct ibis_field *to = layout->fields; to < layout->fields + layout->field_count;
         to++) {
        const struct ibis_field *from =
            ibis_layout_field(source, to->name.text, strlen(to->name.text), NULL, 0);
        const uint64_t scale = strstr(to->name.text, "Power") != NULL ? TENTHS : 1;
        if (from != NULL && !ibis_field_is_number(from))
            memcpy(memory + to->offset / 8, module + from->offset / 8,
                   MIN(to->width, from->width) / 8);
        else if (from != NULL)
            for (uint32_t i = 0; i < ibis_field_entries(to); i++)
                ibis_bits_set(memory, to->offset + i * to->stride, to->width,
                              MIN(ibis_bits_max(to->width),
                                  scale * ibis_bits_get(module, from->offset + i * from->stride,
                                                        from->width)));
    }
}

bool ibis_model_module_memory(const uint8_t *module, uint32_t page,
                              uint8_t memory[MODEL_MODULE_PAGE_SIZE])
{
    const uint64_t type = ibis_get(module, IBIS_PDDR_CableType);
    const bool cmis = ibis_get(module, IBIS_PDDR_Identifier) >= IBIS_PDDR_Identifier_SFP_DD;
    const bool copper = type == IBIS_PDDR_CableType_Copper;
    memset(memory, 0, MODEL_MODULE_PAGE_SIZE);
    copy_fields(module, cmis ? "CMISPage0" : "SFF8636Page0", memory);
    ibis_put(memory, IBIS_CMISPage0_Identifier,
             cmis ? IBIS_CMISPage0_Identifier_OSFP : (int)IBIS_SFF8636Page0_Identifier_QSFP28);
    ibis_put(memory, cmis ? IBIS_CMISPage0_IsFlat : (int)IBIS_SFF8636Page0_IsFlat, copper);
    if (copper)
        ibis_put(memory, cmis ? IBIS_CMISPage0_Technology : (int)IBIS_SFF8636Page0_Technology,
                 IBIS_CMISPage0_Technology_Copper);
    if (type != IBIS_PDDR_CableType_Optical)
        ibis_put(memory, cmis ? IBIS_CMISPage0_Connector : (int)IBIS_SFF8636Page0_Connector,
                 IBIS_CMISPage0_Connector_Fixed);
    if (page == 0)
        return true;
    memset(memory + UPPER_HALF, 0, MODEL_MODULE_PAGE_SIZE - UPPER_HALF);
    const struct page *row = pages;
    while (row->layout != NULL && (row->cmis != cmis || row->number != page))
        row++;
    if (row->layout != NULL)
        copy_fields(module, row->layout, memory);
    return row->layout != NULL && !copper;
}
