#include "mad/mad.h"

#include <inttypes.h>
#include <string.h>

/* The first row that fits counts. The RMPP classes are exactly those that the kernel takes. */
static const struct ibis_class classes[] = {
    /* first, last, version, data offset and size, key and its offset, RMPP, OUI */
    {0x01, 0x01, 1, 64, 64, IBIS_KEY_M, 24, false, false},
    {0x81, 0x81, 1, 64, 64, IBIS_KEY_M, 24, false, false},
    {0x03, 0x03, 2, 56, 200, IBIS_KEY_SM, 36, true, false},
    {0x04, 0x04, 1, 64, 192, IBIS_KEY_NONE, 0, false, false},
    {0x05, 0x05, 1, 64, 192, IBIS_KEY_B, 24, false, false},
    {0x06, 0x06, 1, 64, 192, IBIS_KEY_NONE, 0, true, false},
    {0x07, 0x07, 2, 24, 232, IBIS_KEY_NONE, 0, false, false},
    {0x09, 0x0a, 1, 32, 224, IBIS_KEY_VENDOR, 24, false, false},
    {0x10, 0x10, 1, 64, 192, IBIS_KEY_NONE, 0, true, false},
    {0x12, 0x12, 1, 64, 192, IBIS_KEY_NONE, 0, true, false},
    {0x21, 0x21, 2, 64, 192, IBIS_KEY_CC, 24, false, false},
    {0x30, 0x4f, 1, 40, 216, IBIS_KEY_NONE, 0, true, true},
    {0x00, 0xff, 1, 24, 232, IBIS_KEY_NONE, 0, false, false},
};

const struct ibis_class *ibis_class_of(uint8_t mgmt_class)
{
    const struct ibis_class *row = classes;
    while (mgmt_class < row->first || mgmt_class > row->last)
        row++;
    return row;
}

uint32_t ibis_class_lowest_offset(uint8_t mgmt_class)
{
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    return facts->rmpp || ibis_class_is_smp(mgmt_class) ? facts->data_offset : IBIS_HEADER_SIZE;
}

bool ibis_class_carries(uint8_t mgmt_class, size_t room, size_t size, struct ibis_error *error)
{
    const bool rmpp = ibis_class_of(mgmt_class)->rmpp;
    return (rmpp && size <= IBIS_MAX_MESSAGE) ||
           ibis_refuse(error, "class 0x%02x carries %zu bytes here, not %zu", mgmt_class,
                       rmpp ? IBIS_MAX_MESSAGE : room, size);
}

void ibis_mad_build(uint8_t *mad, const struct ibis_header *header,
                    const struct ibis_address *address)
{
    const struct ibis_class *facts = ibis_class_of(header->mgmt_class);
    memset(mad, 0, IBIS_MAD_SIZE);
    mad[IBIS_AT_BASE_VERSION] = 1;
    mad[IBIS_AT_CLASS] = header->mgmt_class;
    mad[IBIS_AT_CLASS_VERSION] = header->version != 0 ? header->version : facts->version;
    mad[IBIS_AT_METHOD] = header->method;
    ibis_bytes_set(mad, IBIS_AT_ATTRIBUTE, 2, header->attribute);
    ibis_bytes_set(mad, IBIS_AT_MODIFIER, 4, header->modifier);
    if (facts->key != IBIS_KEY_NONE)
        ibis_bytes_set(mad, facts->key_offset, 8, header->key);
    if (facts->has_oui)
        ibis_bytes_set(mad, IBIS_AT_OUI, 3, header->oui);
    if (!ibis_class_is_smp(header->mgmt_class))
        return;

    mad[IBIS_AT_CLASS] = address->directed ? IBIS_CLASS_DIRECTED : IBIS_CLASS_SMP;
    if (address->directed) {
        mad[IBIS_AT_HOP_COUNT] = address->route.hops;
        /* In combined routing DrSLID is our own LID, which the engine fills in. */
        ibis_bytes_set(mad, IBIS_AT_DR_SLID, 2, address->lid != 0 ? 0 : IBIS_PERMISSIVE_LID);
        ibis_bytes_set(mad, IBIS_AT_DR_DLID, 2, IBIS_PERMISSIVE_LID);
        memcpy(mad + IBIS_AT_INITIAL_PATH + 1, address->route.ports, address->route.hops);
    }
}

static uint8_t response_method(uint8_t method)
{
    if (method == IBIS_METHOD_TRAP)
        return IBIS_METHOD_TRAP_REPRESS;
    if (method == IBIS_METHOD_GET_TRACE_TABLE)
        return IBIS_METHOD_GET_TABLE | IBIS_METHOD_RESPONSE;
    return (method == IBIS_METHOD_SET ? IBIS_METHOD_GET : method) | IBIS_METHOD_RESPONSE;
}

void ibis_mad_make_response(uint8_t *mad, uint16_t status)
{
    mad[IBIS_AT_METHOD] = response_method(mad[IBIS_AT_METHOD]);
    const bool directed = mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED;
    ibis_bytes_set(mad, IBIS_AT_STATUS, 2, status | (directed ? IBIS_STATUS_DIRECTION : 0));
    if (ibis_class_of(mad[IBIS_AT_CLASS])->rmpp)
        memset(mad + IBIS_AT_RMPP_VERSION, 0, IBIS_RMPP_HEADER_SIZE);
}

static bool is_wrong(struct ibis_error *error, const char *what, uint64_t got, uint64_t wanted)
{
    return got != wanted &&
           !ibis_fail(error, IBIS_FAULT_MALFORMED,
                      "the reply is malformed: its %s is 0x%02" PRIx64 ", not 0x%02" PRIx64, what,
                      got, wanted);
}

