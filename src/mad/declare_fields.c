/* `ibis attribute define`: names, and the rows of -fields. */
#include "mad/codec.h"
#include "mad/declare.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_NAME = 64, MAX_BITS = UINT16_MAX, MAX_CONSTANTS = 1024, MAX_CONDITIONS = 8 };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

enum {
    TYPE,
    ENUM,
    FLAGS,
    COUNT,
    STRIDE,
    LAYOUT,
    INCLUDE,
    WHEN,
    OVERLAY,
    NO_CHANGE,
    HIDDEN_BY,
    SELECT,
    COMPONENT,
    COMPONENT_EACH,
    COMPONENT_SPAN,
    VALID,
    READ_ONLY,
    OPTIONS,
};

static const struct ibis_option options[] = {
    {"-type", true},      {"-enum", true},           {"-flags", true},
    {"-count", true},     {"-stride", true},         {"-layout", true},
    {"-include", false},  {"-when", true},           {"-overlay", false},
    {"-nochange", false}, {"-hiddenby", true},       {"-select", true},
    {"-component", true}, {"-componenteach", false}, {"-componentspan", true},
    {"-valid", true},     {"-readonly", false},      {NULL, false},
};

struct row {
    const char *name, *offset, *width, *given[OPTIONS];
    const struct ibis_layout *included;
    struct ibis_field *field; /* NULL for a reserved or including row */
};

static bool is_made_of(const char *word, const char *characters)
{
    const size_t length = strlen(word);
    return length > 0 && length <= MAX_NAME && strspn(word, characters) == length;
}

static bool keep_name(struct ibis_declaration *declaration, const char *word,
                      struct ibis_name *name)
{
    name->text = ibis_arena_copy(&declaration->layout->memory, word, declaration->error);
    name->serial = declaration->name_count++;
    return name->text != NULL;
}

bool ibis_declare_name(struct ibis_declaration *declaration, const char *word,
                       struct ibis_name *name)
{
    uint64_t number = 0;
    if (!is_made_of(word, NAME_CHARACTERS) || word[0] == '-' || ibis_scan_number(word, &number))
        return ibis_refuse(declaration->error,
                           "bad name \"%.60s\": must be 1 to %d letters, digits, _ or -, "
                           "and no number",
                           word, MAX_NAME);
    return keep_name(declaration, word, name);
}

/* A number too large for the field is a name, like the MTU 2048. */
static bool declare_value_name(struct ibis_declaration *declaration, const char *word,
                               uint32_t width, struct ibis_name *name)
{
    uint64_t number = 0;
    if (!is_made_of(word, NAME_CHARACTERS "./+"))
        return ibis_refuse(declaration->error,
                           "bad name \"%.60s\": must be 1 to %d letters, digits or _-./+", word,
                           MAX_NAME);
    if (ibis_scan_number(word, &number) && number <= ibis_bits_max(width))
        return ibis_refuse(declaration->error, "bad name \"%s\": it would be taken for that number",
                           word);
    return keep_name(declaration, word, name);
}

const struct ibis_field *ibis_declare_reference(const struct ibis_declaration *declaration,
                                                const char *name)
{
    const struct ibis_field *field =
        ibis_layout_field(declaration->layout, name, strlen(name), NULL, 0);
    if (field != NULL && ibis_field_is_number(field) && field->count == 0)
        return field;
    ibis_fail(declaration->error, IBIS_FAULT_ARGUMENT,
              "\"%.60s\" is not an integer field declared above", name);
    return NULL;
}

static bool split(struct ibis_declaration *declaration, const char *list, const char *what,
                  struct ibis_words *words)
{
    return ibis_split(&declaration->scratch, list, what, words, declaration->error);
}

/* Room in the layout for `count` things, of which there may be `most`. */
static void *room_for(const struct ibis_declaration *declaration, size_t count, size_t most,
                      const char *things, size_t size)
{
    if (count <= most)
        return ibis_arena_allocate(&declaration->layout->memory, count, size, declaration->error);
    ibis_fail(declaration->error, IBIS_FAULT_ARGUMENT, "more than %zu %s", most, things);
    return NULL;
}

static bool read_row(struct ibis_declaration *declaration, const char *list, struct row *row)
{
    struct ibis_words words;
    if (!split(declaration, list, "a field", &words))
        return false;
    if (words.count < 3)
        return ibis_refuse(declaration->error,
                           "a field is {Name OFFSET WIDTH ?option ...?}, not \"%.60s\"", list);
    *row = (struct row){words.items[0], words.items[1], words.items[2], .included = NULL};
    if (!ibis_read_options(words.items + 3, options, row->given, declaration->error))
        return false;
    if (row->given[INCLUDE] != NULL)
        row->included = ibis_registry_named(declaration->registry, row->name, declaration->error);
    return row->given[INCLUDE] == NULL || row->included != NULL;
}

