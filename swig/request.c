#include "swig/request.h"

#include "swig/attributes.h"
#include "swig/codec.h"
#include "swig/vocabulary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum verb { GET, SET, CLEAR, QUERY, DELETE, SEND };

static const struct {
    const char *name;
    uint8_t method;
} verbs[] = {
    {"get", IBIS_METHOD_GET},
    {"set", IBIS_METHOD_SET},
    {"clear", IBIS_METHOD_SET},
    {"query", IBIS_METHOD_GET_TABLE},
    {"delete", IBIS_METHOD_DELETE},
    {"send", 0},
    {NULL, 0},
};

/* The parts of an address come first. */
enum {
    GUID = IBIS_PART_COUNT,
    NAME,
    MODIFIER,
    CLASS,
    VERSION,
    OUI,
    KEY,
    M_KEY,
    TIMEOUT,
    RETRIES,
    COMPONENTS,
    COMMAND,
    FIELDS,
    NUMERIC,
    RAW,
    METHOD,
    ATTRIBUTE,
    DATA,
    MAD,
    OFFSET,
    NO_REPLY,
    OPTION_COUNT,
    FIRST_TYPED_OPTION = FIELDS,
    FIRST_SEND_OPTION = METHOD,
};

static const struct ibis_option options[OPTION_COUNT + 1] = {
    {"-lid", true},       {"-dr", true},       {"-qp", true},         {"-qkey", true},
    {"-pkey", true},      {"-sl", true},       {"-pathbits", true},   {"-gid", true},
    {"-gidindex", true},  {"-hoplimit", true}, {"-tclass", true},     {"-flowlabel", true},
    {"-guid", true},      {"-name", true},     {"-modifier", true},   {"-class", true},
    {"-version", true},   {"-oui", true},      {"-key", true},        {"-mkey", true},
    {"-timeout", true},   {"-retries", true},  {"-components", true}, {"-command", true},
    {"-fields", true},    {"-numeric", false}, {"-raw", false},       {"-method", true},
    {"-attribute", true}, {"-data", true},     {"-mad", true},        {"-offset", true},
    {"-noreply", false},
};

struct parser {
    Tcl_Interp *interp;
    const struct ibis_engine *engine;
    struct ibis_call *call;
    enum verb verb;
    Tcl_Obj *given[OPTION_COUNT], *modifiers[IBIS_MAX_MODIFIERS], *fields;
    struct ibis_header header;
    struct ibis_address address;
};

bool ibis_is_request_option(const char *name)
{
    for (size_t i = 0; i < FIRST_SEND_OPTION; i++)
        if (strcasecmp(options[i].name + 1, name) == 0)
            return true;
    return false;
}

bool ibis_is_request_verb(Tcl_Obj *word)
{
    int index = 0;
    return Tcl_GetIndexFromObjStruct(NULL, word, verbs, sizeof *verbs, "", TCL_EXACT, &index) ==
           TCL_OK;
}

static bool applies(const struct parser *parser, int option)
{
    return option < FIRST_TYPED_OPTION || (option >= FIRST_SEND_OPTION) == (parser->verb == SEND);
}

static ibis_code refuse_option(const struct parser *parser, Tcl_Obj *word)
{
    const struct ibis_layout *layout = parser->call->layout;
    ibis_throw_argument(parser->interp, "bad option \"%.60s\": %s takes", Tcl_GetString(word),
                        layout != NULL ? layout->name.text : "send");
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++)
        Tcl_AppendResult(parser->interp, " -", layout->modifiers[i].name.text, NULL);
    for (int i = 0; i < OPTION_COUNT; i++)
        if (applies(parser, i))
            Tcl_AppendResult(parser->interp, " ", options[i].name, NULL);
    return TCL_ERROR;
}

