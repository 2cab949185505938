#include "analysis/compare.h"

#include "fabric/lookup.h"
#include "fabric/rates.h"

#include <stdlib.h>
#include <string.h>

/* A GUID that has gained or lost a duplicate is still its first holder's. */
static struct ibis_node *same_id(const struct ibis_fabric *fabric, const struct ibis_node *node)
{
    struct ibis_node *found = ibis_lookup_id(fabric, node->guid, node->instance);
    return found != NULL || node->instance > 1
               ? found
               : ibis_lookup_id(fabric, node->guid, !node->instance);
}

static struct ibis_node *same_port_guid(const struct ibis_fabric *fabric,
                                        const struct ibis_node *node)
{
    struct ibis_matches matches = {0};
    for (unsigned number = 0; matches.count == 0 && number <= node->port_count; number++)
        if (node->ports[number].present)
            ibis_lookup_address(fabric, IBIS_BY_PORT_GUID, node->ports[number].guid, &matches);
    return matches.count > 0 ? matches.ports[0]->node : NULL;
}

/* The --ports form knows only port GUIDs, and guesses at the nodes. */
static bool has_ports_form(const struct ibis_comparison *comparison)
{
    return comparison->before->source == IBIS_FROM_PORTS ||
           comparison->after->source == IBIS_FROM_PORTS;
}

bool ibis_comparison_begin(struct ibis_comparison *comparison, struct ibis_error *error)
{
    const struct ibis_fabric *before = comparison->before, *after = comparison->after;
    struct ibis_node *(*const find)(const struct ibis_fabric *, const struct ibis_node *) =
        has_ports_form(comparison) ? same_port_guid : same_id;
    comparison->successors = calloc(before->node_count + 1, sizeof(struct ibis_node *));
    comparison->predecessors = calloc(after->node_count + 1, sizeof(struct ibis_node *));
    if (comparison->successors == NULL || comparison->predecessors == NULL)
        return ibis_fail_memory(error);
    for (size_t i = 0; i < before->node_count; i++)
        comparison->successors[i] = find(after, before->nodes[i]);
    for (size_t i = 0; i < after->node_count; i++)
        comparison->predecessors[i] = find(before, after->nodes[i]);
    return true;
}

void ibis_comparison_end(struct ibis_comparison *comparison)
{
    free(comparison->successors);
    free(comparison->predecessors);
}

struct ibis_node_port *ibis_partner(struct ibis_node *const *partners,
                                    const struct ibis_node_port *port)
{
    struct ibis_node *node = partners[port->node->position];
    return node != NULL && port->number <= node->port_count ? &node->ports[port->number] : NULL;
}

/* One fabric, with what its gaps keep from view. */
struct side {
    const struct ibis_fabric *fabric;
    struct ibis_node *const *partners;
    bool blind;               /* it has a gap that may lie anywhere */
    struct ibis_index gaps;   /* by attribute and port */
    struct ibis_index hidden; /* its nodes that the other fabric lacks, but may have missed */
    struct ibis_index paired; /* the first ends of links that have been accounted for */
};

enum { ANY_CABLE = 0 }; /* in place of an attribute: the port may have a cable that was not seen */

static uint64_t key_of(const struct ibis_node_port *port)
{
    return (uint64_t)port->node->position << 8 | port->number;
}

static bool has(const struct ibis_index *index, uint16_t tag, const struct ibis_node_port *port)
{
    return ibis_index_find(index, tag, key_of(port)) != NULL;
}

static bool mark(struct ibis_index *index, uint16_t tag, const struct ibis_node_port *port)
{
    return has(index, tag, port) || ibis_index_add(index, tag, key_of(port), NULL);
}

static bool index_gaps(struct side *side)
{
    for (size_t i = 0; i < side->fabric->gap_count; i++) {
        const struct ibis_gap *gap = &side->fabric->gaps[i];
        const bool hides =
            gap->attribute != IBIS_NodeDescription_ID && gap->attribute != IBIS_MlnxExtPortInfo_ID;
        side->blind |=
            gap->port == NULL || gap->cause == IBIS_GAP_LIMIT || gap->cause == IBIS_GAP_INTERRUPTED;
        if (gap->port != NULL && (!mark(&side->gaps, gap->attribute, gap->port) ||
                                  (hides && !mark(&side->gaps, ANY_CABLE, gap->port))))
            return false;
    }
    return true;
}

/* Whether the port has no cable only because it was not looked behind. */
static bool is_dark(const struct side *side, const struct ibis_node_port *port)
{
    if (port == NULL || port->peer != NULL)
        return false;
    if (port->has_info)
        return ibis_port_info_is_up(port->info);
    return side->blind || has(&side->gaps, ANY_CABLE, port) ||
           has(&side->gaps, ANY_CABLE, port->node->ports);
}

static bool is_hidden(const struct side *side, const struct ibis_node *node)
{
    return has(&side->hidden, 0, node->ports);
}

