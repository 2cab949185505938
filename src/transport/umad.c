#include "transport/umad_device.h"
#include "transport/umad_pkeys.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    GRACE_MS = 50,
    RMPP_RESPONSE_RETRIES = 3,
    SIMULATED_BYTES = 224, /* libumad2sim delivers no more of a MAD */
    SIMULATED_DRAIN_US = 500000,
    PROBE_MS = 200,
};

struct buffer {
    ib_user_mad_t *umad;
    size_t room;
};

struct umad {
    struct ibis_transport base;
    struct ibis_umad_device devices[IBIS_MAX_DESCRIPTORS]; /* GSI, then SMI if that is separate */
    size_t device_count;
    struct buffer out, in;
    struct ibis_pkey_table pkeys;
    int issm;
    /* On libumad2sim: requests unanswered, and the time by which the last should have been. */
    uint32_t awaited;
    int64_t awaited_until_us;
    bool awaits_client; /* one of them is for another program, such as the SA */
};

static struct ibis_umad_device *device_for(struct umad *self, uint8_t mgmt_class)
{
    return &self->devices[ibis_class_is_smp(mgmt_class) ? self->device_count - 1 : 0];
}

static bool reserve(struct buffer *buffer, size_t room, struct ibis_error *error)
{
    if (room <= buffer->room)
        return true;
    ib_user_mad_t *larger = calloc(1, sizeof *larger + room);
    if (larger == NULL)
        return ibis_fail_memory(error);
    free(buffer->umad);
    *buffer = (struct buffer){larger, room};
    return true;
}

static void refresh(struct ibis_transport *transport)
{
    struct umad *self = (struct umad *)transport;
    umad_port_t port;
    if (umad_get_port(self->devices[0].port.ca, self->devices[0].port.number, &port) < 0)
        return;
    ibis_umad_describe(&port, &transport->local);
    transport->local.smi_number = device_for(self, IBIS_CLASS_SMP)->port.number;
    transport->local.has_smi |= self->device_count > 1;
    ibis_pkeys_take(&self->pkeys, &port, ibis_monotonic_us(transport));
    umad_release_port(&port);
}

static bool put_address(struct umad *self, const struct ibis_packet *packet, ib_mad_addr_t *to,
                        struct ibis_error *error)
{
    const struct ibis_address *address = &packet->address;
    const uint32_t qp = ibis_packet_qp(packet);
    if (address->qkey != 0 && address->qkey != IBIS_GSI_QKEY && !self->devices[0].simulated)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "the kernel sends MADs only with Q_Key 0x80010000, not 0x%08" PRIx32,
                         address->qkey);
    *to = (ib_mad_addr_t){
        .qpn = htobe32(qp),
        .qkey = htobe32(qp != 0 ? IBIS_GSI_QKEY : 0),
        .lid = htobe16(ibis_packet_lid(packet)),
        .sl = address->sl,
        .path_bits = address->path_bits,
        .grh_present = address->grh.present,
        .gid_index = address->grh.gid_index,
        .hop_limit = address->grh.hop_limit,
        .traffic_class = address->grh.traffic_class,
        .flow_label = htobe32(address->grh.flow_label),
    };
    memcpy(to->gid, address->grh.gid, IBIS_GID_SIZE);
    return qp == 0 ||
           ibis_pkeys_find(&self->pkeys, address->pkey, ibis_monotonic_us(&self->base),
                           &to->pkey_index) ||
           ibis_fail(error, IBIS_FAULT_ARGUMENT, "P_Key 0x%04" PRIx16 " is not in the table of %s",
                     address->pkey, self->base.local.ca);
}

static void get_address(struct umad *self, const ib_mad_addr_t *from, struct ibis_address *address)
{
    *address = (struct ibis_address){
        .lid = be16toh(from->lid),
        .qp = be32toh(from->qpn),
        .sl = from->sl,
        .path_bits = from->path_bits,
    };
    if (address->qp != 0 && !self->devices[0].simulated)
        address->pkey =
            ibis_pkeys_at(&self->pkeys, from->pkey_index, ibis_monotonic_us(&self->base));
    if (from->grh_present) {
        address->grh = (struct ibis_grh){.present = true,
                                         .gid_index = from->gid_index,
                                         .hop_limit = from->hop_limit,
                                         .traffic_class = from->traffic_class,
                                         .flow_label = be32toh(from->flow_label)};
        memcpy(address->grh.gid, from->gid, IBIS_GID_SIZE);
    }
}

