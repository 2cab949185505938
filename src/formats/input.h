/* A file as a window that moves through it, unpacked on the way if gzip made it. */
#ifndef IBIS_FORMATS_INPUT_H
#define IBIS_FORMATS_INPUT_H

#include "formats/scanner.h"

#include <zlib.h>

/* Of a file that is held whole; of one that passes through the window. Both count unpacked bytes.
 */
enum { IBIS_MAX_FILE_SIZE = 256 << 20 };
#define IBIS_MAX_STREAM_SIZE (UINT64_C(2) << 30)
/* gzip can shrink text 1,030 times. A fabric's files, with their GUIDs, stay far below this. */
enum { IBIS_MOST_GROWTH = 400, IBIS_GROWTH_COUNTS_FROM = 32 << 20 };

struct ibis_input {
    struct ibis_scanner window; /* read, and not yet taken; a reader moves `at` */
    uint32_t line;              /* how many line ends have been taken */
    bool ended;                 /* nothing follows the window */

    gzFile file;
    char *buffer;
    size_t room;
    uint64_t size, stated_size; /* unpacked so far; on the disk */
};

/* "-" is standard input. Close it even after a failure. */
bool ibis_input_open(struct ibis_input *input, const char *path, struct ibis_error *error);
struct ibis_input ibis_input_of(const char *text, size_t size);
void ibis_input_close(struct ibis_input *input);

/* Makes the window that long, unless the file ends first. Pointers into it become invalid. */
bool ibis_input_want(struct ibis_input *input, size_t size, struct ibis_error *error);
/* Makes the window reach the file's end. */
bool ibis_input_want_all(struct ibis_input *input, struct ibis_error *error);
/* Takes the next line, which `lines` then describes. `line->at` is NULL past the last. */
bool ibis_input_line(struct ibis_input *input, struct ibis_lines *lines, struct ibis_scanner *line,
                     struct ibis_error *error);

#endif
