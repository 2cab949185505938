#include "formats/file.h"

#include "formats/input.h"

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

char *ibis_file_read(const char *path, size_t *size, struct ibis_error *error)
{
    struct ibis_input input;
    char *bytes = NULL;
    if (ibis_input_open(&input, path, error) && ibis_input_want_all(&input, error)) {
        *size = (size_t)(input.window.end - input.window.at);
        bytes = input.buffer;
        input.buffer = NULL;
    }
    ibis_input_close(&input);
    return bytes;
}

struct job {
    ibis_file_writer *write;
    const void *content;
    const char *mode; /* zlib's: packed, or as it is */
    gzFile file;
    int errnum;
};

static ssize_t pass_on(void *cookie, const char *bytes, size_t size)
{
    struct job *job = cookie;
    if (job->errnum == 0 && gzfwrite(bytes, 1, size, job->file) != size)
        job->errnum = errno != 0 ? errno : EIO;
    return job->errnum == 0 ? (ssize_t)size : 0;
}

/* Closes the descriptor. Returns 0 or an errno. */
static int write_all(int descriptor, struct job *job, bool sync)
{
    if ((job->file = gzdopen(descriptor, job->mode)) == NULL) {
        close(descriptor);
        return ENOMEM;
    }
    FILE *out = fopencookie(job, "w", (cookie_io_functions_t){.write = pass_on});
    if (out == NULL) {
        job->errnum = ENOMEM;
    } else {
        job->write(job->content, out);
        fclose(out);
    }
    if (job->errnum == 0 &&
        (gzflush(job->file, Z_FINISH) != Z_OK || (sync && fsync(descriptor) != 0)))
        job->errnum = errno;
    return gzclose(job->file) != Z_OK && job->errnum == 0 ? errno : job->errnum;
}

/* Not mkstemp, whose mode ignores the umask. */
static int replace(const char *path, const struct stat *earlier, struct job *job)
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
    int errnum = descriptor < 0 ? errno : write_all(descriptor, job, true);
    if (errnum == 0 && earlier != NULL && chmod(draft, earlier->st_mode & 0777) != 0)
        errnum = errno;
    if (errnum == 0 && rename(draft, path) != 0)
        errnum = errno;
    if (errnum != 0 && descriptor >= 0)
        unlink(draft);
    free(draft);
    return errnum;
}

bool ibis_file_write(const char *path, ibis_file_writer *write, const void *content,
                     struct ibis_error *error)
{
    const char *suffix = strrchr(path, '.');
    struct job job = {write, content,
                      .mode = suffix != NULL && strcasecmp(suffix, ".gz") == 0 ? "wb" : "wbT"};
    struct stat earlier;
    int errnum;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        errnum = descriptor < 0 ? errno : write_all(descriptor, &job, false);
    } else if (stat(path, &earlier) != 0) {
        errnum = replace(path, NULL, &job);
    } else if (S_ISREG(earlier.st_mode)) {
        char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
        errnum = target != NULL ? replace(target, &earlier, &job) : errno;
        free(target);
    } else {
        const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        errnum = descriptor < 0 ? errno : write_all(descriptor, &job, false);
    }
    return errnum == 0 || ibis_fail_posix(error, errnum, "%s", strerror(errnum));
}

static void write_bytes(const void *content, FILE *out)
{
    const struct ibis_scanner *bytes = content;
    fwrite(bytes->at, 1, (size_t)(bytes->end - bytes->at), out);
}

bool ibis_file_save(const char *path, const void *bytes, size_t size, struct ibis_error *error)
{
    const struct ibis_scanner content = {bytes, (const char *)bytes + size};
    return ibis_file_write(path, write_bytes, &content, error);
}
