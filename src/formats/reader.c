#include "formats/reader.h"

#include "fabric/seal.h"
#include "fabric/store.h"

#include <inttypes.h>
#include <stdlib.h>

/* Other tags are instances. */
#define BY_PORT_GUID UINT64_C(0)

bool ibis_reader_open(struct ibis_reader *reader, enum ibis_source source, struct ibis_error *error)
{
    *reader = (struct ibis_reader){.fabric = ibis_fabric_create(source, error), .error = error};
    return reader->fabric != NULL;
}

static bool place_gaps(struct ibis_reader *reader)
{
    for (size_t i = 0; i < reader->gap_count; i++) {
        struct ibis_stated_gap *stated = &reader->gaps[i];
        if (stated->at.instance == 0)
            ibis_reader_place_warning(reader, stated);
        else if ((stated->gap.port = ibis_reader_find(reader, &stated->at, stated->line)) == NULL)
            return false;
        if (!ibis_fabric_add_gap(reader->fabric, &stated->gap, reader->error))
            return false;
    }
    return true;
}

struct ibis_fabric *ibis_reader_close(struct ibis_reader *reader, bool sound)
{
    sound = sound && place_gaps(reader);
    ibis_index_clear(&reader->nodes);
    free(reader->claims);
    free(reader->gaps);
    if (sound && ibis_fabric_seal(reader->fabric, reader->error))
        return reader->fabric;
    ibis_fabric_free(reader->fabric);
    return NULL;
}

static bool remember(struct ibis_reader *reader, uint64_t tag, uint64_t value,
                     struct ibis_node *node)
{
    return ibis_index_add(&reader->nodes, tag, value, node) || ibis_fail_memory(reader->error);
}

struct ibis_node *ibis_reader_add_node(struct ibis_reader *reader, const struct ibis_reference *id,
                                       uint8_t port_count, uint32_t line)
{
    if (!id->by_port_guid && ibis_index_find(&reader->nodes, id->instance, id->guid) != NULL) {
        ibis_fail_at(reader->error, line,
                     "node 0x%016" PRIx64 " is described twice; does the file hold two runs?",
                     id->guid);
        return NULL;
    }
    struct ibis_node *node =
        ibis_fabric_add_node(reader->fabric, id->type, port_count, id->guid, reader->error);
    if (node == NULL) {
        if (reader->error->fault == IBIS_FAULT_ARGUMENT)
            ibis_fail_at(reader->error, line, "%s", reader->error->message);
        return NULL;
    }
    node->instance = id->instance;
    return id->by_port_guid || remember(reader, id->instance, id->guid, node) ? node : NULL;
}

bool ibis_reader_describe(struct ibis_reader *reader, struct ibis_node *node,
                          struct ibis_scanner name, uint32_t line)
{
    /* A writer may spell such a byte \xNN, and what it writes must load again. */
    size_t written = 0;
    for (const char *next = name.at; next < name.end; next++)
        written += (uint8_t)*next < 0x80 ? 1 : 4;
    if (written > IBIS_MAX_NAME)
        return ibis_fail_at(reader->error, line, "a name has at most %d bytes", IBIS_MAX_NAME);
    return ibis_node_describe(node, name.at, (size_t)(name.end - name.at), reader->error);
}

bool ibis_reader_add_port_guid(struct ibis_reader *reader, struct ibis_node_port *port)
{
    return remember(reader, BY_PORT_GUID, port->guid, port->node);
}

struct ibis_node_port *ibis_reader_list_port(struct ibis_reader *reader, struct ibis_node *node,
                                             uint64_t number, uint32_t line)
{
    if (number > node->port_count || (number == 0 && node->type != IBIS_SWITCH)) {
        ibis_fail_at(reader->error, line, "there is no port %" PRIu64 " on a node with %u ports",
                     number, node->port_count);
        return NULL;
    }
    if (node->ports[number].listed) {
        ibis_fail_at(reader->error, line, "port %" PRIu64 " is listed twice", number);
        return NULL;
    }
    node->ports[number].present = node->ports[number].listed = true;
    return &node->ports[number];
}

bool ibis_reader_claim(struct ibis_reader *reader, const struct ibis_claim *claim)
{
    if (claim->port->number == 0 || claim->peer.number == 0)
        return ibis_fail_at(reader->error, claim->line, "port 0 takes no cable");
    struct ibis_claim *claims = ibis_grow(reader->claims, reader->claim_count, &reader->claim_room,
                                          sizeof *claims, reader->error);
    if (claims == NULL)
        return false;
    reader->claims = claims;
    claims[reader->claim_count++] = *claim;
    return true;
}

