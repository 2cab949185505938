#include "fabric/store.h"

#include "fabric/rates.h"
#include "mad/bits.h"
#include "mad/keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MICROSECONDS = 1000000 };

struct entry {
    int64_t time_us;
    uint32_t modifier;
    uint32_t size : 27; /* of a gap, its status */
    uint32_t gap : 5;   /* 0, or the cause plus 1 */
    uint8_t data[];
};

/* One port's readings of one attribute, in one allocation, by rising modifier. */
struct ibis_shelf {
    struct ibis_shelf *next;
    const char *name;
    uint32_t count, room;
    size_t stride;
    uint8_t entries[];
};

static const struct entry *entry_at(const struct ibis_shelf *shelf, size_t index)
{
    return (const void *)(shelf->entries + index * shelf->stride);
}

static const struct ibis_shelf *find_shelf(const struct ibis_node_port *port, const char *name)
{
    const struct ibis_shelf *shelf = port->shelves;
    while (shelf != NULL && strcasecmp(shelf->name, name) != 0)
        shelf = shelf->next;
    return shelf;
}

static struct ibis_shelf **link_to_shelf(struct ibis_node_port *port, const char *name)
{
    struct ibis_shelf **link = &port->shelves;
    while (*link != NULL && strcasecmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

/* The index of the first entry whose modifier is not below this one. */
static size_t rank(const struct ibis_shelf *shelf, uint32_t modifier)
{
    size_t low = 0, high = shelf->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (entry_at(shelf, middle)->modifier < modifier)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct entry *find_entry(const struct ibis_shelf *shelf, uint32_t modifier)
{
    if (shelf == NULL)
        return NULL;
    const size_t index = rank(shelf, modifier);
    return index < shelf->count && entry_at(shelf, index)->modifier == modifier
               ? entry_at(shelf, index)
               : NULL;
}

static const char *intern(struct ibis_fabric *fabric, const char *name, struct ibis_error *error)
{
    size_t at = 0;
    for (; at < fabric->stored_count; at++) {
        const int order = strcasecmp(fabric->stored[at], name);
        if (order == 0)
            return fabric->stored[at];
        if (order > 0)
            break;
    }
    if (fabric->stored_count == IBIS_MAX_STORED_NAMES || strlen(name) >= IBIS_STORED_NAME_SIZE) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "a fabric holds at most %d attributes, with names of at most %d characters",
                  IBIS_MAX_STORED_NAMES, IBIS_STORED_NAME_SIZE - 1);
        return NULL;
    }
    char **names =
        ibis_grow(fabric->stored, fabric->stored_count, &fabric->stored_room, sizeof *names, error);
    if (names == NULL)
        return NULL;
    fabric->stored = names;
    char *copy = strdup(name);
    if (copy == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    memmove(names + at + 1, names + at, (fabric->stored_count++ - at) * sizeof *names);
    return names[at] = copy;
}

/* Makes the shelf hold `count` entries of `size` bytes. */
static bool make_room(struct ibis_shelf **link, const char *name, size_t count, size_t size,
                      struct ibis_error *error)
{
    struct ibis_shelf *old = *link;
    const struct ibis_shelf was = old != NULL ? *old : (struct ibis_shelf){.name = name};
    size_t stride = sizeof(struct entry) + (size + 7) / 8 * 8;
    stride = stride > was.stride ? stride : was.stride;
    const size_t room = count > was.room ? count + count / 4 : was.room;
    if (old != NULL && stride == was.stride && room == was.room)
        return true;
    if (room * stride > 2 * (size_t)IBIS_MAX_READING_SIZE)
        return ibis_refuse(error, "a port holds too much of %s", name);
    struct ibis_shelf *shelf = realloc(old, sizeof *shelf + room * stride);
    if (shelf == NULL) {
        ibis_fail_memory(error);
        return false;
    }
    *shelf = was;
    for (size_t i = was.count; stride != was.stride && i-- > 0;)
        memmove(shelf->entries + i * stride, shelf->entries + i * was.stride, was.stride);
    shelf->room = (uint32_t)room;
    shelf->stride = stride;
    *link = shelf;
    return true;
}

static bool is_of_node(const struct ibis_term *walked)
{
    return walked->code != IBIS_PortInfo_ID && walked->code != IBIS_MlnxExtPortInfo_ID;
}

static bool put_walked(struct ibis_node_port *port, uint16_t attribute,
                       const struct ibis_reading *reading, struct ibis_error *error)
{
    uint8_t data[IBIS_SMP_DATA_SIZE] = {0};
    memcpy(data, reading->data, reading->size < sizeof data ? reading->size : sizeof data);
    switch (attribute) {
    case IBIS_NodeInfo_ID:
        ibis_node_set_info(port->node, data);
        return true;
    case IBIS_NodeDescription_ID:
        return ibis_node_set_raw_description(port->node, data, error);
    case IBIS_SwitchInfo_ID:
        ibis_node_set_switch_info(port->node, data);
        return true;
    case IBIS_PortInfo_ID:
        ibis_node_port_set_info(port, data);
        break;
    default:
        if (!ibis_node_port_set_vendor_info(port, data, error))
            return false;
    }
    if (port->has_info)
        ibis_decode_rate(port);
    return true;
}

/* A state or a rate that could not be read again is not known. */
static void forget_port_info(struct ibis_node_port *port)
{
    if (port->has_info)
        port->width = port->speed = 0;
    port->has_info = false;
    memset(port->info, 0, sizeof port->info);
}

bool ibis_store_put(struct ibis_fabric *fabric, struct ibis_node_port *port, const char *name,
                    const struct ibis_layout *layout, const struct ibis_reading *reading,
                    struct ibis_error *error)
{
    /* Of an attribute of the walk, the shelf has only the time or the gap. */
    const struct ibis_term *walked = ibis_term_find(ibis_walked_attributes, name);
    const size_t size = reading->data != NULL && walked == NULL ? reading->size : 0;
    const uint32_t modifier = walked != NULL ? 0 : reading->modifier;
    if (size > IBIS_MAX_READING_SIZE)
        return ibis_fail(error, IBIS_FAULT_ARGUMENT, "a reading has at most %d bytes",
                         IBIS_MAX_READING_SIZE);
    if (walked != NULL && is_of_node(walked))
        port = &port->node->ports[0];
    if (walked != NULL && reading->data != NULL && !put_walked(port, walked->code, reading, error))
        return false;
    if (walked != NULL && reading->data == NULL && walked->code == IBIS_PortInfo_ID)
        forget_port_info(port);

    struct ibis_shelf **link = link_to_shelf(port, name);
    if (*link == NULL && (name = walked ? walked->name : intern(fabric, name, error)) == NULL)
        return false;
    const bool adds = find_entry(*link, modifier) == NULL;
    if (!make_room(link, name, (*link != NULL ? (*link)->count : 0) + adds, size, error))
        return false;
    struct ibis_shelf *shelf = *link;
    const size_t index = rank(shelf, modifier);
    struct entry *entry = (void *)(shelf->entries + index * shelf->stride);
    if (adds)
        memmove((uint8_t *)entry + shelf->stride, entry, (shelf->count++ - index) * shelf->stride);
    entry->time_us = reading->time_us;
    entry->modifier = modifier;
    entry->size = (reading->data != NULL ? size : reading->status) & 0x7ffffff;
    entry->gap = (reading->data != NULL ? 0 : reading->cause + 1) & 0x1f;
    if (size > 0)
        memcpy(entry->data, reading->data, size);
    if (layout != NULL)
        ibis_keys_clear(layout, entry->data, size);
    return true;
}

static struct ibis_reading reading_of(const struct entry *entry)
{
    struct ibis_reading reading = {.time_us = entry->time_us, .modifier = entry->modifier};
    if (entry->gap != 0) {
        reading.cause = (enum ibis_cause)(entry->gap - 1);
        reading.status = (uint16_t)entry->size;
    } else {
        reading.data = entry->data;
        reading.size = entry->size;
    }
    return reading;
}

struct ibis_reading ibis_store_get(const struct ibis_fabric *fabric,
                                   const struct ibis_node_port *port, const char *name,
                                   uint32_t modifier)
{
    const struct ibis_term *walked = ibis_term_find(ibis_walked_attributes, name);
    const struct ibis_node_port *slot_0 = &port->node->ports[0];
    const struct ibis_shelf *shelf = find_shelf(walked && is_of_node(walked) ? slot_0 : port, name);
    if (shelf == NULL && walked == NULL && port->node->type != IBIS_SWITCH)
        shelf = find_shelf(slot_0, name);
    const struct entry *entry = find_entry(shelf, walked != NULL ? 0 : modifier);
    struct ibis_reading reading = {.modifier = modifier, .cause = IBIS_GAP_UNREAD};
    if (entry != NULL)
        reading = reading_of(entry);
    if (walked != NULL && (entry == NULL || entry->gap == 0)) {
        reading.data = ibis_node_port_raw(port, walked->code, &reading.size);
        if (reading.data == NULL)
            reading.size = 0;
        else if (entry == NULL && fabric->time < INT64_MAX / MICROSECONDS && fabric->time > 0)
            reading.time_us = fabric->time * MICROSECONDS;
    }
    return reading;
}

bool ibis_store_at(const struct ibis_node_port *port, const char *name, size_t index,
                   struct ibis_reading *reading)
{
    const struct ibis_shelf *shelf = find_shelf(port, name);
    if (shelf == NULL || index >= shelf->count)
        return false;
    *reading = reading_of(entry_at(shelf, index));
    const struct ibis_term *walked = ibis_term_find(ibis_walked_attributes, name);
    if (walked != NULL && reading->data != NULL)
        reading->data = ibis_node_port_raw(port, walked->code, &reading->size);
    return true;
}

void ibis_store_drop(struct ibis_node_port *port, const char *name)
{
    struct ibis_shelf **link = link_to_shelf(port, name), *shelf = *link;
    if (shelf != NULL)
        *link = shelf->next;
    free(shelf);
}

bool ibis_store_copy(struct ibis_fabric *fabric, struct ibis_node_port *port, const char *name,
                     const char *copy, struct ibis_error *error)
{
    const bool walked = ibis_term_find(ibis_walked_attributes, name) != NULL;
    struct ibis_reading reading = ibis_store_get(fabric, port, name, 0);
    ibis_store_drop(port, copy);
    for (size_t i = 0; walked ? i == 0 : ibis_store_at(port, name, i, &reading); i++)
        if (!ibis_store_put(fabric, port, copy, NULL, &reading, error))
            return false;
    return true;
}

bool ibis_store_holds(const struct ibis_fabric *fabric, const char *name)
{
    for (size_t i = 0; i < fabric->stored_count; i++)
        if (strcasecmp(fabric->stored[i], name) == 0)
            return true;
    return fabric->source == IBIS_FROM_WALK && ibis_term_find(ibis_walked_attributes, name) != NULL;
}

const char *ibis_store_name(const struct ibis_fabric *fabric, size_t index)
{
    return index < fabric->stored_count ? fabric->stored[index] : NULL;
}

void ibis_store_name_of(const struct ibis_layout *layout, uint8_t mgmt_class,
                        char name[IBIS_STORED_NAME_SIZE])
{
    const char *class_name = ibis_class_name(mgmt_class);
    if (layout->class_count <= (ibis_layout_has_class(layout, IBIS_CLASS_DIRECTED) ? 2U : 1U))
        snprintf(name, IBIS_STORED_NAME_SIZE, "%s", layout->name.text);
    else if (ibis_class_is_smp(mgmt_class))
        snprintf(name, IBIS_STORED_NAME_SIZE, "SMP:%s", layout->name.text);
    else if (class_name != NULL)
        snprintf(name, IBIS_STORED_NAME_SIZE, "%s:%s", class_name, layout->name.text);
    else
        snprintf(name, IBIS_STORED_NAME_SIZE, "0x%02x:%s", mgmt_class, layout->name.text);
}

const struct ibis_modifier *ibis_port_modifier(const struct ibis_layout *layout)
{
    for (size_t i = 0; i < layout->modifier_count; i++)
        if (strcmp(layout->modifiers[i].name.text, "port") == 0)
            return &layout->modifiers[i];
    return NULL;
}

uint32_t ibis_store_modifier_of(const struct ibis_layout *layout, uint32_t modifier,
                                const uint8_t *data, int *port)
{
    const struct ibis_modifier *selector = ibis_port_modifier(layout);
    *port = -1;
    for (const struct ibis_modifier *part = layout->modifiers;
         part < layout->modifiers + layout->modifier_count; part++)
        if (part->held_width > 0 && part != selector)
            modifier |=
                (uint32_t)(ibis_bits_get(data, part->field->offset, part->width) << part->shift);
    if (selector == NULL)
        return modifier;
    if (selector->field != NULL) {
        *port = (uint16_t)ibis_bits_get(data, selector->field->offset, selector->field->width);
        return modifier;
    }
    const uint32_t mask = (uint32_t)ibis_bits_max(selector->width);
    *port = (uint16_t)(modifier >> selector->shift & mask);
    return modifier & ~(mask << selector->shift);
}

bool ibis_store_note_gaps(struct ibis_fabric *fabric, struct ibis_error *error)
{
    for (size_t i = 0; i < fabric->gap_count; i++) {
        const struct ibis_gap *gap = &fabric->gaps[i];
        const char *name = ibis_term_name(ibis_walked_attributes, gap->attribute);
        const struct ibis_reading reading = {.cause = gap->cause, .status = gap->status};
        /* A gap in NodeInfo lies behind its port, in a node that the fabric lacks. */
        if (gap->port != NULL && name != NULL && gap->attribute != IBIS_NodeInfo_ID &&
            ibis_store_get(fabric, gap->port, name, 0).data == NULL &&
            !ibis_store_put(fabric, gap->port, name, NULL, &reading, error))
            return false;
    }
    return true;
}

void ibis_store_free(struct ibis_fabric *fabric)
{
    for (size_t i = 0; i < fabric->node_count; i++) {
        struct ibis_node *node = fabric->nodes[i];
        for (unsigned number = 0; number <= node->port_count; number++)
            while (node->ports[number].shelves != NULL)
                ibis_store_drop(&node->ports[number], node->ports[number].shelves->name);
    }
    for (size_t i = 0; i < fabric->stored_count; i++)
        free(fabric->stored[i]);
    free(fabric->stored);
}
