/* The model's life, its nodes by name, and the memory of their attributes. */
#include "fabric/fabric.h"
#include "model/clients.h"
#include "model/counters.h"
#include "model/faults.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct ibis_model *ibis_model_create(const struct ibis_fabric *fabric, enum ibis_model_start start,
                                     struct ibis_error *error)
{
    struct ibis_model *model = calloc(1, sizeof *model);
    if (model == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    if (ibis_model_build(model, fabric, start, error))
        return model;
    ibis_model_free(model);
    return NULL;
}

static void drop_kept(struct model_port *port, bool lasting_too)
{
    for (struct model_kept **link = &port->kept; *link != NULL;) {
        struct model_kept *kept = *link;
        if (kept->lasting && !lasting_too) {
            link = &kept->next;
            continue;
        }
        *link = kept->next;
        free(kept);
    }
}

static void drop_table(struct model_table *table)
{
    free(table->bytes);
    *table = (struct model_table){0};
}

void ibis_model_forget(struct model_node *node)
{
    drop_table(&node->unicast);
    drop_table(&node->multicast);
    for (unsigned number = 0; number <= node->port_count; number++) {
        drop_table(&node->ports[number].lanes);
        drop_kept(&node->ports[number], false);
    }
}

void ibis_model_free(struct ibis_model *model)
{
    if (model == NULL)
        return;
    ibis_model_drop_flights(model);
    for (size_t i = 0; i < model->node_count; i++) {
        struct model_node *node = model->nodes[i];
        ibis_model_drop_clients(node);
        ibis_model_heal(node);
        ibis_model_forget(node);
        for (unsigned number = 0; number <= node->port_count; number++) {
            drop_kept(&node->ports[number], true);
            ibis_model_drop_growths(&node->ports[number]);
        }
        free(node->name);
        free(node);
    }
    free(model->nodes);
    free(model);
}

struct model_node *ibis_model_add_node(struct ibis_model *model, const char *name, bool is_switch,
                                       uint8_t port_count, struct ibis_error *error)
{
    if (model->node_count == IBIS_MAX_NODES) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT, "the model holds at most %d nodes", IBIS_MAX_NODES);
        return NULL;
    }
    struct model_node **nodes = ibis_grow(model->nodes, model->node_count, &model->node_room,
                                          sizeof(struct model_node *), error);
    if (nodes == NULL)
        return NULL;
    model->nodes = nodes;
    struct model_node *node = calloc(1, sizeof *node + (port_count + 1U) * sizeof node->ports[0]);
    if (node == NULL || (node->name = strdup(name)) == NULL) {
        free(node);
        ibis_fail_memory(error);
        return NULL;
    }
    node->model = model;
    node->is_switch = is_switch;
    node->port_count = port_count;
    for (unsigned number = 0; number <= port_count; number++) {
        node->ports[number].node = node;
        node->ports[number].number = (uint8_t)number;
    }
    return nodes[model->node_count++] = node;
}

/* The ways to mean a node, from the most exact. The first that fits any node counts. */
enum naming { BY_NAME, BY_NODE_GUID, BY_PORT_GUID, BY_FIRST_WORD, BY_LID, NAMINGS };

/* Spaces around the text, which need not end with a NUL, do not count. */
static bool spells(const char *text, size_t room, const char *name, bool first_word)
{
    const size_t length = strlen(name);
    size_t end = strnlen(text, room), start = 0;
    while (start < end && isspace((unsigned char)text[start]))
        start++;
    while (end > start + length && isspace((unsigned char)text[end - 1]))
        end--;
    return length > 0 && end - start >= length && memcmp(text + start, name, length) == 0 &&
           (end - start == length || (first_word && text[start + length] == ' '));
}

static bool has_lid(const struct model_port *port, uint64_t lid)
{
    const uint64_t lmc = model_field(model_end(port), IBIS_PortInfo_LMC);
    return model_lid(port) != 0 && lid >> lmc == (uint64_t)model_lid(port) >> lmc;
}

static bool is_meant(const struct model_node *node, enum naming naming, const char *name,
                     uint64_t value)
{
    if (naming == BY_NAME || naming == BY_FIRST_WORD)
        return spells(node->name, strlen(node->name), name, naming == BY_FIRST_WORD) ||
               spells((const char *)node->description, sizeof node->description, name,
                      naming == BY_FIRST_WORD);
    if (naming == BY_NODE_GUID)
        return value != 0 && ibis_get(node->info, IBIS_NodeInfo_NodeGUID) == value;
    for (unsigned number = 0; value != 0 && number <= node->port_count; number++) {
        const struct model_port *port = &node->ports[number];
        if (naming == BY_LID ? has_lid(port, value) : port->guid == value)
            return true;
    }
    return false;
}

struct model_node *ibis_model_find_node(const struct ibis_model *model, const char *name,
                                        struct ibis_error *error)
{
    uint64_t number = 0;
    if (name[0] == '#' && ibis_scan_number(name + 1, &number) && number < model->node_count)
        return model->nodes[number];
    if (!ibis_scan_number(name, &number))
        number = 0;
    for (enum naming naming = BY_NAME; naming < NAMINGS; naming++) {
        struct model_node *found = NULL;
        size_t count = 0;
        for (size_t i = 0; i < model->node_count; i++)
            if (is_meant(model->nodes[i], naming, name, number)) {
                found = model->nodes[i];
                count++;
            }
        if (count == 1)
            return found;
        if (count > 1) {
            ibis_fail(error, IBIS_FAULT_ARGUMENT, "\"%.64s\" fits %zu nodes of the model: give %s",
                      name, count, number != 0 ? "a name" : "a GUID");
            return NULL;
        }
    }
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "the model has no node \"%.64s\"", name);
    return NULL;
}

struct model_port *ibis_model_find_port(struct model_node *node, int number,
                                        struct ibis_error *error)
{
    const int first = node->is_switch ? 0 : 1;
    if (number == IBIS_MODEL_ANY_PORT) {
        number = first;
        for (int other = node->port_count; !node->is_switch && other >= first; other--)
            number = node->ports[other].peer != NULL ? other : number;
    }
    if (number >= first && number <= node->port_count)
        return &node->ports[number];
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "%.64s has no port %d: it has ports %d to %d", node->name,
              number, first, node->port_count);
    return NULL;
}

uint8_t *ibis_model_kept(const struct model_port *port, uint8_t mgmt_class, uint16_t id,
                         uint32_t modifier)
{
    for (struct model_kept *kept = port->kept; kept != NULL; kept = kept->next)
        if (kept->id == id && kept->modifier == modifier && kept->mgmt_class == mgmt_class)
            return kept->data;
    return NULL;
}

uint8_t *ibis_model_keep(struct model_port *port, uint8_t mgmt_class, uint16_t id,
                         uint32_t modifier, size_t size, bool lasting)
{
    uint8_t *data = ibis_model_kept(port, mgmt_class, id, modifier);
    struct model_kept *kept = data == NULL ? calloc(1, sizeof *kept + size) : NULL;
    if (kept == NULL)
        return data;
    *kept = (struct model_kept){port->kept, mgmt_class, lasting, id, modifier};
    port->kept = kept;
    return kept->data;
}
