/* Traps go to the port's subnet manager, and go again until it represses them. */
#include "model/agents.h"
#include "model/faults.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_PAUSE_US = 10000 };

/* SubnetTimeOut stands for 4.096 microseconds times a power of 2. */
static int64_t pause_us(const struct model_port *end)
{
    const int64_t pause = (INT64_C(4096) << model_field(end, IBIS_PortInfo_SubnetTimeOut)) / 1000;
    return pause < SHORTEST_PAUSE_US || ibis_model_has_defect(end->node, MODEL_TRAP_FLOOD)
               ? SHORTEST_PAUSE_US
               : pause;
}

static void send_copy(const struct model_flight *trap)
{
    struct model_port *end = trap->port;
    struct model_flight *copy = ibis_model_new_flight(end, IBIS_MAD_SIZE);
    if (copy == NULL)
        return;
    memcpy(copy->mad, trap->mad, IBIS_MAD_SIZE);
    copy->slid = model_lid(end);
    copy->dlid = (uint16_t)model_field(end, IBIS_PortInfo_MasterSMLID);
    copy->sl = (uint8_t)model_field(end, IBIS_PortInfo_MasterSMSL);
    ibis_model_schedule(copy, MODEL_LEAVING, 0);
}

/* The link that leads to the port's pending trap of that number, or else the list's end. */
static struct model_flight **find_pending(struct model_port *end, const uint8_t *notice)
{
    struct model_flight **link = &end->traps;
    while (*link != NULL && ibis_get((*link)->mad + IBIS_AT_SMP_DATA, IBIS_Notice_TrapNumber) !=
                                ibis_get(notice, IBIS_Notice_TrapNumber))
        link = &(*link)->next_trap;
    return link;
}

void ibis_model_repeat_trap(struct model_flight *trap)
{
    struct model_flight **link = find_pending(trap->port, trap->mad + IBIS_AT_SMP_DATA);
    struct model_flight *rest = trap->next_trap;
    send_copy(trap);
    if (ibis_model_has_defect(trap->port->node, MODEL_TRAP_SENT_ONCE))
        free(trap);
    else if (ibis_model_schedule(trap, MODEL_REPEATING, pause_us(trap->port)))
        return;
    *link = rest;
}

size_t ibis_model_hurry_traps(const struct model_node *node)
{
    size_t count = 0;
    for (int number = 0; number <= node->port_count; number++)
        for (const struct model_flight *trap = node->ports[number].traps; trap != NULL;
             trap = trap->next_trap, count++)
            send_copy(trap);
    return count;
}

/* While a trap of its number is pending, a new one takes its place and waits for its turn. */
static void raise_trap(struct model_port *end, uint16_t number, uint8_t type, uint8_t *notice)
{
    if (model_lid(end) == 0 || model_field(end, IBIS_PortInfo_MasterSMLID) == 0 ||
        !model_claims(end, IBIS_PortInfo_IsTrapSupported) ||
        ibis_model_has_defect(end->node, MODEL_NO_TRAPS))
        return;
    ibis_put(notice, IBIS_Notice_IsGeneric, 1);
    ibis_put(notice, IBIS_Notice_Type, type);
    ibis_put(notice, IBIS_Notice_ProducerType, ibis_get(end->node->info, IBIS_NodeInfo_NodeType));
    ibis_put(notice, IBIS_Notice_TrapNumber, number);
    ibis_put(notice, IBIS_Notice_IssuerLID, model_lid(end));

    struct model_flight **link = find_pending(end, notice);
    struct model_flight *trap = *link != NULL ? *link : ibis_model_new_flight(end, IBIS_MAD_SIZE);
    if (trap == NULL)
        return;
    const struct ibis_header header = {
        .mgmt_class = IBIS_CLASS_SMP, .method = IBIS_METHOD_TRAP, .attribute = IBIS_Notice_ID};
    ibis_mad_build(trap->mad, &header, &(struct ibis_address){0});
    ibis_bytes_set(trap->mad, IBIS_AT_TID_LOW, 4, ++end->node->model->trap_count);
    memcpy(trap->mad + IBIS_AT_SMP_DATA, notice, IBIS_SMP_DATA_SIZE);
    if (*link == NULL) {
        *link = trap;
        ibis_model_repeat_trap(trap);
    }
}

