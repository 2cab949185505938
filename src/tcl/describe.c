/* Layouts, classes and local ports as dicts. */
#include "tcl/commands.h"

#include "fabric/subject.h"
#include "mad/spelling.h"
#include "transport/choice.h"
#include "transport/umad.h"

#include <stdlib.h>

static Tcl_Obj *name_or_number(const char *name, uint8_t number)
{
    return name != NULL ? ibis_new_string(name) : ibis_new_number(number);
}

static Tcl_Obj *names_of(Tcl_Interp *interp, bool registers)
{
    struct ibis_state *state = ibis_state_of(interp);
    Tcl_Obj *names = Tcl_NewObj();
    for (const struct ibis_layout *layout = state->registry.newest; layout != NULL;
         layout = layout->older) {
        Tcl_Obj *const name = ibis_label(state, layout->name);
        if (!layout->replaced && (registers ? layout->is_register : layout->class_count > 0))
            Tcl_ListObjReplace(NULL, names, 0, 0, 1, &name);
    }
    return names;
}

Tcl_Obj *ibis_cmd_layout_names(Tcl_Interp *interp)
{
    return names_of(interp, false);
}

Tcl_Obj *ibis_cmd_register_names(Tcl_Interp *interp)
{
    return names_of(interp, true);
}

static Tcl_Obj *describe_conditions(const struct ibis_field *field)
{
    Tcl_Obj *conditions = Tcl_NewObj();
    for (size_t i = 0; i < field->condition_count; i++) {
        Tcl_Obj *values = Tcl_NewObj();
        for (size_t k = 0; k < field->conditions[i].value_count; k++)
            ibis_append(values, ibis_new_number(field->conditions[i].values[k]));
        ibis_append(conditions, ibis_new_string(field->conditions[i].field.name));
        ibis_append(conditions, values);
    }
    return conditions;
}

static Tcl_Obj *describe_valid(const struct ibis_valid *valid)
{
    Tcl_Obj *list = Tcl_NewObj();
    if (valid->max != 0) {
        ibis_append(list, ibis_new_number(valid->min));
        ibis_append(list, ibis_new_number(valid->max));
        ibis_append(list, ibis_new_number(valid->stand_in));
    }
    return list;
}

static Tcl_Obj *describe_field(const struct ibis_field *field)
{
    Tcl_Obj *dict = Tcl_NewDictObj(), *constants = Tcl_NewObj(), *selector = Tcl_NewObj();
    for (size_t i = 0; i < field->constant_count; i++) {
        ibis_append(constants, ibis_new_string(field->constants[i].name.text));
        ibis_append(constants, ibis_new_number(field->constants[i].value));
    }
    if (field->selector.name != NULL) {
        ibis_append(selector, ibis_new_string(field->selector.name));
        ibis_append(selector, ibis_new_number(field->selector_bit));
    }
    ibis_dict_put(dict, "name", ibis_new_string(field->name.text));
    ibis_dict_put(dict, "offset", ibis_new_number(field->offset));
    ibis_dict_put(dict, "width", ibis_new_number(field->width));
    ibis_dict_put(dict, "type", ibis_new_string(ibis_type_names[field->type]));
    ibis_dict_put(dict, "count", ibis_new_number(field->count));
    ibis_dict_put(dict, "stride", ibis_new_number(field->stride));
    ibis_dict_put(dict, "enum", field->flags ? Tcl_NewObj() : constants);
    ibis_dict_put(dict, "flags", field->flags ? constants : Tcl_NewObj());
    ibis_dict_put(dict, "layout",
                  field->layout != NULL ? ibis_new_string(field->layout->name.text) : Tcl_NewObj());
    ibis_dict_put(dict, "when", describe_conditions(field));
    ibis_dict_put(dict, "overlay", ibis_new_number(field->overlay));
    ibis_dict_put(dict, "nochange", ibis_new_number(field->no_change));
    ibis_dict_put(dict, "hiddenby", ibis_new_string(field->hidden_by.name));
    ibis_dict_put(dict, "select", selector);
    ibis_dict_put(dict, "component", ibis_new_number(field->component));
    ibis_dict_put(dict, "readonly", ibis_new_number(field->read_only));
    ibis_dict_put(dict, "valid", describe_valid(&field->valid));
    return dict;
}

