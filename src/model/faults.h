/* What can be made to go wrong at a node: lost MADs, bad agents, a small buffer, broken rules. */
#ifndef IBIS_MODEL_FAULTS_H
#define IBIS_MODEL_FAULTS_H

#include "model/agents.h"

#include <stdio.h>

enum { MODEL_ANY = -1 };

/* Which MADs something applies to. Either part may be MODEL_ANY. */
struct model_subject {
    int32_t mgmt_class, id;
    const struct ibis_layout *layout; /* NULL if the attribute has no built-in one */
};

struct model_fault {
    struct model_fault *next;
    struct model_subject subject;
    int32_t method, smp_class;
    int64_t modifier;
    int64_t remaining; /* requests still to be met; negative for all */
    int64_t delay_us;
    bool silent;
    uint16_t status;
    uint8_t value[MODEL_DATA_ROOM], mask[MODEL_DATA_ROOM]; /* bits to replace in the answer */
    struct model_header_patch header;
};

/* faults.c. The commands take the words that follow the node. */

/* NAME, CLASS:NAME or a number. `class_word` may be NULL. */
bool ibis_model_read_subject(const char *attribute, const char *class_word,
                             struct model_subject *subject, struct ibis_error *error);
bool ibis_model_add_loss(struct model_node *node, const char *const words[],
                         struct ibis_error *error);
bool ibis_model_add_fault(struct model_node *node, const char *const words[],
                          struct ibis_error *error);
bool ibis_model_limit_vl15(struct model_node *node, const char *const words[],
                           struct ibis_error *error);
void ibis_model_heal(struct model_node *node);

/* Draws the loss of any packet that enters the port or, with `mad`, of a request for its node. */
bool ibis_model_loses(const struct model_port *port, const uint8_t *mad);
/* False if the SMP finds the buffer full. Else adds the time that it waits there. */
bool ibis_model_buffer_smp(struct model_port *port, int64_t *wait_us);
/* The newest fault that meets the request, or NULL. */
const struct model_fault *ibis_model_fault_for(const struct model_flight *request);
void ibis_model_falsify(const struct model_fault *fault, struct model_flight *response);

static inline bool model_concerns(const struct model_subject *subject, uint8_t mgmt_class,
                                  uint16_t id)
{
    return (subject->mgmt_class == MODEL_ANY ||
            subject->mgmt_class == model_class_of(mgmt_class)) &&
           (subject->id == MODEL_ANY || subject->id == id);
}

/* defects.c, which says what each one does. */

enum model_defect_kind {
    MODEL_MISSING_ATTRIBUTE,
    MODEL_ANY_ATTRIBUTE,
    MODEL_ANY_VERSION,
    MODEL_ANY_METHOD,
    MODEL_ANY_MODIFIER,
    MODEL_ANY_VALUE,
    MODEL_SET_IGNORED,
    MODEL_SET_REFUSED,
    MODEL_READ_ONLY_WRITTEN,
    MODEL_FIELD_CLEARED,
    MODEL_PARTIAL_SET,
    MODEL_LAST_BLOCK_LOST,
    MODEL_BLOCKS_SHARED,
    MODEL_ANY_TRANSITION,
    MODEL_ENABLED_IGNORED,
    MODEL_STATE_CHANGE_UNMARKED,
    MODEL_NO_COMBINED_ROUTES,
    MODEL_SET_WITHOUT_KEY,
    MODEL_GET_WITHOUT_KEY,
    MODEL_KEY_SHOWN,
    MODEL_VIOLATIONS_UNCOUNTED,
    MODEL_LEASE_ENDLESS,
    MODEL_LEASE_UNSTOPPED,
    MODEL_NO_TRAPS,
    MODEL_TRAP_SENT_ONCE,
    MODEL_TRAP_FLOOD,
    MODEL_REPRESS_IGNORED,
    MODEL_COUNTERS_WRAP,
    MODEL_SELECT_IGNORED,
    MODEL_DEFECT_KINDS,
};

struct model_defect {
    struct model_defect *next;
    enum model_defect_kind kind;
    struct model_subject subject;
    const struct ibis_field *field; /* NULL for the whole attribute */
};

bool ibis_model_add_defect(struct model_node *node, const char *const words[],
                           struct ibis_error *error);
void ibis_model_list_defects(FILE *out);
bool ibis_model_has_defect(const struct model_node *node, enum model_defect_kind kind);
/* Whether the node has that defect in the whole of the request's attribute. */
bool ibis_model_defect_in(const struct model_request *request, enum model_defect_kind kind);
/* Runs a Set as the node's defects have it. */
uint16_t ibis_model_set_badly(const struct model_attribute *attribute,
                              struct model_request *request);

#endif