static const struct ibis_field *find_sibling(const struct ibis_declaration *declaration,
                                             const char *name, const struct ibis_field *field,
                                             struct ibis_sibling *sibling)
{
    const struct ibis_field *other = ibis_declare_reference(declaration, name);
    if (other != NULL)
        *sibling = (struct ibis_sibling){
            other->name.text, (int32_t)other->offset - (int32_t)field->offset, other->width};
    return other;
}

static bool declare_constants(struct ibis_declaration *declaration, const char *list,
                              struct ibis_field *field)
{
    struct ibis_words words;
    if (!ibis_split_pairs(&declaration->scratch, list, "-enum or -flags", &words,
                          declaration->error))
        return false;
    field->constant_count = words.count / 2;
    struct ibis_constant *constant =
        room_for(declaration, words.count / 2, MAX_CONSTANTS, "named values", sizeof *constant);
    field->constants = constant;
    for (size_t i = 0; constant != NULL && i < words.count; i += 2, constant++)
        if (!declare_value_name(declaration, words.items[i], field->width, &constant->name) ||
            !ibis_read_number(words.items[i + 1], words.items[i], 0, UINT64_MAX, &constant->value,
                              declaration->error))
            return false;
    return constant != NULL;
}

static bool declare_condition(struct ibis_declaration *declaration, const char *const pair[],
                              const struct ibis_field *field, struct ibis_condition *condition)
{
    struct ibis_words words;
    const struct ibis_field *other = find_sibling(declaration, pair[0], field, &condition->field);
    if (other == NULL || !split(declaration, pair[1], "-when", &words))
        return false;
    uint64_t *values = room_for(declaration, words.count, MAX_CONSTANTS, "values", sizeof *values);
    condition->values = values;
    condition->value_count = words.count;
    for (size_t i = 0; values != NULL && i < words.count; i++)
        if (!ibis_read_field_number(other, words.items[i], &values[i], declaration->error))
            return false;
    return values != NULL;
}

static bool declare_conditions(struct ibis_declaration *declaration, const char *list,
                               struct ibis_field *field)
{
    struct ibis_words words;
    if (!ibis_split_pairs(&declaration->scratch, list, "-when", &words, declaration->error))
        return false;
    field->condition_count = words.count / 2;
    struct ibis_condition *conditions =
        room_for(declaration, words.count / 2, MAX_CONDITIONS, "conditions", sizeof *conditions);
    field->conditions = conditions;
    for (size_t i = 0; conditions != NULL && i < field->condition_count; i++)
        if (!declare_condition(declaration, words.items + 2 * i, field, &conditions[i]))
            return false;
    return conditions != NULL;
}

static bool declare_type(struct ibis_declaration *declaration, const char *const given[],
                         struct ibis_field *field)
{
    struct ibis_error *error = declaration->error;
    int type = IBIS_TYPE_INTEGER;
    if (given[TYPE] != NULL && !ibis_read_word(given[TYPE], "type", ibis_type_names,
                                               sizeof *ibis_type_names, &type, error))
        return false;
    if (given[LAYOUT] != NULL) {
        type = IBIS_TYPE_LAYOUT;
        field->layout = ibis_registry_named(declaration->registry, given[LAYOUT], error);
        if (field->layout == NULL)
            return false;
    } else if (type == IBIS_TYPE_LAYOUT) {
        return ibis_refuse(error, "-layout is missing");
    }
    field->type = (enum ibis_type)type;
    field->flags = given[FLAGS] != NULL;
    if (field->flags && given[ENUM] != NULL)
        return ibis_refuse(error, "-enum and -flags exclude each other");
    const char *constants = given[field->flags ? FLAGS : ENUM];
    return constants == NULL || declare_constants(declaration, constants, field);
}

static bool declare_valid(struct ibis_declaration *declaration, const char *list,
                          struct ibis_field *field)
{
    struct ibis_error *error = declaration->error;
    struct ibis_valid *valid = &field->valid;
    struct ibis_words words;
    return split(declaration, list, "-valid", &words) &&
           (words.count == 3 || ibis_refuse(error, "-valid takes {MIN MAX STAND-IN}")) &&
           ibis_read_number(words.items[1], "MAX", 1, ibis_bits_max(field->width), &valid->max,
                            error) &&
           ibis_read_number(words.items[0], "MIN", 0, valid->max, &valid->min, error) &&
           ibis_read_number(words.items[2], "STAND-IN", valid->min, valid->max, &valid->stand_in,
                            error);
}

