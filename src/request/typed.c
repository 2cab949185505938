/* The requests that name an attribute: get, set, clear, query and delete. */
#include "mad/codec.h"
#include "mad/spelling.h"
#include "request/parser.h"

#include <stdlib.h>
#include <strings.h>

static bool choose_class(struct ibis_parser *parser)
{
    struct ibis_error *error = parser->error;
    const struct ibis_layout *layout = parser->call->layout;
    const char *name = layout->name.text, *wanted = parser->given[IBIS_OPTION_CLASS];
    const bool sa_only = parser->verb == IBIS_QUERY || parser->verb == IBIS_DELETE;
    uint8_t mgmt_class = sa_only && ibis_layout_has_class(layout, IBIS_CLASS_SA)
                             ? IBIS_CLASS_SA
                             : layout->classes[0];
    if (layout->class_count == 0)
        return ibis_refuse(error, "%s is only a part of other attributes", name);
    if (wanted != NULL && !ibis_read_class(wanted, &mgmt_class, error))
        return false;
    const struct ibis_class *facts = ibis_class_of(mgmt_class);
    const uint32_t start = ibis_layout_data_offset(layout, mgmt_class);
    if (start < ibis_class_lowest_offset(mgmt_class) ||
        start + layout->size > (uint32_t)facts->data_offset + facts->data_size)
        return ibis_refuse(error, "%s does not fit class 0x%02x", name, mgmt_class);
    if (sa_only && mgmt_class != IBIS_CLASS_SA)
        return ibis_refuse(error, "%s is no SA record: use get", name);
    if (!layout->methods[parser->header.method])
        return ibis_refuse(
            error,
            "%s does not take %s: `ibis help %s` lists its methods, and `ibis send` sends any",
            name, parser->verb_name, name);
    parser->header = (struct ibis_header){mgmt_class, layout->version, parser->header.method,
                                          layout->id, .oui = layout->oui};
    return true;
}

static bool read_modifier(struct ibis_parser *parser, const struct ibis_modifier *modifier,
                          const char *word, struct ibis_patch *patch)
{
    const struct ibis_field *field = modifier->field;
    const char *name = modifier->name.text;
    if (field != NULL ? ibis_bits_get(patch->mask, field->offset, field->width) != 0
                      : parser->given[IBIS_OPTION_MODIFIER] != NULL)
        return word == NULL || ibis_refuse(parser->error, "-%s and %s exclude each other", name,
                                           field != NULL ? field->name.text : "-modifier");
    if (word == NULL && modifier->required)
        return ibis_refuse(parser->error, "%s needs -%s", parser->call->layout->name.text, name);
    uint64_t value = modifier->preset;
    for (size_t i = 0; word != NULL && field != NULL && i < field->constant_count; i++)
        if (strcasecmp(word, field->constants[i].name.text) == 0) {
            value = field->constants[i].value;
            word = NULL;
        }
    if (!ibis_read_number(word, name, modifier->min, modifier->max, &value, parser->error)) {
        unsigned offered = 0;
        for (size_t i = 0; field != NULL && i < field->constant_count; i++)
            ibis_offer_name(parser->error, word, field->constants[i].name.text, &offered);
        return false;
    }
    patch->exact_modifier |= word != NULL && modifier->set_if != NULL;
    if (field != NULL)
        ibis_patch_bits(patch, field->offset, field->width, value);
    else
        parser->header.modifier |= (uint32_t)(value << modifier->shift);
    return true;
}

static bool select_counter(const struct ibis_parser *parser, const char *name,
                           struct ibis_patch *patch)
{
    int32_t entry = 0;
    const struct ibis_field *field =
        ibis_read_field_name(parser->call->layout, name, NULL, 0, &entry, parser->error);
    if (field == NULL)
        return false;
    ibis_patch_mention(patch, field, 0, 0, 1);
    return (field->selector.name != NULL && entry == IBIS_WHOLE_FIELD) ||
           ibis_refuse(parser->error, "%s is not a counter", name);
}

/* Selects the counters that -fields names, or all. */
static bool select_counters(const struct ibis_parser *parser, struct ibis_patch *patch)
{
    const struct ibis_layout *layout = parser->call->layout;
    const char *list = parser->given[IBIS_OPTION_FIELDS];
    struct ibis_arena scratch = {0};
    struct ibis_words names = {0};
    bool selected = list == NULL || ibis_split(&scratch, list, "-fields", &names, parser->error);
    for (size_t i = 0; selected && i < names.count; i++)
        selected = select_counter(parser, names.items[i], patch);
    ibis_arena_clear(&scratch);
    for (size_t i = 0; list == NULL && i < layout->field_count; i++) {
        names.count += layout->fields[i].selector.name != NULL;
        ibis_patch_mention(patch, &layout->fields[i], 0, 0, 1);
    }
    return selected && (names.count > 0 ||
                        ibis_refuse(parser->error, "no counter of %s to clear", layout->name.text));
}

static bool read_patch(struct ibis_parser *parser, struct ibis_patch *patch)
{
    const struct ibis_layout *layout = parser->call->layout;
    if (parser->fields == NULL && (parser->verb == IBIS_SET || parser->verb == IBIS_DELETE))
        return ibis_refuse(parser->error, "the fields are missing: %s %s ... {Name value ...}",
                           parser->verb_name, layout->name.text);
    if ((parser->fields != NULL && !ibis_encode(layout, parser->fields, patch, parser->error)) ||
        (parser->verb == IBIS_CLEAR && !select_counters(parser, patch)))
        return false;
    patch->exact_modifier = parser->given[IBIS_OPTION_MODIFIER] != NULL;
    for (size_t i = 0; i < layout->modifier_count; i++)
        if (!read_modifier(parser, &layout->modifiers[i], parser->modifiers[i], patch))
            return false;
    return true;
}

bool ibis_parse_typed(struct ibis_parser *parser)
{
    struct ibis_call *call = parser->call;
    const struct ibis_layout *layout = call->layout;
    struct ibis_patch patch = {0};
    call->numeric = parser->given[IBIS_OPTION_NUMERIC] != NULL;
    call->raw = parser->given[IBIS_OPTION_RAW] != NULL;
    if (layout->is_register)
        return ibis_check_register_words(parser) && read_patch(parser, &patch) &&
               ibis_parse_register(parser, &patch);
    if (!choose_class(parser) || !read_patch(parser, &patch) ||
        !ibis_parse_header(parser, patch.components))
        return false;

    struct ibis_transaction *request = &call->job.request;
    const uint8_t mgmt_class = parser->header.mgmt_class;
    const uint32_t start = ibis_layout_data_offset(layout, mgmt_class);
    call->data_offset = start;
    call->table = parser->verb == IBIS_QUERY;
    request->acts = layout->acts;
    request->shortest_reply = (uint16_t)(start + (call->table ? 0 : layout->size));
    const bool reads_first = parser->verb == IBIS_SET && !layout->no_read &&
                             mgmt_class != IBIS_CLASS_SA && layout->methods[IBIS_METHOD_GET];
    if (reads_first || (parser->fields == NULL && parser->verb != IBIS_CLEAR))
        ibis_patch_apply_selectors(&patch, layout, request->mad + start);
    else
        ibis_patch_apply(&patch, layout, request->mad + start);
    if (!reads_first)
        return true;
    call->job.change = malloc(sizeof *call->job.change);
    if (call->job.change == NULL)
        return ibis_fail_memory(parser->error);
    *call->job.change = (struct ibis_change){.layout = layout, .patch = patch};
    return true;
}