void ibis_model_repress(struct model_port *end, const uint8_t *mad)
{
    if (mad != NULL && ibis_model_has_defect(end->node, MODEL_REPRESS_IGNORED))
        return;
    for (struct model_flight **link = &end->traps; *link != NULL;) {
        if (mad != NULL && ibis_mad_tid(mad) != ibis_mad_tid((*link)->mad)) {
            link = &(*link)->next_trap;
            continue;
        }
        (*link)->stage = MODEL_REPRESSED;
        *link = (*link)->next_trap;
    }
}

/* Where LIDADDR lies depends on the trap's number. */
static void put_own_lid(uint8_t *notice, uint16_t number, const struct model_port *end)
{
    static const char name[] = "LIDADDR";
    ibis_put(notice, IBIS_Notice_IsGeneric, 1);
    ibis_put(notice, IBIS_Notice_TrapNumber, number);
    const struct ibis_field *field = ibis_layout_field(
        ibis_model_layout(IBIS_CLASS_SMP, IBIS_Notice_ID), name, sizeof name - 1, notice, 0);
    ibis_bits_set(notice, field->offset, field->width, model_lid(end));
}

void ibis_model_trap_link_state(struct model_node *node)
{
    uint8_t notice[IBIS_SMP_DATA_SIZE] = {0};
    if (model_lid(node->ports) == 0)
        return;
    put_own_lid(notice, MODEL_TRAP_LINK_STATE, node->ports);
    raise_trap(node->ports, MODEL_TRAP_LINK_STATE, IBIS_Notice_Type_Urgent, notice);
}

void ibis_model_trap_local_change(struct model_port *end, uint16_t changes)
{
    uint8_t notice[IBIS_SMP_DATA_SIZE] = {0};
    put_own_lid(notice, MODEL_TRAP_LOCAL_CHANGE, end);
    ibis_put(notice, IBIS_Notice_OtherLocalChanges, changes != 0);
    ibis_put(notice, IBIS_Notice_ChangeFlags, changes);
    ibis_put(notice, IBIS_Notice_CAPABILITYMASK, model_field(end, IBIS_PortInfo_CapabilityMask));
    ibis_put(notice, IBIS_Notice_CAPABILITYMASK2, model_field(end, IBIS_PortInfo_CapabilityMask2));
    raise_trap(end, MODEL_TRAP_LOCAL_CHANGE, IBIS_Notice_Type_Informational, notice);
}

void ibis_model_trap_bad_m_key(struct model_port *end, const struct model_flight *offender)
{
    const uint8_t *mad = offender->mad;
    uint8_t notice[IBIS_SMP_DATA_SIZE] = {0};
    put_own_lid(notice, MODEL_TRAP_BAD_M_KEY, end);
    ibis_put(notice, IBIS_Notice_METHOD, mad[IBIS_AT_METHOD]);
    ibis_put(notice, IBIS_Notice_ATTRIBUTEID, ibis_mad_attribute(mad));
    ibis_put(notice, IBIS_Notice_ATTRIBUTEMODIFIER, ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4));
    ibis_put(notice, IBIS_Notice_MKEY, model_m_key_of(mad));
    if (mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED) {
        const uint8_t most = IBIS_Notice_DRNoticeReturnPath_COUNT, hops = mad[IBIS_AT_HOP_COUNT];
        ibis_put(notice, IBIS_Notice_DRSLID, ibis_bytes_get(mad, IBIS_AT_DR_SLID, 2));
        ibis_put(notice, IBIS_Notice_DRNotice, 1);
        ibis_put(notice, IBIS_Notice_DRPathTruncated, hops >= most);
        ibis_put(notice, IBIS_Notice_DRHopCount, hops >= most ? most - 1 : hops);
        memcpy(notice + ibis_byte_of(IBIS_Notice_DRNoticeReturnPath), mad + IBIS_AT_RETURN_PATH,
               most);
    }
    raise_trap(end, MODEL_TRAP_BAD_M_KEY, IBIS_Notice_Type_Security, notice);
}

void ibis_model_trap_bad_p_key(struct model_port *end, const struct model_flight *offender)
{
    uint8_t notice[IBIS_SMP_DATA_SIZE] = {0};
    ibis_put(notice, IBIS_Notice_LIDADDR1, offender->slid);
    ibis_put(notice, IBIS_Notice_LIDADDR2, offender->dlid);
    ibis_put(notice, IBIS_Notice_KEY, offender->pkey);
    ibis_put(notice, IBIS_Notice_SL, offender->sl);
    ibis_put(notice, IBIS_Notice_QP1, offender->source_qp);
    ibis_put(notice, IBIS_Notice_QP2, offender->qp);
    raise_trap(end, MODEL_TRAP_BAD_P_KEY, IBIS_Notice_Type_Security, notice);
}