/* From each dark port of the other side, on through the nodes that it lacks. */
static bool find_hidden(struct side *side, const struct side *other)
{
    const struct ibis_fabric *fabric = side->fabric;
    const struct ibis_node **queue = calloc(fabric->node_count + 1, sizeof(struct ibis_node *));
    size_t count = 0;
    bool sound = queue != NULL;
    for (size_t i = 0; sound && i < fabric->node_count; i++)
        if (side->partners[i] != NULL)
            queue[count++] = fabric->nodes[i];
        else if (other->blind)
            sound = mark(&side->hidden, 0, fabric->nodes[i]->ports);
    for (size_t i = 0; sound && i < count; i++)
        for (unsigned number = 1; sound && number <= queue[i]->port_count; number++) {
            const struct ibis_node_port *port = &queue[i]->ports[number];
            const struct ibis_node *far = port->peer != NULL ? port->peer->node : NULL;
            if (far == NULL || side->partners[far->position] != NULL || is_hidden(side, far) ||
                !(side->partners[queue[i]->position] == NULL
                      ? queue[i]->type == IBIS_SWITCH
                      : is_dark(other, ibis_partner(side->partners, port))))
                continue;
            sound = mark(&side->hidden, 0, far->ports);
            queue[count++] = far;
        }
    free(queue);
    return sound;
}

/* Whether the other side has seen that this link is not there. */
static bool is_missed(const struct side *side, const struct side *other,
                      const struct ibis_node_port *first)
{
    bool in_doubt = false;
    for (int i = 0; i < 2; i++) {
        const struct ibis_node_port *end = i == 0 ? first : first->peer;
        const struct ibis_node_port *partner = ibis_partner(side->partners, end);
        if (is_dark(other, partner) || is_hidden(side, end->node))
            in_doubt = true;
        else if (partner != NULL && partner->present)
            return true;
    }
    return !in_doubt;
}

static void report(const struct ibis_comparison *comparison, enum ibis_difference_kind kind,
                   const struct ibis_node_port *before, const struct ibis_node_port *after)
{
    comparison->found(comparison->context, &(struct ibis_difference){kind, before, .after = after});
}

static void compare_nodes(const struct ibis_comparison *comparison, const struct side *before,
                          const struct side *after)
{
    for (size_t i = 0; i < before->fabric->node_count; i++)
        if (before->partners[i] == NULL && !is_hidden(before, before->fabric->nodes[i]))
            report(comparison, IBIS_NODE_LOST, ibis_node_main_port(before->fabric->nodes[i]), NULL);
    for (size_t i = 0; i < after->fabric->node_count; i++)
        if (after->partners[i] == NULL && !is_hidden(after, after->fabric->nodes[i]))
            report(comparison, IBIS_NODE_ADDED, NULL, ibis_node_main_port(after->fabric->nodes[i]));
    for (size_t i = 0; i < before->fabric->node_count; i++) {
        struct ibis_node *a = before->fabric->nodes[i], *b = before->partners[i];
        /* Text shows an unread description as an empty one. */
        if (b != NULL && a->description != NULL && b->description != NULL &&
            strcmp(a->description, b->description) != 0 &&
            !has(&before->gaps, IBIS_NodeDescription_ID, a->ports) &&
            !has(&after->gaps, IBIS_NodeDescription_ID, b->ports))
            report(comparison, IBIS_RENAMED, ibis_node_main_port(a), ibis_node_main_port(b));
    }
}

static const struct ibis_node_port *first_end(const struct ibis_node_port *port)
{
    return port == NULL || port->peer == NULL ? NULL : ibis_is_first_end(port) ? port : port->peer;
}

/* The least state of a link's ends, or 0 unless both were read. */
static uint8_t state_of(const struct ibis_node_port *port)
{
    const uint8_t near = ibis_get_byte(port->info, IBIS_PortInfo_PortState);
    const uint8_t far = ibis_get_byte(port->peer->info, IBIS_PortInfo_PortState);
    return !port->has_info || !port->peer->has_info ? 0 : near < far ? near : far;
}

static bool differ(uint32_t a, uint32_t b)
{
    return a != 0 && b != 0 && a != b;
}

static bool rates_differ(const struct side *before, const struct side *after,
                         const struct ibis_node_port *a, const struct ibis_node_port *b)
{
    /* Without the vendor's attribute, FDR10 reads as QDR. */
    const bool in_doubt = has(&before->gaps, IBIS_MlnxExtPortInfo_ID, a) ||
                          has(&before->gaps, IBIS_MlnxExtPortInfo_ID, a->peer) ||
                          has(&after->gaps, IBIS_MlnxExtPortInfo_ID, b) ||
                          has(&after->gaps, IBIS_MlnxExtPortInfo_ID, b->peer);
    const uint16_t old_speed = ibis_rate_lesser(a->speed, a->peer->speed);
    const uint16_t new_speed = ibis_rate_lesser(b->speed, b->peer->speed);
    return differ(ibis_rate_lesser(a->width, a->peer->width),
                  ibis_rate_lesser(b->width, b->peer->width)) ||
           (differ(old_speed, new_speed) &&
            !(in_doubt && ibis_rate_mbps(ibis_widths[0].code, old_speed) ==
                              ibis_rate_mbps(ibis_widths[0].code, new_speed)));
}

