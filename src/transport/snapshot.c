/* A transport that answers from a saved fabric. What the file lacks fails, and is never made up. */
#include "fabric/lookup.h"
#include "fabric/routes.h"
#include "fabric/store.h"
#include "mad/carriers.h"
#include "mad/keys.h"
#include "transport/loop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SA_NO_RECORDS = 0x0300, SA_TOO_MANY = 0x0400, RMPP_LAST = 4 };

struct snapshot {
    struct ibis_transport base;
    struct ibis_transport *replies; /* a loop, as their queue */
    struct ibis_fabric *fabric;
};

#define lacks(error, ...) (ibis_fail(error, IBIS_FAULT_UNSAVED, __VA_ARGS__), false)

static const struct ibis_node_port *addressed(const struct ibis_node_port *port)
{
    return port->node->type == IBIS_SWITCH ? port->node->ports : port;
}

/* The port by which the saved tables bring a LID into its node, or NULL. */
static const struct ibis_node_port *arrival(const struct ibis_fabric *fabric,
                                            const struct ibis_node *goal, uint16_t lid)
{
    const struct ibis_node_port *at = fabric->root;
    if (at->node != goal && at->node->type != IBIS_SWITCH)
        at = at->peer;
    for (unsigned hops = 0; at != NULL && at->node != goal; hops++) {
        const struct ibis_reading block = ibis_store_get(
            fabric, at->node->ports, "LinearForwardingTable", lid / IBIS_SMP_DATA_SIZE);
        if (hops == IBIS_MAX_HOPS || block.size != IBIS_SMP_DATA_SIZE ||
            block.data[lid % IBIS_SMP_DATA_SIZE] > at->node->port_count)
            return NULL;
        at = at->node->ports[block.data[lid % IBIS_SMP_DATA_SIZE]].peer;
    }
    return at;
}

static bool enter_by_lid(const struct ibis_fabric *fabric, uint16_t lid,
                         const struct ibis_node_port **entry, struct ibis_error *error)
{
    struct ibis_matches matches;
    ibis_lookup_address(fabric, IBIS_BY_LID, lid, &matches);
    if (matches.count != 1)
        return lacks(error, "%s in the snapshot has that LID",
                     matches.count == 0 ? "no port" : "more than one port");
    const struct ibis_node_port *owner = matches.ports[0];
    const struct ibis_node_port *way = arrival(fabric, owner->node, lid);
    const struct ibis_reading seen = ibis_store_get(fabric, owner, "EntryPort", 0);
    const bool follows = seen.size != 1 && way != NULL && addressed(way)->lid == owner->lid;
    /* If neither the switch nor the tables have told, it enters as the walk did. */
    const uint8_t number =
        seen.size == 1 ? *seen.data : ibis_get_byte(owner->node->info, IBIS_NodeInfo_LocalPortNum);
    *entry = follows ? way
             : owner->node->type == IBIS_SWITCH
                 ? &owner->node->ports[MIN(number, owner->node->port_count)]
                 : owner;
    return true;
}

/* Leaves `entry` NULL where the walk met silence or a refusal, and says which in `gap`. */
static bool enter_by_route(const struct ibis_fabric *fabric, const uint8_t *mad,
                           const struct ibis_node_port **entry, struct ibis_reading *gap,
                           struct ibis_error *error)
{
    const unsigned hops = MIN(mad[IBIS_AT_HOP_COUNT], IBIS_MAX_HOPS);
    for (unsigned hop = 1; hop <= hops; hop++) {
        const struct ibis_node *node = (*entry)->node;
        const uint8_t number = mad[IBIS_AT_INITIAL_PATH + hop];
        const bool leaves = number <= node->port_count &&
                            (node->type == IBIS_SWITCH || (hop == 1 && number == (*entry)->number));
        if (leaves && (*entry = node->ports[number].peer) != NULL)
            continue;
        for (size_t i = 0; leaves && hop == hops && i < fabric->gap_count; i++)
            if (fabric->gaps[i].port == &node->ports[number] &&
                fabric->gaps[i].attribute == IBIS_NodeInfo_ID) {
                gap->cause = fabric->gaps[i].cause;
                gap->status =
                    ibis_mad_attribute(mad) == IBIS_NodeInfo_ID ? fabric->gaps[i].status : 0;
                return true;
            }
        return lacks(error, "the snapshot has no link for hop %u of that route", hop);
    }
    return true;
}

