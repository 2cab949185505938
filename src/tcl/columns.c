/* One value of many ports at once, so that a script needs no dict for each. */
#include "tcl/cells.h"

#include "fabric/subject.h"
#include "mad/codec.h"
#include "tcl/decode.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum aspect { BYTES, TIME, CAUSE, FIELDS, CELL };

struct column {
    struct cells cells;
    bool of_peer;
    enum aspect aspect;
    enum cell_key key;
    struct ibis_subject subject;
    uint32_t modifier;
    Tcl_Obj *selection;             /* one field, or NULL */
    const struct ibis_field *field; /* that field, if it is whole and every reading has it */
    struct ibis_decoding how;
    const struct ibis_node_port *holder; /* of the latest cell; a switch's ports may share one */
};

static bool find_subject(struct column *column, const char *name, struct ibis_error *error)
{
    if (ibis_subject_named(&column->how.state->registry, name, &column->subject, error))
        return true;
    ibis_subject_bare(name, &column->subject);
    if (column->aspect != FIELDS && ibis_store_holds(column->cells.fabric, name))
        return true;
    return ibis_fail_within(error, "no such column, and ");
}

static bool choose_field(struct column *column, const char *name, struct ibis_error *error)
{
    int32_t entry = 0;
    const struct ibis_field *field =
        ibis_read_field_name(column->subject.layout, name, NULL, 0, &entry, error);
    if (field == NULL)
        return false;
    if (entry == IBIS_WHOLE_FIELD && field->condition_count == 0)
        column->field = field;
    Tcl_Obj *word = Tcl_NewStringObj(name, -1);
    ibis_replace(&column->selection, Tcl_NewListObj(1, &word));
    return true;
}

static bool read_column(struct column *column, const char *name, const char *modifier,
                        struct ibis_error *error)
{
    static const char *const aspects[] = {"@bytes", "@time", "@cause", NULL};
    column->of_peer = strncmp(name, "peer.", strlen("peer.")) == 0;
    name += column->of_peer ? strlen("peer.") : 0;
    int index = ibis_find_word(name, ibis_cell_keys, sizeof *ibis_cell_keys);
    if (index >= 0) {
        column->aspect = CELL;
        column->key = (enum cell_key)index;
        return true;
    }
    const size_t length = strcspn(name, ".@");
    char attribute[IBIS_STORED_NAME_SIZE];
    snprintf(attribute, sizeof attribute, "%.*s", (int)MIN(length, sizeof attribute), name);
    index = FIELDS;
    if (name[length] == '@' &&
        !ibis_read_word(name + length, "end of a column", aspects, sizeof *aspects, &index, error))
        return false;
    column->aspect = (enum aspect)index;
    if (!find_subject(column, attribute, error))
        return false;
    column->modifier = column->subject.preset;
    return ibis_read_u32(*modifier ? modifier : NULL, "-modifier", 0, UINT32_MAX, &column->modifier,
                         error) &&
           (name[length] != '.' || choose_field(column, name + length + 1, error));
}

/* On success, end it with close_column. */
static ibis_code open_column(Tcl_Interp *interp, struct column *column,
                             const struct ibis_fabric *fabric, const char *name,
                             const char *modifier, bool numeric)
{
    struct ibis_error error;
    *column = (struct column){.cells.fabric = fabric, .how = {ibis_state_of(interp), numeric}};
    if (!read_column(column, name, modifier, &error))
        return ibis_throw(interp, &error);
    cells_begin(&column->cells, fabric);
    return TCL_OK;
}

static ibis_code close_column(Tcl_Interp *interp, struct column *column, Tcl_Obj *result)
{
    ibis_replace(&column->selection, NULL);
    return cells_finish(interp, &column->cells, result);
}

static void decode_cell(struct column *column, const uint8_t *data, Tcl_Obj **cell)
{
    Tcl_Obj *value = NULL;
    if (column->field != NULL) {
        ibis_replace(cell, ibis_decode_field(column->field, data, column->how));
        return;
    }
    ibis_replace(cell, ibis_decode(column->subject.layout, data, column->selection, column->how));
    if (column->selection == NULL)
        return;
    Tcl_ListObjIndex(NULL, *cell, 1, &value);
    ibis_replace(cell, value != NULL ? value : cell_literal(&column->cells, ""));
}

