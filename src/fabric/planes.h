/*
 * An XDR adapter spreads one port over several planes, each cabled to a switch chip of its own.
 * SMPs show the planes as ports of one node, with one port GUID and one LID.
 */
#ifndef IBIS_FABRIC_PLANES_H
#define IBIS_FABRIC_PLANES_H

#include "fabric/fabric.h"

bool ibis_are_planes(const struct ibis_node_port *a, const struct ibis_node_port *b);

/* Whether it is an adapter of a generation that has planes. False while its PortInfo is unread. */
bool ibis_may_have_planes(struct ibis_node *node);

/*
 * Whether this PortInfo, of a port that such an adapter was not entered by, shows a plane that is
 * up. Its GUID cannot be read from there, so only a LID of its own shows it to be another port.
 */
bool ibis_is_live_plane(struct ibis_node *node, const uint8_t *info);

#endif