static bool report_loss_of(const struct ibis_umad_device *device, struct ibis_error *error)
{
    return ibis_fail(error, IBIS_FAULT_CLOSED,
                     device->simulated ? "the simulator behind %s is gone"
                                       : "the device %s was removed",
                     device->port.ca);
}

/* The kernel answers EINVAL to all of these. Only an SMP of hop count 0 reaches the driver. */
static const char *hint_for_invalid(const struct ibis_umad_device *device,
                                    const struct ibis_packet *packet)
{
    const uint8_t *mad = packet->mad;
    if (mad[IBIS_AT_CLASS] != IBIS_CLASS_DIRECTED)
        return packet->address.grh.present ? "; the port may have no such GID (-gidindex)"
                                           : "; the port may need a GRH (-gid)";
    const uint8_t hops = mad[IBIS_AT_HOP_COUNT];
    const bool response = ibis_mad_is_response(mad);
    if (hops > IBIS_MAX_HOPS)
        return "; a route has at most 63 hops";
    if (mad[IBIS_AT_HOP_POINTER] != (response ? hops + 1 : 0))
        return response ? "; a reply's hop pointer must be its hop count plus 1"
                        : "; a request's hop pointer must be 0";
    if (hops > 0 && mad[response ? IBIS_AT_RETURN_PATH + hops : IBIS_AT_INITIAL_PATH + 1] !=
                        device->port.number)
        return "; a route must leave by the port that was opened";
    return "; a virtual function may have no access to QP0";
}

static bool explain_send(const struct ibis_umad_device *device, const struct ibis_packet *packet,
                         int errnum, struct ibis_error *error)
{
    if (errnum == EIO || device->simulated)
        return report_loss_of(device, error);
    return ibis_fail_posix(error, errnum, "%s did not send it: %s%s", device->port.ca,
                           strerror(errnum),
                           errnum == EINVAL ? hint_for_invalid(device, packet) : "");
}

static bool is_for_ibsim(const uint8_t *mad)
{
    return mad[IBIS_AT_CLASS] == IBIS_CLASS_PERF ||
           (ibis_class_is_smp(mad[IBIS_AT_CLASS]) && ibis_mad_attribute(mad) < IBIS_SMInfo_ID) ||
           ibis_mad_attribute(mad) == IBIS_MlnxExtPortInfo_ID;
}

static bool send_packet(struct ibis_transport *transport, const struct ibis_packet *packet,
                        struct ibis_error *error)
{
    struct umad *self = (struct umad *)transport;
    struct ibis_umad_device *device = device_for(self, packet->mad[IBIS_AT_CLASS]);
    if (device->simulated) {
        const int64_t now = ibis_monotonic_us(transport);
        if (self->awaited == 0 || now > self->awaited_until_us) {
            self->awaited = 0;
            self->awaits_client = false;
            ibis_umad_device_expire_agents(device);
        }
        self->awaited += ibis_mad_is_response(packet->mad) ? 0 : 1;
        self->awaited_until_us = now + SIMULATED_DRAIN_US;
        self->awaits_client |= !is_for_ibsim(packet->mad);
    }
    const bool segmented = ibis_class_of(packet->mad[IBIS_AT_CLASS])->rmpp &&
                           (packet->mad[IBIS_AT_RMPP_FLAGS] & IBIS_RMPP_ACTIVE) != 0;
    const struct ibis_agent *agent = ibis_umad_agent_for(device, packet->mad, segmented, error);
    if (agent == NULL || !reserve(&self->out, packet->length, error) ||
        !put_address(self, packet, &self->out.umad->addr, error))
        return false;
    memcpy(umad_get_mad(self->out.umad), packet->mad, packet->length);

    /* The engine retries requests. Segments of a response only the kernel can send again. */
    const int retries = segmented && packet->timeout_ms == 0 ? RMPP_RESPONSE_RETRIES : 0;
    return umad_send(device->descriptor, (int)agent->id, self->out.umad, (int)packet->length,
                     (int)packet->timeout_ms, retries) == 0 ||
           explain_send(device, packet, errno, error);
}

/* Blanks the stray bytes that end each MAD, and makes a table that reaches them look cut. */
static void mend_simulated(struct umad *self, uint8_t *mad, struct ibis_packet *packet)
{
    memset(mad + SIMULATED_BYTES, 0, IBIS_MAD_SIZE - SIMULATED_BYTES);
    if (packet->length > SIMULATED_BYTES)
        packet->length = IBIS_MAD_SIZE;
    if (self->awaited > 0 && (packet->undelivered || ibis_mad_is_response(mad)))
        self->awaited--;
}

