/* Named defects. Each breaks one rule, so that a check of that rule can be shown to catch it. */
#include "model/faults.h"

#include "mad/codec.h"

#include <stdlib.h>
#include <string.h>

static const struct kind {
    const char *name;
    uint8_t least, most; /* of the words ATTRIBUTE and FIELD */
    const char *summary;
} kinds[MODEL_DEFECT_KINDS + 1] = {
    [MODEL_MISSING_ATTRIBUTE] = {"missing-attribute", 1, 1,
                                 "refuses an attribute that it must have"},
    [MODEL_ANY_ATTRIBUTE] = {"any-attribute", 0, 0,
                             "answers attributes that it lacks with status 0"},
    [MODEL_ANY_VERSION] = {"any-version", 0, 0, "answers every base and class version"},
    [MODEL_ANY_METHOD] = {"any-method", 0, 0, "takes unknown methods for Get"},
    [MODEL_ANY_MODIFIER] = {"any-modifier", 0, 1,
                            "answers a port or block that it lacks with status 0"},
    [MODEL_ANY_VALUE] = {"any-value", 0, 1, "answers a Set of an illegal value with status 0"},
    [MODEL_SET_IGNORED] = {"set-ignored", 1, 2,
                           "answers a Set with status 0, and keeps the old value"},
    [MODEL_SET_REFUSED] = {"set-refused", 1, 2, "refuses legal changes"},
    [MODEL_READ_ONLY_WRITTEN] = {"read-only-written", 2, 2, "stores whatever a Set has in a field"},
    [MODEL_FIELD_CLEARED] = {"field-cleared", 2, 2, "takes a field for 0 in every Set"},
    [MODEL_PARTIAL_SET] = {"partial-set", 0, 0,
                           "takes the legal fields of a PortInfo that it refuses"},
    [MODEL_LAST_BLOCK_LOST] = {"last-block-lost", 0, 1, "does not keep the last block of a table"},
    [MODEL_BLOCKS_SHARED] = {"blocks-shared", 1, 1,
                             "also writes the last block of a table into its block 0"},
    [MODEL_ANY_TRANSITION] = {"any-transition", 0, 0,
                              "goes to Armed or Active from any state but Down"},
    [MODEL_ENABLED_IGNORED] = {"enabled-ignored", 0, 0,
                               "trains to widths and speeds that are not enabled"},
    [MODEL_STATE_CHANGE_UNMARKED] = {"state-change-unmarked", 0, 0, "never sets PortStateChange"},
    [MODEL_NO_COMBINED_ROUTES] = {"no-combined-routes", 0, 0,
                                  "drops directed routes that start at its LID"},
    [MODEL_SET_WITHOUT_KEY] = {"set-without-key", 0, 0, "takes a Set with a wrong M_Key"},
    [MODEL_GET_WITHOUT_KEY] = {"get-without-key", 0, 0,
                               "answers a Get with a wrong M_Key at levels 2 and 3"},
    [MODEL_KEY_SHOWN] = {"key-shown", 0, 0, "shows its M_Key at level 1"},
    [MODEL_VIOLATIONS_UNCOUNTED] = {"violations-uncounted", 0, 0, "does not count wrong M_Keys"},
    [MODEL_LEASE_ENDLESS] = {"lease-endless", 0, 0, "stays protected when the lease has run out"},
    [MODEL_LEASE_UNSTOPPED] = {"lease-unstopped", 0, 0,
                               "lets the lease run on after the right M_Key"},
    [MODEL_NO_TRAPS] = {"no-traps", 0, 0, "sends no trap"},
    [MODEL_TRAP_SENT_ONCE] = {"trap-sent-once", 0, 0, "does not repeat a trap"},
    [MODEL_TRAP_FLOOD] = {"trap-flood", 0, 0,
                          "repeats a trap every 10 ms, whatever SubnetTimeOut says"},
    [MODEL_REPRESS_IGNORED] = {"repress-ignored", 0, 0, "repeats a trap after it is repressed"},
    [MODEL_COUNTERS_WRAP] = {"counters-wrap", 0, 0, "lets a full counter start again at 0"},
    [MODEL_SELECT_IGNORED] = {"select-ignored", 0, 1, "clears counters that a Set does not select"},
};

static const char *arguments_of(const struct kind *kind)
{
    static const char *const usages[3][3] = {{"", "?ATTRIBUTE?", NULL},
                                             {NULL, "ATTRIBUTE", "ATTRIBUTE ?FIELD?"},
                                             {NULL, NULL, "ATTRIBUTE FIELD"}};
    return usages[kind->least][kind->most];
}

void ibis_model_list_defects(FILE *out)
{
    for (const struct kind *kind = kinds; kind->name != NULL; kind++)
        fprintf(out, "{name %s arguments {%s} summary {%s}}\n", kind->name, arguments_of(kind),
                kind->summary);
}

