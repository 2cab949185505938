/* `ibis attribute define`: the layout's own options and its modifiers. */
#include "swig/declare.h"

#include "swig/request.h"
#include "swig/vocabulary.h"

#include <string.h>

enum { MAX_NAME = 64, MAX_OUI = 0xffffff };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

void *ibis_declare_allocate(const struct ibis_declaration *declaration, size_t count, size_t size)
{
    void *memory = ibis_layout_allocate(declaration->layout, count, size);
    if (memory == NULL)
        ibis_throw_memory(declaration->interp);
    return memory;
}

/* A copy of our own, whose text never moves while we hold it. */
static struct ibis_name keep(const struct ibis_declaration *declaration, Tcl_Obj *word)
{
    Tcl_Obj *label = Tcl_NewStringObj(Tcl_GetString(word), -1);
    Tcl_ListObjAppendElement(NULL, declaration->labels, label);
    return (struct ibis_name){Tcl_GetString(label), label};
}

ibis_code ibis_declare_name(const struct ibis_declaration *declaration, Tcl_Obj *word,
                            struct ibis_name *name)
{
    *name = keep(declaration, word);
    const size_t length = strlen(name->text);
    uint64_t number = 0;
    if (length == 0 || length > MAX_NAME || strspn(name->text, NAME_CHARACTERS) != length ||
        name->text[0] == '-' || ibis_parse_number(word, &number))
        return ibis_throw_argument(declaration->interp,
                                   "bad name \"%.60s\": must be 1 to %d letters, digits, _ or -, "
                                   "and no number",
                                   name->text, MAX_NAME);
    return TCL_OK;
}

ibis_code ibis_declare_value_name(const struct ibis_declaration *declaration, Tcl_Obj *word,
                                  uint32_t width, struct ibis_name *name)
{
    *name = keep(declaration, word);
    const size_t length = strlen(name->text);
    uint64_t number = 0;
    if (length == 0 || length > MAX_NAME || strspn(name->text, NAME_CHARACTERS "./+") != length)
        return ibis_throw_argument(declaration->interp,
                                   "bad name \"%.60s\": must be 1 to %d letters, digits or _-./+",
                                   name->text, MAX_NAME);
    if (ibis_parse_number(word, &number) && number <= ibis_bits_max(width))
        return ibis_throw_argument(
            declaration->interp, "bad name \"%s\": it would be taken for that number", name->text);
    return TCL_OK;
}

ibis_code ibis_declare_number(const struct ibis_declaration *declaration, Tcl_Obj *word,
                              const char *what, uint32_t max, uint32_t *value)
{
    uint64_t number = *value;
    if (word != NULL)
        IBIS_TRY(ibis_get_number(declaration->interp, word, what, 0, max, &number));
    *value = (uint32_t)number;
    return TCL_OK;
}

ibis_code ibis_declare_reference(const struct ibis_declaration *declaration, Tcl_Obj *word,
                                 const struct ibis_field **field)
{
    const char *name = Tcl_GetString(word);
    *field = ibis_layout_field(declaration->layout, name, strlen(name), NULL, 0);
    if (*field != NULL && ibis_field_is_number(*field) && (*field)->count == 0)
        return TCL_OK;
    ibis_throw_argument(declaration->interp, "\"%.60s\" is not an integer field declared above",
                        name);
    return TCL_ERROR;
}

enum { FIELD, SET_IF, REQUIRED, DEFAULT, MIN, MAX, MODIFIER_OPTIONS };

static const struct ibis_option modifier_options[] = {
    {"-field", true}, {"-setif", true}, {"-required", false}, {"-default", true},
    {"-min", true},   {"-max", true},   {NULL, false},
};

