#include "analysis/compare.h"

#include "fabric/subject.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LIDS = IBIS_MAX_UNICAST_LID + 1, NO_ROUTE = 255 };

static const char *const unicast = "LinearForwardingTable";

/* One port's readings of one attribute. */
struct shelf {
    const struct ibis_fabric *fabric;
    const struct ibis_node_port *port;
    const char *name;
    const struct ibis_subject *subject; /* NULL if it has no layout here */
    bool walked;
};

enum holding { NOT_ASKED, NOT_WANTED, HELD, UNREAD };

static bool reading_at(const struct shelf *shelf, size_t index, struct ibis_reading *reading)
{
    if (!shelf->walked)
        return ibis_store_at(shelf->port, shelf->name, index, reading);
    *reading = ibis_store_get(shelf->fabric, shelf->port, shelf->name, 0);
    return index == 0 && (reading->data != NULL || reading->cause != IBIS_GAP_UNREAD);
}

/* That a node lacks an attribute, or has an empty table, is knowledge too. */
static enum holding holding_of(const struct shelf *shelf)
{
    struct ibis_reading reading;
    size_t count = 0;
    for (; reading_at(shelf, count, &reading); count++)
        if (reading.data == NULL && reading.cause != IBIS_GAP_UNSUPPORTED)
            return UNREAD;
    if (count > 0)
        return HELD;
    /* The walk asks for FDR10 only at need. */
    if (!shelf->port->present || shelf->walked)
        return NOT_WANTED;
    if (shelf->subject == NULL)
        return NOT_ASKED;
    if (!ibis_subject_sweeps(shelf->subject, shelf->port) ||
        ibis_subject_holder(shelf->fabric, shelf->subject, shelf->port) != shelf->port)
        return NOT_WANTED;
    const struct ibis_extent extent =
        ibis_subject_extent(shelf->fabric, shelf->subject, shelf->port);
    return extent.missing == IBIS_NO_PREMISE && extent.count == 0 ? HELD : NOT_ASKED;
}

/* Whether both were read. If either was meant to be and was not, reports that. */
static bool both_held(const struct ibis_comparison *comparison, const struct shelf *before,
                      const struct shelf *after)
{
    const enum holding a = holding_of(before), b = holding_of(after);
    if ((a == b && a != UNREAD) || a == NOT_WANTED || b == NOT_WANTED)
        return a == HELD && b == HELD;
    const struct ibis_difference difference = {
        a == UNREAD || (a == NOT_ASKED && b == HELD) ? IBIS_UNREAD_BEFORE : IBIS_UNREAD_AFTER,
        before->port, .after = after->port};
    comparison->found(comparison->context, &difference);
    return false;
}

static bool same_readings(const struct shelf *before, const struct shelf *after,
                          const uint8_t *mask, size_t mask_size)
{
    struct ibis_reading a, b;
    for (size_t index = 0;; index++) {
        const bool more = reading_at(before, index, &a);
        if (more != reading_at(after, index, &b))
            return false;
        if (!more)
            return true;
        if (a.modifier != b.modifier || a.size != b.size || (a.data == NULL) != (b.data == NULL))
            return false;
        for (size_t i = 0; a.data != NULL && b.data != NULL && i < a.size; i++)
            if (((a.data[i] ^ b.data[i]) & ~(i < mask_size ? mask[i] : 0)) != 0)
                return false;
    }
}

void ibis_compare_readings(const struct ibis_comparison *comparison, const char *name,
                           const uint8_t *mask, size_t mask_size)
{
    const struct ibis_term *walked = ibis_term_find(ibis_walked_attributes, name);
    const bool of_node = walked != NULL && walked->code != IBIS_PortInfo_ID &&
                         walked->code != IBIS_MlnxExtPortInfo_ID;
    struct ibis_subject subject;
    struct ibis_error ignored;
    const bool known = ibis_subject_named(comparison->registry, name, &subject, &ignored);
    struct shelf before = {comparison->before, NULL, name, known ? &subject : NULL, walked != NULL};
    struct shelf after = before;
    after.fabric = comparison->after;
    for (size_t i = 0; i < comparison->before->node_count; i++) {
        const struct ibis_node *node = comparison->before->nodes[i];
        for (unsigned number = 0; number <= (of_node ? 0U : node->port_count); number++) {
            before.port = &node->ports[number];
            after.port = ibis_partner(comparison->successors, before.port);
            if (after.port != NULL && both_held(comparison, &before, &after) &&
                !same_readings(&before, &after, mask, mask_size))
                comparison->found(comparison->context,
                                  &(struct ibis_difference){IBIS_OTHER_READING, before.port,
                                                            .after = after.port});
        }
    }
}

