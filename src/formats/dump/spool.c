#include "formats/dump/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { WINDOW_SIZE = 1 << 20 };

static const char *directory(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen != NULL && chosen[0] != '\0' ? chosen : P_tmpdir;
}

static bool fail(struct ibis_error *error, int errnum)
{
    return ibis_fail_posix(error, errnum,
                           "cannot keep the MADs in %.200s, which TMPDIR chooses: %s", directory(),
                           strerror(errnum));
}

static bool open_file(struct ibis_spool *spool, struct ibis_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ibis-XXXXXX", directory());
    spool->file = mkostemp(path, O_CLOEXEC);
    spool->has_file = spool->file >= 0;
    return (spool->has_file && unlink(path) == 0) || fail(error, errno);
}

static bool write_file(struct ibis_spool *spool, uint64_t at, const uint8_t *bytes, size_t size,
                       struct ibis_error *error)
{
    if (!spool->has_file && !open_file(spool, error))
        return false;
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(spool->file, bytes + done, size - done, (off_t)(at + done));
        if (written < 0)
            return fail(error, errno);
        done += (size_t)written;
    }
    return true;
}

static bool read_file(const struct ibis_spool *spool, uint64_t at, void *bytes, size_t size,
                      struct ibis_error *error)
{
    const ssize_t got = pread(spool->file, bytes, size, (off_t)at);
    return got == (ssize_t)size || fail(error, got < 0 ? errno : EIO);
}

static bool flush(struct ibis_spool *spool, struct ibis_error *error)
{
    if (!write_file(spool, spool->start, spool->window, spool->held, error))
        return false;
    spool->start = spool->size;
    spool->held = 0;
    return true;
}

static bool in_window(const struct ibis_spool *spool, uint64_t at, size_t size)
{
    return at >= spool->start && at + size <= spool->start + spool->held;
}

bool ibis_spool_append(struct ibis_spool *spool, const void *bytes, size_t size,
                       struct ibis_error *error)
{
    if (spool->window == NULL)
        spool->window = malloc(WINDOW_SIZE);
    if (spool->window == NULL)
        return ibis_fail_memory(error);
    if (spool->held + size > WINDOW_SIZE && !flush(spool, error))
        return false;
    spool->size += size;
    if (size > WINDOW_SIZE)
        spool->start = spool->size;
    else
        spool->held += size;
    return ibis_spool_write(spool, spool->size - size, bytes, size, error);
}

bool ibis_spool_write(struct ibis_spool *spool, uint64_t at, const void *bytes, size_t size,
                      struct ibis_error *error)
{
    if (!in_window(spool, at, size))
        return write_file(spool, at, bytes, size, error);
    memcpy(spool->window + (at - spool->start), bytes, size);
    return true;
}

bool ibis_spool_peek(const struct ibis_spool *spool, uint64_t at, void *bytes, size_t size,
                     struct ibis_error *error)
{
    if (!in_window(spool, at, size))
        return read_file(spool, at, bytes, size, error);
    memcpy(bytes, spool->window + (at - spool->start), size);
    return true;
}

bool ibis_spool_read(struct ibis_spool *spool, uint64_t at, void *bytes, size_t size,
                     struct ibis_error *error)
{
    if (spool->has_file && !spool->reading && !flush(spool, error))
        return false;
    spool->reading = true;
    if (!in_window(spool, at, size)) {
        const size_t held = (size_t)MIN(spool->size - at, WINDOW_SIZE);
        spool->held = 0;
        if (!read_file(spool, at, spool->window, held, error))
            return false;
        spool->start = at;
        spool->held = held;
    }
    return ibis_spool_peek(spool, at, bytes, size, error);
}

void ibis_spool_clear(struct ibis_spool *spool)
{
    if (spool->has_file)
        close(spool->file);
    free(spool->window);
    *spool = (struct ibis_spool){0};
}