static ibis_code declare_modifier(const struct ibis_declaration *declaration, Tcl_Obj *row,
                                  struct ibis_modifier *modifier)
{
    Tcl_Interp *interp = declaration->interp;
    Tcl_Obj **words = NULL, *given[MODIFIER_OPTIONS] = {NULL};
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, row, "a modifier", &count, &words));
    if (count < 3)
        return ibis_throw_argument(interp,
                                   "a modifier is {name SHIFT WIDTH} or {name -field FIELD}");
    IBIS_TRY(ibis_declare_name(declaration, words[0], &modifier->name));
    if (ibis_is_request_option(modifier->name.text))
        return ibis_throw_argument(interp, "-%s is an option of every request: choose another name",
                                   modifier->name.text);
    const int first_option = Tcl_GetString(words[1])[0] == '-' ? 1 : 3;
    IBIS_TRY(ibis_get_options(interp, count - first_option, words + first_option, modifier_options,
                              given));
    if (given[FIELD] != NULL) {
        IBIS_TRY(ibis_declare_reference(declaration, given[FIELD], &modifier->field));
        modifier->width = modifier->field->width;
    } else {
        IBIS_TRY(
            ibis_declare_number(declaration, words[1], "a modifier's shift", 31, &modifier->shift));
        IBIS_TRY(
            ibis_declare_number(declaration, words[2], "a modifier's width", 32, &modifier->width));
    }
    if (given[SET_IF] != NULL)
        IBIS_TRY(ibis_declare_reference(declaration, given[SET_IF], &modifier->set_if));
    modifier->required = given[REQUIRED] != NULL;
    const uint64_t most = modifier->max = ibis_bits_max(modifier->width);
    uint64_t *const bounds[] = {&modifier->preset, &modifier->min, &modifier->max};
    for (int i = DEFAULT; i <= MAX; i++)
        if (given[i] != NULL)
            IBIS_TRY(ibis_get_number(interp, given[i], modifier_options[i].name, 0, most,
                                     bounds[i - DEFAULT]));
    return TCL_OK;
}

static ibis_code declare_modifiers(const struct ibis_declaration *declaration, Tcl_Obj *list)
{
    struct ibis_layout *layout = declaration->layout;
    Tcl_Obj **rows = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(declaration->interp, list, "-modifiers", &count, &rows));
    if (count > IBIS_MAX_MODIFIERS)
        return ibis_throw_argument(declaration->interp, "more than %d modifiers",
                                   IBIS_MAX_MODIFIERS);
    layout->modifiers =
        ibis_declare_allocate(declaration, (size_t)count, sizeof *layout->modifiers);
    if (layout->modifiers == NULL)
        return TCL_ERROR;
    for (int i = 0; i < count; i++)
        IBIS_TRY(
            declare_modifier(declaration, rows[i], &layout->modifiers[layout->modifier_count++]));
    return TCL_OK;
}

static ibis_code declare_classes(const struct ibis_declaration *declaration, Tcl_Obj *list)
{
    struct ibis_layout *layout = declaration->layout;
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(declaration->interp, list, "-class", &count, &words));
    if (count < 1 || count > IBIS_MAX_LAYOUT_CLASSES)
        return ibis_throw_argument(declaration->interp, "-class takes 1 to %d classes",
                                   IBIS_MAX_LAYOUT_CLASSES);
    for (int i = 0; i < count; i++) {
        uint8_t number = 0;
        IBIS_TRY(ibis_get_class(declaration->interp, words[i], &number));
        layout->classes[layout->class_count++] =
            ibis_class_is_smp(number) ? IBIS_CLASS_SMP : number;
    }
    return TCL_OK;
}

static ibis_code declare_methods(const struct ibis_declaration *declaration, Tcl_Obj *list)
{
    bool *methods = declaration->layout->methods;
    Tcl_Obj **words = NULL;
    int count = 0;
    methods[IBIS_METHOD_GET] = methods[IBIS_METHOD_SET] = list == NULL;
    if (list != NULL)
        IBIS_TRY(ibis_get_list(declaration->interp, list, "-methods", &count, &words));
    for (int i = 0; i < count; i++) {
        uint8_t number = 0;
        IBIS_TRY(ibis_get_method(declaration->interp, words[i], &number));
        methods[number % IBIS_METHOD_RESPONSE] = true;
    }
    return TCL_OK;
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
    OPTIONS
};

