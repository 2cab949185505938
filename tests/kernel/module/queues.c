/* As much of the verbs as the kernel's MAD layer uses: address handles, CQs, QP0 and QP1. */
#include <linux/version.h>

#include "adapter.h"

enum { PERMISSIVE = 0xffff };

struct domain {
    struct ib_pd ib;
};

struct handle {
    struct ib_ah ib;
    struct qp0_record address;
    u8 path_bits;
};

struct completions {
    struct ib_cq ib;
    struct ib_wc *ring;
    u32 size, first, count;
    bool armed;
};

struct buffer {
    struct ib_cqe *cqe;
    u8 *bytes;
};

struct queue_pair {
    struct ib_qp ib;
    struct buffer *ring;
    u32 size, first, count;
};

/* With the lock held. The MAD layer sizes its CQ for all its work requests. */
static void finish(struct ib_cq *ib, const struct ib_wc *wc)
{
    struct completions *cq = OUTER(ib, completions);

    if (WARN_ON_ONCE(cq->count == cq->size))
        return;
    cq->ring[(cq->first + cq->count++) % cq->size] = *wc;
    if (cq->armed) {
        cq->armed = false;
        ib->comp_handler(ib, ib->cq_context);
    }
}

static int create_ah(struct ib_ah *ib, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
    struct handle *ah = OUTER(ib, handle);
    const struct rdma_ah_attr *attr = init->ah_attr;
    const struct ib_global_route *route = rdma_ah_read_grh(attr);
    struct ib_grh grh = {.next_hdr = 0x1b};

    ah->path_bits = rdma_ah_get_path_bits(attr);
    ah->address.type = QP0_WIRE;
    ah->address.dlid = rdma_ah_get_dlid(attr);
    ah->address.sl = rdma_ah_get_sl(attr);
    if (!(rdma_ah_get_ah_flags(attr) & IB_AH_GRH))
        return 0;
    grh.version_tclass_flow =
        cpu_to_be32(6 << 28 | route->traffic_class << 20 | (route->flow_label & 0xfffff));
    grh.paylen = cpu_to_be16(12 + 8 + IB_MGMT_MAD_SIZE + 4); /* BTH, DETH, MAD, ICRC */
    grh.hop_limit = route->hop_limit;
    grh.sgid = route->sgid_attr->gid;
    grh.dgid = route->dgid;
    memcpy(ah->address.grh, &grh, sizeof(grh));
    ah->address.has_grh = 1;
    return 0;
}

/* The MAD layer asks this to match a reply with its request. */
static int query_ah(struct ib_ah *ib, struct rdma_ah_attr *attr)
{
    const struct handle *ah = OUTER(ib, handle);
    struct ib_grh grh;

    memset(attr, 0, sizeof(*attr));
    attr->type = ib->type;
    rdma_ah_set_port_num(attr, 1);
    rdma_ah_set_dlid(attr, ah->address.dlid);
    rdma_ah_set_sl(attr, ah->address.sl);
    rdma_ah_set_path_bits(attr, ah->path_bits);
    memcpy(&grh, ah->address.grh, sizeof(grh));
    if (ah->address.has_grh)
        rdma_ah_set_grh(attr, &grh.dgid, 0, 0, grh.hop_limit, 0);
    return 0;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
static int create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr,
                     struct uverbs_attr_bundle *unused)
#else
static int create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr, struct ib_udata *unused)
#endif
{
    struct completions *cq = OUTER(ib, completions);

    cq->size = attr->cqe;
    ib->cqe = (int)attr->cqe;
    cq->ring = kvcalloc(cq->size, sizeof(*cq->ring), GFP_KERNEL);
    return cq->ring ? 0 : -ENOMEM;
}

static int destroy_cq(struct ib_cq *ib, struct ib_udata *udata)
{
    kvfree(OUTER(ib, completions)->ring);
    return 0;
}