struct routes {
    uint16_t old_lids[LIDS]; /* by present LID; 0 where the destination is not in both */
    uint8_t before[LIDS], after[LIDS];
};

static void pair_destinations(const struct ibis_comparison *comparison, uint16_t *old_lids)
{
    const bool by_lid = comparison->before->source == IBIS_FROM_TABLES ||
                        comparison->after->source == IBIS_FROM_TABLES;
    for (uint32_t lid = 0; by_lid && lid < LIDS; lid++)
        old_lids[lid] = (uint16_t)lid;
    for (size_t i = 0; !by_lid && i < comparison->before->node_count; i++) {
        const struct ibis_node *node = comparison->before->nodes[i];
        for (unsigned number = 0; number <= (node->type == IBIS_SWITCH ? 0U : node->port_count);
             number++) {
            const struct ibis_node_port *a = &node->ports[number];
            const struct ibis_node_port *b = ibis_partner(comparison->successors, a);
            if (b == NULL || !ibis_lid_is_assigned(a->lid) || !ibis_lid_is_assigned(b->lid))
                continue;
            for (int32_t n = 0; n < 1 << MIN(a->lmc, b->lmc) && MAX(a->lid, b->lid) + n < LIDS; n++)
                old_lids[b->lid + n] = (uint16_t)(a->lid + n);
        }
    }
}

/* LIDs above the switch's top get no route. */
static void unfold(const struct ibis_node *node, uint8_t exits[LIDS])
{
    struct ibis_reading block;
    size_t count = 0;
    memset(exits, NO_ROUTE, LIDS);
    for (size_t i = 0; ibis_store_at(node->ports, unicast, i, &block); i++)
        if (block.size == IBIS_SMP_DATA_SIZE && block.modifier < LIDS / block.size) {
            memcpy(exits + block.modifier * block.size, block.data, block.size);
            count = (block.modifier + 1) * block.size;
        }
    if (node->has_switch_info)
        count = MIN(count, ibis_get(node->switch_info, IBIS_SwitchInfo_LinearFDBTop) + 1);
    memset(exits + count, NO_ROUTE, LIDS - count);
}

static void compare_tables(const struct ibis_comparison *comparison, struct routes *routes,
                           const struct ibis_node *before, const struct ibis_node *after)
{
    struct ibis_difference difference = {IBIS_OTHER_READING, before->ports, .after = after->ports};
    size_t changes = 0;
    unfold(before, routes->before);
    unfold(after, routes->after);
    for (uint32_t lid = 1; lid < LIDS; lid++) {
        const uint8_t was = routes->before[routes->old_lids[lid]], now = routes->after[lid];
        if (routes->old_lids[lid] == 0 || was == now)
            continue;
        ++*(was == NO_ROUTE   ? &difference.gained
            : now == NO_ROUTE ? &difference.lost
                              : &difference.moved);
        if (changes < IBIS_SAMPLE_LIDS)
            difference.lids[changes++] = (uint16_t)lid;
    }
    if (changes > 0)
        comparison->found(comparison->context, &difference);
}

bool ibis_compare_routes(const struct ibis_comparison *comparison, struct ibis_error *error)
{
    struct ibis_subject subject;
    if (!ibis_subject_named(NULL, unicast, &subject, error))
        return false;
    struct routes *routes = calloc(1, sizeof *routes);
    if (routes == NULL)
        return ibis_fail_memory(error);
    pair_destinations(comparison, routes->old_lids);
    for (size_t i = 0; i < comparison->before->node_count; i++) {
        const struct ibis_node *before = comparison->before->nodes[i];
        const struct ibis_node *after = comparison->successors[i];
        if (after != NULL && before->type == IBIS_SWITCH &&
            both_held(comparison,
                      &(struct shelf){comparison->before, before->ports, unicast, &subject, false},
                      &(struct shelf){comparison->after, after->ports, unicast, &subject, false}))
            compare_tables(comparison, routes, before, after);
    }
    free(routes);
    return true;
}
