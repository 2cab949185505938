/* Programs at a port of the model, and the part that a kernel plays for them. */
#include "model/clients.h"

#include "fabric/fabric.h"
#include "model/agents.h"
#include "model/links.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AT_REQUESTER = IBIS_AT_TID_LOW - 4, DEFAULT_PARTITION = 0xffff };

/* A claim or a part, packed into one number. */
typedef uint64_t interest;
enum { ANY_REQUEST = 0, ANY_ATTRIBUTE = 0 };

struct ibis_model_client {
    struct ibis_model_client *next;
    struct model_port *port;
    ibis_model_deliver *deliver;
    void *context;
    uint16_t number;
    bool is_sm;
    interest *interests;
    size_t interest_count, interest_room;
};

static interest claim_of(uint8_t mgmt_class, uint8_t version, uint32_t oui, uint8_t method)
{
    const uint64_t vendor = ibis_class_of(mgmt_class)->has_oui ? oui & IBIS_MAX_OUI : 0;
    if (mgmt_class == 0)
        return ANY_REQUEST;
    return vendor << 24 | (uint64_t)mgmt_class << 16 | (uint64_t)version << 8 | method;
}

static interest part_of(uint8_t mgmt_class, uint16_t attribute)
{
    return UINT64_C(1) << 63 | (uint64_t)model_class_of(mgmt_class) << 16 | attribute;
}

static interest *find_interest(const struct ibis_model_client *client, interest wanted)
{
    for (size_t i = 0; i < client->interest_count; i++)
        if (client->interests[i] == wanted)
            return &client->interests[i];
    return NULL;
}

/* A claim holds for one port, and a part for the whole node. */
static struct ibis_model_client *holder(const struct model_port *port, interest wanted,
                                        bool is_part)
{
    struct ibis_model_client *client = port->node->clients;
    while (client != NULL && (!(is_part || model_same_end(client->port, model_end(port))) ||
                              find_interest(client, wanted) == NULL))
        client = client->next;
    return client;
}

static struct ibis_model_client *numbered(const struct model_node *node, uint16_t number)
{
    struct ibis_model_client *client = node->clients;
    while (client != NULL && client->number != number)
        client = client->next;
    return client;
}

static uint16_t number_of(const struct ibis_model_client *client)
{
    return client != NULL ? client->number : 0;
}

uint16_t ibis_model_requester(const struct model_flight *response)
{
    return number_of(
        numbered(response->port->node, (uint16_t)ibis_bytes_get(response->mad, AT_REQUESTER, 2)));
}

uint16_t ibis_model_claimant(const struct model_flight *request)
{
    const uint8_t *mad = request->mad;
    if (request->port->node->clients == NULL)
        return 0;
    const interest exact = claim_of(mad[IBIS_AT_CLASS], mad[IBIS_AT_CLASS_VERSION],
                                    ibis_mad_oui(mad), mad[IBIS_AT_METHOD]);
    const uint16_t number = number_of(holder(request->port, exact, false));
    return number != 0 ? number : number_of(holder(request->port, ANY_REQUEST, false));
}

uint16_t ibis_model_player(const struct model_flight *request)
{
    const uint8_t mgmt_class = request->mad[IBIS_AT_CLASS];
    const uint16_t number = number_of(
        holder(request->port, part_of(mgmt_class, ibis_mad_attribute(request->mad)), true));
    return number != 0 ? number
                       : number_of(holder(request->port, part_of(mgmt_class, ANY_ATTRIBUTE), true));
}

static struct model_port *default_port(const struct ibis_model *model, int port,
                                       struct ibis_error *error)
{
    if (model->origin != NULL)
        return port == IBIS_MODEL_ANY_PORT ? model->origin
                                           : ibis_model_find_port(model->origin->node, port, error);
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "the model has no node");
    return NULL;
}

struct ibis_model_client *ibis_model_attach(struct ibis_model *model, const char *node, int port,
                                            ibis_model_deliver *deliver, void *context,
                                            struct ibis_error *error)
{
    struct model_node *named = node != NULL ? ibis_model_find_node(model, node, error) : NULL;
    struct model_port *local = node == NULL    ? default_port(model, port, error)
                               : named != NULL ? ibis_model_find_port(named, port, error)
                                               : NULL;
    if (local == NULL)
        return NULL;
    uint64_t guid = 0;
    if (named != NULL && port == IBIS_MODEL_ANY_PORT && ibis_scan_number(node, &guid))
        for (unsigned number = 1; local->guid != guid && number <= named->port_count; number++)
            local = named->ports[number].guid == guid ? &named->ports[number] : local;

