/* `ibis attribute define`: the layout's own options and its modifiers. */
#include "mad/declare.h"

#include "mad/options.h"

#include <stdlib.h>
#include <string.h>

enum { FIELD, SET_IF, REQUIRED, DEFAULT, MIN, MAX, MODIFIER_OPTIONS };

static const struct ibis_option modifier_options[] = {
    {"-field", true}, {"-setif", true}, {"-required", false}, {"-default", true},
    {"-min", true},   {"-max", true},   {NULL, false},
};

static bool declare_modifier(struct ibis_declaration *declaration, const char *row,
                             struct ibis_modifier *modifier)
{
    struct ibis_error *error = declaration->error;
    struct ibis_words words;
    const char *given[MODIFIER_OPTIONS] = {NULL};
    if (!ibis_split(&declaration->scratch, row, "a modifier", &words, error))
        return false;
    if (words.count < 3)
        return ibis_refuse(error, "a modifier is {name SHIFT WIDTH} or {name -field FIELD}");
    if (!ibis_declare_name(declaration, words.items[0], &modifier->name))
        return false;
    for (size_t i = 0; i < IBIS_FIRST_SEND_OPTION; i++)
        if (strcasecmp(ibis_request_options[i].name + 1, modifier->name.text) == 0)
            return ibis_refuse(error, "-%s is an option of every request: choose another name",
                               modifier->name.text);
    if (!ibis_read_options(words.items + (words.items[1][0] == '-' ? 1 : 3), modifier_options,
                           given, error))
        return false;
    if (given[FIELD] != NULL) {
        modifier->field = ibis_declare_reference(declaration, given[FIELD]);
        if (modifier->field == NULL)
            return false;
        modifier->width = modifier->field->width;
        if (words.items[1][0] != '-' &&
            (!ibis_read_u32(words.items[1], "a modifier's shift", 0, 31, &modifier->shift, error) ||
             !ibis_read_u32(words.items[2], "a modifier's width", 0, 32 - modifier->shift,
                            &modifier->held_width, error)))
            return false;
    } else if (!ibis_read_u32(words.items[1], "a modifier's shift", 0, 31, &modifier->shift,
                              error) ||
               !ibis_read_u32(words.items[2], "a modifier's width", 0, 32, &modifier->width,
                              error)) {
        return false;
    }
    if (given[SET_IF] != NULL &&
        (modifier->set_if = ibis_declare_reference(declaration, given[SET_IF])) == NULL)
        return false;
    modifier->required = given[REQUIRED] != NULL;
    const uint64_t most = modifier->max = ibis_bits_max(modifier->width);
    return ibis_read_number(given[DEFAULT], "-default", 0, most, &modifier->preset, error) &&
           ibis_read_number(given[MIN], "-min", 0, most, &modifier->min, error) &&
           ibis_read_number(given[MAX], "-max", 0, most, &modifier->max, error);
}

static bool declare_modifiers(struct ibis_declaration *declaration, const char *list)
{
    struct ibis_layout *layout = declaration->layout;
    struct ibis_words rows;
    if (!ibis_split(&declaration->scratch, list, "-modifiers", &rows, declaration->error))
        return false;
    if (rows.count > IBIS_MAX_MODIFIERS)
        return ibis_refuse(declaration->error, "more than %d modifiers", IBIS_MAX_MODIFIERS);
    struct ibis_modifier *modifiers =
        ibis_arena_allocate(&layout->memory, rows.count, sizeof *modifiers, declaration->error);
    layout->modifiers = modifiers;
    layout->modifier_count = rows.count;
    for (size_t i = 0; modifiers != NULL && i < rows.count; i++) {
        if (!declare_modifier(declaration, rows.items[i], &modifiers[i]))
            return false;
        if (layout->is_register && modifiers[i].field == NULL)
            return ibis_refuse(declaration->error, "a register's index is {name -field FIELD}");
    }
    return modifiers != NULL;
}

static bool declare_classes(struct ibis_declaration *declaration, const char *list)
{
    struct ibis_layout *layout = declaration->layout;
    struct ibis_words words;
    if (!ibis_split(&declaration->scratch, list, "-class", &words, declaration->error))
        return false;
    if (words.count < 1 || words.count > IBIS_MAX_LAYOUT_CLASSES)
        return ibis_refuse(declaration->error, "-class takes 1 to %d classes",
                           IBIS_MAX_LAYOUT_CLASSES);
    for (uint8_t number = 0; layout->class_count < words.count; layout->class_count++) {
        if (!ibis_read_class(words.items[layout->class_count], &number, declaration->error))
            return false;
        layout->classes[layout->class_count] = ibis_class_is_smp(number) ? IBIS_CLASS_SMP : number;
    }
    return true;
}

