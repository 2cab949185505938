/* Sorts the words of a request, for typed.c or send.c to make a MAD of them. */
#include "request/parser.h"

#include "mad/spelling.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    uint8_t method;
} verbs[] = {
    [IBIS_GET] = {"get", IBIS_METHOD_GET},
    [IBIS_SET] = {"set", IBIS_METHOD_SET},
    [IBIS_CLEAR] = {"clear", IBIS_METHOD_SET},
    [IBIS_QUERY] = {"query", IBIS_METHOD_GET_TABLE},
    [IBIS_DELETE] = {"delete", IBIS_METHOD_DELETE},
    [IBIS_SEND] = {"send", 0},
    {NULL, 0},
};

bool ibis_is_request_verb(const char *word)
{
    const int verb = ibis_find_word(word, verbs, sizeof *verbs);
    return verb >= 0 && strcmp(word, verbs[verb].name) == 0;
}

static bool applies(const struct ibis_parser *parser, int option)
{
    return option < IBIS_FIRST_TYPED_OPTION ||
           (option >= IBIS_FIRST_SEND_OPTION) == (parser->verb == IBIS_SEND);
}

static bool refuse_option(const struct ibis_parser *parser, const char *word)
{
    const struct ibis_layout *layout = parser->call->layout;
    ibis_fail(parser->error, IBIS_FAULT_ARGUMENT, "bad option \"%.60s\"", word);
    unsigned offered = 0;
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++) {
        char option[80];
        snprintf(option, sizeof option, "-%s", layout->modifiers[i].name.text);
        ibis_offer_name(parser->error, word, option, &offered);
    }
    for (int i = 0; i < IBIS_REQUEST_OPTIONS; i++)
        if (applies(parser, i))
            ibis_offer_name(parser->error, word, ibis_request_options[i].name, &offered);
    if (offered > 0)
        return false;
    ibis_fail_more(parser->error, ": %s takes", layout != NULL ? layout->name.text : "send");
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++)
        ibis_fail_more(parser->error, " -%s", layout->modifiers[i].name.text);
    if (layout != NULL && layout->is_register)
        ibis_fail_more(parser->error, " -carrier");
    for (int i = 0; i < IBIS_REQUEST_OPTIONS; i++)
        if (applies(parser, i))
            ibis_fail_more(parser->error, " %s", ibis_request_options[i].name);
    return false;
}

/* Where the option's value goes, or NULL if the request has no such option. */
static const char **slot_of(struct ibis_parser *parser, const char *word, bool *takes_value)
{
    const struct ibis_layout *layout = parser->call->layout;
    *takes_value = true;
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++)
        if (strcasecmp(layout->modifiers[i].name.text, word + 1) == 0)
            return &parser->modifiers[i];
    if (layout != NULL && layout->is_register && strcasecmp(word, "-carrier") == 0)
        return &parser->carrier;
    const int option = ibis_find_word(word, ibis_request_options, sizeof *ibis_request_options);
    if (option < 0 || !applies(parser, option))
        return NULL;
    *takes_value = ibis_request_options[option].takes_value;
    return &parser->given[option];
}

static bool take_fields(struct ibis_parser *parser, const char *word)
{
    const bool lone = word[0] != '\0' && strpbrk(word, " \t\n\r\v\f") == NULL;
    if (lone || parser->fields != NULL || parser->verb == IBIS_SEND || parser->verb == IBIS_CLEAR)
        return ibis_refuse(parser->error,
                           "unexpected \"%.60s\": an address follows -lid or -dr, "
                           "and a list is one word, such as {LID 2 LMC 0}",
                           word);
    parser->fields = word;
    return true;
}

static bool sort_words(struct ibis_parser *parser, const char *const words[], size_t first)
{
    struct ibis_call *call = parser->call;
    const char **given = parser->given;
    for (size_t i = first; words[i] != NULL; i++) {
        if (words[i][0] != '-') {
            if (!take_fields(parser, words[i]))
                return false;
            continue;
        }
        bool takes_value = false;
        const char **slot = slot_of(parser, words[i], &takes_value);
        if (slot == NULL)
            return refuse_option(parser, words[i]);
        if (takes_value && words[i + 1] == NULL)
            return ibis_refuse(parser->error, "%.60s needs a value", words[i]);
        if (slot == &given[IBIS_OPTION_GUID] || slot == &given[IBIS_OPTION_NAME])
            call->place_word = i;
        else if (slot == &given[IBIS_OPTION_FIELDS])
            call->selection_word = i + 1;
        else if (slot == &given[IBIS_OPTION_COMMAND])
            call->command_word = i + 1;
        *slot = words[takes_value ? ++i : i];
    }
    return true;
}

static bool finish(const struct ibis_parser *parser)
{
    struct ibis_transaction *request = &parser->call->job.request;
    uint64_t timeout = 0, retries = 0;
    if (!ibis_parse_override(parser) ||
        !ibis_parse_option(parser, IBIS_OPTION_TIMEOUT, 1, IBIS_MAX_TIMEOUT_MS, &timeout) ||
        !ibis_parse_option(parser, IBIS_OPTION_RETRIES, 0, IBIS_MAX_RETRIES, &retries))
        return false;
    request->timeout_ms = (uint32_t)timeout;
    request->retries =
        parser->given[IBIS_OPTION_RETRIES] != NULL ? (int32_t)retries : IBIS_DEFAULT_RETRIES;
    request->no_reply =
        parser->given[IBIS_OPTION_NO_REPLY] != NULL || !ibis_mad_gets_reply(request->mad);
    return ibis_port_admits(parser->port, request, parser->error);
}

bool ibis_call_parse(struct ibis_call *call, const struct ibis_port *port,
                     const char *const words[], const struct ibis_payload *payload,
                     struct ibis_error *error)
{
    int verb = 0;
    call->job.change = NULL;
    call->job.request.long_mad = NULL;
    call->layout = NULL;
    call->place_word = call->selection_word = call->command_word = 0;
    call->numeric = call->raw = call->table = false;
    if (words[0] == NULL)
        return ibis_refuse(error, "a request is empty");
    if (!ibis_read_word(words[0], "request", verbs, sizeof *verbs, &verb, error))
        return false;
    struct ibis_parser parser = {port,
                                 call,
                                 error,
                                 (enum ibis_verb)verb,
                                 verbs[verb].name,
                                 .header = {.method = verbs[verb].method}};
    if (parser.verb == IBIS_SEND)
        return sort_words(&parser, words, 1) && ibis_parse_send(&parser, payload) &&
               finish(&parser);
    if (words[1] == NULL || words[1][0] == '-')
        return ibis_refuse(error, "the attribute is missing: %s ATTRIBUTE ?-option ...?",
                           parser.verb_name);
    call->layout = ibis_registry_named(ibis_port_settings(port)->registry, words[1], error);
    return call->layout != NULL && sort_words(&parser, words, 2) && ibis_parse_typed(&parser) &&
           finish(&parser);
}
