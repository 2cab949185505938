#include "fabric/lookup.h"

#include "fabric/planes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_LIDS_OF_A_PORT = 128 };
enum name_part { WHOLE_NAME, FIRST_WORD };

/* More tags of the index: all holders of a LID that has several, and from there on a node's
 * instance. */
enum { BY_SHARED_LID = IBIS_ADDRESS_KINDS, BY_INSTANCE };

static unsigned last_addressed_port(const struct ibis_node *node)
{
    return node->type == IBIS_SWITCH ? 0 : node->port_count;
}

/* The first plane of a port stands for all of them. */
static bool repeats_a_plane(const struct ibis_node_port *port, enum ibis_address_kind kind)
{
    for (const struct ibis_node_port *earlier = port->node->ports; earlier < port; earlier++)
        if (ibis_are_planes(earlier, port) && (kind != IBIS_BY_LID || earlier->lid == port->lid))
            return true;
    return false;
}

/* 0 where the port has no such address of its own. */
static uint64_t address_of(const struct ibis_node_port *port, enum ibis_address_kind kind)
{
    if (kind == IBIS_BY_NODE_GUID)
        return port == ibis_node_main_port(port->node) ? port->node->guid : 0;
    if (!port->present || repeats_a_plane(port, kind))
        return 0;
    if (kind == IBIS_BY_PORT_GUID)
        return port->guid;
    return ibis_lid_is_assigned(port->lid) ? (uint64_t)port->lid : 0;
}

static bool index_addresses(struct ibis_fabric *fabric, struct ibis_node *node)
{
    for (unsigned number = last_addressed_port(node) + 1; number-- > 0;)
        for (enum ibis_address_kind kind = 0; kind < IBIS_ADDRESS_KINDS; kind++) {
            const uint64_t value = address_of(&node->ports[number], kind);
            if (value && !ibis_index_add(&fabric->addresses, kind, value, &node->ports[number]))
                return false;
        }
    return true;
}

static bool number_instance(struct ibis_fabric *fabric, struct ibis_node *node, uint32_t instance)
{
    node->instance = instance;
    return ibis_index_add(&fabric->addresses, BY_INSTANCE + (uint64_t)instance, node->guid, node);
}

/* Ports that share a GUID only because their nodes do are no further finding. */
static bool spans_node_guids(const struct ibis_index_item *item)
{
    const uint64_t guid = ((const struct ibis_node_port *)item->object)->node->guid;
    while (item != NULL && ((const struct ibis_node_port *)item->object)->node->guid == guid)
        item = item->older;
    return item != NULL;
}

/* The ports that have this LID as their first, and then those whose LMC reaches it. */
static bool index_lid_holders(struct ibis_fabric *fabric, const struct ibis_index_item **holders,
                              uint64_t lid, uint8_t most_lmc)
{
    bool overlaps = false;
    for (uint64_t offset = MIN(lid, UINT64_C(1) << most_lmc); offset-- > (overlaps ? 0 : 1);)
        for (const struct ibis_index_item *item =
                 ibis_index_find(&fabric->addresses, IBIS_BY_LID, lid - offset);
             item != NULL; item = item->older) {
            if (offset >> ((const struct ibis_node_port *)item->object)->lmc != 0)
                continue;
            if (!ibis_index_add(&fabric->addresses, BY_SHARED_LID, lid, item->object))
                return false;
            overlaps = true;
        }
    if (overlaps)
        *holders = ibis_index_find(&fabric->addresses, BY_SHARED_LID, lid);
    return true;
}

static bool note_duplicate(struct ibis_fabric *fabric, const struct ibis_node_port *port,
                           enum ibis_address_kind kind, uint8_t most_lmc, struct ibis_error *error)
{
    const uint64_t value = address_of(port, kind);
    const struct ibis_index_item *item =
        value != 0 ? ibis_index_find(&fabric->addresses, kind, value) : NULL;
    if (item == NULL || item->object != port)
        return true;
    if (kind == IBIS_BY_LID && !index_lid_holders(fabric, &item, value, most_lmc))
        return ibis_fail_memory(error);
    if (item->older == NULL || (kind == IBIS_BY_PORT_GUID && !spans_node_guids(item)))
        return true;
    struct ibis_duplicate *duplicates =
        ibis_grow(fabric->duplicates, fabric->duplicate_count, &fabric->duplicate_room,
                  sizeof *duplicates, error);
    if (duplicates == NULL)
        return false;
    fabric->duplicates = duplicates;
    duplicates[fabric->duplicate_count++] = (struct ibis_duplicate){kind, value, item};
    for (uint32_t instance = 1; kind == IBIS_BY_NODE_GUID && item != NULL; item = item->older)
        if (!number_instance(fabric, ((struct ibis_node_port *)item->object)->node, instance++))
            return ibis_fail_memory(error);
    return true;
}