/* Puts the port's value into the slot, which holds that of the port before. */
static void take_cell(struct column *column, const struct ibis_node_port *port, Tcl_Obj **cell)
{
    struct cells *cells = &column->cells;
    if (port != NULL && column->of_peer)
        port = port->peer;
    if (port == NULL || column->aspect == CELL) {
        column->holder = NULL;
        ibis_replace(cell, cell_of(cells, column->key, port));
        return;
    }
    const struct ibis_node_port *holder =
        ibis_subject_holder(cells->fabric, &column->subject, port);
    if (holder == column->holder)
        return;
    column->holder = holder;
    const struct ibis_reading reading =
        ibis_subject_get(cells->fabric, &column->subject, port, column->modifier);
    if (reading.data == NULL && column->aspect == CAUSE)
        ibis_replace(cell, cell_term(cells, ibis_causes, (uint16_t)reading.cause));
    else if (reading.data != NULL && column->aspect == BYTES)
        ibis_replace(cell, Tcl_NewByteArrayObj(reading.data, (int)reading.size));
    else if (reading.data != NULL && column->aspect == TIME && reading.time_us > 0)
        ibis_replace(cell, Tcl_NewWideIntObj(reading.time_us));
    else if (reading.data != NULL && column->aspect == FIELDS &&
             reading.size >= column->subject.layout->size)
        decode_cell(column, reading.data, cell);
    else
        ibis_replace(cell, cell_literal(cells, ""));
}

ibis_code ibis_cmd_fabric_column(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                 Tcl_Obj *refs, const char *modifier, bool numeric)
{
    struct column column;
    struct ibis_refs chosen;
    IBIS_TRY(ibis_get_refs(interp, fabric, refs, &chosen));
    ibis_code code = open_column(interp, &column, fabric, name, modifier, numeric);
    if (code == TCL_OK) {
        Tcl_Obj *list = Tcl_NewListObj((int)chosen.count, NULL), *cell = NULL;
        for (size_t i = 0; i < chosen.count; i++) {
            take_cell(&column, chosen.ports[i], &cell);
            ibis_append(list, cell);
        }
        ibis_replace(&cell, NULL);
        code = close_column(interp, &column, list);
    }
    free(chosen.ports);
    return code;
}

enum test { EQ, NE, IN, NI, MATCH, BELOW, AT_MOST, ABOVE, AT_LEAST, HAS_BITS };

struct condition {
    enum test test;
    const char *text;
    Tcl_HashTable members;
    double limit;
    uint64_t bits;
};

static ibis_code read_condition(Tcl_Interp *interp, struct condition *condition, const char *word,
                                Tcl_Obj *operand)
{
    static const char *const tests[] = {"eq", "ne", "in", "ni", "match", "<",
                                        "<=", ">",  ">=", "&",  NULL};
    struct ibis_error error;
    Tcl_Obj **members = NULL;
    int index = 0, count = 0, is_new = 0;
    if (!ibis_read_word(word, "test", tests, sizeof *tests, &index, &error))
        return ibis_throw(interp, &error);
    condition->test = (enum test)index;
    condition->text = Tcl_GetString(operand);
    if (condition->test == HAS_BITS)
        return ibis_get_number(interp, operand, "a mask", 0, UINT64_MAX, &condition->bits);
    if (condition->test >= BELOW &&
        Tcl_GetDoubleFromObj(NULL, operand, &condition->limit) != TCL_OK)
        return ibis_throw_argument(interp, "%s takes a number, not \"%.60s\"", word,
                                   condition->text);
    if (condition->test == IN || condition->test == NI)
        IBIS_TRY(ibis_get_list(interp, operand, word, &count, &members));
    for (int i = 0; i < count; i++)
        Tcl_CreateHashEntry(&condition->members, Tcl_GetString(members[i]), &is_new);
    return TCL_OK;
}

static bool holds(struct condition *condition, Tcl_Obj *cell)
{
    double value = 0;
    uint64_t bits = 0;
    switch (condition->test) {
    case EQ:
    case NE:
        return (strcmp(Tcl_GetString(cell), condition->text) == 0) == (condition->test == EQ);
    case IN:
    case NI:
        return (Tcl_FindHashEntry(&condition->members, Tcl_GetString(cell)) != NULL) ==
               (condition->test == IN);
    case MATCH:
        return Tcl_StringMatch(Tcl_GetString(cell), condition->text);
    case HAS_BITS:
        return ibis_scan_number(Tcl_GetString(cell), &bits) && (bits & condition->bits) != 0;
    default:
        if (Tcl_GetDoubleFromObj(NULL, cell, &value) != TCL_OK)
            return false;
        if (value < condition->limit)
            return condition->test <= AT_MOST;
        return value > condition->limit ? condition->test >= ABOVE
                                        : condition->test == AT_MOST || condition->test == AT_LEAST;
    }
}