bool ibis_model_add_defect(struct model_node *node, const char *const words[],
                           struct ibis_error *error)
{
    int index = 0;
    if (!ibis_read_word(words[0], "defect", kinds, sizeof *kinds, &index, error))
        return false;
    const struct kind *kind = &kinds[index];
    const size_t count = ibis_count_words(words + 1);
    if (count < kind->least || count > kind->most)
        return ibis_refuse(error, "the defect %s takes %s", kind->name,
                           kind->most > 0 ? arguments_of(kind) : "no further word");
    struct model_defect wanted = {node->defects, .kind = (enum model_defect_kind)index};
    int32_t entry = 0;
    if (!ibis_model_read_subject(words[1], NULL, &wanted.subject, error))
        return false;
    if (count == 2 && wanted.subject.layout == NULL)
        return ibis_refuse(error, "a field needs the name of a built-in attribute");
    if (count == 2 && (wanted.field = ibis_read_field_name(wanted.subject.layout, words[2], NULL, 0,
                                                           &entry, error)) == NULL)
        return false;
    struct model_defect *defect = malloc(sizeof *defect);
    if (defect == NULL)
        return ibis_fail_memory(error);
    *(node->defects = defect) = wanted;
    return true;
}

bool ibis_model_has_defect(const struct model_node *node, enum model_defect_kind kind)
{
    for (const struct model_defect *defect = node->defects; defect != NULL; defect = defect->next)
        if (defect->kind == kind)
            return true;
    return false;
}

static bool meets(const struct model_defect *defect, const struct model_request *request,
                  enum model_defect_kind kind)
{
    return defect->kind == kind &&
           model_concerns(&defect->subject, request->mgmt_class, request->id);
}

bool ibis_model_defect_in(const struct model_request *request, enum model_defect_kind kind)
{
    for (const struct model_defect *defect = request->node->defects; defect != NULL;
         defect = defect->next)
        if (defect->field == NULL && meets(defect, request, kind))
            return true;
    return false;
}

/* Copies the fields that have this defect, or zeros for those in which zero means no change. */
static bool copy_fields(const struct model_request *request, enum model_defect_kind kind,
                        const uint8_t *from, uint8_t *to, bool as_no_change)
{
    bool changed = false;
    for (const struct model_defect *defect = request->node->defects; defect != NULL;
         defect = defect->next) {
        const struct ibis_field *field = defect->field;
        if (field == NULL || !meets(defect, request, kind))
            continue;
        for (uint32_t bit = 0; bit < ibis_field_entries(field) * field->width; bit++) {
            const uint32_t at =
                field->offset + bit / field->width * field->stride + bit % field->width;
            const uint64_t value =
                as_no_change && field->no_change ? 0 : ibis_bits_get(from, at, 1);
            changed |= value != ibis_bits_get(to, at, 1);
            ibis_bits_set(to, at, 1, value);
        }
        if (as_no_change && field->selector.name != NULL)
            ibis_bits_set(to,
                          ibis_sibling_offset(field, &field->selector) + field->selector.width - 1 -
                              field->selector_bit,
                          1, 0);
    }
    return changed;
}

uint16_t ibis_model_set_badly(const struct model_attribute *attribute,
                              struct model_request *request)
{
    uint8_t given[MODEL_DATA_ROOM], staged[MODEL_DATA_ROOM] = {0};
    memcpy(given, request->given, sizeof given);
    if (ibis_model_defect_in(request, MODEL_SET_REFUSED) ||
        copy_fields(request, MODEL_SET_REFUSED, request->data, given, true))
        return MODEL_BAD_VALUE;
    if (ibis_model_defect_in(request, MODEL_SET_IGNORED) ||
        (request->last_block && ibis_model_defect_in(request, MODEL_LAST_BLOCK_LOST)))
        return MODEL_OK;

    /* The agent proper does not see the fields that it is to ignore, or to take unchecked. */
    struct model_request inner = *request;
    inner.given = given;
    copy_fields(request, MODEL_SET_IGNORED, request->data, given, true);
    copy_fields(request, MODEL_READ_ONLY_WRITTEN, request->data, given, true);
    copy_fields(request, MODEL_FIELD_CLEARED, (const uint8_t[MODEL_DATA_ROOM]){0}, given, false);
    uint16_t status =
        attribute->traits & MODEL_READ_ONLY ? MODEL_BAD_ATTRIBUTE : attribute->set(&inner);
    if (request->last_block && ibis_model_defect_in(request, MODEL_BLOCKS_SHARED)) {
        struct model_request first = inner;
        first.modifier = request->id == IBIS_VLArbitrationTable_ID ? UINT32_C(1) << 16 : 0;
        attribute->set(&first);
    }

    inner.data = staged;
    inner.hides_key = inner.is_set = false;
    attribute->get(&inner);
    memcpy(given, staged, sizeof given);
    if (copy_fields(request, MODEL_READ_ONLY_WRITTEN, request->given, given, false)) {
        inner.staged = true;
        status = attribute->set(&inner);
    }
    return status == MODEL_BAD_VALUE && ibis_model_defect_in(request, MODEL_ANY_VALUE) ? MODEL_OK
                                                                                       : status;
}