/* Where the option's value goes, or NULL if the request has no such option. */
static Tcl_Obj **slot_of(struct parser *parser, Tcl_Obj *word, bool *takes_value)
{
    const struct ibis_layout *layout = parser->call->layout;
    *takes_value = true;
    for (size_t i = 0; layout != NULL && i < layout->modifier_count; i++)
        if (strcasecmp(layout->modifiers[i].name.text, Tcl_GetString(word) + 1) == 0)
            return &parser->modifiers[i];
    const int option = ibis_find_word(word, options, sizeof *options);
    if (option < 0 || !applies(parser, option))
        return NULL;
    *takes_value = options[option].takes_value;
    return &parser->given[option];
}

static ibis_code sort_words(struct parser *parser, int count, Tcl_Obj *const words[], int first)
{
    for (int i = first; i < count; i++) {
        const char *text = Tcl_GetString(words[i]);
        if (text[0] != '-') {
            const bool lone = text[0] != '\0' && strpbrk(text, " \t\n\r\v\f") == NULL;
            if (lone || parser->fields != NULL || parser->verb == SEND || parser->verb == CLEAR)
                return ibis_throw_argument(parser->interp,
                                           "unexpected \"%.60s\": an address follows -lid or -dr, "
                                           "and a list is one word, such as {LID 2 LMC 0}",
                                           text);
            parser->fields = words[i];
            continue;
        }
        bool takes_value = false;
        Tcl_Obj **slot = slot_of(parser, words[i], &takes_value);
        if (slot == NULL)
            return refuse_option(parser, words[i]);
        if (takes_value && i + 1 == count)
            return ibis_throw_argument(parser->interp, "%.60s needs a value", text);
        if (slot == &parser->given[GUID] || slot == &parser->given[NAME])
            parser->call->place_word = i;
        *slot = words[takes_value ? ++i : i];
    }
    return TCL_OK;
}

/* Leaves `value` alone if the option is absent. */
static ibis_code number(const struct parser *parser, int option, uint64_t min, uint64_t max,
                        uint64_t *value)
{
    if (parser->given[option] == NULL)
        return TCL_OK;
    return ibis_get_number(parser->interp, parser->given[option], options[option].name, min, max,
                           value);
}

static ibis_code read_address(struct parser *parser)
{
    Tcl_Obj *const *given = parser->given;
    struct ibis_address *address = &parser->address;
    const uint8_t mgmt_class = parser->header.mgmt_class;
    const bool smp = ibis_class_is_smp(mgmt_class);
    const bool direct = given[IBIS_PART_LID] != NULL || given[IBIS_PART_DR] != NULL;
    IBIS_TRY(ibis_get_address_parts(parser->interp, given, false, address));
    if (direct + (given[GUID] != NULL) + (given[NAME] != NULL) > 1)
        return ibis_throw_argument(parser->interp, "-guid and -name exclude any other address");
    if (address->directed && !smp)
        return ibis_throw_argument(
            parser->interp, "only SMPs go by directed route: class 0x%02x needs -lid", mgmt_class);
    if (smp && (address->grh.present || address->qp != 0))
        return ibis_throw_argument(parser->interp, "an SMP goes to QP0, and has no GRH");
    if (direct || address->grh.present || parser->call->place_word != 0)
        return TCL_OK;
    address->to_sm = mgmt_class == IBIS_CLASS_SA;
    if (!address->to_sm)
        return ibis_throw_argument(parser->interp,
                                   "an address is missing: give -lid, %s-guid or -name",
                                   smp ? "-dr, " : "");
    return TCL_OK;
}