bool ibis_mad_answers(const uint8_t *request, const uint8_t *reply, size_t length, size_t shortest,
                      struct ibis_error *error)
{
    const uint8_t method = request[IBIS_AT_METHOD];
    const uint16_t status = ibis_mad_status(reply);
    const bool directed = request[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED;
    /* An agent that refuses a version or a method may answer in its own. */
    const bool refused = (status & IBIS_STATUS_CODE) != 0;
    const bool own_method = refused && reply[IBIS_AT_METHOD] == response_method(IBIS_METHOD_GET);
    /* These are answered with another attribute. */
    const bool same_attribute = (status & IBIS_STATUS_REDIRECT) == 0 &&
                                method != IBIS_METHOD_GET_TRACE_TABLE &&
                                method != IBIS_METHOD_GET_MULTI;
    const struct {
        const char *name;
        uint8_t offset, size;
        bool repeated;
    } fields[] = {
        {"base version", IBIS_AT_BASE_VERSION, 1, !refused || request[IBIS_AT_BASE_VERSION] == 1},
        {"class", IBIS_AT_CLASS, 1, true},
        {"class version", IBIS_AT_CLASS_VERSION, 1, !refused},
        {"attribute", IBIS_AT_ATTRIBUTE, 2, same_attribute},
        {"modifier", IBIS_AT_MODIFIER, 4, same_attribute},
        {"hop count", IBIS_AT_HOP_COUNT, 1, directed},
        {"OUI", IBIS_AT_OUI, 3, ibis_class_of(request[IBIS_AT_CLASS])->has_oui && status == 0},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i].repeated &&
            is_wrong(error, fields[i].name, ibis_bytes_get(reply, fields[i].offset, fields[i].size),
                     ibis_bytes_get(request, fields[i].offset, fields[i].size)))
            return false;
    if (!own_method && is_wrong(error, "method", reply[IBIS_AT_METHOD], response_method(method)))
        return false;
    if (directed && (ibis_bytes_get(reply, IBIS_AT_STATUS, 2) & IBIS_STATUS_DIRECTION) == 0)
        return ibis_fail(error, IBIS_FAULT_MALFORMED,
                         "the reply is malformed: it lacks the direction bit");
    return status != 0 || length >= shortest ||
           ibis_fail(error, IBIS_FAULT_MALFORMED,
                     "the reply is malformed: it has %zu bytes, and the attribute needs %zu",
                     length, shortest);
}

void ibis_mad_start_rmpp(uint8_t *mad)
{
    mad[IBIS_AT_RMPP_VERSION] = 1;
    mad[IBIS_AT_RMPP_TYPE] = IBIS_RMPP_DATA;
    mad[IBIS_AT_RMPP_FLAGS] = IBIS_RMPP_ACTIVE | IBIS_RMPP_FIRST;
}

bool ibis_mad_only_reads(const uint8_t *mad)
{
    const uint8_t method = mad[IBIS_AT_METHOD];
    return method == IBIS_METHOD_GET ||
           (mad[IBIS_AT_CLASS] == IBIS_CLASS_SA && method >= IBIS_METHOD_GET_TABLE &&
            method <= IBIS_METHOD_GET_MULTI);
}

bool ibis_table_count(const uint8_t *reply, size_t length, size_t *count, size_t *stride)
{
    const size_t start = ibis_class_of(IBIS_CLASS_SA)->data_offset;
    *stride = 8 * ibis_bytes_get(reply, IBIS_AT_SA_RECORD_SIZE, 2);
    *count = *stride == 0 || length < start ? 0 : (length - start) / *stride;
    /* The kernel joins the segments behind the first one's header. ibsim sends one cut MAD. */
    const uint8_t whole = IBIS_RMPP_ACTIVE | IBIS_RMPP_FIRST;
    return *stride == 0 || length != IBIS_MAD_SIZE || (reply[IBIS_AT_RMPP_FLAGS] & whole) == whole;
}

static const struct {
    uint8_t mgmt_class; /* 0: any */
    uint16_t mask, value;
    const char *text;
} statuses[] = {
    {0, 0xffff, 0x0000, "success"},
    {0, 0x0001, 0x0001, "the agent is busy"},
    {0, 0x0002, 0x0002, "redirection required"},
    {0, 0x001c, 0x0004, "the class or its version is not supported"},
    {0, 0x001c, 0x0008, "the method is not supported"},
    {0, 0x001c, 0x000c, "the attribute is not supported with this method"},
    {0, 0x001c, 0x001c, "a field or the modifier has an invalid value"},
    {IBIS_CLASS_SA, 0xff00, 0x0100, "the SA is out of resources"},
    {IBIS_CLASS_SA, 0xff00, 0x0200, "the request is invalid, or needs the SM_Key"},
    {IBIS_CLASS_SA, 0xff00, 0x0300, "no record matches"},
    {IBIS_CLASS_SA, 0xff00, 0x0400, "more than one record matches"},
    {IBIS_CLASS_SA, 0xff00, 0x0500, "a GID is invalid"},
    {IBIS_CLASS_SA, 0xff00, 0x0600, "too few components are given"},
    {IBIS_CLASS_SA, 0xff00, 0x0700, "the request is denied"},
    {0, 0x0000, 0x0000, "a status of the class's own"},
};

const char *ibis_status_text(uint8_t mgmt_class, uint16_t status)
{
    size_t row = 0;
    while ((statuses[row].mgmt_class != 0 && statuses[row].mgmt_class != mgmt_class) ||
           (status & statuses[row].mask) != statuses[row].value)
        row++;
    return statuses[row].text;
}
