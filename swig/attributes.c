#include "swig/attributes.h"

#include "swig/vocabulary.h"

#include <string.h>

const char *const ibis_type_names[] = {"integer", "hex",   "guid",   "key", "gid",
                                       "string",  "bytes", "layout", NULL};

ibis_code ibis_get_layout(Tcl_Interp *interp, Tcl_Obj *name, const struct ibis_layout **layout)
{
    struct ibis_state *state = ibis_state_of(interp);
    const char *text = Tcl_GetString(name);
    *layout = state->latest_layout;
    if (*layout == NULL || (*layout)->replaced || strcasecmp((*layout)->name.text, text) != 0)
        *layout = state->latest_layout = ibis_registry_named(&state->registry, text);
    if (*layout != NULL)
        return TCL_OK;
    ibis_throw_argument(interp, "unknown attribute \"%.60s\": `ibis help attributes` lists them",
                        text);
    unsigned offered = 0;
    for (const struct ibis_layout *other = state->registry.newest; other != NULL;
         other = other->older)
        if (!other->replaced)
            ibis_offer_name(interp, text, other->name.text, &offered);
    return TCL_ERROR;
}

void ibis_offer_name(Tcl_Interp *interp, const char *typed, const char *name, unsigned *offered)
{
    enum { SHORTEST = 3, MOST = 5 };
    if (*offered == MOST || strlen(typed) < SHORTEST || strcasestr(name, typed) == NULL)
        return;
    Tcl_AppendResult(interp, (*offered)++ == 0 ? "; try " : " or ", name, NULL);
}

void ibis_cmd_seal(Tcl_Interp *interp)
{
    struct ibis_state *state = ibis_state_of(interp);
    state->sealed = true;
}

ibis_code ibis_cmd_layout_names(Tcl_Interp *interp)
{
    Tcl_Obj *names = Tcl_NewListObj(0, NULL);
    for (const struct ibis_layout *layout = ibis_state_of(interp)->registry.newest; layout != NULL;
         layout = layout->older) {
        Tcl_Obj *const name = layout->name.label;
        if (!layout->replaced && layout->class_count > 0)
            Tcl_ListObjReplace(NULL, names, 0, 0, 1, &name);
    }
    return ibis_return(interp, names);
}

ibis_code ibis_cmd_find_layout(Tcl_Interp *interp, Tcl_Obj *mgmt_class, uint16_t id, uint32_t oui)
{
    uint8_t number = 0;
    IBIS_TRY(ibis_get_class(interp, mgmt_class, &number));
    const struct ibis_layout *layout =
        ibis_registry_find(&ibis_state_of(interp)->registry, number, id, oui);
    return ibis_return(interp, layout != NULL ? layout->name.label : Tcl_NewObj());
}

static Tcl_Obj *text_or_empty(const char *text)
{
    return Tcl_NewStringObj(text != NULL ? text : "", -1);
}

static void append(Tcl_Obj *list, Tcl_Obj *element)
{
    Tcl_ListObjAppendElement(NULL, list, element);
}

static Tcl_Obj *describe_conditions(const struct ibis_field *field)
{
    Tcl_Obj *conditions = Tcl_NewObj();
    for (size_t i = 0; i < field->condition_count; i++) {
        Tcl_Obj *values = Tcl_NewObj();
        for (size_t k = 0; k < field->conditions[i].value_count; k++)
            append(values, ibis_new_number(field->conditions[i].values[k]));
        append(conditions, text_or_empty(field->conditions[i].field.name));
        append(conditions, values);
    }
    return conditions;
}

