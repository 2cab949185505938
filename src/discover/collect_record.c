/* What a collection notes down: the time, its own failure, and its gaps. */
#include "discover/collect.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

int64_t collect_now(const struct ibis_collection *collection)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return MAX(now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000, collection->start_us);
}

bool collect_check(struct ibis_collection *collection, bool succeeded)
{
    collection->stopped |= !succeeded;
    return succeeded;
}

static char *word_gap(const struct ibis_node_port *port, bool names_port, const char *text)
{
    char id[IBIS_NODE_ID_SIZE], number[8] = "", *message = NULL;
    if (port == NULL)
        return strdup(text);
    const char *name = ibis_node_name(port->node);
    ibis_node_id(port->node, id);
    if (names_port)
        snprintf(number, sizeof number, "[%u]", port->number);
    return asprintf(&message, "\"%s\"%s%s", *name ? name : id, number, text) < 0 ? NULL : message;
}

void collect_gap(struct ibis_collection *collection, const struct ibis_shortfall *gap,
                 bool names_port, const char *format, ...)
{
    struct ibis_error *error = &collection->error;
    char text[2 * sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct ibis_shortfall *gaps = ibis_grow(collection->gaps, collection->gap_count,
                                            &collection->gap_room, sizeof *gaps, error);
    if (!collect_check(collection, gaps != NULL))
        return;
    collection->gaps = gaps;
    struct ibis_shortfall *added = &gaps[collection->gap_count];
    *added = *gap;
    added->order = collection->gap_count;
    added->message = word_gap(gap->port, names_port, text);
    if (collect_check(collection, added->message != NULL || ibis_fail_memory(error)))
        collection->gap_count++;
}

void collect_miss(const struct errand *errand, enum ibis_cause cause, uint16_t status,
                  const char *why)
{
    struct visit *visit = errand->visit;
    struct ibis_collection *collection = visit->collection;
    const struct ibis_subject *subject = errand->subject;
    const bool probe = errand->want->cable && errand->purpose == READ;
    const struct ibis_reading reading = {.time_us = collect_now(collection),
                                         .modifier = errand->modifier,
                                         .cause = cause,
                                         .status = status};
    if (collection->live && !probe)
        collect_check(collection, ibis_store_put(collection->fabric, errand->port, subject->name,
                                                 NULL, &reading, &collection->error));
    struct tally *tally = &visit->tallies[errand->want - collection->wants];
    if (why == NULL || cause == IBIS_GAP_UNSUPPORTED || (tally->causes >> cause & 1) != 0)
        return;
    tally->causes |= 1U << cause;
    visit->has_gap = true;
    const struct ibis_shortfall gap = {errand->port, errand->want->subject.name, .cause = cause,
                                       .status = status};
    collect_gap(collection, &gap, probe || (subject->selector != NULL && !subject->sums), ": %s",
                why);
}
