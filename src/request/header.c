/* The header and the address of any request. */
#include "mad/codec.h"
#include "mad/keys.h"
#include "request/parser.h"

#include <ibis/fields.h>
#include <string.h>

bool ibis_parse_option(const struct ibis_parser *parser, enum ibis_request_option option,
                       uint64_t min, uint64_t max, uint64_t *value)
{
    return parser->given[option] == NULL ||
           ibis_read_number(parser->given[option], ibis_request_options[option].name, min, max,
                            value, parser->error);
}

bool ibis_parse_address(struct ibis_parser *parser)
{
    const char *const *given = parser->given;
    struct ibis_error *error = parser->error;
    struct ibis_address *address = &parser->address;
    const uint8_t mgmt_class = parser->header.mgmt_class;
    const bool smp = ibis_class_is_smp(mgmt_class);
    const bool direct = given[IBIS_OPTION_LID] != NULL || given[IBIS_OPTION_DR] != NULL;
    if (!ibis_read_address(given, false, address, error))
        return false;
    if (direct + (given[IBIS_OPTION_GUID] != NULL) + (given[IBIS_OPTION_NAME] != NULL) > 1)
        return ibis_refuse(error, "-guid and -name exclude any other address");
    if (address->directed && !smp)
        return ibis_refuse(error, "only SMPs go by directed route: class 0x%02x needs -lid",
                           mgmt_class);
    if (smp && (address->grh.present || address->qp != 0))
        return ibis_refuse(error, "an SMP goes to QP0, and has no GRH");
    if (direct || address->grh.present || parser->call->place_word != 0)
        return true;
    address->to_sm = mgmt_class == IBIS_CLASS_SA;
    return address->to_sm ||
           ibis_refuse(error, "an address is missing: give -lid, %s-guid or -name",
                       smp ? "-dr, " : "");
}

bool ibis_parse_header(struct ibis_parser *parser, uint64_t components)
{
    struct ibis_header *header = &parser->header;
    struct ibis_transaction *request = &parser->call->job.request;
    const struct ibis_class *facts = ibis_class_of(header->mgmt_class);
    uint64_t version = header->version, oui = header->oui, modifier = header->modifier;
    const struct ibis_settings *settings = ibis_port_settings(parser->port);
    const bool keyless =
        ibis_key_is_displaced(settings->registry, header->mgmt_class, header->attribute);
    header->key = keyless ? 0 : settings->keys[facts->key];
    if (!ibis_parse_option(parser, IBIS_OPTION_VERSION, 0, UINT8_MAX, &version) ||
        !ibis_parse_option(parser, IBIS_OPTION_OUI, 0, IBIS_MAX_OUI, &oui) ||
        !ibis_parse_option(parser, IBIS_OPTION_MODIFIER, 0, UINT32_MAX, &modifier) ||
        !ibis_parse_option(parser, IBIS_OPTION_M_KEY, 0, UINT64_MAX, &header->key) ||
        !ibis_parse_option(parser, IBIS_OPTION_KEY, 0, UINT64_MAX, &header->key) ||
        !ibis_parse_option(parser, IBIS_OPTION_COMPONENTS, 0, UINT64_MAX, &components))
        return false;
    if (parser->given[IBIS_OPTION_M_KEY] != NULL && facts->key != IBIS_KEY_M)
        return ibis_refuse(parser->error, "only SMPs carry an M_Key: use -key");
    if (facts->has_oui && oui == 0)
        return ibis_refuse(parser->error, "class 0x%02x needs -oui", header->mgmt_class);
    header->version = (uint8_t)version;
    header->oui = (uint32_t)oui;
    header->modifier = (uint32_t)modifier;
    if (!ibis_parse_address(parser))
        return false;
    ibis_transaction_init(request, header, &parser->address);
    request->takes_key = !keyless && parser->given[IBIS_OPTION_M_KEY] == NULL &&
                         parser->given[IBIS_OPTION_KEY] == NULL;
    if (parser->given[IBIS_OPTION_VERSION] != NULL) /* 0 too, for testing an agent */
        request->mad[IBIS_AT_CLASS_VERSION] = header->version;
    if (header->mgmt_class == IBIS_CLASS_SA)
        ibis_bytes_set(request->mad, IBIS_AT_SA_COMPONENTS, 8, components);
    else if (parser->given[IBIS_OPTION_COMPONENTS] != NULL)
        return ibis_refuse(parser->error, "only SA requests have a component mask");
    return true;
}

bool ibis_parse_override(const struct ibis_parser *parser)
{
    const char *fields = parser->given[IBIS_OPTION_HEADER];
    struct ibis_job *job = &parser->call->job;
    struct ibis_transaction *request = &job->request;
    parser->call->wants_header = fields != NULL;
    if (fields == NULL)
        return true;
    struct ibis_patch patch = {0};
    const uint8_t mgmt_class = request->mad[IBIS_AT_CLASS];
    if (!ibis_encode(ibis_header_layout(mgmt_class), fields, &patch, parser->error))
        return ibis_fail_within(parser->error, "-header: ");
    if (ibis_get(patch.mask, IBIS_MADHeader_TransactionID) != 0)
        return ibis_refuse(parser->error,
                           "-header: each try needs a TransactionID of its own to find its reply");
    struct ibis_override override;
    memcpy(override.value, patch.value, sizeof override.value);
    memcpy(override.mask, patch.mask, sizeof override.mask);
    if (job->change != NULL)
        job->change->override = override;
    else
        ibis_transaction_override(request, &override);
    return true;
}
