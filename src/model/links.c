#include "model/links.h"

#include "model/agents.h"
#include "model/counters.h"
#include "model/faults.h"

enum {
    SLEEP = IBIS_PortInfo_PortPhysicalState_Sleep,
    POLLING = IBIS_PortInfo_PortPhysicalState_Polling,
    DISABLED = IBIS_PortInfo_PortPhysicalState_Disabled,
};

/* The codes with which LinkSpeedExtEnabled and LinkSpeedExtEnabled2 enable nothing. */
enum { NO_EXTENDED_SPEED = 30, NO_EXTENDED_SPEED_2 = 6 };
enum { BASE_SPEEDS = IBIS_SDR | IBIS_DDR | IBIS_QDR };
enum { EXTENDED_SPEEDS = IBIS_FDR | IBIS_EDR | IBIS_HDR | IBIS_NDR };

static const struct rate_fields {
    ibis_field_id width, speed, extended, extended_2;
} rate_fields[] = {
    [IBIS_RATES_SUPPORTED] = {IBIS_PortInfo_LinkWidthSupported, IBIS_PortInfo_LinkSpeedSupported,
                              IBIS_PortInfo_LinkSpeedExtSupported,
                              IBIS_PortInfo_LinkSpeedExtSupported2},
    [IBIS_RATES_ENABLED] = {IBIS_PortInfo_LinkWidthEnabled, IBIS_PortInfo_LinkSpeedEnabled,
                            IBIS_PortInfo_LinkSpeedExtEnabled, IBIS_PortInfo_LinkSpeedExtEnabled2},
    [IBIS_RATES_ACTIVE] = {IBIS_PortInfo_LinkWidthActive, IBIS_PortInfo_LinkSpeedActive,
                           IBIS_PortInfo_LinkSpeedExtActive, IBIS_PortInfo_LinkSpeedExtActive2},
};

/* By the bits of PortInfo's width fields. */
static const uint16_t widths[] = {IBIS_1X, IBIS_4X, IBIS_8X, IBIS_12X, IBIS_2X};

struct model_rates ibis_model_rates(const struct model_port *port, enum ibis_rate_set which)
{
    const struct rate_fields *fields = &rate_fields[which];
    const bool fdr10[] = {port->fdr10.supported, port->fdr10.enabled, port->fdr10.active};
    const uint64_t code = model_field(port, fields->width);
    const uint64_t extended = model_field(port, fields->extended);
    uint64_t speeds =
        (model_field(port, fields->speed) & BASE_SPEEDS) | (fdr10[which] ? IBIS_FDR10 : 0);
    if (model_claims(port, IBIS_PortInfo_IsExtendedSpeedsSupported) &&
        extended != NO_EXTENDED_SPEED) {
        speeds |= extended * IBIS_FDR & EXTENDED_SPEEDS;
        if (model_claims(port, IBIS_PortInfo_IsExtendedSpeeds2Supported))
            speeds |= model_field(port, fields->extended_2) * IBIS_XDR & IBIS_XDR;
    }
    struct model_rates rates = {0, (uint16_t)speeds};
    for (unsigned bit = 0; bit < sizeof widths / sizeof widths[0]; bit++)
        rates.widths |= code >> bit & 1 ? widths[bit] : 0;
    return rates;
}

void ibis_model_put_rates(struct model_port *port, enum ibis_rate_set which,
                          struct model_rates rates)
{
    const struct rate_fields *fields = &rate_fields[which];
    bool *const fdr10[] = {&port->fdr10.supported, &port->fdr10.enabled, &port->fdr10.active};
    unsigned code = 0, extended = (rates.speeds & EXTENDED_SPEEDS) / IBIS_FDR;
    unsigned extended_2 = (rates.speeds & IBIS_XDR) / IBIS_XDR;
    for (unsigned bit = 0; bit < sizeof widths / sizeof widths[0]; bit++)
        code |= rates.widths & widths[bit] ? 1U << bit : 0;
    if (which == IBIS_RATES_ENABLED && extended + extended_2 == 0 &&
        model_field(port, IBIS_PortInfo_LinkSpeedExtSupported) != 0)
        extended = NO_EXTENDED_SPEED;
    if (which == IBIS_RATES_ENABLED && extended_2 == 0 &&
        model_field(port, IBIS_PortInfo_LinkSpeedExtSupported2) != 0)
        extended_2 = NO_EXTENDED_SPEED_2;
    ibis_put(port->info, fields->width, code);
    ibis_put(port->info, fields->speed, rates.speeds & BASE_SPEEDS);
    ibis_put(port->info, fields->extended, extended);
    ibis_put(port->info, fields->extended_2, extended_2);
    *fdr10[which] = (rates.speeds & IBIS_FDR10) != 0;
}

