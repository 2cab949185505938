/* One request of a collection, and its answer. It is made of words, as a script's request is. */
#include "discover/collect.h"

#include "fabric/routes.h"
#include "mad/carriers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wording {
    const char *words[16 + 2 * IBIS_MAX_MODIFIERS];
    size_t count;
    char route[IBIS_ROUTE_TEXT_SIZE], numbers[4 + IBIS_MAX_MODIFIERS][16];
    char options[IBIS_MAX_MODIFIERS][IBIS_STORED_NAME_SIZE];
    size_t number_count;
};

static void say(struct wording *wording, const char *option, const char *value)
{
    wording->words[wording->count++] = option;
    wording->words[wording->count++] = value;
}

static void say_number(struct wording *wording, const char *option, const char *prefix,
                       uint32_t value)
{
    char *text = wording->numbers[wording->number_count++];
    snprintf(text, sizeof wording->numbers[0], "%s%" PRIu32, prefix, value);
    if (option != NULL)
        wording->words[wording->count++] = option;
    wording->words[wording->count++] = text;
}

static bool is_probe(const struct errand *errand)
{
    return errand->want->cable && errand->purpose == READ;
}

static bool is_table(const struct errand *errand)
{
    return errand->purpose == READ && errand->subject->mgmt_class == IBIS_CLASS_SA &&
           errand->subject->layout->methods[IBIS_METHOD_GET_TABLE];
}

static void say_address(struct wording *wording, const struct errand *errand)
{
    const struct ibis_node_port *agent = errand->visit->agent;
    struct ibis_route route;
    if (errand->purpose == CHECK_LID_BY_SA) {
        say_number(wording, NULL, "LID ", (uint32_t)agent->lid);
    } else if (ibis_class_is_smp(errand->subject->mgmt_class) && errand->purpose != CHECK_LID) {
        ibis_route_to_port(errand->visit->collection->fabric, agent, &route);
        if (is_probe(errand))
            ibis_route_extend(&route, errand->port->number);
        ibis_route_format(&route, wording->route);
        say(wording, "-dr", wording->route);
    } else if (errand->subject->mgmt_class != IBIS_CLASS_SA) {
        say_number(wording, "-lid", "", (uint32_t)agent->lid);
    }
}

/* Says the parts of a held modifier that travel in the payload, and returns the rest. */
static uint32_t say_indexes(struct wording *wording, const struct ibis_subject *subject,
                            uint32_t modifier)
{
    for (size_t i = 0; i < subject->layout->modifier_count; i++) {
        const struct ibis_modifier *part = &subject->layout->modifiers[i];
        if (part->held_width == 0 || part == subject->selector)
            continue;
        const uint32_t mask = (uint32_t)ibis_bits_max(part->held_width);
        snprintf(wording->options[i], sizeof wording->options[i], "-%s", part->name.text);
        say_number(wording, wording->options[i], "", modifier >> part->shift & mask);
        modifier &= ~(mask << part->shift);
    }
    return modifier;
}

static void word(struct wording *wording, const struct errand *errand)
{
    const struct ibis_subject *subject = errand->subject;
    const struct ibis_modifier *selector = subject->selector;
    const uint32_t number = ibis_subject_port_number(subject, errand->port);
    wording->count = wording->number_count = 0;
    say(wording, is_table(errand) ? "query" : "get", subject->layout->name.text);
    say_address(wording, errand);
    uint32_t modifier = say_indexes(wording, subject, errand->modifier);
    if (subject->layout->class_count > 1)
        say_number(wording, "-class", "", subject->mgmt_class);
    if (selector != NULL && selector->field != NULL)
        say_number(wording, "-port", "", number);
    else if (selector != NULL)
        modifier |= number << selector->shift;
    /* A sweep sends only Gets, and the other carriers are Sets. */
    if (subject->layout->is_register)
        say(wording, "-carrier", ibis_carriers[IBIS_CARRIER_BLOCKS].name);
    if (!subject->layout->is_register || modifier != 0)
        say_number(wording, "-modifier", "", modifier);
    wording->words[wording->count] = NULL;
}

static enum ibis_cause cause_of(const struct errand *errand, const struct ibis_result *result,
                                const struct ibis_error *error)
{
    switch (error->fault) {
    case IBIS_FAULT_TIMEOUT:
        return IBIS_GAP_TIMEOUT;
    case IBIS_FAULT_STATUS:
        return ibis_subject_excuses(errand->subject, errand->port, result->status)
                   ? IBIS_GAP_UNSUPPORTED
                   : IBIS_GAP_REFUSED;
    case IBIS_FAULT_MALFORMED:
        return IBIS_GAP_MALFORMED;
    case IBIS_FAULT_UNSAVED:
        return IBIS_GAP_UNSAVED;
    case IBIS_FAULT_TRUNCATED:
        return IBIS_GAP_LIMIT;
    default:
        return IBIS_GAP_ERROR;
    }
}

