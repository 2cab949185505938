/* A fabric behind the loop transport that misbehaves by a seed, and watches the sender. */
#ifndef IBIS_TESTS_FAULTS_WIRE_H
#define IBIS_TESTS_FAULTS_WIRE_H

#include "transport/loop.h"

enum wire_fault {
    WIRE_LOSS,
    WIRE_BOUNCE, /* lost, and reported so */
    WIRE_DEAD,   /* some nodes never answer */
    WIRE_DELAY,  /* within the timeout, which reorders */
    WIRE_LATE,
    WIRE_DUPLICATE,
    WIRE_TRUNCATE,
    WIRE_CORRUPT,
    WIRE_BUSY,
    WIRE_REDIRECT,
    WIRE_REFUSE,
    WIRE_UNSENDABLE,
    WIRE_VANISH, /* the device goes, half way */
    /* These two are the sender's own. */
    WIRE_CANCEL,
    WIRE_CLOSE,
    WIRE_FAULTS,
};

enum { WIRE_NODES = 200, WIRE_DEPTH = 2, WIRE_TIMEOUT_MS = 200 };

/* What became of the request whose modifier is the record's index. */
struct wire_record {
    uint32_t tries;
    int64_t sent_us;
    uint32_t statuses; /* a bit for each that it was answered with */
    bool unsendable, completed;
};

struct wire {
    struct ibis_transport *transport;
    struct wire_record *records; /* the caller frees them */
    bool enabled[WIRE_FAULTS], gone;
    uint64_t dice, sent;
    uint32_t count, latest_tid;
    int64_t held_until_us[WIRE_NODES][WIRE_DEPTH]; /* by SMPs in flight */
    uint32_t deepest;
};

/* `faults` are names, up to a NULL. */
void wire_open(struct wire *wire, uint64_t seed, uint32_t count, char *const faults[]);
int64_t wire_now(const struct wire *wire);
/* From 0 to below `sides`. */
uint32_t wire_roll(struct wire *wire, uint32_t sides);
bool wire_strikes(struct wire *wire, enum wire_fault fault);

/* The last 8 bytes of the data in the reply to that request. */
uint64_t wire_mix(uint64_t number);
uint32_t wire_node_of(uint32_t number);
bool wire_is_smp(uint32_t number);

#endif
