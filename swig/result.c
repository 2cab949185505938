#include "swig/codec.h"
#include "swig/request.h"
#include "swig/vocabulary.h"

static const char *const status_names[] = {"ok", "timeout", "refused", "cancelled", "error"};

static Tcl_Obj *new_attribute(const struct ibis_state *state, const struct ibis_call *call,
                              const uint8_t *data)
{
    if (call->raw)
        return Tcl_NewByteArrayObj(data, (int)call->layout->size);
    return ibis_decode(call->layout, data, call->selection,
                       (struct ibis_decoding){state->shared, call->numeric});
}

/* NULL, with an error, for a table that is not whole. */
static Tcl_Obj *new_value(const struct ibis_state *state, const struct ibis_call *call,
                          const struct ibis_result *result, struct ibis_error *error)
{
    if (result->reply == NULL)
        return Tcl_NewObj();
    if (call->layout == NULL)
        return Tcl_NewByteArrayObj(result->reply, (int)result->reply_length);
    const uint8_t *data =
        result->reply + ibis_layout_data_offset(call->layout, result->reply[IBIS_AT_CLASS]);
    if (!call->table)
        return new_attribute(state, call, data);

    size_t count = 0, stride = 0;
    if (!ibis_table_count(result->reply, result->reply_length, &count, &stride)) {
        ibis_fail(error, IBIS_FAULT_TRUNCATED,
                  "the table was cut to one MAD, as ibsim does for lack of RMPP; "
                  "give fields that match fewer records");
        return NULL;
    }
    if (count > 0 && (stride < call->layout->size || call->layout->data_offset != 0)) {
        ibis_fail(error, IBIS_FAULT_TRUNCATED, "the records have only %zu bytes each", stride);
        return NULL;
    }
    Tcl_Obj *records = Tcl_NewObj();
    for (size_t i = 0; i < count; i++)
        Tcl_ListObjAppendElement(NULL, records, new_attribute(state, call, data + i * stride));
    return records;
}

/* "Get PortInfo (modifier 0x7) at LID 4: " */
static Tcl_Obj *new_subject(const struct ibis_call *call)
{
    const struct ibis_request *request = &call->job.request;
    const uint8_t *mad = request->mad;
    const bool still_reading = call->job.change != NULL && mad[IBIS_AT_METHOD] == IBIS_METHOD_GET;
    Tcl_Obj *text = ibis_new_method(mad[IBIS_AT_METHOD]);
    if (call->layout != NULL)
        Tcl_AppendPrintfToObj(text, " %s", call->layout->name.text);
    else
        Tcl_AppendPrintfToObj(text, " attribute 0x%04x of class 0x%02x", ibis_mad_attribute(mad),
                              mad[IBIS_AT_CLASS]);
    const uint64_t modifier = ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4);
    bool named = false;
    for (size_t i = 0; call->layout != NULL && i < call->layout->modifier_count; i++) {
        const struct ibis_modifier *part = &call->layout->modifiers[i];
        const uint8_t *data = mad + ibis_layout_data_offset(call->layout, mad[IBIS_AT_CLASS]);
        const uint64_t value = part->field != NULL
                                   ? ibis_bits_get(data, part->field->offset, part->width)
                                   : modifier >> part->shift & ibis_bits_max(part->width);
        if (value != 0 && part->set_if == NULL)
            Tcl_AppendPrintfToObj(text, " %s %ld", part->name.text, (long)value);
        named |= part->field == NULL;
    }
    if (!named && modifier != 0)
        Tcl_AppendPrintfToObj(text, " modifier 0x%lx", (long)modifier);
    char target[IBIS_ADDRESS_TEXT_SIZE];
    ibis_address_format(&request->address, target);
    Tcl_AppendPrintfToObj(text, " at %s%s: ", target, still_reading ? ", before the Set" : "");
    return text;
}

static const char *why_silent(const struct ibis_engine *engine, const struct ibis_request *request)
{
    const bool active = ibis_engine_transport(engine)->local.state == IBIS_PORT_ACTIVE;
    if (request->address.to_sm)
        return "no subnet manager may be running, or the SM_Key may be wrong";
    if (!request->address.directed && !active)
        return "the local port is not Active, and without a subnet manager only -dr works";
    if (!ibis_class_is_smp(request->mad[IBIS_AT_CLASS]))
        return "the LID may be unused, the node down, or without an agent for this class";
    return request->address.directed
               ? "a link on the route may be down, or the node may need an M_Key"
               : "the LID may be unused, the node down, or it may need an M_Key";
}