static ibis_code build(struct parser *parser)
{
    struct ibis_header *header = &parser->header;
    const struct ibis_class *facts = ibis_class_of(header->mgmt_class);
    uint64_t version = header->version, oui = header->oui, modifier = header->modifier;
    header->key = ibis_engine_settings(parser->engine)->keys[facts->key];
    IBIS_TRY(number(parser, VERSION, 0, UINT8_MAX, &version));
    IBIS_TRY(number(parser, OUI, 0, 0xffffff, &oui));
    IBIS_TRY(number(parser, MODIFIER, 0, UINT32_MAX, &modifier));
    IBIS_TRY(number(parser, M_KEY, 0, UINT64_MAX, &header->key));
    IBIS_TRY(number(parser, KEY, 0, UINT64_MAX, &header->key));
    if (parser->given[M_KEY] != NULL && facts->key != IBIS_KEY_M)
        return ibis_throw_argument(parser->interp, "only SMPs carry an M_Key: use -key");
    if (facts->has_oui && oui == 0)
        return ibis_throw_argument(parser->interp, "class 0x%02x needs -oui", header->mgmt_class);
    header->version = (uint8_t)version;
    header->oui = (uint32_t)oui;
    header->modifier = (uint32_t)modifier;
    IBIS_TRY(read_address(parser));
    ibis_request_init(&parser->call->job.request, header, &parser->address);
    if (parser->given[VERSION] != NULL) /* 0 too, for testing an agent */
        parser->call->job.request.mad[IBIS_AT_CLASS_VERSION] = header->version;
    return TCL_OK;
}

static ibis_code put_components(const struct parser *parser, uint64_t components)
{
    IBIS_TRY(number(parser, COMPONENTS, 0, UINT64_MAX, &components));
    if (parser->header.mgmt_class == IBIS_CLASS_SA)
        ibis_bytes_set(parser->call->job.request.mad, IBIS_AT_SA_COMPONENTS, 8, components);
    else if (parser->given[COMPONENTS] != NULL)
        return ibis_throw_argument(parser->interp, "only SA requests have a component mask");
    return TCL_OK;
}

static ibis_code read_modifiers(struct parser *parser, struct ibis_patch *patch)
{
    const struct ibis_layout *layout = parser->call->layout;
    patch->exact_modifier = parser->given[MODIFIER] != NULL;
    for (size_t i = 0; i < layout->modifier_count; i++) {
        const struct ibis_modifier *modifier = &layout->modifiers[i];
        const struct ibis_field *field = modifier->field;
        const char *name = modifier->name.text;
        Tcl_Obj *word = parser->modifiers[i];
        const bool settled = field != NULL
                                 ? ibis_bits_get(patch->mask, field->offset, field->width) != 0
                                 : parser->given[MODIFIER] != NULL;
        if (settled && word != NULL)
            return ibis_throw_argument(parser->interp, "-%s and %s exclude each other", name,
                                       field != NULL ? field->name.text : "-modifier");
        if (settled)
            continue;
        if (word == NULL && modifier->required)
            return ibis_throw_argument(parser->interp, "%s needs -%s", layout->name.text, name);
        uint64_t value = modifier->preset;
        if (word != NULL)
            IBIS_TRY(
                ibis_get_number(parser->interp, word, name, modifier->min, modifier->max, &value));
        patch->exact_modifier |= word != NULL && modifier->set_if != NULL;
        if (field != NULL)
            ibis_patch_bits(patch, field->offset, field->width, value);
        else
            parser->header.modifier |= (uint32_t)(value << modifier->shift);
    }
    return TCL_OK;
}

/* Selects the counters that -fields names, or all. */
static ibis_code select_counters(const struct parser *parser, struct ibis_patch *patch)
{
    const struct ibis_layout *layout = parser->call->layout;
    Tcl_Obj **names = NULL;
    int count = (int)layout->field_count, selected = 0;
    if (parser->given[FIELDS] != NULL)
        IBIS_TRY(ibis_get_list(parser->interp, parser->given[FIELDS], "-fields", &count, &names));
    for (int i = 0; i < count; i++) {
        const struct ibis_field *field = NULL;
        if (names == NULL)
            field = &layout->fields[i];
        else
            IBIS_TRY(ibis_get_field(parser->interp, layout, names[i], &field));
        if (field->selector.name == NULL && names != NULL)
            return ibis_throw_argument(parser->interp, "%s is not a counter", field->name.text);
        selected += field->selector.name != NULL;
        ibis_patch_mention(patch, field, 0, 0, 1);
    }
    if (selected == 0)
        return ibis_throw_argument(parser->interp, "no counter of %s to clear", layout->name.text);
    return TCL_OK;
}

