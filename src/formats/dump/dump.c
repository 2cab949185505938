/* The public face of a dump, and its text for people. */
#include "formats/dump/view.h"

#include <ibis/dump.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_SIZE = 128 << 10 };
enum form { FIELDS, BRIEF, FULL, JSON, LIST, DETAILS };

static const char *const form_names[] = {"fields", "brief",   "full", "json",
                                         "list",   "details", NULL};

struct ibis_dump {
    const struct ibis_registry *registry;
    enum form form;
    bool show_keys, is_capture;
    uint64_t first, last; /* packets of a capture, or else messages */

    struct ibis_packet_reader reader;
    struct ibis_traffic traffic;
    uint64_t start_time, others;

    uint64_t taken, shown, unanswered;
    bool writing, ended, after_rows;
    struct ibis_spool latencies;
    uint8_t *copies;
};

static bool read_options(struct ibis_dump *dump, const char *const options[],
                         struct ibis_error *error)
{
    static const struct ibis_option names[] = {
        {"-form", true}, {"-showkeys", true}, {"-first", true}, {"-last", true}, {NULL, false}};
    const char *given[] = {"fields", NULL, NULL, NULL};
    uint64_t show_keys = 0;
    int form = 0;
    if ((options != NULL && !ibis_read_options(options, names, given, error)) ||
        !ibis_read_word(given[0], "form", form_names, sizeof *form_names, &form, error) ||
        !ibis_read_number(given[1], "-showkeys", 0, 1, &show_keys, error) ||
        !ibis_read_number(given[2], "-first", 1, UINT64_MAX, &dump->first, error))
        return false;
    dump->form = (enum form)form;
    dump->show_keys = show_keys != 0;
    return ibis_read_number(given[3], "-last", dump->first, UINT64_MAX, &dump->last, error);
}

