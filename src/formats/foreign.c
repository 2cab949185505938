/* Files that users may take for a fabric, and that we do not read as one. */
#include "formats/reader.h"

#include <string.h>

#define MAGIC(at, bytes) at, sizeof(bytes) - 1, bytes

static const struct {
    size_t at, size;
    const char *bytes, *what;
} magics[] = {
    {MAGIC(0, "\xd4\xc3\xb2\xa1"), "a capture; `ibis dump` reads those"},
    {MAGIC(0, "\xa1\xb2\xc3\xd4"), "a capture; `ibis dump` reads those"},
    {MAGIC(0, "\x4d\x3c\xb2\xa1"), "a capture; `ibis dump` reads those"},
    {MAGIC(0, "\n\r\r\n\x1c\0"), "a capture; `ibis dump` reads those"},
    {MAGIC(8, "\x4d\x3c\x2b\x1a"), "a capture; `ibis dump` reads those"},
    {MAGIC(0, "\x2b\x83\xe7\x8f"),
     "a cache of ibnetdiscover; `ibnetdiscover --load-cache` prints it"},
    {MAGIC(0, "PK\3\4"), "a zip archive; unpack it"},
    {MAGIC(257, "ustar"), "a tar archive; unpack it"},
    {MAGIC(0, "BZh9"), "packed by bzip2; unpack it, or pack it with gzip"},
    {MAGIC(0, "\xfd"
              "7zXZ"),
     "packed by xz; unpack it, or pack it with gzip"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), "packed by zstd; unpack it, or pack it with gzip"},
};

/* A line that starts so, and holds the second text too. */
static const struct {
    const char *start, *inside, *what;
} marks[] = {
    {"START_NODES", "", "ibdiagnet2's db_csv, or a dump in its form"},
    {"START_PORTS", "", "ibdiagnet2's db_csv, or a dump in its form"},
    {"START_LINKS", "", "ibdiagnet2's db_csv, or a dump in its form"},
    {"# : IB# : Sta", "", "ibdiagnet2's net_dump"},
    {"", "] ==(", "the output of iblinkinfo"},
    {"Switch: guid 0x", "", "OpenSM's matrix of hop counts"},
    {"MC Group 0x", "mgid=", "OpenSM's dump of the SA"},
    {"Switch 0x", ", base LID", "OpenSM's dump of SL-to-VL tables"},
    {"Channel Adapter 0x", ", base LID", "OpenSM's dump of SL-to-VL tables"},
    {"Port=", " lid=0x", "ibdiagnet's list of counters"},
    {"dump_ar: Switch", "", "a dump of adaptive routing"},
    {"Switch :", " ports ", "the output of ibswitches or ibnodes"},
    {"Ca :", " ports ", "the output of ibhosts or ibnodes"},
    {"P1 -", "->", "a topology file of ibdm"},
    {"SwitchName=", "", "Slurm's topology.conf"},
};

/* GUID FIRST LAST, GUID KEY, or GUID:PORT GUID:PORT. */
static bool is_cache_line(struct ibis_scanner line)
{
    unsigned count = 0;
    for (uint64_t number; ibis_scan_text(&line, "0x") && ibis_scan_hex(&line, &number); count++)
        if (ibis_scan_text(&line, ":"))
            ibis_scan_word(&line);
    return (count == 2 || count == 3) && ibis_scan_end(&line);
}

static const char *kind_of_line(struct ibis_scanner line)
{
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        struct ibis_scanner rest = line;
        if (ibis_scan_text(&rest, marks[i].start) &&
            memmem(rest.at, (size_t)(rest.end - rest.at), marks[i].inside, strlen(marks[i].inside)))
            return marks[i].what;
    }
    return is_cache_line(line) ? "a file of OpenSM's cache, such as guid2lid" : NULL;
}

void ibis_name_foreign(struct ibis_scanner text, struct ibis_error *error)
{
    enum { LINES_TO_TRY = 200 };
    for (size_t i = 0; i < sizeof magics / sizeof *magics; i++)
        if ((size_t)(text.end - text.at) >= magics[i].at + magics[i].size &&
            memcmp(text.at + magics[i].at, magics[i].bytes, magics[i].size) == 0) {
            ibis_fail(error, IBIS_FAULT_ARGUMENT, "this is %s", magics[i].what);
            return;
        }
    struct ibis_lines lines = {.rest = text};
    const char *what = NULL;
    for (struct ibis_scanner line;
         what == NULL && lines.number < LINES_TO_TRY && ibis_next_line(&lines, &line);)
        what = kind_of_line(line);
    if (what != NULL)
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "this is %s, which ibis does not read; give it a snapshot, ibnetdiscover's text "
                  "or a .lst",
                  what);
}
