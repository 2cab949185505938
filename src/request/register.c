/* `get` of an access register. */
#include "engine/access.h"
#include "request/parser.h"

#include <inttypes.h>
#include <string.h>

static bool choose_carriers(const struct ibis_parser *parser, uint8_t *carriers)
{
    const struct ibis_layout *layout = parser->call->layout;
    const bool routed = parser->given[IBIS_OPTION_DR] != NULL;
    const bool global = parser->given[IBIS_OPTION_GID] || parser->given[IBIS_OPTION_QP];
    int named = routed ? IBIS_CARRIER_SMP : -1;
    if (parser->carrier != NULL && !ibis_read_word(parser->carrier, "carrier", ibis_carriers,
                                                   sizeof *ibis_carriers, &named, parser->error))
        return false;
    for (int carrier = 0; carrier < IBIS_CARRIERS; carrier++)
        if ((named < 0 ? !(global && carrier == IBIS_CARRIER_SMP) : named == carrier) &&
            layout->size <= ibis_carriers[carrier].largest)
            *carriers |= (uint8_t)(1U << carrier);
    return *carriers != 0 ||
           ibis_refuse(parser->error, "%s has %" PRIu32 " bytes, and %s carries %" PRIu16 "%s",
                       layout->name.text, layout->size,
                       routed ? "an SMP" : ibis_carriers[named].name, ibis_carriers[named].largest,
                       routed ? ": give a LID, not a route" : "");
}

static bool check_index(const struct ibis_parser *parser, const struct ibis_patch *index)
{
    const struct ibis_layout *layout = parser->call->layout;
    for (size_t i = IBIS_REGISTER_BLOCK_SIZE; i < layout->size; i++)
        if (index->value[i] != 0)
            return ibis_refuse(parser->error, "a query holds only the first %d bytes of %s",
                               IBIS_REGISTER_BLOCK_SIZE, layout->name.text);
    const char *effect =
        ibis_register_effect(ibis_port_settings(parser->port)->registry, layout->id, index->value);
    return effect == NULL ||
           ibis_refuse(parser->error, "%s is not read so: %s; only `ibis send` does that",
                       layout->name.text, effect);
}

bool ibis_check_register_words(const struct ibis_parser *parser)
{
    static const enum ibis_request_option foreign[] = {IBIS_OPTION_CLASS, IBIS_OPTION_VERSION,
                                                       IBIS_OPTION_OUI, IBIS_OPTION_MODIFIER,
                                                       IBIS_OPTION_HEADER};
    const char *name = parser->call->layout->name.text;
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (parser->given[foreign[i]] != NULL)
            return ibis_refuse(parser->error, "%s is a register: it takes -carrier, and not %s",
                               name, ibis_request_options[foreign[i]].name);
    return parser->verb == IBIS_GET ||
           ibis_refuse(parser->error, "%s is a register, and registers are only read", name);
}

bool ibis_parse_register(struct ibis_parser *parser, const struct ibis_patch *index)
{
    struct ibis_call *call = parser->call;
    const struct ibis_layout *layout = call->layout;
    const uint64_t *keys = ibis_port_settings(parser->port)->keys;
    struct ibis_access access = {
        layout, .m_key = keys[IBIS_KEY_M], .vendor_key = keys[IBIS_KEY_VENDOR],
        .wanted = call->raw ? (uint16_t)layout->size
                            : ibis_register_extent(layout, index->value, index->mask)};
    if (!choose_carriers(parser, &access.carriers) || !check_index(parser, index) ||
        !ibis_parse_option(parser, IBIS_OPTION_KEY, 0, UINT64_MAX, &access.vendor_key) ||
        !ibis_parse_option(parser, IBIS_OPTION_KEY, 0, UINT64_MAX, &access.m_key) ||
        !ibis_parse_option(parser, IBIS_OPTION_M_KEY, 0, UINT64_MAX, &access.m_key))
        return false;
    parser->header.mgmt_class =
        access.carriers == 1U << IBIS_CARRIER_SMP ? IBIS_CLASS_SMP : IBIS_CLASS_REGISTERS;
    if (!ibis_parse_address(parser))
        return false;
    struct ibis_transaction *request = &call->job.request;
    ibis_transaction_init(request, &parser->header, &parser->address);
    call->data_offset = IBIS_AT_REGISTER;
    request->access = access;
    request->takes_key =
        parser->given[IBIS_OPTION_M_KEY] == NULL && parser->given[IBIS_OPTION_KEY] == NULL;
    ibis_access_start(request, index->value);
    return true;
}