static void keep(const struct errand *errand, const struct ibis_records *records)
{
    struct ibis_collection *collection = errand->visit->collection;
    const struct ibis_layout *layout = errand->subject->layout;
    struct ibis_reading reading = {records->first, records->count * layout->size,
                                   .time_us = collect_now(collection),
                                   .modifier = errand->modifier};
    uint8_t *packed = NULL;
    if (records->count > 1) {
        if ((reading.data = packed = malloc(reading.size)) == NULL) {
            collect_check(collection, ibis_fail_memory(&collection->error));
            return;
        }
        for (size_t i = 0; i < records->count; i++)
            memcpy(packed + i * layout->size, records->first + i * records->stride, layout->size);
    }
    if (collect_check(collection,
                      ibis_store_put(collection->fabric, errand->port, errand->subject->name,
                                     layout, &reading, &collection->error)) &&
        strcmp(errand->subject->name, "PortInfo") == 0)
        collect_judge_lid(errand);
    free(packed);
}

static void conclude(const struct errand *errand, const struct ibis_result *result)
{
    struct visit *visit = errand->visit;
    struct ibis_collection *collection = visit->collection;
    struct tally *tally = &visit->tallies[errand->want - collection->wants];
    struct ibis_records records;
    struct ibis_error error;
    const bool answered =
        ibis_call_conclude(&errand->call, collection->sender.port, result, &records, &error);
    const enum ibis_cause cause = answered ? IBIS_GAP_UNREAD : cause_of(errand, result, &error);
    collection->answers += result->reply != NULL;
    if (!answered && (error.fault == IBIS_FAULT_CLOSED || error.fault == IBIS_FAULT_CANCELLED)) {
        collection->error = error;
        collection->stopped = true;
    } else if (errand->purpose > READ_PREMISE) {
        collect_judge_address(errand, answered ? records.first : NULL, cause,
                              answered ? "" : error.message);
    } else if (is_probe(errand) && answered) {
        collect_judge_cable(errand, records.first);
    } else if (is_probe(errand)) {
        tally->causes = 0; /* each cable has its own gap */
        collect_miss(errand, cause, result->status, error.message);
    } else {
        tally->silences = cause == IBIS_GAP_TIMEOUT ? tally->silences + 1 : 0;
        tally->answered |= result->reply != NULL;
        errand->want->answered |= answered;
        if (answered)
            keep(errand, &records);
        else
            collect_miss(errand, cause, result->status, error.message);
    }
}

/* Where others get answers, silence may be chance, and is worth one more round of tries. */
static bool deserves_repeat(const struct errand *errand)
{
    const struct visit *visit = errand->visit;
    const struct tally *tally = &visit->tallies[errand->want - visit->collection->wants];
    if (errand->repeated || tally->silences > 0)
        return false;
    if (errand->purpose == CHECK_ROUTE || is_probe(errand))
        return visit->collection->answers > 0;
    return errand->purpose <= READ_PREMISE && errand->want->answered;
}

static void on_completion(struct ibis_transaction *request, const struct ibis_result *result)
{
    struct errand *errand = request->context;
    struct visit *visit = errand->visit;
    struct ibis_collection *collection = visit->collection;
    struct ibis_error ignored;
    if (!collection->stopped && result->outcome == IBIS_TIMEOUT && deserves_repeat(errand) &&
        ibis_port_submit(collection->sender.port, request, &ignored)) {
        errand->repeated = true;
        return;
    }
    errand->pending = false;
    visit->pending--;
    visit->halted &= errand->purpose == READ;
    if (!collection->stopped)
        conclude(errand, result);
    collection->resume(visit);
}

void collect_send(struct visit *visit, enum purpose purpose, const struct ibis_subject *subject,
                  struct ibis_node_port *port, uint32_t modifier)
{
    struct ibis_port *sender = visit->collection->sender.port;
    struct errand *errand = visit->errands;
    while (errand->pending)
        errand++;
    *errand = (struct errand){.visit = visit,
                              .want = want_of(visit),
                              .subject = subject,
                              .port = port,
                              .modifier = modifier,
                              .purpose = purpose};
    struct wording wording;
    struct ibis_error error;
    struct ibis_transaction *request = &errand->call.job.request;
    word(&wording, errand);
    if (ibis_call_parse(&errand->call, sender, wording.words, NULL, &error)) {
        const struct ibis_node_port *target = is_probe(errand) ? port->peer : port;
        if (ibis_class_is_smp(subject->mgmt_class))
            request->destination = target->node->guid;
        request->complete = on_completion;
        request->context = errand;
        errand->pending = ibis_port_submit(sender, request, &error);
    }
    if (!errand->pending) {
        conclude(errand, &(struct ibis_result){IBIS_ERROR, .error = &error});
        return;
    }
    visit->pending++;
    visit->halted = purpose != READ;
    visit->tallies[visit->want].sent |= purpose == READ;
}
