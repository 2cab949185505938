/* The commands that change cables, and that stage split ports, planes and aggregation nodes. */
#include "model/control.h"
#include "model/links.h"
#include "model/modules.h"

#include <ctype.h>
#include <string.h>

static bool lacks_cable(const struct model_command *command, const char *kind)
{
    if (command->one_port)
        return ibis_refuse(command->error, "port %d of %.64s has no %s", command->first->number,
                           command->node->name, kind);
    return ibis_refuse(command->error, "%.64s has no %s", command->node->name, kind);
}

static bool has_cable(const struct model_port *port)
{
    return port->peer != NULL && !port->pulled;
}

static bool move_cables(const struct model_command *command, bool pulled)
{
    bool found = false;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        found |= port->peer != NULL;
        if (port->peer != NULL && port->pulled != pulled) {
            port->pulled = port->peer->pulled = pulled;
            ibis_model_end_trouble(port);
            ibis_model_end_trouble(port->peer);
            ibis_model_retrain(port, 0);
        }
    }
    return found || lacks_cable(command, "cable");
}

bool ibis_model_unlink(const struct model_command *command)
{
    return move_cables(command, true);
}

bool ibis_model_relink(const struct model_command *command)
{
    return move_cables(command, false);
}

static bool is_free(const struct model_port *port, struct ibis_error *error)
{
    if (port->number == 0)
        return ibis_refuse(error, "port 0 of a switch takes no cable");
    return !has_cable(port) || ibis_refuse(error, "port %d of %.64s has a cable: unlink it first",
                                           port->number, port->node->name);
}

bool ibis_model_plug(const struct model_command *command)
{
    struct ibis_error *error = command->error;
    struct model_node *node = ibis_model_find_node(command->model, command->words[0], error);
    uint32_t number = 0;
    if (node == NULL || !ibis_read_u32(command->words[1], "the port", 0, UINT8_MAX, &number, error))
        return false;
    struct model_port *near = command->first, *far = ibis_model_find_port(node, (int)number, error);
    if (far == NULL || !is_free(near, error) || !is_free(far, error))
        return false;
    if (near == far)
        return ibis_refuse(error, "a cable needs two ports");
    ibis_model_lay_cable(near, far);
    ibis_model_retrain(near, 0);
    return true;
}

bool ibis_model_reset(const struct model_command *command)
{
    if (command->one_port && command->first->number == 0)
        return lacks_cable(command, "link");
    for (struct model_port *port = command->first; port <= command->last; port++)
        ibis_model_retrain(port, IBIS_PortInfo_PortPhysicalState_Polling);
    return true;
}

/* "4xHDR", "1x", "EDR", or "any". */
static bool read_rate(const char *text, struct model_rates *rate, struct ibis_error *error)
{
    char width_name[8] = "";
    const size_t digits = strspn(text, "0123456789");
    const size_t length =
        digits > 0 && digits < 4 && tolower((unsigned char)text[digits]) == 'x' ? digits + 1 : 0;
    memcpy(width_name, text, length);
    const struct ibis_term *width = ibis_term_find(ibis_widths, width_name);
    const struct ibis_term *speed = ibis_term_find(ibis_speeds, text + length);
    *rate = (struct model_rates){width != NULL ? width->code : 0, speed != NULL ? speed->code : 0};
    return strcmp(text, "any") == 0 ||
           ((length == 0 || width != NULL) &&
            (speed != NULL || (length > 0 && text[length] == '\0'))) ||
           ibis_refuse(error,
                       "bad rate \"%.20s\": give a width, a speed or both, such as 4xHDR, or any",
                       text);
}

bool ibis_model_limit_cable(const struct model_command *command)
{
    struct model_rates rate;
    bool found = false;
    if (!read_rate(command->words[0], &rate, command->error))
        return false;
    for (struct model_port *port = command->first; port <= command->last; port++)
        if (port->peer != NULL) {
            port->cable = port->peer->cable = rate;
            ibis_model_retrain(port, 0);
            found = true;
        }
    return found || lacks_cable(command, "cable");
}

static void narrow(struct model_port *port, uint16_t width)
{
    struct model_rates enabled = ibis_model_rates(port, IBIS_RATES_ENABLED);
    enabled.widths = port->preset.widths =
        ibis_model_rates(port, IBIS_RATES_SUPPORTED).widths & model_up_to(width);
    ibis_model_put_rates(port, IBIS_RATES_ENABLED, enabled);
    ibis_model_retrain(port, 0);
}

/* The halves of a split cage are an odd port and the next. */
bool ibis_model_split(const struct model_command *command)
{
    struct model_port *port = command->first;
    if (!command->node->is_switch || port->number % 2 == 0 ||
        port->number == command->node->port_count)
        return ibis_refuse(command->error,
                           "a split takes an odd port of a switch, and the port after it");
    if (!(ibis_model_rates(port, IBIS_RATES_SUPPORTED).widths & IBIS_2X))
        return ibis_refuse(command->error, "port %d of %.64s does not support 2x", port->number,
                           command->node->name);
    narrow(port, IBIS_2X);
    narrow(port + 1, IBIS_2X);
    return true;
}

bool ibis_model_join_planes(const struct model_command *command)
{
    enum { FIRST_DEVICE_WITH_PLANES = 0x1023 };
    struct model_node *node = command->node;
    if (node->is_switch || node->port_count < 2)
        return ibis_refuse(command->error, "planes need an adapter with several ports");
    ibis_put(node->info, IBIS_NodeInfo_DeviceID, FIRST_DEVICE_WITH_PLANES);
    for (struct model_port *port = command->first; port <= command->last; port++) {
        port->guid = command->first->guid;
        ibis_put(port->info, IBIS_PortInfo_LID, model_lid(command->first));
        narrow(port, IBIS_1X);
    }
    return true;
}

/* SHARP's adapter lies within the switch's chip, behind its last port. */
bool ibis_model_add_aggregation(const struct model_command *command)
{
    enum { AGGREGATION_DEVICE = 0xcf09, GUID_DISTANCE = 0x10 };
    const struct model_node *host = command->node;
    struct model_port *last = command->last;
    if (!host->is_switch)
        return ibis_refuse(command->error, "%.64s is no switch", host->name);
    struct model_node *node =
        is_free(last, command->error)
            ? ibis_model_add_node(command->model, "Mellanox Technologies Aggregation Node", false,
                                  1, command->error)
            : NULL;
    if (node == NULL)
        return false;
    struct ibis_error unused;
    char text[24];
    uint64_t guid = ibis_get(host->info, IBIS_NodeInfo_NodeGUID);
    do
        snprintf(text, sizeof text, "0x%016llx", (unsigned long long)(guid += GUID_DISTANCE));
    while (ibis_model_find_node(command->model, text, &unused) != NULL);
    ibis_model_equip(node, guid,
                     ibis_rate_best(ibis_model_rates(last, IBIS_RATES_SUPPORTED).speeds));
    ibis_put(node->info, IBIS_NodeInfo_DeviceID, AGGREGATION_DEVICE);
    ibis_put(node->info, IBIS_NodeInfo_SystemImageGUID,
             ibis_get(host->info, IBIS_NodeInfo_SystemImageGUID));
    node->ports[1].guid = guid;
    ibis_model_power_on(node);
    ibis_model_lay_cable(last, &node->ports[1]);
    ibis_model_retrain(last, 0);
    fputs(text, command->out);
    return true;
}
