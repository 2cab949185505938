/*
 * usage: qp0-model SOCKET NODE
 *
 * Makes NODE, a channel adapter of the model at SOCKET, an adapter of this kernel. It prints
 * "ready" once the adapter exists, and removes it when its input ends. With QP0_TRACE set, it logs
 * every record on stderr. The model's ports show MADs as a kernel does, so the part that this
 * kernel plays itself is undone here. RMPP crosses the model in segments.
 */
#include "firmware.h"
#include "simulator/link.h"

#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_MS = 100, PATIENCE_MS = 1000, QUESTIONS = 256 };
enum { CABLE, ASKER }; /* our agents, in the order of their registration */
enum { AT_TID_AGENT = AT_TID + 2, AT_TID_LOW = AT_TID + 4 };

static struct firmware firmware;
static struct ibis_link model;
static struct qp0_record questions[QUESTIONS]; /* put to the model's agents for this node */
static uint32_t asked;
/* By agent: the top 16 bits of its TIDs, which the kernel routes by and the model overwrites. */
static uint16_t tid_tops[UINT16_MAX + 1];

static void call(struct ibis_sim_message message, const void *payload, void *result, size_t size)
{
    struct ibis_error error;
    if (!ibis_link_call(&model, &message, payload, result, size, &error))
        errx(1, "%s", error.message);
}

static void learn(uint16_t attribute, const uint8_t *data)
{
    uint8_t reply[MAD_SIZE] = {1, CLASS_DIRECTED, 1, METHOD_RESPONSE | METHOD_GET};
    put_number(reply, AT_ATTRIBUTE, 2, attribute);
    memcpy(reply + AT_DATA, data, SMP_DATA_SIZE);
    firmware_learn(&firmware, reply);
}

/* The model answers a remote manager's Sets by itself, so changes must be looked for. */
static void look_at_port(void)
{
    struct ibis_sim_device device;
    uint8_t pkeys[SMP_DATA_SIZE];
    call((struct ibis_sim_message){.type = IBIS_SIM_DESCRIBE}, NULL, &device, sizeof device);
    for (int i = 0; i < SMP_DATA_SIZE / 2; i++)
        put_number(pkeys, 2 * i, 2, device.pkeys[i]);
    learn(NODE_INFO, device.node_info);
    learn(NODE_DESCRIPTION, device.description);
    learn(P_KEY_TABLE, pkeys);
    learn(PORT_INFO, device.port_info);
}

static void post(uint32_t agent, const struct qp0_record *record)
{
    struct ibis_error ignored; /* a fabric loses in silence */
    struct ibis_sim_message message = {
        .length = MAD_SIZE,
        .agent = agent,
        .timeout_ms = agent == ASKER ? PATIENCE_MS : 0,
        .pkey_index = IBIS_SIM_BY_VALUE,
        .address = {.lid = record->dlid,
                    .sl = record->sl,
                    .qp = record->destination_qp,
                    .pkey = record->destination_qp != 0 ? record->pkey : 0},
    };
    ibis_link_send(&model, &message, record->data, 1, &ignored);
}

static void ask_agent(const struct qp0_record *question)
{
    struct qp0_record out = {.dlid = firmware_lid(&firmware), .destination_qp = 1};
    memcpy(out.data, question->data, MAD_SIZE);
    questions[++asked % QUESTIONS] = *question;
    put_number(out.data, AT_TID, 8, asked);
    if (out.data[AT_CLASS] != CLASS_PERF) {
        out.dlid = PERMISSIVE_LID;
        out.destination_qp = 0;
        out.data[AT_CLASS] = CLASS_DIRECTED;
        put_number(out.data, AT_STATUS, 4, 0);           /* with the hop pointer and count */
        put_number(out.data, AT_DR_SLID, 4, UINT32_MAX); /* with DrDLID */
    }
    post(ASKER, &out);
}

static void from_agent(const uint8_t *mad, bool answered)
{
    struct qp0_record *question = &questions[number_at(mad, AT_TID_LOW, 4) % QUESTIONS];
    firmware_make_reply(question, mad_status(mad));
    if (answered)
        memcpy(question->data + AT_DATA, mad + AT_DATA,
               mad[AT_CLASS] == CLASS_PERF ? MAD_SIZE - AT_DATA : SMP_DATA_SIZE);
    else
        question->value = QP0_CONSUME;
    look_at_port();
    firmware_write(&firmware, question);
}

