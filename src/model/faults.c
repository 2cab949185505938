/* Lost MADs, agents that are slow, silent, busy or wrong, and a small buffer for SMPs. */
#include "model/faults.h"

#include "mad/codec.h"
#include "model/control.h"
#include "model/counters.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_DELAY_MS = 3600000, DEEPEST_BUFFER = 65536, USUAL_PACE_US = 100 };

struct model_loss {
    struct model_loss *next;
    int32_t port;
    struct model_subject subject;
    double share;
};

bool ibis_model_read_subject(const char *attribute, const char *class_word,
                             struct model_subject *subject, struct ibis_error *error)
{
    char prefix[32];
    const char *colon = attribute != NULL ? strchr(attribute, ':') : NULL;
    if (colon != NULL) {
        snprintf(prefix, sizeof prefix, "%.*s", (int)(colon - attribute), attribute);
        class_word = prefix;
        attribute = colon + 1;
    }
    uint8_t mgmt_class = 0;
    uint64_t number = 0;
    if (class_word != NULL && !ibis_read_class(class_word, &mgmt_class, error))
        return false;
    *subject = (struct model_subject){class_word != NULL ? model_class_of(mgmt_class) : MODEL_ANY,
                                      MODEL_ANY, NULL};
    if (attribute == NULL)
        return true;
    if (ibis_scan_number(attribute, &number)) {
        subject->id = (uint16_t)number;
        if (class_word != NULL)
            subject->layout = ibis_model_layout(model_class_of(mgmt_class), (uint16_t)number);
        return ibis_read_number(attribute, "the attribute", 0, UINT16_MAX, &number, error);
    }
    const struct ibis_layout *layout = subject->layout = ibis_layout_named(NULL, attribute, error);
    if (layout == NULL)
        return false;
    if (layout->class_count == 0 ||
        (class_word != NULL && !ibis_layout_has_class(layout, model_class_of(mgmt_class))))
        return ibis_refuse(error, "%s is no attribute of %s", layout->name.text,
                           class_word != NULL ? "that class" : "any class");
    subject->id = layout->id;
    if (class_word == NULL)
        subject->mgmt_class = model_class_of(layout->classes[0]);
    return true;
}

/* A new loss replaces the one for the same port and attribute. */
bool ibis_model_add_loss(struct model_node *node, const char *const words[],
                         struct ibis_error *error)
{
    enum { PORT, ATTRIBUTE, OPTIONS };
    static const struct ibis_option options[] = {
        {"-port", true}, {"-attribute", true}, {NULL, false}};
    const char *given[OPTIONS] = {NULL};
    struct model_loss wanted = {.next = node->losses};
    uint32_t port = 0;
    if (!ibis_model_read_real(words[0], "the percentage", 100, &wanted.share, error) ||
        !ibis_read_options(words + 1, options, given, error) ||
        !ibis_read_u32(given[PORT], "-port", 1, node->port_count, &port, error) ||
        !ibis_model_read_subject(given[ATTRIBUTE], NULL, &wanted.subject, error))
        return false;
    wanted.share /= 100;
    wanted.port = given[PORT] != NULL ? (int32_t)port : MODEL_ANY;
    bool replaced = false;
    for (struct model_loss *loss = node->losses; loss != NULL; loss = loss->next) {
        const bool same = loss->port == wanted.port && loss->subject.id == wanted.subject.id &&
                          loss->subject.mgmt_class == wanted.subject.mgmt_class;
        /* A plain loss of 0 ends all of the node's. */
        if (same || (wanted.share == 0 && words[1] == NULL))
            loss->share = wanted.share;
        replaced |= same;
    }
    struct model_loss *loss = replaced ? NULL : malloc(sizeof *loss);
    if (loss != NULL)
        *(node->losses = loss) = wanted;
    return replaced || loss != NULL || ibis_fail_memory(error);
}

/* From 0 to just below 1. The same requests meet the same losses in every run. */
static double draw(struct ibis_model *model)
{
    model->random = model->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(model->random >> 11) * 0x1p-53;
}