static bool declare_methods(struct ibis_declaration *declaration, const char *list)
{
    struct ibis_words words;
    if (!ibis_split(&declaration->scratch, list, "-methods", &words, declaration->error))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        uint8_t number = 0;
        if (!ibis_read_method(words.items[i], &number, declaration->error))
            return false;
        declaration->layout->methods[number % IBIS_METHOD_RESPONSE] = true;
    }
    return true;
}

enum {
    CLASS,
    ID,
    FIELDS,
    METHODS,
    MODIFIERS,
    SIZE,
    VERSION,
    OUI,
    OFFSET,
    NO_READ,
    SUMMARY,
    ACTS,
    REGISTER
};

static const struct ibis_option layout_options[] = {
    {"-class", true},     {"-id", true},      {"-fields", true},  {"-methods", true},
    {"-modifiers", true}, {"-size", true},    {"-version", true}, {"-oui", true},
    {"-offset", true},    {"-noread", false}, {"-summary", true}, {"-acts", false},
    {"-register", true},  {NULL, false},
};

static bool declare(struct ibis_declaration *declaration, const char *name, const char *options)
{
    struct ibis_error *error = declaration->error;
    struct ibis_layout *layout = declaration->layout;
    struct ibis_words words;
    const char *given[REGISTER + 1] = {[MODIFIERS] = "", [SUMMARY] = ""};
    if (!ibis_declare_name(declaration, name, &layout->name) ||
        !ibis_split(&declaration->scratch, options, "the options", &words, error) ||
        !ibis_read_options(words.items, layout_options, given, error))
        return false;
    if (given[FIELDS] == NULL || (given[CLASS] == NULL) != (given[ID] == NULL))
        return ibis_refuse(error, "an attribute needs -class, -id and -fields");
    layout->is_register = given[REGISTER] != NULL;
    if (layout->is_register &&
        (given[CLASS] || given[METHODS] || given[VERSION] || given[OUI] || given[OFFSET]))
        return ibis_refuse(error, "a register has no class, version, OUI, offset or methods");
    if (given[METHODS] == NULL)
        given[METHODS] = layout->is_register ? "Get" : "Get Set";

    uint32_t id = 0, version = 0, offset = 0;
    if (!ibis_read_u32(given[ID], "-id", 0, UINT16_MAX, &id, error) ||
        !ibis_read_u32(given[REGISTER], "-register", 0, UINT16_MAX, &id, error) ||
        !ibis_read_u32(given[VERSION], "-version", 0, UINT8_MAX, &version, error) ||
        !ibis_read_u32(given[OFFSET], "-offset", 0, UINT8_MAX, &offset, error) ||
        !ibis_read_u32(given[OUI], "-oui", 0, IBIS_MAX_OUI, &layout->oui, error) ||
        !ibis_read_u32(given[SIZE], "-size", 0,
                       layout->is_register ? IBIS_MAX_REGISTER : IBIS_MAX_DATA, &layout->size,
                       error))
        return false;
    layout->id = (uint16_t)id;
    layout->version = (uint8_t)version;
    layout->data_offset = (uint8_t)offset;
    layout->no_read = given[NO_READ] != NULL;
    layout->acts = given[ACTS] != NULL;
    layout->summary = ibis_arena_copy(&layout->memory, given[SUMMARY], error);
    return layout->summary != NULL &&
           (given[CLASS] == NULL || declare_classes(declaration, given[CLASS])) &&
           declare_methods(declaration, given[METHODS]) &&
           ibis_declare_fields(declaration, given[FIELDS]) &&
           declare_modifiers(declaration, given[MODIFIERS]);
}

const struct ibis_layout *ibis_layout_define(struct ibis_registry *registry, const char *name,
                                             const char *declaration, struct ibis_error *error)
{
    if (registry == NULL) {
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "a declaration needs a registry from ibis_registry_create");
        return NULL;
    }
    struct ibis_declaration state = {registry, calloc(1, sizeof *state.layout),
                                     .name_count = registry->name_count, .error = error};
    if (state.layout == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    const bool added =
        declare(&state, name, declaration) && ibis_registry_add(registry, state.layout, error);
    ibis_arena_clear(&state.scratch);
    if (added) {
        registry->name_count = state.name_count;
        return state.layout;
    }
    ibis_arena_clear(&state.layout->memory);
    free(state.layout);
    ibis_fail_within(error, "attribute %.64s: ", name);
    return NULL;
}
