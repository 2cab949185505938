/* Registries, which start from the tables that the build makes of src/attributes/. */
#include "mad/layout.h"

#include <stdlib.h>

struct ibis_registry *ibis_registry_create(struct ibis_error *error)
{
    struct ibis_registry *registry = malloc(sizeof *registry);
    if (registry != NULL)
        *registry = ibis_built_in;
    else
        ibis_fail_memory(error);
    return registry;
}

void ibis_registry_free(struct ibis_registry *spent)
{
    if (spent != NULL)
        ibis_registry_clear(spent);
    free(spent);
}

const struct ibis_layout *ibis_layout_named(const struct ibis_registry *registry, const char *name,
                                            struct ibis_error *error)
{
    return ibis_registry_named(registry != NULL ? registry : &ibis_built_in, name, error);
}

const struct ibis_layout *ibis_layout_find(const struct ibis_registry *registry, uint8_t mgmt_class,
                                           uint16_t id, uint32_t oui)
{
    const struct ibis_layout *found = NULL;
    for (const struct ibis_layout *layout = (registry != NULL ? registry : &ibis_built_in)->newest;
         layout != NULL && (found == NULL || found->built_in); layout = layout->older)
        if (ibis_layout_describes(layout, mgmt_class, id, oui))
            found = layout;
    return found;
}

const struct ibis_layout *ibis_header_layout(uint8_t mgmt_class)
{
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const char *name = mgmt_class == IBIS_CLASS_DIRECTED ? "DirectedHeader"
                       : mgmt_class == IBIS_CLASS_SMP    ? "SMPHeader"
                       : mgmt_class == IBIS_CLASS_PERF   ? "PerfHeader"
                       : mgmt_class == IBIS_CLASS_SA     ? "SAHeader"
                       : facts->has_oui                  ? "VendorHeader"
                       : facts->rmpp                     ? "RMPPHeader"
                                                         : "MADHeader";
    return ibis_registry_named(&ibis_built_in, name, NULL);
}