/* Whether each index that a fabric does not tell apart has its usual value, as when it was saved.
 */
static bool has_usual_indexes(const struct ibis_layout *layout, const uint8_t *data)
{
    for (const struct ibis_modifier *part = layout->modifiers;
         part < layout->modifiers + layout->modifier_count; part++)
        if (part->field != NULL && part->held_width == 0 && part != ibis_port_modifier(layout) &&
            ibis_bits_get(data, part->field->offset, part->width) != part->preset)
            return false;
    return true;
}

/* Any field of a vendor's Get may choose what the answer is about. */
static bool asks_as_saved(const struct ibis_layout *layout, const uint8_t *data)
{
    static const uint8_t zeros[IBIS_MAD_SIZE];
    uint8_t rest[IBIS_MAD_SIZE];
    memcpy(rest, data, layout->size);
    ibis_keys_clear(layout, rest, layout->size);
    for (size_t i = 0; i < layout->modifier_count; i++)
        if (layout->modifiers[i].field != NULL)
            ibis_bits_set(rest, layout->modifiers[i].field->offset, layout->modifiers[i].width, 0);
    return has_usual_indexes(layout, data) &&
           (layout->built_in || memcmp(rest, zeros, layout->size) == 0);
}

/* Several layouts may describe one attribute, and it is held under the name of one. */
static const struct ibis_layout *look_up(const struct snapshot *self, const uint8_t *mad,
                                         const struct ibis_node_port *entry,
                                         struct ibis_reading *reading)
{
    const uint8_t mgmt_class = mad[IBIS_AT_CLASS];
    const struct ibis_layout *layout = self->base.registry->newest;
    for (; layout != NULL; layout = layout->older) {
        const uint8_t version =
            layout->version ? layout->version : ibis_class_of(mgmt_class)->version;
        if (!ibis_layout_describes(layout, mgmt_class, ibis_mad_attribute(mad),
                                   ibis_mad_oui(mad)) ||
            mad[IBIS_AT_CLASS_VERSION] != version)
            continue;
        const uint8_t *data = mad + ibis_layout_data_offset(layout, mgmt_class);
        if (mgmt_class != IBIS_CLASS_SA && !asks_as_saved(layout, data))
            continue;
        char name[IBIS_STORED_NAME_SIZE];
        int number;
        const uint32_t modifier = ibis_store_modifier_of(
            layout, (uint32_t)ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4), data, &number);
        /* An adapter has its tables at the port that is entered, and takes port 0 for that too. */
        const bool is_table = layout->id == IBIS_P_KeyTable_ID ||
                              layout->id == IBIS_SLtoVLMappingTable_ID ||
                              layout->id == IBIS_VLArbitrationTable_ID;
        if (number < 0 || (entry->node->type != IBIS_SWITCH && ibis_class_is_smp(mgmt_class) &&
                           (number == 0 || is_table)))
            number = addressed(entry)->number;
        if (number > entry->node->port_count)
            continue;
        ibis_store_name_of(layout, mgmt_class, name);
        *reading = ibis_store_get(self->fabric,
                                  mgmt_class == IBIS_CLASS_SA ? self->fabric->root
                                                              : &entry->node->ports[number],
                                  name, modifier);
        if (reading->data != NULL || reading->cause != IBIS_GAP_UNREAD)
            break;
    }
    return layout;
}

