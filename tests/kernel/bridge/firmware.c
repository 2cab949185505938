#include "firmware.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SM_INFO = 0x20, STATUS_BAD_VERSION = 0x04, DIRECTION_BIT = 0x8000 };
enum { NODE_TYPE_AT = 2, CHANNEL_ADAPTER = 1 };
enum { LID_AT = 16, CAPABILITIES_AT = 20, STATE_AT = 32, LMC_AT = 34, PORT_ACTIVE = 4 };

uint64_t number_at(const uint8_t *bytes, int offset, int length)
{
    uint64_t number = 0;
    while (length--)
        number = number << 8 | bytes[offset++];
    return number;
}

void put_number(uint8_t *bytes, int offset, int length, uint64_t number)
{
    for (; length--; number >>= 8)
        bytes[offset + length] = (uint8_t)number;
}

uint16_t mad_status(const uint8_t *mad)
{
    return (uint16_t)(number_at(mad, AT_STATUS, 2) & (DIRECTION_BIT - 1));
}

static void trace(const char *way, const struct qp0_record *record)
{
    static const char *const types[] = {"?", "state", "wire", "local", "capabilities"};
    const uint8_t *mad = record->data;
    fprintf(stderr, "%s %s value %u", way, types[record->type], record->value);
    if (record->type == QP0_WIRE || record->type == QP0_LOCAL)
        fprintf(stderr,
                " lid %u>%u qp %u>%u class %02x method %02x status %04x hop %u/%u tid %016" PRIx64
                " attribute %04" PRIx64 " modifier %" PRIx64,
                record->slid, record->dlid, record->source_qp, record->destination_qp,
                mad[AT_CLASS], mad[AT_METHOD], mad_status(mad), mad[AT_HOP_POINTER],
                mad[AT_HOP_COUNT], number_at(mad, AT_TID, 8), number_at(mad, AT_ATTRIBUTE, 2),
                number_at(mad, AT_MODIFIER, 4));
    fputc('\n', stderr);
}

struct firmware firmware_open(bool verbose)
{
    const int device = open("/dev/qp0", O_RDWR | O_NONBLOCK);
    if (device < 0)
        err(1, "/dev/qp0");
    setvbuf(stderr, NULL, _IOLBF, 0);
    return (struct firmware){.device = device, .verbose = verbose};
}

bool firmware_read(const struct firmware *firmware, struct qp0_record *record)
{
    if (read(firmware->device, record, sizeof *record) != sizeof *record)
        return false;
    if (firmware->verbose)
        trace("out", record);
    return true;
}

void firmware_write(const struct firmware *firmware, const struct qp0_record *record)
{
    if (firmware->verbose)
        trace("in ", record);
    if (write(firmware->device, record, sizeof *record) >= 0)
        return;
    if (record->type == QP0_STATE)
        err(1, "cannot create the adapter");
    if (firmware->verbose)
        warn("dropped");
}

static void publish_state(const struct firmware *firmware)
{
    struct qp0_record record = {.type = QP0_STATE};
    memcpy(record.data, &firmware->state, sizeof firmware->state);
    firmware_write(firmware, &record);
}

uint16_t firmware_lid(const struct firmware *firmware)
{
    return (uint16_t)number_at(firmware->state.port_info, LID_AT, 2);
}

bool firmware_is_sm(const struct firmware *firmware)
{
    return (number_at(firmware->state.port_info, CAPABILITIES_AT, 4) & CAPABILITY_IS_SM) != 0;
}

void firmware_set_is_sm(struct firmware *firmware, bool on)
{
    uint8_t *info = firmware->state.port_info;
    const uint64_t others = number_at(info, CAPABILITIES_AT, 4) & ~(uint64_t)CAPABILITY_IS_SM;
    put_number(info, CAPABILITIES_AT, 4, on ? others | CAPABILITY_IS_SM : others);
    publish_state(firmware);
}

void firmware_learn(struct firmware *firmware, const uint8_t *reply)
{
    struct qp0_state *state = &firmware->state;
    const struct {
        uint16_t attribute;
        uint8_t *bytes;
    } parts[] = {{NODE_INFO, state->node_info},
                 {NODE_DESCRIPTION, state->node_description},
                 {PORT_INFO, state->port_info},
                 {P_KEY_TABLE, state->pkeys}};
    const unsigned count = sizeof parts / sizeof *parts;
    const uint64_t attribute = number_at(reply, AT_ATTRIBUTE, 2);
    const uint64_t modifier = number_at(reply, AT_MODIFIER, 4);
    const bool of_this_port = attribute == PORT_INFO ? (modifier & 0xff) <= 1 : modifier == 0;
    const struct qp0_state was = *state;
    if (reply[AT_CLASS] != CLASS_DIRECTED || mad_status(reply) != 0 || !of_this_port)
        return;
    for (unsigned i = 0; i < count; i++)
        if (attribute == parts[i].attribute) {
            memcpy(parts[i].bytes, reply + AT_DATA, SMP_DATA_SIZE);
            firmware->known |= 1U << i;
        }
    if (firmware->known != (1U << count) - 1 ||
        (firmware->plugged && memcmp(&was, state, sizeof was) == 0))
        return;
    if (state->node_info[NODE_TYPE_AT] != CHANNEL_ADAPTER)
        errx(1, "the node is not a channel adapter");
    publish_state(firmware);
    if (!firmware->plugged)
        dprintf(STDOUT_FILENO, "ready\n");
    firmware->plugged = true;
}

bool firmware_transmits(const struct firmware *firmware, const struct qp0_record *record)
{
    const uint8_t *mad = record->data, *info = firmware->state.port_info;
    if (mad[AT_CLASS] == CLASS_DIRECTED)
        return mad[AT_HOP_POINTER] == (mad[AT_METHOD] & METHOD_RESPONSE ? mad[AT_HOP_COUNT] : 1);
    const int lmc = info[LMC_AT] & 7;
    const uint16_t lid = firmware_lid(firmware);
    if (lid != 0 && record->dlid >> lmc == lid >> lmc) {
        firmware_write(firmware, record);
        return false;
    }
    return record->source_qp == 0 || (info[STATE_AT] & 15) == PORT_ACTIVE;
}

void firmware_make_reply(struct qp0_record *question, uint16_t status)
{
    uint8_t *mad = question->data;
    question->value = QP0_REPLY;
    mad[AT_METHOD] = METHOD_RESPONSE | METHOD_GET;
    put_number(mad, AT_STATUS, 2, status | (mad[AT_CLASS] == CLASS_DIRECTED ? DIRECTION_BIT : 0));
}

/* As mlx5 does, it keeps Get and Set of the SMP classes, except SMInfo, and of PerfMgt. */
bool firmware_needs_agent(const struct firmware *firmware, struct qp0_record *question)
{
    const uint8_t *mad = question->data;
    const bool smp = mad[AT_CLASS] == CLASS_SMP || mad[AT_CLASS] == CLASS_DIRECTED;
    question->value = QP0_PASS;
    if ((mad[AT_METHOD] == METHOD_GET || mad[AT_METHOD] == METHOD_SET) &&
        (smp ? number_at(mad, AT_ATTRIBUTE, 2) != SM_INFO : mad[AT_CLASS] == CLASS_PERF)) {
        if (mad[AT_BASE_VERSION] == 1 && mad[AT_CLASS_VERSION] == 1)
            return true;
        firmware_make_reply(question, STATUS_BAD_VERSION);
    }
    firmware_write(firmware, question);
    return false;
}
