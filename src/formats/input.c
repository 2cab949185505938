#include "formats/input.h"

#include "formats/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEP = 1 << 18 };

static bool too_large(struct ibis_error *error, uint64_t limit)
{
    return ibis_refuse(error, "larger than %u MiB", (unsigned)(limit >> 20));
}

bool ibis_input_open(struct ibis_input *input, const char *path, struct ibis_error *error)
{
    struct stat status;
    *input = ibis_input_of("", 0);
    const int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return ibis_refuse(error, "%s", strerror(errno));
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        input->stated_size = (uint64_t)status.st_size;
    if ((input->file = gzdopen(descriptor, "rb")) == NULL) {
        close(descriptor);
        return ibis_fail_memory(error);
    }
    input->ended = false;
    return true;
}

struct ibis_input ibis_input_of(const char *text, size_t size)
{
    return (struct ibis_input){.window = {text, text + size}, .ended = true, .size = size};
}

void ibis_input_close(struct ibis_input *input)
{
    if (input->file != NULL)
        gzclose(input->file);
    free(input->buffer);
}

static bool check_stream(struct ibis_input *input, struct ibis_error *error)
{
    const int errnum = errno;
    int code;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return ibis_refuse(error, "%s", strerror(errnum));
    if (code == Z_MEM_ERROR)
        return ibis_fail_memory(error);
    if (code != Z_OK)
        return ibis_refuse(error, "the packed file is %s",
                           code == Z_BUF_ERROR ? "cut off" : "damaged");
    if (input->size > IBIS_GROWTH_COUNTS_FROM && !gzdirect(input->file)) {
        /* A pipe has no offset, and is held to the limits alone. */
        const z_off_t packed = gzoffset(input->file);
        if (packed > 0 && input->size / IBIS_MOST_GROWTH > (uint64_t)packed)
            return ibis_refuse(error, "it unpacks to more than %d times its size",
                               IBIS_MOST_GROWTH);
    }
    return (input->size <= IBIS_MAX_STREAM_SIZE && input->stated_size <= IBIS_MAX_STREAM_SIZE) ||
           too_large(error, IBIS_MAX_STREAM_SIZE);
}

/* Reads one more step. The buffer grows to twice the window, so that little is ever moved. */
static bool read_on(struct ibis_input *input, struct ibis_error *error)
{
    const size_t held = (size_t)(input->window.end - input->window.at);
    if (input->buffer == NULL || (size_t)(input->buffer + input->room - input->window.end) < STEP) {
        if (input->buffer != NULL)
            memmove(input->buffer, input->window.at, held);
        const size_t room = (held < IBIS_MAX_FILE_SIZE / 2 ? 2 * held : IBIS_MAX_FILE_SIZE) + STEP;
        if (room > input->room) {
            char *larger = realloc(input->buffer, room);
            if (larger == NULL)
                return ibis_fail_memory(error);
            input->buffer = larger;
            input->room = room;
        }
        input->window = (struct ibis_scanner){input->buffer, input->buffer + held};
    }
    const int count =
        gzread(input->file, input->buffer + (input->window.end - input->buffer), STEP);
    if (count > 0) {
        input->window.end += count;
        input->size += (uint64_t)count;
    }
    input->ended = count < STEP;
    return check_stream(input, error);
}

bool ibis_input_want(struct ibis_input *input, size_t size, struct ibis_error *error)
{
    while (!input->ended && (size_t)(input->window.end - input->window.at) < size)
        if (!read_on(input, error))
            return false;
    return true;
}

bool ibis_input_want_all(struct ibis_input *input, struct ibis_error *error)
{
    if (input->stated_size > IBIS_MAX_FILE_SIZE)
        return too_large(error, IBIS_MAX_FILE_SIZE);
    return ibis_input_want(input, IBIS_MAX_FILE_SIZE + 1, error) &&
           (input->window.end - input->window.at <= IBIS_MAX_FILE_SIZE ||
            too_large(error, IBIS_MAX_FILE_SIZE));
}

bool ibis_input_line(struct ibis_input *input, struct ibis_lines *lines, struct ibis_scanner *line,
                     struct ibis_error *error)
{
    if (!ibis_input_want(input, IBIS_MAX_LINE + sizeof "\r\r\n", error))
        return false;
    lines->rest = input->window;
    lines->number = input->line;
    if (!ibis_next_line(lines, line)) {
        line->at = NULL;
        return true;
    }
    input->window = lines->rest;
    input->line = lines->number;
    return line->end - lines->start <= IBIS_MAX_LINE ||
           ibis_fail_at(error, lines->number, "longer than %d bytes", IBIS_MAX_LINE);
}
