/* The commands that inspect and change the model from outside the fabric. */
#include "model/control.h"

#include "mad/codec.h"
#include "model/counters.h"
#include "model/faults.h"
#include "model/flights.h"
#include "model/links.h"
#include "model/modules.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool ibis_model_read_real(const char *text, const char *what, double most, double *value,
                          struct ibis_error *error)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return (end != text && *end == '\0' && *value >= 0 && *value <= most) ||
           ibis_refuse(error, "%s must be a number from 0 to %.15g, not \"%.40s\"", what, most,
                       text);
}

bool ibis_model_read_fields(const struct ibis_layout *layout, const char *text, uint8_t *value,
                            uint8_t *mask, struct ibis_error *error)
{
    struct ibis_patch patch = {0};
    if (!ibis_encode(layout, text, &patch, error))
        return false;
    memcpy(value, patch.value, IBIS_MAX_DATA);
    memcpy(mask, patch.mask, IBIS_MAX_DATA);
    return true;
}

/* As one word of a Tcl list, whatever it holds. */
static void write_word(const char *text, FILE *out)
{
    if (*text == '\0')
        fputs("{}", out);
    for (; *text != '\0'; text++)
        if (iscntrl((unsigned char)*text))
            fprintf(out, "\\%03o", (unsigned char)*text);
        else
            fprintf(out, "%s%c", strchr(" \"#$;[\\]{}", *text) != NULL ? "\\" : "", *text);
}

static bool list_nodes(const struct model_command *command)
{
    for (size_t i = 0; i < command->model->node_count; i++) {
        const struct model_node *node = command->model->nodes[i];
        const char *type =
            ibis_term_name(ibis_node_types, ibis_get_byte(node->info, IBIS_NodeInfo_NodeType));
        fputc('{', command->out);
        write_word(node->name, command->out);
        fprintf(command->out, " 0x%016" PRIx64 " %s %d}\n",
                ibis_get(node->info, IBIS_NodeInfo_NodeGUID), type != NULL ? type : "{}",
                node->port_count);
    }
    return true;
}

static bool origin(const struct model_command *command)
{
    const struct model_port *port = command->model->origin;
    if (port == NULL)
        return ibis_refuse(command->error, "the model has no node");
    size_t position = 0;
    while (command->model->nodes[position] != port->node)
        position++;
    fprintf(command->out, "%zu %d %" PRIu64, position, port->number,
            model_field(port, IBIS_PortInfo_LMC));
    return true;
}

static bool hurry(const struct model_command *command)
{
    size_t count = 0;
    for (size_t i = 0; i < command->model->node_count; i++)
        count += ibis_model_hurry_traps(command->model->nodes[i]);
    fprintf(command->out, "%zu", count);
    return true;
}

static bool reboot(const struct model_command *command)
{
    ibis_model_reboot(command->node);
    return true;
}

static bool counter(const struct model_command *command)
{
    struct model_counter found;
    uint64_t value = 0;
    if (!ibis_model_find_counter(command->words[0], &found, command->error) ||
        !ibis_read_number(command->words[1], "the count", 0, UINT64_MAX, &value, command->error))
        return false;
    const struct model_view *widest = found.views;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        const uint8_t *data = ibis_model_counters(port, widest->layout->id);
        if (data == NULL ||
            (command->words[1] != NULL && !ibis_model_put_counter(port, &found, value)))
            return ibis_fail_memory(command->error);
        if (command->words[1] == NULL)
            fprintf(command->out, "%s%" PRIu64, port > command->first ? " " : "",
                    ibis_bits_get(data, widest->field->offset, widest->field->width));
    }
    return true;
}

static bool rate(const struct model_command *command)
{
    struct model_counter found;
    double per_second = 0;
    if (!ibis_model_find_counter(command->words[0], &found, command->error) ||
        !ibis_model_read_real(command->words[1], "the rate", 1e14, &per_second, command->error))
        return false;
    for (struct model_port *port = command->first; port <= command->last; port++)
        if (!ibis_model_set_growth(port, &found, per_second))
            return ibis_fail_memory(command->error);
    return true;
}

static bool read_attribute(const struct model_command *command, const char *modifier_word,
                           struct model_subject *subject, uint32_t *modifier)
{
    if (!ibis_model_read_subject(command->words[0], NULL, subject, command->error))
        return false;
    if (subject->layout == NULL)
        return ibis_refuse(command->error, "give the name of a built-in attribute, not %.20s",
                           command->words[0]);
    for (size_t i = 0; i < subject->layout->modifier_count; i++) {
        const struct ibis_modifier *part = &subject->layout->modifiers[i];
        *modifier |= part->field == NULL ? (uint32_t)(part->preset << part->shift) : 0;
    }
    return ibis_read_u32(modifier_word, "the modifier", 0, UINT32_MAX, modifier, command->error);
}