static int poll_cq(struct ib_cq *ib, int most, struct ib_wc *wc)
{
    struct adapter *adapter = OUTER(ib->device, adapter);
    struct completions *cq = OUTER(ib, completions);
    unsigned long flags;
    int taken;

    spin_lock_irqsave(&adapter->lock, flags);
    for (taken = 0; taken < most && cq->count; taken++, cq->count--) {
        wc[taken] = cq->ring[cq->first];
        cq->first = (cq->first + 1) % cq->size;
    }
    spin_unlock_irqrestore(&adapter->lock, flags);
    return taken;
}

static int req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags how)
{
    struct adapter *adapter = OUTER(ib->device, adapter);
    struct completions *cq = OUTER(ib, completions);
    unsigned long flags;
    int missed;

    spin_lock_irqsave(&adapter->lock, flags);
    cq->armed = true;
    missed = (how & IB_CQ_REPORT_MISSED_EVENTS) && cq->count;
    spin_unlock_irqrestore(&adapter->lock, flags);
    return missed;
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
    struct adapter *adapter = OUTER(ib->device, adapter);
    struct queue_pair *qp = OUTER(ib, queue_pair);

    if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI)
        return -EOPNOTSUPP;
    ib->qp_num = attr->qp_type == IB_QPT_GSI;
    qp->size = attr->cap.max_recv_wr;
    qp->ring = kvcalloc(qp->size, sizeof(*qp->ring), GFP_KERNEL);
    if (!qp->ring)
        return -ENOMEM;
    spin_lock_irq(&adapter->lock);
    adapter->qps[ib->qp_num] = qp;
    spin_unlock_irq(&adapter->lock);
    return 0;
}

static int destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
    struct adapter *adapter = OUTER(ib->device, adapter);

    spin_lock_irq(&adapter->lock);
    adapter->qps[ib->qp_num] = NULL;
    spin_unlock_irq(&adapter->lock);
    kvfree(OUTER(ib, queue_pair)->ring);
    return 0;
}

/* The adapter is registered without a DMA device, so its bus addresses are pointers. */
static void *bytes_of(const struct ib_sge *piece)
{
    return (void *)(uintptr_t)piece->addr; /* NOLINT(performance-no-int-to-ptr) */
}

static void send_one(struct adapter *adapter, struct ib_qp *qp, const struct ib_ud_wr *wr)
{
    const struct handle *ah = OUTER(wr->ah, handle);
    const struct ib_wc wc = {.wr_cqe = wr->wr.wr_cqe, .opcode = IB_WC_SEND, .qp = qp};
    struct qp0_record record = ah->address;
    size_t length = 0;
    int i;

    for (i = 0; i < wr->wr.num_sge; i++) {
        size_t part = min_t(size_t, wr->wr.sg_list[i].length, sizeof(record.data) - length);

        memcpy(record.data + length, bytes_of(&wr->wr.sg_list[i]), part);
        length += part;
    }
    record.slid = lid_of(&adapter->state) | (ah->path_bits & ((1 << lmc_of(&adapter->state)) - 1));
    if (record.dlid == PERMISSIVE)
        record.slid = PERMISSIVE;
    record.pkey = qp->qp_num ? pkey_at(&adapter->state, wr->pkey_index) : 0xffff;
    record.source_qp = qp->qp_num;
    record.destination_qp = wr->remote_qpn;
    qp0_tell(adapter, &record);
    finish(qp->send_cq, &wc);
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
    struct adapter *adapter = OUTER(qp->device, adapter);
    unsigned long flags;

    spin_lock_irqsave(&adapter->lock, flags);
    for (; wr; wr = wr->next)
        send_one(adapter, qp, ud_wr(wr));
    spin_unlock_irqrestore(&adapter->lock, flags);
    return 0;
}

