/* From the words of a request to a job for the engine, and from its result back to words. */
#ifndef IBIS_REQUEST_CALL_H
#define IBIS_REQUEST_CALL_H

#include "engine/batch.h"

struct ibis_call {
    struct ibis_job job;
    const struct ibis_layout *layout; /* NULL for `send` */
    /* What the caller deals with: the index of -guid or -name, and of two options' values; or 0. */
    size_t place_word, selection_word, command_word;
    uint32_t data_offset; /* by the class that was meant, whatever -header makes of it */
    bool numeric, raw, table;
    bool wants_header; /* -header was given, so its result shows the reply's */
};

/* The value of -data or -mad, for a caller that has it as bytes and not in hexadecimal. */
struct ibis_payload {
    const uint8_t *bytes;
    size_t size;
};

bool ibis_is_request_verb(const char *word);

/* `words` end with NULL, and `payload` may be NULL. On failure too, clear the job. */
bool ibis_call_parse(struct ibis_call *call, const struct ibis_port *port,
                     const char *const words[], const struct ibis_payload *payload,
                     struct ibis_error *error);

/* The attributes in a reply. */
struct ibis_records {
    const uint8_t *first;
    size_t count, stride;
};

/* Fails with the cause as users read it. `call` is NULL for a request that was never made. */
bool ibis_call_conclude(const struct ibis_call *call, const struct ibis_port *port,
                        const struct ibis_result *result, struct ibis_records *records,
                        struct ibis_error *error);
/* `send` takes any reply. This tells what is wrong with its header. */
bool ibis_call_check_header(const struct ibis_call *call, const struct ibis_result *result,
                            struct ibis_error *error);

#endif