static bool include(const struct ibis_declaration *declaration, const struct ibis_layout *included,
                    const struct ibis_field *place, struct ibis_field *fields)
{
    if (8 * included->size > place->width)
        return ibis_refuse(declaration->error, "it is narrower than the layout");
    for (size_t i = 0; i < included->field_count; i++) {
        struct ibis_field *field = &fields[declaration->layout->field_count++];
        *field = included->fields[i];
        field->offset += place->offset;
        field->component += place->component;
        field->read_only |= place->read_only;
    }
    return true;
}

/* `component` is the next free bit of the component mask. */
static bool declare_row(struct ibis_declaration *declaration, struct row *row,
                        struct ibis_field *fields, uint32_t *component)
{
    struct ibis_error *error = declaration->error;
    struct ibis_layout *layout = declaration->layout;
    const char *const *given = row->given;
    struct ibis_field field = {.component = *component,
                               .component_span = 1,
                               .component_each = given[COMPONENT_EACH] != NULL,
                               .overlay = given[OVERLAY] != NULL,
                               .no_change = given[NO_CHANGE] != NULL,
                               .read_only = given[READ_ONLY] != NULL};
    if (!ibis_read_u32(row->offset, "the offset", 0, MAX_BITS, &field.offset, error) ||
        !ibis_read_u32(row->width, "the width", 0, MAX_BITS, &field.width, error) ||
        !ibis_read_u32(given[COUNT], "-count", 0, MAX_BITS, &field.count, error) ||
        !ibis_read_u32(given[STRIDE] != NULL ? given[STRIDE] : row->width, "-stride", 0, MAX_BITS,
                       &field.stride, error) ||
        !ibis_read_u32(given[COMPONENT], "-component", 0, MAX_BITS, &field.component, error) ||
        !ibis_read_u32(given[COMPONENT_SPAN], "-componentspan", 0, IBIS_NO_COMPONENT,
                       &field.component_span, error))
        return false;
    *component = field.component + (row->included != NULL  ? row->included->component_count
                                    : field.component_each ? ibis_field_entries(&field)
                                                           : field.component_span);
    layout->component_count = MAX(layout->component_count, *component);
    if (row->included != NULL)
        return include(declaration, row->included, &field, fields);
    if (strcasecmp(row->name, "reserved") == 0)
        return true;
    if (!ibis_declare_name(declaration, row->name, &field.name) ||
        !declare_type(declaration, given, &field) ||
        (given[WHEN] != NULL && !declare_conditions(declaration, given[WHEN], &field)) ||
        (given[VALID] != NULL && !declare_valid(declaration, given[VALID], &field)))
        return false;
    row->field = &fields[layout->field_count++];
    *row->field = field;
    return true;
}

/* Once all fields are known, since these may name one further down. */
static bool link_row(struct ibis_declaration *declaration, const struct row *row)
{
    struct ibis_field *field = row->field;
    struct ibis_words words;
    if (field != NULL && row->given[HIDDEN_BY] != NULL &&
        find_sibling(declaration, row->given[HIDDEN_BY], field, &field->hidden_by) == NULL)
        return false;
    if (field == NULL || row->given[SELECT] == NULL)
        return true;
    return split(declaration, row->given[SELECT], "-select", &words) &&
           (words.count == 2 || ibis_refuse(declaration->error, "-select takes {FIELD BIT}")) &&
           find_sibling(declaration, words.items[0], field, &field->selector) != NULL &&
           ibis_read_u32(words.items[1], "the selector's bit", 0, 63, &field->selector_bit,
                         declaration->error);
}

static bool blame(const struct ibis_declaration *declaration, const struct row *row)
{
    return row->name != NULL && ibis_fail_within(declaration->error, "field %.64s: ", row->name);
}

bool ibis_declare_fields(struct ibis_declaration *declaration, const char *list)
{
    struct ibis_words lists;
    if (!split(declaration, list, "-fields", &lists))
        return false;
    if (lists.count > IBIS_MAX_FIELDS)
        return ibis_refuse(declaration->error, "more than %d fields", IBIS_MAX_FIELDS);
    struct row *rows =
        ibis_arena_allocate(&declaration->scratch, lists.count, sizeof *rows, declaration->error);
    if (rows == NULL)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < lists.count; i++) {
        if (!read_row(declaration, lists.items[i], &rows[i]))
            return blame(declaration, &rows[i]);
        count += rows[i].included != NULL ? rows[i].included->field_count : 1;
    }
    struct ibis_field *fields =
        room_for(declaration, count, IBIS_MAX_FIELDS, "fields", sizeof *fields);
    declaration->layout->fields = fields;
    if (fields == NULL)
        return false;
    uint32_t component = 0;
    for (size_t i = 0; i < lists.count; i++)
        if (!declare_row(declaration, &rows[i], fields, &component))
            return blame(declaration, &rows[i]);
    for (size_t i = 0; i < lists.count; i++)
        if (!link_row(declaration, &rows[i]))
            return blame(declaration, &rows[i]);
    return true;
}
