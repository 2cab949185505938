#include "tcl/commands.h"

#include "analysis/compare.h"

#include <string.h>

struct collected {
    Tcl_Obj *list;
    Tcl_Obj *kinds[IBIS_UNREAD_AFTER + 1];
    Tcl_Obj *nothing;
};

static Tcl_Obj *new_ref(const struct collected *collected, const struct ibis_node_port *port)
{
    return port != NULL ? ibis_new_number((uint64_t)port->node->position << 8 | port->number)
                        : collected->nothing;
}

static void collect(void *context, const struct ibis_difference *difference)
{
    struct collected *collected = context;
    Tcl_Obj *numbers = collected->nothing;
    if (difference->lids[0] != 0) {
        numbers = Tcl_NewListObj(3, (Tcl_Obj *[]){ibis_new_number(difference->moved),
                                                  ibis_new_number(difference->lost),
                                                  ibis_new_number(difference->gained)});
        for (size_t i = 0; i < IBIS_SAMPLE_LIDS && difference->lids[i] != 0; i++)
            ibis_append(numbers, ibis_new_number(difference->lids[i]));
    }
    ibis_append(collected->list, collected->kinds[difference->kind]);
    ibis_append(collected->list, new_ref(collected, difference->before));
    ibis_append(collected->list, new_ref(collected, difference->after));
    ibis_append(collected->list, numbers);
}

ibis_code ibis_cmd_differences(Tcl_Interp *interp, const struct ibis_registry *registry,
                               struct ibis_fabric *before, struct ibis_fabric *after,
                               const char *what, const uint8_t *bytes, size_t size)
{
    static const char kinds[] = "node-lost node-added name link-lost recabled link-added rate "
                                "state lid reading unread-old unread-new";
    struct collected collected = {Tcl_NewObj(), .nothing = Tcl_NewObj()};
    struct ibis_comparison comparison = {before, after, registry, collect, .context = &collected};
    struct ibis_error error;
    Tcl_Obj *words = Tcl_NewStringObj(kinds, -1);
    for (int i = 0; i <= IBIS_UNREAD_AFTER; i++)
        Tcl_ListObjIndex(NULL, words, i, &collected.kinds[i]);
    ibis_append(words, collected.nothing);
    ibis_return(interp, collected.list);
    bool sound = ibis_comparison_begin(&comparison, &error);
    if (sound && strcmp(what, "-graph") == 0)
        sound = ibis_compare_graphs(&comparison, &error);
    else if (sound && strcmp(what, "-routes") == 0)
        sound = ibis_compare_routes(&comparison, &error);
    else if (sound)
        ibis_compare_readings(&comparison, what, bytes, size);
    ibis_comparison_end(&comparison);
    Tcl_DecrRefCount(words);
    return sound ? TCL_OK : ibis_throw(interp, &error);
}
