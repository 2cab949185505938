/* Ports on a running model. Within the model's own process they call it, and use no socket. */
#include "simulator/link.h"
#include "simulator/server.h"
#include "transport/transport.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { GRACE_MS = 50 };

#define AGENT_SUFFIX "/agent"

struct model_port {
    struct ibis_transport base;
    struct ibis_guest guest; /* its simulator is NULL in another process */
    struct ibis_link link;
    struct ibis_mail *delivered;
};

static bool call(struct model_port *self, struct ibis_sim_message *message, const void *payload,
                 struct ibis_sim_device *device, struct ibis_error *error)
{
    struct ibis_simulator *simulator = self->guest.simulator;
    if (simulator == NULL)
        return ibis_link_call(&self->link, message, payload, device,
                              device != NULL ? sizeof *device : 0, error);
    ibis_simulator_enter(simulator);
    const bool done = ibis_session_serve(&self->guest.session, message, payload, device,
                                         simulator->now_us, error);
    ibis_simulator_leave(simulator);
    return done;
}

static bool send_packet(struct ibis_transport *transport, const struct ibis_packet *packet,
                        struct ibis_error *error)
{
    struct model_port *self = (struct model_port *)transport;
    struct ibis_sim_message message = {IBIS_SIM_SEND, (uint32_t)packet->length,
                                       .timeout_ms = packet->timeout_ms,
                                       .pkey_index = IBIS_SIM_BY_VALUE, .address = packet->address};
    message.address.lid = ibis_packet_lid(packet);
    message.address.qp = ibis_packet_qp(packet);
    if (self->guest.simulator != NULL)
        return call(self, &message, packet->mad, NULL, error);
    return ibis_link_send(&self->link, &message, packet->mad, transport->local.number, error);
}

static void ring(struct ibis_session *session)
{
    const struct ibis_guest *guest = (const struct ibis_guest *)session;
    eventfd_write(guest->bell, 1);
    if (guest->plays)
        eventfd_write(guest->simulator->players_bell, 1);
}

static int take_here(struct model_port *self, struct ibis_error *error)
{
    struct ibis_guest *guest = &self->guest;
    eventfd_t rings = 0;
    pthread_mutex_lock(&guest->simulator->lock);
    const bool stopped = guest->session.model == NULL;
    self->delivered = ibis_session_take(&guest->session);
    if (self->delivered != NULL && guest->session.arrived_count == 0)
        eventfd_read(guest->bell, &rings);
    pthread_mutex_unlock(&guest->simulator->lock);
    if (stopped)
        ibis_fail(error, IBIS_FAULT_CLOSED, "the model has stopped");
    return stopped ? -1 : self->delivered != NULL;
}

static int receive_here(struct model_port *self, int64_t wait_us, struct ibis_error *error)
{
    const int bells[] = {self->guest.bell, self->guest.simulator->players_bell};
    eventfd_t rings = 0;
    const int taken = take_here(self, error);
    if (taken != 0 || wait_us <= 0)
        return taken;
    if (ibis_await_input(bells, 2, wait_us) == 1)
        eventfd_read(bells[1], &rings);
    return take_here(self, error);
}

static int receive_linked(struct model_port *self, int64_t wait_us, struct ibis_error *error)
{
    struct ibis_sim_message message;
    if (wait_us > 0 && ibis_await_input(&self->link.inbox, 1, wait_us) < 0)
        return 0;
    const int ready = ibis_link_peek(&self->link, &message, error);
    if (ready <= 0)
        return ready;
    struct ibis_mail *mail = calloc(1, sizeof *mail + message.length + IBIS_MAD_SIZE);
    self->delivered = mail;
    if (mail == NULL) {
        ibis_fail_memory(error);
        return -1;
    }
    mail->message = message;
    return ibis_link_take(&self->link, &mail->message, mail->mad, error) ? 1 : -1;
}

static int receive_packet(struct ibis_transport *transport, int64_t wait_us,
                          struct ibis_packet *packet, struct ibis_error *error)
{
    struct model_port *self = (struct model_port *)transport;
    free(self->delivered);
    self->delivered = NULL;
    const int got = self->guest.simulator != NULL ? receive_here(self, wait_us, error)
                                                  : receive_linked(self, wait_us, error);
    if (got == 1) {
        const struct ibis_mail *mail = self->delivered;
        *packet = (struct ibis_packet){mail->message.address, mail->mad, mail->message.length,
                                       .undelivered = mail->message.number != 0};
    }
    return got;
}

/* An agent's port gets what ibis_simulator_play sends it, and takes nothing from other programs. */
static bool claim(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error)
{
    struct model_port *self = (struct model_port *)transport;
    struct ibis_sim_agent facts = {
        .oui = service->oui, .mgmt_class = service->mgmt_class, .version = service->version};
    struct ibis_sim_message message = {IBIS_SIM_CLAIM, sizeof facts, .number = wanted};
    facts.methods[service->method / 64 % 2] = UINT64_C(1) << service->method % 64;
    return self->guest.plays || call(self, &message, &facts, NULL, error);
}

static bool set_issm(struct ibis_transport *transport, bool on, struct ibis_error *error)
{
    struct ibis_sim_message message = {IBIS_SIM_ISSM, .number = on};
    return call((struct model_port *)transport, &message, NULL, NULL, error);
}