struct ibis_dump *ibis_dump_create(const struct ibis_registry *registry,
                                   const char *const options[], struct ibis_error *error)
{
    struct ibis_dump *dump = calloc(1, sizeof *dump);
    if (dump == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    dump->registry = registry != NULL ? registry : &ibis_built_in;
    dump->first = 1;
    dump->last = UINT64_MAX;
    dump->reader.wanted = 4;
    if (read_options(dump, options, error))
        return dump;
    free(dump);
    return NULL;
}

void ibis_dump_free(struct ibis_dump *spent)
{
    if (spent == NULL)
        return;
    ibis_traffic_clear(&spent->traffic);
    ibis_spool_clear(&spent->latencies);
    free(spent->copies);
    free(spent);
}

size_t ibis_dump_wanted(const struct ibis_dump *dump)
{
    return dump->reader.packets < dump->last ? dump->reader.wanted : 0;
}

static bool may_add(const struct ibis_dump *dump, bool capture, struct ibis_error *error)
{
    const bool other_kind =
        capture ? !dump->is_capture && dump->traffic.count > 0 : dump->is_capture;
    return (!dump->writing && !other_kind && (!capture || ibis_dump_wanted(dump) > 0)) ||
           ibis_refuse(error, "the dump takes no more of that");
}

bool ibis_dump_add_capture(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                           struct ibis_error *error)
{
    struct ibis_recorded packet;
    if (!may_add(dump, true, error) ||
        !ibis_read_packet(&dump->reader, bytes, size, &packet, error))
        return false;
    dump->is_capture = true;
    if (dump->reader.wanted == 0 && dump->first > 1 && dump->first > dump->reader.packets)
        return ibis_refuse(error,
                           "-first is %" PRIu64 ", but the capture ends with packet %" PRIu64,
                           dump->first, dump->reader.packets);
    if (packet.number == 1)
        dump->start_time = packet.time;
    if (packet.number < dump->first)
        return true;
    if (ibis_packet_mad_offset(packet.bytes, packet.size) != 0)
        return ibis_traffic_add_packet(&dump->traffic, &packet, error);
    dump->others++;
    return true;
}

bool ibis_dump_add_mad(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                       const char *const masked[], struct ibis_error *error)
{
    if (size < IBIS_HEADER_SIZE || size > IBIS_MAX_MESSAGE + IBIS_MAD_SIZE)
        return ibis_refuse(error, "a MAD has from %d bytes to %d MiB, not %zu bytes",
                           IBIS_HEADER_SIZE, IBIS_MAX_MESSAGE >> 20, size);
    const size_t count = ibis_count_words(masked);
    uint8_t *hidden = count > 0 ? malloc(size) : NULL;
    if (count > 0 && hidden == NULL)
        return ibis_fail_memory(error);
    if (hidden != NULL)
        memcpy(hidden, bytes, size);
    bool added = may_add(dump, false, error);
    for (size_t i = 0; added && i < count; i++) {
        uint64_t at = 0;
        added = ibis_read_number(masked[i], "a masked byte", 0, UINT64_MAX, &at, error);
        if (at < size)
            hidden[at] = UINT8_MAX;
    }
    added = added && ibis_traffic_add_mad(&dump->traffic, bytes, hidden, size, error);
    free(hidden);
    return added;
}

bool ibis_dump_add_packet(struct ibis_dump *dump, const uint8_t *bytes, size_t size,
                          struct ibis_error *error)
{
    const struct ibis_recorded packet = {.bytes = bytes, .size = size};
    if (ibis_packet_mad_offset(bytes, size) == 0)
        return ibis_refuse(error, "the packet holds no MAD");
    return may_add(dump, false, error) && ibis_traffic_add_packet(&dump->traffic, &packet, error);
}

uint64_t ibis_dump_count(const struct ibis_dump *dump)
{
    return dump->traffic.count;
}

static void write_duration(struct ibis_page *page, const char *label, int64_t nanoseconds)
{
    ibis_page_format(page, "%s %.3f ms", label, (double)nanoseconds / 1e6);
}

static void write_heading(struct ibis_page *page, const struct ibis_dump *dump,
                          const struct ibis_view *view)
{
    const struct ibis_envelope *envelope = view->envelope;
    if (dump->is_capture)
        ibis_page_format(page, "#%" PRIu64 " %.6f ", envelope->packet,
                         (double)(int64_t)(envelope->time - dump->start_time) / 1e9);
    if (dump->is_capture && (envelope->slid & envelope->dlid) != IBIS_PERMISSIVE_LID)
        ibis_page_format(page, "LID %d > %d ", envelope->slid, envelope->dlid);
    ibis_view_write_title(page, view);
    if (envelope->segments > 1)
        ibis_page_format(page, ", %" PRIu32 " segments", envelope->segments);
    if (envelope->cut != 0)
        ibis_page_format(page, ", only %d bytes captured", envelope->cut);
    if (envelope->orphan)
        ibis_page_put(page, ", a segment whose start is missing");
    if (envelope->reply != 0)
        ibis_page_format(page, ", reply in #%" PRIu64, envelope->reply);
    else if (envelope->expects_reply)
        ibis_page_put(page, ", no reply");
    if (envelope->request != 0) {
        ibis_page_format(page, ", answers #%" PRIu64, envelope->request);
        write_duration(page, ", latency", envelope->latency);
    }
}

static void write_status(struct ibis_page *page, const char *indent, const struct ibis_view *view)
{
    const uint16_t status = ibis_mad_status(view->mad);
    ibis_page_format(page, "%sStatus 0x%04x: %s\n", indent, status,
                     ibis_status_text(view->mad[IBIS_AT_CLASS], status));
}

static void write_fields(struct ibis_page *page, const struct ibis_view *view, bool telling)
{
    for (size_t i = 0; i < view->record_count && !page->failed; i++) {
        struct ibis_record record;
        ibis_view_record(view, i, &record);
        if (view->content == IBIS_RECORDS)
            ibis_page_format(page, "  Record %zu\n", i + 1);
        ibis_record_write_lines(page, &record, telling);
    }
}

static void write_whole(struct ibis_page *page, const struct ibis_view *view)
{
    ibis_page_format(page, ", %zu bytes\n", view->length);
    ibis_view_write_rows(page, view);
    const size_t before = page->length;
    if (view->content == IBIS_FIELDS)
        ibis_page_format(page, "Fields of %s\n", view->layout->name.text);
    const size_t after_title = page->length;
    write_fields(page, view, false);
    if (page->length == after_title)
        page->length = before;
    write_status(page, "", view);
}

static void write_text(struct ibis_page *page, struct ibis_dump *dump, const struct ibis_view *view)
{
    const uint8_t method = view->mad[IBIS_AT_METHOD];
    ibis_page_add(page, "\n", dump->after_rows);
    dump->after_rows = !view->envelope->orphan &&
                       (dump->form == FULL || (dump->form == FIELDS && !dump->is_capture));
    write_heading(page, dump, view);
    if (dump->after_rows) {
        write_whole(page, view);
        return;
    }
    ibis_page_put(page, "\n");
    if (dump->form == BRIEF || !dump->is_capture)
        return;
    /* A request that only asks is mostly zeros, which say nothing. */
    if (ibis_mad_status(view->mad) != 0)
        write_status(page, "    ", view);
    else
        write_fields(page, view, method == IBIS_METHOD_GET || method == IBIS_METHOD_GET_TABLE);
}

static void write_dict(struct ibis_page *page, const struct ibis_dump *dump,
                       const struct ibis_view *view)
{
    const bool json = dump->form == JSON;
    ibis_page_put(page, json && dump->shown > 0 ? ", {" : "{");
    ibis_view_write_members(page, view, json ? IBIS_JSON : IBIS_TCL, dump->form == DETAILS);
    ibis_page_put(page, json ? "}" : "} ");
}

static bool write_message(struct ibis_page *page, struct ibis_dump *dump, struct ibis_error *error)
{
    struct ibis_message message;
    struct ibis_view view;
    if (!ibis_traffic_next(&dump->traffic, &message, error))
        return false;
    if (++dump->taken < dump->first && !dump->is_capture)
        return true;
    ibis_view_examine(&view, dump->registry, &message, dump->show_keys, dump->copies);
    if (dump->form >= JSON)
        write_dict(page, dump, &view);
    else
        write_text(page, dump, &view);
    dump->shown++;
    dump->unanswered += message.envelope.expects_reply && message.envelope.reply == 0;
    return message.envelope.request == 0 || dump->form >= JSON ||
           ibis_spool_append(&dump->latencies, &message.envelope.latency, sizeof(int64_t), error);
}

/* Finds the latency of that rank a byte at a time, the highest first, so that none is held. */
static bool write_ranked(struct ibis_page *page, const char *label, struct ibis_spool *latencies,
                         uint64_t rank, struct ibis_error *error)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t found = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        uint64_t counts[UINT8_MAX + 1] = {0}, value = 0, byte = 0;
        for (uint64_t at = 0; at < latencies->size; at += sizeof value) {
            if (!ibis_spool_read(latencies, at, &value, sizeof value, error))
                return false;
            value = (value ^ sign) >> shift;
            counts[value & UINT8_MAX] += value >> 8 == found;
        }
        while (rank >= counts[byte])
            rank -= counts[byte++];
        found = found << 8 | byte;
    }
    write_duration(page, label, (int64_t)(found ^ sign));
    return true;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static bool write_summary(struct ibis_page *page, struct ibis_dump *dump, struct ibis_error *error)
{
    struct ibis_spool *latencies = &dump->latencies;
    const uint64_t answered = latencies->size / sizeof(int64_t);
    ibis_page_add(page, "\n", dump->after_rows);
    ibis_page_format(
        page, "%" PRIu64 " MAD%s: %" PRIu64 " request%s answered, %" PRIu64 " unanswered",
        dump->shown, plural(dump->shown), answered, plural(answered), dump->unanswered);
    if (answered > 0 && !(write_ranked(page, "; latency least", latencies, 0, error) &&
                          write_ranked(page, ", median", latencies, answered / 2, error) &&
                          write_ranked(page, ", most", latencies, answered - 1, error)))
        return false;
    if (dump->others > 0)
        ibis_page_format(page, "; %" PRIu64 " other packet%s", dump->others, plural(dump->others));
    ibis_page_put(page, "\n");
    return true;
}

