#include "swig/vocabulary.h"

struct word {
    const char *name;
    uint8_t number;
};

/* The first name of a number is the one shown; the others are the specification's. */
static const struct word classes[] = {
    {"SMP", 0x01},    {"SA", 0x03},      {"Perf", 0x04},    {"BM", 0x05},
    {"DevMgt", 0x06}, {"CM", 0x07},      {"CC", 0x21},      {"Subn", 0x01},
    {"PM", 0x04},     {"SubnAdm", 0x03}, {"PerfMgt", 0x04}, {NULL, 0},
};

static const struct word methods[] = {
    {"Get", 0x01},          {"Set", 0x02},          {"Send", 0x03},       {"Trap", 0x05},
    {"Report", 0x06},       {"TrapRepress", 0x07},  {"GetTable", 0x12},   {"GetTraceTable", 0x13},
    {"GetMulti", 0x14},     {"Delete", 0x15},       {"GetResp", 0x81},    {"ReportResp", 0x86},
    {"GetTableResp", 0x92}, {"GetMultiResp", 0x94}, {"DeleteResp", 0x95}, {NULL, 0},
};

static ibis_code get_numbered(Tcl_Interp *interp, Tcl_Obj *object, const char *what,
                              const struct word *table, uint8_t *number)
{
    uint64_t value = 0;
    int index = 0;
    if (ibis_parse_number(object, &value)) {
        IBIS_TRY(ibis_get_number(interp, object, what, 0, UINT8_MAX, &value));
    } else if (ibis_get_word(interp, object, what, table, sizeof *table, &index) == TCL_OK) {
        value = table[index].number;
    } else {
        Tcl_AppendResult(interp, ", or a number", NULL);
        return TCL_ERROR;
    }
    *number = (uint8_t)value;
    return TCL_OK;
}

static Tcl_Obj *new_numbered(const struct word *table, uint8_t number)
{
    while (table->name != NULL && table->number != number)
        table++;
    return table->name != NULL ? Tcl_NewStringObj(table->name, -1) : ibis_new_number(number);
}

ibis_code ibis_get_class(Tcl_Interp *interp, Tcl_Obj *object, uint8_t *mgmt_class)
{
    return get_numbered(interp, object, "class", classes, mgmt_class);
}

ibis_code ibis_get_method(Tcl_Interp *interp, Tcl_Obj *object, uint8_t *method)
{
    return get_numbered(interp, object, "method", methods, method);
}

Tcl_Obj *ibis_new_class(uint8_t mgmt_class)
{
    return new_numbered(classes, ibis_class_is_smp(mgmt_class) ? IBIS_CLASS_SMP : mgmt_class);
}

Tcl_Obj *ibis_new_method(uint8_t method)
{
    return new_numbered(methods, method);
}

enum { DEFAULT_HOP_LIMIT = 64 };

static const struct part {
    const char *key, *option;
    uint32_t max; /* 0: not a number */
} address_parts[IBIS_PART_COUNT + 1] = {
    [IBIS_PART_LID] = {"lid", "-lid", IBIS_PERMISSIVE_LID},
    [IBIS_PART_DR] = {"dr", "-dr", 0},
    [IBIS_PART_QP] = {"qp", "-qp", 0xffffff},
    [IBIS_PART_QKEY] = {"qkey", "-qkey", UINT32_MAX},
    [IBIS_PART_PKEY] = {"pkey", "-pkey", UINT16_MAX},
    [IBIS_PART_SL] = {"sl", "-sl", 15},
    [IBIS_PART_PATH_BITS] = {"pathbits", "-pathbits", 127},
    [IBIS_PART_GID] = {"gid", "-gid", 0},
    [IBIS_PART_GID_INDEX] = {"gidindex", "-gidindex", UINT8_MAX},
    [IBIS_PART_HOP_LIMIT] = {"hoplimit", "-hoplimit", UINT8_MAX},
    [IBIS_PART_TRAFFIC_CLASS] = {"tclass", "-tclass", UINT8_MAX},
    [IBIS_PART_FLOW_LABEL] = {"flowlabel", "-flowlabel", 0xfffff},
};

