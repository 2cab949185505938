/* walk: discovers the subnet, and prints the cables of every switch. */
#include <ibis/ibis.h>
#include <stdio.h>

static void print_cables(const struct ibis_node *node)
{
    for (unsigned number = 1; number <= ibis_node_port_count(node); number++) {
        const struct ibis_node_port *port = ibis_node_port(node, (uint8_t)number);
        const struct ibis_node_port *peer = port != NULL ? ibis_node_port_peer(port) : NULL;
        if (peer != NULL)
            printf("%s/%u -> %s/%u\n", ibis_node_name(node), number,
                   ibis_node_name(ibis_node_port_owner(peer)), ibis_node_port_number(peer));
    }
}

int main(void)
{
    struct ibis_error error;
    struct ibis_port *port = ibis_port_open(NULL, NULL, &error);
    struct ibis_fabric *fabric = port != NULL ? ibis_discover(port, NULL, &error) : NULL;
    ibis_port_close(port);
    if (fabric == NULL) {
        fprintf(stderr, "walk: %s\n", error.message);
        return 1;
    }
    for (size_t i = 0; i < ibis_fabric_node_count(fabric); i++)
        if (ibis_node_type(ibis_fabric_node(fabric, i)) == IBIS_SWITCH)
            print_cables(ibis_fabric_node(fabric, i));
    const size_t gaps = ibis_fabric_gap_count(fabric);
    if (gaps > 0)
        fprintf(stderr, "walk: the picture has %zu gaps\n", gaps);
    ibis_fabric_free(fabric);
    return gaps > 0;
}