/* These fields tell how the request came in, which need not be how the walk did. */
static void name_entry(uint8_t *data, uint16_t attribute, const struct ibis_node_port *entry)
{
    if (attribute == IBIS_NodeInfo_ID) {
        ibis_put(data, IBIS_NodeInfo_LocalPortNum, entry->number);
        ibis_put(data, IBIS_NodeInfo_PortGUID, addressed(entry)->guid);
    } else if (attribute == IBIS_PortInfo_ID) {
        ibis_put(data, IBIS_PortInfo_LocalPortNum, entry->number);
    }
}

static bool deliver(struct snapshot *self, const struct ibis_packet *request, uint8_t *mad,
                    size_t length, uint16_t status, struct ibis_error *error)
{
    struct ibis_packet reply = {request->address, mad, .length = length};
    reply.address.lid = ibis_packet_lid(request);
    reply.address.qp = ibis_packet_qp(request);
    ibis_mad_make_response(mad, status);
    return ibis_loop_inject(self->replies, &reply, 0, error);
}

/* An SA compares its other components by rules of their own, which a file cannot stand in for. */
static bool compared_bits(const struct ibis_layout *layout, uint64_t components, uint8_t *mask)
{
    for (const struct ibis_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        if (field->component >= IBIS_NO_COMPONENT || (components >> field->component & 1) == 0 ||
            field->count > 0 || field->type == IBIS_TYPE_LAYOUT ||
            strstr(field->name.text, "Selector") || strstr(field->name.text, "CapabilityMask"))
            continue;
        for (uint32_t bit = 0; bit < field->width; bit++)
            ibis_bits_set(mask, field->offset + bit, 1, 1);
        components &= ~(UINT64_C(1) << field->component);
    }
    return components == 0;
}

static bool answer_query(struct snapshot *self, const struct ibis_packet *request,
                         const struct ibis_layout *layout, const struct ibis_reading *table,
                         struct ibis_error *error)
{
    const size_t first = ibis_layout_data_offset(layout, IBIS_CLASS_SA);
    const size_t size = layout->size, stride = (size + 7) / 8 * 8;
    uint8_t mask[IBIS_MAD_SIZE] = {0};
    if (!compared_bits(layout, ibis_bytes_get(request->mad, IBIS_AT_SA_COMPONENTS, 8), mask))
        return lacks(error, "a snapshot cannot choose records by those fields");
    uint8_t *mad = calloc(1, IBIS_MAD_SIZE + table->size / size * stride);
    if (mad == NULL)
        return ibis_fail_memory(error);
    memcpy(mad, request->mad, first);
    size_t count = 0;
    for (size_t at = 0; at + size <= table->size; at += size) {
        uint8_t unlike = 0;
        for (size_t i = 0; i < size && first + i < IBIS_MAD_SIZE; i++)
            unlike |= (table->data[at + i] ^ request->mad[first + i]) & mask[i];
        if (unlike == 0)
            memcpy(mad + first + count++ * stride, table->data + at, size);
    }
    ibis_bytes_set(mad, IBIS_AT_SA_RECORD_SIZE, 2, stride / 8);
    const bool one = request->mad[IBIS_AT_METHOD] == IBIS_METHOD_GET;
    if (!one) {
        ibis_mad_start_rmpp(mad);
        mad[IBIS_AT_RMPP_FLAGS] |= RMPP_LAST;
    }
    const uint16_t status = !one || count == 1 ? 0 : count == 0 ? SA_NO_RECORDS : SA_TOO_MANY;
    const bool sent =
        deliver(self, request, mad, one ? IBIS_MAD_SIZE : first + count * stride, status, error);
    free(mad);
    return sent;
}

