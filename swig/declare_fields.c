/* `ibis attribute define`: the rows of -fields. */
#include "swig/codec.h"
#include "swig/declare.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

enum { MAX_BITS = UINT16_MAX, MAX_CONSTANTS = 1024, MAX_CONDITIONS = 8 };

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
    OPTIONS,
};

static const struct ibis_option options[] = {
    {"-type", true},      {"-enum", true},           {"-flags", true},         {"-count", true},
    {"-stride", true},    {"-layout", true},         {"-include", false},      {"-when", true},
    {"-overlay", false},  {"-nochange", false},      {"-hiddenby", true},      {"-select", true},
    {"-component", true}, {"-componenteach", false}, {"-componentspan", true}, {"-valid", true},
    {NULL, false},
};

struct row {
    Tcl_Obj *name, *offset, *width, *given[OPTIONS];
    const struct ibis_layout *included;
    struct ibis_field *field; /* NULL for a reserved or including row */
};

static ibis_code read_row(const struct ibis_declaration *declaration, Tcl_Obj *list,
                          struct row *row)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(declaration->interp, list, "a field", &count, &words));
    if (count < 3) {
        ibis_throw_argument(declaration->interp,
                            "a field is {Name OFFSET WIDTH ?option ...?}, not \"%.60s\"",
                            Tcl_GetString(list));
        return TCL_ERROR;
    }
    *row = (struct row){words[0], words[1], words[2], .included = NULL};
    IBIS_TRY(ibis_get_options(declaration->interp, count - 3, words + 3, options, row->given));
    if (row->given[INCLUDE] != NULL)
        return ibis_get_layout(declaration->interp, row->name, &row->included);
    return TCL_OK;
}

static ibis_code find_sibling(const struct ibis_declaration *declaration, Tcl_Obj *name,
                              const struct ibis_field *field, struct ibis_sibling *sibling,
                              const struct ibis_field **other)
{
    IBIS_TRY(ibis_declare_reference(declaration, name, other));
    *sibling = (struct ibis_sibling){
        (*other)->name.text, (int32_t)(*other)->offset - (int32_t)field->offset, (*other)->width};
    return TCL_OK;
}

static ibis_code declare_constants(const struct ibis_declaration *declaration, Tcl_Obj *list,
                                   struct ibis_field *field)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_pairs(declaration->interp, list, "-enum or -flags", &count, &words));
    if (count / 2 > MAX_CONSTANTS)
        return ibis_throw_argument(declaration->interp, "more than %d named values", MAX_CONSTANTS);
    struct ibis_constant *constant =
        ibis_declare_allocate(declaration, (size_t)count / 2, sizeof *constant);
    if (constant == NULL)
        return TCL_ERROR;
    field->constants = constant;
    field->constant_count = (size_t)count / 2;
    for (int i = 0; i < count; i += 2, constant++) {
        IBIS_TRY(ibis_declare_value_name(declaration, words[i], field->width, &constant->name));
        IBIS_TRY(ibis_get_number(declaration->interp, words[i + 1], constant->name.text, 0,
                                 UINT64_MAX, &constant->value));
    }
    return TCL_OK;
}

static ibis_code declare_conditions(const struct ibis_declaration *declaration, Tcl_Obj *list,
                                    struct ibis_field *field)
{
    Tcl_Obj **words = NULL, **items = NULL;
    int count = 0, item_count = 0;
    IBIS_TRY(ibis_get_pairs(declaration->interp, list, "-when", &count, &words));
    if (count / 2 > MAX_CONDITIONS)
        return ibis_throw_argument(declaration->interp, "more than %d conditions", MAX_CONDITIONS);
    struct ibis_condition *condition =
        ibis_declare_allocate(declaration, (size_t)count / 2, sizeof *condition);
    if (condition == NULL)
        return TCL_ERROR;
    field->conditions = condition;
    field->condition_count = (size_t)count / 2;
    for (int i = 0; i < count; i += 2, condition++) {
        const struct ibis_field *other = NULL;
        IBIS_TRY(find_sibling(declaration, words[i], field, &condition->field, &other));
        IBIS_TRY(ibis_get_list(declaration->interp, words[i + 1], "-when", &item_count, &items));
        if (item_count > MAX_CONSTANTS)
            return ibis_throw_argument(declaration->interp, "more than %d values", MAX_CONSTANTS);
        uint64_t *values = ibis_declare_allocate(declaration, (size_t)item_count, sizeof *values);
        if (values == NULL)
            return TCL_ERROR;
        condition->values = values;
        condition->value_count = (size_t)item_count;
        for (int k = 0; k < item_count; k++)
            IBIS_TRY(ibis_get_field_number(declaration->interp, other, items[k], &values[k]));
    }
    return TCL_OK;
}