static Tcl_Obj *describe_field(const struct ibis_field *field)
{
    Tcl_Obj *dict = Tcl_NewDictObj(), *constants = Tcl_NewObj(), *selector = Tcl_NewObj();
    for (size_t i = 0; i < field->constant_count; i++) {
        append(constants, field->constants[i].name.label);
        append(constants, ibis_new_number(field->constants[i].value));
    }
    if (field->selector.name != NULL) {
        append(selector, text_or_empty(field->selector.name));
        append(selector, ibis_new_number(field->selector_bit));
    }
    ibis_dict_put(dict, "name", field->name.label);
    ibis_dict_put(dict, "offset", ibis_new_number(field->offset));
    ibis_dict_put(dict, "width", ibis_new_number(field->width));
    ibis_dict_put(dict, "type", text_or_empty(ibis_type_names[field->type]));
    ibis_dict_put(dict, "count", ibis_new_number(field->count));
    ibis_dict_put(dict, "stride", ibis_new_number(field->stride));
    ibis_dict_put(dict, "enum", field->flags ? Tcl_NewObj() : constants);
    ibis_dict_put(dict, "flags", field->flags ? constants : Tcl_NewObj());
    ibis_dict_put(dict, "layout", field->layout != NULL ? field->layout->name.label : Tcl_NewObj());
    ibis_dict_put(dict, "when", describe_conditions(field));
    ibis_dict_put(dict, "overlay", ibis_new_number(field->overlay));
    ibis_dict_put(dict, "nochange", ibis_new_number(field->no_change));
    ibis_dict_put(dict, "hiddenby", text_or_empty(field->hidden_by.name));
    ibis_dict_put(dict, "select", selector);
    ibis_dict_put(dict, "component", ibis_new_number(field->component));
    return dict;
}

static Tcl_Obj *describe_modifier(const struct ibis_modifier *modifier)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "name", modifier->name.label);
    ibis_dict_put(dict, "shift", ibis_new_number(modifier->shift));
    ibis_dict_put(dict, "width", ibis_new_number(modifier->width));
    ibis_dict_put(dict, "field", modifier->field ? modifier->field->name.label : Tcl_NewObj());
    ibis_dict_put(dict, "required", ibis_new_number(modifier->required));
    ibis_dict_put(dict, "default", ibis_new_number(modifier->preset));
    ibis_dict_put(dict, "min", ibis_new_number(modifier->min));
    ibis_dict_put(dict, "max", ibis_new_number(modifier->max));
    ibis_dict_put(dict, "setif", modifier->set_if ? modifier->set_if->name.label : Tcl_NewObj());
    return dict;
}

ibis_code ibis_cmd_layout(Tcl_Interp *interp, Tcl_Obj *name)
{
    const struct ibis_layout *layout = NULL;
    IBIS_TRY(ibis_get_layout(interp, name, &layout));
    Tcl_Obj *classes = Tcl_NewObj(), *methods = Tcl_NewObj();
    Tcl_Obj *modifiers = Tcl_NewObj(), *fields = Tcl_NewObj();
    for (size_t i = 0; i < layout->class_count; i++)
        append(classes, ibis_new_number(layout->classes[i]));
    for (size_t method = 0; method < IBIS_METHOD_RESPONSE; method++)
        if (layout->methods[method])
            append(methods, ibis_new_method((uint8_t)method));
    for (size_t i = 0; i < layout->modifier_count; i++)
        append(modifiers, describe_modifier(&layout->modifiers[i]));
    for (size_t i = 0; i < layout->field_count; i++)
        append(fields, describe_field(&layout->fields[i]));

    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "name", layout->name.label);
    ibis_dict_put(dict, "classes", classes);
    ibis_dict_put(dict, "id", ibis_new_number(layout->id));
    ibis_dict_put(dict, "version", ibis_new_number(layout->version));
    ibis_dict_put(dict, "oui", ibis_new_number(layout->oui));
    ibis_dict_put(dict, "offset", ibis_new_number(layout->data_offset));
    ibis_dict_put(dict, "size", ibis_new_number(layout->size));
    ibis_dict_put(dict, "methods", methods);
    ibis_dict_put(dict, "summary", text_or_empty(layout->summary));
    ibis_dict_put(dict, "modifiers", modifiers);
    ibis_dict_put(dict, "fields", fields);
    ibis_dict_put(dict, "acts", ibis_new_number(layout->acts));
    return ibis_return(interp, dict);
}