bool ibis_reader_add_gap(struct ibis_reader *reader, const struct ibis_stated_gap *gap)
{
    if (reader->gap_count == IBIS_MAX_GAPS)
        return ibis_fail_at(reader->error, gap->line, "more than %d gaps", IBIS_MAX_GAPS);
    struct ibis_stated_gap *gaps =
        ibis_grow(reader->gaps, reader->gap_count, &reader->gap_room, sizeof *gaps, reader->error);
    if (gaps == NULL)
        return false;
    reader->gaps = gaps;
    gaps[reader->gap_count++] = *gap;
    return true;
}

bool ibis_reader_put(struct ibis_reader *reader, struct ibis_node_port *port, const char *name,
                     const struct ibis_reading *reading, uint32_t line)
{
    enum { MOST_OF_A_PORT = 16384 };
    struct ibis_reading last;
    if (ibis_store_at(port, name, MOST_OF_A_PORT - 1, &last))
        return ibis_fail_at(reader->error, line, "a port has at most %d readings of one attribute",
                            MOST_OF_A_PORT);
    return ibis_store_put(reader->fabric, port, name, NULL, reading, reader->error) ||
           ibis_fail_within(reader->error, "line %" PRIu32 ": ", line);
}

struct ibis_node_port *ibis_reader_find(struct ibis_reader *reader,
                                        const struct ibis_reference *reference, uint32_t line)
{
    struct ibis_node *node =
        ibis_index_get(&reader->nodes, reference->by_port_guid ? BY_PORT_GUID : reference->instance,
                       reference->guid);
    if (node == NULL)
        ibis_fail_at(reader->error, line,
                     "0x%016" PRIx64 " is named here but never described; is the file cut off?",
                     reference->guid);
    else if (reference->type != 0 && reference->type != node->type)
        ibis_fail_at(reader->error, line, "0x%016" PRIx64 " is a %s here, but described as a %s",
                     reference->guid, ibis_term_name(ibis_node_types, reference->type),
                     ibis_term_name(ibis_node_types, node->type));
    else if (reference->number > node->port_count)
        ibis_fail_at(reader->error, line, "0x%016" PRIx64 " has no port %u, only %u ports",
                     reference->guid, reference->number, node->port_count);
    else
        return &node->ports[reference->number];
    return NULL;
}

static const struct ibis_claim *claim_of(const struct ibis_reader *reader,
                                         const struct ibis_node_port *port)
{
    const struct ibis_claim *claim = reader->claims;
    while (claim->port != port)
        claim++;
    return claim;
}

static bool check_claim(struct ibis_reader *reader, const struct ibis_claim *claim)
{
    const struct ibis_node_port *peer = claim->port->peer;
    const struct ibis_node_port *addressed =
        peer->node->type == IBIS_SWITCH ? peer->node->ports : peer;
    if (peer->peer == NULL)
        return ibis_fail_at(reader->error, claim->line,
                            "port %u of 0x%016" PRIx64
                            " does not list this link; is the file cut off?",
                            peer->number, claim->peer.guid);
    if (peer->peer != claim->port)
        return ibis_fail_at(reader->error, claim->line,
                            "line %u links port %u of 0x%016" PRIx64 " to another port",
                            claim_of(reader, peer)->line, peer->number, claim->peer.guid);
    if (claim->peer_guid != 0 && addressed->guid != 0 && claim->peer_guid != addressed->guid)
        return ibis_fail_at(reader->error, claim->line,
                            "the other end has port GUID 0x%016" PRIx64 " here, but 0x%016" PRIx64
                            " where it is described",
                            claim->peer_guid, addressed->guid);
    if (claim->peer_lid >= 0 && addressed->lid >= 0 && claim->peer_lid != addressed->lid)
        return ibis_fail_at(reader->error, claim->line,
                            "the other end has LID %d here, but %d where it is described",
                            claim->peer_lid, addressed->lid);
    return true;
}

bool ibis_reader_resolve(struct ibis_reader *reader)
{
    for (size_t i = 0; i < reader->claim_count; i++) {
        const struct ibis_claim *claim = &reader->claims[i];
        claim->port->peer = ibis_reader_find(reader, &claim->peer, claim->line);
        if (claim->port->peer == NULL)
            return false;
    }
    for (size_t i = 0; i < reader->claim_count; i++) {
        if (!check_claim(reader, &reader->claims[i]))
            return false;
        reader->fabric->link_count += ibis_is_first_end(reader->claims[i].port);
    }
    return true;
}
