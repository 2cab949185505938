/*
 * usage: qp0-ibsim SOCKET NODE
 *
 * Makes NODE, a channel adapter of the ibsim at SOCKET, an adapter of this kernel. It prints
 * "ready" once the adapter exists, and removes it when its input ends. With QP0_TRACE set, it logs
 * every record on stderr. Each way in which ibsim differs from a fabric is undone here.
 */
#include "firmware.h"

#include <endian.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECT = 1, DISCONNECT = 2, SET_ISSM = 9, LONGEST_NODE_NAME = 31, NO_NUMBER = -1 };
enum { LOOK_NS = 100000000, PATIENCE_MS = 60000, QUESTIONS = 256, BACKLOG = 1024 };
/* A TID's parts: ibsim's number for the client, the kernel's for the agent, and the sender's. */
enum { AT_TID_SLOT = AT_TID, AT_TID_AGENT = AT_TID + 2, AT_TID_LOW = AT_TID + 4 };

struct control {
    uint32_t magic, slot, type, length, words[3];
    char node[52];
};

struct datagram {
    uint16_t dlid, pad, slid, pad2;
    uint32_t destination_qp, source_qp, status;
    uint64_t length;
    uint8_t mad[MAD_SIZE];
};

struct client {
    int control, data;
    uint32_t slot;
};

static const char *socket_name, *node_name;
static struct firmware firmware;
static struct client cable;
static struct qp0_record questions[QUESTIONS]; /* put to ibsim's agents for this node */
static uint32_t asked;
static struct datagram backlog[BACKLOG]; /* ibsim deadlocks with a sender that blocks */
static unsigned backlog_first, backlog_count;
/* By agent: the top 16 bits of its TIDs, which the kernel routes by and ibsim overwrites. */
static uint16_t tid_tops[UINT16_MAX + 1];

static bool has_room(void)
{
    return backlog_count < BACKLOG / 2;
}

static void flush_backlog(void)
{
    for (; backlog_count > 0; backlog_count--, backlog_first = (backlog_first + 1) % BACKLOG)
        if (send(cable.data, &backlog[backlog_first], sizeof *backlog, MSG_DONTWAIT) < 0) {
            if (errno != EAGAIN)
                err(1, "ibsim is gone");
            return;
        }
}

static void to_ibsim(const struct qp0_record *record)
{
    if (backlog_count == BACKLOG)
        return;
    struct datagram *out = &backlog[(backlog_first + backlog_count++) % BACKLOG];
    *out = (struct datagram){.dlid = htobe16(record->dlid),
                             .slid = htobe16(record->slid),
                             .destination_qp = htobe32(record->destination_qp),
                             .source_qp = htobe32(record->source_qp),
                             .length = htobe64(MAD_SIZE)};
    memcpy(out->mad, record->data, MAD_SIZE);
    flush_backlog();
}

/* Puts a request to this node's agent in ibsim. Its TID has 0 for the kernel's agent number. */
static void ask_agent(const struct qp0_record *question)
{
    struct qp0_record out = *question;
    questions[++asked % QUESTIONS] = *question;
    put_number(out.data, AT_TID, 8, asked);
    if (out.data[AT_CLASS] == CLASS_PERF) {
        out.slid = out.dlid = firmware_lid(&firmware);
        out.source_qp = out.destination_qp = 1;
    } else {
        out.slid = out.dlid = PERMISSIVE_LID;
        out.data[AT_CLASS] = CLASS_DIRECTED;
        put_number(out.data, AT_STATUS, 4, 0);           /* with the hop pointer and count */
        put_number(out.data, AT_DR_SLID, 4, UINT32_MAX); /* with DrDLID */
    }
    to_ibsim(&out);
}

static void look_at(uint16_t attribute)
{
    struct qp0_record question = {.type = QP0_STATE, .data = {1, CLASS_DIRECTED, 1, METHOD_GET}};
    put_number(question.data, AT_ATTRIBUTE, 2, attribute);
    ask_agent(&question);
}

/* ibsim answers a remote manager's Sets by itself, so changes must be looked for. */
static void look_at_port(void)
{
    look_at(PORT_INFO);
    look_at(P_KEY_TABLE);
}