static ibis_code declare_type(const struct ibis_declaration *declaration, Tcl_Obj *const given[],
                              struct ibis_field *field)
{
    int type = IBIS_TYPE_INTEGER;
    if (given[TYPE] != NULL)
        IBIS_TRY(ibis_get_word(declaration->interp, given[TYPE], "type", ibis_type_names,
                               sizeof *ibis_type_names, &type));
    if (given[LAYOUT] != NULL)
        IBIS_TRY(ibis_get_layout(declaration->interp, given[LAYOUT], &field->layout));
    else if (type == IBIS_TYPE_LAYOUT)
        return ibis_throw_argument(declaration->interp, "-layout is missing");
    field->type = field->layout != NULL ? IBIS_TYPE_LAYOUT : (enum ibis_type)type;
    field->flags = given[FLAGS] != NULL;
    if (field->flags && given[ENUM] != NULL)
        return ibis_throw_argument(declaration->interp, "-enum and -flags exclude each other");
    Tcl_Obj *constants = given[field->flags ? FLAGS : ENUM];
    return constants != NULL ? declare_constants(declaration, constants, field) : TCL_OK;
}

static ibis_code declare_valid(const struct ibis_declaration *declaration, Tcl_Obj *list,
                               struct ibis_field *field)
{
    Tcl_Interp *interp = declaration->interp;
    Tcl_Obj **words = NULL;
    int count = 0;
    struct ibis_valid *valid = &field->valid;
    IBIS_TRY(ibis_get_list(interp, list, "-valid", &count, &words));
    if (count != 3)
        return ibis_throw_argument(interp, "-valid takes {MIN MAX STAND-IN}");
    IBIS_TRY(ibis_get_number(interp, words[1], "MAX", 1, ibis_bits_max(field->width), &valid->max));
    IBIS_TRY(ibis_get_number(interp, words[0], "MIN", 0, valid->max, &valid->min));
    return ibis_get_number(interp, words[2], "STAND-IN", valid->min, valid->max, &valid->stand_in);
}

static ibis_code include(const struct ibis_declaration *declaration, const struct row *row,
                         const struct ibis_field *place)
{
    struct ibis_layout *layout = declaration->layout;
    if (8 * row->included->size > place->width)
        return ibis_throw_argument(declaration->interp, "it is narrower than the layout");
    for (size_t i = 0; i < row->included->field_count; i++) {
        struct ibis_field *field = &layout->fields[layout->field_count++];
        *field = row->included->fields[i];
        field->offset += place->offset;
        field->component += place->component;
    }
    return TCL_OK;
}