/* Silence and refusals happen again as they did. */
static bool repeat_gap(struct snapshot *self, const struct ibis_packet *request, uint8_t *mad,
                       const struct ibis_reading *gap, struct ibis_error *error)
{
    if (gap->status != 0)
        return deliver(self, request, mad, IBIS_MAD_SIZE, gap->status, error);
    if (gap->cause == IBIS_GAP_TIMEOUT) {
        struct ibis_packet lost = *request;
        lost.undelivered = true;
        return ibis_loop_inject(self->replies, &lost, 0, error);
    }
    return lacks(error, "the snapshot does not hold it%s",
                 gap->cause == IBIS_GAP_UNREAD        ? ""
                 : gap->cause == IBIS_GAP_UNSUPPORTED ? ": the node claimed not to have it"
                                                      : ": it could not be read at the time");
}

static bool answer_register(struct snapshot *self, const struct ibis_packet *request, uint8_t *mad,
                            const struct ibis_node_port *entry, const struct ibis_cargo *cargo,
                            struct ibis_error *error)
{
    const struct ibis_layout *layout = ibis_register_with_id(self->base.registry, cargo->id);
    struct ibis_reading reading = {.cause = IBIS_GAP_UNREAD};
    uint8_t index[IBIS_MAX_REGISTER] = {0};
    memcpy(index, mad + cargo->start, cargo->room);
    /* Only the blocks that hold a field were read. */
    if (layout != NULL && has_usual_indexes(layout, index) &&
        (size_t)cargo->block * IBIS_REGISTER_BLOCK_SIZE <
            ibis_register_extent(layout, index, NULL)) {
        int number;
        const uint32_t modifier = ibis_store_modifier_of(layout, 0, index, &number);
        if (number < 0)
            number = addressed(entry)->number;
        if (number <= entry->node->port_count)
            reading = ibis_store_get(self->fabric, &entry->node->ports[number], layout->name.text,
                                     modifier);
    }
    if (layout == NULL || reading.data == NULL)
        return repeat_gap(self, request, mad, &reading, error);
    if (reading.size < layout->size)
        return lacks(error, "the snapshot holds only %zu bytes of it", reading.size);
    const uint16_t status = ibis_carrier_answer(mad, reading.data, reading.size, 0);
    return deliver(self, request, mad, IBIS_MAD_SIZE, status, error);
}

static bool send_packet(struct ibis_transport *transport, const struct ibis_packet *packet,
                        struct ibis_error *error)
{
    struct snapshot *self = (struct snapshot *)transport;
    uint8_t mad[IBIS_MAD_SIZE] = {0};
    memcpy(mad, packet->mad, MIN(packet->length, sizeof mad));
    const uint8_t mgmt_class = mad[IBIS_AT_CLASS], method = mad[IBIS_AT_METHOD];
    const uint16_t lid = ibis_packet_lid(packet);
    const struct ibis_node_port *entry = self->fabric->root;
    struct ibis_reading reading = {.cause = IBIS_GAP_UNREAD};
    struct ibis_cargo cargo;
    const bool is_register = ibis_carrier_open(mad, &cargo) && cargo.query;
    if (mad[IBIS_AT_BASE_VERSION] != 1 ||
        (method != IBIS_METHOD_GET && !is_register &&
         (mgmt_class != IBIS_CLASS_SA || method != IBIS_METHOD_GET_TABLE)))
        return repeat_gap(self, packet, mad, &reading, error);
    if ((lid != IBIS_PERMISSIVE_LID && !enter_by_lid(self->fabric, lid, &entry, error)) ||
        (mgmt_class == IBIS_CLASS_DIRECTED &&
         !enter_by_route(self->fabric, mad, &entry, &reading, error)))
        return false;
    if (is_register && entry != NULL)
        return answer_register(self, packet, mad, entry, &cargo, error);
    const struct ibis_layout *layout = entry != NULL ? look_up(self, mad, entry, &reading) : NULL;
    if (layout == NULL || reading.data == NULL)
        return repeat_gap(self, packet, mad, &reading, error);
    if (mgmt_class == IBIS_CLASS_SA && layout->id != IBIS_ClassPortInfo_ID)
        return answer_query(self, packet, layout, &reading, error);
    const size_t first = ibis_layout_data_offset(layout, mgmt_class);
    const size_t room = ibis_class_is_smp(mgmt_class) ? IBIS_SMP_DATA_SIZE : sizeof mad - first;
    if (reading.size < layout->size)
        return lacks(error, "the snapshot holds only %zu bytes of it", reading.size);
    memset(mad + first, 0, room);
    memcpy(mad + first, reading.data, MIN(reading.size, room));
    if (ibis_class_is_smp(mgmt_class))
        name_entry(mad + first, layout->id, entry);
    return deliver(self, packet, mad, sizeof mad, 0, error);
}

