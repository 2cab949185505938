/* What libibumad reads from sysfs, and the two files that programs open for themselves. */
#include "simulator/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <ibis/fields.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ISSM_PAUSE_US = 50000 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? value : "";
}

int ibis_preload_attach(const char *ca, int port, struct ibis_link *link,
                        struct ibis_sim_device *device)
{
    struct ibis_sim_message message = {.type = IBIS_SIM_DESCRIBE};
    struct ibis_error error;
    if (ca != NULL && *ca != '\0' && strcmp(ca, IBIS_SIM_DEVICE) != 0)
        return -ENODEV;
    if (!ibis_link_open(link, setting("IBIS_MODEL_SOCKET"), setting("IBIS_MODEL_NODE"),
                        port == UMAD_ANY_PORT ? IBIS_SIM_ANY_PORT : port, &error))
        return -ENODEV;
    if (ibis_link_call(link, &message, NULL, device, sizeof *device, &error))
        return 0;
    ibis_link_close(link);
    return -EIO;
}

static int describe(const char *ca, int port, struct ibis_sim_device *device)
{
    struct ibis_link link;
    const int result = ibis_preload_attach(ca, port, &link, device);
    if (result == 0)
        ibis_link_close(&link);
    return result;
}

int umad_init(void)
{
    return 0;
}

int umad_get_port(const char *ca_name, int portnum, umad_port_t *port)
{
    struct ibis_sim_device device;
    const int result = describe(ca_name, portnum, &device);
    if (result < 0)
        return result;
    *port = (umad_port_t){
        .ca_name = IBIS_SIM_DEVICE,
        .portnum = device.port.number,
        .base_lid = device.port.lid,
        .lmc = device.port.lmc,
        .sm_lid = device.port.sm_lid,
        .sm_sl = device.port.sm_sl,
        .state = device.port.state,
        .phys_state = device.port.physical_state,
        .rate = device.gbps,
        .capmask = htobe32(device.capabilities),
        .gid_prefix = htobe64(device.port.gid_prefix),
        .port_guid = htobe64(device.port.guid),
        .pkeys_size = device.pkey_count,
        .pkeys = malloc(sizeof device.pkeys),
        .link_layer = "InfiniBand",
    };
    if (port->pkeys == NULL)
        return -ENOMEM;
    memcpy(port->pkeys, device.pkeys, sizeof device.pkeys);
    return 0;
}

int umad_release_port(umad_port_t *port)
{
    if (port == NULL)
        return -ENODEV;
    free(port->pkeys);
    port->pkeys = NULL;
    port->pkeys_size = 0;
    return 0;
}

int umad_release_ca(umad_ca_t *ca)
{
    if (ca == NULL)
        return -ENODEV;
    for (int i = 0; i <= ca->numports; i++) {
        umad_release_port(ca->ports[i]);
        free(ca->ports[i]);
        ca->ports[i] = NULL;
    }
    return 0;
}

/* A switch shows its port 0 alone. */
int umad_get_ca(const char *ca_name, umad_ca_t *ca)
{
    struct ibis_sim_device device;
    int result = describe(ca_name, UMAD_ANY_PORT, &device);
    if (result < 0)
        return result;
    const int last =
        device.port_count < UMAD_CA_MAX_PORTS ? device.port_count : UMAD_CA_MAX_PORTS - 1;
    const bool is_switch = device.node_type == IBIS_NodeInfo_NodeType_Switch;
    *ca = (umad_ca_t){.ca_name = IBIS_SIM_DEVICE,
                      .node_type = device.node_type,
                      .numports = is_switch ? 0 : last,
                      .fw_ver = "model",
                      .node_guid = htobe64(device.node_guid),
                      .system_guid = htobe64(device.system_guid)};
    snprintf(ca->ca_type, sizeof ca->ca_type, "MT%u", device.device_id);
    snprintf(ca->hw_ver, sizeof ca->hw_ver, "%x", device.revision);
    for (int i = is_switch ? 0 : 1; result == 0 && i <= ca->numports; i++) {
        ca->ports[i] = calloc(1, sizeof *ca->ports[i]);
        result = ca->ports[i] != NULL ? umad_get_port(ca_name, i, ca->ports[i]) : -ENOMEM;
    }
    if (result < 0)
        umad_release_ca(ca);
    return result;
}

