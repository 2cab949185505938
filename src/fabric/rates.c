#include "fabric/rates.h"

enum { VENDOR_BULL = 0x119f };

const struct ibis_term ibis_widths[] = {{"1x", IBIS_1X}, {"2x", IBIS_2X},   {"4x", IBIS_4X},
                                        {"8x", IBIS_8X}, {"12x", IBIS_12X}, {NULL, 0}};

const struct ibis_term ibis_speeds[] = {
    {"SDR", IBIS_SDR}, {"DDR", IBIS_DDR}, {"QDR", IBIS_QDR}, {"FDR10", IBIS_FDR10},
    {"FDR", IBIS_FDR}, {"EDR", IBIS_EDR}, {"HDR", IBIS_HDR}, {"NDR", IBIS_NDR},
    {"XDR", IBIS_XDR}, {NULL, 0}};

static const uint32_t lanes[] = {1, 2, 4, 8, 12};
static const uint32_t lane_mbps[] = {2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000};

/* A PortInfo field in its three versions, and what each of its bits stands for. */
struct rate_field {
    ibis_field_id fields[3];
    uint16_t meanings[5];
};

static const struct rate_field width_field = {{IBIS_PortInfo_LinkWidthSupported,
                                               IBIS_PortInfo_LinkWidthEnabled,
                                               IBIS_PortInfo_LinkWidthActive},
                                              {IBIS_1X, IBIS_4X, IBIS_8X, IBIS_12X, IBIS_2X}};

/* Each overrides the one before it. */
static const struct rate_field speed_fields[] = {
    {{IBIS_PortInfo_LinkSpeedSupported, IBIS_PortInfo_LinkSpeedEnabled,
      IBIS_PortInfo_LinkSpeedActive},
     {IBIS_SDR, IBIS_DDR, IBIS_QDR}},
    {{IBIS_PortInfo_LinkSpeedExtSupported, IBIS_PortInfo_LinkSpeedExtEnabled,
      IBIS_PortInfo_LinkSpeedExtActive},
     {IBIS_FDR, IBIS_EDR, IBIS_HDR, IBIS_NDR}},
    {{IBIS_PortInfo_LinkSpeedExtSupported2, IBIS_PortInfo_LinkSpeedExtEnabled2,
      IBIS_PortInfo_LinkSpeedExtActive2},
     {IBIS_XDR}},
};

static const ibis_field_id fdr10_fields[] = {IBIS_MlnxExtPortInfo_LinkSpeedSupported,
                                             IBIS_MlnxExtPortInfo_LinkSpeedEnabled,
                                             IBIS_MlnxExtPortInfo_LinkSpeedActive};

/* LinkSpeedExtEnabled's code for "none". */
enum { EXT_DISABLED = 30 };

static uint16_t meanings_of(const struct rate_field *field, uint8_t code)
{
    uint16_t set = 0;
    for (unsigned bit = 0; bit < sizeof field->meanings / sizeof field->meanings[0]; bit++)
        if (code >> bit & 1)
            set |= field->meanings[bit];
    return set;
}

static uint16_t active(const struct rate_field *field, const uint8_t *info)
{
    const uint8_t code = ibis_get_byte(info, field->fields[IBIS_RATES_ACTIVE]);
    const uint16_t meaning = (code & (code - 1)) == 0 ? meanings_of(field, code) : 0;
    return meaning != 0 ? meaning : (uint16_t)(IBIS_RATE_UNNAMED | code);
}

/* A switch states its capabilities on port 0. Where that is unread, every field is believed. */
static unsigned valid_speed_fields(const struct ibis_node_port *port)
{
    const struct ibis_node_port *owner = port->node->type == IBIS_SWITCH ? port->node->ports : port;
    if (!owner->has_info)
        return 3;
    if (!ibis_get_byte(owner->info, IBIS_PortInfo_IsExtendedSpeedsSupported))
        return 1;
    const bool second = ibis_get_byte(owner->info, IBIS_PortInfo_IsCapabilityMask2Supported) &&
                        ibis_get_byte(owner->info, IBIS_PortInfo_IsExtendedSpeeds2Supported);
    return second ? 3 : 2;
}