bool ibis_model_loses(const struct model_port *port, const uint8_t *mad)
{
    for (const struct model_loss *loss = port->node->losses; loss != NULL; loss = loss->next) {
        const bool meant = loss->subject.id == MODEL_ANY
                               ? mad == NULL
                               : mad != NULL && model_concerns(&loss->subject, mad[IBIS_AT_CLASS],
                                                               ibis_mad_attribute(mad));
        if (meant && (loss->port == MODEL_ANY || loss->port == port->number) &&
            draw(port->node->model) < loss->share)
            return true;
    }
    return false;
}

bool ibis_model_limit_vl15(struct model_node *node, const char *const words[],
                           struct ibis_error *error)
{
    uint32_t depth = 0, pace_us = USUAL_PACE_US;
    if (!ibis_read_u32(words[0], "the depth", 0, DEEPEST_BUFFER, &depth, error) ||
        !ibis_read_u32(words[1], "the microseconds", 1, MODEL_MICROSECONDS, &pace_us, error))
        return false;
    node->vl15.depth = depth;
    node->vl15.pace_us = pace_us;
    node->vl15.idle_at = 0;
    return true;
}

bool ibis_model_buffer_smp(struct model_port *port, int64_t *wait_us)
{
    struct model_node *node = port->node;
    if (node->vl15.depth == 0)
        return true;
    const int64_t now = node->model->now, pace = node->vl15.pace_us;
    const int64_t backlog = node->vl15.idle_at > now ? node->vl15.idle_at - now : 0;
    if ((backlog + pace - 1) / pace >= node->vl15.depth) {
        ibis_model_count(port, "VL15Dropped");
        return false;
    }
    node->vl15.idle_at = now + backlog + pace;
    *wait_us += backlog + pace;
    return true;
}

static bool read_header(const char *text, struct model_header_patch *patch,
                        struct ibis_error *error)
{
    static const struct {
        const char *name;
        uint32_t offset, width;
    } fields[] = {
        {"BaseVersion", 8 * IBIS_AT_BASE_VERSION, 8},
        {"MgmtClass", 8 * IBIS_AT_CLASS, 8},
        {"ClassVersion", 8 * IBIS_AT_CLASS_VERSION, 8},
        {"Method", 8 * IBIS_AT_METHOD, 8},
        {"Direction", 8 * IBIS_AT_STATUS, 1},
        {"Status", 8 * IBIS_AT_STATUS + 1, 15},
        {"HopPointer", 8 * IBIS_AT_HOP_POINTER, 8},
        {"HopCount", 8 * IBIS_AT_HOP_COUNT, 8},
        {"TransactionID", 8 * IBIS_AT_TID_LOW, 32},
        {"AttributeID", 8 * IBIS_AT_ATTRIBUTE, 16},
        {"AttributeModifier", 8 * IBIS_AT_MODIFIER, 32},
        {NULL, 0, 0},
    };
    struct ibis_arena scratch = {0};
    struct ibis_words words = {0};
    bool read = ibis_split_pairs(&scratch, text, "-header", &words, error);
    for (size_t i = 0; read && i < words.count; i += 2) {
        int row = 0;
        uint64_t value = 0;
        read = ibis_read_word(words.items[i], "field of the header", fields, sizeof *fields, &row,
                              error) &&
               ibis_read_number(words.items[i + 1], fields[row].name, 0,
                                ibis_bits_max(fields[row].width), &value, error);
        if (read) {
            ibis_bits_set(patch->value, fields[row].offset, fields[row].width, value);
            ibis_bits_set(patch->mask, fields[row].offset, fields[row].width, UINT64_MAX);
        }
    }
    ibis_arena_clear(&scratch);
    return read;
}

static bool read_fields(const char *text, struct model_fault *fault, struct ibis_error *error)
{
    if (fault->subject.layout == NULL)
        return ibis_refuse(error, "-fields needs the name of a built-in -attribute");
    return ibis_model_read_fields(fault->subject.layout, text, fault->value, fault->mask, error);
}

