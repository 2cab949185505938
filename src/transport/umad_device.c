#include "transport/umad_device.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPENIB_OUI = 0x001405, KERNEL_CLASSES = 0x50, KERNEL_VERSIONS = 0x83 };

#define ABI_FILE IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE

static bool explain_refusal(const struct ibis_local_port *port, int errnum,
                            struct ibis_error *error)
{
    /* libibumad names only the issm device, whose number is the umad device's. */
    char path[64] = "/dev/infiniband/umad*", issm[64] = "";
    if (umad_get_issm_path(port->ca, port->number, issm, sizeof issm) == 0)
        snprintf(path, sizeof path, "/dev/infiniband/umad%.8s", issm + strcspn(issm, "0123456789"));
    if (errnum == EACCES || errnum == EPERM)
        return ibis_fail_posix(error, errnum,
                               "no permission to open %s (%s:%" PRIu8 "); run as root, or have "
                               "a udev rule give your group access",
                               path, port->ca, port->number);
    if (errnum == ENOENT)
        return ibis_fail_posix(error, errnum,
                               "the device file %s (%s:%" PRIu8 ") is missing; in a container, "
                               "pass /dev/infiniband through",
                               path, port->ca, port->number);
    return ibis_fail_posix(
        error, errnum, "cannot open %s (%s:%" PRIu8 "): %s", path, port->ca, port->number,
        errnum == EINVAL ? "libibumad finds no device for it; version 44 sees only the first 64"
                         : strerror(errnum));
}

bool ibis_umad_device_open(struct ibis_umad_device *device, const struct ibis_local_port *port,
                           struct ibis_error *error)
{
    *device = (struct ibis_umad_device){.port = *port, .descriptor = -1};
    /* Looked at first, because libibumad would print its own complaint. */
    const int abi = open(ABI_FILE, O_RDONLY | O_CLOEXEC);
    if (abi < 0)
        return ibis_fail_posix(error, EOPNOTSUPP,
                               "the ib_umad kernel module is not loaded (there is no " ABI_FILE
                               "); run `modprobe ib_umad` as root");
    close(abi);

    const int descriptor = umad_open_port(port->ca, port->number);
    if (descriptor < 0)
        return explain_refusal(port, descriptor == -EIO ? errno : -descriptor, error);
    device->descriptor = descriptor;
    device->simulated = fcntl(descriptor, F_SETFD, FD_CLOEXEC) < 0 && errno == EBADF;
    return true;
}

static void unregister(struct ibis_umad_device *device, struct ibis_agent *agent)
{
    umad_unregister(device->descriptor, (int)agent->id);
    *agent = device->agents[--device->agent_count];
}

void ibis_umad_device_close(struct ibis_umad_device *device)
{
    /* The kernel would do this on close, but libumad2sim would run out of agents. */
    while (device->agent_count > 0)
        unregister(device, device->agents);
    if (device->descriptor >= 0)
        umad_close_port(device->descriptor);
    device->descriptor = -1;
}

static struct ibis_agent *find(struct ibis_umad_device *device, const struct ibis_service *service)
{
    for (size_t i = 0; i < device->agent_count; i++) {
        const struct ibis_service *own = &device->agents[i].service;
        if (own->mgmt_class == service->mgmt_class && own->method == service->method &&
            (service->method == 0 ||
             (own->version == service->version && own->oui == service->oui)))
            return &device->agents[i];
    }
    return NULL;
}

static void explain_registration(const struct ibis_umad_device *device,
                                 const struct ibis_service *service, int errnum,
                                 struct ibis_error *error)
{
    const bool smp = ibis_class_is_smp(service->mgmt_class);
    const char *cause = strerror(errnum);
    if (errnum == ENOMEM)
        cause = "the port has its 32 agents, or the class its 8 OUIs";
    else if (errnum == EINVAL && service->mgmt_class >= KERNEL_CLASSES && !smp)
        cause = "the kernel does not take classes from 0x50 up";
    else if (errnum == EINVAL && service->method != 0 && service->version >= KERNEL_VERSIONS)
        cause = "the kernel does not take this class version";
    else if (errnum == EINVAL && service->method != 0)
        cause = "another program, such as a subnet manager, already receives that method";
    else if (smp)
        cause = "the port has no QP0, as on RoCE or a virtual function; other classes may work";
    ibis_fail_posix(error, errnum, "cannot register class 0x%02x on %s:%" PRIu8 ": %s",
                    service->mgmt_class, device->port.ca, device->port.number, cause);
    if (errnum == EPIPE)
        ibis_fail(error, IBIS_FAULT_CLOSED, "the device %s was removed", device->port.ca);
}

static struct ibis_agent *enrol(struct ibis_umad_device *device, const struct ibis_service *service,
                                struct ibis_error *error)
{
    const struct ibis_class *facts = ibis_class_of(service->mgmt_class);
    struct umad_reg_attr wanted = {
        .mgmt_class = service->mgmt_class,
        .mgmt_class_version = service->method != 0 ? service->version : facts->version,
        .oui = facts->has_oui && service->oui == 0 ? OPENIB_OUI : service->oui,
        .rmpp_version = facts->rmpp ? 1 : 0,
    };
    if (service->method != 0)
        wanted.method_mask[service->method / 64 % 2] = UINT64_C(1) << service->method % 64;
    uint32_t id = 0;
    const int errnum = device->agent_count == UMAD_CA_MAX_AGENTS
                           ? ENOMEM
                           : umad_register2(device->descriptor, &wanted, &id);
    if (errnum != 0) {
        explain_registration(device, service, errnum, error);
        return NULL;
    }
    struct ibis_agent *agent = &device->agents[device->agent_count++];
    *agent = (struct ibis_agent){.service = *service, .id = id};
    return agent;
}

const struct ibis_agent *ibis_umad_agent_for(struct ibis_umad_device *device, const uint8_t *mad,
                                             bool segmented, struct ibis_error *error)
{
    struct ibis_service service = {mad[IBIS_AT_CLASS], mad[IBIS_AT_CLASS_VERSION],
                                   mad[IBIS_AT_METHOD] & 0x7f, ibis_mad_oui(mad)};
    struct ibis_agent *agent = ibis_mad_is_response(mad) ? find(device, &service) : NULL;
    if (agent != NULL)
        return agent;
    /* A response's RMPP acknowledgements come as requests: those of a Set's answer, as Gets. */
    if (segmented && ibis_mad_is_response(mad) && service.method != 0)
        return enrol(device, &service, error);
    service.method = 0;
    agent = find(device, &service);
    if (agent != NULL && !agent->stale)
        return agent;
    if (agent != NULL)
        unregister(device, agent);
    return enrol(device, &service, error);
}

bool ibis_umad_device_claim(struct ibis_umad_device *device, const struct ibis_service *service,
                            bool wanted, struct ibis_error *error)
{
    struct ibis_agent *agent = find(device, service);
    if (wanted)
        return agent != NULL || enrol(device, service, error) != NULL;
    /* libumad2sim crashes on a MAD whose class was unregistered. */
    if (agent != NULL && !device->simulated)
        unregister(device, agent);
    return true;
}

void ibis_umad_device_expire_agents(struct ibis_umad_device *device)
{
    /* A listener must stay registered without a gap, for the same reason. */
    for (size_t i = 0; i < device->agent_count; i++)
        if (device->agents[i].service.method != 0)
            return;
    for (size_t i = 0; i < device->agent_count; i++)
        device->agents[i].stale = true;
}