static int read_packet(struct umad *self, const struct ibis_umad_device *device,
                       struct ibis_packet *packet, struct ibis_error *error)
{
    int length = (int)self->in.room;
    int result = umad_recv(device->descriptor, self->in.umad, &length, 0);
    if (result == -ENOSPC) { /* the message stays queued, and length is what it needs */
        if (!reserve(&self->in, (size_t)length, error))
            return -1;
        result = umad_recv(device->descriptor, self->in.umad, &length, 0);
    }
    if (result < 0) {
        if (device->simulated || result == -EAGAIN || result == -EINTR)
            return 0;
        report_loss_of(device, error);
        return -1;
    }
    uint8_t *mad = umad_get_mad(self->in.umad);
    if (length < IBIS_MAD_SIZE)
        memset(mad + length, 0, (size_t)(IBIS_MAD_SIZE - length));
    packet->mad = mad;
    packet->length = (size_t)length;
    packet->timeout_ms = 0;
    packet->undelivered = umad_status(self->in.umad) != 0;
    get_address(self, &self->in.umad->addr, &packet->address);
    if (device->simulated)
        mend_simulated(self, mad, packet);
    return 1;
}

static int receive_packet(struct ibis_transport *transport, int64_t wait_us,
                          struct ibis_packet *packet, struct ibis_error *error)
{
    struct umad *self = (struct umad *)transport;
    int ready = 0;
    if (wait_us > 0 || self->device_count > 1) {
        const int descriptors[] = {self->devices[0].descriptor, self->devices[1].descriptor};
        ready = ibis_await_input(descriptors, self->device_count, wait_us);
    }
    return ready < 0 ? 0 : read_packet(self, &self->devices[ready], packet, error);
}

static bool claim(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error)
{
    return ibis_umad_device_claim(device_for((struct umad *)transport, service->mgmt_class),
                                  service, wanted, error);
}

/* A running subnet manager greets a new IsSM port, and libumad2sim crashes if it has no agent. */
static bool expect_greetings(struct ibis_umad_device *device, struct ibis_error *error)
{
    static const struct ibis_service greetings[] = {{IBIS_CLASS_SMP, 1, IBIS_METHOD_GET, 0},
                                                    {IBIS_CLASS_DIRECTED, 1, IBIS_METHOD_GET, 0}};
    for (size_t i = 0; device->simulated && i < 2; i++)
        if (!ibis_umad_device_claim(device, &greetings[i], true, error))
            return false;
    return true;
}

static bool set_issm(struct ibis_transport *transport, bool on, struct ibis_error *error)
{
    struct umad *self = (struct umad *)transport;
    if (!on && self->issm >= 0) {
        close(self->issm);
        self->issm = -1;
    }
    if (!on || self->issm >= 0)
        return true;
    struct ibis_umad_device *device = device_for(self, IBIS_CLASS_SMP);
    if (!expect_greetings(device, error))
        return false;
    char path[64];
    if (umad_get_issm_path(device->port.ca, device->port.number, path, sizeof path) < 0)
        return ibis_fail_posix(error, ENOENT, "%s has no issm device", device->port.ca);
    self->issm = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (self->issm >= 0)
        return true;
    return ibis_fail_posix(error, errno, "cannot open %s: %s", path,
                           errno == EAGAIN ? "a subnet manager holds it" : strerror(errno));
}

/* A Get of the local NodeInfo, with transaction id 0. */
static bool send_probe(struct ibis_transport *transport, uint64_t m_key)
{
    uint8_t mad[IBIS_MAD_SIZE];
    const struct ibis_packet packet = {{.directed = true}, mad, sizeof mad, PROBE_MS, false};
    const struct ibis_header header = {IBIS_CLASS_SMP, .method = IBIS_METHOD_GET,
                                       .attribute = IBIS_NodeInfo_ID, .key = m_key};
    struct ibis_error ignored;
    ibis_mad_build(mad, &header, &packet.address);
    return send_packet(transport, &packet, &ignored);
}

/*
 * A reply crashes libumad2sim if it comes after the close, and deadlocks it during exit. ibsim
 * answers in order, so at exit the answer to a probe spares waiting for those that never come.
 */
static void drain(struct umad *self)
{
    struct ibis_transport *transport = &self->base;
    struct ibis_error ignored;
    struct ibis_packet packet;
    const bool probed =
        self->awaited > 0 && transport->exiting && !self->awaits_client && send_probe(transport, 0);
    while (self->awaited > 0 && ibis_monotonic_us(transport) < self->awaited_until_us)
        if (receive_packet(transport, SIMULATED_DRAIN_US / 10, &packet, &ignored) == 1 && probed &&
            ibis_mad_tid(packet.mad) == 0 && ibis_mad_attribute(packet.mad) == IBIS_NodeInfo_ID)
            return;
}