    unsigned tries = 0;
    while (++model->last_client == 0 || numbered(local->node, model->last_client) != NULL)
        if (++tries > UINT16_MAX) {
            ibis_fail_posix(error, EMFILE, "%.64s has too many clients", local->node->name);
            return NULL;
        }
    struct ibis_model_client *client = malloc(sizeof *client);
    if (client == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    *client = (struct ibis_model_client){local->node->clients, model_end(local), deliver, context,
                                         .number = model->last_client};
    return local->node->clients = client;
}

static void remove_client(struct ibis_model_client *client)
{
    struct ibis_model_client **link = &client->port->node->clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    free(client->interests);
    free(client);
}

void ibis_model_detach(struct ibis_model_client *client)
{
    struct ibis_error ignored;
    if (client == NULL)
        return;
    ibis_model_set_issm(client, false, &ignored);
    remove_client(client);
}

void ibis_model_drop_clients(struct model_node *node)
{
    for (struct ibis_model_client *client = node->clients, *next; client != NULL; client = next) {
        next = client->next;
        remove_client(client);
    }
}

void ibis_model_local_port(const struct ibis_model_client *client, struct ibis_local_port *local)
{
    const struct model_port *port = client->port;
    *local = (struct ibis_local_port){
        .ca = "model0",
        .number = port->number,
        .smi_number = port->number,
        .state = model_state(port),
        .physical_state = (uint8_t)model_field(port, IBIS_PortInfo_PortPhysicalState),
        .lmc = (uint8_t)model_field(port, IBIS_PortInfo_LMC),
        .sm_sl = (uint8_t)model_field(port, IBIS_PortInfo_MasterSMSL),
        .lid = model_lid(port),
        .sm_lid = (uint16_t)model_field(port, IBIS_PortInfo_MasterSMLID),
        .guid = port->guid,
        .gid_prefix = model_field(port, IBIS_PortInfo_GIDPrefix),
        .infiniband = true,
        .has_smi = true,
        .has_gsi = true,
    };
}

bool ibis_model_local_attribute(const struct ibis_model_client *client, uint16_t attribute,
                                uint32_t modifier, uint8_t data[IBIS_SMP_DATA_SIZE])
{
    const struct ibis_layout *layout = ibis_model_layout(IBIS_CLASS_SMP, attribute);
    uint8_t whole[MODEL_DATA_ROOM];
    if (layout == NULL ||
        ibis_model_peek(client->port, layout, IBIS_CLASS_SMP, modifier, whole) != 0)
        return false;
    memcpy(data, whole, IBIS_SMP_DATA_SIZE);
    return true;
}

bool ibis_model_has_sm(const struct model_port *port)
{
    for (const struct ibis_model_client *client = port->node->clients; client != NULL;
         client = client->next)
        if (client->is_sm && client->port == port)
            return true;
    return false;
}

bool ibis_model_set_issm(struct ibis_model_client *client, bool on, struct ibis_error *error)
{
    if (client->is_sm == on)
        return true;
    if (on && ibis_model_has_sm(client->port))
        return ibis_fail_posix(error, EAGAIN, "another program is the subnet manager at %.64s",
                               client->port->node->name);
    client->is_sm = on;
    ibis_put(client->port->info, IBIS_PortInfo_IsSM, on);
    ibis_model_trap_local_change(client->port, 0);
    return true;
}

static bool hold(struct ibis_model_client *client, interest subject, bool is_part, bool wanted,
                 struct ibis_error *error)
{
    interest *held = find_interest(client, subject);
    if (held != NULL && !wanted)
        *held = client->interests[--client->interest_count];
    if (held != NULL || !wanted)
        return true;
    if (holder(client->port, subject, is_part) != NULL)
        return ibis_fail_posix(error, EINVAL, "another program answers those requests at %.64s",
                               client->port->node->name);
    interest *interests = ibis_grow(client->interests, client->interest_count,
                                    &client->interest_room, sizeof *interests, error);
    if (interests == NULL)
        return false;
    client->interests = interests;
    interests[client->interest_count++] = subject;
    return true;
}

bool ibis_model_claim(struct ibis_model_client *client, uint8_t mgmt_class, uint8_t version,
                      uint32_t oui, uint8_t method, bool wanted, struct ibis_error *error)
{
    return hold(client, claim_of(mgmt_class, version, oui, method), false, wanted, error);
}

bool ibis_model_play(struct ibis_model_client *client, uint8_t mgmt_class, uint16_t attribute,
                     bool wanted, struct ibis_error *error)
{
    return hold(client, part_of(mgmt_class, attribute), true, wanted, error);
}

/* Why the kernel would not send this directed SMP, or NULL. */
static const char *route_fault(const struct model_port *port, const uint8_t *mad)
{
    const unsigned count = mad[IBIS_AT_HOP_COUNT], pointer = mad[IBIS_AT_HOP_POINTER];
    const bool returning = (ibis_bytes_get(mad, IBIS_AT_STATUS, 2) & IBIS_STATUS_DIRECTION) != 0;
    if (ibis_bytes_get(mad, returning ? IBIS_AT_DR_DLID : IBIS_AT_DR_SLID, 2) !=
        IBIS_PERMISSIVE_LID)
        return NULL;
    if (count > IBIS_MAX_HOPS || pointer > count + 1)
        return "the hop count or the hop pointer is too high";
    if (returning || port->node->is_switch || pointer >= count)
        return NULL;
    if (pointer != 0)
        return "an adapter cannot send from the middle of a route";
    return mad[IBIS_AT_INITIAL_PATH + 1] != port->number
               ? "a route from an adapter must start with the port that was opened"
               : NULL;
}

static const char *packet_fault(const struct model_port *port, const struct ibis_packet *packet)
{
    if (packet->length < IBIS_HEADER_SIZE + IBIS_RMPP_HEADER_SIZE)
        return "the MAD is too short";
    const uint8_t mgmt_class = packet->mad[IBIS_AT_CLASS];
    if (packet->length >
        (ibis_class_of(mgmt_class)->rmpp ? IBIS_MAX_MESSAGE + IBIS_MAD_SIZE : IBIS_MAD_SIZE))
        return "the message is too long for its class";
    if (!ibis_class_is_smp(mgmt_class) && packet->address.pkey != 0 &&
        ibis_model_partner_key(port, packet->address.pkey | 0x8000) == 0)
        return "the port is no member of that partition";
    return NULL;
}

static void address_flight(struct model_flight *flight, const struct ibis_address *address)
{
    const struct model_port *port = flight->port;
    const bool is_smp = ibis_class_is_smp(flight->mad[IBIS_AT_CLASS]);
    const uint16_t paths = (uint16_t)((1U << model_field(port, IBIS_PortInfo_LMC)) - 1);
    const uint16_t wanted = address->pkey != 0 ? address->pkey : DEFAULT_PARTITION;
    flight->slid = model_lid(port) | (address->path_bits & paths);
    flight->dlid = address->lid != 0 ? address->lid : IBIS_PERMISSIVE_LID;
    flight->sl = address->sl & 0xf;
    flight->source_qp = !is_smp;
    flight->qp = address->qp != 0 ? address->qp : !is_smp;
    flight->pkey = is_smp || ibis_model_has_pkey(port, wanted)
                       ? wanted
                       : ibis_model_partner_key(port, wanted | 0x8000);
    flight->grh = address->grh;
    ibis_bytes_set(flight->sgid, 0, 8, model_field(port, IBIS_PortInfo_GIDPrefix));
    ibis_bytes_set(flight->sgid, 8, 8, port->guid);
}

bool ibis_model_send(struct ibis_model_client *client, const struct ibis_packet *packet,
                     struct ibis_error *error)
{
    const char *fault = packet_fault(client->port, packet);
    if (fault != NULL)
        return ibis_fail_posix(error, EINVAL, "%s", fault);
    struct model_flight *flight = ibis_model_new_flight(client->port, packet->length);
    if (flight == NULL)
        return ibis_fail_memory(error);
    uint8_t *mad = memcpy(flight->mad, packet->mad, packet->length);
    if (mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED &&
        (fault = route_fault(client->port, mad)) != NULL) {
        free(flight);
        return ibis_fail_posix(error, EINVAL, "%s", fault);
    }
    /* Only a message in segments keeps a length of its own. */
    if (!ibis_class_of(mad[IBIS_AT_CLASS])->rmpp || !(mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_ACTIVE))
        flight->length = IBIS_MAD_SIZE;
    if (!ibis_mad_is_response(mad))
        ibis_bytes_set(mad, AT_REQUESTER, 2, client->number);
    address_flight(flight, &packet->address);
    return ibis_model_schedule(flight, MODEL_LEAVING, 0);
}

void ibis_model_hand_over(struct model_flight *flight)
{
    const struct ibis_model_client *client = numbered(flight->port->node, flight->client);
    if (client == NULL)
        return;
    const uint16_t paths = (uint16_t)((1U << model_field(client->port, IBIS_PortInfo_LMC)) - 1);
    struct ibis_packet packet = {
        .address = {.lid = flight->slid,
                    .pkey = flight->qp != 0 ? flight->pkey : 0,
                    .sl = flight->sl,
                    .path_bits =
                        (uint8_t)(flight->dlid == IBIS_PERMISSIVE_LID ? 0 : flight->dlid & paths),
                    .qp = flight->source_qp,
                    .grh = flight->grh},
        .mad = flight->mad,
        .length = flight->length,
    };
    if (flight->grh.present)
        memcpy(packet.address.grh.gid, flight->sgid, IBIS_GID_SIZE);
    for (size_t i = 0; i < IBIS_HEADER_SIZE; i++)
        flight->mad[i] =
            (uint8_t)((flight->mad[i] & ~flight->lies.mask[i]) | flight->lies.value[i]);
    client->deliver(client->context, &packet);
}