static bool answers_question(const struct datagram *in)
{
    const uint32_t number = (uint32_t)number_at(in->mad, AT_TID_LOW, 4);
    const bool returning = (in->mad[AT_METHOD] & METHOD_RESPONSE) != 0 || in->status != 0 ||
                           number_at(in->mad, AT_TID_SLOT, 2) == cable.slot;
    return returning && number_at(in->mad, AT_TID_AGENT, 2) == 0 && number != 0 &&
           asked - number < QUESTIONS;
}

/* What ibsim has no handler for comes back as the request it was. */
static void from_agent(const struct datagram *in)
{
    struct qp0_record *question = &questions[number_at(in->mad, AT_TID_LOW, 4) % QUESTIONS];
    const bool answered = in->status == 0 && (in->mad[AT_METHOD] & METHOD_RESPONSE) != 0;
    if (answered)
        firmware_learn(&firmware, in->mad);
    if (question->type != QP0_LOCAL)
        return;
    firmware_make_reply(question, answered ? mad_status(in->mad) : STATUS_UNSUPPORTED);
    if (answered)
        memcpy(question->data + AT_DATA, in->mad + AT_DATA,
               in->mad[AT_CLASS] == CLASS_PERF ? MAD_SIZE - AT_DATA : SMP_DATA_SIZE);
    if (in->status != 0)
        question->value = QP0_CONSUME;
    firmware_write(&firmware, question);
    question->type = 0;
}

/* ibsim carries no SL, P_Key or GRH, and keeps the hop pointer at 0 all the way. */
static void from_wire(const struct datagram *in)
{
    const bool response = (in->mad[AT_METHOD] & METHOD_RESPONSE) != 0;
    struct qp0_record record = {.type = QP0_WIRE,
                                .slid = be16toh(in->slid),
                                .dlid = be16toh(in->dlid),
                                .pkey = 0xffff,
                                .source_qp = be32toh(in->source_qp),
                                .destination_qp = be32toh(in->destination_qp)};
    memcpy(record.data, in->mad, MAD_SIZE);
    if (response)
        put_number(record.data, AT_TID_SLOT, 2, tid_tops[number_at(in->mad, AT_TID_AGENT, 2)]);
    if (in->mad[AT_CLASS] == CLASS_DIRECTED) {
        record.data[AT_HOP_POINTER] = response ? 1 : in->mad[AT_HOP_COUNT];
        record.slid = record.dlid = PERMISSIVE_LID;
    }
    firmware_write(&firmware, &record);
}

static void to_wire(struct qp0_record *record)
{
    uint8_t *mad = record->data;
    if (mad[AT_CLASS] == CLASS_DIRECTED)
        mad[AT_HOP_POINTER] = 0;
    if ((mad[AT_METHOD] & METHOD_RESPONSE) == 0)
        tid_tops[number_at(mad, AT_TID_AGENT, 2)] = (uint16_t)number_at(mad, AT_TID_SLOT, 2);
    to_ibsim(record);
}

/* ibsim returns what it cannot deliver. A fabric does not, so the kernel's timers must run. */
static void from_ibsim(void)
{
    struct datagram in;
    while (recv(cable.data, &in, sizeof in, MSG_DONTWAIT) == sizeof in)
        if (answers_question(&in))
            from_agent(&in);
        else if (in.status == 0)
            from_wire(&in);
}

static void name_socket(int descriptor, bool own, const char *role, int64_t number)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    char digits[24] = "";
    if (number != NO_NUMBER)
        snprintf(digits, sizeof digits, "%lld", (long long)number);
    const int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%.64s:%s%s",
                                socket_name, role, digits);
    const socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + (size_t)length + 2);
    if (own ? bind(descriptor, (struct sockaddr *)&name, size)
            : connect(descriptor, (struct sockaddr *)&name, size))
        err(1, "socket %s", name.sun_path + 1);
}

