/* libibumad's ports, agents and MADs. A port's number is its inbox, which a program may poll. */
#include "simulator/preload.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

enum { OPENIB_OUI = 0x001405 };

/* One thread may receive while others send. An entry is used again, and never freed. */
struct port {
    struct port *next;
    struct ibis_link link;
    uint8_t number;
    pthread_mutex_t sending, receiving;
};

static struct port *ports;
static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;

static int fail(int errnum)
{
    errno = errnum;
    return -errnum;
}

static int errno_of(const struct ibis_error *error)
{
    return error->fault == IBIS_FAULT_POSIX    ? error->number
           : error->fault == IBIS_FAULT_CLOSED ? EIO
                                               : EINVAL;
}

static struct port *find_locked(int portid)
{
    struct port *port = ports;
    while (port != NULL && port->link.inbox != portid)
        port = port->next;
    return port;
}

static struct port *find(int portid)
{
    pthread_mutex_lock(&ports_lock);
    struct port *port = portid >= 0 ? find_locked(portid) : NULL;
    pthread_mutex_unlock(&ports_lock);
    return port;
}

int umad_open_port(const char *ca_name, int portnum)
{
    struct ibis_link link;
    struct ibis_sim_device device;
    const int result = ibis_preload_attach(ca_name, portnum, &link, &device);
    if (result < 0)
        return fail(-result);
    pthread_mutex_lock(&ports_lock);
    struct port *port = find_locked(-1);
    if (port == NULL) {
        port = malloc(sizeof *port);
        if (port != NULL) {
            *port = (struct port){ports, .sending = PTHREAD_MUTEX_INITIALIZER,
                                  .receiving = PTHREAD_MUTEX_INITIALIZER};
            ports = port;
        }
    }
    if (port != NULL) {
        port->link = link;
        port->number = device.port.number;
    }
    pthread_mutex_unlock(&ports_lock);
    if (port == NULL)
        ibis_link_close(&link);
    return port != NULL ? link.inbox : fail(ENOMEM);
}

/* Since rdma-core 53. A port of the model serves both QPs. */
__attribute__((visibility("default"))) int open_smi_port(const char *ca_name,
                                                         int portnum) __asm__("umad_open_smi_port");

int open_smi_port(const char *ca_name, int portnum)
{
    return umad_open_port(ca_name, portnum);
}

int umad_close_port(int portid)
{
    pthread_mutex_lock(&ports_lock);
    struct port *port = find_locked(portid);
    if (port != NULL)
        ibis_link_close(&port->link);
    pthread_mutex_unlock(&ports_lock);
    return 0;
}

/* OpenSM cancels its receiver, which must not take a lock or half a message with it. */
static int lock(pthread_mutex_t *mutex)
{
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    pthread_mutex_lock(mutex);
    return before;
}

static void unlock(pthread_mutex_t *mutex, int before)
{
    pthread_mutex_unlock(mutex);
    pthread_setcancelstate(before, NULL);
}

/* Returns 0 or an errno. */
static int call(int portid, struct ibis_sim_message *message, const void *payload)
{
    struct port *port = find(portid);
    struct ibis_error error;
    if (port == NULL)
        return EBADF;
    const int before = lock(&port->sending);
    const bool done = message->type == IBIS_SIM_SEND
                          ? ibis_link_send(&port->link, message, payload, port->number, &error)
                          : ibis_link_call(&port->link, message, payload, NULL, 0, &error);
    unlock(&port->sending, before);
    return done ? 0 : errno_of(&error);
}

int umad_register2(int port_fd, struct umad_reg_attr *attr, uint32_t *agent_id)
{
    if (attr == NULL || agent_id == NULL)
        return EINVAL;
    const struct ibis_sim_agent facts = {{attr->method_mask[0], attr->method_mask[1]},
                                         attr->oui,
                                         attr->mgmt_class,
                                         attr->mgmt_class_version,
                                         .rmpp = attr->rmpp_version != 0};
    struct ibis_sim_message message = {.type = IBIS_SIM_REGISTER, .length = sizeof facts};
    /* The model carries whole messages, and has no segments to show. */
    const int errnum = attr->flags != 0 ? EINVAL : call(port_fd, &message, &facts);
    attr->flags = 0;
    *agent_id = message.agent;
    return errnum;
}

static int register_old(int portid, struct umad_reg_attr attr, const long *method_mask)
{
    enum { BITS = 8 * sizeof *method_mask };
    uint32_t id = 0;
    for (size_t method = 0; method_mask != NULL && method < 128; method++)
        attr.method_mask[method / 64] |=
            (uint64_t)((unsigned long)method_mask[method / BITS] >> method % BITS & 1)
            << method % 64;
    errno = umad_register2(portid, &attr, &id);
    return errno == 0 ? (int)id : -EPERM;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)])
{
    const struct umad_reg_attr attr = {(uint8_t)mgmt_class, (uint8_t)mgmt_version,
                                       .oui = OPENIB_OUI, .rmpp_version = rmpp_version};
    return register_old(portid, attr, method_mask);
}