static bool has_fdr10(const struct ibis_node_port *port, enum ibis_rate_set which)
{
    return port->vendor_info != NULL && ibis_get_byte(port->vendor_info, fdr10_fields[which]) & 1;
}

uint16_t ibis_active_width(const struct ibis_node_port *port)
{
    return active(&width_field, port->info);
}

uint16_t ibis_active_speed(const struct ibis_node_port *port)
{
    unsigned i = valid_speed_fields(port) - 1;
    while (i > 0 && ibis_get_byte(port->info, speed_fields[i].fields[IBIS_RATES_ACTIVE]) == 0)
        i--;
    const uint16_t speed = active(&speed_fields[i], port->info);
    return speed == IBIS_QDR && has_fdr10(port, IBIS_RATES_ACTIVE) ? IBIS_FDR10 : speed;
}

void ibis_decode_rate(struct ibis_node_port *port)
{
    const bool up = port->number > 0 && ibis_port_info_is_up(port->info);
    port->width = up ? ibis_active_width(port) : 0;
    port->speed = up ? ibis_active_speed(port) : 0;
}

uint16_t ibis_width_set(const struct ibis_node_port *port, enum ibis_rate_set which)
{
    return meanings_of(&width_field, ibis_get_byte(port->info, width_field.fields[which]));
}

uint16_t ibis_speed_set(const struct ibis_node_port *port, enum ibis_rate_set which)
{
    uint16_t set = has_fdr10(port, which) ? IBIS_FDR10 : 0;
    for (unsigned i = valid_speed_fields(port); i-- > 0;) {
        const uint8_t code = ibis_get_byte(port->info, speed_fields[i].fields[which]);
        if (code != EXT_DISABLED)
            set |= meanings_of(&speed_fields[i], code);
    }
    return set;
}

uint16_t ibis_unread_speeds(const struct ibis_node_port *port)
{
    /* Mellanox's chips from SwitchX and ConnectX-3 on, under any vendor's id; and Bull's. */
    const uint16_t device = port->node->device;
    const bool capable = (device >= 0x1003 && device <= 0x10ff) || device >> 8 == 0xa2 ||
                         (device >= 0xc738 && device <= 0xd2ff) ||
                         (port->node->vendor == VENDOR_BULL && device >> 8 == 0x1b);
    return capable && port->number > 0 && port->has_info && port->vendor_info == NULL ? IBIS_FDR10
                                                                                      : 0;
}

bool ibis_may_be_fdr10(const struct ibis_node_port *port)
{
    if (ibis_unread_speeds(port) == 0 || !ibis_port_info_is_up(port->info))
        return false;
    const uint16_t speed = ibis_active_speed(port);
    const uint16_t best = ibis_rate_best(ibis_speed_set(port, IBIS_RATES_SUPPORTED));
    return speed == IBIS_QDR || (speed < IBIS_QDR && best == IBIS_QDR);
}

bool ibis_has_xdr_fields(const struct ibis_node_port *port)
{
    return valid_speed_fields(port) == sizeof speed_fields / sizeof speed_fields[0];
}

uint16_t ibis_rate_best(uint16_t set)
{
    while ((set & (set - 1)) != 0)
        set &= (uint16_t)(set - 1);
    return set;
}

uint16_t ibis_rate_lesser(uint16_t a, uint16_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

uint32_t ibis_rate_mbps(uint16_t width, uint16_t speed)
{
    if (ibis_term_name(ibis_widths, width) == NULL || ibis_term_name(ibis_speeds, speed) == NULL)
        return 0;
    return lanes[__builtin_ctz(width)] * lane_mbps[__builtin_ctz(speed)];
}
