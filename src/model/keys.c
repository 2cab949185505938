/* The M_Key: its levels of protection, its lease, and the count of violations. */
#include "model/agents.h"
#include "model/faults.h"

enum { LEVEL_HIDES_KEY = 1, LEVEL_REFUSES_GETS = 2 };

void ibis_model_check_lease(struct model_port *end)
{
    if (end->lease_end == 0 || end->node->model->now < end->lease_end)
        return;
    end->lease_end = 0;
    if (!ibis_model_has_defect(end->node, MODEL_LEASE_ENDLESS))
        ibis_put(end->info, IBIS_PortInfo_M_KeyProtectBits, 0);
}

bool ibis_model_check_key(const struct model_flight *flight, bool *hidden)
{
    struct model_port *end = model_end(flight->port);
    const struct model_node *node = end->node;
    const uint64_t key = model_field(end, IBIS_PortInfo_M_Key);
    ibis_model_check_lease(end);
    if (key == 0 || key == model_m_key_of(flight->mad)) {
        if (!ibis_model_has_defect(node, MODEL_LEASE_UNSTOPPED))
            end->lease_end = 0;
        return true;
    }

    const uint64_t level = model_field(end, IBIS_PortInfo_M_KeyProtectBits);
    *hidden = level >= LEVEL_HIDES_KEY && !ibis_model_has_defect(node, MODEL_KEY_SHOWN);
    if (flight->mad[IBIS_AT_METHOD] == IBIS_METHOD_GET
            ? level < LEVEL_REFUSES_GETS || ibis_model_has_defect(node, MODEL_GET_WITHOUT_KEY)
            : ibis_model_has_defect(node, MODEL_SET_WITHOUT_KEY))
        return true;

    if (!ibis_model_has_defect(node, MODEL_VIOLATIONS_UNCOUNTED))
        model_count_violation(end, IBIS_PortInfo_M_KeyViolations);
    const int64_t seconds = (int64_t)model_field(end, IBIS_PortInfo_M_KeyLeasePeriod);
    if (end->lease_end == 0 && seconds != 0)
        end->lease_end = node->model->now + seconds * MODEL_MICROSECONDS;
    ibis_model_trap_bad_m_key(end, flight);
    return false;
}
