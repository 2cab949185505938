/* ibnetdiscover's default form. Parsers depend on every space and tab of it. */
#include "formats/formats.h"

#include "fabric/rates.h"

#include <inttypes.h>
#include <time.h>

static const struct ibis_node_words *words_for(const struct ibis_node *node)
{
    const struct ibis_node_words *words = ibis_node_words;
    while (words->type != node->type)
        words++;
    return words;
}

static void put_text(const char *text, FILE *out)
{
    fputs_unlocked(text, out);
}

/* fprintf would take a tenth of a large discovery's time. */
static void put_number(const char *before, uint64_t value, unsigned base, int least, FILE *out)
{
    char digits[24], *first = digits + sizeof digits - 1;
    *first = '\0';
    for (; value != 0 || least > 0; value /= base, least--)
        *--first = "0123456789abcdef"[value % base];
    put_text(before, out);
    put_text(first, out);
}

static void put_decimal(const char *before, int32_t value, FILE *out)
{
    put_number(before, value > 0 ? (uint64_t)value : 0, 10, 1, out);
}

static void put_id(const char *before, const struct ibis_node *node, FILE *out)
{
    put_text(before, out);
    put_text("\"", out);
    put_text(words_for(node)->prefix, out);
    put_number("-", node->guid, 16, 16, out);
    if (node->instance > 1)
        put_number("-", node->instance, 10, 1, out);
    put_text("\"", out);
}

/* An alias is the user's own text. Of a description, only printable ASCII gets through. */
static void put_name(const char *before, const struct ibis_node *node, FILE *out)
{
    put_text(before, out);
    putc_unlocked('"', out);
    for (const char *at = ibis_node_name(node); *at != '\0'; at++) {
        const unsigned char byte = (unsigned char)*at;
        const bool safe = byte >= ' ' && byte != 0x7f && (byte < 0x80 || node->alias != NULL);
        putc_unlocked(safe ? byte : ' ', out);
    }
    putc_unlocked('"', out);
}

static void put_port_guid(const char *before, const struct ibis_node_port *port, FILE *out)
{
    if (port->node->type == IBIS_SWITCH)
        return;
    put_number(before, port->guid, 16, 1, out);
    put_text(") ", out);
}

static void put_rate(const struct ibis_node_port *port, FILE *out)
{
    /* Where this end's PortInfo is missing, the other's will do. */
    const uint16_t width = port->width != 0 ? port->width : port->peer->width;
    const uint16_t speed = port->speed != 0 ? port->speed : port->peer->speed;
    const char *width_name = ibis_term_name(ibis_widths, width);
    const char *speed_name = ibis_term_name(ibis_speeds, speed);
    put_text(" ", out);
    put_text(width_name != NULL ? width_name : "??", out);
    put_text(speed_name != NULL ? speed_name : "???", out);
    if (width & IBIS_RATE_UNNAMED)
        put_decimal(" width ", width & UINT8_MAX, out);
    if (speed & IBIS_RATE_UNNAMED)
        put_decimal(" speed ", speed & UINT8_MAX, out);
}

static void put_port(const struct ibis_node_port *port, FILE *out)
{
    const struct ibis_node_port *peer = port->peer;
    const bool on_switch = port->node->type == IBIS_SWITCH;
    put_decimal("[", port->number, out);
    put_text("]", out);
    put_port_guid("(", port, out);
    put_id("\t", peer->node, out);
    put_decimal("[", peer->number, out);
    put_text("]", out);
    put_port_guid(on_switch ? "(" : " (", peer, out);
    put_text("\t\t#", out);
    if (!on_switch) {
        put_decimal(" lid ", port->lid, out);
        put_decimal(" lmc ", port->lmc, out);
    }
    put_name(" ", peer->node, out);
    put_decimal(" lid ", peer->lid, out);
    put_rate(port, out);
    put_text("\n", out);
}

static void put_node(const struct ibis_node *node, FILE *out)
{
    const struct ibis_node_words *words = words_for(node);
    put_number("\nvendid=0x", node->vendor, 16, 1, out);
    put_number("\ndevid=0x", node->device, 16, 1, out);
    if (node->system_guid != 0)
        put_number("\nsysimgguid=0x", node->system_guid, 16, 1, out);
    put_text("\n", out);
    put_text(words->guid_key, out);
    put_number("=0x", node->guid, 16, 1, out);
    if (node->type == IBIS_SWITCH)
        fprintf(out, "(%" PRIx64 ")", node->ports[0].guid);
    put_text("\n", out);
    put_text(words->keyword, out);
    put_decimal("\t", node->port_count, out);
    put_id(" ", node, out);
    put_name("\t\t# ", node, out);
    if (node->type == IBIS_SWITCH) {
        put_text(node->enhanced_port_0 ? " enhanced" : " base", out);
        put_decimal(" port 0 lid ", node->ports[0].lid, out);
        put_decimal(" lmc ", node->ports[0].lmc, out);
    }
    put_text("\n", out);
    for (unsigned number = 1; number <= node->port_count; number++)
        if (node->ports[number].peer != NULL)
            put_port(&node->ports[number], out);
}

static void put_gap(const struct ibis_gap *gap, FILE *out)
{
    char route[IBIS_ROUTE_TEXT_SIZE];
    ibis_route_format(&gap->route, route);
    fprintf(out, "# Gap: %s %s route %s", ibis_term_name(ibis_causes, gap->cause),
            ibis_term_name(ibis_walked_attributes, gap->attribute), route);
    if (gap->status != 0)
        fprintf(out, " status 0x%04x", gap->status);
    if (gap->port != NULL) {
        put_id(" at ", gap->port->node, out);
        fprintf(out, "[%u]", gap->port->number);
    }
    put_text("\n", out);
}

void ibis_fabric_write_text(const struct ibis_fabric *fabric, FILE *out)
{
    const time_t time = (time_t)fabric->time;
    struct tm local;
    char date[64] = "an unknown date";
    if (time != 0 && localtime_r(&time, &local) != NULL)
        asctime_r(&local, date);
    fprintf(out, "#\n# Topology file: generated on %.24s\n#\n", date);
    if (fabric->mads > 0)
        fprintf(out,
                "# Reported max hops discovered: %" PRIu32 "\n# Total MADs used: %" PRIu64 "\n",
                fabric->depth, fabric->mads);
    if (fabric->origin != NULL)
        fprintf(out, "# Initiated from node %016" PRIx64 " port %016" PRIx64 "\n",
                fabric->origin->node->guid, fabric->origin->guid);
    for (size_t i = 0; i < fabric->gap_count; i++)
        put_gap(&fabric->gaps[i], out);
    for (size_t i = 0; i < fabric->node_count; i++)
        put_node(fabric->nodes[i], out);
}