static void explain_timeout(Tcl_Obj *cause, const struct ibis_engine *engine,
                            const struct ibis_request *request, uint32_t tries)
{
    Tcl_AppendPrintfToObj(
        cause, "no answer to %d %s of %d ms; %s", (int)tries, tries == 1 ? "try" : "tries",
        (int)ibis_engine_timeout_ms(engine, request), why_silent(engine, request));
    const struct ibis_counters *counters = ibis_engine_counters(engine);
    if (ibis_class_is_smp(request->mad[IBIS_AT_CLASS]) && counters->smp_replies == 0 &&
        (counters->received > 0 || !ibis_engine_transport(engine)->local.has_smi))
        Tcl_AppendToObj(cause, "; this port has had no SMP answered, and may lack QP0 access", -1);
}

static Tcl_Obj *new_failure(const struct ibis_engine *engine, const struct ibis_call *call,
                            const struct ibis_result *result)
{
    Tcl_Obj *dict = Tcl_NewDictObj(), *code = NULL;
    Tcl_Obj *cause = call != NULL ? new_subject(call) : Tcl_NewObj();
    if (result->outcome == IBIS_TIMEOUT && call != NULL) {
        explain_timeout(cause, engine, &call->job.request, result->tries);
        code = Tcl_NewStringObj("IBIS TIMEOUT", -1);
    } else if (result->outcome == IBIS_REFUSED) {
        Tcl_AppendPrintfToObj(cause, "refused with status 0x%04x: %s", result->status,
                              ibis_status_text(result->reply[IBIS_AT_CLASS], result->status));
        code = Tcl_ObjPrintf("IBIS STATUS %d", result->status);
    } else if (result->outcome == IBIS_ERROR) {
        Tcl_AppendToObj(cause, result->error->message, -1);
        code = ibis_error_code(result->error);
    } else {
        Tcl_AppendToObj(cause, "cancelled", -1);
        code = Tcl_NewStringObj("IBIS CANCELLED", -1);
    }
    if (result->uncertain)
        Tcl_AppendToObj(cause, "; outcome unknown: a write went unanswered, so read it back", -1);

    ibis_dict_put(dict, "status", Tcl_NewStringObj(status_names[result->outcome], -1));
    ibis_dict_put(dict, "cause", cause);
    ibis_dict_put(dict, "errorcode", code);
    if (result->outcome == IBIS_REFUSED)
        ibis_dict_put(dict, "code", ibis_new_number(result->status));
    if (result->uncertain)
        ibis_dict_put(dict, "outcome", Tcl_NewStringObj("unknown", -1));
    if (result->reply != NULL)
        ibis_dict_put(dict, "reply", Tcl_NewByteArrayObj(result->reply, (int)result->reply_length));
    return dict;
}

Tcl_Obj *ibis_new_result(const struct ibis_state *state, const struct ibis_engine *engine,
                         const struct ibis_call *call, const struct ibis_result *result)
{
    if (result->outcome != IBIS_OK || call == NULL)
        return new_failure(engine, call, result);
    struct ibis_error error;
    Tcl_Obj *value = new_value(state, call, result, &error);
    if (value == NULL) {
        struct ibis_result spoilt = *result;
        spoilt.outcome = IBIS_ERROR;
        spoilt.error = &error;
        return new_failure(engine, call, &spoilt);
    }
    Tcl_Obj *const words[] = {state->status_word, state->ok_word, state->value_word, value};
    Tcl_Obj *list = Tcl_NewListObj(4, words);
    /* `send` returns any reply, for a test to look at. */
    if (call->layout == NULL && result->reply != NULL &&
        !ibis_mad_answers(ibis_request_mad(&call->job.request), result->reply, result->reply_length,
                          0, &error)) {
        Tcl_Obj *warning = new_subject(call);
        Tcl_AppendToObj(warning, error.message, -1);
        Tcl_ListObjAppendElement(NULL, list, Tcl_NewStringObj("warning", -1));
        Tcl_ListObjAppendElement(NULL, list, warning);
    }
    return list;
}
