#include "tests/faults/wire.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PERCENT = 5, DEAD_NODES = 3, HOT_NODES = 8, INVALID_VALUE = 0x1c, DATA_END = 128 };

static const char *const names[WIRE_FAULTS] = {
    "loss", "bounce",   "dead",   "delay",      "late",   "duplicate", "truncate", "corrupt",
    "busy", "redirect", "refuse", "unsendable", "vanish", "cancel",    "close",
};

uint64_t wire_mix(uint64_t number)
{
    number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return number ^ number >> 32;
}

/* Half of the requests crowd on a few nodes. */
uint32_t wire_node_of(uint32_t number)
{
    const uint64_t traits = wire_mix(number);
    return (uint32_t)(traits >> 8) % (traits % 2 == 0 ? HOT_NODES : WIRE_NODES);
}

bool wire_is_smp(uint32_t number)
{
    return (wire_mix(number) >> 48) % 4 != 0;
}

int64_t wire_now(const struct wire *wire)
{
    return wire->transport->ops->now_us(wire->transport);
}

uint32_t wire_roll(struct wire *wire, uint32_t sides)
{
    return (uint32_t)(wire_mix(wire->dice++) % sides);
}

bool wire_strikes(struct wire *wire, enum wire_fault fault)
{
    return wire->enabled[fault] && wire_roll(wire, 100) < PERCENT;
}

static void send_back(struct wire *wire, const struct ibis_packet *packet, int64_t delay_us)
{
    struct ibis_error error;
    const bool injected = ibis_loop_inject(wire->transport, packet, delay_us, &error);
    assert(injected);
}

/* Damage that the link's CRC would let through: a wrong header, from a faulty agent. */
static void corrupt(struct wire *wire, uint8_t *mad)
{
    /* Of the transaction id, only a byte that cannot make it another request's. */
    static const uint8_t places[] = {IBIS_AT_CLASS, IBIS_AT_TID_LOW, IBIS_AT_ATTRIBUTE,
                                     IBIS_AT_ATTRIBUTE + 1};
    mad[places[wire_roll(wire, sizeof places)]] ^= (uint8_t)(1 + wire_roll(wire, UINT8_MAX));
    memset(mad + IBIS_HEADER_SIZE, 0xee, IBIS_MAD_SIZE - IBIS_HEADER_SIZE);
}

/* Some requests meet BUSY or a redirection on every try. */
static uint16_t choose_status(struct wire *wire, uint32_t number)
{
    if (wire_strikes(wire, WIRE_BUSY) || (wire->enabled[WIRE_BUSY] && number % 500 == 1))
        return IBIS_STATUS_BUSY;
    if (wire_strikes(wire, WIRE_REDIRECT) || (wire->enabled[WIRE_REDIRECT] && number % 500 == 2))
        return IBIS_STATUS_REDIRECT;
    return wire_strikes(wire, WIRE_REFUSE) ? INVALID_VALUE : 0;
}

/* Returns how long this try is in flight. */
static int64_t answer(struct wire *wire, const struct ibis_packet *request, uint32_t number)
{
    const int64_t timeout_us = 1000 * (int64_t)WIRE_TIMEOUT_MS;
    uint8_t mad[IBIS_MAD_SIZE];
    struct ibis_packet reply = {request->address, mad, .length = sizeof mad};
    memcpy(mad, request->mad, sizeof mad);
    if (wire_strikes(wire, WIRE_LOSS) ||
        (wire->enabled[WIRE_DEAD] && wire_node_of(number) >= WIRE_NODES - DEAD_NODES))
        return timeout_us;
    int64_t delay_us = 50 + wire_roll(wire, 50);
    if (wire_strikes(wire, WIRE_DELAY))
        delay_us = wire_roll(wire, (uint32_t)timeout_us);
    if (wire_strikes(wire, WIRE_BOUNCE)) {
        reply.undelivered = true;
        reply.length = IBIS_HEADER_SIZE;
        send_back(wire, &reply, delay_us);
        return delay_us;
    }
    if (wire_strikes(wire, WIRE_LATE))
        delay_us = timeout_us + 1 + wire_roll(wire, 3 * (uint32_t)timeout_us);

    const uint16_t status = choose_status(wire, number);
    wire->records[number].statuses |= 1U << status;
    ibis_mad_make_response(mad, status);
    ibis_bytes_set(mad, DATA_END - 8, 8, wire_mix(number));
    if (status == 0 && wire_strikes(wire, WIRE_CORRUPT))
        corrupt(wire, mad);
    if (status == 0 && wire_strikes(wire, WIRE_TRUNCATE))
        reply.length = wire_roll(wire, DATA_END);
    send_back(wire, &reply, delay_us);
    if (wire_strikes(wire, WIRE_DUPLICATE))
        send_back(wire, &reply, delay_us + (timeout_us >> wire_roll(wire, 20)));
    return MIN(delay_us, timeout_us);
}

static void hold(struct wire *wire, uint32_t node, int64_t for_us)
{
    int64_t *held = wire->held_until_us[node];
    const int64_t now = wire_now(wire);
    const bool first_free = held[0] <= now, second_free = held[1] <= now;
    assert(first_free || second_free);
    wire->deepest = MAX(wire->deepest, first_free && second_free ? 1 : 2);
    held[first_free ? 0 : 1] = now + for_us;
}

static bool carry(void *context, const struct ibis_packet *packet, struct ibis_error *error)
{
    struct wire *wire = context;
    const uint32_t number = (uint32_t)ibis_bytes_get(packet->mad, IBIS_AT_MODIFIER, 4);
    struct wire_record *record = &wire->records[number];
    assert(!wire->gone && !record->completed);
    /* The kernel refuses an id that is still outstanding. */
    assert(ibis_mad_tid(packet->mad) > wire->latest_tid);
    wire->latest_tid = ibis_mad_tid(packet->mad);

    wire->gone = wire->enabled[WIRE_VANISH] && number >= wire->count / 2;
    if (wire->gone)
        return ibis_fail(error, IBIS_FAULT_CLOSED, "the device was removed");
    record->unsendable = wire_strikes(wire, WIRE_UNSENDABLE);
    if (record->unsendable)
        return ibis_fail_posix(error, EINVAL, "not sent");
    record->tries++;
    record->sent_us = wire_now(wire);
    wire->sent++;
    const int64_t in_flight_us = answer(wire, packet, number);
    if (wire_is_smp(number))
        hold(wire, wire_node_of(number), in_flight_us);
    return true;
}

void wire_open(struct wire *wire, uint64_t seed, uint32_t count, char *const faults[])
{
    struct ibis_error error;
    const struct ibis_loop_options options = {carry, wire, true, {.number = 1, .smi_number = 1}};
    *wire = (struct wire){ibis_loop_open(&options, &error), calloc(count, sizeof *wire->records),
                          .dice = wire_mix(seed), .count = count};
    assert(wire->transport != NULL && wire->records != NULL);
    for (; *faults != NULL; faults++) {
        size_t fault = 0;
        while (fault < WIRE_FAULTS && strcmp(*faults, names[fault]) != 0)
            fault++;
        assert(fault < WIRE_FAULTS);
        wire->enabled[fault] = true;
    }
}
