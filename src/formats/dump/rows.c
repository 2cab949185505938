/* A MAD as 32-bit rows in labelled sections. */
#include "formats/dump/view.h"

#include <string.h>
#include <sys/param.h>

enum { ROW_SIZE = 4, MAX_SECTIONS = 8, DECIMAL = 0, OFFSET_WIDTH = 6, NOTES_COLUMN = 18 };

/* A table of these ends with a NULL name. */
struct note {
    const char *name;
    uint8_t at, size, digits;
};

/* It lasts until the next. One without notes has the zeros at its end folded. */
struct section {
    const char *label;
    size_t first;
    const struct note *notes;
};

#define COMMON_NOTES                                                                               \
    {"BaseVersion", IBIS_AT_BASE_VERSION, 1, DECIMAL}, {"MgmtClass", IBIS_AT_CLASS, 1, 2},         \
        {"ClassVersion", IBIS_AT_CLASS_VERSION, 1, DECIMAL}, {"Method", IBIS_AT_METHOD, 1, 2},     \
        {"Status", IBIS_AT_STATUS, 2, 4}, {"TransactionID", IBIS_AT_TID, 8, 16},                   \
        {"AttributeID", IBIS_AT_ATTRIBUTE, 2, 4},                                                  \
    {                                                                                              \
        "AttributeModifier", IBIS_AT_MODIFIER, 4, 8                                                \
    }

static const struct note header[] = {COMMON_NOTES, {0}};
static const struct note directed_header[] = {
    COMMON_NOTES,
    {"HopPointer", IBIS_AT_HOP_POINTER, 1, DECIMAL},
    {"HopCount", IBIS_AT_HOP_COUNT, 1, DECIMAL},
    {0},
};
static const struct note rmpp[] = {
    {"RMPPVersion", IBIS_AT_RMPP_VERSION, 1, DECIMAL},
    {"RMPPType", IBIS_AT_RMPP_TYPE, 1, DECIMAL},
    {"RMPPFlags", IBIS_AT_RMPP_FLAGS, 1, 2},
    {"RMPPStatus", IBIS_AT_RMPP_STATUS, 1, DECIMAL},
    {"SegmentNumber", IBIS_AT_RMPP_SEGMENT, 4, DECIMAL},
    {"PayloadLength", IBIS_AT_RMPP_LENGTH, 4, DECIMAL},
    {0},
};
static const struct note directed[] = {
    {"DrSLID", IBIS_AT_DR_SLID, 2, 4},
    {"DrDLID", IBIS_AT_DR_DLID, 2, 4},
    {0},
};
static const struct note sa[] = {
    {"AttributeOffset", IBIS_AT_SA_RECORD_SIZE, 2, DECIMAL},
    {"ComponentMask", IBIS_AT_SA_COMPONENTS, 8, 1},
    {0},
};
static const struct note vendor[] = {{"OUI", IBIS_AT_OUI, 3, 6}, {0}};

static const char *const key_names[IBIS_KEY_COUNT] = {
    [IBIS_KEY_M] = "M_Key",   [IBIS_KEY_SM] = "SM_Key",         [IBIS_KEY_B] = "B_Key",
    [IBIS_KEY_CC] = "CC_Key", [IBIS_KEY_VENDOR] = "Vendor_Key",
};

struct plan {
    struct section sections[MAX_SECTIONS];
    size_t count;
    size_t end; /* of the last note */
    struct note key[2];
};

static void add_section(struct plan *plan, const char *label, size_t first,
                        const struct note *notes)
{
    plan->sections[plan->count++] = (struct section){label, first, notes};
    for (; notes != NULL && notes->name != NULL; notes++)
        plan->end = MAX(plan->end, (size_t)notes->at + notes->size);
}

static void make_plan(struct plan *plan, uint8_t mgmt_class, size_t data_offset)
{
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const size_t data = data_offset / ROW_SIZE * ROW_SIZE;
    add_section(plan, "Header", 0, mgmt_class == IBIS_CLASS_DIRECTED ? directed_header : header);
    if (facts->rmpp)
        add_section(plan, "RMPP header", IBIS_AT_RMPP_VERSION, rmpp);
    plan->key[0] = (struct note){key_names[facts->key], facts->key_offset, sizeof(uint64_t), 16};
    if (plan->key[0].name != NULL && facts->key_offset + sizeof(uint64_t) <= data_offset)
        add_section(plan, plan->key[0].name, facts->key_offset, plan->key);
    if (mgmt_class == IBIS_CLASS_DIRECTED)
        add_section(plan, "DR fields", IBIS_AT_DR_SLID, directed);
    if (mgmt_class == IBIS_CLASS_SA)
        add_section(plan, "SA header", IBIS_AT_SA_RECORD_SIZE, sa);
    if (facts->has_oui)
        add_section(plan, "Vendor header", IBIS_RMPP_END, vendor);
    if (plan->end < data)
        add_section(plan, "Reserved", plan->end, NULL);
    add_section(plan, "Data", MAX(plan->end, data), NULL);
    if (ibis_class_is_smp(mgmt_class))
        add_section(plan, mgmt_class == IBIS_CLASS_SMP ? "Reserved" : "Initial path",
                    IBIS_AT_INITIAL_PATH, NULL);
    if (mgmt_class == IBIS_CLASS_DIRECTED)
        add_section(plan, "Return path", IBIS_AT_RETURN_PATH, NULL);
}