bool ibis_lookup_prepare(struct ibis_fabric *fabric, struct ibis_error *error)
{
    uint8_t most_lmc = 0;
    /* Backwards, so that each key's items come out in the fabric's order. */
    for (size_t i = fabric->node_count; i-- > 0;) {
        fabric->nodes[i]->instance = 0;
        for (unsigned number = 0; number <= last_addressed_port(fabric->nodes[i]); number++)
            most_lmc = MAX(most_lmc, fabric->nodes[i]->ports[number].lmc);
        if (!index_addresses(fabric, fabric->nodes[i]))
            return ibis_fail_memory(error);
    }
    uint32_t without_guid = 0;
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        if (node->guid == 0 && !number_instance(fabric, node, ++without_guid))
            return ibis_fail_memory(error);
        for (unsigned number = 0; number <= last_addressed_port(node); number++)
            for (enum ibis_address_kind kind = 0; kind < IBIS_ADDRESS_KINDS; kind++)
                if (!note_duplicate(fabric, &node->ports[number], kind, most_lmc, error))
                    return false;
    }
    return true;
}

static void add_match(struct ibis_matches *matches, struct ibis_node_port *port)
{
    if (matches->count == IBIS_MAX_MATCHES)
        matches->more = true;
    else if (matches->count == 0 || matches->ports[matches->count - 1] != port)
        matches->ports[matches->count++] = port;
}

void ibis_lookup_address(const struct ibis_fabric *fabric, enum ibis_address_kind kind,
                         uint64_t value, struct ibis_matches *matches)
{
    *matches = (struct ibis_matches){0};
    const uint64_t reach = kind == IBIS_BY_LID ? MOST_LIDS_OF_A_PORT : 1;
    for (uint64_t offset = 0; offset < reach && offset < value; offset++) {
        const struct ibis_index_item *item =
            ibis_index_find(&fabric->addresses, kind, value - offset);
        for (; item != NULL && !matches->more; item = item->older)
            if (offset >> ((const struct ibis_node_port *)item->object)->lmc == 0)
                add_match(matches, item->object);
    }
}

struct ibis_node *ibis_lookup_id(const struct ibis_fabric *fabric, uint64_t guid, uint32_t instance)
{
    if (instance > 0)
        return ibis_index_get(&fabric->addresses, BY_INSTANCE + (uint64_t)instance, guid);
    const struct ibis_node_port *port = ibis_index_get(&fabric->addresses, IBIS_BY_NODE_GUID, guid);
    return port != NULL && port->node->instance == 0 ? port->node : NULL;
}

struct span {
    const char *start;
    size_t length;
};

static struct span part_of(const char *name, enum name_part part)
{
    if (name == NULL)
        return (struct span){"", 0};
    name += strspn(name, " ");
    size_t length = part == FIRST_WORD ? strcspn(name, " ") : strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    return (struct span){name, length};
}

static uint64_t hash_of(struct span span)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < span.length; i++)
        hash = (hash ^ (uint8_t)span.start[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static bool is_part(const char *name, enum name_part part, struct span wanted)
{
    const struct span span = part_of(name, part);
    return span.length == wanted.length && memcmp(span.start, wanted.start, span.length) == 0;
}

static bool index_name(struct ibis_fabric *fabric, struct ibis_node *node, const char *name)
{
    for (enum name_part part = WHOLE_NAME; part <= FIRST_WORD; part++) {
        const struct span span = part_of(name, part);
        if (span.length > 0 && !ibis_index_add(&fabric->names, part, hash_of(span), node))
            return false;
    }
    return true;
}

static bool index_names(struct ibis_fabric *fabric, struct ibis_error *error)
{
    for (size_t i = fabric->node_count; i-- > 0;) {
        struct ibis_node *node = fabric->nodes[i];
        if (!index_name(fabric, node, node->alias) ||
            !index_name(fabric, node, node->description)) {
            ibis_index_clear(&fabric->names);
            return ibis_fail_memory(error);
        }
    }
    return true;
}

bool ibis_lookup_name(struct ibis_fabric *fabric, const char *name, struct ibis_matches *matches,
                      struct ibis_error *error)
{
    if (fabric->names.entries == NULL && !index_names(fabric, error))
        return false;
    *matches = (struct ibis_matches){0};
    const struct span wanted = part_of(name, WHOLE_NAME);
    for (enum name_part part = WHOLE_NAME; part <= FIRST_WORD && matches->count == 0; part++) {
        const struct ibis_index_item *item = ibis_index_find(&fabric->names, part, hash_of(wanted));
        for (; item != NULL && !matches->more; item = item->older) {
            struct ibis_node *node = item->object;
            if (is_part(node->alias, part, wanted) || is_part(node->description, part, wanted))
                add_match(matches, ibis_node_main_port(node));
        }
    }
    return true;
}

bool ibis_fabric_set_alias(struct ibis_fabric *fabric, struct ibis_node *node, const char *alias,
                           struct ibis_error *error)
{
    ibis_index_clear(&fabric->names);
    free(node->alias);
    node->alias = alias != NULL ? strdup(alias) : NULL;
    return alias == NULL || node->alias != NULL || ibis_fail_memory(error);
}
