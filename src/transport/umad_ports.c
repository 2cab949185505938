#include "transport/umad_device.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ibis_umad_describe(const umad_port_t *source, struct ibis_local_port *port)
{
    port->number = port->smi_number = (uint8_t)source->portnum;
    port->state = (uint8_t)source->state;
    port->physical_state = (uint8_t)source->phys_state;
    port->lid = (uint16_t)source->base_lid;
    port->lmc = (uint8_t)source->lmc;
    port->sm_lid = (uint16_t)source->sm_lid;
    port->sm_sl = (uint8_t)source->sm_sl;
    port->guid = be64toh(source->port_guid);
    port->gid_prefix = be64toh(source->gid_prefix);
    port->infiniband =
        strcmp(source->link_layer, "InfiniBand") == 0 || strcmp(source->link_layer, "IB") == 0;
    uint8_t info[IBIS_PortInfo_SIZE] = {0};
    ibis_put(info, IBIS_PortInfo_CapabilityMask, be32toh(source->capmask));
    port->has_smi = port->infiniband && ibis_get(info, IBIS_PortInfo_IsSMdisabled) == 0;
    port->has_gsi = true;
}

static struct ibis_local_port *append(struct ibis_port_list *list, const char *name)
{
    struct ibis_local_port *port = &list->ports[list->count++];
    *port = (struct ibis_local_port){0};
    snprintf(port->ca, sizeof port->ca, "%s", name);
    return port;
}

static void add_device(struct ibis_port_list *list, const char *name)
{
    umad_ca_t ca;
    if (umad_get_ca(name, &ca) < 0) {
        append(list, name)->errnum = EIO;
        return;
    }
    for (size_t i = 0; i < UMAD_CA_MAX_PORTS; i++)
        if (ca.ports[i] != NULL)
            ibis_umad_describe(ca.ports[i], append(list, name));
    umad_release_ca(&ca);
}

bool ibis_umad_list(struct ibis_port_list *list, struct ibis_error *error)
{
    struct umad_device_node *devices = umad_get_ca_device_list();
    size_t count = 0;
    for (const struct umad_device_node *device = devices; device; device = device->next)
        count++;
    *list = (struct ibis_port_list){calloc(count * UMAD_CA_MAX_PORTS + 1, sizeof *list->ports), 0};
    for (const struct umad_device_node *device = devices; device && list->ports;
         device = device->next)
        add_device(list, device->ca_name);
    umad_free_ca_device_list(devices);
    if (list->ports == NULL)
        return ibis_fail_memory(error);
    ibis_ports_arrange(list);
    return true;
}