static ibis_code choose_class(struct parser *parser)
{
    const struct ibis_layout *layout = parser->call->layout;
    const bool sa_only = parser->verb == QUERY || parser->verb == DELETE;
    uint8_t mgmt_class = sa_only && ibis_layout_has_class(layout, IBIS_CLASS_SA)
                             ? IBIS_CLASS_SA
                             : layout->classes[0];
    if (layout->class_count == 0)
        return ibis_throw_argument(parser->interp, "%s is only a part of other attributes",
                                   layout->name.text);
    if (parser->given[CLASS] != NULL)
        IBIS_TRY(ibis_get_class(parser->interp, parser->given[CLASS], &mgmt_class));
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const uint32_t start = ibis_layout_data_offset(layout, mgmt_class);
    if (start < ibis_class_lowest_offset(mgmt_class) ||
        start + layout->size > (uint32_t)facts->data_offset + facts->data_size)
        return ibis_throw_argument(parser->interp, "%s does not fit class 0x%02x",
                                   layout->name.text, mgmt_class);
    if (sa_only && mgmt_class != IBIS_CLASS_SA)
        return ibis_throw_argument(parser->interp, "%s is no SA record: use get",
                                   layout->name.text);
    const uint8_t method = verbs[parser->verb].method;
    if (!layout->methods[method])
        return ibis_throw_argument(parser->interp,
                                   "%s does not take %s: `ibis help %s` lists its methods, and "
                                   "`ibis send` sends any",
                                   layout->name.text, verbs[parser->verb].name, layout->name.text);
    parser->header =
        (struct ibis_header){mgmt_class, layout->version, method, layout->id, .oui = layout->oui};
    return TCL_OK;
}

static ibis_code parse_typed(struct parser *parser)
{
    struct ibis_call *call = parser->call;
    const struct ibis_layout *layout = call->layout;
    struct ibis_patch patch = {0};
    IBIS_TRY(choose_class(parser));
    if (parser->fields == NULL && (parser->verb == SET || parser->verb == DELETE))
        return ibis_throw_argument(parser->interp,
                                   "the fields are missing: %s %s ... {Name value ...}",
                                   verbs[parser->verb].name, layout->name.text);
    if (parser->fields != NULL)
        IBIS_TRY(ibis_encode(parser->interp, layout, parser->fields, &patch));
    if (parser->verb == CLEAR)
        IBIS_TRY(select_counters(parser, &patch));
    if (parser->given[FIELDS] != NULL)
        IBIS_TRY(ibis_check_selection(parser->interp, layout, parser->given[FIELDS]));
    IBIS_TRY(read_modifiers(parser, &patch));
    IBIS_TRY(build(parser));
    IBIS_TRY(put_components(parser, patch.components));

    struct ibis_request *request = &call->job.request;
    const uint8_t mgmt_class = parser->header.mgmt_class;
    const uint32_t start = ibis_layout_data_offset(layout, mgmt_class);
    call->selection = parser->given[FIELDS];
    call->numeric = parser->given[NUMERIC] != NULL;
    call->raw = parser->given[RAW] != NULL;
    request->acts = layout->acts;
    call->table = parser->verb == QUERY;
    request->shortest_reply = (uint16_t)(start + (call->table ? 0 : layout->size));
    const bool reads_first = parser->verb == SET && !layout->no_read &&
                             mgmt_class != IBIS_CLASS_SA && layout->methods[IBIS_METHOD_GET];
    if (reads_first || (parser->fields == NULL && parser->verb != CLEAR))
        ibis_patch_apply_selectors(&patch, layout, request->mad + start);
    else
        ibis_patch_apply(&patch, layout, request->mad + start);
    if (!reads_first)
        return TCL_OK;
    call->job.change = malloc(sizeof *call->job.change);
    if (call->job.change == NULL)
        return ibis_throw_memory(parser->interp);
    *call->job.change = (struct ibis_change){.layout = layout, .patch = patch};
    return TCL_OK;
}

