/*
 * Link widths and speeds. A named one is a single bit, and a higher bit is a higher rate, so
 * they compare as numbers and combine as sets. 0 is "not known".
 */
#ifndef IBIS_FABRIC_RATES_H
#define IBIS_FABRIC_RATES_H

#include "fabric/fabric.h"

enum { IBIS_1X = 1, IBIS_2X = 2, IBIS_4X = 4, IBIS_8X = 8, IBIS_12X = 16 };
enum { IBIS_SDR = 1, IBIS_DDR = 2, IBIS_QDR = 4, IBIS_FDR10 = 8, IBIS_FDR = 16, IBIS_EDR = 32 };
enum { IBIS_HDR = 64, IBIS_NDR = 128, IBIS_XDR = 256 };

/* Marks a code that has no name; the code is in the low byte. */
enum { IBIS_RATE_UNNAMED = 0x8000 };

enum ibis_rate_set { IBIS_RATES_SUPPORTED, IBIS_RATES_ENABLED, IBIS_RATES_ACTIVE };

/* From the least to the most. */
extern const struct ibis_term ibis_widths[], ibis_speeds[];

/* These read the port's PortInfo, which it must have. */
uint16_t ibis_active_width(const struct ibis_node_port *port);
uint16_t ibis_active_speed(const struct ibis_node_port *port);
/* Sets its width and speed, which are 0 while the link is down. */
void ibis_decode_rate(struct ibis_node_port *port);
/* Empty without a PortInfo. */
uint16_t ibis_width_set(const struct ibis_node_port *port, enum ibis_rate_set which);
uint16_t ibis_speed_set(const struct ibis_node_port *port, enum ibis_rate_set which);

/* Speeds that the port may have beyond those sets: FDR10, while the vendor's attribute is unread.
 */
uint16_t ibis_unread_speeds(const struct ibis_node_port *port);
/* Whether a link's active or best speed is QDR by PortInfo, on a device that may know better. */
bool ibis_may_be_fdr10(const struct ibis_node_port *port);
/* Whether its capability masks make LinkSpeedExt2 valid. */
bool ibis_has_xdr_fields(const struct ibis_node_port *port);

uint16_t ibis_rate_best(uint16_t set);
/* If only one is known, that one. */
uint16_t ibis_rate_lesser(uint16_t a, uint16_t b);
/* Nominal Mb/s, or 0. */
uint32_t ibis_rate_mbps(uint16_t width, uint16_t speed);

#endif
