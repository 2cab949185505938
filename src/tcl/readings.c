/* Collections by lists of refs, and one port's readings. */
#include "tcl/cells.h"

#include "discover/collect.h"

#include <stdlib.h>
#include <string.h>

ibis_code ibis_cmd_collection_choose(Tcl_Interp *interp, struct ibis_collection *collection,
                                     const char *attribute, Tcl_Obj *refs)
{
    struct ibis_refs chosen;
    struct ibis_error error;
    bool added = true;
    IBIS_TRY(ibis_get_refs(interp, collection->fabric, refs, &chosen));
    for (size_t i = 0; added && i < chosen.count; i++)
        if (chosen.ports[i] != NULL)
            added = *attribute ? ibis_collection_add(collection, attribute, chosen.ports[i], &error)
                               : ibis_collection_confirm(collection, chosen.ports[i], &error);
    free(chosen.ports);
    return added ? TCL_OK : ibis_throw(interp, &error);
}

static void add_member(struct cells *cells, Tcl_Obj *list, const char *key, Tcl_Obj *value)
{
    ibis_append(list, cell_literal(cells, key));
    ibis_append(list, value);
}

static Tcl_Obj *if_known(struct cells *cells, uint64_t value)
{
    return value != 0 ? ibis_new_number(value) : cell_literal(cells, "");
}

ibis_code ibis_cmd_collection_gaps(Tcl_Interp *interp, struct ibis_collection *collection)
{
    struct cells storage, *cells = &storage;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(cells, collection->fabric);
    for (size_t i = 0; i < collection->gap_count; i++) {
        const struct ibis_shortfall *gap = &collection->gaps[i];
        Tcl_Obj *dict = Tcl_NewObj();
        add_member(cells, dict, "cause", cell_term(cells, ibis_causes, (uint16_t)gap->cause));
        add_member(cells, dict, "attribute", cell_literal(cells, gap->attribute));
        add_member(cells, dict, "route",
                   gap->port ? cell_of(cells, CELL_ROUTE, gap->port) : cell_literal(cells, "none"));
        add_member(cells, dict, "status", if_known(cells, gap->status));
        add_member(cells, dict, "node", cell_of(cells, CELL_NODE, gap->port));
        add_member(cells, dict, "name", cell_of(cells, CELL_NAME, gap->port));
        add_member(cells, dict, "port", cell_of(cells, CELL_PORT, gap->port));
        add_member(cells, dict, "message", ibis_new_string(gap->message));
        ibis_append(list, dict);
    }
    return cells_finish(interp, cells, list);
}

ibis_code ibis_cmd_fabric_subject(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name)
{
    struct ibis_subject subject;
    struct ibis_error error;
    if (!ibis_subject_named(&ibis_state_of(interp)->registry, name, &subject, &error))
        return ibis_throw(interp, &error);
    Tcl_Obj *words[] = {ibis_new_string(subject.name), ibis_new_number(subject.mgmt_class),
                        ibis_new_string(subject.layout->name.text),
                        Tcl_NewBooleanObj(ibis_store_holds(fabric, subject.name))};
    return ibis_return(interp, Tcl_NewListObj(sizeof words / sizeof(Tcl_Obj *), words));
}

Tcl_Obj *ibis_cmd_fabric_attributes(struct ibis_fabric *fabric)
{
    Tcl_Obj *list = Tcl_NewObj();
    for (const struct ibis_term *term = ibis_walked_attributes; term->name != NULL; term++)
        if (ibis_store_holds(fabric, term->name))
            ibis_append(list, ibis_new_string(term->name));
    for (size_t i = 0; ibis_store_name(fabric, i) != NULL; i++)
        ibis_append(list, ibis_new_string(ibis_store_name(fabric, i)));
    return list;
}

/* NULL, with an error in the interpreter, if there is no such port. */
static struct ibis_node_port *find_holder(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                          const char *name, uint32_t position, uint8_t number,
                                          struct ibis_subject *subject)
{
    struct ibis_error ignored;
    const struct ibis_node_port *port = ibis_get_node_port(interp, fabric, position, number);
    if (!ibis_subject_named(&ibis_state_of(interp)->registry, name, subject, &ignored))
        ibis_subject_bare(name, subject);
    return port != NULL ? ibis_subject_holder(fabric, subject, port) : NULL;
}