/* Gives as many as fit. libibumad would refuse, and OpenSM has room for only two ports. */
int umad_get_ca_portguids(const char *ca_name, __be64 *portguids, int max)
{
    umad_ca_t ca;
    const int result = umad_get_ca(ca_name, &ca);
    if (result < 0)
        return result;
    int count = 0;
    for (; portguids != NULL && count <= ca.numports && count < max; count++)
        portguids[count] = ca.ports[count] != NULL ? ca.ports[count]->port_guid : 0;
    umad_release_ca(&ca);
    return count;
}

int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max)
{
    if (max < 1)
        return 0;
    snprintf(cas[0], UMAD_CA_NAME_LEN, IBIS_SIM_DEVICE);
    return 1;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
    struct umad_device_node *node = calloc(1, sizeof *node);
    if (node != NULL)
        node->ca_name = IBIS_SIM_DEVICE;
    return node;
}

void umad_free_ca_device_list(struct umad_device_node *head)
{
    free(head);
}

int umad_get_issm_path(const char *ca_name, int portnum, char path[], int max)
{
    struct ibis_sim_device device;
    const int result = describe(ca_name, portnum, &device);
    if (result == 0)
        snprintf(path, (size_t)max, IBIS_PRELOAD_ISSM "%u", device.port.number);
    return result;
}

/* IsSM lasts as long as the connection, which the program holds as its file. */
static int open_issm(int port, int flags)
{
    struct ibis_link link;
    struct ibis_sim_device device;
    struct ibis_error error;
    errno = -ibis_preload_attach(NULL, port, &link, &device);
    if (errno != 0)
        return -1;
    while (!ibis_link_call(&link, &(struct ibis_sim_message){IBIS_SIM_ISSM, .number = 1}, NULL,
                           NULL, 0, &error))
        if (error.number != EAGAIN || (flags & O_NONBLOCK) != 0 || usleep(ISSM_PAUSE_US) != 0) {
            ibis_link_close(&link);
            errno = error.fault == IBIS_FAULT_POSIX ? error.number : EIO;
            return -1;
        }
    close(link.inbox);
    return link.connection;
}

static int open_abi_version(void)
{
    const int file = memfd_create(IB_UMAD_ABI_FILE, MFD_CLOEXEC);
    dprintf(file, "%d\n", IB_UMAD_ABI_VERSION);
    lseek(file, 0, SEEK_SET);
    return file;
}

static int open_file(const char *path, int flags, mode_t mode)
{
    const size_t prefix = strlen(IBIS_PRELOAD_ISSM);
    if (strncmp(path, IBIS_PRELOAD_ISSM, prefix) == 0)
        return open_issm((int)strtol(path + prefix, NULL, 10), flags);
    if (strcmp(path, IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE) == 0)
        return open_abi_version();
    return openat(AT_FDCWD, path, flags, mode);
}

/* The C library's headers define `open` in several ways, so ours take their names from labels. */
#define STANDS_IN_FOR(name) __asm__(name) __attribute__((visibility("default")))
int stand_in(const char *path, int flags, ...) STANDS_IN_FOR("open");
int stand_in_64(const char *path, int flags, ...) STANDS_IN_FOR("open64")
    __attribute__((alias("open")));
int fortified(const char *path, int flags) STANDS_IN_FOR("__open_2");
int fortified_64(const char *path, int flags) STANDS_IN_FOR("__open64_2")
    __attribute__((alias("__open_2")));

int stand_in(const char *path, int flags, ...)
{
    mode_t mode = 0;
    if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;
        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }
    return open_file(path, flags | O_LARGEFILE, mode);
}

int fortified(const char *path, int flags)
{
    return open_file(path, flags | O_LARGEFILE, 0);
}