static void refresh(struct ibis_transport *transport)
{
    struct ibis_sim_message message = {.type = IBIS_SIM_DESCRIBE};
    struct ibis_sim_device device;
    struct ibis_error ignored;
    if (call((struct model_port *)transport, &message, NULL, &device, &ignored))
        transport->local = device.port;
}

static void close_port(struct ibis_transport *transport)
{
    struct model_port *self = (struct model_port *)transport;
    struct ibis_simulator *simulator = self->guest.simulator;
    if (simulator != NULL) {
        ibis_simulator_enter(simulator);
        LIST_REMOVE(&self->guest, link);
        ibis_session_close(&self->guest.session);
        ibis_simulator_leave(simulator);
        ibis_simulator_release(simulator);
    }
    if (self->guest.bell >= 0)
        close(self->guest.bell);
    ibis_link_close(&self->link);
    free(self->delivered);
    free(self);
}

static const struct ibis_transport_ops operations = {
    send_packet, receive_packet, claim, set_issm, refresh, ibis_monotonic_us, close_port,
};

static bool join(struct model_port *self, const char *node, int port, struct ibis_error *error)
{
    struct ibis_guest *guest = &self->guest;
    struct ibis_sim_message message = {.type = IBIS_SIM_LOCATE};
    struct ibis_simulator *simulator = NULL;
    if (!ibis_link_call(&self->link, &message, NULL, (void *)&simulator, sizeof(void *), error))
        return false;
    ibis_link_close(&self->link);
    guest->simulator = simulator;
    guest->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int errnum = errno;
    ibis_simulator_enter(simulator);
    LIST_INSERT_HEAD(&simulator->guests, guest, link);
    const bool joined =
        guest->bell < 0 ? ibis_fail_posix(error, errnum, "cannot open a port: %s", strerror(errnum))
        : simulator->model == NULL
            ? ibis_fail(error, IBIS_FAULT_CLOSED, "the model has stopped")
            : ibis_session_open(&guest->session, simulator->model, node, port, error);
    ibis_simulator_leave(simulator);
    return joined;
}

static bool attach(struct model_port *self, const char *address, const char *node, int port,
                   struct ibis_error *error)
{
    char name[IBIS_SIM_NAME_SIZE] = "";
    const size_t length = strcspn(address, "/");
    strncat(name, address, length < sizeof name ? length : sizeof name - 1);
    self->guest.plays = strcmp(address + length, AGENT_SUFFIX) == 0;
    if (!ibis_link_connect(&self->link, name, error))
        return false;
    if (self->link.in_process)
        return join(self, node, port, error);
    ibis_link_close(&self->link);
    return ibis_link_open(&self->link, name, node, port, error);
}

/* -ca may choose among the node's ports. */
static bool read_port(const char *ca, int *port, struct ibis_error *error)
{
    const size_t length = strcspn(ca, ":");
    uint64_t number = 0;
    if (*ca != '\0' &&
        (length != strlen(IBIS_SIM_DEVICE) || strncmp(ca, IBIS_SIM_DEVICE, length) != 0))
        return ibis_refuse(error, "no such local port: the model's adapter is " IBIS_SIM_DEVICE);
    if (ca[length] == '\0')
        return true;
    if (!ibis_read_number(ca + length + 1, "the port of -ca", 0, IBIS_MAX_PORT, &number, error))
        return false;
    *port = (int)number;
    return true;
}

static bool set_up(struct model_port *self, const char *const options[], struct ibis_error *error)
{
    const struct ibis_sim_agent facts = {.rmpp = true};
    struct ibis_sim_message message = {.type = IBIS_SIM_REGISTER, .length = sizeof facts};
    const char *address = ibis_option_value(options, "-socket", getenv("IBIS_MODEL_SOCKET"));
    uint64_t guid = 0;
    int port = IBIS_SIM_ANY_PORT;
    if (address == NULL)
        return ibis_refuse(error, "no model is named: use --model, or set IBIS_MODEL_SOCKET");
    if (!ibis_read_number(ibis_option_value(options, "-guid", NULL), "-guid", 1, UINT64_MAX, &guid,
                          error) ||
        !read_port(ibis_option_value(options, "-ca", ""), &port, error) ||
        !attach(self, address, ibis_option_value(options, "-node", ""), port, error) ||
        !call(self, &message, &facts, NULL, error))
        return false;
    self->base.descriptors[0] = self->guest.simulator != NULL ? self->guest.bell : self->link.inbox;
    refresh(&self->base);
    const struct ibis_local_port *local = &self->base.local;
    return guid == 0 || guid == local->guid ||
           ibis_refuse(error,
                       "no such local port: the simulator has %s:%" PRIu8 ", GUID 0x%016" PRIx64,
                       local->ca, local->number, local->guid);
}

static struct ibis_transport *open_model(const char *const options[], struct ibis_error *error)
{
    struct model_port *self = malloc(sizeof *self);
    if (self == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    *self = (struct model_port){
        .base = {&operations, .descriptor_count = 1, .grace_ms = GRACE_MS},
        .guest = {.session.ring = ring, .bell = -1, .connection = -1, .inbox = -1},
        .link = {.connection = -1, .inbox = -1},
    };
    if (set_up(self, options, error))
        return &self->base;
    close_port(&self->base);
    return NULL;
}

const struct ibis_transport_kind ibis_model_transport = {
    (const char *const[]){"-socket", "-node", "-ca", "-guid", NULL}, open_model};
