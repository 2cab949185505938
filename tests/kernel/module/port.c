/* An adapter and its port as ib_core sees them, from the SMP attributes that the program wrote. */
#include <linux/module.h>

#include "adapter.h"

static struct qp0_state snapshot(struct ib_device *device)
{
    struct adapter *adapter = OUTER(device, adapter);
    struct qp0_state state;
    unsigned long flags;

    spin_lock_irqsave(&adapter->lock, flags);
    state = adapter->state;
    spin_unlock_irqrestore(&adapter->lock, flags);
    return state;
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
                        struct ib_udata *udata)
{
    const struct qp0_state state = snapshot(device);

    memcpy(&attr->sys_image_guid, state.node_info + 4, 8);
    attr->vendor_part_id = number_at(state.node_info, 30, 2);
    attr->hw_ver = number_at(state.node_info, 32, 4);
    attr->vendor_id = number_at(state.node_info, 37, 3);
    attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
    attr->max_pkeys = PKEYS;
    attr->max_qp = attr->max_send_sge = 2;
    attr->max_recv_sge = 1;
    return 0;
}

static int query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
    const struct qp0_state state = snapshot(device);
    const u8 *info = state.port_info, extended_speed = info[62] >> 4;

    attr->lid = lid_of(&state);
    attr->lmc = lmc_of(&state);
    attr->sm_lid = sm_lid_of(&state);
    attr->sm_sl = sm_sl_of(&state);
    attr->state = state_of(&state);
    attr->phys_state = info[33] >> 4;
    attr->port_cap_flags = number_at(info, 20, 4);
    attr->active_width = info[31];
    attr->active_speed = extended_speed ? extended_speed * IB_SPEED_FDR : info[35] >> 4;
    attr->active_mtu = info[36] >> 4;
    attr->max_mtu = info[41] & 15;
    attr->max_vl_num = info[37] >> 4;
    attr->subnet_timeout = info[51] & 31;
    attr->gid_tbl_len = 1;
    attr->pkey_tbl_len = PKEYS;
    return 0;
}

static int get_port_immutable(struct ib_device *device, u32 port, struct ib_port_immutable *fixed)
{
    fixed->gid_tbl_len = 1;
    fixed->pkey_tbl_len = PKEYS;
    fixed->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
    fixed->max_mad_size = IB_MGMT_MAD_SIZE;
    return 0;
}

static int query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
    const struct qp0_state state = snapshot(device);

    memcpy(gid->raw, state.port_info + 8, 8);
    memcpy(gid->raw + 8, state.node_info + 20, 8);
    return 0;
}

static int query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
    const struct qp0_state state = snapshot(device);

    *pkey = pkey_at(&state, index);
    return index < PKEYS ? 0 : -EINVAL;
}

static int modify_port(struct ib_device *device, u32 port, int mask, struct ib_port_modify *change)
{
    struct adapter *adapter = OUTER(device, adapter);
    struct qp0_record record = {.type = QP0_CAPABILITIES};

    spin_lock_irq(&adapter->lock);
    adapter->capabilities |= change->set_port_cap_mask;
    adapter->capabilities &= ~change->clr_port_cap_mask;
    record.value = adapter->capabilities;
    spin_unlock_irq(&adapter->lock);
    return qp0_ask(adapter, &record) ? 0 : -EIO;
}

static int process_mad(struct ib_device *device, int flags, u32 port, const struct ib_wc *wc,
                       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
                       size_t *size, u16 *pkey_index)
{
    struct qp0_record record = {.type = QP0_LOCAL, .slid = wc ? wc->slid : 0};

    if (in->mad_hdr.method & IB_MGMT_METHOD_RESP)
        return IB_MAD_RESULT_SUCCESS;
    memcpy(record.data, in, sizeof(record.data));
    if (!qp0_ask(OUTER(device, adapter), &record))
        return IB_MAD_RESULT_FAILURE;
    switch (record.value) {
    case QP0_PASS:
        return IB_MAD_RESULT_SUCCESS;
    case QP0_REPLY:
        memcpy(out, record.data, sizeof(record.data));
        return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
    case QP0_CONSUME:
        return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
    }
    return IB_MAD_RESULT_FAILURE;
}

static const struct ib_device_ops port_verbs = {
    .owner = THIS_MODULE,
    .query_device = query_device,
    .query_port = query_port,
    .get_port_immutable = get_port_immutable,
    .query_gid = query_gid,
    .query_pkey = query_pkey,
    .modify_port = modify_port,
    .process_mad = process_mad,
};

static int plug_in(struct adapter *adapter)
{
    int error;

    adapter->ib.node_type = RDMA_NODE_IB_CA;
    adapter->ib.phys_port_cnt = 1;
    adapter->ib.num_comp_vectors = 1;
    memcpy(&adapter->ib.node_guid, adapter->state.node_info + 12, 8);
    memcpy(adapter->ib.node_desc, adapter->state.node_description, IB_DEVICE_NODE_DESC_MAX);
    ib_set_device_ops(&adapter->ib, &port_verbs);
    ib_set_device_ops(&adapter->ib, &qp0_queue_verbs);
    error = ib_register_device(&adapter->ib, "qp0_%d", NULL);
    spin_lock_irq(&adapter->lock);
    adapter->registered = adapter->answering = !error;
    spin_unlock_irq(&adapter->lock);
    return error;
}

static void raise_if(struct adapter *adapter, bool happened, enum ib_event_type type)
{
    const struct ib_event event = {.device = &adapter->ib, .element.port_num = 1, .event = type};

    if (happened)
        ib_dispatch_event(&event);
}

int qp0_take_state(struct adapter *adapter, const struct qp0_state *now)
{
    struct qp0_state was;
    bool active = state_of(now) == IB_PORT_ACTIVE;
    int error = 0;

    mutex_lock(&adapter->changing);
    spin_lock_irq(&adapter->lock);
    was = adapter->state;
    adapter->state = *now;
    spin_unlock_irq(&adapter->lock);
    if (!adapter->registered) {
        error = plug_in(adapter);
    } else {
        raise_if(adapter, lid_of(&was) != lid_of(now) || lmc_of(&was) != lmc_of(now),
                 IB_EVENT_LID_CHANGE);
        raise_if(adapter, memcmp(was.port_info + 8, now->port_info + 8, 8), IB_EVENT_GID_CHANGE);
        raise_if(adapter, memcmp(was.pkeys, now->pkeys, sizeof(was.pkeys)), IB_EVENT_PKEY_CHANGE);
        raise_if(adapter, sm_lid_of(&was) != sm_lid_of(now) || sm_sl_of(&was) != sm_sl_of(now),
                 IB_EVENT_SM_CHANGE);
        raise_if(adapter, active != (state_of(&was) == IB_PORT_ACTIVE),
                 active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
    }
    mutex_unlock(&adapter->changing);
    return error;
}
