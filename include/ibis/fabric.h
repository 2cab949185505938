/* A subnet as a graph, from a walk or a file. Its nodes and ports last as long as it does. */
#ifndef IBIS_FABRIC_H
#define IBIS_FABRIC_H

#include <ibis/attribute.h>

IBIS_BEGIN_PUBLIC

struct ibis_fabric;
struct ibis_node;
struct ibis_node_port;

enum ibis_node_type { IBIS_CA = 1, IBIS_SWITCH = 2, IBIS_ROUTER = 3 };
enum ibis_role { IBIS_ROLE_HOST, IBIS_ROLE_SWITCH, IBIS_ROLE_ROUTER, IBIS_ROLE_AGGREGATION };

/* These read all that `ibis load` does. */
struct ibis_fabric *ibis_fabric_load(const char *path, struct ibis_error *error);
struct ibis_fabric *ibis_fabric_parse(const uint8_t *bytes, size_t size, struct ibis_error *error);
/* Adds the forwarding tables of a .fdbs, a .mcfdbs, opensm-lfts.dump or the output of dump_fts. */
bool ibis_fabric_load_tables(struct ibis_fabric *fabric, const char *path,
                             struct ibis_error *error);
/* ibnetdiscover's text, or our JSON. The caller frees it. */
char *ibis_fabric_text(const struct ibis_fabric *fabric, bool json, struct ibis_error *error);
/* As JSON, packed if the name ends in .gz. An earlier file is replaced only by a whole one. */
bool ibis_fabric_save(const struct ibis_fabric *fabric, const char *path, struct ibis_error *error);
/* A copy of its names, addresses and cables with no reading, to collect live readings into. */
struct ibis_fabric *ibis_fabric_map(const struct ibis_fabric *fabric, struct ibis_error *error);
void ibis_fabric_free(struct ibis_fabric *spent);

size_t ibis_fabric_node_count(const struct ibis_fabric *fabric);
size_t ibis_fabric_link_count(const struct ibis_fabric *fabric);
/* What could not be read. A fabric with a gap is incomplete. */
size_t ibis_fabric_gap_count(const struct ibis_fabric *fabric);
/* What the reader of its file had to say. Only the first few are kept, and the rest are NULL. */
size_t ibis_fabric_note_count(const struct ibis_fabric *fabric);
const char *ibis_fabric_note(const struct ibis_fabric *fabric, size_t index);

/* NULL past the last node. */
const struct ibis_node *ibis_fabric_node(const struct ibis_fabric *fabric, size_t index);
/* These fail unless exactly one port fits. A switch stands as its port 0. */
const struct ibis_node_port *ibis_fabric_by_lid(const struct ibis_fabric *fabric, uint16_t lid,
                                                struct ibis_error *error);
/* A port's GUID, or else a node's. */
const struct ibis_node_port *ibis_fabric_by_guid(const struct ibis_fabric *fabric, uint64_t guid,
                                                 struct ibis_error *error);
const struct ibis_node_port *ibis_fabric_by_name(struct ibis_fabric *fabric, const char *name,
                                                 struct ibis_error *error);
const struct ibis_node_port *ibis_fabric_by_route(const struct ibis_fabric *fabric,
                                                  const char *route, struct ibis_error *error);
/* The directed route to a port, such as "0,1,3". The caller frees it. */
char *ibis_fabric_route(const struct ibis_fabric *fabric, const struct ibis_node_port *node_port,
                        struct ibis_error *error);

uint64_t ibis_node_guid(const struct ibis_node *node);
enum ibis_node_type ibis_node_type(const struct ibis_node *node);
/* From what the node says of itself; a mapped name has no say. */
enum ibis_role ibis_node_role(const struct ibis_node *node);
/* Its mapped name, else its description; never NULL. */
const char *ibis_node_name(const struct ibis_node *node);
uint8_t ibis_node_port_count(const struct ibis_node *node);
/* NULL if the node has no such port, or it was not reached. */
const struct ibis_node_port *ibis_node_port(const struct ibis_node *node, uint8_t number);

const struct ibis_node *ibis_node_port_owner(const struct ibis_node_port *node_port);
uint8_t ibis_node_port_number(const struct ibis_node_port *node_port);
uint64_t ibis_node_port_guid(const struct ibis_node_port *node_port);
/* -1 if it was not read. */
int32_t ibis_node_port_lid(const struct ibis_node_port *node_port);
/* NULL without a link. */
const struct ibis_node_port *ibis_node_port_peer(const struct ibis_node_port *node_port);
/* The bytes of an attribute that the walk reads, such as IBIS_PortInfo_ID, or NULL if it did not.
 */
const uint8_t *ibis_node_port_raw(const struct ibis_node_port *node_port, uint16_t attribute,
                                  size_t *size);
/* The same for any attribute, by its name and its modifier without the port's bits. */
const uint8_t *ibis_fabric_reading(const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry,
                                   const struct ibis_node_port *node_port, const char *attribute,
                                   uint32_t modifier, size_t *size);

IBIS_END_PUBLIC

#endif
