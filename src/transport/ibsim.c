#include "transport/transport.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAGIC UINT32_C(0xdeadbeef)

enum { CONTROL_DATA = 64, NODE_NAME_SIZE = 32, SOCKET_NAME_SIZE = 64, PATIENCE_S = 10 };
enum { FAILURE = 0, CONNECT = 1, DISCONNECT = 2, NODE_INFO = 7, PORT_INFO = 8, SET_ISSM = 9 };

struct attachment {
    uint32_t id, qp, listener;
    char node[NODE_NAME_SIZE];
};

/* In host order. */
struct control {
    uint32_t magic, slot, type, length;
    union {
        uint8_t bytes[CONTROL_DATA];
        uint32_t flag;
        struct attachment attachment;
    } data;
};

/* Big-endian. */
struct datagram {
    uint16_t dlid, pad_dlid, slid, pad_slid;
    uint32_t destination_qp, source_qp, status;
    uint64_t length;
    uint8_t mad[IBIS_MAD_SIZE];
};

struct link {
    int control, data;
    uint32_t slot;
    bool attached, listener;
};

struct ibsim {
    struct ibis_transport base;
    struct link link;
    bool issm;
    char socket_name[SOCKET_NAME_SIZE], node[NODE_NAME_SIZE];
    struct datagram in;
};

/* An abstract address, whose length includes the trailing NUL. A negative number adds none. */
static int attach_socket(int (*action)(int, const struct sockaddr *, socklen_t), int descriptor,
                         const char *base, const char *role, int64_t number)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char digits[24] = "";
    if (number >= 0)
        snprintf(digits, sizeof digits, "%" PRId64, number);
    const int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s:%s%s", base, role, digits);
    return action(descriptor, (const struct sockaddr *)&address,
                  (socklen_t)(offsetof(struct sockaddr_un, sun_path) + (size_t)length + 2));
}

/* glibc's own take a transparent union, which has no function pointer type in ISO C. */
static int bind_to(int descriptor, const struct sockaddr *address, socklen_t length)
{
    return bind(descriptor, address, length);
}

static int connect_to(int descriptor, const struct sockaddr *address, socklen_t length)
{
    return connect(descriptor, address, length);
}

static bool ask(const struct link *link, uint32_t type, struct control *message)
{
    message->magic = MAGIC;
    message->slot = link->slot;
    message->type = type;
    message->length = CONTROL_DATA;
    if (TEMP_FAILURE_RETRY(send(link->control, message, sizeof *message, 0)) < 0 ||
        TEMP_FAILURE_RETRY(recv(link->control, message, sizeof *message, 0)) < 0)
        return false;
    errno = EBUSY;
    return message->type != FAILURE;
}

static void hang_up(struct link *link)
{
    struct control message = {0};
    if (link->attached) {
        /* ibsim stalls while its replies to us lie unread. */
        shutdown(link->data, SHUT_RD);
        while (recv(link->data, &message, sizeof message, MSG_DONTWAIT) > 0)
            continue;
        ask(link, DISCONNECT, &message);
    }
    if (link->control >= 0)
        close(link->control);
    if (link->data >= 0)
        close(link->data);
}

static int new_socket(void)
{
    const struct timeval patience = {.tv_sec = PATIENCE_S};
    const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0) {
        setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    }
    return descriptor;
}

static bool handshake(const struct ibsim *self, struct link *link)
{
    if (link->control < 0 || link->data < 0)
        return false;
    /* Above every process id, which is the number that libumad2sim takes. */
    const uint32_t step = UINT32_C(1) << 22;
    uint32_t id = (uint32_t)getpid() + step;
    while (attach_socket(bind_to, link->control, self->socket_name, "ctl", id) < 0)
        if (errno != EADDRINUSE || (id += step) > INT32_MAX)
            return false;
    struct control message = {.data.attachment = {.id = id, .listener = link->listener}};
    memcpy(message.data.attachment.node, self->node, NODE_NAME_SIZE);
    if (attach_socket(connect_to, link->control, self->socket_name, "ctl", -1) < 0 ||
        attach_socket(bind_to, link->data, self->socket_name, "in", id) < 0 ||
        !ask(link, CONNECT, &message))
        return false;
    link->slot = message.data.attachment.id;
    link->attached = true;
    return attach_socket(connect_to, link->data, self->socket_name, "out", link->slot) == 0;
}

