/* What a request's result holds, or why it failed. */
#include "mad/carriers.h"
#include "request/call.h"

#include <ibis/fields.h>
#include <inttypes.h>

/* Such as "PDDR port 7 page 3 at LID 4: ". */
static void name_register(const struct ibis_call *call, struct ibis_error *error)
{
    const struct ibis_transaction *request = &call->job.request;
    struct ibis_error subject = {.message = ""};
    struct ibis_cargo cargo;
    ibis_carrier_open(request->mad, &cargo);
    for (size_t i = 0; i < call->layout->modifier_count; i++) {
        const struct ibis_modifier *part = &call->layout->modifiers[i];
        if (part->field->offset + part->width > 8 * cargo.room)
            continue;
        const uint64_t value =
            ibis_bits_get(request->mad + cargo.start, part->field->offset, part->width);
        if (value != part->preset || part->required)
            ibis_fail_more(&subject, " %s %" PRIu64, part->name.text, value);
    }
    char target[IBIS_ADDRESS_TEXT_SIZE];
    ibis_address_format(&request->address, target);
    ibis_fail_within(error, "register %s%s at %s: ", call->layout->name.text, subject.message,
                     target);
}

/* Puts "Get PortInfo port 7 at LID 4: " before the message. */
static void name_subject(const struct ibis_call *call, struct ibis_error *error)
{
    const struct ibis_layout *layout = call->layout;
    const uint8_t *mad = call->job.request.mad;
    const char *method = ibis_method_name(mad[IBIS_AT_METHOD]);
    struct ibis_error subject = {.message = ""};
    if (method != NULL)
        ibis_fail_more(&subject, "%s", method);
    else
        ibis_fail_more(&subject, "%" PRIu8, mad[IBIS_AT_METHOD]);
    if (layout != NULL)
        ibis_fail_more(&subject, " %s", layout->name.text);
    else
        ibis_fail_more(&subject, " attribute 0x%04x of class 0x%02x", ibis_mad_attribute(mad),
                       mad[IBIS_AT_CLASS]);
    const uint64_t modifier = ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4);
    bool named = false;
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++) {
        const struct ibis_modifier *part = &layout->modifiers[i];
        const uint8_t *data = mad + call->data_offset;
        const uint64_t value = part->field != NULL
                                   ? ibis_bits_get(data, part->field->offset, part->width)
                                   : modifier >> part->shift & ibis_bits_max(part->width);
        if (value != 0 && part->set_if == NULL)
            ibis_fail_more(&subject, " %s %" PRIu64, part->name.text, value);
        named |= part->field == NULL;
    }
    if (!named && modifier != 0)
        ibis_fail_more(&subject, " modifier 0x%" PRIx64, modifier);
    char target[IBIS_ADDRESS_TEXT_SIZE];
    ibis_address_format(&call->job.request.address, target);
    const bool still_reading = call->job.change != NULL && !call->job.change->writing;
    ibis_fail_within(error, "%s at %s%s: ", subject.message, target,
                     still_reading ? ", before the Set" : "");
}

static const char *why_silent(const struct ibis_port *port, const struct ibis_transaction *request)
{
    if (request->address.to_sm)
        return "no subnet manager may be running, or the SM_Key may be wrong";
    if (!request->address.directed &&
        ibis_port_transport(port)->local.state != IBIS_PortInfo_PortState_Active)
        return "the local port is not Active, and without a subnet manager only -dr works";
    if (!ibis_class_is_smp(request->mad[IBIS_AT_CLASS]))
        return "the LID may be unused, the node down, or without an agent for this class";
    return request->address.directed
               ? "a link on the route may be down, or the node may need an M_Key"
               : "the LID may be unused, the node down, or it may need an M_Key";
}

static void explain_timeout(const struct ibis_port *port, const struct ibis_job *job,
                            uint32_t tries, struct ibis_error *error)
{
    const struct ibis_transaction *request = &job->request;
    const bool was_read = job->change != NULL && request->mad[IBIS_AT_METHOD] == IBIS_METHOD_SET;
    ibis_fail(error, IBIS_FAULT_TIMEOUT, "no answer to %" PRIu32 " %s of %" PRIu32 " ms; ", tries,
              tries == 1 ? "try" : "tries", ibis_port_timeout_ms(port, request));
    if (!ibis_port_blame_key(port, request, was_read, error))
        ibis_fail_more(error, "%s", why_silent(port, request));
    const struct ibis_counters *counters = ibis_port_counters(port);
    if (ibis_class_is_smp(request->mad[IBIS_AT_CLASS]) && counters->smp_replies == 0 &&
        (counters->received > 0 || !ibis_port_transport(port)->local.has_smi))
        ibis_fail_more(error, "; this port has had no SMP answered, and may lack QP0 access");
}

static bool find_records(const struct ibis_call *call, const struct ibis_result *result,
                         struct ibis_records *records, struct ibis_error *error)
{
    const struct ibis_layout *layout = call->layout;
    if (layout == NULL || result->reply == NULL)
        return true;
    records->first = result->reply + call->data_offset;
    records->count = 1;
    if (!call->table)
        return true;
    if (!ibis_table_count(result->reply, result->reply_length, &records->count, &records->stride))
        return ibis_fail(error, IBIS_FAULT_TRUNCATED,
                         "the table was cut to one MAD, as ibsim does for lack of RMPP; "
                         "give fields that match fewer records");
    return records->count == 0 || (records->stride >= layout->size && layout->data_offset == 0) ||
           ibis_fail(error, IBIS_FAULT_TRUNCATED, "the records have only %zu bytes each",
                     records->stride);
}

bool ibis_call_conclude(const struct ibis_call *call, const struct ibis_port *port,
                        const struct ibis_result *result, struct ibis_records *records,
                        struct ibis_error *error)
{
    *records = (struct ibis_records){0};
    if (result->outcome == IBIS_ERROR) {
        *error = *result->error;
    } else if (result->outcome == IBIS_CANCELLED || call == NULL) {
        ibis_fail(error, IBIS_FAULT_CANCELLED, "cancelled");
    } else if (result->outcome == IBIS_TIMEOUT) {
        explain_timeout(port, &call->job, result->tries, error);
    } else if (result->outcome == IBIS_REFUSED) {
        ibis_fail(error, IBIS_FAULT_STATUS, "refused with status 0x%04x: %s", result->status,
                  call->job.request.access.layout != NULL
                      ? ibis_carrier_status_text(result->status)
                      : ibis_mad_status_text(result->reply, result->status));
        error->number = result->status;
    } else if (find_records(call, result, records, error)) {
        return true;
    }
    records->count = 0;
    if (call != NULL && call->layout != NULL && call->layout->is_register)
        name_register(call, error);
    else if (call != NULL)
        name_subject(call, error);
    if (result->uncertain)
        ibis_fail_more(error, "; outcome unknown: a write went unanswered, so read it back");
    return false;
}

bool ibis_call_check_header(const struct ibis_call *call, const struct ibis_result *result,
                            struct ibis_error *error)
{
    if (result->reply == NULL || ibis_mad_answers(ibis_transaction_mad(&call->job.request),
                                                  result->reply, result->reply_length, 0, error))
        return true;
    name_subject(call, error);
    return false;
}
