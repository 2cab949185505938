/* A request, and how it ends. */
#ifndef IBIS_ENGINE_TRANSACTION_H
#define IBIS_ENGINE_TRANSACTION_H

#include "engine/window.h"
#include "mad/mad.h"

#include <sys/queue.h>

enum { IBIS_DEFAULT_RETRIES = -1 };

struct ibis_transaction;

enum ibis_outcome { IBIS_OK, IBIS_TIMEOUT, IBIS_REFUSED, IBIS_CANCELLED, IBIS_ERROR };

/* Valid during the completion callback. */
struct ibis_result {
    enum ibis_outcome outcome;
    uint16_t status;      /* IBIS_REFUSED */
    const uint8_t *reply; /* NULL if none came; else at least 256 readable bytes */
    size_t reply_length;
    uint32_t tries;
    int64_t latency_us;             /* with a reply: since the try that it answers was sent */
    bool uncertain;                 /* a write went out unanswered, so it may have taken effect */
    const struct ibis_error *error; /* IBIS_ERROR */
};

typedef void ibis_completion(struct ibis_transaction *request, const struct ibis_result *result);

enum ibis_stage { IBIS_IDLE, IBIS_QUEUED, IBIS_SENT, IBIS_BACKING_OFF };

/* How a request reads an access register; see access.h. */
struct ibis_access {
    const struct ibis_layout *layout; /* NULL for any other request */
    uint64_t m_key, vendor_key;
    uint16_t wanted;  /* the bytes after so many may stay unread, as zeros */
    uint8_t carriers; /* a bit for each that may be tried */
    uint8_t *bytes;   /* the engine's own: the blocks so far */
};

/* The caller owns it, and may free or submit it again from its completion. */
struct ibis_transaction {
    struct ibis_address address;
    uint8_t mad[IBIS_MAD_SIZE];
    uint8_t *long_mad; /* an RMPP message, sent in place of `mad` */
    size_t long_length;
    /* Names the agent where several addresses reach it, such as a GUID. 0: by the address. */
    uint64_t destination;
    uint32_t timeout_ms; /* 0: the engine's */
    int32_t retries;
    uint16_t shortest_reply; /* if set, a shorter reply or a wrong header is no answer */
    bool no_reply;           /* complete once sent */
    bool takes_key;          /* the port's key file may put the destination's key in */
    bool acts;               /* a Get that changes the device */
    bool exact_dr_slid;      /* the engine does not fill it in */
    struct ibis_access access;
    ibis_completion *complete;
    void *context;

    struct ibis_progress { /* the engine's own */
        TAILQ_ENTRY(ibis_transaction) link;
        struct ibis_destination *destination;
        LIST_HEAD(, ibis_flight) flights; /* the tries that may yet be answered */
        struct ibis_flight *latest;       /* while IBIS_SENT */
        struct ibis_wrong_reply *wrong_reply;
        int64_t resume_us;
        uint32_t tries, losses, repeats;
        uint8_t stage, busy_replies, redirects;
        /* A try that timed out. It was lost to overflow if a later one is answered. */
        uint64_t silent_serial;
        struct ibis_load silent_load;
    } progress;
};

/* Bits of a header that a test wants as it says, right or wrong. */
struct ibis_override {
    uint8_t value[IBIS_AT_SMP_DATA], mask[IBIS_AT_SMP_DATA];
};

void ibis_transaction_override(struct ibis_transaction *request,
                               const struct ibis_override *override);

/* The latest reply that was not what the request asked for. */
struct ibis_wrong_reply {
    struct ibis_error error;
    size_t length;
    int64_t latency_us;
    uint8_t mad[IBIS_MAD_SIZE];
};

static inline const uint8_t *ibis_transaction_mad(const struct ibis_transaction *request)
{
    return request->long_mad != NULL ? request->long_mad : request->mad;
}

#endif
