/* describe ROUTE: prints the description of the node at a directed route, such as 0,1. */
#include <ibis/ibis.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: describe ROUTE\n");
        return 2;
    }
    struct ibis_error error;
    const char *const words[] = {"get", "NodeDescription", "-dr", argv[1], NULL};
    struct ibis_port *port = ibis_port_open(NULL, NULL, &error);
    struct ibis_request *request = port != NULL ? ibis_request_create(port, words, &error) : NULL;
    char *description = request != NULL && ibis_request_run(request, &error)
                            ? ibis_request_text(request, "NodeString", &error)
                            : NULL;
    const int status = description != NULL ? 0 : error.fault == IBIS_FAULT_ARGUMENT ? 2 : 1;
    if (description != NULL)
        puts(description);
    else
        fprintf(stderr, "describe: %s\n", error.message);
    free(description);
    ibis_request_free(request);
    ibis_port_close(port);
    return status;
}