/* Puts the bytes at the offset, growing the request into an RMPP message if they need it. */
static ibis_code put_bytes(const struct parser *parser, size_t offset, size_t end,
                           const uint8_t *bytes, size_t length)
{
    struct ibis_request *request = &parser->call->job.request;
    const uint8_t mgmt_class = parser->header.mgmt_class;
    if (offset + length <= end) {
        memcpy(request->mad + offset, bytes, length);
        return TCL_OK;
    }
    const size_t room = ibis_class_of(mgmt_class)->rmpp ? IBIS_MAX_MESSAGE : end - offset;
    if (length > room)
        return ibis_throw_argument(parser->interp, "class 0x%02x carries %zu bytes here, not %zu",
                                   mgmt_class, room, length);
    request->long_length = offset + length;
    request->long_mad = malloc(request->long_length);
    if (request->long_mad == NULL)
        return ibis_throw_memory(parser->interp);
    memcpy(request->mad + offset, bytes, IBIS_MAD_SIZE - offset);
    memcpy(request->long_mad, request->mad, offset);
    memcpy(request->long_mad + offset, bytes, length);
    ibis_mad_start_rmpp(request->long_mad);
    return TCL_OK;
}

static ibis_code parse_whole_mad(struct parser *parser)
{
    static const int header_options[] = {CLASS,   METHOD, ATTRIBUTE, MODIFIER, DATA,      OFFSET,
                                         VERSION, OUI,    KEY,       M_KEY,    COMPONENTS};
    for (size_t i = 0; i < sizeof header_options / sizeof *header_options; i++)
        if (parser->given[header_options[i]] != NULL)
            return ibis_throw_argument(parser->interp, "-mad and %s exclude each other",
                                       options[header_options[i]].name);
    const uint8_t *mad = NULL;
    size_t length = 0;
    IBIS_TRY(ibis_get_bytes(parser->interp, parser->given[MAD], "-mad", &mad, &length));
    if (length < IBIS_HEADER_SIZE)
        return ibis_throw_argument(parser->interp, "a MAD has at least %d bytes", IBIS_HEADER_SIZE);
    struct ibis_request *request = &parser->call->job.request;
    *request = (struct ibis_request){0};
    parser->header.mgmt_class = mad[IBIS_AT_CLASS];
    IBIS_TRY(put_bytes(parser, 0, IBIS_MAD_SIZE, mad, length));
    IBIS_TRY(read_address(parser));
    request->address = parser->address;

    const struct ibis_route *route = &request->address.route;
    if (request->address.directed &&
        (request->mad[IBIS_AT_CLASS] != IBIS_CLASS_DIRECTED ||
         request->mad[IBIS_AT_HOP_COUNT] != route->hops ||
         memcmp(request->mad + IBIS_AT_INITIAL_PATH + 1, route->ports, route->hops) != 0))
        return ibis_throw_argument(parser->interp, "-dr differs from the route in the MAD");
    return TCL_OK;
}