/* The link that joins the same two ports in the other fabric, or NULL. */
static const struct ibis_node_port *same_link(const struct side *side,
                                              const struct ibis_node_port *first)
{
    const struct ibis_node_port *near = ibis_partner(side->partners, first);
    return near != NULL && near->peer != NULL &&
                   near->peer == ibis_partner(side->partners, first->peer)
               ? first_end(near)
               : NULL;
}

/* A cable was moved if one of its ends now leads elsewhere. */
static bool follow_cable(const struct ibis_comparison *comparison, const struct side *before,
                         struct side *after, const struct ibis_node_port *first)
{
    for (int i = 0; i < 2; i++) {
        const struct ibis_node_port *now =
            first_end(ibis_partner(before->partners, i == 0 ? first : first->peer));
        if (now != NULL && !has(&after->paired, 0, now)) {
            report(comparison, IBIS_RECABLED, first, now);
            return mark(&after->paired, 0, now);
        }
    }
    if (is_missed(before, after, first))
        report(comparison, IBIS_LINK_LOST, first, NULL);
    return true;
}

/* The port after this one in the whole fabric, or the first for NULL. NULL past the last. */
static const struct ibis_node_port *next_port(const struct ibis_fabric *fabric,
                                              const struct ibis_node_port *port)
{
    if (port != NULL && port->number < port->node->port_count)
        return port + 1;
    const size_t position = port != NULL ? port->node->position + 1 : 0;
    return position < fabric->node_count ? fabric->nodes[position]->ports : NULL;
}

static bool compare_links(const struct ibis_comparison *comparison, const struct side *before,
                          struct side *after)
{
    const struct ibis_node_port *a = NULL, *b = NULL;
    while ((a = next_port(before->fabric, a)) != NULL)
        if (ibis_is_first_end(a) && same_link(before, a) == NULL &&
            !follow_cable(comparison, before, after, a))
            return false;
    while ((b = next_port(after->fabric, b)) != NULL)
        if (ibis_is_first_end(b) && same_link(after, b) == NULL && !has(&after->paired, 0, b) &&
            is_missed(after, before, b))
            report(comparison, IBIS_LINK_ADDED, NULL, b);
    while ((a = next_port(before->fabric, a)) != NULL) {
        if (!ibis_is_first_end(a) || (b = same_link(before, a)) == NULL)
            continue;
        if (rates_differ(before, after, a, b))
            report(comparison, IBIS_OTHER_RATE, a, b);
        if (differ(state_of(a), state_of(b)))
            report(comparison, IBIS_OTHER_STATE, a, b);
    }
    return true;
}

static bool knows_lmc(const struct ibis_fabric *fabric)
{
    return fabric->source == IBIS_FROM_WALK || fabric->source == IBIS_FROM_TEXT;
}

static void compare_lids(const struct ibis_comparison *comparison, const struct side *before,
                         const struct side *after)
{
    const bool with_lmc = knows_lmc(before->fabric) && knows_lmc(after->fabric);
    for (const struct ibis_node_port *a = NULL; (a = next_port(before->fabric, a)) != NULL;) {
        const struct ibis_node_port *b = ibis_partner(before->partners, a);
        if (b != NULL && (a->node->type != IBIS_SWITCH || a->number == 0) && a->lid >= 0 &&
            b->lid >= 0 && (a->lid != b->lid || (with_lmc && a->lmc != b->lmc)) &&
            !has(&before->gaps, IBIS_PortInfo_ID, a) && !has(&after->gaps, IBIS_PortInfo_ID, b))
            report(comparison, IBIS_OTHER_LID, a, b);
    }
}

bool ibis_compare_graphs(const struct ibis_comparison *comparison, struct ibis_error *error)
{
    struct side sides[2] = {{comparison->before, .partners = comparison->successors},
                            {comparison->after, .partners = comparison->predecessors}};
    bool sound = index_gaps(&sides[0]) && index_gaps(&sides[1]) &&
                 find_hidden(&sides[0], &sides[1]) && find_hidden(&sides[1], &sides[0]);
    if (sound) {
        compare_nodes(comparison, &sides[0], &sides[1]);
        sound = compare_links(comparison, &sides[0], &sides[1]);
        compare_lids(comparison, &sides[0], &sides[1]);
    }
    for (size_t i = 0; i < 2; i++) {
        ibis_index_clear(&sides[i].gaps);
        ibis_index_clear(&sides[i].hidden);
        ibis_index_clear(&sides[i].paired);
    }
    return sound || ibis_fail_memory(error);
}