static bool check_status(const struct model_command *command, uint16_t status)
{
    if (status == MODEL_NO_MEMORY)
        return ibis_fail_memory(command->error);
    return status == MODEL_OK ||
           ibis_refuse(command->error, "%.64s has no %.64s%s", command->node->name,
                       command->words[0],
                       status == MODEL_BAD_VALUE ? " for that port and modifier" : "");
}

static bool get(const struct model_command *command)
{
    struct model_subject subject;
    uint32_t modifier = 0;
    if (!read_attribute(command, command->words[1], &subject, &modifier))
        return false;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        uint8_t data[MODEL_DATA_ROOM];
        if (!check_status(command, ibis_model_peek(port, subject.layout,
                                                   (uint8_t)subject.mgmt_class, modifier, data)))
            return false;
        fputs(port > command->first ? " " : "", command->out);
        for (size_t i = 0; i < subject.layout->size && i < sizeof data; i++)
            fprintf(command->out, "%02" PRIx8, data[i]);
    }
    return true;
}

/* An attribute that the node lacks starts as zeros, if the model can keep it at all. */
static bool set(const struct model_command *command)
{
    struct model_subject subject;
    uint32_t modifier = 0;
    uint8_t value[MODEL_DATA_ROOM], mask[MODEL_DATA_ROOM], data[MODEL_DATA_ROOM];
    if (!read_attribute(command, command->words[2], &subject, &modifier) ||
        !ibis_model_read_fields(subject.layout, command->words[1], value, mask, command->error))
        return false;
    const uint8_t mgmt_class = (uint8_t)subject.mgmt_class;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        ibis_model_peek(port, subject.layout, mgmt_class, modifier, data);
        model_patch(data, value, mask, sizeof data);
        if (!check_status(command, ibis_model_stage(port, subject.layout, mgmt_class, modifier,
                                                    data, sizeof data)))
            return false;
    }
    return true;
}

static bool loss(const struct model_command *command)
{
    return ibis_model_add_loss(command->node, command->words, command->error);
}

static bool agent(const struct model_command *command)
{
    return ibis_model_add_fault(command->node, command->words, command->error);
}

static bool vl15(const struct model_command *command)
{
    return ibis_model_limit_vl15(command->node, command->words, command->error);
}

static bool defect(const struct model_command *command)
{
    return ibis_model_add_defect(command->node, command->words, command->error);
}

static bool list_defects(const struct model_command *command)
{
    ibis_model_list_defects(command->out);
    return true;
}

static bool heal(const struct model_command *command)
{
    ibis_model_heal(command->node);
    return true;
}

static model_action help;

enum place { NOWHERE, NODE, MAYBE_PORTS, PORTS, ONE_PORT };
enum { MANY = 255 };

