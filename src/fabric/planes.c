#include "fabric/planes.h"

#include "fabric/rates.h"

/* From ConnectX-8 on. */
enum { FIRST_DEVICE_WITH_PLANES = 0x1023, LAST_ADAPTER_DEVICE = 0x10ff };

bool ibis_are_planes(const struct ibis_node_port *a, const struct ibis_node_port *b)
{
    return a->node == b->node && a->node->type != IBIS_SWITCH && a->present && b->present &&
           a->guid != 0 && a->guid == b->guid;
}

bool ibis_may_have_planes(struct ibis_node *node)
{
    const struct ibis_node_port *port = ibis_node_main_port(node);
    return node->type == IBIS_CA && port->has_info &&
           (ibis_has_xdr_fields(port) ||
            (node->device >= FIRST_DEVICE_WITH_PLANES && node->device <= LAST_ADAPTER_DEVICE));
}

bool ibis_is_live_plane(struct ibis_node *node, const uint8_t *info)
{
    const int32_t known = (int32_t)ibis_get(ibis_node_main_port(node)->info, IBIS_PortInfo_LID);
    const int32_t lid = (int32_t)ibis_get(info, IBIS_PortInfo_LID);
    return ibis_port_info_is_up(info) &&
           (lid == known || !ibis_lid_is_assigned(lid) || !ibis_lid_is_assigned(known));
}
