/* api CASE: uses the public headers alone, on the loop transport, and prints what it saw. */
#include <ibis/ibis.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const loop[] = {"-transport", "loop",  "-retries", "0",
                                   "-timeout",   "60000", NULL};

/* Answers NodeInfo with as many ports as the modifier says. */
static void answer(struct ibis_port *port, const uint8_t *mad, size_t size,
                   const struct ibis_address *address, bool outgoing, void *context)
{
    (void)outgoing;
    (void)context;
    uint8_t info[IBIS_NodeInfo_SIZE] = {0};
    struct ibis_error error;
    ibis_put(info, IBIS_NodeInfo_NumPorts, mad[23]);
    ibis_put(info, IBIS_NodeInfo_NodeType, IBIS_NodeInfo_NodeType_Switch);
    if (!ibis_port_respond(port, mad, size, address, 0, 0, info, sizeof info, 0, &error))
        puts(error.message);
}

static struct ibis_port *open_agent(void)
{
    struct ibis_error error;
    struct ibis_port *port = ibis_port_open(NULL, loop, &error);
    if (port == NULL ||
        !ibis_port_on(port, 1, 0, 0, 1, IBIS_NodeInfo_ID, answer, NULL, NULL, &error))
        abort();
    return port;
}

static struct ibis_request *ask(struct ibis_port *port, unsigned modifier)
{
    struct ibis_error error;
    return ibis_request_format(port, &error, "get NodeInfo -lid 1 -modifier %u", modifier);
}

static uint64_t ports_of(const struct ibis_request *request)
{
    return ibis_get(ibis_request_data(request, 0, NULL), IBIS_NodeInfo_NumPorts);
}

static void report(struct ibis_request *request, void *context)
{
    (void)context;
    struct ibis_error error;
    if (ibis_request_succeeded(request, &error))
        printf("%" PRIu64 "\n", ports_of(request));
    else
        printf("%d %d %s\n", error.fault, error.number, error.message);
}

static void batch(void)
{
    struct ibis_error error;
    struct ibis_port *port = open_agent();
    struct ibis_request *const requests[] = {
        ask(port, 36), ibis_request_format(port, &error, "get SwitchInfo -lid 1"), ask(port, 64)};
    printf("%zu\n", ibis_batch_run(requests, 3));
    ibis_port_close(port);
    for (size_t i = 0; i < 3; i++) {
        report(requests[i], NULL);
        ibis_request_free(requests[i]);
    }
}

static void count_down(struct ibis_request *request, void *port)
{
    struct ibis_error error;
    const unsigned left = (unsigned)ports_of(request);
    report(request, NULL);
    ibis_request_free(request);
    if (left > 1)
        ibis_request_start(ask(port, left - 1), count_down, port, &error);
}

static void event_loop(void)
{
    struct ibis_error error;
    struct ibis_port *port = open_agent();
    ibis_request_start(ask(port, 3), count_down, port, &error);
    for (int64_t wake_us; (wake_us = ibis_port_next_wake(port)) >= 0;) {
        struct pollfd input = {ibis_port_descriptor(port, 0), POLLIN, 0};
        poll(&input, 1, input.fd >= 0 ? (int)(wake_us / 1000) : 0);
        ibis_port_process(port, 0);
    }
    ibis_port_close(port);
}

static void endings(void)
{
    struct ibis_error error;
    struct ibis_port *port = open_agent();
    struct ibis_request *cancelled = ask(port, 1), *closed = ask(port, 2), *late = ask(port, 3);
    ibis_request_start(cancelled, report, NULL, &error);
    ibis_request_start(closed, report, NULL, &error);
    ibis_request_cancel(cancelled);
    ibis_port_close(port);
    if (!ibis_request_run(late, &error))
        puts(error.message);
    ibis_request_free(cancelled);
    ibis_request_free(closed);
    ibis_request_free(late);
}

static void fields(void)
{
    struct ibis_error error;
    struct ibis_registry *ours = ibis_registry_create(&error);
    const struct ibis_layout *layout = ibis_layout_define(
        ours, "Fans",
        "-class 9 -id 0x100 -fields {{Mode 0 4 -enum {Auto 2}} {Speed 16 16 -count 4}}", &error);
    uint8_t data[16] = {0x20};
    ibis_put(data, ibis_field_named(layout, "speed.2", &error), 900);
    for (size_t i = 0; ibis_layout_field_name(layout, i) != NULL; i++) {
        char *text =
            ibis_field_text(layout, ibis_layout_field_name(layout, i), data, sizeof data, &error);
        puts(text);
        free(text);
    }
    if (ibis_layout_named(NULL, "Fans", &error) == NULL)
        puts(error.message);
    printf("%d\n", ibis_field_named(ibis_layout_named(ours, "portinfo", &error), "LID", &error) ==
                       IBIS_PortInfo_LID);
    ibis_registry_free(ours);
}

static void *sum_answers(void *sum)
{
    struct ibis_error error;
    struct ibis_port *port = open_agent();
    for (unsigned i = 1; i <= 200; i++) {
        struct ibis_request *request = ask(port, i);
        *(uint64_t *)sum += ibis_request_run(request, &error) ? ports_of(request) : 0;
        ibis_request_free(request);
    }
    ibis_port_close(port);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];
    uint64_t sums[4] = {0};
    for (size_t i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, sum_answers, &sums[i]);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(ids[i], NULL);
        printf("%" PRIu64 "\n", sums[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"batch", batch},
                 {"event-loop", event_loop},
                 {"endings", endings},
                 {"fields", fields},
                 {"threads", threads}};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return 0;
}
