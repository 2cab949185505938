/* Finds what a message holds, and writes it as a title or as a dict. */
#include "formats/dump/view.h"

#include "mad/keys.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* Without the segments before it, nothing tells which later bytes of a segment are keys. */
enum { ORPHAN_SHOWN = 40 };

static void find_content(struct ibis_view *view)
{
    const uint8_t *mad = view->mad;
    view->offset = ibis_layout_data_offset(view->layout, mad[IBIS_AT_CLASS]);
    if (view->envelope->orphan)
        return;
    const size_t rest = view->length > view->offset ? view->length - view->offset : 0;
    if (mad[IBIS_AT_CLASS] != IBIS_CLASS_SA ||
        mad[IBIS_AT_METHOD] != (IBIS_METHOD_GET_TABLE | IBIS_METHOD_RESPONSE) ||
        view->length < IBIS_AT_SA_RECORD_SIZE + 2) {
        view->content = IBIS_FIELDS;
        view->record_count = 1;
        view->record_size = rest;
        return;
    }
    const uint8_t flags = mad[IBIS_AT_RMPP_FLAGS], whole = IBIS_RMPP_ACTIVE | IBIS_RMPP_FIRST;
    view->content = IBIS_RECORDS;
    view->record_size = 8 * ibis_bytes_get(mad, IBIS_AT_SA_RECORD_SIZE, 2);
    view->record_count = view->record_size != 0 ? rest / view->record_size : 0;
    view->cut_table = view->record_size != 0 && view->length == IBIS_MAD_SIZE &&
                      (flags & IBIS_RMPP_LAST) == 0 && (flags & whole) != whole;
}

void ibis_view_examine(struct ibis_view *view, const struct ibis_registry *registry,
                       const struct ibis_message *message, bool show_keys, uint8_t *room)
{
    const size_t length =
        message->envelope.orphan ? MIN(message->length, ORPHAN_SHOWN) : message->length;
    const uint8_t *mad = message->mad;
    *view = (struct ibis_view){&message->envelope, mad, message->hidden, length,
                               .offset = ibis_class_of(mad[IBIS_AT_CLASS])->data_offset};
    if (!show_keys) {
        uint8_t *zeros = room, *ones = room + length;
        ibis_keys_mask(registry, mad, length, zeros, false);
        /* Most messages have no key to show. */
        if (memcmp(zeros, mad, length) != 0) {
            ibis_keys_mask(registry, mad, length, ones, true);
            for (size_t i = 0; i < length; i++)
                ones[i] |= message->hidden[i] ^ mad[i];
            view->mad = zeros;
            view->hidden = ones;
        }
    }
    view->layout = ibis_layout_find(registry, mad[IBIS_AT_CLASS], ibis_mad_attribute(mad),
                                    length >= IBIS_AT_OUI + 3 ? ibis_mad_oui(mad) : 0);
    if (view->layout != NULL && !ibis_rmpp_controls(mad, length))
        find_content(view);
}

void ibis_view_record(const struct ibis_view *view, size_t index, struct ibis_record *record)
{
    const size_t at = MIN(view->offset + index * view->record_size, view->length);
    *record =
        (struct ibis_record){view->layout, .size = MIN(view->record_size, view->layout->size)};
    memcpy(record->data, view->mad + at, record->size);
    memcpy(record->hidden, view->hidden + at, record->size);
}

static void write_name(struct ibis_page *page, const char *name, uint32_t number, uint32_t digits)
{
    if (name != NULL)
        ibis_page_put(page, name);
    else
        ibis_page_hex(page, number, digits);
}

static void write_class(struct ibis_page *page, const struct ibis_view *view)
{
    const uint8_t number = view->mad[IBIS_AT_CLASS];
    write_name(page, ibis_class_name(ibis_class_is_smp(number) ? IBIS_CLASS_SMP : number), number,
               2);
}

static void write_method(struct ibis_page *page, const struct ibis_view *view)
{
    const uint8_t number = view->mad[IBIS_AT_METHOD];
    const char *name = ibis_method_name(number & (IBIS_METHOD_RESPONSE - 1));
    write_name(page, name, number, 2);
    if (name != NULL && number >= IBIS_METHOD_RESPONSE)
        ibis_page_put(page, "Resp");
}

static void write_attribute(struct ibis_page *page, const struct ibis_view *view)
{
    write_name(page, view->layout != NULL ? view->layout->name.text : NULL,
               ibis_mad_attribute(view->mad), 4);
}

static size_t hops_of(const struct ibis_view *view)
{
    return MIN(view->mad[IBIS_AT_HOP_COUNT], IBIS_MAX_HOPS);
}

static bool has_route(const struct ibis_view *view)
{
    return view->mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED &&
           (hops_of(view) == 0 || view->length > IBIS_AT_INITIAL_PATH + hops_of(view));
}

static void write_route(struct ibis_page *page, const struct ibis_view *view)
{
    ibis_page_put(page, "0");
    for (size_t hop = 1; hop <= hops_of(view); hop++) {
        ibis_page_put(page, ",");
        ibis_page_decimal(page, view->mad[IBIS_AT_INITIAL_PATH + hop]);
    }
}

void ibis_view_write_title(struct ibis_page *page, const struct ibis_view *view)
{
    const uint8_t *mad = view->mad;
    const uint64_t modifier = ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4);
    write_class(page, view);
    ibis_page_put(page, " ");
    write_method(page, view);
    ibis_page_put(page, " ");
    write_attribute(page, view);
    if (modifier != 0) {
        ibis_page_put(page, ", modifier ");
        ibis_page_hex(page, modifier, 1);
    }
    if (has_route(view)) {
        ibis_page_put(page, ", route ");
        write_route(page, view);
    }
    if (ibis_rmpp_controls(mad, view->length))
        ibis_page_format(page, ", RMPP %s", ibis_rmpp_type(mad, view->length));
    if (view->content == IBIS_RECORDS)
        ibis_page_format(page, ", %zu record%s", view->record_count,
                         view->record_count == 1 ? "" : "s");
    if (view->envelope->partial || view->cut_table)
        ibis_page_put(page, ", its end is missing");
    if (ibis_mad_status(mad) != 0)
        ibis_page_format(page, ", status 0x%04x", ibis_mad_status(mad));
}

