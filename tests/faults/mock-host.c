/*
 * Preloaded under the real libibumad: moves /sys/class/infiniband* and /dev/infiniband into the
 * directory IBIS_MOCK_HOST, and plays the umad devices. A device file holds one word, which says
 * what becomes of SMPs: answer, unregistered, unsent, lost, or keyed (lost without an M_Key). Each
 * reply's data is the file's name, and its last bytes are the header that the kernel was given.
 */
#undef _FORTIFY_SOURCE /* its inline open cannot be defined again */

#include "mad/mad.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <rdma/ib_user_mad.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */

enum { DESCRIPTORS = 256, WORD = 16, DATA = 64, KEY = 24, ECHO = 192 };

static struct device {
    int kernel_end; /* of a socket pair; 0 if the descriptor is no device */
    char name[WORD], smps[WORD];
} devices[DESCRIPTORS];

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *moved(const char *path, char buffer[PATH_MAX])
{
    if (!starts_with(path, "/sys/class/infiniband") && !starts_with(path, "/dev/infiniband"))
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", getenv("IBIS_MOCK_HOST"), path);
    return buffer;
}

static struct device *device_of(int descriptor)
{
    const bool ours = descriptor >= 0 && descriptor < DESCRIPTORS && devices[descriptor].kernel_end;
    return ours ? &devices[descriptor] : NULL;
}

static int fail(int errnum)
{
    errno = errnum;
    return -1;
}

static int open_device(int file, const char *name)
{
    struct device device = {0};
    struct stat status;
    int ends[2];
    /* Even root is refused a file that nobody may write. */
    const bool allowed = fstat(file, &status) == 0 && (status.st_mode & S_IWUSR) != 0 &&
                         read(file, device.smps, WORD - 1) > 0;
    close(file);
    if (!allowed)
        return fail(EACCES);
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends) != 0 || ends[0] >= DESCRIPTORS)
        abort();
    snprintf(device.name, WORD, "%s", name);
    device.kernel_end = ends[1];
    devices[ends[0]] = device;
    return ends[0];
}

int open(const char *path, int flags, ...)
{
    char buffer[PATH_MAX];
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const bool device = starts_with(path, "/dev/infiniband/umad");
    const int file = openat(AT_FDCWD, moved(path, buffer), device ? O_RDONLY : flags, mode);
    return device && file >= 0 ? open_device(file, strrchr(path, '/') + 1) : file;
}

DIR *opendir(const char *path)
{
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return directory < 0 ? NULL : fdopendir(directory);
}

int scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **))
{
    char buffer[PATH_MAX];
    return scandirat(AT_FDCWD, moved(path, buffer), entries, filter, order);
}

int close(int descriptor)
{
    struct device *device = device_of(descriptor);
    if (device != NULL) {
        syscall(SYS_close, device->kernel_end);
        device->kernel_end = 0;
    }
    return (int)syscall(SYS_close, descriptor);
}

static bool befalls(const struct device *device, uint8_t mgmt_class, const char *fate)
{
    return ibis_class_is_smp(mgmt_class) && strcmp(device->smps, fate) == 0;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    struct ib_user_mad_reg_req2 *agent = va_arg(arguments, void *);
    va_end(arguments);
    const struct device *device = device_of(descriptor);
    if (device == NULL)
        return (int)syscall(SYS_ioctl, descriptor, request, agent);
    if (request == IB_USER_MAD_REGISTER_AGENT2 &&
        befalls(device, agent->mgmt_class, "unregistered"))
        return fail(EPROTONOSUPPORT);
    return 0;
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    const struct device *device = device_of(descriptor);
    if (device == NULL)
        return syscall(SYS_write, descriptor, bytes, size);
    uint8_t reply[sizeof(struct ib_user_mad_hdr) + IBIS_MAD_SIZE];
    uint8_t *mad = reply + sizeof(struct ib_user_mad_hdr);
    if (size != sizeof reply)
        return fail(EINVAL);
    memcpy(reply, bytes, size);
    if (befalls(device, mad[IBIS_AT_CLASS], "unsent"))
        return fail(EINVAL);
    mad[IBIS_AT_METHOD] |= IBIS_METHOD_RESPONSE;
    if (mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED)
        mad[IBIS_AT_STATUS] |= IBIS_STATUS_DIRECTION >> 8;
    memcpy(mad + DATA, device->name, WORD);
    memcpy(mad + ECHO, reply, sizeof(struct ib_user_mad_hdr));
    const bool lost =
        befalls(device, mad[IBIS_AT_CLASS], "lost") ||
        (befalls(device, mad[IBIS_AT_CLASS], "keyed") && ibis_bytes_get(mad, KEY, 8) == 0);
    return lost ? (ssize_t)size : send(device->kernel_end, reply, size, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