static int receive_packet(struct ibis_transport *transport, int64_t wait_us,
                          struct ibis_packet *packet, struct ibis_error *error)
{
    struct ibis_transport *replies = ((struct snapshot *)transport)->replies;
    return replies->ops->receive(replies, wait_us, packet, error);
}

static bool claim(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error)
{
    (void)transport, (void)service;
    return !wanted || lacks(error, "no request or trap arrives from a snapshot");
}

static bool set_issm(struct ibis_transport *transport, bool on, struct ibis_error *error)
{
    return !on || ibis_fail(error, IBIS_FAULT_READONLY, "%s", transport->never_writes);
}

static void refresh(struct ibis_transport *transport)
{
    const struct ibis_node_port *port = addressed(((struct snapshot *)transport)->fabric->root);
    const uint8_t *info = port->info;
    transport->local = (struct ibis_local_port){
        "snapshot",
        port->number,
        port->number,
        ibis_get_byte(info, IBIS_PortInfo_PortState),
        ibis_get_byte(info, IBIS_PortInfo_PortPhysicalState),
        port->lmc,
        ibis_get_byte(info, IBIS_PortInfo_MasterSMSL),
        (uint16_t)ibis_get(info, IBIS_PortInfo_LID),
        (uint16_t)ibis_get(info, IBIS_PortInfo_MasterSMLID),
        port->guid,
        ibis_get(info, IBIS_PortInfo_GIDPrefix),
        .infiniband = true,
        .has_smi = true,
        .has_gsi = true,
    };
}

static void close_port(struct ibis_transport *transport)
{
    struct snapshot *self = (struct snapshot *)transport;
    if (self->replies != NULL)
        self->replies->ops->close(self->replies);
    ibis_fabric_free(self->fabric);
    free(self);
}

static const struct ibis_transport_ops operations = {
    send_packet, receive_packet, claim, set_issm, refresh, ibis_monotonic_us, close_port,
};

static bool load(struct snapshot *self, const char *path, struct ibis_error *error)
{
    if (path == NULL)
        return ibis_refuse(error, "the transport snapshot needs -from FILE");
    const struct ibis_fabric *fabric = self->fabric = ibis_fabric_load(path, error);
    if (fabric == NULL)
        return ibis_fail_within(error, "\"%.200s\": ", path);
    return (fabric->root != NULL && fabric->root_route.hops == 0 && fabric->root->node->has_info) ||
           ibis_refuse(error,
                       "\"%.200s\" cannot answer requests, as it holds no attributes of the local "
                       "port; give it to a verb's -fabric, or to --model",
                       path);
}

static struct ibis_transport *open_snapshot(const char *const options[], struct ibis_error *error)
{
    struct snapshot *self = calloc(1, sizeof *self);
    if (self == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    self->base.ops = &operations;
    self->base.registry = &ibis_built_in;
    self->base.never_writes = "a snapshot cannot be changed; to try a change, use --model=SNAPSHOT";
    if (!load(self, ibis_option_value(options, "-from", NULL), error) ||
        (self->replies = ibis_loop_open(&(struct ibis_loop_options){0}, error)) == NULL) {
        close_port(&self->base);
        return NULL;
    }
    refresh(&self->base);
    return &self->base;
}

const struct ibis_transport_kind ibis_snapshot_transport = {(const char *const[]){"-from", NULL},
                                                            open_snapshot};
