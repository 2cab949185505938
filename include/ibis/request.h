/* Requests: one at a time, in a batch, or with a callback. */
#ifndef IBIS_REQUEST_H
#define IBIS_REQUEST_H

#include <ibis/port.h>

IBIS_BEGIN_PUBLIC

struct ibis_request;

/*
 * A request in the words of the manual, such as {"get", "PortInfo", "-dr", "0,1", "-port", "3",
 * NULL} or {"set", "PortInfo", "-lid", "2", "HOQLife 18", NULL}. The bytes of `send` are given in
 * hexadecimal. This checks the request, and sends nothing.
 */
struct ibis_request *ibis_request_create(struct ibis_port *port, const char *const words[],
                                         struct ibis_error *error);
/* The same from one line, whose words are split as Tcl's are: "get NodeInfo -lid %u". */
struct ibis_request *ibis_request_format(struct ibis_port *port, struct ibis_error *error,
                                         const char *format, ...) IBIS_PRINTF(3);
/* Cancels it if it is pending. It may outlive its port. */
void ibis_request_free(struct ibis_request *spent);

/* Sends it and waits. A request is sent once. */
bool ibis_request_run(struct ibis_request *request, struct ibis_error *error);
/* Runs requests of one port side by side, and waits for all. Returns how many succeeded. */
size_t ibis_batch_run(struct ibis_request *const requests[], size_t count);

typedef void ibis_request_callback(struct ibis_request *request, void *context);

/* Queues it. Unless this fails, the callback runs exactly once; it may be NULL. */
bool ibis_request_start(struct ibis_request *request, ibis_request_callback *done, void *context,
                        struct ibis_error *error);
/* Runs its callback before returning. Does nothing if it is not pending. */
void ibis_request_cancel(struct ibis_request *request);

bool ibis_request_pending(const struct ibis_request *request);
/* Whether it has been answered rightly. If not, the error has the cause. */
bool ibis_request_succeeded(const struct ibis_request *request, struct ibis_error *error);
/* The microseconds from the try that was answered to its reply, or -1 if none came. */
int64_t ibis_request_latency_us(const struct ibis_request *request);
/* How often it was sent. Of a `set` that reads first, both count the Set alone. */
uint32_t ibis_request_tries(const struct ibis_request *request);
/* NULL for `send`. */
const struct ibis_layout *ibis_request_layout(const struct ibis_request *request);
/* The attributes that came: 1, any number for `query`, or 0 after a failure. */
size_t ibis_request_records(const struct ibis_request *request);
/* The bytes of one of them, or NULL. They last as long as the request. */
const uint8_t *ibis_request_data(const struct ibis_request *request, size_t record, size_t *size);
/* The whole reply, a refusal's too, or NULL. */
const uint8_t *ibis_request_reply(const struct ibis_request *request, size_t *size);
/* A field of the first record, as ibis_field_text gives it. The caller frees it. */
char *ibis_request_text(const struct ibis_request *request, const char *name,
                        struct ibis_error *error);

IBIS_END_PUBLIC

#endif
