/* Requests for C programs, which keep their results. */
#include "request/call.h"

#include <ibis/request.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WAIT_US = 1000000 };

enum phase { CREATED, PENDING, ENDED };

struct ibis_request {
    struct ibis_call call;
    struct ibis_port_reference reference;
    enum phase phase;
    ibis_request_callback *done;
    void *context;

    struct ibis_error *failure; /* NULL after a success, and if memory ran out */
    bool succeeded;
    uint8_t *reply;
    size_t reply_size;
    int64_t latency_us;
    uint32_t tries;
    struct ibis_records records;
};

void ibis_request_free(struct ibis_request *spent)
{
    if (spent == NULL)
        return;
    spent->done = NULL;
    ibis_request_cancel(spent);
    ibis_port_forget(&spent->reference);
    ibis_job_clear(&spent->call.job);
    free(spent->failure);
    free(spent->reply);
    free(spent);
}

struct ibis_request *ibis_request_create(struct ibis_port *port, const char *const words[],
                                         struct ibis_error *error)
{
    struct ibis_request *request = calloc(1, sizeof *request);
    if (request == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    ibis_port_refer(port, &request->reference);
    struct ibis_call *call = &request->call;
    if (ibis_call_parse(call, port, words, NULL, error)) {
        if (call->place_word == 0 && call->command_word == 0)
            return request;
        ibis_fail(error, IBIS_FAULT_ARGUMENT,
                  "-guid, -name and -command are for scripts: look the node up in a fabric, and "
                  "give -lid or -dr");
    }
    ibis_request_free(request);
    return NULL;
}

struct ibis_request *ibis_request_format(struct ibis_port *port, struct ibis_error *error,
                                         const char *format, ...)
{
    char *line = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0) {
        ibis_fail_memory(error);
        return NULL;
    }
    struct ibis_arena scratch = {0};
    struct ibis_words words;
    struct ibis_request *request = ibis_split(&scratch, line, "a request", &words, error)
                                       ? ibis_request_create(port, words.items, error)
                                       : NULL;
    ibis_arena_clear(&scratch);
    free(line);
    return request;
}

static void *copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size);
    return copy != NULL ? memcpy(copy, bytes, size) : NULL;
}

static void keep_result(struct ibis_request *request, struct ibis_result result)
{
    struct ibis_error error;
    request->phase = ENDED;
    request->latency_us = result.latency_us;
    request->tries = result.tries;
    if (result.reply != NULL) {
        result.reply = request->reply =
            copy_of(result.reply, MAX(result.reply_length, IBIS_MAD_SIZE));
        if (request->reply == NULL)
            return;
        request->reply_size = result.reply_length;
    }
    request->succeeded = ibis_call_conclude(&request->call, request->reference.port, &result,
                                            &request->records, &error);
    if (!request->succeeded)
        request->failure = copy_of(&error, sizeof error);
}

static void on_completion(struct ibis_transaction *transaction, const struct ibis_result *result)
{
    struct ibis_request *request = transaction->context;
    keep_result(request, *result);
    if (request->done != NULL)
        request->done(request, request->context);
}

bool ibis_request_start(struct ibis_request *request, ibis_request_callback *done, void *context,
                        struct ibis_error *error)
{
    if (request->phase != CREATED)
        return ibis_refuse(error, "a request is sent once");
    request->done = done;
    request->context = context;
    request->call.job.request.complete = on_completion;
    request->call.job.request.context = request;
    request->phase = PENDING;
    if (ibis_port_is_open(&request->reference, error) &&
        ibis_job_submit(request->reference.port, &request->call.job, error))
        return true;
    keep_result(request, (struct ibis_result){IBIS_ERROR, .error = error});
    return false;
}

void ibis_request_cancel(struct ibis_request *request)
{
    if (request->phase == PENDING)
        ibis_job_cancel(request->reference.port, &request->call.job);
}

size_t ibis_batch_run(struct ibis_request *const requests[], size_t count)
{
    struct ibis_error kept_by_the_request;
    for (size_t i = 0; i < count; i++)
        ibis_request_start(requests[i], NULL, NULL, &kept_by_the_request);
    size_t succeeded = 0;
    for (size_t i = 0; i < count; i++) {
        while (requests[i]->phase == PENDING)
            ibis_port_process(requests[i]->reference.port, WAIT_US);
        succeeded += requests[i]->succeeded;
    }
    return succeeded;
}

bool ibis_request_run(struct ibis_request *request, struct ibis_error *error)
{
    if (!ibis_request_start(request, NULL, NULL, error))
        return false;
    ibis_batch_run(&request, 1);
    return ibis_request_succeeded(request, error);
}

bool ibis_request_pending(const struct ibis_request *request)
{
    return request->phase == PENDING;
}

bool ibis_request_succeeded(const struct ibis_request *request, struct ibis_error *error)
{
    if (request->phase != ENDED)
        return ibis_refuse(error, "the request has not been answered yet");
    if (request->failure != NULL)
        *error = *request->failure;
    else if (!request->succeeded)
        ibis_fail_memory(error);
    return request->succeeded;
}

int64_t ibis_request_latency_us(const struct ibis_request *request)
{
    return request->reply != NULL ? request->latency_us : -1;
}

uint32_t ibis_request_tries(const struct ibis_request *request)
{
    return request->tries;
}

const struct ibis_layout *ibis_request_layout(const struct ibis_request *request)
{
    return request->call.layout;
}

size_t ibis_request_records(const struct ibis_request *request)
{
    return request->records.count;
}

const uint8_t *ibis_request_data(const struct ibis_request *request, size_t record, size_t *size)
{
    const bool held = record < request->records.count;
    if (size != NULL)
        *size = held ? request->call.layout->size : 0;
    return held ? request->records.first + record * request->records.stride : NULL;
}

const uint8_t *ibis_request_reply(const struct ibis_request *request, size_t *size)
{
    if (size != NULL)
        *size = request->reply_size;
    return request->reply;
}

char *ibis_request_text(const struct ibis_request *request, const char *name,
                        struct ibis_error *error)
{
    if (!ibis_request_succeeded(request, error))
        return NULL;
    if (request->records.count > 0)
        return ibis_field_text(request->call.layout, name, request->records.first,
                               request->call.layout->size, error);
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "the reply holds no attribute");
    return NULL;
}