static Tcl_Obj *describe_modifier(const struct ibis_modifier *modifier)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "name", ibis_new_string(modifier->name.text));
    ibis_dict_put(dict, "shift", ibis_new_number(modifier->shift));
    ibis_dict_put(dict, "width", ibis_new_number(modifier->width));
    ibis_dict_put(dict, "field",
                  modifier->field ? ibis_new_string(modifier->field->name.text) : Tcl_NewObj());
    ibis_dict_put(dict, "required", ibis_new_number(modifier->required));
    ibis_dict_put(dict, "default", ibis_new_number(modifier->preset));
    ibis_dict_put(dict, "min", ibis_new_number(modifier->min));
    ibis_dict_put(dict, "max", ibis_new_number(modifier->max));
    ibis_dict_put(dict, "setif",
                  modifier->set_if ? ibis_new_string(modifier->set_if->name.text) : Tcl_NewObj());
    return dict;
}

Tcl_Obj *ibis_cmd_layout(const struct ibis_layout *layout)
{
    Tcl_Obj *classes = Tcl_NewObj(), *methods = Tcl_NewObj();
    Tcl_Obj *modifiers = Tcl_NewObj(), *fields = Tcl_NewObj();
    for (size_t i = 0; i < layout->class_count; i++)
        ibis_append(classes, ibis_new_number(layout->classes[i]));
    for (size_t method = 0; method < IBIS_METHOD_RESPONSE; method++)
        if (layout->methods[method])
            ibis_append(methods,
                        name_or_number(ibis_method_name((uint8_t)method), (uint8_t)method));
    for (size_t i = 0; i < layout->modifier_count; i++)
        ibis_append(modifiers, describe_modifier(&layout->modifiers[i]));
    for (size_t i = 0; i < layout->field_count; i++)
        ibis_append(fields, describe_field(&layout->fields[i]));

    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "name", ibis_new_string(layout->name.text));
    ibis_dict_put(dict, "classes", classes);
    ibis_dict_put(dict, "id", ibis_new_number(layout->id));
    ibis_dict_put(dict, "version", ibis_new_number(layout->version));
    ibis_dict_put(dict, "oui", ibis_new_number(layout->oui));
    ibis_dict_put(dict, "offset", ibis_new_number(layout->data_offset));
    ibis_dict_put(dict, "size", ibis_new_number(layout->size));
    ibis_dict_put(dict, "methods", methods);
    ibis_dict_put(dict, "summary", ibis_new_string(layout->summary));
    ibis_dict_put(dict, "modifiers", modifiers);
    ibis_dict_put(dict, "fields", fields);
    ibis_dict_put(dict, "acts", ibis_new_number(layout->acts));
    ibis_dict_put(dict, "noread", ibis_new_number(layout->no_read));
    ibis_dict_put(dict, "builtin", ibis_new_number(layout->built_in));
    ibis_dict_put(dict, "instances", ibis_new_number(ibis_layout_instances(layout)));
    ibis_dict_put(dict, "declared", ibis_new_number(!layout->built_in));
    if (layout->is_register)
        ibis_dict_put(dict, "register", ibis_new_number(layout->id));
    return dict;
}

Tcl_Obj *ibis_cmd_capabilities(void)
{
    Tcl_Obj *list = Tcl_NewObj();
    for (const struct ibis_capability *row = ibis_capabilities; row->name != NULL; row++) {
        ibis_append(list, ibis_new_string(row->owner));
        ibis_append(list, ibis_new_string(row->field));
        ibis_append(list, ibis_new_string(row->name));
        ibis_append(list, ibis_new_number(row->bit));
    }
    return list;
}

