#include "transport/loop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>

struct arrival {
    TAILQ_ENTRY(arrival) link;
    int64_t due_us;
    struct ibis_packet packet;
    uint8_t bytes[];
};

struct loop {
    struct ibis_transport base;
    struct ibis_loop_options options;
    TAILQ_HEAD(arrivals, arrival) arrivals; /* by due time */
    struct arrival *delivered;
    int64_t clock_us;
    bool just_sent;
};

static int64_t now_us(const struct ibis_transport *transport)
{
    const struct loop *self = (const struct loop *)transport;
    return self->options.virtual_time ? self->clock_us : ibis_monotonic_us(transport);
}

bool ibis_loop_inject(struct ibis_transport *transport, const struct ibis_packet *packet,
                      int64_t delay_us, struct ibis_error *error)
{
    struct loop *self = (struct loop *)transport;
    const size_t room = packet->length > IBIS_MAD_SIZE ? packet->length : IBIS_MAD_SIZE;
    struct arrival *arrival = calloc(1, sizeof *arrival + room);
    if (arrival == NULL)
        return ibis_fail_memory(error);
    memcpy(arrival->bytes, packet->mad, packet->length);
    arrival->due_us = now_us(transport) + delay_us;
    arrival->packet = *packet;
    arrival->packet.mad = arrival->bytes;

    struct arrival *before = TAILQ_LAST(&self->arrivals, arrivals);
    while (before != NULL && before->due_us > arrival->due_us)
        before = TAILQ_PREV(before, arrivals, link);
    if (before != NULL)
        TAILQ_INSERT_AFTER(&self->arrivals, before, arrival, link);
    else
        TAILQ_INSERT_HEAD(&self->arrivals, arrival, link);
    return true;
}

static bool send_packet(struct ibis_transport *transport, const struct ibis_packet *packet,
                        struct ibis_error *error)
{
    struct loop *self = (struct loop *)transport;
    self->just_sent = true;
    if (self->options.far_end != NULL)
        return self->options.far_end(self->options.context, packet, error);
    return ibis_loop_inject(transport, packet, 0, error);
}

static void pause_for(struct loop *self, int64_t wait_us)
{
    if (self->options.virtual_time)
        self->clock_us += wait_us;
    else
        nanosleep(&(struct timespec){wait_us / 1000000, wait_us % 1000000 * 1000}, NULL);
}

static int receive_packet(struct ibis_transport *transport, int64_t wait_us,
                          struct ibis_packet *packet, struct ibis_error *error)
{
    (void)error;
    struct loop *self = (struct loop *)transport;
    struct arrival *next = TAILQ_FIRST(&self->arrivals);
    if (next != NULL && next->due_us - now_us(transport) < wait_us)
        wait_us = next->due_us - now_us(transport);
    /* A scripted far end answers only once the engine has returned, so do not sleep before. */
    if (wait_us > 0 && !self->just_sent)
        pause_for(self, wait_us);
    self->just_sent = false;
    if (next == NULL || next->due_us > now_us(transport))
        return 0;
    TAILQ_REMOVE(&self->arrivals, next, link);
    free(self->delivered);
    self->delivered = next;
    *packet = next->packet;
    return 1;
}

/* Everything arrives, claimed or not, and there is no subnet manager to tell. */
static bool claim(struct ibis_transport *transport, const struct ibis_service *service, bool wanted,
                  struct ibis_error *error)
{
    (void)transport, (void)service, (void)wanted, (void)error;
    return true;
}

static bool set_issm(struct ibis_transport *transport, bool on, struct ibis_error *error)
{
    (void)transport, (void)on, (void)error;
    return true;
}

static void refresh(struct ibis_transport *transport)
{
    transport->local = ((const struct loop *)transport)->options.local;
}

static void close_port(struct ibis_transport *transport)
{
    struct loop *self = (struct loop *)transport;
    for (struct arrival *arrival = TAILQ_FIRST(&self->arrivals), *next; arrival; arrival = next) {
        next = TAILQ_NEXT(arrival, link);
        free(arrival);
    }
    free(self->delivered);
    free(self);
}

static const struct ibis_transport_ops operations = {
    send_packet, receive_packet, claim, set_issm, refresh, now_us, close_port,
};

bool ibis_is_loop(const struct ibis_transport *transport)
{
    return transport->ops == &operations;
}

struct ibis_transport *ibis_loop_open(const struct ibis_loop_options *options,
                                      struct ibis_error *error)
{
    struct loop *self = calloc(1, sizeof *self);
    if (self == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    self->base.ops = &operations;
    self->options = *options;
    TAILQ_INIT(&self->arrivals);
    refresh(&self->base);
    return &self->base;
}

static bool swallow(void *context, const struct ibis_packet *packet, struct ibis_error *error)
{
    (void)context, (void)packet, (void)error;
    return true;
}

void ibis_loop_mirror(struct ibis_transport *transport, bool on)
{
    ((struct loop *)transport)->options.far_end = on ? NULL : swallow;
}

static struct ibis_transport *open_loop(const char *const options[], struct ibis_error *error)
{
    static const struct {
        const char *key, *preset;
        uint64_t max;
    } parts[] = {{"port", "1", IBIS_MAX_PORT},
                 {"lid", "1", UINT16_MAX},
                 {"smlid", "1", UINT16_MAX},
                 {"guid", "1", UINT64_MAX},
                 {"state", "4", IBIS_PortInfo_PortState_Active}};
    enum { PORT, LID, SM_LID, GUID, STATE, PARTS };
    uint64_t values[PARTS] = {0};
    struct ibis_arena scratch = {0};
    struct ibis_words local;
    bool read = ibis_split_pairs(&scratch, ibis_option_value(options, "-local", ""), "-local",
                                 &local, error);
    for (size_t i = 0; read && i < PARTS; i++)
        read = ibis_read_number(ibis_option_value(local.items, parts[i].key, parts[i].preset),
                                parts[i].key, 0, parts[i].max, &values[i], error);
    ibis_arena_clear(&scratch);
    const struct ibis_loop_options loop = {
        .local = {"loop", (uint8_t)values[PORT], (uint8_t)values[PORT], (uint8_t)values[STATE],
                  values[STATE] > IBIS_PortInfo_PortState_Down
                      ? IBIS_PortInfo_PortPhysicalState_LinkUp
                      : IBIS_PortInfo_PortPhysicalState_Polling,
                  .lid = (uint16_t)values[LID], .sm_lid = (uint16_t)values[SM_LID],
                  .guid = values[GUID], .gid_prefix = UINT64_C(0xfe80) << 48, .infiniband = true,
                  .has_smi = true, .has_gsi = true}};
    return read ? ibis_loop_open(&loop, error) : NULL;
}

const struct ibis_transport_kind ibis_loop_transport = {(const char *const[]){"-local", NULL},
                                                        open_loop};