int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
                      long method_mask[16 / sizeof(long)])
{
    const struct umad_reg_attr attr = {(uint8_t)mgmt_class, 1,
                                       .oui = (uint32_t)ibis_bytes_get(oui, 0, 3),
                                       .rmpp_version = rmpp_version};
    if (mgmt_class < 0x30 || mgmt_class > 0x4f)
        return -EINVAL;
    return register_old(portid, attr, method_mask);
}

int umad_unregister(int portid, int agentid)
{
    struct ibis_sim_message message = {IBIS_SIM_UNREGISTER, .agent = (uint32_t)agentid};
    errno = call(portid, &message, NULL);
    return errno == 0 ? 0 : -1;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
    ib_user_mad_t *mad = umad;
    const ib_mad_addr_t *to = &mad->addr;
    struct ibis_sim_message message = {
        IBIS_SIM_SEND,
        (uint32_t)length,
        (uint32_t)agentid,
        .timeout_ms = (uint32_t)timeout_ms,
        .retries = (uint32_t)retries,
        .pkey_index = to->pkey_index,
        .address = {.lid = be16toh(to->lid),
                    .sl = to->sl,
                    .path_bits = to->path_bits,
                    .qp = be32toh(to->qpn),
                    .grh = {to->grh_present != 0, to->gid_index, to->hop_limit, to->traffic_class,
                            .flow_label = be32toh(to->flow_label)}},
    };
    memcpy(message.address.grh.gid, to->gid, IBIS_GID_SIZE);
    mad->agent_id = message.agent;
    mad->timeout_ms = message.timeout_ms;
    mad->retries = message.retries;
    errno = length < 0 || length > IBIS_MAX_MESSAGE ? EINVAL : call(portid, &message, mad->data);
    return errno == 0 ? 0 : -EIO;
}

int umad_poll(int portid, int timeout_ms)
{
    const int ready = poll(&(struct pollfd){portid, POLLIN, 0}, 1, timeout_ms);
    return ready > 0 ? 0 : ready == 0 ? -ETIMEDOUT : -EIO;
}

static void put_header(const struct ibis_sim_message *message, ib_user_mad_t *mad)
{
    const struct ibis_address *from = &message->address;
    *mad = (ib_user_mad_t){
        message->agent,
        (uint32_t)message->number,
        message->timeout_ms,
        .length = (uint32_t)sizeof *mad + message->length,
        .addr = {.qpn = htobe32(from->qp),
                 .lid = htobe16(from->lid),
                 .sl = from->sl,
                 .path_bits = from->path_bits,
                 .grh_present = from->grh.present,
                 .gid_index = from->grh.gid_index,
                 .hop_limit = from->grh.hop_limit,
                 .traffic_class = from->grh.traffic_class,
                 .flow_label = htobe32(from->grh.flow_label),
                 .pkey_index = (uint16_t)message->pkey_index},
    };
    memcpy(mad->addr.gid, from->grh.gid, IBIS_GID_SIZE);
}

/* A message that does not fit stays queued, and `length` tells its size. */
static int receive(const struct ibis_link *link, ib_user_mad_t *mad, int *length)
{
    struct ibis_sim_message message;
    struct ibis_error error;
    const int ready = ibis_link_peek(link, &message, &error);
    if (ready <= 0)
        return ready == 0 ? -EAGAIN : -EIO;
    const bool fits = *length >= 0 && message.length <= (uint32_t)*length;
    if (!fits && *length < IBIS_MAD_SIZE)
        return -EINVAL;
    put_header(&message, mad);
    *length = (int)message.length;
    if (!fits)
        return -ENOSPC;
    return ibis_link_take(link, &message, mad->data, &error) ? (int)message.agent : -EIO;
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
    struct port *port = find(portid);
    if (port == NULL || umad == NULL || length == NULL)
        return fail(EINVAL);
    const int polled = timeout_ms != 0 ? umad_poll(portid, timeout_ms) : 0;
    if (polled < 0)
        return polled == -ETIMEDOUT ? fail(ETIMEDOUT) : polled;
    const int before = lock(&port->receiving);
    const int result = receive(&port->link, umad, length);
    unlock(&port->receiving, before);
    return result < 0 ? fail(-result) : result;
}

/* libibumad's own take the header to have no P_Key index until it has opened a device. */
size_t umad_size(void)
{
    return sizeof(ib_user_mad_t);
}

void *umad_get_mad(void *umad)
{
    return (ib_user_mad_t *)umad + 1;
}

int umad_set_pkey(void *umad, int pkey_index)
{
    ((ib_user_mad_t *)umad)->addr.pkey_index = (uint16_t)pkey_index;
    return 0;
}

int umad_get_pkey(void *umad)
{
    return ((const ib_user_mad_t *)umad)->addr.pkey_index;
}
