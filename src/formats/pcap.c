#include "formats/pcap.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINKTYPE_ERF = 197 };

/* Both are in host order, which the magic number reveals. */
struct file_header {
    uint32_t magic;
    uint16_t major, minor;
    uint32_t reserved[2], snap_length, link_type;
};

struct record_header {
    uint32_t seconds, microseconds, saved_length, length;
};

static int append(struct ibis_pcap *pcap, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(pcap->descriptor, (const char *)bytes + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            const int cause = errno;
            return done > 0 && ftruncate(pcap->descriptor, pcap->size) != 0 && errno != EINVAL
                       ? errno
                       : cause;
        }
    }
    pcap->size += (off_t)size;
    return 0;
}

int ibis_pcap_create(struct ibis_pcap *pcap, const char *path)
{
    static const struct file_header header = {.magic = 0xa1b2c3d4,
                                              .major = 2,
                                              .minor = 4,
                                              .snap_length = 65535,
                                              .link_type = LINKTYPE_ERF};
    char fresh[PATH_MAX];
    if (snprintf(fresh, sizeof fresh, "%s.XXXXXX", path) >= (int)sizeof fresh)
        return ENAMETOOLONG;

    /* Such as a pipe that Wireshark reads. */
    struct stat status;
    const bool in_place = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    pcap->size = 0;
    pcap->descriptor = in_place ? open(path, O_WRONLY | O_CLOEXEC) : mkostemp(fresh, O_CLOEXEC);
    if (pcap->descriptor < 0)
        return errno;

    int errnum = append(pcap, &header, sizeof header);
    if (errnum == 0 && !in_place && rename(fresh, path) != 0)
        errnum = errno;
    if (errnum != 0) {
        close(pcap->descriptor);
        if (!in_place)
            unlink(fresh);
    }
    return errnum;
}

int ibis_pcap_write(struct ibis_pcap *pcap, const struct ibis_passage *passage)
{
    struct {
        struct record_header header;
        uint8_t frame[IBIS_MAX_FRAME_SIZE];
    } record;
    record.header.seconds = (uint32_t)passage->time.tv_sec;
    record.header.microseconds = (uint32_t)(passage->time.tv_nsec / 1000);

    int errnum = 0;
    const size_t count = ibis_frame_count(passage);
    for (size_t i = 0; i < count && errnum == 0; i++) {
        const size_t size = ibis_frame_build(passage, i, record.frame);
        record.header.saved_length = record.header.length = (uint32_t)size;
        errnum = append(pcap, &record, sizeof record.header + size);
    }
    return errnum;
}

int ibis_pcap_close(struct ibis_pcap *pcap)
{
    return close(pcap->descriptor) == 0 ? 0 : errno;
}