static const struct verb {
    const char *name;
    model_action *run;
    enum place place;
    uint8_t least, most; /* of the words after the place */
    const char *usage, *summary;
} verbs[] = {
    {"help", help, NOWHERE, 0, 0, "", "lists these commands"},
    {"nodes", list_nodes, NOWHERE, 0, 0, "",
     "lists each node's name, GUID, type and number of ports"},
    {"origin", origin, NOWHERE, 0, 0, "",
     "gives the position, port and LMC at which programs attach unless told otherwise"},
    {"hurry", hurry, NOWHERE, 0, 0, "",
     "sends at once the traps that wait to be repressed, and gives their number"},
    {"unlink", ibis_model_unlink, MAYBE_PORTS, 0, 0, "NODE ?PORT?", "pulls cables"},
    {"relink", ibis_model_relink, MAYBE_PORTS, 0, 0, "NODE ?PORT?",
     "puts back cables that were pulled"},
    {"plug", ibis_model_plug, ONE_PORT, 2, 2, "NODE PORT NODE PORT", "lays a new cable"},
    {"cable", ibis_model_limit_cable, PORTS, 1, 1, "NODE PORT RATE",
     "makes a cable carry no more than a width or speed, or any"},
    {"reset", ibis_model_reset, MAYBE_PORTS, 0, 0, "NODE ?PORT?", "trains links again"},
    {"reboot", reboot, NODE, 0, 0, "NODE",
     "makes a node forget its counters and all that a subnet manager set"},
    {"split", ibis_model_split, ONE_PORT, 0, 0, "NODE PORT",
     "makes an odd port and the next the halves of a split cage"},
    {"planes", ibis_model_join_planes, NODE, 0, 0, "NODE",
     "makes an adapter's ports the planes of one port"},
    {"aggregation", ibis_model_add_aggregation, NODE, 0, 0, "NODE",
     "adds an aggregation node behind a switch's last port"},
    {"counter", counter, PORTS, 1, 2, "NODE PORT NAME ?VALUE?", "sets or reads a counter"},
    {"rate", rate, PORTS, 2, 2, "NODE PORT NAME PER_SECOND", "makes a counter grow"},
    {"set", set, PORTS, 2, 3, "NODE PORT ATTRIBUTE FIELDS ?MODIFIER?",
     "changes any fields, read-only ones too"},
    {"get", get, PORTS, 1, 2, "NODE PORT ATTRIBUTE ?MODIFIER?",
     "gives an attribute's bytes, in hexadecimal"},
    {"module", ibis_model_stage_module, PORTS, 2, MANY,
     "NODE PORT ?-temperature C? ?-rx DBM? ?-tx DBM? ?-lane N? ?-type active|optical|copper|none? "
     "?-standard sff8636|cmis? ?-vendor TEXT? ?-part TEXT? ?-serial TEXT? ?-length METRES?",
     "changes what a port's module says of itself"},
    {"ber", ibis_model_stage_ber, PORTS, 2, 6,
     "NODE PORT ?-raw RATE? ?-effective RATE? ?-symbol RATE?", "sets a port's bit error rates"},
    {"down", ibis_model_stage_down, ONE_PORT, 1, 1, "NODE PORT REASON",
     "takes a link down, for a reason that the port then gives"},
    {"carriers", ibis_model_stage_carriers, NODE, 0, 4, "NODE ?blocks? ?tlv? ?smp? ?cableinfo?",
     "chooses the ways in which a node gives its registers and modules"},
    {"register", ibis_model_stage_register, NODE, 2, 2, "NODE ID BYTES",
     "makes a node answer a register with these bytes"},
    {"loss", loss, NODE, 1, 5, "NODE PERCENT ?-port N? ?-attribute ATTRIBUTE?",
     "loses MADs that enter a node"},
    {"agent", agent, NODE, 1, MANY,
     "NODE ?-class CLASS? ?-attribute ATTRIBUTE? ?-method METHOD? ?-modifier N? ?-route "
     "lid|directed? "
     "?-count N? ?-delay MS? ?-silent? ?-busy? ?-status N? ?-fields FIELDS? ?-header FIELDS?",
     "makes an agent slow, silent, busy or wrong"},
    {"vl15", vl15, NODE, 1, 2, "NODE DEPTH ?MICROSECONDS?",
     "gives a node a buffer of so many SMPs, served at that pace"},
    {"defect", defect, NODE, 1, 3, "NODE NAME ?ATTRIBUTE? ?FIELD?", "makes a node break one rule"},
    {"defects", list_defects, NOWHERE, 0, 0, "", "lists the defects"},
    {"heal", heal, NODE, 0, 0, "NODE", "ends loss, agent, vl15 and defect"},
    {0},
};

static bool help(const struct model_command *command)
{
    for (const struct verb *verb = verbs; verb->name != NULL; verb++)
        fprintf(command->out, "{name %s arguments {%s} summary {%s}}\n", verb->name, verb->usage,
                verb->summary);
    return true;
}

static bool read_ports(struct model_command *command, const char *word, bool just_one)
{
    struct model_node *node = command->node;
    uint32_t number = 0;
    command->first = &node->ports[1];
    command->last = &node->ports[node->port_count];
    if (word == NULL || (!just_one && strcmp(word, "all") == 0))
        return true;
    command->one_port = true;
    return ibis_read_u32(word, "the port", 0, UINT8_MAX, &number, command->error) &&
           (command->first = command->last =
                ibis_model_find_port(node, (int)number, command->error)) != NULL;
}

static bool run(struct model_command *command, const char *const words[])
{
    int index = 0;
    if (!ibis_read_word(words[0] != NULL ? words[0] : "", "command of the model", verbs,
                        sizeof *verbs, &index, command->error))
        return false;
    const struct verb *verb = &verbs[index];
    const size_t count = ibis_count_words(words + 1);
    const size_t place_words = verb->place >= PORTS || (verb->place == MAYBE_PORTS && count > 1)
                                   ? 2
                                   : verb->place != NOWHERE;
    if (count < place_words + verb->least || count > place_words + verb->most)
        return ibis_refuse(command->error, "usage: %s%s%s", verb->name,
                           *verb->usage != '\0' ? " " : "", verb->usage);
    command->words = words + 1 + place_words;
    if (place_words > 0 &&
        ((command->node = ibis_model_find_node(command->model, words[1], command->error)) == NULL ||
         !read_ports(command, place_words == 2 ? words[2] : NULL, verb->place == ONE_PORT)))
        return false;
    return verb->run(command);
}

char *ibis_model_control(struct ibis_model *model, const char *const words[],
                         struct ibis_error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct model_command command = {model, .out = open_memstream(&text, &size), .error = error};
    const bool done = command.out != NULL ? run(&command, words) : ibis_fail_memory(error);
    const bool written = command.out != NULL && fclose(command.out) == 0 && text != NULL;
    if (done && (written || ibis_fail_memory(error)))
        return text;
    free(text);
    return NULL;
}
