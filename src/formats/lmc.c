/* A .lst has no LMC, but the unicast tables beside it show how many LIDs lead to each port. */
#include "fabric/store.h"
#include "formats/reader.h"

enum { MOST_LMC = 7 };

static bool is_addressed(const struct ibis_node_port *port)
{
    return port->node->type != IBIS_SWITCH && port->peer != NULL && ibis_lid_is_assigned(port->lid);
}

/* Whether no other port has one of the LIDs that this LMC would give it. */
static bool has_room_for(const struct ibis_fabric *fabric, const struct ibis_node_port *port,
                         uint8_t lmc)
{
    for (uint32_t offset = 1; offset < 1U << lmc; offset++)
        if (ibis_index_find(&fabric->addresses, IBIS_BY_LID, (uint32_t)port->lid + offset) != NULL)
            return false;
    return port->lid % (1 << lmc) == 0;
}

/* The LMC that the entries of the port's own switch speak for. */
static uint8_t delivered_lmc(const struct ibis_fabric *fabric, const struct ibis_node_port *port)
{
    uint8_t lmc = 0;
    for (uint32_t count = 2; lmc < MOST_LMC; count++) {
        const uint32_t lid = (uint32_t)port->lid + count - 1;
        const struct ibis_reading block = ibis_store_get(
            fabric, port->peer->node->ports, "LinearForwardingTable", lid / IBIS_SMP_DATA_SIZE);
        if (block.size != IBIS_SMP_DATA_SIZE ||
            block.data[lid % IBIS_SMP_DATA_SIZE] != port->peer->number)
            break;
        if (count == 2U << lmc)
            lmc++;
    }
    return lmc;
}

/* A subnet has one LMC. Most ports must agree, since a table may lack an entry or keep an old one.
 */
static uint8_t usual_lmc(const struct ibis_fabric *fabric)
{
    size_t votes[MOST_LMC + 1] = {0};
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned number = 1; number <= fabric->nodes[i]->port_count; number++)
            if (is_addressed(&fabric->nodes[i]->ports[number]))
                votes[delivered_lmc(fabric, &fabric->nodes[i]->ports[number])]++;
    uint8_t usual = 0;
    for (unsigned lmc = 1; lmc <= MOST_LMC; lmc++)
        if (votes[lmc] > votes[usual])
            usual = (uint8_t)lmc;
    return usual;
}

void ibis_infer_lmc(struct ibis_fabric *fabric)
{
    const uint8_t lmc = usual_lmc(fabric);
    for (size_t i = 0; lmc > 0 && i < fabric->node_count; i++)
        for (unsigned number = 1; number <= fabric->nodes[i]->port_count; number++) {
            struct ibis_node_port *port = &fabric->nodes[i]->ports[number];
            if (is_addressed(port) && has_room_for(fabric, port, lmc))
                port->lmc = lmc;
        }
}
