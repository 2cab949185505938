/* batch LID...: asks all those LIDs at once for their GUIDs and their numbers of ports. */
#include <ibis/ibis.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_answer(const char *lid, const struct ibis_request *request)
{
    struct ibis_error error;
    if (!ibis_request_succeeded(request, &error)) {
        fprintf(stderr, "batch: %s\n", error.message);
        return;
    }
    const uint8_t *info = ibis_request_data(request, 0, NULL);
    printf("LID %s: GUID 0x%016" PRIx64 ", ports %" PRIu64 "\n", lid,
           ibis_get(info, IBIS_NodeInfo_NodeGUID), ibis_get(info, IBIS_NodeInfo_NumPorts));
}

int main(int argc, char **argv)
{
    struct ibis_error error = {.message = "out of memory"};
    const size_t count = (size_t)argc - 1;
    struct ibis_request **requests = calloc(count + 1, sizeof(struct ibis_request *));
    struct ibis_port *port = requests != NULL ? ibis_port_open(NULL, NULL, &error) : NULL;
    size_t made = 0;
    while (port != NULL && made < count) {
        const char *const words[] = {"get", "NodeInfo", "-lid", argv[made + 1], NULL};
        requests[made] = ibis_request_create(port, words, &error);
        if (requests[made] == NULL)
            break;
        made++;
    }

    const bool ready = port != NULL && made == count;
    const bool answered = ready && ibis_batch_run(requests, count) == count;
    if (!ready)
        fprintf(stderr, "batch: %s\n", error.message);
    for (size_t i = 0; i < made; i++) {
        if (ready)
            print_answer(argv[i + 1], requests[i]);
        ibis_request_free(requests[i]);
    }
    free(requests);
    ibis_port_close(port);
    return answered ? 0 : 1;
}