struct model_rates ibis_model_common_rates(const struct model_port *port)
{
    struct model_rates common = {model_up_to(port->cable.widths), model_up_to(port->cable.speeds)};
    const struct model_port *const ends[] = {port, port->peer};
    for (size_t i = 0; i < 2; i++) {
        const struct model_rates supported = ibis_model_rates(ends[i], IBIS_RATES_SUPPORTED);
        const struct model_rates enabled =
            ibis_model_has_defect(ends[i]->node, MODEL_ENABLED_IGNORED)
                ? supported
                : ibis_model_rates(ends[i], IBIS_RATES_ENABLED);
        common.widths &= supported.widths & enabled.widths;
        common.speeds &= supported.speeds & enabled.speeds;
    }
    return common;
}

void ibis_model_lay_cable(struct model_port *a, struct model_port *b)
{
    struct model_port *const ends[] = {a, b};
    for (size_t i = 0; i < 2; i++)
        if (ends[i]->peer != NULL)
            ends[i]->peer->peer = NULL;
    for (size_t i = 0; i < 2; i++) {
        ends[i]->peer = ends[1 - i];
        ends[i]->pulled = false;
        ends[i]->cable = (struct model_rates){0};
    }
}

static uint8_t physical_state_of(const struct model_port *port)
{
    return (uint8_t)model_field(port, IBIS_PortInfo_PortPhysicalState);
}

static void enter(struct model_port *port, uint8_t state, uint8_t physical_state,
                  struct model_rates active)
{
    if (port->growths != NULL)
        ibis_model_settle(port);
    port->up = state != IBIS_PortInfo_PortState_Down;
    ibis_put(port->info, IBIS_PortInfo_PortState, state);
    ibis_put(port->info, IBIS_PortInfo_PortPhysicalState, physical_state);
    ibis_model_put_rates(port, IBIS_RATES_ACTIVE, active);
}

/* A port that is Disabled or asleep stays so until it is told otherwise. */
static void fall(struct model_port *port, uint8_t physical_state)
{
    const uint8_t present = physical_state_of(port);
    if (physical_state == 0)
        physical_state = present == DISABLED || present == SLEEP || present == POLLING    ? present
                         : model_field(port, IBIS_PortInfo_LinkDownDefaultState) == SLEEP ? SLEEP
                                                                                          : POLLING;
    if (port->up)
        ibis_model_count(port, "LinkDownedCounter");
    const uint16_t width = ibis_rate_best(ibis_model_rates(port, IBIS_RATES_SUPPORTED).widths);
    enter(port, IBIS_PortInfo_PortState_Down, physical_state,
          (struct model_rates){width, IBIS_SDR});
}

/* A port that sleeps wakes when the other end polls. */
static void train(struct model_port *port)
{
    struct model_port *peer = port->peer;
    if (peer == NULL || port->pulled)
        return;
    const uint8_t near = physical_state_of(port), far = physical_state_of(peer);
    const struct model_rates common = ibis_model_common_rates(port);
    if (near == DISABLED || far == DISABLED || (near == SLEEP && far == SLEEP) ||
        common.widths == 0 || common.speeds == 0)
        return;
    /* The older speed fields show their own best beside a newer one's. FDR10 shows as QDR. */
    const uint16_t best = ibis_rate_best(common.speeds);
    const struct model_rates active = {
        ibis_rate_best(common.widths),
        best | (best > IBIS_QDR ? IBIS_QDR : 0) |
            (best == IBIS_XDR ? ibis_rate_best(common.speeds & EXTENDED_SPEEDS) : 0)};
    enter(port, IBIS_PortInfo_PortState_Init, IBIS_PortInfo_PortPhysicalState_LinkUp, active);
    enter(peer, IBIS_PortInfo_PortState_Init, IBIS_PortInfo_PortPhysicalState_LinkUp, active);
}

static void announce_change(struct model_node *node)
{
    if (!node->is_switch)
        return;
    if (!ibis_model_has_defect(node, MODEL_STATE_CHANGE_UNMARKED))
        ibis_put(node->switch_info, IBIS_SwitchInfo_PortStateChange, 1);
    ibis_model_trap_link_state(node);
}

void ibis_model_retrain(struct model_port *port, uint8_t physical_state)
{
    const bool was_up = port->up;
    struct model_port *peer = port->pulled && !was_up ? NULL : port->peer;
    fall(port, physical_state);
    if (peer != NULL && peer != port)
        fall(peer, 0);
    train(port);
    if (peer != NULL && (was_up || port->up)) {
        announce_change(port->node);
        announce_change(peer->node);
    }
}

void ibis_model_reboot(struct model_node *node)
{
    ibis_model_power_on(node);
    for (unsigned number = 1; number <= node->port_count; number++)
        ibis_model_retrain(&node->ports[number], POLLING);
    /* Its counters start again, without the fall of its own links. */
    ibis_model_forget(node);
}