static const struct ibis_option layout_options[] = {
    {"-class", true},     {"-id", true},      {"-fields", true},  {"-methods", true},
    {"-modifiers", true}, {"-size", true},    {"-version", true}, {"-oui", true},
    {"-offset", true},    {"-noread", false}, {"-summary", true}, {"-acts", false},
    {NULL, false},
};

static ibis_code declare(const struct ibis_declaration *declaration, Tcl_Obj *name,
                         Tcl_Obj *options)
{
    Tcl_Interp *interp = declaration->interp;
    struct ibis_layout *layout = declaration->layout;
    Tcl_Obj **words = NULL, *given[OPTIONS] = {NULL};
    int count = 0;
    IBIS_TRY(ibis_declare_name(declaration, name, &layout->name));
    IBIS_TRY(ibis_get_list(interp, options, "the options", &count, &words));
    IBIS_TRY(ibis_get_options(interp, count, words, layout_options, given));
    if (given[FIELDS] == NULL || (given[CLASS] == NULL) != (given[ID] == NULL))
        return ibis_throw_argument(interp, "an attribute needs -class, -id and -fields");

    uint32_t id = 0, version = 0, offset = 0;
    IBIS_TRY(ibis_declare_number(declaration, given[ID], "-id", UINT16_MAX, &id));
    IBIS_TRY(ibis_declare_number(declaration, given[VERSION], "-version", UINT8_MAX, &version));
    IBIS_TRY(ibis_declare_number(declaration, given[OFFSET], "-offset", UINT8_MAX, &offset));
    IBIS_TRY(ibis_declare_number(declaration, given[OUI], "-oui", MAX_OUI, &layout->oui));
    IBIS_TRY(ibis_declare_number(declaration, given[SIZE], "-size", IBIS_MAX_DATA, &layout->size));
    layout->id = (uint16_t)id;
    layout->version = (uint8_t)version;
    layout->data_offset = (uint8_t)offset;
    layout->no_read = given[NO_READ] != NULL;
    layout->acts = given[ACTS] != NULL;
    layout->summary = given[SUMMARY] != NULL ? keep(declaration, given[SUMMARY]).text : "";
    if (given[CLASS] != NULL)
        IBIS_TRY(declare_classes(declaration, given[CLASS]));
    IBIS_TRY(declare_methods(declaration, given[METHODS]));
    IBIS_TRY(ibis_declare_fields(declaration, given[FIELDS]));
    return given[MODIFIERS] != NULL ? declare_modifiers(declaration, given[MODIFIERS]) : TCL_OK;
}

ibis_code ibis_cmd_define(Tcl_Interp *interp, Tcl_Obj *name, Tcl_Obj *options)
{
    struct ibis_state *state = ibis_state_of(interp);
    struct ibis_declaration declaration = {interp, ibis_layout_create(), NULL};
    if (declaration.layout == NULL)
        return ibis_throw_memory(interp);
    ibis_replace(&declaration.labels, Tcl_NewObj());
    declaration.layout->built_in = !state->sealed;

    struct ibis_error error;
    ibis_code code = declare(&declaration, name, options);
    if (code == TCL_OK && !ibis_registry_add(&state->registry, declaration.layout, &error))
        code = ibis_throw(interp, &error);
    if (code == TCL_OK) {
        Tcl_ListObjAppendElement(NULL, state->labels, declaration.labels);
        Tcl_SetObjResult(interp, declaration.layout->name.label);
    } else {
        ibis_layout_destroy(declaration.layout);
        ibis_throw_argument(interp, "attribute %.64s: %s", Tcl_GetString(name),
                            Tcl_GetStringResult(interp));
    }
    ibis_replace(&declaration.labels, NULL);
    return code;
}
