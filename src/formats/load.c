/* Tells a file's format from its content, and finds the files that go with it. */
#include "formats/reader.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 1 << 20, HEAD_LINES = 1000, MAX_MARGIN = 8 };

enum form { OTHER_TEXT, JSON, LST, TABLES };

static bool has_too_many_lines(struct ibis_scanner text)
{
    struct ibis_lines lines = {.rest = text};
    struct ibis_scanner line;
    while (text.end - text.at > IBIS_MAX_LINES && ibis_next_line(&lines, &line))
        if (lines.number > IBIS_MAX_LINES)
            return true;
    return false;
}

/* The first line of any form decides. A log or pdsh puts the same number of words before each. */
static enum form form_of(struct ibis_scanner text, unsigned *margin)
{
    if (ibis_begins_json(text) || ibis_names_our_format(text))
        return JSON;
    struct ibis_lines lines = {.rest = text};
    for (struct ibis_scanner line; lines.number < HEAD_LINES && ibis_next_line(&lines, &line);)
        for (*margin = 0; *margin <= MAX_MARGIN && !ibis_scan_text(&line, "#"); ++*margin) {
            if (ibis_is_node_line(line) || ibis_is_ports_line(line))
                return OTHER_TEXT;
            if (ibis_is_lst_line(line) || ibis_is_table_heading(line))
                return ibis_is_lst_line(line) ? LST : TABLES;
            if (!ibis_scan_word(&line))
                break;
        }
    return OTHER_TEXT;
}

static bool check_text(struct ibis_input *input, struct ibis_error *error)
{
    if (memchr(input->window.at, '\0', (size_t)(input->window.end - input->window.at)) == NULL)
        return true;
    if (ibis_input_want_all(input, error))
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "it holds NUL bytes, so it is not text; unpack it, or save UTF-16 as UTF-8");
    ibis_name_foreign(input->window, error);
    return false;
}

static bool read_head(struct ibis_input *input, struct ibis_error *error)
{
    if (!ibis_input_want(input, HEAD_SIZE, error) || !check_text(input, error))
        return false;
    if (input->window.end - input->window.at >= 3 &&
        memcmp(input->window.at, "\xef\xbb\xbf", 3) == 0)
        input->window.at += 3;
    return true;
}

/* Up to the first table, if tables follow in the same text. */
static bool read_lst(struct ibis_reader *reader, struct ibis_input *input, unsigned margin)
{
    struct ibis_lines lines = {.margin = margin};
    for (struct ibis_scanner line; ibis_input_line(input, &lines, &line, reader->error);) {
        if (line.at == NULL)
            return true;
        if (ibis_is_table_heading(line)) {
            input->window.at = lines.start;
            input->line--;
            return true;
        }
        struct ibis_scanner ahead = line;
        const bool is_link =
            ibis_is_lst_line(line) || (reader->past_banner && ibis_scan_text(&ahead, "{"));
        reader->past_banner |= is_link;
        if (!(is_link ? ibis_read_lst_line(reader, &lines, line)
                      : ibis_scan_text(&ahead, "#") || ibis_reader_pass_over(reader, &lines, line)))
            return false;
    }
    return false;
}

static struct ibis_fabric *read_dump(struct ibis_input *input, enum form form, unsigned margin,
                                     struct ibis_error *error)
{
    struct ibis_reader reader;
    if (!ibis_reader_open(&reader, form == LST ? IBIS_FROM_LST : IBIS_FROM_TABLES, error))
        return NULL;
    if (form == TABLES) {
        const struct ibis_stated_gap gap = {
            .gap = {.cause = IBIS_GAP_CABLES, .attribute = IBIS_NodeInfo_ID}};
        return ibis_reader_close(&reader, ibis_read_tables(&reader, input, margin) &&
                                              ibis_reader_add_gap(&reader, &gap));
    }
    struct ibis_fabric *fabric = ibis_reader_close(&reader, read_lst(&reader, input, margin));
    reader = (struct ibis_reader){.fabric = fabric, .error = error};
    if (fabric == NULL || ibis_read_tables(&reader, input, margin))
        return fabric;
    ibis_fabric_free(fabric);
    return NULL;
}

static struct ibis_fabric *read_any(struct ibis_input *input, struct ibis_error *error)
{
    unsigned margin = 0;
    const enum form form = form_of(input->window, &margin);
    if (form != OTHER_TEXT)
        return form == JSON ? ibis_fabric_read_json(input, error)
                            : read_dump(input, form, margin, error);
    if (!ibis_input_want_all(input, error) || !check_text(input, error))
        return NULL;
    const struct ibis_scanner text = input->window;
    if (has_too_many_lines(text)) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "more than %d lines", IBIS_MAX_LINES);
        return NULL;
    }
    if (ibis_begins_json(text) || ibis_names_our_format(text))
        return ibis_fabric_read_json(input, error);
    struct ibis_fabric *fabric =
        ibis_fabric_read_text(text.at, (size_t)(text.end - text.at), error);
    if (fabric == NULL)
        ibis_name_foreign(text, error);
    return fabric;
}

struct ibis_fabric *ibis_fabric_parse(const uint8_t *bytes, size_t size, struct ibis_error *error)
{
    struct ibis_input input = ibis_input_of((const char *)bytes, size);
    return read_head(&input, error) ? read_any(&input, error) : NULL;
}