ibis_code ibis_cmd_class(Tcl_Interp *interp, const char *word)
{
    uint8_t number = 0;
    struct ibis_error error;
    if (!ibis_read_class(word, &number, &error))
        return ibis_throw(interp, &error);
    const struct ibis_class *facts = ibis_class_of(number);
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "number", ibis_new_number(number));
    ibis_dict_put(dict, "name", name_or_number(ibis_class_name(number), number));
    ibis_dict_put(dict, "version", ibis_new_number(facts->version));
    ibis_dict_put(dict, "offset", ibis_new_number(facts->data_offset));
    ibis_dict_put(dict, "size", ibis_new_number(facts->data_size));
    ibis_dict_put(dict, "keyoffset", ibis_new_number(facts->key_offset));
    ibis_dict_put(dict, "rmpp", ibis_new_number(facts->rmpp));
    ibis_dict_put(dict, "oui", ibis_new_number(facts->has_oui));
    return ibis_return(interp, dict);
}

ibis_code ibis_cmd_method(Tcl_Interp *interp, const char *word)
{
    uint8_t number = 0;
    struct ibis_error error;
    if (!ibis_read_method(word, &number, &error))
        return ibis_throw(interp, &error);
    Tcl_Obj *const both[] = {ibis_new_number(number),
                             name_or_number(ibis_method_name(number), number)};
    return ibis_return(interp, Tcl_NewListObj(2, both));
}

static Tcl_Obj *describe_port(const struct ibis_local_port *local)
{
    const char *layer = local->errnum != 0 ? "" : local->infiniband ? "InfiniBand" : "Ethernet";
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "ca", ibis_new_text((const uint8_t *)local->ca, sizeof local->ca));
    ibis_dict_put(dict, "port", ibis_new_number(local->number));
    ibis_dict_put(dict, "guid", ibis_new_guid(local->guid));
    ibis_dict_put(dict, "lid", ibis_new_number(local->lid));
    ibis_dict_put(dict, "lmc", ibis_new_number(local->lmc));
    ibis_dict_put(dict, "smlid", ibis_new_number(local->sm_lid));
    ibis_dict_put(dict, "smsl", ibis_new_number(local->sm_sl));
    ibis_dict_put(dict, "prefix", ibis_new_guid(local->gid_prefix));
    ibis_dict_put(dict, "state", ibis_new_number(local->state));
    ibis_dict_put(dict, "physical", ibis_new_number(local->physical_state));
    ibis_dict_put(dict, "linklayer", ibis_new_string(layer));
    ibis_dict_put(dict, "problem", ibis_new_string(ibis_port_problem(local)));
    return dict;
}

ibis_code ibis_cmd_local_ports(Tcl_Interp *interp)
{
    struct ibis_port_list list;
    struct ibis_error error;
    if (!ibis_umad_list(&list, &error))
        return ibis_throw(interp, &error);
    Tcl_Obj *ports = Tcl_NewObj();
    for (size_t i = 0; i < list.count; i++)
        ibis_append(ports, describe_port(&list.ports[i]));
    free(list.ports);
    return ibis_return(interp, ports);
}

Tcl_Obj *ibis_cmd_port_info(const struct ibis_port *port)
{
    return describe_port(&ibis_port_transport(port)->local);
}

ibis_code ibis_cmd_number(Tcl_Interp *interp, const char *what, Tcl_Obj *value, uint64_t min,
                          uint64_t max)
{
    uint64_t number = 0;
    IBIS_TRY(ibis_get_number(interp, value, what, min, max, &number));
    return ibis_return(interp, ibis_new_number(number));
}

uint32_t ibis_cmd_slips(const char *typed, const char *name, uint32_t limit)
{
    enum { MOST = 3 };
    return ibis_slips(typed, name, limit < MOST ? limit : MOST);
}

ibis_code ibis_cmd_route(Tcl_Interp *interp, const char *text)
{
    struct ibis_route route;
    struct ibis_error error;
    return ibis_route_parse(text, &route, &error) ? ibis_return(interp, ibis_new_route(&route))
                                                  : ibis_throw(interp, &error);
}