ibis_code ibis_cmd_fabric_filter(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                 Tcl_Obj *refs, const char *modifier, bool numeric,
                                 const char *test, Tcl_Obj *operand)
{
    struct column column;
    struct ibis_refs chosen;
    struct condition condition = {0};
    IBIS_TRY(ibis_get_refs(interp, fabric, refs, &chosen));
    Tcl_InitHashTable(&condition.members, TCL_STRING_KEYS);
    ibis_code code = read_condition(interp, &condition, test, operand);
    if (code == TCL_OK)
        code = open_column(interp, &column, fabric, name, modifier,
                           numeric || condition.test >= BELOW);
    if (code == TCL_OK) {
        Tcl_Obj *list = Tcl_NewObj(), *cell = NULL;
        for (size_t i = 0; i < chosen.count; i++) {
            take_cell(&column, chosen.ports[i], &cell);
            if (chosen.ports[i] != NULL && holds(&condition, cell))
                ibis_append(list, ibis_new_ref(chosen.ports[i]));
        }
        ibis_replace(&cell, NULL);
        code = close_column(interp, &column, list);
    }
    Tcl_DeleteHashTable(&condition.members);
    free(chosen.ports);
    return code;
}

enum kind { PORTS, NODES, LINKS, END_PORTS };

static bool is_of_kind(const struct ibis_node_port *port, enum kind kind, const bool *nodes)
{
    if (kind == LINKS)
        return ibis_is_first_end(port) &&
               (nodes[port->node->position] || nodes[port->peer->node->position]);
    if (!nodes[port->node->position])
        return false;
    if (kind == NODES)
        return port == ibis_node_main_port(port->node);
    return port->present && (kind == PORTS || port == ibis_agent_of(port));
}

ibis_code ibis_cmd_fabric_select(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                                 bool everywhere, Tcl_Obj *of)
{
    static const char *const kinds[] = {"ports", "nodes", "links", "endports", NULL};
    struct ibis_error error;
    struct ibis_refs chosen;
    int index = 0;
    if (!ibis_read_word(kind, "kind", kinds, sizeof *kinds, &index, &error))
        return ibis_throw(interp, &error);
    IBIS_TRY(ibis_get_refs(interp, fabric, of, &chosen));
    bool *nodes = malloc(fabric->node_count + 1);
    if (nodes != NULL)
        memset(nodes, everywhere, fabric->node_count);
    for (size_t i = 0; nodes != NULL && i < chosen.count; i++)
        if (chosen.ports[i] != NULL)
            nodes[chosen.ports[i]->node->position] = true;
    free(chosen.ports);
    if (nodes == NULL)
        return ibis_throw_memory(interp);
    Tcl_Obj *list = Tcl_NewObj();
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned n = 0; (nodes[i] || index == LINKS) && n <= fabric->nodes[i]->port_count; n++)
            if (is_of_kind(&fabric->nodes[i]->ports[n], (enum kind)index, nodes))
                ibis_append(list, ibis_new_ref(&fabric->nodes[i]->ports[n]));
    free(nodes);
    return ibis_return(interp, list);
}

/* Byte 0xff is no part of Tcl's text, so it can part the cells. */
static void spell_row(Tcl_Obj *const columns[], int count, int row, Tcl_DString *key, Tcl_Obj *list)
{
    Tcl_DStringSetLength(key, 0);
    for (int i = 0; i < count; i++) {
        Tcl_Obj *cell = NULL;
        int length = 0;
        Tcl_ListObjIndex(NULL, columns[i], row, &cell);
        const char *text = Tcl_GetStringFromObj(cell, &length);
        Tcl_DStringAppend(key, text, length);
        Tcl_DStringAppend(key, "\xff", 1);
        if (list != NULL)
            ibis_append(list, cell);
    }
}

ibis_code ibis_cmd_distinct_rows(Tcl_Interp *interp, Tcl_Obj *columns)
{
    Tcl_Obj **lists = NULL, **cells = NULL;
    int count = 0, rows = 0, is_new = 0;
    IBIS_TRY(ibis_get_list(interp, columns, "the columns", &count, &lists));
    for (int i = 0, length = 0; i < count; i++, rows = length) {
        IBIS_TRY(ibis_get_list(interp, lists[i], "a column", &length, &cells));
        if (i > 0 && length != rows)
            return ibis_throw_argument(interp, "the columns differ in length");
    }
    Tcl_Obj *result[] = {Tcl_NewObj(), Tcl_NewListObj(rows, NULL)};
    Tcl_HashTable seen;
    Tcl_DString key;
    Tcl_InitHashTable(&seen, TCL_STRING_KEYS);
    Tcl_DStringInit(&key);
    for (int row = 0; row < rows; row++) {
        spell_row(lists, count, row, &key, NULL);
        Tcl_HashEntry *entry = Tcl_CreateHashEntry(&seen, Tcl_DStringValue(&key), &is_new);
        if (is_new) {
            Tcl_Obj *values = Tcl_NewObj();
            spell_row(lists, count, row, &key, values);
            ibis_append(result[0], values);
            Tcl_SetHashValue(entry, Tcl_NewIntObj(seen.numEntries - 1));
        }
        ibis_append(result[1], Tcl_GetHashValue(entry));
    }
    Tcl_DStringFree(&key);
    Tcl_DeleteHashTable(&seen);
    return ibis_return(interp, Tcl_NewListObj(2, result));
}