static int post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
    struct adapter *adapter = OUTER(ib->device, adapter);
    struct queue_pair *qp = OUTER(ib, queue_pair);
    unsigned long flags;

    spin_lock_irqsave(&adapter->lock, flags);
    for (; wr && qp->count < qp->size; wr = wr->next) {
        if (wr->num_sge != 1 || wr->sg_list->length < sizeof(struct ib_grh) + IB_MGMT_MAD_SIZE)
            break;
        qp->ring[(qp->first + qp->count++) % qp->size] =
            (struct buffer){wr->wr_cqe, bytes_of(wr->sg_list)};
    }
    spin_unlock_irqrestore(&adapter->lock, flags);
    *bad = wr;
    return wr ? -ENOMEM : 0;
}

/* ib_core wants these to exist, but they have nothing to do. */
static int keep_pd(struct ib_pd *pd, struct ib_udata *udata)
{
    return 0;
}
static int destroy_ah(struct ib_ah *ah, u32 flags)
{
    return 0;
}
static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
    return 0;
}
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
    return ERR_PTR(-EOPNOTSUPP);
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
    return 0;
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access,
                                 struct ib_udata *udata)
{
    return ERR_PTR(-EOPNOTSUPP);
}

const struct ib_device_ops qp0_queue_verbs = {
    .alloc_pd = keep_pd,
    .dealloc_pd = keep_pd,
    .create_ah = create_ah,
    .query_ah = query_ah,
    .destroy_ah = destroy_ah,
    .create_cq = create_cq,
    .destroy_cq = destroy_cq,
    .poll_cq = poll_cq,
    .req_notify_cq = req_notify_cq,
    .create_qp = create_qp,
    .modify_qp = modify_qp,
    .destroy_qp = destroy_qp,
    .post_send = post_send,
    .post_recv = post_recv,
    .get_dma_mr = get_dma_mr,
    .reg_user_mr = reg_user_mr,
    .dereg_mr = dereg_mr,
    INIT_RDMA_OBJ_SIZE(ib_pd, domain, ib),
    INIT_RDMA_OBJ_SIZE(ib_ah, handle, ib),
    INIT_RDMA_OBJ_SIZE(ib_cq, completions, ib),
    INIT_RDMA_OBJ_SIZE(ib_qp, queue_pair, ib),
};

/* With the lock held. Two limited members of a partition cannot talk. */
static int find_pkey(const struct adapter *adapter, u16 pkey)
{
    int i;

    for (i = 0; i < PKEYS && (pkey & 0x7fff); i++) {
        const u16 own = pkey_at(&adapter->state, i);

        if (!((own ^ pkey) & 0x7fff) && ((own | pkey) & 0x8000))
            return i;
    }
    return -EACCES;
}

/* With the lock held. */
int qp0_take_mad(struct adapter *adapter, const struct qp0_record *record)
{
    struct queue_pair *qp =
        record->destination_qp < 2 ? adapter->qps[record->destination_qp] : NULL;
    const int pkey_index = record->destination_qp ? find_pkey(adapter, record->pkey) : 0;
    struct buffer buffer;

    if (!qp || !qp->count)
        return -ENOBUFS;
    if (pkey_index < 0)
        return pkey_index;
    buffer = qp->ring[qp->first];
    qp->first = (qp->first + 1) % qp->size;
    qp->count--;
    memcpy(buffer.bytes, record->grh, sizeof(record->grh));
    memcpy(buffer.bytes + sizeof(record->grh), record->data, sizeof(record->data));
    finish(qp->ib.recv_cq,
           &(struct ib_wc){
               .wr_cqe = buffer.cqe,
               .opcode = IB_WC_RECV,
               .byte_len = sizeof(record->grh) + sizeof(record->data),
               .qp = &qp->ib,
               .src_qp = record->source_qp,
               .slid = record->slid,
               .wc_flags = record->has_grh ? IB_WC_GRH : 0,
               .pkey_index = pkey_index,
               .sl = record->sl,
               .dlid_path_bits = record->dlid & ((1 << lmc_of(&adapter->state)) - 1),
               .port_num = 1,
           });
    return 0;
}