static void add_number(struct ibis_members *members, const char *name, uint64_t value)
{
    ibis_begin_member(members, name);
    ibis_page_decimal(members->page, value);
}

static void add_word(struct ibis_members *members, const char *name, const char *tcl,
                     const char *json)
{
    ibis_begin_member(members, name);
    ibis_page_put(members->page, members->notation == IBIS_JSON ? json : tcl);
}

static void add_truth(struct ibis_members *members, const char *name, bool truth)
{
    add_word(members, name, truth ? "1" : "0", truth ? "true" : "false");
}

static void add_seconds(struct ibis_members *members, const char *name, bool negative,
                        uint64_t nanoseconds)
{
    const uint64_t microseconds = nanoseconds / 1000 + (nanoseconds % 1000 >= 500);
    ibis_begin_member(members, name);
    ibis_page_format(members->page, "%s%" PRIu64 ".%06" PRIu64, negative ? "-" : "",
                     microseconds / 1000000, microseconds % 1000000);
}

static void add_text(struct ibis_members *members, const char *name, const struct ibis_view *view,
                     void (*write)(struct ibis_page *, const struct ibis_view *))
{
    const size_t start = ibis_begin_member(members, name);
    write(members->page, view);
    ibis_end_member(members, start, "\"\"");
}

static void add_envelope(struct ibis_members *members, const struct ibis_view *view)
{
    const struct ibis_envelope *envelope = view->envelope;
    if (envelope->packet != 0) {
        add_number(members, "packet", envelope->packet);
        add_seconds(members, "time", false, envelope->time);
        add_number(members, "slid", envelope->slid);
        add_number(members, "dlid", envelope->dlid);
        add_number(members, "sl", envelope->sl);
    }
    if (envelope->cut != 0)
        add_number(members, "cut", envelope->cut);
    if (envelope->orphan)
        add_truth(members, "orphan", true);
    if (envelope->segments != 0) {
        add_number(members, "segments", envelope->segments);
        add_truth(members, "partial", envelope->partial || view->cut_table);
    }
    if (envelope->reply != 0)
        add_number(members, "reply", envelope->reply);
    else if (envelope->expects_reply)
        add_word(members, "reply", "{}", "null");
    if (envelope->request != 0) {
        add_number(members, "request", envelope->request);
        const bool early = envelope->latency < 0;
        add_seconds(members, "latency", early,
                    early ? -(uint64_t)envelope->latency : (uint64_t)envelope->latency);
    }
}

static void add_record(struct ibis_members *members, const char *name, const struct ibis_view *view,
                       size_t index)
{
    struct ibis_record record;
    ibis_view_record(view, index, &record);
    const size_t start = ibis_begin_member(members, name);
    ibis_record_write_members(members->page, &record, members->notation);
    ibis_end_member(members, start, "{}");
}

static void add_records(struct ibis_members *members, const struct ibis_view *view)
{
    const size_t start = ibis_begin_member(members, "records");
    struct ibis_members items = {members->page, members->notation, 0};
    for (size_t i = 0; i < view->record_count; i++)
        add_record(&items, NULL, view, i);
    ibis_end_member(members, start, "[]");
    if (view->cut_table && view->envelope->segments == 0)
        add_truth(members, "partial", true);
}

static void add_details(struct ibis_members *members, const struct ibis_view *view)
{
    add_number(members, "offset", view->offset);
    const size_t start = ibis_begin_member(members, "masked");
    struct ibis_members items = {members->page, members->notation, 0};
    for (size_t at = 0; at < view->length; at++)
        if (view->mad[at] != view->hidden[at])
            add_number(&items, NULL, at);
    ibis_end_member(members, start, "[]");
}

static void write_tid(struct ibis_page *page, const struct ibis_view *view)
{
    ibis_page_hex(page, ibis_bytes_get(view->mad, IBIS_AT_TID, 8), 16);
}

static void write_cause(struct ibis_page *page, const struct ibis_view *view)
{
    ibis_page_put(page, ibis_status_text(view->mad[IBIS_AT_CLASS], ibis_mad_status(view->mad)));
}

void ibis_view_write_members(struct ibis_page *page, const struct ibis_view *view,
                             enum ibis_notation notation, bool details)
{
    struct ibis_members members = {page, notation, 0};
    add_envelope(&members, view);
    add_text(&members, "class", view, write_class);
    add_text(&members, "method", view, write_method);
    add_text(&members, "attribute", view, write_attribute);
    add_number(&members, "modifier", ibis_bytes_get(view->mad, IBIS_AT_MODIFIER, 4));
    add_text(&members, "tid", view, write_tid);
    add_number(&members, "status", ibis_mad_status(view->mad));
    add_text(&members, "cause", view, write_cause);
    if (has_route(view))
        add_text(&members, "route", view, write_route);
    if (view->content == IBIS_FIELDS)
        add_record(&members, "fields", view, 0);
    if (view->content == IBIS_RECORDS)
        add_records(&members, view);
    if (details)
        add_details(&members, view);
    ibis_begin_member(&members, "mad");
    ibis_page_add(page, "\"", notation == IBIS_JSON);
    ibis_page_bytes(page, view->mad, view->length);
    ibis_page_add(page, "\"", notation == IBIS_JSON);
}
