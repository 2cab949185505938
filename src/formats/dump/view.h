/* What a message says, and the forms in which that is written. */
#ifndef IBIS_FORMATS_DUMP_VIEW_H
#define IBIS_FORMATS_DUMP_VIEW_H

#include "formats/dump/traffic.h"
#include "mad/layout.h"

struct ibis_view {
    const struct ibis_envelope *envelope;
    const uint8_t *mad, *hidden; /* with each key that is not shown as zeros, and as ones */
    size_t length;
    const struct ibis_layout *layout; /* NULL if the attribute is not declared */
    size_t offset;                    /* where its data starts */
    enum { IBIS_NO_FIELDS, IBIS_FIELDS, IBIS_RECORDS } content;
    size_t record_count, record_size;
    bool cut_table; /* one full MAD that is only the start of a table, as ibsim delivers it */
};

/* One attribute, padded with zeros beyond the `size` bytes that the message has of it. */
struct ibis_record {
    const struct ibis_layout *layout;
    uint8_t data[IBIS_MAX_DATA], hidden[IBIS_MAX_DATA];
    size_t size;
};

enum ibis_notation { IBIS_TCL, IBIS_JSON };

/* A dict or an object, while its members are written. */
struct ibis_members {
    struct ibis_page *page;
    enum ibis_notation notation;
    size_t count;
};

/* `room` has twice the message's length, for the copies that the view points to. */
void ibis_view_examine(struct ibis_view *view, const struct ibis_registry *registry,
                       const struct ibis_message *message, bool show_keys, uint8_t *room);
void ibis_view_record(const struct ibis_view *view, size_t index, struct ibis_record *record);

/* Such as "SMP GetResp PortInfo, modifier 0x9, route 0,1". */
void ibis_view_write_title(struct ibis_page *page, const struct ibis_view *view);
/* `details` adds `offset` and `masked`. */
void ibis_view_write_members(struct ibis_page *page, const struct ibis_view *view,
                             enum ibis_notation notation, bool details);
/* 32-bit rows in labelled sections. */
void ibis_view_write_rows(struct ibis_page *page, const struct ibis_view *view);

/* A field beyond the end of a short MAD is left out, so that it does not read as 0. */
bool ibis_record_has(const struct ibis_record *record, const struct ibis_field *field);
/* Indented, and aligned. `telling` leaves out the fields that are 0. */
void ibis_record_write_lines(struct ibis_page *page, const struct ibis_record *record,
                             bool telling);
void ibis_record_write_members(struct ibis_page *page, const struct ibis_record *record,
                               enum ibis_notation notation);

/* These return the page's length where the value starts. An item of a list has no name. */
size_t ibis_begin_member(struct ibis_members *members, const char *name);
/* `brackets` are those of JSON: "[]", "{}", or "\"\"" for text. */
void ibis_end_member(const struct ibis_members *members, size_t start, const char *brackets);

#endif