static ibis_code parse_send(struct parser *parser)
{
    Tcl_Obj *const *given = parser->given;
    struct ibis_header *header = &parser->header;
    if (given[CLASS] == NULL || given[METHOD] == NULL || given[ATTRIBUTE] == NULL)
        return ibis_throw_argument(parser->interp,
                                   "send needs -class, -method and -attribute, or -mad");
    uint64_t attribute = 0;
    IBIS_TRY(ibis_get_class(parser->interp, given[CLASS], &header->mgmt_class));
    IBIS_TRY(ibis_get_method(parser->interp, given[METHOD], &header->method));
    const struct ibis_layout *layout =
        ibis_parse_number(given[ATTRIBUTE], &attribute)
            ? NULL
            : ibis_registry_named(&ibis_state_of(parser->interp)->registry,
                                  Tcl_GetString(given[ATTRIBUTE]));
    if (layout != NULL && layout->class_count > 0) {
        attribute = layout->id;
        header->oui = layout->oui;
    } else {
        IBIS_TRY(number(parser, ATTRIBUTE, 0, UINT16_MAX, &attribute));
    }
    header->attribute = (uint16_t)attribute;
    IBIS_TRY(build(parser));
    IBIS_TRY(put_components(parser, 0));

    const struct ibis_class *facts = ibis_class_of(header->mgmt_class);
    const size_t end = (size_t)facts->data_offset + facts->data_size;
    uint64_t offset = facts->data_offset;
    IBIS_TRY(
        number(parser, OFFSET, ibis_class_lowest_offset(header->mgmt_class), end - 1, &offset));
    const uint8_t *data = NULL;
    size_t length = 0;
    if (given[DATA] == NULL)
        return TCL_OK;
    IBIS_TRY(ibis_get_bytes(parser->interp, given[DATA], "-data", &data, &length));
    return put_bytes(parser, offset, end, data, length);
}

static ibis_code finish(const struct parser *parser)
{
    struct ibis_request *request = &parser->call->job.request;
    uint64_t timeout = 0, retries = 0;
    IBIS_TRY(number(parser, TIMEOUT, 1, IBIS_MAX_TIMEOUT_MS, &timeout));
    IBIS_TRY(number(parser, RETRIES, 0, IBIS_MAX_RETRIES, &retries));
    request->timeout_ms = (uint32_t)timeout;
    request->retries = parser->given[RETRIES] != NULL ? (int32_t)retries : IBIS_DEFAULT_RETRIES;
    request->no_reply = parser->given[NO_REPLY] != NULL || ibis_mad_is_response(request->mad) ||
                        request->mad[IBIS_AT_METHOD] == IBIS_METHOD_SEND;
    parser->call->command = parser->given[COMMAND];
    struct ibis_error error;
    return ibis_engine_admits(parser->engine, request, &error) ? TCL_OK
                                                               : ibis_throw(parser->interp, &error);
}

ibis_code ibis_parse_call(Tcl_Interp *interp, const struct ibis_engine *engine, Tcl_Obj *list,
                          struct ibis_call *call)
{
    struct parser parser = {.interp = interp, .engine = engine, .call = call};
    Tcl_Obj **words = NULL;
    int count = 0, verb = 0;
    call->job.change = NULL;
    call->job.request.long_mad = NULL;
    call->layout = NULL;
    call->place_word = 0;
    IBIS_TRY(ibis_get_list(interp, list, "a request", &count, &words));
    if (count == 0)
        return ibis_throw_argument(interp, "a request is empty");
    IBIS_TRY(ibis_get_word(interp, words[0], "request", verbs, sizeof *verbs, &verb));
    parser.verb = (enum verb)verb;
    if (parser.verb == SEND) {
        IBIS_TRY(sort_words(&parser, count, words, 1));
        IBIS_TRY(parser.given[MAD] != NULL ? parse_whole_mad(&parser) : parse_send(&parser));
        return finish(&parser);
    }
    if (count == 1 || Tcl_GetString(words[1])[0] == '-')
        return ibis_throw_argument(interp, "the attribute is missing: %s ATTRIBUTE ?-option ...?",
                                   verbs[verb].name);
    IBIS_TRY(ibis_get_layout(interp, words[1], &call->layout));
    IBIS_TRY(sort_words(&parser, count, words, 2));
    IBIS_TRY(parse_typed(&parser));
    return finish(&parser);
}