ibis_code ibis_get_address_parts(Tcl_Interp *interp, Tcl_Obj *const parts[], bool any_lid,
                                 struct ibis_address *address)
{
    uint64_t numbers[IBIS_PART_COUNT] = {[IBIS_PART_HOP_LIMIT] = DEFAULT_HOP_LIMIT};
    for (size_t i = 0; i < IBIS_PART_COUNT; i++) {
        if (parts[i] == NULL)
            continue;
        const struct part *part = &address_parts[i];
        const bool unicast = i == IBIS_PART_LID && !any_lid;
        if (i > IBIS_PART_GID && parts[IBIS_PART_GID] == NULL)
            return ibis_throw_argument(interp, "%s is part of a GRH, and needs -gid", part->option);
        if (part->max != 0)
            IBIS_TRY(ibis_get_number(interp, parts[i], part->option, unicast ? 1 : 0,
                                     unicast ? IBIS_MAX_UNICAST_LID : part->max, &numbers[i]));
    }
    *address = (struct ibis_address){
        .lid = (uint16_t)numbers[IBIS_PART_LID],
        .qp = (uint32_t)numbers[IBIS_PART_QP],
        .qkey = (uint32_t)numbers[IBIS_PART_QKEY],
        .pkey = (uint16_t)numbers[IBIS_PART_PKEY],
        .sl = (uint8_t)numbers[IBIS_PART_SL],
        .path_bits = (uint8_t)numbers[IBIS_PART_PATH_BITS],
    };
    if (parts[IBIS_PART_GID] != NULL) {
        address->grh = (struct ibis_grh){
            .present = true,
            .gid_index = (uint8_t)numbers[IBIS_PART_GID_INDEX],
            .hop_limit = (uint8_t)numbers[IBIS_PART_HOP_LIMIT],
            .traffic_class = (uint8_t)numbers[IBIS_PART_TRAFFIC_CLASS],
            .flow_label = (uint32_t)numbers[IBIS_PART_FLOW_LABEL],
        };
        IBIS_TRY(ibis_get_gid(interp, parts[IBIS_PART_GID], "-gid", address->grh.gid));
    }
    if (parts[IBIS_PART_DR] != NULL) {
        IBIS_TRY(ibis_get_route(interp, parts[IBIS_PART_DR], &address->route));
        /* No hops from a LID is that LID. */
        address->directed = address->lid == 0 || address->route.hops > 0;
    }
    return TCL_OK;
}

ibis_code ibis_get_address(Tcl_Interp *interp, Tcl_Obj *dict, struct ibis_address *address)
{
    Tcl_Obj *parts[IBIS_PART_COUNT] = {NULL}, **words = NULL;
    int count = 0, index = 0;
    IBIS_TRY(ibis_get_pairs(interp, dict, "an address", &count, &words));
    for (int i = 0; i < count; i += 2) {
        IBIS_TRY(ibis_get_word(interp, words[i], "part of an address", address_parts,
                               sizeof *address_parts, &index));
        parts[index] = words[i + 1];
    }
    return ibis_get_address_parts(interp, parts, true, address);
}

Tcl_Obj *ibis_new_address(const struct ibis_address *address)
{
    const struct ibis_grh *grh = &address->grh;
    const uint32_t numbers[IBIS_PART_COUNT] = {
        [IBIS_PART_LID] = address->lid,
        [IBIS_PART_QP] = address->qp,
        [IBIS_PART_QKEY] = address->qkey,
        [IBIS_PART_PKEY] = address->pkey,
        [IBIS_PART_SL] = address->sl,
        [IBIS_PART_PATH_BITS] = address->path_bits,
        [IBIS_PART_GID_INDEX] = grh->gid_index,
        [IBIS_PART_HOP_LIMIT] = grh->hop_limit,
        [IBIS_PART_TRAFFIC_CLASS] = grh->traffic_class,
        [IBIS_PART_FLOW_LABEL] = grh->flow_label,
    };
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (size_t i = 0; i < (grh->present ? IBIS_PART_COUNT : IBIS_PART_GID); i++) {
        const char *key = address_parts[i].key;
        if (i == IBIS_PART_GID)
            ibis_dict_put(dict, key, ibis_new_gid(grh->gid));
        else if (i == IBIS_PART_DR && address->directed)
            ibis_dict_put(dict, key, ibis_new_route(&address->route));
        else if (numbers[i] != 0 || i > IBIS_PART_GID || (i == IBIS_PART_LID && !address->directed))
            ibis_dict_put(dict, key, ibis_new_number(numbers[i]));
    }
    return dict;
}

ibis_code ibis_cmd_class(Tcl_Interp *interp, Tcl_Obj *word)
{
    uint8_t number = 0;
    IBIS_TRY(ibis_get_class(interp, word, &number));
    const struct ibis_class *facts = ibis_class_of(number);
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "number", ibis_new_number(number));
    ibis_dict_put(dict, "name", ibis_new_class(number));
    ibis_dict_put(dict, "version", ibis_new_number(facts->version));
    ibis_dict_put(dict, "offset", ibis_new_number(facts->data_offset));
    ibis_dict_put(dict, "size", ibis_new_number(facts->data_size));
    ibis_dict_put(dict, "keyoffset", ibis_new_number(facts->key_offset));
    ibis_dict_put(dict, "rmpp", ibis_new_number(facts->rmpp));
    ibis_dict_put(dict, "oui", ibis_new_number(facts->has_oui));
    return ibis_return(interp, dict);
}

ibis_code ibis_cmd_method(Tcl_Interp *interp, Tcl_Obj *word)
{
    uint8_t number = 0;
    IBIS_TRY(ibis_get_method(interp, word, &number));
    Tcl_Obj *const both[] = {ibis_new_number(number), ibis_new_method(number)};
    return ibis_return(interp, Tcl_NewListObj(2, both));
}

ibis_code ibis_cmd_status_text(Tcl_Interp *interp, uint8_t mgmt_class, uint16_t status)
{
    return ibis_return(interp, Tcl_NewStringObj(ibis_status_text(mgmt_class, status), -1));
}