static bool dial(const struct ibsim *self, bool listener, struct link *link,
                 struct ibis_error *error)
{
    *link = (struct link){new_socket(), new_socket(), .listener = listener};
    if (handshake(self, link))
        return true;
    const int errnum = errno;
    hang_up(link);
    if (errnum == EBUSY)
        return ibis_fail_posix(error, errnum,
                               "ibsim refused to attach at %s%s: the node is unknown, %sor all 10 "
                               "client slots are taken",
                               self->node[0] != '\0' ? "node " : "its first node", self->node,
                               listener ? "a subnet manager or another port listens there, " : "");
    return ibis_fail_posix(error, errnum, "no ibsim answers on socket \"%s\": %s",
                           self->socket_name, strerror(errnum));
}

static void refresh(struct ibis_transport *transport)
{
    const struct ibsim *self = (const struct ibsim *)transport;
    struct control node = {0}, port = {0};
    if (!ask(&self->link, NODE_INFO, &node) || !ask(&self->link, PORT_INFO, &port))
        return;
    const uint8_t *node_info = node.data.bytes, *port_info = port.data.bytes;
    const bool is_switch =
        ibis_get(node_info, IBIS_NodeInfo_NodeType) == IBIS_NodeInfo_NodeType_Switch;
    const uint8_t number = is_switch ? 0 : ibis_get_byte(port_info, IBIS_PortInfo_LocalPortNum);
    transport->local = (struct ibis_local_port){
        .ca = "ibsim0",
        .number = number,
        .smi_number = number,
        .guid = ibis_get(node_info, IBIS_NodeInfo_NodeGUID) + number, /* as ibsim derives it */
        .gid_prefix = ibis_get(port_info, IBIS_PortInfo_GIDPrefix),
        .lid = (uint16_t)ibis_get(port_info, IBIS_PortInfo_LID),
        .sm_lid = (uint16_t)ibis_get(port_info, IBIS_PortInfo_MasterSMLID),
        .state = ibis_get_byte(port_info, IBIS_PortInfo_PortState),
        .physical_state = ibis_get_byte(port_info, IBIS_PortInfo_PortPhysicalState),
        .lmc = ibis_get_byte(port_info, IBIS_PortInfo_LMC),
        .sm_sl = ibis_get_byte(port_info, IBIS_PortInfo_MasterSMSL),
        .infiniband = true,
        .has_smi = true,
        .has_gsi = true,
    };
}

static bool report_loss(const struct ibsim *self, struct ibis_error *error)
{
    return ibis_fail(error, IBIS_FAULT_CLOSED, "the simulator on socket \"%s\" is gone: %s",
                     self->socket_name, errno == EAGAIN ? "it does not answer" : strerror(errno));
}

static bool send_packet(struct ibis_transport *transport, const struct ibis_packet *packet,
                        struct ibis_error *error)
{
    const struct ibsim *self = (const struct ibsim *)transport;
    if (packet->length > IBIS_MAD_SIZE)
        return ibis_fail_posix(error, EMSGSIZE, "ibsim has no RMPP, so it carries only 256 bytes");
    const uint16_t lid = ibis_packet_lid(packet);
    const uint32_t qp = ibis_packet_qp(packet);
    struct datagram out;
    memset(&out, 0, sizeof out);
    out.dlid = htobe16(lid);
    out.slid = lid == IBIS_PERMISSIVE_LID ? IBIS_PERMISSIVE_LID : 0;
    out.destination_qp = htobe32(qp);
    out.source_qp = htobe32(qp != 0 ? 1 : 0);
    out.length = htobe64(packet->length);
    memcpy(out.mad, packet->mad, packet->length);
    return TEMP_FAILURE_RETRY(send(self->link.data, &out, sizeof out, 0)) >= 0 ||
           report_loss(self, error);
}

static int receive_packet(struct ibis_transport *transport, int64_t wait_us,
                          struct ibis_packet *packet, struct ibis_error *error)
{
    struct ibsim *self = (struct ibsim *)transport;
    if (wait_us > 0 && ibis_await_input(&self->link.data, 1, wait_us) < 0)
        return 0;
    const ssize_t size = recv(self->link.data, &self->in, sizeof self->in, MSG_DONTWAIT);
    if (size < 0 && errno != EAGAIN && errno != EINTR) {
        report_loss(self, error);
        return -1;
    }
    if (size != (ssize_t)sizeof self->in)
        return 0;
    const uint64_t stated = be64toh(self->in.length);
    const size_t length = stated < IBIS_MAD_SIZE ? stated : IBIS_MAD_SIZE;
    memset(self->in.mad + length, 0, IBIS_MAD_SIZE - length);
    *packet = (struct ibis_packet){
        .address = {.lid = be16toh(self->in.slid), .qp = be32toh(self->in.source_qp)},
        .mad = self->in.mad,
        .length = length,
        .undelivered = self->in.status != 0,
    };
    return 1;
}

