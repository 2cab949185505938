/* Who may talk to whom. SMPs belong to no partition. */
#include "model/agents.h"
#include "model/counters.h"

enum { FULL_MEMBER = 0x8000, DEFAULT_PKEY = 0xffff };

bool ibis_model_has_pkey(const struct model_port *port, uint16_t pkey)
{
    if (pkey == DEFAULT_PKEY &&
        ibis_model_kept(port, IBIS_CLASS_SMP, IBIS_P_KeyTable_ID, 0) == NULL)
        return true;
    for (const struct model_kept *kept = port->kept; kept != NULL; kept = kept->next) {
        if (kept->mgmt_class != IBIS_CLASS_SMP || kept->id != IBIS_P_KeyTable_ID)
            continue;
        for (uint32_t i = 0; i < IBIS_P_KeyTable_P_Key_COUNT; i++)
            if (ibis_get(kept->data, ibis_entry(IBIS_P_KeyTable_P_Key, i)) == pkey)
                return (pkey & ~FULL_MEMBER) != 0;
    }
    return false;
}

uint16_t ibis_model_partner_key(const struct model_port *port, uint16_t pkey)
{
    const uint16_t full = pkey | FULL_MEMBER, limited = (uint16_t)(pkey & ~FULL_MEMBER);
    if (ibis_model_has_pkey(port, full))
        return full;
    return pkey == full && ibis_model_has_pkey(port, limited) ? limited : 0;
}

/* The port's table is that of the adapter behind it, which may send no more than it holds. */
bool ibis_model_lets_pass(struct model_port *port, uint16_t pkey, bool inbound)
{
    if (!model_field(port, inbound ? IBIS_PortInfo_PartitionEnforcementInbound
                                   : IBIS_PortInfo_PartitionEnforcementOutbound))
        return true;
    if (inbound ? ibis_model_has_pkey(port, pkey) || ibis_model_has_pkey(port, pkey | FULL_MEMBER)
                : ibis_model_partner_key(port, pkey) != 0)
        return true;
    ibis_model_count(port, inbound ? "PortRcvConstraintErrors" : "PortXmitConstraintErrors");
    return false;
}

bool ibis_model_admits(struct model_flight *flight)
{
    struct model_port *end = model_end(flight->port);
    const uint16_t own = ibis_model_partner_key(end, flight->pkey);
    if (own == 0) {
        model_count_violation(end, IBIS_PortInfo_P_KeyViolations);
        ibis_model_trap_bad_p_key(end, flight);
    }
    flight->pkey = own;
    return own != 0;
}