static void close_port(struct ibis_transport *transport)
{
    struct umad *self = (struct umad *)transport;
    struct ibis_error ignored;
    set_issm(transport, false, &ignored);
    drain(self);
    for (size_t i = 0; i < self->device_count; i++)
        ibis_umad_device_close(&self->devices[i]);
    free(self->out.umad);
    free(self->in.umad);
    free(self->pkeys.keys);
    free(self);
}

static const struct ibis_transport_ops operations = {
    send_packet, receive_packet, claim, set_issm, refresh, ibis_monotonic_us, close_port,
};

static struct ibis_transport *open_port(const struct ibis_port_list *list,
                                        const struct ibis_local_port *port,
                                        struct ibis_error *error)
{
    struct umad *self = calloc(1, sizeof *self);
    if (self == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    const struct ibis_local_port *halves[] = {ibis_ports_partner(list, port, false),
                                              ibis_ports_partner(list, port, true)};
    self->base = (struct ibis_transport){&operations, *halves[0], .grace_ms = GRACE_MS};
    self->issm = -1;
    bool good =
        reserve(&self->out, IBIS_MAD_SIZE, error) && reserve(&self->in, IBIS_MAD_SIZE, error);
    for (size_t i = 0; good && i < (halves[0] == halves[1] ? 1 : 2); i++) {
        good = ibis_umad_device_open(&self->devices[self->device_count++], halves[i], error);
        if (!self->devices[i].simulated)
            self->base.descriptors[self->base.descriptor_count++] = self->devices[i].descriptor;
    }
    if (good && getenv("SIM_SET_ISSM") != NULL)
        good = expect_greetings(self->devices, error);
    if (!good) {
        close_port(&self->base);
        return NULL;
    }
    self->pkeys.device = &self->devices[0];
    refresh(&self->base);
    return &self->base;
}

/* A virtual function looks like any port, but its own driver refuses it SMPs. */
static bool answers_smps(struct ibis_transport *transport, uint64_t m_key)
{
    struct ibis_packet packet;
    struct ibis_error ignored;
    if (!send_probe(transport, m_key))
        return false;
    const int64_t deadline_us = ibis_monotonic_us(transport) + (int64_t)PROBE_MS * 1000;
    int received = 0; /* a signal too ends a wait */
    for (int64_t left_us = 1; received == 0 && left_us > 0;) {
        left_us = deadline_us - ibis_monotonic_us(transport);
        received = receive_packet(transport, left_us > 0 ? left_us : 0, &packet, &ignored);
    }
    return received == 1 && !packet.undelivered && ibis_mad_status(packet.mad) == 0;
}

/* Among equally good ports, the first that can send SMPs; failing that, the first. */
static struct ibis_transport *open_best(const struct ibis_port_list *list,
                                        const struct ibis_port_wish *wish, struct ibis_error *error)
{
    const struct ibis_local_port *first = ibis_ports_choose(list, wish, NULL, error);
    if (first == NULL)
        return NULL;
    const bool rivals = !wish->keyed && ibis_ports_choose(list, wish, first, error) != NULL;
    for (const struct ibis_local_port *port = first; rivals && port != NULL;
         port = ibis_ports_choose(list, wish, port, error)) {
        struct ibis_transport *transport = open_port(list, port, error);
        if (transport != NULL && answers_smps(transport, wish->m_key))
            return transport;
        if (transport != NULL)
            close_port(transport);
    }
    return open_port(list, first, error);
}

static struct ibis_transport *open_wished(const struct ibis_port_wish *wish,
                                          struct ibis_error *error)
{
    struct ibis_port_list list;
    if (!ibis_umad_list(&list, error))
        return NULL;
    struct ibis_transport *transport = open_best(&list, wish, error);
    free(list.ports);
    return transport;
}

static struct ibis_transport *open_umad(const char *const options[], struct ibis_error *error)
{
    char ca[IBIS_CA_NAME_SIZE];
    struct ibis_port_wish wish;
    return ibis_read_wish(options, ca, &wish, error) ? open_wished(&wish, error) : NULL;
}

const struct ibis_transport_kind ibis_umad_transport = {(const char *const[]){"-ca", "-guid", NULL},
                                                        open_umad};
