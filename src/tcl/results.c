#include "tcl/results.h"

#include "tcl/decode.h"

#include <string.h>

enum { MOST_WORDS = 255 };

static bool is_option(const char *word, const char *option)
{
    return word[0] == '-' && (word[1] | ' ') == option[1] && strcasecmp(word, option) == 0;
}

bool ibis_parse_script_call(struct ibis_script_call *script, const struct ibis_port *engine,
                            Tcl_Obj *request, struct ibis_error *error)
{
    struct ibis_call *call = &script->call;
    Tcl_Obj **objects = NULL, *bytes = NULL;
    int count = 0;
    call->job.change = NULL;
    call->job.request.long_mad = NULL;
    if (Tcl_ListObjGetElements(NULL, request, &count, &objects) != TCL_OK)
        return ibis_refuse(error, "a request must be a list: check its braces and quotes");
    if (count > MOST_WORDS)
        return ibis_refuse(error, "a request has at most %d words", MOST_WORDS);

    /* Bytes and callbacks may be large, so they never become text. */
    struct ibis_arena scratch = {0};
    const char *words[MOST_WORDS + 1], *previous = "", *bytes_option = NULL;
    for (int i = 0; i < count; i++) {
        const bool binary = is_option(previous, "-data") || is_option(previous, "-mad");
        if (binary) {
            bytes = objects[i];
            bytes_option = previous;
        }
        previous = words[i] =
            binary || is_option(previous, "-command") ? "" : ibis_get_text(objects[i], &scratch);
    }
    words[count] = NULL;
    struct ibis_payload payload = {0};
    const bool parsed =
        (bytes == NULL ||
         ibis_read_bytes(bytes, bytes_option, &payload.bytes, &payload.size, error)) &&
        ibis_call_parse(call, engine, words, bytes != NULL ? &payload : NULL, error);
    ibis_arena_clear(&scratch);
    if (!parsed)
        return false;
    script->command = call->command_word != 0 ? objects[call->command_word] : NULL;
    script->selection = call->selection_word != 0 ? objects[call->selection_word] : NULL;
    return script->selection == NULL ||
           ibis_check_selection(call->layout, script->selection, error);
}

static Tcl_Obj *new_attribute(struct ibis_state *state, const struct ibis_script_call *script,
                              const uint8_t *data)
{
    const struct ibis_call *call = &script->call;
    if (call->raw)
        return Tcl_NewByteArrayObj(data, (int)call->layout->size);
    return ibis_decode(call->layout, data, script->selection,
                       (struct ibis_decoding){state, call->numeric});
}

static Tcl_Obj *new_value(struct ibis_state *state, const struct ibis_script_call *script,
                          const struct ibis_result *result, const struct ibis_records *records)
{
    if (result->reply == NULL)
        return Tcl_NewObj();
    if (script->call.layout == NULL)
        return Tcl_NewByteArrayObj(result->reply, (int)result->reply_length);
    if (!script->call.table)
        return new_attribute(state, script, records->first);
    Tcl_Obj *list = Tcl_NewObj();
    for (size_t i = 0; i < records->count; i++)
        ibis_append(list, new_attribute(state, script, records->first + i * records->stride));
    return list;
}

/* Empty without a reply. Results share the values lately seen, as they do with numbers. */
static Tcl_Obj *latency_of(struct ibis_state *state, const struct ibis_result *result)
{
    if (result->reply == NULL)
        return Tcl_NewObj();
    const uint64_t microseconds = (uint64_t)result->latency_us;
    struct ibis_shared_value *slot = &state->latencies[microseconds % IBIS_SHARED_VALUES];
    if (slot->object == NULL || slot->value != microseconds) {
        slot->value = microseconds;
        ibis_replace(&slot->object, Tcl_NewDoubleObj((double)microseconds / 1e6));
    }
    return slot->object;
}

static Tcl_Obj *new_header(struct ibis_state *state, const uint8_t *reply)
{
    return ibis_decode(ibis_header_layout(reply[IBIS_AT_CLASS]), reply, NULL,
                       (struct ibis_decoding){state, false});
}

static Tcl_Obj *new_failure(struct ibis_state *state, const struct ibis_result *result,
                            const struct ibis_error *error)
{
    static const char *const statuses[] = {[IBIS_OK] = "error",
                                           [IBIS_TIMEOUT] = "timeout",
                                           [IBIS_REFUSED] = "refused",
                                           [IBIS_CANCELLED] = "cancelled",
                                           [IBIS_ERROR] = "error"};
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "status", Tcl_NewStringObj(statuses[result->outcome], -1));
    ibis_dict_put(dict, "cause", Tcl_NewStringObj(error->message, -1));
    ibis_dict_put(dict, "errorcode", ibis_error_code(error));
    if (result->outcome == IBIS_REFUSED)
        ibis_dict_put(dict, "code", ibis_new_number(result->status));
    if (result->uncertain)
        ibis_dict_put(dict, "outcome", Tcl_NewStringObj("unknown", -1));
    if (result->reply != NULL)
        ibis_dict_put(dict, "reply", Tcl_NewByteArrayObj(result->reply, (int)result->reply_length));
    ibis_dict_put(dict, "latency", latency_of(state, result));
    ibis_dict_put(dict, "tries", ibis_new_number(result->tries));
    return dict;
}

Tcl_Obj *ibis_new_result(struct ibis_state *state, const struct ibis_port *engine,
                         const struct ibis_script_call *script, const struct ibis_result *result)
{
    const struct ibis_call *call = (const struct ibis_call *)script;
    struct ibis_records records;
    struct ibis_error error;
    const bool header = script != NULL && call->wants_header && result->reply != NULL;
    if (!ibis_call_conclude(call, engine, result, &records, &error) || script == NULL) {
        Tcl_Obj *dict = new_failure(state, result, &error);
        if (header)
            ibis_dict_put(dict, "header", new_header(state, result->reply));
        return dict;
    }
    Tcl_Obj *const *known = state->words;
    Tcl_Obj *words[10] = {
        known[IBIS_WORD_STATUS],
        known[IBIS_WORD_OK],
        known[IBIS_WORD_VALUE],
        new_value(state, script, result, &records),
        known[IBIS_WORD_LATENCY],
        latency_of(state, result),
        known[IBIS_WORD_TRIES],
        result->tries == 1 ? known[IBIS_WORD_ONE] : ibis_new_number(result->tries),
    };
    int count = IBIS_RESULT_WARNING_AT;
    /* `send` returns any reply, for a test to look at. */
    if (call->layout == NULL && !ibis_call_check_header(call, result, &error)) {
        words[count++] = known[IBIS_WORD_WARNING];
        words[count++] = Tcl_NewStringObj(error.message, -1);
    }
    /* The list holds the value first: decoding the header may push it out of its shared slot. */
    Tcl_Obj *list = Tcl_NewListObj(count, words);
    if (header) {
        ibis_append(list, Tcl_NewStringObj("header", -1));
        ibis_append(list, new_header(state, result->reply));
    }
    return list;
}