static bool begin(struct ibis_page *page, struct ibis_dump *dump, struct ibis_error *error)
{
    if (!dump->is_capture && dump->first > dump->traffic.count)
        return ibis_refuse(error, "-first is %" PRIu64 ", but MAD %" PRIu64 " is the last",
                           dump->first, dump->traffic.count);
    dump->copies = malloc(2 * dump->traffic.longest + 1);
    dump->writing = dump->copies != NULL;
    ibis_page_add(page, "[", dump->form == JSON);
    return dump->writing || ibis_fail_memory(error);
}

static bool write_piece(struct ibis_page *page, struct ibis_dump *dump, struct ibis_error *error)
{
    if (!dump->writing && !begin(page, dump, error))
        return false;
    while (dump->taken < dump->traffic.count && (dump->is_capture || dump->taken < dump->last)) {
        if (page->length >= PIECE_SIZE || page->failed)
            return true;
        if (!write_message(page, dump, error))
            return false;
    }
    dump->ended = true;
    ibis_page_put(page, dump->form == JSON ? "]\n" : "");
    return dump->form >= JSON || !dump->is_capture || write_summary(page, dump, error);
}

char *ibis_dump_next(struct ibis_dump *dump, struct ibis_error *error)
{
    struct ibis_page page = {0};
    const bool written = dump->ended || write_piece(&page, dump, error);
    ibis_page_add(&page, "", 1);
    if (written && !page.failed)
        return page.bytes;
    if (written)
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "a message's dump is longer than %d MiB, or too large for the memory that is "
                  "left: use -brief",
                  IBIS_MAX_PAGE >> 20);
    dump->ended = true;
    free(page.bytes);
    return NULL;
}
