#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 16 };

bool ibis_memory_suffices(uint64_t size, struct ibis_error *error)
{
    const size_t wanted = size < SIZE_MAX ? (size_t)size + 1 : SIZE_MAX;
    void *room = mmap(NULL, wanted, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT,
                         "too large for the memory that is left: it may need %" PRIu64
                         " MiB more; see `ulimit -v`",
                         (size >> 20) + 1);
    munmap(room, wanted);
    return true;
}

/* Returns 0 or an errno. */
static int read_all(int descriptor, char **bytes, size_t *size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISREG(status.st_mode) && status.st_size > IBIS_MAX_FILE_SIZE)
        return EFBIG;
    for (size_t room = 0; *size <= IBIS_MAX_FILE_SIZE;) {
        if (*size == room) {
            room = room > 0 ? 2 * room : FIRST_READ;
            room = room < IBIS_MAX_FILE_SIZE ? room : IBIS_MAX_FILE_SIZE + 1;
            char *larger = realloc(*bytes, room);
            if (larger == NULL)
                return ENOMEM;
            *bytes = larger;
        }
        const ssize_t count = read(descriptor, *bytes + *size, room - *size);
        if (count <= 0)
            return count == 0 ? 0 : errno;
        *size += (size_t)count;
    }
    return EFBIG;
}

char *ibis_file_read(const char *path, size_t *size, struct ibis_error *error)
{
    char *bytes = NULL;
    *size = 0;
    const int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    const int errnum = descriptor < 0 ? errno : read_all(descriptor, &bytes, size);
    if (descriptor >= 0)
        close(descriptor);
    if (errnum == 0)
        return bytes;
    free(bytes);
    if (errnum == EFBIG)
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "larger than %d MiB", IBIS_MAX_FILE_SIZE >> 20);
    else
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s", strerror(errnum));
    return NULL;
}

/* Closes the descriptor. Returns 0 or an errno. */
static int write_all(int descriptor, const char *bytes, size_t size, bool sync)
{
    int errnum = 0;
    while (size > 0 && errnum == 0) {
        const ssize_t count = write(descriptor, bytes, size);
        if (count < 0) {
            errnum = errno;
        } else {
            bytes += count;
            size -= (size_t)count;
        }
    }
    if (errnum == 0 && sync && fsync(descriptor) != 0)
        errnum = errno;
    return close(descriptor) != 0 && errnum == 0 ? errno : errnum;
}

/* Not mkstemp, whose mode ignores the umask. */
static int replace(const char *path, const struct stat *earlier, const void *bytes, size_t size)
{
    uint64_t random;
    char *draft;
    const char *slash = strrchr(path, '/');
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return errno;
    if (asprintf(&draft, "%.*s.ibis-%016" PRIx64, slash != NULL ? (int)(slash + 1 - path) : 0, path,
                 random) < 0)
        return ENOMEM;
    const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                earlier != NULL ? earlier->st_mode & 0777 : 0666);
    int errnum = descriptor < 0 ? errno : write_all(descriptor, bytes, size, true);
    if (errnum == 0 && earlier != NULL && chmod(draft, earlier->st_mode & 0777) != 0)
        errnum = errno;
    if (errnum == 0 && rename(draft, path) != 0)
        errnum = errno;
    if (errnum != 0 && descriptor >= 0)
        unlink(draft);
    free(draft);
    return errnum;
}

bool ibis_file_save(const char *path, const void *bytes, size_t size, struct ibis_error *error)
{
    struct stat earlier;
    int errnum;
    if (stat(path, &earlier) != 0) {
        errnum = replace(path, NULL, bytes, size);
    } else if (S_ISREG(earlier.st_mode)) {
        char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
        errnum = target != NULL ? replace(target, &earlier, bytes, size) : errno;
        free(target);
    } else {
        const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        errnum = descriptor < 0 ? errno : write_all(descriptor, bytes, size, false);
    }
    return errnum == 0 || ibis_fail_posix(error, errnum, "%s", strerror(errnum));
}