/* ibsim hands requests only to a client that asked for them when it attached. */
static bool become_listener(struct ibsim *self, struct ibis_error *error)
{
    struct link fresh;
    if (self->link.listener)
        return true;
    if (!dial(self, true, &fresh, error))
        return false;
    hang_up(&self->link);
    self->link = fresh;
    self->base.descriptors[0] = fresh.data;
    return true;
}

static bool claim(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error)
{
    (void)service;
    return !wanted || become_listener((struct ibsim *)transport, error);
}

static bool set_issm(struct ibis_transport *transport, bool on, struct ibis_error *error)
{
    struct ibsim *self = (struct ibsim *)transport;
    struct control message = {.data.flag = on};
    if (!ask(&self->link, SET_ISSM, &message))
        return ibis_fail_posix(error, errno, "ibsim refused IsSM: a subnet manager holds it");
    self->link.listener = self->issm = on;
    return true;
}

static void close_port(struct ibis_transport *transport)
{
    struct ibsim *self = (struct ibsim *)transport;
    struct ibis_error ignored;
    if (self->issm) /* ibsim would leave the bit set */
        set_issm(transport, false, &ignored);
    hang_up(&self->link);
    free(transport);
}

static const struct ibis_transport_ops operations = {
    send_packet, receive_packet, claim, set_issm, refresh, ibis_monotonic_us, close_port,
};

/* An empty node is the simulator's first. A listener gets the requests sent to its node. */
static struct ibis_transport *attach(const char *socket_name, const char *node, bool listen,
                                     struct ibis_error *error)
{
    if (strlen(socket_name) >= SOCKET_NAME_SIZE || strlen(node) >= NODE_NAME_SIZE) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "ibsim takes socket names of up to %d bytes and node names of up to %d",
                  SOCKET_NAME_SIZE - 1, NODE_NAME_SIZE - 1);
        return NULL;
    }
    struct ibsim *self = calloc(1, sizeof *self);
    if (self == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    snprintf(self->socket_name, sizeof self->socket_name, "%s", socket_name);
    snprintf(self->node, sizeof self->node, "%s", node);
    if (!dial(self, listen, &self->link, error)) {
        free(self);
        return NULL;
    }
    self->base.ops = &operations;
    self->base.descriptors[self->base.descriptor_count++] = self->link.data;
    refresh(&self->base);
    return &self->base;
}

static struct ibis_transport *open_ibsim(const char *const options[], struct ibis_error *error)
{
    const char *socket_name = ibis_option_value(options, "-socket", getenv("IBSIM_SOCKNAME"));
    uint64_t listen = 0, guid = 0;
    if (!ibis_read_number(ibis_option_value(options, "-listen", NULL), "-listen", 0, 1, &listen,
                          error) ||
        !ibis_read_number(ibis_option_value(options, "-guid", NULL), "-guid", 1, UINT64_MAX, &guid,
                          error))
        return NULL;
    struct ibis_transport *transport =
        attach(socket_name != NULL ? socket_name : "sim", ibis_option_value(options, "-node", ""),
               listen, error);
    if (transport == NULL)
        return NULL;
    /* A simulated node shows one port; asking for another must not pass unnoticed. */
    const struct ibis_local_port *local = &transport->local;
    const char *ca = ibis_option_value(options, "-ca", local->ca);
    char name[IBIS_CA_NAME_SIZE + 4];
    snprintf(name, sizeof name, "%s:%" PRIu8, local->ca, local->number);
    if ((strcmp(ca, local->ca) == 0 || strcmp(ca, name) == 0) && (guid == 0 || guid == local->guid))
        return transport;
    ibis_fail(error, IBIS_FAULT_ARGUMENT,
              "no such local port: the simulator has %s, GUID 0x%016" PRIx64, name, local->guid);
    transport->ops->close(transport);
    return NULL;
}

const struct ibis_transport_kind ibis_ibsim_transport = {
    (const char *const[]){"-socket", "-node", "-listen", "-ca", "-guid", NULL}, open_ibsim};