/* The walk's attributes, and those of a whole adapter, are on no shelf of the holder. */
static bool reading_at(const struct ibis_fabric *fabric, const struct ibis_subject *subject,
                       const struct ibis_node_port *holder, size_t index,
                       struct ibis_reading *reading)
{
    if (ibis_store_at(holder, subject->name, index, reading))
        return true;
    *reading = ibis_store_get(fabric, holder, subject->name, subject->preset);
    return index == 0 && (reading->data != NULL || reading->cause != IBIS_GAP_UNREAD);
}

ibis_code ibis_cmd_fabric_readings(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                   uint32_t position, uint8_t number)
{
    struct ibis_subject subject;
    struct ibis_reading reading;
    struct cells storage, *cells = &storage;
    const struct ibis_node_port *holder =
        find_holder(interp, fabric, name, position, number, &subject);
    if (holder == NULL)
        return TCL_ERROR;
    Tcl_Obj *list = Tcl_NewObj();
    cells_begin(cells, fabric);
    for (size_t i = 0; reading_at(fabric, &subject, holder, i, &reading); i++) {
        Tcl_Obj *dict = Tcl_NewObj();
        add_member(cells, dict, "modifier", ibis_new_number(reading.modifier));
        add_member(cells, dict, "time", if_known(cells, (uint64_t)reading.time_us));
        add_member(cells, dict, "cause",
                   reading.data ? cell_literal(cells, "")
                                : cell_term(cells, ibis_causes, (uint16_t)reading.cause));
        add_member(cells, dict, "status", if_known(cells, reading.status));
        add_member(cells, dict, "bytes", Tcl_NewByteArrayObj(reading.data, (int)reading.size));
        ibis_append(list, dict);
    }
    return cells_finish(interp, cells, list);
}

ibis_code ibis_cmd_fabric_table(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                uint32_t position, uint8_t number)
{
    struct ibis_subject subject;
    struct ibis_reading reading;
    const struct ibis_node_port *holder =
        find_holder(interp, fabric, name, position, number, &subject);
    if (holder == NULL)
        return TCL_ERROR;
    const struct ibis_extent extent = ibis_subject_extent(fabric, &subject, holder);
    const bool measured = subject.layout != NULL && extent.missing == IBIS_NO_PREMISE;
    const bool whole = ibis_subject_is_whole(fabric, &subject, holder);
    Tcl_DString bytes;
    Tcl_DStringInit(&bytes);
    uint32_t modifier = 0;
    for (uint32_t i = 0; whole && measured && i < extent.count; i++)
        if (ibis_extent_at(&extent, i, &modifier)) {
            reading = ibis_store_get(fabric, holder, subject.name, modifier);
            Tcl_DStringAppend(&bytes, (const char *)reading.data, (int)reading.size);
        }
    for (size_t i = 0; whole && !measured && ibis_store_at(holder, subject.name, i, &reading); i++)
        Tcl_DStringAppend(&bytes, (const char *)reading.data, (int)reading.size);
    ibis_return(interp, Tcl_NewByteArrayObj((const uint8_t *)Tcl_DStringValue(&bytes),
                                            Tcl_DStringLength(&bytes)));
    Tcl_DStringFree(&bytes);
    return TCL_OK;
}

ibis_code ibis_cmd_fabric_put(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                              uint32_t position, uint8_t number, uint32_t modifier,
                              uint64_t time_us, const uint8_t *bytes, size_t size)
{
    struct ibis_subject subject;
    struct ibis_error error;
    struct ibis_node_port *holder = find_holder(interp, fabric, name, position, number, &subject);
    if (holder == NULL)
        return TCL_ERROR;
    const struct ibis_reading reading = {bytes, size, .time_us = (int64_t)time_us,
                                         .modifier = modifier};
    const bool fits = subject.layout == NULL || subject.mgmt_class == IBIS_CLASS_SA ||
                      ibis_layout_fits(subject.layout, size, &error);
    return fits && ibis_store_put(fabric, holder, subject.layout != NULL ? subject.name : name,
                                  subject.layout, &reading, &error)
               ? TCL_OK
               : ibis_throw(interp, &error);
}
