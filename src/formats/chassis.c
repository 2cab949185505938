/*
 * `ibnetdiscover --grouping` prints no record for a router that is in a chassis. The cables that
 * lead to it tell its name, ports, GUIDs and LIDs.
 */
#include "formats/reader.h"

#include <stdlib.h>

/* By router, and then from its highest port down. */
static int compare_claims(const void *left, const void *right)
{
    const struct ibis_reference *a = &((const struct ibis_claim *)left)->peer;
    const struct ibis_reference *b = &((const struct ibis_claim *)right)->peer;
    if (a->guid != b->guid)
        return a->guid < b->guid ? -1 : 1;
    return b->number - a->number;
}

static bool add_end(struct ibis_reader *reader, const struct ibis_claim *claim)
{
    struct ibis_node *router =
        ibis_index_get(&reader->nodes, claim->peer.instance, claim->peer.guid);
    if (router == NULL) {
        router = ibis_reader_add_node(reader, &claim->peer, claim->peer.number, claim->line);
        if (router == NULL ||
            (claim->peer_name.at != NULL &&
             !ibis_reader_describe(reader, router, claim->peer_name, claim->line)))
            return false;
    }
    struct ibis_node_port *port =
        ibis_reader_list_port(reader, router, claim->peer.number, claim->line);
    if (port == NULL)
        return false;
    port->guid = claim->peer_guid;
    port->lid = claim->peer_lid;
    port->width = claim->port->width;
    port->speed = claim->port->speed;
    const struct ibis_node *near = claim->port->node;
    const struct ibis_claim back = {
        .port = port,
        .peer = {.guid = near->guid, .instance = near->instance, .number = claim->port->number},
        .peer_lid = IBIS_UNKNOWN_LID,
        .line = claim->line,
    };
    return ibis_reader_claim(reader, &back);
}

bool ibis_reader_add_chassis_routers(struct ibis_reader *reader)
{
    struct ibis_claim *loose = calloc(reader->claim_count + 1, sizeof *loose);
    size_t count = 0;
    if (loose == NULL)
        return ibis_fail_memory(reader->error);
    for (size_t i = 0; i < reader->claim_count; i++) {
        const struct ibis_reference *peer = &reader->claims[i].peer;
        if (peer->type == IBIS_ROUTER &&
            ibis_index_find(&reader->nodes, peer->instance, peer->guid) == NULL)
            loose[count++] = reader->claims[i];
    }
    qsort(loose, count, sizeof *loose, compare_claims);
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        sound = add_end(reader, &loose[i]);
    free(loose);
    return sound;
}
