/* Which local port to use. No I/O: the transport supplies the list. */
#ifndef IBIS_TRANSPORT_CHOICE_H
#define IBIS_TRANSPORT_CHOICE_H

#include "transport/transport.h"

enum { IBIS_ANY_PORT = -1 };

struct ibis_port_wish {
    const char *ca; /* NULL: any */
    int32_t number;
    uint64_t guid;  /* 0: any */
    uint64_t m_key; /* for the SMP that tries a port */
    bool keyed;     /* each port has a key of its own, so none may be tried */
};

/* From -ca NAME?:PORT?, -guid and -mkey. The wish keeps the name in `ca`. */
bool ibis_read_wish(const char *const options[], char ca[IBIS_CA_NAME_SIZE],
                    struct ibis_port_wish *wish, struct ibis_error *error);

struct ibis_port_list {
    struct ibis_local_port *ports;
    size_t count;
};

/* Sorts by name and number, and clears has_gsi on the SMI devices of multi-plane ports. */
void ibis_ports_arrange(struct ibis_port_list *list);

/* Why the port would not be chosen by default, or NULL. */
const char *ibis_port_problem(const struct ibis_local_port *port);

/* The best port for the wish. With `after`, the next one that is just as good, or NULL. */
const struct ibis_local_port *ibis_ports_choose(const struct ibis_port_list *list,
                                                const struct ibis_port_wish *wish,
                                                const struct ibis_local_port *after,
                                                struct ibis_error *error);

/* The port that carries this one's SMPs, or its other MADs: itself, unless the two are split. */
const struct ibis_local_port *ibis_ports_partner(const struct ibis_port_list *list,
                                                 const struct ibis_local_port *port, bool smi);

#endif