static void write_offset(struct ibis_page *page, size_t at)
{
    size_t digits = 1;
    for (size_t rest = at; rest >= 10; rest /= 10)
        digits++;
    ibis_page_pad(page, page->length + OFFSET_WIDTH - MIN(digits, OFFSET_WIDTH));
    ibis_page_decimal(page, at);
    ibis_page_put(page, "  ");
}

static void write_note(struct ibis_page *page, const struct ibis_view *view,
                       const struct note *note)
{
    const uint64_t value = ibis_bytes_get(view->mad, note->at, note->size);
    ibis_page_put(page, note->name);
    ibis_page_put(page, " ");
    if (value != ibis_bytes_get(view->hidden, note->at, note->size))
        ibis_page_put(page, "masked");
    else if (note->digits == DECIMAL)
        ibis_page_decimal(page, value);
    else
        ibis_page_hex(page, value, note->digits);
}

/* The attribute's fields that start in the row, and then the header's. `record` may be NULL. */
static void write_notes(struct ibis_page *page, const struct ibis_view *view,
                        const struct ibis_record *record, const struct note *notes, size_t at)
{
    const size_t start = page->length;
    const bool has_data = record != NULL && at + ROW_SIZE > view->offset && at < IBIS_MAD_SIZE;
    for (size_t i = 0; has_data && i < record->layout->field_count; i++) {
        const struct ibis_field *field = &record->layout->fields[i];
        if ((view->offset + field->offset / 8) / ROW_SIZE != at / ROW_SIZE ||
            !ibis_record_has(record, field))
            continue;
        ibis_page_put(page, page->length > start ? ", " : "");
        ibis_page_put(page, field->name.text);
    }
    for (; notes != NULL && notes->name != NULL; notes++) {
        if (notes->at / ROW_SIZE != at / ROW_SIZE || (size_t)notes->at + notes->size > view->length)
            continue;
        ibis_page_put(page, page->length > start ? ", " : "");
        write_note(page, view, notes);
    }
}

static void write_section(struct ibis_page *page, const struct ibis_view *view,
                          const struct ibis_record *record, const struct section *section,
                          size_t end)
{
    size_t used = end, at = section->first;
    while (section->notes == NULL && used > at &&
           (view->mad[used - 1] | view->hidden[used - 1]) == 0)
        used--;
    /* A single row of zeros is as short as the words for it. */
    if (end <= (used + ROW_SIZE - 1) / ROW_SIZE * ROW_SIZE + ROW_SIZE)
        used = end;
    ibis_page_put(page, section->label);
    ibis_page_end_line(page);
    for (; at < used && !page->failed; at += ROW_SIZE) {
        write_offset(page, at);
        const size_t notes_at = page->length + NOTES_COLUMN - OFFSET_WIDTH - 2;
        for (size_t i = at; i < MIN(at + ROW_SIZE, end); i++) {
            if (view->mad[i] == view->hidden[i])
                ibis_page_bytes(page, view->mad + i, 1);
            else
                ibis_page_put(page, "**");
        }
        ibis_page_pad(page, notes_at);
        write_notes(page, view, record, section->notes, at);
        ibis_page_end_line(page);
    }
    if (at < end) {
        write_offset(page, at);
        ibis_page_format(page, "zeros to byte %zu\n", end - 1);
    }
}

void ibis_view_write_rows(struct ibis_page *page, const struct ibis_view *view)
{
    struct plan plan = {0};
    struct ibis_record record;
    make_plan(&plan, view->mad[IBIS_AT_CLASS], view->offset);
    if (view->content == IBIS_FIELDS)
        ibis_view_record(view, 0, &record);
    for (size_t i = 0; i < plan.count; i++) {
        const size_t end =
            MIN(view->length, i + 1 < plan.count ? plan.sections[i + 1].first : SIZE_MAX);
        if (plan.sections[i].first >= end)
            break;
        write_section(page, view, view->content == IBIS_FIELDS ? &record : NULL, &plan.sections[i],
                      end);
    }
}