/* Keeps reading the cable meanwhile, since ibsim stalls while a client does not. */
static uint32_t command(const struct client *client, struct control message)
{
    struct pollfd waits[] = {{client->control, POLLIN, 0},
                             {firmware.plugged ? cable.data : -1, POLLIN, 0}};
    message.magic = 0xdeadbeef;
    message.slot = client->slot;
    message.length = sizeof message - offsetof(struct control, words);
    if (send(client->control, &message, sizeof message, 0) < 0)
        err(1, "ibsim is gone");
    while (waits[0].revents == 0) {
        if (poll(waits, 2, PATIENCE_MS) == 0)
            errx(1, "ibsim does not answer");
        if (waits[1].revents != 0)
            from_ibsim();
    }
    if (recv(client->control, &message, sizeof message, 0) < 0 || message.type == 0)
        errx(1, "ibsim refused: the node is unknown or taken, or there is no free slot");
    return message.words[0];
}

/* Only a listener gets the requests that are sent to its node. */
static struct client attach(bool listener)
{
    const uint32_t id = (uint32_t)getpid() + (listener ? 1U << 23 : 1U << 24); /* above any pid */
    struct client client = {socket(AF_UNIX, SOCK_DGRAM, 0), socket(AF_UNIX, SOCK_DGRAM, 0), 0};
    struct control message = {.type = CONNECT, .words = {id, 0, listener}};
    snprintf(message.node, LONGEST_NODE_NAME + 1, "%s", node_name);
    name_socket(client.control, true, "ctl", id);
    name_socket(client.control, false, "ctl", NO_NUMBER);
    name_socket(client.data, true, "in", id);
    client.slot = command(&client, message);
    name_socket(client.data, false, "out", client.slot);
    return client;
}

static void detach(const struct client *client)
{
    command(client, (struct control){.type = DISCONNECT});
    close(client->control);
    close(client->data);
}

/* By a passing client: one that clears IsSM gets no more requests from ibsim. */
static void set_is_sm(bool on)
{
    const struct client visitor = attach(false);
    command(&visitor, (struct control){.type = SET_ISSM, .words = {on}});
    detach(&visitor);
    firmware_set_is_sm(&firmware, on);
}

static void from_kernel(void)
{
    struct qp0_record record;
    while (has_room() && firmware_read(&firmware, &record)) {
        if (record.type == QP0_WIRE && firmware_transmits(&firmware, &record)) {
            to_wire(&record);
        } else if (record.type == QP0_LOCAL && firmware_needs_agent(&firmware, &record)) {
            ask_agent(&record);
        } else if (record.type == QP0_CAPABILITIES) {
            set_is_sm((record.value & CAPABILITY_IS_SM) != 0);
            firmware_write(&firmware, &record);
        }
    }
}

static void serve(void)
{
    enum { INPUT, TIMER, KERNEL, CABLE, WAITS };
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    if (timerfd_settime(timer, 0, &(struct itimerspec){{0, LOOK_NS}, {0, 1}}, NULL) != 0)
        err(1, "timer");
    for (;;) {
        struct pollfd waits[WAITS] = {
            [INPUT] = {STDIN_FILENO, POLLIN, 0},
            [TIMER] = {timer, POLLIN, 0},
            [KERNEL] = {firmware.device, has_room() ? POLLIN : 0, 0},
            [CABLE] = {cable.data, backlog_count > 0 ? POLLIN | POLLOUT : POLLIN, 0},
        };
        uint64_t ticks = 0;
        poll(waits, WAITS, -1);
        if (waits[INPUT].revents != 0)
            return;
        if (waits[TIMER].revents != 0 && read(timer, &ticks, sizeof ticks) > 0)
            look_at_port();
        if ((waits[CABLE].revents & POLLIN) != 0)
            from_ibsim();
        flush_backlog();
        if (waits[KERNEL].revents != 0)
            from_kernel();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: qp0-ibsim SOCKET NODE");
    socket_name = argv[1];
    node_name = argv[2];
    firmware = firmware_open(getenv("QP0_TRACE") != NULL);
    cable = attach(true);
    look_at(NODE_INFO);
    look_at(NODE_DESCRIPTION);
    serve();
    if (firmware_is_sm(&firmware))
        set_is_sm(false);
    detach(&cable);
    return 0;
}