bool ibis_model_add_fault(struct model_node *node, const char *const words[],
                          struct ibis_error *error)
{
    enum {
        CLASS,
        ATTRIBUTE,
        METHOD,
        MODIFIER,
        ROUTE,
        COUNT,
        DELAY,
        SILENT,
        BUSY,
        STATUS,
        FIELDS,
        HEADER,
        OPTIONS
    };
    static const struct ibis_option options[] = {
        {"-class", true}, {"-attribute", true}, {"-method", true}, {"-modifier", true},
        {"-route", true}, {"-count", true},     {"-delay", true},  {"-silent", false},
        {"-busy", false}, {"-status", true},    {"-fields", true}, {"-header", true},
        {NULL, false}};
    static const char *const routes[] = {"lid", "directed", NULL};
    const char *given[OPTIONS] = {NULL};
    struct model_fault wanted = {.next = node->faults};
    uint32_t modifier = 0, count = 0, status = 0;
    uint8_t method = 0;
    int route = 0;
    double delay_ms = 0;
    if (!ibis_read_options(words, options, given, error) ||
        !ibis_model_read_subject(given[ATTRIBUTE], given[CLASS], &wanted.subject, error) ||
        (given[METHOD] != NULL && !ibis_read_method(given[METHOD], &method, error)) ||
        (given[ROUTE] != NULL &&
         !ibis_read_word(given[ROUTE], "-route", routes, sizeof *routes, &route, error)) ||
        !ibis_read_u32(given[MODIFIER], "-modifier", 0, UINT32_MAX, &modifier, error) ||
        !ibis_read_u32(given[COUNT], "-count", 1, UINT32_MAX, &count, error) ||
        !ibis_read_u32(given[STATUS], "-status", 1, UINT16_MAX, &status, error) ||
        (given[DELAY] != NULL &&
         !ibis_model_read_real(given[DELAY], "-delay", LONGEST_DELAY_MS, &delay_ms, error)) ||
        (given[FIELDS] != NULL && !read_fields(given[FIELDS], &wanted, error)) ||
        (given[HEADER] != NULL && !read_header(given[HEADER], &wanted.header, error)))
        return false;
    size_t effect = DELAY;
    while (effect < OPTIONS && given[effect] == NULL)
        effect++;
    if (effect == OPTIONS)
        return ibis_refuse(
            error, "say what goes wrong: -delay, -silent, -busy, -status, -fields or -header");
    wanted.method = given[METHOD] != NULL ? method : MODEL_ANY;
    wanted.modifier = given[MODIFIER] != NULL ? (int64_t)modifier : MODEL_ANY;
    wanted.smp_class = given[ROUTE] == NULL ? MODEL_ANY
                       : route == 0         ? IBIS_CLASS_SMP
                                            : IBIS_CLASS_DIRECTED;
    wanted.remaining = count != 0 ? (int64_t)count : -1;
    wanted.delay_us = (int64_t)(delay_ms * 1000);
    wanted.silent = given[SILENT] != NULL;
    wanted.status = (uint16_t)(status | (given[BUSY] != NULL ? IBIS_STATUS_BUSY : 0));
    struct model_fault *fault = malloc(sizeof *fault);
    if (fault == NULL)
        return ibis_fail_memory(error);
    *(node->faults = fault) = wanted;
    return true;
}

const struct model_fault *ibis_model_fault_for(const struct model_flight *request)
{
    const uint8_t *mad = request->mad;
    for (struct model_fault *fault = request->port->node->faults; fault != NULL;
         fault = fault->next)
        if (fault->remaining != 0 &&
            model_concerns(&fault->subject, mad[IBIS_AT_CLASS], ibis_mad_attribute(mad)) &&
            (fault->method == MODEL_ANY || fault->method == mad[IBIS_AT_METHOD]) &&
            (fault->smp_class == MODEL_ANY || fault->smp_class == mad[IBIS_AT_CLASS]) &&
            (fault->modifier == MODEL_ANY ||
             (uint64_t)fault->modifier == ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4))) {
            fault->remaining -= fault->remaining > 0;
            return fault;
        }
    return NULL;
}

void ibis_model_falsify(const struct model_fault *fault, struct model_flight *response)
{
    const struct ibis_class *facts = ibis_class_of(response->mad[IBIS_AT_CLASS]);
    model_patch(response->mad + facts->data_offset, fault->value, fault->mask, facts->data_size);
    response->lies = fault->header;
}

void ibis_model_heal(struct model_node *node)
{
    for (struct model_loss *loss; (loss = node->losses) != NULL; free(loss))
        node->losses = loss->next;
    for (struct model_fault *fault; (fault = node->faults) != NULL; free(fault))
        node->faults = fault->next;
    for (struct model_defect *defect; (defect = node->defects) != NULL; free(defect))
        node->defects = defect->next;
    node->vl15.depth = 0;
}