static struct ibis_fabric *load_file(const char *path, struct ibis_error *error)
{
    struct ibis_input input;
    struct ibis_fabric *fabric = ibis_input_open(&input, path, error) && read_head(&input, error)
                                     ? read_any(&input, error)
                                     : NULL;
    ibis_input_close(&input);
    return fabric;
}

/* OpenSM's .mcfdbs leaves out each switch that is in no group, and so may be empty. */
static bool lists_all_groups(const char *path)
{
    return strstr(basename(path), "sm.mcfdbs") != NULL;
}

static bool add_no_groups(struct ibis_reader *reader)
{
    bool sound = true;
    for (size_t i = 0; sound && i < reader->fabric->node_count; i++)
        sound = ibis_reader_no_groups(reader, reader->fabric->nodes[i]);
    return sound;
}

bool ibis_fabric_load_tables(struct ibis_fabric *fabric, const char *path, struct ibis_error *error)
{
    struct ibis_reader reader = {.fabric = fabric, .error = error};
    struct ibis_input input;
    unsigned margin = 0;
    bool sound = ibis_input_open(&input, path, error) && read_head(&input, error);
    if (sound && form_of(input.window, &margin) == TABLES) {
        sound = ibis_read_tables(&reader, &input, margin);
    } else if (sound && (input.window.at != input.window.end || !lists_all_groups(path))) {
        sound = ibis_refuse(error, "it holds no forwarding tables: expected a .fdbs, a .mcfdbs, "
                                   "opensm-lfts.dump or the output of dump_fts");
        ibis_name_foreign(input.window, error);
    }
    if (sound && lists_all_groups(path))
        sound = add_no_groups(&reader);
    if (sound && fabric->source == IBIS_FROM_LST)
        ibis_infer_lmc(fabric);
    ibis_input_close(&input);
    return sound;
}

/* The files of one run share the start of their names. Each list ends with NULL. */
static const char *const lst_endings[] = {".lst", "-subnet.lst", NULL};
static const char *const table_endings[][3] = {{".fdbs", "-lfts.dump", NULL}, {".mcfdbs", NULL}};
enum { TABLE_KINDS = 2 };

/* The caller frees it. NULL if there is no such file. */
static char *companion(const char *path, size_t stem, const char *const *endings)
{
    for (char *other; *endings != NULL; endings++)
        for (int packed = 0; packed < 2; packed++) {
            if (asprintf(&other, "%.*s%s%s", (int)stem, path, *endings, packed ? ".gz" : "") < 0)
                return NULL;
            if (access(other, F_OK) == 0)
                return other;
            free(other);
        }
    return NULL;
}

/* The length of the path before one of the endings, or 0. */
static size_t stem_of(const char *path, const char *const *endings)
{
    size_t length = strlen(path), stem = 0;
    length -= length > 3 && strcmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    for (; *endings != NULL; endings++)
        if (length > strlen(*endings) &&
            strncmp(path + length - strlen(*endings), *endings, strlen(*endings)) == 0)
            stem = length - strlen(*endings);
    return stem;
}

static void blame(const char *path, const char *named, struct ibis_error *error)
{
    if (path != named)
        ibis_fail_within(error, "%s: ", basename(path));
}

/* A .lst with the tables of its run. `named` takes the place of the tables of its own kind. */
static struct ibis_fabric *load_run(const char *lst, size_t stem, const char *named,
                                    struct ibis_error *error)
{
    struct ibis_fabric *fabric = load_file(lst, error);
    if (fabric == NULL)
        blame(lst, named, error);
    for (size_t kind = 0; fabric != NULL && kind < TABLE_KINDS; kind++) {
        char *found = companion(lst, stem, table_endings[kind]);
        const char *path = named != NULL && stem_of(named, table_endings[kind]) > 0 ? named : found;
        if (path != NULL && !ibis_fabric_load_tables(fabric, path, error)) {
            blame(path, named, error);
            ibis_fabric_free(fabric);
            fabric = NULL;
        }
        free(found);
    }
    return fabric;
}

static struct ibis_fabric *load_folder(const char *path, struct ibis_error *error)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, NULL);
    if (count < 0) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s", strerror(errno));
        return NULL;
    }
    char *lst = NULL;
    int found = 0;
    for (int i = 0; i < count; free(entries[i++]))
        if (stem_of(entries[i]->d_name, lst_endings) > 0 && found++ == 0 &&
            asprintf(&lst, "%s/%s", path, entries[i]->d_name) < 0)
            lst = NULL;
    free(entries);
    struct ibis_fabric *fabric = NULL;
    if (found != 1)
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "%s",
                  found == 0 ? strerror(EISDIR) : "it holds more than one .lst; name a file");
    else if (lst == NULL)
        ibis_fail_memory(error);
    else
        fabric = load_run(lst, stem_of(lst, lst_endings), NULL, error);
    free(lst);
    return fabric;
}

struct ibis_fabric *ibis_fabric_load(const char *path, struct ibis_error *error)
{
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return load_folder(path, error);
    const size_t stem = stem_of(path, table_endings[0]) + stem_of(path, table_endings[1]);
    char *lst = stem > 0 ? companion(path, stem, lst_endings) : NULL;
    struct ibis_fabric *fabric =
        lst != NULL ? load_run(lst, stem, path, error) : load_file(path, error);
    free(lst);
    return fabric;
}
