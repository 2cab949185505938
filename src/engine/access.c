#include "engine/access.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void frame(struct ibis_transaction *request, enum ibis_carrier carrier, const uint8_t *index,
                  uint16_t block)
{
    const struct ibis_access *access = &request->access;
    const struct ibis_carrier_facts *facts = &ibis_carriers[carrier];
    const struct ibis_header header = {
        facts->mgmt_class, .method = facts->method, .attribute = facts->attribute,
        .key = carrier == IBIS_CARRIER_SMP ? access->m_key : access->vendor_key};
    ibis_mad_build(request->mad, &header, &request->address);
    ibis_carrier_pack(request->mad, carrier, access->layout, index, block);
}

/* The first that may be used, from that one on; or IBIS_CARRIERS. */
static enum ibis_carrier carrier_from(const struct ibis_access *access, unsigned carrier)
{
    while (carrier < IBIS_CARRIERS && (access->carriers >> carrier & 1) == 0)
        carrier++;
    return (enum ibis_carrier)carrier;
}

void ibis_access_start(struct ibis_transaction *request, const uint8_t *index)
{
    request->shortest_reply = IBIS_MAD_SIZE;
    frame(request, carrier_from(&request->access, 0), index, 0);
}

/* A refusal of the register, or of what was asked of it, would be the same by any carrier. */
static bool blames_carrier(const struct ibis_result *result, const struct ibis_cargo *asked)
{
    const uint16_t code = result->status & IBIS_STATUS_CODE;
    if (asked->block > 0)
        return false;
    if (result->outcome != IBIS_REFUSED)
        return result->outcome == IBIS_TIMEOUT;
    if (asked->carrier != IBIS_CARRIER_BLOCKS)
        return ibis_mad_status(result->reply) != 0;
    return code != IBIS_STATUS_NO_SUCH_REGISTER && code != IBIS_STATUS_BAD_PARAMETER;
}

static bool keep_part(struct ibis_access *access, const struct ibis_cargo *asked,
                      const uint8_t *reply, struct ibis_error *error)
{
    struct ibis_cargo answered;
    const size_t from = (size_t)asked->block * IBIS_REGISTER_BLOCK_SIZE;
    if (!ibis_carrier_open(reply, &answered) || answered.id != asked->id)
        return ibis_fail(error, IBIS_FAULT_MALFORMED, "the reply holds another register");
    if (answered.size < MIN(asked->size, access->wanted))
        return ibis_fail(error, IBIS_FAULT_MALFORMED,
                         "the reply holds only a part of the register");
    if (access->bytes == NULL && (access->bytes = calloc(1, access->layout->size)) == NULL)
        return ibis_fail_memory(error);
    memcpy(access->bytes + from, reply + answered.start,
           MIN(answered.size, access->layout->size - from));
    return true;
}

bool ibis_access_continues(struct ibis_transaction *request, struct ibis_result *result,
                           uint8_t reply[IBIS_AT_REGISTER + IBIS_MAX_REGISTER],
                           struct ibis_error *error)
{
    struct ibis_access *access = &request->access;
    struct ibis_cargo asked;
    uint8_t index[IBIS_REGISTER_BLOCK_SIZE] = {0};
    ibis_carrier_open(request->mad, &asked);
    memcpy(index, request->mad + asked.start, asked.room);

    const enum ibis_carrier next = carrier_from(access, asked.carrier + 1U);
    if (next != IBIS_CARRIERS && blames_carrier(result, &asked)) {
        frame(request, next, index, 0);
        return true;
    }
    if (result->outcome == IBIS_OK && !keep_part(access, &asked, result->reply, error)) {
        result->outcome = IBIS_ERROR;
        result->error = error;
    }
    if (result->outcome == IBIS_OK && (asked.block + 1U) * asked.room < access->wanted) {
        frame(request, asked.carrier, index, asked.block + 1);
        return true;
    }
    if (result->outcome == IBIS_OK) {
        memcpy(reply, result->reply, IBIS_MAD_SIZE);
        memcpy(reply + IBIS_AT_REGISTER, access->bytes, access->layout->size);
        result->reply = reply;
        result->reply_length = IBIS_AT_REGISTER + access->layout->size;
    }
    free(access->bytes);
    access->bytes = NULL;
    ibis_access_start(request, index);
    return false;
}