/* `component` is the next free bit of the component mask. */
static ibis_code declare_row(const struct ibis_declaration *declaration, struct row *row,
                             uint32_t *component)
{
    Tcl_Obj *const *given = row->given;
    struct ibis_field field = {.component = *component,
                               .component_span = 1,
                               .component_each = given[COMPONENT_EACH] != NULL,
                               .overlay = given[OVERLAY] != NULL,
                               .no_change = given[NO_CHANGE] != NULL};
    IBIS_TRY(ibis_declare_number(declaration, row->offset, "the offset", MAX_BITS, &field.offset));
    IBIS_TRY(ibis_declare_number(declaration, row->width, "the width", MAX_BITS, &field.width));
    field.stride = field.width;
    IBIS_TRY(ibis_declare_number(declaration, given[COUNT], "-count", MAX_BITS, &field.count));
    IBIS_TRY(ibis_declare_number(declaration, given[STRIDE], "-stride", MAX_BITS, &field.stride));
    IBIS_TRY(ibis_declare_number(declaration, given[COMPONENT], "-component", MAX_BITS,
                                 &field.component));
    IBIS_TRY(ibis_declare_number(declaration, given[COMPONENT_SPAN], "-componentspan",
                                 IBIS_NO_COMPONENT, &field.component_span));
    *component = field.component + (row->included != NULL  ? row->included->component_count
                                    : field.component_each ? ibis_field_entries(&field)
                                                           : field.component_span);
    struct ibis_layout *layout = declaration->layout;
    layout->component_count = MAX(layout->component_count, *component);
    if (row->included != NULL)
        return include(declaration, row, &field);
    if (strcasecmp(Tcl_GetString(row->name), "reserved") == 0)
        return TCL_OK;

    IBIS_TRY(ibis_declare_name(declaration, row->name, &field.name));
    IBIS_TRY(declare_type(declaration, given, &field));
    if (given[WHEN] != NULL)
        IBIS_TRY(declare_conditions(declaration, given[WHEN], &field));
    if (given[VALID] != NULL)
        IBIS_TRY(declare_valid(declaration, given[VALID], &field));
    row->field = &layout->fields[layout->field_count++];
    *row->field = field;
    return TCL_OK;
}

/* Once all fields are known, since these may name one further down. */
static ibis_code link_row(const struct ibis_declaration *declaration, const struct row *row)
{
    struct ibis_field *field = row->field;
    const struct ibis_field *other = NULL;
    if (field != NULL && row->given[HIDDEN_BY] != NULL)
        IBIS_TRY(
            find_sibling(declaration, row->given[HIDDEN_BY], field, &field->hidden_by, &other));
    if (field == NULL || row->given[SELECT] == NULL)
        return TCL_OK;
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(declaration->interp, row->given[SELECT], "-select", &count, &words));
    if (count != 2)
        return ibis_throw_argument(declaration->interp, "-select takes {FIELD BIT}");
    IBIS_TRY(find_sibling(declaration, words[0], field, &field->selector, &other));
    return ibis_declare_number(declaration, words[1], "the selector's bit", 63,
                               &field->selector_bit);
}

static ibis_code blame(const struct ibis_declaration *declaration, const struct row *row)
{
    if (row->name != NULL)
        ibis_throw_argument(declaration->interp, "field %.64s: %s", Tcl_GetString(row->name),
                            Tcl_GetStringResult(declaration->interp));
    return TCL_ERROR;
}

static ibis_code declare_rows(const struct ibis_declaration *declaration, Tcl_Obj *const lists[],
                              struct row *rows, size_t count)
{
    struct ibis_layout *layout = declaration->layout;
    size_t fields = 0;
    for (size_t i = 0; i < count; i++) {
        if (read_row(declaration, lists[i], &rows[i]) != TCL_OK)
            return blame(declaration, &rows[i]);
        fields += rows[i].included != NULL ? rows[i].included->field_count : 1;
    }
    if (fields > IBIS_MAX_FIELDS)
        return ibis_throw_argument(declaration->interp, "more than %d fields", IBIS_MAX_FIELDS);
    layout->fields = ibis_declare_allocate(declaration, fields, sizeof *layout->fields);
    if (layout->fields == NULL)
        return TCL_ERROR;
    uint32_t component = 0;
    for (size_t i = 0; i < count; i++)
        if (declare_row(declaration, &rows[i], &component) != TCL_OK)
            return blame(declaration, &rows[i]);
    for (size_t i = 0; i < count; i++)
        if (link_row(declaration, &rows[i]) != TCL_OK)
            return blame(declaration, &rows[i]);
    return TCL_OK;
}

ibis_code ibis_declare_fields(const struct ibis_declaration *declaration, Tcl_Obj *list)
{
    Tcl_Obj **lists = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(declaration->interp, list, "-fields", &count, &lists));
    if (count > IBIS_MAX_FIELDS)
        return ibis_throw_argument(declaration->interp, "more than %d fields", IBIS_MAX_FIELDS);
    struct row *rows = calloc((size_t)count + 1, sizeof *rows);
    if (rows == NULL)
        return ibis_throw_memory(declaration->interp);
    const ibis_code code = declare_rows(declaration, lists, rows, (size_t)count);
    free(rows);
    return code;
}
