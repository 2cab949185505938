/* Reads attributes of many nodes into their fabric. */
#ifndef IBIS_COLLECT_H
#define IBIS_COLLECT_H

#include <ibis/fabric.h>
#include <ibis/port.h>

IBIS_BEGIN_PUBLIC

struct ibis_collection;

/*
 * Reads what the fabric lacks of these attributes, wherever they apply, and waits. The names end
 * with NULL. What did not answer is a gap, not a failure: ibis_fabric_reading is then NULL.
 */
bool ibis_collect(struct ibis_port *port, struct ibis_fabric *fabric, const char *const names[],
                  struct ibis_error *error);

/*
 * The same in steps, and for a choice of ports. A node of a fabric that no walk has just found must
 * answer with its GUID, at its route or its LID, before anything is read there.
 *
 * `options` are words that end with NULL, or NULL:
 *   -recheck         checks those addresses anew, even after a walk
 *   -again           that too, and reads anew what is held
 *   -keep            that too, and keeps the readings that it replaces as "Earlier:NAME"
 *   -trust           with either, does not check the routes and LIDs that were confirmed before
 *   -modifiers LIST  only these blocks; the port's bits are left 0
 */
struct ibis_collection *ibis_collection_create(struct ibis_fabric *fabric,
                                               const struct ibis_registry *registry,
                                               const char *const options[],
                                               struct ibis_error *error);
/* Asks for the attribute of that port, or of its agent if it is no port's. */
bool ibis_collection_add(struct ibis_collection *collection, const char *attribute,
                         const struct ibis_node_port *node_port, struct ibis_error *error);
bool ibis_collection_add_all(struct ibis_collection *collection, const char *attribute,
                             struct ibis_error *error);
/* Asks whether the port still has its cable, and both ends their LIDs. Each change is a gap. */
bool ibis_collection_confirm(struct ibis_collection *collection,
                             const struct ibis_node_port *node_port, struct ibis_error *error);

/* Without this, nothing is sent, and the gaps tell what the fabric lacks. */
bool ibis_collection_use(struct ibis_collection *collection, struct ibis_port *port,
                         struct ibis_error *error);
/* Call it before each ibis_port_process, until it returns true. Nothing can be added after it. */
bool ibis_collection_advance(struct ibis_collection *collection);
size_t ibis_collection_answer_count(const struct ibis_collection *collection);
/* False if it had to stop, as when its port was closed. */
bool ibis_collection_succeeded(const struct ibis_collection *collection, struct ibis_error *error);
/* A sentence for each node, attribute and cause. NULL past the last. */
const char *ibis_collection_gap(const struct ibis_collection *collection, size_t index);
/* Cancels what is pending; the fabric keeps what has come. It may outlive its port and fabric. */
void ibis_collection_free(struct ibis_collection *spent);

IBIS_END_PUBLIC

#endif
