/* How a packet crosses the fabric: by the switches' tables, by its directed route, or by both. */
#include "model/agents.h"
#include "model/counters.h"
#include "model/faults.h"
#include "model/links.h"

/* A packet that circles is dropped when its lifetime ends. */
enum { MOST_SWITCHES = 256, MANAGEMENT_LANE = 15 };

static bool is_smp(const struct model_flight *flight)
{
    return flight->qp == 0;
}

static bool discard(struct model_port *port, const char *counter, const char *cause)
{
    ibis_model_count(port, counter);
    ibis_model_count(port, cause);
    return false;
}

/* SMPs pass from Init on. Other packets leave Active ports, and make an Armed one Active. */
static bool cross(struct model_flight *flight, struct model_port *out)
{
    struct model_port *in = out->peer;
    if (!out->up || (!is_smp(flight) && model_state(out) != IBIS_PortInfo_PortState_Active))
        return out->node->is_switch && discard(out, "PortXmitDiscards", "PortInactiveDiscards");
    out->sent++;
    if (in->node->losses != NULL && ibis_model_loses(in, NULL))
        return false;
    in->received++;
    flight->port = in;
    if (is_smp(flight))
        return true;
    if (model_state(in) == IBIS_PortInfo_PortState_Armed)
        ibis_put(in->info, IBIS_PortInfo_PortState, IBIS_PortInfo_PortState_Active);
    return model_state(in) == IBIS_PortInfo_PortState_Active;
}

static bool owns(const struct model_port *port, uint16_t lid)
{
    const struct model_port *end = model_end(port);
    return lid != 0 && (model_lid(end) ^ lid) >> model_field(end, IBIS_PortInfo_LMC) == 0;
}

/* Takes the packet through the switch that it is in, to port 0 or over the next link. */
static bool relay(struct model_flight *flight, uint16_t lid, bool *arrived)
{
    struct model_port *in = flight->port;
    struct model_node *node = in->node;
    if (!is_smp(flight) && !ibis_model_lets_pass(in, flight->pkey, true))
        return false;
    const bool listed = lid < node->unicast.size &&
                        lid <= ibis_get(node->switch_info, IBIS_SwitchInfo_LinearFDBTop);
    const unsigned number = listed ? node->unicast.bytes[lid] : UINT8_MAX;
    if (number == 0) {
        *arrived = true;
        return owns(in, lid);
    }
    if (number > node->port_count || number == UINT8_MAX)
        return discard(in, "PortRcvSwitchRelayErrors", "PortDLIDMappingErrors");
    if (number == in->number)
        return discard(in, "PortRcvSwitchRelayErrors", "PortLoopingErrors");
    struct model_port *out = &node->ports[number];
    if (!is_smp(flight) && ibis_model_lane(out, in->number, flight->sl) == MANAGEMENT_LANE)
        return discard(in, "PortRcvSwitchRelayErrors", "PortVLMappingErrors");
    return (is_smp(flight) || ibis_model_lets_pass(out, flight->pkey, false)) && cross(flight, out);
}

static bool follow_tables(struct model_flight *flight, uint16_t lid)
{
    struct model_port *start = flight->port = model_end(flight->port);
    flight->dlid = lid;
    if (owns(start, lid))
        return true;
    if (!start->node->is_switch &&
        ((!is_smp(flight) && ibis_model_lane(start, 0, flight->sl) == MANAGEMENT_LANE) ||
         !cross(flight, start)))
        return false;
    bool arrived = false;
    for (unsigned count = 0; !arrived && flight->port->node->is_switch; count++) {
        if (count == MOST_SWITCHES)
            return discard(flight->port, "PortXmitDiscards", "PortSwLifetimeLimitDiscards");
        if (!relay(flight, lid, &arrived))
            return false;
    }
    return owns(flight->port, lid);
}

/* An adapter sends, but passes nothing on. */
static bool hop(struct model_flight *flight, uint8_t number, bool is_own)
{
    struct model_node *node = flight->port->node;
    return (node->is_switch || is_own) && number >= 1 && number <= node->port_count &&
           cross(flight, &node->ports[number]);
}

/* A directed route may have a part by LID before it and another after it, in either direction. */
static bool follow_route(struct model_flight *flight)
{
    uint8_t *mad = flight->mad;
    const bool returning = (ibis_bytes_get(mad, IBIS_AT_STATUS, 2) & IBIS_STATUS_DIRECTION) != 0;
    const uint16_t from =
        (uint16_t)ibis_bytes_get(mad, returning ? IBIS_AT_DR_DLID : IBIS_AT_DR_SLID, 2);
    const uint16_t to =
        (uint16_t)ibis_bytes_get(mad, returning ? IBIS_AT_DR_SLID : IBIS_AT_DR_DLID, 2);
    const unsigned count = mad[IBIS_AT_HOP_COUNT], pointer = mad[IBIS_AT_HOP_POINTER];
    const struct model_node *sender = flight->port->node;
    if (count > IBIS_MAX_HOPS || pointer > count + 1)
        return false;
    if (from != IBIS_PERMISSIVE_LID && flight->dlid != IBIS_PERMISSIVE_LID &&
        (!follow_tables(flight, flight->dlid) ||
         ibis_model_has_defect(flight->port->node, MODEL_NO_COMBINED_ROUTES)))
        return false;

    bool is_own = flight->port->node == sender;
    for (unsigned i = pointer; returning && i > 1; i--, is_own = false)
        if (!hop(flight, mad[IBIS_AT_RETURN_PATH + i - 1], is_own))
            return false;
    for (unsigned i = pointer + 1; !returning && i <= count; i++, is_own = false) {
        if (!hop(flight, mad[IBIS_AT_INITIAL_PATH + i], is_own))
            return false;
        mad[IBIS_AT_RETURN_PATH + i] = flight->port->number;
    }
    mad[IBIS_AT_HOP_POINTER] = (uint8_t)(returning ? 0 : count + 1);

    if (to == IBIS_PERMISSIVE_LID) {
        flight->slid = flight->dlid = IBIS_PERMISSIVE_LID;
        return true;
    }
    flight->slid = model_lid(flight->port);
    return (flight->port->node->is_switch || count == 0 || owns(flight->port, to)) &&
           follow_tables(flight, to);
}

bool ibis_model_travel(struct model_flight *flight)
{
    if (is_smp(flight) && flight->mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED)
        return follow_route(flight);
    return flight->dlid <= IBIS_MAX_UNICAST_LID && follow_tables(flight, flight->dlid);
}