static void from_wire(const struct ibis_address *from, struct qp0_record *record)
{
    uint8_t *mad = record->data;
    const bool response = (mad[AT_METHOD] & METHOD_RESPONSE) != 0;
    const bool smp = mad[AT_CLASS] == CLASS_SMP || mad[AT_CLASS] == CLASS_DIRECTED;
    record->sl = from->sl;
    record->slid = from->lid;
    record->dlid = firmware_lid(&firmware) | from->path_bits;
    record->pkey = from->pkey != 0 ? from->pkey : 0xffff;
    record->source_qp = from->qp;
    record->destination_qp = smp ? 0 : 1;
    if (response)
        put_number(mad, AT_TID, 2, tid_tops[number_at(mad, AT_TID_AGENT, 2)]);
    if (mad[AT_CLASS] == CLASS_DIRECTED && from->lid == PERMISSIVE_LID) {
        mad[AT_HOP_POINTER] = response ? 1 : mad[AT_HOP_COUNT];
        record->dlid = PERMISSIVE_LID;
    }
    firmware_write(&firmware, record);
}

static void from_model(void)
{
    struct ibis_sim_message message;
    struct ibis_error error;
    int ready = 0;
    while ((ready = ibis_link_peek(&model, &message, &error)) > 0) {
        struct qp0_record record = {.type = QP0_WIRE};
        if (!ibis_link_take(&model, &message, record.data, &error))
            break;
        if (message.agent == ASKER)
            from_agent(record.data, message.number == 0);
        else
            from_wire(&message.address, &record);
    }
    if (ready != 0)
        errx(1, "%s", error.message);
}

static void to_wire(struct qp0_record *record)
{
    uint8_t *mad = record->data;
    const bool response = (mad[AT_METHOD] & METHOD_RESPONSE) != 0;
    const bool directed = mad[AT_CLASS] == CLASS_DIRECTED;
    const bool combined = directed && record->dlid != PERMISSIVE_LID;
    if (!combined && !firmware_transmits(&firmware, record))
        return;
    if (directed && !combined)
        mad[AT_HOP_POINTER] = response ? (uint8_t)(mad[AT_HOP_COUNT] + 1) : 0;
    if (!response)
        tid_tops[number_at(mad, AT_TID_AGENT, 2)] = (uint16_t)number_at(mad, AT_TID, 2);
    post(CABLE, record);
}

static void from_kernel(void)
{
    struct qp0_record record;
    while (firmware_read(&firmware, &record)) {
        if (record.type == QP0_WIRE) {
            to_wire(&record);
        } else if (record.type == QP0_LOCAL && firmware_needs_agent(&firmware, &record)) {
            ask_agent(&record);
        } else if (record.type == QP0_CAPABILITIES) {
            const bool on = (record.value & CAPABILITY_IS_SM) != 0;
            call((struct ibis_sim_message){IBIS_SIM_ISSM, .number = on}, NULL, NULL, 0);
            look_at_port();
            firmware_write(&firmware, &record);
        }
    }
}

int main(int argc, char **argv)
{
    enum { INPUT, KERNEL, MODEL, WAITS };
    /* Class 0 claims all that no other agent takes. */
    static const struct ibis_sim_agent agents[] = {
        [CABLE] = {{1}, .raw = true}, [ASKER] = {.raw = false}};
    struct ibis_error error;
    if (argc != 3)
        errx(2, "usage: qp0-model SOCKET NODE");
    firmware = firmware_open(getenv("QP0_TRACE") != NULL);
    if (!ibis_link_open(&model, argv[1], argv[2], 1, &error))
        errx(1, "%s", error.message);
    for (size_t i = 0; i < sizeof agents / sizeof *agents; i++)
        call((struct ibis_sim_message){.type = IBIS_SIM_REGISTER, .length = sizeof *agents},
             &agents[i], NULL, 0);
    for (;;) {
        struct pollfd waits[WAITS] = {[INPUT] = {STDIN_FILENO, POLLIN, 0},
                                      [KERNEL] = {firmware.device, POLLIN, 0},
                                      [MODEL] = {model.inbox, POLLIN, 0}};
        look_at_port();
        poll(waits, WAITS, LOOK_MS);
        if (waits[INPUT].revents != 0)
            return 0;
        from_model();
        from_kernel();
    }
}
